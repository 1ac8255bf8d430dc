//! From a spec's paths and globs to the files that ship, and what is wrong with that set.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::built_paths::{follow_code, left_out};
use super::globs::GlobSearch;
use super::scan::read_folder;
use super::spec::{ExportSpec, PathSpec};
use crate::graph::{Finder, Graph, Link, Lookup, MANIFEST_NAME, Purpose, name_problems};
use crate::job::Io;
use crate::json::{Place, Tree};
use crate::path::{ProjectPath, has_suffix, is_absolute};
use crate::problem::{Code, Problem};
use crate::reference::{Glob, GlobSet, Reference};

pub(super) const PACKAGE_SUFFIX: &str = ".skpack";

/// The files that ship.
pub(super) struct Selection {
    /// The roots and all that they need.
    pub closure: BTreeSet<ProjectPath>,
    /// The closure and the files that are only copied.
    pub files: BTreeSet<ProjectPath>,
    /// The files that ship or were scanned, and are not in the graph.
    pub others: Vec<ProjectPath>,
    pub provenance: Provenance,
    pub problems: Vec<Problem>,
}

/// What a selection was made from, besides the graph.
#[derive(Clone, Default)]
pub(crate) struct Provenance {
    /// The file that says what ships, as problems name it.
    pub source_name: String,
    /// The user's plan, and its path from the root or else on the host.
    pub plan: Option<(Tree, String)>,
    /// The files that are only copied.
    pub listed: BTreeSet<ProjectPath>,
    /// The folders in which a new name could match a glob.
    pub globbed: BTreeSet<ProjectPath>,
}

/// An earlier build that lies among the sources would make each build twice the size of the last.
fn package_among_sources(pathspec: &PathSpec, files: &[ProjectPath]) -> Option<Problem> {
    let is_package = |name: &str| has_suffix(name, PACKAGE_SUFFIX);
    let file = files.iter().find(|file| is_package(file.name())).filter(|_| !is_package(&pathspec.text))?;
    let hint = "Write packages elsewhere, or add them to the descriptor's `ignore`, and list by its name each one that should ship.";
    Some(Problem::warning(
        Code::Unsupported,
        format!("`{}` takes in the package `{file}`", pathspec.text),
        hint,
    ))
}

/// The files that `search` selects, by glob, and what stood in the way of each glob.
async fn search_globs(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    search: &GlobSearch,
) -> Vec<(Vec<ProjectPath>, Vec<Problem>)> {
    let mut results = vec![(Vec::new(), Vec::new()); search.files.globs().len()];
    if results.is_empty() {
        return results;
    }
    let (files, mut blocked) = finder.walk(io, search, &graph.root.rules.ignore).await;
    for file in files {
        match finder.hidden_link_problem(io, &file).await {
            Some(problem) => blocked.push(problem.in_file(file)),
            None => search.files.selecting(&file).for_each(|number| results[number].0.push(file.clone())),
        }
    }
    for problem in blocked {
        let path =
            if problem.path == "." { ProjectPath::root() } else { ProjectPath::root().child(&problem.path) };
        search.wanting(&path).into_iter().for_each(|number| results[number].1.push(problem.clone()));
    }
    results
}

/// The files that `pathspecs` name, each with a pathspec that does.
async fn expand(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    spec: &ExportSpec,
    pathspecs: &[PathSpec],
    (provenance, problems): (&mut Provenance, &mut Vec<Problem>),
) -> BTreeMap<ProjectPath, Place> {
    let mut found = BTreeMap::new();
    let lookups: Vec<_> = pathspecs.iter().map(|pathspec| Lookup::at_root(&pathspec.text)).collect();
    let mut links = finder.resolve(io, &lookups).await;
    let is_plain = |(lookup, link): &(&Lookup, &mut Link)| {
        !Glob::is_pattern(&lookup.reference.name)
            && link.wanted.as_ref().is_some_and(|wanted| finder.folder_like(wanted).is_none())
    };
    let plain =
        lookups.iter().zip(&mut links).filter(is_plain).map(|(lookup, link)| (None, lookup, link)).collect();
    finder.suggest(io, &graph.root, plain).await;
    let locate = |pathspec: &PathSpec, problem: Problem| pathspec.place.mark(problem).in_file(&spec.file);
    let (mut globs, mut glob_pathspecs) = (GlobSet::default(), Vec::new());
    for (pathspec, link) in pathspecs.iter().zip(links) {
        // A file may really be called `[old].png`, so a pathspec is a glob only if no file has its name.
        let glob = match &link.wanted {
            _ if spec.literal || link.target.is_some() || is_absolute(&pathspec.text) => None,
            Some(wanted) if finder.is_folder(wanted) => Some(Glob::below(wanted)),
            Some(wanted) if Glob::is_pattern(&pathspec.text) => Some(Glob::parse(wanted.as_str())),
            Some(wanted) => finder.folder_like(wanted).map(|folder| {
                let message = format!("`{}` differs in case from the folder `{folder}`", pathspec.text);
                Err(Problem::error(Code::CaseMismatch, message, format!("Write `{folder}`.")))
            }),
            None => None,
        };
        match (glob, link.target) {
            (Some(Ok(glob)), _) => {
                globs.push(glob);
                glob_pathspecs.push(pathspec);
            }
            (Some(Err(problem)), _) => problems.push(locate(pathspec, problem)),
            (None, None) => problems.extend(link.problem.map(|problem| locate(pathspec, problem))),
            (None, Some(file)) => {
                problems.extend(link.problem.map(|problem| locate(pathspec, problem)));
                match finder.hidden_link_problem(io, &file).await {
                    Some(problem) => problems.push(locate(pathspec, problem)),
                    None => _ = found.entry(file).or_insert_with(|| pathspec.place.clone()),
                }
            }
        }
    }

    let search = GlobSearch::new(globs);
    let results = search_globs(io, graph, finder, &search).await;
    provenance.globbed.extend(search.watched(finder));
    for (pathspec, (files, blocked)) in glob_pathspecs.into_iter().zip(results) {
        if files.is_empty() && blocked.is_empty() {
            let message = format!("`{}` matches no file", pathspec.text);
            let hint = "Correct the glob, or remove it. Case matters.";
            problems.push(locate(pathspec, Problem::warning(Code::MissingFile, message, hint)));
        }
        problems.extend(
            blocked
                .into_iter()
                .chain(package_among_sources(pathspec, &files))
                .map(|problem| locate(pathspec, problem)),
        );
        for file in files {
            found.entry(file).or_insert_with(|| pathspec.place.clone());
        }
    }
    found
}

/// Reads what `spec` ships into `graph`. With `scanned`, every document below that folder is checked too.
pub(super) async fn select(
    io: &Io,
    graph: &mut Graph,
    spec: &ExportSpec,
    scanned: Option<&ProjectPath>,
) -> Result<Selection, Problem> {
    let (mut finder, mut problems) = (graph.finder(), spec.problems.clone());
    let mut provenance = Provenance {
        plan: spec.plan.clone().map(|plan| (plan, spec.file.clone())),
        source_name: spec.file.clone(),
        ..Provenance::default()
    };
    let roots = expand(io, graph, &mut finder, spec, &spec.roots, (&mut provenance, &mut problems)).await;
    let mut listed =
        expand(io, graph, &mut finder, spec, &spec.files, (&mut provenance, &mut problems)).await;
    provenance.listed = listed.keys().cloned().collect();
    graph.reads_code = true;
    graph.copied =
        Arc::new(listed.keys().filter(|path| !spec.followed.contains(path.as_str())).cloned().collect());
    graph.add_roots(io, &mut finder, roots.keys().cloned().collect()).await?;
    // A play copy stays on this machine, and what an export holds has been chosen already.
    if graph.purpose == Purpose::Ship && graph.root.manifest.is_none() {
        // A check of a folder reads all of a Godot project anyway.
        let lines = follow_code(io, graph, &mut finder, &provenance.listed, scanned.is_some()).await?;
        problems.extend(graph.withhold_ignored(io, &mut finder, &provenance.listed).await);
        problems.extend(left_out(graph, lines));
    }
    let closure: BTreeSet<_> = graph.files().cloned().collect();
    let mut files: BTreeSet<_> = closure.iter().chain(listed.keys()).cloned().collect();
    // Without its `.gdignore`, Godot would import what ships from such a folder.
    let is_unseen =
        |file: &&ProjectPath| graph.godot_project(file).is_some_and(|project| project.file(*file).is_none());
    let markers = finder.ignore_markers(io, files.iter().filter(is_unseen).collect()).await;
    files.extend(markers.into_iter().filter(|marker| finder.link_target(marker).is_none()));
    listed.extend(roots);

    let mut others = Vec::from_iter(files.difference(&closure).cloned());
    if let Some(folder) = scanned {
        let (found, blocked) =
            read_folder(io, graph, &mut finder, folder, !files.is_empty() || !problems.is_empty()).await?;
        others.retain(|path| !graph.contains(path) && found.binary_search(path).is_err());
        others.extend(found);
        problems.extend(blocked);
    }

    graph.suggest(io, &mut finder).await;
    if scanned.is_some() {
        graph.excuse_uncommitted(io, &mut finder).await;
    }

    let manifest = ProjectPath::root().child(MANIFEST_NAME);
    let mut named = name_problems([&manifest].into_iter().chain(&files));
    if files.contains(&manifest) {
        let problem = Problem::error(
            Code::CaseCollision,
            format!("an export writes its own `{MANIFEST_NAME}`"),
            "Leave the file out.",
        );
        named.push((manifest, problem));
    }
    let mut by_reference = Vec::new();
    for (file, problem) in named {
        match (first_reference(graph, &file), listed.get(&file)) {
            (Some((by, reference)), _) => by_reference.push((by, reference, problem)),
            (None, place) => {
                problems.push(place.cloned().unwrap_or_default().mark(problem).in_file(&spec.file))
            }
        }
    }
    problems.extend(graph.problems_with(by_reference));
    Ok(Selection { closure, files, others, provenance, problems })
}

fn first_reference(graph: &Graph, file: &ProjectPath) -> Option<(ProjectPath, Reference)> {
    let by = graph.consumers(file).into_iter().next()?;
    let (reference, _) =
        graph.known(&by).links.iter().find(|(_, link)| link.target.as_ref() == Some(file))?;
    Some((by.clone(), reference.clone()))
}
