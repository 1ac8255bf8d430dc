//! The ids and parents of a list of entities.

use std::sync::Arc;

use rpds::RedBlackTreeMapSync;
use rustc_hash::FxHashMap;

use super::{Entity, Read, Text, Walk, malformed};
use crate::json::Value;
use crate::parallel;
use crate::problem::{Code, Problem};
use crate::reference::Scan;

#[derive(Clone, Copy)]
struct Slot {
    /// Where the entity was when it was last seen. Later insertions and removals shift it a little.
    near: usize,
    children: u32,
}

/// An index of entities by id. Revisions share the part made by the last full scan, and each keeps its changes.
#[derive(Clone, Default)]
pub(super) struct Hierarchy {
    scanned: Arc<FxHashMap<Box<str>, Slot>>,
    changed: RedBlackTreeMapSync<Arc<str>, Option<Slot>>,
    /// Whether ids are unique and parents exist and form no loop.
    sound: bool,
}

fn id_of(entity: Value<'_>) -> Option<Text<'_>> {
    Entity::new(entity).id()
}

fn parent_of(entity: Value<'_>) -> Option<Text<'_>> {
    Entity::new(entity).parent().filter(|parent| !parent.is_empty())
}

/// Everything about one entity that does not depend on the others.
pub(super) fn scan_entity<'a>(entity: Value<'a>, scan: &mut Scan<'a>) {
    Walk::new(scan).check(&Entity::SHAPE, entity, "an entity");
    if let Some(id) = id_of(entity).filter(|id| id.is_empty() || id.contains('/')) {
        let problem = malformed(
            format!("`{id}` can't be an entity's id"),
            "Use a string that is not empty and has no `/`.",
        );
        scan.problem(entity.field("id").unwrap_or(entity), problem);
    }
}

pub(super) fn scan_entities<'a>(list: Value<'a>, scan: &mut Scan<'a>) -> Hierarchy {
    let entities: Vec<_> = list.items().collect();
    let mut slots = FxHashMap::with_capacity_and_hasher(entities.len(), Default::default());
    let scanned = parallel::runs(&entities, |_, run| {
        let mut part = scan.branch();
        run.iter().for_each(|entity| scan_entity(*entity, &mut part));
        part
    });
    scanned.into_iter().for_each(|part| scan.absorb(part));
    let mut problems = Vec::new();
    for (near, entity) in entities.iter().enumerate() {
        if let Some(id) = id_of(*entity)
            && slots.entry(Box::from(&*id)).or_insert(Slot { near, children: 0 }).near != near
        {
            let message = format!("two entities have the id `{id}`");
            problems.push((
                near,
                "id",
                Problem::error(Code::DuplicateId, message, "Give one of them another id."),
            ));
        }
    }

    let mut parents = vec![None; entities.len()];
    for (at, parent) in entities.iter().enumerate().filter_map(|(at, entity)| Some((at, parent_of(*entity)?)))
    {
        if let Some(slot) = slots.get_mut(&*parent) {
            slot.children += 1;
            parents[at] = Some(slot.near);
        } else {
            let message = format!("the parent `{parent}` is not an entity of this document");
            problems.push((at, "parent", malformed(message, "Name an entity's id, or remove `parent`.")));
        }
    }
    for ring in loops(&parents) {
        let ids: Vec<_> = ring.iter().filter_map(|at| id_of(entities[*at])).collect();
        let message = format!("parents form a loop: {}", crate::problem::ring(&ids));
        problems.push((
            ring[0],
            "parent",
            Problem::error(Code::Cycle, message, "Remove one entity's `parent`."),
        ));
    }

    let sound = problems.is_empty();
    for (at, key, problem) in problems {
        scan.problem(entities[at].field(key).unwrap_or(entities[at]), problem);
    }
    Hierarchy { scanned: Arc::new(slots), changed: Default::default(), sound }
}

/// Each loop in a forest of parents, once.
fn loops(parents: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut reached_from = vec![usize::MAX; parents.len()];
    let mut found = Vec::new();
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|at| reached_from[*at] == usize::MAX) {
            reached_from[at] = start;
            next = parents[at];
        }
        if let Some(first) = next.filter(|at| reached_from[*at] == start) {
            found.push(
                std::iter::successors(Some(first), |at| parents[*at].filter(|next| *next != first)).collect(),
            );
        }
    }
    found
}

impl Hierarchy {
    fn slot(&self, id: &str) -> Option<Slot> {
        self.changed.get(id).copied().unwrap_or_else(|| self.scanned.get(id).copied())
    }

    /// The index of the entity with this id in `list`.
    pub fn find(&self, list: Value<'_>, id: &str) -> Option<usize> {
        let near = self.slot(id)?.near.min(list.len());
        let outward =
            (0..=list.len()).flat_map(|distance| [near.checked_sub(distance), Some(near + distance + 1)]);
        outward.flatten().find(|at| list.item(*at).and_then(id_of).as_deref() == Some(id))
    }

    /// The index after the entity at `at` went from `old` to `new`, giving `list`.
    ///
    /// It is `None` if the hierarchy may have, or have had, a problem: only a full scan words those.
    pub fn changed(
        &self,
        list: Value<'_>,
        at: usize,
        old: Option<Value<'_>>,
        new: Option<Value<'_>>,
    ) -> Option<Self> {
        let (old_id, new_id) = (old.and_then(id_of), new.and_then(id_of));
        let (old_parent, new_parent) = (old.and_then(parent_of), new.and_then(parent_of));
        let mut next = self.clone();
        if (&old_id, &old_parent) == (&new_id, &new_parent) {
            return Some(next);
        }
        if !self.sound {
            return None;
        }
        if let Some(parent) = old_parent {
            next.adopt(&parent, -1)?;
        }
        if old_id != new_id {
            if let Some(id) = old_id {
                next.slot(&id).filter(|slot| slot.children == 0)?;
                next.changed.insert_mut(id.into(), None);
            }
            if let Some(id) = new_id.as_deref() {
                next.slot(id).is_none().then_some(())?;
                next.changed.insert_mut(id.into(), Some(Slot { near: at, children: 0 }));
            }
        }
        if let Some(parent) = new_parent {
            next.adopt(&parent, 1)?;
            let mut ancestors =
                std::iter::successors(Some(parent), |id| parent_of(list.item(next.find(list, id)?)?));
            ancestors.all(|id| Some(id) != new_id).then_some(())?;
        }
        Some(next)
    }

    fn adopt(&mut self, parent: &str, count: i32) -> Option<()> {
        let slot = self.slot(parent)?;
        self.changed.insert_mut(
            parent.into(),
            Some(Slot { children: slot.children.checked_add_signed(count)?, ..slot }),
        );
        Some(())
    }
}
