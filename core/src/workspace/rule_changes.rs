//! Following the descriptor's providers and limits when they change under an open workspace.

use std::collections::BTreeSet;

use super::prepared::Prepared;
use super::revise::{Validation, finish_revision};
use super::revision::Delta;
use super::snapshot::{Snapshot, Tracked};
use crate::document::is_descriptor_name;
use crate::graph::{Graph, Root};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Result, has_errors};

/// The members of the descriptor that decide how other files are read.
fn rules(root: &Root) -> [Option<String>; 3] {
    let member = |key| Some(root.descriptor.as_ref()?.root().field(key)?.compact());
    ["providers", "limits", "ignore"].map(member)
}

/// The workspace under the rules that the descriptor has on disk, if `paths` take it in and those have changed. A
/// descriptor that is missing or has errors leaves the last good rules in force.
pub(super) async fn with_current_rules(
    snapshot: &Snapshot,
    io: &Io,
    paths: &[ProjectPath],
) -> Result<Option<Prepared>> {
    let covers = |path: &ProjectPath| path.is_root() || is_descriptor_name(path.as_str());
    if !paths.iter().any(covers) {
        return Ok(None);
    }
    let root = Root::open(io, snapshot.graph.root.location.folder.clone(), &snapshot.options).await?;
    if root.descriptor.is_none() || has_errors(&root.problems) || rules(&root) == rules(&snapshot.graph.root)
    {
        return Ok(None);
    }

    let graph = Graph::new(root, snapshot.graph.purpose);
    let mut next = Snapshot { graph, rule_changes: snapshot.rule_changes + 1, ..snapshot.clone() };
    (next.graph.roots, next.graph.staged) = (snapshot.graph.roots.clone(), snapshot.graph.staged.clone());
    let held: BTreeSet<_> = snapshot
        .graph
        .files()
        .chain(snapshot.tracked.keys())
        .filter(|path| snapshot.is_in_memory(path))
        .collect();
    let mut contents = Vec::new();
    for path in held {
        let staged = next.rescanned(path, snapshot.content(path));
        let is_document = staged.as_ref().is_some_and(|content| content.document().is_some());
        if snapshot.tracked.contains_key(path) || !is_document {
            let saved = next.rescanned(path, snapshot.saved_content(path));
            next.tracked.insert_mut(path.clone(), Tracked { staged: staged.clone(), saved });
        }
        contents.push((path.clone(), staged));
    }
    let mut update = next.graph.update(io, contents).await?;
    next.graph.staged = snapshot.graph.staged.clone();

    update.reached.retain(|path| !snapshot.graph.contains(path));
    let left = snapshot.graph.files().filter(|path| !next.graph.contains(path));
    let deltas = left.map(|path| (path.clone(), Delta::Removed)).collect();
    finish_revision(next, snapshot, &snapshot.graph, update, deltas, Validation::WarnOnly).map(Some)
}
