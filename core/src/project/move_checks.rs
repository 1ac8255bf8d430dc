//! What a move would break, and the names that it can't see.

use std::sync::Arc;

use crate::graph::{Allowed, Graph, Places};
use crate::job::{EntryKind, Io};
use crate::path::{ProjectPath, normalized};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Finding, Reads, Subject};
use crate::workspace::ProjectScan;

/// Warns of each file that its provider will no longer read.
pub(super) fn changed_providers(graph: &Graph, moves: &[(ProjectPath, ProjectPath)]) -> Vec<Problem> {
    let providers = graph.root.providers();
    let mut problems = Vec::new();
    for (from, to) in moves {
        // A provider that is declared for one path is rewritten to follow it.
        if providers.added(&Subject::Path(normalized(from.as_str()).into())).is_none()
            && let Some(old) = providers.for_file(from)
            && providers.for_file(to).is_none_or(|new| !Arc::ptr_eq(old, new))
        {
            let message = format!(
                "its new suffix makes it another kind of file than `{from}`, so what it names may no longer be checked, updated or shipped"
            );
            let hint = "Keep the suffix, or declare a provider for the new one.";
            problems.push(Problem::warning(Code::NotCarried, message, hint).in_file(to));
        }
    }
    problems
}

/// Returns an error for each file in use that would become hidden, where no reference can reach it and no scan updates it.
pub(super) fn newly_hidden(
    scan: &ProjectScan,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Vec<Problem> {
    let allowed: Vec<_> = scan.plans.iter().map(|(_, plan)| Allowed::by_plan(plan.root())).collect();
    let mut problems = Vec::new();
    for (from, to) in moves {
        if to.is_hidden()
            && !from.is_hidden()
            && !allowed.iter().any(|plan| plan.includes(to))
            && let Some(user) = scan.graph.namers(from).find(|user| !places(user).is_hidden())
        {
            let message = format!("`{user}` uses it, and a reference can't reach the hidden path `{to}`");
            let hint = "Choose a path in which no name starts with a dot, or first list that path in the plan's `files`.";
            problems.push(Problem::error(Code::HiddenFile, message, hint).in_file(from));
        }
    }
    problems
}

/// Returns an error for each symbolic link in the graph that leads to a file that moves.
pub(super) async fn broken_links(io: &Io, graph: &Graph, places: Places<'_>) -> Vec<Problem> {
    let (root, paths) = (&graph.root.location, Vec::from_iter(graph.files()));
    let found = io.inspect(paths.iter().map(|path| root.folder.at(path)).collect()).await;
    let links: Vec<_> = (paths.into_iter().zip(found))
        .filter_map(|(path, found)| (found.ok()??.kind == EntryKind::Link).then_some(path))
        .collect();
    let targets = io.locate(links.iter().map(|path| root.folder.at(path)).collect()).await;
    let broken = links.into_iter().zip(targets).filter_map(|(link, target)| {
        let target = target.ok()?.inside(&root.real).filter(|target| places(target) != *target)?;
        let message = format!("`{link}` is a symbolic link to `{target}`, and the move would break it");
        let hint = "Name the file itself and remove the link, or replace the link with a copy.";
        Some(Problem::error(Code::Unsupported, message, hint).in_file(link))
    });
    broken.collect()
}

/// Reports the files whose names can't be read, where the move may matter to them.
pub(super) fn unread_files(
    graph: &Graph,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Vec<Problem> {
    let moves_media = moves.iter().any(|(from, _)| graph.document(from).is_none());
    let mut problems = Vec::new();
    for (path, node) in graph.nodes() {
        let leaves = places(path).folder() != path.folder();
        let is_document =
            graph.root.providers().for_file(path).is_none_or(|provider| provider.reads() == Reads::Document);
        problems.extend(node.findings().keys().find_map(|finding| {
            let (severity, code, cause) = match finding {
                Finding::ShippingProblem(problem)
                    if problem.code == Code::UndeclaredSidecars && (leaves || moves_media) =>
                {
                    (Severity::Warning, problem.code, "the model is in a format that can't be scanned".into())
                }
                Finding::Problem(problem)
                    if node.document().is_none() || problem.code == Code::NewerFormat =>
                {
                    let severity = if leaves && is_document { Severity::Error } else { Severity::Warning };
                    (severity, problem.code, format!("the file can't be read ({})", problem.message))
                }
                _ => return None,
            };
            let hint = match code {
                Code::UndeclaredSidecars => {
                    "Check that it finds its files, and list them in the plan's `dependencies`."
                }
                _ => "Correct the file, and check the names in it.",
            };
            Some(
                Problem::new(severity, code, format!("{cause}, so no name in it is updated"), hint)
                    .in_file(path),
            )
        }));
    }
    problems
}
