//! Autosave's thread.

use std::sync::{Arc, PoisonError};
use std::thread::JoinHandle;

use scenekeep_core::save::checkpoint::Checkpoints;
use scenekeep_core::workspace::Autosave;
use scenekeep_core::{Code, Problem};

use super::{Keeper, Listener, lock};
use crate::{Disk, moment};

/// Dropping it saves what is waiting, and ends the thread.
pub(crate) struct Worker {
    keeper: Arc<Keeper>,
    thread: Option<JoinHandle<()>>,
}

impl Worker {
    pub fn start(keeper: Arc<Keeper>, mut disk: Disk, listener: Listener) -> Result<Self, Problem> {
        let mut slot = lock(&keeper.slot);
        if !slot.saving.snapshot().dirty().is_empty() {
            slot.policy.edited(keeper.start.elapsed());
        }
        let shared = keeper.clone();
        let thread = std::thread::Builder::new()
            .name("scenekeep-autosave".into())
            .spawn(move || shared.work(&mut disk));
        let thread = thread.map_err(|error| {
            Problem::error(Code::Io, format!("can't start autosave: {error}"), "Save by hand.")
        })?;
        slot.listener = Some(listener);
        Keeper::tell(slot);
        Ok(Self { keeper, thread: Some(thread) })
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        let listener = lock(&self.keeper.slot).listener.take();
        self.keeper.wake.notify_all();
        _ = self.thread.take().map(JoinHandle::join);
        let (status, told) = (self.keeper.status(), lock(&self.keeper.slot).told.clone());
        if let Some(listener) = listener.filter(|_| status != told) {
            listener(status);
        }
    }
}

impl Keeper {
    fn work(&self, disk: &mut Disk) {
        loop {
            let waited = self
                .wake
                .wait_timeout_while(lock(&self.slot), Autosave::POLL, |slot| slot.listener.is_some());
            let (slot, _) = waited.unwrap_or_else(PoisonError::into_inner);
            let (is_closing, is_due) = (slot.listener.is_none(), slot.policy.is_due(self.start.elapsed()));
            drop(slot);
            if is_closing || is_due {
                let turn = self.turn();
                self.checkpoint(disk);
                _ = self.save(disk);
                drop(turn);
                let wake = lock(&self.slot).after_save.clone();
                wake.into_iter().for_each(|wake| wake());
            }
            if is_closing {
                return;
            }
        }
    }

    /// Takes an automatic checkpoint before a save, if one is due. Its failure must not keep the save from being tried.
    pub fn checkpoint(&self, disk: &mut Disk) {
        let snapshot = lock(&self.slot).saving.snapshot().clone();
        if snapshot.dirty().is_empty() || !lock(&self.slot).policy.take_checkpoint(self.start.elapsed()) {
            return;
        }
        let root = snapshot.graph().root().folder().clone();
        let (checkpoints, now) = (Checkpoints::new(root.clone(), self.options.clone().root(root)), moment());
        if disk.run(checkpoints.create(None, now)).is_ok() {
            _ = disk.run(checkpoints.prune(&[], now.time));
        }
    }
}
