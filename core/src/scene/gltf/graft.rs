//! Placing a model, any number of times, with its bytes stored once.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::assembly::Assembly;
use super::copy::{Copy, Dress};
use super::stock::Stock;
use crate::json::quote;
use crate::model::gltf::links::{List, PerList};
use crate::model::gltf::{Fields, MESHOPT};
use crate::model::text::{add_member, push_comma, push_member};
use crate::model::{Model, not_carried};
use crate::problem::{Code, Problem, Severity};
use crate::scene::ModelPart;

/// A stretch of a buffer that no view crosses the ends of, and where it is in the output once that needs it.
pub(super) type Run = (Range<usize>, Option<u64>);

/// What all the placements of a model share in the output.
pub(super) struct Shared {
    /// The output's number for each item that has been copied.
    pub numbers: PerList<Vec<Option<usize>>>,
    /// The meshes that were given other materials.
    pub dressed: FxHashMap<(usize, Dress), usize>,
    /// For each buffer, in order.
    pub runs: Vec<Vec<Run>>,
}

pub(super) struct Graft {
    stock: Stock,
    shared: Shared,
    plans: FxHashMap<ModelPart, Option<Plan>>,
    is_all_copied: bool,
    /// Whether some placement has taken the animations' own names.
    is_animated: bool,
}

/// What placing a part takes.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    part: ModelPart,
    pub nodes: u64,
    /// About how much JSON each placement adds.
    pub bytes: u64,
}

/// What goes on the entity's node.
pub(super) enum Placed {
    Mesh(usize),
    Children(Vec<usize>),
}

fn runs(model: &Model) -> Vec<Vec<Run>> {
    let mut runs = vec![Vec::<Run>::new(); model.buffers.len()];
    for view in model.root().list("bufferViews") {
        for range in MESHOPT.iter().filter_map(|name| view.extension(name)).chain([view]) {
            let [buffer, start, length] =
                ["buffer", "byteOffset", "byteLength"].map(|key| range.index(key).unwrap_or(0));
            runs.get_mut(buffer)
                .into_iter()
                .for_each(|it| it.push((start..start.saturating_add(length), None)));
        }
    }
    for runs in &mut runs {
        runs.sort_unstable_by_key(|(range, _)| range.start);
        runs.dedup_by(|(next, _), (run, _)| {
            (next.start < run.end).then(|| run.end = run.end.max(next.end)).is_some()
        });
    }
    runs
}

impl Graft {
    pub fn new(stock: Stock) -> Self {
        let numbers = std::array::from_fn(|at| vec![None; stock.checked.templates[at].len()]);
        let shared = Shared { numbers, dressed: FxHashMap::default(), runs: runs(&stock.model) };
        Self { stock, shared, plans: FxHashMap::default(), is_all_copied: false, is_animated: false }
    }

    /// Whether the model has a material of this name.
    pub fn has_material(&self, name: &str) -> bool {
        self.stock.model.root().list("materials").any(|it| it.text("name").as_deref() == Some(name))
    }

    /// Whether a part can be placed. Nothing of it is in the output yet.
    pub fn plan(&mut self, part: ModelPart, problems: &mut Vec<Problem>) -> Option<Plan> {
        self.plans.get(&part).copied().unwrap_or_else(|| {
            let plan = self.new_plan(part, problems);
            let plan = plan.map_err(|it| problems.push(it.in_file(&self.stock.model.path))).ok();
            self.plans.insert(part, plan);
            plan
        })
    }

    fn new_plan(&self, part: ModelPart, problems: &mut Vec<Problem>) -> Result<Plan, Problem> {
        let Stock { model, checked, roots, extras, .. } = &self.stock;
        let exists = |list: List, index: usize| match checked.templates[list as usize].len() {
            length if index < length => Ok(()),
            length => Err(Problem::error(
                Code::Malformed,
                format!(
                    "an entity draws item {index} of the model's `{}`, which has {length}",
                    list.place().1
                ),
                "Correct the index in its `mesh` component.",
            )),
        };
        let tops = match &part {
            ModelPart::Mesh(index) => {
                return exists(List::Meshes, *index).map(|()| Plan { part, nodes: 0, bytes: 0 });
            }
            ModelPart::Node(index) => exists(List::Nodes, *index).map(|()| std::slice::from_ref(index))?,
            ModelPart::Whole => roots,
        };
        checked.flaw.clone().map_or(Ok(()), Err)?;
        let (nodes, templates) =
            (checked.forest.below(tops, |_| true), &checked.templates[List::Nodes as usize]);
        let is_skinned = |at: &usize| templates[*at].holes.iter().any(|hole| hole.list == List::Skins);
        if part != ModelPart::Whole && nodes.iter().any(is_skinned) {
            let problem = not_carried(
                "a skinned part needs its joints, so the whole model is placed",
                "Remove `node`.",
            );
            problems.push(problem.as_a(Severity::Note).in_file(&model.path));
            return self.new_plan(ModelPart::Whole, problems);
        }
        let motion =
            [List::Skins, List::Animations].into_iter().flat_map(|list| &checked.templates[list as usize]);
        let motion: usize = motion.chain(checked.channels.iter().flatten()).map(|it| it.size()).sum();
        let own: usize =
            nodes.iter().map(|at| templates[*at].size() + extras[*at].as_ref().map_or(0, String::len)).sum();
        Ok(Plan {
            part,
            nodes: nodes.len() as u64,
            bytes: (own + if part == ModelPart::Whole { motion } else { 0 }) as u64,
        })
    }

    /// Places a part for the entity `id`.
    pub fn place(&mut self, plan: Plan, dress: Dress, id: &str, assembly: &mut Assembly) -> Placed {
        let stock = &self.stock;
        let is_first = plan.part == ModelPart::Whole && !std::mem::replace(&mut self.is_all_copied, true);
        if is_first {
            Copy::new(stock, &mut self.shared, assembly, Dress::default()).all_shared();
        }
        let mut copy = Copy::new(stock, &mut self.shared, assembly, dress);
        let placed = match plan.part {
            ModelPart::Mesh(index) => Placed::Mesh(copy.number(List::Meshes, index)),
            ModelPart::Node(index) => Placed::Children(vec![copy.number(List::Nodes, index)]),
            ModelPart::Whole => {
                Placed::Children(stock.roots.iter().map(|at| copy.number(List::Nodes, *at)).collect())
            }
        };
        copy.finish();
        let suffix = if self.is_animated { format!(" ({id})") } else { String::new() };
        for index in 0..stock.checked.channels.len() {
            self.is_animated |= animate(stock, &mut copy, index, plan.part == ModelPart::Whole, &suffix);
        }
        if is_first {
            let scenes = stock.model.all("scenes");
            let shown = scenes.iter().position(|it| {
                it.get("extensions").is_some() && stock.model.scene().is_some_and(|shown| shown.is(*it))
            });
            let shown = shown.filter(|_| copy.assembly.scene_extensions.is_none());
            if let Some(at) = shown {
                copy.assembly.scene_extensions =
                    Some(copy.text(&stock.checked.templates[List::Scenes as usize][at]));
            }
            let problem = stock.leftovers(|at| copy.has(List::Nodes, at), shown.is_some());
            copy.assembly.problems.extend(problem);
        }
        copy.finish();
        placed
    }
}

/// Copies the channels of an animation that move what has been placed, and says whether there were any.
fn animate(stock: &Stock, copy: &mut Copy<'_>, index: usize, is_whole: bool, suffix: &str) -> bool {
    let mut channels = String::from("[");
    for channel in &stock.checked.channels[index] {
        let applies = |list, at| is_whole && list != List::Nodes || copy.has(list, at);
        if channel.holes.first().map_or(is_whole, |hole| applies(hole.list, hole.index)) {
            push_comma(&mut channels);
            channel.fill(&mut channels, |list, at| copy.number(list, at));
        }
    }
    if channels.len() == 1 {
        return false;
    }
    let mut text = copy.text(&stock.checked.templates[List::Animations as usize][index]);
    if let Some(name) = stock.model.item("animations", index).and_then(|it| it.text("name")) {
        add_member(&mut text, "name", &quote(&[&name, suffix].concat()));
    }
    text.pop();
    push_member(&mut text, "channels", &channels);
    copy.assembly.push(List::Animations, text + "]}");
    true
}
