//! Counts a scene's entities without making them, so that a nest of prefabs that explodes costs nothing to refuse.

use rustc_hash::FxHashMap;

use super::Expansion;
use crate::document::{Entity, Kind};
use crate::graph::Address;
use crate::limits::Limit;
use crate::model::gltf::Fields;
use crate::problem::{Code, Problem};

/// The count of each document, or `None` while it is being counted.
type Counts = FxHashMap<Address, Option<u64>>;

impl Expansion<'_> {
    /// The number of entities, and it finds where to cut each loop. Where an override swaps a prefab, both are counted.
    pub(super) fn census(&mut self, document: &Address) -> Result<u64, Problem> {
        self.count(document, &mut Counts::default(), 0)
    }

    fn count(&mut self, document: &Address, counts: &mut Counts, depth: u64) -> Result<u64, Problem> {
        self.graph.root.limits.allow(Limit::Depth, depth, "levels of prefabs")?;
        counts.insert(document.clone(), None);
        let (mut total, mut waiting) = (0u64, Vec::new());
        for entity in self.graph.value(document).into_iter().flat_map(|it| it.list("entities")) {
            total = total.saturating_add(1);
            waiting.push(Entity::new(entity));
            while let Some(instance) = waiting.pop() {
                let Some(instance) = instance.components().and_then(|it| it.prefab()) else { continue };
                waiting.extend(instance.overrides().iter().flat_map(|it| it.iter()).map(|(_, patch)| patch));
                let Some(prefab) =
                    instance.resource().and_then(|it| self.resource(document, &it, Kind::Prefab))
                else {
                    continue;
                };
                total = total.saturating_add(match counts.get(&prefab).copied() {
                    Some(Some(count)) => count,
                    None => self.count(&prefab, counts, depth + 1)?,
                    Some(None) => {
                        let problem = Problem::error(
                            Code::Cycle,
                            format!("`{prefab}` contains itself"),
                            "Remove one instance.",
                        );
                        self.cycles.push(problem.in_file(&document.path));
                        self.cuts.insert((document.clone(), prefab));
                        0
                    }
                });
            }
        }
        counts.insert(document.clone(), Some(total));
        Ok(total)
    }
}
