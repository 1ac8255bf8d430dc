//! Blitz3D's models. A chunk is a tag, the length of its payload, and the payload.

use super::{Cursor, damaged, note};
use crate::json::Place;
use crate::problem::Problem;
use crate::reference::{Role, Scan};

pub(crate) const SIGNATURE: &[u8] = b"BB3D";
/// The flags, blend, position, scale and rotation that follow a texture's name.
const TEXTURE_FIELDS: usize = 28;

pub(crate) fn scan(bytes: &[u8], scan: &mut Scan<'_>) -> Result<(), Problem> {
    let refuse = |cause| damaged("B3D", cause);
    let mut file =
        Cursor(bytes.strip_prefix(SIGNATURE).ok_or_else(|| refuse("it does not start with `BB3D`"))?);
    let mut root = Cursor(file.counted(1).ok_or_else(|| refuse("it is shorter than its header says"))?);
    root.take(4).ok_or_else(|| refuse("it has no version"))?;
    while let Some(tag) = root.take(4) {
        let mut chunk = Cursor(root.counted(1).ok_or_else(|| refuse("it ends inside a chunk"))?);
        while tag == b"TEXS" && !chunk.0.is_empty() {
            let name = chunk.until(0).filter(|_| chunk.take(TEXTURE_FIELDS).is_some());
            let name = name.ok_or_else(|| refuse("its list of textures ends inside one"))?;
            note(scan, name, Role::File, Place::default());
        }
    }
    Ok(())
}
