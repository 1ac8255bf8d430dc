//! 3D Studio's models. A chunk is a 16-bit id, a length that counts its header too, and the payload.

use super::{Cursor, damaged, note};
use crate::json::Place;
use crate::problem::Problem;
use crate::reference::{Role, Scan};

const HEADER: usize = 6;
const MAIN: u16 = 0x4D4D;
const VERSION: u16 = 0x0002;
const EDITOR: u16 = 0x3D3D;
const BACKGROUND: u16 = 0x1100;
const MATERIAL: u16 = 0xAFFF;
const MAP_NAME: u16 = 0xA300;

/// Text and TIFF can start with the main chunk's two bytes too, so the first chunk inside it must fit as well.
pub(crate) fn is_3ds(bytes: &[u8]) -> bool {
    let mut head = Cursor(bytes);
    matches!((head.u16(), head.size(), head.u16()), (Some(MAIN), _, Some(VERSION | EDITOR)))
}

/// Whether a material's chunk is one of its maps or masks.
fn is_map(id: u16) -> bool {
    matches!(id, 0xA200 | 0xA204 | 0xA210 | 0xA220 | 0xA230 | 0xA33A..=0xA34C)
}

fn chunk<'a>(from: &mut Cursor<'a>) -> Option<(u16, &'a [u8])> {
    let (id, length) = (from.u16()?, from.size()?);
    Some((id, from.take(length.checked_sub(HEADER)?)?))
}

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) -> Result<(), Problem> {
    if Cursor(bytes).u16() != Some(MAIN) {
        return Err(damaged("3DS", "it does not start with a main chunk"));
    }
    let main =
        chunk(&mut Cursor(bytes)).ok_or_else(|| damaged("3DS", "it is shorter than its header says"))?;
    descend(main, scan).ok_or_else(|| damaged("3DS", "a chunk does not fit inside the one that holds it"))
}

/// Each step leads further along one way down, so it recurses at most three deep.
fn descend((parent, payload): (u16, &[u8]), scan: &mut Scan<'_>) -> Option<()> {
    let mut rest = Cursor(payload);
    // Some exporters pad with zeros.
    while rest.0.len() >= HEADER && rest.0[..HEADER] != [0; HEADER] {
        let (id, payload) = chunk(&mut rest)?;
        let name = || Cursor(payload).until(0).unwrap_or(payload);
        match (parent, id) {
            (MAIN, EDITOR) | (EDITOR, MATERIAL) => descend((id, payload), scan)?,
            (MATERIAL, _) if is_map(id) => descend((id, payload), scan)?,
            // The backdrop of the artist's renders, which no game needs.
            (EDITOR, BACKGROUND) => note(scan, name(), Role::Optional, Place::default()),
            (_, MAP_NAME) if is_map(parent) => note(scan, name(), Role::File, Place::default()),
            _ => {}
        }
    }
    Some(())
}
