//! The threads that carry out a batch.

use std::sync::OnceLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// A file system commits syncs that wait together in one go, so work that waits gets more threads than there are cores.
pub(super) const WAITING_THREADS: usize = 16;
/// These threads only call the system, and a cap on memory counts their stacks in full.
const STACK: usize = 512 << 10;

/// The pool for a batch, unless threads can't be had.
fn pool(waits: bool) -> Option<&'static ThreadPool> {
    static POOLS: [OnceLock<Option<ThreadPool>>; 2] = [OnceLock::new(), OnceLock::new()];
    let threads = if waits { WAITING_THREADS } else { 0 };
    let build = || {
        ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK)
            .thread_name(|n| format!("scenekeep-io-{n}"))
            .build()
            .ok()
    };
    POOLS[usize::from(waits)].get_or_init(build).as_ref()
}

/// Returns `work` of each item, in order. If it `waits`, it gets more threads than there are cores.
pub(super) fn side_by_side<T: Sync, U: Send>(
    items: &[T],
    waits: bool,
    work: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    match (items.len() > 1).then(|| pool(waits)).flatten() {
        Some(pool) => {
            pool.install(|| items.par_iter().with_max_len(1 + items.len() / 256).map(&work).collect())
        }
        None => items.iter().map(work).collect(),
    }
}
