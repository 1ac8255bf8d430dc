//! The text and the binary encoding of X, as one stream of tokens.

use crate::model::legacy::Cursor;

pub(super) enum Token<'a> {
    Name(&'a [u8]),
    String(&'a [u8]),
    Open,
    Close,
    Other,
    End,
}

pub(super) struct Tokens<'a> {
    rest: Cursor<'a>,
    /// How wide a float is, unless the tokens are text.
    float_bytes: Option<usize>,
    /// The line that text has come to.
    pub line: u32,
}

impl<'a> Tokens<'a> {
    pub fn text(body: &'a [u8]) -> Self {
        Self { rest: Cursor(body), float_bytes: None, line: 1 }
    }

    pub fn binary(body: &'a [u8], float_bytes: usize) -> Self {
        Self { float_bytes: Some(float_bytes), ..Self::text(body) }
    }

    /// `None` if the bytes end inside the token.
    pub fn next(&mut self) -> Option<Token<'a>> {
        match self.float_bytes {
            Some(float_bytes) => self.next_in_binary(float_bytes),
            None => self.next_in_text(),
        }
    }

    fn next_in_binary(&mut self, float_bytes: usize) -> Option<Token<'a>> {
        let rest = &mut self.rest;
        let other = |_| Token::Other;
        match rest.u16() {
            None => Some(Token::End),
            Some(1) => rest.counted(1).map(Token::Name),
            // What ends a string is a token of its own.
            Some(2) => rest.counted(1).map(Token::String),
            Some(3) => rest.take(4).map(other),
            Some(5) => rest.take(16).map(other),
            Some(6) => rest.counted(4).map(other),
            Some(7) => rest.counted(float_bytes).map(other),
            Some(10) => Some(Token::Open),
            Some(11) => Some(Token::Close),
            Some(_) => Some(Token::Other),
        }
    }

    fn next_in_text(&mut self) -> Option<Token<'a>> {
        let rest = &mut self.rest;
        let text = rest.0;
        let length = |goes_on: fn(&u8) -> bool| text.iter().take_while(|byte| goes_on(byte)).count();
        let (token, length) = match text {
            [] => (Token::End, 0),
            [b'{', ..] => (Token::Open, 1),
            [b'}', ..] => (Token::Close, 1),
            [b'#', ..] | [b'/', b'/', ..] => (Token::Other, length(|byte| !b"\r\n".contains(byte))),
            // A backslash escapes nothing: writers double it or don't, and a path reads the same either way.
            [b'"', string @ ..] => {
                Cursor(string).until(b'"').map(|text| (Token::String(text), text.len() + 2))?
            }
            [b'A'..=b'Z' | b'a'..=b'z' | b'_', ..] => {
                // Exporters put whatever the artist typed into a name, `#` too.
                let length = length(|byte| !byte.is_ascii_whitespace() && !b"{};,\"[]<".contains(byte));
                (Token::Name(&text[..length]), length)
            }
            _ => (Token::Other, 1),
        };
        let breaks = rest.take(length)?.iter().filter(|byte| **byte == b'\n');
        self.line = breaks.fold(self.line, |line, _| line.saturating_add(1));
        Some(token)
    }
}
