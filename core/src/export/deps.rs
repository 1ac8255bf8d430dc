//! Questions about who needs what.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::Serialize;

use super::ExportPlan;
use crate::graph::{Finder, Graph, Options, Purpose, Root};
use crate::job::{Io, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result, Severity};
use crate::project::{Everything, Survey, adopt_plans, named, takers};
use crate::save::ReadLock;

/// What to ask of a source.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inquiry {
    /// Every file of its export, starting from those that it names itself.
    Tree,
    /// Every file and plan in the project that needs it, directly or not. The source may be any file.
    Users,
    /// A shortest chain that brings this file into its export.
    Why(HostPath),
    /// The project's files that neither its export nor the descriptor leads to.
    Unused,
}

/// The answer to an [`Inquiry`]: a part of the graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependencies {
    /// Where to start reading: the export's own files, the file that is used, or the start of the chain.
    pub starts: Vec<ProjectPath>,
    /// The files, each with those of them that it needs.
    pub files: BTreeMap<ProjectPath, Needs>,
    /// What is wrong with the source, as warnings, since it does not stop an answer.
    pub problems: Vec<Problem>,
}

/// What one file needs directly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Needs {
    /// Files, sorted.
    pub uses: Vec<ProjectPath>,
    /// Names, as they are written, that find no file.
    pub missing: Vec<String>,
}

/// Answers a question about `source`, which is a plan, a document, a model or a project's folder. It writes nothing.
///
/// ```
/// use scenekeep_core::export::{self, Inquiry};
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{HostPath, Options};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "brick.png"}]}"#),
///     ("/kit/brick.png", "…"),
/// ]);
/// let users = export::deps(HostPath::new("/kit/brick.png"), Inquiry::Users, Options::default()).run(&mut host)?;
/// assert_eq!(users.files["gate.gltf"].uses, ["brick.png".parse()?]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn deps(source: HostPath, inquiry: Inquiry, options: Options) -> Step<Result<Dependencies>> {
    Step::start(async move |io| {
        if inquiry == Inquiry::Users {
            let folder = Root::find(&io, source.folder().unwrap_or_else(|| source.clone()), &options).await;
            return Ok(ReadLock::around(&io, &folder, || users(&io, &folder, &source, &options)).await??);
        }
        let plan = ExportPlan::make(&io, &source, &options, false).await?;
        let (graph, shipped) =
            (&plan.graph, BTreeSet::from_iter(plan.files.iter().map(|it| it.path.clone())));
        let only_copied = shipped.iter().filter(|it| !graph.nodes.contains_key(*it));
        let starts: Vec<_> = graph.roots().chain(only_copied).cloned().collect();
        let found = match &inquiry {
            Inquiry::Why(file) => why(&io, graph, starts, file).await?,
            Inquiry::Unused => unused(&io, graph, shipped).await?,
            _ => Dependencies {
                starts,
                ..Dependencies::among(graph, &graph.files().cloned().chain(shipped).collect(), true)
            },
        };
        let problems = plan.problems.iter().map(|it| it.clone().as_a(it.severity.min(Severity::Warning)));
        Ok(Dependencies { problems: problems.collect(), ..found })
    })
}

impl Dependencies {
    fn among(graph: &Graph, files: &BTreeSet<ProjectPath>, with_missing: bool) -> Self {
        let needs = |path: &ProjectPath| {
            let links =
                graph.nodes.get(path).filter(|_| with_missing).into_iter().flat_map(|node| node.links.iter());
            let lost = links.filter(|(it, link)| it.role.is_followed() && link.target.is_none());
            let missing = BTreeSet::from_iter(lost.map(|(it, _)| it.name.clone())).into_iter().collect();
            Needs {
                uses: graph.dependencies(path).into_iter().filter(|it| files.contains(it)).collect(),
                missing,
            }
        };
        Self { files: files.iter().map(|path| (path.clone(), needs(path))).collect(), ..Self::default() }
    }
}

async fn users(
    io: &Io,
    folder: &HostPath,
    file: &HostPath,
    options: &Options,
) -> Result<Dependencies, Problem> {
    let root = Root::open(io, folder.clone(), options).await?;
    let mut finder = Finder::new(&root, Purpose::Edit);
    let path = root.place(io, file).await?;
    let found = finder.find(io, &path).await;
    let Survey { graph, plans, mut problems } = Survey::take(io, root, &mut finder, &[]).await?;
    // Who still names a file that is gone is worth knowing.
    let (path, direct) = match found {
        Ok(path) => (path.clone(), graph.consumers(&path)),
        Err(problem) if graph.namers(&path).next().is_none() => return Err(problem),
        Err(problem) => {
            problems.push(problem.as_a(Severity::Warning));
            (path.clone(), graph.namers(&path).cloned().collect())
        }
    };
    let (mut reached, mut waiting) = (BTreeSet::from([path.clone()]), direct.clone());
    while let Some(next) = waiting.pop() {
        waiting.extend(reached.insert(next.clone()).then(|| graph.consumers(&next)).into_iter().flatten());
    }
    let mut answer = Dependencies::among(&graph, &reached, false);
    let listed = plans.iter().flat_map(|(plan, tree)| {
        let taker = takers(tree);
        reached.iter().filter(move |it| taker(it).is_some()).map(move |it| (plan, it))
    });
    for (user, used) in direct.iter().map(|it| (it, &path)).chain(listed) {
        let uses = &mut answer.files.entry(user.clone()).or_default().uses;
        if let Err(at) = uses.binary_search(used) {
            uses.insert(at, used.clone());
        }
    }
    // What can't be read may be a user too.
    let is_blind = |it: &Problem| {
        it.code == Code::Malformed && graph.document(&ProjectPath::root().child(&it.path)).is_none()
    };
    problems.extend(graph.problems().into_iter().filter(is_blind).map(|it| it.as_a(Severity::Warning)));
    Ok(Dependencies { starts: vec![path], problems, ..answer })
}

async fn why(
    io: &Io,
    graph: &Graph,
    starts: Vec<ProjectPath>,
    file: &HostPath,
) -> Result<Dependencies, Problem> {
    let path = graph.finder().find(io, &graph.root.place(io, file).await?).await?;
    let mut reached_from: BTreeMap<_, _> = starts.iter().map(|it| (it.clone(), None)).collect();
    let mut waiting = VecDeque::from(starts);
    while let Some(user) = waiting.pop_front() {
        for used in graph.dependencies(&user) {
            reached_from.entry(used.clone()).or_insert_with(|| {
                waiting.push_back(used);
                Some(user.clone())
            });
        }
    }
    if !reached_from.contains_key(&path) {
        let hint = "If the game loads it by code, list it in the plan's `roots`.";
        return Err(Problem::error(Code::NotCarried, "the file is not in the export", hint).in_file(path));
    }
    let mut answer = Dependencies::default();
    for step in std::iter::successors(Some(path), |it| reached_from[it].clone()) {
        let uses = std::mem::replace(&mut answer.starts, vec![step.clone()]);
        answer.files.insert(step, Needs { uses, missing: Vec::new() });
    }
    Ok(answer)
}

async fn unused(io: &Io, graph: &Graph, mut used: BTreeSet<ProjectPath>) -> Result<Dependencies, Problem> {
    let (mut root, mut finder) = ((*graph.root).clone(), graph.finder());
    // What the descriptor names is in use, even if a plan leaves it out.
    let mut graph = graph.clone();
    graph.reach(io, &mut finder, Vec::from_iter(root.descriptor_path().cloned())).await?;
    used.extend(named(&graph).chain([root.descriptor_path.clone()]));
    used.extend(adopt_plans(io, &mut root, &mut finder).await?.into_iter().map(|(path, _)| path));
    let (mut files, _) = finder.walk(io, &Everything { other_projects: false }, &root.ignore).await;
    files.retain(|path| !used.contains(path) && !path.name().starts_with('.'));
    // They are read so that the answer shows which of them only the others need.
    let mut rest = Graph::new(root, Purpose::Edit);
    let namers = files.iter().filter(|it| rest.root.providers.for_file(it).is_some()).cloned().collect();
    rest.add_roots(io, &mut finder, namers).await?;
    Ok(Dependencies {
        starts: files.clone(),
        ..Dependencies::among(&rest, &files.into_iter().collect(), false)
    })
}
