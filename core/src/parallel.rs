//! Pure work, spread over threads if the feature `parallel` is on. The results are the same without it.

/// A pool of our own: rayon's global one panics where threads can't be had, and is the embedder's to set up.
#[cfg(feature = "parallel")]
fn pool() -> Option<&'static rayon::ThreadPool> {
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

/// Frees something large without making the caller wait.
pub(crate) fn discard(value: impl Send + 'static) {
    #[cfg(feature = "parallel")]
    if let Some(pool) = pool() {
        return pool.spawn(move || drop(value));
    }
    drop(value);
}
