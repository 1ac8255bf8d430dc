//! A scene as a glTF document. Each of its nodes is the glTF node of the same index, and models hang below them.
//!
//! `entities` walks the scene. Each model that it meets is `prepared` once and placed by its `instancer`, which copies
//! what a `placement` needs into the `builder`.

mod builder;
mod entities;
mod game_data;
mod instancer;
mod materials;
mod nodes;
mod placement;
mod prepared;

pub(super) use entities::{Uncarried, build_document};
pub(super) use game_data::GameData;
