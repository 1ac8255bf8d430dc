//! Changes to what an entity draws: its meshes and their materials.

use std::collections::BTreeSet;

use glam::DMat4;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::geometry::MaterialPairs;
use super::materials::{Difference, KnownImages, Material};
use super::meshes::materials_of;
use super::names::{same_stem, unnumbered};
use super::outline::{Content, EntityNode};
use super::patch::{Patch, between, nest, properties_patch, to_value};
use super::reader::{Reader, entity_of};
use crate::gltf::JsonRef;
use crate::scene::Drawing;

/// The members of a `mesh` component that say what is drawn. Any other is somebody's own, and stays.
const MESH_MEMBERS: [&str; 5] = ["asset", "node", "mesh", "shape", "size"];
const EDIT_THE_SOURCE: &str = "Make that change in the model's own file.";

/// Comparisons that have been made, since placements share materials.
#[derive(Default)]
pub(super) struct Comparisons {
    materials: FxHashMap<[Option<usize>; 2], Difference>,
    images: KnownImages,
    /// By its name, each material that an entity of the document is given: its index, and that entity's component.
    given: Option<FxHashMap<String, (Option<usize>, Patch)>>,
}

fn component(entity: JsonRef<'_>, name: &str) -> Patch {
    let component = entity.get("components").and_then(|all| all.get(name));
    component.and_then(|component| to_value(component).as_object().cloned()).unwrap_or_default()
}

impl Reader<'_> {
    /// Returns the components that must change for the entity `at` to draw what it does there. `pairs` are its exported
    /// nodes and what became of each.
    pub(super) fn drawing_patch(
        &mut self,
        at: usize,
        was: &EntityNode<'_>,
        pairs: &[(usize, usize)],
    ) -> Patch {
        let name = self.label(at);
        let (is_edited, mut materials) = self.compare_all_meshes(pairs, &name);
        // Blender shows grey plastic for no material, and glTF white metal. So neither is what the artist asked for.
        let is_bared = |[old, new]: &[Option<usize>; 2]| old.is_some() && new.is_none();
        let keeps_material = !is_edited || self.was.baseline.scene.nodes[was.node].material.is_some();
        if keeps_material && materials.iter().any(is_bared) {
            let what = "these entities have lost a material there, and keep it here";
            self.losses.add(what, "Give each face a material, and export with Materials on.", &name);
            materials.retain(|pair| !is_bared(pair));
        }
        for pair in &materials {
            let [old, new] = [(self.was.outline.gltf, pair[0]), (self.now.gltf, pair[1])]
                .map(|(gltf, index)| Material::new(gltf, index).json);
            if !self.is_another_material(*pair) && !properties_patch(old, new).is_empty() {
                self.losses.add(
                    "custom properties of materials are left out",
                    "Put them on the object.",
                    &name,
                );
            }
        }
        let differences = Vec::from_iter(materials.iter().map(|pair| self.compare_materials(*pair)));
        let is_restyled =
            differences.iter().any(|found| !found.values.is_empty() || found.in_textures || found.in_layers);
        let is_reassigned = materials.iter().any(|pair| self.is_another_material(*pair));
        if !is_edited && !is_restyled && !is_reassigned {
            return Patch::new();
        }
        if !self.was.baseline.is_exact(was.node) {
            self.report_inexact(&name);
            return Patch::new();
        }

        let node = &self.was.baseline.scene.nodes[was.node];
        let entity = JsonRef::from(node.entity().value());
        let has_component = node.material.is_some();
        let mut patch = Patch::new();
        let is_dressed = node.summary.appearance || node.summary.terrain;
        let as_component = (has_component || !is_dressed && !is_edited)
            .then(|| self.material_component(entity, has_component, &materials))
            .flatten();
        let is_revalued = differences.iter().any(|found| !found.values.is_empty());
        let needs_model = is_edited
            || as_component.is_none() && (is_revalued || is_reassigned && is_restyled || has_component);
        let can_have_model = matches!(node.drawings[..], [Drawing::Model { .. } | Drawing::Shape { .. }])
            && (is_edited || !is_dressed)
            && self.was.is_rigid(was);
        let asset = (needs_model && can_have_model).then(|| self.model_of(at)).flatten();
        if let Some(asset) = &asset {
            let mesh = Patch::from_iter([("asset".into(), json!(asset))]);
            let mut drawn = component(entity, "mesh");
            drawn.retain(|member, _| MESH_MEMBERS.contains(&&**member));
            nest(&mut patch, "mesh", between(&drawn, &mesh));
            self.report_loose(pairs, &name);
            if differences.iter().any(|found| found.is_texture_dropped) {
                let what = "Blender exports no texture of an unlit material with an alpha cutoff of 0, so these entities' new models lack it";
                self.losses.add(what, "Use the Scenekeep extension, or make the material opaque.", &name);
            }
            if node.summary.appearance {
                patch.insert("appearance".into(), Value::Null);
                let what = "these entities have edited meshes, which bring their materials along in place of an appearance";
                self.losses.add(what, "To keep the appearance, make the new file its model.", &name);
            }
            if has_component && as_component.is_none() {
                patch.insert("material".into(), Value::Null);
            }
            self.fates[at].has_new_model = true;
        } else if is_edited {
            let what = "edits of a terrain, or of a model that has a skin, animation, lights or no faces left, are left out";
            self.losses.add(what, EDIT_THE_SOURCE, &name);
        } else if needs_model {
            let what = "changes to the materials of an appearance, a terrain, or a model that has a skin, animation or lights, are left out";
            self.losses.add(what, "Make that change in the file that has the material.", &name);
        }
        let is_partly_said = match as_component {
            Some((material, is_whole)) => {
                nest(&mut patch, "material", between(&component(entity, "material"), &material));
                !is_whole
            }
            None => !needs_model && is_restyled,
        };
        if is_partly_said {
            let what =
                "changes to these entities' textures, or to a coat, transmission or the like, are left out";
            self.losses.add(
                what,
                "Make that change in the image's, the material's or the model's own file.",
                &name,
            );
        }
        patch
    }

    /// Returns the model of all the meshes that the entity `at` has now.
    pub(super) fn model_of(&mut self, at: usize) -> Option<String> {
        let entity = &self.now.entities[at];
        let nodes = [(entity.node, DMat4::IDENTITY)]
            .into_iter()
            .chain(entity.parts.iter().map(|part| (part.node, part.matrix)));
        let meshes = Vec::from_iter(
            nodes.filter_map(|(node, matrix)| Some((self.now.index(node, Content::Mesh)?, matrix))),
        );
        let id = entity.record.and_then(|record| record.inner().or_else(|| entity_of(record).id()));
        if meshes.is_empty() || !self.is_readable { None } else { self.files.model(&meshes, id.as_deref()) }
    }

    /// The `material` component that gives an entity the one material that it has there, and whether it says all of it.
    fn material_component(
        &mut self,
        entity: JsonRef<'_>,
        has_component: bool,
        pairs: &MaterialPairs,
    ) -> Option<(Patch, bool)> {
        let &[old, new] =
            pairs.first().filter(|_| BTreeSet::from_iter(pairs.iter().map(|[_, new]| new)).len() == 1)?;
        let material = Material::new(self.now.gltf, new);
        let is_another = self.is_another_material([old, new]);
        let given = self.given_material(&material.name()).filter(|_| is_another);
        let given = given.map(|(index, component)| (self.compare_materials([index, new]), component));
        let (difference, mut component) = match (given, self.compare_materials([old, new])) {
            (Some(given), _) if !given.0.in_textures => given,
            // Overrides can make one material of another only if both have the same textures and layers.
            (_, own) if has_component && !(is_another && (own.in_textures || own.in_layers)) => {
                (own, component(entity, "material"))
            }
            (_, own) if material.is_plain() && (has_component || !own.values.is_empty()) => {
                let values = material.values_from(Material::new(self.now.gltf, None));
                let component = Patch::from_iter([("overrides".into(), json!({"values": {}}))]);
                (Difference { values, ..Difference::default() }, component)
            }
            _ => return None,
        };
        for (key, value) in
            difference.values.into_iter().filter(|(key, _)| !difference.factors.contains(&&**key))
        {
            let overrides = component.entry("overrides").or_insert_with(|| json!({})).as_object_mut()?;
            overrides.entry("values").or_insert_with(|| json!({})).as_object_mut()?.insert(key, value);
        }
        Some((component, !difference.in_textures && !difference.in_layers))
    }

    /// Whether a material is not the exported one or a copy of it, going by its name.
    fn is_another_material(&self, [old, new]: [Option<usize>; 2]) -> bool {
        let (old, new) =
            (Material::new(self.was.outline.gltf, old).name(), Material::new(self.now.gltf, new).name());
        let is_stand_in =
            old.is_empty() && (new.starts_with("Material_") || new.starts_with("DefaultMaterial"));
        !same_stem(&old, &new) && !is_stand_in
    }

    fn given_material(&mut self, name: &str) -> Option<(Option<usize>, Patch)> {
        let was = self.was;
        let given = self.comparisons.given.get_or_insert_with(|| {
            let mut given = FxHashMap::<String, (Option<usize>, Patch)>::default();
            for entity in was.outline.entities.iter().filter(|entity| entity.inner.is_none()) {
                let Some(node) =
                    was.baseline.scene.nodes.get(entity.node).filter(|node| node.material.is_some())
                else {
                    continue;
                };
                let nodes = [entity.node].into_iter().chain(entity.parts.iter().map(|part| part.node));
                let Some(index) =
                    nodes.flat_map(|node| materials_of(was.outline.content(node, Content::Mesh))).next()
                else {
                    continue;
                };
                let (name, component) = (
                    Material::new(was.outline.gltf, index).name(),
                    component(node.entity().value().into(), "material"),
                );
                if !name.is_empty() && given.get(&name).is_none_or(|(_, known)| known.len() > component.len())
                {
                    given.insert(name, (index, component));
                }
            }
            given
        });
        given.get(name).or_else(|| given.get(unnumbered(name))).cloned()
    }

    fn compare_materials(&mut self, pair @ [old, new]: [Option<usize>; 2]) -> Difference {
        let (old, new) = (Material::new(self.was.outline.gltf, old), Material::new(self.now.gltf, new));
        let Comparisons { materials, images, .. } = &mut self.comparisons;
        materials.entry(pair).or_insert_with(|| new.difference_from(old, images, self.limits)).clone()
    }
}
