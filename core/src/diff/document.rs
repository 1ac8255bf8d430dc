//! Compares JSON documents: objects by key, lists with ids by id, and other lists as sequences.

use rustc_hash::{FxHashMap, FxHashSet};

use super::entities::{Renames, renames};
use super::order::moved;
use super::report::{FieldDiff, ItemDiff, ItemKind, ItemStatus};
use crate::document::{Document, Kind};
use crate::json::{Pointer, Type, Value};
use crate::merge::{Items, edits, fingerprint};

/// A new value whose text is longer than this is shown part by part.
const SHORT: usize = 100;
/// A list of numbers up to this length is one value, such as a vector or a matrix.
const MAX_VECTOR: usize = 16;
/// A longer one is shown number by number, if no more than this many changed.
const MAX_CELLS: usize = 8;

/// The old and the new version of a value.
type Pair<'v> = [Option<Value<'v>>; 2];

/// A place in the document, and the item that it is reported under.
struct Place {
    pointer: Pointer,
    /// An index into [`Comparison::items`].
    item: usize,
    /// How many steps of `pointer` lead to that item.
    depth: usize,
}

impl Place {
    fn child(&self, step: impl std::fmt::Display) -> Self {
        Self { pointer: self.pointer.child(step), ..*self }
    }

    fn field(&self) -> String {
        Pointer::from_iter(&self.pointer.steps()[self.depth..]).to_string()
    }
}

struct Comparison<'d> {
    /// The version whose providers say which lists have ids.
    document: &'d Document,
    items: Vec<ItemDiff>,
}

pub(super) fn compare(documents: [Option<&Document>; 2]) -> Vec<ItemDiff> {
    let Some(document) = documents[1].or(documents[0]) else { return Vec::new() };
    let items = vec![ItemDiff::new(ItemStatus::of(&documents), ItemKind::File, "")];
    let mut comparison = Comparison { document, items };
    let root = Place { pointer: Pointer::root(), item: 0, depth: 0 };
    comparison.value(&root, documents.map(|document| document.map(Document::value)));
    if documents[1].is_none() {
        comparison.items[0].fields.clear();
    }
    comparison.items.retain(|item| !item.is_unchanged());
    comparison.items
}

impl Comparison<'_> {
    fn value(&mut self, at: &Place, values @ [old, new]: Pair<'_>) {
        if old == new {
            return;
        }
        let all_are = |wanted| values.iter().flatten().all(|value| value.type_of() == wanted);
        if all_are(Type::Array) && self.list_with_ids(at, values).is_some() {
            return;
        }
        let is_long = |value: Value<'_>| !value.is_empty() && value.compact().len() > SHORT;
        let is_split = match values {
            [Some(_), Some(_)] => true,
            _ if at.pointer.steps().is_empty() => new.or(old).is_some_and(|value| !value.is_empty()),
            _ => new.is_some_and(is_long),
        };
        if is_split && all_are(Type::Object) {
            self.object(at, values, &[]);
        } else if !(is_split && all_are(Type::Array) && self.sequence(at, values).is_some()) {
            let field = FieldDiff::new(at.field(), values.map(|value| value.map(Value::compact)));
            self.items[at.item].fields.push(field.with_lines(values.map(|value| value?.as_str())));
        }
    }

    fn object(&mut self, at: &Place, objects: Pair<'_>, skipped: &[&str]) {
        let members = objects.map(|object| {
            let all = object.into_iter().flat_map(Value::members);
            Vec::from_iter(all.filter(|(key, _)| !skipped.contains(&&**key)))
        });
        let [old, new] = members
            .each_ref()
            .map(|members| FxHashMap::from_iter(members.iter().map(|(key, value)| (&**key, *value))));
        let removed: Vec<_> = members[0].iter().filter(|(key, _)| !new.contains_key(&**key)).collect();

        // An object that moves whole to a new key, as a resource or an override may, was renamed.
        let objects =
            removed.iter().filter(|(_, value)| value.type_of() == Type::Object && !value.is_empty());
        let mut by_content: FxHashMap<_, _> =
            objects.map(|(key, value)| (fingerprint(*value), &**key)).collect();
        let mut renamed = FxHashSet::default();
        for (key, value) in &members[1] {
            let before = old.get(&**key).copied();
            let may_be_renamed = before.is_none() && !by_content.is_empty();
            let old_key = may_be_renamed.then(|| by_content.remove(&fingerprint(*value))).flatten();
            if let Some(old_key) = old_key.filter(|old_key| old[old_key] == *value) {
                let mut field =
                    FieldDiff::new(at.child(key).field(), [Some(value.compact()), Some(value.compact())]);
                field.old_field = Some(at.child(old_key).field());
                self.items[at.item].fields.push(field);
                renamed.insert(old_key);
            } else if before != Some(*value) {
                self.value(&at.child(key), [before, Some(*value)]);
            }
        }
        for (key, value) in removed.into_iter().filter(|(key, _)| !renamed.contains(&**key)) {
            self.value(&at.child(key), [Some(*value), None]);
        }
    }

    /// `None` if the list is better shown as one value. A removed item has its old index, and any other its new one.
    fn sequence(&mut self, at: &Place, lists: Pair<'_>) -> Option<()> {
        let [old, new] = lists.map(|list| Vec::from_iter(list.into_iter().flat_map(Value::items)));
        if old.iter().chain(&new).all(|item| item.type_of() == Type::Number) {
            // In a grid of tiles or heights, a number's position is its identity.
            (old.len() == new.len() && new.len() > MAX_VECTOR).then_some(())?;
            let cells: Vec<_> = (0..new.len()).filter(|index| old[*index] != new[*index]).collect();
            (cells.len() <= MAX_CELLS).then_some(())?;
            cells
                .into_iter()
                .for_each(|index| self.value(&at.child(index), [Some(old[index]), Some(new[index])]));
            return Some(());
        }
        let [Some(old_list), Some(new_list)] = lists else {
            new.into_iter()
                .enumerate()
                .for_each(|(index, item)| self.value(&at.child(index), [None, Some(item)]));
            return Some(());
        };
        for hunk in edits(old_list, new_list) {
            if let ([old], [new]) = (&old[hunk.old.clone()], &new[hunk.new.clone()]) {
                self.value(&at.child(hunk.new.start), [Some(*old), Some(*new)]);
            } else {
                hunk.old.for_each(|index| self.value(&at.child(index), [Some(old[index]), None]));
                hunk.new.for_each(|index| self.value(&at.child(index), [None, Some(new[index])]));
            }
        }
        Some(())
    }

    /// `None` unless the list has items, each with an id of its own.
    fn list_with_ids(&mut self, at: &Place, values: Pair<'_>) -> Option<()> {
        values.iter().flatten().any(|list| !list.is_empty()).then_some(())?;
        let key = self.document.list_key(&at.pointer)?;
        let lists = [Items::new(values[0], &key)?, Items::new(values[1], &key)?];
        let are_entities =
            at.pointer.steps() == ["entities"] && self.document.kind().is_some_and(Kind::has_entities);
        let renames = if are_entities { renames(&lists) } else { Renames::default() };
        let prefix =
            if are_entities { String::new() } else { format!("{}{}/", self.items[at.item].name, at.field()) };
        let item = |id: &str, versions: Pair<'_>| {
            let kind = if are_entities { ItemKind::Entity } else { ItemKind::Item };
            let label = ["name", "identifier", "__identifier", "path"]
                .into_iter()
                .find_map(|key| versions[1].or(versions[0])?.field(key)?.as_str());
            let item = ItemDiff::new(ItemStatus::of(&versions), kind, format!("{prefix}{id}"));
            ItemDiff { label: label.map(Into::into), ..item }
        };

        let [old, new] = &lists;
        let renamed: FxHashSet<_> = renames.values().copied().collect();
        let removed = old.ids(|id| new.get(id).is_none() && !renamed.contains(id));
        self.items.extend(removed.into_iter().map(|id| item(id, [old.get(id), None])));

        let ids = new.ids(|_| true);
        let old_ids: Vec<_> = ids.iter().map(|id| *renames.get(id).unwrap_or(id)).collect();
        let moved = FxHashSet::from_iter(moved(&Vec::from_iter(old_ids.iter().map(|id| old.index(id)))));
        for (index, (id, old_id)) in ids.iter().copied().zip(old_ids).enumerate() {
            let versions = [old.get(old_id), new.get(id)];
            if versions[0] == versions[1] && !moved.contains(&index) {
                continue;
            }
            let pointer = at.pointer.child(index);
            let place = Place { depth: pointer.steps().len(), pointer, item: self.items.len() };
            let previous = index.checked_sub(1).map_or("", |previous| ids[previous]);
            self.items.push(ItemDiff {
                old_name: (old_id != id).then(|| old_id.into()),
                now_after: moved.contains(&index).then(|| previous.into()),
                ..item(id, versions)
            });
            let mut skipped = Vec::new();
            if old_id != id || versions[0].is_none() {
                skipped.push(&*key);
            }
            if follows_its_parent(versions, &renames) {
                skipped.push("parent");
            }
            self.object(&place, versions, &skipped);
        }
        Some(())
    }
}

/// Whether an entity's `parent` changed only with its parent's id.
fn follows_its_parent(entities: Pair<'_>, renames: &Renames<'_>) -> bool {
    let [old, new] = entities.map(|entity| entity?.field("parent")?.as_str());
    old.zip(new).is_some_and(|(old, new)| renames.get(&*new).is_some_and(|old_id| *old_id == old))
}
