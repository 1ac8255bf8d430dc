//! A text file in whatever encoding it has, for providers that read and rewrite names in one.

use std::borrow::Cow;
use std::cell::Cell;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use super::rewrite::{Splice, unwritable};
use crate::json::Place;
use crate::problem::{Position, Problem};
use crate::text::{self, Encoding};

/// A file's decoded text, and the way back to its bytes. It may be UTF-8, UTF-16 or Windows-1252.
///
/// A provider for a text format parses [`text`](Self::text), and reports each name with its [`place`](Self::place). To write a new
/// name, it escapes that as the format requires and asks for a [`splice`](Self::splice). It never sees the encoding.
/// [`Provider::encode_names`](super::Provider::encode_names) has an example.
pub struct TextFile<'a> {
    file: &'a [u8],
    text: Cow<'a, str>,
    /// `None` is Windows-1252.
    unicode: Option<Encoding>,
    bom_length: usize,
    /// The last offset in the text that was asked for, and its offset after the byte order mark.
    cursor: Cell<(usize, usize)>,
    /// The last offset whose position was asked for, and that position.
    last_position: Cell<Option<(usize, Position)>>,
}

crate::debug_by_name!(TextFile<'a>);

impl<'a> TextFile<'a> {
    /// Decodes a whole file.
    pub fn new(file: &'a [u8]) -> Self {
        let ((encoding, body), text) = (Encoding::sniff(file), text::decode(file));
        // Only UTF-8 is decoded without a copy.
        let is_unicode = encoding.is_utf16() || matches!(text, Cow::Borrowed(_));
        let unicode = is_unicode.then_some(encoding);
        Self {
            file,
            text,
            unicode,
            bom_length: file.len() - body.len(),
            cursor: Cell::default(),
            last_position: Cell::default(),
        }
    }

    /// The text, without any byte order mark.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns the range of the file's bytes that holds a range of the text. It is quickest to ask in the order of the starts.
    pub fn span(&self, text: Range<usize>) -> Range<usize> {
        let start = self.bom_length + self.offset(text.start);
        start..start + self.encoded_length(&self.text[text])
    }

    /// Returns that span, with the line and column where it starts.
    pub fn place(&self, text: Range<usize>) -> Place {
        Place::of_span(self.span(text.clone()), Some(self.position(text.start)))
    }

    /// Returns the line and column of an offset in the text.
    pub fn position(&self, offset: usize) -> Position {
        let last = self.last_position.get().filter(|(start, _)| *start <= offset);
        let (start, mut position) = last.unwrap_or((0, Position { line: 1, column: 1 }));
        let mut passed = &self.text[start..offset];
        if let Some((lines, rest)) = passed.rsplit_once('\n') {
            let line = position.line + 1 + memchr::memchr_iter(b'\n', lines.as_bytes()).count() as u32;
            (position, passed) = (Position { line, column: 1 }, rest);
        }
        position.column += passed.chars().count() as u32;
        self.last_position.set(Some((offset, position)));
        position
    }

    /// Returns the text in a span.
    pub fn text_at(&self, span: Range<usize>) -> Cow<'a, str> {
        self.unicode.map_or(WINDOWS_1252, Encoding::codec).decode_without_bom_handling(&self.file[span]).0
    }

    /// Returns the splice that writes `text` over a span. It fails if the file's encoding lacks one of the characters.
    pub fn splice(&self, span: Range<usize>, text: &str) -> Result<Splice, Problem> {
        let bytes = match self.unicode {
            Some(encoding) => encoding.encode(text),
            None => match WINDOWS_1252.encode(text) {
                (bytes, _, false) => bytes,
                (_, _, true) => {
                    let cause = "its encoding, Windows-1252, lacks one of the characters";
                    return Err(unwritable(text, cause, "Choose another name, or save the file as UTF-8."));
                }
            },
        };
        Ok(Splice { range: span, bytes: bytes.into() })
    }

    fn offset(&self, in_text: usize) -> usize {
        let (start, offset) =
            Some(self.cursor.get()).filter(|(start, _)| *start <= in_text).unwrap_or_default();
        let offset = offset + self.encoded_length(&self.text[start..in_text]);
        self.cursor.set((in_text, offset));
        offset
    }

    fn encoded_length(&self, text: &str) -> usize {
        match self.unicode {
            Some(encoding) if encoding.is_utf16() => 2 * text.encode_utf16().count(),
            Some(_) => text.len(),
            None => text.chars().count(),
        }
    }
}
