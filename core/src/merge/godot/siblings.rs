//! The order of one node's children.

use rustc_hash::{FxHashMap, FxHashSet};

use super::disputes::{Disputes, Subject};
use super::file::{Section, parsed};
use super::items::Items;
use super::order::merge_order;
use crate::merge::versions::{Version, Versions};

pub(super) struct Siblings<'s, 'm> {
    pub items: &'s Items<'m>,
    pub parent: usize,
}

impl Siblings<'_, '_> {
    fn listed(&self, version: Version) -> Vec<usize> {
        let parent = self.items.sections(self.parent)[version];
        parent.iter().flat_map(|parent| &parent.children).map(|at| self.items.of[version][*at]).collect()
    }

    /// Puts the children that the parent has in the result in order.
    pub fn order(&self, members: &[usize], disputes: &mut Disputes<'_>) -> Vec<usize> {
        let mut rest = FxHashSet::from_iter(members.iter().copied());
        let mut lists = Versions::from_fn(|version| self.listed(version));
        Version::ALL.into_iter().for_each(|version| lists[version].retain(|node| rest.contains(node)));
        let (mut order, is_conflict) = merge_order(lists.as_ref().map(Vec::as_slice), disputes.winner);
        if is_conflict {
            disputes.add(self.parent, Subject::Order);
        }
        order.retain(|node| rest.remove(node));
        order.extend(members.iter().filter(|node| rest.contains(node)));
        order
    }

    /// In an inherited scene or an instance, a child's `index` also counts the siblings that the other scene makes.
    /// Returns how many of those come before each of the file's own, if all of these have an index.
    fn inherited_before(&self, version: Version) -> Option<Vec<(usize, usize)>> {
        let sections =
            self.listed(version).into_iter().map(|node| (node, self.items.sections(node)[version]));
        let own =
            sections.filter_map(|(node, section)| Some((node, section.filter(|own| own.makes_node())?)));
        let count = |(own_before, (node, section)): (usize, (usize, &Section<'_>))| {
            let index: u32 = parsed(section.attribute("index")?).as_id().parse().ok()?;
            Some((node, (index as usize).checked_sub(own_before)?))
        };
        own.enumerate().map(count).collect()
    }

    /// If both sides added, removed or moved children that have an `index`, neither's numbers hold. Sorts `members` so that each
    /// stays between the same inherited siblings, and returns the new numbers.
    pub fn renumber(&self, members: &mut [usize], disputes: &mut Disputes<'_>) -> Vec<(usize, usize)> {
        let lists = Versions::from_fn(|version| self.inherited_before(version));
        let Versions { base: Some(base), ours: Some(ours), theirs: Some(theirs) } = lists else {
            return Vec::new();
        };
        let lists = Versions { base, ours, theirs };
        if lists.changed_side().is_some() {
            return Vec::new();
        }
        let counts = lists.map(FxHashMap::from_iter);
        let mut merged = |node: usize| {
            let counts = counts.as_ref().map(|counts| counts.get(&node).copied());
            let (Some(_), Some(_)) = (counts.ours, counts.theirs) else {
                return counts.ours.or(counts.theirs);
            };
            *counts.side(counts.changed_side().unwrap_or_else(|| disputes.add(self.parent, Subject::Order)))
        };
        let (spots, mut own): (Vec<_>, Vec<_>) = members
            .iter()
            .enumerate()
            .filter_map(|(spot, node)| Some((spot, (*node, merged(*node)?))))
            .unzip();
        own.sort_by_key(|(_, inherited)| *inherited);
        for (spot, (node, _)) in spots.into_iter().zip(&own) {
            members[spot] = *node;
        }
        own.into_iter()
            .enumerate()
            .map(|(own_before, (node, inherited))| (node, inherited + own_before))
            .collect()
    }
}
