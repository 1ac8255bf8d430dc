//! A string as a file writes it: reading its escapes, and writing them.

use std::borrow::Cow;
use std::ops::Range;

/// How a literal writes the characters that would end it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Escapes {
    None,
    Backslash,
    /// Its quote is written twice.
    Doubled,
    Xml,
}

/// What the paths in a literal are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Context {
    Plain,
    /// URLs, as in HTML and CSS.
    Web,
    /// Perhaps JavaScript modules, where a name that has no `./` or `../` means a package.
    JavaScript,
    /// Only the literal as a whole can be one, since it may be a sentence.
    Whole,
}

/// A string, or a value that needs no quotes.
#[derive(Clone, Debug)]
pub(super) struct Literal {
    /// What is between the quotes.
    pub range: Range<usize>,
    pub quote: Option<char>,
    pub escapes: Escapes,
    pub context: Context,
}

/// A literal's value, and the way back to what was written.
pub(super) struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// The end of each escape, in the value and as written.
    escape_ends: Vec<(usize, usize)>,
}

impl Decoded<'_> {
    /// Returns where an offset of the value is in what was written.
    pub fn written_offset(&self, offset: usize) -> usize {
        let passed = &self.escape_ends[..self.escape_ends.partition_point(|(end, _)| *end <= offset)];
        passed.last().map_or(offset, |(end, written_end)| written_end + (offset - end))
    }
}

impl Literal {
    pub fn unquoted(range: Range<usize>, context: Context) -> Self {
        Self { range, quote: None, escapes: Escapes::None, context }
    }

    /// Reads `written`, which is this literal or a part of it.
    pub fn decode<'a>(&self, written: &'a str) -> Decoded<'a> {
        let mark = match self.escapes {
            Escapes::None => None,
            Escapes::Backslash => Some('\\'),
            Escapes::Doubled => self.quote,
            Escapes::Xml => Some('&'),
        };
        let Some(mark) = mark.filter(|mark| written.contains(*mark)) else {
            return Decoded { text: written.into(), escape_ends: Vec::new() };
        };
        let (mut text, mut escape_ends, mut rest) = (String::new(), Vec::new(), written);
        while let Some(at) = rest.find(mark) {
            let escape = match self.escapes {
                Escapes::Backslash => backslash_escape(&rest[at..]),
                Escapes::Xml => entity(&rest[at..]),
                _ => rest[at + 1..].starts_with(mark).then_some((mark, 2)),
            };
            let (character, length) = escape.unwrap_or((mark, 1));
            text.push_str(&rest[..at]);
            text.push(character);
            rest = &rest[at + length..];
            escape_ends.push((text.len(), written.len() - rest.len()));
        }
        Decoded { text: (text + rest).into(), escape_ends }
    }

    /// Returns `name` as it must be written in this literal.
    pub fn encode(&self, name: &str) -> String {
        let mut written = String::new();
        for character in name.chars() {
            let is_quote = Some(character) == self.quote;
            match (self.escapes, character) {
                (_, ' ' | '%' | '#' | '?' | '(' | ')' | '\'' | '"') if self.context == Context::Web => {
                    written += percent_encoding::percent_encode_byte(character as u8);
                }
                (Escapes::Backslash, _) if is_quote || character == '\\' => written.extend(['\\', character]),
                (Escapes::Doubled, _) if is_quote => written.extend([character; 2]),
                (Escapes::Xml, '&') => written += "&amp;",
                (Escapes::Xml, '<') => written += "&lt;",
                (Escapes::Xml, '"') if is_quote => written += "&quot;",
                (Escapes::Xml, '\'') if is_quote => written += "&#39;",
                _ => written.push(character),
            }
        }
        written
    }
}

/// The character that the escape at the start of `text` stands for, and its length. An unknown one is a Windows path's `\`.
fn backslash_escape(text: &str) -> Option<(char, usize)> {
    let hex = |range: Range<usize>| u32::from_str_radix(text.get(range)?, 16).ok();
    let (number, length) = match text.as_bytes()[1..] {
        [b'u', b'{', ..] => {
            let end = text.bytes().take(12).position(|byte| byte == b'}')?;
            (hex(3..end)?, end + 1)
        }
        [b'u', _, _, _, _, b'\\', b'u', ..] if (0xD800..0xDC00).contains(&hex(2..6)?) => {
            (char::decode_utf16([hex(2..6)? as u16, hex(8..12)? as u16]).next()?.ok()?.into(), 12)
        }
        [b'u', ..] => (hex(2..6)?, 6),
        [b'U', ..] => (hex(2..10)?, 10),
        [b'x', ..] => (hex(2..4)?, 4),
        [b'n' | b'r' | b't' | b'0' | b'\n' | b'\r', ..] => ('\n'.into(), 2),
        [same @ (b' ' | b'!'..=b'/' | b':'..=b'@' | b'['..=b'^' | b'`' | b'{'..=b'~'), ..] => {
            (same.into(), 2)
        }
        _ => return None,
    };
    Some((char::from_u32(number)?, length))
}

/// The same for an XML entity.
fn entity(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(12).position(|byte| byte == b';')?;
    let character = match &text[1..end] {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        name => {
            let digits = name.strip_prefix('#')?;
            let number = digits.strip_prefix('x').map_or(digits.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(number.ok()?)?
        }
    };
    Some((character, end + 1))
}
