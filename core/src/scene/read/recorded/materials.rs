//! How two materials differ, in what shows.

use rustc_hash::FxHashMap;
use serde_json::json;

use super::glossy::as_imported;
use super::patch::{Patch, all_short, short};
use crate::gltf::{Document, JsonBuf, JsonRef, List};
use crate::limits::Limits;
use crate::model::pixels;

/// The numbers of the extensions that Blender carries: the extension, the member and its default. The others of an
/// extension show only if its first is not zero.
const LAYERS: [(&str, &[(&str, f64)]); 5] = [
    ("KHR_materials_clearcoat", &[("clearcoatFactor", 0.0), ("clearcoatRoughnessFactor", 0.0)]),
    ("KHR_materials_transmission", &[("transmissionFactor", 0.0)]),
    ("KHR_materials_specular", &[("specularFactor", 1.0), ("specularColorFactor", 1.0)]),
    ("KHR_materials_sheen", &[("sheenColorFactor", 0.0), ("sheenRoughnessFactor", 0.0)]),
    ("KHR_materials_anisotropy", &[("anisotropyStrength", 0.0), ("anisotropyRotation", 0.0)]),
];

/// The values that multiply each of [`Material::textures`].
const FACTORS: [&[&str]; 5] = [&["baseColor"], &["metallic", "roughness"], &[], &[], &["emissive"]];

/// A material of a document, or glTF's default.
#[derive(Clone, Copy)]
pub(super) struct Material<'a> {
    gltf: &'a Document,
    pub json: JsonRef<'a>,
}

#[derive(Clone, Default)]
pub(super) struct Difference {
    /// A patch of a Scenekeep material's `values`.
    pub values: Patch,
    pub in_textures: bool,
    /// The `values` that have become factors of a new texture, and mean nothing without it.
    pub factors: Vec<&'static str>,
    /// In anything that a Scenekeep material has no value for.
    pub in_layers: bool,
    /// Whether a texture that shows is gone by no edit, but by a fault of Blender's exporter.
    pub is_texture_dropped: bool,
}

/// Whether two images show the same in some of their channels, by their indices and those channels.
pub(super) type KnownImages = FxHashMap<(usize, usize, [bool; 4]), bool>;

fn is_apart(one: &[f64], other: &[f64]) -> bool {
    one.iter().zip(other).any(|(one, other)| (one - other).abs() > 1e-4 * one.abs().max(1.0))
}

impl<'a> Material<'a> {
    pub fn new(gltf: &'a Document, index: Option<usize>) -> Self {
        Self {
            gltf,
            json: index.and_then(|index| gltf.item(List::Materials, index)).unwrap_or(JsonRef::ABSENT),
        }
    }

    pub fn name(self) -> String {
        self.json.text("name").unwrap_or_default().into()
    }

    fn pbr(self) -> JsonRef<'a> {
        self.json.get("pbrMetallicRoughness").unwrap_or(JsonRef::ABSENT)
    }

    fn is_unlit(self) -> bool {
        self.json.extension("KHR_materials_unlit").is_some()
    }

    fn color(self) -> [f64; 4] {
        self.pbr().floats("baseColorFactor").unwrap_or([1.0; 4])
    }

    fn emissive(self) -> [f64; 3] {
        let strength = self
            .json
            .extension("KHR_materials_emissive_strength")
            .and_then(|payload| payload.number("emissiveStrength"));
        self.json
            .floats("emissiveFactor")
            .unwrap_or([0.0; 3])
            .map(|channel| channel * strength.unwrap_or(1.0))
    }

    /// The alpha mode, the alpha and the cutoff, in one spelling for each look. Blender works out the mode from the alpha.
    fn transparency(self) -> (&'static str, f64, f64) {
        let (alpha, cutoff) = (self.color()[3], self.json.number("alphaCutoff").unwrap_or(0.5));
        let is_even = self.pbr().get("baseColorTexture").is_none();
        match self.json.text("alphaMode").as_deref() {
            Some("BLEND") if alpha < 1.0 || !is_even => ("BLEND", alpha, 0.5),
            Some("MASK") if cutoff > alpha => ("BLEND", 0.0, 0.5),
            Some("MASK") if cutoff > 0.0 && !is_even => ("MASK", alpha, cutoff),
            _ => ("OPAQUE", 1.0, 0.5),
        }
    }

    /// Each texture that can show, with the channels that are read from it.
    fn textures(self) -> [(Option<JsonRef<'a>>, [bool; 4]); 5] {
        let lit = |holder: JsonRef<'a>, key| holder.get(key).filter(|_| !self.is_unlit());
        let is_used = |key| self.pbr().number(key) != Some(0.0);
        let (rough, metal, rgb) =
            (is_used("roughnessFactor"), is_used("metallicFactor"), [true, true, true, false]);
        [
            (self.pbr().get("baseColorTexture"), [true, true, true, self.transparency().0 != "OPAQUE"]),
            (
                lit(self.pbr(), "metallicRoughnessTexture").filter(|_| rough || metal),
                [false, rough, metal, false],
            ),
            (lit(self.json, "normalTexture"), rgb),
            (lit(self.json, "occlusionTexture"), [true, false, false, false]),
            (lit(self.json, "emissiveTexture").filter(|_| self.emissive() != [0.0; 3]), rgb),
        ]
    }

    fn layers(self) -> Vec<f64> {
        let mut numbers = vec![f64::from(u8::from(self.is_unlit()))];
        for (name, members) in LAYERS {
            let payload = self.json.extension(name).filter(|_| !self.is_unlit()).unwrap_or(JsonRef::ABSENT);
            let read = |(key, default): &(&str, f64)| {
                payload.floats(key).unwrap_or([payload.number(key).unwrap_or(*default); 3])
            };
            let shows = read(&members[0]) != [0.0; 3];
            numbers.extend(members.iter().flat_map(|member| if shows { read(member) } else { [0.0; 3] }));
            numbers
                .push(payload.members().filter(|(key, _)| shows && key.ends_with("Texture")).count() as f64);
        }
        numbers
    }

    /// Whether the `values` of a Scenekeep material say all of it.
    pub fn is_plain(self) -> bool {
        self.textures().iter().all(|(texture, _)| texture.is_none())
            && !is_apart(&self.layers(), &Self::new(self.gltf, None).layers())
    }

    /// The `values` that must change for `was` to look as this does.
    pub fn values_from(self, was: Material<'_>) -> Patch {
        let mut patch = Patch::new();
        let ((old_mode, old_alpha, old_cutoff), (mode, alpha, cutoff)) =
            (was.transparency(), self.transparency());
        let is_faded = mode != old_mode || is_apart(&[old_alpha], &[alpha]);
        if is_faded || is_apart(&was.color()[..3], &self.color()[..3]) {
            let [red, green, blue, _] = self.color();
            let color = [red, green, blue, if is_faded { alpha } else { was.color()[3] }];
            if is_apart(&was.color(), &color) {
                patch.insert("baseColor".into(), all_short(&color));
            }
        }
        if is_faded && was.json.text("alphaMode").as_deref().unwrap_or("OPAQUE") != mode {
            patch.insert("alphaMode".into(), json!(mode));
        }
        if mode == "MASK" && is_apart(&[old_cutoff], &[cutoff]) {
            patch.insert("alphaCutoff".into(), short(cutoff));
        }
        let is_double_sided = |material: Material<'_>| {
            material.json.get("doubleSided").and_then(JsonRef::as_bool) == Some(true)
        };
        if is_double_sided(was) != is_double_sided(self) {
            patch.insert("doubleSided".into(), json!(is_double_sided(self)));
        }
        if self.is_unlit() {
            return patch;
        }
        for (name, key) in [("metallic", "metallicFactor"), ("roughness", "roughnessFactor")] {
            let [old, new] =
                [was.pbr(), self.pbr()].map(|pbr| pbr.number(key).unwrap_or(1.0).clamp(0.0, 1.0));
            if is_apart(&[old], &[new]) {
                patch.insert(name.into(), short(new));
            }
        }
        if is_apart(&was.emissive(), &self.emissive()) {
            patch.insert("emissive".into(), all_short(&self.emissive()));
        }
        patch
    }

    pub fn difference_from(self, was: Material<'_>, images: &mut KnownImages, limits: &Limits) -> Difference {
        let [old, new] = [was.json, self.json].map(as_imported);
        let was = Material { gltf: was.gltf, json: old.as_ref().map_or(was.json, JsonBuf::view) };
        Material { gltf: self.gltf, json: new.as_ref().map_or(self.json, JsonBuf::view) }
            .compare(was, images, limits)
    }

    /// Whether Blender exports it without its texture, as it does when that gives an unlit material its colour but no alpha.
    fn loses_texture(self) -> bool {
        let is_uncut = self.json.number("alphaCutoff").is_some_and(|cutoff| cutoff == 0.0 || cutoff > 1.0);
        self.is_unlit() && self.json.text("alphaMode").as_deref() == Some("MASK") && is_uncut
    }

    fn compare(self, was: Material<'_>, images: &mut KnownImages, limits: &Limits) -> Difference {
        let is_textured = |material: Material<'_>| material.pbr().get("baseColorTexture").is_some();
        let is_dropped = was.loses_texture() && is_textured(was) && self.is_unlit() && !is_textured(self);
        let in_textures = !is_dropped
            && was.textures().into_iter().zip(self.textures()).any(|((old, channels), (new, _))| {
                let (Some(old), Some(new)) = (old, new) else { return old.is_some() != new.is_some() };
                if old.get("index").is_none() {
                    return false;
                }
                let ((old_image, old_placement), (new_image, placement)) =
                    (was.texture(old), self.texture(new));
                let is_same_image = old_image.zip(new_image).is_none_or(|(old, new)| {
                    let compare =
                        || same_pixels([(was.gltf, old), (self.gltf, new)], channels, limits).unwrap_or(true);
                    *images.entry((old, new, channels)).or_insert_with(compare)
                });
                !is_same_image || is_apart(&old_placement, &placement)
            });
        // Blender exports it only where light passes through.
        let ior = |material: Material<'_>| material.json.extension("KHR_materials_ior")?.number("ior");
        let is_refracted = ior(self).is_some_and(|new| is_apart(&[ior(was).unwrap_or(1.5)], &[new]));
        let in_layers = is_refracted || is_apart(&was.layers(), &self.layers());
        let slots = was.textures().into_iter().zip(self.textures()).zip(FACTORS);
        let gained = slots.filter(|(((old, _), (new, _)), _)| old.is_none() && new.is_some());
        let factors = gained.flat_map(|(_, values)| values).copied().collect();
        let is_texture_dropped = is_dropped && was.transparency().1 > 0.0;
        Difference { values: self.values_from(was), in_textures, factors, in_layers, is_texture_dropped }
    }

    /// The image of a reference to a texture, and all the numbers that say how it is applied.
    fn texture(self, info: JsonRef<'_>) -> (Option<usize>, Vec<f64>) {
        let item = |list, index: Option<usize>| {
            index.and_then(|index| self.gltf.item(list, index)).unwrap_or(JsonRef::ABSENT)
        };
        let texture = item(List::Textures, info.index("index"));
        let image = texture
            .index("source")
            .or_else(|| texture.map("extensions").find_map(|(_, payload)| payload.index("source")));
        let sampler = item(List::Samplers, texture.index("sampler"));
        let transform = info.extension("KHR_texture_transform").unwrap_or(JsonRef::ABSENT);
        let mut numbers = vec![
            transform.number("texCoord").or(info.number("texCoord")).unwrap_or(0.0),
            info.number("scale").or(info.number("strength")).unwrap_or(1.0),
            transform.number("rotation").unwrap_or(0.0),
            f64::from(u8::from(sampler.index("magFilter") == Some(9728))),
        ];
        numbers.extend(["wrapS", "wrapT"].map(|key| sampler.number(key).unwrap_or(10497.0)));
        numbers.extend(transform.floats("offset").unwrap_or([0.0; 2]));
        numbers.extend(transform.floats("scale").unwrap_or([1.0; 2]));
        (image, numbers)
    }
}

/// Whether two images are the same in `channels`, if both can be decoded. Blender encodes an image again to repack it.
fn same_pixels(images: [(&Document, usize); 2], channels: [bool; 4], limits: &Limits) -> Option<bool> {
    let [old, new] = images.map(|(gltf, index)| gltf.image(index));
    let (old, new) = (old?, new?);
    if old.bytes == new.bytes {
        return Some(true);
    }
    let decode = |bytes: &[u8]| Some(pixels::decode(bytes, 4, limits, &mut Vec::new()).ok()?.into_rgba8());
    let (is_lossy, old, new) = (new.mime != "image/png", decode(&old.bytes)?, decode(&new.bytes)?);
    let pairs = old.iter().zip(new.iter()).zip(channels.into_iter().cycle());
    let mut errors = pairs.filter(|(_, counts)| *counts).map(|((old, new), _)| u64::from(old.abs_diff(*new)));
    let is_close =
        if is_lossy { errors.sum::<u64>() <= 3 * old.len() as u64 } else { errors.all(|error| error <= 3) };
    Some(old.dimensions() == new.dimensions() && is_close)
}
