//! What an importer is given, and what it returns.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::rules::Override;
use super::usage::Uses;
use crate::document::{Shape, problems_in};
use crate::graph::Graph;
use crate::json::{Json, Tree, Value};
use crate::limits::Limits;
use crate::path::ProjectPath;
use crate::problem::{Problem, Result};
use crate::scene::Files;

/// Turns a source into the form that ships. The result must depend on the [`Source`] alone, or packages stop being
/// reproducible.
///
/// ```
/// use scenekeep_core::import::{Imported, Importer, Importers, Source};
///
/// /// A plan asks for it with `"import": {"**/*.lua": {"importer": "strip"}}`.
/// struct StripComments;
///
/// impl Importer for StripComments {
///     fn name(&self) -> &str {
///         "strip"
///     }
///
///     fn import(&self, source: &Source) -> scenekeep_core::Result<Imported> {
///         let text = String::from_utf8_lossy(source.bytes());
///         Ok(Imported::new(text.split_inclusive('\n').filter(|line| !line.starts_with("--")).collect::<String>()))
///     }
/// }
///
/// let script = Source::new("bell.lua".parse()?, "-- Rings.\nring()\n");
/// assert_eq!(StripComments.import(&script)?.bytes, "ring()\n");
/// let importers = Importers::default().with(StripComments);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Importer: Send + Sync {
    /// What a rule calls it in `importer`.
    fn name(&self) -> &str;

    /// What is wrong with a rule, before any file is read. Pointers start at the rule.
    fn check(&self, _options: Value<'_>) -> Vec<Problem> {
        Vec::new()
    }

    /// Whether the result holds all that the source names. If so the importer is given those files, and they stop
    /// being dependencies.
    fn embeds_sidecars(&self) -> bool {
        false
    }

    /// A number that goes up whenever it starts to make other results. Only an importer that has one has its results cached.
    fn version(&self) -> Option<u32> {
        None
    }

    /// Imports one file.
    fn import(&self, source: &Source) -> Result<Imported>;
}

/// One file to import.
#[derive(Clone)]
pub struct Source {
    pub(super) path: ProjectPath,
    pub(super) files: Files,
    pub(super) options: Json,
    pub(super) limits: Limits,
    /// The project, when a plan is being packed.
    pub(super) graph: Option<Graph>,
    pub(super) uses: Uses,
    /// How rules say to cook any of `files`.
    pub(super) overrides: BTreeMap<ProjectPath, Override>,
}

crate::debug_by_name!(Source);

impl Source {
    /// The file at `path`, with no options and the default limits.
    pub fn new(path: ProjectPath, bytes: impl Into<Bytes>) -> Self {
        let (files, options) = (Files::from([(path.clone(), bytes.into())]), Json::null());
        let (limits, uses, overrides) = Default::default();
        Self { path, files, options, limits, graph: None, uses, overrides }
    }

    /// Adds a file that the source names.
    #[must_use]
    pub fn with_sidecar(mut self, path: ProjectPath, bytes: impl Into<Bytes>) -> Self {
        self.files.entry(path).or_insert_with(|| bytes.into());
        self
    }

    /// Sets the options, as a rule would give them.
    #[must_use]
    pub fn with_options(mut self, options: Json) -> Self {
        self.options = options;
        self
    }

    /// Sets the limits.
    #[must_use]
    pub fn with_limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Its path from the root.
    pub fn path(&self) -> &ProjectPath {
        &self.path
    }

    /// Its content.
    pub fn bytes(&self) -> &Bytes {
        &self.files[&self.path]
    }

    /// The source and its sidecars, by their paths from the root.
    pub fn files(&self) -> &Files {
        &self.files
    }

    pub(super) fn project(&self) -> &Graph {
        self.graph.as_ref().expect("a package's sources have its graph")
    }

    pub(super) fn size(&self) -> u64 {
        self.files.values().map(|file| file.len() as u64).sum()
    }

    /// The rule that chose the importer.
    pub fn options(&self) -> Value<'_> {
        self.options.value()
    }

    /// The limits in force. `decodedBytes` is the one that an importer should heed.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }
}

/// What an importer made.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Imported {
    /// What is stored in the source's place.
    pub bytes: Bytes,
    /// Whether a package keeps the bytes as they are, because inflating them would slow each load too much.
    pub store: bool,
    /// Warnings.
    pub problems: Vec<Problem>,
}

impl Imported {
    /// A result with no warnings.
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        Self { bytes: bytes.into(), store: false, problems: Vec::new() }
    }
}

/// What is wrong with the options of one of our importers.
pub(super) fn check_options(options: Value<'_>, shape: &Shape) -> Vec<Problem> {
    if options.is_null() {
        return Vec::new();
    }
    let problems =
        Tree::parse(options.compact()).map_or_else(|problem| vec![problem], |tree| problems_in(&tree, shape));
    problems.into_iter().map(|problem| problem.on(None)).collect()
}
