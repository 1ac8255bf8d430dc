//! Refusing to delete a file that anything in the project uses, open or not.
//!
//! It is checked twice: when the delete is staged, so that the user hears at once, and under the lock of the save,
//! since another program may have saved in between. Only a delete pays for reading the whole project.

use std::collections::BTreeSet;
use std::sync::Arc;

use bytes::Bytes;

use super::overlay::Overlay;
use super::prepared::Prepared;
use super::project_scan::{ProjectScan, listed_files};
use super::revision::Delta;
use super::snapshot::Snapshot;
use crate::graph::{Content, Finder, Graph, Node, Purpose, Root};
use crate::job::{Io, Step};
use crate::json::Pointer;
use crate::path::{ProjectPath, fold};
use crate::problem::{self, Code, Error, Problem, Result};
use crate::reference::{Finding, Pattern, Reads, Role};
use crate::save::{ReadLock, SavePlan};

type Paths = BTreeSet<ProjectPath>;

/// Refuses the change if it deletes a saved file that is in use.
pub(super) async fn check_deletions(prepared: Prepared, io: &Io) -> Result<Prepared> {
    let next = &prepared.next;
    let removed = prepared.revised.files.iter().filter(|file| file.delta == Delta::Removed);
    let deleted: Paths = removed.map(|file| file.path.clone()).filter(|path| next.is_dirty(path)).collect();
    if !deleted.is_empty() {
        let staged = Paths::from_iter(next.dirty());
        let read = || remaining_uses(next, io, &staged, &deleted);
        Error::unless_clean(ReadLock::around(io, &next.graph.root.location.folder, read).await??)?;
    }
    Ok(prepared)
}

/// Makes the save of `targets` a conflict if a file that it deletes has come into use.
pub(super) fn guard_deletions(snapshot: &Snapshot, targets: &Paths, plan: &mut SavePlan) {
    let deleted: Paths = targets.iter().filter(|path| snapshot.content(path).is_none()).cloned().collect();
    if deleted.is_empty() {
        return;
    }
    let shared = Arc::new((snapshot.clone(), targets.clone(), deleted));
    plan.require(move |io| {
        let shared = shared.clone();
        Box::pin(async move {
            let (saved, targets, deleted) = &*shared;
            let mut problems = remaining_uses(saved, io, targets, deleted).await?;
            for problem in &mut problems {
                problem.code = Code::Conflict;
                problem.hint += " Or undo the change that deletes it.";
            }
            Error::unless_clean(problems).map(drop)
        })
    });
}

/// The uses that forbid deleting `deleted`, in the project on disk with the changes to `staged` made.
async fn remaining_uses(
    snapshot: &Snapshot,
    io: &Io,
    staged: &Paths,
    deleted: &Paths,
) -> Result<Vec<Problem>, Problem> {
    // A file that goes is shown as one that names nothing, so that every name of it still finds it.
    let blank = || Content::Bytes(Bytes::from_static(b"{}"));
    let files = staged.iter().map(|path| (path.clone(), Some(snapshot.content(path).unwrap_or_else(blank))));
    let (folder, options) = (snapshot.graph.root.location.folder.clone(), snapshot.options.clone());
    // What is open is in use even where a scan would pass over it.
    let open: Vec<_> =
        snapshot.graph.roots().filter(|path| snapshot.content(path).is_some()).cloned().collect();
    let scan = Step::start(async move |io| {
        let root = Root::open(&io, folder, &options).await?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        ProjectScan::read(&io, root, &mut finder, &open).await
    });
    let mut overlay = Overlay::new(&snapshot.graph.root, files.collect());
    let scan = io.run_with(scan, &mut overlay).await?;

    let is_media =
        |path: &&ProjectPath| snapshot.saved_content(path).is_none_or(|old| old.document().is_none());
    let mut problems = certain_uses(&scan, deleted, |_, _| false);
    problems.extend(possible_uses(&scan, deleted, deleted.iter().find(is_media)));
    let gone: BTreeSet<_> =
        staged.iter().filter(|path| snapshot.content(path).is_none()).map(ProjectPath::as_str).collect();
    problems.retain(|problem| !gone.contains(&*problem.path));
    problem::sort(&mut problems);
    Ok(problems)
}

fn in_use(file: &ProjectPath) -> Problem {
    let hint = "Remove that use first. To move the file and update all that names it, use `mv`.";
    Problem::error(Code::MissingFile, format!("`{file}` can't be deleted, because this file uses it"), hint)
}

fn maybe_in_use(file: &ProjectPath, code: Code, cause: &str, hint: &str) -> Problem {
    Problem::error(code, format!("`{file}` can't be deleted, because this may use it: {cause}"), hint)
}

/// Each file that names one of `deleted`, and each line of a plan that does, but for the places for which `is_spared` holds.
pub(crate) fn certain_uses(
    scan: &ProjectScan,
    deleted: &Paths,
    is_spared: impl Fn(&ProjectPath, &Pointer) -> bool,
) -> Vec<Problem> {
    [named_uses(scan, deleted, is_spared), listed_uses(scan, deleted)].concat()
}

/// The first place at which each file names each of `deleted`.
fn named_uses(
    scan: &ProjectScan,
    deleted: &Paths,
    is_spared: impl Fn(&ProjectPath, &Pointer) -> bool,
) -> Vec<Problem> {
    let users: BTreeSet<_> = deleted.iter().flat_map(|file| scan.graph.namers(file)).collect();
    let mut problems = Vec::new();
    for user in users {
        let node = scan.graph.known(user);
        let named = |finding: &Finding| match finding {
            Finding::Reference(reference) if reference.role != Role::Optional => {
                let file = node.links.get(reference)?.target.as_ref()?;
                deleted.contains(file).then_some((file, reference.role))
            }
            _ => None,
        };
        let mut seen = BTreeSet::new();
        let places = node.places(|finding| named(finding).is_some());
        for (finding, place) in places.into_iter().filter(|(_, place)| !is_spared(user, &place.pointer)) {
            let Some((file, role)) = named(&finding).filter(|(file, _)| seen.insert(*file)) else {
                continue;
            };
            let problem = match role {
                Role::Mention => {
                    let mut problem = in_use(file);
                    problem.message += ": its path is in a string";
                    problem
                }
                _ => in_use(file),
            };
            problems.push(place.mark(problem).in_file(user));
        }
    }
    problems
}

/// Each line of a plan or of the descriptor that spells one of `deleted`.
fn listed_uses(scan: &ProjectScan, deleted: &Paths) -> Vec<Problem> {
    let root = &scan.graph.root;
    let plans = scan.plans.iter().map(|(path, tree)| (path, tree));
    let mut problems = Vec::new();
    for (path, tree) in plans.chain(root.descriptor_path().zip(root.descriptor.as_ref())) {
        let lines =
            listed_files(tree).into_iter().filter_map(|(line, file)| Some((line, deleted.get(&file)?)));
        let (lines, files): (Vec<_>, Vec<_>) = lines.unzip();
        let places = tree.places(&lines).into_iter().zip(files);
        problems.extend(places.map(|(place, file)| place.mark(in_use(file)).in_file(path)));
    }
    problems
}

/// Whatever could not be read, and so is no proof that `deleted` are unused. A model can only use `media`.
pub(crate) fn possible_uses(
    scan: &ProjectScan,
    deleted: &Paths,
    media: Option<&ProjectPath>,
) -> Vec<Problem> {
    let (graph, Some(first)) = (&scan.graph, deleted.first()) else { return Vec::new() };
    let folders = scan.problems.iter().filter(|problem| matches!(problem.code, Code::Io | Code::Locked));
    let rules = graph.root.problems.iter().filter(|problem| problem.is_error());
    let mut problems: Vec<_> = (folders.chain(rules))
        .map(|problem| {
            let message =
                format!("`{first}` can't be deleted, because its users are not known: {}", problem.message);
            Problem::error(problem.code, message, &problem.hint).in_file(&problem.path)
        })
        .collect();
    let opaque = opaque_models(graph);
    for (path, node) in graph.nodes() {
        let is_document = graph
            .root
            .rules
            .providers
            .for_file(path)
            .is_none_or(|provider| provider.reads() == Reads::Document);
        let Some(file) = Some(first).filter(|_| is_document).or(media) else { continue };
        let problem = match unreadable(node) {
            Some(problem) => Some(maybe_in_use(
                file,
                problem.code,
                &format!("it can't be read ({})", problem.message),
                "Repair or remove it, or add it to the descriptor's `ignore`.",
            )),
            None if opaque.contains(path) => media.map(|file| {
                let hint = "List the files that it needs in the plan's `dependencies`.";
                maybe_in_use(file, Code::UndeclaredSidecars, "it is a model that can't be scanned", hint)
            }),
            None => named_by_extension(node, deleted).map(|file| {
                let cause = "it holds that name, and has an extension that no provider covers";
                maybe_in_use(file, Code::UnknownExtension, cause, "Declare a provider for the extension.")
            }),
        };
        problems.extend(problem.map(|problem| problem.in_file(path)));
    }
    problems
}

/// Why the names in a file are not known, if they are not.
fn unreadable(node: &Node) -> Option<&Problem> {
    node.findings().keys().find_map(|finding| match finding {
        Finding::Problem(problem) if node.document().is_none() || problem.code == Code::NewerFormat => {
            Some(problem)
        }
        _ => None,
    })
}

fn has_obstacle(node: &Node, code: Code) -> bool {
    node.findings()
        .keys()
        .any(|finding| matches!(finding, Finding::ShippingProblem(problem) if problem.code == code))
}

/// The models in use whose sidecars nobody has declared. An artist's source that only lies in the project is not one.
fn opaque_models(graph: &Graph) -> BTreeSet<&ProjectPath> {
    let links = graph.nodes().map(|(_, node)| node).flat_map(|node| node.links.iter());
    let models = links.filter(|(reference, _)| reference.role == Role::Model);
    let models: BTreeSet<_> = models.filter_map(|(_, link)| link.target.as_ref()).collect();
    let is_opaque = |node: &Node| node.is_unknown() || has_obstacle(node, Code::UndeclaredSidecars);
    models.into_iter().filter(|path| graph.node(path).is_some_and(is_opaque)).collect()
}

/// One of `deleted` whose name ends a string in a document with an unknown extension.
fn named_by_extension<'a>(node: &Node, deleted: &'a Paths) -> Option<&'a ProjectPath> {
    let document = node.document().filter(|_| has_obstacle(node, Code::UnknownExtension))?;
    let values = Pattern::parse("/**/extensions/**").ok()?.find(document.value());
    let strings = values.into_iter().filter_map(|value| value.as_str());
    let names: BTreeSet<_> =
        strings.filter_map(|text| Some(fold(text.rsplit(['/', '\\']).next()?).into_owned())).collect();
    deleted.iter().find(|file| names.contains(&*fold(file.name())))
}
