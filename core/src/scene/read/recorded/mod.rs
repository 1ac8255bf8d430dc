//! The world that a glTF of ours was made from, with what has been changed in it since.
//!
//! The export is made again as the `baseline`. Both files get an `outline` of entities and parts, and the `reader` pairs
//! them up. Each difference becomes a patch of an `entity`, a file among the `new_files`, or a warning.

mod baseline;
mod drawing;
mod editor;
mod entity;
mod exported;
mod geometry;
mod glossy;
mod instances;
mod materials;
mod meshes;
mod motion;
mod moved;
mod names;
mod new_files;
mod only_mesh;
mod optics;
mod outline;
mod patch;
mod pose;
mod project;
mod reader;
mod reports;
mod surface;

use std::collections::{BTreeMap, BTreeSet};

pub(in crate::scene) use project::Project;

use self::baseline::Baseline;
use self::editor::Editor;
use self::exported::Exported;
use self::motion::Motion;
use self::new_files::NewFiles;
use self::outline::Outline;
use self::reader::{Reader, entity_of};
use super::export::{Export, with_entities};
use crate::document::{Header, Kind};
use crate::gltf::container::damaged_model;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonBuf, JsonRef, List};
use crate::hash::Entropy;
use crate::job::Io;
use crate::json::{Json, Tree, Value};
use crate::model::{Model, not_carried};
use crate::problem::{Code, Problem, Result, Severity};
use crate::scene::OutputFile;
use crate::scene::record::{self, NodeRecord, SceneRecord, has_component};

pub(super) struct World {
    pub tree: Tree,
    pub export: Export,
    /// The models and images that it names and that are new.
    pub files: Vec<OutputFile>,
    pub problems: Vec<Problem>,
}

/// A [`World`] before its text is written.
struct Compared {
    entities: Vec<JsonBuf>,
    export: Export,
    files: Vec<OutputFile>,
    problems: Vec<Problem>,
}

/// A glTF whose scene has a record that can be read.
pub(super) struct Recorded<'a> {
    model: &'a Model,
    hierarchy: &'a Hierarchy,
    scene: SceneRecord<'a>,
    document: Value<'a>,
    editor: Editor,
    /// Of each node.
    records: Vec<Option<Json>>,
    /// Entities that an exporter left out with all of their kind, by id.
    restored: BTreeMap<String, NodeRecord<'a>>,
    export: Export,
    problems: Vec<Problem>,
}

fn records_of(gltf: &Document, mut unreadable: impl FnMut(usize)) -> Vec<Option<Json>> {
    gltf.items(List::Nodes)
        .enumerate()
        .map(|(at, node)| record::of(node)?.map_err(|_| unreadable(at)).ok())
        .collect()
}

impl<'a> Recorded<'a> {
    pub fn new(model: &'a Model, hierarchy: &'a Hierarchy, scene: Value<'a>) -> Result<Self, Problem> {
        let scene = SceneRecord::new(scene);
        if scene.version().is_some_and(|version| version > record::VERSION) {
            let message = "a later version of Scenekeep wrote its record";
            return Err(Problem::error(Code::NewerFormat, message, "Upgrade Scenekeep."));
        }
        let has_entities = |document: &Value<'_>| {
            Header::new(*document)
                .format()
                .and_then(|format| Kind::from_format(&format))
                .is_some_and(Kind::has_entities)
        };
        let (Some(document), Some(Ok(path))) =
            (scene.document().filter(has_entities), scene.path().map(|path| path.parse()))
        else {
            return Err(Problem::error(Code::Malformed, "it has no world or no path", ""));
        };
        let (editor, mut problems) = (Editor::of(&model.gltf), Vec::new());
        let records = records_of(&model.gltf, |at| {
            let problem = damaged_model(format!("the record of node {at} can't be read"));
            problems.push(problem.at(format!("/nodes/{at}")).in_file(&model.path));
        });
        let nodes = Vec::from_iter(model.gltf.items(List::Nodes));
        let present =
            Vec::from_iter(hierarchy.preorder(&hierarchy.roots, |_| true).into_iter().filter_map(|at| {
                let record = NodeRecord::new(records[at].as_ref()?.value());
                Some((nodes[at].text("name").unwrap_or_default().into_owned(), record))
            }));
        let indices = present.iter().filter_map(|(_, record)| record.index()).collect();
        // Our extension always exports lights and cameras.
        let restored = if editor.session.is_some() {
            BTreeMap::new()
        } else {
            restore(model, scene, &indices, &mut problems)
        };
        let spares = restored.iter().map(|(id, record)| (id.clone(), *record));
        let mut export = Export::new(scene, document, path, spares.chain(present))?;
        export.session = editor.session.clone();
        Ok(Self { model, hierarchy, scene, document, editor, records, restored, export, problems })
    }

    /// Reads the world, for a place in `project`. New ids come from `entropy`.
    pub async fn read(self, io: &Io, project: &Project, entropy: Entropy) -> Result<World> {
        let baseline = Baseline::make(io, project, &self.export, self.scene, &self.model.gltf).await?;
        let document = self.document;
        let Compared { entities, export, files, problems } = self.compare(&baseline, project, entropy)?;
        // It is several times as large as the text, so the two are not held at once.
        drop(baseline);
        Ok(World { tree: with_entities(document, entities)?, export, files, problems })
    }

    fn compare(self, baseline: &Baseline, project: &Project, entropy: Entropy) -> Result<Compared, Problem> {
        let Self { model, hierarchy, editor, records, restored, mut export, mut problems, .. } = self;
        let (old_hierarchy, old_records) = (Hierarchy::of(&baseline.gltf), records_of(&baseline.gltf, drop));
        let was = Exported::new(
            baseline,
            Outline::new(&baseline.gltf, &old_hierarchy, &old_records, false, |_| None),
        );
        let now =
            Outline::new(&model.gltf, hierarchy, &records, editor.is_foreign, |record| was.node(record));

        let limits = project.root.limits();
        let validated = model.validate_resources(limits);
        let is_readable = validated.is_ok();
        if editor.has_faulty_lights && model.gltf.count(List::Lights) > 0 {
            let message =
                "Blender 5.1.0 exports no light's colour and no sun's strength, so those stay as they were";
            let problem =
                not_carried(message, "To change them, use the Scenekeep extension or another Blender.");
            problems.push(problem.as_a(Severity::Note).in_file(&model.path));
        }
        let (fates, meshes, comparisons, losses) = Default::default();
        let mut reader = Reader {
            model,
            limits,
            editor,
            is_readable,
            was: &was,
            names: now.nodes.iter().filter_map(|node| node.text("name")).map(String::from).collect(),
            now,
            motion: Motion::of(&model.gltf),
            fates,
            restored,
            is_partial: false,
            lacks_mesh: false,
            meshes,
            comparisons,
            files: NewFiles::new(&model.gltf, &baseline.files, project.destination.folder()),
            losses,
            problems,
        };
        let entities = reader.entities(entropy);
        export.is_partly_compared = reader.is_partial || !is_readable;
        match validated {
            // Saving the entity without its mesh would make a passing failure last.
            Err(problem) if reader.lacks_mesh => return Err(problem),
            Err(problem) if model.gltf.count(List::Meshes) > 0 => reader.problems.push(problem),
            _ => {}
        }
        let Reader { files, mut losses, mut problems, .. } = reader;
        for name in
            patch::properties_patch(JsonRef::ABSENT, model.gltf.scene().unwrap_or(JsonRef::ABSENT)).keys()
        {
            losses.add(
                "the scene's custom properties are left out",
                "Put them in the document's `settings`.",
                name,
            );
        }
        problems.extend(losses.into_problems(&model.path));
        Ok(Compared { entities, export, files: files.into_files(), problems })
    }
}

/// Returns the lights, or the cameras, by id, if the file has none at all. `present` are the entities that it has.
fn restore<'a>(
    model: &Model,
    scene: SceneRecord<'a>,
    present: &BTreeSet<u64>,
    problems: &mut Vec<Problem>,
) -> BTreeMap<String, NodeRecord<'a>> {
    let mut restored = BTreeMap::new();
    let has_lights =
        model.gltf.items(List::Nodes).any(|node| node.extension("KHR_lights_punctual").is_some());
    let has_cameras = model.gltf.items(List::Nodes).any(|node| node.get("camera").is_some());
    for (kind, option, is_present) in
        [("light", "Punctual Lights", has_lights), ("camera", "Cameras", has_cameras)]
    {
        let spares = scene.spares().into_iter().flat_map(|spares| spares.iter());
        let all = Vec::from_iter(
            spares.filter(|record| !is_present && has_component(entity_of(*record).value(), kind)),
        );
        if !all.is_empty() {
            let message = format!(
                "the file has no {kind} at all, so the world keeps those that it had ({})",
                all.len()
            );
            let hint = format!("To change or delete them in Blender, export with {option} on.");
            problems.push(not_carried(message, hint).in_file(&model.path));
        }
        let gone =
            all.into_iter().filter(|record| record.index().is_some_and(|index| !present.contains(&index)));
        restored.extend(gone.map(|record| (entity_of(record).id().unwrap_or_default().into(), record)));
    }
    restored
}
