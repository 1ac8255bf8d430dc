//! A swallow-tailed banner on a pole: the skinned model.

use crate::gltf::{Clip, Model, Rig};
use crate::paint::{BRONZE, CLOTH, Pattern, STONE, WOOD};
use crate::shape::Shape;
use crate::solids::{bead, lathe};

const STRIPS: u8 = 10;
/// A whole number of repeats above the ground, so that the cloth starts at the top of its image.
const TOP: f32 = 3.0 * Pattern::METRES;

pub fn banner() -> Model {
    let shape = Shape::from_iter([
        lathe(STONE, 4, &[[0.3, 0.0], [0.2, 0.5], [0.0, 0.5]]),
        lathe(WOOD, 5, &[[0.06, 0.5], [0.04, TOP + 0.1]]),
        bead(BRONZE, 0.12).moved([0.0, TOP + 0.18, 0.0]),
        cloth(),
    ]);
    let rig = Rig { joints: &["Pole", "Hoist", "Middle", "Fly"], spacing: 0.5 };
    let clips =
        [Clip { name: "Breeze", seconds: 3.0, swing: 0.2 }, Clip { name: "Gust", seconds: 1.0, swing: 0.45 }];
    Model::skinned("Banner", &shape, &rig, &clips)
}

/// Rippled at rest too, for viewers that play no clip.
fn cloth() -> Shape {
    let at = |strip: u8, row: u8| {
        let length = if row == 1 { 0.78 } else { 1.0 } * Pattern::METRES;
        let (x, drop) = (length * f32::from(strip) / f32::from(STRIPS), 0.55 * f32::from(row));
        [x, TOP - drop, 0.14 * libm::sqrtf(x) * libm::sinf(5.0 * x + drop)]
    };
    let mut shape = Shape::default();
    for strip in 0..STRIPS {
        for row in 0..2 {
            shape.face(
                CLOTH,
                [at(strip, row), at(strip, row + 1), at(strip + 1, row + 1), at(strip + 1, row)],
            );
        }
    }
    shape
}
