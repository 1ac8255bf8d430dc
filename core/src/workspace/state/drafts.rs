//! Opening, applying and closing drafts, and keeping them up to date.

use super::WorkspaceState;
use crate::graph::Address;
use crate::hash::Entropy;
use crate::job::Step;
use crate::problem::{Code, Problem, Result};
use crate::workspace::apply_drafts::apply_drafts;
use crate::workspace::draft::Draft;
use crate::workspace::prepared::{Applied, Prepared};
use crate::workspace::scope::{DraftId, Scope};
use crate::workspace::snapshot::Snapshot;

impl WorkspaceState {
    /// Opens a draft of a resource, with the scope [`Scope::Shared`].
    pub fn open_draft(&mut self, resource: impl Into<Address>) -> Result<DraftId, Problem> {
        let resource = resource.into();
        if self.graph.value(&resource).is_none() {
            let message = format!("`{resource}` is not an open document");
            let hint = "Check the path.";
            let problem = Problem::error(Code::MissingFile, message, hint);
            return Err(problem.in_file(&resource.path));
        }
        self.drafts_opened += 1;
        let id = DraftId(self.drafts_opened);
        self.drafts.insert(id, Draft::new(&self.branch.current, resource));
        Ok(id)
    }

    /// The open drafts, oldest first.
    pub fn drafts(&self) -> impl Iterator<Item = (DraftId, &Draft)> {
        self.drafts.iter().map(|(id, draft)| (*id, draft))
    }

    /// An open draft.
    pub fn draft(&self, id: DraftId) -> Result<&Draft, Problem> {
        self.drafts.get(&id).ok_or_else(closed)
    }

    /// An open draft, to change.
    pub fn draft_mut(&mut self, id: DraftId) -> Result<&mut Draft, Problem> {
        self.drafts.get_mut(&id).ok_or_else(closed)
    }

    /// Closes a draft, and with it whatever it has not applied.
    pub fn close_draft(&mut self, id: DraftId) -> Option<Draft> {
        self.drafts.remove(&id)
    }

    /// Works out the transaction that merges a draft into the workspace, in its scope. A conflict refuses it, and the
    /// draft stays as it is. `entropy` gives a copy its id.
    pub fn apply_draft(&self, id: DraftId, entropy: Entropy) -> Step<Result<Prepared>> {
        let (snapshot, draft) = (self.snapshot(), self.draft(id).cloned());
        Step::start(async move |io| apply_drafts(snapshot, &io, vec![(id, draft?)], entropy).await)
    }

    pub(super) fn unapplied_drafts(&self) -> Vec<(DraftId, Draft)> {
        self.drafts()
            .filter(|(_, draft)| !draft.unapplied().is_empty())
            .map(|(id, draft)| (id, draft.clone()))
            .collect()
    }

    pub(crate) fn require_drafts_applied(&self) -> Result<(), Problem> {
        let Some(draft) = self.drafts.values().find(|draft| !draft.unapplied().is_empty()) else {
            return Ok(());
        };
        let message = format!("a draft of `{}` has changes that are not applied", draft.resource);
        Err(Problem::error(Code::Conflict, message, "Apply or close the draft first.")
            .in_file(&draft.resource.path))
    }

    /// Has drafts that were saved and have been edited since count only those later edits as unapplied.
    pub(super) fn rebase_drafts(&mut self, saved: &[Applied]) {
        for Applied { id, fork, .. } in saved.iter().filter(|applied| applied.scope == Scope::Shared) {
            if let Some(draft) = self.drafts.get_mut(id) {
                draft.base = fork.clone();
            }
        }
    }

    /// Brings the drafts up to date with a new revision.
    pub(super) fn update_drafts(&mut self, applied: Vec<Applied>) {
        for Applied { id, scope, .. } in applied {
            let Some(draft) = self.drafts.get_mut(&id) else { continue };
            (draft.base, draft.origin) = (Snapshot::clone(draft), self.branch.current.clone());
            if let Scope::NewFile { alias, .. } | Scope::Embedded(alias) = scope
                && let Some(copy) = self.branch.current.graph.resource(&alias.document, &alias.name)
            {
                draft.retarget(copy);
                (draft.base, draft.scope) = (self.branch.current.clone(), Scope::Shared);
                draft.follow(&self.branch.current);
            }
        }
        for draft in self.drafts.values_mut() {
            if draft.unapplied().is_empty() && !draft.shows_override(&self.branch.current) {
                draft.follow(&self.branch.current);
            }
        }
    }
}

fn closed() -> Problem {
    Problem::error(Code::StaleRevision, "the draft is not open", "Open a new one.")
}
