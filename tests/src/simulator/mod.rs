//! The crash simulator: a disk that keeps only what it was made to sync, and searches through what can befall a job.
//!
//! - At a power cut any subset of the pending changes to folders survives, and unsynced data may be anything.
//! - Syncing a file does not persist its name, and syncing a folder does not persist its files' content.
//! - A kill keeps the cache, and a power cut may follow. Crashes happen inside a batch, and inside recovery.
//! - Any request can fail, and a failed sync drops the data while reads still show it.
//!
//! It runs as Linux, with case folded, with no links, and as browser storage. Another program may change a
//! file between any two batches. Each state is recovered both ways, and leaving out any round of syncs makes
//! it fail.

mod disk;
mod export;
mod host;
mod outside_changes;
mod power;
mod run;
mod save;

use scenekeep::{Entropy, Moment, Time};

pub use disk::{Profile, SimDisk, State};
pub use export::ExportTrial;
pub use run::{Search, Tally};
pub use save::SaveTrial;

/// Where a simulated project lies.
pub const ROOT: &str = "/project";

/// When a simulated save happens.
pub const MOMENT: Moment = Moment { time: Time(1_800_000_000_000), entropy: Entropy(*b"a simulated save") };
