//! From a file's bytes to the value that a game uses.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;
use std::sync::Arc;

use bytes::Bytes;

use super::Name;
use super::contents::Contents;
use crate::limits::Limits;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Result};

/// A resource's value, of whatever type its loader makes.
pub type AnyValue = Arc<dyn Any + Send + Sync>;

type Load = dyn Fn(&LoaderInput) -> Result<AnyValue> + Send + Sync;

/// Makes a resource's value. It may run on any thread, and several at once.
///
/// ```
/// use scenekeep_core::resources::Loader;
///
/// struct Lines(Vec<String>);
///
/// let loader = Loader::new("lines", |input| {
///     Ok(Lines(String::from_utf8_lossy(input.bytes()).lines().map(Into::into).collect()))
/// })
/// .suffix(".dialogue");
/// ```
#[derive(Clone)]
pub struct Loader {
    pub(super) name: Arc<str>,
    pub(super) output: Option<TypeId>,
    pub(super) reads_sidecars: bool,
    /// Whether it is the usual loader of any file that a provider takes for a document.
    pub(super) takes_documents: bool,
    pub(super) load: Arc<Load>,
    suffixes: Vec<String>,
}

crate::debug_by_name!(Loader);

impl Loader {
    /// A loader of values of the type `T`.
    pub fn new<T: Any + Send + Sync>(
        name: &str,
        load: impl Fn(&LoaderInput) -> Result<T> + Send + Sync + 'static,
    ) -> Self {
        let untyped = Self::untyped(name, move |input| Ok(Arc::new(load(input)?) as AnyValue));
        Self { output: Some(TypeId::of::<T>()), ..untyped }
    }

    /// A loader whose values have no one type, as a binding to another language needs. It is chosen by its name or by
    /// a suffix.
    pub fn untyped(
        name: &str,
        load: impl Fn(&LoaderInput) -> Result<AnyValue> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            output: None,
            reads_sidecars: false,
            takes_documents: false,
            load: Arc::new(load),
            suffixes: Vec::new(),
        }
    }

    /// Makes it the usual loader of files whose name ends so, in any case. Dependencies get their usual loader.
    #[must_use]
    pub fn suffix(mut self, suffix: &str) -> Self {
        self.suffixes.push(suffix.to_ascii_lowercase());
        self
    }

    /// Has it wait for the bytes of all that the file needs, for [`LoaderInput::sidecar`], and run again when one changes.
    #[must_use]
    pub fn with_sidecars(mut self) -> Self {
        self.reads_sidecars = true;
        self
    }

    pub(super) fn claims(&self, name: &Name, is_document: bool) -> bool {
        self.takes_documents && is_document
            || self.suffixes.iter().any(|suffix| has_suffix(name.file_name(), suffix))
    }
}

/// What a loader is given.
pub struct LoaderInput {
    pub(super) name: Name,
    pub(super) contents: Arc<Contents>,
    /// By their paths in the file's own mount.
    pub(super) sidecars: BTreeMap<ProjectPath, Result<Arc<Contents>>>,
}

crate::debug_by_name!(LoaderInput);

impl LoaderInput {
    /// The resource's name.
    pub fn name(&self) -> &Name {
        &self.name
    }

    /// The file's content. From a package, it has been checked against its SHA-256.
    pub fn bytes(&self) -> &Bytes {
        &self.contents.bytes
    }

    /// The limits in force. `decodedBytes` is the one that a loader should heed.
    pub fn limits(&self) -> &Limits {
        self.contents.root.limits()
    }

    /// The content of a dependency, by the name that the file writes. It needs [`Loader::with_sidecars`].
    pub fn sidecar(&self, name: &str) -> Result<Bytes, Problem> {
        self.named_by(&self.contents, name).map(|(_, bytes)| bytes)
    }

    pub(super) fn named_by(&self, by: &Contents, name: &str) -> Result<(ProjectPath, Bytes), Problem> {
        match by.find(name).and_then(|path| self.sidecars.get_key_value(path)) {
            Some((path, Ok(contents))) => Ok((path.clone(), contents.bytes.clone())),
            Some((_, Err(error))) => Err(error.problems()[0].clone()),
            None => {
                let hint = "Restore the file. In a format of your own, a provider must report the name.";
                Err(Problem::error(
                    Code::MissingFile,
                    format!("`{name}` is not among its dependencies"),
                    hint,
                ))
            }
        }
    }
}
