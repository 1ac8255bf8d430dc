//! What a move would break, and the names that it can't see.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::moved_files::suffix;
use crate::godot::provider_by_name;
use crate::graph::mentions::ignored_by_git;
use crate::graph::{Allowed, Finder, Graph, Node, Places};
use crate::job::{EntryKind, Io};
use crate::maps::matching_names;
use crate::path::{ProjectPath, normalized};
use crate::problem::{Code, Problem, Severity, first_of};
use crate::reference::{Finding, Reads, Subject, Syntax};
use crate::workspace::ProjectScan;

/// The files that name `file` or need it without a name, as a script needs a class.
pub(super) fn users<'a>(graph: &'a Graph, file: &ProjectPath) -> impl Iterator<Item = ProjectPath> + use<'a> {
    graph.namers(file).cloned().chain(graph.consumers(file))
}

/// Warns of each file that its provider will no longer read.
pub(super) fn changed_providers(graph: &Graph, moves: &[(ProjectPath, ProjectPath)]) -> Vec<Problem> {
    let providers = graph.root.providers();
    let mut problems = Vec::new();
    for (from, to) in moves {
        // A provider that is declared for one path is rewritten to follow it.
        let loses_provider = providers.added(&Subject::Path(normalized(from.as_str()).into())).is_none()
            && providers
                .for_file(from)
                .is_some_and(|old| providers.for_file(to).is_none_or(|new| !Arc::ptr_eq(old, new)));
        let godot_loads = graph.godot_folder(from).is_some() && provider_by_name(from.name()).is_some();
        if loses_provider || godot_loads && suffix(from) != suffix(to) {
            let message = format!(
                "its new suffix makes it another kind of file than `{from}`, so what it names may no longer be checked, updated or shipped"
            );
            let hint = "Keep the suffix, or declare a provider for the new one.";
            problems.push(Problem::warning(Code::NotCarried, message, hint).in_file(to));
        }
    }
    problems
}

/// Warns of each map that a Tiled world takes in by a pattern, and would lose. `files` are all of the project's, sorted.
pub(super) fn unmatched_maps(graph: &Graph, files: &[ProjectPath], places: Places<'_>) -> Vec<Problem> {
    let mut problems = Vec::new();
    for (world, node) in graph.nodes() {
        for pattern in node.references().filter(|reference| reference.syntax == Syntax::Regex) {
            let (folder, new_folder) = (world.folder(), places(world).folder());
            let below = &files[files.partition_point(|file| *file < folder.child(""))..];
            let names = below.iter().map_while(|file| file.below(&folder)).filter(|name| !name.contains('/'));
            let maps = matching_names(&pattern.name, names).map(|name| folder.child(name));
            let maps = Vec::from_iter(maps.map(|map| (places(&map), map)));
            let beside = maps.iter().filter(|(new, _)| new.folder() == new_folder).map(|(new, _)| new.name());
            let kept =
                BTreeSet::from_iter(matching_names(&pattern.name, beside).map(|name| new_folder.child(name)));
            problems.extend(maps.iter().filter(|(new, _)| !kept.contains(new)).map(|(new, map)| {
                let message = format!("the pattern `{}` took in `{map}`, and does not take in `{new}`", pattern.name);
                let hint = "Keep the map in the world's folder under a name that matches, or add it to the world in Tiled.";
                Problem::warning(Code::NotCarried, message, hint).in_file(places(world))
            }));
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
            && let Some(user) = users(&scan.graph, from).find(|user| !places(user).is_hidden())
        {
            let message = format!("`{user}` uses it, and a reference can't reach the hidden path `{to}`");
            let hint = "Choose a path in which no name starts with a dot, or first list that path in the plan's `files`.";
            problems.push(Problem::error(Code::HiddenFile, message, hint).in_file(from));
        }
    }
    problems
}

/// Warns of the files in use that git would come to ignore, so that the next commit drops them.
pub(super) async fn newly_ignored(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    moves: &[(ProjectPath, ProjectPath)],
) -> Option<Problem> {
    let used = moves.iter().filter(|(from, _)| users(graph, from).next().is_some());
    let paths = Vec::from_iter(used.flat_map(|(from, to)| [from.clone(), to.clone()]));
    let ignored = ignored_by_git(io, &graph.root, finder, &paths).await;
    let dropped = paths.chunks(2).zip(ignored.chunks(2)).filter(|(_, ignored)| **ignored == [false, true]);
    let dropped = Vec::from_iter(dropped.map(|(pair, _)| &pair[1]));
    let message =
        format!("git ignores {}, so the next commit would drop what is in use", first_of(&dropped)?);
    let hint = "Choose another path, or change the rule in `.gitignore`.";
    Some(Problem::warning(Code::NotCarried, message, hint).in_file(dropped[0]))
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

/// Why the names in a file are not all known.
pub(super) enum Unread<'a> {
    /// It is a model in a format that can't be scanned.
    Unscanned,
    /// It is damaged, or in a version that can't be read.
    Unreadable(&'a Problem),
}

impl<'a> Unread<'a> {
    /// Why that is so of each such file. A draft may well be unfinished, and is left to the search for possible mentions.
    pub fn all(graph: &'a Graph) -> impl Iterator<Item = (&'a ProjectPath, Self)> {
        let unread = graph.nodes().filter_map(|(path, node)| Some((path, Self::of(node)?)));
        unread.filter(|(path, _)| !graph.root.is_draft(path) || users(graph, path).next().is_some())
    }

    fn of(node: &'a Node) -> Option<Self> {
        node.findings().keys().find_map(|finding| match finding {
            Finding::ShippingProblem(problem) if problem.code == Code::UndeclaredSidecars => {
                Some(Self::Unscanned)
            }
            Finding::Problem(problem) if problem.code == Code::DuplicateId => None,
            Finding::Problem(problem) if node.document().is_none() || problem.code == Code::NewerFormat => {
                Some(Self::Unreadable(problem))
            }
            _ => None,
        })
    }
}

/// Reports the files whose names can't be read, where the move may matter to them.
pub(super) fn unread_files(
    graph: &Graph,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
) -> Vec<Problem> {
    let moves_media = moves.iter().any(|(from, _)| graph.document(from).is_none());
    let report = |(path, unread): (&ProjectPath, Unread<'_>)| {
        let leaves = places(path).folder() != path.folder();
        let problem = match unread {
            // The search for names in binary files is known to find Blender's.
            Unread::Unscanned if !leaves && (!moves_media || suffix(path) == "blend") => return None,
            Unread::Unscanned => Problem::warning(
                Code::UndeclaredSidecars,
                "the model is in a format that can't be scanned, so no name in it is updated",
                "Check that it finds its files, and list them in the plan's `dependencies`.",
            ),
            Unread::Unreadable(problem) => {
                let is_document =
                    graph.provider(path).is_none_or(|provider| provider.reads() == Reads::Document);
                let severity = if leaves && is_document { Severity::Error } else { Severity::Warning };
                let effect = if graph.known(path).links.is_empty() {
                    "no name in it is updated"
                } else {
                    "a name in it may be missed"
                };
                let message = format!("the file can't be read ({}), so {effect}", problem.message);
                Problem::new(severity, problem.code, message, "Correct the file, and check the names in it.")
            }
        };
        Some(problem.in_file(path))
    };
    Unread::all(graph).filter_map(report).collect()
}
