use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use bytes::Bytes;

use super::history::{Direction, History};
use super::prepared::Effect;
use super::saving::Validator;
use super::snapshot::Tracked;
use super::{Change, Draft, DraftId, Prepared, Revised, Snapshot, Transaction};
use crate::graph::{Content, Graph, Options, Purpose, Root};
use crate::job::{Io, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem, Result};
use crate::save::{ReadLock, SaveError};

/// A document's closure and the edits staged on it. It dereferences to its current [`Snapshot`].
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::json::{Json, Operation, Pointer};
/// use scenekeep_core::workspace::{Change, Transaction, Workspace};
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time};
///
/// let source = r#"{"format": "scenekeep.sound", "version": 1, "id": "af3c4e4b-111a-4005-a514-2dc66d9d8b88", "volume": 1}"#;
/// let mut host = MemoryHost::from_iter([("/game/bell.sound", source)]);
/// let mut workspace = Workspace::open(HostPath::new("/game/bell.sound"), Options::default()).run(&mut host)?;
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
pub struct Workspace {
    pub(super) current: Snapshot,
    pub(super) history: History,
    pub(super) drafts: BTreeMap<DraftId, Draft>,
    pub(super) drafts_opened: u64,
    pub(super) validators: Vec<Validator>,
    pub(crate) options: Options,
}

crate::debug_by_name!(Workspace);

impl Workspace {
    pub(super) fn new(current: Snapshot, options: Options) -> Self {
        let (history, drafts, drafts_opened, validators) = Default::default();
        Self { current, history, drafts, drafts_opened, validators, options }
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
        let snapshot = Snapshot::new(graph, opened, options.strict).with_migrations_staged(io).await?;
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
            let blank = Snapshot::blank(&io, &document, &options).await?;
            let transaction =
                Transaction::new("").with(Change::bytes(blank.opened.clone(), source).creating());
            let made = blank.perform(&io, transaction.into()).await?.next;
            Ok(Self::new(Snapshot { revision: super::Revision::FIRST, ..made }, options))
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
        all.extend(self.drafts().flat_map(|(_, it)| it.unapplied()));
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
        self.current.clone()
    }

    /// What can be undone and redone.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// Makes a prepared change the current revision. It is refused if another was accepted since it was prepared.
    pub fn accept(&mut self, prepared: Prepared) -> Result<Revised> {
        let Prepared { base, mut next, revised, effect, applied, is_exclusive } = prepared;
        // An outside change was judged against what had been saved when its job began.
        let missed_a_save = matches!(effect, Effect::Outside) && next.saves != self.saves;
        let is_behind = |it: &super::draft::Applied| {
            self.drafts.get(&it.id).is_none_or(|draft| !Arc::ptr_eq(&draft.stamp, &it.fork.stamp))
        };
        if !Arc::ptr_eq(&base, &self.stamp) || missed_a_save || applied.iter().any(is_behind) {
            let message = format!(
                "the workspace has moved on, to revision {}, since this was worked out",
                self.revision
            );
            return Err(Problem::error(Code::StaleRevision, message, "Work it out again.")
                .in_file(&self.opened)
                .into());
        }
        if is_exclusive {
            self.no_draft_waits()?;
        }
        if next.saves != self.saves {
            // A save ended while the change was being worked out.
            next.saves = self.saves;
            let changed = revised.files.iter().map(|file| &file.path);
            let paths: Vec<_> =
                next.tracked.keys().chain(self.tracked.keys()).chain(changed).cloned().collect();
            for path in paths.iter().filter(|path| self.holds(path)) {
                next.learn(path, self.saved_content(path));
            }
        }
        let is_news = next.revision != self.revision;
        self.current = next;
        match effect {
            Effect::Record(entry) => self.history.record(entry, &self.current.graph.root.limits),
            Effect::Replay(direction, entry) => self.history.replayed(direction, entry),
            Effect::Restart => self.history = History::default(),
            Effect::Outside if is_news => self.history.seal(),
            Effect::Outside => {}
        }
        if is_news {
            self.update_drafts(applied);
        }
        Ok(revised)
    }

    pub(super) fn replay(&self, direction: Direction) -> Step<Result<Prepared>> {
        let (snapshot, entry) = (self.snapshot(), self.history.next(direction));
        Step::start(async move |io| {
            let entry = entry.map_err(|problem| problem.in_file(&snapshot.opened))?;
            snapshot.replay(&io, &entry, direction).await
        })
    }
}

impl Snapshot {
    /// Stages each migrated document in the current version of its format, so that the next save writes it.
    async fn with_migrations_staged(mut self, io: &Io) -> Result<Self, Problem> {
        let mut changes = Vec::new();
        for (path, older) in self
            .graph
            .files()
            .filter_map(|path| Some((path, self.graph.document(path).filter(|it| it.is_migrated())?)))
        {
            let [staged, saved] = [older.upgraded(), older.clone()].map(|it| Some(Content::Document(it)));
            changes.push((path.clone(), staged.clone()));
            self.tracked.insert_mut(path.clone(), Tracked { staged, saved });
        }
        self.graph.update(io, changes).await?;
        Ok(self)
    }

    /// A workspace for `document` with nothing in it, not even that.
    pub(super) async fn blank(io: &Io, document: &HostPath, options: &Options) -> Result<Self, SaveError> {
        let folder = Root::find(io, document.folder().unwrap_or_else(|| document.clone()), options).await;
        let root = ReadLock::around(io, &folder, || Root::open(io, folder.clone(), options)).await??;
        let opened = root.place(io, document).await?;
        let mut graph = Graph::new(root, Purpose::Edit);
        graph.roots = Arc::new([opened.clone()].into());
        Ok(Self::new(graph, opened, options.strict))
    }
}

impl Deref for Workspace {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.current
    }
}
