//! What a build is, apart from how it is stored: its entries' descriptions, their totals and their one digest.

use super::format::Totals;
use super::stack::Entry;
use crate::graph::MANIFEST_NAME;
use crate::hash::{Digest, Hasher};
use crate::job::Summary;
use crate::path::{ProjectPath, has_suffix};
use crate::reference::ResourceId;

/// What the index says of an entry, besides its content.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Description {
    pub path: ProjectPath,
    pub id: Option<ResourceId>,
    pub kind: String,
    /// Sorted.
    pub dependencies: Vec<ProjectPath>,
}

impl Description {
    pub fn has_dependencies_of(&self, entry: &Entry<'_>) -> bool {
        entry.dependencies().eq(self.dependencies.iter().map(ProjectPath::as_str))
    }

    pub fn describes(&self, entry: &Entry<'_>) -> bool {
        (self.id, &*self.kind) == (entry.id(), entry.kind()) && self.has_dependencies_of(entry)
    }
}

/// The kind of a file that is no document.
pub(super) fn kind_by_name(path: &ProjectPath) -> &'static str {
    let is_any = |suffixes: &[&str]| suffixes.iter().any(|suffix| has_suffix(path.name(), suffix));
    if is_any(&[".gltf", ".glb", ".obj", ".fbx", ".b3d", ".x", ".3ds"]) {
        "model"
    } else if is_any(&[".png", ".jpg", ".jpeg", ".ktx2", ".bmp", ".tga", ".dds", ".webp"]) {
        "texture"
    } else {
        "data"
    }
}

/// Sums up a build, given its entries in order.
pub(super) struct BuildDigest {
    hasher: Hasher,
    totals: Totals,
}

impl BuildDigest {
    pub fn new(prefix: &str, rules: &str) -> Self {
        let mut digest = Self { hasher: Hasher::default(), totals: Totals::default() };
        digest.field(prefix.as_bytes());
        digest.field(rules.as_bytes());
        digest
    }

    fn field(&mut self, bytes: &[u8]) {
        self.hasher.update(&(bytes.len() as u32).to_le_bytes());
        self.hasher.update(bytes);
    }

    pub fn add<'a>(
        &mut self,
        (path, kind, id): (&str, &str, Option<ResourceId>),
        content: Summary,
        dependencies: impl Iterator<Item = &'a str>,
    ) {
        self.field(path.as_bytes());
        self.field(kind.as_bytes());
        self.field(id.map(ResourceId::to_bytes).as_slice().as_flattened());
        self.field(&content.size.to_le_bytes());
        self.field(&content.digest.0);
        dependencies.for_each(|path| self.field(path.as_bytes()));
        self.field(&[]);
        if path != MANIFEST_NAME {
            self.totals.files += 1;
            self.totals.largest_file = self.totals.largest_file.max(content.size);
            self.totals.content_size = self.totals.content_size.saturating_add(content.size);
        }
    }

    pub fn finish(self) -> (Digest, Totals) {
        (self.hasher.finish(), self.totals)
    }
}
