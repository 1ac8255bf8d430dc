//! Wall-clock time. The core has no clock, so whatever needs the time takes it as an argument.

use std::fmt;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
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
    /// The time whose [name](Self::name) this is.
    pub(crate) fn from_name(name: &str) -> Option<Self> {
        let utc = DateTime::strptime("%Y%m%d-%H%M%S", name).ok()?;
        u64::try_from(Offset::UTC.to_timestamp(utc).ok()?.as_millisecond()).ok().map(Self)
    }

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
        // A stored time may be any number, and the calendar ends with the year 9999.
        let timestamp =
            i64::try_from(self.0).ok().and_then(|millis| Timestamp::from_millisecond(millis).ok());
        let utc = Offset::UTC.to_datetime(timestamp.unwrap_or(Timestamp::MAX));
        write!(f, "{} {:02}:{:02}:{:02}", utc.date(), utc.hour(), utc.minute(), utc.second())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_prints_in_utc_to_the_second() {
        for (millis, text, name) in [
            (0, "1970-01-01 00:00:00", "19700101-000000"),
            (951_868_799_999, "2000-02-29 23:59:59", "20000229-235959"),
            (4_107_542_400_000, "2100-03-01 00:00:00", "21000301-000000"),
        ] {
            assert_eq!([Time(millis).to_string(), Time(millis).name()], [text, name]);
        }
        assert!(Time(u64::MAX).to_string().starts_with("9999-12-"));
    }
}
