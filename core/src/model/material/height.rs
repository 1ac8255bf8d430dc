//! Normals from heights, and adding those to a normal map.

use glam::{Vec2, Vec3};
use image::{GrayImage, Rgb, RgbImage};

/// How far white is above black, as a part of the image's longer side. Neither MTL nor FBX defines it.
const DEPTH: f32 = 0.01;
/// The least that this is in pixels, so that a small image still has bumps.
const LEAST_DEPTH: f32 = 2.0;

/// Returns a normal map in glTF's tangent space: X to the right and Y to the top of the image.
pub(super) fn normals(heights: &GrayImage, clamp: [bool; 2]) -> RgbImage {
    let (width, height) = heights.dimensions();
    let depth = (width.max(height) as f32 * DEPTH).max(LEAST_DEPTH) / 255.0;
    let neighbours = |at: u32, length: u32, is_clamped: bool| {
        if is_clamped {
            [at.saturating_sub(1), (at + 1).min(length - 1)]
        } else {
            [at.checked_sub(1).unwrap_or(length - 1), (at + 1) % length]
        }
    };
    let at = |x, y| f32::from(heights.get_pixel(x, y)[0]) * depth;
    RgbImage::from_fn(width, height, |x, y| {
        let ([left, right], [above, below]) =
            (neighbours(x, width, clamp[0]), neighbours(y, height, clamp[1]));
        encode(Vec3::new(at(left, y) - at(right, y), at(x, below) - at(x, above), 2.0))
    })
}

fn encode(normal: Vec3) -> Rgb<u8> {
    Rgb(normal.normalize_or(Vec3::Z).to_array().map(|part| (part * 127.5 + 128.0) as u8))
}

/// Returns the normals of a surface that has the slopes of two, given the three channels of each and its strength.
pub(super) fn sum(layers: &[([GrayImage; 3], f32); 2]) -> RgbImage {
    let (width, height) = layers[0].0[0].dimensions();
    RgbImage::from_fn(width, height, |x, y| {
        let slope = |(channels, strength): &([GrayImage; 3], f32)| {
            let [right, up, out] =
                channels.each_ref().map(|channel| (f32::from(channel.get_pixel(x, y)[0]) - 128.0) / 127.0);
            Vec2::new(right, up) * *strength / out.max(0.01)
        };
        encode(layers.iter().map(slope).sum::<Vec2>().extend(1.0))
    })
}
