//! A glTF, an OBJ or an FBX to a world.

mod edits;
mod export;
mod ids;
mod rebase;
mod recorded;
mod third_party;

pub(super) use export::Export;

use super::losses::without_repeats;
use super::sources::Sources;
use super::{Converted, Files, OutputFile, record};
use crate::document::{Header, Kind};
use crate::gltf::List;
use crate::gltf::hierarchy::Hierarchy;
use crate::graph::Graph;
use crate::hash::Entropy;
use crate::json::Tree;
use crate::limits::Limit;
use crate::model::{not_carried, or_in_file};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Result, Severity};
use crate::reference::Providers;

/// Reads the model at `source` as the world that would lie at `destination`.
///
/// One that we wrote becomes the world that it was made from, with any changes made to it since. Any other becomes a new
/// world whose meshes refer to `source`. New ids come from `entropy`. A document is only rebased.
///
/// It knows nothing of a document that is already there. To merge into one, use [`convert`](super::convert).
pub fn read(
    graph: &Graph,
    source: &ProjectPath,
    files: &Files,
    destination: &ProjectPath,
    entropy: Entropy,
) -> Result<Converted> {
    let asset = source.relative_to(&destination.folder());
    let world = read_world(Sources { graph, files }, source, asset, entropy)?;
    Ok(world.converted(destination, graph.root.providers())?)
}

/// What a world was read from.
pub(super) enum Provenance {
    /// One of our documents, which lies at this path from its root.
    Document(ProjectPath),
    /// A glTF that has our record.
    Export(Export),
    /// Any other model.
    ThirdParty,
}

/// A world that has been read, and has no place yet.
pub(super) struct ReadWorld {
    tree: Tree,
    /// How the world will name the model that it was read from.
    pub asset: String,
    /// Whether it does.
    pub names_model: bool,
    pub provenance: Provenance,
    pub problems: Vec<Problem>,
}

impl ReadWorld {
    pub fn is_ours(&self) -> bool {
        !matches!(self.provenance, Provenance::ThirdParty)
    }

    /// The world, laid out canonically, with its references starting from `destination`.
    pub fn placed_at(&self, destination: &ProjectPath, providers: &Providers) -> Result<String, Problem> {
        let from = match &self.provenance {
            Provenance::Document(path) | Provenance::Export(Export { path, .. }) => path,
            Provenance::ThirdParty => return Ok(self.tree.root().canonical()),
        };
        Ok(rebase::rebased(self.tree.clone(), from, destination, providers, &self.asset)?.root().canonical())
    }

    /// The problems of reading it, as warnings, and of saving it under the name `destination`.
    pub fn warnings(&self, destination: &ProjectPath) -> Vec<Problem> {
        let mut problems = without_repeats(self.problems.clone());
        let is_world = Header::new(self.tree.root()).format().as_deref() == Some(Kind::World.format());
        if is_world && has_suffix(destination.name(), ".prefab") {
            let message = "the result is a world, though its name ends in `.prefab`";
            problems.push(
                Problem::warning(Code::Unsupported, message, "End the name in `.world`.")
                    .in_file(destination),
            );
        }
        problems.iter_mut().for_each(|problem| problem.severity = problem.severity.min(Severity::Warning));
        problems
    }

    /// The world as a new file at `destination`.
    pub fn converted(&self, destination: &ProjectPath, providers: &Providers) -> Result<Converted, Problem> {
        let file = OutputFile::new(destination.name(), self.placed_at(destination, providers)?);
        Ok(Converted::new(vec![file], self.warnings(destination), self.is_ours()))
    }
}

/// Reads `source`, which the world will know as `asset`.
pub(super) fn read_world(
    sources: Sources<'_>,
    source: &ProjectPath,
    asset: String,
    entropy: Entropy,
) -> Result<ReadWorld, Problem> {
    let mut problems = Vec::new();
    if let Some(document) = sources.graph.document(source) {
        super::Scene::resolve(sources.graph, source).map_err(|error| error.into_problems().remove(0))?;
        let (tree, provenance) = (document.tree().clone(), Provenance::Document(source.clone()));
        return Ok(ReadWorld { tree, asset, names_model: false, provenance, problems });
    }

    let mut model = sources.model(source)?;
    let count = model.gltf.count(List::Nodes);
    sources
        .limits()
        .allow(Limit::Entities, count as u64, "nodes in one model")
        .map_err(|problem| problem.in_file(source))?;
    let hierarchy = Hierarchy::of(&model.gltf);
    let model_problems: Vec<_> =
        model.load_error.iter().cloned().chain(std::mem::take(&mut model.problems)).collect();
    problems.extend(hierarchy.problems.iter().map(|problem| problem.clone().in_file(source)));
    let in_source = |problem: Problem| or_in_file(problem, source);
    let recorded = model
        .gltf
        .scene()
        .and_then(record::of)
        .map(|record| recorded::read(&model, &hierarchy, record?.value(), entropy));
    match recorded {
        Some(Ok(recorded::World { tree, export, names_model, problems: mut losses })) => {
            problems.append(&mut losses);
            if names_model {
                problems.extend(model_problems);
                let message =
                    format!("the meshes that were added stay in `{asset}`, which the world now draws");
                let hint = "Keep that file, and export the world under another name from now on.";
                problems.push(not_carried(message, hint).in_file(source));
            }
            if let Some(node) = &export.mixed_node {
                let message =
                    format!("it mixes exports, and has the resources of only one: see the node `{node}`");
                let hint = "Keep each document in a Blender scene of its own.";
                problems.push(not_carried(message, hint).in_file(source));
            }
            return Ok(ReadWorld {
                tree,
                asset,
                names_model,
                provenance: Provenance::Export(export),
                problems,
            });
        }
        Some(Err(problem)) if problem.code == Code::NewerFormat => return Err(in_source(problem)),
        Some(Err(problem)) => {
            let message =
                format!("its record is damaged, so it is read as somebody else's scene: {}", problem.message);
            problems
                .push(Problem::warning(Code::Malformed, message, "Export the world again.").in_file(source));
        }
        None if model.gltf.items(List::Nodes).any(|node| record::of(node).is_some()) => {
            let message =
                "its nodes have our record but its scene has none, so it is read as somebody else's";
            let hint =
                "In Blender, import with Import Scene Extras on, and export with Custom Properties on.";
            problems.push(not_carried(message, hint).in_file(source));
        }
        None => {}
    }
    problems.extend(model_problems);
    let tree = third_party::world(&model, &hierarchy, &asset, entropy, sources.limits(), &mut problems)
        .map_err(in_source)?;
    Ok(ReadWorld { tree, asset, names_model: true, provenance: Provenance::ThirdParty, problems })
}
