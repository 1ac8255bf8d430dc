//! Reading a file and all that it needs, or a whole project, in order to copy it elsewhere.

use std::collections::BTreeSet;

use crate::graph::{Finder, GODOT_PROJECT, Graph, Options, Places, Purpose, Root, Wanted};
use crate::job::{Io, Part};
use crate::json::Pointer;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result, Severity, finalize};
use crate::reference::GlobSet;
use crate::save::ReadLock;
use crate::workspace::{ProjectScan, adopt_plans};

/// The files to copy, and the graph that they were found in.
pub(super) struct CopySet {
    pub graph: Graph,
    pub files: BTreeSet<ProjectPath>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

impl CopySet {
    /// The graph's only root, with every file that it leads to, sources included. It is refused if any is missing.
    pub async fn of_file(io: &Io, file: &HostPath, options: &Options) -> Result<Self> {
        io.follow(vec![file.clone()]).await.remove(0).map_err(|failure| failure.problem("open it", file))?;
        let folder = Root::find(io, file.folder().unwrap_or_else(|| file.clone()), options).await;
        let read = || async {
            let mut root = Root::open(io, folder.clone(), options).await?;
            let mut finder = Finder::new(&root, Purpose::Edit);
            if root.descriptor.is_some() {
                adopt_plans(io, &mut root, &mut finder).await?;
            }
            let godot_settings = finder.kinds(io, &[ProjectPath::root().child(GODOT_PROJECT)]).await;
            let mut graph = Graph::new(root, Purpose::Edit);
            // An asset that is taken out of a Godot project leaves behind what only that engine needs.
            graph.reads_code = godot_settings == [Ok(None)];
            graph.add_file(io, file).await?;
            graph.suggest(io, &mut graph.finder()).await;
            Ok::<_, Problem>(graph)
        };
        let graph = ReadLock::around(io, &folder, read).await??;
        let mut problems = graph.problems();
        for problem in problems.iter_mut().filter(|problem| problem.code == Code::OutsideRoot) {
            problem.hint = format!("Only files in {folder} are read. Give a root that holds them all.");
        }
        let mut problems = finalize(problems, options.strict)?;
        let files = named_files(io, &graph, &mut problems).await;
        Ok(Self { problems, files, graph })
    }

    /// All that is somebody's work in the project at `folder`, whatever state it is in. The caller holds the lock.
    pub async fn of_project(io: &Io, folder: &HostPath, options: &Options) -> Result<Self> {
        let root = Root::open(io, folder.clone(), options).await?;
        Error::unless_clean(root.problems.clone())?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        let (all, blocked) = finder.walk(io, &Everything { other_projects: true }, &GlobSet::default()).await;
        let graph = ProjectScan::read(io, root, &mut finder, &[]).await?.graph;
        let refused = graph.problems().into_iter().filter(|problem| problem.code == Code::HiddenFile);
        let mut problems: Vec<_> = blocked.into_iter().chain(refused).collect();
        let mut files = named_files(io, &graph, &mut problems).await;
        for path in all {
            match finder.hidden_link_problem(io, &path).await {
                Some(problem) => problems.push(problem.in_file(path)),
                None => _ = files.insert(path),
            }
        }
        let plan = graph.root.descriptor().and_then(|descriptor| descriptor.export());
        files.extend(plan.and_then(|name| graph.target(&graph.root.descriptor_path, &name)).cloned());
        // What is copied all the same, such as a dot-file outside any dot-folder, needs no warning.
        problems.retain(|problem| problem.code != Code::NotCarried || !files.contains(problem.path.as_str()));
        let mut problems: Vec<_> =
            problems.into_iter().map(|problem| problem.as_a(Severity::Warning)).collect();
        crate::problem::sort(&mut problems);
        Ok(Self { files, graph, problems })
    }

    /// Returns what the file at `path` must hold when all are at their `places` under another root, unless it can stay as it is.
    pub async fn rewritten(
        &self,
        io: &Io,
        path: &ProjectPath,
        places: Places<'_>,
    ) -> Result<Option<Vec<Part>>, Problem> {
        // An absolute name would go on meaning the original.
        let mut rewrite = self.graph.renaming(path, |reference, link, base| {
            let target = link.target.as_ref().filter(|_| link.inexact)?;
            reference.is_absolute().then(|| reference.syntax.format_path(target, base))
        });
        rewrite.0.extend(self.graph.rebasing(path, &Pointer::root(), &places(path), places).0);
        if rewrite.is_empty() { Ok(None) } else { self.graph.rewrite(io, path, &rewrite).await.map(Some) }
    }

    /// Returns the content of the copy of the file at `path`.
    pub async fn content(
        &self,
        io: &Io,
        path: &ProjectPath,
        places: Places<'_>,
    ) -> Result<Vec<Part>, Problem> {
        let whole = || vec![Part::file(self.graph.root.folder().at(path))];
        Ok(self.rewritten(io, path, places).await?.unwrap_or_else(whole))
    }
}

pub(crate) struct Everything {
    pub other_projects: bool,
}

impl Wanted for Everything {
    fn file(&self, path: &ProjectPath) -> bool {
        // In a git worktree or submodule, `.git` is a file.
        path.name() != ".git"
    }

    fn folder(&self, _: &ProjectPath) -> bool {
        true
    }

    fn other_project(&self, _: &ProjectPath) -> bool {
        self.other_projects
    }
}

/// The graph's files and those that they name, less the hidden ones that no plan spells, each of which is a warning.
async fn named_files(io: &Io, graph: &Graph, problems: &mut Vec<Problem>) -> BTreeSet<ProjectPath> {
    let (mut finder, mut files) = (graph.finder(), BTreeSet::new());
    let paths = Vec::from_iter(BTreeSet::from_iter(named(graph)));
    finder.kinds(io, &paths).await;
    for path in paths {
        let problem = if graph.contains(&path) {
            finder.hidden_link_problem(io, &path).await
        } else {
            finder.hidden_problem(io, &path).await
        };
        match problem {
            Some(problem) => {
                let message = format!("it is not copied: {}", problem.message);
                problems.push(Problem::warning(Code::NotCarried, message, &problem.hint).in_file(path));
            }
            None => _ = files.insert(path),
        }
    }
    files
}

/// The graph's files, and those that they name and that are not followed.
pub(crate) fn named(graph: &Graph) -> impl Iterator<Item = ProjectPath> {
    let targets = graph
        .nodes()
        .map(|(_, node)| node)
        .flat_map(|node| node.links.values())
        .filter_map(|link| link.target.as_ref());
    graph.files().chain(targets).cloned()
}
