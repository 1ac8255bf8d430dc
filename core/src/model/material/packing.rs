//! Putting the channels of several maps into one image.

use glam::{DAffine2, DVec2};
use image::{GrayImage, Luma, RgbaImage};

use super::source::{Channel, Placement};

/// A map that repeats within another is given pixels for each repeat, up to this many a side.
const MAX_TILED_SIDE: f64 = 4096.0;

/// Returns one channel of `image`, with black and white moved to `levels`.
pub(super) fn plane(image: &RgbaImage, channel: Channel, [black, white]: [f64; 2]) -> GrayImage {
    let table: [u8; 256] =
        std::array::from_fn(|value| (black * 255.0 + (white - black) * value as f64).round() as u8);
    GrayImage::from_fn(image.width(), image.height(), |x, y| {
        let [red, green, blue, alpha] = image.get_pixel(x, y).0.map(usize::from);
        let value = match channel {
            Channel::Red => red,
            Channel::Green => green,
            Channel::Blue => blue,
            Channel::Alpha => alpha,
            // The weights of Rec. 709, in 256ths.
            Channel::Luminance | Channel::AlphaOrLuminance => (54 * red + 183 * green + 19 * blue + 128) >> 8,
        };
        Luma([table[value]])
    })
}

/// Returns the same transform for coordinates whose V runs the other way.
pub(crate) fn flip_v(transform: DAffine2) -> DAffine2 {
    let flip = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);
    flip * transform * flip
}

/// Returns what takes a place in the image of `frame` to the same place in that of `map`, with V down.
pub(super) fn relative(map: &Placement, frame: &Placement) -> DAffine2 {
    let transform = flip_v(map.transform * frame.transform.inverse());
    if map.transform != frame.transform && transform.is_finite() { transform } else { DAffine2::IDENTITY }
}

/// Whether `map` looks the same everywhere once it is drawn into an image that is placed as `frame`.
pub(super) fn fits(map: &Placement, frame: &Placement) -> bool {
    let steps = relative(map, frame).matrix2.to_cols_array();
    let repeats_with_frame = steps.iter().all(|step| (step - step.round()).abs() < 1e-4);
    map == frame
        || map.uv_set == frame.uv_set && [map.clamp, frame.clamp] == [[false; 2]; 2] && repeats_with_frame
}

/// Returns the size that an image needs to keep the detail of `plane`, which `transform` leads into.
pub(super) fn size_for(plane: &GrayImage, transform: DAffine2) -> [u32; 2] {
    let size = DVec2::new(plane.width().into(), plane.height().into());
    let side =
        |axis: DVec2| (axis * size).length().round().clamp(1.0, MAX_TILED_SIDE.max(size.max_element()));
    [transform.x_axis, transform.y_axis].map(|axis| side(axis) as u32)
}

/// Returns `plane` at another size and place, filtered as a renderer would.
pub(super) fn resample(plane: GrayImage, size: [u32; 2], transform: DAffine2, clamp: [bool; 2]) -> GrayImage {
    let own = [plane.width(), plane.height()];
    if own == size && transform == DAffine2::IDENTITY {
        return plane;
    }
    let wrap = |at: f64, axis: usize| {
        let (at, length) = (at as i64, i64::from(own[axis]));
        (if clamp[axis] { at.clamp(0, length - 1) } else { at.rem_euclid(length) }) as u32
    };
    let [from, to] = [own, size].map(|sides| DVec2::from_array(sides.map(f64::from)));
    GrayImage::from_fn(size[0], size[1], |x, y| {
        let place = transform.transform_point2((DVec2::new(x.into(), y.into()) + 0.5) / to) * from - 0.5;
        let (corner, part) = (place.floor(), place - place.floor());
        let at = |right: f64, down: f64| {
            f64::from(plane.get_pixel(wrap(corner.x + right, 0), wrap(corner.y + down, 1))[0])
        };
        let row = |down: f64| at(0.0, down) * (1.0 - part.x) + at(1.0, down) * part.x;
        Luma([(row(0.0) * (1.0 - part.y) + row(1.0) * part.y).round() as u8])
    })
}
