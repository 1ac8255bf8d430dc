//! What a cook is asked for.

use std::collections::BTreeMap;

use super::{pipeline, textures};
use crate::hash::Digest;
use crate::problem::{Code, Problem};
use crate::task::Key;

/// What a cook is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "CookTarget"))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Target {
    /// three.js and Babylon.js: quantised, compressed and instanced meshes, and WebP.
    Web,
    /// An engine that reads packages: meshes as for `plain`, and block-compressed KTX2.
    Desktop,
    /// Any glTF loader. It adds no required extension.
    Plain,
}

/// A texture encoding, in place of the target's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TextureCodec {
    /// Basis Universal, as KHR_texture_basisu.
    Basis,
    /// Each image stays as it is.
    Keep,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[Self::Web, Self::Desktop, Self::Plain];

    /// Its name in a plan, in the protocol and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Web => "web",
            Self::Desktop => "desktop",
            Self::Plain => "plain",
        }
    }
}

impl TextureCodec {
    /// Every codec.
    pub const ALL: &[Self] = &[Self::Basis, Self::Keep];

    /// Its name in a plan, in the protocol and on the command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Basis => "basis",
            Self::Keep => "keep",
        }
    }
}

/// How to cook.
///
/// ```
/// use scenekeep_core::cook::{Settings, Target};
///
/// let settings = Settings::new(Target::Web).max_texture_size(1024).clips(["Walk", "Idle"]);
/// assert!(settings.check().is_ok());
/// ```
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Settings {
    pub(crate) target: Target,
    pub(crate) textures: Option<TextureCodec>,
    pub(crate) max_texture_size: Option<u32>,
    /// Sorted, and each once.
    pub(crate) clips: Option<Vec<String>>,
    pub(crate) simplify: Option<f32>,
    pub(crate) keep_hidden: bool,
    /// The settings of the images that have their own, by the digests of their bytes.
    pub(crate) images: BTreeMap<Digest, Settings>,
}

impl Settings {
    /// Cooks for `target`, and keeps every clip, triangle and texel.
    pub fn new(target: Target) -> Self {
        Self {
            target,
            textures: None,
            max_texture_size: None,
            clips: None,
            simplify: None,
            keep_hidden: false,
            images: BTreeMap::new(),
        }
    }

    /// Encodes images with `codec`, in place of the target's own.
    #[must_use]
    pub fn textures(mut self, codec: impl Into<Option<TextureCodec>>) -> Self {
        self.textures = codec.into();
        self
    }

    /// Scales down each image that has a side of more than `pixels`.
    #[must_use]
    pub fn max_texture_size(mut self, pixels: impl Into<Option<u32>>) -> Self {
        self.max_texture_size = pixels.into();
        self
    }

    /// Keeps only the animation clips of these names.
    #[must_use]
    pub fn clips(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: std::collections::BTreeSet<String> = names.into_iter().map(Into::into).collect();
        self.clips = Some(names.into_iter().collect());
        self
    }

    /// Removes triangles while a mesh's surface moves by at most `error`, which is a fraction of its extent.
    #[must_use]
    pub fn simplify(mut self, error: impl Into<Option<f32>>) -> Self {
        self.simplify = error.into();
        self
    }

    /// Keeps the meshes and lights of what is hidden, under KHR_node_visibility.
    #[must_use]
    pub fn keep_hidden(mut self, keep_hidden: bool) -> Self {
        self.keep_hidden = keep_hidden;
        self
    }

    /// Adds them to a cache key, with whatever else in this build decides the cooked bytes.
    pub(crate) fn key(&self, key: Key) -> Key {
        let options = serde_json::to_vec(self).expect("the settings are plain values");
        let encoders =
            [cfg!(feature = "jpeg"), cfg!(feature = "webp"), cfg!(feature = "basis")].map(u8::from);
        let key = key
            .with(options)
            .with(pipeline::VERSION.to_le_bytes())
            .with(textures::VERSION.to_le_bytes())
            .with(encoders);
        // Its bytes vary with the platform.
        let has_basis =
            self.images.values().chain([self]).any(|own| own.textures == Some(TextureCodec::Basis));
        if has_basis { key.with(std::env::consts::ARCH).with(std::env::consts::OS) } else { key }
    }

    /// Fails if a number is out of its range. A cook starts with this.
    pub fn check(&self) -> Result<(), Problem> {
        if self.max_texture_size == Some(0) {
            let hint = "Give a number of pixels, such as 1024.";
            return Err(Problem::error(Code::Unsupported, "the largest texture size is 0", hint));
        }
        if let Some(error) = self.simplify.filter(|error| !(0.0..=1.0).contains(error)) {
            let message = format!("the error bound for simplifying is {error}, which is not from 0 to 1");
            let hint = "Give a fraction of a mesh's extent, such as 0.01.";
            return Err(Problem::error(Code::Unsupported, message, hint));
        }
        Ok(())
    }
}
