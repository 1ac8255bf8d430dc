//! Placing a model, any number of times, with its bytes stored once.

use rustc_hash::FxHashMap;

use super::builder::SceneBuilder;
use super::placement::{MaterialOverrides, Placement, SharedItems};
use super::prepared::PreparedModel;
use crate::gltf::List;
use crate::gltf::template::Template;
use crate::model::not_carried;
use crate::problem::{Code, Problem, Severity};
use crate::scene::resolved::ModelPart;

/// Places one model. [`plan`](Self::plan) every placement first, so that limits are checked before any memory is
/// spent, and then [`place`](Self::place) each.
pub(super) struct Instancer {
    model: PreparedModel,
    shared: SharedItems,
    plans: FxHashMap<ModelPart, Option<Plan>>,
    is_whole_model_placed: bool,
    /// Whether some placement has taken the animations' own names.
    are_names_taken: bool,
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

impl Instancer {
    pub fn new(model: PreparedModel) -> Self {
        let shared = SharedItems::new(&model.gltf);
        Self {
            model,
            shared,
            plans: FxHashMap::default(),
            is_whole_model_placed: false,
            are_names_taken: false,
        }
    }

    pub fn has_material(&self, name: &str) -> bool {
        self.model.gltf.items(List::Materials).any(|material| material.text("name").as_deref() == Some(name))
    }

    /// Returns `None` if the part can't be placed. Nothing of it is in the output yet.
    pub fn plan(&mut self, part: ModelPart, problems: &mut Vec<Problem>) -> Option<Plan> {
        self.plans.get(&part).copied().unwrap_or_else(|| {
            let plan = self.new_plan(part, problems);
            let plan = plan.map_err(|problem| problems.push(problem.in_file(&self.model.path))).ok();
            self.plans.insert(part, plan);
            plan
        })
    }

    fn new_plan(&self, part: ModelPart, problems: &mut Vec<Problem>) -> Result<Plan, Problem> {
        let PreparedModel { path, gltf, validated, templates, channels, roots, .. } = &self.model;
        let require = |list: List, index: usize| {
            let (key, count) = (list.key(), gltf.count(list));
            if index < count {
                return Ok(());
            }
            let message = format!("an entity draws item {index} of the model's `{key}`, which has {count}");
            Err(Problem::error(Code::Malformed, message, "Correct the index in its `mesh` component."))
        };
        let roots = match &part {
            ModelPart::Mesh(index) => {
                return require(List::Meshes, *index).map(|()| Plan { part, nodes: 0, bytes: 0 });
            }
            ModelPart::Node(index) => require(List::Nodes, *index).map(|()| std::slice::from_ref(index))?,
            ModelPart::Whole => roots,
        };
        if let Some(problem) = &validated.scene_graph_error {
            return Err(problem.clone());
        }
        let nodes = validated.hierarchy.preorder(roots, |_| true);
        let nodes: Vec<_> = nodes.into_iter().map(|node| &templates[List::Nodes as usize][node]).collect();
        let mut size: usize = nodes.iter().map(|node| node.size()).sum();
        if part == ModelPart::Whole {
            let motion =
                [List::Skins, List::Animations].into_iter().flat_map(|list| &templates[list as usize]);
            size += motion.chain(channels.iter().flatten()).map(Template::size).sum::<usize>();
        } else if nodes.iter().flat_map(|node| &node.holes).any(|hole| hole.list == List::Skins) {
            let message = "a skinned part needs its joints, so the whole model is placed";
            problems.push(not_carried(message, "Remove `node`.").as_a(Severity::Note).in_file(path));
            return self.new_plan(ModelPart::Whole, problems);
        }
        Ok(Plan { part, nodes: nodes.len() as u64, bytes: size as u64 })
    }

    /// Places a part for the entity `id`.
    pub fn place(
        &mut self,
        plan: Plan,
        overrides: MaterialOverrides,
        id: &str,
        output: &mut SceneBuilder,
    ) -> Placed {
        let (model, is_whole) = (&self.model, plan.part == ModelPart::Whole);
        let is_first = is_whole && !std::mem::replace(&mut self.is_whole_model_placed, true);
        if is_first {
            Placement::new(model, &mut self.shared, output, MaterialOverrides::default()).copy_shared();
        }
        let mut placement = Placement::new(model, &mut self.shared, output, overrides);
        let placed = match plan.part {
            ModelPart::Mesh(mesh) => Placed::Mesh(placement.index(List::Meshes, mesh)),
            ModelPart::Node(node) => Placed::Children(vec![placement.index(List::Nodes, node)]),
            ModelPart::Whole => {
                Placed::Children(model.roots.iter().map(|root| placement.index(List::Nodes, *root)).collect())
            }
        };
        placement.flush();
        let suffix = if self.are_names_taken { format!(" ({id})") } else { String::new() };
        for animation in 0..model.channels.len() {
            self.are_names_taken |= placement.copy_animation(animation, is_whole, &suffix);
        }
        if is_first {
            // The first model whose scene has extensions lends them to the output's.
            let scene = model.gltf.scene().filter(|scene| scene.get("extensions").is_some());
            let scene = scene.filter(|_| placement.output.scene.is_none());
            if let Some(scene) = scene {
                let scene = scene.without(&["name", "nodes", "extras"]);
                placement.output.scene = Some(placement.remap(scene.view(), List::Scenes));
            }
            let problem = model.left_behind(|node| placement.owns(List::Nodes, node), scene.is_some());
            placement.output.problems.extend(problem);
        }
        placement.flush();
        placed
    }
}
