//! How a file says what it names.
//!
//! One mechanism finds references: a [`Provider`] walks a file and tells a [`Scan`] what it meets. Our own
//! kinds, a user's [`Declaration`]s and the model formats are all providers, so every command reads the same graph.
//!
//! A name in a document is located by a JSON Pointer, and one in any other file by a span of bytes. To add a text format, write
//! one provider that decodes names in [`Provider::scan_bytes`] and encodes them in [`Provider::encode_names`]. Checking, moving,
//! fixing and exporting then work on it.
//!
//! A provider reports findings: the names, ids, aliases and problems in a file. In a JSON document they have no location. Its
//! findings are the sum of its entities', so a patch rescans only the entities that it touched, and the graph does nothing if
//! the sum is unchanged. A location is worked out only to report a problem or to rewrite a name.

mod declared;
mod declared_text;
mod finding;
mod glob;
mod glob_set;
mod glob_syntax;
mod id;
mod migration;
mod name;
mod pattern;
mod provider;
mod rewrite;
mod scan;
mod text_file;
mod uid;

pub use declared::Declaration;
pub(crate) use declared::is_tiled_resource;
pub(crate) use declared_text::NameRegex;
pub(crate) use finding::{Finding, Findings, ImportMode, Scope, tally};
pub(crate) use glob::Glob;
pub(crate) use glob_set::GlobSet;
pub use id::ResourceId;
pub(crate) use migration::Migrations;
pub(crate) use name::RES;
pub use name::{Base, Reference, Role, Syntax};
pub use pattern::Pattern;
pub use provider::{Provider, Providers, Reads, Subject};
pub use rewrite::Splice;
pub(crate) use rewrite::{NameLocation, Rewrite, unwritable};
pub use scan::Scan;
pub use text_file::TextFile;
pub(crate) use uid::Uid;
