//! A project as a graph: which file names which, and what is wrong across them.
//!
//! A [`Graph`] holds the closure of some roots. It is persistent: a clone shares everything, and a change copies
//! only what it touches. Checking, editing and exporting all read this one graph.
//!
//! A file is loaded into a node, which holds what its provider found. The finder resolves each
//! name to a link, and the closure loads what those reach. `godot` adds what that engine knows of a
//! whole project. `checks` compares findings across files, `update`
//! changes files in a graph, and `rewrite` writes new names into one.

mod allowed;
mod checks;
mod closure;
mod cycles;
mod engine;
mod finder;
mod godot;
mod hidden;
mod link;
mod links;
mod load;
mod location;
pub(crate) mod mentions;
pub(crate) mod moving;
mod node;
mod open_root;
mod options;
mod portability;
mod query;
mod report;
mod resolve;
mod resolve_mention;
mod rewrite;
mod root;
mod rules;
mod suggest;
mod update;
mod walk;
mod wants;
mod withhold;

#[cfg(test)]
mod tests;

pub(crate) use allowed::Allowed;
pub(crate) use engine::{Engine, GODOT_PRESETS, GODOT_PROJECT};
pub(crate) use finder::Finder;
pub(crate) use godot::{GodotProject, companion_owner};
pub(crate) use link::{Link, Lookup, Stale};
use links::Links;
pub(crate) use load::{Want, read_whole};
pub(crate) use location::Location;
pub(crate) use moving::Places;
pub use node::Content;
pub(crate) use node::{Body, Node, Sniffed, same};
pub(crate) use open_root::work_tree;
pub use options::{Options, Purpose};
pub(crate) use portability::name_problems;
pub use query::{Address, Graph};
pub use root::{MANIFEST_NAME, Root, STATE_FOLDER};
pub(crate) use rules::{Rules, hashed_name};
pub(crate) use update::Update;
pub(crate) use walk::Wanted;
