//! A project as a graph: which file names which, and what is wrong across them.
//!
//! A [`Graph`] holds the closure of some roots. It is persistent: a clone shares everything, and a change copies
//! only what it touches. Checking, editing and exporting all read this one graph.

mod checks;
mod closure;
mod cycles;
mod finder;
mod load;
mod marker;
mod moving;
mod node;
mod portability;
mod query;
mod report;
mod resolve;
mod respell;
mod root;
mod suggest;
mod update;
mod walk;

pub(crate) use finder::Finder;
pub(crate) use load::{Want, read_whole};
pub(crate) use moving::Places;
pub use node::Content;
pub(crate) use node::{Body, Link, Node};
pub(crate) use portability::name_problems;
pub use query::{Address, Graph};
pub(crate) use resolve::Question;
pub use root::{MANIFEST_NAME, Options, Purpose, Root, STATE_FOLDER};
pub(crate) use update::Update;
pub(crate) use walk::Wanted;
