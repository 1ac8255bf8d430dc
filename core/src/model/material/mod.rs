//! Materials of formats that are older than glTF.
//!
//! A reader says what the file means in a [`SourceMaterial`], and a [`Converter`] makes glTF of that.
//!
//! | File | Job |
//! |---|---|
//! | `source` | The description. |
//! | `converter` | A model's materials, and the variants that its primitives need. |
//! | `conversion`, `extensions` | Which glTF value, texture and extension each part of one becomes. |
//! | `textures` | Adding each image, sampler and texture once. |
//! | `packing` | Putting the channels of several maps into one image. |
//! | `inspect` | What an image's pixels say about its use. |
//! | `height` | Normals from heights, and adding those to a normal map. |

mod conversion;
mod converter;
mod extensions;
mod height;
mod inspect;
mod packing;
mod source;
mod textures;

pub(super) use converter::Converter;
pub(crate) use packing::flip_v;
#[cfg(feature = "fbx")]
pub(super) use source::Volume;
pub(super) use source::{Bump, Channel, Input, Map, Placement, SourceMaterial};
