//! A world, a prefab or a model to the files of an export.

use super::losses::without_repeats;
use super::sources::Sources;
use super::{Converted, Files, Format, Scene, Settings, gltf, obj};
use crate::graph::Graph;
use crate::model::Model;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result, Severity};

/// Writes the world, prefab or model at `source` as glTF, GLB or OBJ. `name` is the export's own file name.
///
/// A model that is missing, damaged or not in `files` becomes an empty node, and an error beside the result.
pub fn write(
    graph: &Graph,
    source: &ProjectPath,
    files: &Files,
    name: &str,
    settings: Settings,
) -> Result<Converted> {
    let scene = graph.document(source).map(|_| Scene::resolve(graph, source)).transpose()?;
    write_resolved(Sources { graph, files }, source, scene, name, settings)
}

/// The same, given the scene of `source` if that is a document.
pub(super) fn write_resolved(
    sources: Sources<'_>,
    source: &ProjectPath,
    mut scene: Option<Scene>,
    name: &str,
    settings: Settings,
) -> Result<Converted> {
    let mut problems = scene.as_mut().map(|it| std::mem::take(&mut it.problems)).unwrap_or_default();
    let (limits, ours) = (sources.limits(), scene.is_some());
    let files = (|| match (scene, settings.format) {
        (_, Format::World) => {
            Err(Problem::error(Code::Unsupported, "a world is not an export", "Use `scene::read`."))
        }
        (Some(scene), Format::Obj) => {
            // Going by way of glTF gives both formats one reading of a scene.
            let settings = Settings::new(Format::Glb).record(false);
            let glb = gltf::write_scene(sources, source, scene, name, settings, &mut problems)?[0].to_bytes();
            obj::write(&Model::read(source, &glb, &sources, limits)?, name, limits, &mut problems)
        }
        (Some(scene), _) => gltf::write_scene(sources, source, scene, name, settings, &mut problems),
        (None, format) => {
            let mut model = sources.model(source)?;
            problems.append(&mut model.problems);
            match format {
                Format::Obj => obj::write(&model, name, limits, &mut problems),
                _ => gltf::repack(&model, name, settings, limits, &mut problems),
            }
        }
    })();
    let mut problems = without_repeats(problems);
    if settings.keep_going {
        problems.iter_mut().for_each(|it| it.severity = it.severity.min(Severity::Warning));
    }
    match files {
        Ok(files) => Ok(Converted { files, problems, ours, inputs: Vec::new() }),
        Err(problem) if problem.path.is_empty() => Err(Error::from(problem.in_file(source)).and(problems)),
        Err(problem) => Err(Error::from(problem).and(problems)),
    }
}
