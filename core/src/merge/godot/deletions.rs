//! The branches of the tree that one side deleted, and whether the other side still needs them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::file::Kind;
use super::items::Items;
use super::node_paths::NodePaths;
use crate::merge::versions::{Side, Version};

/// A deleted node, with all that is below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Branch {
    pub top: usize,
    /// The side that still has it.
    pub keeper: Side,
}

#[derive(Default)]
pub(super) struct Deletions {
    /// The deleted branch that each such node is in.
    branches: FxHashMap<usize, Branch>,
    /// The tops of the branches that the keeper edited, added to or began to use.
    needed: FxHashSet<usize>,
}

impl Deletions {
    pub fn new(items: &Items<'_>, paths: &NodePaths<'_>) -> Self {
        let mut deletions = Self::default();
        for keeper in [Side::Ours, Side::Theirs] {
            deletions.find_branches(items, keeper);
        }
        if deletions.branches.is_empty() {
            return deletions;
        }
        for keeper in [Side::Ours, Side::Theirs] {
            let version = Version::from(keeper);
            for item in items.of[version].iter().copied().filter(|item| items.is_edited(*item, keeper)) {
                let new_parent = items.parent(item, version).filter(|_| {
                    items.written(item).base.is_none()
                        || items.parent(item, version) != items.parent(item, Version::Base)
                });
                let old_targets: FxHashSet<_> = paths.targets(item, Version::Base).collect();
                let new_targets = paths.targets(item, version).filter(|node| !old_targets.contains(node));
                for node in
                    [item].into_iter().chain(new_parent).chain(items.links(item, version)).chain(new_targets)
                {
                    deletions.needed.extend(deletions.branches.get(&node).map(|branch| branch.top));
                }
            }
        }
        deletions
    }

    fn find_branches(&mut self, items: &Items<'_>, keeper: Side) {
        let version = Version::from(keeper);
        for node in items.files[version].of_kind(Kind::Node).map(|at| items.of[version][at]) {
            let sections = items.sections(node);
            if sections.side(keeper.other()).is_some() {
                continue;
            }
            let above = items.parent(node, version).and_then(|parent| self.branches.get(&parent).copied());
            // A node inside an instance is still there when its override is gone.
            let own = sections.base.filter(|base| base.makes_node()).map(|_| Branch { top: node, keeper });
            if let Some(branch) = above.or(own) {
                self.branches.insert(node, branch);
            }
        }
    }

    pub fn branch(&self, node: usize) -> Option<Branch> {
        self.branches.get(&node).copied()
    }

    pub fn is_needed(&self, branch: Branch) -> bool {
        self.needed.contains(&branch.top)
    }
}
