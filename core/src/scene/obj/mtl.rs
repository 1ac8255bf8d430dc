//! The material library of an OBJ, and its textures.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::names::{name_of, word};
use crate::gltf::{Image, JsonRef, List};
use crate::json::Type;
use crate::limits::Limits;
use crate::model::{Model, pixels};
use crate::scene::format::OutputFile;
use crate::scene::losses::{Losses, USE_GLTF};

const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";

pub(super) struct Library<'a> {
    model: &'a Model,
    limits: &'a Limits,
    stem: String,
    text: String,
    names: BTreeMap<Option<usize>, String>,
    taken: BTreeSet<String>,
    textures: Vec<OutputFile>,
}

/// The reference to the texture that gives a material its colour.
pub(super) fn base_color_texture(material: JsonRef<'_>) -> Option<JsonRef<'_>> {
    let usual = material.get("pbrMetallicRoughness").and_then(|pbr| pbr.get("baseColorTexture"));
    usual.or_else(|| material.extension(GLOSSY)?.get("diffuseTexture"))
}

impl<'a> Library<'a> {
    pub fn new(model: &'a Model, limits: &'a Limits, stem: String) -> Self {
        let (names, taken, textures) = Default::default();
        Self { model, limits, stem, text: "# Written by Scenekeep.\n".into(), names, taken, textures }
    }

    /// The name in the library of a material, or of the default one.
    pub fn name(&mut self, index: Option<usize>, losses: &mut Losses) -> &str {
        if !self.names.contains_key(&index) {
            let material =
                index.and_then(|at| self.model.gltf.item(List::Materials, at)).unwrap_or(JsonRef::ABSENT);
            let wanted =
                Some(word(&name_of(material))).filter(|name| !name.is_empty()).unwrap_or("material".into());
            let mut name = wanted.clone();
            for number in self.names.len().. {
                if self.taken.insert(name.clone()) {
                    break;
                }
                name = format!("{wanted}.{number}");
            }
            self.add(&name, material, losses);
            self.names.insert(index, name);
        }
        &self.names[&index]
    }

    fn add(&mut self, name: &str, material: JsonRef<'_>, losses: &mut Losses) {
        let values = material.get("pbrMetallicRoughness").unwrap_or(material);
        let color =
            values.get("baseColorFactor").or_else(|| material.extension(GLOSSY)?.get("diffuseFactor"));
        let [red, green, blue, alpha]: [f64; 4] = color.and_then(JsonRef::as_floats).unwrap_or([1.0; 4]);
        let is_opaque = material.text("alphaMode").is_none_or(|mode| mode == "OPAQUE");
        let [metallic, roughness] =
            ["metallicFactor", "roughnessFactor"].map(|key| values.number(key).unwrap_or(1.0));
        let emissive: [f64; 3] = material.floats("emissiveFactor").unwrap_or_default();
        // Some readers multiply a texture by `Kd`, and others ignore that. A tinted texture looks the same in both.
        let (color, untinted) =
            ([red, green, blue], base_color_texture(material).map(|info| self.image(info)));
        let tinted = untinted
            .iter()
            .flatten()
            .filter(|_| color != [1.0; 3])
            .find_map(|image| pixels::tinted(image, color, self.limits));
        let color = if tinted.is_some() { [1.0; 3] } else { color };
        _ = writeln!(self.text, "\nnewmtl {name}");
        for (keyword, numbers) in [
            ("Kd", &color[..]),
            ("Ke", &emissive),
            ("Ns", &[1000.0 * (1.0 - roughness) * (1.0 - roughness)]),
            ("d", &[if is_opaque { 1.0 } else { alpha }]),
            ("Pr", &[roughness]),
            ("Pm", &[if material.type_of() == Type::Null { 0.0 } else { metallic }]),
            ("illum", &[2.0]),
        ] {
            let numbers: Vec<_> = numbers.iter().map(|number| (*number as f32).to_string()).collect();
            _ = writeln!(self.text, "{keyword} {}", numbers.join(" "));
        }
        for (statement, image) in [
            ("map_Kd", tinted.map(Some).or(untinted)),
            ("map_Ke", material.get("emissiveTexture").map(|info| self.image(info))),
            ("map_Bump -bm 1", material.get("normalTexture").map(|info| self.image(info))),
        ] {
            match image.map(|usable| usable.map(|image| self.file(image))) {
                Some(Some(file)) => _ = writeln!(self.text, "{statement} {file}"),
                Some(None) => losses.add("textures that are not PNG or JPEG are left out", USE_GLTF, name),
                None => {}
            }
        }
        if values.get("metallicRoughnessTexture").or(material.get("occlusionTexture")).is_some() {
            losses.add("OBJ has no packed textures for metal, roughness and occlusion", USE_GLTF, name);
        }
        let is_double_sided = material.get("doubleSided").and_then(JsonRef::as_bool) == Some(true);
        if is_double_sided || !is_opaque && base_color_texture(material).is_some() {
            losses.add(
                "OBJ can't say that a material has two sides, or takes its alpha from a texture",
                USE_GLTF,
                name,
            );
        }
    }

    fn image(&self, reference: JsonRef<'_>) -> Option<Image> {
        let image = self.model.gltf.item(List::Textures, reference.index("index")?)?.index("source")?;
        self.model.gltf.image(image).filter(Image::is_png_or_jpeg)
    }

    /// The name of the file that holds a texture.
    fn file(&mut self, image: Image) -> String {
        if let Some(known) = self.textures.iter().find(|file| file.parts[0] == image.bytes) {
            return known.name.clone();
        }
        let suffix = if image.mime == "image/png" { "png" } else { "jpg" };
        // A name that starts with a dash would be read as an option.
        let name = format!("{}-{}.{suffix}", self.stem.trim_start_matches('-'), self.textures.len() + 1);
        self.textures.push(OutputFile::new(&name, image.bytes));
        name
    }

    pub fn into_files(self, name: &str) -> impl Iterator<Item = OutputFile> + use<> {
        [OutputFile::new(name, self.text)].into_iter().chain(self.textures)
    }
}
