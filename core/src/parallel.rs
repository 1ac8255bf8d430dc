//! Pure work, spread over threads if the feature `parallel` is on. The results are the same without it.

#[cfg(feature = "parallel")]
thread_local! {
    static IS_IN_BACKGROUND: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

/// Long work has a pool to itself, so that a job's own short work never queues behind it.
#[cfg(feature = "parallel")]
fn background_pool() -> Option<&'static rayon::ThreadPool> {
    static POOL: std::sync::OnceLock<Option<rayon::ThreadPool>> = std::sync::OnceLock::new();
    let build = || {
        let builder = rayon::ThreadPoolBuilder::new().thread_name(|n| format!("scenekeep-task-{n}"));
        builder.start_handler(|_| IS_IN_BACKGROUND.set(true)).build().ok()
    };
    POOL.get_or_init(build).as_ref()
}

/// A pool of our own: rayon's global one panics where threads can't be had, and is the embedder's to set up.
#[cfg(feature = "parallel")]
fn pool() -> Option<&'static rayon::ThreadPool> {
    if IS_IN_BACKGROUND.get() {
        return background_pool();
    }
    static POOL: std::sync::OnceLock<Option<rayon::ThreadPool>> = std::sync::OnceLock::new();
    let build = || rayon::ThreadPoolBuilder::new().thread_name(|n| format!("scenekeep-{n}")).build().ok();
    POOL.get_or_init(build).as_ref()
}

/// Returns `work` of each item, in the items' order.
pub(crate) fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    #[cfg(feature = "parallel")]
    if let Some(pool) = (items.len() > 1).then(pool).flatten() {
        use rayon::prelude::*;
        return pool.install(|| items.into_par_iter().map(work).collect());
    }
    items.into_iter().map(work).collect()
}

/// Returns the results of both.
pub(crate) fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "parallel")]
    if let Some(pool) = pool() {
        return pool.join(a, b);
    }
    (a(), b())
}

/// How many small items are worth handing to another thread.
pub(crate) const RUN: usize = 256;

/// Returns `work` of each run of small items, in order. It is told where the run starts. A few items stay on this thread.
pub(crate) fn runs<'a, T: Sync, U: Send>(
    items: &'a [T],
    work: impl Fn(usize, &'a [T]) -> U + Send + Sync,
) -> Vec<U> {
    map(items.chunks(RUN).enumerate().collect(), |(at, run)| work(at * RUN, run))
}

/// Returns `work` of each small item, in order. A few items stay on this thread.
pub(crate) fn each<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    runs(items, |_, run| Vec::from_iter(run.iter().map(&work))).into_iter().flatten().collect()
}

/// How many threads [`spawn`] has. With none, it does the work before it returns.
pub(crate) fn background_threads() -> usize {
    #[cfg(feature = "parallel")]
    if let Some(pool) = background_pool() {
        return pool.current_num_threads();
    }
    0
}

/// Starts long work, which must not panic. Whatever it spreads over threads stays on those for long work.
pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) {
    #[cfg(feature = "parallel")]
    if let Some(pool) = background_pool() {
        return pool.spawn(work);
    }
    work();
}

/// Frees something large without making the caller wait.
pub(crate) fn discard(value: impl Send + 'static) {
    #[cfg(feature = "parallel")]
    if let Some(pool) = pool() {
        return pool.spawn(move || drop(value));
    }
    drop(value);
}
