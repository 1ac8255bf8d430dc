//! Reporting a save that was interrupted.

use super::outcome::SaveError;
use super::preflight::inspect_targets;
use super::store::{JournalFiles, Store};
use super::target_state::{Targets, read_states};
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem};

/// Fails with `save-interrupted` if there is a journal.
pub(super) async fn refuse_pending(store: &Store<'_>, journal_files: &JournalFiles) -> Result<(), SaveError> {
    let Some(direction) = journal_files.journal else { return Ok(()) };
    let journal = store.read_journal(&store.journal(direction)).await?.0;
    let targets = match &journal {
        Some(Ok(journal)) => match inspect_targets(store, journal).await {
            Ok(_) => read_states(store, journal).await.map_err(Some),
            Err(problem) => Err(Some(problem)),
        },
        Some(Err(problem)) => Err(Some(problem.clone())),
        None => Err(None),
    };
    Err(match targets {
        Ok(targets) => interrupted_error(store, &targets, None),
        Err(cause) => Error::from(interruption(store, "a save was interrupted".into())).and(cause).into(),
    })
}

pub(super) fn interrupted_error(
    store: &Store<'_>,
    targets: &Targets<'_>,
    cause: Option<Problem>,
) -> SaveError {
    let list = |paths: &[ProjectPath]| match paths {
        [] => "none".into(),
        _ if paths.len() > 8 => format!("{} and {} more", joined(&paths[..8]), paths.len() - 8),
        _ => joined(paths),
    };
    let (new, old) = targets.split();
    let message = format!("a save was interrupted (replaced: {}; not replaced: {})", list(&new), list(&old));
    targets.failure(Error::from(interruption(store, message)).and(cause))
}

fn interruption(store: &Store<'_>, message: String) -> Problem {
    let hint = "Recover the project: `finish` completes the save, and `rollback` undoes it.";
    Problem::error(Code::SaveInterrupted, message, hint).in_file(store.relative(&store.journal_folder))
}

fn joined(paths: &[ProjectPath]) -> String {
    paths.iter().map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ")
}
