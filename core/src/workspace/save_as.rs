//! Saving a document in a new place.

use std::sync::Arc;

use super::edit::prepare_edit;
use super::open::blank_snapshot;
use super::prepared::{Effect, Prepared};
use super::relocation::plan_move;
use super::relocation::prepare_plan;
use super::revision::{Delta, RevisedFile, Revision};
use super::snapshot::Snapshot;
use super::transaction::Change;
use crate::graph::{Link, Options};
use crate::hash::{Digest, Entropy};
use crate::job::Io;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::reference::{Reference, Role};
use crate::save::SaveError;

/// The deepest folder that holds all of `files`, which can be the [root](Options::root) of files with no project. The
/// top of a disk is none, unless the files lie right there.
///
/// ```
/// use scenekeep_core::HostPath;
/// use scenekeep_core::workspace::common_folder;
///
/// let files = ["C:/game/levels/a.world", "C:/game/stone.material", "D:/stone.material"].map(HostPath::new);
/// assert_eq!(common_folder(&files[..2])?.as_str(), "C:/game");
/// assert!(common_folder(&files).is_err());
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
pub fn common_folder(files: &[HostPath]) -> Result<HostPath, Problem> {
    let holds = |folder: &HostPath, file: &HostPath| match folder.folder() {
        Some(_) => file.inside(folder).is_some_and(|rest| !rest.is_root()),
        None => file.folder().as_ref() == Some(folder),
    };
    let mut folders = std::iter::successors(files.first().and_then(HostPath::folder), HostPath::folder);
    folders.find(|folder| files.iter().all(|file| holds(folder, file))).ok_or_else(|| {
        let hint = "Keep files that are saved together in one folder on one disk.";
        let problem = Problem::error(Code::OutsideRoot, "the files have no folder in common", hint);
        files.first().into_iter().fold(problem, Problem::in_file)
    })
}

pub(super) async fn prepare_save_as(
    snapshot: &Snapshot,
    io: &Io,
    document: &ProjectPath,
    destination: &ProjectPath,
    replacing: Option<Digest>,
    ids: Option<Entropy>,
) -> Result<Prepared> {
    let mut plan = plan_move(snapshot, document, destination, false, ids)?;
    plan.changes
        .iter_mut()
        .filter(|change| change.path == *destination)
        .for_each(|change| change.sha256 = replacing);
    if replacing.is_some() && snapshot.is_dirty(destination) {
        let hint = "Save or undo them first, or choose another path.";
        let problem = Problem::error(Code::Conflict, "the file to replace has unsaved changes", hint);
        return Err(problem.in_file(destination).into());
    }
    plan.label = format!("Save as {}", destination.name());
    let mut prepared = prepare_plan(snapshot.clone(), io, plan).await?;
    if *document == snapshot.opened {
        // What was staged beside the old document is saved now, so the graph can't be pruned of it yet.
        let mut needed = prepared.next.clone();
        Arc::make_mut(&mut needed.graph.roots).extend(prepared.next.dirty());
        needed.graph.prune();
        needed.graph.roots = prepared.next.graph.roots.clone();
        for path in prepared.next.graph.files().filter(|path| !needed.graph.contains(path)) {
            needed.tracked.remove_mut(path);
            prepared.revised.files.retain(|file| file.path != *path);
            prepared.revised.files.push(removed(path));
        }
        (prepared.next, prepared.effect) = (needed, Effect::Restart);
    }
    Ok(prepared)
}

/// The bytes of a new document that can leave the root, because nothing ties it there.
pub(super) fn standalone_bytes(
    snapshot: &Snapshot,
    document: &ProjectPath,
    destination: &HostPath,
    mut outside: Problem,
) -> Result<Vec<u8>, Problem> {
    let ties_to_root = |(reference, link): (&Reference, &Link)| match reference.role {
        Role::Mention => link.target.is_some(),
        role => role.is_followed(),
    };
    let is_free = *document == snapshot.opened
        && snapshot.saved_content(document).is_none()
        && snapshot.dirty() == [document.clone()]
        && snapshot.graph.node(document).is_some_and(|node| !node.links.iter().any(ties_to_root));
    if let Some(document) = snapshot.document(document).filter(|_| is_free) {
        return Ok(document.tree().to_bytes());
    }
    if snapshot.graph.root.descriptor.is_none() {
        let folder = common_folder(&[
            destination.clone(),
            snapshot.graph.root.location.folder.child(snapshot.opened.name()),
        ])?;
        outside.hint = format!("Open the document with the root {folder}, which holds both places.");
    }
    Err(outside)
}

/// A workspace in the root of `destination`, in place of this one.
pub(super) async fn prepare_in_other_root(
    snapshot: &Snapshot,
    io: &Io,
    destination: &HostPath,
    change: impl FnOnce(ProjectPath) -> Change,
    options: &Options,
) -> Result<Prepared, SaveError> {
    let mut options = options.clone();
    options.root = None;
    let blank = blank_snapshot(io, destination, &options).await?;
    let blank = Snapshot {
        revision: snapshot.revision,
        saves: snapshot.saves,
        stamp: snapshot.stamp.clone(),
        ..blank
    };
    let changes = vec![change(blank.opened.clone())];
    let mut prepared = prepare_edit(blank, io, changes, "Save as".into(), None).await?;
    prepared.revised.files.splice(0..0, snapshot.graph.files().map(removed));
    Ok(Prepared { effect: Effect::Restart, is_exclusive: true, ..prepared })
}

fn removed(path: &ProjectPath) -> RevisedFile {
    RevisedFile { path: path.clone(), revision: Revision::NONE, delta: Delta::Removed }
}
