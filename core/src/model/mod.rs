//! Model formats: what they name.

pub(crate) mod gltf;
mod opaque;

use std::sync::Arc;

pub(crate) use opaque::undeclared_sidecars;

use crate::reference::Provider;

/// A provider for every model format that Scenekeep knows by its suffix.
pub(crate) fn providers() -> [Arc<dyn Provider>; 3] {
    [Arc::new(opaque::Unscannable), Arc::new(opaque::SelfContained), Arc::new(gltf::GltfProvider)]
}
