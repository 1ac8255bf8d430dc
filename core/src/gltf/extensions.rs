//! The extensions that we know, and finding the ones that a glTF uses.

use super::json::JsonRef;
use crate::json::Type;

/// The two names under which a buffer view may be compressed.
pub(crate) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// Extensions that name no file, or only in the places that the provider looks at.
const KNOWN: &[&str] = &[
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "EXT_meshopt_compression",
    "EXT_structural_metadata",
    "EXT_texture_astc",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "MSFT_texture_dds",
];
const KNOWN_FAMILIES: &[&str] = &["KHR_materials_", "EXT_materials_", "ADOBE_materials_", "MSFT_packing_"];

pub(crate) fn is_known(name: &str) -> bool {
    KNOWN.contains(&name) || KNOWN_FAMILIES.iter().any(|family| name.starts_with(family))
}

/// Calls `visit` with the name and the payload of each extension in `value`, outside `extras`.
pub(crate) fn each_extension<'a>(value: JsonRef<'a>, visit: &mut impl FnMut(&str, JsonRef<'a>)) {
    let JsonRef::Parsed(parsed) = value else {
        return value.entries().for_each(|(key, child)| visit_entry(&key, child, visit));
    };
    // Nearly all of a large file is parsed scalars, which this passes over faster.
    for (key, child) in parsed.entries() {
        if matches!(child.type_of(), Type::Array | Type::Object) {
            visit_entry(&key, child.into(), visit);
        }
    }
}

fn visit_entry<'a>(key: &str, child: JsonRef<'a>, visit: &mut impl FnMut(&str, JsonRef<'a>)) {
    if key == "extensions" {
        child.members().for_each(|(name, payload)| visit(&name, payload));
    }
    if key != "extras" {
        each_extension(child, visit);
    }
}
