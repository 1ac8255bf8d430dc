//! Transformations of a whole [`Document`](super::Document), one to a file.
//!
//! A pass is a function that is named for what it does. It takes the document, then any options, and returns a
//! [`Problem`](crate::Problem) for whatever it loses. It leaves a valid document valid, and what it does not understand
//! as it was. Passes are composed by calling one after the other:
//!
//! ```text
//! problems.extend(passes::pack_buffers(&mut document));
//! passes::embed_images(&mut document);
//! let glb = serialize::to_glb(&mut document)?;
//! ```
//!
//! `links::visit` finds the indices in use, and `Document::retain` and `redirect` renumber them, except inside an extension
//! whose `extensions::support` is not `Renumbered`. `model/gltf/read.rs` runs the passes that every glTF gets, `scene/write.rs`
//! those for a lone model, and `scene/gltf/prepared.rs` those for a placed one. Worlds name a model's meshes and nodes by
//! index, so a pass that renumbers those must run only on request.

pub(crate) mod animation;
pub(crate) mod compress;
mod decompress;
mod embed_images;
mod mend;
pub(crate) mod mesh;
mod pack_buffers;
mod remove_extensions;
mod remove_extras;
pub(crate) mod scene;

pub(crate) use decompress::{decompress, is_compressed};
pub(crate) use embed_images::embed_images;
pub(crate) use mend::mend;
pub(crate) use pack_buffers::pack_buffers;
pub(crate) use remove_extensions::remove_extensions;
pub(crate) use remove_extras::remove_extras;
