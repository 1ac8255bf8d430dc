use std::fmt;

use rpds::RedBlackTreeMapSync;
use serde::Serialize;

use crate::document::Document;
use crate::graph::{Content, Graph};
use crate::path::ProjectPath;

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

/// A file that has been edited at some time. `None` is no file.
#[derive(Clone)]
pub(super) struct Tracked {
    pub revision: Revision,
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
    /// How many times the workspace has learnt of a save.
    pub(super) saves: u64,
}

impl Snapshot {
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
        match self.tracked.get(path) {
            _ if !self.graph.nodes.contains_key(path) => Revision::NONE,
            Some(tracked) => tracked.revision,
            None => Revision::FIRST,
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
}
