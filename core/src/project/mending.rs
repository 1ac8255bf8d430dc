//! `check --fix`: the strings that have exactly one right value.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::lists::listed_paths;
use super::moves::{Moves, is_lost};
use super::survey::{adopt_plans, tree_of};
use super::twins::{claims, copies};
use crate::graph::{Address, Finder, Graph, Link, Question};
use crate::hash::Entropy;
use crate::job::{Io, Part};
use crate::json::{Json, Operation, Pointer, Tree};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, ResourceId};
use crate::save::{FileChange, SavePlan};

/// One string that was mended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mend {
    /// The file.
    pub path: ProjectPath,
    /// The string's place in it, as a JSON Pointer.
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

#[derive(Clone)]
struct Remedy {
    text: String,
    code: Code,
    reason: String,
}

type Remedies = BTreeMap<ProjectPath, BTreeMap<Pointer, Remedy>>;

fn prescribe(remedies: &mut Remedies, path: &ProjectPath, at: Pointer, remedy: Remedy) {
    remedies.entry(path.clone()).or_default().insert(at, remedy);
}

/// The right spelling of a name that `holder` writes, if it has another and only one is possible.
fn remedy(
    moves: &Moves,
    holder: &ProjectPath,
    Question { base, reference, .. }: &Question,
    link: &Link,
) -> Option<(ProjectPath, Remedy)> {
    let (target, code, reason) = match &link.target {
        Some(target) if link.inexact => {
            let code = link.problem.as_ref().map(|it| it.code).filter(|it| *it == Code::CaseMismatch);
            let reason =
                if code.is_some() { "the file's own case" } else { "a name that works on every machine" };
            (target, code.unwrap_or(Code::NonPortableName), reason)
        }
        None if is_lost(link) => {
            let moved = moves.place(holder, &reference.name, link)?;
            (moved, Code::MissingFile, "the file was moved, and is known by its id")
        }
        _ => return None,
    };
    Some((target.clone(), Remedy { text: reference.syntax.spell(target, base), code, reason: reason.into() }))
}

/// The remedies for the paths that a plan or the descriptor lists.
async fn relist(
    io: &Io,
    finder: &mut Finder,
    moves: &Moves,
    (path, tree): (&ProjectPath, &Tree),
) -> BTreeMap<Pointer, Remedy> {
    let lines = listed_paths(tree);
    let questions: Vec<_> =
        lines.iter().map(|it| Question::listed(&it.as_str().unwrap_or_default())).collect();
    let links = finder.resolve(io, &questions).await;
    let of_folder = |link: &Link| {
        let wanted = link.wanted.as_ref().filter(|_| link.target.is_none())?;
        let text = finder.folder_like(wanted).filter(|it| it != wanted)?.to_string();
        Some(Remedy { text, code: Code::CaseMismatch, reason: "the folder's own case".into() })
    };
    let found = tree.places(&lines).into_iter().zip(questions.iter().zip(&links));
    found
        .filter_map(|(place, (question, link))| {
            let remedy = remedy(moves, path, question, link).map(|(_, remedy)| remedy);
            Some((place.pointer, remedy.or_else(|| of_folder(link))?))
        })
        .collect()
}

/// The save that mends the graph's files, each mend, and notes on what is left. Of the project's plans, only those for
/// which `is_checked` holds are mended.
pub(crate) async fn mending(
    io: &Io,
    mut graph: Graph,
    is_checked: impl Fn(&ProjectPath) -> bool,
    entropy: Entropy,
) -> Result<(SavePlan, Vec<Mend>, Vec<Problem>), Problem> {
    let (root, mut finder) = (graph.root.clone(), graph.finder());
    let scope: BTreeSet<_> = graph.files().cloned().collect();
    // Only the whole project shows where an id has gone, and who else expects it.
    if graph.shared_ids().next().is_some() || claims(&graph).iter().any(|it| it.target.is_none()) {
        let (mut documents, _) = finder.by_suffix(io, &root, &ProjectPath::root()).await;
        documents.extend(root.descriptor_path().cloned());
        graph.add_strays(io, &mut finder, documents).await?;
    }
    let (claims, mut notes, mut remedies) = (claims(&graph), Vec::new(), Remedies::new());
    let copies = copies(&graph, &claims, &scope, &mut notes);
    let moves = Moves::of(&graph, &claims, &copies, &mut notes);
    renew_ids(&graph, &copies, entropy, &mut remedies);
    respell(io, &graph, &mut finder, &moves, scope, &mut remedies, &mut notes).await;

    let mut trees = BTreeMap::new();
    let plans = adopt_plans(io, &mut (*root).clone(), &mut finder).await.unwrap_or_default();
    let descriptor = root.descriptor.clone().map(|tree| (root.descriptor_path.clone(), tree));
    for (path, tree) in plans.into_iter().chain(descriptor).filter(|(path, _)| is_checked(path)) {
        let found = relist(io, &mut finder, &moves, (&path, &tree)).await;
        if !found.is_empty() {
            remedies.entry(path.clone()).or_default().extend(found);
            trees.insert(path, tree);
        }
    }

    let (mut save, mut mends) = (SavePlan::new(root.folder.clone()), Vec::new());
    for (path, remedies) in remedies {
        let tree = match trees.remove(&path) {
            Some(plan) => plan,
            None if graph.nodes[&path].newer_format().is_some() => continue,
            None => tree_of(io, &graph, &path).await.map_err(|problem| problem.in_file(&path))?,
        };
        let content = Part::Bytes(mended(&path, &tree, remedies, &mut mends)?.to_bytes().into());
        let document = graph.document(&path);
        save.migrated.extend(document.filter(|it| it.is_migrated()).map(|_| path.clone()));
        save.changes.push(FileChange::Replace {
            old: document.map_or(&tree, |it| it.stored()).digest(),
            path,
            content,
        });
    }
    // A name was mended by an id, and an id by who names it.
    let evidence = moves.files().chain(copies.values().map(|(_, original)| &original.path));
    save.depends.extend(evidence.filter_map(|it| Some((it.clone(), graph.nodes.get(it)?.digest()?))));
    Ok((save, mends, notes))
}

fn mended(
    path: &ProjectPath,
    tree: &Tree,
    remedies: BTreeMap<Pointer, Remedy>,
    mends: &mut Vec<Mend>,
) -> Result<Tree, Problem> {
    let mut patch = Vec::new();
    for (at, Remedy { text, code, reason }) in remedies {
        let Some(old) = tree.root().at(&at).and_then(|it| it.as_str()).filter(|old| *old != text) else {
            continue;
        };
        let (value, pointer) = (Json::string(&text), at.to_string());
        mends.push(Mend { path: path.clone(), pointer, code, old: old.into(), new: text, reason });
        patch.push(Operation::Replace { path: at, value });
    }
    tree.patched(&patch).map_err(|problem| problem.in_file(path))
}

/// Gives each copy a new id, in itself and wherever the old one is expected of it.
fn renew_ids(
    graph: &Graph,
    copies: &BTreeMap<Address, (ResourceId, Address)>,
    entropy: Entropy,
    remedies: &mut Remedies,
) {
    for (index, (copy, (old, original))) in copies.iter().enumerate() {
        let text = ResourceId::new(entropy.derive(index as u64)).to_string();
        let remedy = |reason| Remedy { text: text.clone(), code: Code::DuplicateId, reason };
        let own = graph.nodes[&copy.path]
            .places(|it| matches!(it, Finding::Id { scope, .. } if *scope == copy.aliases));
        for (_, place) in own {
            prescribe(remedies, &copy.path, place.pointer, remedy(format!("it is a copy of {original}")));
        }

        let mut expecting =
            Vec::from_iter(copy.pointer().split_last().map(|(entry, _)| (copy.path.clone(), entry)));
        for user in graph.consumers(&copy.path).into_iter().filter(|_| copy.aliases.is_empty()) {
            let names_copy = |name: &str| graph.target(&user, name) == Some(&copy.path);
            let entries = graph.nodes[&user].places(|it| match it {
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
        for (user, at) in expecting.into_iter().map(|(user, entry)| (user, entry.child("id"))) {
            let expected =
                graph.document(&user).and_then(|it| ResourceId::parse(&it.value().at(&at)?.as_str()?));
            if expected == Some(*old) {
                prescribe(remedies, &user, at, remedy(format!("it is the new id of {copy}")));
            }
        }
    }
}

/// Mends the names in `scope`, and in whatever the mended names lead to.
async fn respell(
    io: &Io,
    graph: &Graph,
    finder: &mut Finder,
    moves: &Moves,
    mut scope: BTreeSet<ProjectPath>,
    remedies: &mut Remedies,
    notes: &mut Vec<Problem>,
) {
    let mut waiting = Vec::from_iter(scope.iter().cloned());
    while let Some(path) = waiting.pop() {
        let Some(node) = graph.nodes.get(&path) else { continue };
        let mut names = BTreeMap::new();
        for (reference, link) in node.links.iter().filter(|(it, _)| !it.fixed) {
            // The names in a moved file still start from where it was.
            let origin = moves.origin(&path).filter(|_| reference.base == Base::Document);
            if origin.is_none() && !link.inexact && !is_lost(link) {
                continue;
            }
            let question = node.question(&path, reference);
            let mut found = remedy(moves, &path, &question, link);
            if let Some(origin) = origin.filter(|_| found.is_none() || link.target.is_some()) {
                let before = Question { base: origin.clone(), ..node.question(&path, reference) };
                match (finder.resolve(io, &[before]).await.remove(0).target, &link.target) {
                    (Some(was), None) if is_lost(link) => {
                        let text = reference.syntax.spell(&was, &question.base);
                        let reason = format!("this file was moved from {origin}");
                        found = Some((was, Remedy { text, code: Code::MissingFile, reason }));
                    }
                    (Some(was), Some(is)) if was != *is => {
                        let message = format!(
                            "this file was moved, and `{}` now finds `{is}` where it found `{was}`",
                            reference.name
                        );
                        let right = reference.syntax.spell(&was, &question.base);
                        let hint = format!("If it still means `{was}`, write `{right}`.");
                        let problem = Problem::warning(Code::NotCarried, message, hint).in_file(&path);
                        let places =
                            node.places(|it| matches!(it, Finding::Reference(it) if it == reference));
                        notes.extend(places.first().map(|(_, place)| place.mark(problem)));
                    }
                    _ => {}
                }
            }
            if let Some((target, remedy)) = found {
                let reached =
                    if scope.contains(&target) { BTreeSet::new() } else { graph.closure([&target]) };
                waiting.extend(reached.into_iter().filter(|it| scope.insert(it.clone())));
                names.insert(Finding::Reference(reference.clone()), remedy);
            }
        }
        if !names.is_empty() {
            for (finding, place) in node.places(|finding| names.contains_key(finding)) {
                prescribe(remedies, &path, place.pointer, names[&finding].clone());
            }
        }
    }
}
