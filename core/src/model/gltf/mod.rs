//! glTF and GLB.

pub(crate) mod container;
mod provider;

pub(super) use provider::GltfProvider;
