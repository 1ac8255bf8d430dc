//! The bytes that a conversion reads, and the job that fetches them.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::{Drawing, Scene};
use crate::graph::{Graph, Link};
use crate::job::{Io, Stage, Step};
use crate::limits::{Limit, Limits};
use crate::model::{Model, Sidecars};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};
use crate::reference::{Finding, Reference, Role};

/// The bytes of models, their sidecars and images, by their paths from the root.
pub type Files = BTreeMap<ProjectPath, Bytes>;

/// What [`fetch`] read.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Fetched {
    /// Every file that could be read.
    pub files: Files,
    /// Why the others could not.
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
    let paths = keys.iter().map(|key| graph.root.folder.at(key)).collect();

    let (mut fetched, mut reads) = (Fetched { files, problems: Vec::new() }, Vec::new());
    for (key, found) in keys.into_iter().zip(io.follow(paths).await) {
        let allowed =
            found.map_err(|failure| failure.problem("read the file", &key)).and_then(|(path, metadata)| {
                graph
                    .root
                    .limits
                    .allow(Limit::DecodedBytes, metadata.size, "bytes in one file")
                    .map_err(|it| it.in_file(&key))?;
                Ok((path, 0..metadata.size))
            });
        match allowed {
            Ok(read) => reads.push((key, read)),
            Err(problem) => fetched.problems.push(problem.as_a(Severity::Warning)),
        }
    }
    io.go_on()?;
    io.report(Stage::Reading, 0, reads.len() as u64);
    let (keys, reads): (Vec<_>, Vec<_>) = reads.into_iter().unzip();
    for (key, reply) in keys.into_iter().zip(io.read(reads).await) {
        match reply {
            Ok((bytes, _)) => _ = fetched.files.insert(key, bytes),
            Err(failure) => {
                fetched.problems.push(failure.problem("read the file", &key).as_a(Severity::Warning))
            }
        }
    }
    Ok(fetched)
}

fn link<'g>(graph: &'g Graph, by: &ProjectPath, name: &str) -> Option<&'g Link> {
    let named = graph.nodes.get(by)?.links.range(Reference::new(name, Role::File)..);
    named.take_while(|(reference, _)| reference.name == name).map(|(_, link)| link).next()
}

/// The file that `name` stands for in the file at `by`. Remarks on the name go into `problems`.
pub(super) fn locate(
    graph: &Graph,
    by: &ProjectPath,
    name: &str,
    problems: &mut Vec<Problem>,
) -> Result<ProjectPath, Problem> {
    let placed = |problem: Problem| {
        let names_it = |finding: &Finding| matches!(finding, Finding::Reference(it) if it.name == name);
        let place = graph.nodes.get(by).and_then(|node| node.places(names_it).into_iter().next());
        place.map(|(_, place)| place).unwrap_or_default().mark(problem).in_file(by)
    };
    let Link { target, problem, .. } = link(graph, by, name).cloned().unwrap_or_default();
    let Some(target) = target else {
        let unknown = || {
            Problem::error(
                Code::MissingFile,
                format!("`{name}` was not found"),
                "Restore the file, or correct its name.",
            )
        };
        return Err(placed(problem.unwrap_or_else(unknown)));
    };
    problems.extend(problem.map(|it| placed(it).as_a(Severity::Warning)));
    Ok(target)
}

#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub graph: &'a Graph,
    pub files: &'a Files,
}

impl Sources<'_> {
    pub fn limits(&self) -> &Limits {
        self.graph.root.limits()
    }

    pub fn bytes(&self, path: &ProjectPath) -> Result<Bytes, Problem> {
        self.files.get(path).cloned().ok_or_else(|| {
            let hint = "Make sure that it can be read, and is among the files given.";
            Problem::error(Code::MissingFile, format!("the bytes of `{path}` were not supplied"), hint)
                .in_file(path)
        })
    }

    pub fn model(&self, path: &ProjectPath) -> Result<Model, Problem> {
        Model::read(path, &self.bytes(path)?, self, self.limits())
    }
}

impl Sidecars for Sources<'_> {
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem> {
        let path = locate(self.graph, by, name, problems).or_else(|problem| {
            // The graph has not looked into a file whose suffix it does not know, but the caller may have.
            let as_written = by.folder().join(name).ok().filter(|_| link(self.graph, by, name).is_none());
            as_written.filter(|it| self.files.contains_key(it)).ok_or(problem)
        })?;
        Ok((path.clone(), self.bytes(&path)?))
    }
}
