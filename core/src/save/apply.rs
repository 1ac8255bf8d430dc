//! Takes a journal's files to one side, by renames alone. Committing and recovering share these steps.

use super::journal::{Journal, Operation};
use super::outcome::conflict;
use super::permissions::set_access_of_new;
use super::store::Store;
use super::target_state::{TargetState, Targets, read_states};
use crate::job::{FailureKind, Request};
use crate::path::HostPath;
use crate::problem::Problem;

/// Takes every file to `goal` and runs round 2. `targets` must be fresh, and is kept up to date.
pub(super) async fn apply(
    store: &Store<'_>,
    targets: &mut Targets<'_>,
    goal: TargetState,
) -> Result<(), Problem> {
    if goal == TargetState::New {
        set_access_of_new(store, targets.journal).await?;
    }
    let operations = &targets.journal.operations;
    let waiting =
        (0..operations.len()).filter(|at| targets.states[*at] != goal && !targets.respellings.contains(at));
    let (removals, renames): (Vec<_>, Vec<_>) =
        waiting.partition(|at| matches!(request_for(store, targets, *at, goal), Request::Remove(_)));
    perform(store, targets, &renames, goal).await?;

    // Removals go last, so that no file ever names one that is gone. By then the last check is a batch old.
    if !renames.is_empty() {
        let paths: Vec<_> = removals.iter().map(|at| targets.place(operations[*at].path())).collect();
        let found = store.digests(paths.iter().map(|path| store.root.at(path)).collect()).await?;
        for ((at, path), found) in removals.iter().zip(&paths).zip(found) {
            let expected = operations[*at].kept().or(operations[*at].staged());
            if !found.is_absent() && !expected.is_some_and(|digest| found.holds(digest)) {
                targets.states[*at] = TargetState::Modified;
                return Err(conflict(path, false));
            }
        }
    }
    perform(store, targets, &removals, goal).await?;
    sync_targets(store, targets).await?;

    // A respelling renames what the steps above put in place, so it waits until they are durable.
    let respellings: Vec<_> =
        targets.respellings.iter().copied().filter(|at| targets.states[*at] != goal).collect();
    for at in &respellings {
        respell(store, targets, *at, goal).await?;
    }
    if respellings.is_empty() { Ok(()) } else { sync_targets(store, targets).await }
}

/// Some systems that fold case report success and change nothing. There the name goes by way of a third one.
async fn respell(
    store: &Store<'_>,
    targets: &mut Targets<'_>,
    at: usize,
    goal: TargetState,
) -> Result<(), Problem> {
    let Request::Rename { from, to, .. } = request_for(store, targets, at, goal) else { return Ok(()) };
    let (was, path, folder) = (targets.states[at], targets.journal.operations[at].path(), from.join(".."));
    perform(store, targets, &[at], goal).await?;
    let entries = store.io.list(vec![folder.clone()]).await.remove(0);
    let entries = entries.map_err(|failure| failure.problem("list the folder", path.folder()))?;
    if entries.iter().any(|entry| entry.name == to.name()) {
        return Ok(());
    }
    targets.states[at] = was;
    let detour = detour(store, targets, at);
    for (from, to) in [(from, detour.clone()), (detour, to)] {
        let renamed = store.io.one(Request::rename(from, to)).await;
        renamed.map_err(|failure| failure.problem("rename it", path))?;
        store.sync(Vec::new(), vec![folder.clone()]).await?;
    }
    targets.states[at] = goal;
    Ok(())
}

fn detour(store: &Store<'_>, targets: &Targets<'_>, at: usize) -> HostPath {
    let path = targets.journal.operations[at].path();
    store.root.at(&targets.place(&path.folder())).child(&format!(
        "{}.{}.respell",
        path.name(),
        targets.journal.id
    ))
}

/// Reads the targets' states after giving its old name back to anything that a crash left on a detour.
pub(super) async fn read_states_after_crash<'j>(
    store: &Store<'_>,
    journal: &'j Journal,
) -> Result<Targets<'j>, Problem> {
    let targets = read_states(store, journal).await?;
    for at in targets.respellings.iter().copied().filter(|at| targets.states[*at] == TargetState::Missing) {
        let (from, path) = (detour(store, &targets, at), journal.operations[at].path());
        let folder = from.join("..");
        if let Ok(Some(_)) = store.io.inspect(vec![from.clone()]).await.remove(0) {
            store.sync(Vec::new(), vec![folder.clone()]).await?;
            let renamed = store.io.one(Request::rename(from, folder.child(path.name()))).await;
            renamed.map_err(|failure| failure.problem("rename it", path))?;
            return store.sync(Vec::new(), vec![folder]).await.and(read_states(store, journal).await);
        }
    }
    Ok(targets)
}

/// Round 2: the folder of every target.
pub(super) async fn sync_targets(store: &Store<'_>, targets: &Targets<'_>) -> Result<(), Problem> {
    let paths = targets.journal.operations.iter().flat_map(Operation::paths);
    store.sync_existing(paths.map(|path| targets.place(&path.folder())).collect()).await
}

async fn perform(
    store: &Store<'_>,
    targets: &mut Targets<'_>,
    batch: &[usize],
    goal: TargetState,
) -> Result<(), Problem> {
    let requests: Vec<_> = batch.iter().map(|at| request_for(store, targets, *at, goal)).collect();
    let mut first = None;
    for ((at, request), reply) in batch.iter().zip(&requests).zip(store.io.batch(requests.clone()).await) {
        let path = targets.journal.operations[*at].path();
        match (request, reply) {
            (_, Ok(_)) => targets.states[*at] = goal,
            (Request::Remove(_), Err(failure)) if failure.kind == FailureKind::NotFound => {
                targets.states[*at] = goal
            }
            (Request::Remove(_), Err(failure)) => {
                first = first.or(Some(failure.problem("remove the file", path)))
            }
            (_, Err(failure)) if failure.kind == FailureKind::Exists => {
                first = first.or(Some(conflict(path, false)))
            }
            (_, Err(failure)) => first = first.or(Some(failure.problem("put the file in place", path))),
        }
    }
    first.map_or(Ok(()), Err)
}

/// The one step that takes an operation to `goal`.
fn request_for(store: &Store<'_>, targets: &Targets<'_>, at: usize, goal: TargetState) -> Request {
    let (journal, forward) = (targets.journal, goal == TargetState::New);
    let target = store.root.at(&targets.place(journal.operations[at].path()));
    let rename = |from, to, replace| Request::Rename { from, to, replace };
    let either_way =
        |old, new, replace| if forward { rename(old, new, replace) } else { rename(new, old, replace) };
    match &journal.operations[at] {
        Operation::Create { .. } if forward => rename(store.new_file(journal, at), target, false),
        Operation::Delete { .. } if !forward => rename(store.old_file(journal, at), target, false),
        Operation::Create { .. } | Operation::Delete { .. } => Request::Remove(target),
        Operation::Replace { .. } => {
            let source = if forward { store.new_file(journal, at) } else { store.old_file(journal, at) };
            rename(source, target, targets.states[at] != TargetState::Missing)
        }
        Operation::Move { from, .. } => either_way(store.root.at(&targets.place(from)), target, false),
        // Where case is folded, the new name is taken by the file itself.
        Operation::Respell { path, name } => {
            let folder = store.root.at(&targets.place(&path.folder()));
            either_way(folder.child(path.name()), folder.child(name), true)
        }
    }
}
