//! Turning bytes into text. `encoding_rs` does the decoding, and this module only says which encoding applies.
//!
//! Calling any of it links `encoding_rs`'s tables, so the code that only reads packages must not.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// A Unicode encoding, as a file declares it with its byte order mark. Keep it to write the file back the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Utf8,
    Utf8WithBom,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    /// The encoding that `bytes` declare, or else UTF-8, and the bytes after the mark.
    pub fn split_bom(bytes: &[u8]) -> (Self, &[u8]) {
        match encoding_rs::Encoding::for_bom(bytes) {
            None => (Self::Utf8, bytes),
            Some((found, length)) if found == UTF_16LE => (Self::Utf16Le, &bytes[length..]),
            Some((found, length)) if found == UTF_16BE => (Self::Utf16Be, &bytes[length..]),
            Some((_, length)) => (Self::Utf8WithBom, &bytes[length..]),
        }
    }

    /// The same, but UTF-16 with no mark is also recognised, by the zeros of two ASCII characters at its start.
    pub fn sniff(bytes: &[u8]) -> (Self, &[u8]) {
        match bytes {
            [1..=127, 0, 1..=127, 0, ..] => (Self::Utf16Le, bytes),
            [0, 1..=127, 0, 1..=127, ..] => (Self::Utf16Be, bytes),
            _ => Self::split_bom(bytes),
        }
    }

    pub fn is_utf16(self) -> bool {
        matches!(self, Self::Utf16Le | Self::Utf16Be)
    }

    /// The byte order mark, which may be empty.
    pub fn bom(self) -> &'static [u8] {
        match self {
            Self::Utf8 => b"",
            Self::Utf8WithBom => b"\xEF\xBB\xBF",
            Self::Utf16Le => b"\xFF\xFE",
            Self::Utf16Be => b"\xFE\xFF",
        }
    }

    /// `text` in this encoding, with no mark. `encoding_rs` has no encoder for UTF-16.
    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self {
            Self::Utf8 | Self::Utf8WithBom => text.as_bytes().into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }

    pub fn codec(self) -> &'static encoding_rs::Encoding {
        match self {
            Self::Utf8 | Self::Utf8WithBom => UTF_8,
            Self::Utf16Le => UTF_16LE,
            Self::Utf16Be => UTF_16BE,
        }
    }
}

/// The text of a file whose format declares no encoding, such as OBJ: UTF-16 if it [looks so](Encoding::sniff), else
/// as [`decode_8_bit`]. It never fails, and UTF-8 is not copied.
pub(crate) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (encoding, body) = Encoding::sniff(bytes);
    if encoding.is_utf16() {
        // Some writers end the file with a line feed of one byte.
        encoding.codec().decode_without_bom_handling(body.as_chunks::<2>().0.as_flattened()).0
    } else {
        decode_8_bit(body)
    }
}

/// UTF-8 if `bytes` are valid as that, else Windows-1252.
///
/// The code page is not guessed. A file name is too short for that: `chardetng` reads `maçã.png` as `maçă.png`. And
/// manifests store decoded names, so a name must decode the same way in every release.
pub(crate) fn decode_8_bit(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8
        .decode_without_bom_handling_and_without_replacement(bytes)
        .unwrap_or_else(|| WINDOWS_1252.decode_without_bom_handling(bytes).0)
}

/// The text of a Unicode file for showing to people, with U+FFFD for whatever is malformed.
pub(crate) fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// Bytes that are malformed in the encoding that they declare.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("the file is not valid {}", if .encoding.is_utf16() { "UTF-16" } else { "UTF-8" })]
pub(crate) struct DecodeError {
    encoding: Encoding,
    /// The text before the first malformed byte.
    pub valid: String,
}

/// The text of a file that must be UTF-8, or UTF-16 with a byte order mark.
pub(crate) fn decode_strict(mut bytes: Vec<u8>) -> Result<(String, Encoding), DecodeError> {
    let (encoding, _) = Encoding::split_bom(&bytes);
    bytes.drain(..encoding.bom().len());
    if !encoding.is_utf16() {
        // Valid UTF-8 keeps its allocation, which the JSON parser relies on for its speed.
        match String::from_utf8(bytes) {
            Ok(text) => return Ok((text, encoding)),
            Err(error) => bytes = error.into_bytes(),
        }
    }
    let mut decoder = encoding.codec().new_decoder_without_bom_handling();
    let (mut text, mut rest) = (String::new(), &bytes[..]);
    loop {
        // The decoder needs room for one character to make progress.
        text.reserve(rest.len().max(4));
        match decoder.decode_to_string_without_replacement(rest, &mut text, true) {
            (DecoderResult::InputEmpty, _) => return Ok((text, encoding)),
            (DecoderResult::OutputFull, read) => rest = &rest[read..],
            (DecoderResult::Malformed(..), _) => return Err(DecodeError { encoding, valid: text }),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ALL: [Encoding; 4] = [Encoding::Utf8, Encoding::Utf8WithBom, Encoding::Utf16Le, Encoding::Utf16Be];

    #[test]
    fn each_encoding_round_trips() {
        for text in ["", "a", "höhe 🏰", &"日本語".repeat(99)] {
            for encoding in ALL {
                let bytes = [encoding.bom(), &encoding.encode(text)].concat();
                assert_eq!([decode(&bytes), decode_lossy(&bytes)], [text; 2]);
                assert_eq!(decode_strict(bytes), Ok((text.into(), encoding)));
            }
        }
    }

    #[test]
    fn old_formats_need_not_declare_their_encoding() {
        assert_eq!(decode(b"ma\xE7\xE3 \x80\x81"), "maçã €\u{81}");
        assert_eq!(decode(b"\xEF\xBB\xBFh\xF6he"), "höhe");
        assert_eq!(decode(b"v\0 \x001\0\n"), "v 1");
        assert_eq!(decode(b"\0v\0 \x001"), "v 1");
    }

    #[test]
    fn strict_decoding_stops_at_the_first_malformed_byte() {
        for (bytes, valid, name) in [
            (&b"h\xC3\xB6\xF6he"[..], "hö", "UTF-8"),
            (b"\xEF\xBB\xBFa\xC3", "a", "UTF-8"),
            (b"\xFF\xFEa\0\0\xD8b\0", "a", "UTF-16"),
            (b"\xFE\xFF\0a\0", "a", "UTF-16"),
        ] {
            let error = decode_strict(bytes.into()).unwrap_err();
            assert_eq!((&*error.valid, error.to_string()), (valid, format!("the file is not valid {name}")));
        }
    }
}
