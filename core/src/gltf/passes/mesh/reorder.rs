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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gltf::List;
    use crate::gltf::accessor::{self, ComponentType, Format};
    use crate::gltf::passes::mesh::fixture::{Grid, attribute, copy_mesh, drawn, json, primitive, triangles};

    /// A grid whose triangles are each far from the last.
    fn scattered() -> Grid {
        let mut grid = Grid::new(8, |x, y| [x, y, 0.0]).target(|x, y| [0.0, 0.0, x * y]);
        grid.indices = (0..128).flat_map(|nth| grid.indices.as_chunks::<3>().0[nth * 37 % 128]).collect();
        grid
    }

    /// Returns the document, having checked that it draws the same, and whether in the same order.
    #[track_caller]
    fn check(before: Document, keeps_order: bool) -> Document {
        let mut after = before.clone();
        reorder(&mut after, Reorder::default());
        for mesh in 0..before.count(List::Meshes) {
            assert_eq!(
                triangles(&after, mesh, &["POSITION", "0"]),
                triangles(&before, mesh, &["POSITION", "0"])
            );
        }
        assert_eq!(drawn(&after, 0, "POSITION") == drawn(&before, 0, "POSITION"), keeps_order);
        after
    }

    #[test]
    fn few_vertices_are_transformed_twice() {
        let document = check(scattered().document(), false);
        let indices = accessor::read(&document, primitive(&document, 0).index("indices").unwrap()).unwrap();
        let mut misses = Vec::new();
        for index in indices.numbers {
            if !misses.iter().rev().take(16).any(|cached| *cached == index) {
                misses.push(index);
            }
        }
        assert!(misses.len() < 81 * 3 / 2, "{}", misses.len());
        assert_eq!(misses[..4], [0.0, 1.0, 2.0, 3.0]);
    }

    #[test]
    fn an_order_that_shows_is_kept() {
        check(scattered().material(r#"{"alphaMode": "BLEND"}"#).document(), true);
        let variants = r#"{"KHR_materials_variants": {"mappings": [{"material": 1}]}}"#;
        let mut document = scattered().material("{}").set("extensions", variants).document();
        document.push(List::Materials, json(r#"{"alphaMode": "BLEND"}"#));
        check(document, true);
        for mode in ["0", "1", "3", "5", "6"] {
            check(scattered().set("mode", mode).document(), true);
        }
    }

    #[test]
    fn shared_vertices_stay_shared_and_those_not_drawn_go() {
        let mut grid = scattered();
        grid.indices = vec![40, 41, 50];
        let mut document = grid.document();
        copy_mesh(&mut document, |document, primitive| {
            let format = Format::new(ComponentType::U8, 1);
            primitive.set("indices", accessor::write(document, &[50, 41, 7], format, None));
        });
        let document = check(document, true);
        assert_eq!(attribute(&document, 0, "POSITION").index("count"), Some(4));
        let [one, other] =
            [0, 1].map(|mesh| primitive(&document, mesh).get("attributes").unwrap().to_string());
        assert_eq!(one, other);
    }

    #[test]
    fn a_sparse_target_stays_sparse_and_keeps_its_name() {
        let mut document = scattered().document();
        let indices = document.add_view(vec![40].into());
        let values = document.add_view([1f32, 2.0, 3.0].map(f32::to_le_bytes).concat().into());
        document.items_mut(List::Accessors)[1] = json(&format!(
            r#"{{"name": "smile", "count": 81, "type": "VEC3", "componentType": 5126, "sparse": {{"count": 1,
                "indices": {{"bufferView": {indices}, "componentType": 5121}}, "values": {{"bufferView": {values}}}}}}}"#
        ));
        let document = check(document, false);
        let target = attribute(&document, 0, "0");
        assert_eq!(
            (target.index("bufferView"), target.get("sparse").unwrap().index("count")),
            (None, Some(1))
        );
        assert_eq!(
            (target.text("name").as_deref(), target.floats("max")),
            (Some("smile"), Some([1.0, 2.0, 3.0]))
        );
    }
}
