//! One value of Godot's text syntax, and what is inside it. Nothing is decoded until it is asked for.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr2};

/// A value as it is written, such as `1.5`, `"text"`, `[1, 2]` or `Array[int]([1])`. Its brackets and quotes are balanced.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Value<'a> {
    /// Its text.
    pub text: &'a str,
    /// Where that starts in the file's text.
    pub start: usize,
}

/// Something in a value that names a thing.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Atom<'a> {
    /// A string, with its quotes.
    String(Value<'a>),
    /// The id in `ExtResource(…)`: a string, or in Godot 3 a number.
    ExtResource(Value<'a>),
    /// The id in `SubResource(…)`.
    SubResource(Value<'a>),
    /// The path or uid in `Resource(…)`, with its quotes.
    Resource(Value<'a>),
}

impl<'a> Value<'a> {
    /// Where it is in the file's text.
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// What is between the quotes of a string, still escaped.
    pub fn content(self) -> Option<Self> {
        let quoted = self.text.strip_prefix(['&', '@', '^']).unwrap_or(self.text);
        let text = quoted.strip_prefix('"')?.strip_suffix('"')?;
        Some(Self { text, start: self.range().end - 1 - text.len() })
    }

    /// The text of a string.
    pub fn as_str(self) -> Option<Cow<'a, str>> {
        self.content().map(|content| unescape(content.text))
    }

    /// The text of a string, or anything else as it is written. `1` and `"1"` are one id.
    pub fn as_id(self) -> Cow<'a, str> {
        self.as_str().unwrap_or(self.text.into())
    }

    /// The strings and the uses of resources at any depth, in order. Ids, node paths and encoded bytes don't count as strings.
    pub fn atoms(self) -> impl Iterator<Item = Atom<'a>> {
        let (bytes, mut at) = (self.text.as_bytes(), 0);
        std::iter::from_fn(move || {
            loop {
                at += memchr::memchr3(b'"', b'(', b';', &bytes[at..])?;
                let start = at;
                at = token_end(bytes, start);
                match bytes[start] {
                    b'"' => return Some(Atom::String(self.part(start..at))),
                    b'(' => {}
                    _ => continue,
                }
                let before = self.text[..start].trim_ascii_end();
                let callee = &before[before.trim_end_matches(|c: char| c.is_ascii_alphanumeric()).len()..];
                let atom: Option<fn(_) -> _> = match callee {
                    "ExtResource" => Some(Atom::ExtResource),
                    "SubResource" => Some(Atom::SubResource),
                    "Resource" => Some(Atom::Resource),
                    "NodePath" | "PackedByteArray" => None,
                    _ => continue,
                };
                let argument = skip_blanks(bytes, at);
                if bytes.get(argument).is_some_and(|first| *first == b'"' || is_word(*first)) {
                    at = token_end(bytes, argument);
                    if let Some(atom) = atom {
                        return Some(atom(self.part(argument..at)));
                    }
                }
            }
        })
    }

    /// The strings at any depth, in order.
    pub fn strings(self) -> impl Iterator<Item = Self> {
        self.atoms().filter_map(|atom| if let Atom::String(string) = atom { Some(string) } else { None })
    }

    /// The items of an array, the arguments of a call, or the keys and values of a dictionary in turn. A typed array or
    /// dictionary gives those of the plain one inside it.
    pub fn items(self) -> Vec<Self> {
        let bytes = self.text.as_bytes();
        let mut at = if bytes.first().is_some_and(|first| is_word(*first)) { token_end(bytes, 0) } else { 0 };
        if at > 0 && bytes.get(at) == Some(&b'[') {
            // Step over the types, and into the call.
            at = skip_blanks(bytes, skip_blanks(bytes, group_end(bytes, at)) + 1);
        }
        at = skip_blanks(bytes, at);
        let mut items = Vec::new();
        if !matches!(bytes.get(at), Some(b'[' | b'{' | b'(')) {
            return items;
        }
        let mut item: Option<Range<usize>> = None;
        at += 1;
        loop {
            at = skip_blanks(bytes, at);
            let next = bytes.get(at);
            if let None | Some(b',' | b':' | b']' | b'}' | b')') = next {
                items.extend(item.take().map(|range| self.part(range)));
                if !matches!(next, Some(b',' | b':')) {
                    return items;
                }
                at += 1;
            } else {
                let start = item.map_or(at, |item| item.start);
                at = group_end(bytes, at);
                item = Some(start..at);
            }
        }
    }

    /// The keys and values of a dictionary.
    pub fn entries(self) -> Vec<(Self, Self)> {
        self.items().as_chunks().0.iter().map(|[key, value]| (*key, *value)).collect()
    }

    /// Its text in one spelling: with no layout or comments, and with equal numbers and equal strings written alike.
    pub fn normalized(self) -> String {
        let (bytes, mut text) = (self.text.as_bytes(), String::new());
        let mut at = skip_blanks(bytes, 0);
        while at < bytes.len() {
            let token = self.part(at..token_end(bytes, at));
            at = skip_blanks(bytes, at + token.text.len());
            match token.as_str() {
                Some(content) => text.extend(["\"", &escape(&content), "\""]),
                None if is_word(token.text.as_bytes()[0]) => text.extend([&normalized_word(token.text), " "]),
                None if token.text == "," && matches!(bytes.get(at), Some(b']' | b'}' | b')')) => {}
                None => text.push_str(token.text),
            }
        }
        text
    }

    /// A range of its own text.
    pub fn part(self, range: Range<usize>) -> Self {
        Self { start: self.start + range.start, text: &self.text[range] }
    }
}

/// `1`, `1.0` and `1e0` are all `1`. A whole number is kept as it is, since a float can't hold each of them.
fn normalized_word(word: &str) -> Cow<'_, str> {
    let is_whole = word != "-0" && word.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-');
    if is_whole {
        return word.into();
    }
    // Adding zero makes -0 into 0.
    let number = word.parse::<f64>().ok().filter(|number| number.is_finite());
    number.map_or(word.into(), |number| (number + 0.0).to_string().into())
}

/// Whether the byte may be part of a number, a colour or an identifier.
pub(super) fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'+' | b'#')
}

/// Returns where the line that holds `at` ends, before its line feed.
pub(super) fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |length| at + length)
}

/// Returns the first offset from `at` that is neither white space nor in a comment.
pub(super) fn skip_blanks(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes.get(at) {
            Some(b';') => at = line_end(bytes, at),
            Some(0..=b' ') => at += 1,
            _ => return at.min(bytes.len()),
        }
    }
}

/// Returns the offset after the string whose opening quote is at `at`.
pub(super) fn string_end(bytes: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += 1;
        at += memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 1;
    }
}

/// Returns the offset after the string, comment, word or other character at `at`.
pub(super) fn token_end(bytes: &[u8], at: usize) -> usize {
    let run = |from: usize, goes_on: fn(u8) -> bool| {
        from + bytes[from..].iter().take_while(|byte| goes_on(**byte)).count()
    };
    match bytes[at] {
        b'"' => string_end(bytes, at).unwrap_or(bytes.len()),
        b';' => line_end(bytes, at),
        byte if is_word(byte) => run(at, is_word),
        _ => run(at + 1, |byte| byte & 0xC0 == 0x80),
    }
}

/// Returns the offset after the token at `at`, or after its partner if it opens a bracket.
fn group_end(bytes: &[u8], mut at: usize) -> usize {
    let mut depth = 0usize;
    while let Some(byte) = bytes.get(at) {
        match byte {
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        at = token_end(bytes, at);
        if depth == 0 {
            break;
        }
    }
    at
}

/// Returns the character that the escape at the start of `text` stands for, and the escape's length.
pub(super) fn escaped_character(text: &str) -> (char, usize) {
    let hex = |range: Range<usize>| u32::from_str_radix(text.get(range)?, 16).ok();
    let number = match text.as_bytes().get(1) {
        Some(b'U') => hex(2..8).map(|number| (number, 8)),
        Some(b'u') => match (hex(2..6), text.get(6..8), hex(8..12)) {
            (Some(high @ 0xD800..0xDC00), Some("\\u"), Some(low @ 0xDC00..0xE000)) => {
                Some((0x10000 + ((high - 0xD800) << 10) + low - 0xDC00, 12))
            }
            (number, ..) => number.map(|number| (number, 6)),
        },
        _ => None,
    };
    if let Some((number, length)) = number {
        return (char::from_u32(number).unwrap_or(char::REPLACEMENT_CHARACTER), length);
    }
    match text[1..].chars().next() {
        Some('b') => ('\x08', 2),
        Some('t') => ('\t', 2),
        Some('n') => ('\n', 2),
        Some('f') => ('\x0C', 2),
        Some('r') => ('\r', 2),
        Some(other) => (other, 1 + other.len_utf8()),
        None => ('\\', 1),
    }
}

/// Returns the text that the content of a string stands for.
pub(crate) fn unescape(mut content: &str) -> Cow<'_, str> {
    let mut text = String::new();
    while let Some(backslash) = memchr(b'\\', content.as_bytes()) {
        let (character, length) = escaped_character(&content[backslash..]);
        text.push_str(&content[..backslash]);
        text.push(character);
        content = &content[backslash + length..];
    }
    if text.is_empty() { content.into() } else { (text + content).into() }
}

/// Returns `text` as the content of a string.
pub(crate) fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}
