//! The job that reads the files which a conversion needs.

use std::collections::BTreeSet;

use super::resolved::{Drawing, Scene};
use super::sources::Files;
use crate::graph::Graph;
use crate::job::{Io, Stage, Step};
use crate::limits::Limit;
use crate::model::media;
use crate::path::ProjectPath;
use crate::problem::{Problem, Result, Severity};

/// What [`fetch()`] read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fetched {
    /// Every file that could be read.
    pub files: Files,
    /// Why the others could not, and which images are cut short.
    pub problems: Vec<Problem>,
}

/// Reads the files that converting `source` needs, and no others. An editor then puts in any that it has not saved.
pub fn fetch(graph: Graph, source: ProjectPath) -> Step<Result<Fetched>> {
    Step::start(async move |io| {
        let wanted = match graph.document(&source) {
            Some(_) => wanted_by(&Scene::resolve(&graph, &source)?),
            None => BTreeSet::from([source]),
        };
        Ok(fetch_closure(&io, &graph, &wanted, Files::new()).await?)
    })
}

pub(super) fn wanted_by(scene: &Scene) -> BTreeSet<ProjectPath> {
    let drawn = scene.nodes.iter().flat_map(|node| &node.drawings).filter_map(|drawing| match drawing {
        Drawing::Model { path, .. } => Some(path),
        Drawing::Terrain { heightmap, .. } => heightmap.as_ref(),
        Drawing::Shape { .. } => None,
    });
    let textures = scene.materials.iter().flat_map(|material| material.textures.values());
    BTreeSet::from_iter(drawn.chain(textures)).into_iter().cloned().collect()
}

/// Adds `wanted` and all that they need to `files`.
pub(super) async fn fetch_closure(
    io: &Io,
    graph: &Graph,
    wanted: &BTreeSet<ProjectPath>,
    files: Files,
) -> Result<Fetched, Problem> {
    let keys: Vec<_> = graph.closure(wanted).into_iter().filter(|key| !files.contains_key(key)).collect();
    let paths = keys.iter().map(|key| graph.root.location.folder.at(key)).collect();

    let (mut fetched, mut reads) = (Fetched { files, problems: Vec::new() }, Vec::new());
    for (key, found) in keys.into_iter().zip(io.follow(paths).await) {
        let allowed =
            found.map_err(|failure| failure.problem("read the file", &key)).and_then(|(path, metadata)| {
                graph
                    .root
                    .rules
                    .limits
                    .allow(Limit::DecodedBytes, metadata.size, "bytes in one file")
                    .map_err(|problem| problem.in_file(&key))?;
                Ok((path, 0..metadata.size))
            });
        match allowed {
            Ok(read) => reads.push((key, read)),
            Err(problem) => fetched.problems.push(problem.as_a(Severity::Warning)),
        }
    }
    io.check_cancelled()?;
    io.report(Stage::Reading, 0, reads.len() as u64);
    let (keys, reads): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
    for (key, reply) in keys.into_iter().zip(io.read(reads).await) {
        match reply {
            Ok((bytes, _)) => {
                let damage = media::is_media_name(key.name()).then(|| media::problem_in(key.name(), &bytes));
                fetched
                    .problems
                    .extend(damage.flatten().map(|problem| problem.in_file(&key).as_a(Severity::Warning)));
                fetched.files.insert(key, bytes);
            }
            Err(failure) => {
                fetched.problems.push(failure.problem("read the file", &key).as_a(Severity::Warning))
            }
        }
    }
    Ok(fetched)
}
