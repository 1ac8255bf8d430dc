//! What a workspace and its drafts have in common.

use std::sync::Arc;

use super::command::{Action, Command};
use super::edit::prepare_edit;
use super::entity_renames::{Followers, follow_renames};
use super::history::{Direction, History};
use super::prepared::{Effect, Prepared};
use super::relocation::prepare_relocation;
use super::revision::Revised;
use super::snapshot::Snapshot;
use super::undo::prepare_replay;
use crate::job::Step;
use crate::problem::{Code, Problem, Result, finalize};

/// A line of revisions: the current one, and the history behind it. A workspace has one, and so has each draft.
#[derive(Clone)]
pub(super) struct Branch {
    pub current: Snapshot,
    pub history: History,
}

impl Branch {
    pub fn new(current: Snapshot) -> Self {
        Self { current, history: History::default() }
    }

    /// Works a command out on the current revision.
    pub fn prepare(&self, command: Command, followers: Followers) -> Step<Result<Prepared>> {
        if let Err(problem) = self.current.expect(command.expected_revision) {
            return Step::Done(Err(problem.into()));
        }
        let (snapshot, label) = (self.current.clone(), command.label);
        match command.action {
            Action::Edit { changes, gesture } => Step::start(async move |io| {
                let (changes, warnings) = follow_renames(&snapshot, &io, changes, followers).await?;
                let warnings = finalize(warnings, snapshot.strict)?;
                let mut prepared =
                    prepare_edit(snapshot, &io, changes, label.unwrap_or_default(), gesture).await?;
                prepared.revised.problems.extend(warnings);
                Ok(prepared)
            }),
            Action::Relocate(relocation) => {
                Step::start(async move |io| prepare_relocation(snapshot, &io, relocation, label).await)
            }
            Action::Undo => self.replay(Direction::Undo),
            Action::Redo => self.replay(Direction::Redo),
        }
    }

    fn replay(&self, direction: Direction) -> Step<Result<Prepared>> {
        let (snapshot, entry) = (self.current.clone(), self.history.next(direction));
        Step::start(async move |io| {
            let entry = entry.map_err(|problem| problem.in_file(&snapshot.opened))?;
            prepare_replay(snapshot, &io, &entry, direction).await
        })
    }

    /// Fails unless `prepared` was worked out on the current revision.
    pub fn check_base(&self, prepared: &Prepared) -> Result<(), Problem> {
        // An outside change was compared with what had been saved when its job began.
        let missed_a_save =
            matches!(prepared.effect, Effect::Outside) && prepared.next.saves != self.current.saves;
        if !Arc::ptr_eq(&prepared.base, &self.current.stamp) || missed_a_save {
            return Err(self.moved_on());
        }
        Ok(())
    }

    pub fn moved_on(&self) -> Problem {
        let Snapshot { revision, opened, .. } = &self.current;
        let message =
            format!("the workspace has moved on, to revision {revision}, since this was worked out");
        Problem::error(Code::StaleRevision, message, "Work it out again.").in_file(opened)
    }

    /// Makes `prepared`, which has passed [`Self::check_base`], the current revision.
    pub fn advance(&mut self, prepared: Prepared) -> Revised {
        let (Prepared { mut next, revised, effect, .. }, current) = (prepared, &self.current);
        if next.saves != current.saves {
            // A save ended while the change was being worked out.
            next.saves = current.saves;
            let changed = revised.files.iter().map(|file| &file.path);
            let paths: Vec<_> =
                next.tracked.keys().chain(current.tracked.keys()).chain(changed).cloned().collect();
            for path in paths.iter().filter(|path| current.is_in_memory(path)) {
                next.set_saved(path, current.saved_content(path));
            }
        }
        let is_new_revision = next.revision != current.revision;
        self.current = next;
        match effect {
            Effect::Record(entry) => self.history.record(entry, self.current.limits()),
            Effect::Replay(direction, entry) => self.history.replayed(direction, entry),
            Effect::Restart => self.history = History::default(),
            Effect::Outside if is_new_revision => self.history.seal(),
            Effect::Outside => {}
        }
        revised
    }
}
