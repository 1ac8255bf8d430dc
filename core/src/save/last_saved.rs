//! `.scenekeep/saved/`: a copy of each document as it was last saved, for `repair`.
//!
//! A hard link would not do, because a program that overwrites the document in place would damage both. A small save
//! replaces one file for each document, named by the hash of its path. A large one writes a single *batch*, which is
//! removed when later saves have replaced all that it holds. Only [`MAX_BATCHES`] are kept, so the folder's size is
//! bounded by the documents' own.
//!
//! Each file is one line of JSON, the [`Index`], and then the documents in that order. Nothing is synced: a copy is
//! checked against its hash when it is read, and a power cut costs at most the copy.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::copies::{Durability, PrivateCopy, publish_copies};
use super::journal::{Journal, Operation};
use super::permissions::restricted_folders;
use super::store::{SAVED, Store, next_number};
use crate::hash::Digest;
use crate::job::{Part, Request};
use crate::json::looks_like_object;
use crate::path::{HostPath, ProjectPath, fold, has_suffix};
use crate::time::Time;

const BATCHES: &str = "batches";
const FORMAT: &str = "scenekeep.saved";
const VERSION: u64 = 1;
/// A save of more documents than this writes a batch.
const MAX_SINGLES: usize = 8;
const MAX_BATCHES: usize = 4;
/// A document up to this size is read once, to tell it from media and to copy it.
const HEAD: u64 = 16 << 10;
const MAX_INDEX_BYTES: u64 = 256 << 20;

/// Version 1 of a stored format.
#[derive(Serialize, Deserialize)]
struct Index {
    format: String,
    version: u64,
    time: Time,
    files: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    path: ProjectPath,
    size: u64,
    sha256: Digest,
}

/// One file of copies.
pub(super) struct SavedCopies {
    pub file: HostPath,
    /// When they were saved.
    pub time: Time,
    /// Where each document lies in the file, and its digest, by the path that it had then.
    pub documents: BTreeMap<ProjectPath, (Range<u64>, Digest)>,
}

/// The name of a document's own copy. A change of case keeps it.
fn single_name(path: &ProjectPath) -> String {
    Digest::of(fold(path.as_str()).as_bytes()).to_string()
}

fn encode(time: Time, documents: Vec<(Listed, Part)>) -> Vec<Part> {
    let (files, parts): (Vec<_>, Vec<_>) = documents.into_iter().unzip();
    let index = Index { format: FORMAT.into(), version: VERSION, time, files };
    let line = serde_json::to_string(&index).expect("every key is a string") + "\n";
    [Part::Bytes(line.into())].into_iter().chain(parts).collect()
}

async fn read_copies(store: &Store<'_>, file: HostPath) -> Option<SavedCopies> {
    let mut length = 64 << 10;
    let (index, mut start) = loop {
        let (head, size) = store.io.read(vec![(file.clone(), 0..length)]).await.remove(0).ok()?;
        match head.iter().position(|byte| *byte == b'\n') {
            Some(end) => break (serde_json::from_slice::<Index>(&head[..end]).ok()?, end as u64 + 1),
            None if length >= size.min(MAX_INDEX_BYTES) => return None,
            None => length *= 4,
        }
    };
    let mut documents = BTreeMap::new();
    for Listed { path, size, sha256 } in index.files {
        let end = start.checked_add(size)?;
        documents.insert(path, (start..end, sha256));
        start = end;
    }
    (index.format == FORMAT && index.version == VERSION).then_some(SavedCopies {
        file,
        time: index.time,
        documents,
    })
}

/// The files that may hold a copy of one of `paths`, the later saves first.
pub(super) async fn saved_copies(store: &Store<'_>, paths: &[&ProjectPath]) -> Vec<SavedCopies> {
    let folder = store.state.child(SAVED);
    let wanted: BTreeSet<_> = paths.iter().map(|path| single_name(path)).collect();
    let singles = store.state_files(&folder).await.into_iter().filter(|name| wanted.contains(name));
    let batches = store.state_files(&folder.child(BATCHES)).await.into_iter().rev();
    let mut all = Vec::new();
    for name in singles {
        all.extend(read_copies(store, folder.child(&name)).await);
    }
    for name in batches {
        // A batch that this user may not read holds somebody else's private documents.
        let file = folder.child(BATCHES).child(&name);
        if !store.io.is_denied(&file).await {
            all.extend(read_copies(store, file).await);
        }
    }
    all
}

/// The documents that a save has written, and their content. `again` if other programs may have changed them since.
async fn written_documents(store: &Store<'_>, journal: &Journal, again: bool) -> Vec<(Listed, Part)> {
    let respellings = journal.respellings();
    let mut written: Vec<_> = (journal.operations.iter())
        .filter(|operation| {
            ![".gltf", ".bak", ".corrupt"].iter().any(|suffix| has_suffix(operation.path().name(), suffix))
        })
        .filter_map(|operation| {
            Some((journal.respelled(operation.path(), &respellings, |_| true), operation.staged()?))
        })
        .collect();
    if again {
        let found = store.io.digest(written.iter().map(|(path, _)| store.root.at(path)).collect()).await;
        let mut found = found.into_iter();
        written.retain(|(_, digest)| matches!(found.next(), Some(Ok(Some(now))) if now.digest == *digest));
    }
    let heads = store.io.read(written.iter().map(|(path, _)| (store.root.at(path), 0..HEAD)).collect()).await;
    let documents = written.into_iter().zip(heads).filter_map(|((path, sha256), head)| {
        let (head, size) = head.ok().filter(|(head, _)| looks_like_object(head))?;
        let part = if size <= HEAD {
            Part::Bytes(head)
        } else {
            Part::File { path: store.root.at(&path), range: 0..size }
        };
        Some((Listed { path, size, sha256 }, part))
    });
    documents.collect()
}

/// Copies the documents of a save that is done. Whatever stands in the way costs only the copies.
pub(super) async fn copy_saved(store: &Store<'_>, journal: &Journal, time: Time, again: bool) -> Option<()> {
    let (folder, documents) = (store.state.child(SAVED), written_documents(store, journal, again).await);
    let single = |path: &ProjectPath| folder.child(&single_name(path));
    let followers: Vec<_> = (journal.operations.iter())
        .filter_map(|operation| match operation {
            Operation::Delete { path, .. } => Some(Request::Remove(single(path))),
            Operation::Move { from, path, .. } => Some(Request::replace(single(from), single(path))),
            _ => None,
        })
        .collect();
    if documents.is_empty() && !store.is_real_folder(&folder).await {
        return None;
    }
    store.state_subfolder(&folder).await.ok()?;
    store.io.batch(followers).await;

    // Only documents that the same people may read can share a file.
    let paths: Vec<_> = documents.iter().map(|(listed, _)| &listed.path).collect();
    let restricted = restricted_folders(store, &paths).await.ok()?;
    let mut classes = vec![Some(0); paths.len()];
    if store.abilities.access && paths.len() > MAX_SINGLES {
        let found = store.io.access(paths.iter().map(|path| store.root.at(path)).collect()).await;
        classes = found.into_iter().map(|access| Some(access.ok()??.class)).collect();
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (document, class) in documents.into_iter().zip(classes) {
        if let Some(class) = class {
            groups.entry((class, restricted.above(&document.0.path))).or_default().push(document);
        }
    }

    let (mut copies, mut batched, mut number) = (Vec::new(), BTreeSet::new(), None);
    for (nth, ((_, within), group)) in groups.into_iter().enumerate() {
        let copy = |path, documents: Vec<(Listed, Part)>| PrivateCopy {
            path,
            like: store.root.at(&documents[0].0.path),
            parts: encode(time, documents),
            within: within.clone(),
            expected: None,
        };
        if group.len() <= MAX_SINGLES {
            copies.extend(group.into_iter().map(|document| copy(single(&document.0.path), vec![document])));
            continue;
        }
        let batches = folder.child(BATCHES);
        if number.is_none() {
            store.state_subfolder(&batches).await.ok()?;
            number = Some(next_number(&store.state_files(&batches).await));
        }
        batched.extend(group.iter().map(|(listed, _)| single_name(&listed.path)));
        copies.push(copy(batches.child(&format!("{}-{nth}", number.as_ref()?)), group));
    }
    publish(store, journal, &copies, again).await?;
    drop_superseded(store, journal, &batched, &number?).await
}

/// Puts copies in place by way of the journal's folder. `again` if an earlier attempt may have left files there.
async fn publish(store: &Store<'_>, journal: &Journal, copies: &[PrivateCopy], again: bool) -> Option<()> {
    let temporaries: Vec<_> =
        (0..copies.len()).map(|at| store.save_file(journal, &format!("{at}.copy"))).collect();
    if again {
        store.io.batch(temporaries.iter().cloned().map(Request::Remove).collect()).await;
    }
    publish_copies(store, copies, &temporaries, Durability::BestEffort).await.ok()
}

/// Removes the copies that the batches numbered `newest` have superseded. A batch beyond the most that are kept
/// first has its remaining documents copied singly.
async fn drop_superseded(
    store: &Store<'_>,
    journal: &Journal,
    batched: &BTreeSet<String>,
    newest: &str,
) -> Option<()> {
    let folder = store.state.child(SAVED);
    let (stale, singles): (Vec<_>, Vec<_>) =
        store.state_files(&folder).await.into_iter().partition(|name| batched.contains(name));
    store.io.batch(stale.iter().map(|name| Request::Remove(folder.child(name))).collect()).await;

    let mut covered: BTreeSet<_> = singles.into_iter().chain(batched.iter().cloned()).collect();
    let mut kept = 1;
    for name in
        store.state_files(&folder.child(BATCHES)).await.iter().rev().filter(|name| !name.starts_with(newest))
    {
        let file = folder.child(BATCHES).child(name);
        store.io.take_failed_read();
        let Some(SavedCopies { time, mut documents, .. }) = read_copies(store, file.clone()).await else {
            // One that is torn is of no use, but one that this user may not read is somebody else's.
            if store.io.take_failed_read().is_none() {
                _ = store.io.one(Request::Remove(file)).await;
            }
            continue;
        };
        documents.retain(|path, _| covered.insert(single_name(path)));
        if !documents.is_empty() && kept < MAX_BATCHES {
            kept += 1;
            continue;
        }
        let singles = documents.into_iter().map(|(path, (range, sha256))| {
            let (target, size) = (folder.child(&single_name(&path)), range.end - range.start);
            let parts =
                encode(time, vec![(Listed { path, size, sha256 }, Part::File { path: file.clone(), range })]);
            PrivateCopy { path: target, parts, like: file.clone(), within: Vec::new(), expected: None }
        });
        publish(store, journal, &Vec::from_iter(singles), false).await?;
        store.io.one(Request::Remove(file)).await.ok()?;
    }
    Some(())
}
