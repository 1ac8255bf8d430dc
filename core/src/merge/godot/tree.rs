//! The merged tree of nodes: which there are, what each is called, and where it is.

use rustc_hash::{FxHashMap, FxHashSet};

use super::deletions::Deletions;
use super::disputes::{Disputes, Subject};
use super::file::{Kind, path_from_root};
use super::items::Items;
use super::siblings::Siblings;
use crate::merge::versions::{Side, Version, Versions};

/// Settling one clash can make another. Real scenes need two or three rounds.
const MAX_ROUNDS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Place<'m> {
    parent: Option<usize>,
    name: &'m str,
}

pub(super) struct Tree<'m> {
    places: Vec<Option<Place<'m>>>,
    /// The nodes in the order of the file.
    pub order: Vec<usize>,
    /// The `index` attributes that had to be worked out again.
    pub indices: FxHashMap<usize, usize>,
}

fn places<'m>(items: &Items<'m>, node: usize) -> Versions<Option<Place<'m>>> {
    Versions::from_fn(|version| {
        let name = &items.sections(node)[version]?.name;
        Some(Place { parent: items.parent(node, version), name })
    })
}

impl<'m> Tree<'m> {
    /// Returns `None` if the two sides' moves can't be made into one tree.
    pub fn new(items: &Items<'m>, deletions: &Deletions, disputes: &mut Disputes<'_>) -> Option<Self> {
        let nodes = items.of_kind(Kind::Node);
        let mut tree =
            Self { places: vec![None; items.count()], order: Vec::new(), indices: Default::default() };
        for node in &nodes {
            tree.places[*node] = merge_place(items, deletions, disputes, *node);
        }
        (0..MAX_ROUNDS).find(|_| !tree.settle(items, disputes, &nodes))?;
        let reached = FxHashSet::from_iter(depth_first(&tree.children(&nodes)));
        for node in nodes.iter().filter(|node| !reached.contains(node)) {
            if tree.places[*node].take().is_some() && items.written(*node).side(disputes.winner).is_some() {
                return None;
            }
        }

        let mut children = tree.children(&nodes);
        for parent in nodes.iter().copied() {
            if let Some(members) = children.get_mut(&Some(parent)) {
                let siblings = Siblings { items, parent };
                *members = siblings.order(members, disputes);
                tree.indices.extend(siblings.renumber(members, disputes));
            }
        }
        // Godot writes each branch in one piece. A file that was put together by hand keeps its own order, if that will do.
        let is_depth_first = |version: Version| {
            let sections = &items.files[version].sections;
            let mut open = Vec::new();
            items.files[version].of_kind(Kind::Node).filter(|at| !sections[*at].is_implied).all(|at| {
                let above = std::iter::successors(sections[at].parent, |parent| sections[*parent].parent);
                let parent = above.into_iter().find(|parent| !sections[*parent].is_implied);
                while open.last().copied() != parent && open.pop().is_some() {}
                let is_below = open.last().copied() == parent;
                open.push(at);
                is_below
            })
        };
        let flat: Vec<_> = nodes.iter().copied().filter(|node| tree.has(*node)).collect();
        let keeps_flat = !(is_depth_first(Version::Ours) && is_depth_first(Version::Theirs))
            && tree.has_parents_first(&flat)
            && tree.children(&flat) == children;
        tree.order = if keeps_flat { flat } else { depth_first(&children) };
        Some(tree)
    }

    fn children(&self, nodes: &[usize]) -> FxHashMap<Option<usize>, Vec<usize>> {
        let mut children = FxHashMap::<_, Vec<_>>::default();
        for (node, place) in nodes.iter().filter_map(|node| Some((*node, self.places[*node]?))) {
            children.entry(place.parent).or_default().push(node);
        }
        children
    }

    fn has_parents_first(&self, nodes: &[usize]) -> bool {
        let mut seen = FxHashSet::default();
        nodes.iter().all(|node| {
            self.place(*node).is_none_or(|(parent, _)| seen.contains(&parent)) && seen.insert(*node)
        })
    }

    /// Gives the winner's place to each node that has a sibling's name, has lost its parent or is inside itself.
    /// Returns whether that changed anything.
    fn settle(&mut self, items: &Items<'m>, disputes: &mut Disputes<'_>, nodes: &[usize]) -> bool {
        let reached = FxHashSet::from_iter(depth_first(&self.children(nodes)));
        let (mut taken, mut clashing) = (FxHashMap::default(), FxHashSet::default());
        for (node, place) in nodes.iter().filter_map(|node| Some((*node, self.places[*node]?))) {
            // Two roots clash whatever they are called.
            let first = *taken.entry(place.parent.map(|_| place)).or_insert(node);
            let [first_places, own_places] = [first, node].map(|node| places(items, node));
            let did_already = [Version::Ours, Version::Theirs]
                .into_iter()
                .any(|side| own_places[side].is_some() && own_places[side] == first_places[side]);
            if first != node && !did_already {
                clashing.extend([first, node]);
            }
        }
        let mut has_changed = false;
        for node in nodes.iter().copied() {
            let wanted = *places(items, node).side(disputes.winner);
            let is_lost = wanted.is_some() && !reached.contains(&node);
            if self.has(node) && self.places[node] != wanted && (is_lost || clashing.contains(&node)) {
                disputes.add(node, if clashing.contains(&node) { Subject::Namesake } else { Subject::Place });
                (self.places[node], has_changed) = (wanted, true);
            }
        }
        has_changed
    }

    pub fn has(&self, node: usize) -> bool {
        self.places[node].is_some()
    }

    pub fn name(&self, node: usize) -> Option<&'m str> {
        self.places[node].map(|place| place.name)
    }

    /// The parent and the name of a node that is not the root.
    pub fn place(&self, node: usize) -> Option<(usize, &'m str)> {
        let Place { parent, name } = self.places[node]?;
        Some((parent?, name))
    }

    pub fn path(&self, node: usize) -> String {
        path_from_root(node, |node| self.place(node))
    }
}

fn depth_first(children: &FxHashMap<Option<usize>, Vec<usize>>) -> Vec<usize> {
    let below = |parent| children.get(&parent).into_iter().flatten().rev().copied();
    let (mut order, mut waiting) = (Vec::new(), Vec::from_iter(below(None)));
    while let Some(node) = waiting.pop() {
        order.push(node);
        waiting.extend(below(Some(node)));
    }
    order
}

fn merge_place<'m>(
    items: &Items<'m>,
    deletions: &Deletions,
    disputes: &mut Disputes<'_>,
    node: usize,
) -> Option<Place<'m>> {
    let Versions { base, ours, theirs } = places(items, node);
    if let Some(branch) = deletions.branch(node) {
        let is_needed = deletions.is_needed(branch);
        if is_needed && branch.top == node {
            disputes.add(node, Subject::Deleted(branch.keeper));
        }
        return ours.or(theirs).filter(|_| is_needed && disputes.winner == branch.keeper);
    }
    let (Some(ours), Some(theirs)) = (ours, theirs) else { return ours.or(theirs) };
    let versions = Versions { base, ours: Some(ours), theirs: Some(theirs) };
    let parent = versions.map(|place| place.map(|place| place.parent)).changed_side();
    let name = versions.map(|place| place.map(|place| place.name)).changed_side();
    if parent.is_none() || name.is_none() {
        disputes.add(node, Subject::Place);
    }
    let of = |side: Option<Side>| if side.unwrap_or(disputes.winner) == Side::Ours { ours } else { theirs };
    Some(Place { parent: of(parent).parent, name: of(name).name })
}
