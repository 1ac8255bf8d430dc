//! The end of a save: retiring its journal, and clearing what it or an earlier one has left in the journal's folder.

use super::backup::back_up;
use super::journal::Journal;
use super::outcome::Direction;
use super::permissions::set_state_permissions;
use super::store::{JournalFiles, Store};
use super::target_state::TargetState;
use crate::job::{FailureKind, Request};
use crate::problem::Problem;

/// How the name of a retired journal ends if its save is done.
const DONE: &str = "done";

/// Ends the journal durably, with its files in `state`. Then it takes any backups, and clears what is left.
///
/// The journal is renamed and not removed, so that one of our names outlasts it. Whoever finds such a name knows
/// that the last round may not have run.
pub(super) async fn retire(
    store: &Store<'_>,
    journal: &Journal,
    direction: Option<Direction>,
    state: TargetState,
) -> Result<(), Problem> {
    let ending = if state == TargetState::New { DONE } else { "undone" };
    let rename = Request::replace(store.journal(direction), store.save_file(journal, ending));
    let renamed = store.io.all(vec![rename], &[FailureKind::NotFound]).await;
    renamed.map_err(|(_, failure)| {
        failure.problem("retire the journal", store.relative(&store.journal(direction)))
    })?;
    store.sync(Vec::new(), vec![store.journal_folder.clone()]).await?;
    if state == TargetState::New {
        back_up(store, journal, false).await;
    }
    // The save is complete. What can't be cleared now is cleared by the next save or recovery.
    if let Ok(journal_files) = store.journal_files().await
        && store.clear(&journal_files.ours).await.is_ok()
    {
        store.copy_root_permissions(vec![store.journal_folder.clone()]).await;
    }
    Ok(())
}

/// Clears what an earlier save left when it had no journal, and gives the state folder the root's permissions.
pub(super) async fn tidy(store: &Store<'_>, journal_files: &JournalFiles) -> Result<(), Problem> {
    if !journal_files.ours.is_empty() {
        clear_leftovers(store, journal_files).await?;
    }
    set_state_permissions(store).await;
    Ok(())
}

async fn clear_leftovers(store: &Store<'_>, journal_files: &JournalFiles) -> Result<(), Problem> {
    // Otherwise a power cut could revive its journal without the files that the journal needs.
    store.sync(Vec::new(), vec![store.journal_folder.clone()]).await?;
    for name in journal_files
        .ours
        .iter()
        .filter(|name| name.split_once('.').is_some_and(|(_, ending)| ending == DONE))
    {
        if let Ok((Some(Ok(journal)), _)) = store.read_journal(&store.journal_folder.child(name)).await {
            back_up(store, &journal, true).await;
        }
    }
    store.clear(&journal_files.ours).await
}
