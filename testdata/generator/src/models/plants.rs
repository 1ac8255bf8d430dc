//! A kit of plants in one file. They all stand on the origin, and documents pick one by index.

use crate::gltf::Model;
use crate::noise::chance;
use crate::paint::{BLOSSOM, EARTH, FRUIT, LEAVES, NEEDLES, Paint, TILES, WOOD};
use crate::shape::{Shape, polar};
use crate::solids::{bead, clump, foliage, lathe};

pub fn plants() -> Model {
    Model::of([
        ("Cypress", cypress()),
        ("Pot", pot()),
        ("Orange tree", orange_tree()),
        ("Rose bush", rose_bush()),
    ])
}

fn cypress() -> Shape {
    let profile = [[0.0, 0.4], [0.5, 0.7], [0.72, 1.6], [0.68, 2.7], [0.52, 3.8], [0.3, 4.9], [0.0, 6.0]];
    Shape::from_iter([lathe(WOOD, 5, &[[0.15, 0.0], [0.1, 0.7]]), foliage(NEEDLES, 2, 7, &profile)])
}

fn pot() -> Shape {
    Shape::from_iter([
        lathe(TILES[1], 8, &[[0.26, 0.0], [0.42, 0.48], [0.47, 0.5], [0.47, 0.62], [0.37, 0.62]]),
        lathe(EARTH, 8, &[[0.37, 0.62], [0.0, 0.58]]),
    ])
}

fn orange_tree() -> Shape {
    Shape::from_iter([
        lathe(WOOD, 5, &[[0.07, 0.0], [0.045, 1.1]]),
        laden(FRUIT, 5, 0.68, 0.095).moved([0.0, 1.45, 0.0]),
    ])
}

fn rose_bush() -> Shape {
    laden(BLOSSOM, 8, 0.48, 0.11).moved([0.0, 0.3, 0.0])
}

/// A ball of leaves, dotted along a golden-angle spiral so that no side is bare.
fn laden(paint: Paint, seed: i32, radius: f32, size: f32) -> Shape {
    let dots = (0..12).map(|dot| {
        let (sin, cos) = libm::sincosf(-0.4 + 0.13 * dot as f32);
        let reach = radius * (0.88 + 0.08 * chance(seed, dot, 0));
        bead(paint, size).moved(polar(reach * cos, reach * sin, 0.382 * dot as f32))
    });
    dots.chain([clump(LEAVES, seed, radius)]).collect()
}
