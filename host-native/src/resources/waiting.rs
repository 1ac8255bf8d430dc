//! Blocking until a load is done, or awaiting it.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use scenekeep_core::Result;
use scenekeep_core::resources::Key;

use super::Handle;
use super::shared::Shared;

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

fn own_waker() -> Waker {
    thread_local!(static WAKER: Waker = Arc::new(Unpark(thread::current())).into());
    WAKER.try_with(Waker::clone).unwrap_or_else(|_| Arc::new(Unpark(thread::current())).into())
}

impl Shared {
    /// Whether the work is done. If not, `waker` is called when it is worth asking again.
    fn is_done(&self, key: Key, dependencies: bool, waker: &Waker) -> bool {
        let mut state = self.lock();
        // The last in line is the best guess at the last to finish, and asking again costs a walk of the closure.
        let Some(last) = state.library.busy(key, dependencies).pop() else { return true };
        let wakers = state.wakers.entry(last).or_default();
        if !wakers.iter().any(|other| other.will_wake(waker)) {
            wakers.push(waker.clone());
        }
        false
    }

    /// The caller runs the tasks that it waits for. So it never waits behind another load, and a loader may block.
    pub fn block(self: &Arc<Self>, key: Key, dependencies: bool) {
        let waker = own_waker();
        loop {
            let busy = self.read(|library| library.busy(key, dependencies));
            let tasks = busy.into_iter().filter_map(|key| self.change(|library| library.task_for(key)));
            if tasks.map(|task| self.run(task)).count() > 0 {
                continue;
            }
            if self.is_done(key, dependencies, &waker) {
                return;
            }
            // New work that no thread is free for is this one's to find.
            thread::park_timeout(Duration::from_millis(5));
        }
    }

    pub fn block_for(&self, key: Key, timeout: Duration) -> bool {
        let (waker, start) = (own_waker(), Instant::now());
        while !self.is_done(key, true, &waker) {
            let Some(left) = timeout.checked_sub(start.elapsed()) else { return false };
            thread::park_timeout(left);
        }
        true
    }
}

/// A load with its dependencies, as a future. It needs no particular executor, and keeps the resource alive.
#[must_use = "the load goes on, but nothing waits for it"]
pub struct Loading<T>(Handle<T>);

scenekeep_core::debug_by_name!(Loading<T>);

impl<T: Send + Sync + 'static> Future for Loading<T> {
    type Output = Result<Arc<T>>;

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        while self.0.shared.is_done(self.0.key(), true, context.waker()) {
            if let Some(outcome) = self.0.outcome(true) {
                return Poll::Ready(outcome);
            }
        }
        Poll::Pending
    }
}

impl<T: Send + Sync + 'static> IntoFuture for Handle<T> {
    type Output = Result<Arc<T>>;
    type IntoFuture = Loading<T>;

    fn into_future(self) -> Loading<T> {
        Loading(self)
    }
}

impl<T: Send + Sync + 'static> IntoFuture for &Handle<T> {
    type Output = Result<Arc<T>>;
    type IntoFuture = Loading<T>;

    fn into_future(self) -> Loading<T> {
        Loading(self.clone())
    }
}
