//! FBX, through ufbx.

mod animations;
mod load;
mod materials;
mod meshes;
mod provider;
mod read;

pub(super) use provider::scan;
pub(super) use read::read;
