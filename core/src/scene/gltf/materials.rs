//! A scene's own materials in glTF.

use std::collections::BTreeMap;

use super::builder::SceneBuilder;
use crate::document::AlphaMode;
use crate::gltf::material::{EMISSIVE, PbrMaterial, SLOTS};
use crate::gltf::{Image, List, object};
use crate::model::pixels;
use crate::path::ProjectPath;
use crate::problem::{Problem, Severity};
use crate::scene::resolved::FlatMaterial;
use crate::scene::sources::Sources;

/// The values that glTF has a place for.
const VALUES: [&str; 7] =
    ["baseColor", "metallic", "roughness", "emissive", "alphaMode", "alphaCutoff", "doubleSided"];
const EXPORT_INSTEAD: &str = "To ship the material as it is, export the project.";

/// Adds each material to the set of `output`, and their textures to its document.
pub(super) fn add_materials(materials: &[FlatMaterial], sources: Sources<'_>, output: &mut SceneBuilder) {
    let mut known = BTreeMap::new();
    for material in materials {
        let (values, name) = (material.values(), &material.name);
        let textures = SLOTS.map(|slot| {
            let path = material.textures.get(slot)?;
            *known.entry(path).or_insert_with(|| {
                let texture = add_texture(path, sources, output);
                texture
                    .map_err(|problem| output.problems.push(problem.in_file(path).as_a(Severity::Warning)))
                    .ok()
            })
        });
        for slot in material.textures.keys().filter(|slot| !SLOTS.contains(&slot.as_str())) {
            output.losses.add(&format!("glTF has no texture slot `{slot}`"), EXPORT_INSTEAD, name);
        }
        if material.shader.is_some() {
            let what = "custom shaders are left out, so these materials keep only their values";
            output.losses.add(what, EXPORT_INSTEAD, name);
        } else if values.value().members().any(|(key, _)| !VALUES.contains(&&*key)) {
            output.losses.add("these materials have values that glTF has no place for", EXPORT_INSTEAD, name);
        }
        output.materials.push(PbrMaterial {
            name: Some(name.clone()).filter(|name| !name.is_empty()),
            base_color: values.base_color().map_or([1.0; 4], |color| color.0),
            metallic: values.metallic().unwrap_or(1.0),
            roughness: values.roughness().unwrap_or(1.0),
            // glTF multiplies an emissive texture by a colour whose default is black.
            emissive: values.emissive().unwrap_or(if textures[EMISSIVE].is_some() {
                [1.0; 3]
            } else {
                [0.0; 3]
            }),
            alpha_mode: values.alpha_mode().unwrap_or(AlphaMode::Opaque),
            alpha_cutoff: values.alpha_cutoff(),
            double_sided: values.double_sided() == Some(true),
            unlit: material.engine_shader.as_deref() == Some("unlit"),
            textures,
        });
    }
}

fn add_texture(
    path: &ProjectPath,
    sources: Sources<'_>,
    output: &mut SceneBuilder,
) -> Result<usize, Problem> {
    let bytes = sources.bytes(path)?;
    let (image, extension) = match Image::new(bytes.clone(), None) {
        Some(image) if image.mime == "image/webp" => (image, Some("EXT_texture_webp")),
        Some(image) if image.mime == "image/avif" => (image, Some("EXT_texture_avif")),
        _ => (pixels::to_png_or_jpeg(bytes, sources.limits())?, None),
    };
    let mut texture = object! { "source": output.image(image, object! { "name": path.name() }) };
    if let Some(name) = extension {
        output.required.insert(name.into());
        texture = object! { "extensions": object! { name: texture } };
    }
    Ok(output.gltf.push(List::Textures, texture))
}
