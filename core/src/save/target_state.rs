//! Whether each file of a save is old or new. Content decides, never a time or a size.

use std::collections::BTreeSet;

use super::journal::{Journal, Operation};
use super::outcome::SaveError;
use super::store::{PathContent, Store};
use crate::hash::Digest;
use crate::path::ProjectPath;
use crate::problem::{Error, Problem};

/// Where one operation of a journal stands on the disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TargetState {
    Old,
    New,
    /// The file should exist both before and after, and does not.
    Missing,
    /// Somebody else has changed it.
    Modified,
}

/// The state of each of a journal's operations.
pub(super) struct Targets<'a> {
    pub journal: &'a Journal,
    pub states: Vec<TargetState>,
    /// The operations that respell, outermost first.
    pub respellings: Vec<usize>,
}

impl Targets<'_> {
    /// How a path of the journal is spelled now, given the respellings that have happened.
    pub fn place(&self, path: &ProjectPath) -> ProjectPath {
        self.journal.respelled(path, &self.respellings, |at| self.states[at] == TargetState::New)
    }

    /// The files that are new, and those that are not.
    pub fn split(&self) -> (Vec<ProjectPath>, Vec<ProjectPath>) {
        let on = |new: bool| {
            let operations = self
                .journal
                .operations
                .iter()
                .zip(&self.states)
                .filter(|(_, state)| (**state == TargetState::New) == new);
            operations.map(|(operation, _)| operation.result()).collect::<BTreeSet<_>>().into_iter().collect()
        };
        (on(true), on(false))
    }

    /// `error`, with the files that are new and those that are not.
    pub fn failure(&self, error: Error) -> SaveError {
        let (replaced, unreplaced) = self.split();
        SaveError { replaced, unreplaced, ..error.into() }
    }
}

pub(super) async fn read_states<'j>(store: &Store<'_>, journal: &'j Journal) -> Result<Targets<'j>, Problem> {
    let operations = &journal.operations;
    let respellings = journal.respellings();
    let others: Vec<_> = (0..operations.len()).filter(|at| !respellings.contains(at)).collect();
    let mut targets = Targets {
        journal,
        states: vec![TargetState::Old; operations.len()],
        respellings: respellings.clone(),
    };

    // Where case is folded both spellings open the file, so only the folder's listing tells them apart.
    for at in respellings {
        let (old, new) = (operations[at].path(), operations[at].result());
        let entries = store.io.entries(store.root.at(&targets.place(&old.folder())), old.folder()).await?;
        targets.states[at] =
            match [old, &new].map(|path| entries.iter().any(|entry| entry.name == path.name())) {
                [true, false] => TargetState::Old,
                [false, true] => TargetState::New,
                [false, false] => TargetState::Missing,
                [true, true] => TargetState::Modified,
            };
    }

    let paths =
        others.iter().flat_map(|at| operations[*at].paths()).map(|path| store.root.at(&targets.place(path)));
    let mut contents = store.digests(paths.collect()).await?.into_iter();
    for at in others {
        let file = |digest: &Digest| PathContent::File(*digest);
        let (old, new) = match &operations[at] {
            Operation::Create { new, .. } => (vec![PathContent::Nothing], vec![file(new)]),
            Operation::Replace { old, new, .. } => (vec![file(old)], vec![file(new)]),
            Operation::Move { old, .. } => {
                (vec![file(old), PathContent::Nothing], vec![PathContent::Nothing, file(old)])
            }
            Operation::Delete { old, .. } => (vec![file(old)], vec![PathContent::Nothing]),
            Operation::Respell { .. } => continue,
        };
        targets.states[at] = match contents.by_ref().take(old.len()).collect::<Vec<_>>() {
            found if found == old => TargetState::Old,
            found if found == new => TargetState::New,
            found if found.iter().all(|content| content.is_absent()) => TargetState::Missing,
            _ => TargetState::Modified,
        };
    }
    Ok(targets)
}

/// For each operation, whether its staged file (looked at only if `with_staged`) and its old file are there and whole.
pub(super) async fn intact_files(
    store: &Store<'_>,
    journal: &Journal,
    with_staged: bool,
) -> Result<(Vec<bool>, Vec<bool>), Problem> {
    let numbered = || journal.operations.iter().enumerate();
    let staged = numbered().map(|(at, operation)| {
        operation.staged().filter(|_| with_staged).map(|digest| (store.new_file(journal, at), digest))
    });
    let wanted: Vec<_> = staged
        .chain(
            numbered()
                .map(|(at, operation)| operation.kept().map(|digest| (store.old_file(journal, at), digest))),
        )
        .collect();
    let mut found =
        store.digests(wanted.iter().flatten().map(|(path, _)| path.clone()).collect()).await?.into_iter();
    let mut held: Vec<_> = wanted
        .iter()
        .map(|file| file.as_ref().is_some_and(|(_, digest)| found.next().is_some_and(|is| is.holds(*digest))))
        .collect();
    let kept = held.split_off(journal.operations.len());
    Ok((held, kept))
}
