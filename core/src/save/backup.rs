//! Backups: the old files that a commit kept for rolling back, put to further use.
//!
//! They are taken once the save is complete, so none can ever block or undo it. The retired journal says which files
//! are whose, and stays until they are taken, so recovery or the next save finishes what a crash cut short.

use std::collections::BTreeSet;
use std::time::Duration;

use bytes::Bytes;

use super::deleted::folder_for;
use super::identity::{id_of, may_have_id};
use super::journal::{Journal, Operation};
use super::last_saved::copy_saved;
use super::move_log::log_moves;
use super::permissions::restrict_files;
use super::quarantine::quarantine_name;
use super::store::{MOVES, Store};
use crate::document::Header;
use crate::job::{AccessRule, EntryKind, FailureKind, Request};
use crate::json::{Tree, looks_like_object};
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// A backup is not refreshed sooner than this, so that it is not just the last keystroke's version.
const REFRESH: Duration = Duration::from_secs(5 * 60);
const HEAD: u64 = 32 << 10;
const BATCH: usize = 256;

/// Where the backup of a file lies.
pub(super) fn backup_of(path: &ProjectPath) -> ProjectPath {
    path.folder().child(&format!("{}.bak", path.name()))
}

/// What a file is, as far as telling one from another goes.
enum FileClass {
    /// JSON, with its `format` and `id` where it has them.
    Json(Option<String>, Option<String>),
    /// It starts as JSON does, and can't be read.
    Damaged(Bytes),
    /// Anything else. It is blank if it is empty or all zeros, as a crash can leave a file.
    Media { blank: bool },
}

impl FileClass {
    /// The class of a file that is `size` long, given all of it or, if it is not JSON, its start.
    fn of(bytes: Bytes, size: u64) -> Self {
        if !looks_like_object(&bytes) {
            return Self::Media { blank: bytes.len() as u64 == size && bytes.iter().all(|byte| *byte == 0) };
        }
        let Ok(tree) = Tree::parse(&*bytes) else { return Self::Damaged(bytes) };
        let id = id_of(tree.root());
        Self::Json(Header::new(tree.root()).format().map(Into::into), id)
    }

    fn is_json(&self) -> bool {
        matches!(self, Self::Json(..))
    }

    /// Whether a backup with this class may give way to one of `old`, which it may not if it is some other document.
    fn yields_to(&self, old: &Self) -> bool {
        match (self, old) {
            (Self::Json(format, id), Self::Json(old_format, old_id)) => (format, id) == (old_format, old_id),
            (Self::Json(..), _) | (Self::Damaged(_), Self::Media { .. }) => false,
            (Self::Damaged(bytes), Self::Json(_, Some(id))) => may_have_id(bytes, id),
            (Self::Damaged(_), _) => true,
            (Self::Media { blank }, _) => *blank || !old.is_json(),
        }
    }
}

/// What each file is, or `None` if it can't be read. Only JSON is read beyond its start.
async fn classify(store: &Store<'_>, paths: Vec<HostPath>) -> Vec<Option<FileClass>> {
    let mut classes = Vec::new();
    for (path, head) in
        paths.iter().zip(store.io.read(paths.iter().map(|path| (path.clone(), 0..HEAD)).collect()).await)
    {
        let bytes = match head {
            Ok((head, size)) if size > HEAD && looks_like_object(&head) => {
                store.io.read(vec![(path.clone(), 0..size)]).await.remove(0)
            }
            other => other,
        };
        classes.push(bytes.ok().map(|(bytes, size)| FileClass::of(bytes, size)));
    }
    classes
}

/// Takes the backups of a journal whose save is done. Whatever stands in a backup's way costs only that backup.
///
/// `again` if an earlier attempt may have taken some and not synced them.
pub(super) async fn back_up(store: &Store<'_>, journal: &Journal, again: bool) {
    let Some(backups) = &journal.backups else { return };
    let move_record = log_moves(store, journal, backups.time).await;
    copy_saved(store, journal, backups.time, again).await;
    // Every respelling has happened.
    let respellings = journal.respellings();
    let place = |path: &ProjectPath| journal.respelled(path, &respellings, |_| true);
    let numbered = || journal.operations.iter().enumerate();
    let is_apart = |operation: &Operation| backups.apart.contains(operation.path());
    let replaced: Vec<_> = numbered()
        .filter(|(_, operation)| matches!(operation, Operation::Replace { .. }) && !is_apart(operation))
        .map(|(at, operation)| (at, backup_of(&place(operation.path()))))
        .collect();
    let Ok(found) = store.inspect_paths(replaced.iter().map(|(_, backup)| backup.clone()).collect()).await
    else {
        return;
    };
    let taken = replaced.iter().filter(|(_, backup)| again && found.contains_key(backup));
    let mut touched: Vec<_> = taken.map(|(_, backup)| store.root.at(&backup.folder())).collect();
    let is_due = |(at, backup): &(usize, ProjectPath)| {
        found.get(backup).is_none_or(|metadata| {
            let is_recent = backups.time.since(metadata.modified).is_some_and(|age| age < REFRESH);
            metadata.kind == EntryKind::File
                && !metadata.read_only
                && (!is_recent || backups.forced.contains(journal.operations[*at].path()))
        })
    };
    let due: Vec<_> = replaced.into_iter().filter(is_due).collect();

    let mut moves = Vec::new();
    for batch in due.chunks(BATCH) {
        let olds = classify(store, batch.iter().map(|(at, _)| store.old_file(journal, *at)).collect()).await;
        let existing = batch
            .iter()
            .filter(|(_, backup)| found.contains_key(backup))
            .map(|(_, backup)| store.root.at(backup));
        let mut existing = classify(store, existing.collect()).await.into_iter();
        for ((at, backup), old) in batch.iter().zip(olds) {
            let existing = found.contains_key(backup).then(|| existing.next().flatten());
            let Some(old) = old else { continue };
            // What is not JSON, but has been replaced by JSON, was a document that could not be read.
            let target = store.root.at(&place(journal.operations[*at].path()));
            let is_good = old.is_json()
                || classify(store, vec![target]).await[0].as_ref().is_some_and(|new| !new.is_json());
            if is_good
                && existing
                    .as_ref()
                    .is_none_or(|read| read.as_ref().is_some_and(|class| class.yields_to(&old)))
            {
                moves.push((store.old_file(journal, *at), store.root.at(backup), existing.is_some()));
            }
        }
    }
    // A backup's time is when it was taken, which is how the next save knows its age.
    store
        .io
        .batch(
            moves
                .iter()
                .map(|(from, ..)| Request::SetModified { path: from.clone(), time: backups.time })
                .collect(),
        )
        .await;

    let deleted: Vec<_> = numbered()
        .filter(|(_, operation)| match operation {
            Operation::Replace { .. } => is_apart(operation),
            _ => matches!(operation, Operation::Delete { .. }),
        })
        .collect();
    let trash = folder_for(backups.time, &journal.id);
    let trashed: Vec<_> =
        deleted.iter().map(|(_, operation)| trash.child(operation.path().as_str())).collect();
    let folders: BTreeSet<_> = trashed.iter().flat_map(|path| path.folders().skip(1)).collect();
    let has_trash = store.inspect_paths(trashed.clone()).await.is_ok()
        && make_trash(store, &trash, Vec::from_iter(folders)).await.is_ok();
    if !has_trash {
        let exposed = deleted.iter().map(|(at, operation)| (store.old_file(journal, *at), operation.path()));
        _ = restrict_files(store, &Vec::from_iter(exposed)).await;
    }
    for ((at, _), path) in deleted.into_iter().zip(trashed) {
        // A full disk has no room for a folder, but a deleted file must stay recoverable.
        let from = store.old_file(journal, at);
        let to = if has_trash {
            store.root.at(&path)
        } else {
            store.state.child(&quarantine_name(from.name(), Some(journal)))
        };
        moves.push((from, to, false));
    }

    touched.extend(moves.iter().filter_map(|(_, to, _)| to.folder()));
    let renames =
        moves.into_iter().map(|(from, to, replace)| Request::Rename { from, to, replace }).collect();
    _ = store.io.all(renames, &[FailureKind::NotFound]).await;
    if move_record.is_some() {
        touched.extend([store.state.child(MOVES), store.state.clone()]);
    }
    _ = store.sync(Vec::from_iter(move_record), touched).await;
}

/// Makes the folders for deleted files. Each admits the same people as the one in the project that it stands for.
async fn make_trash(
    store: &Store<'_>,
    trash: &ProjectPath,
    folders: Vec<ProjectPath>,
) -> Result<(), Problem> {
    store.make_folders(&folders).await?;
    let rules = folders.iter().map(|folder| {
        let original = folder.below(trash).filter(|rest| !rest.is_empty());
        let like = original.map_or_else(|| store.root.clone(), |original| store.root.child(original));
        (store.root.at(folder), AccessRule::Like(like))
    });
    store.set_access(rules.collect()).await
}
