//! A string in a scene or a script.

use std::borrow::Cow;
use std::ops::Range;

use super::value::{Value, escaped_character};

/// The kind of string that a name stands in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Quoting {
    /// None, or one that has no escapes.
    #[default]
    Raw,
    /// One in this quote, with backslashes for escapes.
    Escaped(char),
}

impl Quoting {
    pub fn escape(self, name: &str) -> String {
        match self {
            Self::Raw => name.into(),
            Self::Escaped(quote) => name.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")),
        }
    }
}

/// A string's text, and the way back to where each part of it is written.
#[derive(Clone, Debug)]
pub(super) struct Literal<'a> {
    pub text: Cow<'a, str>,
    pub quoting: Quoting,
    start: usize,
    /// For each escape, where it ends in `text` and in what was read.
    escapes: Vec<(usize, usize)>,
}

impl<'a> Literal<'a> {
    /// The string whose `content` is written at `start`.
    pub fn new(content: &'a str, start: usize, quoting: Quoting) -> Self {
        let (mut text, mut escapes, mut done) = (String::new(), Vec::new(), 0);
        while quoting != Quoting::Raw
            && let Some(length) = memchr::memchr(b'\\', &content.as_bytes()[done..])
        {
            let (character, escape_length) = escaped_character(&content[done + length..]);
            text.push_str(&content[done..done + length]);
            text.push(character);
            done += length + escape_length;
            escapes.push((text.len(), start + done));
        }
        let text = if escapes.is_empty() { content.into() } else { (text + &content[done..]).into() };
        Self { text, quoting, start, escapes }
    }

    /// A string of a scene or a config file.
    pub fn of(value: Value<'a>) -> Option<Self> {
        value.content().map(|content| Self::new(content.text, content.start, Quoting::Escaped('"')))
    }

    /// Returns where a range of the text is written.
    pub fn locate(&self, range: Range<usize>) -> Range<usize> {
        let offset = |in_text: usize| {
            let passed = self.escapes.partition_point(|(end, _)| *end <= in_text);
            let (from, written) = passed.checked_sub(1).map_or((0, self.start), |last| self.escapes[last]);
            written + in_text - from
        };
        offset(range.start)..offset(range.end)
    }

    /// Where all of it is written.
    pub fn range(&self) -> Range<usize> {
        self.locate(0..self.text.len())
    }
}
