//! A revision that is ready to be accepted.

use std::sync::Arc;

use super::history::{Direction, Entry};
use super::revision::Revised;
use super::scope::{DraftId, Scope};
use super::snapshot::Snapshot;

/// A change that has been worked out and found valid, for
/// [`WorkspaceState::accept`](super::WorkspaceState::accept). Until then it is a preview, and dropping it changes nothing.
#[derive(Clone)]
pub struct Prepared {
    /// The stamp of the state that it was worked out on.
    pub(super) base: Arc<()>,
    pub(super) next: Snapshot,
    pub(super) revised: Revised,
    pub(super) effect: Effect,
    pub(super) applied: Vec<Applied>,
    /// Whether it must wait for every draft to be applied.
    pub(super) is_exclusive: bool,
}

crate::debug_by_name!(Prepared);

/// What a revision does to the history.
#[derive(Clone)]
pub(super) enum Effect {
    Record(Entry),
    Replay(Direction, Entry),
    Restart,
    Outside,
}

/// A draft that a prepared change applies.
#[derive(Clone)]
pub(super) struct Applied {
    pub id: DraftId,
    /// The draft as it was applied.
    pub fork: Snapshot,
    pub scope: Scope,
}

impl Prepared {
    /// The workspace as it would be.
    pub fn snapshot(&self) -> &Snapshot {
        &self.next
    }

    /// What would change.
    pub fn revised(&self) -> &Revised {
        &self.revised
    }

    pub(super) fn unrecorded(base: &Snapshot, next: Snapshot, revised: Revised) -> Self {
        Self {
            base: base.stamp.clone(),
            next,
            revised,
            effect: Effect::Outside,
            applied: Vec::new(),
            is_exclusive: false,
        }
    }
}
