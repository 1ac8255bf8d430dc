//! Names that only unsaved edits hold.
//!
//! Another program that moves or deletes a file reads the disk, so it can't see them. The save that brings such a name
//! to the disk must therefore see that its file is still there. Names that were saved before need no check.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::project_scan::{is_plan, listed_files};
use super::revision::RevisedFile;
use super::snapshot::{Snapshot, is_broken, named_file_gone};
use crate::graph::{Content, Finder, Purpose};
use crate::job::{EntryKind, Io};
use crate::json::Tree;
use crate::path::{ProjectPath, has_suffix};
use crate::problem::Error;
use crate::save::SavePlan;

/// The paths that a plan or the descriptor lists as it is staged, and not as it was saved. The graph has none of
/// them, since only an export follows them.
fn newly_listed(snapshot: &Snapshot, path: &ProjectPath) -> BTreeSet<ProjectPath> {
    let root = &snapshot.graph.root;
    let listed = |content: Option<Content>| {
        let tree = match content? {
            Content::Document(document) if *path == root.descriptor_path => document.tree().clone(),
            Content::Bytes(bytes) if has_suffix(path.as_str(), ".json") => {
                Tree::parse(&*bytes).ok().filter(|tree| is_plan(root, path, tree))?
            }
            _ => return None,
        };
        Some(BTreeSet::from_iter(listed_files(&tree).into_iter().map(|(_, file)| file)))
    };
    let Some(mut new) = listed(snapshot.content(path)) else { return BTreeSet::new() };
    let old = listed(snapshot.saved_content(path)).unwrap_or_default();
    new.retain(|file| !old.contains(file));
    new
}

/// Remembers which of the paths that `edited` files have come to list are files. A plan may list what is not there yet.
pub(super) async fn find_newly_listed(snapshot: &mut Snapshot, io: &Io, edited: &[RevisedFile]) {
    let listed: Vec<_> = edited.iter().flat_map(|file| newly_listed(snapshot, &file.path)).collect();
    let kinds = snapshot.graph.finder().kinds(io, &listed).await;
    for (file, _) in listed.into_iter().zip(kinds).filter(|(_, kind)| *kind == Ok(Some(EntryKind::File))) {
        snapshot.found_listed.insert_mut(file);
    }
}

/// Makes the save of `targets` a conflict if a file that they have come to name is gone.
pub(super) fn guard_new_names(snapshot: &Snapshot, targets: &BTreeSet<ProjectPath>, plan: &mut SavePlan) {
    let mut users = BTreeMap::new();
    for user in targets {
        let listed =
            newly_listed(snapshot, user).into_iter().filter(|file| snapshot.found_listed.contains(file));
        users.extend(listed.map(|file| (file, user.clone())));
        for file in snapshot.new_names(user).into_iter().filter_map(|(_, link)| link.target.as_ref()) {
            if users.insert(file.clone(), user.clone()).is_none() {
                // Names that start from their referrer meant nothing until there was one.
                let links = snapshot.graph.node(file).into_iter().flat_map(|node| node.links.iter());
                let further = links.filter(|(reference, _)| reference.depends_on_referrer());
                users.extend(further.filter_map(|(_, link)| Some((link.target.clone()?, user.clone()))));
            }
        }
    }
    users.retain(|file, _| !snapshot.is_dirty(file));
    if users.is_empty() {
        return;
    }
    let (root, users) = (snapshot.graph.root.clone(), Arc::new(users));
    plan.require(move |io| {
        let (mut finder, users) = (Finder::new(&root, Purpose::Edit), users.clone());
        Box::pin(async move {
            let kinds = finder.kinds(io, &Vec::from_iter(users.keys().cloned())).await;
            let problems = users.iter().zip(kinds).filter_map(|((file, user), kind)| match kind {
                Ok(Some(EntryKind::File)) => None,
                Ok(_) => Some(named_file_gone(user, file)),
                Err(problem) => Some(problem.in_file(file)),
            });
            Error::unless_clean(problems.collect()).map(drop)
        })
    });
}

/// Remembers the new names that found their files `before` an outside change, and no longer do.
pub(super) fn note_broken_names(snapshot: &mut Snapshot, before: &Snapshot) {
    let mut broken = BTreeMap::<_, BTreeMap<_, _>>::new();
    for user in snapshot.dirty() {
        for (reference, link) in snapshot.new_names(&user) {
            let found = || before.graph.node(&user)?.links.get(reference)?.target.as_ref();
            let noted = before.broken_names.get(&user).and_then(|names| names.get(reference));
            if let Some(file) = noted.or_else(found).filter(|file| is_broken(link, file)) {
                broken.entry(user.clone()).or_default().insert(reference.clone(), file.clone());
            }
        }
    }
    snapshot.broken_names = Arc::new(broken);
}
