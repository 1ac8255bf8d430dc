//! The order of the passes. A cook has two halves, so that the textures of many models can be encoded side by side.

use std::sync::mpsc::{Receiver, channel};

use super::textures::TexturePlan;
use super::{Measured, Model, Report, Settings, Target, Totals, measure};
use crate::gltf::{Document, List};
use crate::job::Io;
use crate::limits::Limits;
use crate::problem::{Problem, Result};
use crate::task::{self, Counts, Monitor, Output, Task};

/// It must go up whenever a pass starts to make other bytes from the same input, since results are cached by it.
pub(super) const VERSION: u32 = 1;

/// What the cooked document will be used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A file of its own, which nothing else refers into.
    Standalone,
    /// A model in a package. Documents name its nodes, meshes and materials, so those keep their indices and names.
    Packaged,
}

type Pass = Box<dyn FnOnce(&mut Model) -> Result<(), Problem> + Send>;

/// Returns the passes that decide which images there are, and then those that can run while the images are encoded.
fn passes(settings: &Settings, purpose: Purpose) -> [Vec<Pass>; 2] {
    fn pass(run: impl FnOnce(&mut Model) -> &mut Model + Send + 'static) -> Option<Pass> {
        Some(Box::new(|model| {
            run(model);
            Ok(())
        }))
    }
    let (is_web, is_alone) = (settings.target == Target::Web, purpose == Purpose::Standalone);
    let keep_clips =
        |names: Vec<String>| -> Pass { Box::new(move |model| model.keep_clips(&names).map(drop)) };
    let first = vec![
        Some(Box::new(Model::decompress) as Pass),
        settings.clips.clone().map(keep_clips),
        pass(Model::strip_hidden).filter(|_| is_alone && !settings.keep_hidden),
        pass(Model::mark_hidden).filter(|_| is_alone),
        pass(Model::drop_rest_channels).filter(|_| is_alone),
        pass(Model::drop_redundant_keys),
        pass(Model::quantize_keys).filter(|_| is_web),
        pass(Model::share_keys),
        // Equal meshes must be one before they can be instanced.
        pass(Model::deduplicate),
        pass(Model::prune),
    ];
    let second = vec![
        pass(|model| model.instance().prune()).filter(|_| is_alone && is_web),
        pass(Model::weld),
        settings.simplify.and_then(|error| pass(move |model| model.simplify(error))),
        pass(move |model| model.quantize(is_web)),
        // Each piece has been rounded by its own size, and not by that of the whole.
        pass(Model::join).filter(|_| is_alone),
        pass(move |model| model.reorder(is_web)),
        pass(Model::prune),
        pass(Model::deduplicate),
    ];
    [first, second].map(|passes| passes.into_iter().flatten().collect())
}

/// A document that waits for its textures.
pub(crate) struct Prepared {
    model: Model,
    textures: TexturePlan,
    target: Target,
    before: Totals,
}

/// A document that is ready to be serialised.
pub(crate) struct Cooked {
    pub document: Document,
    pub report: Report,
    pub counts: Counts,
    pub problems: Vec<Problem>,
}

/// Cooks a valid and packed document as a file of its own. A cancel stops it at once, and no further pass starts.
pub(crate) async fn cook(
    io: &Io,
    document: Document,
    settings: &Settings,
    limits: &Limits,
) -> Result<Cooked> {
    settings.check()?;
    let ([first, second], limits) = (passes(settings, Purpose::Standalone), *limits);
    let (before, mut model) = task::background(io, move || {
        let model = Model::new(document, Purpose::Standalone, &limits);
        (model.totals(), model)
    })
    .await?;
    for pass in first {
        model = task::background(io, move || pass(&mut model).map(|()| model)).await??;
    }
    let (images, (mut textures, tasks)) =
        (model.document.count(List::Images), model.plan_textures(settings)?);
    let (task, result) = as_task(model, second);
    let mut finished = task::run_all(io, std::iter::once(task).chain(tasks).collect()).await?;
    finished.outputs.remove(0)?;
    let model = result.recv().expect("the task has succeeded");
    // An image may have been kept only by an extension of something that is gone by now.
    if model.document.count(List::Images) != images {
        let tasks;
        (textures, tasks) = model.plan_textures(settings)?;
        finished = task::run_all(io, tasks).await?;
    }
    let prepared = Prepared { model, textures, target: settings.target, before };
    let (document, report, mut problems) =
        task::background(io, || prepared.finish(finished.outputs)).await??;
    problems.extend(finished.note);
    Ok(Cooked { document, report, counts: finished.counts, problems })
}

/// Returns a task that runs `passes`, and where the model is once that has succeeded.
fn as_task(mut model: Model, passes: Vec<Pass>) -> (Task, Receiver<Model>) {
    let (sender, receiver) = channel();
    let work = move |monitor: &Monitor| {
        let share = 1.0 / passes.len() as f32;
        for pass in passes {
            pass(&mut model)?;
            monitor.advance(share)?;
        }
        _ = sender.send(model);
        Ok(Output::default())
    };
    (Task { key: None, memory: 0, work: Box::new(work) }, receiver)
}

/// Runs every pass but the textures', and returns the tasks that encode those. `document` is valid and packed.
pub(crate) fn prepare(
    document: Document,
    settings: &Settings,
    purpose: Purpose,
    limits: &Limits,
) -> Result<(Prepared, Vec<Task>)> {
    settings.check()?;
    let mut model = Model::new(document, purpose, limits);
    let before = model.totals();
    passes(settings, purpose).into_iter().flatten().try_for_each(|pass| pass(&mut model))?;
    let (textures, tasks) = model.plan_textures(settings)?;
    Ok((Prepared { model, textures, target: settings.target, before }, tasks))
}

impl Prepared {
    /// Takes the results of the tasks, in order, and returns the document, ready to be serialised.
    pub fn finish(self, outputs: Vec<Result<Output>>) -> Result<(Document, Report, Vec<Problem>)> {
        let Self { mut model, textures, target, before } = self;
        model.problems.extend(textures.apply(&mut model.document, outputs)?);
        if target == Target::Web { model.compress() } else { model.join_views() }.minify();
        let Measured { totals: after, parts } = measure(&model.document);
        Ok((model.document, Report { before, after, parts }, model.problems))
    }
}
