//! A glTF material of our own making.

use gltf_json::material::{
    AlphaCutoff, AlphaMode, EmissiveFactor, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor,
};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Material, material, texture};

use super::text::{add_member, json, push_member};
use crate::document;

/// glTF's texture slots, by the names that our materials give them.
pub(crate) const SLOTS: [&str; 5] = ["baseColor", "normal", "metallicRoughness", "occlusion", "emissive"];

#[derive(Clone)]
pub(crate) struct Surface {
    pub name: Option<String>,
    pub base_color: [f64; 4],
    pub metallic: f64,
    pub roughness: f64,
    pub emissive: [f64; 3],
    pub alpha_mode: document::AlphaMode,
    pub alpha_cutoff: Option<f64>,
    pub double_sided: bool,
    pub unlit: bool,
    /// The index of a texture for each of [`SLOTS`].
    pub textures: [Option<usize>; 5],
    /// The offset and scale of each slot's coordinates, where they are not the mesh's own.
    pub shifts: [Option<[[f64; 2]; 2]>; 5],
}

impl Default for Surface {
    fn default() -> Self {
        Self {
            name: None,
            base_color: [1.0; 4],
            metallic: 1.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            alpha_mode: document::AlphaMode::Opaque,
            alpha_cutoff: None,
            double_sided: false,
            unlit: false,
            textures: [None; 5],
            shifts: [None; 5],
        }
    }
}

fn fraction(number: f64) -> f32 {
    if number.is_nan() { 0.0 } else { number.clamp(0.0, 1.0) as f32 }
}

impl Surface {
    /// The same without the textures that a primitive with these attributes can't show.
    pub fn fitted(&self, has_coordinates: bool, has_normals: bool) -> Self {
        let mut fitted = self.clone();
        fitted.textures = fitted.textures.map(|texture| texture.filter(|_| has_coordinates));
        fitted.textures[1] = fitted.textures[1].filter(|_| has_normals);
        fitted
    }

    /// The material's JSON. `used` is told each extension in it.
    pub fn to_json(&self, mut used: impl FnMut(&'static str)) -> String {
        let mut info = |slot: usize| {
            let index = Index::new(self.textures[slot]? as u32);
            let extensions = self.shifts[slot].map(|[offset, scale]| {
                used("KHR_texture_transform");
                let mut extensions = gltf_json::extensions::texture::Info::default();
                let shift = serde_json::json!({"offset": offset, "scale": scale});
                extensions.others.insert("KHR_texture_transform".into(), shift);
                extensions
            });
            Some(texture::Info { index, tex_coord: 0, extensions, extras: None })
        };
        let strength = self.emissive.into_iter().filter(|it| it.is_finite()).fold(1.0, f64::max);
        let alpha_mode = match self.alpha_mode {
            document::AlphaMode::Opaque => AlphaMode::Opaque,
            document::AlphaMode::Mask => AlphaMode::Mask,
            document::AlphaMode::Blend => AlphaMode::Blend,
        };
        let cutoff = self.alpha_cutoff.filter(|_| alpha_mode == AlphaMode::Mask);
        let mut text = json(&Material {
            name: self.name.clone(),
            alpha_mode: Valid(alpha_mode),
            alpha_cutoff: cutoff.map(|it| AlphaCutoff(it.clamp(0.0, 2.0) as f32)),
            double_sided: self.double_sided,
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(self.base_color.map(fraction)),
                base_color_texture: info(0),
                metallic_factor: StrengthFactor(fraction(self.metallic)),
                roughness_factor: StrengthFactor(fraction(self.roughness)),
                metallic_roughness_texture: info(2),
                ..Default::default()
            },
            normal_texture: info(1).map(|it| material::NormalTexture {
                index: it.index,
                scale: 1.0,
                tex_coord: 0,
                extensions: it
                    .extensions
                    .map(|it| gltf_json::extensions::material::NormalTexture { others: it.others }),
                extras: None,
            }),
            occlusion_texture: info(3).map(|it| material::OcclusionTexture {
                index: it.index,
                strength: StrengthFactor(1.0),
                tex_coord: 0,
                extensions: None,
                extras: None,
            }),
            emissive_texture: info(4),
            emissive_factor: EmissiveFactor(self.emissive.map(|it| fraction(it / strength))),
            ..Default::default()
        });
        // glTF allows an unlit material no other extension.
        let extension = match self.unlit {
            true => Some(("KHR_materials_unlit", "{}".into())),
            false => (strength > 1.0).then(|| {
                ("KHR_materials_emissive_strength", format!(r#"{{"emissiveStrength":{}}}"#, json(&strength)))
            }),
        };
        if let Some((name, payload)) = extension {
            used(name);
            let mut extensions = String::from("{");
            push_member(&mut extensions, name, &payload);
            add_member(&mut text, "extensions", &(extensions + "}"));
        }
        text
    }
}
