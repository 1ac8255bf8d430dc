//! A project's root: its descriptor, its manifest and its rules.

use super::{Location, Options, Rules};
use crate::document::{DESCRIPTOR_NAME, Descriptor};
use crate::json::{Tree, Value};
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;
use crate::reference::Providers;

/// The file that an export adds, which also marks its folder as a root.
pub const MANIFEST_NAME: &str = "scenekeep-manifest.json";
/// The folder in the root that holds the lock and the journal. It is never exported.
pub const STATE_FOLDER: &str = ".scenekeep";

/// An opened project: where it is, its descriptor and manifest, and the rules that they give.
///
/// Every graph has one, which [`Graph::root`](super::Graph::root) returns. [`Options`] choose how it is found.
#[derive(Clone)]
pub struct Root {
    pub(crate) location: Location,
    pub(crate) rules: Rules,
    pub(crate) descriptor: Option<Tree>,
    /// Where the descriptor is, or would be.
    pub(crate) descriptor_path: ProjectPath,
    pub(crate) manifest: Option<Tree>,
    /// Whether the files that are not documents go unhashed, since nothing will ask whether they have changed.
    pub(crate) skips_digests: bool,
    /// What is wrong with the descriptor or the manifest.
    pub(crate) problems: Vec<Problem>,
}

crate::debug_by_name!(Root);

impl Root {
    /// Where the root is on its host.
    pub fn folder(&self) -> &HostPath {
        &self.location.folder
    }

    /// The descriptor as it was when the project was opened, if there is one.
    pub fn descriptor(&self) -> Option<Descriptor<'_>> {
        self.descriptor.as_ref().map(|tree| Descriptor::new(tree.root()))
    }

    /// The descriptor and the manifest, where there are any.
    pub(crate) fn root_files(&self) -> impl Iterator<Item = HostPath> {
        let names =
            [self.descriptor_path().map(ProjectPath::as_str), self.manifest.as_ref().map(|_| MANIFEST_NAME)];
        names.into_iter().flatten().map(|name| self.location.folder.child(name))
    }

    /// The descriptor's file, `scenekeep.json` or `NAME.vge`, if there is one that can be read.
    pub(crate) fn descriptor_path(&self) -> Option<&ProjectPath> {
        self.descriptor.as_ref().map(|_| &self.descriptor_path)
    }

    /// Whether the descriptor's `ignore` matches `file`.
    pub(crate) fn is_draft(&self, file: &ProjectPath) -> bool {
        self.descriptor.is_some()
            && file.folders().chain([file.clone()]).any(|step| self.rules.ignore.matches(&step))
    }

    /// The providers in force.
    pub fn providers(&self) -> &Providers {
        &self.rules.providers
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.rules.limits
    }

    /// The same folder under the rules of another descriptor, or of none.
    pub(crate) fn as_described(&self, descriptor: Option<&Tree>, options: &Options) -> Self {
        let mut root = Self::bare(self.location.folder.clone(), self.location.real.clone(), options);
        descriptor.into_iter().for_each(|tree| root.rules.apply_settings(tree.root()));
        root
    }

    /// The manifest, if the folder is an export. One that holds a descriptor lists it. Otherwise the manifest has only
    /// been left in a project.
    pub(crate) fn export_manifest(&self) -> Option<&Tree> {
        let manifest = self.manifest.as_ref()?;
        let files = manifest.root().field("files").into_iter().flat_map(Value::items);
        let mut paths = files.filter_map(|file| file.field("path")?.as_str());
        (self.descriptor.is_none() || paths.any(|path| path == self.descriptor_path.as_str()))
            .then_some(manifest)
    }

    pub(crate) fn bare(folder: HostPath, real: HostPath, options: &Options) -> Self {
        Self {
            location: Location { folder, real },
            rules: Rules::new(options),
            descriptor: None,
            descriptor_path: ProjectPath::root().child(DESCRIPTOR_NAME),
            manifest: None,
            skips_digests: false,
            problems: Vec::new(),
        }
    }
}
