//! What a conversion is asked for, and what it returns.

use bytes::Bytes;

use crate::cook;
use crate::path::has_suffix;
use crate::problem::{Code, Problem};

/// A format that can be written. FBX is only read.
///
/// ```
/// use scenekeep_core::scene::Format;
///
/// assert_eq!(Format::of_file_name("Town.GLB"), Some(Format::Glb));
/// assert!(!Format::Obj.keeps_scene());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "SceneFormat"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// glTF in one binary file.
    Glb,
    /// glTF as JSON, with one `.bin`.
    Gltf,
    /// Geometry in world space, with a `.mtl` and its textures.
    Obj,
    /// One of our worlds.
    World,
    /// One of our prefabs.
    Prefab,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::Glb, Self::Gltf, Self::Obj, Self::World, Self::Prefab];

    /// Its name, which is also its suffix without the dot.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Glb => "glb",
            Self::Gltf => "gltf",
            Self::Obj => "obj",
            Self::World => "world",
            Self::Prefab => "prefab",
        }
    }

    /// The format that a file's name asks for.
    pub fn of_file_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| has_suffix(name, &format!(".{}", format.as_str())))
    }

    /// Whether it is one of our documents, as against an export.
    pub fn is_document(self) -> bool {
        matches!(self, Self::World | Self::Prefab)
    }

    /// Whether a world can be read back from it. A menu should warn before it offers one that can't.
    pub fn keeps_scene(self) -> bool {
        self != Self::Obj
    }
}

/// How to convert.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    pub(super) format: Format,
    pub(super) record: bool,
    pub(super) keep_going: bool,
}

impl Settings {
    /// Converts to `format`, with the record, and stops at a model that is missing.
    pub fn new(format: Format) -> Self {
        Self { format, record: true, keep_going: false }
    }

    /// Whether glTF gets the record from which the world is read back. Leave it out of what ships.
    #[must_use]
    pub fn record(mut self, record: bool) -> Self {
        self.record = record;
        self
    }

    /// Makes warnings of the errors that still leave a result, such as a missing model.
    #[must_use]
    pub fn keep_going(mut self, keep_going: bool) -> Self {
        self.keep_going = keep_going;
        self
    }

    /// Also [cooks](crate::cook) the result, which must be glTF or GLB. It then has no record.
    pub fn cook(self, cook: impl Into<Option<cook::Settings>>) -> ConvertSettings {
        ConvertSettings { output: self, cook: cook.into(), reports: false }
    }
}

/// [`Settings`], and how to cook if at all. Whatever takes these also takes a `Settings`.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvertSettings {
    pub(super) output: Settings,
    pub(super) cook: Option<cook::Settings>,
    pub(super) reports: bool,
}

impl From<Settings> for ConvertSettings {
    fn from(settings: Settings) -> Self {
        settings.cook(None)
    }
}

impl ConvertSettings {
    /// Whether a glTF that is not cooked gets a [`report`](Converted::report) too.
    #[must_use]
    pub fn report(mut self, reports: bool) -> Self {
        self.reports = reports;
        self
    }

    /// Fails if they make no sense together. A conversion starts with this.
    pub fn check(&self) -> Result<(), Problem> {
        let Some(cook) = &self.cook else { return Ok(()) };
        if !matches!(self.output.format, Format::Glb | Format::Gltf) {
            let message = format!(
                "only glTF is cooked for a target, and the output is `{}`",
                self.output.format.as_str()
            );
            return Err(Problem::error(
                Code::Unsupported,
                message,
                "Convert to glb or gltf, or give no target.",
            ));
        }
        cook.check()
    }
}

/// One file to save.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OutputFile {
    /// Its name. All the files of a conversion go in one folder.
    pub name: String,
    /// Its content, in pieces that share the memory of the files that they came from.
    pub parts: Vec<Bytes>,
}

impl OutputFile {
    pub(super) fn new(name: &str, bytes: impl Into<Bytes>) -> Self {
        Self { name: name.into(), parts: vec![bytes.into()] }
    }

    /// The content in one piece.
    pub fn to_bytes(&self) -> Bytes {
        crate::job::joined(&self.parts)
    }

    /// The length of the content.
    pub fn size(&self) -> u64 {
        self.parts.iter().map(|part| part.len() as u64).sum()
    }
}

/// What came of a conversion.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Converted {
    /// The export, and then its sidecars.
    pub files: Vec<OutputFile>,
    /// Problems, in the order met. With an error among them, the files are valid but lack something.
    pub problems: Vec<Problem>,
    /// Whether the input is Scenekeep's: a document, or, when a world is read from glTF, one that has our record.
    pub ours: bool,
    /// The files that [`convert`](super::convert) made it from.
    pub inputs: Vec<crate::path::HostPath>,
    /// What changed, if it was saved onto a document that existed.
    pub changes: Option<super::Changes>,
    /// What it costs, if it was cooked or that was asked for.
    pub report: Option<cook::Report>,
    /// How many of its images the cache had, if it was cooked.
    pub cache: Option<crate::task::Counts>,
}

impl Converted {
    pub(super) fn new(files: Vec<OutputFile>, problems: Vec<Problem>, ours: bool) -> Self {
        Self { files, problems, ours, inputs: Vec::new(), changes: None, report: None, cache: None }
    }
}

/// A file's name without its suffix.
pub(super) fn stem(name: &str) -> &str {
    name.rsplit_once('.').map(|(stem, _)| stem).filter(|stem| !stem.is_empty()).unwrap_or(name)
}

/// The name of the sidecar `stem` + `ending`, which is never that of the export itself.
pub(super) fn sidecar(export: &str, stem: &str, ending: &str) -> String {
    let name = format!("{stem}{ending}");
    if name.eq_ignore_ascii_case(export) { name + ending } else { name }
}
