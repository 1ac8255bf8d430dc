//! The size of each mesh, which the errors of its vertices are measured against.

use glam::Vec3;

use super::geometry::Geometry;
use crate::gltf::{Document, List};
use crate::parallel;

/// Returns for each mesh the longest side of the box around the vertices that it draws. It is zero for a mesh that is
/// not wholly in `geometries`, or that has a position which is not finite.
pub(super) fn of_meshes(document: &Document, geometries: &[Geometry]) -> Vec<f32> {
    let empty = (Vec3::INFINITY, Vec3::NEG_INFINITY);
    let boxes_of_parts = parallel::map(geometries.iter().collect(), |geometry| {
        let positions = geometry.positions();
        let is_finite = positions.iter().all(|position| position.is_finite());
        let box_around = |indices: &[u32]| {
            let drawn = indices.iter().map(|index| positions[*index as usize]);
            drawn.fold(empty, |(min, max), position| (min.min(position), max.max(position)))
        };
        Vec::from_iter(geometry.parts.iter().map(|part| is_finite.then(|| box_around(&part.indices))))
    });
    let meshes = document.items(List::Meshes).map(|mesh| (mesh.list("primitives").count(), empty));
    let mut meshes: Vec<_> = meshes.collect();
    let parts = geometries.iter().flat_map(|geometry| &geometry.parts);
    for (part, bounds) in parts.zip(boxes_of_parts.into_iter().flatten()) {
        let Some((part_min, part_max)) = bounds else { continue };
        for (mesh, _) in &part.primitives {
            let (missing, (min, max)) = &mut meshes[*mesh];
            (*missing, *min, *max) = (*missing - 1, min.min(part_min), max.max(part_max));
        }
    }
    let extent = |(missing, (min, max)): (usize, (Vec3, Vec3))| {
        Some((max - min).max_element()).filter(|side| missing == 0 && side.is_finite()).unwrap_or(0.0)
    };
    meshes.into_iter().map(extent).collect()
}
