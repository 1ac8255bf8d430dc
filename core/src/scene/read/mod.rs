//! A glTF, an OBJ or an FBX to a world.

mod changes;
mod foreign;
mod rebase;
mod recorded;

use super::losses::without_repeats;
use super::sources::Sources;
use super::{Converted, Files, OutputFile, record};
use crate::document::{Header, Kind};
use crate::graph::Graph;
use crate::hash::Entropy;
use crate::json::Tree;
use crate::limits::Limit;
use crate::model::gltf::forest::Forest;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Result, Severity};

/// Reads the model at `source` as the world that would lie at `destination`.
///
/// One that we wrote becomes the world that it was made from, with any changes made to it since. Any other becomes a new
/// world, whose id comes from `entropy` and whose meshes refer to `source`. A document is only rebased.
pub fn read(
    graph: &Graph,
    source: &ProjectPath,
    files: &Files,
    destination: &ProjectPath,
    entropy: Entropy,
) -> Result<Converted> {
    Ok(read_as(
        Sources { graph, files },
        source,
        destination,
        &source.relative_to(&destination.folder()),
        entropy,
    )?
    .0)
}

/// The same, given how the world names `source`. It also says whether the world does.
pub(super) fn read_as(
    sources: Sources<'_>,
    source: &ProjectPath,
    destination: &ProjectPath,
    asset: &str,
    entropy: Entropy,
) -> Result<(Converted, bool), Problem> {
    let (providers, mut problems) = (sources.graph.root.providers(), Vec::new());
    let finished = |tree: Tree, problems: Vec<Problem>, ours| {
        let mut problems = without_repeats(problems);
        let is_world = Header::new(tree.root()).format().as_deref() == Some(Kind::World.format());
        if is_world && has_suffix(destination.name(), ".prefab") {
            let message = "the result is a world, though its name ends in `.prefab`";
            problems.push(
                Problem::warning(Code::Unsupported, message, "End the name in `.world`.")
                    .in_file(destination),
            );
        }
        problems.iter_mut().for_each(|it| it.severity = it.severity.min(Severity::Warning));
        Converted {
            files: vec![OutputFile::new(destination.name(), tree.root().canonical())],
            problems,
            ours,
            inputs: Vec::new(),
        }
    };
    if let Some(document) = sources.graph.document(source) {
        super::Scene::resolve(sources.graph, source).map_err(|it| it.into_problems().remove(0))?;
        let tree = rebase::rebased(document.tree().clone(), source, destination, providers, None)?;
        return Ok((finished(tree, problems, true), false));
    }

    let mut model = sources.model(source)?;
    let count = model.root().get("nodes").map_or(0, |it| it.len());
    sources
        .limits()
        .allow(Limit::Entities, count as u64, "nodes in one model")
        .map_err(|it| it.in_file(source))?;
    let mut forest = Forest::of(&model);
    let flaws: Vec<_> = model.lack.iter().cloned().chain(std::mem::take(&mut model.problems)).collect();
    problems.append(&mut forest.faults);
    let blame = |it: Problem| if it.path.is_empty() { it.in_file(source) } else { it };
    let recorded =
        model.scene().and_then(record::of).map(|record| recorded::read(&model, &forest, record?.value()));
    match recorded {
        Some(Ok(mut world)) => {
            problems.append(&mut world.problems);
            problems.extend(flaws.into_iter().filter(|_| world.names_model));
            if world.names_model {
                let message =
                    format!("the meshes that were added stay in `{asset}`, which the world now draws");
                let hint = "Keep that file, and export the world under another name from now on.";
                problems.push(crate::model::not_carried(message, hint).in_file(source));
            }
            let tree = rebase::rebased(world.tree, &world.path, destination, providers, Some(asset))
                .map_err(blame)?;
            return Ok((finished(tree, problems, true), world.names_model));
        }
        Some(Err(problem)) if problem.code == Code::NewerFormat => return Err(blame(problem)),
        Some(Err(problem)) => {
            let message =
                format!("its record is damaged, so it is read as somebody else's scene: {}", problem.message);
            problems
                .push(Problem::warning(Code::Malformed, message, "Export the world again.").in_file(source));
        }
        None if model.all("nodes").into_iter().any(|node| record::of(node).is_some()) => {
            let message =
                "its nodes have our record but its scene has none, so it is read as somebody else's";
            let hint =
                "In Blender, import with Import Scene Extras on, and export with Custom Properties on.";
            problems.push(crate::model::not_carried(message, hint).in_file(source));
        }
        None => {}
    }
    problems.extend(flaws);
    let tree =
        foreign::world(&model, &forest, asset, entropy, sources.limits(), &mut problems).map_err(blame)?;
    Ok((finished(tree, problems, false), true))
}
