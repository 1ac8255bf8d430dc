//! The floor of the courtyard: rings around the fountain, in a field of flagstones.

use crate::gltf::Model;
use crate::noise::{chance, pick};
use crate::paint::{BRICK, EARTH, FLAGSTONES, STONE};
use crate::shape::{Shape, polar};
use crate::solids::{lathe, pier};

const HALF_WIDTH: f32 = 7.5;
const JOINT: f32 = 0.018;
const RINGS: f32 = 3.7;

pub fn paving() -> Model {
    let bed = lathe(EARTH, 24, &[[RINGS + 0.03, 0.02], [0.0, 0.02]]).turned(1.0 / 48.0);
    Model::of([("Paving", Shape::from_iter([pier(EARTH, HALF_WIDTH, -0.3, 0.0), field(), bed, rings()]))])
}

fn field() -> Shape {
    let mut shape = Shape::default();
    for row in 0..15 {
        let (back, front) = (row as f32 - HALF_WIDTH + JOINT, row as f32 + 1.0 - HALF_WIDTH - JOINT);
        // Every other row starts half a stone early, so that the joints do not line up.
        let edge = |stone: i32| {
            (1.5 * (stone as f32 - (row % 2) as f32 / 2.0) - HALF_WIDTH).clamp(-HALF_WIDTH, HALF_WIDTH)
        };
        for stone in 0..10 + row % 2 {
            let (left, right) = (edge(stone) + JOINT, edge(stone + 1) - JOINT);
            let corners =
                [[left, 0.01, back], [left, 0.01, front], [right, 0.01, front], [right, 0.01, back]];
            if corners.iter().any(|&[x, _, z]| libm::hypotf(x, z) > RINGS) {
                shape.face(pick(&FLAGSTONES, chance(1, row, stone)), corners);
            }
        }
    }
    shape
}

fn rings() -> Shape {
    let mut shape = Shape::default();
    let rings = [(2.0, 2.85, [FLAGSTONES[1], STONE]), (2.85, 3.4, [BRICK, STONE]), (3.4, RINGS, [BRICK; 2])];
    for (inner, outer, paints) in rings {
        for (stone, paint) in paints.into_iter().cycle().take(24).enumerate() {
            let (from, to) = ((stone as f32 + 0.015) / 24.0, (stone as f32 + 0.985) / 24.0);
            let (inner, outer) = (inner + JOINT, outer - JOINT);
            let corners = [(inner, from), (outer, from), (outer, to), (inner, to)];
            shape.face(paint, corners.map(|(radius, turns)| polar(radius, 0.03, turns)));
        }
    }
    shape
}
