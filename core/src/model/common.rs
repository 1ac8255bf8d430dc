//! What the formats that are older than glTF share: text with no declared encoding, and names that were right on the artist's machine.

use std::borrow::Cow;

use crate::json::lfs_pointer;
use crate::problem::{Code, Problem};
use crate::reference::{Reference, Role, Syntax};
use crate::text;

/// Returns a file that is either binary or text, with any UTF-16 made UTF-8 and any byte order mark dropped.
pub(super) fn to_8_bit(bytes: &[u8]) -> Cow<'_, [u8]> {
    let (encoding, body) = text::Encoding::sniff(bytes);
    if encoding.is_utf16() { text::decode(bytes).into_owned().into_bytes().into() } else { body.into() }
}

/// A reference whose name is looked for as an importer would: in any case, and with either slash.
pub(super) fn loose_reference(name: &str, role: Role) -> Reference {
    Reference { syntax: Syntax::LegacyPath, ..Reference::new(name, role) }
}

/// Returns a problem if `bytes` are empty or a Git LFS pointer.
pub(super) fn missing_content(bytes: &[u8]) -> Option<Problem> {
    let hint = "Export it again, or restore it.";
    lfs_pointer(bytes)
        .or_else(|| bytes.is_empty().then(|| Problem::error(Code::Malformed, "the file is empty", hint)))
}
