//! Writing compact JSON straight into a buffer, with every number and string as it was read.

use crate::json::{Value, quote};

pub(crate) fn push_index(out: &mut String, index: usize) {
    if index >= 10 {
        push_index(out, index / 10);
    }
    out.push(char::from(b'0' + (index % 10) as u8));
}

/// Adds what [`json`] gives for `numbers`, with no string in between.
pub(crate) fn push_numbers(out: &mut String, numbers: &[f64]) {
    out.push('[');
    for (at, &number) in numbers.iter().enumerate() {
        if at > 0 {
            out.push(',');
        }
        match number {
            _ if number.to_bits() == 0 => out.push_str("0.0"),
            _ if number.is_finite() => out.push_str(zmij::Buffer::new().format_finite(number)),
            _ => out.push_str("null"),
        }
    }
    out.push(']');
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

/// Starts an item of the list or object that `out` ends inside.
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

pub(crate) fn push_member(out: &mut String, key: &str, json: &str) {
    push_key(out, key);
    out.push_str(json);
}

/// Adds a member that is a list, unless it would be empty, which glTF forbids.
pub(crate) fn push_list(out: &mut String, key: &str, items: &[String]) {
    if !items.is_empty() {
        push_member(out, key, "[");
        for item in items {
            push_comma(out);
            out.push_str(item);
        }
        out.push(']');
    }
}

pub(crate) fn push_value(out: &mut String, value: Value<'_>) {
    out.push_str(&value.compact());
}

/// Adds a member to the finished object that `out` ends with.
pub(crate) fn add_member(out: &mut String, key: &str, json: &str) {
    out.pop();
    push_member(out, key, json);
    out.push('}');
}

/// `object` with some members set to other JSON, or with `None` removed. The rest keep their order.
pub(crate) fn object_with(object: Value<'_>, changes: &[(&str, Option<String>)]) -> String {
    let mut out = String::with_capacity(96);
    out.push('{');
    for (key, member) in object.members() {
        match changes.iter().find(|(changed, _)| *changed == key) {
            Some((_, Some(json))) => push_member(&mut out, &key, json),
            Some((_, None)) => {}
            None => {
                push_key(&mut out, &key);
                push_value(&mut out, member);
            }
        }
    }
    for (key, json) in changes.iter().filter(|(key, _)| object.get(key).is_none()) {
        json.iter().for_each(|json| push_member(&mut out, key, json));
    }
    out + "}"
}

/// The JSON of something that we author. Its keys are strings, so it can't fail.
pub(crate) fn json(value: &(impl serde::Serialize + ?Sized)) -> String {
    serde_json::to_string(value).unwrap_or_else(|_| "null".into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_are_written_as_serde_writes_them() {
        let numbers = [0.0, -0.0, 1.0, -2.5, 1e-7, 1e16, 0.1 + 0.2, f64::MAX, f64::NAN, f64::INFINITY];
        let mut out = String::new();
        super::push_numbers(&mut out, &numbers);
        assert_eq!(out, super::json(&numbers));
    }
}
