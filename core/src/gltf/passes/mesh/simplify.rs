use glam::Vec3;
use meshoptimizer_rs::{
    Attributes, LodQualityMesh, LodQualityOptions, Positions, SimplifyOptions, SimplifySettings, VertexFlags,
    measure_lod_quality,
};

use super::extent;
use super::geometry::{self, Geometry, Numbering};
use super::stream::Stream;
use crate::gltf::Document;

/// The options of [`simplify`].
#[derive(Clone, Copy)]
pub(crate) struct Simplify {
    /// How far the surface may move, as a fraction of its mesh's extent.
    pub error: f32,
}

impl Default for Simplify {
    fn default() -> Self {
        Self { error: 0.001 }
    }
}

/// How much an error of one in each attribute counts, against moving by the whole extent.
const IMPORTANCE: [(&str, f32); 4] =
    [("NORMAL", 0.1), ("TEXCOORD_0", 1.0), ("TEXCOORD_1", 1.0), ("COLOR_0", 0.25)];

/// The shares of the error that the simplifier is given, until its result is close enough.
const ATTEMPTS: [f32; 5] = [0.7, 0.5, 0.3, 0.15, 0.05];

/// How many numbers stand for a vertex's joints and weights.
const SKIN_WIDTH: usize = 8;

/// Removes as many triangles as the error allows from each indexed list of them. [`weld`](super::weld) should run first.
///
/// The vertices that stay are not changed. Borders stay whole, so primitives and tiles still meet, and seams stay
/// closed. Shading and skin weights count towards the error. A triangle that a morph target deforms, or across which a
/// custom attribute varies, keeps its corners.
pub(crate) fn simplify(document: &mut Document, options: Simplify) {
    let geometries = geometry::read(document);
    let extents = extent::of_meshes(document, &geometries);
    let geometries = geometries.into_iter().map(|geometry| (geometry, ())).collect();
    geometry::edit(document, geometries, |geometry, ()| simplify_geometry(geometry, &extents, options.error));
}

fn simplify_geometry(geometry: &mut Geometry, extents: &[f32], error: f32) {
    if !geometry.parts.iter().all(geometry::Part::is_indexed) {
        return;
    }
    let (positions, columns, flags) = (geometry.positions(), weighted_columns(geometry), locks(geometry));
    let (mut numbering, mut is_changed) = (Numbering::new(positions.len()), false);
    for part in geometry.parts.iter_mut().filter(|part| part.is_triangle_list()) {
        let extent = part.primitives.iter().map(|(mesh, _)| extents[*mesh]).fold(f32::INFINITY, f32::min);
        let (indices, vertices) = (numbering.apply(&part.indices), numbering.take());
        let used = || vertices.iter().map(|vertex| *vertex as usize);
        let surface = Surface {
            positions: used().map(|vertex| positions[vertex].to_array()).collect(),
            attributes: used().flat_map(|vertex| columns.iter().map(move |column| column[vertex])).collect(),
            flags: used().map(|vertex| flags[vertex]).collect(),
            indices,
        };
        if let Some(fewer) = surface.simplify(error * extent) {
            part.set(fewer.into_iter().map(|index| vertices[index as usize]).collect());
            is_changed = true;
        }
    }
    if is_changed {
        geometry.sort_vertices_by_use();
    }
}

/// One list of triangles, with only the vertices that it uses.
struct Surface {
    indices: Vec<u32>,
    positions: Vec<[f32; 3]>,
    attributes: Vec<f32>,
    flags: Vec<VertexFlags>,
}

impl Surface {
    /// Returns fewer triangles, but at least one, that are within `distance` of these.
    fn simplify(&self, distance: f32) -> Option<Vec<u32>> {
        // The simplifier's error is a mean over each vertex's surroundings, so what it returns has to be measured.
        let mut attempts = ATTEMPTS.into_iter().map_while(|share| self.collapse(distance * share));
        attempts.find(|fewer| self.distance_to(fewer).is_some_and(|found| found <= distance.into()))
    }

    fn collapse(&self, error: f32) -> Option<Vec<u32>> {
        let (count, width) = (self.positions.len(), self.attributes.len() / self.positions.len());
        let settings = SimplifySettings {
            target_index_count: 0,
            target_error: Some(error).filter(|error| *error > 0.0)?,
            options: SimplifyOptions::LOCK_BORDER | SimplifyOptions::ERROR_ABSOLUTE,
        };
        let simplified = meshoptimizer_rs::simplify_with_attributes(
            &self.indices,
            Positions::from_packed(&self.positions),
            Attributes::from_interleaved(&self.attributes, count, width, width, 0).ok()?,
            &vec![1.0; width],
            Some(&self.flags),
            settings,
            &mut geometry::workspace(&self.indices, 8192),
        );
        Some(simplified.ok()?.indices).filter(|fewer| (1..self.indices.len()).contains(&fewer.len()))
    }

    /// The farthest that either surface is from the other, at every corner and inside every triangle.
    fn distance_to(&self, other: &[u32]) -> Option<f64> {
        let area_of = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| Vec3::from(self.positions[corner as usize]).as_dvec3());
            (b - a).cross(c - a).length() / 2.0
        };
        let area: f64 = self.indices.as_chunks().0.iter().map(area_of).sum();
        let mut options = LodQualityOptions::default();
        options.samples_per_unit_area = other.len() as f64 / area;
        let [ours, theirs] = [&self.indices[..], other]
            .map(|indices| LodQualityMesh::new(indices, Positions::from_packed(&self.positions)));
        let quality =
            measure_lod_quality(ours, theirs, &options, &mut geometry::workspace(&self.indices, 8192));
        Some(quality.ok()?.symmetric.max)
    }
}

/// Returns each number that counts towards the error, for every vertex, already weighted.
fn weighted_columns(geometry: &Geometry) -> Vec<Vec<f32>> {
    let mut columns = Vec::new();
    for (semantic, importance) in IMPORTANCE {
        let Some(stream) = geometry.attribute(semantic).filter(|stream| stream.format.width <= 4) else {
            continue;
        };
        let (numbers, width) = (stream.floats(), stream.format.width);
        let column =
            |nth| numbers.iter().skip(nth).step_by(width).map(|number| number * importance).collect();
        columns.extend((0..width).map(column));
    }
    let influences = |set| {
        let numbers =
            |name| geometry.attribute(&format!("{name}_{set}")).filter(|stream| stream.format.width == 4);
        numbers("JOINTS").and_then(Stream::integers).zip(numbers("WEIGHTS").map(Stream::floats))
    };
    // The numbers of joints can't be interpolated. So each joint stands for a corner of a cube, and a vertex for the
    // weighted mean of its joints' corners.
    let mut skin = Vec::new();
    for (joints, weights) in (0..8).map_while(influences) {
        skin.resize(SKIN_WIDTH, vec![0.0; geometry.vertex_count()]);
        for (nth, (joint, weight)) in joints.into_iter().zip(weights).enumerate() {
            for (bit, column) in skin.iter_mut().enumerate() {
                column[nth / 4] += if joint >> bit & 1 == 1 { weight } else { 0.0 };
            }
        }
    }
    columns.extend(skin);
    columns
}

/// Locks the corners of each triangle across which a morph target or a custom attribute varies.
fn locks(geometry: &Geometry) -> Vec<VertexFlags> {
    let mut flags = vec![VertexFlags::EMPTY; geometry.vertex_count()];
    let exact =
        geometry.attributes.iter().filter(|each| each.role.is_delta || each.role.semantic.starts_with('_'));
    for stream in exact.map(|attribute| &attribute.stream) {
        for &[a, b, c] in geometry.parts.iter().flat_map(|part| part.indices.as_chunks().0) {
            if stream.element(a) != stream.element(b) || stream.element(a) != stream.element(c) {
                [a, b, c].into_iter().for_each(|corner| flags[corner as usize] = VertexFlags::LOCK);
            }
        }
    }
    flags
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gltf::passes::mesh::fixture::{Grid, drawn};

    /// Returns the corners of the triangles that are left of a grid, having checked that its border is whole.
    #[track_caller]
    fn check(grid: Grid, error: f32) -> Vec<Vec<f64>> {
        let mut document = grid.document();
        let before = drawn(&document, 0, "POSITION");
        simplify(&mut document, Simplify { error });
        let after = drawn(&document, 0, "POSITION");
        let is_on_border = |corner: &&Vec<f64>| corner[..2].iter().any(|along| [0.0, 1.0].contains(along));
        assert!(before.iter().filter(is_on_border).all(|corner| after.contains(corner)));
        after
    }

    /// The fewest that fill a border of 32 vertices.
    const FEWEST_CORNERS: usize = 30 * 3;

    #[test]
    fn a_plane_keeps_only_its_border() {
        assert_eq!(check(Grid::new(8, |x, y| [x, y, 0.0]), Simplify::default().error).len(), FEWEST_CORNERS);
    }

    #[test]
    fn a_spike_stays_if_it_is_higher_than_the_error() {
        let spike = || Grid::new(8, |x, y| [x, y, if (x, y) == (0.5, 0.5) { 0.031_25 } else { 0.0 }]);
        let tip = vec![0.5, 0.5, 0.031_25];
        assert!(check(spike(), 0.03).contains(&tip));
        assert!(!check(spike(), 0.2).contains(&tip));
        for error in [0.0, -1.0, f32::NAN] {
            assert_eq!(check(spike(), error).len(), 8 * 8 * 6);
        }
    }

    #[test]
    fn what_moves_or_is_marked_keeps_its_vertices() {
        let (plane, middle) = (|| Grid::new(8, |x, y| [x, y, 0.0]), vec![0.5, 0.5, 0.0]);
        let peak = |x: f64, y: f64| f64::from((x, y) == (0.5, 0.5));
        let skinned = plane().joints(|_, _| [0.0, 1.0, 0.0, 0.0]);
        for grid in [
            plane().target(|x, y| [0.0, 0.0, peak(x, y)]),
            plane().with("_KIND", |x, y| [peak(x, y)]),
            skinned.with("WEIGHTS_0", |x, y| [1.0 - peak(x, y), peak(x, y), 0.0, 0.0]),
        ] {
            let corners = check(grid, 0.01);
            assert!(corners.contains(&middle) && corners.len() < 8 * 8 * 3);
        }
    }
}
