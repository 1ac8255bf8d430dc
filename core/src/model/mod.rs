//! Model formats: what they name, and what they hold.
//!
//! Whatever its format, a model is [`read()`] into one form, a [`Model`], which holds a glTF document.

pub(crate) mod builder;
pub(crate) mod color;
mod common;
#[cfg(feature = "fbx")]
mod fbx;
mod format;
mod gltf;
mod legacy;
mod loaded;
pub(crate) mod material;
pub(crate) mod media;
mod obj;
pub(crate) mod pixels;
pub(crate) mod pose;
mod read;
mod unparsed;

use std::sync::Arc;

pub(crate) use format::{ModelFormat, ModelProvider};
pub(crate) use loaded::{Model, Sidecars, not_carried, or_in_file};
pub use pose::Pose;
pub(crate) use read::read;
pub(crate) use unparsed::undeclared_sidecars;

use crate::reference::{Provider, Role, Subject};

/// A provider for every model format that Scenekeep knows by its suffix.
pub(crate) fn providers() -> Vec<Arc<dyn Provider>> {
    let by_suffix = |suffix: &str, default_format| -> Arc<dyn Provider> {
        Arc::new(ModelProvider { subject: Subject::Suffix(suffix.into()), default_format })
    };
    vec![
        Arc::new(unparsed::Unscannable),
        Arc::new(unparsed::SelfContained),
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
        Role::GeometryCache => Some(&legacy::maya_cache::MayaCacheProvider),
        _ => None,
    }
}
