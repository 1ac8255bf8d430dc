//! Where a glTF's textures lie, and what an OBJ's one set of coordinates and an MTL's options can say of that.

use glam::{DAffine2, DVec2};

use crate::gltf::{Document, JsonRef, List};
use crate::model::material::flip_v;

/// An image is padded to stand for clamping over at most this many of its own lengths.
const MAX_TILES: f64 = 8.0;

/// The coordinates that a texture is read at: one of the mesh's sets, transformed.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Coordinates {
    pub set: usize,
    pub transform: DAffine2,
}

impl Coordinates {
    /// `info` is a material's reference to a texture.
    pub fn of(info: JsonRef<'_>) -> Self {
        let values = info.extension("KHR_texture_transform").unwrap_or(JsonRef::ABSENT);
        let pair = |key, otherwise| DVec2::from_array(values.floats(key).unwrap_or([otherwise; 2]));
        let (sin, cos) = libm::sincos(values.number("rotation").unwrap_or(0.0));
        let scale = pair("scale", 1.0);
        let (across, down) = (DVec2::new(cos, -sin) * scale.x, DVec2::new(sin, cos) * scale.y);
        Self {
            set: values.index("texCoord").or(info.index("texCoord")).unwrap_or(0),
            transform: DAffine2::from_cols(across, down, pair("offset", 0.0)),
        }
    }

    /// Returns what leads from the coordinates that are `written` to these, if an offset and a scale can.
    pub fn relative_to(self, written: Self) -> Option<DAffine2> {
        if self == written {
            return Some(DAffine2::IDENTITY);
        }
        let relative = self.transform * written.transform.inverse();
        let is_upright = relative.x_axis.y.abs().max(relative.y_axis.x.abs()) < 1e-6;
        (self.set == written.set && relative.is_finite() && is_upright).then_some(relative)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Wrap {
    Repeat,
    Mirror,
    Clamp,
}

/// The stretch of a texture, along one axis and in lengths of its image, that a new image shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tiles {
    wrap: Wrap,
    first: i32,
    pub count: u32,
}

impl Tiles {
    pub const ONE: Self = Self { wrap: Wrap::Repeat, first: 0, count: 1 };

    /// Returns the pixel of the old image, which is `length` long, that is at `at` in the new one.
    pub fn source(self, at: u32, length: u32) -> u32 {
        let (at, length) = (i64::from(at) + i64::from(self.first) * i64::from(length), i64::from(length));
        let at = if self.wrap == Wrap::Mirror { at.min(2 * length - 1 - at) } else { at };
        at.clamp(0, length - 1) as u32
    }
}

/// How an MTL shows a texture as glTF does. It can only repeat an image, or clamp it both ways, so any other wrapping
/// goes into the image.
pub(super) struct Layout {
    pub tiles: [Tiles; 2],
    /// Whether it wraps as it should wherever the mesh reads it.
    pub is_exact: bool,
    is_clamped: bool,
    transform: DAffine2,
}

impl Layout {
    /// `transform` leads from the written coordinates, whose least and greatest are `bounds`, to those of `info`.
    pub fn new(gltf: &Document, info: JsonRef<'_>, transform: DAffine2, bounds: [DVec2; 2]) -> Self {
        let texture = info.index("index").and_then(|at| gltf.item(List::Textures, at));
        let sampler = texture.and_then(|texture| gltf.item(List::Samplers, texture.index("sampler")?));
        let wraps = ["wrapS", "wrapT"].map(|key| match sampler.and_then(|sampler| sampler.index(key)) {
            Some(33071) => Wrap::Clamp,
            Some(33648) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let [one, other] = bounds.map(|corner| transform.transform_point2(corner));
        let (first, last) = ((one.min(other) + 1e-4).floor(), (one.max(other) - 1e-4).ceil());
        let is_inside = [0, 1].map(|axis| first[axis] >= 0.0 && last[axis] <= 1.0);
        let is_clamped =
            wraps.contains(&Wrap::Clamp) && (0..2).all(|axis| wraps[axis] == Wrap::Clamp || is_inside[axis]);
        let tiles = [0, 1].map(|axis| match (wraps[axis], (last[axis] - first[axis]).max(1.0)) {
            _ if is_clamped || is_inside[axis] => Some(Tiles::ONE),
            (Wrap::Repeat, _) => Some(Tiles::ONE),
            (wrap @ Wrap::Mirror, _) => Some(Tiles { wrap, first: 0, count: 2 }),
            (wrap @ Wrap::Clamp, count) => {
                (count <= MAX_TILES).then_some(Tiles { wrap, first: first[axis] as i32, count: count as u32 })
            }
        });
        let is_exact = tiles.iter().all(Option::is_some);
        Self { tiles: tiles.map(|tiles| tiles.unwrap_or(Tiles::ONE)), is_exact, is_clamped, transform }
    }

    /// Returns the options of the map's statement, each with a space after it.
    pub fn options(&self) -> String {
        let first = DVec2::from_array(self.tiles.map(|tiles| f64::from(tiles.first)));
        let count = DVec2::from_array(self.tiles.map(|tiles| f64::from(tiles.count)));
        let into_image = DAffine2::from_scale(count.recip()) * DAffine2::from_translation(-first);
        let transform = flip_v(into_image * self.transform);
        let (offset, scale) = (transform.translation, DVec2::new(transform.x_axis.x, transform.y_axis.y));
        let mut options = String::from(if self.is_clamped { "-clamp on " } else { "" });
        for (option, values, otherwise) in [("-o", offset, 0.0), ("-s", scale, 1.0)] {
            if !values.abs_diff_eq(DVec2::splat(otherwise), 1e-7) {
                options += &format!("{option} {} {} {otherwise} ", values.x as f32, values.y as f32);
            }
        }
        options
    }
}
