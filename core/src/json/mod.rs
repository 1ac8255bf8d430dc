//! The document tree: JSON that keeps its source's bytes.
//!
//! Parsing leaves the text where it is and builds a flat tape of offsets over it. Numbers stay text, and
//! layout, key order and unknown data survive because nothing is ever converted. An edit copies only the
//! containers on the path to the change, each as a few pieces that point into the old one, so revisions share
//! everything else and writing a tree copies the untouched text as it was.
//!
//! That gives exact numbers, lines and columns, cheap undo and free snapshots. `serde_json::Value` can't: it hides repeated
//! keys, rounds numbers and loses layout.
//!
//! [`Tree`] is a whole file, [`Json`] an owned value, and [`Value`] a borrowed one.

mod budget;
mod container;
mod diagnose;
mod diff;
mod encoding;
mod entries;
mod key_index;
mod layout;
mod locate;
mod merge_patch;
mod number;
mod parse;
mod patch;
mod pieces;
mod pointer;
mod source;
mod string;
mod tree;
mod value;
mod vge;
mod word_scan;

#[cfg(test)]
pub(crate) mod tests;

pub(crate) use diagnose::{conflict_markers, is_about_lfs_pointer, is_damage, lfs_pointer};
pub use diff::diff;
pub(crate) use encoding::{decode_text, looks_like_object};
pub use locate::Place;
pub use merge_patch::merge_patch;
pub use patch::Operation;
pub(crate) use patch::Reversible;
pub use pointer::Pointer;
pub(crate) use source::is_same_key;
pub use string::quote;
pub use tree::Tree;
pub use value::{Json, Type, Value};
pub(crate) use word_scan::minify;

/// How deep JSON may nest.
pub(crate) const MAX_DEPTH: usize = 128;
