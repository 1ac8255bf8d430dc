//! The few solids that every model is made of.

use std::array;
use std::f32::consts::PI;

use crate::noise::chance;
use crate::paint::{BRICK, MASONRY, Paint, STONE};
use crate::shape::{Point, Shape, polar};

/// A box between two opposite corners.
pub fn block(paint: Paint, [left, bottom, back]: Point, [right, top, front]: Point) -> Shape {
    prism(paint, &[[left, bottom], [right, bottom], [right, top], [left, top]], back, front)
}

/// A box that is centred on Y.
pub fn pier(paint: Paint, half_width: f32, bottom: f32, top: f32) -> Shape {
    block(paint, [-half_width, bottom, -half_width], [half_width, top, half_width])
}

/// A convex, counter-clockwise outline in XY, drawn out along Z.
pub fn prism(paint: Paint, outline: &[[f32; 2]], back: f32, front: f32) -> Shape {
    let at = |z| outline.iter().map(move |&[x, y]| [x, y, z]);
    let mut shape = Shape::default();
    shape.face(paint, at(front).collect::<Vec<_>>());
    shape.face(paint, at(back).rev().collect::<Vec<_>>());
    for (&[ax, ay], &[bx, by]) in outline.iter().zip(outline.iter().cycle().skip(1)) {
        shape.face(paint, [[ax, ay, back], [bx, by, back], [bx, by, front], [ax, ay, front]]);
    }
    shape
}

/// A profile of `[radius, height]` spun about Y. A rising profile faces outwards, and one flat side faces +Z.
pub fn lathe(paint: Paint, sides: u8, profile: &[[f32; 2]]) -> Shape {
    let at = |[radius, height]: [f32; 2], side: u8| {
        polar(radius, height, (f32::from(side % sides) + 0.5) / f32::from(sides))
    };
    let mut shape = Shape::default();
    for &[low, high] in profile.array_windows() {
        for side in 0..sides {
            shape.face(paint, [at(low, side), at(low, side + 1), at(high, side + 1), at(high, side)]);
        }
    }
    shape
}

/// Like a lathe, but with staggered, uneven rings, so that every triangle catches the light differently.
pub fn foliage(paint: Paint, seed: i32, sides: i32, profile: &[[f32; 2]]) -> Shape {
    let at = |ring: i32, side: i32| {
        let [radius, height] = profile[ring as usize];
        let side = side % sides;
        let stray = |salt| radius * 0.3 * (chance(seed + salt, ring, side) - 0.5);
        polar(radius + stray(0), height + stray(100), (side as f32 + ring as f32 / 2.0) / sides as f32)
    };
    let mut shape = Shape::default();
    for ring in 0..profile.len() as i32 - 1 {
        for side in 0..sides {
            shape.face(paint, [at(ring, side), at(ring, side + 1), at(ring + 1, side)]);
            shape.face(paint, [at(ring, side + 1), at(ring + 1, side + 1), at(ring + 1, side)]);
        }
    }
    shape
}

/// A rough ball of leaves, centred on the origin.
pub fn clump(paint: Paint, seed: i32, radius: f32) -> Shape {
    let profile = [[0.0, -0.85], [0.8, -0.5], [1.0, 0.1], [0.68, 0.66], [0.0, 0.92]];
    foliage(paint, seed, 6, &profile.map(|point| point.map(|part| part * radius)))
}

/// The smallest solid that still reads as round: a fruit or a flower.
pub fn bead(paint: Paint, radius: f32) -> Shape {
    lathe(paint, 4, &[[0.0, -radius], [radius, 0.0], [0.0, radius]])
}

/// Points along the upper half of a circle in XY, from +X to -X.
pub fn half_circle<const N: usize>(radius: f32) -> [[f32; 2]; N] {
    array::from_fn(|step| {
        let (sin, cos) = libm::sincosf(PI * step as f32 / (N - 1) as f32);
        [radius * cos, radius * sin]
    })
}

/// A wall in XY from `y = 0` up to `top`, pierced by a round arch of striped stones that springs from `y = 0`.
pub fn arch<const N: usize>(radius: f32, half_width: f32, top: f32, half_depth: f32) -> Shape {
    let (inner, outer) = (half_circle::<N>(radius), half_circle::<N>(half_width));
    let mut shape = Shape::default();
    for stone in 0..N - 1 {
        let (right, left) = (outer[stone], outer[stone + 1]);
        let paint = if stone % 2 == 0 { STONE } else { BRICK };
        let ring = [inner[stone], right, left, inner[stone + 1]];
        let wall = [left, right, [right[0], top], [left[0], top]];
        for (paint, outline, z) in [(paint, ring, half_depth + 0.03), (MASONRY, wall, half_depth)] {
            let mut solid = prism(paint, &outline, -z, z);
            // The other sides are buried in the next stone, and would double the size of the file.
            let underside = (paint != MASONRY).then(|| solid.faces.pop()).flatten();
            shape.faces.extend(solid.faces.into_iter().take(2).chain(underside));
        }
    }
    shape
}

/// A round-headed door or window in XY, facing +Z, with its sill at the origin.
pub fn opening(paint: Paint, radius: f32, height: f32) -> Shape {
    let mut shape = Shape::default();
    for (paint, margin, z) in [(STONE, 0.11, 0.02), (paint, 0.0, 0.04)] {
        let half = radius + margin;
        let head = half_circle::<7>(half).map(|[x, y]| [x, y + height - radius, z]);
        shape.face(paint, [&[[-half, -margin, z], [half, -margin, z]], &head[..]].concat());
    }
    shape
}
