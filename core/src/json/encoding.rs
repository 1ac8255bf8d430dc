//! The encodings that a document may come in. It is written back in the same one.

use super::source::{is_space, position_in};
use super::vge;
use crate::problem::{Code, Problem};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Text(text::Encoding),
    /// A binary VGE descriptor. It is written from the values, and not from the text.
    Vge {
        version: u32,
    },
}

/// Whether a file that starts with `head` may be a JSON object.
pub(crate) fn looks_like_object(head: &[u8]) -> bool {
    let (encoding, rest) = text::Encoding::split_bom(head);
    let is_padding = |byte: u8| byte == 0 && encoding.is_utf16();
    rest.iter().find(|byte| !is_space(**byte) && !is_padding(**byte)) == Some(&b'{') || vge::is_vge(head)
}

/// A file's JSON text, and the encoding that it was in.
pub(super) fn decode(bytes: Vec<u8>) -> Result<(String, Encoding), Problem> {
    if vge::is_vge(&bytes) {
        return vge::decode(&bytes).map(|(text, version)| (text, Encoding::Vge { version }));
    }
    let (text, encoding) = text::decode_strict(bytes).map_err(|error| {
        let hint = "Save it as UTF-8. If it is not text, restore it from version control or a backup.";
        let position = position_in(error.valid.as_bytes(), error.valid.len());
        Problem::error(Code::Malformed, error.to_string(), hint).on(Some(position))
    })?;
    Ok((text, Encoding::Text(encoding)))
}

/// The same for a caller that writes the file back as text, which for a binary descriptor is UTF-8.
pub(crate) fn decode_text(bytes: Vec<u8>) -> Result<(String, text::Encoding), Problem> {
    Ok(match decode(bytes)? {
        (text, Encoding::Text(encoding)) => (text, encoding),
        (text, Encoding::Vge { .. }) => (text, text::Encoding::Utf8),
    })
}
