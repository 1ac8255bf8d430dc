//! What saving and recovering report.

use serde::Serialize;

use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem};

/// A save that is done and durable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Saved {
    /// The files that were made, replaced, moved or removed. A moved file is listed by its new path.
    pub replaced: Vec<ProjectPath>,
}

/// A save that was refused or interrupted, or one such that stands in the way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{error}")]
#[non_exhaustive]
pub struct SaveError {
    /// What went wrong.
    pub error: Error,
    /// The files of the save that are new.
    pub replaced: Vec<ProjectPath>,
    /// The files of the save that are not.
    pub unreplaced: Vec<ProjectPath>,
    /// Whether the interrupted save is the one that was asked for, and not an earlier one that stood in its way.
    pub is_own: bool,
}

impl SaveError {
    /// Every cause, and the warnings met on the way.
    pub fn problems(&self) -> &[Problem] {
        self.error.problems()
    }

    /// Whether one of the causes has this code.
    pub fn has(&self, code: Code) -> bool {
        self.error.has(code)
    }

    /// Whether the project must be [recovered](super::recover). Otherwise nothing was changed.
    pub fn is_interrupted(&self) -> bool {
        self.error.has(Code::SaveInterrupted)
    }
}

impl From<Error> for SaveError {
    fn from(error: Error) -> Self {
        Self { error, replaced: Vec::new(), unreplaced: Vec::new(), is_own: false }
    }
}

impl From<Problem> for SaveError {
    fn from(problem: Problem) -> Self {
        Error::from(problem).into()
    }
}

impl From<SaveError> for Error {
    fn from(error: SaveError) -> Self {
        error.error
    }
}

/// How to recover an interrupted save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Direction {
    /// Makes every file of the save new.
    Finish,
    /// Makes every file of the save old.
    Rollback,
    /// Leaves the project as it is, and sets the save's old and new files aside.
    Keep,
}

/// What recovery did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Recovery {
    /// No save was interrupted.
    #[default]
    Nothing,
    /// Every file of the save is new.
    Finished,
    /// Every file of the save is old.
    RolledBack,
    /// The project is as it was found, and what the journal held is set aside.
    Kept,
}

/// A project that has no interrupted save any more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Recovered {
    /// What was done. A save that can't have been committed is rolled back even when asked to finish.
    pub outcome: Recovery,
    /// The files of the save that are now new.
    pub replaced: Vec<ProjectPath>,
    /// The files of the save that are not.
    pub unreplaced: Vec<ProjectPath>,
    /// The files that were set aside.
    pub kept: Vec<ProjectPath>,
    /// Warnings.
    #[serde(skip)]
    pub problems: Vec<Problem>,
}

/// The problem of a file that is no longer as it was read.
pub(crate) fn conflict(path: &ProjectPath, deleted: bool) -> Problem {
    let message = format!(
        "another program has {} the file since it was read",
        if deleted { "deleted" } else { "changed" }
    );
    Problem::error(Code::Conflict, message, "Open it again, and redo the edit on what it holds now.")
        .in_file(path)
}
