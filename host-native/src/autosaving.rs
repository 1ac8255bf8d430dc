//! What an editor with no Save command needs of its workspace.

use std::path::Path;
use std::sync::Arc;

use scenekeep_core::export::{self, Exported};
use scenekeep_core::save::SaveError;
use scenekeep_core::scene::{self, Converted, Input, Output, Settings};
use scenekeep_core::workspace::SaveStatus;
use scenekeep_core::{Problem, ProjectPath, Result};

use crate::keeper::Worker;
use crate::{Workspace, entropy, host_path};

impl Workspace {
    /// Saves staged edits from now on, on another thread: after a second of quiet, and at least every 30 s. Drafts are
    /// not saved until they are applied. It also takes an automatic checkpoint every ten minutes of editing.
    ///
    /// `on_status` is called when the status changes, on either thread, and must not block. [`dirty`] learns of a
    /// save at the next edit or [`poll`](Self::poll).
    ///
    /// ```
    /// use scenekeep::workspace::{Change, SaveStatus, Transaction};
    /// use scenekeep::{Options, Workspace};
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let project = scratch.path().join("courtyard");
    /// # scenekeep::Disk::new().export(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard"), &project, Options::default())?;
    /// let mut workspace = Workspace::open(project.join("levels/main.world"), Options::default())?;
    /// workspace.autosave(|status| println!("{status:?}"))?;
    /// workspace.edit(Transaction::new("Note").with(Change::bytes("notes.txt".parse()?, "Add a well").creating()))?;
    /// assert_eq!(workspace.status(), SaveStatus::Saving);
    /// drop(workspace);
    /// assert!(project.join("notes.txt").exists());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// [`dirty`]: scenekeep_core::workspace::Snapshot::dirty
    pub fn autosave(
        &mut self,
        on_status: impl Fn(SaveStatus) + Send + Sync + 'static,
    ) -> Result<(), Problem> {
        self.autosave = None;
        self.exchange();
        self.autosave = Some(Worker::start(self.keeper.clone(), self.disk.clone(), Arc::new(on_status))?);
        Ok(())
    }

    /// Whether autosave has saved everything, has work waiting, or has failed and why.
    pub fn status(&self) -> SaveStatus {
        self.keeper.status()
    }

    /// Saves now, on this thread, what autosave would have saved later. Without autosave it does nothing.
    ///
    /// Switching, exporting and playing flush first. So does dropping the workspace, but that can only tell
    /// `on_status` of a failure: to be able to stay open, flush before closing.
    pub fn flush(&mut self) -> Result<(), SaveError> {
        if self.autosave.is_none() {
            return Ok(());
        }
        let keeper = self.keeper.clone();
        let _turn = keeper.turn();
        keeper.checkpoint(&mut self.disk);
        let saved = keeper.save(&mut self.disk);
        self.exchange();
        saved
    }

    /// Flushes, and then opens another document in this one's place, with a new history. Autosave, the watcher and the
    /// validators stay. If anything would be lost, or the other can't be opened, this one stays open.
    pub fn switch_to(&mut self, document: impl AsRef<Path>) -> Result<(), SaveError> {
        self.flush()?;
        let keeper = self.keeper.clone();
        let _turn = keeper.turn();
        self.exchange();
        let next = self.disk.run(self.state.switch_to(host_path(document)?))?;
        self.go_on_as(next);
        Ok(())
    }

    /// Takes on another state, which has nothing unsaved.
    pub(crate) fn go_on_as(&mut self, next: scenekeep_core::workspace::Workspace) {
        let root = self.graph().root().folder().clone();
        self.state = next;
        self.moved_from(&root);
        self.exchange();
        self.keeper.all_saved();
    }

    /// Flushes, and exports `source` as this workspace has it, with any edits that are still unsaved. The whole
    /// project is [`ProjectPath::root`].
    pub fn export(&mut self, source: &ProjectPath, destination: impl AsRef<Path>) -> Result<Exported> {
        self.flush()?;
        let root = self.graph().root().folder().clone();
        let job = export::export(
            root.at(source),
            host_path(destination)?,
            self.options().clone().root(root),
            entropy(),
        );
        self.disk.run(self.state.overlay(job))
    }

    /// Converts a world, a prefab or a model as this workspace has it, with any edits that are still unsaved. With
    /// [`Output::Unsaved`] it writes nothing, and the result's problems say what the format would lose.
    pub fn convert(&mut self, source: &ProjectPath, output: Output, settings: Settings) -> Result<Converted> {
        let keeper = self.keeper.clone();
        let _turn = keeper.turn();
        self.exchange();
        let root = self.graph().root().folder().clone();
        let (input, options) = (Input::File(root.at(source)), self.options().clone().root(root));
        self.disk.run(self.state.overlay(scene::convert(input, output, settings, options, entropy())))
    }

    /// Takes in autosave's receipts, and shows it the current state.
    pub(crate) fn exchange(&mut self) {
        self.keeper.exchange(&mut self.state);
    }
}
