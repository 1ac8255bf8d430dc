//! The commit, and why each of its steps is safe. `docs/safety.md` has the promise that it keeps.
//!
//! J is `.scenekeep/journal/`. A *round* is one batch of syncs. An operation creates, replaces, moves,
//! respells or deletes one file.
//!
//! 1. Drop unchanged files, take the project's lock, and refuse if a journal is pending. It is an OS lock, so
//!    a dead process frees it. Readers share it, and never see half a save.
//! 2. Compare content hashes with those read, since times and sizes can lie, and check that no file has come
//!    to name one that goes. Refuse a read-only file or folder, a link, another file system, or a plan made
//!    while a read failed. What would fail later thus fails while nothing has changed.
//! 3. Stage operation N's new file in J as `ID.N.new`, and keep the old one there as `ID.N.old`, a hard link
//!    or a copy. Either side can now be reached by renames alone.
//! 4. Write the journal, with a SHA-256 over it, and give it its name. A kill never leaves half a journal,
//!    and a power cut leaves one that fails its checksum.
//! 5. Round 1: those files, J, `.scenekeep` and the root. The save is committed before any target changes.
//! 6. Make new folders, and sync their parents. A power cut could otherwise keep a rename and lose its
//!    folder.
//! 7. Check each target once more, then rename. Creating and moving never replace. Deletions go last, so no
//!    file names one that is already gone.
//! 8. Round 2: each target's folder. Then any case-only renames, and round 2 again: they rename what step 7
//!    put in place, so they wait until it is durable. Where the system ignores one, it goes by way of
//!    `NAME.ID.respell`, which recovery knows.
//! 9. Retire the journal. Round 3: J. A power cut could otherwise revive it after the user's next `git
//!    checkout`.
//! 10. Take the backups, record any moves, sync their folders, and clear J. The save is complete, so a backup
//!     can't block it. Recovery or the next save finishes this step.
//!
//! An error before step 7 retires the journal durably, and only then says "not saved". A later one keeps it,
//! and reports `save-interrupted` with the replaced and unreplaced files.

use std::collections::BTreeMap;

use super::apply::apply;
use super::interrupted::{interrupted_error, refuse_pending};
use super::journal::{Backups, Journal, Operation};
use super::lock::lock_for_saving;
use super::outcome::{SaveError, Saved, conflict};
use super::permissions::restrict_journal;
use super::plan::{FileChange, Precondition, SavePlan};
use super::preflight::{changed_dependencies, preflight};
use super::retire::{retire, tidy};
use super::store::{JournalFiles, Store};
use super::target_state::{TargetState, Targets, intact_files, read_states};
use crate::hash::{Digest, Entropy};
use crate::job::{Answer, Io, Part, Request, Stage, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem};
use crate::time::Moment;

impl SavePlan {
    /// Carries the plan out. When it succeeds, the changes are durable.
    pub fn commit(self, moment: Moment) -> Step<Result<Saved, SaveError>> {
        Step::start(async move |io| commit(&io, self, moment).await)
    }
}

pub(crate) async fn commit(io: &Io, plan: SavePlan, moment: Moment) -> Result<Saved, SaveError> {
    io.take_failed_read().map_or(Ok(()), Err)?;
    let (mut journal, contents) = make_journal(io, plan.changes, plan.depends, moment.entropy).await?;
    journal.access_from = plan.access_from;
    journal.backups = plan.backups.then_some(Backups {
        time: moment.time,
        forced: plan.migrated,
        apart: plan.backed_up_apart,
    });
    if journal.operations.is_empty() {
        return Ok(Saved::default());
    }
    journal.check().map_err(|problem| not_saved(&journal, problem))?;
    let store = Store::new(io, &plan.root).await;
    let saved = match lock_for_saving(&store).await {
        Ok(()) => commit_locked(&store, journal, contents, &plan.preconditions).await,
        Err(problem) => Err(not_saved(&journal, problem)),
    };
    // The job may go on to read or to save again.
    store.unlock().await;
    io.take_failed_read();
    saved
}

fn not_saved(journal: &Journal, error: impl Into<Error>) -> SaveError {
    SaveError {
        unreplaced: journal.operations.iter().map(Operation::result).collect(),
        ..error.into().into()
    }
}

async fn commit_locked(
    store: &Store<'_>,
    mut journal: Journal,
    contents: Vec<Option<Vec<Part>>>,
    preconditions: &[Precondition],
) -> Result<Saved, SaveError> {
    let found = store.journal_files().await.map_err(|problem| not_saved(&journal, problem))?;
    refuse_pending(store, &found).await?;
    let contents =
        verify(store, &mut journal, contents, &found).await.map_err(|error| not_saved(&journal, error))?;
    if journal.operations.is_empty() {
        return Ok(Saved::default());
    }
    for precondition in preconditions {
        precondition.check(store.io).await.map_err(|error| not_saved(&journal, error))?;
    }

    let files = match stage(store, &journal, contents).await {
        Ok(files) => files,
        Err(problem) => {
            // There is no journal yet, so what is staged means nothing, and a full disk wants its space back.
            if let Ok(found) = store.journal_files().await {
                _ = store.clear(&found.ours).await;
            }
            return Err(not_saved(&journal, problem));
        }
    };
    let mut targets = match commit_journal(store, &journal, files).await {
        Ok(targets) => targets,
        Err(error) => {
            return Err(abandon(store, &journal, error)
                .await
                .map_or_else(|interrupted| interrupted, |error| not_saved(&journal, error)));
        }
    };
    store.io.must_finish();
    let done = async {
        apply(store, &mut targets, TargetState::New).await?;
        retire(store, &journal, None, TargetState::New).await
    };
    match done.await {
        Ok(()) => Ok(Saved { replaced: targets.split().0 }),
        Err(problem) => Err(SaveError { is_own: true, ..interrupted_error(store, &targets, Some(problem)) }),
    }
}

/// The journal for `changes` less those that change nothing, and the content of each operation that has any.
async fn make_journal(
    io: &Io,
    changes: Vec<FileChange>,
    mut depends: BTreeMap<ProjectPath, Digest>,
    entropy: Entropy,
) -> Result<(Journal, Vec<Option<Vec<Part>>>), Problem> {
    let mut entries = Vec::new();
    for change in changes {
        entries.push(match change {
            FileChange::Create { path, content } => {
                (Operation::Create { path, new: io.summarize(&content).await?.digest }, Some(content))
            }
            FileChange::Replace { path, old, content } => match io.summarize(&content).await?.digest {
                new if new == old => {
                    depends.insert(path, old);
                    continue;
                }
                new => (Operation::Replace { path, old, new }, Some(content)),
            },
            FileChange::Move { from, to, old } => (Operation::Move { from, path: to, old }, None),
            FileChange::Respell { path, name } => (Operation::Respell { path, name }, None),
            FileChange::Delete { path, old } => (Operation::Delete { path, old }, None),
        });
    }
    entries.sort_by(|(a, _), (b, _)| a.path().cmp(b.path()));
    let (operations, contents): (Vec<_>, _) = entries.into_iter().unzip();
    for path in operations
        .iter()
        .filter(|operation| !matches!(operation, Operation::Respell { .. }))
        .flat_map(Operation::paths)
    {
        depends.remove(path);
    }
    Ok((Journal::new(entropy.name(), operations, depends), contents))
}

/// Compares the disk with what the caller saw. An operation whose result is already there is dropped, so a save
/// that was interrupted and then finished does not conflict with itself.
async fn verify(
    store: &Store<'_>,
    journal: &mut Journal,
    contents: Vec<Option<Vec<Part>>>,
    found: &JournalFiles,
) -> Result<Vec<Option<Vec<Part>>>, Error> {
    tidy(store, found).await?;
    preflight(store, journal).await?;
    let targets = store.io.cancellable(read_states(store, journal)).await??;
    let changed = changed_dependencies(store, journal, Clone::clone).await?;
    Error::unless_clean([conflicts(&targets, &[TargetState::Old, TargetState::New]), changed].concat())?;

    let waiting =
        targets.states.into_iter().zip(std::mem::take(&mut journal.operations).into_iter().zip(contents));
    let contents;
    (journal.operations, contents) =
        waiting.filter(|(state, _)| *state == TargetState::Old).map(|(_, entry)| entry).unzip();
    Ok(contents)
}

/// Puts each new file, each old file and a draft of the journal in the journal's folder. It returns those that
/// were written, and so need a sync.
async fn stage(
    store: &Store<'_>,
    journal: &Journal,
    contents: Vec<Option<Vec<Part>>>,
) -> Result<Vec<HostPath>, Problem> {
    store.io.check_cancelled()?;
    restrict_journal(store, journal).await?;
    store.io.report(Stage::Writing, 0, 0);
    let numbered = || journal.operations.iter().enumerate();
    let mut old: Vec<_> = numbered().filter(|(_, operation)| operation.kept().is_some()).collect();
    if store.abilities.links {
        let links = old.iter().map(|(at, operation)| Request::Link {
            from: store.root.at(operation.path()),
            to: store.old_file(journal, *at),
        });
        let mut replies = store.io.batch(links.collect()).await.into_iter();
        old.retain(|_| replies.next().is_none_or(|reply| reply.is_err()));
    }

    let new = numbered().zip(contents).filter_map(|((at, operation), content)| {
        Some((operation, store.new_file(journal, at), content?, operation.staged()))
    });
    let copies = old.into_iter().map(|(at, operation)| {
        (
            operation,
            store.old_file(journal, at),
            vec![Part::file(store.root.at(operation.path()))],
            operation.kept(),
        )
    });
    let writes: Vec<_> = new.chain(copies).collect();
    let mut requests: Vec<_> = (writes.iter())
        .map(|(operation, path, content, _)| {
            let like = operation.kept().map(|_| store.root.at(operation.path()));
            Request::Write { path: path.clone(), parts: content.clone(), like }
        })
        .collect();
    requests.push(Request::write(store.save_file(journal, "draft"), Part::Bytes(journal.encode().into())));

    let mut replies = store.io.cancellable(store.io.batch(requests)).await?.into_iter();
    for ((operation, _, _, expected), reply) in writes.iter().zip(&mut replies) {
        match reply {
            Ok(Answer::Summary(written)) if Some(written.digest) == *expected => {}
            Ok(_) => return Err(conflict(operation.path(), false)),
            Err(failure) => return Err(failure.problem("save the file", operation.path())),
        }
    }
    if let Some(Err(failure)) = replies.next() {
        return Err(failure.problem("write the journal", store.relative(&store.journal(None))));
    }
    Ok(writes.into_iter().map(|(_, path, ..)| path).collect())
}

/// Commits the journal in round 1, makes the new folders, and checks every target once more.
async fn commit_journal<'j>(
    store: &Store<'_>,
    journal: &'j Journal,
    mut files: Vec<HostPath>,
) -> Result<Targets<'j>, Error> {
    // It is named only once it is whole, so that a kill never leaves a journal with a bad checksum.
    let named = store.io.one(Request::rename(store.save_file(journal, "draft"), store.journal(None))).await;
    named.map_err(|failure| failure.problem("write the journal", store.relative(&store.journal(None))))?;
    files.push(store.journal(None));
    store.sync_journal(files).await?;
    store.make_folders(&journal.folders).await?;

    // A link may have caught another program's version, even if that has since been reverted.
    let (_, kept) = intact_files(store, journal, false).await?;
    let mismatched =
        journal.operations.iter().zip(kept).filter(|(operation, held)| operation.kept().is_some() && !held);
    let mismatched: Vec<_> = mismatched.map(|(operation, _)| conflict(operation.path(), false)).collect();
    let targets = read_states(store, journal).await?;
    Error::unless_clean(conflicts(&targets, &[TargetState::Old]))?;
    Error::unless_clean(mismatched)?;
    Ok(targets)
}

/// Gives up before any target has changed. Only once the journal is durably gone may that be called "not saved".
async fn abandon(store: &Store<'_>, journal: &Journal, error: Error) -> Result<Error, SaveError> {
    let undone = async {
        store.remove_folders(&journal.folders).await?;
        retire(store, journal, None, TargetState::Old).await
    };
    let Err(problem) = undone.await else { return Ok(error) };
    let targets = Targets {
        journal,
        states: vec![TargetState::Old; journal.operations.len()],
        respellings: Vec::new(),
    };
    let interrupted = interrupted_error(store, &targets, Some(problem));
    Err(SaveError {
        error: interrupted.error.clone().and(error.into_problems()),
        is_own: true,
        ..interrupted
    })
}

/// A problem for each file that is in none of the `allowed` states.
fn conflicts(targets: &Targets<'_>, allowed: &[TargetState]) -> Vec<Problem> {
    let unexpected =
        targets.journal.operations.iter().zip(&targets.states).filter(|(_, state)| !allowed.contains(state));
    let problem = |(operation, state): (&Operation, &TargetState)| match (operation, state) {
        (Operation::Create { path, .. }, _) => Problem::error(
            Code::Conflict,
            "another program has made a file here",
            "Choose another path, or open that file and edit it.",
        )
        .in_file(path),
        (Operation::Move { from, path, .. }, TargetState::Modified) => {
            let message =
                format!("another program has changed the file, or made `{path}`, since it was read");
            Problem::error(Code::Conflict, message, "Look at both paths, and try again.").in_file(from)
        }
        (Operation::Move { from: path, .. }, _) => conflict(path, *state == TargetState::Missing),
        _ => conflict(operation.path(), *state == TargetState::Missing),
    };
    unexpected.map(problem).collect()
}
