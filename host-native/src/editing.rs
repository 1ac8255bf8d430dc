//! The workspace that an editor holds: opening, editing, and outside changes.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use scenekeep_core::job::Step;
use scenekeep_core::merge::Side;
use scenekeep_core::save::{Direction, SaveError};
use scenekeep_core::session::{EditSession, Mended, OpenTarget, open_mending};
use scenekeep_core::workspace::{
    Action, Command, History, Prepared, Relocation, Revised, Snapshot, Transaction, WorkspaceState,
};
use scenekeep_core::{Bytes, Options, Problem, ProjectPath, Result};

use crate::autosave::{AutosaveThread, Shared};
use crate::system::{lock, try_lock};
use crate::{Disk, Watcher, crash_guard, host_path, moment};

/// A document, all that it needs, and the edits staged on them. It is what an editor holds for each open project.
///
/// [`edit`](Self::edit) it with transactions, and read it through its current [`Snapshot`], to which it dereferences.
/// Nothing reaches the disk until [`save_all`](Self::save_all) or [`autosave`](Self::autosave). To follow other
/// programs, call [`watch`](Self::watch) once and [`poll`](Self::poll) every frame.
///
/// ```
/// use scenekeep::json::{Json, Operation, Pointer};
/// use scenekeep::workspace::{Change, Transaction};
/// use scenekeep::{Options, Workspace};
///
/// # let scratch = tempfile::tempdir()?;
/// # let project = scratch.path().join("courtyard");
/// # scenekeep::Disk::new().export(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard"), &project, Options::default())?;
/// let mut workspace = Workspace::open(project.join("levels/main.world"), Options::default())?;
/// let polish = Operation::Replace { path: Pointer::parse("/values/roughness")?, value: Json::new(&0.2)? };
/// workspace.edit(Transaction::new("Polish").with(Change::patch("materials/stone.material".parse()?, vec![polish])))?;
/// assert_eq!(workspace.dirty(), ["materials/stone.material".parse()?]);
/// workspace.save_all()?;
/// assert!(workspace.dirty().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Workspace {
    pub(crate) shared: Arc<Shared>,
    /// The session's workspace as of the last call, so that reading it takes no lock.
    pub(crate) state: Arc<WorkspaceState>,
    pub(crate) disk: Disk,
    watcher: Option<Watcher>,
    pub(crate) autosave: Option<AutosaveThread>,
    pub(crate) rescue_folder: Option<PathBuf>,
}

scenekeep_core::debug_by_name!(Workspace);

const ALWAYS_OPEN: &str = "a workspace never closes its session";

impl Workspace {
    pub(crate) fn new(state: WorkspaceState, disk: Disk) -> Self {
        let session = EditSession::new();
        session.open(state);
        let state = session.workspace().expect(ALWAYS_OPEN);
        let shared = Arc::new(Shared::new(session));
        crash_guard::register(&shared);
        Self { shared, state, disk, watcher: None, autosave: None, rescue_folder: None }
    }

    /// Opens a document and all that it needs. Missing or damaged parts are problems of its graph, not a refusal.
    ///
    /// It fails with `save-interrupted` if the project must be [recovered](Disk::recover) first.
    pub fn open(document: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        Self::open_on(Disk::new(), document, options)
    }

    /// Opens a document on a disk with settings of the caller's own.
    pub fn open_on(mut disk: Disk, document: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        let state = disk.run(WorkspaceState::open(host_path(document)?, options))?;
        Ok(Self::new(state, disk))
    }

    /// Opens a document, and repairs the damaged documents that it needs. An interrupted save is recovered in
    /// `direction`. With none it is `save-interrupted`, so that the editor can ask its user.
    ///
    /// ```
    /// use scenekeep::save::Direction;
    /// use scenekeep::{Options, Workspace};
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let project = scratch.path().join("courtyard");
    /// # scenekeep::Disk::new().export(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard"), &project, Options::default())?;
    /// # let ask_user = |_| Direction::Finish;
    /// # std::fs::copy(project.join("materials/stone.material"), project.join("materials/stone.material.bak"))?;
    /// std::fs::write(project.join("materials/stone.material"), "{")?;
    /// let open = |direction| Workspace::open_mending(project.join("levels/main.world"), direction, Options::default());
    /// let (workspace, mended) = match open(None) {
    ///     Err(error) if error.is_interrupted() => open(Some(ask_user(error)))?,
    ///     other => other?,
    /// };
    /// assert_eq!(mended.repaired.restored.len(), 1);
    /// assert!(workspace.graph().problems().is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_mending(
        document: impl AsRef<Path>,
        direction: Option<Direction>,
        options: Options,
    ) -> Result<(Self, Mended), SaveError> {
        Self::open_target(OpenTarget::Document(host_path(document)?), direction, options)
    }

    /// [Opens the project](Self::open_project) in `folder`, and recovers and repairs it in the same way, its descriptor
    /// too.
    pub fn open_project_mending(
        folder: impl AsRef<Path>,
        direction: Option<Direction>,
        options: Options,
    ) -> Result<(Self, Mended), SaveError> {
        Self::open_target(OpenTarget::Project(host_path(folder)?), direction, options)
    }

    fn open_target(
        target: OpenTarget,
        direction: Option<Direction>,
        options: Options,
    ) -> Result<(Self, Mended), SaveError> {
        let mut disk = Disk::new();
        let (state, mended) = disk.run(open_mending(target, direction, options, moment()))?;
        Ok((Self::new(state, disk), mended))
    }

    /// Starts with a document that has no file yet. Nothing is written until it is saved, there or
    /// [elsewhere](Self::save_as).
    pub fn create(
        document: impl AsRef<Path>,
        source: impl Into<Bytes>,
        options: Options,
    ) -> Result<Self, SaveError> {
        let mut disk = Disk::new();
        let state = disk.run(WorkspaceState::create(host_path(document)?, source, options))?;
        Ok(Self::new(state, disk))
    }

    /// Does its work from now on through a disk with settings of the caller's own, such as a progress callback.
    pub fn set_disk(&mut self, disk: Disk) {
        self.disk = disk;
    }

    /// The root's folder, from which every [`ProjectPath`] starts.
    pub fn folder(&self) -> &Path {
        Path::new(self.graph().root().folder().as_str())
    }

    /// The workspace as it is now. It never changes, and can go to another thread.
    pub fn snapshot(&self) -> Snapshot {
        self.state.snapshot()
    }

    /// What can be undone and redone.
    pub fn history(&self) -> &History {
        self.state.history()
    }

    /// The files with changes that are not on the disk, staged or in a draft, sorted.
    pub fn unsaved(&self) -> Vec<ProjectPath> {
        self.state.unsaved()
    }

    /// The core's state, to run its jobs on another host. It has no validators, and nothing saves a clone of it.
    pub fn state(&self) -> &WorkspaceState {
        &self.state
    }

    /// Catches up with the session, which autosave's thread changes too. A move to another root ends the watch.
    pub(crate) fn sync(&mut self) {
        let state = self.shared.session.workspace().expect(ALWAYS_OPEN);
        if state.graph().root().folder() != self.graph().root().folder() {
            self.watcher = None;
        }
        self.state = state;
    }

    /// Runs `work` while autosave waits.
    pub(crate) fn exclusively<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let shared = self.shared.clone();
        let save_lock = lock(&shared.save_lock);
        self.sync();
        let result = work(self);
        self.sync();
        drop(save_lock);
        shared.report_status();
        result
    }

    /// Applies `change` to a fork of the state, which takes its place unless the change fails.
    pub(crate) fn update<T, E>(
        &mut self,
        change: impl FnOnce(&mut WorkspaceState, &mut Disk) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut fork = self.shared.session.fork().expect(ALWAYS_OPEN);
        let result = change(&mut fork, &mut self.disk);
        if result.is_ok() {
            self.shared.session.commit(fork, self.shared.now());
        }
        self.sync();
        self.shared.report_status();
        result
    }

    /// Runs a job that prepares a change, and accepts the change.
    pub(crate) fn apply(
        &mut self,
        prepare: impl FnOnce(&WorkspaceState) -> Step<Result<Prepared>>,
    ) -> Result<Revised> {
        self.update(|state, disk| {
            let prepared = disk.run(prepare(state))?;
            state.accept(prepared)
        })
    }

    /// Carries a command out. If it is refused, nothing changes.
    pub fn perform(&mut self, command: impl Into<Command>) -> Result<Revised> {
        let command: Command = command.into();
        if matches!(command.action, Action::Relocate(_)) {
            // A relocation goes by what is on the disk, which an autosave may be changing.
            self.exclusively(|workspace| workspace.apply(|state| state.prepare(command)))
        } else {
            self.apply(|state| state.prepare(command))
        }
    }

    /// What a command, such as [`Action::Undo`], would produce. Nothing changes.
    pub fn preview(&self, command: impl Into<Command>) -> Result<Prepared> {
        self.disk.clone().run(self.state.prepare(command.into()))
    }

    /// Makes a preview the current revision, unless the workspace has moved on.
    pub fn accept(&mut self, prepared: Prepared) -> Result<Revised> {
        self.update(|state, _| state.accept(prepared))
    }

    /// Stages a transaction. If it is refused, nothing changes.
    pub fn edit(&mut self, transaction: Transaction) -> Result<Revised> {
        self.perform(transaction)
    }

    /// Takes the last entry of the history back. It changes staged content, and never the disk.
    ///
    /// Undoing to the saved state is clean again. If an outside change set the very value being undone, undo wins
    /// with a warning, and redo brings the outside value back. Past the history's limits the oldest entries are
    /// dropped, but the newest is kept however large it is.
    pub fn undo(&mut self) -> Result<Revised> {
        self.perform(Action::Undo)
    }

    /// Makes the last entry that was undone again.
    pub fn redo(&mut self) -> Result<Revised> {
        self.perform(Action::Redo)
    }

    /// Embeds, extracts, moves, consolidates or copies a document, as one entry of the history.
    pub fn relocate(&mut self, relocation: Relocation) -> Result<Revised> {
        self.perform(Action::Relocate(relocation))
    }

    /// Starts to watch the project for what other programs change. `wake` is called on another thread when
    /// [`poll`](Self::poll) has something to look at. A first save outside the root ends the watch.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) -> Result<(), Problem> {
        let wake = Mutex::new(wake);
        let wake = Arc::new(move || lock(&wake)());
        lock(&self.shared.listeners).after_save = Some(wake.clone());
        let watcher = Watcher::new(self.folder(), move || wake())?;
        // Something may have changed since the files were read.
        watcher.report(ProjectPath::root());
        self.watcher = Some(watcher);
        Ok(())
    }

    /// Merges what the watcher has seen: clean files reload, and dirty documents are merged three ways. It returns
    /// `None`, at no cost, if nothing has changed. Call it as often as you like.
    ///
    /// The workspace's own saves are not reported. Edited media that changes on disk is a conflict as a whole. If
    /// an unsaved edit names a file that has gone, its document can't be saved until the name is corrected or the
    /// file is back.
    pub fn poll(&mut self) -> Result<Option<Revised>> {
        let shared = self.shared.clone();
        let session = &shared.session;
        self.sync();
        if let Some(revised) = session.take_merged() {
            return Ok(Some(revised));
        }
        // While autosave is writing, what the watcher sees is our own work. That keeps until the next call.
        let Some(save_lock) = try_lock(&shared.save_lock) else { return Ok(None) };
        session.changed(self.watcher.iter().flat_map(Watcher::changed));
        let merged = self.merge_if_due();
        drop(save_lock);
        shared.report_status();
        merged.map(|()| session.take_merged())
    }

    /// The caller holds the save lock.
    pub(crate) fn merge_if_due(&mut self) -> Result<()> {
        let session = &self.shared.session;
        session.tick(self.shared.now());
        let merged = if session.is_merge_due() { self.disk.run(session.merge_changes()) } else { Ok(()) };
        self.sync();
        merged
    }

    /// As [`poll`](Self::poll), with no watcher: it compares every open document with its file.
    pub fn refresh(&mut self) -> Result<Option<Revised>> {
        self.exclusively(|workspace| workspace.disk.run(workspace.shared.session.refresh()))
    }

    /// Merges a file's outside change, with `side` winning its [conflicts](Snapshot::conflicts). Ours is the editor's.
    pub fn resolve(&mut self, path: &ProjectPath, side: Side) -> Result<Revised> {
        self.exclusively(|workspace| workspace.apply(|state| state.resolve(path, side)))
    }
}

impl Deref for Workspace {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.state
    }
}
