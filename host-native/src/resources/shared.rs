//! The library behind one lock, and the threads that run its tasks. No I/O, loader or destructor runs under the lock.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use scenekeep_core::resources::{Event, Key, Library, MountId, Task};
use scenekeep_core::{Code, Problem};

use crate::{Disk, Watcher};

/// How long a thread waits for more work before it ends.
const LINGER: Duration = Duration::from_secs(5);
/// How long closing waits for threads that have no work. One may be in a destructor that waits for the closer.
const GRACE: Duration = Duration::from_secs(1);

pub(super) struct Shared {
    state: Mutex<State>,
    work: Condvar,
    most_threads: usize,
    /// How many tasks are reading, or are in a loader.
    running: AtomicUsize,
    /// Held for the whole of a scan, so that an older look at a folder never follows a newer one.
    watchers: Mutex<BTreeMap<MountId, Watcher>>,
}

pub(super) struct State {
    pub library: Library,
    pub wakers: HashMap<Key, Vec<Waker>>,
    subscribers: Vec<Sender<Event>>,
    started: Vec<JoinHandle<()>>,
    threads: usize,
    idle: usize,
    is_closed: bool,
}

impl Shared {
    pub fn new(library: Library, most_threads: usize) -> Arc<Self> {
        let (wakers, subscribers, started, threads, idle, is_closed) = Default::default();
        let state = Mutex::new(State { library, wakers, subscribers, started, threads, idle, is_closed });
        let (work, running, watchers) = Default::default();
        Arc::new(Self { state, work, most_threads, running, watchers })
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watchers(&self) -> MutexGuard<'_, BTreeMap<MountId, Watcher>> {
        self.watchers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read<T>(&self, ask: impl FnOnce(&Library) -> T) -> T {
        ask(&self.lock().library)
    }

    /// Changes the library, and then does all that follows from that.
    pub fn change<T>(self: &Arc<Self>, change: impl FnOnce(&mut Library) -> T) -> T {
        let mut state = self.lock();
        let result = change(&mut state.library);
        let changes = state.library.take_changes();
        state
            .subscribers
            .retain(|subscriber| changes.events.iter().all(|event| subscriber.send(event.clone()).is_ok()));
        let wakers: Vec<_> = changes.progressed.iter().filter_map(|key| state.wakers.remove(key)).collect();
        let (has_tasks, has_idle) = (state.library.has_tasks(), state.idle > 0);
        let needs_thread = has_tasks && !has_idle && state.threads < self.most_threads;
        state.threads += usize::from(needs_thread);
        drop(state);

        // Each thread that takes a task comes through here, and so calls the next.
        if needs_thread {
            self.start_thread();
        } else if has_tasks && has_idle {
            self.work.notify_one();
        }
        // A destructor is the game's code, and may be slow or panic.
        wakers.into_iter().flatten().for_each(Waker::wake);
        drop(changes.freed);
        result
    }

    fn start_thread(self: &Arc<Self>) {
        let shared = self.clone();
        let spawned = thread::Builder::new().name("scenekeep-loader".into()).spawn(move || shared.serve());
        let mut state = self.lock();
        state.started.retain(|thread| !thread.is_finished());
        state.threads -= usize::from(spawned.is_err());
        state.started.extend(spawned);
    }

    fn serve(self: Arc<Self>) {
        loop {
            while let Some(task) = self.change(Library::next_task) {
                // A destructor or a waker that panics must not cost the others their thread.
                _ = catch_unwind(AssertUnwindSafe(|| self.run(task)));
            }
            let mut state = self.lock();
            state.idle += 1;
            let is_idle = |state: &mut State| !state.library.has_tasks() && !state.is_closed;
            (state, _) =
                self.work.wait_timeout_while(state, LINGER, is_idle).unwrap_or_else(PoisonError::into_inner);
            state.idle -= 1;
            if !state.library.has_tasks() {
                state.threads -= 1;
                return;
            }
        }
    }

    pub fn run(self: &Arc<Self>, task: Task) {
        let ticket = task.ticket();
        self.running.fetch_add(1, Ordering::Relaxed);
        let finished =
            catch_unwind(AssertUnwindSafe(|| Disk::new().run(task.start()))).unwrap_or_else(|panic| {
                let words = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                let message = format!("the loader panicked: {}", words.unwrap_or("it gave no reason"));
                ticket.fail(Problem::error(Code::ProgramFailed, message, "Have the loader return an error."))
            });
        self.running.fetch_sub(1, Ordering::Relaxed);
        self.change(|library| library.complete(finished));
    }

    pub fn subscribe(&self, sender: Sender<Event>) {
        self.lock().subscribers.push(sender);
    }

    /// A value that is freed may have held the last handle to another.
    pub fn unload_all_unused(self: &Arc<Self>) -> usize {
        std::iter::repeat_with(|| self.change(Library::unload_all_unused))
            .take_while(|count| *count > 0)
            .sum()
    }

    pub fn close(self: &Arc<Self>) {
        let watchers = std::mem::take(&mut *self.watchers());
        drop(watchers);
        self.lock().is_closed = true;
        self.work.notify_all();
        self.unload_all_unused();
        self.join_threads();
    }

    /// Each thread holds the library, so a program that exits next would leak it. No load is waited for.
    fn join_threads(&self) {
        let start = Instant::now();
        let is_at_rest = || !self.read(Library::has_tasks) && self.running.load(Ordering::Relaxed) == 0;
        let started = std::iter::from_fn(|| self.lock().started.pop());
        for other in started.filter(|other| other.thread().id() != thread::current().id()) {
            while !other.is_finished() && is_at_rest() && start.elapsed() < GRACE {
                thread::sleep(Duration::from_micros(100));
            }
            if other.is_finished() {
                _ = other.join();
            }
        }
    }
}
