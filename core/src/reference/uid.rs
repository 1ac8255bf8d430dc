//! The numbers by which Godot knows a file wherever it is.

use std::fmt;

const SCHEME: &str = "uid://";
/// `a` to `y`, then `0` to `8`.
const BASE: u64 = 34;
const LETTERS: u8 = 25;

/// Godot's id for a file: 63 bits, written as `uid://` and digits in base 34. One number has several spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Uid(u64);

impl Uid {
    /// The uid with the low 63 of these bits.
    pub fn new(bits: u64) -> Self {
        Self(bits & (u64::MAX >> 1))
    }

    pub fn bits(self) -> u64 {
        self.0
    }

    /// Reads a uid as Godot does, which also takes `z` and `9`, and lets the number wrap.
    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(SCHEME).filter(|digits| !digits.is_empty())?;
        let number = digits.bytes().try_fold(0u64, |number, digit| {
            let value = match digit {
                b'a'..=b'z' => digit - b'a',
                b'0'..=b'9' => digit - b'0' + LETTERS,
                _ => return None,
            };
            Some(number.wrapping_mul(BASE).wrapping_add(value.into()))
        });
        number.map(Self::new)
    }
}

impl fmt::Display for Uid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rests = std::iter::successors(Some(self.0), |rest| Some(rest / BASE).filter(|rest| *rest > 0));
        let values: Vec<_> = rests.map(|rest| (rest % BASE) as u8).collect();
        let digit =
            |value: &u8| char::from(if *value < LETTERS { b'a' + value } else { b'0' + value - LETTERS });
        write!(f, "{SCHEME}{}", String::from_iter(values.iter().rev().map(digit)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uid_is_a_number_in_base_34() {
        for (text, bits) in
            [("uid://a", 0), ("uid://y", 24), ("uid://0", 25), ("uid://ba", 34), ("uid://b8", 67)]
        {
            assert_eq!(Uid::parse(text), Some(Uid(bits)));
            assert_eq!(Uid(bits).to_string(), text);
        }
        let largest = Uid::new(u64::MAX);
        assert_eq!(Uid::parse(&largest.to_string()), Some(largest));
    }

    #[test]
    fn other_spellings_give_the_same_number() {
        assert_eq!(Uid::parse("uid://aaz"), Uid::parse("uid://0"));
        assert_eq!(Uid::parse("uid://9"), Uid::parse("uid://ba"));
        for text in ["uid://<invalid>", "uid://", "uid://A", "res://a"] {
            assert_eq!(Uid::parse(text), None);
        }
    }
}
