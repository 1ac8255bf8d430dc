//! Changing files so that no crash loses work.
//!
//! Every change to a user's files is one [`SavePlan`], committed through a journal. After any crash, kill, full disk or
//! power cut, and then [`recover`], the files of a save are all old or all new. Outputs are staged beside their
//! destination and then published by a rename.

mod apply;
mod backup;
pub mod checkpoint;
mod commit;
mod journal;
mod keep;
mod lock;
mod outcome;
mod plan;
mod recovery;
mod repair;
mod staging;
mod store;
mod survey;
mod sync;
mod targets;

pub(crate) use commit::{commit, digest_of};
pub(crate) use lock::ReadLock;
pub use outcome::{Direction, Recovered, Recovery, SaveError, Saved};
pub use plan::{FileChange, SavePlan};
pub use recovery::recover;
pub use repair::{Repaired, Restored, repair};
pub(crate) use staging::{Slot, Staging};
pub(crate) use survey::conflict;
