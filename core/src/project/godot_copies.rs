//! Which of the Godot files that share a uid is the original, and new uids for the others.

use std::collections::{BTreeMap, BTreeSet};

use super::duplicate_ids::{has_own_name, narrowed};
use super::godot_traces::imported_from;
use crate::graph::{GodotProject, Graph};
use crate::hash::{Digest, Entropy};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Severity};
use crate::reference::Uid;

/// The copies in one project.
#[derive(Default)]
pub(super) struct Copies {
    /// The file that keeps each shared uid, where one can be told.
    pub originals: BTreeMap<Uid, ProjectPath>,
    /// The new uid of each copy.
    pub new_uids: BTreeMap<ProjectPath, Uid>,
}

impl Copies {
    /// Those of which `scope` holds a file. Where nothing tells the original, that is added to `notes`.
    pub fn of(
        graph: &Graph,
        project: &GodotProject,
        scope: &BTreeSet<ProjectPath>,
        entropy: Entropy,
        notes: &mut Vec<Problem>,
    ) -> Self {
        let mut copies = Self::default();
        for first in &project.files {
            let Some(uid) = graph.uid_of(first) else { continue };
            let owners = graph.uid_owners(first, uid);
            if owners.len() < 2 || owners[0] != *first || !owners.iter().any(|owner| scope.contains(owner)) {
                continue;
            }
            let Some(original) = original(graph, uid, owners) else {
                let message = format!(
                    "nothing shows whether `{first}` or `{}` is the original, so both keep their uid",
                    owners[1]
                );
                let hint = format!(
                    "Delete `{uid}` from the copy, or from its `.import` or `.uid` file, and open the project in Godot."
                );
                notes.push(Problem::new(Severity::Note, Code::DuplicateId, message, hint).in_file(first));
                continue;
            };
            copies.originals.insert(uid, original.clone());
            let others = owners.iter().filter(|owner| *owner != original);
            copies.new_uids.extend(others.map(|copy| (copy.clone(), new_uid(entropy, copy))));
        }
        copies
    }
}

fn new_uid(entropy: Entropy, file: &ProjectPath) -> Uid {
    let digest = Digest::of(&[&entropy.0, file.as_str().as_bytes()].concat());
    Uid::new(digest.0[..8].iter().fold(0, |bits, byte| bits << 8 | u64::from(*byte)))
}

fn original<'a>(graph: &Graph, uid: Uid, owners: &'a [ProjectPath]) -> Option<&'a ProjectPath> {
    let paths_beside_uid = |user: &ProjectPath| {
        let links = graph.known(user).links.iter().filter(|(reference, _)| reference.uid == Some(uid));
        Vec::from_iter(links.filter_map(|(_, link)| link.wanted.clone()))
    };
    let users = BTreeSet::from_iter(owners.iter().flat_map(|owner| graph.namers(owner)));
    let claimed = BTreeSet::from_iter(users.into_iter().flat_map(paths_beside_uid));
    let was_imported_here = |file: &ProjectPath| imported_from(graph, file) == Some(file);
    let is_claimed = |file: &ProjectPath| claimed.contains(file);
    // A setting or a script may name it with no uid.
    let is_named = |file: &ProjectPath| {
        let mut links = graph.namers(file).flat_map(|user| graph.known(user).links.iter());
        links.any(|(reference, link)| reference.uid.is_none() && link.followed(reference) == Some(file))
    };
    narrowed(
        owners.iter().collect(),
        &[&was_imported_here, &has_own_name(owners.iter()), &is_claimed, &is_named],
    )
}
