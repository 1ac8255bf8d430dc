//! The changes to one entity, as a patch. Those that a world can't say are reported.

use glam::DMat4;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::super::third_party::{camera_component, light_component};
use super::editor::is_hidden;
use super::names::same_name;
use super::optics::{camera_patch, light_patch};
use super::outline::{Content, EntityNode};
use super::patch::{Patch, nest, properties_patch, to_value};
use super::reader::{Reader, name_of};
use crate::document::Entity;
use crate::gltf::JsonRef;
use crate::model::pose::matrix_of;

const EDIT_THE_MODEL: &str =
    "Make that change in the model's own file, or to the entity, which is the part's parent.";

impl Reader<'_> {
    /// Returns the patch of the recorded entity `at`, but for its id, its parent and its transform, as the changes to
    /// the entity and those to its components.
    pub(super) fn changes(&mut self, at: usize) -> (Patch, Patch) {
        let (mut patch, mut components) = (Patch::new(), Patch::new());
        let (exported, node, name) = (self.was, self.now.entities[at].node, self.label(at));
        let Some(was) = exported.entity(&self.now.entities[at]) else {
            self.report_moved_parts(at);
            if self.editor.is_foreign {
                self.report_inexact(&name);
            }
            return (patch, components);
        };
        let entity = exported.baseline.scene.nodes[was.node].entity();
        let pairs = self.pair_parts(at, was);
        let only_mesh = pairs[1..].iter().copied().find(|(_, new)| self.fates[at].only_mesh == Some(*new));

        let is_own_copy = self.fates[at].is_copy && self.now.nodes[node].get("name").is_some();
        let is_renamed = self.now.nodes[node].get("name").is_some()
            && !same_name(&name_of(entity), &self.now.name(node), &self.names);
        let renamed_mesh = only_mesh
            .filter(|(old, new)| !exported.is_name_of(*old, &self.now.name(*new)))
            .map(|(_, new)| new);
        let named = self.fates[at]
            .named_after
            .or(is_renamed.then_some(node))
            .or(renamed_mesh)
            .or(is_own_copy.then_some(node));
        if let Some(named) = named {
            patch.insert("name".into(), json!(self.now.name(named)));
        }

        let are_meshes_hidden = self.are_meshes_hidden(&pairs[1..]);
        let is_now_hidden = is_hidden(self.now.nodes[node]) || are_meshes_hidden;
        if self.editor.keeps_visibility && is_now_hidden != (entity.visible() == Some(false)) {
            // An override must say that it is shown. An entity is by default.
            let is_said = is_now_hidden || was.inner.is_some();
            patch.insert("visible".into(), if is_said { json!(!is_now_hidden) } else { Value::Null });
        }

        let mut extras = properties_patch(exported.outline.nodes[was.node], self.now.nodes[node]);
        if !exported.baseline.is_vouched_for {
            extras.retain(|_, value| !value.is_null());
        }
        if let Some((old, new)) = only_mesh.filter(|_| exported.baseline.is_exact(was.node)) {
            let mut added = properties_patch(exported.outline.nodes[old], self.now.nodes[new]);
            if added.values().any(Value::is_null) {
                self.losses.add(
                    "custom properties that were deleted from a model's parts stay",
                    EDIT_THE_MODEL,
                    &name,
                );
            }
            added.retain(|_, value| !value.is_null());
            extras.append(&mut added);
        }
        nest(&mut components, "extras", extras);
        self.add_optics(entity, (was.node, node), &mut components);

        if self.fates[at].draws_nothing {
            let drawn = ["mesh", "appearance"]
                .into_iter()
                .filter(|kind| crate::scene::record::has_component(entity.value(), kind));
            components.extend(drawn.map(|kind| (kind.into(), Value::Null)));
        } else {
            components.append(&mut self.drawing_patch(at, was, &pairs));
            self.report_parts(at, was, &pairs, are_meshes_hidden);
        }
        if exported.outline.index(was.node, Content::Mesh).is_none()
            && self.now.index(node, Content::Mesh).is_some()
            && !self.fates[at].has_new_model
        {
            match exported.baseline.scene.nodes[was.node]
                .drawings
                .is_empty()
                .then(|| self.model_of(at))
                .flatten()
            {
                Some(asset) if exported.baseline.is_exact(was.node) => {
                    _ = components.insert("mesh".into(), json!({"asset": asset}))
                }
                _ => self.report_inexact(&name),
            }
        }
        for (old, new) in pairs {
            self.report_others(old, new, &name);
        }
        (patch, components)
    }

    /// The entity's own node and then each of its parts, as it was exported and as it is, if it is still there.
    fn pair_parts(&self, at: usize, was: &EntityNode<'_>) -> Vec<(usize, usize)> {
        let entity = &self.now.entities[at];
        // Of a part and its copies, the one that was not moved comes last, and wins.
        let mut parts = entity.parts.clone();
        parts.sort_by_key(|part| part.moved_from.is_none());
        let by_key = FxHashMap::from_iter(parts.iter().map(|part| (part.key, part.node)));
        let paired = was.parts.iter().filter_map(|part| Some((part.node, *by_key.get(&part.key)?)));
        [(was.node, entity.node)].into_iter().chain(paired).collect()
    }

    /// Whether all of a model's meshes were hidden, which hides its entity.
    fn are_meshes_hidden(&self, parts: &[(usize, usize)]) -> bool {
        let is_shown = |old: usize| {
            self.was.outline.index(old, Content::Mesh).is_some() && !is_hidden(self.was.outline.nodes[old])
        };
        let mut shown = parts.iter().filter(|(old, _)| is_shown(*old)).peekable();
        shown.peek().is_some() && shown.all(|(_, new)| is_hidden(self.now.nodes[*new]))
    }

    fn add_optics(&mut self, entity: Entity<'_>, (old, new): (usize, usize), components: &mut Patch) {
        for (kind, content) in [("light", Content::Light), ("camera", Content::Camera)] {
            let is_light = content == Content::Light;
            match (self.was.outline.content(old, content), self.now.content(new, content)) {
                (Some(sent), Some(now)) if is_light => {
                    let was = entity
                        .components()
                        .and_then(|all| all.light())
                        .map_or(sent, |light| light.value().into());
                    nest(components, kind, light_patch(was, sent, now, &self.editor));
                }
                (Some(sent), Some(now)) => nest(components, kind, camera_patch(sent, now, &self.editor)),
                (None, Some(now)) => {
                    let component = if is_light { light_component(now) } else { camera_component(now) };
                    components.extend(component.map(|component| (kind.into(), to_value(component.view()))));
                }
                (Some(_), None) if self.has_any(content) => {
                    let what = "these entities have lost a light or a camera there, and keep it here";
                    self.losses.add(
                        what,
                        "glTF has no area lights or panoramas. To delete one, delete its entity.",
                        &self.now.name(new),
                    );
                }
                _ => {}
            }
        }
    }

    /// Reports the parts that were moved, going by their records alone.
    fn report_moved_parts(&mut self, at: usize) {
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
    fn report_parts(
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
    fn report_others(&mut self, old: usize, new: usize, name: &str) {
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
            if holder != new && !was.joints.contains(&old) && is_moved() {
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
