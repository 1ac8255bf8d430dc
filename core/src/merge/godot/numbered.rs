//! Lists other than tracks that are written as numbered properties, such as a menu's items or `bus/1/name`. Once an entry has
//! another number, the other side's edits to that number are meant for another entry.

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Field;
use crate::merge::versions::{Side, Versions};

/// The properties that say how long such a list is.
const COUNTS: [&str; 4] = ["item_count", "tab_count", "point_count", "stream_count"];

/// For each number, the rest of each key that has it, with the value.
type Entries<'f> = FxHashMap<&'f str, Vec<(&'f str, &'f str)>>;

/// The lists that both sides changed, and in which their numbers may mean different entries. See [`is_in_list`].
pub(super) fn shifted_lists(properties: &Versions<Vec<Field<'_>>>) -> Vec<String> {
    if properties.changed_side().is_some() {
        return Vec::new();
    }
    let lists = properties.as_ref().map(|fields| lists_in(fields));
    let is_shifted = |list: &&&str| {
        let entries = lists.as_ref().map(|lists| lists.get(**list));
        let moves = |side: Option<_>| entries.base.zip(side).is_some_and(|(old, new)| has_moved(old, new));
        entries.changed_side().is_none() && (moves(entries.ours) || moves(entries.theirs))
    };
    lists.base.keys().filter(is_shifted).map(ToString::to_string).chain(resized_lists(properties)).collect()
}

/// Each list, by what its keys have before the number.
fn lists_in<'f>(fields: &'f [Field<'_>]) -> FxHashMap<&'f str, Entries<'f>> {
    let mut lists = FxHashMap::<_, Entries<'f>>::default();
    for Field { key, value, .. } in fields {
        for (slash, _) in key.match_indices('/') {
            let list = key[..slash].trim_end_matches(|digit: char| digit.is_ascii_digit());
            if list.len() < slash && list.ends_with(['/', '_']) {
                let entry = lists.entry(list).or_default().entry(&key[list.len()..slash]).or_default();
                entry.push((&key[slash + 1..], value));
            }
        }
    }
    lists
}

/// Whether an entry has left its number for another.
fn has_moved<'f>(old: &Entries<'f>, new: &Entries<'f>) -> bool {
    let [left, arrived] = [(old, new), (new, old)].map(|(these, others)| {
        let all = these.iter().map(|(number, entry)| (number, identity(entry)));
        let differing =
            all.filter(|(number, entry)| others.get(*number).is_none_or(|other| identity(other) != *entry));
        FxHashSet::from_iter(differing.map(|(_, entry)| entry))
    });
    !left.is_disjoint(&arrived)
}

/// An entry is known by its name, or else by all that it holds.
fn identity<'e, 'f>(entry: &'e [(&'f str, &'f str)]) -> &'e [(&'f str, &'f str)] {
    entry.iter().find(|(key, _)| *key == "name").map_or(entry, std::slice::from_ref)
}

/// Those whose length changed on both sides, or on one that also rewrote entries. Each is given as the start of the key that
/// counts it: `item_` for `item_count` and `popup/item_0/text`.
fn resized_lists(properties: &Versions<Vec<Field<'_>>>) -> Vec<String> {
    let values = properties
        .as_ref()
        .map(|fields| FxHashMap::from_iter(fields.iter().map(|field| (&*field.key, &*field.value))));
    let is_shifted = |list: &&str| {
        let counts = values.as_ref().map(|values| values.get(&*format!("{list}count")).copied());
        let entries = properties.as_ref().map(|fields| {
            Vec::from_iter(
                fields
                    .iter()
                    .filter(|field| is_in_list(&field.key, list))
                    .map(|field| (&*field.key, &*field.value)),
            )
        });
        let shifts = |side: Side| {
            let rewrites = |(key, value): &(&str, &str)| values.base.get(key).is_some_and(|old| old != value);
            *counts.side(side) != counts.base
                && (*counts.side(side.other()) != counts.base || entries.side(side).iter().any(rewrites))
        };
        entries.changed_side().is_none() && (shifts(Side::Ours) || shifts(Side::Theirs))
    };
    let keys = properties.ours.iter().chain(&properties.theirs).map(|field| &*field.key);
    let counted = keys.filter(|key| COUNTS.contains(key)).filter_map(|key| key.strip_suffix("count"));
    FxHashSet::from_iter(counted).into_iter().filter(is_shifted).map(Into::into).collect()
}

pub(super) fn is_in_list(key: &str, list: &str) -> bool {
    key.split_once(list)
        .is_some_and(|(_, rest)| rest == "count" || rest.starts_with(|next: char| next.is_ascii_digit()))
}
