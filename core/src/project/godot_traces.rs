//! The files of a Godot project that a file manager has moved, as the traces that they left show.

use std::collections::{BTreeMap, BTreeSet};

use super::companions::{beside, import_of};
use super::moved_files::only;
use crate::graph::{GodotProject, Graph, Stale, companion_owner};
use crate::path::{ProjectPath, fold};
use crate::reference::{Finding, Role, Uid};

/// Each path that may be the other end of a move.
type Ends = BTreeMap<ProjectPath, BTreeSet<ProjectPath>>;

pub(super) struct Traces<'a> {
    project: &'a GodotProject,
    /// The new path of each `.import` and `.uid` that stayed behind.
    pub companions: BTreeMap<ProjectPath, ProjectPath>,
    /// The files that have a uid again once those have followed.
    pub uids: BTreeMap<ProjectPath, Uid>,
    /// By the old path of a file, and of each folder that moved with it.
    destinations: Ends,
    /// By the new path.
    origins: Ends,
}

/// Where `file` was when Godot last imported it.
pub(super) fn imported_from<'a>(graph: &'a Graph, file: &ProjectPath) -> Option<&'a ProjectPath> {
    let node = graph.node(&import_of(file))?;
    // It comes before any other name that is no use.
    let (source, _) = node
        .places(|finding| finding.reference().is_some_and(|name| name.role == Role::Source))
        .into_iter()
        .next()?;
    node.links.get(source.reference()?)?.wanted.as_ref()
}

fn uid_in(graph: &Graph, companion: &ProjectPath) -> Option<Uid> {
    let mut findings = graph.node(companion)?.findings().keys();
    findings.find_map(|finding| if let Finding::Uid(uid) = finding { Some(*uid) } else { None })
}

/// Each companion that stayed behind, with its file: the only one of that name that has none, and that no `res://` path finds.
fn left_behind<'a>(graph: &Graph, project: &'a GodotProject) -> Vec<(&'a ProjectPath, &'a ProjectPath)> {
    let mut by_name = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
    for orphan in project.files.iter().filter(|file| project.is_orphan(file)) {
        let is_unclaimed = uid_in(graph, orphan).is_none_or(|uid| graph.uid_owners(orphan, uid).is_empty());
        if let Some(owner) = companion_owner(orphan).filter(|_| is_unclaimed) {
            by_name.entry(fold(owner.name()).into_owned()).or_default().0.push(orphan);
        }
    }
    let is_found_by_path = |file: &ProjectPath| {
        let mut links = graph.namers(file).flat_map(|user| graph.known(user).links.iter());
        links.any(|(reference, link)| {
            reference.is_res_path() && !link.inexact && link.target.as_ref() == Some(file)
        })
    };
    for file in &project.files {
        if let Some((_, candidates)) = by_name.get_mut(&*fold(file.name()))
            && graph.companions(file).is_empty()
            && graph.uid_of(file).is_none()
        {
            candidates.push(file);
        }
    }
    let pairs = by_name.into_values().filter_map(|(orphans, candidates)| only(orphans).zip(only(candidates)));
    pairs.filter(|(_, file)| !is_found_by_path(file)).collect()
}

impl<'a> Traces<'a> {
    pub fn of(graph: &Graph, project: &'a GodotProject, scope: &BTreeSet<ProjectPath>) -> Self {
        let (companions, uids, destinations, origins) = Default::default();
        let mut traces = Self { project, companions, uids, destinations, origins };
        for (orphan, file) in
            left_behind(graph, project).into_iter().filter(|(orphan, _)| scope.contains(*orphan))
        {
            traces.companions.insert(orphan.clone(), beside(file, orphan));
            traces.uids.extend(uid_in(graph, orphan).map(|uid| (file.clone(), uid)));
            companion_owner(orphan).iter().for_each(|old| traces.add(old, file));
        }
        for file in &project.files {
            imported_from(graph, file).into_iter().for_each(|old| traces.add(old, file));
            for (reference, link) in graph.node(file).into_iter().flat_map(|node| node.links.iter()) {
                // A relative path is also out of date if the file that holds it has moved.
                if let (Some(Stale::Path), Some(old), Some(new)) = (link.stale, &link.wanted, &link.target)
                    && reference.is_res_path()
                    && reference.uid.is_some_and(|uid| graph.uid_owners(file, uid).len() == 1)
                {
                    traces.add(old, new);
                }
            }
        }
        traces
    }

    /// Notes that the file at `new` was at `old`. If that is still there, it is a copy.
    fn add(&mut self, old: &ProjectPath, new: &ProjectPath) {
        if self.project.file(old).is_some() {
            return;
        }
        let (mut old, mut new) = (old.clone(), new.clone());
        loop {
            self.destinations.entry(old.clone()).or_default().insert(new.clone());
            self.origins.entry(new.clone()).or_default().insert(old.clone());
            if old.name() != new.name() || old.is_root() {
                break;
            }
            (old, new) = (old.folder(), new.folder());
        }
    }

    /// The file that was at `old`: the one that left a trace, or else the one of that name where its folder has gone.
    pub fn destination(&self, old: &ProjectPath) -> Option<ProjectPath> {
        only(follow(&self.destinations, old).into_iter().filter(|new| self.project.file(new).is_some()))
    }

    /// The folder that was at `old`, if nothing is left there.
    pub fn folder_destination(&self, old: &ProjectPath) -> Option<ProjectPath> {
        let has_files =
            |folder: &ProjectPath| !self.project.starting_with(folder.child("").as_str()).is_empty();
        only(self.destinations.get(old)?).filter(|_| !has_files(old)).cloned()
    }

    /// Where the file at `new` was, if it or its folder has moved.
    pub fn origin(&self, new: &ProjectPath) -> Option<ProjectPath> {
        only(follow(&self.origins, new))
    }
}

/// The other ends of `path`, by the nearest step at or above it that has any.
fn follow(ends: &Ends, path: &ProjectPath) -> Vec<ProjectPath> {
    let steps = [ProjectPath::root()].into_iter().chain(path.folders()).chain([path.clone()]);
    let Some((step, others)) = steps.filter_map(|step| ends.get_key_value(&step)).last() else {
        return Vec::new();
    };
    others.iter().filter_map(|other| other.join(path.below(step)?).ok()).collect()
}
