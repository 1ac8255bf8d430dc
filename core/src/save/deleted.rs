//! `.scenekeep/deleted/`: a folder for each save that deleted files, in which they have their old paths.
//!
//! A folder's name is `DATE-TIME-MILLISECONDS-ID`, where ID is the start of the save's. The first release left the milliseconds out.

use std::collections::BTreeMap;
use std::time::Duration;

use super::store::{DELETED, Store};
use crate::graph::STATE_FOLDER;
use crate::job::{EntryKind, Request};
use crate::path::{ProjectPath, by_depth};
use crate::time::Time;

/// Pruning keeps a deleted file at least this long.
const RETENTION: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// The files that one save deleted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Deletion {
    pub time: Time,
    /// The start of the save's id.
    pub save: String,
    pub folder: ProjectPath,
}

fn deleted_folder() -> ProjectPath {
    ProjectPath::root().child(STATE_FOLDER).child(DELETED)
}

/// The folder for what the save `id` deletes at `time`.
pub(super) fn folder_for(time: Time, id: &str) -> ProjectPath {
    deleted_folder().child(&format!("{}-{:03}-{id:.4}", time.name(), time.0 % 1000))
}

impl Deletion {
    fn from_name(name: &str) -> Option<Self> {
        let (time, rest) = name.split_at_checked("20260314-092653".len())?;
        let (millis, save) =
            rest.strip_prefix('-').map(|rest| rest.split_once('-').unwrap_or(("0", rest)))?;
        let time = Time(Time::from_name(time)?.0 + u64::from(millis.parse::<u16>().ok()?));
        let is_id = save.len() == 4 && save.bytes().all(|byte| byte.is_ascii_hexdigit());
        is_id.then(|| Self { time, save: save.into(), folder: deleted_folder().child(name) })
    }

    /// Every deletion, the newest first. A folder of any other name is somebody else's.
    async fn all(store: &Store<'_>) -> Vec<Self> {
        let folder = store.root.at(&deleted_folder());
        if !store.is_real_folder(&folder).await {
            return Vec::new();
        }
        let entries = store.io.list_if_allowed(vec![folder]).await.remove(0);
        let folders = entries.into_iter().filter(|entry| entry.kind == EntryKind::Folder);
        let mut all = Vec::from_iter(folders.filter_map(|entry| Self::from_name(&entry.name)));
        all.sort_by(|a, b| b.cmp(a));
        all
    }
}

/// Everything below the folders of `deletions`, each with the index of its deletion. It goes through no link.
async fn walk(store: &Store<'_>, deletions: &[Deletion]) -> Vec<(usize, ProjectPath, EntryKind)> {
    let mut level = Vec::from_iter(deletions.iter().map(|deletion| deletion.folder.clone()).enumerate());
    let mut found = Vec::new();
    while !level.is_empty() {
        let listed =
            store.io.list_if_allowed(level.iter().map(|(_, folder)| store.root.at(folder)).collect()).await;
        for ((index, folder), entries) in std::mem::take(&mut level).into_iter().zip(listed) {
            for entry in entries {
                let path = folder.child(&entry.name);
                if entry.kind == EntryKind::Folder {
                    level.push((index, path.clone()));
                }
                found.push((index, path, entry.kind));
            }
        }
    }
    found
}

/// The deletions that hold each path, the newest first.
pub(super) async fn deleted_files(store: &Store<'_>) -> BTreeMap<ProjectPath, Vec<Deletion>> {
    let (deletions, mut files) = (Deletion::all(store).await, BTreeMap::<_, Vec<_>>::new());
    for (index, stored, kind) in walk(store, &deletions).await {
        let deletion = &deletions[index];
        if let (EntryKind::File, Some(path)) = (kind, stored.below(&deletion.folder)) {
            files.entry(ProjectPath::root().child(path)).or_default().push(deletion.clone());
        }
    }
    files
}

/// Removes for good what was deleted more than 30 days before `now`. What can't be removed waits for the next time.
pub(super) async fn prune_deleted(store: &Store<'_>, now: Time) {
    let mut old = Deletion::all(store).await;
    old.retain(|deletion| now.since(deletion.time).is_some_and(|age| age > RETENTION));
    let (folders, files): (Vec<_>, Vec<_>) =
        walk(store, &old).await.into_iter().partition(|(.., kind)| *kind == EntryKind::Folder);
    store.io.batch(files.iter().map(|(_, path, _)| Request::Remove(store.root.at(path))).collect()).await;
    let folders = folders.iter().map(|(_, path, _)| path).chain(old.iter().map(|deletion| &deletion.folder));
    for level in by_depth(folders).into_iter().rev() {
        store
            .io
            .batch(level.iter().map(|folder| Request::RemoveFolder(store.root.at(folder))).collect())
            .await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_is_read_by_its_name_in_either_form() {
        let read = |name: &str| Deletion::from_name(name).map(|deletion| (deletion.time.0, deletion.save));
        let written = folder_for(Time(951_868_799_007), "ab12cd34ab12cd34");
        assert_eq!(read(written.name()), Some((951_868_799_007, "ab12".into())));
        assert_eq!(read("20000229-235959-0123"), Some((951_868_799_000, "0123".into())));
        for name in [
            "",
            "keep these",
            "20000230-235959-ab12",
            "20000229-235959",
            "20000229-235959-mine",
            "2000022é-235959-ab12",
        ] {
            assert_eq!(read(name), None, "{name}");
        }
    }
}
