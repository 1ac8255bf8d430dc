use std::ops::Deref;
use std::path::Path;
use std::sync::{Arc, Mutex};

use scenekeep_core::job::Step;
use scenekeep_core::save::{SaveError, SavePlan};
use scenekeep_core::workspace::{
    self, Action, Command, Prepared, Receipt, Relocation, Revised, Side, Snapshot, Transaction,
};
use scenekeep_core::{Bytes, Digest, HostPath, Options, Problem, ProjectPath, Result};

use crate::keeper::{Keeper, Worker};
use crate::{Disk, Watcher, host_path, moment};

/// A document's closure on the disk, and the edits staged on it. It dereferences to the core's
/// [`Workspace`](workspace::Workspace), and through that to the current [`Snapshot`](workspace::Snapshot). It has no
/// `Clone` of its own, so `clone` gives the core's, which nothing saves.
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
    pub(crate) state: workspace::Workspace,
    pub(crate) disk: Disk,
    watcher: Option<Watcher>,
    pub(crate) keeper: Arc<Keeper>,
    pub(crate) autosave: Option<Worker>,
}

crate::debug_by_name!(Workspace);

impl Workspace {
    pub(crate) fn new(state: workspace::Workspace, disk: Disk) -> Self {
        Self { keeper: Keeper::new(&state), state, disk, watcher: None, autosave: None }
    }

    /// Opens a document and all that it needs. Missing or damaged parts are problems of its graph, not a refusal.
    ///
    /// It fails with `save-interrupted` if the project must be [recovered](Disk::recover) first.
    pub fn open(document: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        Self::open_on(Disk::new(), document, options)
    }

    /// Opens a document on a disk with settings of the caller's own.
    pub fn open_on(mut disk: Disk, document: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        let state = disk.run(workspace::Workspace::open(host_path(document)?, options))?;
        Ok(Self::new(state, disk))
    }

    /// Starts with a document that has no file yet. Nothing is written until it is saved, there or
    /// [elsewhere](Self::save_as).
    pub fn create(
        document: impl AsRef<Path>,
        source: impl Into<Bytes>,
        options: Options,
    ) -> Result<Self, SaveError> {
        let mut disk = Disk::new();
        let state = disk.run(workspace::Workspace::create(host_path(document)?, source, options))?;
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

    pub(crate) fn take(
        &mut self,
        job: impl FnOnce(&workspace::Workspace) -> Step<Result<Prepared>>,
    ) -> Result<Revised> {
        self.exchange();
        let prepared = self.disk.run(job(&self.state))?;
        self.accept(prepared)
    }

    /// Carries a command out. If it is refused, nothing changes.
    pub fn perform(&mut self, command: impl Into<Command>) -> Result<Revised> {
        // A relocation goes by what is on the disk, so it waits for an autosave that is changing that.
        let (command, keeper): (Command, _) = (command.into(), self.keeper.clone());
        let _turn = matches!(command.action, Action::Relocate(_)).then(|| keeper.turn());
        self.take(|state| state.prepare(command))
    }

    /// What a command, such as [`Action::Undo`], would produce. Nothing changes.
    pub fn preview(&self, command: impl Into<Command>) -> Result<Prepared> {
        self.disk.clone().run(self.state.prepare(command.into()))
    }

    /// Makes a preview the current revision, unless the workspace has moved on.
    pub fn accept(&mut self, prepared: Prepared) -> Result<Revised> {
        let revised = self.state.accept(prepared);
        self.exchange();
        revised
    }

    /// Stages a transaction. If it is refused, nothing changes.
    pub fn edit(&mut self, transaction: Transaction) -> Result<Revised> {
        self.perform(transaction)
    }

    /// Takes the last entry of the history back. It changes staged content, and never the disk.
    pub fn undo(&mut self) -> Result<Revised> {
        self.take(|state| state.undo())
    }

    /// Makes the last entry that was undone again.
    pub fn redo(&mut self) -> Result<Revised> {
        self.take(|state| state.redo())
    }

    /// Embeds, extracts, moves, consolidates or copies a document, as one entry of the history.
    pub fn relocate(&mut self, relocation: Relocation) -> Result<Revised> {
        self.perform(Action::Relocate(relocation))
    }

    /// Has `validator` look at every save that would write anything. An error from it is a veto.
    pub fn add_validator(
        &mut self,
        validator: impl Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync + 'static,
    ) {
        self.state.add_validator(validator);
        self.exchange();
    }

    fn commit(
        &mut self,
        job: impl FnOnce(&workspace::Workspace) -> Step<Result<Receipt, SaveError>>,
    ) -> Result<Receipt, SaveError> {
        let keeper = self.keeper.clone();
        let _turn = keeper.turn();
        keeper.finish_interrupted(&mut self.disk)?;
        self.exchange();
        let receipt = self.disk.run(job(&self.state))?;
        self.saved(&receipt);
        Ok(receipt)
    }

    /// Saves every staged change and every open draft as one commit. When it returns `Ok`, they are durable.
    pub fn save_all(&mut self) -> Result<Receipt, SaveError> {
        self.commit(|state| state.save_all(moment()))
    }

    /// Saves one file. It is refused, with their names, if it needs other staged files.
    pub fn save(&mut self, path: &ProjectPath) -> Result<Receipt, SaveError> {
        self.commit(|state| state.save(path, moment()))
    }

    /// Saves a document in a new place, as the core's [`save_as`](workspace::Workspace::save_as) describes. To replace
    /// a file, give the SHA-256 that it was seen to have.
    pub fn save_as(
        &mut self,
        document: &ProjectPath,
        destination: impl AsRef<Path>,
        replacing: Option<Digest>,
    ) -> Result<Receipt, SaveError> {
        let destination = host_path(destination)?;
        self.commit(|state| state.save_as(document, destination, replacing, moment()))
    }

    /// Learns of a save that was made with [`saving`](workspace::Workspace::saving) and run on another thread.
    pub fn saved(&mut self, receipt: &Receipt) -> Option<Revised> {
        let root = self.graph().root().folder().clone();
        let revised = self.state.saved(receipt);
        self.moved_from(&root);
        self.exchange();
        if self.dirty().is_empty() {
            self.keeper.all_saved();
        }
        if revised.is_none() && receipt.revised().is_some() {
            // If this fails, the next save of those files is a conflict, so nothing is lost.
            return self.look_at(receipt.replaced().to_vec()).ok().flatten();
        }
        revised
    }

    /// Ends the watch if the workspace has left `root`.
    pub(crate) fn moved_from(&mut self, root: &HostPath) {
        if root != self.graph().root().folder() {
            self.watcher = None;
        }
    }

    /// Starts to watch the project for what other programs change. `wake` is called on another thread when
    /// [`poll`](Self::poll) has something to look at. A first save outside the root ends the watch.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) -> Result<(), Problem> {
        let shared = Mutex::new(wake);
        let wake = Arc::new(move || shared.lock().into_iter().for_each(|wake| wake()));
        self.keeper.wake_after_saves(wake.clone());
        let watcher = Watcher::new(self.graph().root().folder().as_str(), move || wake())?;
        // Something may have changed since the files were read.
        watcher.put_back(vec![ProjectPath::root()]);
        self.watcher = Some(watcher);
        Ok(())
    }

    /// Takes in what the watcher has seen: clean files reload, and dirty documents are merged. It gives `None`, at no
    /// cost, if nothing has changed. Call it as often as you like.
    pub fn poll(&mut self) -> Result<Option<Revised>> {
        let keeper = self.keeper.clone();
        let turn = keeper.try_turn();
        // Autosave still holds the turn when it reports `Saved`, so its receipt is taken in either way.
        self.exchange();
        // While it is writing, what the watcher sees is our own work. That keeps until the next call.
        let Some(_turn) = turn else { return Ok(None) };
        let Some(paths) = self.watcher.as_ref().map(Watcher::changed).filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        self.look_at(paths.clone())
            .inspect_err(|_| self.watcher.iter().for_each(|it| it.put_back(paths.clone())))
    }

    /// As [`poll`](Self::poll), with no watcher: it compares every open document with its file.
    pub fn refresh(&mut self) -> Result<Option<Revised>> {
        let keeper = self.keeper.clone();
        let _turn = keeper.turn();
        self.exchange();
        self.look_at(vec![ProjectPath::root()])
    }

    fn look_at(&mut self, paths: Vec<ProjectPath>) -> Result<Option<Revised>> {
        let before = self.revision();
        let revised = self.take(|state| state.refresh(paths))?;
        Ok(Some(revised).filter(|it| it.revision != before || !it.problems.is_empty()))
    }

    /// Merges a file's outside change, with `side` winning its [conflicts](Snapshot::conflicts). Ours is the editor's.
    pub fn resolve(&mut self, path: &ProjectPath, side: Side) -> Result<Revised> {
        let keeper = self.keeper.clone();
        let _turn = keeper.turn();
        self.take(|state| state.resolve(path, side))
    }
}

impl Deref for Workspace {
    type Target = workspace::Workspace;

    fn deref(&self) -> &workspace::Workspace {
        &self.state
    }
}
