//! The importers that a plan's rules can name.
//!
//! With no target, `texture` keeps the source's pixels as the largest level, with the same bytes on every host.
//!
//! | The project uses it as | Format | Smaller levels |
//! |---|---|---|
//! | `baseColor`, `emissive`, or anything else | `R8G8B8A8_SRGB` | Averaged as light, weighted by alpha. |
//! | `normal` | `R8G8B8A8_UNORM` | Averaged, then normalised. |
//! | `metallicRoughness` | `R8G8B8A8_UNORM` | Each channel averaged alone. |
//! | `occlusion`, a terrain's `heightmap` or `mask` | The same, or `R8_UNORM` if it is grey | The same. |
//!
//! A PNG of 16 bits keeps them, as `R16G16B16A16_UNORM` or `R16_UNORM`. Its colours are stored as linear
//! light, as there is no such sRGB format. An image that is used both as a colour and as numbers gets a
//! warning. Importing takes 12 bytes for each pixel, or 24 at 16 bits, and that counts against
//! `decodedBytes`.
//!
//! With `compress`, each level is one zstd frame, which makes the smallest package. With it off, the levels
//! are plain, and the package compresses the file like any other. By default a texture gets frames only if
//! they make it ten times smaller, or for `desktop` if they save an eighth. For `desktop` the `vk_format` is
//! 139 (BC4), 141 (BC5), or 145 or 146 (BC7).

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::importer::check_options;
use super::{Importer, ModelImporter, TextureImporter};
use crate::document::{Read, Text, view};
use crate::json::Value;
use crate::problem::Problem;

view! {
    /// A rule for the importer `scene`.
    struct SceneRule, unknown Refuse {
        /// Always `scene`.
        importer "importer": Text<'a>,
    }
}

/// An importer. A target tells ours how to cook, and means nothing to any other.
#[derive(Clone)]
pub(super) enum Method {
    Texture,
    Model,
    /// A world or a prefab to one cooked GLB.
    Scene,
    Custom(Arc<dyn Importer>),
}

impl Method {
    pub fn name(&self) -> &str {
        match self {
            Self::Texture => TextureImporter.name(),
            Self::Model => ModelImporter.name(),
            Self::Scene => "scene",
            Self::Custom(importer) => importer.name(),
        }
    }

    pub fn check(&self, options: Value<'_>) -> Vec<Problem> {
        match self {
            Self::Texture => TextureImporter.check(options),
            Self::Model => ModelImporter.check(options),
            Self::Scene => check_options(options, &SceneRule::SHAPE),
            Self::Custom(importer) => importer.check(options),
        }
    }

    pub fn embeds_sidecars(&self) -> bool {
        match self {
            Self::Texture => false,
            Self::Model | Self::Scene => true,
            Self::Custom(importer) => importer.embeds_sidecars(),
        }
    }
}

/// The importers that rules can name. The default holds `texture`, `model` and `scene`.
#[derive(Clone)]
pub struct Importers(pub(super) BTreeMap<String, Method>);

impl Default for Importers {
    fn default() -> Self {
        Self(
            [Method::Texture, Method::Model, Method::Scene]
                .map(|method| (method.name().into(), method))
                .into(),
        )
    }
}

impl Importers {
    /// Adds an importer. It replaces any of the same name.
    #[must_use]
    pub fn with<T: Importer + 'static>(mut self, importer: T) -> Self {
        let method = match TypeId::of::<T>() {
            id if id == TypeId::of::<TextureImporter>() => Method::Texture,
            id if id == TypeId::of::<ModelImporter>() => Method::Model,
            _ => Method::Custom(Arc::new(importer)),
        };
        self.0.insert(method.name().into(), method);
        self
    }
}

impl std::fmt::Debug for Importers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.0.keys()).finish()
    }
}
