//! Revisions, and what each one changed.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::json::Operation;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

/// Counts the changes to a workspace or to one file. It starts at 1 and only grows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Revision(pub u64);

impl Revision {
    /// That of a file which does not exist.
    pub const NONE: Self = Self(0);
    /// That of a workspace or a file which has just been opened.
    pub const FIRST: Self = Self(1);

    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// What a new revision brought.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Revised {
    /// The workspace's new revision.
    pub revision: Revision,
    /// What the user did, or undid.
    pub label: String,
    /// Each file that changed, so that a view need not read everything again.
    pub files: Vec<RevisedFile>,
    /// New warnings, and the conflicts of an outside change.
    pub problems: Vec<Problem>,
}

/// What a revision did to one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RevisedFile {
    /// The file.
    pub path: ProjectPath,
    /// Its new revision.
    pub revision: Revision,
    /// How it changed.
    pub delta: Delta,
}

/// How a file changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Delta {
    /// This patch takes the document's last revision to the new one. It only adds, removes and replaces, and gives
    /// every index as a number.
    Patched(Arc<[Operation]>),
    /// It has other bytes, and is or was no document.
    Replaced,
    /// It was made, or has just been reached.
    Added,
    /// It was deleted, or has left the workspace.
    Removed,
}

pub(super) fn stale(what: &str, actual: Revision, expected: Revision) -> Problem {
    let message = format!("the {what} is at revision {actual}, but the edit was made against {expected}");
    Problem::error(
        Code::StaleRevision,
        message,
        "Make the edit against the current revision. What is just opened is at 1.",
    )
}
