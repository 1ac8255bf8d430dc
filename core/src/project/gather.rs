//! Reading a file and all that it needs, or a whole project, in order to copy it elsewhere.

use std::collections::BTreeSet;

use super::survey::{Survey, adopt_plans, tree_of};
use crate::graph::{Finder, Graph, Options, Places, Purpose, Root, Wanted};
use crate::job::{Io, Part};
use crate::json::Pointer;
use crate::path::{HostPath, ProjectPath, is_absolute};
use crate::problem::{Code, Error, Problem, Result, Severity, make_strict};
use crate::save::ReadLock;

pub(super) struct Gathered {
    pub graph: Graph,
    pub files: BTreeSet<ProjectPath>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

impl Gathered {
    /// The graph's only root, with every file that it leads to, sources included. It is refused if any is missing.
    pub async fn of_file(io: &Io, file: &HostPath, options: &Options) -> Result<Self> {
        io.follow(vec![file.clone()]).await.remove(0).map_err(|it| it.problem("open it", file))?;
        let folder = Root::find(io, file.folder().unwrap_or_else(|| file.clone()), options).await;
        let read = || async {
            let mut root = Root::open(io, folder.clone(), options).await?;
            if root.descriptor.is_some() {
                let mut finder = Finder::new(&root, Purpose::Edit);
                adopt_plans(io, &mut root, &mut finder).await?;
            }
            let mut graph = Graph::of_file(io, root, file, Purpose::Edit).await?;
            graph.suggest(io, &mut graph.finder()).await;
            Ok::<_, Problem>(graph)
        };
        let graph = ReadLock::around(io, &folder, read).await??;
        let mut problems = graph.problems();
        for problem in problems.iter_mut().filter(|it| it.code == Code::OutsideRoot) {
            problem.hint = format!(
                "Only files in {folder} are read. Give a root that holds them all, as with `--root DIR`."
            );
        }
        if options.strict {
            make_strict(&mut problems);
        }
        Ok(Self { problems: Error::unless_clean(problems)?, files: named(&graph).collect(), graph })
    }

    /// All that is somebody's work in the project at `folder`, whatever state it is in. The caller holds the lock.
    pub async fn of_project(io: &Io, folder: &HostPath, options: &Options) -> Result<Self> {
        let root = Root::open(io, folder.clone(), options).await?;
        Error::unless_clean(root.problems.clone())?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        let (all, blocked) = finder.walk(io, &Everything { other_projects: true }, &[]).await;
        let graph = Survey::take(io, root, &mut finder, &[]).await?.graph;
        let problems = blocked.into_iter().map(|problem| problem.as_a(Severity::Warning)).collect();
        Ok(Self { files: all.into_iter().chain(named(&graph)).collect(), graph, problems })
    }

    /// What the file at `path` must hold when all are at their `places` under another root.
    pub async fn content(&self, io: &Io, path: &ProjectPath, places: Places<'_>) -> Result<Part, Problem> {
        // An absolute name would go on meaning the original.
        let mut patch = self.graph.respelling(path, |reference, link, base| {
            let target = link.target.as_ref().filter(|_| link.inexact)?;
            let name = reference.name.replace('\\', "/");
            (is_absolute(&name) || name.starts_with("file://")).then(|| reference.syntax.spell(target, base))
        });
        patch.extend(self.graph.rebasing(path, &Pointer::root(), &places(path), places));
        if patch.is_empty() {
            return Ok(Part::file(self.graph.root.folder.at(path)));
        }
        let patched = tree_of(io, &self.graph, path).await.and_then(|tree| tree.patched(&patch));
        Ok(Part::Bytes(patched.map_err(|problem| problem.in_file(path))?.to_bytes().into()))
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

/// The graph's files, and those that they name and that are not followed.
pub(crate) fn named(graph: &Graph) -> impl Iterator<Item = ProjectPath> {
    let targets =
        graph.nodes.values().flat_map(|node| node.links.values()).filter_map(|link| link.target.as_ref());
    graph.files().chain(targets).cloned()
}
