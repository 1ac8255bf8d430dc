//! Pure work, spread over threads if the feature `parallel` is on. The results are the same without it.

/// Gives `work` of each item, in the items' order.
#[cfg(feature = "parallel")]
pub(crate) fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    use std::sync::OnceLock;

    use rayon::prelude::*;

    // A pool of our own: rayon's global one panics where threads can't be had, and is the embedder's to set up.
    static POOL: OnceLock<Option<rayon::ThreadPool>> = OnceLock::new();
    let build = || rayon::ThreadPoolBuilder::new().thread_name(|n| format!("scenekeep-{n}")).build().ok();
    match (items.len() > 1).then(|| POOL.get_or_init(build).as_ref()).flatten() {
        Some(pool) => pool.install(|| items.into_par_iter().map(work).collect()),
        None => items.into_iter().map(work).collect(),
    }
}

/// Gives `work` of each item, in the items' order.
#[cfg(not(feature = "parallel"))]
pub(crate) fn map<T: Send, U: Send>(items: Vec<T>, work: impl Fn(T) -> U + Send + Sync) -> Vec<U> {
    items.into_iter().map(work).collect()
}
