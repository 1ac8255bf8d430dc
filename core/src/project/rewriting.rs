//! The names that a move changes, and those that it can't see.

use std::collections::BTreeMap;

use super::lists::{dropped, relisted};
use super::survey::Survey;
use crate::document::DESCRIPTOR_NAME;
use crate::graph::Places;
use crate::job::Io;
use crate::json::{Pointer, Tree};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Finding, Reads};

impl Survey {
    /// The old and new tree of each file in which a name changes.
    pub async fn rewritten(
        &self,
        io: &Io,
        places: Places<'_>,
        moves: &[(ProjectPath, ProjectPath)],
        problems: &mut Vec<Problem>,
    ) -> Result<BTreeMap<ProjectPath, [Tree; 2]>, Problem> {
        let (mut trees, whole) = (BTreeMap::new(), Pointer::root());
        for path in self.graph.files() {
            problems.extend(self.graph.rebasing_problems(path, &whole, &places(path), places));
            let patch = self.graph.rebasing(path, &whole, &places(path), places);
            if !patch.is_empty() {
                let old = self.tree(io, path).await.map_err(|problem| problem.in_file(path))?;
                trees.insert(path.clone(), [old.clone(), old.patched(&patch)?]);
            }
        }
        let descriptor =
            self.graph.root.descriptor.clone().map(|it| (ProjectPath::root().child(DESCRIPTOR_NAME), it));
        for (path, tree) in self.plans.iter().cloned().chain(descriptor) {
            let [old, new] = trees.remove(&path).unwrap_or([tree.clone(), tree]);
            let new = relisted(&new, &path, places).map_err(|problem| problem.in_file(&path))?;
            problems.extend(dropped(&old, &new, moves).into_iter().map(|problem| problem.in_file(&path)));
            trees.extend((!old.same_bytes(&new)).then_some((path, [old, new])));
        }
        Ok(trees)
    }

    /// The files whose names can't be seen, where the move may matter to them.
    pub fn blind_spots(&self, places: Places<'_>, moves: &[(ProjectPath, ProjectPath)]) -> Vec<Problem> {
        let graph = &self.graph;
        let moves_media = moves.iter().any(|(from, _)| graph.document(from).is_none());
        let mut problems = Vec::new();
        for (path, node) in graph.nodes.iter() {
            let leaves = places(path).folder() != path.folder();
            let is_document =
                graph.root.providers.for_file(path).is_none_or(|it| it.reads() == Reads::Document);
            problems.extend(node.findings().keys().find_map(|finding| {
                let (severity, code, cause) = match finding {
                    Finding::Obstacle(it)
                        if it.code == Code::UndeclaredSidecars && (leaves || moves_media) =>
                    {
                        (Severity::Warning, it.code, "the model is in a format that can't be scanned".into())
                    }
                    Finding::Fault(it) if node.document().is_none() || it.code == Code::NewerFormat => {
                        let severity =
                            if leaves && is_document { Severity::Error } else { Severity::Warning };
                        (severity, it.code, format!("the file can't be read ({})", it.message))
                    }
                    _ => return None,
                };
                let hint = match code {
                    Code::UndeclaredSidecars => {
                        "Check that it finds its files, and list them in the plan's `dependencies`."
                    }
                    _ => "Mend the file, and check the names in it.",
                };
                Some(
                    Problem::new(severity, code, format!("{cause}, so no name in it is updated"), hint)
                        .in_file(path),
                )
            }));
        }
        problems
    }
}
