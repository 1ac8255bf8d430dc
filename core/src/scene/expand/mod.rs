//! From a document to a [`Scene`]: instances expanded, and names resolved.

mod count;
mod drawings;
mod layered;
mod materials;

use std::cell::LazyCell;
use std::collections::{BTreeSet, VecDeque};

use glam::DMat4;
use rustc_hash::FxHashMap;

use self::layered::Layered;
use super::entities::entities_of;
use super::losses::without_repeats;
use super::sources::locate;
use super::summary::Summary;
use super::{Node, Scene};
use crate::document::{Entity, Header, Kind, check_version};
use crate::gltf::hierarchy::break_cycles;
use crate::graph::{Address, Graph};
use crate::json::Value;
use crate::limits::Limit;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};
use crate::reference::{Reference, Role};

/// The problems of a document that change what is drawn.
const DRAWING_CODES: &[Code] =
    &[Code::Malformed, Code::DuplicateId, Code::IdMismatch, Code::Cycle, Code::NewerFormat];

struct Expansion<'g> {
    pub graph: &'g Graph,
    pub scene: Scene,
    pub plain_materials: FxHashMap<Address, usize>,
    pub distinct_materials: FxHashMap<String, usize>,
    files: FxHashMap<ProjectPath, FxHashMap<String, Option<ProjectPath>>>,
    resources: FxHashMap<(Address, String, &'static str), Option<Address>>,
    /// The files whose documents were used.
    visited: BTreeSet<ProjectPath>,
    /// Loops that were cut. They are reported unless the graph has words for them.
    cycles: Vec<Problem>,
    /// For each loop of prefabs, a document and the prefab that it may not place.
    cuts: BTreeSet<(Address, Address)>,
}

/// Entities to add: the document's own, or those of one instance.
struct Batch {
    document: Address,
    instance: Option<usize>,
    /// Each patch with the ids that lead to its entity, those of the innermost instance first.
    overrides: Vec<(String, Layered)>,
}

impl Scene {
    /// Resolves the world or prefab at `path`. It fails only if that is no such document, or is past a limit.
    pub fn resolve(graph: &Graph, path: &ProjectPath) -> Result<Self> {
        let Some(document) =
            graph.document(path).filter(|found| found.kind().is_some_and(Kind::has_entities))
        else {
            let problem = Problem::error(
                Code::Unsupported,
                "this is not a world or a prefab",
                "Give a world, a prefab or a model.",
            );
            return Err(problem.in_file(path).into());
        };
        check_version(document.value())
            .map_err(|(at, problem)| document.tree().place(at).mark(problem).in_file(path))?;
        let (plain_materials, distinct_materials, files, resources, cycles, cuts) = Default::default();
        let scene = Self {
            nodes: Vec::new(),
            materials: Vec::new(),
            problems: Vec::new(),
            documents: BTreeSet::new(),
        };
        let visited = BTreeSet::from([path.clone()]);
        let mut expansion = Expansion {
            graph,
            scene,
            plain_materials,
            distinct_materials,
            files,
            resources,
            visited,
            cycles,
            cuts,
        };
        expansion.run(path.clone().into()).map_err(|problem| problem.in_file(path))?;

        let Expansion { mut scene, visited, cycles, .. } = expansion;
        let mut problems = graph.problems();
        let paths: BTreeSet<_> = visited.iter().map(ProjectPath::as_str).collect();
        problems.retain(|problem| DRAWING_CODES.contains(&problem.code) && paths.contains(&*problem.path));
        scene.documents = visited;
        if !problems.iter().any(|problem| problem.code == Code::Cycle) {
            problems.extend(cycles);
        }
        problems.append(&mut scene.problems);
        scene.problems = without_repeats(problems);
        scene.place_in_world();
        Ok(scene)
    }

    fn place_in_world(&mut self) {
        let (mut done, mut waiting) = (vec![false; self.nodes.len()], Vec::new());
        for start in 0..self.nodes.len() {
            waiting.extend(
                std::iter::successors(Some(start), |at| self.nodes[*at].parent).take_while(|at| !done[*at]),
            );
            while let Some(at) = waiting.pop() {
                let above = self.nodes[at].parent.map(|parent| {
                    (DMat4::from_cols_array(&self.nodes[parent].world), self.nodes[parent].shown)
                });
                let (node, (matrix, shown)) = (&mut self.nodes[at], above.unwrap_or((DMat4::IDENTITY, true)));
                node.world = (matrix * node.pose.to_matrix()).to_cols_array();
                node.shown &= shown;
                done[at] = true;
            }
        }
    }
}

impl Expansion<'_> {
    fn run(&mut self, document: Address) -> Result<(), Problem> {
        let count = self.count_entities(&document)?;
        self.graph.root.rules.limits.allow(Limit::Entities, count, "entities, with prefabs expanded,")?;
        self.scene.nodes.reserve(count as usize);
        let mut batches = VecDeque::from([Batch { document, instance: None, overrides: Vec::new() }]);
        while let Some(batch) = batches.pop_front() {
            self.add(&batch, &mut batches);
            let made = self.scene.nodes.len() as u64;
            if made > count {
                self.graph.root.rules.limits.allow(
                    Limit::Entities,
                    made,
                    "entities, with prefabs expanded,",
                )?;
            }
        }
        Ok(())
    }

    fn add(&mut self, batch: &Batch, batches: &mut VecDeque<Batch>) {
        let entities = self.graph.value(&batch.document).into_iter().flat_map(entities_of);
        let prefix = batch.instance.map_or(String::new(), |at| format!("{}/", self.scene.nodes[at].id));
        let mut by_entity = FxHashMap::<&str, Vec<_>>::default();
        for (ids, patch) in &batch.overrides {
            let (first, rest) =
                ids.split_once('/').map_or((&**ids, None), |(first, rest)| (first, Some(rest)));
            by_entity.entry(first).or_default().push((rest, patch));
        }
        let (start, mut ids) = (self.scene.nodes.len(), Vec::new());
        for (at, value) in entities.enumerate() {
            let id = Entity::new(value).id().unwrap_or_default();
            let patches = by_entity.get(&*id).map_or(&[][..], Vec::as_slice);
            let mut entity = Layered::new(&batch.document, value);
            patches.iter().filter(|(rest, _)| rest.is_none()).for_each(|(_, patch)| entity.apply(patch));
            let (summary, pose) = Summary::read(entity.merged.value());
            if let Some(document) = summary.prefab.then(|| self.prefab_of(&entity)).flatten() {
                let steps = ["components", "prefab", "overrides"];
                let own = entity.get(&steps).into_iter().flat_map(Value::members);
                let own = own.filter_map(|(ids, _)| {
                    Some((ids.to_string(), entity.part(&[&steps[..], &[&ids]].concat())?))
                });
                let outer =
                    patches.iter().filter_map(|(rest, patch)| Some(((*rest)?.to_owned(), (*patch).clone())));
                batches.push_back(Batch {
                    document,
                    instance: Some(start + at),
                    overrides: own.chain(outer).collect(),
                });
            }
            let (drawings, material) = self.drawings(&entity, summary);
            self.scene.nodes.push(Node {
                id: [&*prefix, &id].concat(),
                document: batch.document.clone(),
                parent: None,
                instance: batch.instance,
                pose,
                summary,
                world: [0.0; 16],
                shown: !summary.is_hidden,
                drawings,
                material,
                entity: entity.merged,
                overrides: entity.overrides,
            });
            ids.push(id);
        }

        let nodes = &mut self.scene.nodes[start..];
        // Of two entities with one id, the first is the parent.
        let places = LazyCell::new(|| FxHashMap::from_iter(ids.into_iter().zip(0..nodes.len()).rev()));
        let parent_of =
            |node: &Node| places.get(&node.entity().parent().filter(|id| !id.is_empty())?).copied();
        let mut parents: Vec<_> =
            nodes.iter().map(|node| node.summary.has_parent.then(|| parent_of(node)).flatten()).collect();
        drop(places);
        for at in break_cycles(&mut parents) {
            let problem = Problem::error(
                Code::Cycle,
                format!("`{}` is its own ancestor", nodes[at].id),
                "Remove one entity's `parent`.",
            );
            self.cycles.push(problem.in_file(&batch.document.path));
        }
        nodes
            .iter_mut()
            .zip(parents)
            .for_each(|(node, parent)| node.parent = parent.map(|at| start + at).or(batch.instance));
    }

    fn prefab_of(&mut self, entity: &Layered) -> Option<Address> {
        let (by, alias) = entity.name(&["components", "prefab", "resource"])?;
        self.resource(by, &alias, Kind::Prefab)
            .filter(|prefab| !self.cuts.contains(&(by.clone(), prefab.clone())))
    }

    pub fn report_cycle(&mut self, problem: Problem) {
        self.cycles.push(problem);
    }

    /// The file that a document names. If there is none, that is a problem of the given severity.
    pub fn file(&mut self, by: &Address, name: &str, severity: Severity) -> Option<ProjectPath> {
        if let Some(known) = self.files.get(&by.path).and_then(|names| names.get(name)) {
            return known.clone();
        }
        let found = locate(self.graph, &by.path, name, &mut self.scene.problems);
        let found = found.map_err(|problem| self.scene.problems.push(problem.as_a(severity))).ok();
        self.files.entry(by.path.clone()).or_default().insert(name.into(), found.clone());
        found
    }

    /// The document of this kind that an alias stands for.
    pub fn resource(&mut self, by: &Address, alias: &str, kind: Kind) -> Option<Address> {
        let key = (by.clone(), alias.to_owned(), kind.format());
        if let Some(known) = self.resources.get(&key) {
            return known.clone();
        }
        // An alias that is not there, or is of another kind, is among the problems of the document that uses it.
        let entry =
            self.graph.value(by).and_then(|document| Header::new(document).resources()?.get(alias)?.path());
        if let Some(name) = entry.filter(|name| !name.is_empty()) {
            let is_linked =
                |node: &crate::graph::Node| node.links.get(&Reference::new(&*name, Role::Document)).is_some();
            if self.graph.node(&by.path).is_some_and(is_linked) {
                let file = self.file(by, &name, Severity::Error);
                self.visited.extend(file);
            }
        }
        let fits = |document: Value<'_>| {
            Header::new(document).format().as_deref() == Some(kind.format())
                && check_version(document).is_ok()
        };
        let found =
            self.graph.resource(by, alias).filter(|address| self.graph.value(address).is_some_and(fits));
        self.resources.insert(key, found.clone());
        found
    }
}
