//! Brings the names in earlier versions of documents up to date with the moves that they have missed.

use std::collections::BTreeMap;

use bytes::Bytes;

use super::lists::relisted;
use crate::document::{Header, is_descriptor_name};
use crate::graph::{Body, Content, Graph, Purpose, Root};
use crate::job::Io;
use crate::json::{Pointer, Tree};
use crate::path::ProjectPath;
use crate::problem::Problem;

/// Rewrites the names in earlier versions of documents and models, as the `moves` that they have missed would have.
///
/// `documents` are keyed by the paths that they had then. So is the result, which holds those that change.
pub(crate) async fn rewrite_earlier_versions(
    io: &Io,
    mut root: Root,
    documents: &BTreeMap<ProjectPath, Bytes>,
    moves: &BTreeMap<ProjectPath, ProjectPath>,
) -> Result<BTreeMap<ProjectPath, Bytes>, Problem> {
    let trees: BTreeMap<_, _> =
        documents.iter().filter_map(|(path, bytes)| Some((path, Tree::parse(bytes.clone()).ok()?))).collect();
    let is_plan = |tree: &Tree| {
        let format = Header::new(tree.root()).format();
        matches!(format.as_deref(), Some("scenekeep.export" | "blitz3d.resource-export"))
    };
    trees.values().filter(|tree| is_plan(tree)).for_each(|plan| root.rules.apply_settings(plan.root()));

    // Each moved file is shown at its old path, so that names resolve as they did.
    let mut graph = Graph::new(root, Purpose::Edit);
    // Only documents have a `format`. Any other file may be code, or Godot's.
    let is_document = |path| trees.get(path).is_some_and(|tree| Header::new(tree.root()).format().is_some());
    if !documents.keys().all(is_document) {
        graph.reads_code = true;
        graph.assume_empty_godot_projects(io, &Vec::from_iter(documents.keys().chain(moves.keys()))).await;
    }
    let is_folder = |path: &ProjectPath| {
        moves.range(path.child("")..).next().is_some_and(|(next, _)| next.below(path).is_some())
    };
    let moved = moves.keys().filter(|path| !is_folder(path) && !documents.contains_key(*path));
    let mut bodies: Vec<_> = moved.map(|path| (path.clone(), Some(Body::Media { sniffed: true }))).collect();
    for (path, bytes) in documents {
        bodies.push((path.clone(), graph.body_of(path, Some(Content::Bytes(bytes.clone())))));
    }
    graph.replace(io, bodies, Default::default()).await?;

    let places = |path: &ProjectPath| moves.get(path).unwrap_or(path).clone();
    let pairs = Vec::from_iter(moves.clone());
    let mut rewritten = BTreeMap::new();
    for (path, bytes) in documents {
        let rewrite = graph.rebasing(path, &Pointer::root(), &places(path), &places);
        let spliced = || graph.splice(path, bytes.clone(), bytes.len() as u64, &rewrite).map(|(_, new)| new);
        let Some(old) = trees.get(path) else {
            if !rewrite.is_empty() {
                rewritten.insert(path.clone(), spliced()?.into());
            }
            continue;
        };
        let mut new = match graph.document(path) {
            _ if rewrite.is_empty() => old.clone(),
            Some(document) => rewrite.apply(document.tree())?,
            None => Tree::parse(spliced()?)?,
        };
        if is_plan(old) || path.folder().is_root() && is_descriptor_name(path.name()) {
            new = relisted(&new, path, &places, &pairs).map_err(|problem| problem.in_file(path))?;
        }
        if !old.same_bytes(&new) {
            rewritten.insert(path.clone(), new.to_bytes().into());
        }
    }
    Ok(rewritten)
}
