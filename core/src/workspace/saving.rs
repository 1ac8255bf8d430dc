//! From staged content to a save's plan, and back.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::{Draft, DraftId, Prepared, Revised, Revision, Snapshot, Workspace};
use crate::graph::Content;
use crate::job::{Io, Part, Step};
use crate::json::Tree;
use crate::limits::Limit;
use crate::path::{ProjectPath, fold};
use crate::problem::{Error, Problem, Result};
use crate::save::{FileChange, SaveError, SavePlan, commit};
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

/// Proof of a save, for [`Workspace::saved`].
#[derive(Clone)]
pub struct Receipt {
    revision: Revision,
    replaced: Vec<ProjectPath>,
    problems: Vec<Problem>,
    contents: Vec<(ProjectPath, Option<Content>)>,
    /// The revision that the save itself made, by gathering drafts or moving a document.
    pub(super) staged: Option<Box<Prepared>>,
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
        })
    }
}

impl Snapshot {
    /// What saving the staged changes in `scope` would do.
    pub fn save_plan(&self, scope: &SaveScope) -> Result<SavePlan> {
        self.plan(&self.targets(scope), scope)
    }

    fn targets(&self, scope: &SaveScope) -> BTreeSet<ProjectPath> {
        match scope {
            SaveScope::Files(paths) => paths.iter().filter(|path| self.is_dirty(path)).cloned().collect(),
            _ => self.dirty().into_iter().collect(),
        }
    }

    fn plan(&self, targets: &BTreeSet<ProjectPath>, scope: &SaveScope) -> Result<SavePlan> {
        let clashes = targets.iter().filter_map(|path| self.clashes.get(path));
        Error::unless_clean(clashes.flat_map(|clash| clash.problems.clone()).collect())?;
        self.graph.root.limits.allow(Limit::Documents, targets.len() as u64, "files in one save")?;

        let mut plan = SavePlan::new(self.graph.root.folder.clone());
        // Where case is folded, making one name and deleting the other would delete the file.
        let spelling = |path: &ProjectPath| (path.folder(), fold(path.name()).into_owned());
        let mut deleted: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for path in targets.iter().filter(|path| self.content(path).is_none()) {
            let old = self.saved_content(path).map(|saved| (path.clone(), saved.digest()));
            deleted.entry(spelling(path)).or_default().extend(old);
        }
        for path in targets {
            let Some(content) = self.content(path) else { continue };
            let (content, path) = (self.checked(path, &content)?, path.clone());
            if let Some(saved) = self.saved_content(&path) {
                if matches!(saved, Content::Bytes(_)) && self.document(&path).is_some() {
                    plan.migrated.insert(path.clone());
                }
                plan.changes.push(FileChange::Replace { path, old: saved.digest(), content });
            } else if let Some((from, old)) = deleted.get_mut(&spelling(&path)).and_then(Vec::pop) {
                plan.changes.push(FileChange::Replace { path: from.clone(), old, content });
                plan.changes.push(FileChange::Respell { path: from, name: path.name().into() });
            } else {
                plan.changes.push(FileChange::Create { path, content });
            }
        }
        plan.changes
            .extend(deleted.into_values().flatten().map(|(path, old)| FileChange::Delete { path, old }));

        let read: BTreeSet<_> = match scope {
            SaveScope::All if !targets.is_empty() => self.graph.files().cloned().collect(),
            _ => targets.iter().flat_map(|path| self.graph.dependencies(path)).collect(),
        };
        for path in read.difference(targets) {
            if let Some(Content::Document(saved)) = self.saved_content(path) {
                plan.depends.insert(path.clone(), saved.tree().digest());
            }
        }
        Ok(plan)
    }

    /// The bytes to save. A document is read back first, so that none is ever written that could not be opened.
    fn checked(&self, path: &ProjectPath, content: &Content) -> Result<Part, Problem> {
        let bytes = content.to_bytes();
        if let Content::Document(_) = content {
            let allowed = self.graph.root.limits.allow(
                Limit::DocumentBytes,
                bytes.len() as u64,
                "bytes in one document",
            );
            allowed.and_then(|()| Tree::parse(&*bytes)).map_err(|problem| problem.in_file(path))?;
        }
        Ok(Part::Bytes(bytes))
    }

    /// Refuses to save `targets` if the disk would then have an error that only the other staged files cure.
    async fn stand_alone(&self, io: &Io, targets: &BTreeSet<ProjectPath>) -> Result<()> {
        let (dirty, mut disk) = (self.dirty(), self.graph.clone());
        if targets.is_empty() || dirty.len() == targets.len() {
            return Ok(());
        }
        disk.update(io, dirty.iter().map(|path| (path.clone(), self.saved_content(path))).collect()).await?;
        let mut mixed = disk.clone();
        let update =
            mixed.update(io, targets.iter().map(|path| (path.clone(), self.content(path))).collect()).await?;
        let mut errors = mixed.new_problems(&disk, update, &[]);
        errors.retain(Problem::is_error);
        if !errors.is_empty() {
            let anyway: BTreeSet<_> =
                self.graph.problems().iter().map(|it| (it.path.clone(), it.message.clone())).collect();
            errors.retain(|it| !anyway.contains(&(it.path.clone(), it.message.clone())));
        }
        let Some(first) = errors.first() else { return Ok(()) };

        let named = self.graph.closure(targets);
        let is_needed =
            |path: &&ProjectPath| named.contains(*path) || errors.iter().any(|it| it.path == path.as_str());
        let others: Vec<_> = dirty.iter().filter(|path| !targets.contains(*path)).collect();
        let mut needed: Vec<_> = others.iter().copied().filter(is_needed).collect();
        if needed.is_empty() {
            needed = others;
        }
        let list: Vec<_> = needed.iter().map(|path| format!("`{path}`")).collect();
        let message = format!("it can't be saved alone, because it needs the unsaved {}", list.join(", "));
        let problem = Problem::error(first.code, message, "Use Save All, or save those files with it.");
        Err(Error::from(problem.in_file(targets.first().unwrap_or(&self.opened))).and(errors))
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
        self.saving(SaveScope::Files(vec![path.clone()])).start(moment)
    }

    /// Learns of a save. A file that was edited again while it was being saved stays dirty.
    ///
    /// It gives the revision that the save made, if any. That is taken in only if nothing was accepted meanwhile;
    /// otherwise drafts stay unapplied, and a Save As has written a copy and left the workspace where it was.
    pub fn saved(&mut self, receipt: &Receipt) -> Option<Revised> {
        let revised = receipt.staged.clone().and_then(|prepared| self.accept(*prepared).ok());
        self.current.saves += 1;
        let is_here =
            receipt.staged.as_ref().is_none_or(|it| it.next.graph.root.folder == self.graph.root.folder);
        for (path, content) in receipt.contents.iter().filter(|_| is_here) {
            self.current.learn(path, content.clone());
        }
        revised
    }
}
