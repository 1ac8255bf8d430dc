use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Scan, Splice, TextFile};
use crate::json::{Pointer, Value};
use crate::path::{ProjectPath, normalized};
use crate::problem::Problem;

/// The content that a provider applies to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Subject {
    /// Files whose name ends so, in any case, such as `.ldtk`.
    Suffix(String),
    /// Documents with this `format`.
    Format(String),
    /// An entity's component of this name.
    Component(String),
    /// An entry of this name in a document's or a glTF's `extensions`.
    Extension(String),
    /// The one file at this path from the root.
    Path(String),
}

/// How a provider takes a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reads {
    /// As a JSON document, which can be edited and saved. It gets [`Provider::scan`].
    Document,
    /// As bytes. It gets [`Provider::scan_bytes`], with as many as [`Provider::needs`] asks for.
    Bytes,
    /// Not at all. It gets [`Provider::scan_bytes`] with none.
    Nothing,
}

/// Says where the references are in some kind of content.
///
/// A scan must depend on its input alone. Most formats need no code: see [`Declaration`](super::Declaration).
///
/// ```
/// use scenekeep_core::json::Value;
/// use scenekeep_core::reference::{Provider, Role, Scan, Subject};
///
/// /// A `dialogue` component has a voice file on each line that is spoken aloud.
/// struct Dialogue;
///
/// impl Provider for Dialogue {
///     fn subjects(&self) -> Vec<Subject> {
///         vec![Subject::Component("dialogue".into())]
///     }
///
///     fn scan<'a>(&self, lines: Value<'a>, scan: &mut Scan<'a>) {
///         for line in lines.items().filter(|line| line.field("silent").is_none()) {
///             if let Some(voice) = line.field("voice") {
///                 scan.file(voice, Role::File);
///             }
///         }
///     }
/// }
///
/// let options = scenekeep_core::Options::default().provider(Dialogue);
/// ```
pub trait Provider: Send + Sync {
    /// The content that this provider applies to.
    fn subjects(&self) -> Vec<Subject>;

    /// Reports what a document, component or extension names.
    fn scan<'a>(&self, _value: Value<'a>, _scan: &mut Scan<'a>) {}

    /// The member that identifies the items of the list at `list`, so that a merge can match them.
    fn list_key(&self, _list: &Pointer) -> Option<String> {
        None
    }

    /// How files are taken.
    fn reads(&self) -> Reads {
        Reads::Document
    }

    /// How many bytes from the start of a file are needed, given its first few thousand.
    fn needs(&self, _head: &[u8]) -> u64 {
        u64::MAX
    }

    /// Reports what a file that is not a document names.
    fn scan_bytes(&self, _bytes: &[u8], _scan: &mut Scan<'_>) {}

    /// Returns the splices that put new names into the `bytes` that were scanned. Each name comes with the span that the scan
    /// reported for the old one. The default writes each as it is, in the file's encoding.
    ///
    /// The result is scanned again, and refused unless it holds exactly those names. So this need not check them.
    ///
    /// ```
    /// use std::ops::Range;
    ///
    /// use scenekeep_core::Problem;
    /// use scenekeep_core::json::Place;
    /// use scenekeep_core::reference::{Provider, Reads, Reference, Role, Scan, Splice, Subject, TextFile};
    ///
    /// /// A playlist has one path on each line, with a backslash before each space.
    /// struct Playlist;
    ///
    /// impl Provider for Playlist {
    ///     fn subjects(&self) -> Vec<Subject> {
    ///         vec![Subject::Suffix(".playlist".into())]
    ///     }
    ///
    ///     fn reads(&self) -> Reads {
    ///         Reads::Bytes
    ///     }
    ///
    ///     fn scan_bytes(&self, bytes: &[u8], scan: &mut Scan<'_>) {
    ///         let (file, mut start) = (TextFile::new(bytes), 0);
    ///         for line in file.text().split_inclusive('\n') {
    ///             let name = line.trim_end();
    ///             if !name.is_empty() {
    ///                 let place = Place::of_span(file.span(start..start + name.len()), None);
    ///                 scan.file_in_bytes(Reference::new(name.replace("\\ ", " "), Role::File), place);
    ///             }
    ///             start += line.len();
    ///         }
    ///     }
    ///
    ///     fn encode_names(&self, bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
    ///         let file = TextFile::new(bytes);
    ///         names.iter().map(|(span, name)| file.splice(span.clone(), &name.replace(' ', "\\ "))).collect()
    ///     }
    /// }
    /// ```
    fn encode_names(&self, bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
        let file = TextFile::new(bytes);
        names.iter().map(|(span, name)| file.splice(span.clone(), name)).collect()
    }

    /// Whether the files that such a file names are parts of it, as a model's are. Those that nothing else uses then move with it.
    fn has_sidecars(&self) -> bool {
        false
    }
}

type ByName = FxHashMap<String, Arc<dyn Provider>>;

/// Providers by subject. Every file and every component of a project is looked up here, so no lookup goes through them all.
#[derive(Clone, Default)]
struct Table {
    /// In lower case.
    suffixes: ByName,
    /// The length and first byte of each, longest first. They rule out most suffixes without hashing.
    suffix_shapes: Vec<(usize, Option<u8>)>,
    formats: ByName,
    components: ByName,
    extensions: ByName,
    paths: ByName,
}

impl Table {
    fn register(&mut self, provider: &Arc<dyn Provider>) {
        for subject in provider.subjects() {
            let (by_name, name) = match subject {
                Subject::Suffix(suffix) => {
                    let suffix = suffix.to_ascii_lowercase();
                    let shape = (suffix.len(), suffix.bytes().next());
                    if let Err(at) = self.suffix_shapes.binary_search_by(|other| shape.cmp(other)) {
                        self.suffix_shapes.insert(at, shape);
                    }
                    (&mut self.suffixes, suffix)
                }
                Subject::Format(format) => (&mut self.formats, format),
                Subject::Component(component) => (&mut self.components, component),
                Subject::Extension(extension) => (&mut self.extensions, extension),
                Subject::Path(path) => {
                    let path = path.replace('\\', "/");
                    let path = ProjectPath::new(&path).map_or(path, |parsed| parsed.as_str().into());
                    (&mut self.paths, normalized(&path).into())
                }
            };
            by_name.insert(name, provider.clone());
        }
    }

    /// The provider with the longest suffix of `path`, in any case, and that suffix's length.
    fn by_suffix(&self, path: &str) -> Option<(usize, &Arc<dyn Provider>)> {
        self.suffix_shapes.iter().find_map(|&(length, first)| {
            let start = path.len().checked_sub(length)?;
            if path.as_bytes().get(start).map(u8::to_ascii_lowercase) != first {
                return None;
            }
            let end = path.get(start..)?;
            let has_capitals = end.bytes().any(|byte| byte.is_ascii_uppercase());
            let lower: Cow<'_, str> = if has_capitals { end.to_ascii_lowercase().into() } else { end.into() };
            Some((length, self.suffixes.get(&*lower)?))
        })
    }
}

/// The providers in force. Cloning is cheap.
#[derive(Clone)]
pub struct Providers {
    built_in: Arc<Table>,
    added: Arc<Table>,
}

crate::debug_by_name!(Providers);

impl Providers {
    pub(crate) fn none() -> Self {
        Self { built_in: Arc::default(), added: Arc::default() }
    }

    pub(crate) fn from_built_in(providers: impl IntoIterator<Item = Arc<dyn Provider>>) -> Self {
        let mut built_in = Table::default();
        providers.into_iter().for_each(|provider| built_in.register(&provider));
        Self { built_in: Arc::new(built_in), added: Arc::default() }
    }

    /// Adds a provider. It wins over any earlier one for its subjects, except that one for a format or component
    /// of Scenekeep's own adds to what Scenekeep finds there.
    pub fn add(&mut self, provider: Arc<dyn Provider>) {
        Arc::make_mut(&mut self.added).register(&provider);
    }

    /// The provider that a user gave for `subject`.
    pub(crate) fn added(&self, subject: &Subject) -> Option<&Arc<dyn Provider>> {
        match subject {
            Subject::Suffix(suffix) => self.added.suffixes.get(suffix),
            Subject::Format(format) => self.added.formats.get(format),
            Subject::Component(component) => self.added.components.get(component),
            Subject::Extension(extension) => self.added.extensions.get(extension),
            Subject::Path(path) => self.added.paths.get(path),
        }
    }

    /// The provider for a component. It is asked once per component of every entity, so it allocates nothing.
    pub(crate) fn for_component(&self, name: &str) -> Option<&Arc<dyn Provider>> {
        self.added.components.get(name)
    }

    /// Ours and then the user's provider for a format.
    pub(crate) fn for_format(&self, format: &str) -> impl Iterator<Item = &Arc<dyn Provider>> + use<'_> {
        self.built_in.formats.get(format).into_iter().chain(self.added.formats.get(format))
    }

    /// Whether a user gave a provider that goes by `format`, so that any file may be a document.
    pub(crate) fn has_added_formats(&self) -> bool {
        !self.added.formats.is_empty()
    }

    /// The provider for a file: the one for its path, else the one with the longest suffix.
    pub(crate) fn for_file(&self, path: &ProjectPath) -> Option<&Arc<dyn Provider>> {
        let (path, by_path) = (path.as_str(), &self.added.paths);
        if !by_path.is_empty()
            && let Some(provider) = by_path.get(&*normalized(path))
        {
            return Some(provider);
        }
        // Of two with one suffix, the last wins.
        let found = [&self.built_in, &self.added].into_iter().filter_map(|table| table.by_suffix(path));
        found.max_by_key(|(length, _)| *length).map(|(_, provider)| provider)
    }
}
