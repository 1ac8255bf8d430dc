//! Forks of a workspace, for windows whose changes count only once they are applied.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use super::history::History;
use super::snapshot::same;
use super::{Alias, Prepared, Revised, Snapshot, Transaction, Workspace};
use crate::graph::{Address, Content};
use crate::hash::Entropy;
use crate::job::Step;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result};

/// Names one draft of a workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct DraftId(pub u64);

/// Where a draft's changes to its resource go. Its changes to other files, such as media that it copied in, always
/// go to those files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Scope {
    /// To the resource itself, and so to all who use it.
    #[default]
    Shared,
    /// To an independent copy in a new file, which the alias names from then on.
    NewFile { alias: Alias, path: ProjectPath },
    /// To an independent copy that is embedded at the alias.
    Embedded(Alias),
    /// To the `overrides` of the entity's `material` or `prefab` component.
    Override { document: Address, entity: String },
}

/// A fork of a workspace with its own history. It dereferences to its current [`Snapshot`].
///
/// While it has nothing unapplied it follows the workspace, and its resource through relocations.
#[derive(Clone)]
pub struct Draft {
    fork: Workspace,
    /// The fork when it last had nothing unapplied.
    pub(super) base: Snapshot,
    /// The workspace then. It differs from `base` only after an override was applied.
    pub(super) origin: Snapshot,
    pub(super) resource: Address,
    pub(super) scope: Scope,
    pub(super) touched: BTreeSet<ProjectPath>,
}

crate::debug_by_name!(Draft);

/// A draft that a prepared change applies.
#[derive(Clone)]
pub(super) struct Applied {
    pub id: DraftId,
    /// The draft as it was applied.
    pub fork: Snapshot,
    pub scope: Scope,
}

impl Draft {
    /// The resource that the draft is of.
    pub fn resource(&self) -> &Address {
        &self.resource
    }

    /// Where applying it, or Save All, puts its changes.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// Chooses where its changes go.
    pub fn set_scope(&mut self, scope: Scope) {
        self.scope = scope;
    }

    /// The draft's own history.
    pub fn history(&self) -> &History {
        self.fork.history()
    }

    /// Works a transaction out on the draft.
    pub fn edit(&self, transaction: Transaction) -> Step<Result<Prepared>> {
        self.fork.edit(transaction)
    }

    /// Works out what undo in the draft produces.
    pub fn undo(&self) -> Step<Result<Prepared>> {
        self.fork.undo()
    }

    /// Works out what redo in the draft produces.
    pub fn redo(&self) -> Step<Result<Prepared>> {
        self.fork.redo()
    }

    /// Makes a prepared change the draft's current revision.
    pub fn accept(&mut self, prepared: Prepared) -> Result<Revised> {
        let revised = self.fork.accept(prepared)?;
        self.touched.extend(revised.files.iter().map(|file| file.path.clone()));
        Ok(revised)
    }

    /// The files that the draft has changed and not applied, sorted.
    pub fn unapplied(&self) -> Vec<ProjectPath> {
        let differs =
            |path: &&ProjectPath| !same(self.content(path).as_ref(), self.base_content(self, path).as_ref());
        self.touched.iter().filter(differs).cloned().collect()
    }

    /// What a file held before the draft changed it. `fork` has read those that were not in memory then.
    pub(super) fn base_content(&self, fork: &Snapshot, path: &ProjectPath) -> Option<Content> {
        if self.base.holds(path) { self.base.content(path) } else { fork.saved_content(path) }
    }

    /// Starts again from `workspace`.
    fn follow(&mut self, workspace: &Snapshot) {
        let graph = &workspace.graph;
        let own = self.base.graph.nodes.get(&self.resource.path).into_iter().flat_map(|node| node.ids());
        let ids = own.filter(|(scope, _)| **scope == self.resource.aliases);
        let place = ids.flat_map(|(_, id)| graph.definitions(id)).find(|it| graph.is_used(&it.path));
        if let Some(place) = place.filter(|it| **it != self.resource).cloned() {
            self.rehome(place);
        }
        let mut next = Snapshot {
            revision: self.revision.max(workspace.revision).next(),
            stamp: Arc::default(),
            ..workspace.clone()
        };
        for path in &self.touched {
            next.revisions
                .insert_mut(path.clone(), self.revision_of(path).max(workspace.revision_of(path)).next());
        }
        (self.base, self.origin, self.fork.current) = (next.clone(), workspace.clone(), next);
    }

    /// The history is of the old place.
    fn rehome(&mut self, resource: Address) {
        (self.resource, self.fork.history) = (resource, History::default());
    }

    /// Whether the draft shows an override that it applied, and the workspace still has just that.
    fn shows_override(&self, workspace: &Snapshot) -> bool {
        let Scope::Override { document, entity } = &self.scope else { return false };
        let view = |it: &'_ Snapshot| {
            let (_, component) = it.instance(document, entity, &self.resource).ok()?;
            Some((component.to_json(), it.graph.value(&self.resource)?.to_json()))
        };
        view(workspace).is_some_and(|now| Some(now) == view(&self.origin))
    }
}

impl Deref for Draft {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.fork.current
    }
}

impl Workspace {
    /// Opens a draft of a resource, with the scope [`Scope::Shared`].
    pub fn open_draft(&mut self, resource: impl Into<Address>) -> Result<DraftId, Problem> {
        let resource = resource.into();
        if self.graph.value(&resource).is_none() {
            let problem = Problem::error(
                Code::MissingFile,
                format!("`{resource}` is not an open document"),
                "Check the path.",
            );
            return Err(problem.in_file(&resource.path));
        }
        let base = Snapshot { stamp: Arc::default(), ..self.snapshot() };
        let fork = Self::new(base.clone(), self.options.clone());
        self.drafts_opened += 1;
        let draft = Draft {
            fork,
            origin: base.clone(),
            base,
            resource,
            scope: Scope::Shared,
            touched: BTreeSet::new(),
        };
        self.drafts.insert(DraftId(self.drafts_opened), draft);
        Ok(DraftId(self.drafts_opened))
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
        Step::start(async move |io| snapshot.apply_drafts(&io, vec![(id, draft?)], entropy).await)
    }

    pub(super) fn waiting_drafts(&self) -> Vec<(DraftId, Draft)> {
        self.drafts().filter(|(_, it)| !it.unapplied().is_empty()).map(|(id, it)| (id, it.clone())).collect()
    }

    pub(crate) fn no_draft_waits(&self) -> Result<(), Problem> {
        let Some(draft) = self.drafts.values().find(|draft| !draft.unapplied().is_empty()) else {
            return Ok(());
        };
        let message = format!("a draft of `{}` has changes that are not applied", draft.resource);
        Err(Problem::error(Code::Conflict, message, "Apply or close the draft first.")
            .in_file(&draft.resource.path))
    }

    /// Has drafts that were saved and have been edited since count only those later edits as unapplied.
    pub(super) fn rebase_drafts(&mut self, saved: &[Applied]) {
        for Applied { id, fork, .. } in saved.iter().filter(|it| it.scope == Scope::Shared) {
            self.drafts.get_mut(id).into_iter().for_each(|draft| draft.base = fork.clone());
        }
    }

    /// Brings the drafts up to date with a new revision.
    pub(super) fn update_drafts(&mut self, applied: Vec<Applied>) {
        for Applied { id, scope, .. } in applied {
            let Some(draft) = self.drafts.get_mut(&id) else { continue };
            (draft.base, draft.origin) = (draft.fork.snapshot(), self.current.clone());
            if let Scope::NewFile { alias, .. } | Scope::Embedded(alias) = scope
                && let Some(copy) = self.current.graph.resource(&alias.document, &alias.name)
            {
                draft.rehome(copy);
                (draft.base, draft.scope) = (self.current.clone(), Scope::Shared);
                draft.follow(&self.current);
            }
        }
        for draft in self.drafts.values_mut() {
            if draft.unapplied().is_empty() && !draft.shows_override(&self.current) {
                draft.follow(&self.current);
            }
        }
    }
}

fn closed() -> Problem {
    Problem::error(Code::StaleRevision, "the draft is not open", "Open a new one.")
}
