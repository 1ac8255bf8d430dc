//! Blender has no specular-glossiness materials. It imports each as a metallic-roughness one, and exports that.

use crate::gltf::{JsonBuf, JsonRef, object};

const GLOSSY: &str = "KHR_materials_pbrSpecularGlossiness";
/// With this index of refraction, the specular colour is reflected whole.
const MIRROR_IOR: f64 = 1000.0;

/// Returns what Blender makes of `material`, if that is specular-glossiness.
pub(super) fn as_imported(material: JsonRef<'_>) -> Option<JsonBuf> {
    let glossy =
        material.extension(GLOSSY).filter(|_| material.extension("KHR_materials_unlit").is_none())?;
    let (glossiness, map) =
        (glossy.number("glossinessFactor").unwrap_or(1.0), glossy.get("specularGlossinessTexture"));
    // It bakes the glossiness into a new image, which has nothing to be compared with.
    let baked = map.filter(|_| glossiness != 0.0).map(|map| map.without(&["index"]));
    let roughness = if baked.is_some() { 1.0 } else { 1.0 - glossiness };
    let pbr = object! {
        "baseColorFactor": glossy.get("diffuseFactor"),
        "baseColorTexture": glossy.get("diffuseTexture"),
        "metallicFactor": 0.0f64,
        "roughnessFactor": roughness,
        "metallicRoughnessTexture": baked,
    };
    let extensions = object! {
        "KHR_materials_specular": object! { "specularColorFactor": glossy.get("specularFactor"), "specularColorTexture": map },
        "KHR_materials_ior": object! { "ior": MIRROR_IOR },
        "KHR_materials_emissive_strength": material.extension("KHR_materials_emissive_strength"),
    };
    Some(JsonBuf::from(material).with("pbrMetallicRoughness", pbr).with("extensions", extensions))
}
