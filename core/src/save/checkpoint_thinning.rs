//! Which automatic checkpoints are kept as they age.

use std::collections::BTreeSet;

use super::checkpoint::Checkpoint;
use crate::time::Time;

const HOUR: u64 = 3_600_000;
const DAY: u64 = 24 * HOUR;
/// How long a protected checkpoint is exempt from thinning.
const PROTECTION: u64 = 30 * DAY;
/// Up to each age, the latest checkpoint of each period is kept.
const TIERS: [(u64, u64); 3] = [(DAY, HOUR), (30 * DAY, DAY), (365 * DAY, 7 * DAY)];

/// The ids of those that may go. `all` is sorted by time. The last hour's are all kept, and so is the latest.
pub(crate) fn expired(all: &[Checkpoint], now: Time) -> BTreeSet<String> {
    let mut periods = BTreeSet::new();
    let latest_first = all.iter().rev().filter(|checkpoint| checkpoint.name.is_none()).enumerate();
    let surplus = latest_first.filter(|(nth, checkpoint)| {
        let age = now.0.saturating_sub(checkpoint.time.0);
        if checkpoint.is_protected && age <= PROTECTION {
            return false;
        }
        // Periods are fixed to the calendar and not to now, so that a survivor stays one as time passes.
        let tier = TIERS.iter().find(|(until, _)| age < *until);
        let is_first_of_period =
            tier.is_some_and(|(_, period)| periods.insert((period, checkpoint.time.0 / period)));
        *nth > 0 && age >= HOUR && !is_first_of_period
    });
    surplus.map(|(_, checkpoint)| checkpoint.id.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn checkpoints_thin_out_with_age_and_named_ones_stay() {
        let mut all = Vec::new();
        let end = 400 * DAY;
        for time in (0..=end).step_by(HOUR as usize / 2).map(Time) {
            all.push(Checkpoint {
                id: time.name(),
                name: (time.0 == 0).then(|| "first".into()),
                reason: None,
                is_protected: false,
                time,
                files: Default::default(),
            });
            if time.0.is_multiple_of(DAY) {
                let gone = expired(&all, time);
                all.retain(|checkpoint| !gone.contains(&checkpoint.id));
            }
        }
        let aged = |from: u64, to: u64| {
            all.iter().filter(|checkpoint| (from..to).contains(&(end - checkpoint.time.0))).count()
        };
        assert_eq!(
            [
                aged(0, HOUR),
                aged(HOUR, DAY),
                aged(DAY, 30 * DAY),
                aged(30 * DAY, 365 * DAY),
                aged(365 * DAY, u64::MAX)
            ],
            [2, 23, 30, 48, 1]
        );
    }

    #[test]
    fn the_latest_is_kept_however_old() {
        let all = [0, 1].map(|time| Checkpoint {
            id: time.to_string(),
            name: None,
            reason: None,
            is_protected: false,
            time: Time(time),
            files: Default::default(),
        });
        assert_eq!(expired(&all, Time(1000 * DAY)), ["0".to_owned()].into());
    }
}
