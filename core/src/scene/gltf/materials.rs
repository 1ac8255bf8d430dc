//! A scene's own materials in glTF.

use std::collections::BTreeMap;

use super::assembly::Assembly;
use crate::document::AlphaMode;
use crate::json::quote;
use crate::model::gltf::links::List;
use crate::model::picture::Picture;
use crate::model::surface::{SLOTS, Surface};
use crate::path::ProjectPath;
use crate::problem::{Problem, Severity};
use crate::scene::FlatMaterial;
use crate::scene::sources::Sources;

const VALUES: [&str; 7] =
    ["baseColor", "metallic", "roughness", "emissive", "alphaMode", "alphaCutoff", "doubleSided"];
const STAYS: &str = "To ship the material as it is, use `export`.";

impl Assembly {
    /// Makes a surface of each material, with its textures.
    pub fn add_surfaces(&mut self, materials: &[FlatMaterial], sources: Sources<'_>) {
        let mut known = BTreeMap::new();
        for material in materials {
            let (values, name) = (material.values(), &material.name);
            let textures = SLOTS.map(|slot| {
                let path = material.textures.get(slot)?;
                *known.entry(path).or_insert_with(|| {
                    let texture = self.texture(path, sources);
                    texture.map_err(|it| self.problems.push(it.in_file(path).as_a(Severity::Warning))).ok()
                })
            });
            for slot in material.textures.keys().filter(|slot| !SLOTS.contains(&slot.as_str())) {
                self.losses.add(&format!("glTF has no texture slot `{slot}`"), STAYS, name);
            }
            if material.shader.is_some() {
                self.losses.add(
                    "custom shaders are left out, so these materials keep only their values",
                    STAYS,
                    name,
                );
            } else if values.value().members().any(|(key, _)| !VALUES.contains(&&*key)) {
                self.losses.add("these materials have values that glTF has no place for", STAYS, name);
            }
            self.surfaces.push(Surface {
                name: Some(name.clone()).filter(|name| !name.is_empty()),
                base_color: values.base_color().map_or([1.0; 4], |it| it.0),
                metallic: values.metallic().unwrap_or(1.0),
                roughness: values.roughness().unwrap_or(1.0),
                // glTF multiplies an emissive texture by a colour whose default is black.
                emissive: values.emissive().unwrap_or([f64::from(u8::from(textures[4].is_some())); 3]),
                alpha_mode: values.alpha_mode().unwrap_or(AlphaMode::Opaque),
                alpha_cutoff: values.alpha_cutoff(),
                double_sided: values.double_sided() == Some(true),
                unlit: material.engine_shader.as_deref() == Some("unlit"),
                textures,
                ..Surface::default()
            });
        }
    }

    fn texture(&mut self, path: &ProjectPath, sources: Sources<'_>) -> Result<usize, Problem> {
        let bytes = sources.bytes(path)?;
        let special = Picture::new(bytes.clone(), None).and_then(|picture| match &*picture.mime {
            "image/webp" => Some((picture, Some("EXT_texture_webp"))),
            "image/avif" => Some((picture, Some("EXT_texture_avif"))),
            _ => None,
        });
        let (picture, extension) =
            special.map_or_else(|| Picture::plain(bytes, sources.limits()).map(|it| (it, None)), Ok)?;
        let image = self.image(&picture, format!(r#"{{"name":{}}}"#, quote(path.name())), false);
        let source = format!(r#"{{"source":{image}}}"#);
        self.required.extend(extension.map(String::from));
        Ok(self.push(
            List::Textures,
            extension.map_or(source.clone(), |name| format!(r#"{{"extensions":{{"{name}":{source}}}}}"#)),
        ))
    }

    /// The index of a scene's material, for a primitive of the mesh `name` that has these attributes or lacks them.
    pub fn material(
        &mut self,
        surface: usize,
        has_coordinates: bool,
        has_normals: bool,
        name: &str,
    ) -> usize {
        let fitted = self.surfaces[surface].fitted(has_coordinates, has_normals);
        if fitted.textures != self.surfaces[surface].textures {
            let what = "textures are left off meshes that have no texture coordinates or normals";
            self.losses.add(what, "Export the model with both.", name);
        }
        let key = (surface, fitted.textures);
        self.materials.get(&key).copied().unwrap_or_else(|| {
            let text = fitted.to_json(|name| _ = self.used.insert(name.into()));
            let index = self.push(List::Materials, text);
            *self.materials.entry(key).or_insert(index)
        })
    }
}
