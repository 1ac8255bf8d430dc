use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Serialize;

use super::Scan;
use crate::json::{Pointer, Value};
use crate::path::{ProjectPath, has_suffix, normalized};

/// What a provider speaks for.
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
    /// What this provider speaks for.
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
}

type Table = BTreeMap<Subject, Arc<dyn Provider>>;

/// The providers in force. Cloning is cheap.
#[derive(Clone)]
pub struct Providers {
    built_in: Arc<Table>,
    added: Arc<Table>,
    /// Those of both tables that go by a suffix, in the order in which they win. Every file of a project is looked up here.
    suffixes: Arc<[(String, Arc<dyn Provider>)]>,
}

crate::debug_by_name!(Providers);

fn register(table: &mut Arc<Table>, provider: Arc<dyn Provider>) {
    for subject in provider.subjects() {
        let key = match subject {
            Subject::Suffix(suffix) => Subject::Suffix(suffix.to_ascii_lowercase()),
            Subject::Path(path) => {
                let path = path.replace('\\', "/");
                Subject::Path(
                    normalized(ProjectPath::new(&path).as_ref().map_or(&path, |it| it.as_str())).into(),
                )
            }
            other => other,
        };
        Arc::make_mut(table).insert(key, provider.clone());
    }
}

impl Providers {
    pub(crate) fn none() -> Self {
        Self { built_in: Arc::default(), added: Arc::default(), suffixes: Arc::default() }
    }

    pub(crate) fn from_built_in(providers: impl IntoIterator<Item = Arc<dyn Provider>>) -> Self {
        let mut all = Self::none();
        providers.into_iter().for_each(|provider| register(&mut all.built_in, provider));
        all.list_suffixes();
        all
    }

    fn list_suffixes(&mut self) {
        let all = self.added.iter().chain(&*self.built_in).filter_map(|(subject, provider)| match subject {
            Subject::Suffix(suffix) => Some((suffix.clone(), provider.clone())),
            _ => None,
        });
        let mut all: Vec<_> = all.collect();
        all.sort_by_key(|(suffix, _)| std::cmp::Reverse(suffix.len()));
        self.suffixes = all.into();
    }

    /// Adds a provider. It wins over any earlier one for its subjects, except that one for a format or component
    /// of Scenekeep's own adds to what Scenekeep finds there.
    pub fn add(&mut self, provider: Arc<dyn Provider>) {
        let has_suffixes = provider.subjects().iter().any(|it| matches!(it, Subject::Suffix(_)));
        register(&mut self.added, provider);
        if has_suffixes {
            self.list_suffixes();
        }
    }

    /// The provider that a user gave for `subject`.
    pub(crate) fn added(&self, subject: &Subject) -> Option<&Arc<dyn Provider>> {
        self.added.get(subject)
    }

    /// The provider for a component. It is asked once per component of every entity, so it allocates nothing.
    pub(crate) fn for_component(&self, name: &str) -> Option<&Arc<dyn Provider>> {
        let before_paths = self.added.iter().take_while(|(subject, _)| !matches!(subject, Subject::Path(_)));
        before_paths
            .filter(|(subject, _)| matches!(subject, Subject::Component(it) if it == name))
            .map(|(_, it)| it)
            .next()
    }

    /// Ours and then the user's provider for a format.
    pub(crate) fn for_format(&self, format: &str) -> impl Iterator<Item = &Arc<dyn Provider>> + use<'_> {
        let subject = Subject::Format(format.into());
        self.built_in.get(&subject).into_iter().chain(self.added.get(&subject))
    }

    /// Whether a user gave a provider that goes by `format`, so that any file may be a document.
    pub(crate) fn has_added_formats(&self) -> bool {
        self.added.keys().any(|subject| matches!(subject, Subject::Format(_)))
    }

    /// The provider for a file: the one for its path, else the one with the longest suffix.
    pub(crate) fn for_file(&self, path: &ProjectPath) -> Option<&Arc<dyn Provider>> {
        let by_suffix =
            || self.suffixes.iter().find(|(suffix, _)| has_suffix(path.as_str(), suffix)).map(|it| &it.1);
        let has_paths = matches!(self.added.last_key_value(), Some((Subject::Path(_), _)));
        let by_path = has_paths.then(|| self.added.get(&Subject::Path(normalized(path.as_str()).into())));
        by_path.flatten().or_else(by_suffix)
    }
}
