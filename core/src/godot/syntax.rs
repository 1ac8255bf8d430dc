//! The syntax that Godot's scenes, resources and settings share: a `[tag]`, then `key = value` lines.
//!
//! Parsing only finds where things are, so text that is left alone can be copied byte for byte. It does not recurse.
//! Every range is one of the text that was parsed.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;

use super::value::{Value, is_word, line_end, skip_blanks, string_end, token_end, unescape};
use crate::problem::{Code, Position, Problem};

/// What a tag may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// A word and attributes, as in a scene or resource: `[node name="Door"]`.
    Resource,
    /// Any text, as in `project.godot`, `.import` and `.cfg`: `[preset.0.options]`.
    Config,
}

/// A tag and the properties after it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Section<'a> {
    /// The tag's first word, or in a config file all of it.
    pub name: &'a str,
    /// From the `[` to the next section's, so with the blank lines and comments that follow.
    pub range: Range<usize>,
    /// From the `[` to just after the `]`.
    pub tag: Range<usize>,
    pub attributes: Vec<Property<'a>>,
    pub properties: Vec<Property<'a>>,
}

/// `key = value`, on a line or in a tag.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Property<'a> {
    /// The key as it is written, with any quotes.
    pub written_key: Value<'a>,
    pub value: Value<'a>,
}

/// Where and why a text can't be parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SyntaxError {
    pub offset: usize,
    /// `None` is a conflict marker.
    cause: Option<&'static str>,
}

impl<'a> Section<'a> {
    /// The value of an attribute of the tag. The last of several wins.
    pub fn attribute(&self, key: &str) -> Option<Value<'a>> {
        find(&self.attributes, key)
    }

    /// The value of a property. The last of several wins.
    pub fn property(&self, key: &str) -> Option<Value<'a>> {
        find(&self.properties, key)
    }
}

fn find<'a>(properties: &[Property<'a>], key: &str) -> Option<Value<'a>> {
    properties.iter().rev().find(|property| property.key() == key).map(|property| property.value)
}

impl<'a> Property<'a> {
    /// The key, without quotes and escapes.
    pub fn key(&self) -> Cow<'a, str> {
        match self.written_key.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
            Some(content) => unescape(content),
            None => self.written_key.text.into(),
        }
    }
}

impl SyntaxError {
    /// The first line of a conflict that a merge left in `text`, even inside a string.
    pub fn conflict_in(text: &str) -> Option<Self> {
        Self::conflict_where(text, |_| true)
    }

    /// The first such line whose offset `counts`.
    pub fn conflict_where(text: &str, counts: impl Fn(usize) -> bool) -> Option<Self> {
        let lines_after = |from: usize, marker: &'static str| {
            let found = memmem::find_iter(&text.as_bytes()[from..], marker).map(move |offset| from + offset);
            found.filter(|offset| *offset == 0 || text.as_bytes()[offset - 1] == b'\n')
        };
        // Nearly every file is turned away here, for less than a searcher costs to make.
        memchr::memchr(b'<', text.as_bytes())?;
        let offset = lines_after(0, "<<<<<<<").find(|offset| counts(*offset))?;
        lines_after(lines_after(offset, "=======").next()?, ">>>>>>>").next()?;
        Some(Self { offset, cause: None })
    }

    /// The problem, with its line and column in the `text` that was parsed.
    pub fn problem(&self, text: &str) -> Problem {
        let (message, hint) = match self.cause {
            Some(cause) => (cause, "Correct the text, or restore the file from version control."),
            None => (
                "a merge left a conflict marker here, so Godot can't load the file",
                "Keep the lines that you want, and delete the `<<<<<<<`, `=======` and `>>>>>>>` lines.",
            ),
        };
        let before = &text[..self.offset];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let column = before.chars().rev().take_while(|character| *character != '\n').count() + 1;
        let position = Position { line: line as u32, column: column as u32 };
        Problem::error(Code::Malformed, message, hint).on(Some(position))
    }
}

/// Returns the sections of a file, whose ranges cover it with no gap. The first is whatever comes before any tag. It has no
/// name and an empty `tag`, and may be empty itself.
pub(crate) fn parse(text: &str, dialect: Dialect) -> Result<Vec<Section<'_>>, SyntaxError> {
    let (sections, error) = parse_leniently(text, dialect);
    error.map_or(Ok(sections), Err)
}

/// The same, but a line that makes no sense is passed over, so that a damaged file still shows what it names.
pub(crate) fn parse_leniently(text: &str, dialect: Dialect) -> (Vec<Section<'_>>, Option<SyntaxError>) {
    let mut parser =
        Parser { file: Value { text, start: 0 }, bytes: text.as_bytes(), at: 0, open: Vec::new() };
    let (mut sections, mut current, mut first_error) = (Vec::new(), Section::default(), None);
    while let Some(next) = parser.peek() {
        let start = parser.at;
        let result = if next == b'[' {
            parser.tag(dialect).map(|section| {
                current.range.end = start;
                sections.push(std::mem::replace(&mut current, section));
            })
        } else {
            parser.property(dialect).map(|property| current.properties.extend(property))
        };
        if let Err(error) = result {
            first_error.get_or_insert(error);
            parser.at = line_end(parser.bytes, parser.at);
        }
    }
    current.range.end = text.len();
    sections.push(current);
    (sections, first_error.map(|error| SyntaxError::conflict_in(text).unwrap_or(error)))
}

struct Parser<'a> {
    file: Value<'a>,
    bytes: &'a [u8],
    /// It never goes back, even after an error.
    at: usize,
    /// The brackets that the current value has yet to close.
    open: Vec<u8>,
}

impl<'a> Parser<'a> {
    /// Steps to the next token, and returns its first byte.
    fn peek(&mut self) -> Option<u8> {
        self.at = skip_blanks(self.bytes, self.at);
        self.bytes.get(self.at).copied()
    }

    fn error(&self, offset: usize, cause: &'static str) -> SyntaxError {
        let markers = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];
        let is_marker = markers.iter().any(|marker| self.bytes[self.at..].starts_with(marker.as_bytes()));
        if is_marker {
            SyntaxError { offset: self.at, cause: None }
        } else {
            SyntaxError { offset, cause: Some(cause) }
        }
    }

    fn tag(&mut self, dialect: Dialect) -> Result<Section<'a>, SyntaxError> {
        let (start, mut attributes) = (self.at, Vec::new());
        let unclosed = "this tag has no closing `]`";
        let name = if dialect == Dialect::Config {
            let is_end = |at: &usize| self.bytes[*at] == b']' && self.bytes[at - 1] != b'\\';
            let mut line = (start + 1..self.bytes.len()).take_while(|at| self.bytes[*at] != b'\n');
            self.at = line.find(is_end).ok_or_else(|| self.error(start, unclosed))?;
            self.file.text[start + 1..self.at].trim_ascii()
        } else {
            self.at += 1;
            let name = self.word().ok_or_else(|| self.error(start, "this tag has no name"))?;
            while self.peek() != Some(b']') {
                let written_key = self.word().ok_or_else(|| self.error(start, unclosed))?;
                if self.peek() != Some(b'=') {
                    return Err(self.error(written_key.start, "this attribute has no `=` after its name"));
                }
                self.at += 1;
                attributes.push(Property { written_key, value: self.value()? });
            }
            name.text
        };
        self.at += 1;
        Ok(Section { name, range: start..self.at, tag: start..self.at, attributes, properties: Vec::new() })
    }

    fn word(&mut self) -> Option<Value<'a>> {
        self.peek().filter(|first| is_word(*first))?;
        let start = self.at;
        self.at = token_end(self.bytes, start);
        Some(self.file.part(start..self.at))
    }

    /// Returns `None` for a line of a config file that has no `=` or starts with `#`. People write those as comments.
    fn property(&mut self, dialect: Dialect) -> Result<Option<Property<'a>>, SyntaxError> {
        let start = self.at;
        let no_key = self.error(start, "this line is neither a `[tag]` nor `key = value`");
        if no_key.cause.is_none() {
            return Err(no_key);
        }
        if self.bytes[start] == b'"' {
            self.string()?;
        }
        self.at += self.bytes[self.at..].iter().take_while(|byte| !matches!(byte, b'=' | b'\n')).count();
        let has_equals = self.bytes.get(self.at) == Some(&b'=');
        if dialect == Dialect::Config && (!has_equals || self.bytes[start] == b'#') {
            self.at = line_end(self.bytes, self.at);
            return Ok(None);
        }
        if !has_equals {
            return Err(no_key);
        }
        let written_key = Value { text: self.file.text[start..self.at].trim_ascii_end(), start };
        self.at += 1;
        Ok(Some(Property { written_key, value: self.value()? }))
    }

    fn value(&mut self) -> Result<Value<'a>, SyntaxError> {
        let (first, start) = (self.peek(), self.at);
        match first {
            Some(b'"') => self.string()?,
            Some(b'&' | b'@' | b'^') if self.bytes.get(start + 1) == Some(&b'"') => {
                self.at += 1;
                self.string()?;
            }
            Some(b'[' | b'{') => self.group()?,
            Some(first) if is_word(first) => {
                self.at = token_end(self.bytes, start);
                let is_container = matches!(&self.bytes[start..self.at], b"Array" | b"Dictionary");
                if is_container && self.peek() == Some(b'[') {
                    self.group()?;
                }
                let next = skip_blanks(self.bytes, self.at);
                if self.bytes.get(next) == Some(&b'(') {
                    self.at = next;
                    self.group()?;
                }
            }
            _ => return Err(self.error(start, "a value is missing here")),
        }
        Ok(self.file.part(start..self.at))
    }

    fn string(&mut self) -> Result<(), SyntaxError> {
        let (offset, end) = (self.at, string_end(self.bytes, self.at));
        self.at = end.unwrap_or(self.bytes.len());
        end.map(drop).ok_or(SyntaxError { offset, cause: Some("this string has no closing quote") })
    }

    /// Steps over a bracket and all up to its partner.
    fn group(&mut self) -> Result<(), SyntaxError> {
        let start = self.at;
        self.open.clear();
        loop {
            // Most of a large scene is numbers.
            self.at += self.bytes[self.at..].iter().take_while(|byte| IS_PLAIN[usize::from(**byte)]).count();
            match self.bytes.get(self.at) {
                Some(b'"') => {
                    self.string()?;
                    continue;
                }
                Some(b';') => {
                    self.at = line_end(self.bytes, self.at);
                    continue;
                }
                Some(b'[') => self.open.push(b']'),
                Some(b'{') => self.open.push(b'}'),
                Some(b'(') => self.open.push(b')'),
                Some(closing) if self.open.last() == Some(closing) => drop(self.open.pop()),
                None | Some(b']' | b'}' | b')' | b'=') => {
                    return Err(self.error(start, "a bracket in this value is not closed"));
                }
                Some(_) => return Err(self.error(self.at, "this character can't be in a value")),
            }
            self.at += 1;
            if self.open.is_empty() {
                return Ok(());
            }
        }
    }
}

/// The bytes inside brackets that have no bearing on where a value ends.
const IS_PLAIN: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric()
            || matches!(byte, 0..=b' ' | b'_' | b'.' | b'-' | b'+' | b'#' | b',' | b':' | b'&' | b'@' | b'^');
        byte += 1;
    }
    table
};
