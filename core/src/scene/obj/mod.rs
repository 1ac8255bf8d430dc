//! Writing OBJ: what a glTF document shows at rest, in world space.

mod faces;
mod mtl;
mod names;
mod vertices;
mod write;

pub(super) use write::write;
