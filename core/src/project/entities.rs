//! The everyday edits of a level or a prefab, as transactions: placing a file, setting a value, renaming and removing.

use std::collections::{BTreeMap, BTreeSet};

use super::registry::{kind_of, stem};
use crate::document::{Document, Entity, Kind, malformed};
use crate::job::{Io, Step};
use crate::json::{Json, Operation, Pointer, Value};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result};
use crate::reference::Finding;
use crate::workspace::{Change, Snapshot, Transaction};

/// A placement that has been worked out. Nothing changes until its transaction is staged.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Placement {
    /// The id of the entity that gets the file.
    pub entity: String,
    /// Adds the entity, its component and any entry of `resources`.
    pub transaction: Transaction,
}

impl Snapshot {
    /// Works out the placing of `file` in a level or a prefab: a model, a script, or a resource such as a prefab or a material.
    /// It becomes a component of `entity`, which is made if the document lacks it. With no `entity`, a new one is named after
    /// the file.
    pub fn placing(
        &self,
        document: ProjectPath,
        file: ProjectPath,
        entity: Option<String>,
    ) -> Step<Result<Placement>> {
        let snapshot = self.clone();
        Step::start(async move |io| Ok(snapshot.place(&io, &document, &file, entity).await?))
    }

    async fn place(
        &self,
        io: &Io,
        path: &ProjectPath,
        file: &ProjectPath,
        entity: Option<String>,
    ) -> Result<Placement, Problem> {
        let (mut graph, mut finder) = (self.graph().clone(), self.graph().finder());
        let file = finder.find(io, file).await?;
        graph.reach(io, &mut finder, vec![file.clone()]).await?;
        let (document, mut patch) = (self.with_entities(path)?, Vec::new());
        let name = Json::string(&file.relative_to(&path.folder()));
        let resource = graph.document(&file).and_then(|resource| Some((resource, resource.kind()?)));
        let (component, member, value) = match (resource, kind_of(file.name())) {
            (Some((resource, kind)), _) if kind.is_resource() => {
                let entries = document.value().field("resources");
                let mut aliases = entries.into_iter().flat_map(Value::members).map(|(alias, _)| alias);
                let known = aliases
                    .find(|alias| graph.resource(&path.clone().into(), alias) == Some(file.clone().into()));
                let is_taken = |alias: &str| entries.is_some_and(|entries| entries.get(alias).is_some());
                let alias =
                    known.as_deref().map_or_else(|| unused_name(stem(file.name()), is_taken), Into::into);
                if known.is_none() {
                    let id = resource.value().field("id").map(|id| ("id", id));
                    let entry = Json::object([("path", name.value())].into_iter().chain(id))?;
                    patch.push(setting(document.value(), &Pointer::from_iter(["resources", &alias]), entry)?);
                }
                (kind.name(), "resource", Json::string(&alias))
            }
            (_, "model") => ("mesh", "asset", name),
            (_, "script") => ("script", "asset", name),
            _ => {
                let hint = "Give a model, a script, or a resource such as a prefab or a material. An image goes in a material's `textures`.";
                return Err(
                    Problem::error(Code::Unsupported, "no component takes such a file", hint).in_file(file)
                );
            }
        };

        let is_taken = |id: &str| document.entity(id).is_some();
        let entity = entity.unwrap_or_else(|| unused_name(stem(file.name()), is_taken));
        let settings = Json::object([(member, value.value())])?;
        patch.push(match document.entity_pointer(&entity) {
            Some(at) => {
                let at = at.child("components").child(component);
                // Far more often than not, a second model under one id is meant to be a second entity.
                if matches!(component, "mesh" | "prefab") && document.value().at(&at).is_some() {
                    let message = format!("the entity `{entity}` has a {component} already");
                    let hint = format!("Choose another id. To swap the {component}, set its `{member}`.");
                    return Err(Problem::error(Code::DuplicateId, message, hint).in_file(path).at(at));
                }
                setting(document.value(), &at.child(member), value)?
            }
            None => {
                let (id, components) =
                    (Json::string(&entity), Json::object([(component, settings.value())])?);
                let new = Json::object([("id", id.value()), ("components", components.value())])?;
                setting(document.value(), &Pointer::from_iter(["entities", "-"]), new)?
            }
        });
        let transaction =
            Transaction::new(format!("Place {}", file.name())).with(Change::patch(path.clone(), patch));
        Ok(Placement { entity, transaction })
    }

    /// The transaction that sets one value of an open document, and makes any objects above it that are missing. With `entity`,
    /// `pointer` starts there. `-` is the end of a list.
    pub fn setting_value(
        &self,
        document: &ProjectPath,
        entity: Option<&str>,
        pointer: &Pointer,
        value: Json,
    ) -> Result<Transaction, Problem> {
        let start = entity.map(|id| self.entity_pointer(document, id)).transpose()?.unwrap_or_default();
        let step = setting(self.open_document(document)?.value(), &start.join(pointer), value)?;
        Ok(Transaction::new(format!("Set {pointer}")).with(Change::patch(document.clone(), vec![step])))
    }

    /// The transaction that gives an entity another id. Like any patch of an `id`, it takes along the entity's children, and the
    /// overrides that name it in every document of the project.
    pub fn renaming_entity(
        &self,
        document: &ProjectPath,
        id: &str,
        new_id: &str,
    ) -> Result<Transaction, Problem> {
        let path = self.entity_pointer(document, id)?.child("id");
        if let Some(other) = self.with_entities(document)?.entity_pointer(new_id).filter(|_| new_id != id) {
            let message = format!("another entity has the id `{new_id}`");
            return Err(Problem::error(Code::DuplicateId, message, "Choose another id.")
                .in_file(document)
                .at(other.child("id")));
        }
        let rename = Operation::Replace { path, value: Json::string(new_id) };
        Ok(Transaction::new(format!("Rename {id} to {new_id}"))
            .with(Change::patch(document.clone(), vec![rename])))
    }

    /// The transaction that removes an entity with all that are below it, and the entries of `resources` that only they use.
    pub fn removing_entity(&self, document: &ProjectPath, id: &str) -> Result<Transaction, Problem> {
        self.entity_pointer(document, id)?;
        let before = self.with_entities(document)?;
        let entities = before.value().field("entities").into_iter().flat_map(Value::items).map(Entity::new);
        let (mut children, mut waiting) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (index, entity) in entities.enumerate() {
            match (entity.id().unwrap_or_default(), entity.parent()) {
                (own, _) if own == id => waiting.push((index, own)),
                (own, Some(parent)) => children.entry(parent).or_default().push((index, own)),
                (_, None) => {}
            }
        }
        let mut gone = BTreeSet::new();
        while let Some((index, id)) = waiting.pop() {
            gone.insert(index);
            waiting.extend(children.remove(&id).unwrap_or_default());
        }
        let removal =
            |list: &str, key: String| Operation::Remove { path: Pointer::root().child(list).child(key) };
        let mut patch = Vec::from_iter(gone.iter().rev().map(|index| removal("entities", index.to_string())));
        let after = before.patched(&patch)?;
        let freed = &aliases_in_use(before) - &aliases_in_use(&after);
        let entries = before.header().resources();
        // An embedded resource is work that no other file holds.
        let is_external = |alias: &String| {
            entries.is_some_and(|entries| entries.get(alias).is_some_and(|entry| entry.embedded().is_none()))
        };
        patch.extend(freed.into_iter().filter(is_external).map(|alias| removal("resources", alias)));
        Ok(Transaction::new(format!("Remove {id}")).with(Change::patch(document.clone(), patch)))
    }

    fn with_entities(&self, path: &ProjectPath) -> Result<&Document, Problem> {
        // What is open and is no document, such as a model or a Godot scene, has no entities either.
        let document =
            if self.graph().contains(path) { self.document(path) } else { Some(self.open_document(path)?) };
        document.filter(|document| document.kind().is_some_and(Kind::has_entities)).ok_or_else(|| {
            malformed("the file has no entities", "Give a Scenekeep level or prefab.").in_file(path)
        })
    }

    fn entity_pointer(&self, document: &ProjectPath, id: &str) -> Result<Pointer, Problem> {
        self.with_entities(document)?.entity_pointer(id).ok_or_else(|| {
            let message = format!("the document has no entity `{id}`");
            malformed(message, "Give an entity's `id`, not its name.").in_file(document)
        })
    }
}

/// The keys of the document's own `resources` that it uses.
fn aliases_in_use(document: &Document) -> BTreeSet<String> {
    let used = document.findings().keys().filter_map(|finding| match finding {
        Finding::Alias { scope, .. } if scope.len() == 1 => scope.first().cloned(),
        _ => None,
    });
    used.collect()
}

/// `name`, or the first of `name-2` and so on that is free.
fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut names = [name.to_owned()].into_iter().chain((2u64..).map(|number| format!("{name}-{number}")));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

/// The step that sets the value at `pointer` in `document`, with any containers above it that are missing.
pub(super) fn setting(document: Value<'_>, pointer: &Pointer, mut value: Json) -> Result<Operation, Problem> {
    if document.at(pointer).is_some() {
        return Ok(Operation::Replace { path: pointer.clone(), value });
    }
    let mut path = pointer.clone();
    while let Some((parent, key)) = path.split_last()
        && document.at(&parent).is_none_or(Value::is_null)
    {
        value = if key == "-" { Json::array([value.value()]) } else { Json::object([(key, value.value())]) }?;
        path = parent;
    }
    Ok(Operation::Add { path, value })
}
