//! glTF and GLB files: what they name, and reading them into a [`Document`](crate::gltf::Document).

mod glossy;
mod provider;
mod read;
mod shear;

pub(super) use provider::{encode_names, scan};
pub(super) use read::read;
