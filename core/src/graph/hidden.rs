//! Keeps references away from dot-files and dot-folders, where secrets such as `.env` and `.git/config` are kept.
//!
//! Models and documents are often downloaded, so what they name is not the user's choice. The graph drops such a link
//! once its name is resolved, and so nothing that copies or embeds a closure can reach the file.

use super::{Allowed, Finder, Link, Lookup, read_whole};
use crate::job::Io;
use crate::json::Tree;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::Role;

impl Finder {
    async fn allows(&mut self, io: &Io, hidden: &ProjectPath) -> bool {
        if let Allowed::ByPlan(name) = self.allowed.clone() {
            let plan = self.read_plan(io, &name).await;
            self.allowed = plan.map(|plan| Allowed::by_plan(plan.root())).unwrap_or_default();
        }
        self.allowed.includes(hidden)
    }

    async fn read_plan(&mut self, io: &Io, name: &str) -> Option<Tree> {
        let path = self.resolve(io, &[Lookup::at_root(name)]).await.pop()?.target?;
        read_whole(io, self.folder.at(&path), &self.limits).await.and_then(Tree::parse).ok()
    }

    /// Why `file`, which has been found, may not be read: it is a link to a hidden file that the plan does not spell.
    pub async fn hidden_link_problem(&mut self, io: &Io, file: &ProjectPath) -> Option<Problem> {
        let target = self.link_target(file).filter(|target| target.is_hidden())?.clone();
        if self.allows(io, &target).await {
            return None;
        }
        let message = format!("`{file}` is a link to `{target}`, which is a dot-file or in a dot-folder");
        let hint = format!(
            "Replace the link with a copy. If `{target}` is no secret, you can instead list it in the export plan's `files`."
        );
        Some(Problem::error(Code::HiddenFile, message, hint))
    }

    /// Why a reference may not lead to `file`, which has been found.
    pub async fn hidden_problem(&mut self, io: &Io, file: &ProjectPath) -> Option<Problem> {
        if file.is_hidden() && !self.allows(io, file).await {
            let message =
                format!("`{file}` is a dot-file or in a dot-folder, and a reference can't bring one in");
            let hint = "Rename or move the file. If it is no secret, you can instead list it in the export plan's `files`.";
            return Some(Problem::error(Code::HiddenFile, message, hint));
        }
        self.hidden_link_problem(io, file).await
    }

    /// Resolves the references of a graph. One that would bring in a hidden file finds nothing.
    pub(super) async fn resolve_references(&mut self, io: &Io, lookups: &[Lookup]) -> Vec<Link> {
        let mut links = self.resolve(io, lookups).await;
        for (Lookup { reference, .. }, link) in lookups.iter().zip(&mut links) {
            if let Some(target) = link.target.as_ref().filter(|_| reference.role.is_followed())
                && let Some(problem) = self.hidden_problem(io, target).await
            {
                if reference.role == Role::Mention {
                    *link = Link::default();
                    continue;
                }
                let severity =
                    if reference.role == Role::Optional { Severity::Warning } else { Severity::Error };
                *link = Link {
                    wanted: link.wanted.take(),
                    problem: Some(problem.as_a(severity)),
                    ..Link::default()
                };
            }
        }
        links
    }
}
