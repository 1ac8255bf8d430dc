//! Counts a scene's entities without making them, so that a nest of prefabs that explodes costs nothing to refuse.

use rustc_hash::FxHashMap;

use super::Expansion;
use crate::document::{Entity, Kind};
use crate::graph::Address;
use crate::limits::Limit;
use crate::problem::{Code, Problem};
use crate::scene::entities::entities_of;

/// The count of each document, or `None` while it is being counted.
type Counts = FxHashMap<Address, Option<u64>>;

/// A document that is being counted.
struct Frame {
    document: Address,
    total: u64,
    /// The prefab of each instance that is still to be counted, the next one last.
    prefabs: Vec<Address>,
}

impl Expansion<'_> {
    /// The number of entities, and it finds where to cut each loop. Where an override swaps a prefab, both are counted.
    /// It uses no recursion, since a project may raise the limit `depth` past what a stack holds.
    pub(super) fn count_entities(&mut self, document: &Address) -> Result<u64, Problem> {
        let mut counts = Counts::from_iter([(document.clone(), None)]);
        let (mut stack, mut finished) = (vec![self.frame(document.clone())], 0);
        while let Some(top) = stack.last_mut() {
            top.total = top.total.saturating_add(std::mem::take(&mut finished));
            let Some(prefab) = top.prefabs.pop() else {
                finished = top.total;
                counts.extend(stack.pop().map(|frame| (frame.document, Some(finished))));
                continue;
            };
            match counts.get(&prefab).copied() {
                Some(Some(count)) => finished = count,
                Some(None) => {
                    let message = format!("`{prefab}` contains itself");
                    let problem = Problem::error(Code::Cycle, message, "Remove one instance.");
                    self.cycles.push(problem.in_file(&top.document.path));
                    self.cuts.insert((top.document.clone(), prefab));
                }
                None => {
                    self.graph.root.rules.limits.allow(
                        Limit::Depth,
                        stack.len() as u64,
                        "levels of prefabs",
                    )?;
                    counts.insert(prefab.clone(), None);
                    stack.push(self.frame(prefab));
                }
            }
        }
        Ok(finished)
    }

    fn frame(&mut self, document: Address) -> Frame {
        let (mut total, mut prefabs, mut waiting) = (0, Vec::new(), Vec::new());
        for entity in self.graph.value(&document).into_iter().flat_map(entities_of) {
            total += 1;
            waiting.push(Entity::new(entity));
            while let Some(entity) = waiting.pop() {
                let Some(instance) = entity.components().and_then(|all| all.prefab()) else { continue };
                waiting
                    .extend(instance.overrides().iter().flat_map(|all| all.iter()).map(|(_, patch)| patch));
                prefabs.extend(
                    instance.resource().and_then(|alias| self.resource(&document, &alias, Kind::Prefab)),
                );
            }
        }
        prefabs.reverse();
        Frame { document, total, prefabs }
    }
}
