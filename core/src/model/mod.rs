//! Model formats: what they name, and what they hold.
//!
//! Whatever its format, a model is read into one form, a [`Model`]: glTF's JSON in our own tree, with its bytes
//! beside it. Other people's JSON is never put through typed structures, which would round numbers and drop fields.

pub(crate) mod builder;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
pub(crate) mod gltf;
mod loose;
mod obj;
mod older;
mod opaque;
pub(crate) mod picture;
pub(crate) mod pixels;
pub(crate) mod pose;
mod read;
pub(crate) mod surface;
pub(crate) mod text;

use std::sync::Arc;

pub(crate) use format::{ModelFormat, ModelProvider};
pub(crate) use opaque::undeclared_sidecars;
pub use pose::Pose;
pub(crate) use read::{Model, Sidecars, damaged, not_carried};

use crate::reference::{Provider, Role, Subject};

/// A provider for every model format that Scenekeep knows by its suffix.
pub(crate) fn providers() -> Vec<Arc<dyn Provider>> {
    let by_suffix = |suffix: &str, usual| -> Arc<dyn Provider> {
        Arc::new(ModelProvider { subject: Subject::Suffix(suffix.into()), usual })
    };
    vec![
        Arc::new(opaque::Unscannable),
        Arc::new(opaque::SelfContained),
        Arc::new(obj::MtlProvider),
        by_suffix(".gltf", ModelFormat::Gltf),
        by_suffix(".glb", ModelFormat::Gltf),
        by_suffix(".obj", ModelFormat::Obj),
        by_suffix(".fbx", ModelFormat::Fbx),
        by_suffix(".b3d", ModelFormat::B3d),
        by_suffix(".x", ModelFormat::X),
        by_suffix(".3ds", ModelFormat::ThreeDs),
    ]
}

/// The provider for a file that is known only by what a model names it as.
pub(crate) fn provider_for(role: Role) -> Option<&'static dyn Provider> {
    match role {
        Role::MaterialLibrary => Some(&obj::MtlProvider),
        Role::GeometryCache => Some(&older::maya_cache::MayaCacheProvider),
        _ => None,
    }
}
