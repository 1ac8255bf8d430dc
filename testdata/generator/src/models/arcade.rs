//! One bay of the cloister, three metres wide, and the wall that closes a row of them.

use crate::gltf::Model;
use crate::noise::{chance, mix, pick};
use crate::paint::{BRICK, MASONRY, PLASTER, SHUTTER, STONE, TILES, WOOD};
use crate::shape::Shape;
use crate::solids::{arch, block, lathe, opening, pier, prism};

const HALF_WIDTH: f32 = 1.5;
const DEPTH: f32 = 3.0;
const FLOOR: f32 = 0.16;
const SPRING: f32 = 2.2;
const EAVES: f32 = 3.95;
const RIDGE: f32 = 5.0;

pub fn arcade() -> Model {
    Model::of([("Bay", bay()), ("Gable", gable())])
}

/// It has a column on its left only: the next bay, or the gable, carries the other end of the arch.
fn bay() -> Shape {
    Shape::from_iter([
        block(STONE, [-HALF_WIDTH, 0.0, -DEPTH], [HALF_WIDTH, FLOOR, 0.5]),
        column().moved([-HALF_WIDTH, 0.0, 0.0]),
        arch::<12>(1.22, HALF_WIDTH, EAVES - SPRING, 0.22).moved([0.0, SPRING, 0.0]),
        block(STONE, [-HALF_WIDTH, EAVES - 0.14, -0.3], [HALF_WIDTH, EAVES, 0.33]),
        block(PLASTER, [-HALF_WIDTH, FLOOR, -DEPTH], [HALF_WIDTH, EAVES, 0.3 - DEPTH]),
        block(BRICK, [-HALF_WIDTH, FLOOR, 0.3 - DEPTH], [HALF_WIDTH, 0.75, 0.33 - DEPTH]),
        opening(SHUTTER, 0.42, 1.4).moved([0.0, 1.2, 0.3 - DEPTH]),
        block(WOOD, [-0.07, EAVES - 0.18, 0.3 - DEPTH], [0.07, EAVES, -0.3]),
        roof_slope().moved([0.0, 0.0, -1.35]),
        roof_slope().turned(0.5).moved([0.0, 0.0, -1.35]),
        block(TILES[1], [-HALF_WIDTH, RIDGE - 0.05, -1.47], [HALF_WIDTH, RIDGE + 0.14, -1.23]),
    ])
}

fn column() -> Shape {
    Shape::from_iter([
        pier(STONE, 0.3, FLOOR, 0.42),
        lathe(STONE, 8, &[[0.28, 0.42], [0.2, 0.56], [0.17, 1.8], [0.31, 2.06]]),
        pier(STONE, 0.32, 2.06, SPRING),
    ])
}

/// Falls from the ridge towards +Z.
fn roof_slope() -> Shape {
    const ROWS: i32 = 8;
    const COURSES: i32 = 2;
    let at = |x: f32, down: f32, lift: f32| [x, mix(RIDGE, EAVES, down) + lift, 2.0 * down];
    let mut roof = Shape::default();
    let deck = [
        at(-HALF_WIDTH, 0.0, 0.0),
        at(-HALF_WIDTH, 1.0, 0.0),
        at(HALF_WIDTH, 1.0, 0.0),
        at(HALF_WIDTH, 0.0, 0.0),
    ];
    roof.face(TILES[2], deck);
    roof.face(WOOD, deck.iter().rev().map(|&[x, y, z]| [x, y - 0.02, z]).collect::<Vec<_>>());
    for row in 0..ROWS {
        let x = mix(-HALF_WIDTH, HALF_WIDTH, (row as f32 + 0.5) / ROWS as f32);
        for course in 0..COURSES {
            let paint = pick(&TILES, chance(3, row, course));
            // Each tile widens downhill, so that it seems to lap over the next.
            let end = |step: i32, size: f32| {
                let down = (course + step) as f32 / COURSES as f32 * 1.02;
                [at(x - size, down, 0.0), at(x, down, size * 0.85), at(x + size, down, 0.0)]
            };
            let (high, low) = (end(0, 0.12), end(1, 0.17));
            roof.face(paint, [high[0], low[0], low[1], high[1]]);
            roof.face(paint, [high[1], low[1], low[2], high[2]]);
            roof.face(paint, [low[0], low[2], low[1]]);
        }
    }
    roof
}

/// Stands across the walk at the origin, with its door towards +X.
fn gable() -> Shape {
    let outline = [[-0.4, 0.0], [3.1, 0.0], [3.1, EAVES + 0.3], [1.35, RIDGE + 0.3], [-0.4, EAVES + 0.3]];
    let coping = |[left, low]: [f32; 2], [right, high]: [f32; 2]| {
        prism(STONE, &[[left, low], [right, high], [right, high + 0.16], [left, low + 0.16]], -0.38, 0.38)
    };
    Shape::from_iter([
        prism(MASONRY, &outline, -0.3, 0.3),
        coping([-0.7, EAVES + 0.12], outline[3]),
        coping(outline[3], [3.4, EAVES + 0.12]),
        opening(SHUTTER, 0.65, 2.5).moved([1.35, 0.12, 0.3]),
        opening(WOOD, 0.2, 0.7).moved([1.35, 3.6, 0.3]),
    ])
    .turned(0.25)
}
