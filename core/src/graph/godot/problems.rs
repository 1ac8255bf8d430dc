//! What is wrong across the files of a Godot project, other than names that find the wrong file or none.

use super::companion_owner;
use crate::graph::Graph;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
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
