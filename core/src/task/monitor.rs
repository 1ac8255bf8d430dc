//! What a running task and its job tell each other.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use crate::problem::Problem;

/// The whole of a task, in the units that progress is summed in.
const WHOLE: f64 = 1e9;

/// How a running task reports progress, from any thread. The default one tells nobody, and is never cancelled.
#[derive(Default)]
pub(crate) struct Monitor {
    done: AtomicU64,
    is_cancelled: Arc<AtomicBool>,
}

impl Monitor {
    pub(super) fn new(is_cancelled: Arc<AtomicBool>) -> Self {
        Self { done: AtomicU64::new(0), is_cancelled }
    }

    /// Says that a further `fraction` of the task is done. It fails once the job is cancelled, so call it often.
    pub fn advance(&self, fraction: f32) -> Result<(), Problem> {
        self.done.fetch_add((f64::from(fraction) * WHOLE) as u64, Ordering::Relaxed);
        if self.is_cancelled.load(Ordering::Relaxed) { Err(Problem::cancelled()) } else { Ok(()) }
    }

    pub(super) fn fraction(&self) -> f64 {
        (self.done.load(Ordering::Relaxed) as f64 / WHOLE).min(1.0)
    }
}
