use std::fmt;
use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};
use serde::Serialize;

use super::outside::Clash;
use crate::document::Document;
use crate::graph::{Content, Graph};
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

/// A file that has been edited. `None` is no file. A document is dropped from these once it is saved.
#[derive(Clone)]
pub(super) struct Tracked {
    pub staged: Option<Content>,
    pub saved: Option<Content>,
}

pub(super) fn same(a: Option<&Content>, b: Option<&Content>) -> bool {
    a.zip(b).map_or(a.is_none() && b.is_none(), |(a, b)| a.same_bytes(b))
}

impl Tracked {
    pub fn is_dirty(&self) -> bool {
        !same(self.staged.as_ref(), self.saved.as_ref())
    }
}

/// A workspace at one revision, unsaved edits included. It never changes, costs almost nothing to take, and can go
/// to another thread.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) revision: Revision,
    pub(super) opened: ProjectPath,
    pub(super) graph: Graph,
    pub(super) tracked: RedBlackTreeMapSync<ProjectPath, Tracked>,
    /// Those that are past the first.
    pub(super) revisions: RedBlackTreeMapSync<ProjectPath, Revision>,
    /// Outside changes that could not be merged.
    pub(super) clashes: RedBlackTreeMapSync<ProjectPath, Clash>,
    /// Documents that keep their last good content, because their files were found unreadable.
    pub(super) unreadable: RedBlackTreeSetSync<ProjectPath>,
    /// Tells this state from any other, even from a fork's at the same revision.
    pub(super) stamp: Arc<()>,
    pub(super) strict: bool,
    /// How many times the workspace has learnt of a save.
    pub(super) saves: u64,
}

crate::debug_by_name!(Snapshot);

impl Snapshot {
    pub(super) fn new(graph: Graph, opened: ProjectPath, strict: bool) -> Self {
        let (tracked, revisions, clashes, unreadable, stamp, saves) = Default::default();
        Self {
            revision: Revision::FIRST,
            opened,
            graph,
            tracked,
            revisions,
            clashes,
            unreadable,
            stamp,
            strict,
            saves,
        }
    }

    /// The workspace's revision.
    pub fn revision(&self) -> Revision {
        self.revision
    }

    /// The document that was opened.
    pub fn opened(&self) -> &ProjectPath {
        &self.opened
    }

    /// The files, what they name, and their problems.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// A document as it is staged.
    pub fn document(&self, path: &ProjectPath) -> Option<&Document> {
        self.graph.document(path)
    }

    /// A file's content, if it is a document or has been edited. Other files are as they are on disk.
    pub fn content(&self, path: &ProjectPath) -> Option<Content> {
        match self.tracked.get(path) {
            Some(tracked) => tracked.staged.clone(),
            None => self.document(path).cloned().map(Content::Document),
        }
    }

    /// A file's revision, which is [`Revision::NONE`] if it is not open or has been deleted.
    pub fn revision_of(&self, path: &ProjectPath) -> Revision {
        match self.graph.nodes.contains_key(path) {
            true => self.revisions.get(path).copied().unwrap_or(Revision::FIRST),
            false => Revision::NONE,
        }
    }

    /// Whether saving would change the file.
    pub fn is_dirty(&self, path: &ProjectPath) -> bool {
        self.tracked.get(path).is_some_and(Tracked::is_dirty)
    }

    /// The files that saving would make, change or delete, sorted.
    pub fn dirty(&self) -> Vec<ProjectPath> {
        self.tracked.iter().filter(|(_, tracked)| tracked.is_dirty()).map(|(path, _)| path.clone()).collect()
    }

    /// A file's content as it was last read or saved, if it is a document or has been edited.
    pub fn saved_content(&self, path: &ProjectPath) -> Option<Content> {
        self.tracked.get(path).map_or_else(|| self.content(path), |tracked| tracked.saved.clone())
    }

    /// Whether the file's content, or its absence, is in memory.
    pub(super) fn holds(&self, path: &ProjectPath) -> bool {
        self.tracked.contains_key(path) || self.document(path).is_some()
    }

    /// Learns what the disk holds now.
    pub(super) fn learn(&mut self, path: &ProjectPath, saved: Option<Content>) {
        if !self.holds(path) {
            return;
        }
        if self.clashes.get(path).is_some_and(|clash| same(clash.disk.as_ref(), saved.as_ref())) {
            self.clashes.remove_mut(path);
        }
        let tracked = Tracked { staged: self.content(path), saved };
        let is_clean = !tracked.is_dirty();
        match is_clean {
            true => _ = self.graph.staged.remove_mut(path),
            false => self.graph.staged.insert_mut(path.clone(), tracked.staged.is_some()),
        }
        match is_clean && self.document(path).is_some() {
            true => _ = self.tracked.remove_mut(path),
            false => self.tracked.insert_mut(path.clone(), tracked),
        }
    }

    pub(crate) fn expect(&self, revision: Option<Revision>) -> Result<(), Problem> {
        match revision.filter(|expected| *expected != self.revision) {
            Some(expected) => Err(stale("workspace", self.revision, expected).in_file(&self.opened)),
            None => Ok(()),
        }
    }
}

pub(super) fn stale(what: &str, actual: Revision, expected: Revision) -> Problem {
    let message = format!("the {what} is at revision {actual}, but the edit was made against {expected}");
    Problem::error(
        Code::StaleRevision,
        message,
        "Make the edit against the current revision. What is just opened is at 1.",
    )
}
