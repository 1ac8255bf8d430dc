//! Importing one file, as tasks.

mod held;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cost::{self, Cost, Costs};
use super::importers::Method;
use super::plan::Choice;
use super::{Imported, Importer, ModelImporter, Source, model, targets, texture};
use crate::cook::{self, Purpose, Target};
use crate::gltf::{Document, serialize};
use crate::hash::Digest;
use crate::limits::Limit;
use crate::model::or_in_file;
use crate::problem::{Code, Error, Problem, Result};
use crate::scene;
use crate::task::{Key, Output, Task};

/// It must go up whenever a model starts to be read or written in another way, since results are cached by it.
const MODEL_VERSION: u32 = 2;

/// Takes the results of a model's tasks, in order, and returns the model.
pub(super) type Finish = Box<dyn FnOnce(Vec<Result<Output>>) -> Result<Output> + Send>;
pub(super) type Prepared = Result<(Vec<Task>, Finish)>;

pub(super) enum Work {
    Task(Task),
    /// A model's passes, then a task for each of its textures, and then the rest. `key` is that of the whole.
    Cook {
        key: Option<Digest>,
        memory: u64,
        prepare: Box<dyn FnOnce() -> Prepared + Send>,
    },
}

/// About how much memory reading a model takes, or running an importer of which nothing is known.
pub(super) fn memory_for(source: &Source) -> u64 {
    (16 << 20) + 6 * source.size()
}

/// Returns the work of importing `source`. For a check, that is only to find what would stop a cook.
pub(super) fn plan(choice: &Choice, source: &Source, is_check: bool) -> Result<Work> {
    let is_scene = source.graph.as_ref().is_some_and(|graph| targets::is_scene(graph, source.path()));
    let work = match (&choice.method, &choice.cook) {
        (Method::Texture, Some(settings)) if is_check => {
            texture::task(source, Some(settings))?;
            Work::Task(Task { key: None, memory: 0, work: Box::new(|_| Ok(Output::default())) })
        }
        (Method::Texture, settings) => Work::Task(texture::task(source, settings.as_ref())?),
        (Method::Custom(importer), _) => {
            let key = importer
                .version()
                .map(|version| key_of(source, Key::new("importer", version).with(importer.name())));
            run_importer(importer.clone(), key, source.clone())
        }
        (Method::Model, None) => {
            run_importer(Arc::new(ModelImporter), Some(model_key(source)), source.clone())
        }
        (Method::Model, Some(_))
            if source.graph.as_ref().is_some_and(|graph| graph.document(source.path()).is_some()) =>
        {
            return Err(model::is_a_document().into());
        }
        (Method::Scene, _) if !is_scene => {
            let hint = "Narrow the rule's glob. A model takes the importer `model`.";
            return Err(Problem::error(Code::Unsupported, "this is not a world or a prefab", hint).into());
        }
        (Method::Model | Method::Scene, settings) => {
            let settings = settings.clone().unwrap_or(cook::Settings::new(Target::Plain));
            let (memory, source) = (memory_for(source), source.clone());
            if is_check {
                Work::Cook { key: None, memory, prepare: Box::new(move || try_reading(&source, &settings)) }
            } else if is_scene {
                let uncooked = Uncooked::of_scene(&source, settings)?;
                let key = uncooked.key(&source);
                Work::Cook {
                    key,
                    memory,
                    prepare: Box::new(move || uncooked.prepare(&source, Purpose::Standalone)),
                }
            } else {
                let settings = held::with_images(&source, settings);
                let key = Some(settings.key(model_key(&source)).finish());
                let prepare = move || Uncooked::read(&source, settings)?.prepare(&source, Purpose::Packaged);
                Work::Cook { key, memory, prepare: Box::new(prepare) }
            }
        }
    };
    Ok(work)
}

/// Returns what is stored for the result of a [`plan`], and the costs if it has measured them.
pub(super) fn finish(choice: &Choice, source: &Source, output: Output) -> Result<(Imported, Option<Costs>)> {
    let unreadable =
        || Problem::error(Code::Internal, "the result can't be read", "Pack again with no cache.");
    let Output { bytes, problems } = output.clone();
    let (imported, costs) = match (&choice.method, &choice.cook) {
        (Method::Texture, _) => (texture::imported(source, output), None),
        (Method::Custom(_), _) | (Method::Model, None) => {
            let (bytes, store) = cost::split(&bytes).ok_or_else(unreadable)?;
            (Imported { bytes, store, problems }, None)
        }
        (Method::Model | Method::Scene, _) => {
            let (bytes, costs) = cost::split(&bytes).ok_or_else(unreadable)?;
            (Imported { bytes, store: false, problems }, costs)
        }
    };
    source.limits.allow(Limit::DecodedBytes, imported.bytes.len() as u64, "bytes made from one file")?;
    Ok((imported, costs))
}

/// Measures a model as it is in the project.
pub(super) fn measure(source: &Source) -> Option<Cost> {
    read(source, &cook::Settings::new(Target::Plain)).ok().map(|(document, _)| Cost::of_model(&document))
}

/// Adds all that an importer can learn from `source`.
fn key_of(source: &Source, key: Key) -> Key {
    let files = source.files().iter();
    files.fold(with_context(source, key), |key, (path, bytes)| key.with(path.as_str()).with(bytes))
}

/// Adds all of that but the files.
fn with_context(source: &Source, key: Key) -> Key {
    let key = key.with(source.path().as_str()).with(source.options().compact());
    Limit::ALL.iter().fold(key, |key, limit| key.with(source.limits.get(*limit).to_le_bytes()))
}

/// Our own importer also asks the graph what each name stands for, and does without some readers in some builds.
fn model_key(source: &Source) -> Key {
    let nodes = source.files().keys().filter_map(|path| Some((path, source.graph.as_ref()?.node(path)?)));
    let links = nodes.flat_map(|(path, node)| {
        node.links.iter().map(move |(reference, link)| (path, &reference.name, &link.target, &link.problem))
    });
    let links = serde_json::to_vec(&Vec::from_iter(links)).expect("it is plain data");
    let features = [cfg!(feature = "fbx"), cfg!(feature = "jpeg")].map(u8::from);
    key_of(source, Key::new("model", MODEL_VERSION).with(features).with(links))
}

fn run_importer(importer: Arc<dyn Importer>, key: Option<Key>, source: Source) -> Work {
    Work::Task(Task {
        key: key.map(Key::finish),
        memory: memory_for(&source),
        work: Box::new(move |_| {
            let Imported { bytes, store, problems } = importer.import(&source)?;
            Ok(Output { bytes: cost::append(vec![bytes], &store), problems: Error::unless_clean(problems)? })
        }),
    })
}

fn read(source: &Source, settings: &cook::Settings) -> Result<(Document, Vec<Problem>)> {
    let (document, problems) = scene::to_document(source.project(), source.path(), source.files(), settings)?;
    Ok((document, Error::unless_clean(problems)?))
}

fn try_reading(source: &Source, settings: &cook::Settings) -> Prepared {
    let (_, problems) = read(source, settings)?;
    let output = Output { bytes: cost::append(vec![source.bytes().clone()], &None::<Costs>), problems };
    Ok((Vec::new(), Box::new(|_| Ok(output))))
}

/// All that a cook starts from.
struct Uncooked {
    document: Document,
    settings: cook::Settings,
    cost: Cost,
    problems: Vec<Problem>,
}

impl Uncooked {
    fn read(source: &Source, settings: cook::Settings) -> Result<Self> {
        let (document, problems) = read(source, &settings)?;
        Ok(Self { cost: Cost::of_model(&document), document, settings, problems })
    }

    fn of_scene(source: &Source, settings: cook::Settings) -> Result<Self> {
        let mut scene = Self::read(source, held::with_images(source, settings))?;
        if let Some(reduced) = held::with_reduced_models(source, &mut scene.settings, &mut scene.problems)? {
            let (document, problems) = read(&reduced, &scene.settings)?;
            let problems = BTreeSet::from_iter(scene.problems.drain(..).chain(problems));
            (scene.document, scene.problems) = (document, problems.into_iter().collect());
        }
        Ok(scene)
    }

    /// A scene is made of many documents and of what providers find in them, so its key holds what came of those.
    /// One that is too large for a GLB has none.
    fn key(&self, source: &Source) -> Option<Digest> {
        let pieces = serialize::to_glb(&mut self.document.clone()).ok()?;
        let rest = serde_json::to_vec(&(&self.cost, &self.problems)).expect("it is plain data");
        let key = with_context(source, Key::new("scene", MODEL_VERSION)).with(rest);
        Some(pieces.iter().fold(self.settings.key(key), |key, piece| key.with(piece)).finish())
    }

    fn prepare(self, source: &Source, purpose: Purpose) -> Prepared {
        let Self { document, mut settings, cost: before, mut problems } = self;
        held::drop_unknown_clips(&mut settings, &document);
        let (prepared, tasks) = cook::prepare(document, &settings, purpose, source.limits())?;
        let path = source.path().clone();
        let finish = move |outputs| {
            let (mut document, _, warnings) = prepared.finish(outputs)?;
            problems.extend(warnings.into_iter().map(|problem| or_in_file(problem, &path)));
            let costs = [before, Cost::of_model(&document)];
            let bytes = cost::append(serialize::to_glb(&mut document)?, &costs);
            Ok(Output { bytes, problems: Error::unless_clean(problems)? })
        };
        Ok((tasks, Box::new(finish)))
    }
}
