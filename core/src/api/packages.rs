//! `pack`, `ls`, `cat` and `unpack`.

use super::common::ReturnedFile;
use crate::cook::{Report, Target, TextureCodec};
use crate::hash::Digest;
use crate::package::{Entry, Packed, Stack};
use crate::reference::ResourceId;
use crate::task::Counts;

requests! {
    pub(crate) struct PackRequest {
        pub source: Option<String>,
        pub root: Option<String>,
        pub strict: Option<bool>,
        /// The earlier packages, oldest first. With any, the result is a patch.
        #[serde(default)]
        pub bases: Vec<String>,
        /// A full package and its patches. With any, the result is an add-on that leaves out what they have.
        #[serde(default)]
        pub without: Vec<String>,
        /// Without it, the package is returned as `file`.
        pub destination: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
        /// Compresses nothing.
        #[serde(default)]
        pub store: bool,
        /// The virtual folder that the paths lie in, such as `/Game/`.
        pub prefix: Option<String>,
        /// What to cook for. This and the next five take the place of the plan's.
        pub target: Option<Target>,
        pub textures: Option<TextureCodec>,
        pub max_texture_size: Option<u32>,
        pub clips: Option<Vec<String>>,
        pub simplify: Option<f32>,
        pub keep_hidden: Option<bool>,
    }

    pub(crate) struct LsRequest {
        pub source: String,
        pub root: Option<String>,
        #[serde(default)]
        pub bases: Vec<String>,
    }

    pub(crate) struct CatRequest {
        pub source: String,
        pub root: Option<String>,
        #[serde(default)]
        pub bases: Vec<String>,
        /// The file's path in the package, with or without its prefix.
        pub path: String,
        /// Without it, the content is returned as `file`.
        pub destination: Option<String>,
        #[serde(default)]
        pub overwrite: bool,
    }

    pub(crate) struct UnpackRequest {
        pub source: String,
        pub root: Option<String>,
        #[serde(default)]
        pub bases: Vec<String>,
        pub destination: String,
    }
}

results! {
    /// The result of `pack`.
    pub struct PackResult {
        files: u64,
        content_size: u64,
        /// The package's own size.
        size: u64,
        build: Digest,
        /// For a patch, the build that it applies to.
        base: Option<Digest>,
        /// How many of its base's files a patch removes.
        removed: u64,
        /// How many files an add-on leaves out.
        left_out: u64,
        /// With a target: what the project's files cost, and what the build does.
        #[serde(skip_serializing_if = "Option::is_none")]
        report: Option<Report>,
        /// How many results came from a cache, if anything was imported.
        #[serde(skip_serializing_if = "Option::is_none")]
        cache: Option<Counts>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) file: Option<ReturnedFile>,
    }

    /// The result of `ls`.
    pub struct LsResult {
        prefix: String,
        build: Digest,
        base: Option<Digest>,
        /// Sorted by path.
        entries: Vec<PackageEntry>,
        /// The paths that the last patch takes away.
        removed: Vec<String>,
    }

    /// One file of a package.
    struct PackageEntry {
        /// Without the package's prefix.
        path: String,
        id: Option<ResourceId>,
        kind: String,
        size: u64,
        sha256: Digest,
        dependencies: Vec<String>,
        storage: &'static str,
        stored_size: u64,
        /// 0 for the full package, 1 for its first patch, and so on.
        layer: usize,
    }

    /// The result of `cat`.
    pub struct CatResult {
        size: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        pub(crate) file: Option<ReturnedFile>,
    }
}

impl From<&Packed> for PackResult {
    fn from(packed: &Packed) -> Self {
        let &Packed { files, content_size, size, build, base, removed, left_out, cache, .. } = packed;
        let (report, cache) = (packed.report.clone(), (cache != Counts::default()).then_some(cache));
        Self { files, content_size, size, build, base, removed, left_out, report, cache, file: None }
    }
}

impl From<&Stack> for LsResult {
    fn from(stack: &Stack) -> Self {
        Self {
            prefix: stack.prefix().into(),
            build: stack.top().build(),
            base: stack.top().base(),
            entries: stack.entries().iter().map(PackageEntry::from).collect(),
            removed: stack.top().removed().map(String::from).collect(),
        }
    }
}

impl From<&Entry<'_>> for PackageEntry {
    fn from(entry: &Entry<'_>) -> Self {
        Self {
            path: entry.path().into(),
            id: entry.id(),
            kind: entry.kind().into(),
            size: entry.size(),
            sha256: entry.digest(),
            dependencies: entry.dependencies().map(String::from).collect(),
            storage: entry.storage().as_str(),
            stored_size: entry.stored_size(),
            layer: entry.layer(),
        }
    }
}

impl CatResult {
    /// For a file of `size` bytes.
    pub fn new(size: u64) -> Self {
        Self { size, file: None }
    }
}
