//! Formats that are scanned for the files that they name, and never converted. All their numbers are little-endian.

pub(super) mod b3d;
pub(super) mod maya_cache;
pub(super) mod three_ds;
pub(super) mod x;

use super::common;
use crate::json::Place;
use crate::problem::{Code, Problem};
use crate::reference::{Role, Scan};

/// What is left to read. Nothing is taken from it unless all that was asked for is there.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_le_bytes(self.take(2)?.try_into().ok()?))
    }

    /// A 32-bit length or count.
    fn size(&mut self) -> Option<usize> {
        u32::from_le_bytes(self.take(4)?.try_into().ok()?).try_into().ok()
    }

    /// As many items of `width` bytes as the count before them says.
    fn counted(&mut self, width: usize) -> Option<&'a [u8]> {
        let count = self.size()?;
        self.take(count.checked_mul(width)?)
    }

    /// The bytes before the next `end`, which is taken too.
    fn until(&mut self, end: u8) -> Option<&'a [u8]> {
        let length = self.0.iter().position(|byte| *byte == end)?;
        Some(&self.take(length + 1)?[..length])
    }
}

/// Notes a name whose encoding is not declared.
fn note(scan: &mut Scan<'_>, name: &[u8], role: Role, place: Place) {
    let name = crate::text::decode_8_bit(name);
    let name = name.trim_matches(|letter: char| letter == '\0' || letter.is_ascii_whitespace());
    if !name.is_empty() {
        scan.file_in_bytes(common::loose_reference(name, role), place);
    }
}

fn damaged(format: &str, cause: &str) -> Problem {
    Problem::error(
        Code::Malformed,
        format!("the {format} model is damaged: {cause}"),
        "Export it again, or restore it. If the game does load it, list its files in the plan's `dependencies`.",
    )
}
