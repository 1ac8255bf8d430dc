//! `.scenekeep/moves/`: a record of each save that moved files, so that a version from before it can be restored with
//! its names brought up to date.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::identity::id_of;
use super::journal::{Journal, Operation};
use super::store::{MOVES, Store, next_number};
use crate::graph::{Finder, Purpose, Root, read_whole};
use crate::job::{EntryKind, Io, Part, Request};
use crate::json::{Tree, looks_like_object};
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::time::Time;

const FORMAT: &str = "scenekeep.moves";
const VERSION: u64 = 1;

/// The old and new path of each file or folder.
pub(crate) type Moves = BTreeMap<ProjectPath, ProjectPath>;

/// Version 1 of a stored format.
#[derive(Serialize, Deserialize)]
struct Record {
    format: String,
    version: u64,
    /// That of the save.
    id: String,
    time: Time,
    files: Moves,
    folders: Moves,
}

/// The records, oldest first.
pub(crate) struct MoveLog(Vec<Record>);

impl MoveLog {
    /// A record that can't be read is left out. The check that ends a restore reports the names that it would have fixed.
    pub(super) async fn read(store: &Store<'_>) -> Self {
        let folder = store.state.child(MOVES);
        let mut records = Vec::new();
        for name in store.state_files(&folder).await {
            records.extend(read_record(store.io, folder.child(&name)).await);
        }
        Self(records)
    }

    /// Leaves out the saves for whose time and id `is_unwanted` holds.
    pub fn without(mut self, is_unwanted: impl Fn(Time, &str) -> bool) -> Self {
        self.0.retain(|record| !is_unwanted(record.time, &record.id));
        self
    }

    /// Whether the save whose id starts with `save` moved the file at `path`.
    pub fn has_moved(&self, save: &str, time: Time, path: &ProjectPath) -> bool {
        let is_that_save =
            |record: &&Record| record.time.0 / 1000 == time.0 / 1000 && record.id.starts_with(save);
        self.0.iter().filter(is_that_save).any(|record| record.files.contains_key(path))
    }

    /// The other paths that the file at `path` may have had.
    pub fn former_paths(&self, path: &ProjectPath) -> BTreeSet<ProjectPath> {
        let mut paths = BTreeSet::from([path.clone()]);
        for record in self.0.iter().rev() {
            let sources =
                record.files.iter().filter(|(_, to)| paths.contains(*to)).map(|(from, _)| from.clone());
            paths.extend(Vec::from_iter(sources));
        }
        paths.remove(path);
        paths
    }

    /// How many records are older than `time`. Two versions with the same epoch have missed the same moves.
    pub fn epoch(&self, time: Time) -> usize {
        self.0.iter().rposition(|record| record.time < time).map_or(0, |last| last + 1)
    }

    /// Where each path of an epoch is now, if it has moved.
    pub async fn since(&self, epoch: usize, io: &Io, root: &Root) -> Moves {
        let (mut moves, mut folders) = (Moves::new(), BTreeSet::new());
        for record in self.0[epoch..].iter().rev() {
            let steps = record.files.iter().chain(&record.folders);
            let ends: Vec<_> = steps
                .map(|(from, to)| (from.clone(), moves.remove(to).unwrap_or_else(|| to.clone())))
                .collect();
            moves.extend(ends);
            folders.extend(record.folders.keys());
        }
        let paths: Vec<_> = moves.iter().flat_map(|(from, to)| [from.clone(), to.clone()]).collect();
        let kinds = Finder::new(root, Purpose::Edit).kinds(io, &paths).await;
        let present: BTreeSet<_> = paths
            .iter()
            .zip(kinds)
            .filter(|(_, kind)| matches!(kind, Ok(Some(_))))
            .map(|(path, _)| path)
            .collect();
        // Another tool, such as git, may have moved a file back. A folder that is still there has only lost some files.
        moves.retain(|from, to| {
            from != to && (!present.contains(from) || present.contains(to) && !folders.contains(from))
        });
        moves
    }
}

async fn read_record(io: &Io, file: HostPath) -> Option<Record> {
    let record: Record =
        serde_json::from_slice(&read_whole(io, file, &Limits::default()).await.ok()?).ok()?;
    (record.format == FORMAT && record.version == VERSION).then_some(record)
}

/// The files that a journal moves, given its [rewritten](rewritten_moves) ones.
pub(super) fn file_moves(journal: &Journal, rewritten: &BTreeMap<usize, usize>) -> Moves {
    let path = |at: &usize| journal.operations[*at].path().clone();
    let renamed = journal.operations.iter().filter_map(|operation| match operation {
        Operation::Move { from, path, .. } => Some((from.clone(), path.clone())),
        _ => None,
    });
    renamed.chain(rewritten.iter().map(|(created, deleted)| (path(deleted), path(created)))).collect()
}

/// Each folder whose files go, under the same names, to one that the journal makes.
pub(super) fn folder_moves(journal: &Journal, files: &Moves) -> Vec<(ProjectPath, ProjectPath)> {
    let made: BTreeSet<_> = journal.folders.iter().collect();
    let mut sources = BTreeMap::new();
    for (from, to) in files {
        let (mut from, mut to) = (from.clone(), to.clone());
        while from.name() == to.name() && !from.folder().is_root() && made.contains(&to.folder()) {
            (from, to) = (from.folder(), to.folder());
            sources.entry(to.clone()).or_insert_with(|| from.clone());
        }
    }
    sources.into_iter().map(|(to, from)| (from, to)).collect()
}

/// A file that a save creates or deletes.
struct Candidate<'a> {
    at: usize,
    path: &'a ProjectPath,
    id: Option<String>,
}

/// Moves the candidates that share a key from the two lists to `pairs`. Where several share one, they pair in order.
fn pair_by<K: Ord>(
    sides: &mut [Vec<Candidate<'_>>; 2],
    pairs: &mut BTreeMap<usize, usize>,
    key: impl Fn(&Candidate<'_>) -> Option<K>,
) {
    let mut groups: BTreeMap<K, [Vec<usize>; 2]> = BTreeMap::new();
    for (side, candidates) in sides.iter().enumerate() {
        for (candidate, key) in candidates.iter().filter_map(|candidate| Some((candidate, key(candidate)?))) {
            groups.entry(key).or_default()[side].push(candidate.at);
        }
    }
    for [created, deleted] in groups.into_values().filter(|[created, deleted]| created.len() == deleted.len())
    {
        pairs.extend(created.into_iter().zip(deleted));
    }
    let paired: BTreeSet<_> = pairs.iter().flat_map(|(created, deleted)| [*created, *deleted]).collect();
    for candidates in sides {
        candidates.retain(|candidate| !paired.contains(&candidate.at));
    }
}

/// How many of its last bytes identify a model.
const TAIL: u64 = 32;

/// The operation that deletes a file, for each that creates the same file elsewhere. That is how a save moves a file
/// whose names must change, and how an editor moves any. `is_applied` says whether the new files are in place.
///
/// Two files are the same if they have one id, one content, or no id and one name. So are the only two JSON files
/// with no id that have one suffix, the only two material libraries or `#!` scripts, and two GLBs or OBJs that end in the same bytes.
pub(super) async fn rewritten_moves(
    store: &Store<'_>,
    journal: &Journal,
    is_applied: bool,
) -> BTreeMap<usize, usize> {
    let (mut sides, mut pairs) = ([Vec::new(), Vec::new()], BTreeMap::new());
    for (at, operation) in journal.operations.iter().enumerate() {
        match operation {
            // A backup has its document's id.
            _ if has_suffix(operation.path().name(), ".bak") => {}
            Operation::Create { path, .. } => sides[0].push(Candidate { at, path, id: None }),
            Operation::Delete { path, .. } => sides[1].push(Candidate { at, path, id: None }),
            _ => {}
        }
    }
    if sides.iter().any(Vec::is_empty) {
        return pairs;
    }
    let (mut json, mut scripts, mut tails) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
    for candidate in sides.iter_mut().flatten() {
        let file = match journal.operations[candidate.at] {
            Operation::Delete { .. } => store.old_file(journal, candidate.at),
            _ if is_applied => store.root.at(candidate.path),
            _ => store.new_file(journal, candidate.at),
        };
        let head = store.io.read(vec![(file.clone(), 0..1024)]).await.remove(0);
        let Ok((head, size)) = head else { continue };
        if [".glb", ".obj"].iter().any(|suffix| has_suffix(candidate.path.name(), suffix)) {
            // Names are near the start, so rewriting them leaves the end as it was.
            let tail = store.io.read(vec![(file, size.saturating_sub(TAIL)..size)]).await.remove(0);
            tails.extend(tail.map(|(tail, _)| (candidate.at, tail)));
        } else if looks_like_object(&head) {
            let tree = read_whole(store.io, file, &Limits::default()).await.and_then(Tree::parse);
            candidate.id = tree.ok().and_then(|tree| id_of(tree.root()));
            json.insert(candidate.at);
        } else if head.starts_with(b"#!") {
            scripts.insert(candidate.at);
        }
    }
    pair_by(&mut sides, &mut pairs, |file| file.id.clone());
    pair_by(&mut sides, &mut pairs, |file| {
        journal.operations[file.at].staged().or(journal.operations[file.at].kept())
    });
    pair_by(&mut sides, &mut pairs, |file| file.id.is_none().then(|| file.path.name().to_owned()));
    pair_by(&mut sides, &mut pairs, |file| {
        let suffix = file.path.name().rsplit('.').next().map(str::to_lowercase);
        suffix.filter(|_| file.id.is_none() && json.contains(&file.at))
    });
    pair_by(&mut sides, &mut pairs, |file| tails.get(&file.at).cloned());
    pair_by(&mut sides, &mut pairs, |file| has_suffix(file.path.name(), ".mtl").then_some(()));
    pair_by(&mut sides, &mut pairs, |file| scripts.contains(&file.at).then_some(()));
    pairs
}

/// Writes the record of a save that is done, if it moved anything, and returns its file. That is not synced yet.
pub(super) async fn log_moves(store: &Store<'_>, journal: &Journal, time: Time) -> Option<HostPath> {
    let mut files = file_moves(journal, &rewritten_moves(store, journal, true).await);
    let mut folders = folder_moves(journal, &files);
    let left = store.io.list(folders.iter().map(|(from, _)| store.root.at(from)).collect()).await;
    let mut left = left.into_iter().map(Result::unwrap_or_default);
    folders
        .retain(|_| left.next().is_some_and(|left| left.iter().all(|entry| entry.kind == EntryKind::Folder)));
    let mut folders = Moves::from_iter(folders);

    // Respelling a folder moves all that is in it.
    let respellings = journal.respellings();
    let place = |path: &ProjectPath| journal.respelled(path, &respellings, |_| true);
    files.values_mut().for_each(|to| *to = place(to));
    let mut waiting: Vec<_> = respellings.iter().map(|at| journal.operations[*at].path().clone()).collect();
    while let Some(from) = waiting.pop() {
        let to = place(&from);
        match store.io.list(vec![store.root.at(&to)]).await.remove(0) {
            Ok(entries) => {
                for entry in entries {
                    match entry.kind {
                        EntryKind::Folder => waiting.push(from.child(&entry.name)),
                        _ => _ = files.insert(from.child(&entry.name), to.child(&entry.name)),
                    }
                }
                folders.insert(from, to);
            }
            Err(_) => _ = files.insert(from, to),
        }
    }
    if files.is_empty() {
        return None;
    }

    let folder = store.state.child(MOVES);
    store.state_subfolder(&folder).await.ok()?;
    let (names, ending) = (store.state_files(&folder).await, format!("-{}.json", journal.id));
    // An attempt that a crash cut short may have written it, when more of the old files were still there.
    let earlier = names.iter().find(|name| name.ends_with(&ending));
    let file = folder.child(earlier.unwrap_or(&format!("{}{ending}", next_number(&names))));
    if earlier.is_some() {
        if read_record(store.io, file.clone()).await.is_some() {
            return Some(file);
        }
        store.io.one(Request::Remove(file.clone())).await.ok()?;
    }
    let record =
        Record { format: FORMAT.into(), version: VERSION, id: journal.id.clone(), time, files, folders };
    let text = serde_json::to_string_pretty(&record).expect("every key is a string") + "\n";
    store.io.one(Request::write(file.clone(), Part::Bytes(text.into()))).await.ok()?;
    store.copy_root_permissions(vec![file.clone()]).await;
    Some(file)
}
