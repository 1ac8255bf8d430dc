//! Binary files in unknown formats that hold the names of other files.

use std::collections::BTreeSet;

use super::planned_file::PlannedFile;
use crate::graph::Graph;
use crate::graph::mentions::{Sighting, in_binaries};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};

/// Reports each such file that would ship without a file that it names.
pub(super) async fn undeclared_sidecars(
    io: &Io,
    graph: &Graph,
    closure: &BTreeSet<ProjectPath>,
    files: &[PlannedFile],
) -> Result<Vec<Problem>, Problem> {
    let unknown: Vec<_> = closure.iter().filter(|path| graph.known(path).is_unknown()).cloned().collect();
    let ships = |path: &ProjectPath| files.binary_search_by(|file| file.path.cmp(path)).is_ok();
    let mut sightings = in_binaries(io, graph, &unknown, &ships).await?;
    let mut reported = BTreeSet::new();
    sightings.retain(|Sighting { file, target, .. }| reported.insert((file.clone(), target.clone())));
    let problem = |Sighting { file, target, .. }| {
        let message = format!(
            "this file's format is unknown, and it holds the name of `{target}`, which the export leaves out"
        );
        // A Godot project has no plan in which to answer this.
        let (severity, hint) = match graph.godot_project(&file) {
            Some(_) => (
                Severity::Warning,
                "If the game needs that file, add it to an export preset's include filter.",
            ),
            None => (
                Severity::Error,
                "List what it needs under its path in the export plan's `dependencies`. An empty list means none.",
            ),
        };
        Problem::new(severity, Code::UndeclaredSidecars, message, hint).in_file(file)
    };
    Ok(sightings.into_iter().map(problem).collect())
}
