//! Recognises an entity whose id was changed.

use rustc_hash::FxHashMap;

use crate::json::Value;
use crate::merge::{Items, fingerprint};

/// Each renamed entity's old id, by its new one.
pub(super) type Renames<'i> = FxHashMap<&'i str, &'i str>;

/// What an entity shares with its other version, from the version's index, the id and the entity.
type Key<'k> = &'k dyn Fn(usize, &str, Value<'_>) -> Option<u64>;

/// Pairs removed entities with added ones that hold the same, that have taken over their children, or that have only been moved.
pub(super) fn renames<'i>([old, new]: &'i [Items<'_>; 2]) -> Renames<'i> {
    let mut free = [old.ids(|id| new.get(id).is_none()), new.ids(|id| old.get(id).is_none())];
    let mut renames = Renames::default();
    if free.iter().any(Vec::is_empty) {
        return renames;
    }
    let children = [(old, new), (new, old)].map(|(these, others)| first_shared_children(these, others));
    // Each key has the most entities that may share it. Among several that were moved, any pairing would be a guess.
    let keys: [(Key<'_>, usize); 4] = [
        (&|_, _, entity| content(entity, &["id", "parent"]), usize::MAX),
        (&|_, _, entity| content(entity, &["id", "parent", "name"]), usize::MAX),
        (&|version, id, _| children[version].get(id).copied(), usize::MAX),
        (&|_, _, entity| content_wherever_placed(entity), 1),
    ];
    for (key, most) in keys {
        let mut groups = FxHashMap::<u64, [Vec<&str>; 2]>::default();
        for (version, list) in [old, new].into_iter().enumerate() {
            for id in &free[version] {
                if let Some(key) = list.get(id).and_then(|entity| key(version, id, entity)) {
                    groups.entry(key).or_default()[version].push(id);
                }
            }
        }
        let even = groups.into_values().filter(|[old, new]| old.len() == new.len() && old.len() <= most);
        renames.extend(even.flat_map(|[old, new]| new.into_iter().zip(old)));
        let taken: Renames<'_> = renames.iter().map(|(new, old)| (*old, *new)).collect();
        free[0].retain(|id| !taken.contains_key(id));
        free[1].retain(|id| !renames.contains_key(id));
    }
    renames
}

/// A hash of the members that are not `ignored`, if there are any.
fn content(entity: Value<'_>, ignored: &[&str]) -> Option<u64> {
    let members = entity.members().filter(|(key, _)| !ignored.contains(&&**key));
    members.map(|(_, member)| fingerprint(member)).reduce(u64::wrapping_add)
}

/// The same, of all but an entity's id, parent and transform.
fn content_wherever_placed(entity: Value<'_>) -> Option<u64> {
    let components = entity.field("components").and_then(|components| content(components, &["transform"]));
    content(entity, &["id", "parent", "components"]).into_iter().chain(components).reduce(u64::wrapping_add)
}

/// For each parent in `these`, the least hash of the ids of its children that `others` has too.
fn first_shared_children(these: &Items<'_>, others: &Items<'_>) -> FxHashMap<String, u64> {
    let mut children = FxHashMap::<String, u64>::default();
    for child in these.ids(|id| others.get(id).is_some()).into_iter().filter_map(|id| these.get(id)) {
        if let Some((parent, id)) = child.field("parent").and_then(Value::as_str).zip(child.field("id")) {
            let least = children.entry(parent.into()).or_insert(u64::MAX);
            *least = fingerprint(id).min(*least);
        }
    }
    children
}
