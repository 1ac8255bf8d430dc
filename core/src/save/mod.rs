//! Changing files so that no crash loses work.
//!
//! Every change to a user's files is one [`SavePlan`], committed through a journal. After any crash, kill, full disk or
//! power cut, and then [`recover`], the files of a save are all old or all new. Start reading at `commit.rs`.
//!
//! This folder owns all that is in `.scenekeep/`, so it also stores backups, checkpoints and the log of moves. Restoring
//! from them is the work of [`history`](crate::history).

mod apply;
mod backup;
mod checkpoint;
mod checkpoint_store;
mod checkpoint_thinning;
mod commit;
mod copies;
mod deleted;
mod identity;
mod interrupted;
mod journal;
mod last_saved;
mod lock;
mod move_log;
mod outcome;
mod permissions;
mod plan;
mod preflight;
mod quarantine;
mod recovery;
mod retire;
mod store;
mod sync;
mod target_state;
mod versions;

pub use checkpoint::{Checkpoint, Listing};
pub(crate) use checkpoint_store::{CheckpointStore, Label, commit_with_checkpoint};
pub(crate) use checkpoint_thinning::expired;
pub(crate) use commit::commit;
pub(crate) use identity::{id_of, may_have_id};
pub(crate) use journal::is_reserved;
pub(crate) use lock::ReadLock;
pub(crate) use outcome::conflict;
pub use outcome::{Direction, Recovered, Recovery, SaveError, Saved};
pub use plan::{FileChange, SavePlan};
pub use recovery::recover;
pub(crate) use sync::sync_round;
pub(crate) use versions::{EarlierVersions, Version, VersionSource};
