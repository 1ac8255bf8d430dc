//! Recognises a node in another version: by its `unique_id`, by its path, or as one that was renamed or given a new parent.
//!
//! A wrong guess would put one node's edits on another, while a missed one only makes a conflict. So guesses need evidence.

use rustc_hash::FxHashMap;

use super::file::Kind;
use super::pairs::{Candidates, Half, Pairs};

/// How the keys start of the properties that the editor adjusts when it gives a node a new parent.
const PLACEMENT: [&str; 10] = [
    "transform",
    "position",
    "rotation",
    "scale",
    "skew",
    "offset_",
    "margin_",
    "anchor",
    "layout_",
    "rect_",
];

fn unique_id<'m>(half: &Half<'m>, node: usize) -> Option<&'m str> {
    // An override repeats the id of the node in the other scene.
    half.section(node).attribute("unique_id").filter(|_| half.section(node).makes_node())
}

/// What a node holds: its properties and its children, sorted.
fn traits(half: &Half<'_>, node: usize, wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let describe = |child: &usize| {
        [vec![half.section(*child).name.clone()], half.properties(*child, |_| true)].concat().join("\n")
    };
    let mut traits = half.properties(node, wanted);
    traits.extend(half.section(node).children.iter().map(describe));
    traits.sort();
    traits
}

impl Pairs<'_> {
    pub fn nodes(&mut self) {
        let all = self.of_kind(Kind::Node);
        if self.is_history {
            for (old, new) in self.unique(&all, unique_id) {
                self.join(old, new);
            }
        }
        self.roots(&all);
        self.descend(all[0].iter().copied().filter(|node| self.old.partners[*node].is_some()).collect());
        if !self.is_history {
            return;
        }
        let moved = self.unique(&all, |half, node| {
            let is_kept = |key: &str| !PLACEMENT.iter().any(|start| key.starts_with(start));
            let section = half.section(node);
            section.makes_node().then(|| (&section.name, half.class(node), traits(half, node, is_kept)))
        });
        for (old, new) in moved {
            // A deleted branch and a new one often hold nodes that look alike.
            let stays = |half: &Half<'_>, node| half.section(node).parent.is_some_and(|up| !half.is_free[up]);
            if (stays(&self.old, old) || stays(&self.new, new)) && self.guess(old, new) {
                self.descend(vec![old]);
            }
        }
        if self.old.is_lenient {
            self.renamed_and_moved(&all);
        }
    }

    /// Pairs the nodes that hold the same under another name and parent.
    fn renamed_and_moved(&mut self, all: &Candidates) {
        let identical = self.unique(all, |half, node| {
            let traits = traits(half, node, |_| true);
            (half.section(node).makes_node() && !traits.is_empty()).then(|| (half.class(node), traits))
        });
        for (old, new) in identical {
            if self.guess(old, new) {
                self.descend(vec![old]);
            }
        }
    }

    /// The roots are one node, unless one of them is found lower down in the other version.
    fn roots(&mut self, all: &Candidates) {
        let (Some(old_root), Some(new_root)) = (self.old.file.root, self.new.file.root) else { return };
        if self.is_history && self.old.section(old_root).name != self.new.section(new_root).name {
            for (old, new) in
                self.unique(all, |half, node| Some((&half.section(node).name, half.class(node))))
            {
                if old == old_root || new == new_root {
                    self.guess(old, new);
                }
            }
        }
        self.join(old_root, new_root);
    }

    fn guess(&mut self, old: usize, new: usize) -> bool {
        (unique_id(&self.old, old).is_none() || unique_id(&self.new, new).is_none()) && self.join(old, new)
    }

    /// Pairs the children of `parents`, which are paired nodes of the old version, and so on down.
    fn descend(&mut self, mut parents: Vec<usize>) {
        while let Some(parent) = parents.pop() {
            let Some(partner) = self.old.partners[parent] else { continue };
            let children = [self.old.section(parent), self.new.section(partner)].map(|node| {
                let mut children = Vec::from_iter(node.child_by_name.values().chain(&node.children).copied());
                children.sort_unstable();
                children.dedup();
                children
            });
            let free: Vec<_> = children[0].iter().copied().filter(|child| self.old.is_free[*child]).collect();
            for [old, new] in self.groups(&children, |half, node| Some(&half.section(node).name)) {
                for (old, new) in old.into_iter().zip(new) {
                    let is_override =
                        !self.old.section(old).makes_node() || !self.new.section(new).makes_node();
                    if self.is_history || is_override || self.old.class(old) == self.new.class(new) {
                        self.join(old, new);
                    }
                }
            }
            if self.is_history {
                self.renames(&children);
            }
            parents.extend(free.into_iter().filter(|child| !self.old.is_free[*child]));
        }
    }

    /// A sibling is a node under a new name if it holds the same, or stands in its place and holds mostly the same.
    fn renames(&mut self, siblings: &Candidates) {
        let identical = self.unique(siblings, |half, node| {
            let traits = traits(half, node, |_| true);
            let has_evidence = !traits.is_empty() || half.section(node).attribute("instance").is_some();
            has_evidence.then(|| (half.class(node), traits))
        });
        for (old, new) in identical {
            self.guess(old, new);
        }
        let old_runs = siblings[0].chunk_by(|_, next| self.old.is_free[*next]);
        let mut new_runs: FxHashMap<_, _> = siblings[1]
            .chunk_by(|_, next| self.new.is_free[*next])
            .map(|run| (self.new.partners[run[0]], run))
            .collect();
        // Each run is a paired node, if there is one, and the unpaired ones after it.
        let places: Vec<_> = old_runs
            .filter_map(|run| {
                let anchor = self.old.partners[run[0]].map(|_| run[0]);
                Some([run.to_vec(), new_runs.remove(&anchor)?.to_vec()])
            })
            .collect();
        for place in places {
            for (old, new) in self.unique(&place, |half, node| Some(half.class(node))) {
                let [before, after] = [traits(&self.old, old, |_| true), traits(&self.new, new, |_| true)];
                let shared = before.iter().filter(|each| after.binary_search(each).is_ok()).count();
                let are_bare = before.is_empty() && after.is_empty() && self.old.section(old).makes_node();
                if shared * 2 > before.len().max(after.len()) || (self.old.is_lenient && are_bare) {
                    self.guess(old, new);
                }
            }
        }
    }
}
