//! One editable glTF [`Document`]. Readers produce it, [`passes`] transform it, and writers consume it.
//!
//! | File | Job |
//! |---|---|
//! | `document`, `buffer`, `image` | The document: its JSON, and the bytes that the JSON describes. |
//! | `json` | That JSON. It is copied on write, so whatever is not edited keeps its exact text. |
//! | `list`, `links`, `extensions` | Where glTF and its extensions hold indices. All renumbering follows that one table. |
//! | `validate`, `hierarchy` | What must hold before a document is transformed or written. |
//! | `accessor` | Numbers from and to buffers. |
//! | `material`, `light`, `camera`, `animation` | Making valid items from plain values. |
//! | `serialize`, `container` | GLB, and `.gltf` with a `.bin`. |
//! | `template`, `text` | The fast path for items that are made by the thousand. |
//!
//! Placing a model in a world moves its indices, so not every extension can go along. `extensions` has the
//! lists.
//!
//! | Extension | Placed in a world |
//! |---|---|
//! | One whose indices we know | Kept and renumbered. Material variants merge by name. |
//! | `EXT_structural_metadata` | Schemas merge. If two use one name differently, the later is left out. |
//! | `EXT_lights_image_based` | The first model's lights the scene. |
//! | One that describes the model's own file | Left behind. |
//! | One with fixed indices | Left out and named. If the model requires it, the model is not placed. |
//!
//! An unknown extension is kept if it holds no whole number small enough to be an index, or is a
//! `*_materials_*` with nothing in the root. Otherwise it counts as having fixed indices.

pub(crate) mod accessor;
pub(crate) mod animation;
mod buffer;
pub(crate) mod camera;
pub(crate) mod container;
mod document;
pub(crate) mod extensions;
pub(crate) mod hierarchy;
mod image;
mod json;
pub(crate) mod light;
pub(crate) mod links;
mod list;
pub(crate) mod material;
pub(crate) mod passes;
pub(crate) mod serialize;
pub(crate) mod template;
pub(crate) mod text;
pub(crate) mod validate;

pub(crate) use self::image::Image;
pub(crate) use buffer::Buffer;
pub(crate) use document::{Document, GENERATOR};
pub(crate) use json::{JsonBuf, JsonRef, object};
pub(crate) use list::{List, PerList};
