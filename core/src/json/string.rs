//! JSON's string escapes.

use std::borrow::Cow;
use std::fmt::Write;

/// The character that the escape at the start of `bytes` stands for, and the escape's length.
pub(super) fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| match bytes.get(at..at + 6)? {
        [b'\\', b'u', digits @ ..] => {
            digits.iter().try_fold(0, |unit, digit| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16))
        }
        _ => None,
    };
    let simple = match bytes.get(1)? {
        b'u' => {
            let decoded = char::decode_utf16(std::iter::once(unit(0)?).chain(unit(6))).next()?;
            // Half a surrogate pair is grammatical JSON. Its bytes are kept, and it reads as U+FFFD.
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        same @ (b'"' | b'\\' | b'/') => char::from(*same),
        _ => return None,
    };
    Some((simple, 2))
}

/// The content of a string that the parser accepted, given with its quotes.
pub(super) fn read(quoted: &str, escaped: bool) -> Cow<'_, str> {
    let mut rest = &quoted[1..quoted.len() - 1];
    if !escaped {
        return rest.into();
    }
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        let (character, length) = escape(&rest.as_bytes()[at..]).unwrap_or(('\\', 1));
        text.push_str(&rest[..at]);
        text.push(character);
        rest = &rest[at + length..];
    }
    (text + rest).into()
}

/// `text` as a JSON string, with only the escapes that JSON requires.
pub fn quote(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for character in text.chars() {
        match character {
            '"' => quoted.push_str("\\\""),
            '\\' => quoted.push_str("\\\\"),
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            ..' ' => _ = write!(quoted, "\\u{:04x}", character as u32),
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}
