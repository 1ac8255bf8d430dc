//! What the older formats share: text with no declared encoding, and names that were right on the artist's machine.

use std::borrow::Cow;

use crate::json::lfs_pointer;
use crate::problem::{Code, Problem};
use crate::reference::{Reference, Role, Syntax};

/// Where Windows-1252 differs from Latin-1: the bytes from 0x80.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// UTF-8, else Windows-1252.
pub(super) fn eight_bit(bytes: &[u8]) -> Cow<'_, str> {
    let special = |byte: u8| WINDOWS_1252.chars().nth(byte.checked_sub(0x80).filter(|it| *it < 32)?.into());
    let legacy = |_| bytes.iter().map(|byte| special(*byte).unwrap_or(char::from(*byte))).collect();
    str::from_utf8(bytes).map_or_else(legacy, Cow::from)
}

/// A whole file. UTF-16 shows in its mark, or in the zeros of its first two characters.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let wide = |rest: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&rest.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>()).into()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=127, 0, 1..=127, 0, ..] => wide(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=127, 0, 1..=127, ..] => wide(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => eight_bit(rest),
    }
}

/// A file that is either binary or text, with any UTF-16 made UTF-8 and any byte order mark dropped.
pub(super) fn unmarked(bytes: &[u8]) -> Cow<'_, [u8]> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=127, 0, 1..=127, 0, ..] | [0, 1..=127, 0, 1..=127, ..] => {
            decode(bytes).into_owned().into_bytes().into()
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => rest.into(),
    }
}

pub(super) fn reference(name: &str, role: Role) -> Reference {
    Reference { syntax: Syntax::Loose, ..Reference::new(name, role) }
}

/// Why `bytes` are not the file that was meant, if they only hold its place.
pub(super) fn stand_in(bytes: &[u8]) -> Option<Problem> {
    let hint = "Export it again, or restore it.";
    lfs_pointer(bytes)
        .or_else(|| bytes.is_empty().then(|| Problem::error(Code::Malformed, "the file is empty", hint)))
}
