//! Merges Godot's scenes, resources and settings by node, resource and property.
//!
//! 1. `file` cuts each version into sections and fields.
//! 2. `items` finds which sections are the same thing, with `pairs` and the two `match_` files, and gives each resource one id.
//! 3. `tree` decides which nodes there are and where, with `deletions` and `siblings`.
//! 4. `sections` merges the fields of each, with `values`, `tracks`, `numbered` and `node_paths`, and `outcome` puts them in order.
//! 5. If there were `disputes`, steps 3 and 4 run again with the other side winning, and `markers` shows the difference.

mod deletions;
mod disputes;
pub(crate) mod file;
mod items;
mod markers;
mod match_nodes;
mod match_resources;
pub(crate) mod node_paths;
mod numbered;
mod order;
mod outcome;
pub(crate) mod pairs;
mod sections;
mod siblings;
#[cfg(test)]
mod tests;
mod text_merge;
pub(crate) mod tracks;
mod tree;
mod values;

pub(crate) use items::DERIVED;
pub(crate) use text_merge::dialect_of;
pub(super) use text_merge::merge;
pub(crate) use values::{is_unordered, names_of};
