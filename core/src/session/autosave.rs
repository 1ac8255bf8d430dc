//! When autosave saves, and when it takes a checkpoint.

use std::time::Duration;

use crate::problem::{Code, Error};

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

/// Autosave's schedule. An [`EditSession`](super::EditSession) has one. A host that runs its own saves can poll one
/// too, and tell it what happened. Each `now` is the time since any fixed start, by a clock that is never set back.
///
/// ```
/// use std::time::Duration;
///
/// use scenekeep_core::session::{Autosave, SaveStatus};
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
    /// pauses for a second, and for twice as long each further time, up to 30 s. After a conflict it also tries when
    /// a new revision has had its second of quiet, since that may have resolved it.
    pub fn is_due(&self, now: Duration) -> bool {
        let is_quiet = self.waiting.is_some_and(|(_, last)| now >= last + Self::QUIET);
        match (&self.failure, self.waiting) {
            _ if self.is_saving => false,
            (Some(failure), _) => {
                now >= failure.at + failure.pause || is_quiet && failure.error.has(Code::Conflict)
            }
            (None, Some((first, _))) => is_quiet || now + Self::POLL >= first + Self::LONGEST,
            (None, None) => false,
        }
    }

    /// Whether an automatic checkpoint should come before this save: before the first, and then every ten minutes.
    /// It returns true once for each.
    pub fn take_checkpoint(&mut self, now: Duration) -> bool {
        let is_due = self.last_checkpoint.is_none_or(|last| now >= last + Self::CHECKPOINT);
        if is_due {
            self.last_checkpoint = Some(now);
        }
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

    /// That save was put off, and counts as neither a success nor a failure.
    pub(super) fn postponed(&mut self, now: Duration) {
        self.is_saving = false;
        self.edited(now);
    }

    /// Counts the pause after a failure from `now`.
    pub(super) fn restart_pause(&mut self, now: Duration) {
        if let Some(failure) = &mut self.failure {
            failure.at = now;
        }
    }

    /// Nothing is waiting, though no autosave has run: the editor has saved by itself, or undone its edits.
    pub fn all_saved(&mut self) {
        (self.waiting, self.failure) = (None, None);
    }

    pub(super) fn is_saving(&self) -> bool {
        self.is_saving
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::problem::Problem;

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
    fn a_revision_cuts_short_the_pause_after_a_conflict() {
        for (code, is_due) in [(Code::Conflict, true), (Code::Io, false)] {
            let (mut autosave, at) = (Autosave::default(), Duration::from_secs);
            for _ in 0..6 {
                autosave.began();
                autosave.ended(at(60), Err(Problem::error(code, "refused", "").into()));
            }
            assert!(!autosave.is_due(at(63)));
            autosave.edited(at(62));
            assert_eq!([62, 63].map(|second| autosave.is_due(at(second))), [false, is_due]);
        }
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
