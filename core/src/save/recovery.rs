//! Finishing or rolling back an interrupted save. That can be interrupted too, and run again.
//!
//! It checks every file in the journal's folder and every target before it changes one, and records its
//! direction first.
//!
//! - A target that is neither old nor new stops both directions. A missing one is put back, with a warning,
//!   if the journal's folder holds its bytes.
//! - Finishing also checks the documents that the save was validated against. Rolling back stays possible
//!   after those have changed.
//! - A journal with a bad checksum is set aside with its files, since it could also be later damage.

use std::collections::BTreeSet;

use super::apply::{apply, read_states_after_crash, sync_targets};
use super::interrupted::interrupted_error;
use super::journal::{Journal, Operation};
use super::lock::{ReadLock, inspect_state};
use super::outcome::{Direction, Recovered, Recovery, SaveError};
use super::preflight::{changed_dependencies, inspect_targets};
use super::quarantine::quarantine;
use super::retire::{retire, tidy};
use super::store::Store;
use super::target_state::{TargetState, Targets, intact_files, read_states};
use crate::graph::{Options, Root};
use crate::job::{FailureKind, Io, Part, Request, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem};

/// Recovers the interrupted save of the project that holds `folder`. Having nothing to recover is success.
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
        if !inspect_state(&store).await?.state {
            return Ok(Recovered::default());
        }
        store.lock(true).await.map_err(|failure| store.lock_problem(&failure))?;
        let journal_files = store.journal_files().await?;
        let Some(recorded) = journal_files.journal else {
            tidy(&store, &journal_files).await?;
            return Ok(Recovered::default());
        };
        store.clear(&journal_files.superseded).await?;
        match (store.read_journal(&store.journal(recorded)).await?, direction) {
            ((Some(Ok(journal)), _), Direction::Finish | Direction::Rollback) => {
                finish_or_roll_back(&store, &journal, recorded, direction).await
            }
            ((Some(Err(problem)), _), Direction::Finish | Direction::Rollback) => Err(problem.into()),
            ((journal, digest), _) => {
                Ok(quarantine(&store, journal, digest, recorded, &journal_files).await?)
            }
        }
    })
}

/// The save may have been making or deleting the descriptor, so a folder that holds a journal is a root by itself. And outside
/// any project, a move keeps its journal at the top of git's work tree.
async fn root_of(io: &Io, folder: HostPath, options: &Options) -> Result<HostPath, Problem> {
    let root = Root::of_folder(io, folder.clone(), options).await?;
    if options.root.is_some() {
        return Ok(root);
    }
    let for_moves = Root::find_for_users(io, folder.clone(), options).await;
    if for_moves == folder {
        return Ok(folder);
    }
    for candidate in [folder, for_moves] {
        if Store::new(io, &candidate).await.journal_files().await.is_ok_and(|files| files.journal.is_some()) {
            return Ok(candidate);
        }
    }
    Ok(root)
}

/// The operations that can't reach `goal` with the files that the journal's folder `held`.
fn unreachable_operations(targets: &Targets<'_>, goal: TargetState, held: &[bool]) -> Vec<usize> {
    let is_stuck = |at: &usize| {
        let operation = &targets.journal.operations[*at];
        let needs = if goal == TargetState::New { operation.staged() } else { operation.kept() };
        targets.states[*at] != goal
            && needs.map_or(targets.states[*at] == TargetState::Missing, |_| !held[*at])
    };
    (0..targets.states.len()).filter(is_stuck).collect()
}

const KEEP: &str = "`keep` leaves the project as it is and sets the save's files aside";

fn modified_targets(targets: &Targets<'_>) -> Vec<Problem> {
    let changed = targets
        .journal
        .operations
        .iter()
        .zip(&targets.states)
        .filter(|(_, state)| **state == TargetState::Modified);
    let hint = format!("Put it back as it was and recover again. Otherwise {KEEP}.");
    let message = "it is neither the old file nor the new one: something has changed it since the save";
    changed
        .map(|(operation, _)| Problem::error(Code::Conflict, message, &hint).in_file(operation.path()))
        .collect()
}

async fn finish_or_roll_back(
    store: &Store<'_>,
    journal: &Journal,
    recorded: Option<Direction>,
    asked: Direction,
) -> Result<Recovered, SaveError> {
    let found = inspect_targets(store, journal).await.map_err(|mut problem| {
        problem.hint = format!("A journal may not reach through links. Remove the link, or else {KEEP}.");
        problem
    })?;
    let targets = read_states_after_crash(store, journal).await?;
    let (staged, kept) = intact_files(store, journal, true).await?;
    let refuse = |problems| Error::unless_clean(problems).map_err(|error| targets.failure(error));
    refuse(modified_targets(&targets))?;

    let mut problems = Vec::new();
    let any_new = targets.states.contains(&TargetState::New);
    let is_whole = (journal.operations.iter().enumerate()).all(|(at, operation)| {
        operation.staged().is_some() == staged[at] && operation.kept().is_some() == kept[at]
    });
    let reversal = match asked {
        Direction::Finish if recorded == Some(Direction::Rollback) => {
            Some("an earlier recovery had begun to roll the save back")
        }
        Direction::Finish if !is_whole && targets.states.iter().all(|state| *state == TargetState::Old) => {
            Some("the save's files never all reached the disk")
        }
        _ => None,
    };
    if let Some(cause) = reversal {
        let message = format!("{cause}, so it is rolled back");
        let hint = "Make the edit again.";
        let problem = Problem::warning(Code::SaveInterrupted, message, hint);
        problems.push(problem.in_file(store.relative(&store.journal_folder)));
    }
    let (direction, goal, held, other) = match (asked, reversal) {
        (Direction::Finish, None) => (Direction::Finish, TargetState::New, &staged, "rollback"),
        _ => (Direction::Rollback, TargetState::Old, &kept, "finish"),
    };
    let hint = format!("Try `{other}`. Otherwise {KEEP}.");
    let lost = |at: usize| {
        Problem::error(Code::Corrupt, "the journal no longer holds the content that it needs", &hint)
            .in_file(journal.operations[at].path())
    };
    refuse(unreachable_operations(&targets, goal, held).into_iter().map(lost).collect())?;
    if goal == TargetState::New {
        let mut changed = changed_dependencies(store, journal, |path| targets.place(path)).await?;
        changed
            .iter_mut()
            .for_each(|problem| problem.hint = format!("The save was validated against it. {hint}"));
        refuse(changed)?;
    }
    for (operation, _) in
        journal.operations.iter().zip(&targets.states).filter(|(_, state)| **state == TargetState::Missing)
    {
        let message = "the file was missing, and is put back";
        let hint = "Delete it again if that was meant.";
        let problem = Problem::warning(Code::MissingFile, message, hint);
        problems.push(problem.in_file(operation.path()));
    }

    // After a kill, anything may be only in the page cache, so every round runs again in full.
    let present = |held: &[bool]| (0..held.len()).filter(|at| held[*at]).collect::<Vec<_>>().into_iter();
    let mut files: Vec<_> = present(&staged).map(|at| store.new_file(journal, at)).collect();
    files.extend(present(&kept).map(|at| store.old_file(journal, at)));
    files.push(store.journal(Some(direction)));
    let destinations = journal.operations.iter().zip(&targets.states).filter(|(_, state)| **state != goal);
    let destinations = destinations.filter_map(|(operation, _)| match operation {
        Operation::Move { from, .. } if goal == TargetState::Old => Some(from),
        _ => (goal == TargetState::New || operation.kept().is_some()).then(|| operation.path()),
    });
    let absent = destinations.flat_map(ProjectPath::folders).filter(|folder| !found.contains_key(folder));
    let folders: BTreeSet<_> = absent
        .chain(journal.folders.iter().filter(|_| goal == TargetState::New).cloned())
        .map(|folder| targets.place(&folder))
        .collect();
    let prepared = async {
        if recorded != Some(direction) {
            let record = Request::replace(store.journal(recorded), store.journal(Some(direction)));
            store.io.one(record).await.map_err(|failure| {
                failure.problem("record the direction", store.relative(&store.journal(recorded)))
            })?;
        }
        if goal == TargetState::New && !any_new {
            rewrite_files(store, journal, &files).await?;
        }
        store.sync_journal(files).await?;
        sync_targets(store, &targets).await?;
        store.make_folders(&Vec::from_iter(folders)).await?;
        read_states(store, journal).await
    };
    let mut targets = prepared.await.map_err(|problem| interrupted_error(store, &targets, Some(problem)))?;
    Error::unless_clean(modified_targets(&targets)).map_err(|error| targets.failure(error))?;

    let done = async {
        apply(store, &mut targets, goal).await?;
        if goal == TargetState::Old {
            store.remove_folders(&journal.folders).await?;
        }
        retire(store, journal, Some(direction), goal).await
    };
    done.await.map_err(|problem| interrupted_error(store, &targets, Some(problem)))?;
    let (replaced, unreplaced) = targets.split();
    let outcome = if goal == TargetState::New { Recovery::Finished } else { Recovery::RolledBack };
    Ok(Recovered { outcome, replaced, unreplaced, kept: Vec::new(), problems })
}

/// Copies each file afresh, where there is space.
///
/// While no target is new, nothing shows that round 1 ever succeeded. If it failed, the files may read well from
/// the cache though the system has dropped them, and syncing them again would succeed without writing a byte.
async fn rewrite_files(store: &Store<'_>, journal: &Journal, files: &[HostPath]) -> Result<(), Problem> {
    let copies: Vec<_> =
        (0..files.len()).map(|at| store.save_file(journal, &format!("{at}.again"))).collect();
    let pairs = || files.iter().cloned().zip(copies.iter().cloned());
    let names: Vec<_> = copies.iter().map(|copy| copy.name().to_owned()).collect();
    store.clear(&names).await?;
    let writes = pairs().map(|(file, path)| Request::Write {
        path,
        parts: vec![Part::file(file.clone())],
        like: Some(file),
    });
    match store.io.all(writes.collect(), &[]).await {
        Err((_, failure)) if failure.kind == FailureKind::NoSpace => return store.clear(&names).await,
        other => {
            other.map_err(|(at, failure)| failure.problem("copy the file", store.relative(&files[at])))?
        }
    }
    store.sync(copies.clone(), Vec::new()).await?;
    let renames = pairs().map(|(to, from)| Request::replace(from, to)).collect();
    store
        .io
        .all(renames, &[])
        .await
        .map_err(|(at, failure)| failure.problem("copy the file", store.relative(&files[at])))
}
