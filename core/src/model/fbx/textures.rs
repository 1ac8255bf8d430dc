//! An FBX's textures as maps.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;
use glam::{DAffine2, DVec2};
use ufbx::{ShaderTextureType, TextureType, WrapMode};

use super::layers::{self, Layer};
use super::load::{is_from_blender, number};
use super::names::{file_name, name};
use crate::limits::Limits;
use crate::model::material::{Channel, Map, Placement};
use crate::model::{Sidecars, not_carried};
use crate::path::ProjectPath;
use crate::problem::Problem;

/// How deep layered textures may lie in each other.
const MAX_DEPTH: usize = 8;

/// From a mesh's coordinates to those of the texture's image.
pub(super) fn transform(scene: &ufbx::Scene, texture: &ufbx::Texture) -> DAffine2 {
    let vector = |name, default| {
        let value = texture.element.props.find_prop(name).map(|property| property.value_vec4);
        value.map_or([default; 3], |value| [value.x, value.y, value.z])
    };
    let pair = |name, default| DVec2::from_slice(&vector(name, default));
    let (mut scale, mut angle) = (pair("Scaling", 1.0), vector("Rotation", 0.0)[2]);
    // Blender writes the inverse of its mapping's scale and rotation, the latter in radians.
    (scale, angle) =
        if is_from_blender(scene) { (scale.recip(), -angle) } else { (scale, angle.to_radians()) };
    let about = |pivot, linear: DAffine2| {
        DAffine2::from_translation(pair(pivot, 0.0)) * linear * DAffine2::from_translation(-pair(pivot, 0.0))
    };
    let mut transform = DAffine2::from_translation(pair("Translation", 0.0))
        * about("TextureRotationPivot", DAffine2::from_angle(angle))
        * about("TextureScalingPivot", DAffine2::from_scale(scale));
    if number(&texture.element, "UVSwap").is_some_and(|flag| flag != 0.0) {
        transform = DAffine2::from_cols(DVec2::Y, DVec2::X, DVec2::ZERO) * transform;
    }
    if transform.is_finite() { transform } else { DAffine2::IDENTITY }
}

/// A map, and the name of the UV set that it is placed by.
#[derive(Clone)]
struct Resolved<'a> {
    map: Map,
    uv_set: &'a str,
}

/// Reads each file and flattens each layered texture once.
pub(super) struct Textures<'a> {
    scene: &'a ufbx::Scene,
    path: &'a ProjectPath,
    sidecars: &'a dyn Sidecars,
    limits: &'a Limits,
    files: BTreeMap<u32, Option<Bytes>>,
    /// By the texture's number.
    resolved: BTreeMap<u32, Option<Resolved<'a>>>,
    /// The bytes that flattening has gone through.
    flattened_bytes: u64,
    pub problems: Vec<Problem>,
}

impl<'a> Textures<'a> {
    pub fn new(
        scene: &'a ufbx::Scene,
        path: &'a ProjectPath,
        sidecars: &'a dyn Sidecars,
        limits: &'a Limits,
    ) -> Self {
        let (files, resolved) = (BTreeMap::new(), BTreeMap::new());
        Self { scene, path, sidecars, limits, files, resolved, flattened_bytes: 0, problems: Vec::new() }
    }

    /// Returns a texture as a map for a mesh that has the UV sets `uv_sets`.
    pub fn map(&mut self, texture: &'a ufbx::Texture, uv_sets: &[&str]) -> Option<Map> {
        let Resolved { mut map, uv_set } = self.resolve(texture, 0)?;
        map.placement.uv_set = uv_sets.iter().position(|name| *name == uv_set).unwrap_or(0);
        Some(map)
    }

    /// The names of the files that `material` has in a slot, and that no map was made of.
    pub fn unread(&self, material: &ufbx::Material) -> BTreeSet<String> {
        let textures = material.textures.iter().flat_map(|slot| slot.texture.file_textures.iter());
        let files = textures.filter_map(|texture| self.scene.texture_files.get(texture.file_index as usize));
        files
            .filter(|file| !self.files.contains_key(&file.index))
            .map(|file| file_name!(file).into_owned())
            .collect()
    }

    fn resolve(&mut self, texture: &'a ufbx::Texture, depth: usize) -> Option<Resolved<'a>> {
        if let Some(known) = self.resolved.get(&texture.element.typed_id) {
            return known.clone();
        }
        // This ends a circle of textures.
        self.resolved.insert(texture.element.typed_id, None);
        let resolved = match texture.type_ {
            TextureType::File => self.file(texture),
            TextureType::Layered if depth < MAX_DEPTH => self.layered(texture, depth),
            _ => self.computed(texture),
        };
        self.resolved.insert(texture.element.typed_id, resolved.clone());
        resolved
    }

    fn file(&mut self, texture: &'a ufbx::Texture) -> Option<Resolved<'a>> {
        let file = self.scene.texture_files.get(texture.file_index as usize)?;
        let name = file_name!(file);
        let bytes = self.files.entry(file.index).or_insert_with(|| {
            if !file.content.is_empty() {
                return Some(Bytes::copy_from_slice(&file.content));
            }
            let fetched = self.sidecars.fetch(self.path, &name, &mut self.problems);
            fetched.map(|(_, bytes)| bytes).map_err(|problem| self.problems.push(problem)).ok()
        });
        let clamp = [texture.wrap_u, texture.wrap_v].map(|mode| mode == WrapMode::Clamp);
        let placement = Placement { uv_set: 0, transform: transform(self.scene, texture), clamp };
        Some(Resolved { map: Map { placement, ..Map::new(&name, bytes.clone()?) }, uv_set: &texture.uv_set })
    }

    /// A node of a shader graph stands for the first image that goes into it.
    fn computed(&mut self, texture: &'a ufbx::Texture) -> Option<Resolved<'a>> {
        let shader = texture.shader.as_deref();
        let output = shader.filter(|shader| shader.type_ == ShaderTextureType::SelectOutput);
        let source =
            output.and_then(|shader| shader.inputs.iter().find_map(|input| input.texture.as_deref()));
        let only_reads = source.is_some_and(|source| source.type_ == TextureType::File)
            || shader.is_some_and(|shader| shader.shader_name.to_lowercase().contains("bump"));
        let image = texture.file_textures.first();
        if !only_reads {
            let result = if image.is_some() { "its first image is used as it is" } else { "it is left out" };
            let message =
                format!("the texture `{}` is computed by a shader, so {result}", name(&texture.element));
            self.problems.push(not_carried(message, "Bake it into an image."));
        }
        let mut resolved = self.file(image?)?;
        // The outputs of 3ds Max's bitmap nodes are the colour, and then each channel.
        let channels = [Channel::Luminance, Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
        let index =
            output.filter(|_| only_reads).and_then(|shader| shader.main_texture_output_index.try_into().ok());
        resolved.map.channel = channels.get(index.unwrap_or(0usize)).copied().unwrap_or(Channel::Luminance);
        Some(resolved)
    }

    fn layered(&mut self, texture: &'a ufbx::Texture, depth: usize) -> Option<Resolved<'a>> {
        let (name, mut layers, mut uv_set) = (name(&texture.element), Vec::new(), None);
        for layer in &texture.layers {
            let Some(resolved) = self.resolve(&layer.texture, depth + 1) else { continue };
            let own_set = if resolved.uv_set == "default" { "" } else { resolved.uv_set };
            let first_set = *uv_set.get_or_insert(own_set);
            if own_set == first_set || own_set.is_empty() || first_set.is_empty() {
                layers.push(Layer { map: resolved.map, mode: layer.blend_mode, opacity: layer.alpha });
            } else {
                let message = format!(
                    "the layer `{}` of `{name}` has another UV set, and is left out",
                    resolved.map.name
                );
                self.problems.push(not_carried(message, "Bake the layers into one image."));
            }
        }
        let bottom = layers.first()?.map.clone();
        let map = match layers.len() {
            1 => bottom,
            _ => layers::flatten(&name, &layers, &mut self.flattened_bytes, self.limits).unwrap_or_else(
                |cause| {
                    let message = format!("only the bottom layer of `{name}` is kept: {}", cause.message);
                    self.problems.push(not_carried(message, &cause.hint));
                    bottom
                },
            ),
        };
        Some(Resolved { map, uv_set: uv_set? })
    }
}
