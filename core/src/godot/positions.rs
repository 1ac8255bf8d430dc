//! Lines and columns.

use crate::problem::Position;

/// Turns offsets, in rising order, into lines and columns.
pub(super) struct Positions<'a> {
    text: &'a [u8],
    offset: usize,
    position: Position,
}

impl<'a> Positions<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, position: Position { line: 1, column: 1 } }
    }

    pub fn at(&mut self, offset: usize) -> Position {
        let mut passed = &self.text[self.offset..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            let lines = memchr::memchr_iter(b'\n', passed).count() as u32;
            self.position = Position { line: self.position.line + lines, column: 1 };
            passed = &passed[last + 1..];
        }
        self.position.column += passed.iter().filter(|byte| **byte & 0xC0 != 0x80).count() as u32;
        self.offset = offset;
        self.position
    }
}
