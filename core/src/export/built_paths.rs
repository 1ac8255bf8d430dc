//! The files that shipped code may load by a module's name, or by a path that it builds.

use std::collections::BTreeSet;

use crate::graph::mentions::{CodeLine, named_by_code};
use crate::graph::{Finder, Graph};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, first_of};

/// Returns the lines of code in `graph` that may name files which are neither in it nor `listed`.
///
/// A Godot project has no plan that could list them, so there they are added to the graph. With `skips_godot`, its code is not read.
pub(super) async fn follow_code(
    io: &Io,
    graph: &mut Graph,
    finder: &mut Finder,
    listed: &BTreeSet<ProjectPath>,
    skips_godot: bool,
) -> Result<Vec<CodeLine>, Problem> {
    let (mut open, mut unread) = (Vec::new(), Vec::from_iter(graph.files().cloned()));
    unread.retain(|file| !skips_godot || graph.godot_project(file).is_none());
    while !unread.is_empty() {
        let ships =
            |file: &ProjectPath| graph.contains(file) || listed.contains(file) || graph.root.is_draft(file);
        let lines = named_by_code(io, graph, &unread, &ships).await?;
        let (in_godot, others): (Vec<_>, Vec<_>) =
            lines.into_iter().partition(|line| graph.godot_project(&line.file).is_some());
        open.extend(others);
        let mut added = Vec::new();
        for lines in in_godot.chunk_by(|a, b| a.file == b.file) {
            added.extend(graph.add_implied(&lines[0].file, lines.iter().flat_map(|line| &line.targets)));
        }
        unread = graph.reach(io, finder, added).await?;
    }
    Ok(open)
}

/// Warns of each of `lines` that ships without a file that it may name.
pub(super) fn left_out(graph: &Graph, lines: Vec<CodeLine>) -> impl Iterator<Item = Problem> {
    lines.into_iter().filter(|line| graph.contains(&line.file)).filter_map(|line| {
        let missing = Vec::from_iter(line.targets.into_iter().filter(|file| !graph.contains(file)));
        let message = format!("this line may load {}, which the export leaves out", first_of(&missing)?);
        let hint = "List what the game needs in the `roots` of an export plan.";
        Some(Problem::warning(Code::NotCarried, message, hint).in_file(line.file).on(Some(line.position)))
    })
}
