//! FBX's many shading models, as ufbx maps them to metal and roughness.

use std::collections::BTreeSet;

use bytes::Bytes;
use ufbx::MaterialMap;

use super::load::name_of;
use crate::document::AlphaMode;
use crate::gltf::material::{BASE_COLOR, EMISSIVE, NORMAL, OCCLUSION, PbrMaterial};
use crate::limits::Limits;
use crate::model::builder::ModelBuilder;
use crate::model::{Sidecars, not_carried};
use crate::path::ProjectPath;

fn scalar(map: &MaterialMap, otherwise: f64) -> f64 {
    if map.has_value { map.value_vec4.x } else { otherwise }
}

fn color(map: &MaterialMap, factor: &MaterialMap, otherwise: f64) -> [f64; 3] {
    let ufbx::Vec4 { x, y, z, .. } = map.value_vec4;
    if map.has_value { [x, y, z] } else { [otherwise; 3] }.map(|channel| channel * scalar(factor, 1.0))
}

/// Adds each material to `builder`, in order.
pub(super) fn read(
    scene: &ufbx::Scene,
    path: &ProjectPath,
    sidecars: &dyn Sidecars,
    limits: &Limits,
    builder: &mut ModelBuilder,
) {
    let mut carried = BTreeSet::new();
    for material in &scene.materials {
        let maps = &material.pbr;
        let ([red, green, blue], alpha) =
            (color(&maps.base_color, &maps.base_factor, 1.0), scalar(&maps.opacity, 1.0));
        let mut pbr = PbrMaterial {
            name: Some(material.element.name.to_string()),
            base_color: [red, green, blue, alpha],
            metallic: scalar(&maps.metalness, 0.0),
            roughness: scalar(&maps.roughness, 1.0),
            emissive: color(&maps.emission_color, &maps.emission_factor, 0.0),
            alpha_mode: if alpha < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
            ..PbrMaterial::default()
        };
        for (slot, map) in [
            (BASE_COLOR, &maps.base_color),
            (NORMAL, &maps.normal_map),
            (OCCLUSION, &maps.ambient_occlusion),
            (EMISSIVE, &maps.emission_color),
        ] {
            let Some(texture) = map.texture.as_ref().and_then(|texture| texture.file_textures.first()) else {
                continue;
            };
            let Some(file) = scene.texture_files.get(texture.file_index as usize) else { continue };
            carried.insert(file.index);
            let name = name_of(&file.relative_filename, &file.absolute_filename);
            let bytes = match &*file.content {
                [] => sidecars.fetch(path, name, &mut builder.problems).map(|(_, bytes)| bytes),
                content => Ok(Bytes::copy_from_slice(content)),
            };
            match bytes {
                Ok(bytes) => pbr.textures[slot] = builder.texture(name, bytes, limits),
                Err(problem) => builder.problems.push(problem),
            }
            let ufbx::Transform { translation: offset, scale, .. } = texture.uv_transform;
            let transform = [[offset.x, 1.0 - offset.y - scale.y], [scale.x, scale.y]];
            let is_transformed =
                texture.has_uv_transform && transform.as_flattened().iter().all(|number| number.is_finite());
            pbr.texture_transforms[slot] = is_transformed.then_some(transform);
        }
        // In FBX a texture takes the colour's place, and in glTF it is multiplied by it.
        if pbr.textures[BASE_COLOR].is_some() {
            pbr.base_color = [1.0, 1.0, 1.0, alpha];
        }
        if pbr.textures[EMISSIVE].is_some() {
            pbr.emissive = [scalar(&maps.emission_factor, 1.0); 3];
        }
        builder.materials.push(pbr);
    }
    let lost = scene.texture_files.iter().filter(|file| !carried.contains(&file.index));
    let lost: Vec<_> =
        lost.map(|file| format!("`{}`", name_of(&file.relative_filename, &file.absolute_filename))).collect();
    if !lost.is_empty() {
        let message = format!("these textures have no slot in glTF, and are left out: {}", lost.join(", "));
        builder.problems.push(not_carried(message, "Bake them into the colour or normal map."));
    }
}
