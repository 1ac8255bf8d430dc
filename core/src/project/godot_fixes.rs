//! What `check --fix` does in a Godot project: it makes each path and uid agree with the file that Godot loads, or that was meant.

use std::collections::{BTreeMap, BTreeSet};

use super::companions::regenerated;
use super::corrections::{Correction, Corrections};
use super::godot_copies::Copies;
use super::godot_traces::{Traces, imported_from};
use super::moved_files::is_lost;
use crate::graph::moving::respelled;
use crate::graph::{GodotProject, Graph, Link, Stale, companion_owner};
use crate::hash::Entropy;
use crate::path::{ProjectPath, fold, has_suffix};
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding, Reference, Role, Uid};

const MOVED: &str = "the file was moved there";

/// Corrects the files of `scope`, and whatever must follow a new uid. Returns the old and new path of each companion to move.
pub(super) fn correct_godot(
    graph: &Graph,
    scope: &BTreeSet<ProjectPath>,
    entropy: Entropy,
    corrections: &mut Corrections,
    notes: &mut Vec<Problem>,
) -> Vec<(ProjectPath, ProjectPath)> {
    let mut moves = Vec::new();
    for project in graph.godot_projects() {
        let (copies, traces) =
            (Copies::of(graph, project, scope, entropy, notes), Traces::of(graph, project, scope));
        let found_again = traces.uids.iter().map(|(file, uid)| (*uid, file.clone())).collect();
        let fixer = Fixer { graph, project, copies, traces, found_again };
        let mut files = BTreeSet::from_iter(project.files.iter().filter(|file| scope.contains(*file)));
        for (copy, new) in &fixer.copies.new_uids {
            let Some((old, holder)) = graph.uid_of(copy).zip(graph.uid_holder(copy)) else { continue };
            let reason = format!("it is a copy of {}", fixer.copies.originals[&old]);
            let correction = Correction::new(old, new, Code::DuplicateId, reason);
            corrections.add_all(graph, holder, BTreeMap::from([(Finding::Uid(old), correction)]));
            files.extend(graph.namers(copy).chain([holder]));
        }
        for file in files {
            corrections.add_all(graph, file, fixer.corrections_in(file));
        }
        moves.extend(fixer.traces.companions);
    }
    moves
}

struct Fixer<'a> {
    graph: &'a Graph,
    project: &'a GodotProject,
    copies: Copies,
    traces: Traces<'a>,
    /// The file that has each uid of a companion that stayed behind.
    found_again: BTreeMap<Uid, ProjectPath>,
}

impl Fixer<'_> {
    fn corrections_in(&self, holder: &ProjectPath) -> BTreeMap<Finding, Correction> {
        let mut found = BTreeMap::new();
        let is_abandoned = self.project.is_orphan(holder) && !self.traces.companions.contains_key(holder);
        let Some(node) = self.graph.node(holder).filter(|_| !is_abandoned) else { return found };
        let source = self.moved_source(holder);
        for (reference, link) in node.links.iter() {
            if reference.read_only || reference.is_uid() || reference.role == Role::Prefix {
                continue;
            }
            let base = node.base_used(holder, reference, link);
            let of_source = source.as_ref().zip(link.wanted.as_ref()).and_then(|([old, new], wanted)| {
                match reference.role {
                    Role::Source if wanted == old => Some(new.clone()),
                    Role::Optional if has_suffix(wanted.name(), ".translation") => {
                        regenerated(wanted, [old, new])
                    }
                    _ => None,
                }
            });
            let meant = of_source
                .map(|file| (file, Code::StalePath, "it goes with the file that this one describes"))
                .or_else(|| self.meant(holder, reference, link, &base));
            if let Some((file, code, reason)) = &meant {
                let correction =
                    Correction::new(&reference.name, respelled(reference, file, &base), *code, *reason);
                found.insert(Finding::Reference(reference.clone()), correction);
            }
            let file = meant.as_ref().map(|(file, ..)| file).or(link.target.as_ref());
            if let Some((old, file)) = reference.uid.zip(file)
                && let Some(new) = self.uid_of(file)
            {
                let code =
                    if self.copies.new_uids.contains_key(file) { Code::DuplicateId } else { Code::StaleUid };
                let correction = Correction::new(old, new, code, format!("it is the uid of {file}"));
                found.insert(Finding::UidBeside { name: reference.name.clone(), uid: old }, correction);
            }
        }
        found
    }

    /// The uid that `file` has once everything is fixed.
    fn uid_of(&self, file: &ProjectPath) -> Option<Uid> {
        self.copies
            .new_uids
            .get(file)
            .or(self.traces.uids.get(file))
            .copied()
            .or_else(|| self.graph.uid_of(file))
    }

    /// For a `.import` file, the path that it gives for its source and the true one, if they differ.
    fn moved_source(&self, import: &ProjectPath) -> Option<[ProjectPath; 2]> {
        let old = imported_from(self.graph, &companion_owner(import)?)?.clone();
        let new = companion_owner(self.traces.companions.get(import).unwrap_or(import))?;
        // The old path is evidence, for as long as it is not known which of several files is the copy.
        let is_undecided = self.graph.uid_of(&new).is_some_and(|uid| {
            self.graph.uid_owners(&new, uid).len() > 1 && !self.copies.originals.contains_key(&uid)
        });
        (old != new && !is_undecided).then_some([old, new])
    }

    /// The file that a name means although it does not lead there, with the problem and the reason.
    fn meant(
        &self,
        holder: &ProjectPath,
        reference: &Reference,
        link: &Link,
        base: &ProjectPath,
    ) -> Option<(ProjectPath, Code, &'static str)> {
        if let Some(uid) = reference.uid {
            let owner = match self.graph.uid_owners(holder, uid) {
                [] => self.found_again.get(&uid),
                _ if link.stale != Some(Stale::Path) => return None,
                [owner] => Some(owner),
                // The path may be a copy's in the wrong case, and then it is the copy that was meant.
                owners => {
                    let original = self.copies.originals.get(&uid)?;
                    let wanted = link.wanted.as_ref().map(|wanted| fold(wanted.as_str()));
                    owners.iter().find(|owner| Some(fold(owner.as_str())) == wanted).or(Some(original))
                }
            };
            if let Some(owner) = owner {
                return Some((owner.clone(), Code::StalePath, "that file has the uid beside the path"));
            }
        }
        // Of the strings that find nothing, only one that starts with `res://` is surely a path.
        let is_path = reference.role != Role::Mention || reference.is_res_path() && link.prefixes.is_empty();
        let is_generated = reference.role == Role::Optional && companion_owner(holder).is_some();
        if !is_lost(link) || !is_path || is_generated {
            return None;
        }
        if reference.role == Role::Source && reference.name.ends_with('/') {
            let folder = self.traces.folder_destination(link.wanted.as_ref()?)?;
            return Some((folder, Code::MissingFile, "the folder was moved there"));
        }
        let is_relative = reference.base == Base::Document && !reference.is_res_path();
        let from_origin = self.traces.origin(holder).filter(|_| is_relative).and_then(|origin| {
            let old = reference.path_from(&origin.folder()).ok()?;
            match self.project.file(&old) {
                Some(_) => Some((old, "this file was moved away from it")),
                None => Some((self.traces.destination(&old)?, MOVED)),
            }
        });
        let (file, reason) = from_origin
            .or_else(|| Some((self.traces.destination(&reference.path_from(base).ok()?)?, MOVED)))?;
        Some((file, Code::MissingFile, reason))
    }
}
