//! Our kinds of document and the project descriptor, as typed views of the tree.
//!
//! Each view is declared once. The declaration yields its accessors, its validation, the references that it holds
//! and its JSON Schema, so the four can't drift apart. An accessor returns `None` for a field that is absent, `null`
//! or of the wrong type; validation reports the last.

mod components;
mod descriptor;
mod file;
mod header;
mod hierarchy;
mod kind;
mod kinds;
mod read;
mod schema;
mod shape;
mod validate;
mod vge;
mod view;

#[cfg(test)]
mod tests;

pub use components::*;
pub use descriptor::{Asset, DESCRIPTOR_NAME, Descriptor, ProviderEntry};
pub(crate) use descriptor::{DescriptorProvider, VGE_SUFFIX, is_descriptor_name, is_vge_name, not_binary};
pub use file::Document;
pub(crate) use header::check_version;
pub use header::{Header, ResourceEntry};
pub use kind::Kind;
pub use kinds::*;
pub use read::{Color, Extent, List, Map, Read, Text};
pub(crate) use schema::json_schema;
pub use schema::schemas;
pub(crate) use shape::{Field, Record, Shape, Unknown};
pub(crate) use validate::{Walk, malformed, problems_in};
pub(crate) use vge::{VGE_LEVEL_SUFFIX, VgeLevel};
pub(crate) use view::{choice, view};
