//! Keeps a workspace's unsaved work where other threads can reach it: autosave's, and the crash guard's.
//!
//! The editor's thread owns the workspace. After each change it publishes a save that has not begun, which costs almost
//! nothing, and before each it collects the receipts of those that were run.

mod crash;
mod worker;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Instant;

use scenekeep_core::graph::Content;
use scenekeep_core::job::Host;
use scenekeep_core::save::{Direction, SaveError, recover};
use scenekeep_core::workspace::{self, Autosave, DraftId, Receipt, SaveScope, SaveStatus, Saving, Snapshot};
use scenekeep_core::{Code, Options, Problem, ProjectPath};

pub use crash::CrashGuard;
pub(crate) use crash::set_aside;
pub(crate) use worker::Worker;

use crate::{Disk, moment};

type Listener = Arc<dyn Fn(SaveStatus) + Send + Sync>;
type Files = Vec<(ProjectPath, Option<Content>)>;

struct Slot {
    saving: Saving,
    drafts: BTreeMap<DraftId, Files>,
    receipts: Vec<Receipt>,
    /// A save of ours that was interrupted.
    unfinished: Option<Saving>,
    after_save: Option<Arc<dyn Fn() + Send + Sync>>,
    policy: Autosave,
    /// Present while autosave is on.
    listener: Option<Listener>,
    told: SaveStatus,
}

pub(crate) struct Keeper {
    slot: Mutex<Slot>,
    /// Held through a save, and through anything that must not mistake half of one for another program's work.
    turn: Mutex<()>,
    wake: Condvar,
    start: Instant,
    /// Their root may be out of date, so each use gives its own.
    options: Options,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn try_lock<T>(mutex: &Mutex<T>) -> Option<MutexGuard<'_, T>> {
    match mutex.try_lock() {
        Err(TryLockError::WouldBlock) => None,
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Ok(guard) => Some(guard),
    }
}

fn contents(snapshot: &Snapshot, paths: Vec<ProjectPath>) -> Files {
    paths.into_iter().map(|path| (path.clone(), snapshot.content(&path))).collect()
}

impl Keeper {
    pub fn new(state: &workspace::Workspace) -> Arc<Self> {
        let (drafts, receipts, unfinished, after_save, policy, listener, told) = Default::default();
        let slot = Mutex::new(Slot {
            saving: state.saving(SaveScope::Staged),
            drafts,
            receipts,
            unfinished,
            after_save,
            policy,
            listener,
            told,
        });
        let keeper = Arc::new(Self {
            slot,
            turn: Mutex::default(),
            wake: Condvar::new(),
            start: Instant::now(),
            options: state.options().clone(),
        });
        crash::register(&keeper);
        keeper
    }

    /// Tells `state` of the saves that other threads have made, and publishes it.
    pub fn exchange(&self, state: &mut workspace::Workspace) {
        let mut slot = lock(&self.slot);
        slot.receipts.drain(..).for_each(|receipt| _ = state.saved(&receipt));
        if state.revision() != slot.saving.snapshot().revision() {
            slot.policy.edited(self.start.elapsed());
        }
        slot.saving = state.autosaving();
        slot.drafts = state.drafts().map(|(id, draft)| (id, contents(draft, draft.unapplied()))).collect();
        Self::tell(slot);
    }

    pub fn publish_draft(&self, id: DraftId, draft: &workspace::Draft) {
        lock(&self.slot).drafts.insert(id, contents(draft, draft.unapplied()));
    }

    /// Waits for any save in progress, and keeps the next from beginning.
    pub fn turn(&self) -> MutexGuard<'_, ()> {
        lock(&self.turn)
    }

    pub fn try_turn(&self) -> Option<MutexGuard<'_, ()>> {
        try_lock(&self.turn)
    }

    pub fn status(&self) -> SaveStatus {
        lock(&self.slot).policy.status()
    }

    /// Calls the listener if the status has changed, with no lock held.
    fn tell(mut slot: MutexGuard<'_, Slot>) {
        let status = slot.policy.status();
        if let Some(listener) = slot.listener.clone().filter(|_| status != slot.told) {
            slot.told = status.clone();
            drop(slot);
            listener(status);
        }
    }

    /// Saves what was last published. The caller holds the turn.
    pub fn save(&self, disk: &mut Disk) -> Result<(), SaveError> {
        let result = self.save_quietly(disk);
        Self::tell(lock(&self.slot));
        result
    }

    /// The same without calling the listener, which is the editor's code and may wait for the editor.
    fn save_quietly(&self, disk: &mut Disk) -> Result<(), SaveError> {
        lock(&self.slot).policy.began();
        // A validator is the editor's code too. If it panics, autosave must say so and live on.
        let result = catch_unwind(AssertUnwindSafe(|| self.catch_up(disk))).unwrap_or_else(|_| {
            disk.release();
            let hint = "This is a bug in the editor or in Scenekeep. The edits are still in memory.";
            Err(Problem::error(Code::Internal, "the save panicked", hint).into())
        });
        lock(&self.slot).policy.ended(self.start.elapsed(), result.clone().map_err(Into::into));
        result
    }

    fn catch_up(&self, disk: &mut Disk) -> Result<(), SaveError> {
        self.finish_interrupted(disk)?;
        let saving = lock(&self.slot).saving.clone();
        let left = saving.snapshot().left_by_autosave();
        self.run(disk, saving)?;
        left.map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// With no Save command there is no Recover command either, so an autosave that stopped halfway is finished here.
    /// Running it again then writes nothing, and gives its receipt. The caller holds the turn.
    pub fn finish_interrupted(&self, disk: &mut Disk) -> Result<(), SaveError> {
        let Some(saving) = lock(&self.slot).unfinished.clone() else { return Ok(()) };
        let root = saving.snapshot().graph().root().folder().clone();
        disk.run(recover(root.clone(), Some(Direction::Finish), self.options.clone().root(root)))?;
        let result = self.run(disk, saving);
        if !result.as_ref().is_err_and(Autosave::must_finish) {
            lock(&self.slot).unfinished = None;
        }
        result
    }

    fn run(&self, disk: &mut Disk, saving: Saving) -> Result<(), SaveError> {
        let result = disk.run(saving.clone().start(moment()));
        let mut slot = lock(&self.slot);
        if result.as_ref().is_err_and(|error| error.is_own) {
            slot.unfinished = Some(saving);
        }
        let receipt = result?;
        // What was published during the save does not know of it yet.
        slot.saving.saved(&receipt);
        slot.receipts.push(receipt);
        Ok(())
    }

    /// Has `wake` called after each autosave, since the editor can't look at outside changes during one.
    pub fn wake_after_saves(&self, wake: Arc<dyn Fn() + Send + Sync>) {
        lock(&self.slot).after_save = Some(wake);
    }

    /// The editor has saved by itself, and nothing is waiting.
    pub fn all_saved(&self) {
        let mut slot = lock(&self.slot);
        slot.policy.settled(self.start.elapsed());
        Self::tell(slot);
    }
}
