//! glTF and GLB files: what they name, and reading them into a [`Document`](crate::gltf::Document).
//!
//! Reading mends what exporters get wrong. Nodes and meshes keep their numbers.
//!
//! | In the file | In the output |
//! |---|---|
//! | A scene that lists a child, or a node twice | It lists each root once. |
//! | `-1` or `null` for an index, empty `children`, a stride of 0 | Removed. |
//! | A mesh with no primitive | No node draws it. |
//! | A sheared matrix | A node and a new child, whose product it is. |
//! | A WebP as a texture's `source` | `EXT_texture_webp`. |
//! | A KTX2 there | Kept, with a note. |

mod glossy;
mod provider;
mod read;
mod shear;

pub(super) use provider::{encode_names, scan};
pub(super) use read::read;
