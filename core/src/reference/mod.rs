//! How a file says what it names.
//!
//! One mechanism finds references: a [`Provider`] walks a file and tells a [`Scan`] what it meets. Our own
//! kinds, a user's [`Declaration`]s and the model formats are all providers, so every command reads the same graph.

mod declared;
mod finding;
mod glob;
mod id;
mod migration;
mod name;
mod pattern;
mod provider;
mod scan;
#[cfg(any(test, target_family = "wasm"))]
mod small_matcher;

pub use declared::Declaration;
pub(crate) use finding::{Finding, Findings, Scope, tally};
pub(crate) use glob::Glob;
pub use id::ResourceId;
pub(crate) use migration::Migrations;
pub use name::{Base, Reference, Role, Syntax};
pub use pattern::Pattern;
pub use provider::{Provider, Providers, Reads, Subject};
pub use scan::Scan;
