//! The parts of a [`SourceMaterial`] that glTF holds in extensions.

use super::conversion::Conversion;
use super::source::{Input, SourceMaterial, Volume};
use super::textures::Fill;
use crate::gltf::material::saturate;
use crate::gltf::{JsonBuf, object};

/// Returns the factor and the texture of an extension's value as JSON.
fn scalar(
    conversion: &mut Conversion<'_>,
    input: &Input<f64>,
    at: usize,
    fills: [Fill<'static>; 4],
) -> (f32, Option<JsonBuf>) {
    let (factor, texture) = conversion.scalar(input, at, fills);
    (saturate(factor), texture.map(|info| info.to_json(None, conversion.document)))
}

fn color_of(conversion: &mut Conversion<'_>, input: &Input<[f64; 3]>) -> ([f64; 3], Option<JsonBuf>) {
    let (factor, texture) = conversion.color(input);
    (factor, texture.map(|info| info.to_json(None, conversion.document)))
}

fn of_volume(volume: &Volume, conversion: &mut Conversion<'_>) -> Vec<(&'static str, JsonBuf)> {
    let positive = |number: f64| Some(number as f32).filter(|number| number.is_finite() && *number > 0.0);
    let share = Input { value: 1.0, map: volume.thickness_map.clone() };
    let (share, texture) = scalar(conversion, &share, 1, [Fill::Unused; 4]);
    let payload = object! {
        "thicknessFactor": positive(volume.thickness * f64::from(share)),
        "thicknessTexture": texture,
        "attenuationDistance": positive(volume.distance),
        "attenuationColor": volume.color.map(saturate),
    };
    let dispersion = positive(volume.dispersion)
        .map(|dispersion| ("KHR_materials_dispersion", object! { "dispersion": dispersion }));
    [("KHR_materials_volume", payload)].into_iter().chain(dispersion).collect()
}

/// Gives `json` the extensions whose values are not glTF's defaults.
pub(super) fn add(source: &SourceMaterial, conversion: &mut Conversion<'_>, json: &mut JsonBuf) {
    const NONE: [Fill<'_>; 4] = [Fill::Unused; 4];
    let mut extensions = Vec::new();
    let (factor, texture) = scalar(conversion, &source.specular, 3, NONE);
    let (color, color_texture) = color_of(conversion, &source.specular_color);
    // Only the colour's factor can make a reflection stronger.
    let gain = if texture.is_some() { 1.0 } else { source.specular.value.max(1.0) };
    let color = color.map(|channel| saturate(channel * gain / 64.0) * 64.0);
    if factor < 1.0 || color != [1.0; 3] || texture.is_some() || color_texture.is_some() {
        let payload = object! {
            "specularFactor": factor,
            "specularTexture": texture,
            "specularColorFactor": color,
            "specularColorTexture": color_texture,
        };
        extensions.push(("KHR_materials_specular", payload));
    }
    if source.ior != 1.5 && (1.0..1e6).contains(&source.ior) {
        extensions.push(("KHR_materials_ior", object! { "ior": source.ior as f32 }));
    }
    let (factor, texture) = scalar(conversion, &source.transmission, 0, NONE);
    if factor > 0.0 {
        let payload = object! { "transmissionFactor": factor, "transmissionTexture": texture };
        extensions.push(("KHR_materials_transmission", payload));
        extensions.extend(source.volume.iter().flat_map(|volume| of_volume(volume, conversion)));
    }
    let (factor, texture) = scalar(conversion, &source.clearcoat, 0, NONE);
    if factor > 0.0 {
        let (roughness, roughness_texture) = scalar(conversion, &source.clearcoat_roughness, 1, NONE);
        let normals = conversion.normals(source.clearcoat_normal.as_ref());
        let payload = object! {
            "clearcoatFactor": factor,
            "clearcoatTexture": texture,
            "clearcoatRoughnessFactor": roughness,
            "clearcoatRoughnessTexture": roughness_texture,
            "clearcoatNormalTexture": normals.map(|info| info.to_json(Some("scale"), conversion.document)),
        };
        extensions.push(("KHR_materials_clearcoat", payload));
    }
    let (color, texture) = color_of(conversion, &source.sheen_color);
    if color.map(saturate) != [0.0; 3] {
        let (roughness, roughness_texture) = scalar(conversion, &source.sheen_roughness, 3, NONE);
        let payload = object! {
            "sheenColorFactor": color.map(saturate),
            "sheenColorTexture": texture,
            "sheenRoughnessFactor": roughness,
            "sheenRoughnessTexture": roughness_texture,
        };
        extensions.push(("KHR_materials_sheen", payload));
    }
    // Red and green are a direction, which is that of the tangent.
    let along_tangent = [Fill::Constant(u8::MAX), Fill::Constant(128), Fill::Unused, Fill::Unused];
    let (strength, texture) = scalar(conversion, &source.anisotropy, 2, along_tangent);
    // Without coordinates and normals there is no tangent.
    if strength > 0.0 && conversion.uv_sets > 0 && conversion.has_normals {
        let payload = object! {
            "anisotropyStrength": strength,
            "anisotropyRotation": Some(source.anisotropy_rotation as f32).filter(|angle| angle.is_finite()),
            "anisotropyTexture": texture,
        };
        extensions.push(("KHR_materials_anisotropy", payload));
    }
    extensions.extend(source.extensions.iter().cloned());
    for (name, payload) in extensions {
        conversion.document.use_extension(name);
        json.entry("extensions").set(name, payload);
    }
}
