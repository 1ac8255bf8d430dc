//! Finds the models and images that were moved since the export, by their checksums.
//!
//! A move also rewrites the names in a model. With the old names put back, it has its old checksum again.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::project::Project;
use crate::graph::{Graph, Purpose};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::scene::fetch::{fetch_closure, wanted_by};
use crate::scene::record::checksum;
use crate::scene::{Files, Scene};

/// The longest chain of names: an OBJ, its materials and their image.
const DEPTH: usize = 3;
/// How many folders a file is tried in, which bounds the time.
const MOST_FOLDERS: usize = 8;

#[derive(Default)]
pub(super) struct Moved {
    /// The files that were moved or rewritten, as they were and by the paths that they had.
    pub as_exported: Files,
    /// The same by the paths that they have now.
    pub current: Files,
}

impl Moved {
    /// Looks among the files that the destination draws now for those of `checksums` that `exported` does not reach.
    pub async fn find(
        io: &Io,
        project: &Project,
        exported: &Graph,
        checksums: &BTreeMap<ProjectPath, u64>,
    ) -> Result<Self, Problem> {
        let mut moved = Self::default();
        if checksums.keys().all(|path| exported.contains(path)) {
            return Ok(moved);
        }
        let file = project.root.location.folder.at(&project.destination);
        let graph = Graph::of_file(io, project.root.clone(), &file, Purpose::Edit).await?;
        let drawn =
            Scene::resolve(&graph, &project.destination).map(|scene| wanted_by(&scene)).unwrap_or_default();
        let files = fetch_closure(io, &graph, &drawn, Files::new()).await?.files;
        // The destination no longer draws a model that an earlier conversion replaced.
        let in_place = checksums.keys().filter(|path| exported.contains(path)).cloned().collect();
        let mut files = fetch_closure(io, exported, &in_place, files).await?.files;

        let mut lost = BTreeMap::<u64, Vec<&ProjectPath>>::new();
        let mut by_name = BTreeMap::<&str, BTreeSet<ProjectPath>>::new();
        for (path, sum) in checksums {
            if files.get(path).is_some_and(|bytes| u64::from(checksum(bytes)) == *sum) {
                files.remove(path);
            } else {
                lost.entry(*sum).or_default().push(path);
                by_name.entry(path.name()).or_default().insert(path.folder());
            }
        }
        let all_folders = BTreeSet::from_iter(by_name.values().flatten().cloned());
        let mut origins = BTreeMap::<ProjectPath, ProjectPath>::new();
        for _ in 0..DEPTH {
            files.retain(|path, bytes| {
                let folders = by_name.get(path.name()).unwrap_or(&all_folders).iter().take(MOST_FOLDERS);
                let graph = if graph.contains(path) { &graph } else { exported };
                let restored =
                    folders.filter_map(|folder| with_old_names(graph, path, bytes, folder, &origins));
                let mut versions = [bytes.clone()].into_iter().chain(restored);
                let found = versions.find_map(|bytes| Some((lost.remove(&checksum(&bytes).into())?, bytes)));
                let Some((old_paths, old_bytes)) = found else { return true };
                moved.as_exported.extend(old_paths.iter().map(|old| ((*old).clone(), old_bytes.clone())));
                moved.current.insert(path.clone(), old_bytes);
                origins.insert(path.clone(), old_paths[0].clone());
                false
            });
        }
        Ok(moved)
    }
}

/// Returns the file at `path` as it would be in `folder`, with each file that it names at its path in `origins`.
fn with_old_names(
    graph: &Graph,
    path: &ProjectPath,
    bytes: &Bytes,
    folder: &ProjectPath,
    origins: &BTreeMap<ProjectPath, ProjectPath>,
) -> Option<Bytes> {
    let rewrite = graph.renaming(path, |reference, link, _| {
        let target = link.target.as_ref()?;
        let origin = origins.get(target).or((*folder != path.folder()).then_some(target))?;
        Some(reference.syntax.format_path(origin, folder)).filter(|name| *name != reference.name)
    });
    if rewrite.0.is_empty() {
        return None;
    }
    Some(graph.splice(path, bytes.clone(), bytes.len() as u64, &rewrite).ok()?.1.into())
}
