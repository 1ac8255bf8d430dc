//! Whether an export stands alone. It is asked of each staged folder before that is published.

use std::collections::BTreeSet;

use super::select::select;
use super::spec::ExportSpec;
use crate::graph::{Graph, MANIFEST_NAME, Purpose, Root};
use crate::job::Io;
use crate::json::Tree;
use crate::problem::{Code, Error, Problem, Result};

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
    let mut selection = select(io, &mut Graph::new(root, Purpose::Ship), &spec, None).await?;
    let listed: BTreeSet<_> = spec.files.iter().map(|pathspec| &*pathspec.text).collect();
    let hint = "Export again, or fetch the export again.";
    for path in selection.closure.iter().filter(|path| !listed.contains(path.as_str())) {
        let problem =
            Problem::error(Code::Corrupt, "the file is needed, but the manifest does not list it", hint);
        selection.problems.push(problem.in_file(path));
    }
    Ok(selection.problems)
}
