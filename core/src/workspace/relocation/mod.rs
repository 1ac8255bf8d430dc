//! Changing where a document is kept.

mod aliases;
mod moves;
mod plan;

use super::alias::Alias;
use super::deletions::check_deletions;
use super::edit::transitions_for;
use super::prepared::Prepared;
use super::revise::{Validation, stage};
use super::snapshot::Snapshot;
use super::transition::Transition;
use crate::hash::Entropy;
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Result, finalize};
use aliases::{plan_consolidate, plan_embed, plan_extract};

pub(super) use aliases::{look_up_alias, plan_copy};
pub(super) use moves::plan_move;
pub(super) use plan::{Plan, rebased_tree};

/// One undoable transaction that rebases a document's names and updates the open documents that use it.
///
/// Unsaved edits go with the document. A file that is left behind stays as it is on disk.
///
/// ```
/// use scenekeep_core::ProjectPath;
/// use scenekeep_core::workspace::{Alias, Relocation};
///
/// let glow = Alias::new(ProjectPath::new("levels/main.world")?, "glow");
/// let extract = Relocation::Extract { alias: glow, destination: "materials/glow.material".parse()? };
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Relocation {
    /// Keeps a resource inside the document that names it. It is refused if the file has other aliases.
    Embed(Alias),
    /// Gives an embedded resource a new file.
    Extract { alias: Alias, destination: ProjectPath },
    /// Gives a document a new path. `remove_old` is refused if a closed file uses the old one: `project::move_path`
    /// updates those too.
    Move { document: ProjectPath, destination: ProjectPath, remove_old: bool },
    /// Replaces the document's other aliases of the same file with this one.
    Consolidate(Alias),
    /// Gives an alias an independent copy of its resource, with new ids: in a new file, or with `None` embedded.
    Copy { alias: Alias, destination: Option<ProjectPath>, entropy: Entropy },
}

pub(super) async fn prepare_relocation(
    snapshot: Snapshot,
    io: &Io,
    relocation: Relocation,
    label: Option<String>,
) -> Result<Prepared> {
    let mut plan = match &relocation {
        Relocation::Embed(alias) => plan_embed(&snapshot, alias),
        Relocation::Extract { alias, destination } => plan_extract(&snapshot, alias, destination),
        Relocation::Move { document, destination, remove_old } => {
            plan_move(&snapshot, document, destination, *remove_old, None)
        }
        Relocation::Consolidate(alias) => plan_consolidate(&snapshot, alias),
        Relocation::Copy { alias, destination, entropy } => {
            plan_copy(&snapshot, alias, destination.as_ref(), Some(*entropy))
        }
    }?;
    plan.label = label.unwrap_or(plan.label);
    prepare_plan(snapshot, io, plan).await
}

pub(super) async fn prepare_plan(snapshot: Snapshot, io: &Io, plan: Plan) -> Result<Prepared> {
    let (warnings, mut next) = (finalize(plan.problems, snapshot.strict)?, snapshot.clone());
    let mut entry = snapshot.entry(plan.label, transitions_for(&mut next, io, plan.changes).await?);
    if let Some(left) = plan.left.filter(|path| snapshot.is_dirty(path)) {
        entry.files.push(Transition::new(
            &left,
            snapshot.content(&left),
            snapshot.saved_content(&left),
            None,
        ));
    }
    entry.opened[1] = plan.opened.unwrap_or_else(|| snapshot.opened.clone());
    let mut prepared = stage(next, io, &snapshot, entry, Validation::Relocation(plan.sources)).await?;
    prepared.revised.problems.extend(warnings);
    check_deletions(Prepared { is_exclusive: true, ..prepared }, io).await
}
