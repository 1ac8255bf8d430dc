//! Saving a document in a new place.

use super::prepared::Effect;
use super::{Change, Delta, Prepared, Receipt, RevisedFile, SaveScope, Snapshot, Transaction, Workspace};
use crate::graph::Options;
use crate::hash::{Digest, Entropy};
use crate::job::{Io, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::save::SaveError;
use crate::time::Moment;

/// The deepest folder that holds all of `files`, which can be the [root](Options::root) of files with no project. The
/// top of a disk is none, unless the files lie right there.
///
/// ```
/// use scenekeep_core::HostPath;
/// use scenekeep_core::workspace::common_folder;
///
/// let files = ["C:/game/levels/a.world", "C:/game/stone.material", "D:/stone.material"].map(HostPath::new);
/// assert_eq!(common_folder(&files[..2])?.as_str(), "C:/game");
/// assert!(common_folder(&files).is_err());
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
pub fn common_folder(files: &[HostPath]) -> Result<HostPath, Problem> {
    let holds = |folder: &HostPath, file: &HostPath| match folder.folder() {
        Some(_) => file.inside(folder).is_some_and(|rest| !rest.is_root()),
        None => file.folder().as_ref() == Some(folder),
    };
    let mut folders = std::iter::successors(files.first().and_then(HostPath::folder), HostPath::folder);
    folders.find(|folder| files.iter().all(|file| holds(folder, file))).ok_or_else(|| {
        let hint = "Keep files that are saved together in one folder on one disk.";
        let problem = Problem::error(Code::OutsideRoot, "the files have no folder in common", hint);
        files.first().into_iter().fold(problem, Problem::in_file)
    })
}

impl Workspace {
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
        if let Err(problem) = self.no_draft_waits() {
            return Step::Done(Err(problem.into()));
        }
        let (mut saving, document, options) =
            (self.saving(SaveScope::Staged), document.clone(), self.options.clone());
        Step::start(async move |io| {
            let base = &saving.snapshot;
            let ids = base.saved_content(&document).map(|_| moment.entropy.derive(1));
            saving.staged = match base.graph.root.place(&io, &destination).await {
                Ok(path) if path == document => None,
                Ok(path) => Some(base.saved_elsewhere(&io, &document, &path, replacing, ids).await?),
                Err(outside) => {
                    let alone = base.alone(&document, &destination, outside)?;
                    let change = |path| Change { sha256: replacing, ..Change::bytes(path, alone).creating() };
                    Some(base.transplanted(&io, &destination, change, &options).await?)
                }
            };
            saving.run(&io, moment).await
        })
    }
}

impl Snapshot {
    async fn saved_elsewhere(
        &self,
        io: &Io,
        document: &ProjectPath,
        destination: &ProjectPath,
        replacing: Option<Digest>,
        ids: Option<Entropy>,
    ) -> Result<Prepared> {
        let mut plan = self.plan_move(document, destination, false, ids)?;
        plan.changes.iter_mut().filter(|it| it.path == *destination).for_each(|it| it.sha256 = replacing);
        if replacing.is_some() && self.is_dirty(destination) {
            let hint = "Save or undo them first, or choose another path.";
            let problem = Problem::error(Code::Conflict, "the file to replace has unsaved changes", hint);
            return Err(problem.in_file(destination).into());
        }
        plan.label = format!("Save as {}", destination.name());
        let mut prepared = self.clone().carry_out(io, plan).await?;
        if *document == self.opened {
            // What was staged beside the old document is saved now, so the graph can't be pruned of it yet.
            let mut needed = prepared.next.clone();
            std::sync::Arc::make_mut(&mut needed.graph.roots).extend(prepared.next.dirty());
            needed.graph.prune();
            needed.graph.roots = prepared.next.graph.roots.clone();
            for path in prepared.next.graph.files().filter(|it| !needed.graph.nodes.contains_key(*it)) {
                needed.tracked.remove_mut(path);
                prepared.revised.files.retain(|file| file.path != *path);
                prepared.revised.files.push(gone(path));
            }
            (prepared.next, prepared.effect) = (needed, Effect::Restart);
        }
        Ok(prepared)
    }

    /// The bytes of a new document that can leave the root, because nothing ties it there.
    fn alone(
        &self,
        document: &ProjectPath,
        destination: &HostPath,
        mut outside: Problem,
    ) -> Result<Vec<u8>, Problem> {
        let is_free = *document == self.opened
            && self.saved_content(document).is_none()
            && self.dirty() == [document.clone()]
            && self
                .graph
                .nodes
                .get(document)
                .is_some_and(|it| it.references().all(|it| !it.role.is_followed()));
        if let Some(document) = self.document(document).filter(|_| is_free) {
            return Ok(document.tree().to_bytes());
        }
        if self.graph.root.descriptor.is_none() {
            let folder =
                common_folder(&[destination.clone(), self.graph.root.folder.child(self.opened.name())])?;
            outside.hint = format!("Open the document with the root {folder}, which holds both places.");
        }
        Err(outside)
    }

    /// A workspace in the root of `destination`, in place of this one.
    async fn transplanted(
        &self,
        io: &Io,
        destination: &HostPath,
        change: impl FnOnce(ProjectPath) -> Change,
        options: &Options,
    ) -> Result<Prepared, SaveError> {
        let mut options = options.clone();
        options.root = None;
        let blank = Self::blank(io, destination, &options).await?;
        let blank = Self { revision: self.revision, saves: self.saves, stamp: self.stamp.clone(), ..blank };
        let transaction = Transaction::new("Save as").with(change(blank.opened.clone()));
        let mut prepared = blank.perform(io, transaction.into()).await?;
        prepared.revised.files.splice(0..0, self.graph.files().map(gone));
        Ok(Prepared { effect: Effect::Restart, is_exclusive: true, ..prepared })
    }
}

fn gone(path: &ProjectPath) -> RevisedFile {
    RevisedFile { path: path.clone(), revision: super::Revision::NONE, delta: Delta::Removed }
}
