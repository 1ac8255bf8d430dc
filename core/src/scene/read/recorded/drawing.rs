//! Changes to what an entity draws: its meshes and their materials.

use std::collections::BTreeSet;

use glam::DMat4;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::geometry::{Likeness, MaterialPairs, Surface};
use super::materials::{Difference, KnownImages, Material};
use super::names::{same_stem, unnumbered};
use super::outline::{Content, EntityNode, INSTANCING, Outline};
use super::patch::{Patch, between, nest, properties_patch, to_value};
use super::reader::{Reader, entity_of};
use crate::gltf::JsonRef;
use crate::scene::Drawing;
use crate::scene::record::NodeRecord;

const EDIT_THE_SOURCE: &str = "Make that change in the model's own file.";

/// Comparisons that have been made, since placements share meshes and materials.
#[derive(Default)]
pub(super) struct Comparisons {
    /// `None` where a mesh could not be read.
    meshes: FxHashMap<(usize, Option<usize>), Option<Likeness>>,
    materials: FxHashMap<[Option<usize>; 2], Difference>,
    images: KnownImages,
    /// By its name, each material that an entity of the document is given: its index, and that entity's component.
    given: Option<FxHashMap<String, (Option<usize>, Patch)>>,
}

fn materials_of(mesh: Option<JsonRef<'_>>) -> impl Iterator<Item = Option<usize>> {
    mesh.into_iter().flat_map(|mesh| mesh.list("primitives")).map(|primitive| primitive.index("material"))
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
        let (mut is_edited, mut materials) = (false, MaterialPairs::new());
        for &(old, new) in
            pairs.iter().filter(|(old, _)| self.was.outline.index(*old, Content::Mesh).is_some())
        {
            match self.compare_meshes(old, new) {
                Some(Likeness::Same(pairs)) => materials.extend(pairs),
                Some(Likeness::Stripped(pairs)) => {
                    let what = "these entities have lost texture coordinates or shape keys there, and keep them here";
                    self.losses.add(
                        what,
                        "Export with UVs and Shape Keys on, or make that change in the model's own file.",
                        &name,
                    );
                    materials.extend(pairs);
                }
                Some(Likeness::Edited) => {
                    is_edited = true;
                    let first = materials_of(self.was.outline.content(old, Content::Mesh)).next().flatten();
                    materials.extend(
                        materials_of(self.now.content(new, Content::Mesh)).map(|material| [first, material]),
                    );
                }
                None if self.editor.is_foreign => {
                    let what = "the meshes of these entities can't be read there or here, so any edit of them is left out";
                    self.losses.add(what, "Export without compression.", &name);
                }
                None => {}
            }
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
            nest(&mut patch, "mesh", between(&component(entity, "mesh"), &mesh));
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
            (_, own) if has_component && !(own.in_textures && is_another) => {
                (own, component(entity, "material"))
            }
            (_, own) if material.is_plain() && (has_component || !own.values.is_empty()) => {
                let values = material.values_from(Material::new(self.now.gltf, None));
                let component = Patch::from_iter([("overrides".into(), json!({"values": {}}))]);
                (Difference { values, ..Difference::default() }, component)
            }
            _ => return None,
        };
        for (key, value) in difference.values {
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

    /// Compares the meshes of an exported node and of what became of it.
    fn compare_meshes(&mut self, old: usize, new: usize) -> Option<Likeness> {
        let (was, now) = (&self.was.outline, &self.now);
        let key = (was.index(old, Content::Mesh)?, now.index(new, Content::Mesh));
        let is_skinned = was.nodes[old].get("skin").is_some();
        // Blender gives such a mesh to nodes of its own making.
        if key.1.is_none() && (is_skinned || was.nodes[old].extension(INSTANCING).is_some()) {
            return Some(Likeness::Same(MaterialPairs::new()));
        }
        if let Some(known) = self.comparisons.meshes.get(&key).filter(|_| !is_skinned) {
            return known.clone();
        }
        let compare = || {
            let exported =
                Surface::read(was.gltf, was.content(old, Content::Mesh)?, DMat4::IDENTITY, self.limits)?;
            let Some(mesh) = now.content(new, Content::Mesh) else {
                return Some(if exported.is_empty() {
                    Likeness::Same(MaterialPairs::new())
                } else {
                    Likeness::Edited
                });
            };
            let read = |matrix| Surface::read(now.gltf, mesh, matrix, self.limits);
            match exported.compare(&self.is_readable.then(|| read(DMat4::IDENTITY))??, 0.0) {
                // Blender writes a skinned mesh where it is in the world. Relative to a joint it is the same.
                Likeness::Edited if is_skinned => {
                    let (joint, before) = was.bind_matrices(old).into_iter().next()?;
                    let key = |outline: &Outline<'_>, node| outline.record(node).and_then(NodeRecord::part);
                    let is_it = |other: usize| {
                        key(now, other)
                            .map_or(now.name(other) == was.name(joint), |part| key(was, joint) == Some(part))
                    };
                    let (_, after) = now.bind_matrices(new).into_iter().find(|(other, _)| is_it(*other))?;
                    let exported =
                        Surface::read(was.gltf, was.content(old, Content::Mesh)?, before, self.limits)?;
                    Some(
                        exported.compare(
                            &read(after)?,
                            1e-4 * before.x_axis.length() + 4e-6 * after.w_axis.length(),
                        ),
                    )
                }
                likeness => Some(likeness),
            }
        };
        let likeness = compare();
        self.comparisons.meshes.insert(key, likeness.clone());
        likeness
    }
}
