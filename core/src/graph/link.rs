//! A name to resolve, and what came of it.

use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::reference::{Reference, Role};

/// A reference, and the folder that it starts from.
pub(crate) struct Lookup {
    pub base: ProjectPath,
    /// Where to start if nothing is found from `base`.
    pub other_base: Option<ProjectPath>,
    pub reference: Reference,
}

impl Lookup {
    /// A path from the root, as a plan or a caller gives it.
    pub fn at_root(name: &str) -> Self {
        Self { base: ProjectPath::root(), other_base: None, reference: Reference::new(name, Role::File) }
    }
}

/// What came of resolving one reference.
#[derive(Clone, Debug, Default)]
pub(crate) struct Link {
    pub target: Option<ProjectPath>,
    /// Where the name points as written, so that a file made there later is noticed.
    pub wanted: Option<ProjectPath>,
    /// Whether it took more than the name as written to find the target.
    pub inexact: bool,
    /// Whether the name found its target only when it was tried from the referrer's folder.
    pub from_referrer: bool,
    /// The folder from which a mention found its target, if that is not its own base.
    pub other_base: Option<ProjectPath>,
    /// Which half of a Godot reference is out of date, if one is.
    pub stale: Option<Stale>,
    /// For a prefix, what the paths that code builds may start with, from the root.
    pub prefixes: Vec<String>,
    /// For a pattern, the files that it matches.
    pub matches: Vec<ProjectPath>,
    /// Whether the target is only mentioned, and this graph does not read it for that.
    pub unread: bool,
    pub problem: Option<Problem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stale {
    /// The uid finds another file than the path does.
    Path,
    /// No file has the uid, so the path is used.
    Uid,
}

impl Link {
    /// Where the name points, if it is a problem that no file is there.
    pub fn missing(&self) -> Option<&ProjectPath> {
        let is_missing = self.target.is_none()
            && self.problem.as_ref().is_some_and(|problem| problem.code == Code::MissingFile);
        self.wanted.as_ref().filter(|_| is_missing)
    }

    /// The file that belongs in the closure because of `reference`, whose link this is.
    pub fn followed(&self, reference: &Reference) -> Option<&ProjectPath> {
        self.target.as_ref().filter(|_| reference.role.is_followed() && !self.unread)
    }
}
