//! The `NodePath`s in properties. One side's must follow a node that the other side renamed or moved.

use std::borrow::Cow;
use std::ops::Range;

use super::file::{Field, File, Kind, parsed, uses, value_of};
use super::items::Items;
use super::tracks::track_of;
use super::tree::Tree;
use crate::godot::value::{escape, unescape};
use crate::merge::versions::{Version, Versions};

pub(super) struct NodePaths<'m> {
    items: &'m Items<'m>,
    /// For each section, the node that its paths start from.
    origins: Versions<Vec<Option<usize>>>,
}

/// A path whose first steps lead to a node of the file.
pub(crate) struct Found {
    /// Where those steps are in the value.
    pub range: Range<usize>,
    origin: usize,
    pub target: usize,
}

fn step_from(file: &File<'_>, node: usize, step: &str) -> Option<usize> {
    match step {
        "." => Some(node),
        ".." => file.sections[node].parent,
        name => file.sections[node].child_by_name.get(&*unescape(name)).copied(),
    }
}

/// Follows `path` as far as the file knows its nodes. Returns the last of them, and the length of the steps to it.
fn follow(file: &File<'_>, mut node: usize, path: &str) -> Option<(usize, usize)> {
    let mut length = None;
    for step in path.split(':').next()?.split('/') {
        let Some(next) = step_from(file, node, step) else { break };
        (node, length) = (next, Some(length.map_or(0, |length| length + 1) + step.len()));
    }
    Some((node, length?))
}

/// A node's paths start from itself, and an animation's from the `root_node` of the node that holds it.
pub(crate) fn origins(file: &File<'_>) -> Vec<Option<usize>> {
    let mut origins = vec![None; file.sections.len()];
    for (index, section) in file.sections.iter().enumerate().rev() {
        let mut passed_on = origins[index];
        if section.kind == Kind::Node {
            origins[index] = Some(index);
            let root = value_of(&section.properties, "root_node").and_then(|path| parsed(path).items().pop());
            let root = root.and_then(|path| path.content()).map_or("..", |path| path.text);
            passed_on =
                follow(file, index, root).filter(|(_, length)| *length == root.len()).map(|found| found.0);
        }
        for (kind, id) in section.properties.iter().flat_map(|field| uses(&field.value)) {
            if let Some(resource) = file.resource(kind, id) {
                origins[resource] = origins[resource].or(passed_on);
            }
        }
    }
    origins
}

/// The paths in `value`, which is that of the property `key` of a section. `origins` are the file's [`origins`].
pub(crate) fn paths_in(
    file: &File<'_>,
    origins: &[Option<usize>],
    section: usize,
    key: &str,
    value: &str,
) -> Vec<Found> {
    const CALL: &str = "NodePath(\"";
    let is_followed =
        file.sections[section].kind == Kind::Node || track_of(key).is_some_and(|(_, key)| key == "path");
    let Some(origin) = origins[section].filter(|_| is_followed) else { return Vec::new() };
    let found = |(at, _)| {
        let start = at + CALL.len();
        let (target, length) = follow(file, origin, value[start..].split('"').next()?)?;
        Some(Found { range: start..start + length, origin, target })
    };
    value.match_indices(CALL).filter_map(found).collect()
}

/// The path from one node to another. `place` returns a node's parent and its own name.
fn relative<'n>(from: usize, to: usize, place: impl Fn(usize) -> Option<(usize, &'n str)>) -> String {
    let [mut up, mut down] = [from, to].map(|node| {
        Vec::from_iter(std::iter::successors(Some(node), |node| place(*node).map(|(parent, _)| parent)))
    });
    while up.last().is_some() && up.last() == down.last() {
        (_, _) = (up.pop(), down.pop());
    }
    let names = down.iter().rev().filter_map(|node| place(*node)).map(|(_, name)| name);
    let steps: Vec<_> = up.iter().map(|_| "..").chain(names).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

impl<'m> NodePaths<'m> {
    pub fn new(items: &'m Items<'m>) -> Self {
        Self { items, origins: items.files.map(origins) }
    }

    /// The paths in `value`, which is that of an item's property `key`. The nodes are sections of `version`.
    fn find(&self, item: usize, version: Version, key: &str, value: &str) -> Vec<Found> {
        let (file, origins) = (self.items.files[version], &self.origins[version]);
        self.items.place(item, version).map(|at| paths_in(file, origins, at, key, value)).unwrap_or_default()
    }

    /// The nodes that an item's properties name in a version.
    pub fn targets(&self, item: usize, version: Version) -> impl Iterator<Item = usize> {
        let fields = self.items.sections(item)[version].into_iter().flat_map(|section| &section.properties);
        let found = fields.flat_map(move |field| self.find(item, version, &field.key, &field.value));
        found.map(move |found| self.items.of[version][found.target])
    }

    /// Makes the paths in a property lead to the same nodes in `tree` as they did in `version`.
    pub fn follow_moves(&self, item: usize, version: Version, field: &mut Field<'_>, tree: &Tree<'_>) {
        let (file, of) = (self.items.files[version], &self.items.of[version]);
        // A path need not be the shortest, so each of its steps must still lead where it did.
        let step_in_both = |node: usize, step: &str| {
            let next = step_from(file, node, step)?;
            let holds = match step {
                "." => true,
                ".." => tree.place(of[node])?.0 == of[next],
                _ => tree.place(of[next])? == (of[node], &*file.sections[next].name),
            };
            holds.then_some(next)
        };
        let (mut text, mut done) = (String::new(), 0);
        for Found { range, origin, target } in self.find(item, version, &field.key, &field.value) {
            if !tree.has(of[origin]) || !tree.has(of[target]) {
                continue;
            }
            if field.value[range.clone()].split('/').try_fold(origin, step_in_both).is_none() {
                let new = relative(of[origin], of[target], |node| tree.place(node));
                text.extend([&field.value[done..range.start], &escape(&new)]);
                done = range.end;
            }
        }
        if done > 0 {
            field.value = Cow::Owned(text + &field.value[done..]);
        }
    }
}
