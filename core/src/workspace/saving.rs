//! Saving a snapshot, and learning of it.

use std::fmt;
use std::sync::Arc;

use super::{Draft, DraftId, Prepared, Revised, Revision, Snapshot, Workspace};
use crate::graph::Content;
use crate::job::{Io, Step};
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result};
use crate::save::{SaveError, SavePlan, commit};
use crate::time::Moment;

pub(super) type Validator = Arc<dyn Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync>;

/// What a save writes, and which outside changes stop it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveScope {
    /// Save All: every staged change and every open draft. It is a conflict if any open document has changed on disk.
    All,
    /// Every staged change, and no draft. Only those files, and the documents that they name, must be as they were
    /// read, so it costs the same however many are open.
    Staged,
    /// As `Staged`, for these files alone. It is refused if they need other staged files.
    Files(Vec<ProjectPath>),
}

/// A save that has not begun. It costs almost nothing to make, and can go to another thread to be started there.
#[derive(Clone)]
pub struct Saving {
    pub(super) snapshot: Snapshot,
    pub(super) scope: SaveScope,
    drafts: Vec<(DraftId, Draft)>,
    validators: Vec<Validator>,
    pub(super) staged: Option<Prepared>,
}

crate::debug_by_name!(Saving);

/// Proof of a save, for [`Workspace::saved`].
#[derive(Clone)]
pub struct Receipt {
    revision: Revision,
    replaced: Vec<ProjectPath>,
    problems: Vec<Problem>,
    contents: Vec<(ProjectPath, Option<Content>)>,
    /// The revision that the save itself made, by gathering drafts or moving a document.
    staged: Option<Box<Prepared>>,
    /// The workspace before that.
    base: Snapshot,
}

impl Receipt {
    /// The workspace's revision that was saved.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The files that were made, replaced or deleted, sorted.
    pub fn replaced(&self) -> &[ProjectPath] {
        &self.replaced
    }

    /// Warnings.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The revision that the save made, if it gathered drafts or was a Save As.
    pub fn revised(&self) -> Option<&Revised> {
        self.staged.as_deref().map(Prepared::revised)
    }
}

impl fmt::Debug for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Receipt").field("revision", &self.revision).field("replaced", &self.replaced).finish()
    }
}

impl Saving {
    /// What would be saved.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Learns of a save of staged changes that has ended since this one was made.
    pub fn saved(&mut self, receipt: &Receipt) {
        receipt.contents.iter().for_each(|(path, content)| self.snapshot.learn(path, content.clone()));
    }

    /// Starts the save. The work up to its first batch is done on the calling thread.
    pub fn start(self, moment: Moment) -> Step<Result<Receipt, SaveError>> {
        Step::start(async move |io| self.run(&io, moment).await)
    }

    pub(super) async fn run(mut self, io: &Io, moment: Moment) -> Result<Receipt, SaveError> {
        if !self.drafts.is_empty() {
            self.staged =
                Some(self.snapshot.clone().apply_drafts(io, self.drafts, moment.entropy.derive(0)).await?);
        }
        let snapshot = self.staged.as_ref().map_or(&self.snapshot, Prepared::snapshot);
        let targets = snapshot.targets(&self.scope);
        let plan = snapshot.plan(&targets, &self.scope)?;
        if let SaveScope::Files(_) = self.scope {
            snapshot.stand_alone(io, &targets).await?;
        }
        let mut problems: Vec<_> = self.staged.iter().flat_map(|it| it.revised.problems.clone()).collect();
        if !plan.changes.is_empty() {
            problems.extend(self.validators.iter().flat_map(|validator| validator(snapshot, &plan)));
        }
        let problems = Error::unless_clean(problems)?;
        let mut replaced = commit(io, plan, moment).await?.replaced;
        replaced.sort();
        replaced.dedup();
        let contents = targets.into_iter().map(|path| (path.clone(), snapshot.content(&path))).collect();
        Ok(Receipt {
            revision: snapshot.revision,
            replaced,
            problems,
            contents,
            staged: self.staged.map(Box::new),
            base: self.snapshot,
        })
    }
}

impl Workspace {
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
        let drafts = if scope == SaveScope::All { self.waiting_drafts() } else { Vec::new() };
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

    /// A slip in a path must not pass for a file with nothing to save.
    pub(crate) fn save_files(
        &self,
        paths: Vec<ProjectPath>,
        moment: Moment,
    ) -> Step<Result<Receipt, SaveError>> {
        match paths.iter().find(|path| !self.is_dirty(path) && !self.graph().nodes.contains_key(*path)) {
            Some(path) => {
                let (message, hint) = ("the file is not in the workspace", "Give its path from the root.");
                Step::Done(Err(Problem::error(Code::MissingFile, message, hint).in_file(path).into()))
            }
            None => self.saving(SaveScope::Files(paths)).start(moment),
        }
    }

    /// Learns of a save. A file that was edited again while it was being saved stays dirty.
    ///
    /// It gives the revision that the save [made](Receipt::revised), if any. If the workspace or a gathered draft has
    /// moved on meanwhile, it gives none, and what the save added is an outside change: [refresh](Self::refresh) the
    /// files that it replaced.
    pub fn saved(&mut self, receipt: &Receipt) -> Option<Revised> {
        let revised = receipt.staged.clone().and_then(|prepared| self.accept(*prepared).ok());
        self.current.saves += 1;
        match receipt.staged.as_deref().filter(|_| revised.is_none()) {
            None => {
                receipt.contents.iter().for_each(|(path, content)| self.current.learn(path, content.clone()))
            }
            Some(missed) if missed.next.graph.root.folder == self.graph.root.folder => {
                // The disk and the workspace both descend from the state that the save began with.
                for (path, _) in receipt.contents.iter().filter(|(path, _)| receipt.base.holds(path)) {
                    self.current.learn(path, receipt.base.content(path));
                }
                self.rebase_drafts(&missed.applied);
            }
            Some(_) => {}
        }
        revised
    }
}
