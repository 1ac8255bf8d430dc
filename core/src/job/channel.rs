//! What a job and its flow tell each other.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Reply, Request};
use crate::problem::Problem;

/// What a job is busy with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// Reading documents. It counts files.
    #[default]
    Reading,
    /// Hashing files. It counts bytes.
    Hashing,
    /// Writing files. It counts bytes.
    Writing,
    /// Waiting for the disk.
    Syncing,
    /// Importing and cooking. It counts thousandths of the work.
    Encoding,
}

/// How far a job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What it is busy with.
    pub stage: Stage,
    /// How much of that is done.
    pub done: u64,
    /// How much is known so far, or 0.
    pub total: u64,
}

#[derive(Default)]
pub(super) struct Exchange {
    pub requests: Vec<Request>,
    pub replies: Option<Vec<Reply>>,
    pub progress: Progress,
    /// What is shown in place of `progress`.
    pub held_progress: Option<Progress>,
    pub cancelled: bool,
    pub is_cancellable: bool,
    pub must_finish: bool,
    /// The first read that failed for another reason than what is, or is not, on the disk.
    pub failed_read: Option<Problem>,
}

#[derive(Clone, Default)]
pub(super) struct Channel(Arc<Mutex<Exchange>>);

impl Channel {
    pub fn open(&self) -> MutexGuard<'_, Exchange> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
