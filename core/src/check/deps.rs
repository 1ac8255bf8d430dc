//! Questions about who needs what.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::unused::unused;
use super::{Dependencies, Needs};
use crate::export::ExportPlan;
use crate::graph::mentions::{Sighting, affected_by_move, around_ignored};
use crate::graph::{Finder, Graph, Options, Purpose, Root};
use crate::job::{Io, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result, Severity};
use crate::project::plan_lines;
use crate::save::ReadLock;
use crate::workspace::ProjectScan;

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
    /// The project's files that neither its export, nor the descriptor, nor any level or plan leads to. It is refused if
    /// what one of those uses can't be read.
    Unused,
}

/// Answers a question about `source`, which is a plan, a document, a model or a project's folder. It writes nothing.
///
/// ```
/// use scenekeep_core::check::{self, Inquiry};
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{HostPath, Options};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "brick.png"}]}"#),
///     ("/kit/brick.png", "…"),
/// ]);
/// let users = check::deps(HostPath::new("/kit/brick.png"), Inquiry::Users, Options::default()).run(&mut host)?;
/// assert_eq!(users.files["gate.gltf"].uses, ["brick.png".parse()?]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn deps(source: HostPath, inquiry: Inquiry, options: Options) -> Step<Result<Dependencies>> {
    Step::start(async move |io| {
        if inquiry == Inquiry::Users {
            let folder =
                Root::find_for_users(&io, source.folder().unwrap_or_else(|| source.clone()), &options).await;
            return Ok(ReadLock::around(&io, &folder, || users(&io, &folder, &source, &options)).await??);
        }
        let as_warnings = |problems: Vec<Problem>| {
            let demote = |problem: Problem| {
                let severity = problem.severity.min(Severity::Warning);
                problem.as_a(severity)
            };
            problems.into_iter().map(demote).collect()
        };
        if inquiry == Inquiry::Unused {
            let (_, answer) = unused(&io, &source, &options).await?;
            return Ok(Dependencies { problems: as_warnings(answer.problems), ..answer });
        }
        let plan = ExportPlan::for_deps(&io, &source, &options).await?;
        let (graph, shipped) =
            (&plan.graph, BTreeSet::from_iter(plan.files.iter().map(|file| file.path.clone())));
        let only_copied = shipped.iter().filter(|path| !graph.contains(path));
        let starts: Vec<_> = graph.roots().chain(only_copied).cloned().collect();
        let found = match &inquiry {
            Inquiry::Why(file) => why(&io, graph, starts, file).await?,
            _ => Dependencies {
                starts,
                ..Dependencies::among(graph, &graph.files().cloned().chain(shipped).collect(), true)
            },
        };
        Ok(Dependencies { problems: as_warnings(plan.problems), ..found })
    })
}

async fn users(
    io: &Io,
    folder: &HostPath,
    file: &HostPath,
    options: &Options,
) -> Result<Dependencies, Problem> {
    let root = Root::open(io, folder.clone(), options).await?;
    let mut finder = Finder::new(&root, Purpose::Edit);
    let path = root.location.place(io, file).await?;
    root.refuse_unread_engine(io, &path.folder()).await?;
    let found = finder.find(io, &path).await;
    let ignored = around_ignored(io, &root, &mut finder, std::slice::from_ref(&path)).await;
    let ProjectScan { graph, plans, mut problems, .. } =
        ProjectScan::read(io, root, &mut finder, &ignored).await?;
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
        if reached.insert(next.clone()) {
            waiting.extend(graph.consumers(&next));
        }
    }
    let mut answer = Dependencies::among(&graph, &reached, false);
    let listed = plans.iter().flat_map(|(plan, tree)| {
        let lines = plan_lines(tree);
        reached.iter().filter(move |file| !lines(file).is_empty()).map(move |file| (plan, file))
    });
    for (user, used) in direct.iter().map(|user| (user, &path)).chain(listed) {
        let uses = &mut answer.files.entry(user.clone()).or_default().uses;
        if let Err(at) = uses.binary_search(used) {
            uses.insert(at, used.clone());
        }
    }
    // What can't be read may be a user too.
    let is_unreadable = |problem: &Problem| {
        matches!(problem.code, Code::Malformed | Code::Unsupported)
            && graph.document(&ProjectPath::root().child(&problem.path)).is_none()
    };
    problems.extend(
        graph.problems().into_iter().filter(is_unreadable).map(|problem| problem.as_a(Severity::Warning)),
    );
    problems.extend(possible_users(io, &graph, &path).await?);
    problems.extend(graph.root.note_if_guessed(io, options).await);
    Ok(Dependencies { starts: vec![path], problems, ..answer })
}

/// A note for each line or binary file that may name `path`, and that no provider takes for a use of it.
async fn possible_users(io: &Io, graph: &Graph, path: &ProjectPath) -> Result<Vec<Problem>, Problem> {
    // They are those that would be wrong if the file had another name.
    let renamed = path.folder().child(&format!("{}~", path.name()));
    let places = |file: &ProjectPath| if file == path { renamed.clone() } else { file.clone() };
    let mut sightings = affected_by_move(io, graph, &places).await?;
    sightings.retain(|sighting| sighting.file != *path);
    let note = |Sighting { file, position, excerpt, .. }| {
        let message = format!("this may name `{path}` too: {excerpt}");
        let hint = "It is not certain, so it is not shown as a use. Look before you delete the file.";
        Problem::new(Severity::Note, Code::NotCarried, message, hint).in_file(file).on(position)
    };
    Ok(sightings.into_iter().map(note).collect())
}

async fn why(
    io: &Io,
    graph: &Graph,
    starts: Vec<ProjectPath>,
    file: &HostPath,
) -> Result<Dependencies, Problem> {
    let path = graph.finder().find(io, &graph.root.location.place(io, file).await?).await?;
    let mut reached_from: BTreeMap<_, _> = starts.iter().map(|start| (start.clone(), None)).collect();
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
    for step in std::iter::successors(Some(path), |file| reached_from[file].clone()) {
        let uses = std::mem::replace(&mut answer.starts, vec![step.clone()]);
        answer.files.insert(step, Needs { uses, missing: Vec::new() });
    }
    Ok(answer)
}
