//! Changes inside prefab instances: overrides where they can be, and otherwise warnings.

use rustc_hash::FxHashMap;

use super::outline::Content;
use super::patch::{Patch, nest};
use super::reader::Reader;
use crate::model::Pose;
use crate::model::pose::matrix_of;
use crate::scene::record::NodeRecord;

impl Reader<'_> {
    /// Reports the entities of instances that were duplicated, deleted or given another parent.
    pub(super) fn check_instances(&mut self) {
        let (mut met, mut sizes) = (FxHashMap::default(), FxHashMap::<usize, [u64; 2]>::default());
        for at in 0..self.now.entities.len() {
            let entity = &self.now.entities[at];
            let (node, (Some(record), Some(inner), Some(owner))) =
                (entity.node, (entity.record, entity.inner.clone(), entity.owner))
            else {
                continue;
            };
            let is_in_place = record.of().is_none_or(|of| {
                let is_parent = |parent: usize| match record.under() {
                    None => parent == self.now.entities[owner].node,
                    under => self.now.record(parent).is_some_and(|record| record.inner() == under),
                };
                self.now.entities[owner].record.and_then(NodeRecord::index) == Some(of)
                    && self.now.parents[node].is_some_and(is_parent)
            });
            let namesake = met.insert((owner, inner), at);
            if namesake.is_none() {
                let is_optic = self.now.has_light_or_camera(node)
                    || self.was.find(record).is_some_and(|was| self.was.outline.has_light_or_camera(was));
                sizes.entry(owner).or_default()[usize::from(is_optic)] += 1;
            }
            if namesake.is_some() || !is_in_place {
                namesake.into_iter().chain([at]).for_each(|at| self.fates[at].is_misplaced = true);
                self.report_misplaced(node);
            }
        }
        // Those with a light or a camera count only if the file has such things at all.
        let mut optics = FxHashMap::<u64, u64>::default();
        for entity in self.was.outline.entities.iter().filter(|_| self.was.baseline.is_vouched_for) {
            let is_expected =
                |content| self.was.outline.index(entity.node, content).is_some() && self.has_any(content);
            if let Some(owner) = entity
                .record
                .and_then(NodeRecord::of)
                .filter(|_| is_expected(Content::Light) || is_expected(Content::Camera))
            {
                *optics.entry(owner).or_default() += 1;
            }
        }
        for (at, entity) in self.now.entities.iter().enumerate().filter(|(at, _)| !self.fates[*at].is_copy) {
            let (Some(record), [plain, optic]) = (entity.record, sizes.get(&at).copied().unwrap_or_default())
            else {
                continue;
            };
            let expected = record.index().and_then(|index| optics.get(&index).copied());
            if record.holds().is_some_and(|count| count > plain)
                || expected.is_some_and(|count| count > optic)
            {
                let what = "entities were deleted from these instances, which keep what their prefabs have";
                self.losses.add(what, "Edit the prefab, or hide the entity.", &self.now.name(entity.node));
            }
        }
    }

    /// For each instance, the patch of each of its entities that changed.
    pub(super) fn overrides(&mut self) -> FxHashMap<usize, Patch> {
        let inner = self.now.entities.iter().enumerate().rev().filter(|(_, entity)| entity.inner.is_some());
        let by_node = FxHashMap::from_iter(inner.map(|(at, entity)| (entity.node, at)));
        let mut overrides = FxHashMap::<usize, Patch>::default();
        for at in 0..self.fates.len() {
            let entity = &self.now.entities[at];
            let (node, (Some(record), Some(inner), Some(owner))) =
                (entity.node, (entity.record, entity.inner.clone(), entity.owner))
            else {
                continue;
            };
            if self.fates[at].is_misplaced || self.fates[owner].is_deleted {
                continue;
            }
            let (mut patch, mut components) = self.changes(at);
            let is_changed = !patch.is_empty() || !components.is_empty();
            if is_changed && !self.was.baseline.is_vouched_for {
                self.report_inexact(&self.label(at));
                (patch, components) = Default::default();
            }
            let parent = self.now.parents[node].and_then(|parent| by_node.get(&parent).copied());
            let matrix = matrix_of(self.now.nodes[node]);
            if let Some(was) = record
                .matrix()
                .filter(|was| !self.now.tolerance(node).same_matrix(*was, self.shifted(at, parent, matrix)))
            {
                let transform = self.transform(at, parent, Pose::of_matrix(was), &record.poses(), matrix);
                nest(&mut components, "transform", transform);
            }
            nest(&mut patch, "components", components);
            nest(overrides.entry(owner).or_default(), &inner, patch);
        }
        overrides
    }
}
