//! A new revision, and what it changed.

use std::sync::Arc;

use super::draft::Applied;
use super::history::{Direction, Entry};
use super::{Revision, Snapshot};
use crate::graph::{Graph, Update};
use crate::job::Io;
use crate::json::Operation;
use crate::path::ProjectPath;
use crate::problem::{Error, Problem, Result, Severity, make_strict};

/// A change that has been worked out and found valid, for [`Workspace::accept`](super::Workspace::accept). Until then
/// it is a preview, and dropping it changes nothing.
#[derive(Clone)]
pub struct Prepared {
    /// The stamp of the state that it was worked out on.
    pub(super) base: Arc<()>,
    pub(super) next: Snapshot,
    pub(super) revised: Revised,
    pub(super) effect: Effect,
    pub(super) applied: Vec<Applied>,
    /// Whether it must wait for every draft to be applied.
    pub(super) is_exclusive: bool,
}

crate::debug_by_name!(Prepared);

/// What a revision does to the history.
#[derive(Clone)]
pub(super) enum Effect {
    Record(Entry),
    Replay(Direction, Entry),
    Restart,
    Outside,
}

/// Which new errors refuse a revision.
pub(super) enum Judge {
    Edit,
    /// All but those that came along with documents from these files.
    Relocation(Vec<ProjectPath>),
    /// None: it is a fact, or a state that the user has had before.
    Nothing,
}

/// What a new revision brought.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Revised {
    /// The workspace's new revision.
    pub revision: Revision,
    /// What the user did, or undid.
    pub label: String,
    /// Each file that changed, so that a view need not read everything again.
    pub files: Vec<RevisedFile>,
    /// New warnings, and the conflicts of an outside change.
    pub problems: Vec<Problem>,
}

/// What a revision did to one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RevisedFile {
    /// The file.
    pub path: ProjectPath,
    /// Its new revision.
    pub revision: Revision,
    /// How it changed.
    pub delta: Delta,
}

/// How a file changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Delta {
    /// This patch takes the document's last revision to the new one. It only adds, removes and replaces, and gives
    /// every index as a number.
    Patched(Arc<[Operation]>),
    /// It has other bytes, and is or was no document.
    Replaced,
    /// It was made, or has just been reached.
    Added,
    /// It was deleted, or has left the workspace.
    Removed,
}

impl Prepared {
    /// The workspace as it would be.
    pub fn snapshot(&self) -> &Snapshot {
        &self.next
    }

    /// What would change.
    pub fn revised(&self) -> &Revised {
        &self.revised
    }
}

impl Snapshot {
    /// Stages an entry whose files are tracked. This snapshot is `base` and whatever was read to work the entry out.
    pub(super) async fn stage(
        mut self,
        io: &Io,
        base: &Self,
        entry: Entry,
        judge: Judge,
    ) -> Result<Prepared> {
        let before = self.graph.clone();
        if entry.opened[0] != entry.opened[1] {
            self.opened = entry.opened[1].clone();
            self.graph.roots = Arc::new([self.opened.clone()].into());
        }
        for file in &entry.files {
            let Some(tracked) = self.tracked.get_mut(&file.path) else { continue };
            tracked.staged = file.after.clone();
            // Undo often leads back to the very document that was read or saved.
            let [staged, saved] =
                [&tracked.staged, &tracked.saved].map(|it| Some(it.as_ref()?.document()?.value()));
            if staged.zip(saved).is_some_and(|(staged, saved)| staged.is(saved)) {
                self.tracked.remove_mut(&file.path);
            }
        }
        let changes = entry.files.iter().map(|file| (file.path.clone(), file.after.clone()));
        let update = self.graph.update(io, changes.collect()).await?;
        let deltas = entry.files.iter().map(|file| (file.path.clone(), file.delta())).collect();
        let mut prepared = self.conclude(base, &before, update, deltas, judge)?;
        prepared.revised.label.clone_from(&entry.label);
        Ok(Prepared { effect: Effect::Record(entry), ..prepared })
    }

    /// Numbers and judges a revision whose graph is up to date.
    pub(super) fn conclude(
        mut self,
        base: &Self,
        before: &Graph,
        update: Update,
        deltas: Vec<(ProjectPath, Delta)>,
        judge: Judge,
    ) -> Result<Prepared> {
        let (mut files, has_read) = (Vec::new(), before.nodes.size() != base.graph.nodes.size());
        for (path, delta) in deltas {
            let first = if delta == Delta::Added { Revision::NONE } else { Revision::FIRST };
            let revision = self.revisions.get(&path).copied().unwrap_or(first).next();
            self.revisions.insert_mut(path.clone(), revision);
            files.push(match delta {
                Delta::Removed => RevisedFile { path, revision: Revision::NONE, delta },
                _ if has_read && !base.graph.nodes.contains_key(&path) => {
                    RevisedFile { path, revision, delta: Delta::Added }
                }
                _ => RevisedFile { path, revision, delta },
            });
        }
        let mut reached = update.reached.clone();
        if has_read {
            reached.extend(before.files().filter(|path| !base.graph.nodes.contains_key(*path)).cloned());
        }
        files.iter().for_each(|file| _ = reached.remove(&file.path));
        files.extend(reached.into_iter().map(|path| RevisedFile {
            revision: self.revision_of(&path),
            path,
            delta: Delta::Added,
        }));

        let sources = if let Judge::Relocation(sources) = &judge { &**sources } else { &[] };
        let mut problems = self.graph.new_problems(before, update, sources);
        match judge {
            Judge::Nothing => {
                problems.iter_mut().for_each(|it| it.severity = it.severity.min(Severity::Warning))
            }
            _ if self.strict => make_strict(&mut problems),
            _ => {}
        }
        (self.revision, self.stamp) = (self.revision.next(), Arc::default());
        let problems = Error::unless_clean(problems)?;
        let revised = Revised { revision: self.revision, label: String::new(), files, problems };
        Ok(Prepared::unrecorded(base, self, revised))
    }
}

impl Prepared {
    pub(super) fn unrecorded(base: &Snapshot, next: Snapshot, revised: Revised) -> Self {
        Self {
            base: base.stamp.clone(),
            next,
            revised,
            effect: Effect::Outside,
            applied: Vec::new(),
            is_exclusive: false,
        }
    }
}
