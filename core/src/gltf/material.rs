//! Making valid materials from plain values.

use glam::{DAffine2, DVec2};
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
        }
    }
}

/// Returns `number` within 0 and 1.
pub(crate) fn saturate(number: f64) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) as f32 }
}

/// The values of KHR_texture_transform.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TextureTransform {
    offset: DVec2,
    rotation: f64,
    scale: DVec2,
}

impl TextureTransform {
    const IDENTITY: Self = Self { offset: DVec2::ZERO, rotation: 0.0, scale: DVec2::ONE };

    /// Returns the values that make `matrix`, unless it shears.
    pub fn of(matrix: DAffine2) -> Option<Self> {
        let (x, y, offset) = (matrix.x_axis, matrix.y_axis, matrix.translation);
        if x.y == 0.0 && y.x == 0.0 {
            return Some(Self { offset, rotation: 0.0, scale: DVec2::new(x.x, y.y) });
        }
        let along = x.try_normalize()?;
        let scale = DVec2::new(x.length(), along.perp_dot(y));
        (along.dot(y).abs() <= 1e-6 * y.length()).then(|| Self {
            offset,
            rotation: libm::atan2(-x.y, x.x),
            scale,
        })
    }
}

/// A material's use of a texture.
#[derive(Clone, Copy)]
pub(crate) struct TextureInfo {
    pub index: usize,
    pub uv_set: usize,
    pub transform: TextureTransform,
    /// Of a map of normals or of occlusion.
    pub strength: f64,
}

impl TextureInfo {
    pub fn new(index: usize) -> Self {
        Self { index, uv_set: 0, transform: TextureTransform::IDENTITY, strength: 1.0 }
    }

    /// `strength_key` is what the slot calls the strength, if it has one.
    pub fn to_json(self, strength_key: Option<&'static str>, document: &mut Document) -> JsonBuf {
        let mut json = object! { "index": self.index };
        if let Some(key) = strength_key {
            json.set(key, self.strength);
        }
        json.set("texCoord", self.uv_set);
        if self.transform != TextureTransform::IDENTITY {
            let TextureTransform { offset, rotation, scale } = self.transform;
            let payload = object! {
                "offset": offset.to_array(),
                "rotation": (rotation != 0.0).then_some(rotation),
                "scale": scale.to_array(),
            };
            document.use_extension("KHR_texture_transform");
            json.set("extensions", object! { "KHR_texture_transform": payload });
        }
        json
    }
}

impl PbrMaterial {
    /// Returns it with `textures` in place of its own, and lists the extensions that it uses in `document`.
    pub fn to_json(&self, textures: [Option<TextureInfo>; SLOTS.len()], document: &mut Document) -> JsonBuf {
        let mut texture_info = |slot: usize| {
            let strength_key = match slot {
                NORMAL => Some("scale"),
                OCCLUSION => Some("strength"),
                _ => None,
            };
            Some(textures[slot]?.to_json(strength_key, document))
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
        json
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
        let index = *self.written.entry((number, textures)).or_insert_with(|| {
            let json = material.to_json(textures.map(|texture| texture.map(TextureInfo::new)), document);
            document.push(List::Materials, json)
        });
        primitive.set("material", index);
        textures == material.textures
    }
}
