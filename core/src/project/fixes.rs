//! `check --fix`: the strings that have exactly one right value.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::corrections::{Correction, Corrections};
use super::duplicate_ids::{claims, copies};
use super::godot_fixes::correct_godot;
use super::lists::listed_paths;
use super::move_save::{Contents, file_moves, replace_files};
use super::move_sources::only_changes_case;
use super::moved_files::{MovedFiles, is_lost};
use crate::graph::mentions::project_files;
use crate::graph::moving::respelled;
use crate::graph::{Address, Finder, Graph, Link, Lookup, Options, Stale};
use crate::hash::Entropy;
use crate::job::{Io, Part};
use crate::json::{Place, Pointer, Tree};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Base, Finding, ResourceId, Role, Syntax};
use crate::save::{FileChange, SavePlan};
use crate::workspace::{ProjectScan, adopt_plans};

/// One string that was fixed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Fix {
    /// The file.
    pub path: ProjectPath,
    /// The string's place in it, as a JSON Pointer. It is empty in a file that is not JSON.
    pub pointer: String,
    /// The problem that it had.
    pub code: Code,
    /// What it was.
    pub old: String,
    /// What it is now.
    pub new: String,
    /// Why that is right, in a few words.
    pub reason: String,
}

/// Returns the file that `holder` means by a name, and the right name for it, if that differs and only one is possible.
fn right_name(
    moved: &MovedFiles,
    holder: &ProjectPath,
    lookup: &Lookup,
    link: &Link,
) -> Option<(ProjectPath, Correction)> {
    let Lookup { base, other_base, reference } = lookup;
    let (target, code, reason) = match &link.target {
        _ if link.stale == Some(Stale::Path) => return None,
        Some(target) if link.inexact => match link.problem.as_ref().map(|problem| problem.code) {
            Some(code @ Code::CaseMismatch) => (target, code, "the file's own case"),
            Some(code @ Code::MissingFile) => (target, code, "the file of that name beside the model"),
            None if reference.syntax == Syntax::Godot => (target, Code::CaseMismatch, "the file's own case"),
            _ => (target, Code::NonPortableName, "a name that works on every machine"),
        },
        None if is_lost(link) => match moved.place(holder, &reference.name, link) {
            Some(target) => (target, Code::MissingFile, "the file was moved, and is known by its id"),
            None => (moved.namesake(holder, lookup, link)?, Code::MissingFile, "the only file of that name"),
        },
        _ => return None,
    };
    let base = other_base.as_ref().filter(|_| link.from_referrer).unwrap_or(base);
    let (old, new) = (reference.name.clone(), respelled(reference, target, base));
    Some((target.clone(), Correction { old, new, code, reason: reason.into() }))
}

/// Corrects the paths that a plan or the descriptor lists.
async fn correct_lists(
    io: &Io,
    finder: &mut Finder,
    moved: &MovedFiles,
    (path, tree): (&ProjectPath, &Tree),
    corrections: &mut Corrections,
) {
    let lines = listed_paths(tree);
    let lookups: Vec<_> =
        lines.iter().map(|line| Lookup::at_root(&line.as_str().unwrap_or_default())).collect();
    let links = finder.resolve(io, &lookups).await;
    let of_folder = |lookup: &Lookup, link: &Link| {
        let wanted = link.wanted.as_ref().filter(|_| link.target.is_none())?;
        let new = finder.folder_like(wanted).filter(|folder| folder != wanted)?.to_string();
        let old = lookup.reference.name.clone();
        Some(Correction { old, new, code: Code::CaseMismatch, reason: "the folder's own case".into() })
    };
    for (place, (lookup, link)) in tree.places(&lines).into_iter().zip(lookups.iter().zip(&links)) {
        let is_folder = link.wanted.as_ref().is_some_and(|wanted| finder.folder_like(wanted).is_some());
        let of_file = right_name(moved, path, lookup, link).filter(|_| link.target.is_some() || !is_folder);
        let of_file = of_file.map(|(_, correction)| correction);
        if let Some(correction) = of_file.or_else(|| of_folder(lookup, link)) {
            corrections.add(path, place, correction);
        }
    }
}

/// The save that fixes the graph's files, each fix, and notes on what is left. Of the project's plans, only those for
/// which `is_checked` holds are fixed.
pub(crate) async fn plan_fixes(
    io: &Io,
    mut graph: Graph,
    is_checked: impl Fn(&ProjectPath) -> bool,
    options: &Options,
    entropy: Entropy,
) -> Result<(SavePlan, Vec<Fix>, Vec<Problem>), Problem> {
    let (root, mut finder) = (graph.root.clone(), graph.finder());
    let mut scope: BTreeSet<_> = graph.files().cloned().collect();
    // Only the whole project shows where an id has gone, and who else expects it.
    if graph.godot_projects().next().is_some() {
        graph = ProjectScan::read(io, (*root).clone(), &mut finder, &[]).await?.graph;
        scope.extend(
            graph
                .godot_projects()
                .flat_map(|project| &project.files)
                .filter(|file| is_checked(file))
                .cloned(),
        );
    } else if graph.shared_ids().next().is_some() || claims(&graph).iter().any(|claim| claim.target.is_none())
    {
        let (mut documents, _) = finder.by_suffix(io, &root, &ProjectPath::root()).await;
        documents.extend(root.descriptor_path().cloned());
        graph.add_unreferenced(io, &mut finder, documents).await?;
    }
    let (claims, mut notes, mut corrections) = (claims(&graph), Vec::new(), Corrections::default());
    let copies = copies(&graph, &claims, &scope, &mut notes);
    let mut moved = MovedFiles::of(&graph, &claims, &copies, &mut notes);
    if options.accepts_suggestions {
        let files = project_files(io, &root, &mut finder).await?;
        moved.accept_namesakes(files.into_iter().filter(|file| !root.is_draft(file)));
        let namesakes = moved.unread_namesakes(&graph);
        graph.add_roots(io, &mut finder, namesakes).await?;
    }
    renew_ids(&graph, &copies, entropy, &mut corrections);
    correct_names(io, &graph, &mut finder, &moved, scope.clone(), &mut corrections, &mut notes).await;
    let companions = correct_godot(&graph, &scope, entropy, &mut corrections, &mut notes);

    let plans = adopt_plans(io, &mut (*root).clone(), &mut finder).await.unwrap_or_default();
    let descriptor = root.descriptor.clone().map(|tree| (root.descriptor_path.clone(), tree));
    let lists: BTreeMap<_, _> =
        plans.into_iter().chain(descriptor).filter(|(path, _)| is_checked(path)).collect();
    for list in &lists {
        correct_lists(io, &mut finder, &moved, list, &mut corrections).await;
    }

    let (mut save, mut fixes) = (SavePlan::new(root.folder().clone()), Vec::new());
    let mut contents = Contents::new();
    for (path, corrections) in corrections.0 {
        if graph.node(&path).is_some_and(|node| node.newer_format().is_some()) {
            continue;
        }
        let edits = corrections.values().map(|(place, correction)| (place.clone(), correction.new.clone()));
        let rewrite = graph.rewrite_of(&path, edits.collect());
        let (old, content) = match lists.get(&path) {
            Some(tree) => {
                let new = rewrite.apply(tree).map_err(|problem| problem.in_file(&path))?;
                (tree.digest(), vec![Part::Bytes(new.to_bytes().into())])
            }
            None => match (graph.stored_digest(io, &path).await?, graph.rewrite(io, &path, &rewrite).await) {
                (_, Err(problem)) if problem.code == Code::Unsupported => {
                    notes.push(problem.as_a(Severity::Note));
                    continue;
                }
                (old, content) => (old, content?),
            },
        };
        fixes.extend(corrections.into_values().map(|(place, Correction { old, new, code, reason })| Fix {
            path: path.clone(),
            pointer: place.pointer.to_string(),
            code,
            old,
            new,
            reason,
        }));
        contents.insert(path, (old, content));
    }
    let (respelled, moved_away): (Vec<_>, Vec<_>) =
        companions.iter().cloned().partition(|(from, to)| only_changes_case(from, to));
    save.changes
        .extend(respelled.into_iter().map(|(path, to)| FileChange::Respell { path, name: to.name().into() }));
    save.changes.extend(file_moves(io, &graph, &moved_away, &mut contents).await?);
    replace_files(&graph, contents, &mut save);
    let new_paths = BTreeMap::from_iter(companions);
    fixes.extend(new_paths.iter().map(|(from, to)| Fix {
        path: from.clone(),
        pointer: String::new(),
        code: Code::OrphanCompanion,
        old: from.to_string(),
        new: to.to_string(),
        reason: "it stayed behind when its file was moved".into(),
    }));
    for fix in &mut fixes {
        fix.path = new_paths.get(&fix.path).unwrap_or(&fix.path).clone();
    }
    fixes.sort_by(|a, b| a.path.cmp(&b.path));
    // A name was fixed by an id, and an id by who names it.
    let evidence = moved.files().chain(copies.values().map(|(_, original)| &original.path));
    save.depends.extend(evidence.filter_map(|path| Some((path.clone(), graph.node(path)?.digest()?))));
    Ok((save, fixes, notes))
}

/// Gives each copy a new id, in itself and wherever the old one is expected of it.
fn renew_ids(
    graph: &Graph,
    copies: &BTreeMap<Address, (ResourceId, Address)>,
    entropy: Entropy,
    corrections: &mut Corrections,
) {
    for (index, (copy, (old, original))) in copies.iter().enumerate() {
        let new = ResourceId::new(entropy.derive(index as u64)).to_string();
        let mut renew = |path: &ProjectPath, pointer: Pointer, reason: String| {
            let written = graph.document(path).and_then(|document| document.value().at(&pointer)?.as_str());
            if let Some(written) = written.filter(|written| ResourceId::parse(written) == Some(*old)) {
                let correction =
                    Correction { old: written.into(), new: new.clone(), code: Code::DuplicateId, reason };
                corrections.add(path, Place { pointer, ..Place::default() }, correction);
            }
        };
        let own = graph
            .known(&copy.path)
            .places(|finding| matches!(finding, Finding::Id { scope, .. } if *scope == copy.aliases));
        for (_, place) in own {
            renew(&copy.path, place.pointer, format!("it is a copy of {original}"));
        }

        let mut expecting =
            Vec::from_iter(copy.pointer().split_last().map(|(entry, _)| (copy.path.clone(), entry)));
        for user in graph.consumers(&copy.path).into_iter().filter(|_| copy.aliases.is_empty()) {
            let names_copy = |name: &str| graph.target(&user, name) == Some(&copy.path);
            let entries = graph.known(&user).places(|finding| match finding {
                Finding::External { name, .. } => names_copy(name),
                Finding::Reference(reference) => {
                    user == graph.root.descriptor_path && names_copy(&reference.name)
                }
                _ => false,
            });
            expecting.extend(entries.into_iter().filter_map(|(finding, place)| match finding {
                Finding::External { .. } => Some((user.clone(), place.pointer)),
                _ => Some((user.clone(), place.pointer.split_last().filter(|(_, key)| *key == "path")?.0)),
            }));
        }
        for (user, entry) in expecting {
            renew(&user, entry.child("id"), format!("it is the new id of {copy}"));
        }
    }
}

/// Fixes the names in `scope`, and in whatever the fixed names lead to.
async fn correct_names(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    moved: &MovedFiles,
    mut scope: BTreeSet<ProjectPath>,
    corrections: &mut Corrections,
    notes: &mut Vec<Problem>,
) {
    let mut waiting = Vec::from_iter(scope.iter().cloned());
    while let Some(path) = waiting.pop() {
        let Some(node) = graph.node(&path) else { continue };
        let mut names = BTreeMap::new();
        for (reference, link) in node.links.iter().filter(|(reference, _)| !reference.read_only) {
            // A string that finds nothing may never have been a path.
            if link.target.is_none() && matches!(reference.role, Role::Mention | Role::Prefix) {
                continue;
            }
            // The names in a moved file still start from where it was.
            let origin = moved
                .origin(&path)
                .filter(|_| reference.base == Base::Document && reference.role != Role::Mention);
            if origin.is_none() && !link.inexact && !is_lost(link) {
                continue;
            }
            let lookup = node.lookup(&path, reference);
            let mut found = right_name(moved, &path, &lookup, link);
            if let Some(origin) = origin.filter(|_| found.is_none() || link.target.is_some()) {
                let before = Lookup { base: origin.clone(), ..node.lookup(&path, reference) };
                match (finder.resolve(io, &[before]).await.remove(0).target, &link.target) {
                    (Some(was), None) if is_lost(link) => {
                        let (old, new) =
                            (reference.name.clone(), reference.syntax.format_path(&was, &lookup.base));
                        let reason = format!("this file was moved from {origin}");
                        found = Some((was, Correction { old, new, code: Code::MissingFile, reason }));
                    }
                    (Some(was), Some(is)) if was != *is => {
                        let message = format!(
                            "this file was moved, and `{}` now finds `{is}` where it found `{was}`",
                            reference.name
                        );
                        let right = reference.syntax.format_path(&was, &lookup.base);
                        let hint = format!("If it still means `{was}`, write `{right}`.");
                        let problem = Problem::warning(Code::NotCarried, message, hint).in_file(&path);
                        let places = node.places(|finding| finding.reference() == Some(reference));
                        notes.extend(places.first().map(|(_, place)| place.mark(problem)));
                    }
                    _ => {}
                }
            }
            if let Some((target, correction)) = found {
                let reached =
                    if scope.contains(&target) { BTreeSet::new() } else { graph.closure([&target]) };
                waiting.extend(reached.into_iter().filter(|file| scope.insert(file.clone())));
                names.insert(Finding::Reference(reference.clone()), correction);
            }
        }
        corrections.add_all(graph, &path, names);
    }
}
