//! A glTF material as the values and maps of an MTL.

use std::f64::consts::TAU;

use super::textures::{ALPHA, Remap};
use crate::gltf::{Document, JsonRef, List};
use crate::json::Type;
use crate::model::color::linear_to_srgb;
use crate::model::pixels;

/// The extensions of materials that MTL has statements for.
pub(super) const EXTENSIONS: [&str; 8] = [
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
];

/// Returns the index of the image that a material's reference to a texture leads to.
pub(super) fn image_of(gltf: &Document, info: JsonRef<'_>) -> Option<usize> {
    gltf.item(List::Textures, info.index("index")?)?.index("source")
}

pub(super) struct Map<'a> {
    /// The keyword, with any option that is not about placement.
    pub statement: String,
    /// The material's reference to the texture.
    pub info: JsonRef<'a>,
    pub remap: Remap,
    /// The statement, and the values that it has in place of its own once the map is written.
    pub replaces: Option<(&'static str, Vec<f64>)>,
}

#[derive(Default)]
pub(super) struct Material<'a> {
    pub values: Vec<(&'static str, Vec<f64>)>,
    /// The most visible first.
    pub maps: Vec<Map<'a>>,
    pub losses: Vec<&'static str>,
}

impl<'a> Material<'a> {
    /// `material` is absent for glTF's default one.
    pub fn new(gltf: &Document, material: JsonRef<'a>) -> Self {
        let mut mtl = Self::default();
        mtl.add_color(gltf, material);
        mtl.add_surface(material);
        mtl.add_layers(material);
        let is_unlit = material.extension("KHR_materials_unlit").is_some();
        mtl.value("illum", [if is_unlit { 0.0 } else { 2.0 }]);
        // What can be seen through is read back with two sides.
        let is_opaque = !matches!(material.text("alphaMode").as_deref(), Some("MASK" | "BLEND"));
        if is_opaque && material.get("doubleSided").and_then(JsonRef::as_bool) == Some(true) {
            mtl.losses.push("OBJ can't say that a material has two sides");
        }
        mtl
    }

    fn value(&mut self, keyword: &'static str, numbers: impl Into<Vec<f64>>) {
        self.values.push((keyword, numbers.into()));
    }

    fn map(
        &mut self,
        statement: &str,
        info: Option<JsonRef<'a>>,
        remap: impl FnOnce() -> Remap,
    ) -> Option<&mut Map<'a>> {
        self.maps.push(Map { statement: statement.into(), info: info?, remap: remap(), replaces: None });
        self.maps.last_mut()
    }

    /// Adds a value that is `factor` times one channel of a texture.
    fn scalar(&mut self, keyword: &'static str, factor: f64, info: Option<JsonRef<'a>>, channel: usize) {
        self.value(keyword, [factor]);
        let remap = || Remap::grey(channel, |value| value * factor);
        self.map(&format!("map_{keyword}"), info.filter(|_| factor > 0.0), remap);
    }

    fn add_color(&mut self, gltf: &Document, material: JsonRef<'a>) {
        let values = material.get("pbrMetallicRoughness").unwrap_or(JsonRef::ABSENT);
        let [red, green, blue, alpha]: [f64; 4] = values.floats("baseColorFactor").unwrap_or([1.0; 4]);
        let (texture, mode) = (values.get("baseColorTexture"), material.text("alphaMode"));
        let cutoff = material.number("alphaCutoff").unwrap_or(0.5);
        let opacity = |value: f64| match mode.as_deref() {
            Some("BLEND") => value * alpha,
            Some("MASK") if value * alpha < cutoff => 0.0,
            _ => 1.0,
        };
        self.value("Kd", [red, green, blue]);
        self.value("d", [opacity(1.0)]);
        let image = texture.and_then(|info| gltf.image(image_of(gltf, info)?));
        let is_clear =
            opacity(0.0) != opacity(1.0) && image.is_some_and(|image| pixels::has_alpha(&image.bytes));
        if let Some(map) = self.map("map_Kd", texture, || Remap::tinted([red, green, blue])) {
            map.replaces = Some(("Kd", vec![1.0; 3]));
        }
        if let Some(map) = self.map("map_d", texture.filter(|_| is_clear), || Remap::opacity(opacity)) {
            map.replaces = Some(("d", vec![1.0]));
        }

        let glow: [f64; 3] = material.floats("emissiveFactor").unwrap_or_default();
        let strength = material.extension("KHR_materials_emissive_strength");
        let strength = strength.and_then(|values| values.number("emissiveStrength")).unwrap_or(1.0);
        self.value("Ke", glow.map(|channel| channel * strength));
        let texture = material.get("emissiveTexture").filter(|_| glow != [0.0; 3] && strength > 0.0);
        let dimmed = glow.map(|channel| channel * strength.min(1.0));
        if let Some(map) = self.map("map_Ke", texture, || Remap::tinted(dimmed)) {
            map.replaces = Some(("Ke", vec![strength.max(1.0); 3]));
        }
    }

    fn add_surface(&mut self, material: JsonRef<'a>) {
        let normals = material.get("normalTexture");
        let strength = normals.and_then(|info| info.number("scale")).unwrap_or(1.0);
        self.map(&format!("map_Bump -bm {}", strength as f32), normals, Remap::unchanged);

        let values = material.get("pbrMetallicRoughness").unwrap_or(JsonRef::ABSENT);
        let [metallic, roughness] =
            ["metallicFactor", "roughnessFactor"].map(|key| values.number(key).unwrap_or(1.0));
        let packed = values.get("metallicRoughnessTexture");
        self.value("Ns", [1000.0 * (1.0 - roughness) * (1.0 - roughness)]);
        self.scalar("Pr", roughness, packed, 1);
        self.scalar("Pm", if material.type_of() == Type::Null { 0.0 } else { metallic }, packed, 2);

        let occlusion = material.get("occlusionTexture");
        let strength = occlusion.and_then(|info| info.number("strength")).unwrap_or(1.0);
        self.map("map_Ka", occlusion, || Remap::grey(0, |value| 1.0 + strength * (value - 1.0)));

        // As in Blender, `Ks 0.5` is the reflection that the index of refraction gives.
        let specular = material.extension("KHR_materials_specular").unwrap_or(JsonRef::ABSENT);
        let level = specular.number("specularFactor").unwrap_or(1.0) / 2.0;
        let color = specular.floats("specularColorFactor").unwrap_or([1.0; 3]).map(|channel| channel * level);
        self.value("Ks", color);
        let (colors, levels) = (specular.get("specularColorTexture"), specular.get("specularTexture"));
        self.map("map_Ks", colors, || Remap::tinted(color));
        let remap = || Remap::grey(ALPHA, |value| linear_to_srgb(value * color.iter().sum::<f64>() / 3.0));
        self.map("map_Ks", levels.filter(|_| colors.is_none()), remap);
        if colors.and(levels).is_some() {
            self.losses.push("OBJ has one specular map, so these materials keep only that of the colour");
        }
    }

    fn add_layers(&mut self, material: JsonRef<'a>) {
        let extension = |name: &str| material.extension(&format!("KHR_materials_{name}"));
        let number = |values: JsonRef<'_>, key| values.number(key).unwrap_or(0.0);
        if let Some(ior) = extension("ior").and_then(|values| values.number("ior")) {
            self.value("Ni", [ior]);
        }
        if let Some(values) = extension("transmission") {
            let factor = number(values, "transmissionFactor");
            self.value("Tf", [factor; 3]);
            self.map("map_Tf", values.get("transmissionTexture"), || Remap::grey(0, |value| value * factor));
        }
        if let Some(values) = extension("clearcoat") {
            self.scalar("Pc", number(values, "clearcoatFactor"), values.get("clearcoatTexture"), 0);
            self.scalar(
                "Pcr",
                number(values, "clearcoatRoughnessFactor"),
                values.get("clearcoatRoughnessTexture"),
                1,
            );
        }
        if let Some(values) = extension("sheen") {
            let color = values.floats("sheenColorFactor").unwrap_or_default();
            self.value("Ps", if color == [color[0]; 3] { &color[..1] } else { &color[..] });
            self.map("map_Ps", values.get("sheenColorTexture"), || Remap::tinted(color));
            if number(values, "sheenRoughnessFactor") != 0.5 || values.get("sheenRoughnessTexture").is_some()
            {
                self.losses.push("OBJ has no roughness of sheen");
            }
        }
        if let Some(values) = extension("anisotropy") {
            self.value("aniso", [number(values, "anisotropyStrength")]);
            self.value("anisor", [number(values, "anisotropyRotation") / TAU]);
        }
        let has = |name, key| extension(name).is_some_and(|values| values.get(key).is_some());
        if has("anisotropy", "anisotropyTexture") || has("clearcoat", "clearcoatNormalTexture") {
            self.losses.push("OBJ has no maps of anisotropy, or of a clear coat's normals");
        }
    }
}
