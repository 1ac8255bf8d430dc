//! Works out what an undo or a redo produces.

use super::deletions::check_deletions;
use super::edit::track;
use super::history::{Direction, Entry};
use super::prepared::{Effect, Prepared};
use super::revise::{Validation, stage};
use super::snapshot::Snapshot;
use super::transition::Transition;
use crate::job::Io;
use crate::merge::{Side, Versions, merge_contents};
use crate::problem::{Code, Problem, Result, Severity};

pub(super) async fn prepare_replay(
    snapshot: Snapshot,
    io: &Io,
    entry: &Entry,
    direction: Direction,
) -> Result<Prepared> {
    let mut entry = if direction == Direction::Undo { entry.clone().reversed() } else { entry.clone() };
    let (mut next, mut warnings) = (snapshot.clone(), Vec::new());
    let is_stale = std::mem::replace(&mut entry.rule_changes, snapshot.rule_changes) != snapshot.rule_changes;
    for file in &mut entry.files {
        if is_stale {
            file.before = snapshot.rescanned(&file.path, file.before.take());
            file.after = snapshot.rescanned(&file.path, file.after.take());
        }
        track(&mut next, io, &file.path, true).await.map_err(|problem| problem.in_file(&file.path))?;
        let now = next.content(&file.path);
        if !crate::graph::same(now.as_ref(), file.before.as_ref()) {
            // Another program's change has come in since. Only this entry's part is taken back.
            let versions =
                Versions { base: file.before.as_ref(), ours: now.as_ref(), theirs: file.after.as_ref() };
            let merged = merge_contents(&file.path, versions, Side::Theirs)?;
            warnings.extend(merged.conflicts.iter().map(|conflict| {
                let message = format!("this replaces a later change to {}", conflict.subject());
                let hint = "To have that change again, step the other way in the history.";
                Problem::new(Severity::Warning, Code::Conflict, message, hint)
                    .in_file(&file.path)
                    .at(&conflict.pointer)
            }));
            *file = Transition::new(&file.path, now, merged.content, merged.patch);
        }
    }
    let mut prepared = stage(next, io, &snapshot, entry, Validation::WarnOnly).await?;
    if let Effect::Record(entry) = prepared.effect {
        prepared.effect = Effect::Replay(direction, entry);
    }
    prepared.is_exclusive = true;
    prepared.revised.problems.extend(warnings);
    check_deletions(prepared, io).await
}
