//! `check --fix`: the strings that have exactly one right value.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::survey::{adopt_plans, tree_of};
use super::twins::{Claim, claims, copies};
use crate::graph::{Address, Finder, Graph, Link, Question};
use crate::hash::Entropy;
use crate::job::{Io, Part};
use crate::json::{Json, Operation, Pointer, Tree};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Pattern, Reference, ResourceId};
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

/// The files that other tools have moved, as their ids show.
#[derive(Default)]
struct Moves {
    /// What a name in a file stands for.
    by_name: BTreeMap<(ProjectPath, String), BTreeSet<ProjectPath>>,
    /// Where what was at a path is now.
    by_path: BTreeMap<ProjectPath, BTreeSet<ProjectPath>>,
}

fn only<T>(all: impl IntoIterator<Item = T>) -> Option<T> {
    let mut all = all.into_iter();
    all.next().filter(|_| all.next().is_none())
}

fn is_lost(link: &Link) -> bool {
    link.target.is_none()
        && link.problem.as_ref().is_none_or(|it| matches!(it.code, Code::MissingFile | Code::OutsideRoot))
}

impl Moves {
    fn of(graph: &Graph, claims: &[Claim], copies: &BTreeMap<Address, (ResourceId, Address)>) -> Self {
        let mut moves = Self::default();
        for Claim { holder, name, id, .. } in claims.iter().filter(|it| it.target.is_none()) {
            let owner = only(graph.definitions(*id).filter(|it| !copies.contains_key(it)))
                .filter(|it| it.aliases.is_empty());
            let links = graph.nodes[holder].links.range(Reference::new(name, Default::default())..);
            let link =
                links.take_while(|(it, _)| it.name == *name).map(|(_, link)| link).find(|link| is_lost(link));
            if let Some((owner, link)) = owner.zip(link) {
                moves.by_name.entry((holder.clone(), name.clone())).or_default().insert(owner.path.clone());
                link.wanted.iter().for_each(|old| {
                    _ = moves.by_path.entry(old.clone()).or_default().insert(owner.path.clone())
                });
            }
        }
        moves
    }

    /// The right spelling of a name that `holder` writes, if it has another and only one is possible.
    fn remedy(
        &self,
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
                let named = self.by_name.get(&(holder.clone(), reference.name.clone()));
                let found = named.or_else(|| self.by_path.get(link.wanted.as_ref()?))?;
                (only(found)?, Code::MissingFile, "the file was moved, and is known by its id")
            }
            _ => return None,
        };
        Some((
            target.clone(),
            Remedy { text: reference.syntax.spell(target, base), code, reason: reason.into() },
        ))
    }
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
    let moves = Moves::of(&graph, &claims, &copies);
    renew_ids(&graph, &copies, entropy, &mut remedies);
    respell(io, &graph, &mut finder, &moves, scope, &mut remedies).await;

    let mut trees = BTreeMap::new();
    for (path, tree) in adopt_plans(io, &mut (*root).clone(), &mut finder).await.unwrap_or_default() {
        let lists = ["/roots/*", "/files/*"].into_iter().filter_map(|list| Pattern::parse(list).ok());
        let lines: Vec<_> = lists.flat_map(|it| it.find(tree.root())).filter(|_| is_checked(&path)).collect();
        let questions: Vec<_> =
            lines.iter().map(|it| Question::listed(&it.as_str().unwrap_or_default())).collect();
        let links = finder.resolve(io, &questions).await;
        for ((place, question), link) in tree.places(&lines).into_iter().zip(&questions).zip(links) {
            if let Some((_, remedy)) = moves.remedy(&path, question, &link) {
                prescribe(&mut remedies, &path, place.pointer, remedy);
            }
        }
        trees.insert(path, tree);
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
    let evidence =
        moves.by_name.values().flatten().chain(copies.values().map(|(_, original)| &original.path));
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
) {
    let mut origins = BTreeMap::<_, BTreeSet<_>>::new();
    for (old, new) in moves.by_path.iter().filter_map(|(old, new)| Some((old, only(new)?))) {
        origins.entry(new).or_default().insert(old.folder());
    }
    let mut waiting = Vec::from_iter(scope.iter().cloned());
    while let Some(path) = waiting.pop() {
        let Some(node) = graph.nodes.get(&path) else { continue };
        let mut names = BTreeMap::new();
        for (reference, link) in
            node.links.iter().filter(|(it, link)| !it.fixed && (link.inexact || is_lost(link)))
        {
            let question = node.question(&path, reference);
            let mut found = moves.remedy(&path, &question, link);
            // The names in a moved file still start from where it was.
            let origin = origins
                .get(&path)
                .and_then(only)
                .filter(|_| found.is_none() && reference.base == Base::Document);
            if let Some(origin) = origin {
                let before = Question { base: origin.clone(), ..node.question(&path, reference) };
                found = finder.resolve(io, &[before]).await.remove(0).target.map(|target| {
                    let (text, reason) = (
                        reference.syntax.spell(&target, &question.base),
                        format!("this file was moved from {origin}"),
                    );
                    (target, Remedy { text, code: Code::MissingFile, reason })
                });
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
