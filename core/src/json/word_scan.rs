//! Scanning JSON's text eight bytes at a time: SIMD within a register.
//!
//! In a build that is optimised for size a slice's methods would be calls, so this uses indices and patterns.

use std::cell::Cell;

const ONES: u64 = u64::from_le_bytes([1; 8]);

/// The eight bytes from `at`, with the first one lowest. Those past the end are 0.
#[inline(always)]
fn word(bytes: &[u8], at: usize) -> u64 {
    if at + 8 <= bytes.len()
        && let [a, b, c, d, e, f, g, h] = bytes[at..at + 8]
    {
        return u64::from_le_bytes([a, b, c, d, e, f, g, h]);
    }
    last_word(bytes, at)
}

/// Sets the eight bytes from `at`. Taking a part of a shared slice is inlined, and taking one of a mutable slice is not.
#[inline(always)]
fn put(bytes: &mut [u8], at: usize, word: u64) {
    let (cells, new) = (&Cell::from_mut(bytes).as_slice_of_cells()[at..at + 8], word.to_le_bytes());
    macro_rules! set(($($nth:literal)*) => { $(cells[$nth].set(new[$nth]);)* });
    set!(0 1 2 3 4 5 6 7);
}

#[cold]
fn last_word(bytes: &[u8], at: usize) -> u64 {
    (at..bytes.len()).rfold(0, |word, at| word << 8 | u64::from(bytes[at]))
}

/// How many bytes of `word` come before a quote, a backslash or a byte below `min_byte`.
#[inline(always)]
fn plain_prefix_len(word: u64, min_byte: u8) -> usize {
    // A byte borrows only if it is below what is taken from it, so the lowest mark is exact.
    let marks = word.wrapping_sub(ONES * u64::from(min_byte))
        | (word ^ (ONES * u64::from(b'"'))).wrapping_sub(ONES)
        | (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    (marks & !word & ONES << 7).trailing_zeros() as usize / 8
}

/// Where the next quote, backslash or control character is, or else the end.
#[inline(always)]
pub(super) fn after_plain(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match plain_prefix_len(word(bytes, at), b' ') {
            8 => at += 8,
            count => return at + count,
        }
    }
}

/// Where the spaces at `at` end, but at most eight bytes on.
#[inline(always)]
pub(super) fn after_spaces(bytes: &[u8], at: usize) -> usize {
    at + (word(bytes, at) ^ (ONES * u64::from(b' '))).trailing_zeros() as usize / 8
}

/// Valid `json` less its white space, made in `buffer`. With `escape`, it is fit to stand within a string.
pub(crate) fn minify<'r>(json: &str, escape: bool, buffer: &'r mut Vec<u8>) -> &'r str {
    let (json, extra) = (json.as_bytes(), usize::from(escape));
    buffer.resize(buffer.len().max((json.len() << extra) + 8), 0);
    let (out, mut from, mut to, mut is_quoted) = (&mut buffer[..], 0, 0, false);
    while from < json.len() {
        let word = word(json, from);
        put(out, to, word);
        let count = plain_prefix_len(word, if is_quoted { b' ' } else { b' ' + 1 });
        (from, to) = (from + count, to + count);
        if count == 8 {
            continue;
        }
        match (word >> (count * 8)) as u8 {
            b'"' => {
                out[to] = b'\\';
                out[to + extra] = b'"';
                (from, to, is_quoted) = (from + 1, to + extra + 1, !is_quoted);
            }
            b'\\' => {
                for &byte in &json[from..from + 2] {
                    out[to] = b'\\';
                    to += usize::from(escape && matches!(byte, b'"' | b'\\'));
                    out[to] = byte;
                    to += 1;
                }
                from += 2;
            }
            _ => from = after_spaces(json, from + 1),
        }
    }
    str::from_utf8(&out[..to]).expect("only ASCII was added or removed")
}

#[cfg(test)]
mod tests {
    use super::{after_plain, minify};
    use crate::json::quote;

    #[test]
    fn every_byte_is_found_at_every_place() {
        for (byte, at, filler) in (0..=255).flat_map(|byte| {
            (0..19).flat_map(move |at| [b' ', b'#', b']', 0x80, 0xA2, 0xFF].map(|filler| (byte, at, filler)))
        }) {
            let mut bytes = [filler; 19];
            bytes[at] = byte;
            let stops = byte < b' ' || byte == b'"' || byte == b'\\';
            assert_eq!(after_plain(&bytes, 0), if stops { at } else { 19 });
        }
    }

    #[test]
    fn only_white_space_outside_strings_goes() {
        let mut buffer = Vec::new();
        for (text, compact) in [
            ("{ \"a  b\" :\t[ 1.0,\r\n \"é \\\\\" , \"\\\" \\n\" ] }", r#"{"a  b":[1.0,"é \\","\" \n"]}"#),
            (r#""\"\"\\\\\"""#, r#""\"\"\\\\\"""#),
            (r#""""#, r#""""#),
            ("-1234567.890123456e7", "-1234567.890123456e7"),
        ] {
            for indent in 0..20 {
                let text = " ".repeat(indent) + text + &" ".repeat(indent);
                assert_eq!(minify(&text, false, &mut Vec::new()), compact);
                assert_eq!(format!("\"{}\"", minify(&text, true, &mut buffer)), quote(compact));
            }
        }
    }
}
