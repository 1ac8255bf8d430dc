//! Prefabs inside themselves and materials that descend from themselves. Other loops are fine.

use std::collections::{BTreeMap, BTreeSet};

use super::checks::UnplacedProblem;
use super::{Address, Graph};
use crate::document::Kind;
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, ring};
use crate::reference::Finding;

struct Frame<'a> {
    address: Address,
    /// The edges that are still to be followed.
    edges: Vec<(&'a Finding, Address)>,
    taken: Option<&'a Finding>,
}

impl Graph {
    /// The documents that become part of the one at `from`.
    fn nested(&self, from: &Address) -> Vec<(&Finding, Address)> {
        let node = &self.nodes[&from.path];
        let own_format = node.format(&from.aliases);
        let edges = node.findings().keys().filter_map(|finding| match finding {
            // A loop stays within one kind: a material named in a prefab's override does not nest in the prefab.
            Finding::Alias { scope, nests: true, format }
                if *format == own_format && scope[..scope.len() - 1] == from.aliases =>
            {
                Some((finding, self.entry(&from.path, scope)?))
            }
            _ => None,
        });
        edges.rev().collect()
    }

    /// The documents of a file in which something nests that has more nested in it. No other can lead to a loop.
    fn deep_nests(&self, path: &ProjectPath) -> BTreeSet<Address> {
        let findings = self.nodes.get(path).into_iter().flat_map(|node| node.findings().keys());
        let holders = findings.filter_map(|finding| match finding {
            Finding::Alias { scope, nests: true, .. } => {
                Some(Address { path: path.clone(), aliases: scope[..scope.len() - 1].to_vec() })
            }
            _ => None,
        });
        let mut holders = BTreeSet::from_iter(holders);
        holders.retain(|holder| self.nested(holder).iter().any(|(_, inner)| !self.nested(inner).is_empty()));
        holders
    }

    /// Each loop that can be reached from a document in `paths`. It uses no recursion, since a chain may be long.
    pub(super) fn cycles(&self, paths: &[&ProjectPath]) -> Vec<UnplacedProblem> {
        let starts =
            parallel::runs(paths, |_, run| Vec::from_iter(run.iter().flat_map(|path| self.deep_nests(path))));
        let mut found = Vec::new();
        // For a document on the stack, its depth there. `None` once it is done.
        let mut depths = BTreeMap::<Address, Option<usize>>::new();
        for start in starts.into_iter().flatten() {
            let (mut next, mut stack) = (Some(start), Vec::<Frame<'_>>::new());
            loop {
                match next.take().map(|address| (depths.get(&address).copied(), address)) {
                    Some((None, address)) => {
                        depths.insert(address.clone(), Some(stack.len()));
                        stack.push(Frame { edges: self.nested(&address), address, taken: None });
                    }
                    Some((Some(Some(depth)), _)) => found.extend(cycle_problem(&stack[depth..])),
                    _ => {}
                }
                let Some(top) = stack.last_mut() else { break };
                match top.edges.pop() {
                    Some((finding, target)) => (top.taken, next) = (Some(finding), Some(target)),
                    None => depths.extend(stack.pop().map(|frame| (frame.address, None))),
                }
            }
        }
        found
    }
}

fn cycle_problem(frames: &[Frame<'_>]) -> Option<UnplacedProblem> {
    let chain = ring(&frames.iter().map(|frame| frame.address.to_string()).collect::<Vec<_>>());
    let first = frames.iter().min_by_key(|frame| &frame.address)?;
    let finding = first.taken?.clone();
    let problem = if matches!(finding, Finding::Alias { format, .. } if format == Some(Kind::Prefab.format()))
    {
        Problem::error(
            Code::Cycle,
            format!("a prefab contains itself: {chain}"),
            "Remove one of these instances.",
        )
    } else {
        Problem::error(
            Code::Cycle,
            format!("a material is its own ancestor: {chain}"),
            "Remove one material's `parent`.",
        )
    };
    Some(UnplacedProblem { path: first.address.path.clone(), finding, problem })
}
