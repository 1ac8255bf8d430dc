//! The bell tower, and its bell as a separate node so that a world can swing it.

use crate::gltf::Model;
use crate::paint::{BRONZE, MASONRY, SHUTTER, STONE, TILES, WOOD};
use crate::shape::Shape;
use crate::solids::{arch, bead, block, lathe, opening, pier};

const HALF_WIDTH: f32 = 1.7;
const BELFRY: f32 = 7.2;
const SPRING: f32 = 8.4;
const EAVES: f32 = 9.9;

pub fn tower() -> Model {
    Model::of([("Tower", walls()), ("Bell", bell())])
}

fn walls() -> Shape {
    let side = Shape::from_iter([
        opening(SHUTTER, 0.24, 1.0).moved([0.0, 5.6, HALF_WIDTH]),
        pier(MASONRY, 0.4, BELFRY, SPRING).moved([1.25, 0.0, 1.25]),
        block(MASONRY, [1.15, SPRING, 1.15], [1.65, EAVES, 1.65]),
        arch::<8>(0.85, 1.15, EAVES - SPRING, 0.22).moved([0.0, SPRING, 1.43]),
    ]);
    Shape::from_iter([
        pier(MASONRY, HALF_WIDTH, 0.0, BELFRY),
        pier(STONE, HALF_WIDTH + 0.12, BELFRY - 0.15, BELFRY + 0.05),
        side.around(4),
        block(WOOD, [-1.4, 9.1, -0.08], [1.4, 9.3, 0.08]),
        pier(STONE, HALF_WIDTH + 0.12, EAVES - 0.15, EAVES + 0.05),
        lathe(
            TILES[0],
            4,
            &[[0.0, EAVES], [2.95, EAVES + 0.02], [2.95, EAVES + 0.12], [1.7, EAVES + 0.6], [0.0, 11.8]],
        ),
        bead(BRONZE, 0.2).moved([0.0, 11.9, 0.0]),
    ])
}

/// Hangs from the origin, which is its pivot.
fn bell() -> Shape {
    lathe(BRONZE, 8, &[[0.0, -0.9], [0.62, -1.2], [0.42, -0.9], [0.32, -0.3], [0.08, -0.15], [0.08, 0.0]])
}
