//! The encodings that a document may come in. It is written back in the same one.

use std::borrow::Cow;

use super::source::{is_space, position_in};
use super::vge;
use crate::problem::{Code, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16 {
        big_endian: bool,
    },
    /// A binary VGE descriptor. It is written from the values, and not from the text.
    Vge {
        version: u32,
    },
}

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

fn split_mark(bytes: &[u8]) -> (Encoding, &[u8]) {
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => (Encoding::Utf8WithMark, rest),
        [0xFF, 0xFE, rest @ ..] => (Encoding::Utf16 { big_endian: false }, rest),
        [0xFE, 0xFF, rest @ ..] => (Encoding::Utf16 { big_endian: true }, rest),
        _ => (Encoding::Utf8, bytes),
    }
}

/// Whether a file that starts with `head` may be a JSON object.
pub(crate) fn looks_like_object(head: &[u8]) -> bool {
    let (encoding, rest) = split_mark(head);
    let is_padding = |byte: u8| byte == 0 && matches!(encoding, Encoding::Utf16 { .. });
    rest.iter().find(|byte| !is_space(**byte) && !is_padding(**byte)) == Some(&b'{') || vge::is_vge(head)
}

/// A file's text for showing to people, whatever is wrong with it.
pub(crate) fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    match split_mark(bytes) {
        (Encoding::Utf16 { big_endian }, rest) => {
            let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
            String::from_utf16_lossy(&Vec::from_iter(rest.as_chunks().0.iter().copied().map(unit))).into()
        }
        (_, rest) => String::from_utf8_lossy(rest),
    }
}

pub(super) fn decode(mut bytes: Vec<u8>) -> Result<(String, Encoding), Problem> {
    if vge::is_vge(&bytes) {
        return vge::decode(&bytes).map(|(text, version)| (text, Encoding::Vge { version }));
    }
    let (encoding, rest) = split_mark(&bytes);
    let refuse = |name: &str, valid: &[u8]| {
        Problem::error(
            Code::Malformed,
            format!("the file is not valid {name}"),
            "Save it as UTF-8. If it is not text, restore it from version control or a backup.",
        )
        .on(Some(position_in(valid, valid.len())))
    };
    if let Encoding::Utf16 { big_endian } = encoding {
        let (pairs, odd) = rest.as_chunks::<2>();
        let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let mut text = String::with_capacity(pairs.len());
        for character in char::decode_utf16(pairs.iter().copied().map(unit)) {
            text.push(character.map_err(|_| refuse("UTF-16", text.as_bytes()))?);
        }
        return if odd.is_empty() { Ok((text, encoding)) } else { Err(refuse("UTF-16", text.as_bytes())) };
    }
    bytes.drain(..bytes.len() - rest.len());
    match String::from_utf8(bytes) {
        Ok(text) => Ok((text, encoding)),
        Err(error) => Err(refuse("UTF-8", &error.as_bytes()[..error.utf8_error().valid_up_to()])),
    }
}

impl Encoding {
    /// The bytes that a file starts with.
    pub fn mark(self) -> &'static [u8] {
        match self {
            Self::Utf8 | Self::Vge { .. } => b"",
            Self::Utf8WithMark => UTF8_MARK,
            Self::Utf16 { big_endian: false } => b"\xFF\xFE",
            Self::Utf16 { big_endian: true } => b"\xFE\xFF",
        }
    }

    pub fn encode(self, text: &str) -> Cow<'_, [u8]> {
        match self {
            Self::Utf16 { big_endian: true } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf16 { big_endian: false } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            _ => text.as_bytes().into(),
        }
    }
}
