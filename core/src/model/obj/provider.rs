//! The files that an OBJ names.

use std::ops::Range;

use super::lines::{self, Statement};
use crate::json::Place;
use crate::model::common;
use crate::path::has_suffix;
use crate::problem::{Position, Problem};
use crate::reference::{Reference, Role, Scan, Splice, TextFile};

/// Whether the first statements are ones that an OBJ starts with. The format has no mark of its own.
pub(crate) fn is_obj(bytes: &[u8]) -> bool {
    let text = lines::decode(&bytes[..bytes.len().min(1 << 20)]);
    let is_vertex = |rest: &str| rest.split_whitespace().next().and_then(lines::number).is_some();
    lines::statements(&text).take(64).any(|statement| match statement.keyword() {
        "v" | "vn" | "vt" => is_vertex(statement.rest()),
        keyword => keyword == "mtllib",
    })
}

/// Reports a name, which is `written` in a statement of `file`.
pub(super) fn note(
    scan: &mut Scan<'_>,
    reference: Reference,
    written: &str,
    statement: &Statement<'_>,
    file: &TextFile<'_>,
) {
    let position = Position { line: statement.line, column: 1 };
    scan.file_in_bytes(reference, Place::of_span(file.span(statement.range_of(written)), Some(position)));
}

/// Returns the libraries on a `mtllib` line as they are written, without quotes. A name may hold spaces, escaped or not, so it
/// ends only at a word that ends in `.mtl`, or in the same suffix as the last.
pub(super) fn libraries(rest: &str) -> Vec<&str> {
    let last = rest.trim_end_matches('"');
    let suffixes = [".mtl", last.rfind('.').map_or(".mtl", |dot| &last[dot..])];
    let (mut names, mut start, mut end) = (Vec::new(), 0, 0);
    for word in rest.split_inclusive([' ', '\t']) {
        end += word.len();
        let bare = word.strip_suffix("\\ ").unwrap_or(word).trim_end();
        if end == rest.len() || suffixes.iter().any(|suffix| has_suffix(bare.trim_end_matches('"'), suffix)) {
            names.push(lines::unquoted(rest[start..end - word.len() + bare.len()].trim()));
            start = end;
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// Returns the name that a library on a `mtllib` line stands for.
pub(super) fn unescaped(written: &str) -> String {
    written.replace("\\ ", " ")
}

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) {
    let file = TextFile::new(bytes);
    for statement in lines::statements(file.text()).filter(|statement| statement.keyword() == "mtllib") {
        for written in libraries(statement.rest()) {
            note(
                scan,
                common::loose_reference(&unescaped(written), Role::MaterialLibrary),
                written,
                &statement,
                &file,
            );
        }
    }
}

/// Writes libraries' names. Spaces are escaped only where the old name's were, since many loaders don't know that form.
pub(crate) fn encode_names(bytes: &[u8], names: &[(Range<usize>, &str)]) -> Result<Vec<Splice>, Problem> {
    let file = TextFile::new(bytes);
    let splices = names.iter().map(|(span, name)| {
        let space = if file.text_at(span.clone()).contains("\\ ") { "\\ " } else { " " };
        file.splice(span.clone(), &name.replace(' ', space))
    });
    splices.collect()
}
