//! The exact value of a JSON number, with no trip through floating point.

/// `digits` times ten to the power `exponent`. `digits` has no zero at either end, so equal values are equal.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Decimal {
    negative: bool,
    digits: String,
    exponent: i128,
}

impl Decimal {
    /// Reads a number that the parser accepted.
    pub fn new(text: &str) -> Self {
        let (mantissa, power) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let power = power.parse().unwrap_or(if power.starts_with('-') { i64::MIN } else { i64::MAX });
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole.trim_start_matches('-'), fraction].concat();
        let trimmed = all.trim_end_matches('0');
        let exponent = i128::from(power) + (all.len() - trimmed.len()) as i128 - fraction.len() as i128;
        match trimmed.trim_start_matches('0') {
            "" => Self::default(),
            digits => Self { negative: text.starts_with('-'), digits: digits.into(), exponent },
        }
    }

    /// The value, if it is whole and fits.
    pub fn whole(&self) -> Option<i128> {
        let digits: i128 = if self.digits.is_empty() { 0 } else { self.digits.parse().ok()? };
        let size = digits.checked_mul(10i128.checked_pow(self.exponent.try_into().ok()?)?)?;
        Some(if self.negative { -size } else { size })
    }
}
