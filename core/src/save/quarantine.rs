//! The way out of any state: leave the project alone, and set aside what the journal's folder holds.

use super::apply::read_states_after_crash;
use super::journal::Journal;
use super::outcome::{Direction, Recovered, Recovery};
use super::permissions::{is_journal_restricted, set_state_permissions};
use super::preflight::inspect_targets;
use super::store::{JournalFiles, Store};
use crate::hash::Digest;
use crate::job::{AccessRule, Request};
use crate::problem::{Code, Problem};

/// What a file of the journal's folder is called once it is set aside, such as `kept-<id>-0-old-main.world`.
pub(super) fn quarantine_name(name: &str, journal: Option<&Journal>) -> String {
    let steps: Vec<_> = name.split('.').collect();
    let operation = journal
        .filter(|journal| journal.id == steps[0])
        .and_then(|journal| journal.operations.get(steps.get(1)?.parse::<usize>().ok()?));
    let target = operation.map(|operation| {
        let name = operation.path().name();
        &name[name.ceil_char_boundary(name.len().saturating_sub(200))..]
    });
    ["kept"].into_iter().chain(steps).chain(target).collect::<Vec<_>>().join("-")
}

/// `journal` is `None` if its checksum is bad. That is how a power cut before the commit looks, but it could also
/// be later damage, so its files are kept too.
///
/// They go straight into the state folder, by renames alone, because a full disk has no room for a new folder.
pub(super) async fn quarantine(
    store: &Store<'_>,
    journal: Option<Result<Journal, Problem>>,
    digest: Digest,
    recorded: Option<Direction>,
    journal_files: &JournalFiles,
) -> Result<Recovered, Problem> {
    let mut recovered = Recovered { outcome: Recovery::Kept, ..Recovered::default() };
    if journal.is_none() {
        let message = "the journal's checksum is bad, so its save was never committed, unless the journal was damaged later";
        let hint =
            "Check the project. The journal and its files are set aside in `.scenekeep`, and can be deleted.";
        recovered.problems.push(
            Problem::warning(Code::Corrupt, message, hint).in_file(store.relative(&store.journal(recorded))),
        );
    }
    let journal = journal.and_then(Result::ok);
    if let Some(journal) = &journal
        && inspect_targets(store, journal).await.is_ok()
        && let Ok(targets) = read_states_after_crash(store, journal).await
    {
        (recovered.replaced, recovered.unreplaced) = targets.split();
    }

    if is_journal_restricted(store).await {
        // The files are about to leave the folder that protects them.
        let rule = |name: &String| {
            (store.journal_folder.child(name), AccessRule::Within(vec![store.journal_folder.clone()]))
        };
        store.set_access(journal_files.ours.iter().map(rule).collect()).await?;
    }

    let id =
        journal.as_ref().map_or_else(|| digest.to_string()[..16].to_owned(), |journal| journal.id.clone());
    let files = journal_files.ours.iter().map(|name| {
        (store.journal_folder.child(name), store.state.child(&quarantine_name(name, journal.as_ref())))
    });
    // The journal goes last: without it, the next save would clear whatever a power cut had put back.
    for moves in [
        files.collect(),
        vec![(store.journal(recorded), store.state.child(&format!("kept-{id}-journal.txt")))],
    ] {
        let renames = moves.iter().cloned().map(|(from, to)| Request::replace(from, to)).collect();
        let moved = store.io.all(renames, &[]).await;
        moved.map_err(|(at, failure)| failure.problem("set the file aside", store.relative(&moves[at].0)))?;
        store.sync(Vec::new(), vec![store.journal_folder.clone(), store.state.clone()]).await?;
        recovered.kept.extend(moves.iter().map(|(_, to)| store.relative(to)));
    }
    set_state_permissions(store).await;
    Ok(recovered)
}
