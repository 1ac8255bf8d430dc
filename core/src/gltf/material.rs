//! Making materials from the values of a world's material, an MTL or an FBX.

use rustc_hash::FxHashMap;

use super::document::Document;
use super::json::{JsonBuf, object};
use super::list::List;
use crate::document::AlphaMode;

/// glTF's texture slots, by the names that our materials have for them. The constants below are indices into it.
pub(crate) const SLOTS: [&str; 5] = ["baseColor", "normal", "metallicRoughness", "occlusion", "emissive"];
pub(crate) const BASE_COLOR: usize = 0;
pub(crate) const NORMAL: usize = 1;
pub(crate) const METALLIC_ROUGHNESS: usize = 2;
pub(crate) const OCCLUSION: usize = 3;
pub(crate) const EMISSIVE: usize = 4;

/// The index of a texture for each of [`SLOTS`].
type Textures = [Option<usize>; SLOTS.len()];

/// A metallic-roughness material. Its values are brought into glTF's ranges when it is written.
pub(crate) struct PbrMaterial {
    pub name: Option<String>,
    pub base_color: [f64; 4],
    pub metallic: f64,
    pub roughness: f64,
    pub emissive: [f64; 3],
    pub alpha_mode: AlphaMode,
    pub alpha_cutoff: Option<f64>,
    pub double_sided: bool,
    pub unlit: bool,
    pub textures: Textures,
    /// The offset and scale of each slot's texture coordinates, where they are not the mesh's own.
    pub texture_transforms: [Option<[[f64; 2]; 2]>; SLOTS.len()],
}

impl Default for PbrMaterial {
    fn default() -> Self {
        Self {
            name: None,
            base_color: [1.0; 4],
            metallic: 1.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            alpha_mode: AlphaMode::Opaque,
            alpha_cutoff: None,
            double_sided: false,
            unlit: false,
            textures: Textures::default(),
            texture_transforms: Default::default(),
        }
    }
}

fn saturate(number: f64) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) as f32 }
}

impl PbrMaterial {
    /// Adds it to `document` with `textures` in place of its own, and returns its index.
    fn write(&self, textures: Textures, document: &mut Document) -> usize {
        let mut texture_info = |slot: usize| {
            let index = textures[slot]?;
            let extensions = self.texture_transforms[slot].map(|[offset, scale]| {
                document.use_extension("KHR_texture_transform");
                object! { "KHR_texture_transform": object! { "offset": offset, "scale": scale } }
            });
            Some(match slot {
                NORMAL => object! { "index": index, "scale": 1.0, "texCoord": 0, "extensions": extensions },
                OCCLUSION => object! { "index": index, "strength": 1.0, "texCoord": 0 },
                _ => object! { "index": index, "texCoord": 0, "extensions": extensions },
            })
        };
        let strength = self.emissive.into_iter().filter(|channel| channel.is_finite()).fold(1.0, f64::max);
        let (alpha_mode, cutoff) = match self.alpha_mode {
            AlphaMode::Opaque => ("OPAQUE", None),
            AlphaMode::Mask => ("MASK", self.alpha_cutoff),
            AlphaMode::Blend => ("BLEND", None),
        };
        let mut json = object! {
            "alphaCutoff": cutoff.map(|cutoff| cutoff.clamp(0.0, 2.0) as f32),
            "alphaMode": alpha_mode,
            "doubleSided": self.double_sided,
            "name": self.name.as_deref(),
            "pbrMetallicRoughness": object! {
                "baseColorFactor": self.base_color.map(saturate),
                "baseColorTexture": texture_info(BASE_COLOR),
                "metallicFactor": saturate(self.metallic),
                "roughnessFactor": saturate(self.roughness),
                "metallicRoughnessTexture": texture_info(METALLIC_ROUGHNESS),
            },
            "normalTexture": texture_info(NORMAL),
            "occlusionTexture": texture_info(OCCLUSION),
            "emissiveTexture": texture_info(EMISSIVE),
            "emissiveFactor": self.emissive.map(|channel| saturate(channel / strength)),
        };
        let mut extend = |name: &'static str, payload: JsonBuf| {
            document.use_extension(name);
            json.entry("extensions").set(name, payload);
        };
        // glTF allows an unlit material no other extension.
        if self.unlit {
            extend("KHR_materials_unlit", object! {});
        } else if strength > 1.0 {
            extend("KHR_materials_emissive_strength", object! { "emissiveStrength": strength });
        }
        document.push(List::Materials, json)
    }
}

/// Materials that are added to a document when a primitive first uses them.
///
/// A primitive can't use a texture without texture coordinates, or a normal map without normals, so it gets a variant
/// of the material that lacks those.
#[derive(Default)]
pub(crate) struct MaterialSet {
    pub materials: Vec<PbrMaterial>,
    written: FxHashMap<(usize, Textures), usize>,
}

impl MaterialSet {
    /// Returns the material's number in this set.
    pub fn push(&mut self, material: PbrMaterial) -> usize {
        self.materials.push(material);
        self.materials.len() - 1
    }

    /// Sets the `material` of `primitive`, and returns whether that has all its textures.
    pub fn assign(&mut self, number: usize, primitive: &mut JsonBuf, document: &mut Document) -> bool {
        let material = &self.materials[number];
        let has =
            |name| primitive.view().get("attributes").and_then(|attributes| attributes.get(name)).is_some();
        let mut textures = if has("TEXCOORD_0") { material.textures } else { Textures::default() };
        if !has("NORMAL") {
            textures[NORMAL] = None;
        }
        let index =
            *self.written.entry((number, textures)).or_insert_with(|| material.write(textures, document));
        primitive.set("material", index);
        textures == material.textures
    }
}
