//! Compares two values, going into dictionaries and into arrays that hold them.

use gix_imara_diff::Algorithm;
use rustc_hash::FxHashMap;

use super::version::Version;
use crate::diff::order::moved;
use crate::diff::report::FieldDiff;
use crate::merge::godot::file::{parsed, uses};
use crate::merge::godot::{is_unordered, names_of};
use crate::merge::hunks;

/// What is nested deeper is one value.
const MAX_DEPTH: usize = 16;
/// A new value whose text is longer than this is shown part by part.
const SHORT: usize = 100;

/// The old and the new version of a value.
pub(super) type Pair<'v> = [Option<&'v str>; 2];

/// Gathers the fields of one section that differ.
pub(super) struct Fields<'c, 'm> {
    pub versions: &'c [Version<'m>; 2],
    pub found: Vec<FieldDiff>,
}

/// Lines up two lists by their keys: each that the new one has, in its order, and then those that only the old one has. Of
/// two with one key the last counts, as in Godot.
pub(super) fn by_key<K: AsRef<str>, V: Copy>(lists: &[Vec<(K, V)>; 2]) -> Vec<(&str, [Option<V>; 2])> {
    let (mut rows, mut places) = (Vec::<(&str, [Option<V>; 2])>::new(), FxHashMap::default());
    for version in [1, 0] {
        for (key, value) in &lists[version] {
            let place = *places.entry(key.as_ref()).or_insert(rows.len());
            if place == rows.len() {
                rows.push((key.as_ref(), [None, None]));
            }
            rows[place].1[version] = Some(*value);
        }
    }
    rows
}

/// The type of a dictionary, an object or an array, with its keys and values in turn, or its items.
fn open(value: &str) -> Option<(String, Vec<&str>)> {
    let items = || Vec::from_iter(parsed(value).items().into_iter().map(|item| item.text));
    if value.starts_with(['{', '[']) {
        return Some((value[..1].into(), items()));
    }
    if value.starts_with("Object(") {
        return items().split_first().map(|(class, rest)| (format!("{{{class}"), rest.to_vec()));
    }
    let sign =
        [("Dictionary[", "{"), ("Array[", "[")].into_iter().find(|(start, _)| value.starts_with(start))?.1;
    Some((format!("{sign}{}", &value[..value.find("](")?]), items()))
}

impl Fields<'_, '_> {
    pub fn are_equal(&self, [old, new]: [&str; 2]) -> bool {
        (old == new && uses(old).next().is_none())
            || self.versions[0].meaning(old) == self.versions[1].meaning(new)
    }

    pub fn compare(&mut self, field: &str, values: Pair<'_>, depth: usize) {
        let is_split = match values {
            [Some(old), Some(new)] if self.are_equal([old, new]) => return,
            [None, None] => return,
            [None, Some(new)] => new.len() > SHORT,
            [_, new] => new.is_some(),
        };
        if !(is_split && depth < MAX_DEPTH && self.parts(field, values, depth + 1).is_some()) {
            self.report(field, values);
        }
    }

    fn report(&mut self, field: &str, values: Pair<'_>) {
        let mut shown = [0, 1].map(|version| Some(self.versions[version].shown(values[version]?)));
        if shown[0] == shown[1] {
            // Godot 3 gives the number of a removed resource to another.
            shown[1].iter_mut().for_each(|new| *new += " (another one)");
        }
        self.found.push(FieldDiff::new(field, shown).with_lines(values.map(|value| parsed(value?).as_str())));
    }

    /// Reports a new order of the keys that both lists have.
    pub fn order(&mut self, field: &str, keys: [Vec<&str>; 2]) {
        let old: FxHashMap<_, _> = keys[0].iter().zip(0..).collect();
        if !moved(&Vec::from_iter(keys[1].iter().map(|key| old.get(key).copied()))).is_empty() {
            let field = format!("{field} (order)");
            self.found
                .push(FieldDiff::new(field.trim_start(), keys.each_ref().map(|keys| Some(keys.join(", ")))));
        }
    }

    /// `None` if the values are better shown whole.
    fn parts(&mut self, field: &str, values: Pair<'_>, depth: usize) -> Option<()> {
        let (class, new) = open(values[1]?)?;
        let old = match values[0].map(open) {
            Some(old) => {
                old.filter(|(old, _)| self.versions[0].meaning(old) == self.versions[1].meaning(&class))?.1
            }
            None => (!new.is_empty()).then(Vec::new)?,
        };
        let lists = [old, new];
        if class.starts_with('{') {
            return self.dictionary(field, &lists, depth);
        }
        let is_nested = |item: &&str| item.starts_with(['{', '[']) || item.starts_with("Object(");
        let is_long = values.iter().flatten().any(|value| value.len() > SHORT);
        (lists.iter().flatten().any(is_nested) || (is_long && values[0].is_some())).then_some(())?;
        match lists.each_ref().map(|items| names_of(items)) {
            [Some(old), Some(new)] => self.named_items(field, &lists, [old, new], depth),
            _ => self.sequence(field, &lists, depth),
        }
        Some(())
    }

    fn dictionary(&mut self, field: &str, lists: &[Vec<&str>; 2], depth: usize) -> Option<()> {
        lists.iter().all(|list| list.len().is_multiple_of(2)).then_some(())?;
        let entries = [0, 1].map(|version| {
            // `"a"` and `&"a"` are one key.
            let entries =
                lists[version].as_chunks().0.iter().map(|[key, value]| (key.trim_start_matches('&'), *value));
            Vec::from_iter(entries.map(|(key, value)| (self.versions[version].meaning(key), (key, value))))
        });
        for (_, row) in by_key(&entries) {
            let version = usize::from(row[1].is_some());
            let key = self.versions[version].shown(row[version]?.0);
            self.compare(&format!("{field}[{key}]"), row.map(|entry| Some(entry?.1)), depth);
        }
        Some(())
    }

    /// Dictionaries that each have a name, such as the animations of `SpriteFrames`.
    fn named_items(&mut self, field: &str, lists: &[Vec<&str>; 2], names: [Vec<&str>; 2], depth: usize) {
        let entries = [0, 1].map(|version| {
            Vec::from_iter(names[version].iter().copied().zip(lists[version].iter().copied()))
        });
        for (name, values) in by_key(&entries) {
            self.compare(&format!("{field}[\"{name}\"]"), values, depth);
        }
        if !lists[1].iter().all(|item| is_unordered(item)) {
            self.order(field, names);
        }
    }

    /// A removed item has its old index, and any other its new one.
    fn sequence(&mut self, field: &str, lists @ [old, new]: &[Vec<&str>; 2], depth: usize) {
        let meanings = [0, 1].map(|version| {
            Vec::from_iter(lists[version].iter().map(|item| self.versions[version].meaning(item)))
        });
        for hunk in hunks(&meanings[0], &meanings[1], Algorithm::Myers) {
            let mut compare =
                |index: usize, values| self.compare(&format!("{field}[{index}]"), values, depth);
            if hunk.old.len() == hunk.new.len() {
                hunk.old.zip(hunk.new).for_each(|(from, to)| compare(to, [Some(old[from]), Some(new[to])]));
            } else {
                hunk.old.for_each(|index| compare(index, [Some(old[index]), None]));
                hunk.new.for_each(|index| compare(index, [None, Some(new[index])]));
            }
        }
    }
}
