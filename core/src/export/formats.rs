//! The stored forms of a user's plan and of a manifest.

use crate::document::{List, Map, ProviderEntry, Shape, Text, view};
use crate::hash::Digest;
use crate::json::Value;
use crate::limits::Limit;

pub(super) const MANIFEST_FORMAT: &str = "scenekeep.manifest";
pub(crate) const PLAN_FORMATS: &[&str] = &["scenekeep.export", "blitz3d.resource-export"];

const TARGET: Shape = Shape::Choice(&["web", "desktop", "plain"]);
const TEXTURES: Shape = Shape::Choice(&["basis", "keep"]);
const PIXELS: Shape = Shape::Number { min: 1.0, max: f64::INFINITY };

view! {
    /// Says which files ship. Every path but `projectRoot` starts from the project's root.
    pub(crate) struct Plan, unknown Warn {
        /// Always `scenekeep.export`.
        format "format" required: Text<'a> = Shape::Choice(PLAN_FORMATS),
        /// The version of the format.
        version "version" required: u64,
        /// The project's root, relative to the plan.
        project_root "projectRoot": Text<'a>,
        /// Paths and globs of files that ship with all that they need.
        roots "roots": List<'a, Text<'a>>,
        /// Paths and globs of files that are copied as they are.
        files "files": List<'a, Text<'a>>,
        /// For a file, its sidecars, in place of scanning it. An empty list means none.
        dependencies "dependencies": Map<'a, List<'a, Text<'a>>>,
        /// For an extension, the files that it needs. An empty list means none.
        extensions "extensions": Map<'a, List<'a, Text<'a>>>,
        /// Names, as models write them, that are known to be missing.
        absent "absent": List<'a, Text<'a>>,
        /// For a glob, how packing imports the files that it matches. An export does not use it.
        import "import": Value<'a> = Shape::Object,
        /// What packing cooks models and images for.
        target "target": Text<'a> = TARGET,
        /// A texture encoding, in place of the target's own.
        textures "textures": Text<'a> = TEXTURES,
        /// Images with a longer side are scaled down.
        max_texture_size "maxTextureSize": f64 = PIXELS,
        /// The animation clips to keep, if not all.
        clips "clips": List<'a, Text<'a>>,
        /// How far simplifying may move a mesh's surface, as a fraction of its extent.
        simplify "simplify": f64 = Shape::FRACTION,
        /// Whether a world that becomes glTF keeps the meshes of what is hidden.
        keep_hidden "keepHidden": bool,
        /// What a package may cost. Packing fails if it costs more.
        budgets "budgets": Budgets<'a>,
        /// Providers that add to the descriptor's, and win.
        providers "providers": List<'a, ProviderEntry<'a>>,
        /// Limits that differ from the descriptor's.
        limits "limits": Map<'a, u64> = Shape::Keyed(Limit::KEYS, &Shape::Whole),
    }

    /// How to cook, as a plan says it and as one of its `import` rules may.
    pub(crate) struct CookMembers, unknown Refuse {
        /// What packing cooks models and images for.
        target "target": Text<'a> = TARGET,
        /// A texture encoding, in place of the target's own.
        textures "textures": Text<'a> = TEXTURES,
        /// Images with a longer side are scaled down.
        max_texture_size "maxTextureSize": f64 = PIXELS,
        /// The animation clips to keep, if not all.
        clips "clips": List<'a, Text<'a>>,
        /// How far simplifying may move a mesh's surface, as a fraction of its extent.
        simplify "simplify": f64 = Shape::FRACTION,
        /// Whether a world that becomes glTF keeps the meshes of what is hidden.
        keep_hidden "keepHidden": bool,
    }

    /// What a package may cost. All but `packageBytes` are measured on the whole build, even for a patch or an add-on.
    pub(crate) struct Budgets, unknown Refuse {
        /// The size of all files, once they are cooked.
        bytes "bytes": u64,
        /// The draw calls of any one level.
        draw_calls "drawCalls": u64,
        /// The triangles of any one level.
        triangles "triangles": u64,
        /// The bytes of all models and images, once they are uploaded.
        gpu_memory "gpuMemory": u64,
        /// The size of the file that is written.
        package_bytes "packageBytes": u64,
    }
}

impl CookMembers<'_> {
    pub fn has_key(key: &str) -> bool {
        Self::FIELDS.iter().any(|field| field.key == key)
    }
}

view! {
    /// What an export holds.
    pub(crate) struct StoredManifest {
        /// Always `scenekeep.manifest`.
        format "format" required: Text<'a> = Shape::Choice(&[MANIFEST_FORMAT]),
        /// The version of the format.
        version "version" required: u64,
        /// The files whose dependencies were followed.
        roots "roots" required: List<'a, Text<'a>>,
        /// Every file but the manifest, sorted by the bytes of its path.
        files "files" required: List<'a, StoredFile<'a>>,
        /// The declared providers.
        providers "providers": List<'a, ProviderEntry<'a>>,
        /// The shaders that materials expect the engine to supply.
        engine_shaders "engineShaders": List<'a, Text<'a>>,
        /// Names that models write and that are known to be missing.
        absent "absent": List<'a, Text<'a>>,
        /// The limits that the project had raised.
        limits "limits": Map<'a, u64> = Shape::Keyed(Limit::KEYS, &Shape::Whole),
    }

    /// One file of an export.
    pub(crate) struct StoredFile {
        /// Its path from the root.
        path "path" required: Text<'a>,
        /// Its size in bytes.
        size "size" required: u64,
        /// Its SHA-256.
        sha256 "sha256" required: Digest,
        /// The SHA-256 of its source.
        source_sha256 "sourceSha256": Digest,
        /// The files that it needs directly.
        dependencies "dependencies": List<'a, Text<'a>>,
        /// What each name was found to be that is not right as written.
        resolved "resolved": Map<'a, Text<'a>>,
    }
}
