//! A save of one snapshot, and its receipt.

use std::fmt;
use std::sync::Arc;

use super::apply_drafts::apply_drafts;
use super::backups::carry_backups;
use super::draft::Draft;
use super::prepared::Prepared;
use super::revision::{Revised, Revision};
use super::save_plan::{SaveScope, check_self_contained, plan_save, save_targets};
use super::scope::DraftId;
use super::snapshot::Snapshot;
use crate::graph::Content;
use crate::job::{Io, Step};
use crate::path::ProjectPath;
use crate::problem::{Error, Problem, Result};
use crate::save::{SaveError, SavePlan, commit};
use crate::time::Moment;

pub(super) type Validator = Arc<dyn Fn(&Snapshot, &SavePlan) -> Vec<Problem> + Send + Sync>;

/// A save that has not begun. It costs almost nothing to make, and can go to another thread to be started there.
#[derive(Clone)]
pub struct Saving {
    pub(super) snapshot: Snapshot,
    pub(super) scope: SaveScope,
    pub(super) drafts: Vec<(DraftId, Draft)>,
    pub(super) validators: Vec<Validator>,
    pub(super) staged: Option<Prepared>,
}

crate::debug_by_name!(Saving);

/// Proof of a save, for [`WorkspaceState::saved`](super::WorkspaceState::saved).
#[derive(Clone)]
pub struct Receipt {
    revision: Revision,
    replaced: Vec<ProjectPath>,
    problems: Vec<Problem>,
    pub(super) contents: Vec<(ProjectPath, Option<Content>)>,
    /// The revision that the save itself made, by applying drafts or moving a document.
    pub(super) staged: Option<Box<Prepared>>,
    /// The workspace before that.
    pub(super) base: Snapshot,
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

    /// The revision that the save made, if it applied drafts or was a Save As.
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

    /// Starts the save. The work up to its first batch is done on the calling thread.
    pub fn start(self, moment: Moment) -> Step<Result<Receipt, SaveError>> {
        Step::start(async move |io| self.run(&io, moment).await)
    }

    pub(super) async fn run(mut self, io: &Io, moment: Moment) -> Result<Receipt, SaveError> {
        if !self.drafts.is_empty() {
            self.staged =
                Some(apply_drafts(self.snapshot.clone(), io, self.drafts, moment.entropy.derive(0)).await?);
        }
        let snapshot = self.staged.as_ref().map_or(&self.snapshot, Prepared::snapshot);
        let targets = save_targets(snapshot, &self.scope);
        let mut plan = plan_save(snapshot, &targets, &self.scope)?;
        if let SaveScope::Files(_) = self.scope {
            check_self_contained(snapshot, io, &targets).await?;
        }
        let mut problems: Vec<_> =
            self.staged.iter().flat_map(|prepared| prepared.revised.problems.clone()).collect();
        if !plan.changes.is_empty() {
            problems.extend(self.validators.iter().flat_map(|validator| validator(snapshot, &plan)));
        }
        let mut problems = Error::unless_clean(problems)?;
        problems.extend(carry_backups(snapshot, io, &targets, &mut plan).await?);
        let mut replaced = commit(io, plan, moment).await?.replaced;
        replaced.retain(|path| targets.contains(path));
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
