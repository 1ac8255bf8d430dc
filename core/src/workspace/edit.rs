//! Works a transaction's changes out on a snapshot.

use std::collections::BTreeSet;

use bytes::Bytes;

use super::deletions::check_deletions;
use super::new_names::find_newly_listed;
use super::prepared::Prepared;
use super::revise::{Validation, stage};
use super::revision::{Revision, stale};
use super::snapshot::{Snapshot, Tracked};
use super::transaction::{Change, Edit};
use super::transition::Transition;
use crate::document::{Document, malformed};
use crate::graph::{Content, Lookup, Node, read_whole};
use crate::job::Io;
use crate::json::{Operation, Tree};
use crate::limits::Limit;
use crate::path::{HostPath, ProjectPath, fold};
use crate::problem::{Code, Error, Problem, Result, Severity};
use crate::save::conflict;

/// Works out the revision that `changes` make, as one entry of the history.
pub(super) async fn prepare_edit(
    base: Snapshot,
    io: &Io,
    changes: Vec<Change>,
    label: String,
    gesture: Option<u64>,
) -> Result<Prepared> {
    let mut next = base.clone();
    let mut entry = base.entry(label, transitions_for(&mut next, io, changes).await?);
    entry.gesture = gesture;
    let mut prepared = stage(next, io, &base, entry, Validation::Edit).await?;
    find_newly_listed(&mut prepared.next, io, &prepared.revised.files).await;
    check_deletions(prepared, io).await
}

/// What each change does to its file. Nothing is staged yet.
pub(super) async fn transitions_for(
    snapshot: &mut Snapshot,
    io: &Io,
    changes: Vec<Change>,
) -> Result<Vec<Transition>> {
    let (mut problems, mut transitions, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
    // A file may take the place of one that differs only in case.
    let folded = |change: &Change| fold(change.path.as_str()).into_owned();
    let deleted: BTreeSet<_> =
        changes.iter().filter(|change| matches!(change.edit, Edit::Delete)).map(folded).collect();
    let mut written = 0;
    for change in changes {
        let respells = change.revision == Some(Revision::NONE) && deleted.contains(&folded(&change));
        let path = change.path.clone();
        let transition = if seen.insert(path.clone()) {
            transition_for(snapshot, io, change, respells, &mut written).await
        } else {
            Err(malformed("the edit changes this file twice", "Put all of a file's changes in one patch."))
        };
        match transition {
            Ok(transition) => transitions.push(transition),
            Err(problem) => problems.push(problem.in_file(path)),
        }
    }
    Error::unless_clean(problems).map(|_| transitions)
}

/// Reads a file of any kind, which is held to `decodedBytes`.
pub(super) async fn read_file(snapshot: &Snapshot, io: &Io, file: HostPath) -> Result<Bytes, Problem> {
    let limits = snapshot.limits();
    if let Ok((_, found)) = &io.follow(vec![file.clone()]).await[0] {
        limits.allow(Limit::DecodedBytes, found.size, "bytes in one file")?;
    }
    read_whole(io, file, &limits.with(Limit::DocumentBytes, limits.get(Limit::DecodedBytes))).await
}

/// Starts to keep a file's saved and staged content, reading it from the host if it is not in memory. With
/// `may_be_new`, a file of another spelling is no error here: staging tells whether the two collide.
pub(super) async fn track(
    snapshot: &mut Snapshot,
    io: &Io,
    path: &ProjectPath,
    may_be_new: bool,
) -> Result<(), Problem> {
    if snapshot.tracked.contains_key(path) {
        return Ok(());
    }
    if !snapshot.graph.contains(path) {
        let mut finder = snapshot.graph.finder();
        let link = finder.resolve(io, &[Lookup::at_root(path.as_str())]).await.remove(0);
        match (link.target, link.problem) {
            (Some(found), _) if found == *path => {
                _ = snapshot.graph.reach(io, &mut finder, vec![found]).await?
            }
            (Some(_), _) if may_be_new => {}
            (_, Some(problem)) if problem.code != Code::MissingFile => {
                return Err(problem.as_a(Severity::Error));
            }
            _ => {}
        }
    }
    let saved = match snapshot.graph.node(path) {
        Some(node) if node.document().is_none() => {
            // Its bytes are kept so that the change can be undone even after it is saved.
            let content = Content::Bytes(read_file(snapshot, io, snapshot.host_path(path)).await?);
            if node.digest().is_some_and(|read| read != content.digest()) {
                return Err(conflict(path, false));
            }
            Some(content)
        }
        _ => snapshot.content(path),
    };
    snapshot.tracked.insert_mut(path.clone(), Tracked { staged: saved.clone(), saved });
    Ok(())
}

/// `written` is how many bytes the transaction's patches have written so far.
async fn transition_for(
    snapshot: &mut Snapshot,
    io: &Io,
    change: Change,
    respells: bool,
    written: &mut u64,
) -> Result<Transition, Problem> {
    let (path, creates) = (&change.path, change.revision == Some(Revision::NONE));
    track(snapshot, io, path, respells).await?;
    let Tracked { staged: old, saved } = &snapshot.tracked[path];
    if change.sha256.is_some_and(|based_on| saved.as_ref().map(Content::digest) != Some(based_on)) {
        let hint = "Read the file again, and make the edit against what it holds now.";
        return Err(Problem::error(
            Code::Conflict,
            "the file on disk is not the one that the edit was based on",
            hint,
        ));
    }
    match (old, change.revision) {
        (Some(_), _) if creates && change.sha256.is_none() => {
            let hint = "Choose another path. To replace the file, give its revision or its `sha256`.";
            return Err(Problem::error(
                Code::DestinationExists,
                "revision 0 makes a file, but this one exists",
                hint,
            ));
        }
        (Some(_), Some(expected)) if !creates && expected != snapshot.revision_of(path) => {
            return Err(stale("file", snapshot.revision_of(path), expected));
        }
        (None, _) if !(creates && matches!(change.edit, Edit::Bytes(_) | Edit::CopyOf(_))) => {
            let hint = "Check the path: in an envelope it starts from the opened document's folder. To make the file, give its whole content and revision 0.";
            return Err(Problem::error(Code::MissingFile, "the file does not exist", hint));
        }
        _ => {}
    }

    let old_document = old.as_ref().and_then(Content::document);
    if let Some(problem) = snapshot.graph.node(path).and_then(Node::newer_format) {
        return Err(problem);
    }
    let limits = snapshot.limits();
    let mut check_patch = |tree: &Tree, patch: &[Operation]| {
        *written += tree.check_patch(patch, limits)?;
        limits.allow(Limit::WorkspaceBytes, *written, "bytes written by one edit")
    };
    let (new, patch) = match (change.edit, old) {
        (Edit::Bytes(bytes), _) => (snapshot.graph.content(path, bytes)?, None),
        (Edit::CopyOf(source), _) => {
            (snapshot.graph.content(path, read_file(snapshot, io, source).await?)?, None)
        }
        (Edit::Patch { entity, operations }, Some(Content::Document(document))) => {
            let patch = rooted(document, entity, operations)?;
            check_patch(document.tree(), &patch)?;
            let (new, patch) = document.patched_reversibly(&patch)?;
            (Content::Document(new), Some(patch))
        }
        (Edit::Patch { entity: None, operations }, Some(Content::Bytes(bytes))) => {
            let tree = Tree::parse(&**bytes)?;
            check_patch(&tree, &operations)?;
            let bytes = tree.patched(&operations)?.to_bytes();
            (snapshot.graph.content(path, bytes.into())?, None)
        }
        (Edit::Patch { .. }, _) => {
            return Err(malformed("the file has no entities", "Leave `entity` out."));
        }
        (Edit::Delete, _) => return Ok(Transition::new(path, old.clone(), None, None)),
    };
    let has_provider = |format: &str| snapshot.graph.root.rules.providers.for_format(format).next().is_some();
    if let Some(format) = old_document.and_then(|document| document.header().format())
        && !creates
        && new.document().and_then(|document| document.header().format()).as_ref() != Some(&format)
        && has_provider(&format)
    {
        let message = format!("an edit can't change a document's `format`, which is `{format}`");
        return Err(malformed(message, "Make a new document of the other kind.").at("/format"));
    }
    Ok(Transition::new(path, old.clone(), Some(new), patch))
}

/// `operations` with their paths starting at the top of the document.
pub(super) fn rooted(
    document: &Document,
    entity: Option<String>,
    operations: Vec<Operation>,
) -> Result<Vec<Operation>, Problem> {
    let Some(id) = entity else { return Ok(operations) };
    let base = document.entity_pointer(&id);
    let base = base.ok_or_else(|| {
        malformed(format!("the document has no entity `{id}`"), "Give an entity's `id`, not its name.")
    })?;
    Ok(operations.into_iter().map(|operation| operation.under(&base)).collect())
}
