//! What is wrong across the files of a Godot project, other than names that find the wrong file or none.

use super::companion_owner;
use crate::graph::mentions::ignored_by_git;
use crate::graph::{Finder, Graph};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::Uid;

impl Graph {
    /// Reports another file with the `uid` that is written in `holder`.
    pub(in crate::graph) fn check_uid(&self, holder: &ProjectPath, uid: Uid) -> Option<Problem> {
        let owners = Some(self.uid_owners(holder, uid)).filter(|owners| owners.len() > 1)?;
        let owner = companion_owner(holder).unwrap_or_else(|| holder.clone());
        owners.binary_search(&owner).ok()?;
        let other = owners.iter().find(|other| **other != owner)?;
        Some(Problem::error(
            Code::DuplicateId,
            format!("`{other}` has the same uid, `{uid}`, so Godot may load either for both"),
            "If one is a copy of the other, give the copy a new uid.",
        ))
    }

    /// Makes it only a warning that a file is missing which git ignores. A build or an installer is meant to put it there.
    pub(crate) async fn excuse_uncommitted(&mut self, io: &Io, finder: &mut Finder) {
        let (mut names, mut paths) = (Vec::new(), Vec::new());
        for (path, node) in self.nodes().filter(|(_, node)| node.godot.is_some()) {
            for (reference, link) in node.links.iter() {
                if let Some(wanted) = link.missing() {
                    names.push((path.clone(), reference.clone()));
                    paths.push(wanted.clone());
                }
            }
        }
        if paths.is_empty() {
            return;
        }
        let ignored = ignored_by_git(io, &self.root, finder, &paths).await;
        for ((path, reference), _) in names.into_iter().zip(ignored).filter(|(_, is_ignored)| *is_ignored) {
            // Only a problem differs, which no index holds.
            let link = self.nodes.get_mut(&path).and_then(|node| node.links.get_mut(&reference));
            if let Some(problem) = link.and_then(|link| link.problem.as_mut()) {
                problem.severity = Severity::Warning;
                problem.hint =
                    "Git ignores that path, so build or install the file before you run the game.".into();
            }
        }
    }

    pub(in crate::graph) fn is_orphan(&self, path: &ProjectPath) -> bool {
        self.godot_project(path).is_some_and(|project| project.is_orphan(path))
    }

    /// A warning for each companion in the graph whose file is gone.
    pub(in crate::graph) fn orphan_problems(&self) -> Vec<Problem> {
        let files = self
            .godot_projects()
            .flat_map(|project| project.files.iter().filter(|path| project.is_orphan(path)));
        let problem = |path: &ProjectPath| {
            let message = format!("`{}`, which this file describes, does not exist", companion_owner(path)?);
            let hint =
                "If that file was moved, move this one with it. If it was deleted, delete this one too.";
            Some(Problem::warning(Code::OrphanCompanion, message, hint).in_file(path))
        };
        files.filter(|path| self.contains(path)).filter_map(problem).collect()
    }
}
