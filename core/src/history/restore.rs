//! Restoring a checkpoint.

use std::collections::BTreeMap;

use super::difference::Difference;
use crate::check::CheckReport;
use crate::document::is_descriptor_name;
use crate::graph::{Options, read_whole};
use crate::hash::Digest;
use crate::job::Io;
use crate::json::Tree;
use crate::path::{HostPath, fold};
use crate::project::rewrite_earlier_versions;
use crate::save::{Checkpoint, CheckpointStore, FileChange, Label, SaveError, SavePlan, commit};
use crate::time::Moment;

/// What a restore did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Restoration {
    /// The checkpoint that holds the documents as they were just before.
    pub before: Checkpoint,
    /// How the project has changed.
    pub difference: Difference,
    /// The check of the project that ended the restore. A checkpoint holds no media, so some may be missing.
    pub check: CheckReport,
}

pub(super) async fn restore(
    io: &Io,
    folder: &HostPath,
    options: &Options,
    wanted: &str,
    moment: Moment,
) -> Result<Restoration, SaveError> {
    let mut store = CheckpointStore::open(io, folder, options, true).await?;
    store.root.location.require_top(io, folder).await?;
    let target = store.find(wanted)?.clone();
    let target = follow_moves(io, &mut store, target, options, moment.derive(1)).await?;
    let label = Label::Protected(format!("before restoring `{wanted}`"));
    // The checkpoint and the save share their entropy, so that each can be told from the other's id.
    let before = store.add(label, &target.files.keys().cloned().collect(), moment).await?;

    let mut difference = Difference::between(&before.files, &target.files);
    let seen = store.in_view_of(&target, options).await?;
    difference.removed.retain(|path| seen.contains(path));
    let wanted: Vec<_> = difference.added.iter().chain(&difference.changed).collect();
    let contents = store.contents(wanted.iter().map(|path| (*path, target.files[*path])).collect()).await?;

    let mut plan = SavePlan::new(store.root.location.folder.clone());
    let mut gone: BTreeMap<_, _> = difference
        .removed
        .iter()
        .map(|path| ((path.folder(), fold(path.name()).into_owned()), path))
        .collect();
    for (path, content) in wanted.into_iter().zip(contents) {
        // A document that was only renamed in case is one file where case is folded.
        let was = before
            .files
            .contains_key(path)
            .then_some(path)
            .or_else(|| gone.remove(&(path.folder(), fold(path.name()).into_owned())));
        let content = vec![content];
        plan.changes.push(match was {
            Some(was) => FileChange::Replace { path: was.clone(), old: before.files[was], content },
            None => FileChange::Create { path: path.clone(), content },
        });
        plan.changes.extend(
            was.filter(|was| *was != path)
                .map(|was| FileChange::Respell { path: was.clone(), name: path.name().into() }),
        );
    }
    plan.changes.extend(
        gone.into_values().map(|path| FileChange::Delete { path: path.clone(), old: before.files[path] }),
    );
    store.close().await;
    commit(io, plan, moment).await?;
    io.must_finish();
    let check = io.run(crate::check::check(folder.clone(), options.clone())).await;
    Ok(Restoration { before, difference, check })
}

/// The checkpoint as it would be, had the moves since been made before it.
///
/// Moving the files back instead would break the models and plans that name them, which no checkpoint holds.
async fn follow_moves(
    io: &Io,
    store: &mut CheckpointStore<'_>,
    mut checkpoint: Checkpoint,
    options: &Options,
    moment: Moment,
) -> Result<Checkpoint, SaveError> {
    let log = store.move_log().await;
    let mut moves = log.since(log.epoch(checkpoint.time), io, &store.root).await;

    // A document goes back to its old path if its new one is that of another document of the checkpoint.
    let mut sources: BTreeMap<_, _> = moves.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
    let mut staying: Vec<_> =
        checkpoint.files.keys().filter(|path| !moves.contains_key(*path)).cloned().collect();
    while let Some(path) = staying.pop() {
        if let Some(from) = sources.remove(&path) {
            moves.remove(&from);
            if checkpoint.files.contains_key(&from) {
                staying.push(from);
            }
        }
    }
    if moves.is_empty() {
        return Ok(checkpoint);
    }

    store.contents(checkpoint.files.iter().map(|(path, digest)| (path, *digest)).collect()).await?;
    let mut documents = BTreeMap::new();
    for (path, digest) in &checkpoint.files {
        let bytes = read_whole(io, store.object(*digest), &store.root.rules.limits).await;
        documents.insert(path.clone(), bytes.map_err(|problem| problem.in_file(path))?);
    }
    let descriptor =
        documents.iter().find(|(path, _)| is_descriptor_name(path.as_str()) && path.folder().is_root());
    let descriptor = descriptor.and_then(|(_, bytes)| Tree::parse(bytes.clone()).ok());
    let root = store.root.as_described(descriptor.as_ref(), options);

    let mut rewritten = Vec::new();
    for (path, bytes) in rewrite_earlier_versions(io, root, &documents, &moves).await? {
        let original = checkpoint.files.insert(path, Digest::of(&bytes));
        rewritten.extend(original.map(|original| (original, bytes)));
    }
    store.add_rewritten(rewritten, moment).await?;
    let files =
        checkpoint.files.into_iter().map(|(path, digest)| (moves.remove(&path).unwrap_or(path), digest));
    Ok(Checkpoint { files: files.collect(), ..checkpoint })
}
