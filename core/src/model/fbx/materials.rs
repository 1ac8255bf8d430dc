//! An FBX's materials, added to the model as meshes ask for them.

use std::collections::{BTreeMap, BTreeSet};

use super::extras::extras;
use super::load::number;
use super::shading::{describe, is_pbr};
use super::textures::Textures;
use crate::gltf::{JsonBuf, List};
use crate::limits::Limits;
use crate::model::builder::ModelBuilder;
use crate::model::not_carried;

/// A material in the builder.
#[derive(Clone, Copy)]
pub(super) struct Added {
    pub number: usize,
    pub needs_tangents: bool,
}

pub(super) struct Materials<'a> {
    scene: &'a ufbx::Scene,
    textures: Textures<'a>,
    limits: &'a Limits,
    /// By the material, and by where a mesh has the UV set that each of its textures names.
    added: BTreeMap<(u32, Vec<usize>), Added>,
}

/// 3ds Max's glTF Material says what its alpha is for, where any other leaves that to the pixels.
fn set_stated_alpha_mode(material: &ufbx::Material, json: &mut JsonBuf) {
    let mode = match number(&material.element, "3dsMax|main|alphaMode") {
        Some(1.0) => "OPAQUE",
        Some(2.0) => "MASK",
        Some(3.0) => "BLEND",
        _ => return,
    };
    let cutoff = number(&material.element, "3dsMax|main|alphaCutoff").filter(|_| mode == "MASK");
    json.set("alphaMode", mode);
    json.set("alphaCutoff", cutoff.map(|cutoff| cutoff.clamp(0.0, 1.0) as f32));
}

impl<'a> Materials<'a> {
    pub fn new(scene: &'a ufbx::Scene, textures: Textures<'a>, limits: &'a Limits) -> Self {
        Self { scene, textures, limits, added: BTreeMap::new() }
    }

    /// Returns `material` as `mesh` has it.
    pub fn add(
        &mut self,
        material: &'a ufbx::Material,
        mesh: &ufbx::Mesh,
        builder: &mut ModelBuilder,
    ) -> Added {
        let uv_sets: Vec<&str> = mesh.uv_sets.iter().map(|set| &*set.name).collect();
        let textures = material.textures.iter().flat_map(|slot| slot.texture.file_textures.iter());
        let places =
            textures.map(|texture| uv_sets.iter().position(|name| texture.uv_set == *name).unwrap_or(0));
        *self.added.entry((material.element.typed_id, places.collect())).or_insert_with(|| {
            let source = describe(self.scene, material, &mut |texture| self.textures.map(texture, &uv_sets));
            Added {
                needs_tangents: source.normal.is_some() || source.is_anisotropic(),
                number: builder.add_material(source, self.limits),
            }
        })
    }

    /// Completes the materials, and returns the indices that each of the FBX's has in the glTF.
    pub fn finish(mut self, builder: &mut ModelBuilder) -> BTreeMap<u32, Vec<usize>> {
        let (mut indices, mut unread) = (BTreeMap::<_, Vec<_>>::new(), BTreeSet::new());
        for ((id, _), added) in &self.added {
            let material = &self.scene.materials[*id as usize];
            unread.append(&mut self.textures.unread(material));
            for index in builder.material_indices(added.number) {
                let json = &mut builder.gltf.items_mut(List::Materials)[index];
                set_stated_alpha_mode(material, json);
                // Some exporters mark all of a PBR shader's parameters as the user's.
                if !is_pbr(material) {
                    json.set("extras", extras(&material.element));
                }
                indices.entry(*id).or_default().push(index);
            }
        }
        builder.problems.append(&mut self.textures.problems);
        if !unread.is_empty() {
            let names: Vec<_> = unread.iter().map(|name| format!("`{name}`")).collect();
            let message =
                format!("these textures have no slot in glTF, and are left out: {}", names.join(", "));
            builder.problems.push(not_carried(message, "Bake them into the colour or normal map."));
        }
        indices
    }
}
