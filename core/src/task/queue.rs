//! Starts work in order, as cores and memory become free.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Monitor;
use crate::parallel;

/// What running work may need in all. It leaves room within 512 MiB for sources, results and the package's writer. Work that
/// needs more runs alone.
pub(super) const MEMORY: u64 = 320 << 20;
/// The longest that a job stays away from its host while other threads work.
const PATIENCE: Duration = Duration::from_millis(40);

/// A result that may not be there yet. A clone stands for the same one.
pub(crate) struct Pending<T>(Arc<Slot<T>>);

struct Slot<T> {
    monitor: Monitor,
    result: Mutex<Option<T>>,
}

impl<T> Clone for Pending<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Pending<T> {
    pub fn ready(result: T) -> Self {
        Self(Arc::new(Slot { monitor: Monitor::default(), result: Mutex::new(Some(result)) }))
    }

    pub fn is_ready(&self) -> bool {
        self.result().is_some()
    }

    fn result(&self) -> MutexGuard<'_, Option<T>> {
        self.0.result.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The result, once it is there.
    pub fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.result().clone()
    }

    /// The same, for a result that has one reader.
    pub fn take(&self) -> Option<T> {
        self.result().take()
    }

    /// How much of the work is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        if self.is_ready() { 1.0 } else { self.0.monitor.fraction() }
    }
}

/// The memory that some work has given back, and its panic if it had one.
type Ended = (u64, std::thread::Result<()>);

/// Dropping it cancels what runs, without waiting for that to stop.
pub(super) struct Queue {
    waiting: VecDeque<(u64, Box<dyn FnOnce() + Send>)>,
    running: usize,
    memory: u64,
    ended: (Sender<Ended>, Receiver<Ended>),
    is_cancelled: Arc<AtomicBool>,
}

impl Queue {
    pub fn new() -> Self {
        Self {
            waiting: VecDeque::new(),
            running: 0,
            memory: 0,
            ended: channel(),
            is_cancelled: Arc::default(),
        }
    }

    pub fn push<T: Send + 'static>(
        &mut self,
        memory: u64,
        work: impl FnOnce(&Monitor) -> T + Send + 'static,
    ) -> Pending<T> {
        let slot = Slot { monitor: Monitor::new(self.is_cancelled.clone()), result: Mutex::new(None) };
        let pending = Pending(Arc::new(slot));
        let own = pending.clone();
        let run = move || {
            let result = work(&own.0.monitor);
            *own.result() = Some(result);
        };
        self.waiting.push_back((memory.min(MEMORY), Box::new(run)));
        self.start(None);
        pending
    }

    /// Returns once some work has ended, or after a moment. With no other thread, it does the next work itself.
    pub fn advance(&mut self) {
        if parallel::background_threads() == 0 {
            return self.waiting.pop_front().into_iter().for_each(|(_, work)| work());
        }
        let ended = (self.running > 0).then(|| self.ended.1.recv_timeout(PATIENCE).ok()).flatten();
        self.start(ended);
    }

    /// Takes note of what has ended, and starts what then fits. The threads get more than one piece of work each, so that they
    /// go on while the job's own thread reads and writes.
    fn start(&mut self, ended: Option<Ended>) {
        for (memory, outcome) in ended.into_iter().chain(self.ended.1.try_iter()) {
            (self.running, self.memory) = (self.running - 1, self.memory - memory);
            outcome.unwrap_or_else(|panic| resume_unwind(panic));
        }
        while self.running < 2 * parallel::background_threads()
            && let Some((memory, work)) =
                self.waiting.pop_front_if(|(memory, _)| self.memory + *memory <= MEMORY)
        {
            (self.running, self.memory) = (self.running + 1, self.memory + memory);
            let (ended, is_cancelled) = (self.ended.0.clone(), self.is_cancelled.clone());
            parallel::spawn(move || {
                if !is_cancelled.load(Ordering::Relaxed) {
                    _ = ended.send((memory, catch_unwind(AssertUnwindSafe(work))));
                }
            });
        }
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }
}
