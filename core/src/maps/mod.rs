//! The files of the map editors Tiled and LDtk, and what they name.

use std::sync::Arc;

use crate::reference::Provider;

/// A provider for each of these formats.
pub(crate) fn providers() -> Vec<Arc<dyn Provider>> {
    Vec::new()
}
