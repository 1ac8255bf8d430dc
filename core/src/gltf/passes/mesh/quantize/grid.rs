//! The grid that the positions of each mesh are rounded to.
//!
//! Its step is a power of two, and it passes through the origin. So round numbers stay exact, and tiles still meet.

use std::collections::BTreeSet;

use crate::gltf::passes::mesh::extent;
use crate::gltf::passes::mesh::geometry::Geometry;
use crate::gltf::{Document, List};
use crate::parallel;

/// How far a vertex may move, as a fraction of its mesh's extent.
const ERROR: f64 = 1.0 / 16_384.0;

/// A little over half the diagonal of a unit cube, which is the farthest that rounding moves a point.
const HALF_DIAGONAL: f64 = 0.87;

/// How many steps nearly every triangle is long, at least. This keeps the small details of a large mesh in shape.
const STEPS_IN_A_TRIANGLE: f64 = 16.0;

/// Returns the step for each geometry, or zero if its positions must stay.
pub(super) fn steps(document: &Document, geometries: &[Geometry]) -> Vec<f64> {
    let extents = extent::of_meshes(document, geometries);
    let instanced =
        document.items(List::Nodes).filter(|node| node.extension("EXT_mesh_gpu_instancing").is_some());
    let instanced = BTreeSet::from_iter(instanced.filter_map(|node| node.index("mesh")));
    let meshes_of = |geometry: &Geometry| {
        Vec::from_iter(geometry.parts.iter().flat_map(|part| &part.primitives).map(|(mesh, _)| *mesh))
    };
    let meshes: Vec<_> = geometries.iter().map(meshes_of).collect();
    let mut steps = parallel::map(geometries.iter().zip(&meshes).collect(), |(geometry, meshes)| {
        let extent = meshes.iter().map(|mesh| extents[*mesh]).fold(f32::INFINITY, f32::min);
        // Morph targets are rounded too, and so are the transforms of instances. Those get the other half.
        let is_shared = geometry.targets > 0 || meshes.iter().any(|mesh| instanced.contains(mesh));
        let share = if is_shared { 0.5 } else { 1.0 };
        let coarsest = f64::from(extent) * ERROR * share / HALF_DIAGONAL;
        let detail = small_triangle(geometry).map_or(coarsest, |size| f64::from(size) / STEPS_IN_A_TRIANGLE);
        power_of_two_below(coarsest.min(detail))
    });

    // The primitives of a mesh share a grid, or cracks would open between them. Each takes the finest that it is linked to.
    let mut members = vec![Vec::new(); extents.len()];
    for (geometry, meshes) in meshes.iter().enumerate() {
        meshes.iter().for_each(|mesh| members[*mesh].push(geometry));
    }
    let mut finest_first = Vec::from_iter(0..geometries.len());
    finest_first.sort_by(|one, other| steps[*one].total_cmp(&steps[*other]));
    let mut is_reached = vec![false; geometries.len()];
    for first in finest_first {
        let mut stack = vec![first];
        while let Some(geometry) = stack.pop() {
            if !std::mem::replace(&mut is_reached[geometry], true) {
                steps[geometry] = steps[first];
                meshes[geometry].iter().for_each(|mesh| stack.append(&mut members[*mesh]));
            }
        }
    }
    steps
}

/// The size that one triangle in a hundred is smaller than.
fn small_triangle(geometry: &Geometry) -> Option<f32> {
    let positions = geometry.positions();
    let lists = geometry.parts.iter().filter(|part| part.is_triangle_list());
    let sizes = lists.flat_map(|part| part.indices.as_chunks::<3>().0).map(|corners| {
        let [a, b, c] = corners.map(|corner| positions[corner as usize]);
        (a.max(b).max(c) - a.min(b).min(c)).max_element()
    });
    let mut sizes =
        Some(Vec::from_iter(sizes.filter(|size| *size > 0.0))).filter(|sizes| !sizes.is_empty())?;
    let nth = sizes.len() / 100;
    Some(*sizes.select_nth_unstable_by(nth, f32::total_cmp).1)
}

fn power_of_two_below(number: f64) -> f64 {
    if number > 0.0 { libm::scalbn(1.0, libm::ilogb(number)) } else { 0.0 }
}
