//! The hills. Images span the whole terrain, with row 0 at -Z.

use std::array;

use crate::noise::{chance, ease, mix, pick, rolling};
use crate::textures::png;

/// These two must equal `size` in `hills.terrain`, or the trees of the countryside float.
const WIDTH: f32 = 280.0;
const HEIGHT: f32 = 20.0;

/// In metres. The middle is level, for the cloister to stand on.
pub fn height(x: f32, z: f32) -> f32 {
    let rise = ease((libm::hypotf(x, z) - 22.0) / 120.0);
    let hills = 0.8 * rolling(21, x / 36.0, z / 36.0) + 0.2 * rolling(22, x / 15.0, z / 15.0);
    HEIGHT * rise * mix(0.1, 1.0, hills)
}

pub fn heightmap() -> Vec<u8> {
    map(65, |x, z| [(255.0 * height(x, z) / HEIGHT).round() as u8])
}

/// The mask of the rocky layer.
pub fn summits() -> Vec<u8> {
    map(33, |x, z| [(255.0 * ease((height(x, z) / HEIGHT - 0.7) / 0.2)) as u8])
}

/// A patchwork of crops, which pales with distance since glTF has no haze.
pub fn fields() -> Vec<u8> {
    const MEADOW: [f32; 3] = [128.0, 148.0, 66.0];
    const CROPS: [[f32; 3]; 5] =
        [MEADOW, [98.0, 130.0, 60.0], [200.0, 176.0, 88.0], [160.0, 164.0, 74.0], [112.0, 142.0, 70.0]];
    const HAZE: [f32; 3] = [140.0, 164.0, 170.0];
    const FIELD: f32 = 17.5;
    map(256, |x, z| -> [u8; 3] {
        let (column, row) = ((x / FIELD).floor(), (z / FIELD).floor());
        let distance = libm::hypotf(column + 0.5, row + 0.5) * FIELD;
        let crop = if distance < 30.0 { MEADOW } else { pick(&CROPS, chance(23, column as i32, row as i32)) };
        array::from_fn(|part| mix(crop[part], HAZE[part], 0.7 * ease((distance - 50.0) / 110.0)) as u8)
    })
}

fn map<const N: usize>(side: i32, pixel: impl Fn(f32, f32) -> [u8; N]) -> Vec<u8> {
    let metres = |step: i32| WIDTH * (step as f32 / (side - 1) as f32 - 0.5);
    png(side, |column, row| pixel(metres(column), metres(row)))
}
