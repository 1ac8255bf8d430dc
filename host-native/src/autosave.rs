//! The threads, the clock and the listeners around a workspace's [`EditSession`].

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use scenekeep_core::job::{Host, Step};
use scenekeep_core::save::SaveError;
use scenekeep_core::session::{Autosave, EditSession, SaveStatus};
use scenekeep_core::{Code, Moment, Problem};

use crate::system::lock;
use crate::{Disk, moment};

/// What the editor's thread shares with autosave's, and with the crash guard.
pub(crate) struct Shared {
    pub session: EditSession,
    /// Held through a save, and through anything that must not mistake half of one for another program's work.
    pub save_lock: Mutex<()>,
    pub listeners: Mutex<Listeners>,
    start: Instant,
}

/// The editor's code, which may wait for the editor. So it is called with this lock released.
#[derive(Default)]
pub(crate) struct Listeners {
    pub on_status: Option<Arc<dyn Fn(SaveStatus) + Send + Sync>>,
    /// Called after each autosave, since the editor can't merge outside changes during one.
    pub after_save: Option<Arc<dyn Fn() + Send + Sync>>,
    last_status: SaveStatus,
}

impl Shared {
    pub fn new(session: EditSession) -> Self {
        Self { session, save_lock: Mutex::default(), listeners: Mutex::default(), start: Instant::now() }
    }

    pub fn now(&self) -> Duration {
        self.start.elapsed()
    }

    /// Calls the listener if the session's status has changed.
    pub fn report_status(&self) {
        self.report(|| self.session.status());
    }

    /// Calls the listener if `status` returns another than it last heard.
    pub fn report(&self, status: impl FnOnce() -> SaveStatus) {
        let mut listeners = lock(&self.listeners);
        let Some(listener) = listeners.on_status.clone() else { return };
        let status = status();
        if status != listeners.last_status {
            listeners.last_status = status.clone();
            drop(listeners);
            listener(status);
        }
    }

    /// Runs [`EditSession::autosave`] or [`EditSession::flush`]. The caller holds the save lock.
    pub fn run_autosave(
        &self,
        disk: &mut Disk,
        save: fn(&EditSession, Moment) -> Step<Result<(), SaveError>>,
    ) -> Result<(), SaveError> {
        // A validator is the editor's code. If it panics, autosave must say so and live on.
        catch_unwind(AssertUnwindSafe(|| disk.run(save(&self.session, moment())))).unwrap_or_else(|_| {
            disk.release();
            let hint = "This is a bug in the editor or in Scenekeep. The edits are still in memory.";
            Err(Problem::error(Code::Internal, "the save panicked", hint).into())
        })
    }

    fn autosave_until(&self, stop: &Receiver<()>, mut disk: Disk) {
        while stop.recv_timeout(Autosave::POLL) == Err(RecvTimeoutError::Timeout) {
            self.session.tick(self.now());
            if !self.session.poll_autosave() {
                self.report_status();
                continue;
            }
            let saving = lock(&self.save_lock);
            // The editor may have flushed while this waited for the lock.
            if self.session.poll_autosave() {
                _ = self.run_autosave(&mut disk, EditSession::autosave);
                self.session.tick(self.now());
            }
            drop(saving);
            self.report_status();
            let after_save = lock(&self.listeners).after_save.clone();
            if let Some(wake) = after_save {
                wake();
            }
        }
    }
}

/// Autosave's thread. Dropping it waits for a save in progress, and begins no other.
pub(crate) struct AutosaveThread {
    stop: Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl AutosaveThread {
    pub fn start(shared: Arc<Shared>, disk: Disk) -> Result<Self, Problem> {
        let (stop, stopped) = channel();
        let thread = std::thread::Builder::new()
            .name("scenekeep-autosave".into())
            .spawn(move || shared.autosave_until(&stopped, disk))
            .map_err(|error| {
                Problem::error(Code::Io, format!("can't start autosave: {error}"), "Save by hand.")
            })?;
        Ok(Self { stop, thread: Some(thread) })
    }
}

impl Drop for AutosaveThread {
    fn drop(&mut self) {
        _ = self.stop.send(());
        if let Some(thread) = self.thread.take() {
            _ = thread.join();
        }
    }
}
