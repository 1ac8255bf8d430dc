//! Starting a save, and learning of it.

use std::sync::Arc;

use super::WorkspaceState;
use crate::hash::Digest;
use crate::job::Step;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::save::{SaveError, SavePlan};
use crate::time::Moment;
use crate::workspace::revision::Revised;
use crate::workspace::save_as::{prepare_in_other_root, prepare_save_as, standalone_bytes};
use crate::workspace::save_plan::SaveScope;
use crate::workspace::saving::{Receipt, Saving};
use crate::workspace::snapshot::Snapshot;
use crate::workspace::transaction::Change;

impl WorkspaceState {
    /// Has `validator` look at every save that would write anything, on the thread that runs the save. An error from
    /// it is a veto.
    pub fn add_validator(
        &mut self,
        validator: impl Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync + 'static,
    ) {
        self.validators.push(Arc::new(validator));
    }

    /// A save of the workspace as it is now.
    pub fn saving(&self, scope: SaveScope) -> Saving {
        let drafts = if scope == SaveScope::All { self.unapplied_drafts() } else { Vec::new() };
        Saving { snapshot: self.snapshot(), scope, drafts, validators: self.validators.clone(), staged: None }
    }

    /// Saves every staged change and every open draft as one commit.
    pub fn save_all(&self, moment: Moment) -> Step<Result<Receipt, SaveError>> {
        self.saving(SaveScope::All).start(moment)
    }

    /// Saves one file. It is refused, with their names, if it needs other staged files.
    pub fn save(&self, path: &ProjectPath, moment: Moment) -> Step<Result<Receipt, SaveError>> {
        self.save_files(vec![path.clone()], moment)
    }

    /// Saves a document at `destination`, with its names rebased, and every other staged change in the same commit.
    /// Open documents name the new file from then on. To replace a file, give the SHA-256 that it was seen to have.
    ///
    /// The old file, if there is one, stays as it is on disk, and the new one gets ids of its own. If the document is
    /// the one that was opened, a new history starts.
    pub fn save_as(
        &self,
        document: &ProjectPath,
        destination: HostPath,
        replacing: Option<Digest>,
        moment: Moment,
    ) -> Step<Result<Receipt, SaveError>> {
        if let Err(problem) = self.require_drafts_applied() {
            return Step::Done(Err(problem.into()));
        }
        let (mut saving, document, options) =
            (self.saving(SaveScope::Staged), document.clone(), self.options.clone());
        Step::start(async move |io| {
            let base = &saving.snapshot;
            let ids = base.saved_content(&document).map(|_| moment.entropy.derive(1));
            saving.staged = match base.graph.root.location.place(&io, &destination).await {
                Ok(path) if path == document => None,
                Ok(path) => Some(prepare_save_as(base, &io, &document, &path, replacing, ids).await?),
                Err(outside) => {
                    let alone = standalone_bytes(base, &document, &destination, outside)?;
                    let change = |path| Change { sha256: replacing, ..Change::bytes(path, alone).creating() };
                    Some(prepare_in_other_root(base, &io, &destination, change, &options).await?)
                }
            };
            saving.run(&io, moment).await
        })
    }

    /// A slip in a path must not pass for a file with nothing to save.
    pub(crate) fn save_files(
        &self,
        paths: Vec<ProjectPath>,
        moment: Moment,
    ) -> Step<Result<Receipt, SaveError>> {
        match paths.iter().find(|path| !self.is_dirty(path) && !self.graph().contains(path)) {
            Some(path) => {
                let (message, hint) = ("the file is not in the workspace", "Give its path from the root.");
                Step::Done(Err(Problem::error(Code::MissingFile, message, hint).in_file(path).into()))
            }
            None => self.saving(SaveScope::Files(paths)).start(moment),
        }
    }

    /// Learns of a save. A file that was edited again while it was being saved stays dirty.
    ///
    /// It returns the revision that the save [made](Receipt::revised), if any. If the workspace or an applied draft has
    /// moved on meanwhile, it returns none, and what the save added is an outside change: [refresh](Self::refresh) the
    /// files that it replaced.
    pub fn saved(&mut self, receipt: &Receipt) -> Option<Revised> {
        let revised = receipt.staged.clone().and_then(|prepared| self.accept(*prepared).ok());
        self.branch.current.saves += 1;
        match receipt.staged.as_deref().filter(|_| revised.is_none()) {
            None => receipt
                .contents
                .iter()
                .for_each(|(path, content)| self.branch.current.set_saved(path, content.clone())),
            Some(missed) if missed.next.graph.root.location.folder == self.graph.root.location.folder => {
                // The disk and the workspace both descend from the state that the save began with.
                for (path, _) in receipt.contents.iter().filter(|(path, _)| receipt.base.is_in_memory(path)) {
                    self.branch.current.set_saved(path, receipt.base.content(path));
                }
                self.rebase_drafts(&missed.applied);
            }
            Some(_) => {}
        }
        revised
    }
}
