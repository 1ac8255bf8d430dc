//! Whether two meshes are the same surface, however their vertices are split, numbered and ordered.

use std::collections::BTreeSet;

use glam::{DMat4, DVec3};
use rustc_hash::FxHashMap;

use crate::gltf::{Document, JsonRef, accessor};
use crate::limits::{Limit, Limits};

/// Attributes other than positions and normals: the name, the numbers that count, and how far one may be off.
const ATTRIBUTES: [(&str, usize, f32); 5] = [
    ("TEXCOORD_0", 2, 1e-5),
    ("TEXCOORD_1", 2, 1e-5),
    ("TEXCOORD_2", 2, 1e-5),
    ("TEXCOORD_3", 2, 1e-5),
    ("COLOR_0", 4, 0.01),
];
/// How many triangles in one spot are told apart, which bounds the time.
const CROWD: usize = 256;
/// Blender stores normals roughly, and some not at all. So it takes a share of the surface to make an edit: the first
/// where flat shading became smooth or smooth became flat, and the second where normals were turned in any way.
const RESHADED_SHARES: [f64; 2] = [0.02, 0.4];
/// About three degrees.
const TURNED: f64 = 0.05;

#[derive(Clone, Copy)]
struct Vertex {
    position: DVec3,
    /// Zero if there is none.
    normal: DVec3,
    /// A weighted sum of how the morph targets move it.
    morph: DVec3,
    /// Not a number where it has none.
    attributes: [[f32; 4]; ATTRIBUTES.len()],
}

pub(super) struct Surface {
    vertices: Vec<Vertex>,
    /// The corners and the material of each.
    triangles: Vec<([usize; 3], Option<usize>)>,
    has_attribute: [bool; ATTRIBUTES.len()],
    morph_targets: usize,
}

/// The materials that two meshes have on the same triangles.
pub(super) type MaterialPairs = BTreeSet<[Option<usize>; 2]>;

#[derive(Clone)]
pub(super) enum Likeness {
    Same(MaterialPairs),
    /// The same, but for texture coordinates that are gone, as when an exporter is told to leave them out.
    Stripped(MaterialPairs),
    Edited,
}

impl Surface {
    /// Reads a mesh of a validated document, moved by `matrix`. It returns `None` if that is compressed or too large.
    pub fn read(gltf: &Document, mesh: JsonRef<'_>, matrix: DMat4, limits: &Limits) -> Option<Self> {
        let mut surface = Self {
            vertices: Vec::new(),
            triangles: Vec::new(),
            has_attribute: Default::default(),
            morph_targets: 0,
        };
        for primitive in mesh.list("primitives") {
            let (mode, attributes) = (primitive.index("mode").unwrap_or(4), primitive.get("attributes")?);
            // Blender exports no points or lines unless it is asked to.
            if mode < 4 || attributes.get("POSITION").is_none() {
                continue;
            }
            if primitive.extension("KHR_draco_mesh_compression").is_some() {
                return None;
            }
            let read =
                |holder: JsonRef<'_>, name| holder.index(name).and_then(|index| accessor::read(gltf, index));
            let (positions, normals, start) =
                (read(attributes, "POSITION")?, read(attributes, "NORMAL"), surface.vertices.len());
            let count = positions.count();
            let size =
                (start + count) as u64 * size_of::<Vertex>() as u64 + surface.triangles.len() as u64 * 40;
            limits.allow(Limit::DecodedBytes, size, "bytes in one mesh").ok()?;
            surface.vertices.extend((0..count).map(|at| Vertex {
                position: matrix.transform_point3(positions.get(at).into()),
                normal: normals.as_ref().map_or(DVec3::ZERO, |normals| {
                    matrix.transform_vector3(normals.get(at).into()).normalize_or_zero()
                }),
                morph: DVec3::ZERO,
                attributes: [[f32::NAN; 4]; ATTRIBUTES.len()],
            }));
            let vertices = &mut surface.vertices[start..];
            for (slot, (name, width, _)) in ATTRIBUTES.into_iter().enumerate() {
                let Some(values) = read(attributes, name) else { continue };
                surface.has_attribute[slot] = true;
                for (vertex, value) in vertices.iter_mut().zip(values.numbers.chunks(values.width)) {
                    vertex.attributes[slot]
                        .iter_mut()
                        .zip(value)
                        .take(width)
                        .for_each(|(kept, number)| *kept = *number as f32);
                }
            }
            let targets = primitive.list("targets").filter_map(|target| read(target, "POSITION"));
            for (count, offsets) in (1..).zip(targets) {
                surface.morph_targets = surface.morph_targets.max(count);
                for (at, vertex) in vertices.iter_mut().enumerate() {
                    vertex.morph +=
                        matrix.transform_vector3(offsets.get(at).into()) * (1.0 + 1.0 / count as f64);
                }
            }
            let indices: Vec<usize> = match primitive.index("indices") {
                Some(index) => {
                    accessor::read(gltf, index)?.numbers.into_iter().map(|index| index as usize).collect()
                }
                None => (0..count).collect(),
            };
            let corners = |at: usize| match mode {
                4 => [3 * at, 3 * at + 1, 3 * at + 2],
                5 => [at, at + 1 + at % 2, at + 2 - at % 2],
                _ => [at + 1, at + 2, 0],
            };
            let triangles = 0..if mode == 4 { indices.len() / 3 } else { indices.len().saturating_sub(2) };
            let triangles = triangles.map(|at| corners(at).map(|corner| indices[corner]));
            let valid = triangles.filter(|corners| corners.iter().all(|corner| *corner < count));
            let material = primitive.index("material");
            surface.triangles.extend(valid.map(|corners| (corners.map(|corner| start + corner), material)));
        }
        Some(surface)
    }

    /// Whether it shows nothing.
    pub fn is_empty(&self) -> bool {
        (0..self.triangles.len()).all(|triangle| is_sliver(self.corners(triangle), 0.0))
    }

    fn corners(&self, triangle: usize) -> [&Vertex; 3] {
        self.triangles[triangle].0.map(|corner| &self.vertices[corner])
    }

    /// Compares `now` with this. Its positions may be off by `slack`, beyond what rounding to 32 bits explains.
    pub fn compare(&self, now: &Self, slack: f64) -> Likeness {
        let [uv, .., color] = [0, 1, 2, 3, 4];
        let is_gained = |slot: usize| now.has_attribute[slot] && !self.has_attribute[slot];
        let is_painted =
            || now.vertices.iter().flat_map(|vertex| vertex.attributes[color]).any(|channel| channel < 0.99);
        if (uv..color).any(is_gained)
            || is_gained(color) && is_painted()
            || now.morph_targets > self.morph_targets
        {
            return Likeness::Edited;
        }
        let finite = self
            .vertices
            .iter()
            .map(|vertex| vertex.position.abs().max_element())
            .filter(|size| size.is_finite());
        let tolerance = 1e-6 * finite.fold(1e-20, f64::max) + slack;
        let morph_tolerance =
            if now.morph_targets == 0 { f64::INFINITY } else { tolerance * 20.0 * now.morph_targets as f64 };
        let cell =
            |point: DVec3| (point / (16.0 * tolerance) + 0.37).floor().to_array().map(|step| step as i64);
        let centre =
            |corners: [&Vertex; 3]| corners.iter().map(|corner| corner.position).sum::<DVec3>() / 3.0;

        let mut grid = FxHashMap::<_, Vec<_>>::default();
        // Blender drops a triangle that has a corner twice, or the corners of another.
        let mut is_present =
            Vec::from_iter((0..self.triangles.len()).map(|at| is_sliver(self.corners(at), tolerance)));
        for (triangle, is_present) in is_present.iter_mut().enumerate() {
            let crowd = grid.entry(cell(centre(self.corners(triangle)))).or_default();
            if crowd.len() < CROWD { crowd.push(triangle) } else { *is_present = true }
        }
        let is_near = |one: &Vertex, other: &Vertex| one.position.abs_diff_eq(other.position, tolerance);
        let mut is_taken = vec![false; self.triangles.len()];
        let (mut pairs, mut area, mut reshaded_area) = (MaterialPairs::new(), 0.0, [0.0; 2]);
        for triangle in 0..now.triangles.len() {
            let new = now.corners(triangle);
            let [low, high] = [-tolerance, tolerance].map(|offset| cell(centre(new) + offset));
            let cells = (0..8).map(|corner| {
                [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { low[axis] } else { high[axis] })
            });
            let cells = BTreeSet::from_iter(cells.take(if low == high { 1 } else { 8 }));
            let (mut best, mut is_crowded) = (None, false);
            for crowd in cells.iter().filter_map(|cell| grid.get(cell)) {
                is_crowded |= crowd.len() == CROWD;
                for &candidate in crowd {
                    let [a, b, c] = self.corners(candidate);
                    for (turn, old) in [[a, b, c], [b, c, a], [c, a, b], [a, c, b], [c, b, a], [b, a, c]]
                        .into_iter()
                        .enumerate()
                    {
                        if !(0..3).all(|at| is_near(old[at], new[at])) {
                            continue;
                        }
                        is_present[candidate] = true;
                        if turn < 3 && (0..3).all(|at| old[at].is_like(new[at], morph_tolerance)) {
                            let rank = (reshaded_corners(old, new), is_taken[candidate], candidate);
                            best = Some(best.map_or(rank, |best| rank.min(best)));
                        }
                    }
                }
            }
            match best {
                Some((reshaded, _, candidate)) => {
                    is_taken[candidate] = true;
                    pairs.insert([self.triangles[candidate].1, now.triangles[triangle].1]);
                    let size = face_normal(new).length();
                    area += size;
                    reshaded_area = [0, 1].map(|at| reshaded_area[at] + size * reshaded[at] as f64 / 3.0);
                }
                None if is_crowded || is_sliver(new, tolerance) => {}
                None => return Likeness::Edited,
            }
        }
        let is_reshaded = slack == 0.0 && (0..2).any(|at| reshaded_area[at] > RESHADED_SHARES[at] * area);
        if is_present.contains(&false) || is_reshaded {
            Likeness::Edited
        } else if (uv..color).any(|slot| self.has_attribute[slot] && !now.has_attribute[slot])
            || now.morph_targets < self.morph_targets
        {
            Likeness::Stripped(pairs)
        } else {
            Likeness::Same(pairs)
        }
    }
}

impl Vertex {
    fn is_like(&self, other: &Self, morph_tolerance: f64) -> bool {
        let is_off = |slot: usize| {
            let mut pairs = self.attributes[slot].iter().zip(&other.attributes[slot]);
            pairs.any(|(one, other)| (one - other).abs() > ATTRIBUTES[slot].2 * one.abs().max(1.0))
        };
        self.morph.abs_diff_eq(other.morph, morph_tolerance) && !(0..ATTRIBUTES.len()).any(is_off)
    }
}

/// At twice the triangle's area.
fn face_normal([a, b, c]: [&Vertex; 3]) -> DVec3 {
    (b.position - a.position).cross(c.position - a.position)
}

/// Whether two corners are in one place, or any is nowhere.
fn is_sliver([a, b, c]: [&Vertex; 3], tolerance: f64) -> bool {
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| from.position - to.position);
    edges.iter().any(|edge| !edge.is_finite() || edge.abs().max_element() <= 2.0 * tolerance)
}

/// How many corners have another normal, in each of the ways of [`RESHADED_SHARES`]. A mesh that had none was flat.
fn reshaded_corners(old: [&Vertex; 3], new: [&Vertex; 3]) -> [usize; 2] {
    let flat = face_normal(old).normalize_or_zero();
    let [old, new] = [old, new]
        .map(|corners| corners.map(|corner| if corner.normal == DVec3::ZERO { flat } else { corner.normal }));
    let is_flat = |normals: [DVec3; 3]| normals.iter().all(|normal| normal.distance(flat) < TURNED / 2.0);
    // Blender replaces a normal that points into the surface.
    let turned = (0..3).filter(|at| old[*at].dot(flat) > 0.1 && old[*at].distance(new[*at]) > TURNED).count();
    [if is_flat(old) || is_flat(new) { turned } else { 0 }, turned]
}
