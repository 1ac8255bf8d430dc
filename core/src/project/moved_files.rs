//! The files that other tools have moved, as their ids show.

use std::collections::{BTreeMap, BTreeSet};

use super::duplicate_ids::Claim;
use crate::document::Kind;
use crate::graph::{Address, Graph, Link, Lookup};
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Problem, Severity};
use crate::reference::{Reads, ResourceId};

/// Each file that a name may stand for. `None` is one whose id nothing has.
type Candidates = BTreeSet<Option<ProjectPath>>;

#[derive(Default)]
pub(super) struct MovedFiles {
    /// What a name in a file stands for.
    by_name: BTreeMap<(ProjectPath, String), Candidates>,
    /// Where what was at a path is now.
    by_path: BTreeMap<ProjectPath, Candidates>,
    /// The folders that a file is said to have been in.
    origins: BTreeMap<ProjectPath, BTreeSet<ProjectPath>>,
    /// The project's files by their folded names, if the caller accepts a name alone as evidence.
    namesakes: BTreeMap<String, Vec<ProjectPath>>,
}

pub(super) fn only<T>(all: impl IntoIterator<Item = T>) -> Option<T> {
    let mut all = all.into_iter();
    all.next().filter(|_| all.next().is_none())
}

pub(super) fn suffix(path: &ProjectPath) -> String {
    path.name().rsplit('.').next().unwrap_or_default().to_lowercase()
}

pub(super) fn is_lost(link: &Link) -> bool {
    link.target.is_none()
        && link
            .problem
            .as_ref()
            .is_none_or(|problem| matches!(problem.code, Code::MissingFile | Code::OutsideRoot))
}

impl MovedFiles {
    pub fn of(
        graph: &Graph,
        claims: &[Claim],
        copies: &BTreeMap<Address, (ResourceId, Address)>,
        notes: &mut Vec<Problem>,
    ) -> Self {
        let is_document = |path| {
            graph
                .root
                .rules
                .providers
                .for_file(path)
                .is_some_and(|provider| provider.reads() == Reads::Document)
        };
        let unreadable = graph.files().filter(|path| graph.document(path).is_none() && is_document(path));
        let unreadable: BTreeMap<_, _> = unreadable.map(|path| (suffix(path), path)).collect();

        let mut moves = Self::default();
        for Claim { holder, name, id, .. } in claims.iter().filter(|claim| claim.target.is_none()) {
            let Some(link) = graph.known(holder).links.named(name).find(|link| is_lost(link)) else {
                continue;
            };
            let owner = only(graph.definitions(*id).filter(|address| !copies.contains_key(address)));
            let mut owner =
                owner.filter(|address| address.aliases.is_empty()).map(|address| address.path.clone());
            // The id of a registered model or sound is the entry's own, and no file has it.
            if owner.is_none()
                && *holder == graph.root.descriptor_path
                && Kind::from_file_name(name).is_none()
            {
                continue;
            }
            // The file that was meant may be the one that can't be read, and this one a copy of it.
            if let Some(rival) = owner.as_ref().and_then(|owner| unreadable.get(&suffix(owner)))
                && let Some(owner) = owner.take()
            {
                let message =
                    format!("`{owner}` has the id that is expected of `{name}`, but `{rival}` may too");
                let hint = format!("Correct `{rival}`, which can't be read, and run this again.");
                notes.push(Problem::new(Severity::Note, Code::MissingFile, message, hint).in_file(holder));
            }
            moves.by_name.entry((holder.clone(), name.clone())).or_default().insert(owner.clone());
            if let Some(old) = &link.wanted {
                moves.by_path.entry(old.clone()).or_default().insert(owner.clone());
                owner
                    .into_iter()
                    .for_each(|new| _ = moves.origins.entry(new).or_default().insert(old.folder()));
            }
        }
        moves
    }

    /// The file that `holder` means by a name which finds nothing, if only one is possible.
    pub fn place(&self, holder: &ProjectPath, name: &str, link: &Link) -> Option<&ProjectPath> {
        let named = self.by_name.get(&(holder.clone(), name.into()));
        only(named.or_else(|| self.by_path.get(link.wanted.as_ref()?))?)?.as_ref()
    }

    /// Takes a missing file to be the one of `files` that has its name, where only one has.
    pub fn accept_namesakes(&mut self, files: impl Iterator<Item = ProjectPath>) {
        for file in files {
            self.namesakes.entry(fold(file.name()).into()).or_default().push(file);
        }
    }

    /// The only file with the name that `holder` looks for in vain. If an id is expected there, only that id counts.
    pub fn namesake(&self, holder: &ProjectPath, lookup: &Lookup, link: &Link) -> Option<&ProjectPath> {
        let Lookup { base, reference, .. } = lookup;
        let expects_id = self.by_name.contains_key(&(holder.clone(), reference.name.clone()))
            || link.wanted.as_ref().is_some_and(|wanted| self.by_path.contains_key(wanted));
        if link.problem.is_none() || expects_id || reference.is_uid() {
            return None;
        }
        let files = self.namesakes.get(&*fold(reference.steps().last()?))?;
        only(files.iter().filter(|file| !reference.is_res_path() || file.below(base).is_some()))
            .filter(|file| *file != holder)
    }

    /// The namesakes that the graph lacks and that are no documents. A model that was moved alone has lost names of its own.
    pub fn unread_namesakes(&self, graph: &Graph) -> Vec<ProjectPath> {
        let mut files = BTreeSet::new();
        for (path, node) in graph.nodes() {
            let lost = node.links.iter().filter(|(_, link)| is_lost(link));
            files.extend(
                lost.filter_map(|(reference, link)| self.namesake(path, &node.lookup(path, reference), link)),
            );
        }
        files.retain(|file| !graph.contains(file) && Kind::from_file_name(file.name()).is_none());
        files.into_iter().cloned().collect()
    }

    /// The folder that a file was moved from, if all agree.
    pub fn origin(&self, path: &ProjectPath) -> Option<&ProjectPath> {
        only(self.origins.get(path)?)
    }

    /// The files that have been found by their ids.
    pub fn files(&self) -> impl Iterator<Item = &ProjectPath> {
        self.by_name.values().flatten().flatten()
    }
}
