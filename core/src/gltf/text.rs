//! Appending compact JSON to a string, with no allocation in between.

use crate::json::quote;

pub(crate) fn push_index(out: &mut String, index: usize) {
    if index >= 10 {
        push_index(out, index / 10);
    }
    out.push(char::from(b'0' + (index % 10) as u8));
}

/// Appends the shortest digits that read back as `number`, or `null` if JSON can't hold it.
pub(crate) fn push_float(out: &mut String, number: f64) {
    if number.to_bits() == 0 {
        out.push_str("0.0");
    } else if number.is_finite() {
        out.push_str(zmij::Buffer::new().format_finite(number));
    } else {
        out.push_str("null");
    }
}

pub(crate) fn push_quoted(out: &mut String, text: &str) {
    // With no early exit, the compiler tests many bytes at once.
    let mut needs_escapes = false;
    for &byte in text.as_bytes() {
        needs_escapes |= (byte < b' ') | (byte == b'"') | (byte == b'\\');
    }
    if needs_escapes {
        return out.push_str(&quote(text));
    }
    out.push('"');
    out.push_str(text);
    out.push('"');
}

/// Starts an item of the array or object that `out` ends inside.
pub(crate) fn push_comma(out: &mut String) {
    if !matches!(out.as_bytes().last(), Some(b'{' | b'[')) {
        out.push(',');
    }
}

/// Starts a member of the object that `out` ends inside.
pub(crate) fn push_key(out: &mut String, key: &str) {
    push_comma(out);
    push_quoted(out, key);
    out.push(':');
}

/// Appends an array, with `push` appending each item.
pub(crate) fn push_array<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    mut push: impl FnMut(&mut String, T),
) {
    out.push('[');
    for item in items {
        push_comma(out);
        push(out, item);
    }
    out.push(']');
}
