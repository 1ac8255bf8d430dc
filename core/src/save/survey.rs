//! Which side of a save each of its files is on. Content decides, never a time or a size.

use super::SaveError;
use super::journal::{Journal, Operation};
use super::store::{Contents, Store};
use crate::graph::read_whole;
use crate::hash::Digest;
use crate::job::FailureKind;
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Old,
    New,
    /// It should exist on both sides, and does not.
    Missing,
    /// Somebody else has changed it.
    Foreign,
}

/// What is at a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holding {
    Nothing,
    File(Digest),
    Folder,
}

impl Holding {
    pub fn holds(self, digest: Digest) -> bool {
        self == Self::File(digest)
    }

    pub fn is_absent(self) -> bool {
        self == Self::Nothing
    }
}

/// The side of each of a journal's operations.
pub(super) struct Survey<'a> {
    pub journal: &'a Journal,
    pub sides: Vec<Side>,
    /// The operations that respell, outermost first.
    pub respellings: Vec<usize>,
}

impl Survey<'_> {
    /// How a path of the journal is spelled now, given the respellings that have happened.
    pub fn place(&self, path: &ProjectPath) -> ProjectPath {
        self.journal.respelled(path, &self.respellings, |at| self.sides[at] == Side::New)
    }

    /// The files that are new, and those that are not.
    pub fn split(&self) -> (Vec<ProjectPath>, Vec<ProjectPath>) {
        let on = |new: bool| {
            let operations = self
                .journal
                .operations
                .iter()
                .zip(&self.sides)
                .filter(|(_, side)| (**side == Side::New) == new);
            operations
                .map(|(operation, _)| operation.result())
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect()
        };
        (on(true), on(false))
    }

    /// `error`, with the files on each side.
    pub fn failure(&self, error: Error) -> SaveError {
        let (replaced, unreplaced) = self.split();
        SaveError { replaced, unreplaced, ..error.into() }
    }
}

pub(crate) fn conflict(path: &ProjectPath, deleted: bool) -> Problem {
    let message = format!(
        "another program has {} the file since it was read",
        if deleted { "deleted" } else { "changed" }
    );
    Problem::error(Code::Conflict, message, "Open it again, and redo the edit on what it holds now.")
        .in_file(path)
}

impl Store<'_> {
    pub async fn digests(&self, paths: Vec<HostPath>) -> Result<Vec<Holding>, Problem> {
        let replies = self.io.digest(paths.clone()).await.into_iter().zip(paths);
        let holding =
            |(reply, path): (Result<Option<crate::job::Summary>, crate::job::Failure>, _)| match reply {
                Ok(summary) => Ok(summary.map_or(Holding::Nothing, |it| Holding::File(it.digest))),
                Err(failure) if failure.kind == FailureKind::WrongKind => Ok(Holding::Folder),
                Err(failure) => Err(failure.problem("read the file", self.shown(&path))),
            };
        replies.map(holding).collect()
    }

    pub async fn survey<'j>(&self, journal: &'j Journal) -> Result<Survey<'j>, Problem> {
        let operations = &journal.operations;
        let respellings = journal.respellings();
        let others: Vec<_> = (0..operations.len()).filter(|at| !respellings.contains(at)).collect();
        let mut survey =
            Survey { journal, sides: vec![Side::Old; operations.len()], respellings: respellings.clone() };

        // Where case is folded both spellings open the file, so only the folder's listing tells them apart.
        for at in respellings {
            let (old, new) = (operations[at].path(), operations[at].result());
            let entries = match self.io.list(vec![self.root.at(&survey.place(&old.folder()))]).await.remove(0)
            {
                Err(failure) if failure.kind == FailureKind::NotFound => Vec::new(),
                other => other.map_err(|failure| failure.problem("list the folder", old.folder()))?,
            };
            survey.sides[at] =
                match [old, &new].map(|path| entries.iter().any(|entry| entry.name == path.name())) {
                    [true, false] => Side::Old,
                    [false, true] => Side::New,
                    [false, false] => Side::Missing,
                    [true, true] => Side::Foreign,
                };
        }

        let paths = others
            .iter()
            .flat_map(|at| operations[*at].paths())
            .map(|path| self.root.at(&survey.place(path)));
        let mut holdings = self.digests(paths.collect()).await?.into_iter();
        for at in others {
            let file = |digest: &Digest| Holding::File(*digest);
            let (old, new) = match &operations[at] {
                Operation::Create { new, .. } => (vec![Holding::Nothing], vec![file(new)]),
                Operation::Replace { old, new, .. } => (vec![file(old)], vec![file(new)]),
                Operation::Move { old, .. } => {
                    (vec![file(old), Holding::Nothing], vec![Holding::Nothing, file(old)])
                }
                Operation::Delete { old, .. } => (vec![file(old)], vec![Holding::Nothing]),
                Operation::Respell { .. } => continue,
            };
            survey.sides[at] = match holdings.by_ref().take(old.len()).collect::<Vec<_>>() {
                found if found == old => Side::Old,
                found if found == new => Side::New,
                found if found.iter().all(|it| it.is_absent()) => Side::Missing,
                _ => Side::Foreign,
            };
        }
        Ok(survey)
    }

    /// The journal at `path`, or `None` with the digest of its bytes if its checksum is bad.
    pub async fn read_journal(
        &self,
        path: &HostPath,
    ) -> Result<(Option<Result<Journal, Problem>>, Digest), Problem> {
        let bytes = read_whole(self.io, path.clone(), &Limits::default())
            .await
            .map_err(|it| it.in_file(self.shown(path)))?;
        Ok((
            Journal::decode(&bytes).map(|journal| journal.map_err(|it| it.in_file(self.shown(path)))),
            Digest::of(&bytes),
        ))
    }

    /// Fails with `save-interrupted` if there is a journal.
    pub async fn refuse_pending(&self, contents: &Contents) -> Result<(), SaveError> {
        let Some(direction) = contents.journal else { return Ok(()) };
        let journal = self.read_journal(&self.journal(direction)).await?.0;
        let surveyed = match &journal {
            Some(Ok(journal)) => match self.look_at_targets(journal).await {
                Ok(_) => self.survey(journal).await.map_err(Some),
                Err(problem) => Err(Some(problem)),
            },
            Some(Err(problem)) => Err(Some(problem.clone())),
            None => Err(None),
        };
        Err(match surveyed {
            Ok(survey) => self.interrupted(&survey, None),
            Err(cause) => Error::from(self.interruption("a save was interrupted".into())).and(cause).into(),
        })
    }

    pub fn interrupted(&self, survey: &Survey<'_>, cause: Option<Problem>) -> SaveError {
        let list = |paths: &[ProjectPath]| match paths {
            [] => "none".into(),
            _ if paths.len() > 8 => format!("{} and {} more", joined(&paths[..8]), paths.len() - 8),
            _ => joined(paths),
        };
        let (new, old) = survey.split();
        let message =
            format!("a save was interrupted (replaced: {}; not replaced: {})", list(&new), list(&old));
        survey.failure(Error::from(self.interruption(message)).and(cause))
    }

    fn interruption(&self, message: String) -> Problem {
        let command = format!("scenekeep recover {}", shell_word(self.root.as_str()));
        let hint = format!("Run `{command} finish` to complete it, or `{command} rollback` to undo it.");
        Problem::error(Code::SaveInterrupted, message, hint).in_file(self.shown(&self.folder))
    }
}

fn joined(paths: &[ProjectPath]) -> String {
    paths.iter().map(|path| format!("`{path}`")).collect::<Vec<_>>().join(", ")
}

/// `text` as one word of a command that the user may paste.
fn shell_word(text: &str) -> String {
    if text.chars().all(|c| c.is_alphanumeric() || "/:._-".contains(c)) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
