//! What a caller chooses about packing, and what comes of it.

use super::PackageInput;
use crate::cook;
use crate::export::ExportPlan;
use crate::hash::Digest;
use crate::import::{CookOptions, Importers, Imports};
use crate::path::HostPath;
use crate::problem::Problem;
use crate::task::Counts;

/// How a project is packed. By default it is a full package, compressed, with the prefix `/`.
///
/// ```
/// use scenekeep_core::HostPath;
/// use scenekeep_core::package::{PackageInput, Settings};
///
/// let patch = Settings::default().base(PackageInput::File(HostPath::new("/builds/1.0.skpack")));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub(super) store: bool,
    pub(super) prefix: Option<String>,
    pub(super) bases: Vec<PackageInput>,
    pub(super) without: Vec<PackageInput>,
    pub(super) importers: Importers,
    pub(super) cook: CookOptions,
}

impl Settings {
    /// Sets whether content is compressed where that pays. Without it, a patch holds a changed file whole.
    #[must_use]
    pub fn compress(mut self, compress: bool) -> Self {
        self.store = !compress;
        self
    }

    /// Sets the virtual folder that the paths lie in, such as `/Game/`. A patch has its base's.
    #[must_use]
    pub fn prefix(mut self, prefix: impl Into<String>) -> Self {
        self.prefix = Some(prefix.into());
        self
    }

    /// Makes a patch. Give the full package first, and then each earlier patch.
    #[must_use]
    pub fn base(mut self, base: PackageInput) -> Self {
        self.bases.push(base);
        self
    }

    /// Makes an add-on: a package that leaves out each file that this build has at the same path, and removes nothing. Give the
    /// full package first, and then each patch.
    #[must_use]
    pub fn without(mut self, base: PackageInput) -> Self {
        self.without.push(base);
        self
    }

    /// Cooks for a target, or changes how the plan does. It takes [`cook::Settings`] too.
    #[must_use]
    pub fn cook(mut self, options: impl Into<CookOptions>) -> Self {
        self.cook = options.into();
        self
    }

    /// Sets the importers that the plan's rules can name.
    #[must_use]
    pub fn importers(mut self, importers: Importers) -> Self {
        self.importers = importers;
        self
    }

    pub(super) fn imports(&self, plan: &ExportPlan) -> Imports {
        let files = plan.files.iter().map(|file| &file.path);
        Imports::new(&plan.graph, files, plan.rules(), &self.importers, &self.cook)
    }
}

/// What was packed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Packed {
    /// How many files the build has, besides its manifest.
    pub files: u64,
    /// The size of those files.
    pub content_size: u64,
    /// The size of the package.
    pub size: u64,
    /// Identifies the build.
    pub build: Digest,
    /// For a patch, the build that it applies to.
    pub base: Option<Digest>,
    /// How many of its base's files a patch removes.
    pub removed: u64,
    /// How many files an add-on leaves out, since its base has them.
    pub left_out: u64,
    /// With a target, or a budget for drawing: what the project's files cost, and what the whole build does. Draw calls and
    /// triangles are those of the level that has the most.
    pub report: Option<cook::Report>,
    /// How many results of importing came from a cache.
    pub cache: Counts,
    /// Every file that the package was made from, and each folder in which a new file could match a glob.
    pub inputs: Vec<HostPath>,
    /// Warnings.
    pub problems: Vec<Problem>,
}
