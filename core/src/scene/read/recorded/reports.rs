//! Warnings of the changes to an entity's nodes that a world can't say.

use glam::DMat4;
use rustc_hash::FxHashMap;

use super::editor::is_hidden;
use super::optics::{camera_patch, light_patch};
use super::outline::{Content, EntityNode};
use super::patch::properties_patch;
use super::reader::Reader;
use crate::gltf::JsonRef;
use crate::model::pose::matrix_of;

pub(super) const EDIT_THE_MODEL: &str =
    "Make that change in the model's own file, or to the entity, which is the part's parent.";

impl Reader<'_> {
    /// Reports the parts that were moved, going by their records alone.
    pub(super) fn report_moved_parts(&mut self, at: usize) {
        for part in &self.now.entities[at].parts {
            // A part above an only mesh moves that, and the entity has followed.
            if part.moved_from.is_some()
                && (self.fates[at].only_mesh.is_none() || self.fates[at].only_mesh == Some(part.node))
            {
                self.losses.add(
                    "a part of a model was moved, which a world can't say",
                    "Move its parent, the entity.",
                    &self.now.name(part.node),
                );
            }
        }
    }

    /// Reports what was done to the parts of an entity's model, unless a new model has taken that in.
    pub(super) fn report_parts(
        &mut self,
        at: usize,
        was: &EntityNode<'_>,
        pairs: &[(usize, usize)],
        are_meshes_hidden: bool,
    ) {
        let (exported, name, fate) = (self.was, self.label(at), self.fates[at].clone());
        if !fate.has_new_model {
            self.report_moved_parts(at);
        }
        let mut found = Vec::new();
        let parts = &self.now.entities[at].parts;
        let owner = self.now.entities[at].owner.filter(|_| was.inner.is_some());
        let is_bare_copy = parts.is_empty() && self.fates[owner.unwrap_or(at)].is_copy;
        let paired = FxHashMap::from_iter(pairs.iter().copied());
        // An exporter may leave out lights, cameras and bones.
        let is_missed = |node: usize| {
            !paired.contains_key(&node) && exported.outline.index(node, Content::Mesh).is_some()
        };
        if !fate.has_new_model && !is_bare_copy && was.parts.iter().any(|part| is_missed(part.node)) {
            found.push("parts of these entities' models were deleted, and stay");
        }
        if !fate.has_new_model && parts.len() >= pairs.len() && fate.named_after.is_none() {
            found.push("parts of models were duplicated or put into these entities, and are left out");
        }
        for &(old, new) in &pairs[1..] {
            let (before, now) = (exported.outline.nodes[old], self.now.nodes[new]);
            if self.editor.keeps_visibility
                && is_hidden(before) != is_hidden(now)
                && !are_meshes_hidden
                && !is_hidden(self.now.nodes[pairs[0].1])
            {
                found
                    .push("some parts of these entities' models were hidden or shown, and stay as they were");
            }
            if fate.only_mesh == Some(new) {
                continue;
            }
            if !exported.is_name_of(old, &self.now.name(new)) || !properties_patch(before, now).is_empty() {
                found.push(
                    "new names or custom properties of the parts of these entities' models are left out",
                );
            }
            // The record has no matrices for a model that moves by itself.
            let is_posed = [Some(old), exported.outline.parents[old]]
                .into_iter()
                .flatten()
                .any(|node| exported.outline.joints.contains(&node));
            let is_free = !is_posed && before.get("skin").is_none() && !exported.motion.moves(old);
            let is_unrecorded = self.now.record(new).is_some_and(|record| record.at().is_none());
            if is_free
                && is_unrecorded
                && !fate.has_new_model
                && !self.now.tolerance(new).same_matrix(matrix_of(before), matrix_of(now))
            {
                found.push("parts of these entities' models were moved, and stay where they were");
            }
            let is_changed =
                |content| match (exported.outline.content(old, content), self.now.content(new, content)) {
                    (Some(sent), Some(now)) if content == Content::Light => {
                        !light_patch(sent, sent, now, &self.editor).is_empty()
                    }
                    (Some(sent), Some(now)) => !camera_patch(sent, now, &self.editor).is_empty(),
                    (sent, _) => sent.is_some() && self.has_any(content),
                };
            if is_changed(Content::Light) || is_changed(Content::Camera) {
                found.push("changes to the lights or cameras in these entities' models are left out");
            }
        }
        let is_optic_gone = |node: usize| {
            let had = |content| exported.outline.index(node, content).is_some() && self.has_any(content);
            !paired.contains_key(&node) && (had(Content::Light) || had(Content::Camera))
        };
        if !is_bare_copy && was.parts.iter().any(|part| is_optic_gone(part.node)) {
            found.push("parts of these entities' models were deleted, and stay");
        }
        found.sort_unstable();
        found.dedup();
        if exported.baseline.is_exact(was.node) {
            found.into_iter().for_each(|what| self.losses.add(what, EDIT_THE_MODEL, &name));
        } else if !found.is_empty() && self.editor.is_foreign {
            self.report_inexact(&name);
        }
    }

    /// Reports the changes to a node, an entity's or a part, that never come back.
    pub(super) fn report_others(&mut self, old: usize, new: usize, name: &str) {
        let was = &self.was.outline;
        if self.is_readable && self.editor.is_foreign && self.motion.differs(new, &self.was.motion, old) {
            self.losses.add(
                "changes to these entities' animation are left out",
                "Make that change in the document or in the model's own file.",
                name,
            );
        }
        let weights = |mesh: Option<JsonRef<'_>>| {
            let weights = mesh?.get("weights").unwrap_or(JsonRef::ABSENT);
            Some(Vec::from_iter(weights.items().filter_map(JsonRef::as_f64)))
        };
        let before = weights(was.content(old, Content::Mesh)).unwrap_or_default();
        let now = weights(self.now.content(new, Content::Mesh)).unwrap_or_default();
        let mut pairs = now.into_iter().zip(before.into_iter().chain(std::iter::repeat(0.0)));
        // Blender's placements of one mesh share its weights.
        let is_own = was.nodes[old].get("weights").is_some() || self.was.motion.moves(old);
        if !is_own && pairs.any(|(now, before)| (now - before).abs() > 1e-4) {
            self.losses.add("new values of these entities' shape keys are left out", EDIT_THE_MODEL, name);
        }
        for content in Content::ALL {
            let holder = self.now.holder(new, content);
            let is_moved = || {
                !self.now.tolerance(holder).same_matrix(DMat4::IDENTITY, matrix_of(self.now.nodes[holder]))
            };
            let is_posed = was.joints.contains(&old)
                || self.now.joints.contains(&new)
                || was.nodes[old].get("skin").is_some();
            if holder != new && !is_posed && is_moved() {
                self.losses.add(
                    "a mesh, a light or a camera was moved apart from its entity, and stays with it",
                    "Move its parent, the entity.",
                    name,
                );
            }
            let (Some(before), Some(now)) = (was.content(old, content), self.now.content(new, content))
            else {
                continue;
            };
            let mut changed = properties_patch(before, now);
            changed.remove("targetNames");
            if !changed.is_empty() {
                self.losses.add(
                    "custom properties of meshes, lights and cameras are left out",
                    "Put them on the object.",
                    name,
                );
            }
        }
    }
}
