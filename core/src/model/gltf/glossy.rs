//! Specular-glossiness materials. Most loaders have dropped that extension, and draw such a material as white metal.

use std::collections::BTreeMap;

use image::{DynamicImage, Rgb, RgbImage, Rgba, RgbaImage};

use crate::gltf::{Document, JsonBuf, JsonRef, List, object};
use crate::limits::{Limit, Limits};
use crate::model::color::{linear_to_srgb, srgb_to_linear};
use crate::model::pixels;

const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";
/// How much a surface that is no metal reflects.
const DIELECTRIC: f64 = 0.04;

/// Gives each specular-glossiness material that lacks one the nearest metallic-roughness description. The extension stays, for the
/// loaders that know it, and is no longer required.
pub(super) fn add_metallic_roughness(document: &mut Document, limits: &Limits) {
    let lacks_fallback = |(index, material): (usize, JsonRef<'_>)| {
        let has_fallback = material.get("pbrMetallicRoughness").is_some_and(|fallback| !fallback.is_empty());
        Some((index, JsonBuf::from(material.extension(GLOSSY).filter(|_| !has_fallback)?)))
    };
    let materials: Vec<_> = document.items(List::Materials).enumerate().filter_map(lacks_fallback).collect();
    if materials.is_empty() {
        return;
    }
    let (mut made, mut made_bytes) = (BTreeMap::new(), 0);
    for (index, glossy) in materials {
        let convert = || {
            by_pixel(document, glossy.view(), &mut made_bytes, limits)
                .unwrap_or_else(|| by_factor(glossy.view()))
        };
        let fallback = made.entry(glossy.to_text()).or_insert_with(convert).clone();
        document.items_mut(List::Materials)[index].set("pbrMetallicRoughness", fallback);
    }
    let required =
        document.root().list("extensionsRequired").filter(|name| name.as_str().as_deref() != Some(GLOSSY));
    let required = required.collect::<JsonBuf>().unless_empty();
    document.root_mut().set("extensionsRequired", required);
}

/// A point of a surface, in linear colours.
#[derive(Clone, Copy)]
struct Glossy {
    diffuse: [f64; 4],
    specular: [f64; 3],
    glossiness: f64,
}

impl Glossy {
    fn factors(glossy: JsonRef<'_>) -> Self {
        Self {
            diffuse: glossy.floats("diffuseFactor").unwrap_or([1.0; 4]),
            specular: glossy.floats("specularFactor").unwrap_or([1.0; 3]),
            glossiness: glossy.number("glossinessFactor").unwrap_or(1.0),
        }
    }

    /// Returns the base colour and the metalness that reflect as much, diffusely and specularly.
    fn solve(self) -> ([f64; 4], f64) {
        let brightness = |color: &[f64]| {
            libm::sqrt(
                0.299 * color[0] * color[0] + 0.587 * color[1] * color[1] + 0.114 * color[2] * color[2],
            )
        };
        let unreflected = 1.0 - self.specular.into_iter().fold(0.0, f64::max);
        let (diffuse, specular) =
            (brightness(&self.diffuse) * unreflected / (1.0 - DIELECTRIC), brightness(&self.specular));
        // Eliminating the base colour from `diffuse = base (1 - m)` and `specular = DIELECTRIC (1 - m) + base m` leaves a quadratic.
        let (b, c) = (diffuse + specular - 2.0 * DIELECTRIC, DIELECTRIC - specular);
        let metallic = if c >= 0.0 {
            0.0
        } else {
            ((libm::sqrt(b * b - 4.0 * DIELECTRIC * c) - b) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0)
        };
        let mut base = self.diffuse;
        if metallic > 0.0 {
            // The sum of those two equations gives each channel.
            for (base, specular) in base.iter_mut().zip(self.specular) {
                *base = *base * unreflected / (1.0 - DIELECTRIC) + specular - DIELECTRIC * (1.0 - metallic);
            }
        }
        (base.map(|channel| channel.clamp(0.0, 1.0)), metallic)
    }
}

/// With a map that is not solved for, the material is taken for no metal, and keeps its diffuse colour.
fn by_factor(glossy: JsonRef<'_>) -> JsonBuf {
    let mut factors = Glossy::factors(glossy);
    if glossy.get("specularGlossinessTexture").is_some() {
        (factors.specular, factors.glossiness) = ([0.0; 3], factors.glossiness / 2.0);
    } else if glossy.get("diffuseTexture").is_some() {
        factors.specular = [0.0; 3];
    }
    let (base, metallic) = factors.solve();
    object! {
        "baseColorFactor": base,
        "baseColorTexture": glossy.get("diffuseTexture"),
        "metallicFactor": metallic,
        "roughnessFactor": (1.0 - factors.glossiness).clamp(0.0, 1.0),
    }
}

/// Makes new maps from a specular map. Returns `None` if there is none, or if the maps can't be read or are laid out differently.
///
/// Each tint of one map makes new ones, so `made_bytes` holds all of a model's together to the limit.
fn by_pixel(
    document: &mut Document,
    glossy: JsonRef<'_>,
    made_bytes: &mut u64,
    limits: &Limits,
) -> Option<JsonBuf> {
    let (diffuse_info, specular_info) =
        (glossy.get("diffuseTexture"), glossy.get("specularGlossinessTexture")?);
    let layout = |info: JsonRef<'_>| {
        (info.index("texCoord").unwrap_or(0), info.get("extensions").map(|all| all.to_string()))
    };
    if diffuse_info.is_some_and(|info| layout(info) != layout(specular_info)) {
        return None;
    }
    limits.allow(Limit::DecodedBytes, *made_bytes, "bytes of converted textures").ok()?;
    let decode = |info: JsonRef<'_>| {
        let image = document.image(document.item(List::Textures, info.index("index")?)?.index("source")?)?;
        Some(pixels::decode(&image.bytes, 16, limits, &mut Vec::new()).ok()?.into_rgba8())
            .filter(|image| !image.is_empty())
    };
    let diffuse = diffuse_info.map_or_else(|| Some(RgbaImage::from_pixel(1, 1, Rgba([255; 4]))), decode)?;
    let specular = decode(specular_info)?;
    let (width, height) = [diffuse.dimensions(), specular.dimensions()]
        .into_iter()
        .max_by_key(|(width, height)| u64::from(*width) * u64::from(*height))?;

    let (factors, linear) = (
        Glossy::factors(glossy),
        Vec::from_iter((0..256).map(|value| srgb_to_linear(f64::from(value) / 255.0))),
    );
    let byte = |value: f64| (value * 255.0).round() as u8;
    let (mut base, mut packed, mut has_metal) =
        (RgbaImage::new(width, height), RgbImage::new(width, height), false);
    for ((x, y, base), packed) in base.enumerate_pixels_mut().zip(packed.pixels_mut()) {
        let sample = |image: &RgbaImage| {
            let scaled =
                |at: u32, size: u32, whole: u32| (u64::from(at) * u64::from(size) / u64::from(whole)) as u32;
            let [red, green, blue, alpha] = image
                .get_pixel(scaled(x, image.width(), width), scaled(y, image.height(), height))
                .0
                .map(usize::from);
            [linear[red], linear[green], linear[blue], alpha as f64 / 255.0]
        };
        let (diffuse, specular) = (sample(&diffuse), sample(&specular));
        let point = Glossy {
            diffuse: std::array::from_fn(|channel| diffuse[channel] * factors.diffuse[channel]),
            specular: std::array::from_fn(|channel| specular[channel] * factors.specular[channel]),
            glossiness: specular[3] * factors.glossiness,
        };
        let ([red, green, blue, alpha], metallic) = point.solve();
        *base = Rgba([linear_to_srgb(red), linear_to_srgb(green), linear_to_srgb(blue), alpha].map(byte));
        *packed = Rgb([255, byte(1.0 - point.glossiness), byte(metallic)]);
        has_metal |= byte(metallic) > 0;
    }

    *made_bytes += (base.len() + packed.len()) as u64;
    let sampler = document.item(List::Textures, specular_info.index("index")?)?.index("sampler");
    let mut add = |pixels: DynamicImage| {
        let image = document.add_image(object! {}, pixels::encode_png(&pixels));
        let texture = document.push(List::Textures, object! { "sampler": sampler, "source": image });
        JsonBuf::from(specular_info).with("index", texture)
    };
    let fallback = object! { "metallicRoughnessTexture": add(packed.into()) };
    Some(if has_metal {
        fallback.with("baseColorTexture", add(base.into()))
    } else {
        fallback.with("baseColorFactor", factors.diffuse).with("baseColorTexture", diffuse_info)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(diffuse: [f64; 3], specular: [f64; 3], base: [f64; 3], metallic: f64) {
        let [red, green, blue] = diffuse;
        let (found, found_metallic) =
            Glossy { diffuse: [red, green, blue, 1.0], specular, glossiness: 1.0 }.solve();
        let errors = found
            .into_iter()
            .zip(base)
            .chain([(found_metallic, metallic)])
            .map(|(found, wanted)| (found - wanted).abs());
        assert!(errors.fold(0.0, f64::max) < 0.005, "{found:?} {found_metallic}");
    }

    #[test]
    fn the_maps_of_many_tints_are_held_to_the_limit() {
        let mut document = Document::parse(r#"{"textures": [{"source": 0}]}"#, &[]);
        document.add_image(object! {}, pixels::one_pixel([0; 3]));
        for tint in 0..100 {
            let glossy = object! { "glossinessFactor": f64::from(tint) / 100.0, "specularGlossinessTexture": object! { "index": 0usize } };
            document.push(List::Materials, object! { "extensions": object! { GLOSSY: glossy } });
        }
        add_metallic_roughness(&mut document, &Limits::default().with(Limit::DecodedBytes, 200));
        // Each takes 7 bytes.
        assert_eq!(document.count(List::Images), 1 + 29);
        assert!(
            document.items(List::Materials).all(|material| material.get("pbrMetallicRoughness").is_some())
        );
    }

    #[test]
    fn plastic_gold_and_a_mixture_are_recognised() {
        check([0.8, 0.1, 0.1], [0.04; 3], [0.8, 0.1, 0.1], 0.0);
        check([0.8, 0.1, 0.1], [0.0; 3], [0.8, 0.1, 0.1], 0.0);
        check([0.0; 3], [1.0, 0.77, 0.34], [1.0, 0.77, 0.34], 1.0);
        // Grey 0.6 that is half metal reflects 0.32, and scatters 0.6 × 0.5 × 0.96 of the light.
        check([0.288 / 0.68; 3], [0.32; 3], [0.6; 3], 0.5);
    }
}
