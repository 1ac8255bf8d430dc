//! FBX, through ufbx.
//!
//! Worlds name a model's nodes and meshes by index, so the numbering never changes. Nodes have ufbx's numbers, and meshes
//! of polygons are numbered in the order of their first nodes. Whatever else is made comes after those.

mod animations;
mod cameras;
mod extras;
mod geometry;
mod layers;
mod levels;
mod lights;
mod load;
mod losses;
mod materials;
mod meshes;
mod morphs;
mod names;
mod nodes;
mod numbers;
mod properties;
mod provider;
mod read;
mod shading;
mod skins;
mod takes;
#[cfg(test)]
mod tests;
mod textures;
mod visibility;

pub(super) use provider::scan;
pub(super) use read::read;
