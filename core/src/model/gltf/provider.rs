//! The files that a glTF names.

use super::container;
use crate::json::{Place, Tree, Type, Value};
use crate::problem::{Code, Problem};
use crate::reference::{Finding, Role, Scan, Subject, Syntax};

/// Extensions that name no file, or only in the places that `scan_root` looks at.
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

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) {
    let binary = container::is_glb(bytes);
    if binary && container::declared_size(bytes).is_some_and(|declared| declared > scan.file_size()) {
        return scan.problem_in_bytes(container::damaged("it is shorter than its header says"));
    }
    // Lines and columns inside a binary file would only mislead.
    let tree = match container::json(bytes).and_then(Tree::parse) {
        Ok(tree) => tree,
        Err(problem) => return scan.problem_in_bytes(if binary { problem.on(None) } else { problem }),
    };
    let mut inner = Scan::new(scan.providers);
    (inner.syntax, inner.fixed) = (Syntax::Uri, binary);
    scan_root(tree.root(), &mut inner);
    let placed = inner.into_places(&tree, |_| true).into_iter();
    scan.placed.extend(
        placed.map(|(it, place)| (it, Place { position: place.position.filter(|_| !binary), ..place })),
    );
}

fn scan_root<'a>(root: Value<'a>, scan: &mut Scan<'a>) {
    match root.field("asset").and_then(|asset| asset.field("version")?.as_str()) {
        Some(version) if version.split('.').next() == Some("2") => {}
        Some(version) => return scan.problem(root, container::wrong_version(&version)),
        None => {
            let hint = "Export the model again, or restore it.";
            return scan.problem(
                root,
                Problem::error(Code::Malformed, "this is not glTF: `asset.version` is missing", hint),
            );
        }
    }
    let extension = |name: &str, key: &str| root.field("extensions")?.field(name)?.field(key);
    let lists = [root.field("buffers"), root.field("images"), extension("EXT_lights_ies", "lights")];
    let uris = lists.into_iter().flatten().flat_map(Value::items).map(|item| item.field("uri"));
    for uri in uris.chain([extension("EXT_structural_metadata", "schemaUri")]).flatten() {
        scan.file(uri, Role::File);
    }

    // An unknown extension is reported once, where the file first has it.
    let mut unknown = std::collections::BTreeSet::new();
    let mut visit = |name: &str, payload: Value<'a>| {
        let declared = scan.providers.added(&Subject::Extension(name.into())).is_some();
        if declared || !is_known(name) && unknown.insert(name.to_owned()) {
            scan.extension(name, payload);
        }
    };
    each_extension(root, &mut visit);
    for used in root.field("extensionsUsed").into_iter().flat_map(Value::items) {
        let name = used.as_str().unwrap_or_default();
        let met = |(finding, _): &(Finding, _)| matches!(finding, Finding::Extension(it) if *it == name);
        if !name.is_empty() && !is_known(&name) && !unknown.contains(&*name) && !scan.found.iter().any(met) {
            scan.extension(&name, used);
        }
    }
}

pub(crate) fn each_extension<'a>(value: Value<'a>, visit: &mut impl FnMut(&str, Value<'a>)) {
    for (key, child) in value.entries() {
        if key == "extensions" {
            child.members().for_each(|(name, payload)| visit(&name, payload));
        }
        if key != "extras" && matches!(child.type_of(), Type::Array | Type::Object) {
            each_extension(child, visit);
        }
    }
}
