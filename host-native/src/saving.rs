//! Saving a workspace, when the editor asks and by itself, and the commands that must flush first.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use scenekeep_core::export::{self, Exported};
use scenekeep_core::save::{SaveError, SavePlan};
use scenekeep_core::scene::{self, ConvertInput, ConvertSettings, Converted, Output};
use scenekeep_core::session::{EditSession, SaveRequest, SaveStatus};
use scenekeep_core::workspace::{Receipt, Revised, SaveScope, Saving, Snapshot};
use scenekeep_core::{Digest, Error, Problem, ProjectPath, Result};

use crate::autosave::AutosaveThread;
use crate::editing::Workspace;
use crate::rescue::rescue;
use crate::system::lock;
use crate::{data_folder, entropy, host_path, moment};

impl Workspace {
    /// Has `validator` look at every save that would write anything. An error from it is a veto.
    pub fn add_validator(
        &mut self,
        validator: impl Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync + 'static,
    ) {
        self.shared.session.add_validator(validator);
    }

    /// Saves every staged change and every open draft as one commit. When it returns `Ok`, they are durable.
    pub fn save_all(&mut self) -> Result<Receipt, SaveError> {
        self.run_save(SaveRequest::All)
    }

    /// Saves one file. It is refused, with their names, if it needs other staged files.
    pub fn save(&mut self, path: &ProjectPath) -> Result<Receipt, SaveError> {
        self.run_save(SaveRequest::Files(vec![path.clone()]))
    }

    /// Saves a document in a new place, with ids of its own, and every other staged change. The old file stays. To
    /// replace a file, pass the SHA-256 that it was seen to have.
    pub fn save_as(
        &mut self,
        document: &ProjectPath,
        destination: impl AsRef<Path>,
        replacing: Option<Digest>,
    ) -> Result<Receipt, SaveError> {
        let (document, destination) = (document.clone(), host_path(destination)?);
        self.run_save(SaveRequest::As { document, destination, replacing })
    }

    fn run_save(&mut self, request: SaveRequest) -> Result<Receipt, SaveError> {
        self.exclusively(|workspace| {
            let receipt = workspace.disk.run(workspace.shared.session.save(request, moment()))?;
            // A descriptor that was saved brings its rules. If reading them fails, `poll` tries again.
            _ = workspace.merge_if_due();
            Ok(receipt)
        })
    }

    /// A save of the workspace as it is now, to run on another thread. Pass its receipt to [`saved`](Self::saved).
    pub fn saving(&self, scope: SaveScope) -> Saving {
        self.shared.session.with_validators(&self.state).saving(scope)
    }

    /// Learns of a save that was made with [`saving`](Self::saving), and returns the revision that it made, if any.
    pub fn saved(&mut self, receipt: &Receipt) -> Option<Revised> {
        let record = |workspace: &mut Self| workspace.disk.run(workspace.shared.session.saved(receipt));
        // Only a save that made a revision can need a merge, and so must wait for autosave.
        if receipt.revised().is_some() {
            return self.exclusively(record);
        }
        let revised = record(self);
        self.sync();
        self.shared.report_status();
        revised
    }

    /// Saves staged edits from now on, on another thread: after a second of quiet, and at least every 30 s. Drafts are
    /// not saved until they are applied. It also takes an automatic checkpoint every ten minutes of editing.
    ///
    /// `on_status` is called when the status changes, on either thread, and must not block.
    /// [`dirty`](Snapshot::dirty) learns of a save at the next edit or [`poll`](Self::poll).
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
    pub fn autosave(
        &mut self,
        on_status: impl Fn(SaveStatus) + Send + Sync + 'static,
    ) -> Result<(), Problem> {
        self.autosave = Some(AutosaveThread::start(self.shared.clone(), self.disk.clone())?);
        lock(&self.shared.listeners).on_status = Some(Arc::new(on_status));
        self.shared.session.set_autosave(true);
        self.shared.report_status();
        Ok(())
    }

    /// Whether autosave has saved everything, has work waiting, or has failed and why.
    pub fn status(&self) -> SaveStatus {
        self.shared.session.status()
    }

    /// Saves now, on this thread, what autosave would have saved later. Without autosave it does nothing. If an outside
    /// change stands in the way, it is merged first, and the next [`poll`](Self::poll) returns that revision.
    ///
    /// Switching, exporting and playing flush first. So does dropping the workspace. What that can't save is kept in the
    /// [rescue folder](Self::rescue_to), and `on_status` hears where: to be able to stay open, flush before closing.
    pub fn flush(&mut self) -> Result<(), SaveError> {
        self.exclusively(|workspace| workspace.shared.run_autosave(&mut workspace.disk, EditSession::flush))
    }

    /// Sets where dropping the workspace keeps what autosave could not save. By default it is Scenekeep's
    /// [data folder](crate::data_folder).
    pub fn rescue_to(&mut self, folder: impl Into<PathBuf>) {
        self.rescue_folder = Some(folder.into());
    }

    /// Flushes, and then opens another document in this one's place, with a new history. Autosave, the watcher and the
    /// validators stay. If anything would be lost, or the other can't be opened, this one stays open.
    pub fn switch_to(&mut self, document: impl AsRef<Path>) -> Result<(), SaveError> {
        self.flush()?;
        self.exclusively(|workspace| {
            let next = workspace.disk.run(workspace.state.switch_to(host_path(document)?))?;
            workspace.shared.session.open(next);
            Ok(())
        })
    }

    /// Flushes, and exports `source` as this workspace has it, with any edits that are still unsaved. The whole
    /// project is [`ProjectPath::root`].
    pub fn export(&mut self, source: &ProjectPath, destination: impl AsRef<Path>) -> Result<Exported> {
        // A save that fails is shown by the status. An export may then be the only way to get the work out.
        _ = self.flush();
        let root = self.graph().root().folder().clone();
        let (source, options) = (root.at(source), self.state.options().clone().root(root));
        let job = export::export(source, host_path(destination)?, options, entropy());
        self.exclusively(|workspace| workspace.disk.run(workspace.state.overlay(job)))
    }

    /// Converts a world, a prefab or a model as this workspace has it, with any edits that are still unsaved. With
    /// [`Output::Unsaved`] it writes nothing, and the result's problems say what the format would lose.
    pub fn convert(
        &mut self,
        source: &ProjectPath,
        output: Output,
        settings: impl Into<ConvertSettings>,
    ) -> Result<Converted> {
        let root = self.graph().root().folder().clone();
        let (input, options) = (ConvertInput::File(root.at(source)), self.state.options().clone().root(root));
        self.exclusively(|workspace| {
            let job = scene::convert_edited(&workspace.state, input, output, settings, options, moment());
            workspace.disk.run(job)
        })
    }
}

/// With autosave on, it flushes and rescues whatever is unsaved even then. Without, unsaved edits are discarded.
impl Drop for Workspace {
    fn drop(&mut self) {
        let Some(thread) = self.autosave.take() else { return };
        drop(thread);
        let shared = self.shared.clone();
        let save_lock = lock(&shared.save_lock);
        let flushed = shared.run_autosave(&mut self.disk, EditSession::flush);
        self.sync();
        let mut problems = flushed.err().map(|error| error.error.into_problems()).unwrap_or_default();
        let folder = self.rescue_folder.take().unwrap_or_else(|| data_folder("scenekeep"));
        problems.extend(rescue(&self.state, &folder));
        drop(save_lock);
        shared
            .report(|| Error::unless_clean(problems).map_or_else(SaveStatus::Failed, |_| SaveStatus::Saved));
    }
}
