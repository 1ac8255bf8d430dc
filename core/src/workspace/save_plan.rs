//! From staged content to a save's plan.

use std::collections::{BTreeMap, BTreeSet};

use super::deletions::guard_deletions;
use super::new_names::guard_new_names;
use super::snapshot::Snapshot;
use crate::graph::Content;
use crate::job::{Io, Part};
use crate::json::Tree;
use crate::limits::Limit;
use crate::parallel;
use crate::path::{ProjectPath, fold};
use crate::problem::{Error, Problem, Result};
use crate::save::{FileChange, SavePlan};

/// Among more unsaved files than this, the ones that a save needs are not picked out.
const MAX_FILES_TRIED: usize = 32;

/// What a save writes, and which outside changes stop it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveScope {
    /// Save All: every staged change and every open draft. It is a conflict if any open document has changed on disk.
    All,
    /// Every staged change, and no draft. Only those files, and the documents that they name, must be as they were
    /// read, so it costs the same however many are open.
    Staged,
    /// As `Staged`, for these files alone. It is refused if they need other staged files.
    Files(Vec<ProjectPath>),
}

pub(super) fn save_targets(snapshot: &Snapshot, scope: &SaveScope) -> BTreeSet<ProjectPath> {
    match scope {
        SaveScope::Files(paths) => paths.iter().filter(|path| snapshot.is_dirty(path)).cloned().collect(),
        _ => snapshot.dirty().into_iter().collect(),
    }
}

pub(super) fn plan_save(
    snapshot: &Snapshot,
    targets: &BTreeSet<ProjectPath>,
    scope: &SaveScope,
) -> Result<SavePlan> {
    let unmerged = targets.iter().filter_map(|path| snapshot.unmerged.get(path));
    Error::unless_clean(unmerged.flat_map(|file| file.problems.clone()).collect())?;
    Error::unless_clean(targets.iter().filter_map(|path| snapshot.broken_name(path)).collect())?;
    snapshot.limits().allow(Limit::Documents, targets.len() as u64, "files in one save")?;

    let mut plan = SavePlan::new(snapshot.graph.root.location.folder.clone());
    // Where case is folded, making one name and deleting the other would delete the file.
    let spelling = |path: &ProjectPath| (path.folder(), fold(path.name()).into_owned());
    let mut deleted: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for path in targets.iter().filter(|path| snapshot.content(path).is_none()) {
        let old = snapshot.saved_content(path).map(|saved| (path.clone(), saved.digest()));
        deleted.entry(spelling(path)).or_default().extend(old);
    }
    let written = parallel::each(&Vec::from_iter(targets), |&path| {
        let content = verified_bytes(snapshot, path, &snapshot.content(path)?);
        let is_migrated = |saved: &Content| saved.document().is_some_and(|document| document.is_migrated());
        Some((
            path.clone(),
            content,
            snapshot.saved_content(path).map(|saved| (saved.digest(), is_migrated(&saved))),
        ))
    });
    for (path, content, saved) in written.into_iter().flatten() {
        let content = vec![content?];
        if let Some((old, is_migrated)) = saved {
            if is_migrated || snapshot.options.backs_up_every_save {
                plan.migrated.insert(path.clone());
            }
            plan.changes.push(FileChange::Replace { path, old, content });
        } else if let Some((from, old)) = deleted.get_mut(&spelling(&path)).and_then(Vec::pop) {
            plan.changes.push(FileChange::Replace { path: from.clone(), old, content });
            plan.changes.push(FileChange::Respell { path: from, name: path.name().into() });
        } else {
            plan.changes.push(FileChange::Create { path, content });
        }
    }
    plan.changes.extend(deleted.into_values().flatten().map(|(path, old)| FileChange::Delete { path, old }));

    let read: BTreeSet<_> = match scope {
        SaveScope::All if !targets.is_empty() => snapshot.graph.files().cloned().collect(),
        _ => targets.iter().flat_map(|path| snapshot.graph.dependencies(path)).collect(),
    };
    // Damage or a conflict that has been reported is a problem that was already there, and those block no save.
    let is_sound =
        |path: &&ProjectPath| !snapshot.unreadable.contains(*path) && !snapshot.unmerged.contains_key(*path);
    let depends = parallel::each(&Vec::from_iter(read.difference(targets).filter(is_sound)), |&path| {
        Some((path.clone(), snapshot.saved_content(path)?.document()?.stored().digest()))
    });
    plan.depends.extend(depends.into_iter().flatten());
    guard_new_names(snapshot, targets, &mut plan);
    guard_deletions(snapshot, targets, &mut plan);
    Ok(plan)
}

/// The bytes to save. A document is read back first, so that none is ever written that could not be opened.
fn verified_bytes(snapshot: &Snapshot, path: &ProjectPath, content: &Content) -> Result<Part, Problem> {
    let bytes = content.to_bytes();
    if let Content::Document(_) = content {
        let allowed =
            snapshot.limits().allow(Limit::DocumentBytes, bytes.len() as u64, "bytes in one document");
        allowed.and_then(|()| Tree::parse(&*bytes)).map_err(|problem| problem.in_file(path))?;
    }
    Ok(Part::Bytes(bytes))
}

/// The errors that the disk would gain if only `saved` were saved, and that saving everything would not bring.
async fn errors_with_only(
    snapshot: &Snapshot,
    io: &Io,
    saved: &BTreeSet<ProjectPath>,
) -> Result<Vec<Problem>> {
    let mut disk = snapshot.graph.clone();
    disk.update(
        io,
        snapshot.dirty().into_iter().map(|path| (path.clone(), snapshot.saved_content(&path))).collect(),
    )
    .await?;
    let mut mixed = disk.clone();
    let update =
        mixed.update(io, saved.iter().map(|path| (path.clone(), snapshot.content(path))).collect()).await?;
    let mut errors = mixed.new_problems(&disk, update, &[]);
    errors.retain(Problem::is_error);
    if !errors.is_empty() {
        let key = |problem: &Problem| (problem.path.clone(), problem.message.clone());
        let anyway: BTreeSet<_> = snapshot.graph.problems().iter().map(key).collect();
        errors.retain(|problem| !anyway.contains(&key(problem)));
    }
    Ok(errors)
}

/// Refuses to save `targets` if they need other staged files, and names those.
pub(super) async fn check_self_contained(
    snapshot: &Snapshot,
    io: &Io,
    targets: &BTreeSet<ProjectPath>,
) -> Result<()> {
    let mut needed = BTreeSet::from_iter(snapshot.dirty());
    if targets.is_empty() || needed == *targets {
        return Ok(());
    }
    let errors = errors_with_only(snapshot, io, targets).await?;
    let Some(first) = errors.first() else { return Ok(()) };
    let mut list = format!("some of the {} other unsaved files", needed.len() - targets.len());
    if needed.len() <= MAX_FILES_TRIED {
        // Leaving one file out may free another, so it goes on until none can be.
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, needed.len()) > needed.len() {
            for path in &needed - targets {
                needed.remove(&path);
                if !errors_with_only(snapshot, io, &needed).await?.is_empty() {
                    needed.insert(path);
                }
            }
        }
        let names: Vec<_> = needed.difference(targets).map(|path| format!("`{path}`")).collect();
        list = format!("the unsaved {}", names.join(", "));
    }
    let message = format!("it can't be saved alone, because it needs {list}");
    let problem = Problem::error(first.code, message, "Use Save All, or save those files with it.");
    Err(Error::from(problem.in_file(targets.first().unwrap_or(&snapshot.opened))).and(errors))
}
