//! Writing OBJ: what a glTF document shows at rest, in world space.

mod faces;
mod material;
mod mtl;
mod names;
mod placement;
mod textures;
mod vertices;
mod write;

pub(super) use write::write;
