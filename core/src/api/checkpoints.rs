//! `checkpoint`.

use crate::history::{Difference, Restoration};
use crate::save;
use crate::time::Time;

requests! {
    pub(crate) struct CheckpointCompareRequest {
        /// A checkpoint's name, its id or the start of its id.
        pub earlier: String,
        /// Another checkpoint. By default, the project as it is.
        pub later: Option<String>,
    }

    pub(crate) struct CheckpointCreateRequest {
        pub name: Option<String>,
    }

    pub(crate) struct CheckpointRestoreRequest {
        pub checkpoint: String,
    }

    pub(crate) struct CheckpointPruneRequest {
        /// Those to remove besides the ones that are thinned by age.
        #[serde(default)]
        pub checkpoints: Vec<String>,
    }
}

results! {
    /// A local version of the documents.
    struct Checkpoint {
        id: String,
        name: Option<String>,
        /// Why Scenekeep took it, if it did so before replacing work.
        reason: Option<String>,
        /// Whether pruning keeps it for 30 days even without a name.
        protected: bool,
        time: Time,
        documents: usize,
    }

    /// The result of `checkpoint create`.
    pub struct CheckpointCreateResult {
        checkpoint: Checkpoint,
    }

    /// The result of `checkpoint list`.
    pub struct CheckpointListResult {
        /// Oldest first.
        checkpoints: Vec<Checkpoint>,
    }

    /// The result of `checkpoint restore`.
    pub struct CheckpointRestoreResult {
        #[serde(flatten)]
        difference: Difference,
        /// How many files were then checked.
        files: usize,
        /// Holds the documents as they were just before.
        before: Checkpoint,
    }

    /// The result of `checkpoint prune`.
    pub struct CheckpointPruneResult {
        removed: Vec<Checkpoint>,
    }
}

impl From<&save::Checkpoint> for Checkpoint {
    fn from(stored: &save::Checkpoint) -> Self {
        Self {
            id: stored.id.clone(),
            name: stored.name.clone(),
            reason: stored.reason.clone(),
            protected: stored.is_protected,
            time: stored.time,
            documents: stored.files.len(),
        }
    }
}

impl From<&save::Checkpoint> for CheckpointCreateResult {
    fn from(created: &save::Checkpoint) -> Self {
        Self { checkpoint: created.into() }
    }
}

impl From<&[save::Checkpoint]> for CheckpointListResult {
    fn from(all: &[save::Checkpoint]) -> Self {
        Self { checkpoints: all.iter().map(Checkpoint::from).collect() }
    }
}

impl From<&Restoration> for CheckpointRestoreResult {
    fn from(Restoration { difference, check, before, .. }: &Restoration) -> Self {
        Self { difference: difference.clone(), files: check.files, before: before.into() }
    }
}

impl From<&[save::Checkpoint]> for CheckpointPruneResult {
    fn from(removed: &[save::Checkpoint]) -> Self {
        Self { removed: removed.iter().map(Checkpoint::from).collect() }
    }
}
