//! The extensions that we know, and finding the ones that a glTF uses.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashSet;

use super::document::Document;
use super::json::JsonRef;
use super::list::{List, PerList};
use crate::json::Type;

/// The two names under which a buffer view may be compressed.
pub(crate) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

pub(crate) const DRACO: &str = "KHR_draco_mesh_compression";

/// What it takes to move an extension into another file. The lists cover Khronos's registry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    /// Any indices that it holds are in the table of [`links`](super::links).
    Renumbered,
    /// It holds indices that are not.
    FixedIndices,
    /// It says something about its whole file or scene, which is not true of another.
    WholeFile,
}

const RENUMBERED: &[&str] = &[
    "AGI_articulations",
    "AGI_stk_metadata",
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_lights_ies",
    "EXT_lights_image_based",
    "EXT_mesh_features",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_manifold",
    "EXT_mesh_primitive_edge_visibility",
    "EXT_mesh_primitive_restart",
    "EXT_meshopt_compression",
    "EXT_structural_metadata",
    "EXT_texture_astc",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_accessor_float64",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_gaussian_splatting",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MSFT_lod",
    "MSFT_texture_dds",
    "SCENEKEEP_texture_ktx2",
];
const RENUMBERED_FAMILIES: &[&str] =
    &["KHR_materials_", "EXT_materials_", "ADOBE_materials_", "MSFT_packing_"];
const FIXED_INDICES: &[&str] = &[
    "EXT_texture_procedurals_mx_1_39",
    "GRIFFEL_bim_data",
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_interactivity",
    "KHR_physics_rigid_bodies",
    "KHR_techniques_webgl",
    "KHR_texture_procedurals",
    "MPEG_accessor_timed",
    "MPEG_animation_timing",
    "MPEG_audio_spatial",
    "MPEG_buffer_circular",
    "MPEG_media",
    "MPEG_mesh_linking",
    "MPEG_scene_dynamic",
    "MPEG_texture_video",
    "MPEG_viewport_recommended",
    "NV_materials_mdl",
];
/// How the names start of those among them that can name an accessor.
const NAME_ACCESSORS: [&str; 2] = ["GRIFFEL_", "MPEG_"];
pub(crate) const WHOLE_FILE: &[&str] = &["FB_geometry_metadata", "GODOT_single_root"];

/// Each extension that names files, and the path from its payload in the root to their URIs.
pub(crate) const URIS: &[(&str, &str)] = &[
    ("EXT_lights_ies", "/lights/*/uri"),
    ("EXT_structural_metadata", "/schemaUri"),
    ("KHR_techniques_webgl", "/shaders/*/uri"),
    ("MPEG_media", "/media/*/alternatives/*/uri"),
    ("NV_materials_mdl", "/bsdfMeasurements/*/uri"),
    ("NV_materials_mdl", "/modules/*/uri"),
];

/// Returns `None` for an unknown extension.
pub(crate) fn support(name: &str) -> Option<Support> {
    if RENUMBERED.contains(&name) || RENUMBERED_FAMILIES.iter().any(|family| name.starts_with(family)) {
        Some(Support::Renumbered)
    } else if FIXED_INDICES.contains(&name) {
        Some(Support::FixedIndices)
    } else {
        WHOLE_FILE.contains(&name).then_some(Support::WholeFile)
    }
}

/// Whether we know which files an extension names.
pub(crate) fn is_known(name: &str) -> bool {
    support(name).is_some()
}

/// What the extensions whose indices we can't renumber may be pointing to.
#[derive(Default)]
pub(crate) struct Opaque {
    /// Whether there is any such extension, with indices or without.
    pub is_present: bool,
    numbers: FxHashSet<usize>,
    pinned: PerList<usize>,
}

impl Opaque {
    pub fn of(document: &Document) -> Self {
        let (mut opaque, mut computes_indices, mut names_accessors) = (Self::default(), false, false);
        each_extension(document.root(), &mut |name, payload| {
            let support = support(name);
            if matches!(support, None | Some(Support::FixedIndices)) {
                opaque.is_present = true;
                opaque.scan(payload);
                computes_indices |= support.is_some();
                names_accessors |=
                    support.is_none() || NAME_ACCESSORS.iter().any(|start| name.starts_with(start));
            }
        });
        for &list in List::ALL {
            let count = document.count(list);
            opaque.pinned[list as usize] = match list {
                List::Accessors if !names_accessors => 0,
                _ if computes_indices && !matches!(list, List::Accessors | List::BufferViews) => count,
                _ => opaque.numbers.iter().filter(|index| **index < count).max().map_or(0, |last| last + 1),
            };
        }
        opaque
    }

    /// Takes each whole number, and each that is a step of a JSON Pointer, for an index into every list.
    fn scan(&mut self, value: JsonRef<'_>) {
        let pointer = value.as_str().filter(|text| text.starts_with('/')).unwrap_or_default();
        self.numbers.extend(pointer.split('/').filter_map(|step| step.parse().ok()).chain(value.as_index()));
        value.entries().filter(|(key, _)| key != "extras").for_each(|(_, child)| self.scan(child));
    }

    /// Whether one of them holds this very number.
    pub fn has_number(&self, index: usize) -> bool {
        self.numbers.contains(&index)
    }

    /// How many items at the start of `list` must stay where they are. The rest may be removed or merged.
    pub fn pinned(&self, list: List) -> usize {
        self.pinned[list as usize]
    }
}

/// Whether some extension may hold an index that renumbering would not reach.
pub(crate) fn has_opaque_indices(document: &Document) -> bool {
    Opaque::of(document).pinned.iter().any(|pinned| *pinned > 0)
}

/// Calls `visit` with the name and the payload of each extension in `value`, outside `extras`.
pub(crate) fn each_extension<'a>(value: JsonRef<'a>, visit: &mut impl FnMut(&str, JsonRef<'a>)) {
    let JsonRef::Parsed(parsed) = value else {
        let entries =
            value.entries().filter(|(key, child)| key == "extensions" || may_have_extensions(*child));
        return entries.for_each(|(key, child)| visit_entry(&key, child, visit));
    };
    // Nearly all of a large file is parsed scalars, which this passes over faster.
    for (key, child) in parsed.entries() {
        if matches!(child.type_of(), Type::Array | Type::Object) {
            visit_entry(&key, child.into(), visit);
        }
    }
}

/// Returns false if a look at its text shows that there is no `extensions` in it, which is far quicker than a walk.
pub(crate) fn may_have_extensions(value: JsonRef<'_>) -> bool {
    static KEY: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("extensions"));
    let Some(parsed) = value.as_parsed() else { return true };
    let mut found = false;
    // A key may be spelled with escapes.
    parsed.write(&mut |text| found |= KEY.find(text.as_bytes()).is_some() || text.contains('\\'));
    found
}

fn visit_entry<'a>(key: &str, child: JsonRef<'a>, visit: &mut impl FnMut(&str, JsonRef<'a>)) {
    if key == "extensions" {
        child.members().for_each(|(name, payload)| visit(&name, payload));
    }
    if key != "extras" {
        each_extension(child, visit);
    }
}
