//! Checking a project and exporting it as a folder or a zip.
//!
//! A source is a plan, a document, a model or a project's folder. [`plan()`] works out which files ship, and the
//! [`ExportPlan`] can then be printed, hashed into a [`Manifest`] or written. An export reads what is saved, and
//! changes no source.

mod copy;
mod depfile;
mod deps;
mod dot;
mod excerpt;
mod feed;
mod fixing;
mod folder;
mod manifest;
pub(crate) mod outlet;
mod plan;
mod recipe;
mod rehearsal;
mod rules;
mod select;
mod source;
mod unfetched;
mod verify;
mod zip;
mod zip_records;

use crate::graph::Options;
use crate::hash::Entropy;
use crate::job::{Io, Step};
use crate::path::{HostPath, has_suffix};
use crate::problem::{Code, Error, Problem, Result, has_errors};

pub(crate) use copy::changed;
pub use depfile::{depfile, is_depfile};
pub use deps::{Dependencies, Inquiry, Needs, deps};
pub use excerpt::{Excerpt, excerpts};
pub(crate) use feed::{BATCH_FILES, Content, Feed, PORTION, Portion};
pub use fixing::{Fixed, fix};
pub use manifest::{Manifest, ManifestFile};
pub(crate) use outlet::{Outlet, Output};
pub use plan::{ExportPlan, PlannedFile};
pub use rehearsal::copy_for_play;
pub(crate) use rules::adopt_plan;
pub use verify::verify;

const PACKAGE_SUFFIX: &str = ".skpack";

/// What a check found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How many files were looked at.
    pub files: usize,
    /// Every problem, by file and then by place.
    pub problems: Vec<Problem>,
}

impl Report {
    /// Whether there are no errors.
    pub fn is_ok(&self) -> bool {
        !has_errors(&self.problems)
    }
}

impl ExportPlan {
    fn into_report(self) -> Report {
        let files = self.graph.nodes.size().max(self.files.len());
        crate::parallel::discard(self.graph);
        Report { files, problems: self.problems }
    }
}

impl From<Error> for Report {
    fn from(error: Error) -> Self {
        Self { files: 0, problems: error.into_problems() }
    }
}

/// A manifest, and the warnings met on the way to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The files, with their hashes.
    pub manifest: Manifest,
    /// Warnings.
    pub problems: Vec<Problem>,
}

/// Reports every problem that an export of `source` would meet. Given a folder, it checks every document in it.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Code, HostPath, Options, export};
///
/// let bell = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "clips": ["Bell.wav"]}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", bell), ("/game/bell.wav", "RIFF")]);
/// let report = export::check(HostPath::new("/game/bell.sound"), Options::default()).run(&mut host);
/// assert_eq!(report.problems[0].code, Code::CaseMismatch);
/// assert_eq!(report.problems[0].hint, "Write `bell.wav`.");
/// ```
pub fn check(source: HostPath, options: Options) -> Step<Report> {
    Step::start(async move |io| match ExportPlan::make(&io, &source, &options, true).await {
        Ok(plan) => plan.into_report(),
        Err(error) => error.into(),
    })
}

/// Works out which files an export of `source` holds. It fails with every problem if any is an error.
pub fn plan(source: HostPath, options: Options) -> Step<Result<ExportPlan>> {
    Step::start(async move |io| ExportPlan::make(&io, &source, &options, false).await?.unless_flawed())
}

/// The manifest that an export of `source` would have. It writes nothing.
pub fn collect(source: HostPath, options: Options) -> Step<Result<Exported>> {
    Step::start(async move |io| {
        ExportPlan::make(&io, &source, &options, false).await?.unless_flawed()?.hashed(&io).await
    })
}

/// Exports `source` as a new folder, or as a zip if the name ends in `.zip`. If it fails there is no destination, and nothing is left beside it.
pub fn export(
    source: HostPath,
    destination: HostPath,
    options: Options,
    entropy: Entropy,
) -> Step<Result<Exported>> {
    Step::start(async move |io| {
        let plan = ExportPlan::make(&io, &source, &options, false).await.and_then(ExportPlan::unless_flawed);
        write(&io, plan, &destination, entropy).await
    })
}

async fn write(
    io: &Io,
    plan: Result<ExportPlan>,
    destination: &HostPath,
    entropy: Entropy,
) -> Result<Exported> {
    let is = |suffix| has_suffix(destination.name(), suffix);
    if [PACKAGE_SUFFIX, ".glb", ".gltf", ".obj"].into_iter().any(is) {
        let hint = match is(PACKAGE_SUFFIX) {
            true => "To make a package, use `scenekeep pack`.",
            false => "To write a level as a scene, use `scenekeep convert`.",
        };
        return Err(Problem::error(Code::Unsupported, "an export is a folder or a zip", hint)
            .in_file(destination)
            .into());
    }
    match is(".zip") {
        true => zip::write(io, plan, destination, entropy).await,
        false => folder::write(io, plan, destination, entropy).await,
    }
}

/// The plan, or all that is wrong with it and with the destination.
fn unless_refused(plan: Result<ExportPlan>, refusal: Option<Problem>) -> Result<ExportPlan> {
    match (plan, refusal) {
        (Ok(plan), Some(refusal)) => Err(Error::from(refusal).and(plan.problems)),
        (plan, refusal) => plan.map_err(|error| error.and(refusal)),
    }
}

/// The JSON Schemas of a plan and of a manifest, by name.
#[doc(hidden)]
pub fn schemas() -> Vec<(&'static str, serde_json::Value)> {
    use crate::document::{Read, json_schema};
    vec![
        ("export", json_schema(&recipe::Plan::SHAPE)),
        ("manifest", json_schema(&manifest::StoredManifest::SHAPE)),
    ]
}
