//! A workspace at one revision.

use std::collections::BTreeMap;
use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, RedBlackTreeSetSync};

use super::history::Entry;
use super::overlay::Overlay;
use super::report::{DocumentReport, Report};
use super::revision::{Revision, stale};
use super::transition::Transition;
use crate::document::Document;
use crate::graph::{Content, Graph, Link, Options, same};
use crate::job::Step;
use crate::limits::Limits;
use crate::merge::Conflict;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::reference::{Finding, Reference, Role};

/// A file that has been edited. `None` is no file. A document is dropped from these once it is saved.
#[derive(Clone)]
pub(super) struct Tracked {
    pub staged: Option<Content>,
    pub saved: Option<Content>,
}

impl Tracked {
    pub fn is_dirty(&self) -> bool {
        !same(self.staged.as_ref(), self.saved.as_ref())
    }
}

/// An outside change that can't be merged. The file's staged and saved content stay as they were until it is resolved.
#[derive(Clone)]
pub(super) struct Unmerged {
    pub disk: Option<Content>,
    pub conflicts: Vec<Conflict>,
    pub problems: Vec<Problem>,
}

/// A workspace at one revision, unsaved edits included. It never changes, costs almost nothing to take, and can go
/// to another thread.
///
/// Take one with [`WorkspaceState::snapshot`](super::WorkspaceState::snapshot). Read documents and the graph from it, or
/// run a job on it with [`Self::overlay`]. Every operation makes the next snapshot from a copy of this one.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) revision: Revision,
    pub(super) opened: ProjectPath,
    pub(super) graph: Graph,
    pub(super) tracked: RedBlackTreeMapSync<ProjectPath, Tracked>,
    /// Those that are past the first.
    pub(super) revisions: RedBlackTreeMapSync<ProjectPath, Revision>,
    /// Outside changes that could not be merged.
    pub(super) unmerged: RedBlackTreeMapSync<ProjectPath, Unmerged>,
    /// Documents that keep their last good content, because their files were found unreadable.
    pub(super) unreadable: RedBlackTreeSetSync<ProjectPath>,
    /// For each dirty file, the new names whose files an outside change took away, with those files.
    pub(super) broken_names: Arc<BTreeMap<ProjectPath, BTreeMap<Reference, ProjectPath>>>,
    /// The files that were there when an edit listed them in a plan.
    pub(super) found_listed: RedBlackTreeSetSync<ProjectPath>,
    /// How many times the descriptor's rules have changed since opening.
    pub(super) rule_changes: u64,
    /// Their root may be out of date. The graph's is not.
    pub(super) options: Arc<Options>,
    /// Tells this state from any other, even from a fork's at the same revision.
    pub(super) stamp: Arc<()>,
    pub(super) strict: bool,
    /// How many times the workspace has learnt of a save.
    pub(super) saves: u64,
}

crate::debug_by_name!(Snapshot);

impl Snapshot {
    pub(super) fn new(graph: Graph, opened: ProjectPath, options: &Options) -> Self {
        let (tracked, revisions, unmerged, unreadable, stamp, saves) = Default::default();
        Self {
            revision: Revision::FIRST,
            opened,
            graph,
            tracked,
            revisions,
            unmerged,
            unreadable,
            broken_names: Arc::default(),
            found_listed: RedBlackTreeSetSync::default(),
            rule_changes: 0,
            options: Arc::new(options.clone()),
            stamp,
            strict: options.strict,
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
        if self.graph.contains(path) {
            self.revisions.get(path).copied().unwrap_or(Revision::FIRST)
        } else {
            Revision::NONE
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

    /// The values that both the workspace and another program changed, with both sides of each.
    pub fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        self.unmerged.values().flat_map(|file| &file.conflicts)
    }

    /// The files that can't be saved until they are [resolved](super::WorkspaceState::resolve), sorted.
    pub fn conflicted(&self) -> impl Iterator<Item = &ProjectPath> {
        self.unmerged.keys()
    }

    /// A file's content as it was last read or saved, if it is a document or has been edited.
    pub fn saved_content(&self, path: &ProjectPath) -> Option<Content> {
        self.tracked.get(path).map_or_else(|| self.content(path), |tracked| tracked.saved.clone())
    }

    /// Describes the workspace. It looks at every document; to follow edits, use [`Revised`](super::Revised).
    pub fn report(&self) -> Report {
        let documents = self.graph.nodes().filter_map(|(path, node)| {
            let format = node.document()?.header().format().map(Into::into);
            let (resources, assets) =
                self.graph.dependencies(path).into_iter().partition(|named| self.document(named).is_some());
            Some(DocumentReport {
                path: path.clone(),
                format,
                id: node.ids().find(|(scope, _)| scope.is_empty()).map(|(_, id)| id),
                revision: self.revision_of(path),
                dirty: self.is_dirty(path),
                resources,
                assets,
                consumers: self.graph.consumers(path),
            })
        });
        let mut problems = self.graph.problems();
        problems.extend(self.unmerged.values().flat_map(|file| file.problems.iter().cloned()));
        Report {
            revision: self.revision,
            opened: self.opened.clone(),
            documents: documents.collect(),
            dirty: self.dirty(),
            problems,
        }
    }

    /// Has a job that reads the project, such as a check, an export or a conversion, see this snapshot's documents and
    /// staged media in place of the files. Nothing is saved. It is not for a job that changes the project.
    ///
    /// ```
    /// use scenekeep_core::job::MemoryHost;
    /// use scenekeep_core::workspace::WorkspaceState;
    /// use scenekeep_core::{Entropy, HostPath, Options, export};
    ///
    /// let mut host = MemoryHost::from_iter([("/game/bell.wav", "RIFF")]);
    /// let source = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "clips": ["bell.wav"]}"#;
    /// let file = HostPath::new("/game/bell.sound");
    /// let snapshot = WorkspaceState::create(file.clone(), source, Options::default()).run(&mut host)?.snapshot();
    ///
    /// snapshot.overlay(export::export(file, HostPath::new("/out"), Options::default(), Entropy([7; 16]))).run(&mut host)?;
    /// assert_eq!(host.get("/out/bell.sound").unwrap(), source);
    /// assert!(host.get("/game/bell.sound").is_none());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn overlay<T: Send + 'static>(&self, step: Step<T>) -> Step<T> {
        let mut overlay = Overlay::new(&self.graph.root, self.files_in_memory());
        Step::start(async move |io| io.run_with(step, &mut overlay).await)
    }

    /// The content of each document and each edited file. `None` is a file that is deleted.
    pub(super) fn files_in_memory(&self) -> BTreeMap<ProjectPath, Option<Content>> {
        let held = self.graph.files().filter(|path| self.document(path).is_some()).chain(self.tracked.keys());
        held.map(|path| (path.clone(), self.content(path))).collect()
    }

    /// Where a file is on the host.
    pub(super) fn host_path(&self, path: &ProjectPath) -> HostPath {
        self.graph.root.folder().at(path)
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.graph.root.rules.limits
    }

    /// Whether the file's content, or its absence, is in memory.
    pub(super) fn is_in_memory(&self, path: &ProjectPath) -> bool {
        self.tracked.contains_key(path) || self.document(path).is_some()
    }

    pub(crate) fn open_document(&self, path: &ProjectPath) -> Result<&Document, Problem> {
        self.document(path).ok_or_else(|| {
            let hint =
                "Name a document that the opened one uses. Any other file can be moved as a path of the project.";
            Problem::error(Code::MissingFile, "it is not an open document", hint).in_file(path)
        })
    }

    /// `content` as the providers now in force read it.
    pub(super) fn rescanned(&self, path: &ProjectPath, content: Option<Content>) -> Option<Content> {
        let bytes = content?.to_bytes();
        Some(self.graph.content(path, bytes.clone()).unwrap_or(Content::Bytes(bytes)))
    }

    /// Records what the disk holds now.
    pub(super) fn set_saved(&mut self, path: &ProjectPath, saved: Option<Content>) {
        if !self.is_in_memory(path) {
            return;
        }
        if self.unmerged.get(path).is_some_and(|file| same(file.disk.as_ref(), saved.as_ref())) {
            self.unmerged.remove_mut(path);
        }
        let tracked = Tracked { staged: self.content(path), saved };
        let is_clean = !tracked.is_dirty();
        if is_clean {
            self.graph.staged.remove_mut(path);
        } else {
            self.graph.staged.insert_mut(path.clone(), tracked.staged.is_some());
        }
        if is_clean && self.document(path).is_some() {
            self.tracked.remove_mut(path);
        } else {
            self.tracked.insert_mut(path.clone(), tracked);
        }
    }

    /// The names that a file holds as it is staged, and not as it was saved.
    pub(super) fn new_names(&self, path: &ProjectPath) -> Vec<(&Reference, &Link)> {
        let (Some(node), saved) = (self.graph.node(path), self.saved_content(path)) else {
            return Vec::new();
        };
        let saved = saved.as_ref().and_then(|content| content.document());
        let is_new = |reference: &Reference| {
            !matches!(reference.role, Role::Mention | Role::Prefix | Role::Optional)
                && saved
                    .is_none_or(|old| !old.findings().contains_key(&Finding::Reference(reference.clone())))
        };
        node.links.iter().filter(|(reference, _)| is_new(reference)).collect()
    }

    /// Why `user` can't be saved, if it still holds such a name.
    pub(crate) fn broken_name(&self, user: &ProjectPath) -> Option<Problem> {
        let noted = self.broken_names.get(user).filter(|_| self.is_dirty(user))?;
        self.new_names(user).into_iter().find_map(|(reference, link)| {
            noted.get(reference).filter(|file| is_broken(link, file)).map(|file| named_file_gone(user, file))
        })
    }

    pub(super) fn entry(&self, label: impl Into<String>, files: Vec<Transition>) -> Entry {
        Entry {
            label: label.into(),
            gesture: None,
            files,
            opened: [self.opened.clone(), self.opened.clone()],
            rule_changes: self.rule_changes,
        }
    }

    pub(crate) fn expect(&self, revision: Option<Revision>) -> Result<(), Problem> {
        match revision.filter(|expected| *expected != self.revision) {
            Some(expected) => Err(stale("workspace", self.revision, expected).in_file(&self.opened)),
            None => Ok(()),
        }
    }
}

pub(super) fn named_file_gone(user: &ProjectPath, file: &ProjectPath) -> Problem {
    let message = format!("an unsaved edit names `{file}`, which another program has moved or deleted since");
    Problem::error(Code::Conflict, message, "Name the file where it is now, put it back, or undo the edit.")
        .in_file(user)
}

pub(super) fn is_broken(link: &Link, file: &ProjectPath) -> bool {
    link.target.as_ref().is_none_or(|target| target != file && link.problem.is_some())
}
