//! Finds ids that a merge gave to two items, in formats whose rules no provider states.
//!
//! Editors such as LDtk and Tiled number their items from a counter in the file, so two branches take the same number
//! for different things. Neither change is wrong alone, and the two may be far apart.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::conflict::Conflict;
use crate::document::Document;
use crate::json::{Type, Value};
use crate::path::ProjectPath;

/// Members that commonly identify an item of a list, the most telling first.
pub(super) const ID_KEYS: [&str; 7] = ["iid", "uuid", "guid", "uid", "id", "identifier", "firstgid"];

/// A conflict for each id that more items have in `merged` than on either side.
pub(super) fn duplicate_ids<'a>(
    path: &ProjectPath,
    merged: &Document,
    sides: impl IntoIterator<Item = &'a Document>,
) -> Vec<Conflict> {
    let counters: Vec<_> =
        merged.value().members().filter_map(|(key, value)| Counter::new(&key, value)).collect();
    let mut found = Repeats::of(merged.value(), &counters);
    for side in sides {
        if found.counted.is_empty() && found.listed.is_empty() {
            break;
        }
        let known = Repeats::of(side.value(), &counters);
        found.counted.retain(|id, uses| uses.len() > known.counted.get(id).map_or(1, Vec::len));
        // A member that a side repeats in such a list is no id.
        found.listed.retain(|member, _| !known.listed.contains_key(member));
    }
    let counted = found.counted.into_values().filter_map(|mut uses| uses.pop());
    let ids: Vec<_> = counted.chain(found.listed.into_values().flatten()).collect();
    if ids.is_empty() {
        return Vec::new();
    }
    let by_place: BTreeMap<_, _> =
        merged.tree().places(&ids).into_iter().map(|place| place.pointer).zip(ids).collect();
    by_place.into_iter().map(|(pointer, id)| Conflict::of_id(path, pointer, id.to_json())).collect()
}

/// A top-level number such as `nextUid` or `nextobjectid`, whose ids are unique in the whole file.
struct Counter {
    /// The member that holds its ids: `uid`, or `objectid`.
    member: String,
}

impl Counter {
    fn new(key: &str, value: Value<'_>) -> Option<Self> {
        let key = key.to_ascii_lowercase();
        let member = key.strip_prefix("next")?.trim_start_matches('_');
        (member.ends_with("id") && value.as_u64().is_some()).then(|| Self { member: member.into() })
    }

    /// The id that an item of the list called `list` has from this counter. `nextobjectid` also gives the `id` of `objects`.
    fn id<'v>(&self, list: &str, item: Value<'v>) -> Option<Value<'v>> {
        let noun = self.member.trim_end_matches("id").trim_end_matches(['_', 'y']);
        let is_its_list = list.get(..noun.len()).is_some_and(|start| start.eq_ignore_ascii_case(noun))
            && ["s", "ies"].contains(&&list[noun.len()..]);
        let mut members = item.members();
        let found =
            members.find(|(key, _)| key.eq_ignore_ascii_case(&self.member) || is_its_list && key == "id");
        found.map(|(_, id)| id)
    }
}

/// The ids that occur more than once in a document.
#[derive(Default)]
struct Repeats<'v> {
    /// Every use of each number of each counter.
    counted: BTreeMap<(usize, u64), Vec<Value<'v>>>,
    /// For a list's name and a member of its items, the values that an earlier item of the same list has too.
    listed: BTreeMap<(Cow<'v, str>, &'static str), Vec<Value<'v>>>,
}

impl<'v> Repeats<'v> {
    fn of(document: Value<'v>, counters: &[Counter]) -> Self {
        let mut repeats = Self::default();
        repeats.visit(&"".into(), document, counters);
        repeats.counted.retain(|_, uses| uses.len() > 1);
        repeats
    }

    #[expect(clippy::ptr_arg, reason = "the name is cloned, mostly without a copy")]
    fn visit(&mut self, name: &Cow<'v, str>, value: Value<'v>, counters: &[Counter]) {
        let mut seen = BTreeSet::new();
        for item in value.items().filter(|item| item.type_of() == Type::Object) {
            for (index, counter) in counters.iter().enumerate() {
                if let Some((id, Some(number))) = counter.id(name, item).map(|id| (id, id.as_u64())) {
                    self.counted.entry((index, number)).or_default().push(id);
                }
            }
            for (key, id) in ID_KEYS.into_iter().filter_map(|key| Some((key, item.field(key)?))) {
                let text = id.as_str().or_else(|| id.as_number().map(Into::into));
                if text.is_some_and(|text| !text.is_empty() && !seen.insert((key, text))) {
                    self.listed.entry((name.clone(), key)).or_default().push(id);
                }
            }
        }
        for (key, entry) in value.entries() {
            if matches!(entry.type_of(), Type::Array | Type::Object) {
                self.visit(&key, entry, counters);
            }
        }
    }
}
