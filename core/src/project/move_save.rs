//! The changes to files that carry out a move or a fix.

use std::collections::BTreeMap;

use super::lists::{dropped, relisted};
use crate::graph::mentions::ThirdParty;
use crate::graph::{Graph, Node, Places};
use crate::hash::Digest;
use crate::job::{Io, Part};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::save::{FileChange, SavePlan, conflict};
use crate::workspace::ProjectScan;

/// A file's digest as it is, and its new content.
pub(super) type Contents = BTreeMap<ProjectPath, (Digest, Vec<Part>)>;

/// Returns the content of each file in which a name changes. A name that can't change is added to `problems`.
pub(super) async fn new_contents(
    io: &Io,
    scan: &ProjectScan,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
    problems: &mut Vec<Problem>,
) -> Result<Contents, Problem> {
    let (graph, mut contents) = (&scan.graph, Contents::new());
    let descriptor = graph.root.descriptor.as_ref().map(|tree| (&graph.root.descriptor_path, tree));
    let lists: BTreeMap<_, _> =
        scan.plans.iter().map(|(path, plan)| (path, plan)).chain(descriptor).collect();
    let (whole, third_party) = (Default::default(), ThirdParty::find(io, graph).await);
    for path in graph.files() {
        problems.extend(graph.rebasing_problems(path, &whole, &places(path), places));
        let rewrite = third_party.sparing(graph, path, graph.rebasing(path, &whole, &places(path), places));
        if rewrite.is_empty() || lists.contains_key(path) {
            continue;
        }
        io.check_cancelled()?;
        let old = graph.stored_digest(io, path).await?;
        match graph.rewrite(io, path, &rewrite).await {
            Ok(content) => _ = contents.insert(path.clone(), (old, content)),
            Err(problem) if problem.code == Code::Unsupported => problems.push(problem),
            Err(problem) => return Err(problem),
        }
    }
    for (path, old) in lists {
        let new = graph.rebasing(path, &whole, &places(path), places).apply(old);
        let new = new
            .and_then(|new| relisted(&new, path, places, moves))
            .map_err(|problem| problem.in_file(path))?;
        problems.extend(dropped(old, &new, moves).into_iter().map(|problem| problem.in_file(path)));
        if !old.same_bytes(&new) {
            contents.insert(path.clone(), (old.digest(), vec![Part::Bytes(new.to_bytes().into())]));
        }
    }
    Ok(contents)
}

/// Returns the changes that move each file. One whose content changes too is created and deleted, and leaves `contents`.
pub(super) async fn file_moves(
    io: &Io,
    graph: &Graph,
    moves: &[(ProjectPath, ProjectPath)],
    contents: &mut Contents,
) -> Result<Vec<FileChange>, Problem> {
    let (mut changes, mut unchanged) = (Vec::new(), Vec::new());
    for (from, to) in moves.iter().cloned() {
        match contents.remove(&from) {
            Some((old, content)) => {
                changes.extend([
                    FileChange::Create { path: to, content },
                    FileChange::Delete { path: from, old },
                ]);
            }
            None => unchanged.push((from, to)),
        }
    }
    let files = unchanged.iter().map(|(from, _)| graph.root.folder().at(from)).collect();
    for ((from, to), found) in unchanged.into_iter().zip(io.cancellable(io.digest(files)).await?) {
        let found = found.map_err(|failure| failure.problem("read the file", &from))?;
        let read = graph.node(&from).and_then(|node| node.digest());
        let old = read.or(found.map(|summary| summary.digest)).ok_or_else(|| conflict(&from, true))?;
        changes.push(FileChange::Move { from, to, old });
    }
    Ok(changes)
}

/// Adds to `save` the changes that give files their new `contents` where they are.
///
/// A `NAME.bak` would be litter among scripts and an engine's files, and in a repository that was not set up to ignore it. So there only our
/// own documents get one, which `repair` looks for.
pub(super) fn replace_files(graph: &Graph, contents: Contents, save: &mut SavePlan) {
    for (path, (old, content)) in contents {
        let document = graph.document(&path);
        if document.is_some_and(|document| document.is_migrated()) {
            save.migrated.insert(path.clone());
        }
        let is_foreign = graph.root.descriptor().is_none()
            || graph.godot_folder(&path).is_some()
            || graph.node(&path).is_some_and(Node::is_unknown);
        if is_foreign && document.is_none_or(|document| document.kind().is_none() && !document.is_migrated())
        {
            save.backed_up_apart.insert(path.clone());
        }
        save.changes.push(FileChange::Replace { path, old, content });
    }
}
