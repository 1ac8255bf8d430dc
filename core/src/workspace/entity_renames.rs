//! A patch that changes an entity's `id` takes along what names the entity: its children, and the overrides of it in any
//! document of the project.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::{rooted, transitions_for};
use super::overlay::Overlay;
use super::project_scan::ProjectScan;
use super::snapshot::Snapshot;
use super::transaction::{Change, Edit};
use super::transition::Transition;
use crate::document::{Document, Entity, Header, Kind, malformed};
use crate::graph::{Address, Content, Finder, Graph, Purpose, Root};
use crate::job::{Io, Step};
use crate::json::{Json, Operation, Pointer, Value};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Result};
use crate::reference::Finding;
use crate::save::ReadLock;

/// Which documents follow a rename.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Followers {
    Project,
    /// Only the renamed entity's own, as when the edit is meant for a copy of the document.
    OwnDocument,
}

/// The new id of each renamed entity, by its document and its old id.
type Renames = BTreeMap<Address, BTreeMap<String, String>>;
type Patches = BTreeMap<ProjectPath, Vec<Operation>>;

/// Returns `changes` with the steps that their renames call for, and a warning of each document that could not follow.
pub(super) async fn follow_renames(
    base: &Snapshot,
    io: &Io,
    mut changes: Vec<Change>,
    followers: Followers,
) -> Result<(Vec<Change>, Vec<Problem>)> {
    if !changes.iter().any(may_rename) {
        return Ok((changes, Vec::new()));
    }
    let transitions = transitions_for(&mut base.clone(), io, changes.clone()).await?;
    let (mut renames, mut patches, mut has_prefab) = (Renames::new(), Patches::new(), false);
    for (change, transition) in changes.iter_mut().zip(&transitions) {
        let [before, after] =
            [&transition.before, &transition.after].map(|side| side.as_ref().and_then(Content::document));
        let (Edit::Patch { entity, operations }, Some(before), Some(after)) =
            (&mut change.edit, before, after)
        else {
            continue;
        };
        *operations = rooted(before, entity.take(), std::mem::take(operations))?;
        for (address, ids) in renames_in(&change.path, [before, after], operations)? {
            let Some(document) = after.value().at(&address.pointer()) else { continue };
            has_prefab |= kind_of(document) == Some(Kind::Prefab);
            patches.entry(change.path.clone()).or_default().extend(reparented(document, &address, &ids));
            renames.insert(address, ids);
        }
    }

    let mut warnings = Vec::new();
    if has_prefab && followers == Followers::Project {
        let graph = project_after(base, io, &transitions).await?;
        for (path, node) in graph.nodes() {
            match node.document() {
                Some(document) => {
                    let mut overrides = Overrides { graph: &graph, renames: &renames, patch: Vec::new() };
                    overrides.follow_all(path, document).map_err(|problem| problem.in_file(path))?;
                    patches.entry(path.clone()).or_default().extend(overrides.patch);
                }
                None if !node.is_unknown() && holds_entities(path) => {
                    let message = "it can't be read, so any override of the renamed entity keeps the old id";
                    let hint = "Repair the file, and check the project.";
                    warnings.push(Problem::warning(Code::NotCarried, message, hint).in_file(path));
                }
                None => {}
            }
        }
    }
    for change in &mut changes {
        // A file that is given whole is saved as given.
        if let (Some(patch), Edit::Patch { operations, .. }) =
            (patches.remove(&change.path), &mut change.edit)
        {
            operations.extend(patch);
        }
    }
    let others = patches.into_iter().filter(|(_, patch)| !patch.is_empty());
    changes.extend(others.map(|(path, patch)| Change::patch(path, patch)));
    Ok((changes, warnings))
}

fn holds_entities(path: &ProjectPath) -> bool {
    [Kind::World, Kind::Prefab].iter().any(|kind| has_suffix(path.name(), kind.suffix()))
}

fn kind_of(document: Value<'_>) -> Option<Kind> {
    Kind::from_format(&Header::new(document).format()?)
}

fn may_rename(change: &Change) -> bool {
    let Edit::Patch { entity, operations } = &change.edit else { return false };
    operations.iter().any(|operation| match (entity, operation.path().steps()) {
        (Some(_), [key]) => key == "id",
        (None, [.., list, _, key]) => list == "entities" && key == "id",
        _ => false,
    })
}

/// The aliases of the document in which `operation` sets an entity's id, if it does that.
fn document_of_id(operation: &Operation) -> Option<Vec<String>> {
    let (Operation::Add { path, .. } | Operation::Replace { path, .. }) = operation else { return None };
    let [document @ .., list, _, key] = path.steps() else { return None };
    let alias = |steps: &[String]| match steps {
        [resources, alias, embedded] if resources == "resources" && embedded == "embedded" => {
            Some(alias.clone())
        }
        _ => None,
    };
    (list == "entities" && key == "id").then(|| document.chunks(3).map(alias).collect())?
}

/// The ids that `patch` replaces with new ones. Ids that only change places are no renames.
fn renames_in(
    path: &ProjectPath,
    [before, after]: [&Document; 2],
    patch: &[Operation],
) -> Result<Renames, Problem> {
    // The first id of each entity, by its latest.
    let (mut origins, mut tree) = (BTreeMap::<_, BTreeMap<String, String>>::new(), before.tree().clone());
    for operation in patch {
        let next = tree.partly_patched(std::slice::from_ref(operation))?;
        if let Some(aliases) = document_of_id(operation)
            && let [Some(old), Some(new)] =
                [&tree, &next].map(|tree| Some(tree.root().at(operation.path())?.as_str()?.into_owned()))
        {
            let ids = origins.entry(Address { path: path.clone(), aliases }).or_default();
            let first = ids.remove(&old).unwrap_or(old);
            ids.insert(new, first);
        }
        tree = next;
    }
    let mut renames = Renames::new();
    for (address, ids) in origins {
        let [old_ids, new_ids] = [before, after].map(|document| {
            let ours = document.value().at(&address.pointer()).filter(|value| kind_of(*value).is_some());
            BTreeSet::from_iter(ours.into_iter().flat_map(entities).filter_map(Entity::id))
        });
        let is_only_in = |id: &str, [one, other]: [&BTreeSet<_>; 2]| one.contains(id) && !other.contains(id);
        let pairs = ids.into_iter().map(|(new, old)| (old, new)).filter(|(old, new)| {
            is_only_in(old, [&old_ids, &new_ids]) && is_only_in(new, [&new_ids, &old_ids])
        });
        let pairs = BTreeMap::from_iter(pairs);
        if !pairs.is_empty() {
            renames.insert(address, pairs);
        }
    }
    Ok(renames)
}

fn entities(document: Value<'_>) -> impl Iterator<Item = Entity<'_>> {
    document.field("entities").into_iter().flat_map(Value::items).map(Entity::new)
}

/// The step that gives the entity at `at` its parent's new id, if that has one.
fn new_parent(entity: Entity<'_>, at: &Pointer, ids: &BTreeMap<String, String>) -> Option<Operation> {
    let parent = ids.get(&*entity.parent()?)?;
    Some(Operation::Replace { path: at.child("parent"), value: Json::string(parent) })
}

fn reparented(document: Value<'_>, address: &Address, ids: &BTreeMap<String, String>) -> Vec<Operation> {
    let list = address.pointer().child("entities");
    let numbered = entities(document).enumerate();
    numbered.filter_map(|(index, entity)| new_parent(entity, &list.child(index), ids)).collect()
}

/// The whole project as the disk has it, with the open documents as `transitions` leave them.
async fn project_after(base: &Snapshot, io: &Io, transitions: &[Transition]) -> Result<Graph> {
    let mut files = base.files_in_memory();
    files.extend(transitions.iter().map(|file| (file.path.clone(), file.after.clone())));
    let open =
        Vec::from_iter(files.iter().filter(|(_, content)| content.is_some()).map(|(path, _)| path.clone()));
    let root = &base.graph.root;
    let read = || {
        let (root, open): (Root, _) = ((**root).clone(), open.clone());
        let mut overlay = Overlay::new(&root, files.clone());
        let scan = Step::start(async move |io| {
            let mut finder = Finder::new(&root, Purpose::Edit);
            ProjectScan::read(&io, root, &mut finder, &open).await
        });
        async move { io.run_with(scan, &mut overlay).await }
    };
    Ok(ReadLock::around(io, root.folder(), read).await??.graph)
}

/// Collects the patch that keeps one file's overrides right. The prefabs in `graph` have their new ids already.
struct Overrides<'a> {
    graph: &'a Graph,
    renames: &'a Renames,
    patch: Vec<Operation>,
}

impl Overrides<'_> {
    fn follow_all(&mut self, path: &ProjectPath, document: &Document) -> Result<(), Problem> {
        let is_override = |finding: &Finding| matches!(finding, Finding::Override { .. });
        if !document.findings().keys().any(is_override) {
            return Ok(());
        }
        let maps = document.places(is_override).into_iter().filter_map(|(finding, place)| match finding {
            Finding::Override { scope, .. } => Some((place.pointer.split_last()?.0, scope)),
            _ => None,
        });
        // The inner ones go first, while the keys above them are still the old ones.
        for (at, scope) in BTreeSet::from_iter(maps).into_iter().rev() {
            if let (Some(overrides), Some(prefab)) =
                (document.value().at(&at), self.graph.entry(path, &scope))
            {
                self.follow(overrides, &at, &prefab)?;
            }
        }
        Ok(())
    }

    /// Follows the renames in `overrides`, which lie at `at` and are of `prefab`.
    fn follow(&mut self, overrides: Value<'_>, at: &Pointer, prefab: &Address) -> Result<(), Problem> {
        for (key, patch) in overrides.members() {
            let (mut ids, mut owner, mut next) = (Vec::new(), None, Some(prefab.clone()));
            for old in key.split('/') {
                owner = next.take();
                let renamed = owner.as_ref().and_then(|owner| self.renames.get(owner)?.get(old));
                let id = renamed.map_or(old, String::as_str);
                next = owner.as_ref().and_then(|owner| self.placed_by(owner, id));
                ids.push(id);
            }
            let (here, entity) = (at.child(&key), Entity::new(patch));
            let siblings = owner.and_then(|owner| self.renames.get(&owner));
            self.patch.extend(siblings.and_then(|ids| new_parent(entity, &here, ids)));
            // An override may in turn override the instance that its entity places.
            let instance = entity.components().and_then(|components| components.prefab());
            let inner = instance.filter(|instance| instance.resource().is_none());
            if let (Some(inner), Some(placed)) = (inner.and_then(|instance| instance.overrides()), next) {
                self.follow(
                    inner.value(),
                    &here.child("components").child("prefab").child("overrides"),
                    &placed,
                )?;
            }
            let new_key = ids.join("/");
            if new_key == key {
                continue;
            }
            if overrides.get(&new_key).is_some() {
                let message = format!("the override of `{key}` would replace one of `{new_key}`");
                return Err(malformed(message, "Remove one of the two, or choose another id.").at(here));
            }
            self.patch.push(Operation::Move { from: here, path: at.child(new_key) });
        }
        Ok(())
    }

    /// The prefab that an entity places.
    fn placed_by(&self, document: &Address, id: &str) -> Option<Address> {
        let alias = self.graph.entity(document, id)?.components()?.prefab()?.resource()?;
        self.graph.resource(document, &alias)
    }
}
