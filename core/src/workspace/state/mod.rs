//! The one value that changes: the current revision, its history and the open drafts.

mod drafts;
mod saving;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use bytes::Bytes;

use super::branch::Branch;
use super::command::{Action, Command};
use super::draft::Draft;
use super::edit::prepare_edit;
use super::entity_renames::Followers;
use super::history::History;
use super::open::{blank_snapshot, with_migrations_staged};
use super::outside_changes::{prepare_refresh, prepare_resolve};
use super::prepared::{Applied, Prepared};
use super::relocation::Relocation;
use super::revision::{Revised, Revision};
use super::saving::Validator;
use super::scope::DraftId;
use super::snapshot::Snapshot;
use super::transaction::{Change, Transaction};
use crate::graph::{Graph, Options, Purpose, Root};
use crate::job::{Io, Step};
use crate::merge::Side;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::save::{ReadLock, SaveError};

/// A document's closure and the edits staged on it. It dereferences to its current [`Snapshot`].
///
/// It does no I/O. An edit, an undo or a refresh returns a job whose [`Prepared`] goes to [`Self::accept`], and a save
/// returns one whose [`Receipt`](super::Receipt) goes to [`Self::saved`].
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::json::{Json, Operation, Pointer};
/// use scenekeep_core::workspace::{Change, Transaction, WorkspaceState};
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time};
///
/// let source = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "volume": 1}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", source)]);
/// let mut workspace = WorkspaceState::open(HostPath::new("/game/bell.sound"), Options::default()).run(&mut host)?;
///
/// let quieter = Operation::Replace { path: Pointer::parse("/volume")?, value: Json::new(&0.5)? };
/// let transaction = Transaction::new("Quieter").with(Change::patch("bell.sound".parse()?, vec![quieter]));
/// workspace.accept(workspace.edit(transaction).run(&mut host)?)?;
///
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// let receipt = workspace.save_all(moment).run(&mut host)?;
/// workspace.saved(&receipt);
/// assert!(host.get("/game/bell.sound").unwrap().ends_with(br#""volume": 0.5}"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct WorkspaceState {
    branch: Branch,
    drafts: BTreeMap<DraftId, Draft>,
    drafts_opened: u64,
    validators: Vec<Validator>,
    pub(crate) options: Options,
}

crate::debug_by_name!(WorkspaceState);

impl WorkspaceState {
    fn new(current: Snapshot, options: Options) -> Self {
        let (drafts, drafts_opened, validators) = Default::default();
        Self { branch: Branch::new(current), drafts, drafts_opened, validators, options }
    }

    /// The options that it was opened with. After a project's Save As, their root is the copy's.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Opens a document and all that it needs. Missing or damaged parts are problems of its graph, not a refusal.
    pub fn open(document: HostPath, options: Options) -> Step<Result<Self, SaveError>> {
        Step::start(async move |io| Self::read(&io, document, options).await)
    }

    pub(crate) async fn read(io: &Io, document: HostPath, options: Options) -> Result<Self, SaveError> {
        let folder = Root::find(io, document.folder().unwrap_or_else(|| document.clone()), &options).await;
        let read = || async {
            Graph::of_file(io, Root::open(io, folder.clone(), &options).await?, &document, Purpose::Edit)
                .await
        };
        let graph = ReadLock::around(io, &folder, read).await??;
        let opened = graph.roots().next().cloned().unwrap_or_default();
        let snapshot = with_migrations_staged(Snapshot::new(graph, opened, &options), io).await?;
        Ok(Self::new(snapshot, options))
    }

    /// Starts with a document that has no file yet. Nothing is written until it is saved, there or
    /// [elsewhere](Self::save_as).
    pub fn create(
        document: HostPath,
        source: impl Into<Bytes>,
        options: Options,
    ) -> Step<Result<Self, SaveError>> {
        let source: Bytes = source.into();
        Step::start(async move |io| {
            let blank = blank_snapshot(&io, &document, &options).await?;
            let change = Change::bytes(blank.opened.clone(), source).creating();
            let made = prepare_edit(blank, &io, vec![change], String::new(), None).await?.next;
            Ok(Self::new(Snapshot { revision: Revision::FIRST, ..made }, options))
        })
    }

    /// Opens another document with the same options and validators. It is refused while anything is unsaved.
    pub fn switch_to(&self, document: HostPath) -> Step<Result<Self, SaveError>> {
        let hint = "Save it first, or open the other document as a workspace of its own.";
        if let Err(problem) = self.all_saved(hint) {
            return Step::Done(Err(problem.into()));
        }
        self.succeeded_by(document, self.options.clone())
    }

    /// Opens another document with the same validators.
    pub(crate) fn succeeded_by(&self, document: HostPath, options: Options) -> Step<Result<Self, SaveError>> {
        let last = self.clone();
        Step::start(async move |io| Ok(Self::read(&io, document, options).await?.after(&last)))
    }

    /// The files with changes that are not on the disk, in the workspace or in a draft, sorted.
    pub fn unsaved(&self) -> Vec<ProjectPath> {
        let mut all = self.dirty();
        all.extend(self.drafts().flat_map(|(_, draft)| draft.unapplied()));
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Fails if anything is [unsaved](Self::unsaved).
    pub(crate) fn all_saved(&self, hint: &str) -> Result<(), Problem> {
        self.unsaved().first().map_or(Ok(()), |path| {
            Err(Problem::error(Code::Conflict, "the file has unsaved changes", hint).in_file(path))
        })
    }

    /// Takes the place of `last`. A window may still hold the id of an old draft, which must never name a new one.
    pub(crate) fn after(self, last: &Self) -> Self {
        Self { validators: last.validators.clone(), drafts_opened: last.drafts_opened, ..self }
    }

    /// The workspace as it is now.
    pub fn snapshot(&self) -> Snapshot {
        self.branch.current.clone()
    }

    /// What can be undone and redone.
    pub fn history(&self) -> &History {
        &self.branch.history
    }

    /// Works a command out. It needs the host only if it names files that are not open yet, or makes or deletes any.
    /// To delete a file, it reads the whole project, and refuses if anything uses the file.
    pub fn prepare(&self, command: Command) -> Step<Result<Prepared>> {
        if !matches!(command.action, Action::Edit { .. })
            && let Err(problem) =
                self.expect(command.expected_revision).and_then(|()| self.require_drafts_applied())
        {
            return Step::Done(Err(problem.into()));
        }
        self.branch.prepare(command, Followers::Project)
    }

    /// Works a transaction out.
    pub fn edit(&self, transaction: Transaction) -> Step<Result<Prepared>> {
        self.prepare(transaction.into())
    }

    /// Works out what undo produces. It changes staged content and never the disk, and keeps what other programs have
    /// changed since.
    pub fn undo(&self) -> Step<Result<Prepared>> {
        self.prepare(Action::Undo.into())
    }

    /// Works out what redo produces.
    pub fn redo(&self) -> Step<Result<Prepared>> {
        self.prepare(Action::Redo.into())
    }

    /// Works a relocation out.
    pub fn relocate(&self, relocation: Relocation) -> Step<Result<Prepared>> {
        self.prepare(Action::Relocate(relocation).into())
    }

    /// Works out what other programs did at or below `paths`. Give the root to look at everything.
    ///
    /// A clean file is read again. A dirty document is merged three ways; if that has [conflicts](Snapshot::conflicts),
    /// it stays as it is and can't be saved until they are [resolved](Self::resolve). A document that can't be read
    /// keeps its last good content. Media counts as changed only when its own path is given. If nothing is new, the
    /// revision stays. It is no entry of the history. If the descriptor has other providers or limits, every open file is
    /// scanned again under those.
    pub fn refresh(&self, paths: Vec<ProjectPath>) -> Step<Result<Prepared>> {
        let snapshot = self.snapshot();
        Step::start(async move |io| {
            ReadLock::around(&io, &snapshot.graph.root.location.folder, || {
                prepare_refresh(&snapshot, &io, &paths)
            })
            .await?
        })
    }

    /// Works out the merge of a file's outside change in which `side` wins every conflict. Ours is the workspace's.
    /// It can be undone. To mix the two, edit the values first and then choose ours.
    pub fn resolve(&self, path: &ProjectPath, side: Side) -> Step<Result<Prepared>> {
        let (base, path) = (self.snapshot(), path.clone());
        Step::start(async move |io| prepare_resolve(base, &io, path, side).await)
    }

    /// Makes a prepared change the current revision. It is refused if another was accepted since it was prepared.
    pub fn accept(&mut self, mut prepared: Prepared) -> Result<Revised> {
        self.branch.check_base(&prepared)?;
        let applied = std::mem::take(&mut prepared.applied);
        let is_behind = |applied: &Applied| {
            self.drafts.get(&applied.id).is_none_or(|draft| !Arc::ptr_eq(&draft.stamp, &applied.fork.stamp))
        };
        if applied.iter().any(is_behind) {
            return Err(self.branch.moved_on().into());
        }
        if prepared.is_exclusive {
            self.require_drafts_applied()?;
        }
        let is_new_revision = prepared.next.revision != self.revision;
        let revised = self.branch.advance(prepared);
        if is_new_revision {
            self.update_drafts(applied);
        }
        Ok(revised)
    }
}

impl Deref for WorkspaceState {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.branch.current
    }
}
