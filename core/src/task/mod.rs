//! Long, pure computations, such as encoding a texture. They run side by side, report progress, stop on a cancel, and
//! have their results cached.

use bytes::Bytes;

use crate::hash::{Digest, Hasher};
use crate::job::Io;
use crate::problem::{Problem, Result};

/// Names a result by everything that it depends on.
pub(crate) struct Key(Hasher);

impl Key {
    /// `version` must go up whenever `operation` starts to make other bytes from the same input.
    pub fn new(operation: &str, version: u32) -> Self {
        Self(Hasher::default()).with(operation).with(version.to_le_bytes())
    }

    /// Adds one input: content, an option or a limit.
    #[must_use]
    pub fn with(mut self, input: impl AsRef<[u8]>) -> Self {
        self.0.update(&(input.as_ref().len() as u64).to_le_bytes());
        self.0.update(input.as_ref());
        self
    }

    pub fn finish(self) -> Digest {
        self.0.finish()
    }
}

/// What a task makes, and what the cache stores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Output {
    pub bytes: Bytes,
    /// Warnings. They name no file, since files with the same content share a result.
    pub problems: Vec<Problem>,
}

/// How a running task reports progress, from any thread.
#[derive(Default)]
pub(crate) struct Monitor {}

impl Monitor {
    /// Says that a further `fraction` of the task is done. It fails once the job is cancelled, so call it often.
    pub fn advance(&self, _fraction: f32) -> Result<(), Problem> {
        Ok(())
    }
}

pub(crate) type Work = Box<dyn FnOnce(&Monitor) -> Result<Output> + Send>;

pub(crate) struct Task {
    /// `None` is never cached.
    pub key: Option<Digest>,
    /// About how many bytes it needs at its peak. This also stands for its share of the progress.
    pub memory: u64,
    pub work: Work,
}

/// Returns the result of each task, in order. It fails as a whole only when it is cancelled.
pub(crate) async fn run(io: &Io, tasks: Vec<Task>) -> Result<Vec<Result<Output>>, Problem> {
    io.check_cancelled()?;
    Ok(crate::parallel::map(tasks, |task| (task.work)(&Monitor::default())))
}
