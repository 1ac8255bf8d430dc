//! The mentions that a move rewrites, and what may name a moved file and is not certain enough to rewrite.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::graph::mentions::{Sighting, affected_by_move};
use crate::graph::moving::held_by_binary;
use crate::graph::{GODOT_PROJECT, Graph, Link, Places, read_whole};
use crate::job::Io;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{Reference, Role};
use crate::text::decode;
use crate::workspace::ProjectScan;

/// The most characters of a line that are shown.
const LONGEST_LINE: usize = 160;

/// A line that a move leaves as it is, although it may name what moves: prose, a comment, a bare name or the start of a path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PossibleMention {
    /// The file, by its new path.
    pub path: ProjectPath,
    /// The line's number, unless the file has no lines.
    pub line: Option<u32>,
    /// The line, or a part of a long one.
    pub text: String,
    /// The new path of a file or folder that it may mean.
    pub target: ProjectPath,
}

/// A path in a string that a move rewrites. No format says that it is a path, so the user may want to look.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RewrittenMention {
    /// The file, by its new path.
    pub path: ProjectPath,
    /// The line's number, unless the file has no lines.
    pub line: Option<u32>,
    /// The path as it was.
    pub old: String,
    /// The path as it is after the move.
    pub new: String,
}

/// Returns the mentions that change in `files`, in order.
pub(super) fn rewritten_mentions<'a>(
    graph: &Graph,
    files: impl Iterator<Item = &'a ProjectPath>,
    places: Places<'_>,
) -> Vec<RewrittenMention> {
    let mut mentions = BTreeSet::new();
    for (file, node) in files.filter_map(|file| Some((file, graph.node(file)?))) {
        let names = graph.renamed_mentions(file, places);
        if names.is_empty() {
            continue;
        }
        let found = node.places(|finding| finding.reference().is_some_and(|name| names.contains_key(name)));
        mentions.extend(found.iter().filter_map(|(finding, place)| {
            let (old, line) = (finding.reference()?, place.position.map(|position| position.line));
            Some(RewrittenMention {
                path: places(file),
                line,
                old: old.name.clone(),
                new: names[old].clone(),
            })
        }));
    }
    Vec::from_iter(mentions)
}

/// Returns the lines to list, in order. Each binary file that the move would break is added to `problems`.
pub(super) async fn possible_mentions(
    io: &Io,
    scan: &ProjectScan,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
    problems: &mut Vec<Problem>,
) -> Result<Vec<PossibleMention>, Problem> {
    let (graph, mut lines) = (&scan.graph, BTreeMap::new());
    for Sighting { file, target, position, excerpt } in affected_by_move(io, graph, places).await? {
        match position {
            Some(position) => {
                _ = lines.insert((places(&file), Some(position.line)), (excerpt, places(&target)))
            }
            None => problems.push(held_by_binary(&file, &target)),
        }
    }

    let destinations = BTreeSet::from_iter(moves.iter().map(|(_, to)| to));
    let exists = |file: &ProjectPath| scan.files.binary_search(file).is_ok();
    let will_exist =
        |file: &ProjectPath| destinations.contains(file) || exists(file) && places(file) == *file;
    for (path, node) in graph.nodes() {
        let mut doubtful = BTreeMap::from_iter(graph.doubtful_mentions(path, places, [&exists, &will_exist]));
        // The search does not work out what Godot's constants add up to, nor look into its binary files.
        let is_moved_folder =
            |link: &Link| link.wanted.as_ref().is_some_and(|folder| places(folder) != *folder);
        let constants = node
            .links
            .iter()
            .filter(|(reference, link)| reference.role == Role::Source && is_moved_folder(link));
        let rewritten = BTreeSet::from_iter(constants.map(|(reference, _)| &reference.name));
        let in_godot = node
            .links
            .iter()
            .filter(|(reference, _)| reference.is_res_path() && !rewritten.contains(&reference.name));
        let prefixes = in_godot.filter_map(|(reference, link)| {
            Some((reference, moved_under_prefix(graph, path, link, places, moves)?.clone()))
        });
        doubtful.extend(prefixes);
        if !doubtful.is_empty() {
            for (line, text, target) in lines_of(io, graph, path, &doubtful).await {
                lines.entry((places(path), line)).or_insert((text, target));
            }
        }
    }
    // Prose breaks nothing, so code comes first.
    let code = BTreeSet::from_iter(graph.files().map(places));
    let line = |((path, line), (text, target))| PossibleMention { path, line, text, target };
    let mut lines = Vec::from_iter(lines.into_iter().map(line));
    lines.sort_by_key(|line| !code.contains(&line.path));
    Ok(lines)
}

/// The new path of a moved file whose old one starts as a path that `holder` builds does.
fn moved_under_prefix<'a>(
    graph: &Graph,
    holder: &ProjectPath,
    link: &Link,
    places: Places<'_>,
    moves: &'a [(ProjectPath, ProjectPath)],
) -> Option<&'a ProjectPath> {
    link.prefixes.iter().find_map(|prefix| {
        let (from, to) = moves.get(moves.partition_point(|(from, _)| from.as_str() < prefix.as_str()))?;
        let top = graph.known(holder).top();
        let is_whole_project =
            prefix.trim_end_matches('/') == top.as_str() || places(&top.child(GODOT_PROJECT)).folder() != top;
        (from.as_str().starts_with(prefix.as_str()) && !is_whole_project).then_some(to)
    })
}

/// The number and text of each line that holds one of `names`, with the file that the name stands for.
async fn lines_of(
    io: &Io,
    graph: &Graph,
    path: &ProjectPath,
    names: &BTreeMap<&Reference, ProjectPath>,
) -> Vec<(Option<u32>, String, ProjectPath)> {
    let bytes = read_whole(io, graph.root.folder().at(path), graph.root.limits()).await.unwrap_or_default();
    let text = decode(&bytes);
    let lines = Vec::from_iter(text.lines());
    let found =
        graph.known(path).places(|finding| finding.reference().is_some_and(|name| names.contains_key(name)));
    let shown = found.iter().filter_map(|(finding, place)| {
        let (reference, number) = (finding.reference()?, place.position.map(|position| position.line));
        let line =
            number.and_then(|number| lines.get((number as usize).checked_sub(1)?)).map(|line| line.trim());
        let text = line.filter(|line| line.len() <= LONGEST_LINE).unwrap_or(&reference.name);
        Some((number, text.to_owned(), names[reference].clone()))
    });
    shown.collect()
}
