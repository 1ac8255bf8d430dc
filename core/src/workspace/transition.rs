//! One file going from one content to another.

use std::sync::Arc;

use super::revision::Delta;
use crate::graph::Content;
use crate::json::{Operation, Reversible};
use crate::merge::difference;
use crate::path::ProjectPath;

/// Roughly what one step of a patch costs in copied containers, index nodes and pointers.
const BYTES_PER_STEP: u64 = 4 << 10;

/// `None` is no file. The contents give exact bytes, and the patches tell a view what changed.
#[derive(Clone)]
pub(super) struct Transition {
    pub path: ProjectPath,
    pub before: Option<Content>,
    pub after: Option<Content>,
    /// There and back, if both are documents.
    patches: Option<[Arc<[Operation]>; 2]>,
    /// About how much memory it keeps alive.
    pub bytes: u64,
}

fn content_bytes(content: &Option<Content>) -> u64 {
    match content {
        // The tape is about as large as the text.
        Some(Content::Document(document)) => 2 * document.tree().size_as_read(),
        Some(Content::Bytes(bytes)) => bytes.len() as u64,
        None => 0,
    }
}

fn patch_bytes(patch: &[Operation]) -> u64 {
    let value = |step: &Operation| match step {
        Operation::Add { value, .. } | Operation::Replace { value, .. } => 2 * value.value().text_len(),
        _ => 0,
    };
    patch.iter().map(|step| BYTES_PER_STEP / 2 + value(step)).sum()
}

impl Transition {
    /// `patch` is the patch that made `after` from `before`, if one did. Otherwise two documents are compared.
    pub fn new(
        path: &ProjectPath,
        before: Option<Content>,
        after: Option<Content>,
        patch: Option<Reversible>,
    ) -> Self {
        let bytes = match &patch {
            Some(patch) => patch_bytes(&patch.forward) + patch_bytes(&patch.backward),
            None => content_bytes(&before) + content_bytes(&after),
        };
        let patch = patch.or_else(|| {
            let (old, new) = (before.as_ref()?.document()?, after.as_ref()?.document()?);
            Some(Reversible { forward: difference(old, new), backward: difference(new, old) })
        });
        let patches = patch.map(|patch| [patch.forward.into(), patch.backward.into()]);
        Self { path: path.clone(), before, after, patches, bytes }
    }

    pub fn reversed(mut self) -> Self {
        std::mem::swap(&mut self.before, &mut self.after);
        self.patches.iter_mut().for_each(|patches| patches.reverse());
        self
    }

    /// This and then `next`, as one.
    pub fn then(&self, next: Self) -> Self {
        let (path, before) = (self.path.clone(), self.before.clone());
        let (Some([forward, backward]), Some([next_forward, next_backward])) = (&self.patches, &next.patches)
        else {
            return Self::new(&path, before, next.after, None);
        };
        // A drag sets the same values again and again, so its patches need not grow.
        let sets_again = |(old, new): (&Operation, &Operation)| matches!(new, Operation::Replace { path, .. } if path == old.path());
        let is_independent = |step: &Operation| match step {
            Operation::Add { .. } => forward.len() == 1,
            step => matches!(step, Operation::Replace { .. }),
        };
        let repeats = forward.len() == next_forward.len()
            && forward.iter().zip(next_forward.iter()).all(sets_again)
            && forward.iter().all(is_independent);
        let (patches, bytes) = if repeats {
            let latest = forward.iter().zip(next_forward.iter()).map(|pair| match pair {
                (Operation::Add { .. }, Operation::Replace { path, value }) => {
                    Operation::Add { path: path.clone(), value: value.clone() }
                }
                (_, new) => new.clone(),
            });
            ([latest.collect(), backward.clone()], self.bytes.max(next.bytes))
        } else {
            let join = |a: &[Operation], b: &[Operation]| [a, b].concat().into();
            ([join(forward, next_forward), join(next_backward, backward)], self.bytes + next.bytes)
        };
        Self { path, before, after: next.after, patches: Some(patches), bytes }
    }

    pub fn delta(&self) -> Delta {
        match (&self.before, &self.after, &self.patches) {
            (_, None, _) => Delta::Removed,
            (None, ..) => Delta::Added,
            (.., Some([forward, _])) => Delta::Patched(forward.clone()),
            _ => Delta::Replaced,
        }
    }
}
