//! The names that a move changes, and those that it can't see.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::lists::{dropped, relisted};
use super::survey::{Survey, tree_of};
use crate::graph::Places;
use crate::job::{EntryKind, Io};
use crate::json::{Pointer, Tree};
use crate::path::{ProjectPath, normalized};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Finding, Reads, Subject};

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
                let old = tree_of(io, &self.graph, path).await.map_err(|problem| problem.in_file(path))?;
                trees.insert(path.clone(), [old.clone(), old.patched(&patch)?]);
            }
        }
        let descriptor =
            self.graph.root.descriptor.clone().map(|it| (self.graph.root.descriptor_path.clone(), it));
        for (path, tree) in self.plans.iter().cloned().chain(descriptor) {
            let [old, new] = trees.remove(&path).unwrap_or([tree.clone(), tree]);
            let new = relisted(&new, &path, places, moves).map_err(|problem| problem.in_file(&path))?;
            problems.extend(dropped(&old, &new, moves).into_iter().map(|problem| problem.in_file(&path)));
            trees.extend((!old.same_bytes(&new)).then_some((path, [old, new])));
        }
        Ok(trees)
    }

    /// Warns of each file that its provider will no longer read.
    pub fn changed_providers(&self, moves: &[(ProjectPath, ProjectPath)]) -> Vec<Problem> {
        let providers = &self.graph.root.providers;
        let changes = |(from, to): &&(ProjectPath, ProjectPath)| {
            // A provider that is declared for one path is rewritten to follow it.
            providers.added(&Subject::Path(normalized(from.as_str()).into())).is_none()
                && (providers.for_file(from))
                    .is_some_and(|old| providers.for_file(to).is_none_or(|new| !Arc::ptr_eq(old, new)))
        };
        let warning = |(from, to): &(ProjectPath, ProjectPath)| {
            let message = format!(
                "its new suffix makes it another kind of file than `{from}`, so what it names may no longer be checked, updated or shipped"
            );
            Problem::warning(
                Code::NotCarried,
                message,
                "Keep the suffix, or declare a provider for the new one.",
            )
            .in_file(to)
        };
        moves.iter().filter(changes).map(warning).collect()
    }

    /// An error for each symbolic link in the graph that leads to a file that moves.
    pub async fn broken_links(&self, io: &Io, places: Places<'_>) -> Vec<Problem> {
        let (root, paths) = (&self.graph.root, Vec::from_iter(self.graph.nodes.keys()));
        let found = io.inspect(paths.iter().map(|path| root.folder.at(path)).collect()).await;
        let links: Vec<_> = (paths.into_iter().zip(found))
            .filter_map(|(path, found)| (found.ok()??.kind == EntryKind::Link).then_some(path))
            .collect();
        let targets = io.locate(links.iter().map(|path| root.folder.at(path)).collect()).await;
        let broken = links.into_iter().zip(targets).filter_map(|(link, target)| {
            let target = target.ok()?.inside(&root.real).filter(|it| places(it) != *it)?;
            let message = format!("`{link}` is a symbolic link to `{target}`, and the move would break it");
            let hint = "Name the file itself and remove the link, or replace the link with a copy.";
            Some(Problem::error(Code::Unsupported, message, hint).in_file(link))
        });
        broken.collect()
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
