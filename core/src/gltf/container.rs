//! The GLB container: a 12-byte header, then chunks of a length, a tag and a payload. The first is the JSON.

use std::ops::Range;

use crate::problem::{Code, Problem};

const JSON_START: usize = 20;

pub(crate) fn is_glb(bytes: &[u8]) -> bool {
    bytes.starts_with(b"glTF")
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

pub(crate) fn damaged(cause: &str) -> Problem {
    Problem::error(
        Code::Malformed,
        format!("the GLB is damaged: {cause}"),
        "Export the model again, or restore it.",
    )
}

/// The length of the whole file, as its header states it.
pub(crate) fn declared_size(head: &[u8]) -> Option<u64> {
    word(head, 8).map(u64::from)
}

/// Where the JSON is, given the start of a GLB.
pub(crate) fn json_range(head: &[u8]) -> Result<Range<usize>, Problem> {
    let (Some(version), Some(length), Some(tag)) = (word(head, 4), word(head, 12), head.get(16..JSON_START))
    else {
        return Err(damaged("it ends inside its header"));
    };
    if version != 2 {
        return Err(wrong_version(&version.to_string()));
    }
    if tag != b"JSON" {
        return Err(damaged("its first chunk is not JSON"));
    }
    Ok(JSON_START..JSON_START.saturating_add(length as usize))
}

/// The JSON of a GLB, without its padding, or all of a `.gltf`.
pub(crate) fn json(bytes: &[u8]) -> Result<&[u8], Problem> {
    if !is_glb(bytes) {
        return Ok(bytes);
    }
    let chunk = bytes.get(json_range(bytes)?).ok_or_else(|| damaged("it ends inside its JSON"))?;
    // The padding should be spaces, but some writers use zeros.
    Ok(&chunk[..chunk.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)])
}

/// Where the binary chunk of a GLB is, if it has one.
pub(crate) fn binary_range(bytes: &[u8]) -> Result<Option<Range<usize>>, Problem> {
    let end = declared_size(bytes).unwrap_or(0) as usize;
    let bytes = bytes.get(..end).ok_or_else(|| damaged("it is shorter than its header says"))?;
    let mut at = json_range(bytes)?.end;
    while let Some(length) = word(bytes, at) {
        let chunk = at.saturating_add(8)..at.saturating_add(8).saturating_add(length as usize);
        if chunk.end > end {
            return Err(damaged("it ends inside a chunk"));
        }
        if bytes[at + 4..].starts_with(b"BIN\0") {
            return Ok(Some(chunk));
        }
        at = chunk.end;
    }
    Ok(None)
}

pub(crate) fn wrong_version(version: &str) -> Problem {
    Problem::error(
        Code::Unsupported,
        format!("this is glTF {version}, not 2"),
        "Export the model again as glTF 2.0.",
    )
}

/// The problem of a model in any format whose content makes no sense.
pub(crate) fn damaged_model(cause: impl std::fmt::Display) -> Problem {
    let hint = "Export the model again, or restore it.";
    Problem::error(Code::Malformed, format!("the model is damaged: {cause}"), hint)
}
