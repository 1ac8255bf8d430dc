//! Wavefront OBJ, and its material libraries.

mod faces;
mod lines;
mod mtl;
mod polygon;

pub(super) use faces::read;
pub(super) use mtl::MtlProvider;

use super::loose;
use crate::json::Place;
use crate::path::has_suffix;
use crate::problem::Position;
use crate::reference::{Reference, Role, Scan};

/// Whether the first statements are ones that an OBJ starts with. The format has no mark of its own.
pub(super) fn is_obj(bytes: &[u8]) -> bool {
    let text = lines::decode(&bytes[..bytes.len().min(1 << 20)]);
    let is_vertex = |rest: &str| rest.split_whitespace().next().and_then(lines::number).is_some();
    lines::statements(&text).take(64).any(|it| match it.keyword() {
        "v" | "vn" | "vt" => is_vertex(it.rest()),
        keyword => keyword == "mtllib",
    })
}

fn note(scan: &mut Scan<'_>, reference: Reference, line: u32) {
    scan.file_in_bytes(reference, Place { position: Some(Position { line, column: 1 }), ..Place::default() });
}

/// The libraries on a `mtllib` line. A name may hold spaces, escaped or not, so it ends only at a word that ends in `.mtl`,
/// or in the same suffix as the last.
fn libraries(rest: &str) -> Vec<String> {
    let last = rest.trim_end_matches('"');
    let suffixes = [".mtl", last.rfind('.').map_or(".mtl", |dot| &last[dot..])];
    let mut names = vec![String::new()];
    for word in rest.replace("\\ ", " ").split_inclusive([' ', '\t']) {
        names.last_mut().into_iter().for_each(|name| name.push_str(word));
        names.extend(
            suffixes.iter().any(|it| has_suffix(word.trim_end().trim_end_matches('"'), it)).then(String::new),
        );
    }
    names.iter().map(|name| lines::unquoted(name.trim()).to_owned()).filter(|name| !name.is_empty()).collect()
}

pub(super) fn scan(bytes: &[u8], scan: &mut Scan<'_>) {
    for statement in lines::statements(&lines::decode(bytes)).filter(|it| it.keyword() == "mtllib") {
        for name in libraries(statement.rest()) {
            note(scan, loose::reference(&name, Role::MaterialLibrary), statement.line);
        }
    }
}
