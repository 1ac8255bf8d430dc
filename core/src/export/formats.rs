//! The stored forms of a user's plan and of a manifest.

use crate::document::{List, Map, ProviderEntry, Shape, Text, view};
use crate::hash::Digest;
use crate::json::Value;
use crate::limits::Limit;

pub(super) const MANIFEST_FORMAT: &str = "scenekeep.manifest";
pub(crate) const PLAN_FORMATS: &[&str] = &["scenekeep.export", "blitz3d.resource-export"];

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
        /// Providers that add to the descriptor's, and win.
        providers "providers": List<'a, ProviderEntry<'a>>,
        /// Limits that differ from the descriptor's.
        limits "limits": Map<'a, u64> = Shape::Keyed(Limit::KEYS, &Shape::Whole),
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
