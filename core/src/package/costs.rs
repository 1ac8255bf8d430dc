//! What a build costs, file by file and level by level.

use std::collections::{BTreeMap, BTreeSet};

use super::description::kind_by_name;
use crate::cook::{Part, Report, Totals};
use crate::document::{Kind, MeshShape};
use crate::export::{ExportPlan, Manifest};
use crate::import::{Cost, Costs, Imports};
use crate::path::ProjectPath;
use crate::scene::{Drawing, ModelPart, Scene};

/// What each file adds, in the project and in the package.
pub(super) type Shares = BTreeMap<String, [Totals; 2]>;

/// Whether the file is a model or an image that ships by itself. A model's own images count with it.
pub(super) fn is_drawn(imports: &Imports, path: &ProjectPath) -> bool {
    kind_by_name(path) != "data" && !imports.is_left_out(path) && !imports.is_sidecar(path)
}

#[derive(Default)]
pub(super) struct Breakdown {
    /// The bytes and the GPU memory of each file.
    pub files: Shares,
    /// The draw calls and triangles of each world. The models that none places count as one more, which has no path.
    pub levels: BTreeMap<Option<ProjectPath>, Shares>,
    /// The models and images that could not be measured.
    pub unmeasured: Vec<ProjectPath>,
}

pub(super) fn sum(shares: &Shares) -> [Totals; 2] {
    let mut sums = [Totals::default(); 2];
    shares.values().for_each(|share| add(&mut sums, *share));
    sums
}

fn add(sums: &mut [Totals; 2], [before, after]: [Totals; 2]) {
    sums[0] += before;
    sums[1] += after;
}

/// Divides what a level's GLB costs among its parts, which are called as in `main.world#Tower`. The rest stays the file's.
fn itemize(path: &ProjectPath, [before, mut rest]: [Totals; 2], parts: &[Part]) -> Shares {
    let take = |rest: &mut u64, wanted: u64| {
        let taken = wanted.min(*rest);
        *rest -= taken;
        taken
    };
    let mut shares = Shares::new();
    for Part { name, totals, .. } in parts {
        let share = Totals {
            bytes: take(&mut rest.bytes, totals.bytes),
            draw_calls: take(&mut rest.draw_calls, totals.draw_calls),
            triangles: take(&mut rest.triangles, totals.triangles),
            gpu_memory: take(&mut rest.gpu_memory, totals.gpu_memory),
        };
        shares.entry(format!("{path}#{name}")).or_default()[1] += share;
    }
    shares.insert(path.to_string(), [before, rest]);
    shares
}

impl Breakdown {
    /// Without `costs`, only bytes are counted.
    pub fn new(
        plan: &ExportPlan,
        imports: &Imports,
        manifest: &Manifest,
        costs: Option<&BTreeMap<ProjectPath, Costs>>,
    ) -> Self {
        let mut breakdown = Self::default();
        let sources = plan.files.iter().map(|file| (0, &file.path, file.size));
        for (side, path, size) in sources.chain(manifest.files.iter().map(|file| (1, &file.path, file.size)))
        {
            let gpu_memory =
                costs.and_then(|costs| costs.get(path)).map_or(0, |costs| costs[side].totals.gpu_memory);
            breakdown.files.entry(path.to_string()).or_default()[side] =
                Totals { bytes: size, gpu_memory, ..Totals::default() };
        }
        let Some(costs) = costs else { return breakdown };
        for (path, [_, after]) in costs.iter().filter(|(path, _)| imports.is_scene(path)) {
            let whole = breakdown.files.remove(path.as_str()).unwrap_or_default();
            for (name, share) in itemize(path, whole, &after.parts) {
                add(breakdown.files.entry(name).or_default(), share);
            }
        }

        let whole = |costs: &Costs| costs.each_ref().map(|cost| cost.draws(ModelPart::Whole));
        let mut placed = BTreeSet::new();
        for path in manifest.files.iter().map(|file| &file.path) {
            if is_drawn(imports, path) && !costs.contains_key(path) {
                breakdown.unmeasured.push(path.clone());
            }
            if plan.graph.document(path).and_then(|document| document.kind()) != Some(Kind::World) {
                continue;
            }
            // A model that is in a level's GLB is placed too, even if it also ships by itself for the game's data.
            let one_by_one =
                Scene::resolve(&plan.graph, path).map(|scene| placements(&scene, costs, &mut placed));
            let shares = match costs.get(path) {
                Some(own) => itemize(path, whole(own), &own[1].parts),
                None => one_by_one.unwrap_or_default(),
            };
            placed.insert(path.clone());
            breakdown.levels.insert(Some(path.clone()), shares);
        }
        let rest = costs.iter().filter(|(path, _)| !placed.contains(*path));
        breakdown.levels.insert(None, rest.map(|(path, costs)| (path.to_string(), whole(costs))).collect());
        breakdown
    }

    pub fn report(&self) -> Report {
        let mut sides = sum(&self.files);
        for (side, level) in self.levels.values().flat_map(|shares| sum(shares).into_iter().enumerate()) {
            sides[side].draw_calls = sides[side].draw_calls.max(level.draw_calls);
            sides[side].triangles = sides[side].triangles.max(level.triangles);
        }
        Report { before: sides[0], after: sides[1], ..Report::default() }
    }
}

/// What a level draws if each placement that is shown is drawn by itself. The models that it places go into `placed`.
fn placements(
    scene: &Scene,
    costs: &BTreeMap<ProjectPath, Costs>,
    placed: &mut BTreeSet<ProjectPath>,
) -> Shares {
    let one_call = |triangles| Totals { draw_calls: 1, triangles, ..Totals::default() };
    let mut shares = Shares::new();
    for (node, drawing) in
        scene.nodes.iter().flat_map(|node| node.drawings.iter().map(move |drawing| (node, drawing)))
    {
        let (name, share) = match drawing {
            Drawing::Model { path, part, .. } => {
                placed.insert(path.clone());
                (path.as_str(), costs.get(path).map(|costs| costs.each_ref().map(|cost| cost.draws(*part))))
            }
            Drawing::Shape { shape, .. } => {
                let triangles = match shape {
                    MeshShape::Plane => 2,
                    MeshShape::Box => 12,
                    MeshShape::Sphere => 960,
                };
                (shape.as_str(), Some([one_call(triangles); 2]))
            }
            Drawing::Terrain { heightmap, .. } => {
                let size = heightmap
                    .as_ref()
                    .and_then(|path| costs.get(path))
                    .and_then(|[source, _]: &[Cost; 2]| source.size);
                let [across, down] =
                    <[u32; 2]>::from(size.unwrap_or_default()).map(|side| u64::from(side.max(2) - 1));
                (
                    heightmap.as_ref().map_or("terrain", ProjectPath::as_str),
                    Some([one_call(2 * across * down); 2]),
                )
            }
        };
        if let Some(share) = share.filter(|_| node.shown) {
            add(shares.entry(name.into()).or_default(), share);
        }
    }
    shares
}
