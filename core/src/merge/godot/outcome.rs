//! Puts the merged sections together: which there are, and in what order.
//!
//! An *outcome* is the file that results if one side wins every conflict. The two outcomes declare the same resources in the
//! same order, so the file loads whichever side of each conflict is kept.

use rustc_hash::{FxHashMap, FxHashSet};

use super::deletions::Deletions;
use super::disputes::{Disputes, Subject};
use super::file::{Kind, value_of};
use super::items::Items;
use super::markers::{Block, Piece};
use super::node_paths::NodePaths;
use super::sections::{Merged, SectionMerge, separate_unique_ids};
use super::tree::Tree;
use crate::merge::versions::{Side, Version};

pub(super) struct Outcome<'m> {
    merge: SectionMerge<'m>,
    deletions: &'m Deletions,
    /// The sections before the resources, and those after.
    head: Vec<Merged<'m>>,
    body: Vec<Merged<'m>>,
    resources: FxHashMap<usize, Merged<'m>>,
}

fn used_by(items: &Items<'_>, section: &Merged<'_>) -> Vec<usize> {
    section
        .attributes
        .iter()
        .chain(&section.properties)
        .flat_map(|field| items.used_in(&field.value))
        .collect()
}

impl<'m> Outcome<'m> {
    /// Merges all but the resources. Returns `None` if the nodes make no tree.
    pub fn new(
        items: &'m Items<'m>,
        paths: &'m NodePaths<'m>,
        deletions: &'m Deletions,
        winner: Side,
    ) -> Option<Self> {
        let mut disputes = Disputes::new(items, winner);
        let tree = Tree::new(items, deletions, &mut disputes)?;
        let (merge, (head, body, resources)) =
            (SectionMerge { items, paths, tree, disputes }, Default::default());
        let mut outcome = Self { merge, deletions, head, body, resources };
        outcome.head =
            outcome.sections([Kind::Preamble, Kind::Header].map(|kind| items.of_kind(kind)).concat());
        let nodes = [items.of_kind(Kind::Resource), outcome.merge.tree.order.clone()].concat();
        let rest =
            [Kind::Connection, Kind::Editable, Kind::Settings].map(|kind| items.of_kind(kind)).concat();
        outcome.body = outcome.sections([nodes, rest].concat());
        separate_unique_ids(items, &mut outcome.body);
        Some(outcome)
    }

    pub fn disputes(&self) -> &Disputes<'m> {
        &self.merge.disputes
    }

    fn sections(&mut self, order: Vec<usize>) -> Vec<Merged<'m>> {
        order.into_iter().filter_map(|item| self.section(item)).collect()
    }

    fn section(&mut self, item: usize) -> Option<Merged<'m>> {
        let items = self.merge.items;
        let kind = items.written(item).ours_or_theirs()?.kind;
        let links = || [Version::Ours, Version::Theirs].into_iter().flat_map(|side| items.links(item, side));
        if kind != Kind::Node && !links().all(|node| self.merge.tree.has(node)) {
            return None;
        }
        let Some(keeper) = items.keeper(item) else { return Some(self.merge.section(item)) };
        if kind == Kind::Settings {
            return Some(self.merge.section(item)).filter(|section| !section.properties.is_empty());
        }
        // A deleted branch that is still in the tree comes back whole, with its connections.
        let is_kept = links()
            .chain([item])
            .any(|node| self.deletions.branch(node).is_some_and(|branch| branch.keeper == keeper))
            || (items.is_edited(item, keeper)
                && self.merge.disputes.add(item, Subject::Deleted(keeper)) == keeper);
        is_kept.then(|| self.merge.section(item))
    }

    /// The resources that it uses, at any depth.
    pub fn used(&self) -> FxHashSet<usize> {
        let items = self.merge.items;
        let mut waiting = Vec::from_iter(self.body.iter().flat_map(|section| used_by(items, section)));
        let mut used = FxHashSet::default();
        while let Some(item) = waiting.pop() {
            let section = self.resources.get(&item).filter(|_| used.insert(item));
            waiting.extend(section.into_iter().flat_map(|section| used_by(items, section)));
        }
        used
    }

    /// The text of each section. `declared` is what [`declare_resources`] returned.
    pub fn blocks(&mut self, declared: &[usize]) -> Vec<Block> {
        let items = self.merge.items;
        self.head.iter_mut().for_each(|section| count_load_steps(items, section, declared.len()));
        let resources = declared.iter().filter_map(|item| self.resources.get(item));
        let (mut blocks, mut previous) = (Vec::new(), None);
        for section in self.head.iter().chain(resources).chain(&self.body) {
            let Some(model) = items.written(section.item).ours_or_theirs() else { continue };
            let continues = previous.replace(model.kind) == Some(model.kind);
            // Godot writes these with no blank line between them.
            let is_packed = matches!(model.kind, Kind::External | Kind::Connection | Kind::Editable);
            let gap = match continues {
                _ if continues == model.continues || !is_packed => model.gap,
                true => "",
                false => "\n",
            };
            let attributes = String::from_iter(section.attributes.iter().map(|field| field.text()));
            let mut pieces =
                vec![Piece::layout(gap), Piece::layout(&[section.open, &attributes, section.close].concat())];
            pieces.extend(section.properties.iter().map(Piece::property));
            blocks.push(Block { item: section.item, path: self.merge.tree.path(section.item), pieces });
        }
        let end = self.merge.layout(0, items.files.map(|file| Some(file.end)));
        blocks.push(Block { item: items.count(), path: String::new(), pieces: vec![Piece::layout(end)] });
        blocks
    }
}

/// `load_steps` is the number of resources and one. A count that a side left stale is not touched without need.
fn count_load_steps(items: &Items<'_>, header: &mut Merged<'_>, resources: usize) {
    let written = value_of(&header.attributes, "load_steps");
    let is_current = [Version::Ours, Version::Theirs].into_iter().any(|side| {
        let file = items.files[side];
        file.of_kind(Kind::External).chain(file.of_kind(Kind::Internal)).count() == resources
            && items.written(header.item)[side]
                .is_some_and(|section| section.attribute("load_steps") == written)
    });
    if !is_current {
        header.attributes.retain(|field| field.key != "load_steps" || resources > 0);
        for field in header.attributes.iter_mut().filter(|field| field.key == "load_steps") {
            field.value = (resources + 1).to_string().into();
        }
    }
}

/// Merges the resources that no side deleted, and those that an outcome uses or a side edited all the same. Returns them in
/// order, each before those that use it.
pub(super) fn declare_resources(items: &Items<'_>, outcomes: &mut [Outcome<'_>]) -> Vec<usize> {
    let all = [items.of_kind(Kind::External), items.of_kind(Kind::Internal)].concat();
    let mut waiting = all.clone();
    waiting.retain(|item| items.keeper(*item).is_none() || items.contested.contains(item));
    waiting.extend(
        outcomes.iter().flat_map(|outcome| &outcome.body).flat_map(|section| used_by(items, section)),
    );
    let mut needs = FxHashMap::<usize, Vec<usize>>::default();
    while let Some(item) = waiting.pop() {
        if needs.contains_key(&item) {
            continue;
        }
        let used = needs.entry(item).or_default();
        for outcome in &mut *outcomes {
            let section = outcome.merge.section(item);
            used.extend(used_by(items, &section));
            outcome.resources.insert(item, section);
        }
        waiting.extend(&*used);
    }

    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut waiting: Vec<_> =
        all.into_iter().rev().filter(|item| needs.contains_key(item)).map(|item| (item, false)).collect();
    while let Some((item, is_ready)) = waiting.pop() {
        if is_ready {
            order.push(item);
        } else if seen.insert(item) {
            waiting.push((item, true));
            waiting.extend(needs[&item].iter().rev().map(|used| (*used, false)));
        }
    }
    order
}
