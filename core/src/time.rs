//! Wall-clock time. The core has no clock, so whatever needs the time takes it as an argument.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::hash::Entropy;

/// Milliseconds since 1970 in UTC. It prints as `2026-03-14 09:26:53`.
///
/// ```
/// assert_eq!(scenekeep_core::Time(1_709_210_096_000).to_string(), "2024-02-29 12:34:56");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Time(pub u64);

/// The time and fresh entropy: all that a save takes from the world outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment {
    /// The time now.
    pub time: Time,
    /// Entropy that no other call was given.
    pub entropy: Entropy,
}

impl Time {
    /// How long after `earlier` this is, or `None` if a clock has been set back and it is before.
    pub(crate) fn since(self, earlier: Self) -> Option<Duration> {
        self.0.checked_sub(earlier.0).map(Duration::from_millis)
    }

    /// The time as part of a file's name, such as `20260314-092653`. Such names sort by time.
    pub(crate) fn name(self) -> String {
        self.to_string().replace(['-', ':'], "").replace(' ', "-")
    }
}

impl Moment {
    /// The same time with other entropy, different for each `index`.
    #[must_use]
    pub fn derive(self, index: u64) -> Self {
        Self { entropy: self.entropy.derive(index), ..self }
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const DAYS_IN_400_YEARS: u64 = 146_097;
        let (mut day, second) = (self.0 / 86_400_000, self.0 / 1000 % 86_400);
        let (mut year, mut month) = (1970 + day / DAYS_IN_400_YEARS * 400, 0);
        day %= DAYS_IN_400_YEARS;
        loop {
            let is_leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
            let length = [31, 28 + u64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month];
            let Some(rest) = day.checked_sub(length) else { break };
            (day, year, month) = (rest, year + u64::from(month == 11), (month + 1) % 12);
        }
        write!(
            f,
            "{year}-{:02}-{:02} {:02}:{:02}:{:02}",
            month + 1,
            day + 1,
            second / 3600,
            second / 60 % 60,
            second % 60
        )
    }
}
