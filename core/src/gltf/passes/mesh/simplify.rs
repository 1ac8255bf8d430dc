use glam::Vec3;
use meshoptimizer_rs::{Attributes, Positions, SimplifyOptions, SimplifySettings, VertexFlags};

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
            positions: used().map(|vertex| positions[vertex]).collect(),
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
    positions: Vec<Vec3>,
    attributes: Vec<f32>,
    flags: Vec<VertexFlags>,
}

impl Surface {
    /// Returns fewer triangles, but at least one, that are within `distance` of these.
    fn simplify(&self, distance: f32) -> Option<Vec<u32>> {
        let positions = Vec::from_iter(self.positions.iter().map(Vec3::to_array));
        let width = self.attributes.len() / positions.len();
        let attributes =
            Attributes::from_interleaved(&self.attributes, positions.len(), width, width, 0).ok()?;
        let settings = SimplifySettings {
            target_index_count: 0,
            target_error: Some(distance).filter(|distance| *distance > 0.0)?,
            options: SimplifyOptions::LOCK_BORDER | SimplifyOptions::ERROR_ABSOLUTE,
        };
        let simplified = meshoptimizer_rs::simplify_with_attributes(
            &self.indices,
            Positions::from_packed(&positions),
            attributes,
            &vec![1.0; width],
            Some(&self.flags),
            settings,
            &mut geometry::workspace(&self.indices, 8192),
        );
        simplified
            .ok()
            .map(|mesh| mesh.indices)
            .filter(|fewer| (1..self.indices.len()).contains(&fewer.len()))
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
