//! Merges inside a value that both sides changed, where that is surely right. Anything else is one value.

use gix_imara_diff::Algorithm;
use rustc_hash::FxHashSet;

use super::file::parsed;
use super::items::Items;
use super::order::align;
use crate::godot::value::Value;
use crate::merge::diff3::{Region, changes, diff3, hunks};
use crate::merge::versions::{Side, Versions};

/// What is nested deeper is one value.
const MAX_DEPTH: usize = 16;

/// An array or a dictionary, and how it is laid out.
#[derive(Default)]
struct List<'v> {
    open: &'v str,
    /// The text of each item, or of each key with its value.
    items: Vec<&'v str>,
    separator: Option<&'v str>,
    close: &'v str,
}

impl<'v> List<'v> {
    /// `width` is how many values an item has. Returns `None` if there are comments between them, which would be lost.
    fn parse(text: &'v str, width: usize) -> Option<Self> {
        let values = parsed(text).items();
        let ranges: Vec<_> =
            values.chunks_exact(width).map(|item| item[0].start..item[width - 1].range().end).collect();
        let (Some(first), Some(last)) = (ranges.first(), ranges.last()) else { return Some(Self::default()) };
        let mut separators = ranges.windows(2).map(|pair| &text[pair[0].end..pair[1].start]);
        let list = Self {
            open: &text[..first.start],
            items: ranges.iter().map(|range| &text[range.clone()]).collect(),
            separator: separators.clone().next(),
            close: &text[last.end..],
        };
        (values.len().is_multiple_of(width) && separators.all(|text| text.trim() == ",")).then_some(list)
    }
}

fn parse_lists(values: Versions<Option<&str>>, width: usize) -> Option<Versions<List<'_>>> {
    let lists = values.map(|value| List::parse(value.unwrap_or_default(), width));
    let lists = Versions { base: lists.base?, ours: lists.ours?, theirs: lists.theirs? };
    // A typed list must have one type.
    let types = lists.as_ref().all().map(|list| list.open.trim());
    let mut types = types.into_iter().filter(|open| !open.is_empty());
    let first = types.next();
    types.all(|open| Some(open) == first).then_some(lists)
}

/// Writes `items` in the layout of the lists that they came from.
fn write(lists: &Versions<List<'_>>, items: &[String]) -> Option<String> {
    let models = [&lists.ours, &lists.theirs, &lists.base];
    let List { open, close, .. } = models.iter().find(|list| !list.items.is_empty())?;
    let usual = if open.ends_with('\n') { ",\n" } else { ", " };
    let separator = models.iter().find_map(|list| list.separator).unwrap_or(usual);
    Some(match items {
        [] => [open.trim_end(), close.trim_start_matches([',', ' ', '\n'])].concat(),
        _ => [open, &*items.join(separator), close].concat(),
    })
}

/// `"a"` and `&"a"` are one key.
fn key_of(value: Value<'_>) -> &str {
    value.content().unwrap_or(value).text
}

/// The key and the value of a dictionary's item.
fn split_entry(entry: &str) -> (String, &str) {
    let dictionary = format!("{{{entry}}}");
    match parsed(&dictionary).entries()[..] {
        [(key, value)] => (key.text.trim_start_matches('&').into(), &entry[value.start - 1..]),
        _ => (entry.into(), entry),
    }
}

/// The name of a dictionary in an array, such as an animation in `SpriteFrames` or a global class in Godot 3's settings.
fn name_of(item: &str) -> Option<&str> {
    let entries = if item.starts_with('{') { parsed(item).entries() } else { return None };
    entries
        .into_iter()
        .find(|(key, _)| matches!(key_of(*key), "name" | "class"))
        .map(|(_, name)| key_of(name))
}

/// The names of all `items`, if they tell each from the others.
pub(crate) fn names_of<'v>(items: &[&'v str]) -> Option<Vec<&'v str>> {
    let names: Vec<_> = items.iter().map(|item| name_of(item)).collect::<Option<_>>()?;
    (FxHashSet::from_iter(&names).len() == names.len()).then_some(names)
}

/// Whether an item is an animation or a global class, which Godot 3 writes in no fixed order.
pub(crate) fn is_unordered(item: &str) -> bool {
    parsed(item).entries().into_iter().any(|(key, _)| matches!(key_of(key), "frames" | "language"))
}

pub(super) struct ValueMerge<'v, 'm> {
    items: &'v Items<'m>,
    winner: Side,
    /// Whether the winner had to be asked.
    pub has_conflict: bool,
}

impl<'v, 'm> ValueMerge<'v, 'm> {
    pub fn new(items: &'v Items<'m>, winner: Side) -> Self {
        Self { items, winner, has_conflict: false }
    }

    /// The side whose value is the result, unless both changed it. Editing a resource in it counts as a change.
    pub fn changed_side(&self, values: Versions<Option<&str>>) -> Option<Side> {
        let dropped = |side: &Side| values.side(side.other()).filter(|_| values.ours != values.theirs);
        values.changed_side().filter(|side| !dropped(side).is_some_and(|value| self.items.holds_edit(value)))
    }

    pub fn conflict(&mut self, values: Versions<Option<&str>>) -> Option<String> {
        self.has_conflict = true;
        values.side(self.winner).map(Into::into)
    }

    /// `None` is an absent value.
    pub fn merge(&mut self, values: Versions<Option<&str>>, depth: usize) -> Option<String> {
        if let Some(side) = self.changed_side(values) {
            return values.side(side).map(Into::into);
        }
        let present = || values.all().into_iter().flatten();
        let all_start =
            |starts: [&str; 2]| present().all(|value| starts.iter().any(|start| value.starts_with(start)));
        let has_lines = present().any(|value| value.contains('\n'));
        let merged = match values {
            Versions { ours: None, .. } | Versions { theirs: None, .. } => None,
            _ if depth > MAX_DEPTH => None,
            _ if all_start(["{", "Dictionary["]) => self.dictionary(values, depth),
            _ if has_lines && all_start(["[", "Array["]) => self.array(values, depth),
            Versions { base: Some(base), ours: Some(ours), theirs: Some(theirs) }
                if has_lines && present().all(|value| value.starts_with('"')) =>
            {
                self.text(Versions { base, ours, theirs })
            }
            _ => None,
        };
        merged.or_else(|| self.conflict(values))
    }

    /// Merges a list of names whose order does not matter. It is absent when it is empty.
    pub fn set(&mut self, values: Versions<Option<&str>>) -> Option<String> {
        let Some(lists) = parse_lists(values, 1).filter(|_| values.changed_side().is_none()) else {
            return self.merge(values, MAX_DEPTH + 1);
        };
        let keys =
            lists.as_ref().map(|list| Vec::from_iter(list.items.iter().map(|item| key_of(parsed(item)))));
        let rows = align(&keys, Side::Ours).0.into_iter();
        let kept = rows.filter(|row| row.base.is_none() || row.ours.is_some() == row.theirs.is_some());
        let items: Vec<_> =
            kept.filter_map(|row| items_at(&lists, row).ours_or_theirs()).map(String::from).collect();
        write(&lists, &items).filter(|_| !items.is_empty())
    }

    /// A script or other text of several lines.
    fn text(&mut self, values: Versions<&str>) -> Option<String> {
        let lines = values.map(|value| Vec::from_iter(key_of(parsed(value)).split_inclusive('\n')));
        let mut text = String::from('"');
        for region in diff3(lines.as_ref().map(Vec::as_slice), Algorithm::Myers) {
            text.extend(match region {
                Region::Clean(lines) => lines.iter().copied(),
                Region::Conflict { ours, theirs } => {
                    self.has_conflict = true;
                    (if self.winner == Side::Ours { ours } else { theirs }).iter().copied()
                }
            });
        }
        Some(text + "\"")
    }

    fn dictionary(&mut self, values: Versions<Option<&str>>, depth: usize) -> Option<String> {
        let lists = parse_lists(values, 2)?;
        let entries =
            lists.as_ref().map(|list| Vec::from_iter(list.items.iter().map(|item| split_entry(item))));
        let keys = entries.as_ref().map(|entries| Vec::from_iter(entries.iter().map(|(key, _)| key)));
        let (mut inner, mut items) = (Self::new(self.items, self.winner), Vec::new());
        let (mut has_packed, mut changed_packed) = (false, [false; 2]);
        for row in align(&keys, Side::Ours).0 {
            let values = Versions::from_fn(|version| row[version].map(|at| entries[version][at].1));
            let (entry, value) = items_at(&lists, row).ours_or_theirs().zip(values.ours_or_theirs())?;
            if value.starts_with("Packed") || value.starts_with("Pool") {
                has_packed = true;
                changed_packed[0] |= values.ours != values.base && values.ours != values.theirs;
                changed_packed[1] |= values.theirs != values.base && values.ours != values.theirs;
            }
            let head = &entry[..entry.len() - value.len()];
            items.extend(inner.merge(values, depth + 1).map(|value| [head, &value].concat()));
        }
        // The arrays of a mesh or of a track's keys belong together.
        if changed_packed == [true; 2] || (has_packed && inner.has_conflict) {
            return None;
        }
        self.has_conflict |= inner.has_conflict;
        write(&lists, &items)
    }

    fn array(&mut self, values: Versions<Option<&str>>, depth: usize) -> Option<String> {
        let lists = parse_lists(values, 1)?;
        let names = lists.as_ref().map(|list| names_of(&list.items));
        if let Versions { base: Some(base), ours: Some(ours), theirs: Some(theirs) } = names {
            let (rows, orders_clash) = align(&Versions { base, ours, theirs }, Side::Ours);
            if orders_clash && !lists.ours.items.iter().all(|item| is_unordered(item)) {
                return None;
            }
            let items = rows.into_iter().filter_map(|row| self.merge(items_at(&lists, row), depth + 1));
            return write(&lists, &Vec::from_iter(items));
        }
        let base = &lists.base.items;
        let [ours, theirs] =
            [&lists.ours, &lists.theirs].map(|list| hunks(base, &list.items, Algorithm::Myers));
        let (mut inner, mut items, mut done) = (Self::new(self.items, self.winner), Vec::new(), 0);
        for change in changes([&ours, &theirs], |_, _| true) {
            items.extend(base[done..change.base.start].iter().map(ToString::to_string));
            done = change.base.end;
            let runs = Versions::from_fn(|version| &lists[version].items[change[version].clone()]);
            let joined = runs.map(|run| run.join(","));
            match (self.changed_side(joined.as_ref().map(|run| Some(&**run))), runs.all()) {
                (Some(side), _) => items.extend(runs.side(side).iter().map(ToString::to_string)),
                (None, [[_], [_], [_]]) => items.extend(inner.merge(runs.map(|run| Some(run[0])), depth + 1)),
                _ => return None,
            }
        }
        items.extend(base[done..].iter().map(ToString::to_string));
        write(&lists, &items).filter(|_| !inner.has_conflict)
    }
}

fn items_at<'v>(lists: &Versions<List<'v>>, row: Versions<Option<usize>>) -> Versions<Option<&'v str>> {
    Versions::from_fn(|version| row[version].map(|at| lists[version].items[at]))
}
