//! The changes to one entity, as a patch.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::super::third_party::{camera_component, light_component};
use super::editor::is_hidden;
use super::names::same_name;
use super::optics::{camera_patch, light_patch};
use super::outline::{Content, EntityNode};
use super::patch::{Patch, nest, properties_patch, to_value};
use super::reader::{Reader, name_of};
use super::reports::EDIT_THE_MODEL;
use crate::document::Entity;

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
            let is_exact = exported.baseline.is_exact(was.node);
            let drew_nothing = is_exact && exported.baseline.scene.nodes[was.node].drawings.is_empty();
            match drew_nothing.then(|| self.model_of(at)).flatten() {
                Some(asset) => _ = components.insert("mesh".into(), json!({"asset": asset})),
                None if is_exact || self.editor.is_foreign => self.report_inexact(&name),
                None => {}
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
}
