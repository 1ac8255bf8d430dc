//! Whether an export stands alone. It is asked of each staged folder before that is published.

use std::collections::BTreeSet;

use super::select::select;
use super::spec::ExportSpec;
use crate::graph::{Graph, MANIFEST_NAME, Purpose, Root};
use crate::job::Io;
use crate::json::Tree;
use crate::maps;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result, Severity};

/// The manifest of the export at `root`.
pub(crate) fn stored_manifest(root: &Root) -> Result<Tree> {
    if let Some(manifest) = &root.manifest {
        return Ok(manifest.clone());
    }
    Error::unless_clean(
        root.problems.iter().filter(|problem| problem.path == MANIFEST_NAME).cloned().collect(),
    )?;
    let message = format!("the folder has no `{MANIFEST_NAME}`, so it is not an export");
    Err(Problem::error(Code::MissingFile, message, "Give the folder of an export.")
        .in_file(&root.location.folder)
        .into())
}

/// What is wrong with the graph of the export at `root`, by its manifest alone.
pub(crate) async fn standalone_problems(io: &Io, root: Root) -> Result<Vec<Problem>> {
    let spec = ExportSpec::of_manifest(&stored_manifest(&root)?)?;
    let mut graph = Graph::new(root, Purpose::Ship);
    let mut selection = select(io, &mut graph, &spec, None).await?;
    // The release that made the export may have copied a map unread, and such an export is whole all the same.
    for problem in selection.problems.iter_mut().filter(|problem| problem.is_error()) {
        let document = graph.document(&ProjectPath::root().child(&problem.path));
        if maps::has_map_suffix(&problem.path) || document.is_some_and(|map| maps::is_tiled(map.value())) {
            problem.severity = Severity::Warning;
        }
    }
    let listed: BTreeSet<_> = spec.files.iter().map(|pathspec| &*pathspec.text).collect();
    // A file that is only mentioned may be one that the game has written since, such as its settings.
    let needed: BTreeSet<_> =
        graph.nodes().flat_map(|(_, node)| node.loaded_with()).chain(graph.roots()).collect();
    let hint = "Export again, or fetch the export again.";
    for path in needed.into_iter().filter(|path| !listed.contains(path.as_str())) {
        let problem =
            Problem::error(Code::Corrupt, "the file is needed, but the manifest does not list it", hint);
        selection.problems.push(problem.in_file(path));
    }
    Ok(selection.problems)
}
