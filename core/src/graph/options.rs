//! What a caller says about opening a project.

use std::sync::Arc;

use crate::json::{Operation, Value};
use crate::path::HostPath;
use crate::reference::{Migrations, Provider};

/// What a caller can choose about opening a project.
///
/// ```
/// use scenekeep_core::{HostPath, Options};
///
/// let options = Options::default().root(HostPath::new("/work/town")).strict(true);
/// ```
#[derive(Clone, Default)]
pub struct Options {
    pub(crate) root: Option<HostPath>,
    pub(crate) strict: bool,
    pub(crate) force: bool,
    pub(crate) accepts_suggestions: bool,
    pub(crate) removes_registered: bool,
    pub(crate) backs_up_every_save: bool,
    pub(super) providers: Vec<Arc<dyn Provider>>,
    pub(super) migrations: Migrations,
}

crate::debug_by_name!(Options);

impl Options {
    /// Sets the root. Otherwise it is the nearest folder at or above the given file that holds a descriptor or a
    /// manifest, or else an engine's project, or else the file's own folder.
    #[must_use]
    pub fn root(mut self, root: HostPath) -> Self {
        self.root = Some(root);
        self
    }

    /// Makes warnings errors.
    #[must_use]
    pub fn strict(mut self, strict: bool) -> Self {
        self.strict = strict;
        self
    }

    /// Lets a move or a removal go on although a file that can't be read may name what it takes away, and an import although a
    /// model is damaged or lacks a sidecar. Each such error is then a warning.
    #[must_use]
    pub fn force(mut self, force: bool) -> Self {
        self.force = force;
        self
    }

    /// Lets a fix relink a missing file when exactly one file of the project has its name.
    #[must_use]
    pub fn accept_suggestions(mut self, accept: bool) -> Self {
        self.accepts_suggestions = accept;
        self
    }

    /// Lets the removal of unused files take the assets that only the registry names, but for levels and scripts.
    #[must_use]
    pub fn remove_registered(mut self, remove: bool) -> Self {
        self.removes_registered = remove;
        self
    }

    /// Has every save of a workspace refresh its backups, however recent they are. It is for a program with no undo.
    #[must_use]
    pub fn back_up_every_save(mut self, always: bool) -> Self {
        self.backs_up_every_save = always;
        self
    }

    /// Adds a provider. Those that the project declares win over it.
    #[must_use]
    pub fn provider(mut self, provider: impl Provider + 'static) -> Self {
        self.providers.push(Arc::new(provider));
        self
    }

    /// Adds the step that takes documents of your own `format` from the version `from` to the next. It returns a patch,
    /// or says why it can't; `version` is set for it. The format also needs a provider, for its current version.
    ///
    /// Older documents are then migrated step by step as they are read. One that is newer than the last step's
    /// result is refused.
    ///
    /// ```
    /// use scenekeep_core::Options;
    /// use scenekeep_core::json::{Operation, Pointer};
    ///
    /// let options = Options::default().migration("acme.quest", 1, |_quest| {
    ///     Ok(vec![Operation::Move { from: Pointer::root().child("audio"), path: Pointer::root().child("voice") }])
    /// });
    /// ```
    #[must_use]
    pub fn migration(
        mut self,
        format: &str,
        from: u64,
        step: impl Fn(Value<'_>) -> Result<Vec<Operation>, String> + Send + Sync + 'static,
    ) -> Self {
        self.migrations.add(format, from, Arc::new(step));
        self
    }
}

/// Why a graph is being read, which decides how grave some problems are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// To check, export or pack it. Whatever would break on another machine is an error.
    Ship,
    /// To work on it. What only stops an export is a warning.
    Edit,
}
