//! Forks of a workspace, for windows whose changes count only once they are applied.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::sync::Arc;

use super::branch::Branch;
use super::command::{Action, Command};
use super::entity_renames::Followers;
use super::history::History;
use super::prepared::Prepared;
use super::revision::Revised;
use super::scope::Scope;
use super::snapshot::Snapshot;
use super::transaction::Transaction;
use crate::document::{Entity, malformed};
use crate::graph::{Address, Content, same};
use crate::job::Step;
use crate::json::{Pointer, Value};
use crate::path::ProjectPath;
use crate::problem::{Problem, Result};

/// A fork of a workspace with its own history. It dereferences to its current [`Snapshot`].
///
/// While it has nothing unapplied it follows the workspace, and its resource through relocations.
#[derive(Clone)]
pub struct Draft {
    fork: Branch,
    /// The fork when it last had nothing unapplied.
    pub(super) base: Snapshot,
    /// The workspace then. It differs from `base` only after an override was applied.
    pub(super) origin: Snapshot,
    pub(super) resource: Address,
    pub(super) scope: Scope,
    touched: BTreeSet<ProjectPath>,
}

crate::debug_by_name!(Draft);

impl Draft {
    pub(super) fn new(workspace: &Snapshot, resource: Address) -> Self {
        let base = Snapshot { stamp: Arc::default(), ..workspace.clone() };
        let (fork, origin) = (Branch::new(base.clone()), base.clone());
        Self { fork, base, origin, resource, scope: Scope::Shared, touched: BTreeSet::new() }
    }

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
        &self.fork.history
    }

    /// Works a transaction out on the draft.
    pub fn edit(&self, transaction: Transaction) -> Step<Result<Prepared>> {
        self.prepare(transaction.into())
    }

    /// Works out what undo in the draft produces.
    pub fn undo(&self) -> Step<Result<Prepared>> {
        self.prepare(Action::Undo.into())
    }

    /// Works out what redo in the draft produces.
    pub fn redo(&self) -> Step<Result<Prepared>> {
        self.prepare(Action::Redo.into())
    }

    fn prepare(&self, command: Command) -> Step<Result<Prepared>> {
        // In any other scope, those who use the resource go on seeing its old ids.
        let followers = if self.scope == Scope::Shared { Followers::Project } else { Followers::OwnDocument };
        self.fork.prepare(command, followers)
    }

    /// Makes a prepared change the draft's current revision.
    pub fn accept(&mut self, prepared: Prepared) -> Result<Revised> {
        self.fork.check_base(&prepared)?;
        let revised = self.fork.advance(prepared);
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
        if self.base.is_in_memory(path) { self.base.content(path) } else { fork.saved_content(path) }
    }

    /// Starts again from `workspace`.
    pub(super) fn follow(&mut self, workspace: &Snapshot) {
        let graph = &workspace.graph;
        let own = self.base.graph.node(&self.resource.path).into_iter().flat_map(|node| node.ids());
        let ids = own.filter(|(scope, _)| **scope == self.resource.aliases);
        let place = ids.flat_map(|(_, id)| graph.definitions(id)).find(|place| graph.is_used(&place.path));
        if let Some(place) = place.filter(|place| **place != self.resource).cloned() {
            self.retarget(place);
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
    pub(super) fn retarget(&mut self, resource: Address) {
        (self.resource, self.fork.history) = (resource, History::default());
    }

    /// Whether the draft shows an override that it applied, and the workspace still has just that.
    pub(super) fn shows_override(&self, workspace: &Snapshot) -> bool {
        let Scope::Override { document, entity } = &self.scope else { return false };
        let view = |snapshot: &'_ Snapshot| {
            let (_, component) = find_instance(snapshot, document, entity, &self.resource).ok()?;
            Some((component.to_json(), snapshot.graph.value(&self.resource)?.to_json()))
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

/// The component by which an entity uses `resource`, and where that is in its file.
pub(super) fn find_instance<'a>(
    snapshot: &'a Snapshot,
    document: &Address,
    entity: &str,
    resource: &Address,
) -> Result<(Pointer, Value<'a>), Problem> {
    let components = snapshot.graph.entity(document, entity).and_then(Entity::components);
    let found = ["material", "prefab"].into_iter().find_map(|key| {
        let component = components?.value().field(key)?;
        let named = snapshot.graph.resource(document, &component.field("resource")?.as_str()?)?;
        (named == *resource).then_some((key, component))
    });
    let pointer = || {
        if document.aliases.is_empty() {
            snapshot.document(&document.path)?.entity_pointer(entity)
        } else {
            let mut entities = snapshot.graph.value(document)?.field("entities")?.items();
            let at = entities.position(|item| Entity::new(item).id().as_deref() == Some(entity))?;
            Some(document.pointer().child("entities").child(at))
        }
    };
    found
        .and_then(|(key, component)| Some((pointer()?.child("components").child(key), component)))
        .ok_or_else(|| {
            let message =
                format!("`{document}` has no entity `{entity}` whose material or prefab is `{resource}`");
            malformed(message, "Choose an instance of the draft's resource.").in_file(&document.path)
        })
}
