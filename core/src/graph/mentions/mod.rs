//! The search for what only may name a file: prose, comments, bare names, paths that code builds, and unknown binary formats.
//!
//! None of these is a reference, so none is followed or rewritten. They keep a file off the unused list, and a move lists them.
//! A scan sees one file alone, but this search knows every name in the project, so it needs no grammar.

mod binary;
mod built_paths;
mod files;
mod git_ignore;
mod index;
mod search;
mod text;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub(crate) use files::{around_ignored, ignored_by_git, project_files};
use index::{Anchor, Holder};
use search::Query;
pub(crate) use search::{CodeLine, ThirdParty, named_by_code};

use super::{Graph, Places};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Position, Problem};

/// A place that may name a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Sighting {
    pub file: ProjectPath,
    /// The file that may be meant, or the first of several.
    pub target: ProjectPath,
    /// `None` in a binary file.
    pub position: Option<Position>,
    /// The line, cut short if it is long. In a binary file, the name as it is written.
    pub excerpt: String,
}

/// Returns those of `candidates` that another file may name.
pub(crate) async fn possibly_used(
    io: &Io,
    graph: &Graph,
    candidates: &[ProjectPath],
) -> Result<BTreeSet<ProjectPath>, Problem> {
    if candidates.is_empty() {
        return Ok(BTreeSet::new());
    }
    let candidates = BTreeSet::from_iter(candidates);
    let seeks = |target: &ProjectPath| candidates.contains(target);
    let query = Query { lists_lines: false, ..Query::seeking(&seeks) };
    Ok(search::run(io, graph, &query).await?.targets)
}

/// Returns each line that may be wrong once files are at their `places`, and each such name in a binary file. Names that `graph`
/// has resolved are left out.
pub(crate) async fn affected_by_move(
    io: &Io,
    graph: &Graph,
    places: Places<'_>,
) -> Result<Vec<Sighting>, Problem> {
    let matters = |holder: &Holder, target: &ProjectPath, anchor| {
        let (new_target, new_path) = (places(target), places(&holder.path));
        let leads_there = |old, new| target.relative_to(old) == new_target.relative_to(&new);
        match anchor {
            Anchor::Folder if new_path != holder.path => !leads_there(&holder.folder, new_path.folder()),
            _ if new_target == *target => false,
            Anchor::Any => new_target.name() != target.name(),
            Anchor::Top => !leads_there(&holder.top, places(&holder.top)),
            Anchor::Folder | Anchor::Unknown => !leads_there(&holder.folder, new_path.folder()),
        }
    };
    let query = Query { matters: &matters, reads_tooling: true, ..Query::seeking(&|_| true) };
    Ok(search::run(io, graph, &query).await?.sightings)
}

/// Returns the project's files that don't ship, but are named in those of `files` whose format is binary and unknown.
pub(crate) async fn in_binaries(
    io: &Io,
    graph: &Graph,
    files: &[ProjectPath],
    ships: &(dyn Fn(&ProjectPath) -> bool + Sync),
) -> Result<Vec<Sighting>, Problem> {
    let binaries = search::unknown_binaries(io, graph, files).await?;
    if binaries.is_empty() {
        return Ok(Vec::new());
    }
    let seeks = |target: &ProjectPath| !ships(target);
    let query = Query { holders: Some(&binaries), ..Query::seeking(&seeks) };
    Ok(search::run(io, graph, &query).await?.sightings)
}
