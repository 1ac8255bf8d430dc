//! A draft's changes as one instance's `overrides`.

use std::collections::BTreeMap;

use super::draft::{Draft, find_instance};
use super::relocation::{Plan, rebased_tree};
use super::snapshot::Snapshot;
use crate::document::{Entity, Header, Map};
use crate::graph::Address;
use crate::json::{Json, Operation, Pointer, Type, Value};
use crate::problem::{Code, Error, Problem, Result};
use crate::reference::Finding;

/// The entries that the holder of an override may need for the aliases in it. `None` is a resource that it can't name.
type Wanted = BTreeMap<String, Option<Address>>;

/// The patch to the file of `holder` that has `entity` override what the draft changed.
pub(super) fn override_patch(draft: &Draft, holder: &Address, entity: &str) -> Result<Vec<Operation>> {
    let (at, component) = find_instance(&draft.origin, holder, entity, &draft.resource)?;
    let mut wanted = Wanted::new();
    let (old, new) =
        (as_held(draft, &draft.base, holder, &mut wanted)?, as_held(draft, draft, holder, &mut wanted)?);
    let refuse = |what: &str| {
        let hint = "Apply the draft to the shared file, or to a copy.";
        let problem = Problem::error(Code::Unsupported, format!("an override can't {what}"), hint);
        Error::from(problem.in_file(&draft.resource.path))
    };
    let is_prefab = at.steps().last().is_some_and(|key| key == "prefab");
    let changes = if is_prefab {
        let rest = difference(old.value(), new.value())?;
        if let Some((key, _)) = rest.value().members().find(|(key, _)| key != "entities") {
            return Err(refuse(&format!("change a prefab's `{key}`")));
        }
        let (old, new) = (by_id(old.value()), by_id(new.value()));
        if !old.iter().map(|(id, _)| id).eq(new.iter().map(|(id, _)| id)) {
            return Err(refuse("add, remove or reorder a prefab's entities"));
        }
        difference(Json::object(old)?.value(), Json::object(new)?.value())?
    } else {
        difference(old.value(), new.value())?
    };
    if changes.value().is_empty() {
        return Ok(Vec::new());
    }

    let mut patch = Vec::new();
    compose(&at.child("overrides"), component.get("overrides"), changes.value(), &mut patch);
    for (name, resource) in wanted.into_iter().filter(|(name, _)| holds_text(changes.value(), name)) {
        let resource =
            resource.ok_or_else(|| refuse(&format!("name `{name}`, which has no file of its own")))?;
        let path = Json::string(&resource.path.relative_to(&holder.path.folder()));
        patch.push(Operation::Add {
            path: holder.entry_pointer(&name),
            value: Json::object([("path", path.value())])?,
        });
    }
    Ok(patch)
}

/// The resource as it is in `state`, less its `resources`, with the names and aliases that `holder` would use.
fn as_held(draft: &Draft, state: &Snapshot, holder: &Address, wanted: &mut Wanted) -> Result<Json> {
    let (resource, origin) = (&draft.resource, &draft.origin.graph);
    let tree = rebased_tree(state, resource, &holder.path, &Clone::clone, None, &mut Plan::default())?;
    let entries = origin.value(holder).and_then(|value| Header::new(value).resources());
    let held: Vec<_> = entries.iter().flat_map(Map::iter).map(|(name, _)| name.into_owned()).collect();
    let is_own = |finding: &Finding| matches!(finding, Finding::Alias { scope, .. } if scope[..scope.len() - 1] == resource.aliases);
    let mut patch = Vec::new();
    for (finding, place) in state.open_document(&resource.path)?.places(is_own) {
        let Finding::Alias { scope, .. } = finding else { continue };
        let (target, mut name) = (state.graph.entry(&resource.path, &scope), scope[scope.len() - 1].clone());
        if let Some(known) =
            held.iter().find(|alias| target.is_some() && origin.resource(holder, alias) == target)
        {
            name.clone_from(known);
        } else {
            let target = target.filter(|target| target.aliases.is_empty());
            while held.contains(&name) || *wanted.entry(name.clone()).or_insert(target.clone()) != target {
                name += "-2";
            }
        }
        patch.push(Operation::Replace { path: place.pointer, value: Json::string(&name) });
    }
    let tree = tree.patched(&patch)?;
    let members = tree.root().at(&resource.pointer()).into_iter().flat_map(Value::members);
    Ok(Json::object(members.filter(|(key, _)| key != "resources"))?)
}

fn by_id(prefab: Value<'_>) -> Vec<(String, Value<'_>)> {
    let entities = prefab.field("entities").into_iter().flat_map(Value::items);
    entities.map(|entity| (Entity::new(entity).id().unwrap_or_default().into(), entity)).collect()
}

fn holds_text(value: Value<'_>, text: &str) -> bool {
    value.as_str().as_deref() == Some(text) || value.entries().any(|(_, child)| holds_text(child, text))
}

/// The JSON Merge Patch that turns `old` into `new`.
fn difference(old: Value<'_>, new: Value<'_>) -> Result<Json, Problem> {
    if old.type_of() != Type::Object || new.type_of() != Type::Object {
        return Ok(new.to_json());
    }
    let (mut before, mut members) = (old.members().collect::<BTreeMap<_, _>>(), Vec::new());
    for (key, value) in new.members() {
        match before.remove(&key) {
            Some(was) if was == value => {}
            Some(was) => members.push((key, difference(was, value)?)),
            None => members.push((key, value.to_json())),
        }
    }
    members.extend(before.into_keys().map(|key| (key, Json::null())));
    Json::object(members.iter().map(|(key, value)| (key, value.value())))
}

/// Adds the merge patch `changes` to the one at `at`. Unlike applying it, this keeps a `null`.
fn compose(at: &Pointer, existing: Option<Value<'_>>, changes: Value<'_>, patch: &mut Vec<Operation>) {
    match existing {
        Some(existing) if existing.type_of() == Type::Object && changes.type_of() == Type::Object => {
            changes
                .members()
                .for_each(|(key, value)| compose(&at.child(&key), existing.get(&key), value, patch));
        }
        _ => patch.push(Operation::Add { path: at.clone(), value: changes.to_json() }),
    }
}
