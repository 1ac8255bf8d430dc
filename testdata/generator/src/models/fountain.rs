//! A fountain of two bowls over an eight-sided basin.

use crate::gltf::Model;
use crate::paint::{BRONZE, FOAM, STONE, WATER};
use crate::shape::Shape;
use crate::solids::{bead, lathe};

pub fn fountain() -> Model {
    let basin = [
        [2.3, 0.0],
        [2.3, 0.14],
        [2.0, 0.14],
        [1.96, 0.56],
        [2.1, 0.6],
        [2.1, 0.72],
        [1.76, 0.72],
        [1.76, 0.5],
    ];
    let lower = [[0.45, 0.5], [0.2, 0.9], [0.26, 1.3], [0.85, 1.5], [1.08, 1.76], [0.95, 1.76], [0.92, 1.7]];
    let upper = [[0.22, 1.7], [0.11, 2.25], [0.44, 2.4], [0.56, 2.58], [0.47, 2.58], [0.45, 2.53]];
    let pool = |radius, height| lathe(WATER, 8, &[[radius, height], [0.0, height]]);
    let shape = Shape::from_iter([
        lathe(STONE, 8, &basin),
        lathe(STONE, 8, &lower),
        lathe(STONE, 8, &upper),
        pool(1.77, 0.58),
        pool(0.95, 1.72),
        pool(0.47, 2.55),
        lathe(BRONZE, 6, &[[0.1, 2.55], [0.04, 2.9]]),
        bead(BRONZE, 0.14).moved([0.0, 2.98, 0.0]),
        stream(0.92, 1.77, 0.5, 1.19).around(8),
        stream(0.46, 2.59, 0.3, 0.87).around(4),
    ]);
    Model::of([("Fountain", shape)])
}

/// Water that leaves a rim towards +Z and falls in a parabola.
fn stream(rim: f32, height: f32, reach: f32, fall: f32) -> Shape {
    lathe(FOAM, 3, &[[0.05, -1.0], [0.035, -0.45], [0.035, -0.12], [0.05, 0.0]])
        .warped(|[x, y, z]| [x, height + y * fall, z + rim + reach * libm::sqrtf(-y)])
}
