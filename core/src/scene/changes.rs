//! What a save changed, by entity and field.

use std::collections::BTreeSet;

use serde::Serialize;

use super::entities::Entities;
use crate::json::{Json, Pointer, Type, Value};

/// What converting onto a document changed in it. Entities are given by their ids, in the document's order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Changes {
    /// The entities that are new.
    pub added: Vec<String>,
    /// The entities that differ.
    pub changed: Vec<EntityChange>,
    /// The entities that are gone.
    pub removed: Vec<String>,
    /// JSON Pointers to what differs outside the entities.
    pub fields: Vec<String>,
    /// The id of the checkpoint that holds the project as it was. `None` if nothing had to be saved.
    pub checkpoint: Option<String>,
}

/// How one entity differs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct EntityChange {
    /// Its id.
    pub id: String,
    /// JSON Pointers, from the entity, to what differs.
    pub fields: Vec<String>,
}

impl Changes {
    /// `old` is `None` for a file that could not be read.
    pub(super) fn between(old: Option<Value<'_>>, new: Value<'_>) -> Self {
        let nothing = Json::null();
        let old = old.unwrap_or(nothing.value());
        let (before, after) = (Entities::of(old), Entities::of(new));
        let changed = after.iter().filter_map(|(id, entity)| {
            let was = before.get(id).filter(|was| *was != entity)?;
            Some(EntityChange { id: id.into(), fields: differing_members(&Pointer::root(), was, entity, "") })
        });
        Self {
            added: after.not_in(&before).map(|(id, _)| id.into()).collect(),
            changed: changed.collect(),
            removed: before.not_in(&after).map(|(id, _)| id.into()).collect(),
            fields: differing_members(&Pointer::root(), old, new, "entities"),
            checkpoint: None,
        }
    }
}

/// Pointers to the values that differ in two objects, other than the member `skipped`. A list is one value.
fn differing_members(at: &Pointer, old: Value<'_>, new: Value<'_>, skipped: &str) -> Vec<String> {
    let keys: BTreeSet<_> = old.members().chain(new.members()).map(|(key, _)| key).collect();
    let (nothing, mut found) = (Json::null(), Vec::new());
    for key in keys.into_iter().filter(|key| key != skipped || key.is_empty()) {
        let [was, is] = [old, new].map(|side| side.get(&key).unwrap_or(nothing.value()));
        if was == is {
            continue;
        }
        let is_filled_object = is.type_of() == Type::Object && !is.is_empty();
        if is_filled_object && matches!(was.type_of(), Type::Object | Type::Null) {
            found.extend(differing_members(&at.child(&key), was, is, ""));
        } else {
            found.push(at.child(&key).to_string());
        }
    }
    found
}
