//! The node hierarchy of a glTF.

use super::container::damaged_model;
use super::document::Document;
use super::json::JsonRef;
use super::list::List;
use crate::problem::{Code, Problem};

/// The parent and the children of each node. A link that would break a tree is left out, and is a problem.
pub(crate) struct Hierarchy {
    pub parents: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    /// The root nodes of the scene that is shown, or of the file if it has no scene.
    pub roots: Vec<usize>,
    pub problems: Vec<Problem>,
}

/// Cuts one link of every cycle, and returns the members that lost their parent.
pub(crate) fn break_cycles(parents: &mut [Option<usize>]) -> Vec<usize> {
    let (mut reached_from, mut cut) = (vec![usize::MAX; parents.len()], Vec::new());
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(node) = next.filter(|node| reached_from[*node] == usize::MAX) {
            (reached_from[node], next) = (start, parents[node]);
        }
        if let Some(first) = next.filter(|node| reached_from[*node] == start) {
            parents[first] = None;
            cut.push(first);
        }
    }
    cut
}

impl Hierarchy {
    pub fn of(document: &Document) -> Self {
        let nodes: Vec<_> = document.items(List::Nodes).collect();
        let (mut parents, mut children) = (vec![None; nodes.len()], vec![Vec::new(); nodes.len()]);
        let mut problems = Vec::new();
        for (index, node) in nodes.iter().enumerate() {
            for child in node.list("children") {
                let cause = match child.as_index().filter(|child| *child < nodes.len()) {
                    Some(child) if parents[child].is_none() => {
                        parents[child] = Some(index);
                        children[index].push(child);
                        continue;
                    }
                    Some(child) => format!("node {child} has two parents"),
                    None => format!("node {index} has a child that does not exist"),
                };
                problems.push(damaged_model(cause).at(format!("/nodes/{index}/children")));
            }
        }
        let cut = break_cycles(&mut parents);
        for node in &cut {
            let mut problem = damaged_model(format!("node {node} is its own ancestor"));
            problem.code = Code::Cycle;
            problems.push(problem.at(format!("/nodes/{node}")));
        }
        children.iter_mut().for_each(|children| children.retain(|child| parents[*child].is_some()));

        let mut is_free: Vec<_> = parents.iter().map(Option::is_none).collect();
        let mut take = |node: usize| is_free.get_mut(node).is_some_and(std::mem::take).then_some(node);
        let mut roots = Vec::new();
        if let Some(scene) = document.scene() {
            for root in scene.list("nodes") {
                match root.as_index().and_then(&mut take) {
                    Some(root) => roots.push(root),
                    None => problems.push(
                        damaged_model("the scene lists something that is not a top node").at("/scenes"),
                    ),
                }
            }
            roots.extend(cut.into_iter().filter_map(take));
        } else {
            // A node's lower levels of detail are nobody's children, and no roots either.
            let levels = nodes.iter().filter_map(|node| node.extension("MSFT_lod"));
            for level in levels.flat_map(|lod| lod.list("ids")).filter_map(JsonRef::as_index) {
                take(level);
            }
            roots.extend((0..nodes.len()).filter_map(take));
        }
        Self { parents, children, roots, problems }
    }

    /// Returns `roots` and their descendants, each before its children. It does not go below a node for which `enter`
    /// is false.
    pub fn preorder(&self, roots: &[usize], mut enter: impl FnMut(usize) -> bool) -> Vec<usize> {
        let (mut order, mut stack) = (Vec::new(), Vec::from_iter(roots.iter().rev().copied()));
        while let Some(node) = stack.pop() {
            order.push(node);
            if enter(node) {
                stack.extend(self.children[node].iter().rev());
            }
        }
        order
    }

    /// Every node that has no parent, whether or not it is shown.
    pub fn parentless(&self) -> Vec<usize> {
        (0..self.parents.len()).filter(|node| self.parents[*node].is_none()).collect()
    }
}
