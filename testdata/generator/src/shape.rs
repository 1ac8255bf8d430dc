//! Painted polygons, and the ways to place them.

use std::array;
use std::f32::consts::TAU;

use crate::paint::Paint;

pub type Point = [f32; 3];

/// A convex polygon, counter-clockwise from the front.
#[derive(Clone)]
pub struct Face {
    pub paint: Paint,
    pub corners: Vec<Point>,
}

impl Face {
    /// By Newell's method, which also suits a quad that is not quite flat.
    pub fn normal(&self) -> Point {
        let edges = || self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let sum: Point = array::from_fn(|axis| {
            let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
            edges().map(|(a, b)| (a[u] - b[u]) * (a[v] + b[v])).sum()
        });
        let length = libm::sqrtf(sum.iter().map(|part| part * part).sum());
        sum.map(|part| part / length)
    }
}

#[derive(Clone, Default)]
pub struct Shape {
    pub faces: Vec<Face>,
}

impl Shape {
    /// Repeated corners are dropped, so a quad that meets an axis becomes a triangle.
    pub fn face(&mut self, paint: Paint, corners: impl Into<Vec<Point>>) {
        let mut corners = corners.into();
        corners.dedup();
        if corners.first() == corners.last() {
            corners.pop();
        }
        if corners.len() >= 3 {
            self.faces.push(Face { paint, corners });
        }
    }

    pub fn warped(mut self, warp: impl Fn(Point) -> Point) -> Self {
        for corner in self.faces.iter_mut().flat_map(|face| &mut face.corners) {
            *corner = warp(*corner);
        }
        self
    }

    pub fn moved(self, by: Point) -> Self {
        self.warped(|point| array::from_fn(|axis| point[axis] + by[axis]))
    }

    /// About Y, by a fraction of a whole turn.
    pub fn turned(self, turns: f32) -> Self {
        let (sin, cos) = libm::sincosf(turns * TAU);
        self.warped(|[x, y, z]| [x * cos + z * sin, y, z * cos - x * sin])
    }

    /// `count` copies, evenly spaced about Y.
    pub fn around(self, count: u8) -> Self {
        (0..count).map(|copy| self.clone().turned(f32::from(copy) / f32::from(count))).collect()
    }
}

impl FromIterator<Shape> for Shape {
    fn from_iter<I: IntoIterator<Item = Shape>>(shapes: I) -> Self {
        Self { faces: shapes.into_iter().flat_map(|shape| shape.faces).collect() }
    }
}

/// A point on a level circle about Y, starting at +Z and turning towards +X.
pub fn polar(radius: f32, height: f32, turns: f32) -> Point {
    let (sin, cos) = libm::sincosf(turns * TAU);
    [radius * sin, height, radius * cos]
}
