//! Strings, buffers, and as much of JSON as a program with no parser needs.

use std::ffi::{CString, c_char};
use std::ptr::{null, null_mut};

use scenekeep::Bytes;
use scenekeep::json::{Pointer, Tree};
use scenekeep_core::json::quote;

use crate::boundary::{free, object, or, text};

/// Bytes that belong to another object. `data` is NULL if there is no such thing. This struct never grows.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct SkBytes {
    /// The first byte.
    pub data: *const u8,
    /// How many there are.
    pub size: usize,
}

impl SkBytes {
    pub(crate) fn of(bytes: Option<&[u8]>) -> Self {
        bytes.map_or(Self { data: null(), size: 0 }, |bytes| Self { data: bytes.as_ptr(), size: bytes.len() })
    }
}

/// Bytes of your own.
pub struct SkBuffer(pub(crate) Bytes);

/// A name in a user's file may hold NUL, which C can't.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\u{fffd}")).unwrap_or_default()
}

/// A string for `sk_string_free`, or NULL.
pub(crate) fn owned(text: Option<impl AsRef<str>>) -> *mut c_char {
    text.map_or(null_mut(), |text| c_string(text.as_ref()).into_raw())
}

/// The strings that an object lends. They stay where they are until it is dropped.
#[derive(Default)]
pub(crate) struct Strings(Vec<CString>);

impl Strings {
    pub fn keep(&mut self, text: impl AsRef<str>) -> *const c_char {
        self.0.push(c_string(text.as_ref()));
        self.0[self.0.len() - 1].as_ptr()
    }

    pub fn keep_any(&mut self, text: Option<impl AsRef<str>>) -> *const c_char {
        text.map_or(null(), |text| self.keep(text))
    }
}

/// A buffer's bytes, which last until it is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_buffer_bytes(buffer: *const SkBuffer) -> SkBytes {
    SkBytes::of(or(None, || Ok(Some(&object(buffer)?.0[..]))))
}

/// Frees a buffer. Like every function that frees, it does nothing with NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_buffer_free(buffer: *mut SkBuffer) {
    free(buffer);
}

/// Frees a `char *` that the library gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_string_free(string: *mut c_char) {
    if !string.is_null() {
        drop(CString::from_raw(string));
    }
}

/// `string` as JSON, with its quotes. It is NULL if `string` is not UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_json_quote(string: *const c_char) -> *mut c_char {
    or(null_mut(), || Ok(owned(Some(quote(text(string, "string")?)))))
}

/// What is at a JSON Pointer, such as "/result/claim": a string's content, or any other value as JSON. It is NULL if
/// there is nothing. Each call parses all of `json`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sk_json_get(json: *const c_char, pointer: *const c_char) -> *mut c_char {
    or(null_mut(), || {
        let (tree, pointer) = (Tree::parse(text(json, "json")?)?, Pointer::parse(text(pointer, "pointer")?)?);
        Ok(owned(
            tree.root().at(&pointer).map(|value| value.as_str().unwrap_or_else(|| value.compact().into())),
        ))
    })
}
