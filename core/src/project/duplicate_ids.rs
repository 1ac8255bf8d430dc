//! Which of the documents that share an id is the original. Times say nothing: a checkout or `cp -p` sets them at will.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Address, Graph};
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Finding, ResourceId};

/// A name in a file, with the id that is expected of what it names.
pub(super) struct Claim {
    pub holder: ProjectPath,
    pub name: String,
    pub id: ResourceId,
    /// The file that the name finds.
    pub target: Option<ProjectPath>,
}

/// Every claim in the graph: resources' entries and the descriptor's assets.
pub(super) fn claims(graph: &Graph) -> Vec<Claim> {
    let claim = |holder: &ProjectPath, name: &str, id| Claim {
        holder: holder.clone(),
        name: name.into(),
        id,
        target: graph.target(holder, name).cloned(),
    };
    let mut claims = Vec::new();
    for (path, node) in graph.nodes() {
        claims.extend(node.findings().keys().filter_map(|finding| match finding {
            Finding::External { name, id: Some(id), .. } => Some(claim(path, name, *id)),
            _ => None,
        }));
    }
    let (root, path) = (&graph.root, &graph.root.descriptor_path);
    let assets =
        root.descriptor().filter(|_| graph.contains(path)).and_then(|descriptor| descriptor.assets());
    let assets = assets.into_iter().flat_map(|list| list.iter());
    claims.extend(
        assets.filter_map(|asset| Some(claim(path, &asset.path()?, ResourceId::parse(&asset.id()?)?))),
    );
    claims
}

/// Each step of a path as its folder and its folded name, less any suffix.
fn stems(path: &ProjectPath) -> impl Iterator<Item = (ProjectPath, String)> {
    let steps = path.folders().chain([path.clone()]).filter(|step| !step.is_root());
    steps.map(|step| {
        (step.folder(), fold(step.name().rsplit_once('.').map_or(step.name(), |parts| parts.0)).into_owned())
    })
}

/// The stems of which a file manager would call a copy `stem`.
fn copied_from(stem: &str) -> impl Iterator<Item = &str> {
    let is_mark = |rest: &str| {
        let word = rest.trim_matches(|c: char| c.is_ascii_digit() || " -_()".contains(c));
        word == "copy" || word.is_empty() && rest.starts_with(" (")
    };
    let ends = stem.match_indices([' ', '-', '_']).map(|(at, _)| at).filter(move |at| is_mark(&stem[*at..]));
    ends.map(|at| &stem[..at]).chain(stem.strip_prefix("copy of "))
}

/// Returns a test of whether one of `files` has a path that a file manager would not give to a copy of another.
pub(super) fn has_own_name<'a>(
    files: impl Iterator<Item = &'a ProjectPath>,
) -> impl Fn(&ProjectPath) -> bool {
    let names: BTreeSet<_> = files.flat_map(stems).collect();
    move |file| {
        !stems(file).any(|(folder, stem)| {
            copied_from(&stem).any(|original| names.contains(&(folder.clone(), original.into())))
        })
    }
}

/// The one of `field` that is left when each test has narrowed it. A test that nobody passes is skipped.
pub(super) fn narrowed<'a, T>(mut field: Vec<&'a T>, tests: &[&dyn Fn(&T) -> bool]) -> Option<&'a T> {
    for test in tests {
        let passed: Vec<_> = field.iter().copied().filter(|candidate| test(candidate)).collect();
        field = if passed.is_empty() { field } else { passed };
    }
    if let [only] = field[..] { Some(only) } else { None }
}

/// The one of `duplicates` that the evidence points to.
fn original<'a>(
    graph: &Graph,
    claims: &[&Claim],
    duplicates: &[&'a Address],
    copies: &BTreeSet<ProjectPath>,
) -> Option<&'a Address> {
    let claimed: BTreeSet<_> = claims.iter().filter_map(|claim| claim.target.as_ref()).collect();
    let is_claimed = |duplicate: &Address| duplicate.aliases.is_empty() && claimed.contains(&duplicate.path);
    // Whoever looks for the id in vain may mean one that was moved, and so seems unused.
    let is_sought = claims.iter().any(|claim| claim.target.is_none());
    let is_used = |duplicate: &Address| {
        !is_sought
            && (graph.roots.contains(&duplicate.path)
                || graph.consumers(&duplicate.path).iter().any(|user| *user != duplicate.path))
    };
    let has_own_name = has_own_name(duplicates.iter().map(|duplicate| &duplicate.path));
    let tests: [&dyn Fn(&Address) -> bool; 4] = [
        &|duplicate| !copies.contains(&duplicate.path),
        &is_claimed,
        &|duplicate| has_own_name(&duplicate.path),
        &is_used,
    ];
    narrowed(duplicates.to_vec(), &tests)
}

/// Each copy in the files of `scope`, with the id that it shares and its original. Where nothing tells which is which, a note.
pub(super) fn copies(
    graph: &Graph,
    claims: &[Claim],
    scope: &BTreeSet<ProjectPath>,
    notes: &mut Vec<Problem>,
) -> BTreeMap<Address, (ResourceId, Address)> {
    let mut by_id = BTreeMap::<_, Vec<_>>::new();
    claims.iter().for_each(|claim| by_id.entry(claim.id).or_default().push(claim));
    // A file that is a copy holds copies of what is embedded in it, so files are decided first.
    let mut shared: Vec<_> =
        graph.shared_ids().map(|id| (id, Vec::from_iter(graph.definitions(id)))).collect();
    shared.retain(|(_, duplicates)| duplicates.iter().any(|address| scope.contains(&address.path)));
    shared.sort_by_key(|(_, duplicates)| duplicates.iter().any(|address| !address.aliases.is_empty()));

    let (mut found, mut files) = (BTreeMap::new(), BTreeSet::new());
    for (id, duplicates) in shared {
        let Some(first) = original(graph, by_id.get(&id).map_or(&[][..], Vec::as_slice), &duplicates, &files)
        else {
            let message = format!(
                "nothing shows whether `{}` or `{}` is the original, so both keep their id",
                duplicates[0], duplicates[1]
            );
            let hint = format!(
                "Write \"id\": \"{id}\" only in the entries that name the original, or give the copy a new id."
            );
            notes.push(
                Problem::new(Severity::Note, Code::DuplicateId, message, hint).in_file(&duplicates[0].path),
            );
            continue;
        };
        for copy in duplicates.iter().filter(|address| **address != first && scope.contains(&address.path)) {
            if copy.aliases.is_empty() {
                files.insert(copy.path.clone());
            }
            found.insert((*copy).clone(), (id, first.clone()));
        }
    }
    found
}
