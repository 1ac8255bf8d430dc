//! Splitting GDScript and C# into words, strings and signs. Nothing is an error: only Godot says whether a script compiles.

use memchr::{memchr, memmem};

use super::literal::{Literal, Quoting};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    GdScript,
    CSharp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier, a keyword or a number.
    Word,
    /// Any other character.
    Sign,
    /// A line break outside brackets.
    LineEnd,
    /// `opening` and `closing` are the lengths of its quotes. `has_holes` if it is interpolated.
    String { opening: u8, closing: u8, quoting: Quoting, has_holes: bool },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    /// As written. So only a word or a sign can equal one.
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Token<'a> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn literal(&self) -> Option<Literal<'a>> {
        let Kind::String { opening, closing, quoting, .. } = self.kind else { return None };
        let content = &self.text[opening.into()..self.text.len() - usize::from(closing)];
        Some(Literal::new(content, self.start + usize::from(opening), quoting))
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// Returns the tokens of a script, without its comments.
pub(super) fn tokens(text: &str, language: Language) -> Vec<Token<'_>> {
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0usize);
    let mut tokens = Vec::with_capacity(bytes.len() / 4);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let (kind, length) = match (byte, language) {
            (b'\n', Language::GdScript) if depth == 0 => (Some(Kind::LineEnd), 1),
            (0..=b' ', _) => (None, 1),
            (b'\\', _) if rest.starts_with(b"\\\n") => (None, 2),
            (b'\\', _) if rest.starts_with(b"\\\r\n") => (None, 3),
            (b'#', _) => (None, memchr(b'\n', rest).unwrap_or(rest.len())),
            (b'/', Language::CSharp) if rest.starts_with(b"//") => {
                (None, memchr(b'\n', rest).unwrap_or(rest.len()))
            }
            (b'/', Language::CSharp) if rest.starts_with(b"/*") => {
                (None, memmem::find(&rest[2..], b"*/").map_or(rest.len(), |length| length + 4))
            }
            _ => match string(rest, language) {
                Some((kind, length)) => (Some(kind), length),
                None if is_word(byte) => {
                    (Some(Kind::Word), rest.iter().take_while(|byte| is_word(**byte)).count())
                }
                None => (Some(Kind::Sign), 1),
            },
        };
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if let Some(kind) = kind {
            tokens.push(Token { kind, text: &text[at..at + length], start: at });
        }
        at += length;
    }
    tokens
}

/// Returns the string at the start of `bytes`, if there is one, and its length.
fn string(bytes: &[u8], language: Language) -> Option<(Kind, usize)> {
    let is_csharp = language == Language::CSharp;
    let is_prefix =
        |byte: &&u8| if is_csharp { matches!(byte, b'@' | b'$') } else { matches!(byte, b'r' | b'&') };
    let prefix = &bytes[..bytes.iter().take(3).take_while(is_prefix).count()];
    let quote = *bytes.get(prefix.len()).filter(|quote| matches!(quote, b'"' | b'\''))?;
    let is_verbatim = prefix.contains(&b'@');
    let run =
        bytes[prefix.len()..].iter().take(if is_csharp { 16 } else { 3 }).take_while(|byte| **byte == quote);
    let quotes = Some(run.count()).filter(|count| *count >= 3 && !is_verbatim).unwrap_or(1);
    let (delimiter, opening) = (&bytes[prefix.len()..][..quotes], prefix.len() + quotes);

    // A backslash in one of GDScript's raw strings is kept, but still hides a quote.
    let has_backslashes = !(is_verbatim || is_csharp && quotes > 1);
    let has_holes = prefix.contains(&b'$');
    let (mut at, mut holes) = (opening, 0usize);
    let closing = loop {
        match &bytes[at..] {
            [] => break 0,
            [b'\n', ..] if is_csharp && has_backslashes && holes == 0 => break 0,
            [b'\\', _, ..] if has_backslashes => at += 1,
            [b'"', b'"', ..] if is_verbatim => at += 1,
            [b'{', b'{', ..] if has_holes && holes == 0 => at += 1,
            [b'{', ..] if has_holes => holes += 1,
            [b'}', ..] => holes = holes.saturating_sub(1),
            rest @ [first, ..] if *first == quote && holes == 0 && rest.starts_with(delimiter) => {
                break quotes;
            }
            _ => {}
        }
        at += 1;
    };
    let quoting = if has_backslashes && !prefix.contains(&b'r') {
        Quoting::Escaped(quote.into())
    } else {
        Quoting::Raw
    };
    Some((Kind::String { opening: opening as u8, closing: closing as u8, quoting, has_holes }, at + closing))
}
