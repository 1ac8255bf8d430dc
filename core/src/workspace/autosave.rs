//! When to save by itself. It is policy alone: a host polls it, runs the saves, and tells it what happened.

use std::time::Duration;

use super::{SaveScope, Saving, Snapshot, Workspace};
use crate::problem::{Code, Error, Problem};
use crate::save::SaveError;

/// What an editor shows of its autosave.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveStatus {
    /// Every edit is on the disk.
    #[default]
    Saved,
    /// Edits are waiting, or are being written.
    Saving,
    /// The last attempt failed, for this reason. It will be tried again.
    Failed(Error),
}

/// The autosave policy. Each `now` is the time since any fixed start, by a clock that is never set back.
///
/// ```
/// use std::time::Duration;
///
/// use scenekeep_core::workspace::{Autosave, SaveStatus};
///
/// let (mut autosave, at) = (Autosave::default(), Duration::from_millis);
/// autosave.edited(at(0));
/// assert!(!autosave.is_due(at(500)) && autosave.is_due(at(1000)));
/// autosave.began();
/// autosave.ended(at(1020), Ok(()));
/// assert_eq!(autosave.status(), SaveStatus::Saved);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Autosave {
    /// The first and the last edit that no save has picked up.
    waiting: Option<(Duration, Duration)>,
    is_saving: bool,
    failure: Option<Failure>,
    last_checkpoint: Option<Duration>,
}

#[derive(Clone, Debug)]
struct Failure {
    error: Error,
    pause: Duration,
    at: Duration,
}

impl Autosave {
    /// How often a host should ask [`is_due`](Self::is_due).
    pub const POLL: Duration = Duration::from_millis(500);
    const QUIET: Duration = Duration::from_secs(1);
    const LONGEST: Duration = Duration::from_secs(30);
    const CHECKPOINT: Duration = Duration::from_secs(10 * 60);

    /// There is a new revision.
    pub fn edited(&mut self, now: Duration) {
        self.waiting = Some((self.waiting.map_or(now, |(first, _)| first), now));
    }

    /// Whether a save should begin: after a second of quiet, or before an edit has waited 30 s. After a failure it
    /// pauses for a second, and for twice as long each further time, up to 30 s.
    pub fn is_due(&self, now: Duration) -> bool {
        match (&self.failure, self.waiting) {
            _ if self.is_saving => false,
            (Some(failure), _) => now >= failure.at + failure.pause,
            (None, Some((first, last))) => {
                now >= last + Self::QUIET || now + Self::POLL >= first + Self::LONGEST
            }
            (None, None) => false,
        }
    }

    /// Whether an automatic checkpoint should come before this save: before the first, and then every ten minutes.
    /// It answers true once for each.
    pub fn take_checkpoint(&mut self, now: Duration) -> bool {
        let is_due = self.last_checkpoint.is_none_or(|last| now >= last + Self::CHECKPOINT);
        self.last_checkpoint = is_due.then_some(now).or(self.last_checkpoint);
        is_due
    }

    /// A save of every edit so far has begun, because it was due or to flush them. Later edits wait for the next.
    pub fn began(&mut self) {
        (self.is_saving, self.waiting) = (true, None);
    }

    /// That save has ended.
    pub fn ended(&mut self, now: Duration, result: Result<(), Error>) {
        let pause = self.failure.as_ref().map_or(Self::QUIET, |last| Self::LONGEST.min(last.pause * 2));
        (self.is_saving, self.failure) = (false, result.err().map(|error| Failure { error, pause, at: now }));
    }

    /// Nothing is waiting, because the editor has saved by itself.
    pub fn settled(&mut self, now: Duration) {
        self.began();
        self.ended(now, Ok(()));
    }

    /// Whether an interrupted autosave is still to be finished, given how running it again after recovery failed.
    pub fn must_finish(failed: &SaveError) -> bool {
        failed.is_own || !failed.error.has(Code::Conflict)
    }

    /// What to show.
    pub fn status(&self) -> SaveStatus {
        match &self.failure {
            Some(failure) => SaveStatus::Failed(failure.error.clone()),
            None if self.is_saving || self.waiting.is_some() => SaveStatus::Saving,
            None => SaveStatus::Saved,
        }
    }
}

impl Workspace {
    /// The save that autosave makes: every staged change but the [conflicted](Snapshot::conflicted). One file that waits
    /// for its user to choose a side must not keep the others off the disk.
    pub fn autosaving(&self) -> Saving {
        let clashes: Vec<_> = self.conflicted().collect();
        let others = || self.dirty().into_iter().filter(|path| !clashes.contains(&path)).collect();
        self.saving(if clashes.is_empty() { SaveScope::Staged } else { SaveScope::Files(others()) })
    }
}

impl Snapshot {
    /// The failure that autosave shows when it has saved all that it may, if that is not everything.
    #[doc(hidden)]
    pub fn left_by_autosave(&self) -> Option<Problem> {
        let message = "another program has changed it too, so it is not saved; all other files are";
        Some(
            Problem::error(Code::Conflict, message, "Resolve the conflict.")
                .in_file(self.conflicted().next()?),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The half-seconds at which saves begin in two minutes, given those at which there are edits and saves fail.
    fn saves(edits: impl Fn(u32) -> bool, fails: impl Fn(u32) -> bool) -> (Vec<u32>, SaveStatus) {
        let (mut autosave, mut begun) = (Autosave::default(), Vec::new());
        for (tick, now) in (0..240).map(|tick| (tick, Autosave::POLL * tick)) {
            if edits(tick) {
                autosave.edited(now);
            }
            if autosave.is_due(now) {
                begun.push(tick);
                autosave.began();
                autosave.ended(
                    now,
                    if fails(tick) { Err(Problem::error(Code::Io, "full", "").into()) } else { Ok(()) },
                );
            }
        }
        (begun, autosave.status())
    }

    #[test]
    fn it_saves_once_after_a_second_of_quiet() {
        assert_eq!(saves(|tick| (4..8).contains(&tick), |_| false), (vec![9], SaveStatus::Saved));
    }

    #[test]
    fn constant_editing_is_saved_every_thirty_seconds() {
        assert_eq!(saves(|_| true, |_| false).0, [59, 119, 179, 239]);
    }

    #[test]
    fn a_failure_is_shown_and_retried_with_back_off_until_it_works() {
        assert_eq!(
            saves(|tick| tick == 0, |tick| tick < 150),
            (vec![2, 4, 8, 16, 32, 64, 124, 184], SaveStatus::Saved)
        );
        assert!(
            matches!(saves(|tick| tick == 0, |_| true).1, SaveStatus::Failed(error) if error.has(Code::Io))
        );
    }

    #[test]
    fn an_edit_during_a_save_waits_for_the_next() {
        let (mut autosave, at) = (Autosave::default(), Duration::from_secs);
        autosave.began();
        autosave.edited(at(1));
        assert!(!autosave.is_due(at(5)));
        autosave.ended(at(5), Ok(()));
        assert!(autosave.status() == SaveStatus::Saving && autosave.is_due(at(5)));
    }

    #[test]
    fn checkpoints_come_before_the_first_save_and_every_ten_minutes() {
        let mut autosave = Autosave::default();
        let due = [5, 6, 604, 605, 606].map(|second| autosave.take_checkpoint(Duration::from_secs(second)));
        assert_eq!(due, [true, false, false, true, false]);
    }
}
