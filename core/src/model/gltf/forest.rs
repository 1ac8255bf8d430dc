//! The nodes of a glTF as trees.

use super::{Fields, as_index};
use crate::json::Value;
use crate::model::{Model, damaged};
use crate::problem::{Code, Problem};

/// Parents and children, with every link that would break a tree left out and listed as a fault.
pub(crate) struct Forest {
    pub parents: Vec<Option<usize>>,
    pub children: Vec<Vec<usize>>,
    /// The top nodes of the scene that is shown, or of the file if it has no scene.
    pub roots: Vec<usize>,
    pub faults: Vec<Problem>,
}

/// Cuts one link of every loop, and gives the members that lost their parent.
pub(crate) fn cut_loops(parents: &mut [Option<usize>]) -> Vec<usize> {
    let (mut reached_from, mut cut) = (vec![usize::MAX; parents.len()], Vec::new());
    for start in 0..parents.len() {
        let mut next = Some(start);
        while let Some(at) = next.filter(|at| reached_from[*at] == usize::MAX) {
            (reached_from[at], next) = (start, parents[at]);
        }
        if let Some(first) = next.filter(|at| reached_from[*at] == start) {
            parents[first] = None;
            cut.push(first);
        }
    }
    cut
}

/// The nodes that stand in for a node when it is far away. They are nobody's children.
pub(crate) fn lower_details(node: Value<'_>) -> impl Iterator<Item = usize> {
    node.extension("MSFT_lod").into_iter().flat_map(|it| it.list("ids")).filter_map(as_index)
}

impl Forest {
    pub fn of(model: &Model) -> Self {
        let nodes = model.all("nodes");
        let (mut parents, mut children) = (vec![None; nodes.len()], vec![Vec::new(); nodes.len()]);
        let mut faults = Vec::new();
        for (at, node) in nodes.iter().enumerate() {
            for child in node.list("children") {
                let cause = match as_index(child).filter(|child| *child < nodes.len()) {
                    Some(child) if parents[child].is_none() => {
                        parents[child] = Some(at);
                        children[at].push(child);
                        continue;
                    }
                    Some(child) => format!("node {child} has two parents"),
                    None => format!("node {at} has a child that does not exist"),
                };
                faults.push(damaged(cause).at(format!("/nodes/{at}/children")));
            }
        }
        let cut = cut_loops(&mut parents);
        for at in &cut {
            let mut problem = damaged(format!("node {at} is its own ancestor")).at(format!("/nodes/{at}"));
            problem.code = Code::Cycle;
            faults.push(problem);
        }
        children.iter_mut().for_each(|children| children.retain(|child| parents[*child].is_some()));

        let mut is_free: Vec<_> = parents.iter().map(Option::is_none).collect();
        let mut take = |at: usize| is_free.get_mut(at).is_some_and(std::mem::take).then_some(at);
        let mut roots = Vec::new();
        if let Some(scene) = model.scene() {
            for root in scene.list("nodes") {
                match as_index(root).and_then(&mut take) {
                    Some(root) => roots.push(root),
                    None => {
                        faults.push(damaged("the scene lists something that is not a top node").at("/scenes"))
                    }
                }
            }
            roots.extend(cut.into_iter().filter_map(take));
        } else {
            nodes.iter().flat_map(|node| lower_details(*node)).for_each(|at| _ = take(at));
            roots.extend((0..nodes.len()).filter_map(take));
        }
        Self {
            parents,
            children,
            roots,
            faults: faults.into_iter().map(|it| it.in_file(&model.path)).collect(),
        }
    }

    /// `tops` and all below them, each before its children. It does not go below a node for which `enter` is false.
    pub fn below(&self, tops: &[usize], mut enter: impl FnMut(usize) -> bool) -> Vec<usize> {
        let (mut order, mut waiting) = (Vec::new(), Vec::from_iter(tops.iter().rev().copied()));
        while let Some(at) = waiting.pop() {
            order.push(at);
            if enter(at) {
                waiting.extend(self.children[at].iter().rev());
            }
        }
        order
    }

    /// Every node that has no parent, whether or not it is shown.
    pub fn tops(&self) -> Vec<usize> {
        (0..self.parents.len()).filter(|at| self.parents[*at].is_none()).collect()
    }
}
