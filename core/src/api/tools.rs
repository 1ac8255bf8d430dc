//! The operations that read a project and make something of it.

use std::collections::BTreeMap;

use super::common::{Base64, ReturnedFile};
use crate::annotation;
use crate::check::{CheckReport, Dependencies, Inquiry, Needs};
use crate::cook::{Report, Target, TextureCodec};
use crate::export::Manifest;
use crate::graph::MANIFEST_NAME;
use crate::package::Stack;
use crate::path::ProjectPath;
use crate::scene::{Changes, Converted, Format, OutputFile};
use crate::task::Counts;

requests! {
    pub(crate) struct SourceRequest {
        /// A plan, a document, a model or a project's folder. By default, the session's project.
        pub source: Option<String>,
        /// By default, the nearest folder that has a descriptor or a manifest.
        pub root: Option<String>,
        /// Makes warnings errors.
        pub strict: Option<bool>,
    }

    pub(crate) struct CheckRequest {
        /// A plan, a document, a model or a project's folder. By default, the session's project.
        pub source: Option<String>,
        /// By default, the nearest folder that has a descriptor or a manifest.
        pub root: Option<String>,
        /// Makes warnings errors.
        pub strict: Option<bool>,
        /// Asks for the problems in a CI system's form too, as `annotations`.
        pub format: Option<annotation::Format>,
    }

    pub(crate) struct DepsRequest {
        pub source: Option<String>,
        pub root: Option<String>,
        /// Asks what needs the source.
        #[serde(default)]
        pub users: bool,
        /// Asks for the chain that brings this file into the export.
        pub why: Option<String>,
        /// Asks what nothing leads to.
        #[serde(default)]
        pub unused: bool,
        /// Asks for the answer in Graphviz's language too.
        #[serde(default)]
        pub dot: bool,
    }

    pub(crate) struct VerifyRequest {
        /// An export's folder or zip, or a package.
        pub source: Option<String>,
        pub root: Option<String>,
        pub strict: Option<bool>,
        /// The earlier packages, oldest first.
        pub bases: Option<Vec<String>>,
    }

    pub(crate) struct ExportRequest {
        pub source: Option<String>,
        pub root: Option<String>,
        pub strict: Option<bool>,
        /// The folder to make, or a name that ends in `.zip`.
        pub destination: String,
    }

    pub(crate) struct ConvertRequest {
        /// By default, the opened document.
        pub source: Option<String>,
        pub root: Option<String>,
        pub strict: Option<bool>,
        /// Stands in for the source's content, in base64.
        pub bytes: Option<Base64>,
        /// Without it, the files are returned.
        pub destination: Option<String>,
        /// What to call the main file that is returned.
        pub name: Option<String>,
        /// By default, the format that the name's suffix says.
        pub to: Option<Format>,
        /// `false` leaves out the record from which a world is read back.
        pub record: Option<bool>,
        /// Writes an empty node for a model that is missing or damaged, and only warns.
        #[serde(default)]
        pub keep_going: bool,
        /// Replaces files. A world is merged into the document that it was exported from.
        #[serde(default)]
        pub overwrite: bool,
        /// As `overwrite`, but a world replaces the document with no merge.
        #[serde(default)]
        pub force: bool,
        /// Cooks the result, which then has no record. The next five members need it.
        pub target: Option<Target>,
        /// Encodes images with this, in place of the target's own codec.
        pub textures: Option<TextureCodec>,
        /// Scales down each image that has a side of more pixels.
        pub max_texture_size: Option<u32>,
        /// Keeps only the animation clips of these names.
        pub clips: Option<Vec<String>>,
        /// Removes triangles while a mesh's surface moves by at most this fraction of its extent.
        pub simplify: Option<f32>,
        /// Keeps the meshes and lights of what is hidden, under KHR_node_visibility.
        #[serde(default)]
        pub keep_hidden: bool,
        /// Asks for the `report` of a glTF with no target too. Its `before` is then its `after`.
        #[serde(default)]
        pub report: bool,
    }
}

results! {
    /// The result of `check` and `verify`.
    pub struct CheckResult {
        /// How many files were looked at.
        pub files: usize,
        /// How many files of each suffix are in a format that no provider knows.
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        pub unread: BTreeMap<String, usize>,
    }

    pub(crate) struct AnnotatedCheckResult {
        #[serde(flatten)]
        pub checked: CheckResult,
        /// The problems in the `format` that was asked for, with paths from the top of the git repository, or else of the project.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub annotations: Option<String>,
    }

    /// The result of `deps`.
    pub struct DepsResult {
        /// The export's own files, the file that was asked about, the start of the chain, or the unused files.
        starts: Vec<ProjectPath>,
        files: BTreeMap<ProjectPath, Needs>,
        /// The files that name the source directly.
        #[serde(skip_serializing_if = "Option::is_none")]
        users: Option<Vec<ProjectPath>>,
        /// The answer to `why`.
        #[serde(skip_serializing_if = "Option::is_none")]
        chain: Option<Vec<ProjectPath>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        unused: Option<Vec<ProjectPath>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        dot: Option<String>,
    }

    /// The result of `collect`.
    pub struct CollectResult {
        manifest: Manifest,
        /// The manifest's file, byte for byte.
        pub text: String,
    }

    /// The result of `export` and `unpack`.
    pub struct ExportResult {
        /// How many files there are, without the manifest.
        pub files: usize,
        /// Their size in bytes.
        pub size: u64,
    }

    /// The result of `convert`.
    pub struct ConvertResult<F> {
        /// The main file, and then its sidecars.
        files: Vec<F>,
        /// Their size in bytes.
        pub size: u64,
        /// Whether Scenekeep wrote the input.
        ours: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        changes: Option<Changes>,
        /// What the result costs, if a target was given or this was asked for.
        #[serde(skip_serializing_if = "Option::is_none")]
        report: Option<Report>,
        /// How many of its images the cache had, if a target was given.
        #[serde(skip_serializing_if = "Option::is_none")]
        cache: Option<Counts>,
    }

    pub(crate) struct ConvertedFile {
        pub name: String,
        #[serde(flatten)]
        pub file: ReturnedFile,
    }
}

impl DepsResult {
    /// Takes the `answer` to `inquiry`, and adds its Graphviz form if `with_dot`.
    pub fn new(inquiry: &Inquiry, answer: Dependencies, with_dot: bool) -> Self {
        let dot = with_dot.then(|| answer.to_dot());
        let Dependencies { starts, files, .. } = answer;
        let (mut users, mut chain, mut unused) = (None, None, None);
        match (inquiry, starts.first()) {
            (Inquiry::Users, Some(file)) => {
                let direct = files.iter().filter(|(_, needs)| needs.uses.contains(file));
                users = Some(direct.map(|(path, _)| path.clone()).collect());
            }
            (Inquiry::Why(_), start) => {
                let links = std::iter::successors(start, |path| files.get(*path)?.uses.first());
                chain = Some(links.cloned().collect());
            }
            (Inquiry::Unused, _) => unused = Some(starts.clone()),
            _ => {}
        }
        Self { starts, files, users, chain, unused, dot }
    }
}

impl From<&CheckReport> for CheckResult {
    fn from(report: &CheckReport) -> Self {
        Self { files: report.files, unread: report.unread.clone() }
    }
}

impl From<Manifest> for CollectResult {
    fn from(manifest: Manifest) -> Self {
        Self { text: manifest.to_json(), manifest }
    }
}

impl From<&Manifest> for ExportResult {
    fn from(manifest: &Manifest) -> Self {
        Self { files: manifest.files.len(), size: manifest.files.iter().map(|file| file.size).sum() }
    }
}

impl From<&Stack> for ExportResult {
    fn from(unpacked: &Stack) -> Self {
        let mut entries = unpacked.entries();
        entries.retain(|entry| entry.path() != MANIFEST_NAME);
        Self { files: entries.len(), size: entries.iter().map(|entry| entry.size()).sum() }
    }
}

impl<F> ConvertResult<F> {
    /// The program lists `files` as paths and the protocol as objects, since both were released so.
    pub fn new(converted: &Converted, files: Vec<F>) -> Self {
        let size = converted.files.iter().map(OutputFile::size).sum();
        Self {
            files,
            size,
            ours: converted.ours,
            changes: converted.changes.clone(),
            report: converted.report.clone(),
            cache: converted.cache,
        }
    }
}
