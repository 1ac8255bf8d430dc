//! A document's entities, by id.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::document::Entity;
use crate::json::Value;

/// The entities of a world or a prefab.
pub(super) fn entities_of(document: Value<'_>) -> impl Iterator<Item = Value<'_>> {
    document.get("entities").into_iter().flat_map(Value::items)
}

pub(super) struct Entities<'a> {
    in_order: Vec<(Cow<'a, str>, Value<'a>)>,
    by_id: FxHashMap<Cow<'a, str>, Value<'a>>,
}

impl<'a> Entities<'a> {
    pub fn of(document: Value<'a>) -> Self {
        let with_id = |entity| (Entity::new(entity).id().unwrap_or_default(), entity);
        let in_order: Vec<_> = entities_of(document).map(with_id).collect();
        Self { by_id: in_order.iter().cloned().collect(), in_order }
    }

    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn get(&self, id: &str) -> Option<Value<'a>> {
        self.by_id.get(id).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Value<'a>)> {
        self.in_order.iter().map(|(id, entity)| (&**id, *entity))
    }

    /// Those whose ids `other` lacks, in order.
    pub fn not_in(&self, other: &Entities<'_>) -> impl Iterator<Item = (&str, Value<'a>)> {
        self.iter().filter(|(id, _)| other.get(id).is_none())
    }
}
