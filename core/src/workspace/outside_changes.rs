//! Taking in what other programs changed.

use std::collections::BTreeSet;

use super::edit::read_file;
use super::new_names::note_broken_names;
use super::prepared::{Effect, Prepared};
use super::revise::{Validation, finish_revision, stage};
use super::revision::{Delta, Revised};
use super::rule_changes::with_current_rules;
use super::snapshot::{Snapshot, Tracked, Unmerged};
use super::transition::Transition;
use crate::document::{check_version, malformed};
use crate::graph::{Body, Content, Finder, same};
use crate::job::{EntryKind, Io};
use crate::merge::{Side, Versions, merge_contents};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};

const CONFLICT_HINT: &str =
    "Resolve the conflict by choosing a side, or use Save As. Both values are kept until then.";

/// What has been found on the disk.
#[derive(Default)]
struct DiskChanges {
    bodies: Vec<(ProjectPath, Option<Body>)>,
    deltas: Vec<(ProjectPath, Delta)>,
    problems: Vec<Problem>,
    /// Whether anything differs, be it only what counts as saved.
    any: bool,
}

/// The known files at or below `paths` whose content may not be what was last read or saved.
async fn possibly_changed(snapshot: &Snapshot, io: &Io, paths: &[ProjectPath]) -> Vec<ProjectPath> {
    let mut known: BTreeSet<_> = snapshot.unmerged.keys().cloned().collect();
    for folder in paths {
        let from = snapshot.graph.files_from(folder);
        let near = from.take_while(|path| path.as_str().starts_with(folder.as_str()));
        known
            .extend(near.chain(snapshot.tracked.keys()).filter(|path| path.below(folder).is_some()).cloned());
    }
    let digest = |path: &ProjectPath| {
        if snapshot.is_in_memory(path) {
            snapshot.saved_content(path).map(|saved| saved.digest())
        } else {
            snapshot.graph.known(path).digest()
        }
    };
    let hashed: Vec<_> = known.iter().filter_map(|path| Some((path.clone(), digest(path)?))).collect();
    let found = io.digest(hashed.iter().map(|(path, _)| snapshot.host_path(path)).collect()).await;
    for ((path, was), is) in hashed.iter().zip(found) {
        let had_problem = snapshot.unmerged.contains_key(path) || snapshot.unreadable.contains(path);
        if matches!(is, Ok(Some(is)) if is.digest == *was) && !had_problem {
            known.remove(path);
        }
    }
    known.into_iter().collect()
}

pub(super) async fn prepare_refresh(snapshot: &Snapshot, io: &Io, paths: &[ProjectPath]) -> Result<Prepared> {
    let Some(first) = with_current_rules(snapshot, io, paths).await? else {
        let mut prepared = refresh_files(snapshot, io, paths).await?;
        note_broken_names(&mut prepared.next, snapshot);
        return Ok(prepared);
    };
    let Prepared { mut next, mut revised, .. } = refresh_files(&first.next, io, paths).await?;
    note_broken_names(&mut next, snapshot);
    revised.files.splice(0..0, first.revised.files);
    revised.problems.splice(0..0, first.revised.problems);
    Ok(Prepared::unrecorded(snapshot, next, revised))
}

async fn refresh_files(snapshot: &Snapshot, io: &Io, paths: &[ProjectPath]) -> Result<Prepared> {
    let (mut next, mut on_disk, mut unread) = (snapshot.clone(), DiskChanges::default(), Vec::new());
    let (candidates, named) = (possibly_changed(snapshot, io, paths).await, BTreeSet::from_iter(paths));
    let kinds = Finder::new(&snapshot.graph.root, snapshot.graph.purpose).kinds(io, &candidates).await;
    for (path, kind) in candidates.iter().zip(kinds) {
        let found = async {
            let exists = kind? == Some(EntryKind::File);
            if snapshot.is_in_memory(path) {
                let file = snapshot.host_path(path);
                return merge_from_disk(
                    &mut next,
                    path,
                    if exists { Some(read_file(snapshot, io, file).await?) } else { None },
                    &mut on_disk,
                );
            }
            if !exists {
                on_disk.bodies.push((path.clone(), None));
                on_disk.deltas.push((path.clone(), Delta::Removed));
            } else if named.contains(path) || snapshot.graph.known(path).digest().is_some() {
                unread.push(path.clone());
            }
            Ok(())
        };
        let found = found.await;
        let is_unreadable = found.is_err() && snapshot.document(path).is_some();
        on_disk.any |= is_unreadable != snapshot.unreadable.contains(path);
        if is_unreadable {
            next.unreadable.insert_mut(path.clone());
        } else {
            next.unreadable.remove_mut(path);
        }
        if let Err(problem) = found {
            on_disk.problems.push(problem.in_file(path).as_a(Severity::Warning));
        }
    }
    on_disk.deltas.extend(unread.iter().map(|path| (path.clone(), Delta::Replaced)));
    on_disk
        .bodies
        .extend(unread.iter().cloned().zip(snapshot.graph.reread(io, &unread).await?.into_iter().map(Some)));

    // A name that found nothing may find a file now.
    let unknown = paths.iter().filter(|path| !snapshot.graph.contains(path));
    let mut namers: BTreeSet<_> = unknown.flat_map(|path| snapshot.graph.namers_below(path)).collect();
    namers.retain(|path| snapshot.graph.known(path).links.values().any(|link| link.problem.is_some()));
    let update = next.graph.replace(io, on_disk.bodies, namers).await?;
    for (path, _) in &on_disk.deltas {
        if next.is_in_memory(path) {
            next.set_saved(path, next.saved_content(path));
        } else {
            next.graph.staged.remove_mut(path);
        }
    }
    if !on_disk.any && on_disk.deltas.is_empty() && update.reached.is_empty() {
        let revised = Revised {
            revision: snapshot.revision,
            label: String::new(),
            files: Vec::new(),
            problems: on_disk.problems,
        };
        return Ok(Prepared::unrecorded(snapshot, snapshot.clone(), revised));
    }
    let mut prepared =
        finish_revision(next, snapshot, &snapshot.graph, update, on_disk.deltas, Validation::WarnOnly)?;
    prepared.revised.problems.extend(on_disk.problems);
    Ok(prepared)
}

/// Merges what the disk holds now into a file that is in memory.
fn merge_from_disk(
    snapshot: &mut Snapshot,
    path: &ProjectPath,
    bytes: Option<bytes::Bytes>,
    on_disk: &mut DiskChanges,
) -> Result<(), Problem> {
    let (saved, staged) = (snapshot.saved_content(path), snapshot.content(path));
    let was_document = saved.as_ref().is_some_and(|content| content.document().is_some());
    let disk = match bytes.map(|bytes| (snapshot.graph.content(path, bytes.clone()), bytes)) {
        Some((Ok(Content::Bytes(_)), _)) if was_document && !snapshot.is_dirty(path) => {
            return Err(malformed(
                "the file is no longer a document, so its last content is kept",
                "Restore it.",
            ));
        }
        Some((Err(problem), _)) if !snapshot.is_dirty(path) => return Err(problem),
        // A format that this release can't read is not merged, but it can still be chosen or overwritten whole.
        Some((Ok(Content::Document(new)), bytes))
            if snapshot.is_dirty(path)
                && new.kind().is_some()
                && check_version(new.value())
                    .is_err_and(|(_, problem)| problem.code == Code::NewerFormat) =>
        {
            Some(Content::Bytes(bytes))
        }
        other => other.map(|(content, bytes)| content.unwrap_or(Content::Bytes(bytes))),
    };
    let old = snapshot.unmerged.get(path).cloned();
    snapshot.unmerged.remove_mut(path);
    if same(disk.as_ref(), saved.as_ref()) {
        on_disk.any |= old.is_some();
        return Ok(());
    }
    let versions = Versions { base: saved.as_ref(), ours: staged.as_ref(), theirs: disk.as_ref() };
    let merged = merge_contents(path, versions, Side::Ours)?;
    let conflicts = merged
        .conflicts
        .iter()
        .map(|conflict| conflict.problem(["the editor", "another program"], CONFLICT_HINT));
    let problems: Vec<_> = conflicts.chain(merged.new_errors(path, versions, CONFLICT_HINT)).collect();
    if !problems.is_empty() {
        if old.is_none_or(|old| old.problems != problems || !same(old.disk.as_ref(), disk.as_ref())) {
            on_disk.any = true;
            on_disk.problems.extend(problems.iter().cloned());
        }
        snapshot.unmerged.insert_mut(path.clone(), Unmerged { disk, conflicts: merged.conflicts, problems });
        return Ok(());
    }
    on_disk.any = true;
    snapshot.tracked.insert_mut(path.clone(), Tracked { staged: merged.content.clone(), saved: disk });
    if !same(staged.as_ref(), merged.content.as_ref()) {
        on_disk.bodies.push((path.clone(), snapshot.graph.body_of(path, merged.content.clone())));
        on_disk
            .deltas
            .push((path.clone(), Transition::new(path, staged, merged.content, merged.patch).delta()));
    }
    Ok(())
}

/// Works out the merge of a file's outside change in which `side` wins every conflict.
pub(super) async fn prepare_resolve(
    base: Snapshot,
    io: &Io,
    path: ProjectPath,
    side: Side,
) -> Result<Prepared> {
    let Some(Unmerged { disk, .. }) = base.unmerged.get(&path) else {
        return Err(malformed("the file has no conflict", "There is nothing to resolve.")
            .in_file(path)
            .into());
    };
    let (saved, staged, mut next) = (base.saved_content(&path), base.content(&path), base.clone());
    let versions = Versions { base: saved.as_ref(), ours: staged.as_ref(), theirs: disk.as_ref() };
    // The entry starts from the merge that the other side wins, so undo gives that side's values and keeps the rest.
    let [chosen, other] = [side, side.other()].map(|side| merge_contents(&path, versions, side));
    let (chosen, other) = (chosen?, other?);
    next.unmerged.remove_mut(&path);
    next.tracked.insert_mut(path.clone(), Tracked { staged: staged.clone(), saved: disk.clone() });
    let file = Transition::new(&path, staged, chosen.content.clone(), chosen.patch);
    let mut entry = base.entry(format!("Resolve {}", path.name()), vec![file]);
    let prepared = stage(next, io, &base, entry.clone(), Validation::WarnOnly).await?;
    entry.files = vec![Transition::new(&path, other.content, chosen.content, None)];
    Ok(Prepared { effect: Effect::Record(entry), ..prepared })
}
