//! A world, a prefab or a model to the files of an export, by way of one glTF document.

use std::collections::BTreeSet;

use super::format::{ConvertSettings, Converted, Format, OutputFile, Settings, sidecar, stem};
use super::gltf::{GameData, Uncarried, build_document};
use super::losses::without_repeats;
use super::resolved::Scene;
use super::sources::{Files, Sources};
use super::{obj, record};
use crate::cook::{self, Measured, Report};
use crate::gltf::{Document, List, passes, serialize};
use crate::graph::Graph;
use crate::job::{Io, MemoryHost, Step};
use crate::limits::Limits;
use crate::model::{Model, not_carried, or_in_file};
use crate::parallel;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result, Severity};
use crate::reference::Syntax;

/// Writes the world, prefab or model at `source` as glTF, GLB or OBJ. `name` is the export's own file name.
///
/// A model that is missing, damaged or not in `files` becomes an empty node, and an error beside the result.
pub fn write(
    graph: &Graph,
    source: &ProjectPath,
    files: &Files,
    name: &str,
    settings: impl Into<ConvertSettings>,
) -> Result<Converted> {
    let settings = settings.into();
    settings.check()?;
    let scene = graph.document(source).map(|_| Scene::resolve(graph, source)).transpose()?;
    let (graph, source, files, name) = (graph.clone(), source.clone(), files.clone(), name.to_owned());
    let job = Step::start(async move |io| {
        write_resolved(&io, Sources { graph: &graph, files: &files }, &source, scene, &name, &settings).await
    });
    job.run(&mut MemoryHost::default())
}

/// The same, given the scene of `source` if that is a document.
pub(super) async fn write_resolved(
    io: &Io,
    sources: Sources<'_>,
    source: &ProjectPath,
    mut scene: Option<Scene>,
    name: &str,
    settings: &ConvertSettings,
) -> Result<Converted> {
    let mut problems = scene.as_mut().map(|scene| std::mem::take(&mut scene.problems)).unwrap_or_default();
    let (ours, format) = (scene.is_some(), settings.output.format);
    let written = match &settings.cook {
        Some(cook) => cook_files(io, sources, (source, scene), (name, format), cook, &mut problems).await,
        None => write_files(sources, source, scene, name, settings, &mut problems).map_err(Error::from),
    };
    let mut problems = without_repeats(problems);
    if settings.output.keep_going {
        problems.iter_mut().for_each(|problem| problem.severity = problem.severity.min(Severity::Warning));
    }
    match written {
        Ok(converted) => Ok(Converted { problems, ours, ..converted }),
        Err(error) => {
            let mut causes = error.into_problems().into_iter().map(|problem| or_in_file(problem, source));
            let first = causes.next().expect("an error has a problem");
            Err(Error::from(first).and(Vec::from_iter(causes.chain(problems))))
        }
    }
}

fn write_files(
    sources: Sources<'_>,
    source: &ProjectPath,
    scene: Option<Scene>,
    name: &str,
    settings: &ConvertSettings,
    problems: &mut Vec<Problem>,
) -> Result<Converted, Problem> {
    let Settings { format, record, .. } = settings.output;
    if format.is_document() {
        return Err(Problem::error(Code::Unsupported, "a world is not an export", "Use `scene::read`."));
    }
    let is_scene = scene.is_some();
    let mut model = match scene {
        Some(scene) => {
            let uncarried =
                if record && format.keeps_scene() { Uncarried::Recorded } else { Uncarried::Dropped };
            let gltf = build_document(sources, source, scene, uncarried, problems)?;
            Model::new(source, gltf, Vec::new())
        }
        None => sources.model(source)?,
    };
    problems.append(&mut model.problems);
    if format == Format::Obj {
        if passes::is_compressed(&model.gltf) {
            model.validate_resources(sources.limits())?;
            let damaged = passes::decompress(&mut model.gltf, sources.limits())?;
            problems.extend(damaged.into_iter().map(|problem| problem.in_file(source)));
        }
        return Ok(converted(obj::write(&model, name, sources.limits(), problems)?, None));
    }
    // A scene's document is made valid and packed.
    if !is_scene {
        pack_model(&mut model, record, sources.limits(), problems)?;
    }
    let files = gltf_files(&mut model.gltf, name, format);
    let report = settings.reports.then(|| {
        let Measured { totals, parts } = cook::measure(&model.gltf);
        Report { before: totals, after: totals, parts }
    });
    parallel::discard(model);
    let mut converted = converted(files?, report);
    converted.report.iter_mut().for_each(|report| report.before = report.after);
    Ok(converted)
}

fn size_of_files(files: &[OutputFile]) -> u64 {
    files.iter().map(OutputFile::size).sum()
}

/// Returns a result that has no problems yet.
fn converted(files: Vec<OutputFile>, mut report: Option<Report>) -> Converted {
    report.iter_mut().for_each(|report| report.set_size(size_of_files(&files)));
    Converted { report, ..Converted::new(files, Vec::new(), false) }
}

/// Validates a model, and puts all its bytes in one buffer. No index moves.
fn pack_model(
    model: &mut Model,
    with_record: bool,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<(), Problem> {
    model.validate(limits)?;
    problems.extend(
        passes::pack_buffers(&mut model.gltf).into_iter().map(|problem| problem.in_file(&model.path)),
    );
    passes::embed_images(&mut model.gltf);
    if !with_record {
        passes::remove_extras(&mut model.gltf, &[List::Nodes, List::Scenes], record::KEY);
    }
    Ok(())
}

/// Returns the valid and packed document that has no record, and what a cook adds to it if it is a scene's.
///
/// A packaged model may lose its record, since the package has the documents that place it.
fn uncooked(
    sources: Sources<'_>,
    source: &ProjectPath,
    scene: Option<Scene>,
    keep_hidden: bool,
    purpose: cook::Purpose,
    problems: &mut Vec<Problem>,
) -> Result<(Document, Option<GameData>), Problem> {
    Ok(match scene {
        Some(scene) => {
            let game_data = GameData::new(sources.graph, source, &scene, keep_hidden)?;
            (build_document(sources, source, scene, Uncarried::Ignored, problems)?, Some(game_data))
        }
        None => {
            let mut model = sources.model(source)?;
            problems.append(&mut model.problems);
            if model.gltf.scene().and_then(record::of).is_some() {
                if purpose == cook::Purpose::Standalone {
                    let message = "it is the export of a world, and cooking it would lose the ids and components in its record";
                    let hint = "Cook the world itself, after converting this file back if it was edited. To cook only what it draws, first convert it with no record.";
                    return Err(Problem::error(Code::Unsupported, message, hint));
                }
                let message = "the record is left out, and with it the ids and components of the entities";
                problems
                    .push(not_carried(message, "Cook the world itself, which keeps them.").in_file(source));
            }
            pack_model(&mut model, false, sources.limits(), problems)?;
            (model.gltf, None)
        }
    })
}

/// Returns the world, prefab or model at `source` as the document that a package's cook starts from.
pub(crate) fn to_document(
    graph: &Graph,
    source: &ProjectPath,
    files: &Files,
    settings: &cook::Settings,
) -> Result<(Document, Vec<Problem>)> {
    let mut scene = graph.document(source).map(|_| Scene::resolve(graph, source)).transpose()?;
    let mut problems = scene.as_mut().map(|scene| std::mem::take(&mut scene.problems)).unwrap_or_default();
    let built = uncooked(
        Sources { graph, files },
        source,
        scene,
        settings.keep_hidden,
        cook::Purpose::Packaged,
        &mut problems,
    );
    let problems = without_repeats(problems);
    let (mut document, game_data) =
        built.map_err(|problem| Error::from(or_in_file(problem, source)).and(problems.clone()))?;
    game_data.into_iter().for_each(|game_data| game_data.add_to(&mut document));
    Ok((document, problems))
}

/// Returns the files that the extras of the cooked world or prefab at `source` name.
pub(crate) fn named_files(
    graph: &Graph,
    source: &ProjectPath,
    keep_hidden: bool,
) -> Result<BTreeSet<ProjectPath>> {
    Ok(GameData::new(graph, source, &Scene::resolve(graph, source)?, keep_hidden)?.files)
}

async fn cook_files(
    io: &Io,
    sources: Sources<'_>,
    (source, scene): (&ProjectPath, Option<Scene>),
    (name, format): (&str, Format),
    settings: &cook::Settings,
    problems: &mut Vec<Problem>,
) -> Result<Converted> {
    let (mut document, game_data) =
        uncooked(sources, source, scene, settings.keep_hidden, cook::Purpose::Standalone, problems)?;
    // What is too large for a GLB until it is cooked still has a size.
    let plain = gltf_files(&mut document.clone(), name, format);
    let uncooked_size =
        size_of_files(&plain.or_else(|_| gltf_files(&mut document.clone(), name, Format::Gltf))?);
    game_data.into_iter().for_each(|game_data| game_data.add_to(&mut document));
    let mut cooked = cook::cook(io, document, settings, sources.limits()).await?;
    problems.extend(cooked.problems.into_iter().map(|problem| or_in_file(problem, source)));
    let files = gltf_files(&mut cooked.document, name, format)?;
    cooked.report.before.bytes = uncooked_size;
    parallel::discard(cooked.document);
    Ok(Converted { cache: Some(cooked.counts), ..converted(files, Some(cooked.report)) })
}

fn gltf_files(document: &mut Document, name: &str, format: Format) -> Result<Vec<OutputFile>, Problem> {
    if format == Format::Glb {
        return Ok(vec![OutputFile { name: name.into(), parts: serialize::to_glb(document)? }]);
    }
    let (bin_name, folder) = (sidecar(name, stem(name), ".bin"), ProjectPath::root());
    let (json, bin) =
        serialize::to_gltf(document, &Syntax::Uri.format_path(&folder.child(&bin_name), &folder));
    let mut files = vec![OutputFile { name: name.into(), parts: json }];
    if !bin.is_empty() {
        files.push(OutputFile { name: bin_name, parts: bin });
    }
    Ok(files)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::{HostPath, Options, Purpose};

    const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl paint\nf 1 2 3\n";

    /// Writes a world of `entities` to `name`, and returns the text. They can use `a.obj` and the material `red`.
    fn export(entities: Value, name: &str) -> String {
        let red = json!({"format": "scenekeep.material", "version": 1, "id": "0f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11",
            "values": {"baseColor": [1, 0, 0], "roughness": 0.3}});
        let world = json!({"format": "scenekeep.world", "version": 1, "id": "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11",
            "resources": {"red": {"path": "red.material"}}, "entities": entities});
        let mut host = MemoryHost::from_iter([
            ("/game/a.world", world.to_string()),
            ("/game/red.material", red.to_string()),
            ("/game/a.obj", TRIANGLE.into()),
        ]);
        let graph = Graph::open(HostPath::new("/game/a.world"), Purpose::Edit, Options::default());
        let (graph, source) = (graph.run(&mut host).unwrap(), "a.world".parse().unwrap());
        let files = Files::from([("a.obj".parse().unwrap(), TRIANGLE.into())]);
        let settings = Settings::new(Format::of_file_name(name).unwrap()).record(false);
        let converted = write(&graph, &source, &files, name, settings).unwrap();
        assert!(converted.problems.iter().all(|problem| problem.code == Code::NotCarried), "{converted:?}");
        converted.files.iter().filter_map(|file| String::from_utf8(file.to_bytes().into()).ok()).collect()
    }

    /// Each of `expected` is a JSON Pointer into the glTF, and what is there.
    #[track_caller]
    fn check(entities: Value, expected: &[(&str, Value)]) {
        let text = export(entities, "a.gltf");
        let gltf: Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
        for (pointer, value) in expected {
            assert_eq!(gltf.pointer(pointer).unwrap_or(&Value::Null), value, "{pointer}");
        }
    }

    #[test]
    fn placements_have_their_own_nodes_and_share_the_mesh() {
        let components = json!({"mesh": {"asset": "a.obj"}});
        let nodes = json!([{"name": "one", "children": [2]}, {"name": "two", "children": [3]},
            {"name": "a", "mesh": 0}, {"name": "a", "mesh": 0}]);
        check(
            json!([{"id": "one", "components": components}, {"id": "two", "components": components}]),
            &[("/nodes", nodes), ("/meshes/1", Value::Null)],
        );
    }

    #[test]
    fn a_material_override_copies_the_mesh_and_shares_its_accessors() {
        check(
            json!([{"id": "own", "components": {"mesh": {"asset": "a.obj"}}},
                {"id": "red", "components": {"mesh": {"asset": "a.obj"}, "material": {"resource": "red"}}}]),
            &[
                ("/meshes/0/primitives/0/material", json!(0)),
                ("/meshes/1/primitives/0/material", json!(1)),
                ("/materials/1/pbrMetallicRoughness/baseColorFactor", json!([1.0, 0.0, 0.0, 1.0])),
                ("/accessors/3", Value::Null),
            ],
        );
    }

    #[test]
    fn a_light_is_brought_into_range_and_a_hidden_node_is_marked() {
        check(
            json!([{"id": "a", "visible": false, "components": {"light": {"type": "point", "color": [2, 1, 0]}}}]),
            &[
                (
                    "/extensions/KHR_lights_punctual/lights",
                    json!([{"type": "point", "color": [1.0, 0.5, 0.0], "intensity": 2.0}]),
                ),
                ("/nodes/0/extensions/KHR_node_visibility", json!({"visible": false})),
                ("/extensionsUsed", json!(["KHR_lights_punctual", "KHR_node_visibility"])),
            ],
        );
    }

    #[test]
    fn an_obj_is_in_world_space_and_has_the_worlds_material() {
        let entities = json!([{"id": "post", "components": {"transform": {"translation": [5, 0, 0]}}},
            {"id": "sign", "parent": "post", "components": {"mesh": {"asset": "a.obj"}, "material": {"resource": "red"}}}]);
        let text = export(entities, "a.obj");
        assert!(text.contains("o sign.a\nusemtl red\nv 5 0 0\nv 6 0 0\nv 5 1 0\n"), "{text}");
        assert!(text.contains("newmtl red\nKd 1 0 0\nd 1\nKe 0 0 0\nNs 490\n"), "{text}");
    }
}
