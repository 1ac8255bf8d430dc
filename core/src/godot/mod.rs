//! Godot's files, and what they name.

pub(crate) mod syntax;
pub(crate) mod value;

use std::sync::Arc;

use crate::reference::Provider;

/// A provider for each of these formats.
pub(crate) fn providers() -> Vec<Arc<dyn Provider>> {
    Vec::new()
}
