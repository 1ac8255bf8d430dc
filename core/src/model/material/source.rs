//! A material as an MTL or an FBX means it.

use bytes::Bytes;
use glam::{DAffine2, DVec3};

use crate::gltf::JsonBuf;

/// Which number of a pixel a map of one value is read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
    /// For opacity: the alpha, times the greater of the map's `levels`, or the luminance of an image that has no use for alpha.
    AlphaOrLuminance,
}

/// How a map lies on a mesh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Placement {
    /// A mesh that lacks this set uses its first.
    pub uv_set: usize,
    /// From the mesh's coordinates to the image's, both with V up, as OBJ and FBX have them.
    pub transform: DAffine2,
    /// Whether the image's edge goes on along U and along V. Otherwise the image repeats.
    pub clamp: [bool; 2],
}

/// An image, and how it is read.
#[derive(Clone)]
pub(crate) struct Map {
    /// The file's name as the model has it.
    pub name: String,
    /// The file. Clones of one `Bytes` are known to be one image without being compared.
    pub bytes: Bytes,
    pub placement: Placement,
    /// Maps of colours and of normals ignore it.
    pub channel: Channel,
    /// What black and white stand for. `[0, f]` is a factor, and `[1, 0]` makes roughness of gloss, or opacity of transparency.
    pub levels: [f64; 2],
    /// A linear colour that a map of colours is multiplied by.
    pub tint: [f64; 3],
}

impl Map {
    pub fn new(name: &str, bytes: Bytes) -> Self {
        let (placement, channel) = (Placement::default(), Channel::Luminance);
        Self { name: name.into(), bytes, placement, channel, levels: [0.0, 1.0], tint: [1.0; 3] }
    }
}

/// A value, or a map that takes its place.
///
/// The two are never multiplied: beside a map, the value is only what shows if the map can't be used. A factor that
/// does apply to the map goes into its `levels` or `tint`.
#[derive(Clone, Default)]
pub(crate) struct Input<T> {
    pub value: T,
    pub map: Option<Map>,
}

impl<T> From<T> for Input<T> {
    fn from(value: T) -> Self {
        Self { value, map: None }
    }
}

impl Input<[f64; 3]> {
    /// Multiplies the colour, whether that is the value or the map.
    #[cfg_attr(not(feature = "fbx"), allow(dead_code))]
    pub fn tint(&mut self, tint: DVec3) {
        let map_tint = self.map.as_mut().map(|map| &mut map.tint);
        for color in map_tint.into_iter().chain([&mut self.value]) {
            *color = (DVec3::from(*color) * tint).into();
        }
    }
}

/// A map of normals or of heights. Programs put either kind in either slot, so the pixels decide which it is.
#[derive(Clone)]
pub(crate) struct Bump {
    pub map: Map,
    pub strength: f64,
    /// Whether the file calls it a normal map. Then it is one, unless it is grey.
    pub is_named_normal: bool,
}

impl Bump {
    pub(super) fn finite_strength(&self) -> f64 {
        if (self.strength as f32).is_finite() { self.strength } else { 1.0 }
    }
}

/// What is inside a solid that light passes through.
#[derive(Clone)]
pub(crate) struct Volume {
    /// In the mesh's units.
    pub thickness: f64,
    /// Multiplies the thickness.
    pub thickness_map: Option<Map>,
    /// How many metres white light goes until it has `color`.
    pub distance: f64,
    pub color: [f64; 3],
    /// 20 divided by the Abbe number, or 0.
    pub dispersion: f64,
}

/// Colours are linear. The default is white, rough, opaque and no metal, and adds no extension.
#[derive(Clone)]
pub(crate) struct SourceMaterial {
    pub name: String,
    pub base_color: Input<[f64; 3]>,
    /// With no map here, the colour map's alpha counts if it is a cut-out, or if the value is below 1.
    pub opacity: Input<f64>,
    pub metallic: Input<f64>,
    pub roughness: Input<f64>,
    pub emission: Input<[f64; 3]>,
    /// Multiplies the emission, whether that is a value or a map.
    pub emission_strength: f64,
    pub normal: Option<Bump>,
    /// It is added to `normal` if one of them has heights and the other normals.
    pub second_bump: Option<Bump>,
    pub occlusion: Option<Map>,
    /// 1 is the reflection that the index of refraction gives.
    pub specular: Input<f64>,
    pub specular_color: Input<[f64; 3]>,
    pub ior: f64,
    pub transmission: Input<f64>,
    pub volume: Option<Volume>,
    pub clearcoat: Input<f64>,
    pub clearcoat_roughness: Input<f64>,
    pub clearcoat_normal: Option<Bump>,
    pub sheen_color: Input<[f64; 3]>,
    pub sheen_roughness: Input<f64>,
    pub anisotropy: Input<f64>,
    /// In radians.
    pub anisotropy_rotation: f64,
    /// Further extensions, which have values but no textures, as they are to be written.
    pub extensions: Vec<(&'static str, JsonBuf)>,
    /// Unless the file says, a surface that can be seen through has two sides, as a leaf or a pane needs.
    pub double_sided: Option<bool>,
    pub unlit: bool,
    /// What the file's material has that this can't say.
    pub losses: Vec<&'static str>,
}

impl SourceMaterial {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.into(),
            base_color: [1.0; 3].into(),
            opacity: 1.0.into(),
            metallic: 0.0.into(),
            roughness: 1.0.into(),
            emission: Input::default(),
            emission_strength: 1.0,
            normal: None,
            second_bump: None,
            occlusion: None,
            specular: 1.0.into(),
            specular_color: [1.0; 3].into(),
            ior: 1.5,
            transmission: Input::default(),
            volume: None,
            clearcoat: Input::default(),
            clearcoat_roughness: Input::default(),
            clearcoat_normal: None,
            sheen_color: Input::default(),
            sheen_roughness: Input::default(),
            anisotropy: Input::default(),
            anisotropy_rotation: 0.0,
            extensions: Vec::new(),
            double_sided: None,
            unlit: false,
            losses: Vec::new(),
        }
    }

    pub fn is_anisotropic(&self) -> bool {
        !self.unlit && (self.anisotropy.value > 0.0 || self.anisotropy.map.is_some())
    }
}
