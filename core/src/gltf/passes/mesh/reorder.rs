use meshoptimizer_rs::{optimize_vertex_cache, optimize_vertex_cache_strip};

use super::geometry::{self, Numbering, Part};
use crate::gltf::Document;

/// The options of [`reorder`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Reorder {
    /// Chooses an order that compresses better, and is a little slower to draw.
    pub for_size: bool,
}

/// Sorts triangles for the vertex cache, then vertices by their first use, and drops the vertices that are not drawn.
///
/// Blended triangles, points, lines, strips and fans are still drawn in the order that they had. What has no indices is
/// left as it is.
pub(crate) fn reorder(document: &mut Document, options: Reorder) {
    let optimize = if options.for_size { optimize_vertex_cache_strip } else { optimize_vertex_cache };
    geometry::edit_all(document, |geometry| {
        if !geometry.parts.iter().all(Part::is_indexed) {
            return;
        }
        let mut numbering = Numbering::new(geometry.vertex_count());
        for part in
            geometry.parts.iter_mut().filter(|part| part.is_triangle_list() && !part.needs.triangle_order)
        {
            // A part may use few of the vertices, and should take time only for those.
            let (indices, vertices) = (numbering.apply(&part.indices), numbering.take());
            if let Ok(sorted) = optimize(&indices, vertices.len(), &mut geometry::workspace(&indices, 512)) {
                part.set(sorted.into_iter().map(|index| vertices[index as usize]).collect());
            }
        }
        geometry.sort_vertices_by_use();
    });
}
