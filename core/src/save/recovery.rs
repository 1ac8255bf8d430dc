//! Settling an interrupted save. It can be interrupted too, and run again.

use std::collections::BTreeSet;

use super::journal::{Journal, Operation};
use super::store::Store;
use super::survey::{Side, Survey};
use super::{Direction, ReadLock, Recovered, Recovery, SaveError};
use crate::graph::{Options, Root};
use crate::job::{FailureKind, Io, Part, Request, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem};

/// Settles the interrupted save of the project that holds `folder`. Having nothing to recover is success.
///
/// With no direction it changes nothing, and an interrupted save is the error `save-interrupted`.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::save::{Direction, Recovery, recover};
/// use scenekeep_core::{HostPath, Options};
///
/// let mut host = MemoryHost::from_iter([("/game/main.lua", "")]);
/// let recovered = recover(HostPath::new("/game"), Some(Direction::Finish), Options::default()).run(&mut host)?;
/// assert_eq!(recovered.outcome, Recovery::Nothing);
/// # Ok::<(), scenekeep_core::save::SaveError>(())
/// ```
pub fn recover(
    folder: HostPath,
    direction: Option<Direction>,
    options: Options,
) -> Step<Result<Recovered, SaveError>> {
    Step::start(async move |io| {
        let root = root_of(&io, folder, &options).await?;
        let Some(direction) = direction else {
            return ReadLock::take(&io, &root).await.map(|_| Recovered::default());
        };
        let store = Store::new(&io, &root).await;
        if !store.presence().await?.state {
            return Ok(Recovered::default());
        }
        store.lock(true).await.map_err(|failure| store.lock_problem(&failure))?;
        let contents = store.contents().await?;
        let Some(recorded) = contents.journal else {
            store.tidy(&contents).await?;
            return Ok(Recovered::default());
        };
        store.clear(&contents.superseded).await?;
        match (store.read_journal(&store.journal(recorded)).await?, direction) {
            ((Some(Ok(journal)), _), Direction::Finish | Direction::Rollback) => {
                store.settle(&journal, recorded, direction).await
            }
            ((Some(Err(problem)), _), Direction::Finish | Direction::Rollback) => Err(problem.into()),
            ((journal, digest), _) => Ok(store.keep(journal, digest, recorded, &contents).await?),
        }
    })
}

/// The save may have been making or deleting the descriptor, so a folder that holds a journal is a root by itself.
async fn root_of(io: &Io, folder: HostPath, options: &Options) -> Result<HostPath, Problem> {
    let root = Root::of_folder(io, folder.clone(), options).await?;
    let store = Store::new(io, &folder).await;
    let has_own = root != folder
        && options.root.is_none()
        && store.contents().await.is_ok_and(|it| it.journal.is_some());
    Ok(if has_own { folder } else { root })
}

/// The operations that can't reach `goal` with the files that the journal's folder `held`.
fn stuck(survey: &Survey<'_>, goal: Side, held: &[bool]) -> Vec<usize> {
    let is_stuck = |at: &usize| {
        let operation = &survey.journal.operations[*at];
        let needs = if goal == Side::New { operation.staged() } else { operation.kept() };
        survey.sides[*at] != goal && needs.map_or(survey.sides[*at] == Side::Missing, |_| !held[*at])
    };
    (0..survey.sides.len()).filter(is_stuck).collect()
}

const KEEP: &str = "`keep` leaves the project as it is and sets the save's files aside";

fn foreign(survey: &Survey<'_>) -> Vec<Problem> {
    let changed =
        survey.journal.operations.iter().zip(&survey.sides).filter(|(_, side)| **side == Side::Foreign);
    let hint = format!("Put it back as it was and recover again. Otherwise {KEEP}.");
    let message = "it is neither the old file nor the new one: something has changed it since the save";
    changed
        .map(|(operation, _)| Problem::error(Code::Conflict, message, &hint).in_file(operation.path()))
        .collect()
}

impl Store<'_> {
    async fn settle(
        &self,
        journal: &Journal,
        recorded: Option<Direction>,
        asked: Direction,
    ) -> Result<Recovered, SaveError> {
        let found = self.look_at_targets(journal).await.map_err(|mut problem| {
            problem.hint = format!("A journal may not reach through links. Remove the link, or else {KEEP}.");
            problem
        })?;
        let survey = self.survey_landed(journal).await?;
        let (staged, kept) = self.held(journal, true).await?;
        let refuse = |problems| Error::unless_clean(problems).map_err(|error| survey.failure(error));
        refuse(foreign(&survey))?;

        let mut problems = Vec::new();
        let any_new = survey.sides.contains(&Side::New);
        let is_whole = (journal.operations.iter().enumerate())
            .all(|(at, it)| it.staged().is_some() == staged[at] && it.kept().is_some() == kept[at]);
        let turned = match asked {
            Direction::Finish if recorded == Some(Direction::Rollback) => {
                Some("an earlier recovery had begun to roll the save back")
            }
            Direction::Finish if !is_whole && survey.sides.iter().all(|side| *side == Side::Old) => {
                Some("the save's files never all reached the disk")
            }
            _ => None,
        };
        if let Some(cause) = turned {
            let problem = Problem::warning(
                Code::SaveInterrupted,
                format!("{cause}, so it is rolled back"),
                "Make the edit again.",
            );
            problems.push(problem.in_file(self.shown(&self.folder)));
        }
        let (direction, goal, held, other) = match (asked, turned) {
            (Direction::Finish, None) => (Direction::Finish, Side::New, &staged, "rollback"),
            _ => (Direction::Rollback, Side::Old, &kept, "finish"),
        };
        let hint = format!("Try `{other}`. Otherwise {KEEP}.");
        let lost = |at: usize| {
            Problem::error(Code::Corrupt, "the journal no longer holds the content that it needs", &hint)
                .in_file(journal.operations[at].path())
        };
        refuse(stuck(&survey, goal, held).into_iter().map(lost).collect())?;
        if goal == Side::New {
            let mut changed = self.changed_dependencies(journal, |path| survey.place(path)).await?;
            changed
                .iter_mut()
                .for_each(|problem| problem.hint = format!("The save was validated against it. {hint}"));
            refuse(changed)?;
        }
        for (operation, _) in
            journal.operations.iter().zip(&survey.sides).filter(|(_, side)| **side == Side::Missing)
        {
            let problem = Problem::warning(
                Code::MissingFile,
                "the file was missing, and is put back",
                "Delete it again if that was meant.",
            );
            problems.push(problem.in_file(operation.path()));
        }

        // After a kill, anything may be only in the page cache, so every round runs again in full.
        let present = |held: &[bool]| (0..held.len()).filter(|at| held[*at]).collect::<Vec<_>>().into_iter();
        let mut files: Vec<_> = present(&staged).map(|at| self.staged(journal, at)).collect();
        files.extend(present(&kept).map(|at| self.kept(journal, at)));
        files.push(self.journal(Some(direction)));
        let destinations = journal.operations.iter().zip(&survey.sides).filter(|(_, side)| **side != goal);
        let destinations = destinations.filter_map(|(operation, _)| match operation {
            Operation::Move { from, .. } if goal == Side::Old => Some(from),
            _ => (goal == Side::New || operation.kept().is_some()).then(|| operation.path()),
        });
        let absent = destinations.flat_map(ProjectPath::folders).filter(|folder| !found.contains_key(folder));
        let folders: BTreeSet<_> = absent
            .chain(journal.folders.iter().filter(|_| goal == Side::New).cloned())
            .map(|it| survey.place(&it))
            .collect();
        let prepared = async {
            if recorded != Some(direction) {
                let record = Request::Rename {
                    from: self.journal(recorded),
                    to: self.journal(Some(direction)),
                    replace: true,
                };
                self.io
                    .one(record)
                    .await
                    .map_err(|it| it.problem("record the direction", self.shown(&self.journal(recorded))))?;
            }
            if goal == Side::New && !any_new {
                self.rewrite(journal, &files).await?;
            }
            self.sync_journal(files).await?;
            self.sync_targets(&survey).await?;
            self.make_folders(&Vec::from_iter(folders)).await?;
            self.survey(journal).await
        };
        let mut survey = prepared.await.map_err(|problem| self.interrupted(&survey, Some(problem)))?;
        Error::unless_clean(foreign(&survey)).map_err(|error| survey.failure(error))?;

        let done = async {
            self.apply(&mut survey, goal).await?;
            if goal == Side::Old {
                self.remove_folders(&journal.folders).await?;
            }
            self.retire(journal, Some(direction), goal).await
        };
        done.await.map_err(|problem| self.interrupted(&survey, Some(problem)))?;
        let (replaced, unreplaced) = survey.split();
        let outcome = if goal == Side::New { Recovery::Finished } else { Recovery::RolledBack };
        Ok(Recovered { outcome, replaced, unreplaced, kept: Vec::new(), problems })
    }

    /// Copies each file afresh, where there is space.
    ///
    /// While no target is new, nothing shows that round 1 ever succeeded. If it failed, the files may read well from
    /// the cache though the system has dropped them, and syncing them again would succeed without writing a byte.
    async fn rewrite(&self, journal: &Journal, files: &[HostPath]) -> Result<(), Problem> {
        let copies: Vec<_> = (0..files.len()).map(|at| self.own(journal, &format!("{at}.again"))).collect();
        let pairs = || files.iter().cloned().zip(copies.iter().cloned());
        let names: Vec<_> = copies.iter().map(|copy| copy.name().to_owned()).collect();
        self.clear(&names).await?;
        let writes = pairs().map(|(file, path)| Request::Write {
            path,
            parts: vec![Part::file(file.clone())],
            like: Some(file),
        });
        match self.io.all(writes.collect(), &[]).await {
            Err((_, failure)) if failure.kind == FailureKind::NoSpace => return self.clear(&names).await,
            other => {
                other.map_err(|(at, failure)| failure.problem("copy the file", self.shown(&files[at])))?
            }
        }
        self.sync(copies.clone(), Vec::new()).await?;
        let renames = pairs().map(|(to, from)| Request::Rename { from, to, replace: true }).collect();
        self.io
            .all(renames, &[])
            .await
            .map_err(|(at, failure)| failure.problem("copy the file", self.shown(&files[at])))
    }
}
