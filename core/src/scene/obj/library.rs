//! The material library of an OBJ, and its textures.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{USE_GLTF, name_of, word};
use crate::document::Read;
use crate::json::{Json, Value};
use crate::limits::Limits;
use crate::model::Model;
use crate::model::gltf::Fields;
use crate::model::picture::Picture;
use crate::scene::OutputFile;
use crate::scene::losses::Losses;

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
pub(super) fn colour_texture(material: Value<'_>) -> Option<Value<'_>> {
    let usual = material.get("pbrMetallicRoughness").and_then(|it| it.get("baseColorTexture"));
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
            let nothing = Json::null();
            let material = index.and_then(|at| self.model.item("materials", at)).unwrap_or(nothing.value());
            let wish =
                Some(word(&name_of(material))).filter(|it| !it.is_empty()).unwrap_or("material".into());
            let mut name = wish.clone();
            for number in self.names.len().. {
                if self.taken.insert(name.clone()) {
                    break;
                }
                name = format!("{wish}.{number}");
            }
            self.add(&name, material, losses);
            self.names.insert(index, name);
        }
        &self.names[&index]
    }

    fn add(&mut self, name: &str, material: Value<'_>, losses: &mut Losses) {
        let values = material.get("pbrMetallicRoughness").unwrap_or(material);
        let colour =
            values.get("baseColorFactor").or_else(|| material.extension(GLOSSY)?.get("diffuseFactor"));
        let [red, green, blue, alpha]: [f64; 4] = colour.and_then(Read::read).unwrap_or([1.0; 4]);
        let is_opaque = material.text("alphaMode").is_none_or(|it| it == "OPAQUE");
        let [metallic, roughness] =
            ["metallicFactor", "roughnessFactor"].map(|key| values.number(key).unwrap_or(1.0));
        let glow: [f64; 3] = material.get("emissiveFactor").and_then(Read::read).unwrap_or_default();
        // Some readers multiply a texture by `Kd`, and others ignore that. A tinted texture looks the same in both.
        let (colour, plain) = ([red, green, blue], colour_texture(material).map(|it| self.picture(it)));
        let tinted = plain
            .iter()
            .flatten()
            .filter(|_| colour != [1.0; 3])
            .find_map(|it| it.tinted(colour, self.limits));
        let colour = if tinted.is_some() { [1.0; 3] } else { colour };
        _ = writeln!(self.text, "\nnewmtl {name}");
        for (keyword, numbers) in [
            ("Kd", &colour[..]),
            ("Ke", &glow),
            ("Ns", &[1000.0 * (1.0 - roughness) * (1.0 - roughness)]),
            ("d", &[if is_opaque { 1.0 } else { alpha }]),
            ("Pr", &[roughness]),
            ("Pm", &[if material.is_null() { 0.0 } else { metallic }]),
            ("illum", &[2.0]),
        ] {
            let numbers: Vec<_> = numbers.iter().map(|it| (*it as f32).to_string()).collect();
            _ = writeln!(self.text, "{keyword} {}", numbers.join(" "));
        }
        for (statement, picture) in [
            ("map_Kd", tinted.map(Some).or(plain)),
            ("map_Ke", material.get("emissiveTexture").map(|it| self.picture(it))),
            ("map_Bump -bm 1", material.get("normalTexture").map(|it| self.picture(it))),
        ] {
            match picture.map(|it| it.map(|picture| self.file(picture))) {
                Some(Some(file)) => _ = writeln!(self.text, "{statement} {file}"),
                Some(None) => losses.add("textures that are not PNG or JPEG are left out", USE_GLTF, name),
                None => {}
            }
        }
        if values.get("metallicRoughnessTexture").or(material.get("occlusionTexture")).is_some() {
            losses.add("OBJ has no packed textures for metal, roughness and occlusion", USE_GLTF, name);
        }
        let is_double_sided = material.get("doubleSided").and_then(Value::as_bool) == Some(true);
        if is_double_sided || !is_opaque && colour_texture(material).is_some() {
            losses.add(
                "OBJ can't say that a material has two sides, or takes its alpha from a texture",
                USE_GLTF,
                name,
            );
        }
    }

    fn picture(&self, reference: Value<'_>) -> Option<Picture> {
        let image = self.model.item("textures", reference.index("index")?)?.index("source")?;
        self.model.picture(image).filter(Picture::is_plain)
    }

    /// The name of the file that holds a texture.
    fn file(&mut self, picture: Picture) -> String {
        if let Some(known) = self.textures.iter().find(|file| file.parts[0] == picture.bytes) {
            return known.name.clone();
        }
        let suffix = if picture.mime == "image/png" { "png" } else { "jpg" };
        // A name that starts with a dash would be read as an option.
        let name = format!("{}-{}.{suffix}", self.stem.trim_start_matches('-'), self.textures.len() + 1);
        self.textures.push(OutputFile::new(&name, picture.bytes));
        name
    }

    pub fn into_files(self, name: &str) -> impl Iterator<Item = OutputFile> + use<> {
        [OutputFile::new(name, self.text)].into_iter().chain(self.textures)
    }
}
