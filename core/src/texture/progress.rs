//! A step's share of a task's progress.

use std::ops::Range;

use crate::parallel;
use crate::problem::Problem;
use crate::task::Monitor;

/// A whole number of blocks, and few enough that a cancel is seen at once. Results may depend on it.
const STRIP_ROWS: usize = 32;

/// Reports a step's progress to its task's monitor.
#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    monitor: &'a Monitor,
    share: f32,
}

impl<'a> Progress<'a> {
    pub fn new(monitor: &'a Monitor) -> Self {
        Self { monitor, share: 1.0 }
    }

    /// That of a step which is `fraction` of this one.
    pub fn part(self, fraction: f32) -> Self {
        Self { share: self.share * fraction, ..self }
    }

    /// Says that a further `fraction` of the step is done. It fails once the job is cancelled.
    pub fn advance(self, fraction: f32) -> Result<(), Problem> {
        self.monitor.advance(self.share * fraction)
    }

    /// Does the whole step as strips of rows, on every core, and returns their results from the top.
    pub(super) fn strips<T: Send>(
        self,
        rows: usize,
        work: impl Fn(Range<usize>) -> T + Send + Sync,
    ) -> Result<Vec<T>, Problem> {
        let strips = (0..rows).step_by(STRIP_ROWS).map(|first| first..rows.min(first + STRIP_ROWS));
        let results = parallel::map(strips.collect(), |strip| {
            self.advance(strip.len() as f32 / rows as f32).map(|()| work(strip))
        });
        results.into_iter().collect()
    }
}
