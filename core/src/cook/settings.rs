//! What a cook is asked for.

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

/// How to cook.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub(crate) target: Target,
    pub(crate) textures: Option<TextureCodec>,
    pub(crate) max_texture_size: Option<u32>,
    pub(crate) clips: Option<Vec<String>>,
    pub(crate) simplify: Option<f32>,
    pub(crate) keep_hidden: bool,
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
        }
    }
}
