//! Whether two meshes are the same surface, however their vertices are split, numbered and ordered.

use std::collections::BTreeSet;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::surface::{ATTRIBUTES, Surface, Vertex};

/// How many triangles in one spot are told apart, which bounds the time.
const CROWD: usize = 256;
/// Blender stores normals roughly, and some not at all. So it takes a share of the surface to make an edit: the first
/// where flat shading became smooth or smooth became flat, and the second where normals were turned in any way.
const RESHADED_SHARES: [f64; 2] = [0.02, 0.4];
/// About three degrees.
const TURNED: f64 = 0.05;
/// The least height, over its longest side, of a triangle whose normals Blender stores well.
const THINNEST: f64 = 0.05;
/// How far [`Vertex::skin`] may be off.
const REWEIGHTED: f64 = 1e-3;

/// The materials that two meshes have on the same triangles.
pub(super) type MaterialPairs = BTreeSet<[Option<usize>; 2]>;

#[derive(Clone)]
pub(super) enum Likeness {
    Same(Alike),
    Edited,
}

/// What may still differ between two meshes of one shape.
#[derive(Clone, Default)]
pub(super) struct Alike {
    pub materials: MaterialPairs,
    /// Whether texture coordinates, colours or morph targets are gone, as when an exporter is told to leave them out.
    pub is_stripped: bool,
    pub normals: Normals,
}

/// How normals differ, on too little of a surface to be sure of an edit.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Normals {
    #[default]
    Same,
    /// Only where Blender may have turned them by itself.
    Doubtful,
    Turned,
}

/// Sorts positions into cells that are much wider than the error of a position.
#[derive(Clone, Copy)]
struct Grid {
    tolerance: f64,
}

type Cell = [i64; 3];

impl Grid {
    fn cell(self, point: DVec3) -> Cell {
        (point / (16.0 * self.tolerance) + 0.37).floor().to_array().map(|step| step as i64)
    }

    /// The cells that `point` may have been in.
    fn cells_near(self, point: DVec3) -> BTreeSet<Cell> {
        let [low, high] = [-self.tolerance, self.tolerance].map(|offset| self.cell(point + offset));
        let corner =
            |bits: usize| [0, 1, 2].map(|axis| if bits >> axis & 1 == 0 { low[axis] } else { high[axis] });
        (0..if low == high { 1 } else { 8 }).map(corner).collect()
    }
}

impl Surface {
    /// Whether no triangle of it shows.
    pub fn is_faceless(&self) -> bool {
        (0..self.triangles.len()).all(|triangle| is_sliver(self.corners(triangle), 0.0))
    }

    /// Compares `now` with this. Its positions may be off by `slack`, beyond what rounding to 32 bits explains. Unless it
    /// `keeps_loose` points and lines, it says nothing by having none.
    pub fn compare(&self, now: &Self, slack: f64, keeps_loose: bool) -> Likeness {
        let (uvs, color) = (0..4, 4);
        let is_gained = |slot: usize| now.has_attribute[slot] && !self.has_attribute[slot];
        let is_painted = |surface: &Self, channels: usize| {
            let mut values = surface.vertices.iter().flat_map(|vertex| &vertex.attributes[color][..channels]);
            values.any(|value| *value < 0.99)
        };
        if uvs.clone().any(is_gained)
            || is_gained(color) && is_painted(now, 4)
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
        let grid = Grid { tolerance };
        if slack == 0.0 && !self.has_same_loose(now, grid, keeps_loose) {
            return Likeness::Edited;
        }
        let centre =
            |corners: [&Vertex; 3]| corners.iter().map(|corner| corner.position).sum::<DVec3>() / 3.0;

        let mut crowds = FxHashMap::<_, Vec<_>>::default();
        // Blender drops a triangle that has a corner twice, or the corners of another.
        let mut is_present =
            Vec::from_iter((0..self.triangles.len()).map(|at| is_sliver(self.corners(at), tolerance)));
        for (triangle, is_present) in is_present.iter_mut().enumerate() {
            let crowd = crowds.entry(grid.cell(centre(self.corners(triangle)))).or_default();
            if crowd.len() < CROWD { crowd.push(triangle) } else { *is_present = true }
        }
        let is_near = |one: &Vertex, other: &Vertex| one.position.abs_diff_eq(other.position, tolerance);
        let mut is_taken = vec![false; self.triangles.len()];
        let (mut alike, mut area, mut reshaded_area) = (Alike::default(), 0.0, [0.0; 2]);
        let is_fragile = self.fragile_vertices();
        for triangle in 0..now.triangles.len() {
            let new = now.corners(triangle);
            let (mut best, mut is_crowded) = (None, false);
            for crowd in grid.cells_near(centre(new)).iter().filter_map(|cell| crowds.get(cell)) {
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
                    let (corners, material) = self.triangles[candidate];
                    alike.materials.insert([material, now.triangles[triangle].1]);
                    if reshaded[1] > 0 {
                        let is_doubtful = slack > 0.0 || corners.iter().any(|corner| is_fragile[*corner]);
                        alike.normals =
                            alike.normals.max(if is_doubtful { Normals::Doubtful } else { Normals::Turned });
                    }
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
            return Likeness::Edited;
        }
        let is_lost = |slot: usize| self.has_attribute[slot] && !now.has_attribute[slot];
        let is_stripped = uvs.into_iter().any(is_lost)
            || is_lost(color) && is_painted(self, 3)
            || now.morph_targets < self.morph_targets;
        alike.is_stripped = is_stripped && !now.triangles.is_empty();
        Likeness::Same(alike)
    }

    /// For each vertex, whether it is on a triangle that is thin, or that it faces away from. Blender stores a normal
    /// relative to the triangles around it, and there that goes wrong.
    fn fragile_vertices(&self) -> Vec<bool> {
        let mut is_fragile = vec![false; self.vertices.len()];
        for (triangle, (indices, _)) in self.triangles.iter().enumerate() {
            let corners = self.corners(triangle);
            let side = |at: usize| corners[at].position.distance_squared(corners[(at + 1) % 3].position);
            let normal = face_normal(corners);
            let is_thin = normal.length() <= THINNEST * (0..3).map(side).fold(0.0, f64::max);
            for (index, corner) in indices.iter().zip(corners) {
                let is_averted =
                    corner.normal != DVec3::ZERO && corner.normal.dot(normal) <= 0.1 * normal.length();
                is_fragile[*index] |= is_thin || is_averted;
            }
        }
        is_fragile
    }

    /// Whether `now` has the same points and lines. It may also have those that are left of triangles which Blender drops.
    fn has_same_loose(&self, now: &Self, grid: Grid, keeps_loose: bool) -> bool {
        if [self, now].iter().all(|surface| surface.lines.is_empty() && surface.points.is_empty()) {
            return true;
        }
        let old = Vec::from_iter(self.vertices.iter().map(|vertex| grid.cell(vertex.position)));
        let known = FxHashSet::from_iter(old.iter().copied());
        let find = |vertex: &Vertex| {
            let mut cells = [grid.cell(vertex.position)].into_iter().chain(grid.cells_near(vertex.position));
            cells.find(|cell| known.contains(cell)).unwrap_or([i64::MIN; 3])
        };
        let new = Vec::from_iter(now.vertices.iter().map(find));
        let line =
            |cells: &[Cell], [from, to]: [usize; 2]| [cells[from].min(cells[to]), cells[from].max(cells[to])];
        let points = FxHashSet::from_iter(now.points.iter().map(|point| new[*point]));
        let lines = FxHashSet::from_iter(now.lines.iter().map(|ends| line(&new, *ends)));
        let edges = self.triangles.iter().flat_map(|([a, b, c], _)| [[*a, *b], [*b, *c], [*c, *a]]);
        let edges =
            FxHashSet::from_iter(edges.chain(self.lines.iter().copied()).map(|ends| line(&old, ends)));
        let is_kept = |ends: &[usize; 2]| old[ends[0]] == old[ends[1]] || lines.contains(&line(&old, *ends));
        points.is_subset(&known)
            && lines.is_subset(&edges)
            && (!keeps_loose && points.is_empty()
                || self.points.iter().all(|point| points.contains(&old[*point])))
            && (!keeps_loose && lines.is_empty() || self.lines.iter().all(is_kept))
    }
}

impl Vertex {
    fn is_like(&self, other: &Self, morph_tolerance: f64) -> bool {
        let is_off = |slot: usize| {
            let mut pairs = self.attributes[slot].iter().zip(&other.attributes[slot]);
            pairs.any(|(one, other)| (one - other).abs() > ATTRIBUTES[slot].2 * one.abs().max(1.0))
        };
        self.morph.abs_diff_eq(other.morph, morph_tolerance)
            && self.skin.zip(other.skin).is_none_or(|(one, other)| one.abs_diff_eq(other, REWEIGHTED))
            && !(0..ATTRIBUTES.len()).any(is_off)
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
