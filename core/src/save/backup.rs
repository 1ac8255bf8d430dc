//! Backups: the old files that a commit kept for rolling back, put to further use.
//!
//! They are taken once the save is settled, so none can ever block or undo it. The retired journal says which files
//! are whose, and stays until they are taken, so recovery or the next save finishes what a crash cut short.

use std::collections::BTreeSet;
use std::time::Duration;

use bytes::Bytes;

use super::journal::{Journal, Operation};
use super::store::Store;
use crate::document::Header;
use crate::job::{EntryKind, FailureKind, Request};
use crate::json::{Tree, Value, looks_like_object};
use crate::path::{HostPath, ProjectPath};

/// A backup is not refreshed sooner than this, so that it is not just the last keystroke's version.
const REFRESH: Duration = Duration::from_secs(5 * 60);
/// The folder in the state folder where deleted files go.
pub(super) const DELETED: &str = "deleted";
const HEAD: u64 = 32 << 10;
const BATCH: usize = 256;

/// Where the backup of a file lies.
pub(super) fn backup_of(path: &ProjectPath) -> ProjectPath {
    path.folder().child(&format!("{}.bak", path.name()))
}

/// What a file is, as far as telling one from another goes.
enum Nature {
    /// JSON, with its `format` and `id` where it has them.
    Json(Option<String>, Option<String>),
    /// It starts as JSON does, and can't be read.
    Damaged(Bytes),
    /// Anything else. It is blank if it is empty or all zeros, as a crash can leave a file.
    Media { blank: bool },
}

impl Nature {
    /// The nature of a file that is `size` long, given all of it or, if it is not JSON, its start.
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

    /// Whether a backup with this nature may give way to one of `old`, which it may not if it is some other document.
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

/// A document's `id` of any type, as JSON in lower case.
pub(super) fn id_of(document: Value<'_>) -> Option<String> {
    document.field("id").map(|id| id.compact().to_ascii_lowercase())
}

/// Whether damaged JSON could be the document whose [`id_of`] is `id`: it has that id, or shows none.
pub(super) fn may_have_id(damaged: &[u8], id: &str) -> bool {
    let text = String::from_utf8_lossy(damaged).replace('\0', "").to_ascii_lowercase();
    let first = text
        .split_once("\"id\"")
        .and_then(|(_, rest)| rest.split('"').nth(1).filter(|_| rest.matches('"').count() > 1));
    first.is_none() || text.contains(id) || first.is_some_and(|it| crate::ResourceId::parse(it).is_none())
}

impl Store<'_> {
    /// What each file is, or `None` if it can't be read. Only JSON is read beyond its start.
    async fn natures(&self, paths: Vec<HostPath>) -> Vec<Option<Nature>> {
        let mut natures = Vec::new();
        for (path, head) in
            paths.iter().zip(self.io.read(paths.iter().map(|path| (path.clone(), 0..HEAD)).collect()).await)
        {
            let bytes = match head {
                Ok((head, size)) if size > HEAD && looks_like_object(&head) => {
                    self.io.read(vec![(path.clone(), 0..size)]).await.remove(0)
                }
                other => other,
            };
            natures.push(bytes.ok().map(|(bytes, size)| Nature::of(bytes, size)));
        }
        natures
    }

    /// Takes the backups of a journal whose save is done. Whatever stands in a backup's way costs only that backup.
    ///
    /// `again` if an earlier attempt may have taken some and not synced them.
    pub async fn back_up(&self, journal: &Journal, again: bool) {
        let Some(backups) = &journal.backups else { return };
        // Every respelling has happened.
        let respellings = journal.respellings();
        let place = |path: &ProjectPath| journal.respelled(path, &respellings, |_| true);
        let numbered = || journal.operations.iter().enumerate();
        let replaced: Vec<_> = numbered()
            .filter(|(_, it)| matches!(it, Operation::Replace { .. }))
            .map(|(at, it)| (at, backup_of(&place(it.path()))))
            .collect();
        let Ok(found) = self.look(replaced.iter().map(|(_, backup)| backup.clone()).collect()).await else {
            return;
        };
        let taken = replaced.iter().filter(|(_, backup)| again && found.contains_key(backup));
        let mut touched: Vec<_> = taken.map(|(_, backup)| self.root.at(&backup.folder())).collect();
        let is_due = |(at, backup): &(usize, ProjectPath)| {
            found.get(backup).is_none_or(|it| {
                let is_recent = backups.time.since(it.modified).is_some_and(|age| age < REFRESH);
                it.kind == EntryKind::File
                    && !it.read_only
                    && (!is_recent || backups.forced.contains(journal.operations[*at].path()))
            })
        };
        let due: Vec<_> = replaced.into_iter().filter(is_due).collect();

        let mut moves = Vec::new();
        for batch in due.chunks(BATCH) {
            let olds = self.natures(batch.iter().map(|(at, _)| self.kept(journal, *at)).collect()).await;
            let existing = batch
                .iter()
                .filter(|(_, backup)| found.contains_key(backup))
                .map(|(_, backup)| self.root.at(backup));
            let mut existing = self.natures(existing.collect()).await.into_iter();
            for ((at, backup), old) in batch.iter().zip(olds) {
                let existing = found.contains_key(backup).then(|| existing.next().flatten());
                let Some(old) = old else { continue };
                // What is not JSON, but has been replaced by JSON, was a document that could not be read.
                let target = self.root.at(&place(journal.operations[*at].path()));
                let is_good = old.is_json()
                    || self.natures(vec![target]).await[0].as_ref().is_some_and(|new| !new.is_json());
                if is_good
                    && existing.as_ref().is_none_or(|it| it.as_ref().is_some_and(|it| it.yields_to(&old)))
                {
                    moves.push((self.kept(journal, *at), self.root.at(backup), existing.is_some()));
                }
            }
        }
        // A backup's time is when it was taken, which is how the next save knows its age.
        self.io
            .batch(
                moves
                    .iter()
                    .map(|(from, ..)| Request::SetModified { path: from.clone(), time: backups.time })
                    .collect(),
            )
            .await;

        let deleted: Vec<_> = numbered().filter(|(_, it)| matches!(it, Operation::Delete { .. })).collect();
        let bin = ProjectPath::root().child(crate::graph::STATE_FOLDER).child(DELETED).child(&format!(
            "{}-{}",
            backups.time.name(),
            &journal.id[..4]
        ));
        let binned: Vec<_> = deleted.iter().map(|(_, it)| bin.child(it.path().as_str())).collect();
        let folders: BTreeSet<_> = binned.iter().flat_map(|path| path.folders().skip(1)).collect();
        let has_bin = self.look(binned.clone()).await.is_ok()
            && self.make_folders(&Vec::from_iter(folders)).await.is_ok();
        for ((at, _), path) in deleted.into_iter().zip(binned) {
            // A full disk has no room for a folder, but a deleted file must stay recoverable.
            let from = self.kept(journal, at);
            let to = if has_bin {
                self.root.at(&path)
            } else {
                self.state.child(&super::keep::readable(from.name(), Some(journal)))
            };
            moves.push((from, to, false));
        }

        touched.extend(moves.iter().filter_map(|(_, to, _)| to.folder()));
        let renames =
            moves.into_iter().map(|(from, to, replace)| Request::Rename { from, to, replace }).collect();
        _ = self.io.all(renames, &[FailureKind::NotFound]).await;
        _ = self.sync(Vec::new(), touched).await;
    }
}
