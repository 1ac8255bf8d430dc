//! A glTF, an OBJ or an FBX to a world or a prefab.

mod export;
mod ids;
mod rebase;
mod recorded;
mod third_party;

pub(super) use export::Export;
pub(super) use recorded::Project;

use self::recorded::Recorded;
use super::losses::without_repeats;
use super::sources::Sources;
use super::{Converted, Files, Format, OutputFile, record};
use crate::document::{Header, Kind};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{JsonBuf, List};
use crate::graph::Graph;
use crate::hash::Entropy;
use crate::job::{Io, MemoryHost, Step};
use crate::json::Tree;
use crate::limits::Limit;
use crate::model::{not_carried, or_in_file};
use crate::path::{ProjectPath, has_suffix};
use crate::problem::{Code, Problem, Result, Severity};
use crate::reference::{Providers, ResourceId};

/// Reads the model at `source` as the world that would lie at `destination`, or as a prefab if that ends in `.prefab`.
///
/// One that we wrote becomes the world that it was made from, with any changes made to it since. To tell whether meshes
/// were edited, it needs the models and images that the world draws among `files`. Any other becomes a new world whose
/// meshes refer to `source`. New ids come from `entropy`. A document is only rebased.
///
/// It knows nothing of a document that is already there. To merge into one, use [`convert`](super::convert).
pub fn read(
    graph: &Graph,
    source: &ProjectPath,
    files: &Files,
    destination: &ProjectPath,
    entropy: Entropy,
) -> Result<Converted> {
    let mut host = MemoryHost::default();
    for (path, bytes) in files {
        host.insert(graph.root.location.folder.at(path).as_str(), bytes.clone());
    }
    let (graph, source, files) = (graph.clone(), source.clone(), files.clone());
    let project = Project { root: graph.root().clone(), destination: destination.clone() };
    let job = Step::start(async move |io| {
        let (sources, asset) =
            (Sources { graph: &graph, files: &files }, source.relative_to(&project.destination.folder()));
        let mut world = read_world(&io, sources, &source, asset, &project, entropy).await?;
        if Format::of_file_name(project.destination.name()) == Some(Format::Prefab) {
            world.make_prefab(&project.destination, entropy)?;
        }
        Ok(world.converted(&project.destination, graph.root.providers())?)
    });
    job.run(&mut host)
}

/// What a world was read from.
pub(super) enum Provenance {
    /// One of our documents, which lies at this path from its root.
    Document(ProjectPath),
    /// A glTF that has our record.
    Export(Export),
    /// Any other model, which the world draws by this name.
    ThirdParty(String),
}

/// A world that has been read, and has no place yet.
pub(super) struct ReadWorld {
    tree: Tree,
    /// The new models and images that go beside it.
    pub sidecars: Vec<OutputFile>,
    pub provenance: Provenance,
    pub problems: Vec<Problem>,
}

impl ReadWorld {
    pub fn is_ours(&self) -> bool {
        !matches!(self.provenance, Provenance::ThirdParty(_))
    }

    fn is_world(&self) -> bool {
        Header::new(self.tree.root()).format().as_deref() == Some(Kind::World.format())
    }

    /// Makes it a prefab, unless it is one. That is another document than the world, so it gets an id of its own.
    pub fn make_prefab(&mut self, destination: &ProjectPath, entropy: Entropy) -> Result<(), Problem> {
        if !self.is_world() {
            return Ok(());
        }
        let id = ResourceId::new(entropy).to_string();
        let mut prefab = JsonBuf::from(self.tree.root()).with("format", Kind::Prefab.format()).with("id", id);
        if prefab.remove("settings").is_some_and(|settings| !settings.view().is_empty()) {
            let message = "a prefab has no `settings`, so the world's are left out";
            self.problems
                .push(not_carried(message, "Put them in the world that places it.").in_file(destination));
        }
        self.tree = Tree::parse(prefab.to_text())?;
        Ok(())
    }

    /// The world, laid out canonically, with its references starting from `destination`.
    pub fn placed_at(&self, destination: &ProjectPath, providers: &Providers) -> Result<String, Problem> {
        let from = match &self.provenance {
            Provenance::Document(path) | Provenance::Export(Export { path, .. }) => path,
            Provenance::ThirdParty(_) => return Ok(self.tree.root().canonical()),
        };
        Ok(rebase::rebased(self.tree.clone(), from, destination, providers)?.root().canonical())
    }

    /// The problems of reading it, as warnings, and of saving it under the name `destination`.
    pub fn warnings(&self, destination: &ProjectPath) -> Vec<Problem> {
        let mut problems = without_repeats(self.problems.clone());
        if self.is_world() && has_suffix(destination.name(), ".prefab") {
            let message = "the result is a world, though its name ends in `.prefab`";
            let hint = "End the name in `.world`, or ask for a prefab.";
            problems.push(Problem::warning(Code::Unsupported, message, hint).in_file(destination));
        }
        problems.iter_mut().for_each(|problem| problem.severity = problem.severity.min(Severity::Warning));
        problems
    }

    /// The world as a new file at `destination`, and its sidecars.
    pub fn converted(&self, destination: &ProjectPath, providers: &Providers) -> Result<Converted, Problem> {
        let mut files = vec![OutputFile::new(destination.name(), self.placed_at(destination, providers)?)];
        files.extend_from_slice(&self.sidecars);
        Ok(Converted::new(files, self.warnings(destination), self.is_ours()))
    }
}

/// Reads `source` for a place in `project`, from where it is known as `asset`.
pub(super) async fn read_world(
    io: &Io,
    sources: Sources<'_>,
    source: &ProjectPath,
    asset: String,
    project: &Project,
    entropy: Entropy,
) -> Result<ReadWorld> {
    let mut problems = Vec::new();
    if let Some(document) = sources.graph.document(source) {
        super::Scene::resolve(sources.graph, source).map_err(|error| error.into_problems().remove(0))?;
        let (tree, provenance) = (document.tree().clone(), Provenance::Document(source.clone()));
        return Ok(ReadWorld { tree, sidecars: Vec::new(), provenance, problems });
    }

    let mut model = sources.model(source)?;
    let count = model.gltf.count(List::Nodes);
    sources
        .limits()
        .allow(Limit::Entities, count as u64, "nodes in one model")
        .map_err(|problem| problem.in_file(source))?;
    let hierarchy = Hierarchy::of(&model.gltf);
    let model_problems: Vec<_> =
        model.load_error.iter().cloned().chain(std::mem::take(&mut model.problems)).collect();
    problems.extend(hierarchy.problems.iter().map(|problem| problem.clone().in_file(source)));
    let in_source = |problem: Problem| or_in_file(problem, source);
    let record = model.gltf.scene().and_then(record::of);
    let recorded = record
        .as_ref()
        .map(|record| Recorded::new(&model, &hierarchy, record.as_ref().map_err(Clone::clone)?.value()));
    match recorded {
        Some(Ok(recorded)) => {
            let mut world = recorded.read(io, project, entropy).await?;
            problems.append(&mut world.problems);
            if !world.files.is_empty() {
                problems.extend(model_problems);
            }
            if let Some(node) = &world.export.mixed_node {
                let message =
                    format!("it mixes exports, and has the resources of only one: see the node `{node}`");
                let hint = "Keep each document in a Blender scene of its own.";
                problems.push(not_carried(message, hint).in_file(source));
            }
            let provenance = Provenance::Export(world.export);
            return Ok(ReadWorld { tree: world.tree, sidecars: world.files, provenance, problems });
        }
        Some(Err(problem)) if problem.code == Code::NewerFormat => return Err(in_source(problem).into()),
        Some(Err(problem)) => {
            let message =
                format!("its record is damaged, so it is read as somebody else's scene: {}", problem.message);
            problems
                .push(Problem::warning(Code::Malformed, message, "Export the world again.").in_file(source));
        }
        None if model.gltf.items(List::Nodes).any(|node| record::of(node).is_some()) => {
            let message =
                "its nodes have our record but its scene has none, so it is read as somebody else's";
            let hint =
                "In Blender, import with Import Scene Extras on, and export with Custom Properties on.";
            problems.push(not_carried(message, hint).in_file(source));
        }
        None => {}
    }
    problems.extend(model_problems);
    let tree = third_party::world(&model, &hierarchy, &asset, entropy, sources.limits(), &mut problems)
        .map_err(in_source)?;
    Ok(ReadWorld { tree, sidecars: Vec::new(), provenance: Provenance::ThirdParty(asset), problems })
}
