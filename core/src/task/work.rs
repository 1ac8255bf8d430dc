//! A task, its key and its output.

use bytes::Bytes;

use super::Monitor;
use crate::hash::{Digest, Hasher};
use crate::problem::{Problem, Result};

/// Names a result by everything that it depends on.
pub(crate) struct Key(Hasher);

impl Key {
    /// `version` must go up whenever `operation` starts to make other bytes from the same input. Releases never share keys.
    pub fn new(operation: &str, version: u32) -> Self {
        Self(Hasher::default()).with(env!("CARGO_PKG_VERSION")).with(operation).with(version.to_le_bytes())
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
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Output {
    pub bytes: Bytes,
    /// Warnings. They name no file unless the key does, since files with the same content share a result.
    pub problems: Vec<Problem>,
}

pub(crate) type Work = Box<dyn FnOnce(&Monitor) -> Result<Output> + Send>;

pub(crate) struct Task {
    /// `None` is never cached.
    pub key: Option<Digest>,
    /// About how many bytes it needs at its peak, with its output. This also stands for its share of the progress.
    pub memory: u64,
    pub work: Work,
}
