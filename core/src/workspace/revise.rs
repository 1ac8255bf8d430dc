//! The last steps of every operation: staging its contents, numbering the revision, and validating it.

use std::sync::Arc;

use super::history::Entry;
use super::prepared::{Effect, Prepared};
use super::revision::{Delta, Revised, RevisedFile, Revision};
use super::snapshot::Snapshot;
use crate::graph::{Graph, Update};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Result, Severity, finalize};

/// Which new errors refuse a revision.
pub(super) enum Validation {
    Edit,
    /// All but those that came along with documents from these files.
    Relocation(Vec<ProjectPath>),
    /// None: it is a fact, or a state that the user has had before.
    WarnOnly,
}

/// Stages an entry whose files are tracked. `snapshot` is `base` and whatever was read to work the entry out.
pub(super) async fn stage(
    mut snapshot: Snapshot,
    io: &Io,
    base: &Snapshot,
    entry: Entry,
    validation: Validation,
) -> Result<Prepared> {
    let before = snapshot.graph.clone();
    if entry.opened[0] != entry.opened[1] {
        snapshot.opened = entry.opened[1].clone();
        snapshot.graph.roots = Arc::new([snapshot.opened.clone()].into());
    }
    for file in &entry.files {
        let Some(tracked) = snapshot.tracked.get_mut(&file.path) else { continue };
        tracked.staged = file.after.clone();
        // Undo often leads back to the very document that was read or saved.
        let [staged, saved] =
            [&tracked.staged, &tracked.saved].map(|content| Some(content.as_ref()?.document()?.value()));
        if staged.zip(saved).is_some_and(|(staged, saved)| staged.is(saved)) {
            snapshot.tracked.remove_mut(&file.path);
        }
    }
    let changes = entry.files.iter().map(|file| (file.path.clone(), file.after.clone()));
    let update = snapshot.graph.update(io, changes.collect()).await?;
    let deltas = entry.files.iter().map(|file| (file.path.clone(), file.delta())).collect();
    let mut prepared = finish_revision(snapshot, base, &before, update, deltas, validation)?;
    prepared.revised.label.clone_from(&entry.label);
    Ok(Prepared { effect: Effect::Record(entry), ..prepared })
}

/// Numbers and validates a revision whose graph is up to date.
pub(super) fn finish_revision(
    mut snapshot: Snapshot,
    base: &Snapshot,
    before: &Graph,
    update: Update,
    deltas: Vec<(ProjectPath, Delta)>,
    validation: Validation,
) -> Result<Prepared> {
    let (mut files, has_read) = (Vec::new(), before.file_count() != base.graph.file_count());
    for (path, delta) in deltas {
        let first = if delta == Delta::Added { Revision::NONE } else { Revision::FIRST };
        let revision = snapshot.revisions.get(&path).copied().unwrap_or(first).next();
        snapshot.revisions.insert_mut(path.clone(), revision);
        files.push(match delta {
            Delta::Removed => RevisedFile { path, revision: Revision::NONE, delta },
            _ if has_read && !base.graph.contains(&path) => {
                RevisedFile { path, revision, delta: Delta::Added }
            }
            _ => RevisedFile { path, revision, delta },
        });
    }
    let mut reached = update.reached.clone();
    if has_read {
        reached.extend(before.files().filter(|path| !base.graph.contains(path)).cloned());
    }
    files.iter().for_each(|file| _ = reached.remove(&file.path));
    files.extend(reached.into_iter().map(|path| RevisedFile {
        revision: snapshot.revision_of(&path),
        path,
        delta: Delta::Added,
    }));

    let sources = if let Validation::Relocation(sources) = &validation { &**sources } else { &[] };
    let mut problems = snapshot.graph.new_problems(before, update, sources);
    let is_lenient = matches!(validation, Validation::WarnOnly);
    if is_lenient {
        problems.iter_mut().for_each(|problem| problem.severity = problem.severity.min(Severity::Warning));
    }
    (snapshot.revision, snapshot.stamp) = (snapshot.revision.next(), Arc::default());
    let problems = finalize(problems, snapshot.strict && !is_lenient)?;
    let revised = Revised { revision: snapshot.revision, label: String::new(), files, problems };
    Ok(Prepared::unrecorded(base, snapshot, revised))
}
