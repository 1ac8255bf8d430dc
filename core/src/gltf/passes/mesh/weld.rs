use rustc_hash::FxHashMap;

use super::geometry::{self, Geometry, POINTS};
use crate::gltf::Document;

/// About how many bytes of JSON an accessor and its view take.
const ACCESSOR_SIZE: usize = 128;

/// Merges the vertices that are equal, bit for bit, in every attribute and morph target. A primitive that has no indices
/// gets them, if that makes it smaller.
pub(crate) fn weld(document: &mut Document) {
    geometry::edit_all(document, weld_geometry);
}

fn weld_geometry(geometry: &mut Geometry) {
    if geometry.parts.iter().any(|part| part.mode == POINTS && !part.is_indexed()) {
        return;
    }
    let count = geometry.vertex_count();
    let size: usize =
        geometry.attributes.iter().map(|attribute| attribute.stream.format.element_size()).sum();
    let (mut vertices, mut offset) = (vec![0; count * size], 0);
    for attribute in &geometry.attributes {
        for (vertex, element) in vertices.chunks_mut(size).zip(attribute.stream.elements()) {
            vertex[offset..][..element.len()].copy_from_slice(element);
        }
        offset += attribute.stream.format.element_size();
    }
    let (mut numbers, mut kept) =
        (FxHashMap::with_capacity_and_hasher(count, Default::default()), Vec::new());
    let new_indices = Vec::from_iter((0..).zip(vertices.chunks(size)).map(|(index, vertex)| {
        *numbers.entry(vertex).or_insert_with(|| {
            kept.push(index);
            kept.len() as u32 - 1
        })
    }));
    let index_size = if kept.len() <= usize::from(u16::MAX) { 2 } else { 4 };
    let unindexed = geometry.parts.iter().filter(|part| !part.is_indexed()).count();
    if (count - kept.len()) * size > unindexed * (count * index_size + ACCESSOR_SIZE) {
        for part in &mut geometry.parts {
            part.set(part.indices.iter().map(|index| new_indices[*index as usize]).collect());
        }
        geometry.select_vertices(&kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gltf::List;
    use crate::gltf::passes::mesh::fixture::{Grid, attribute, drawn};

    /// Welding leaves `vertices` of the grid's 25, and draws the same.
    #[track_caller]
    fn check(mut document: Document, vertices: usize) {
        let before = drawn(&document, 0, "POSITION");
        weld(&mut document);
        assert_eq!(attribute(&document, 0, "POSITION").index("count"), Some(vertices));
        assert_eq!(drawn(&document, 0, "POSITION"), before);
    }

    /// Its rows lie on one another.
    fn folded() -> Grid {
        Grid::new(4, |x, _| [x, 0.0, 0.0])
    }

    #[test]
    fn vertices_merge_only_if_all_of_them_is_equal() {
        check(folded().document(), 5);
        check(folded().with("_ID", |_, y| [y.round()]).document(), 10);
        check(folded().target(|_, y| [y, 0.0, 0.0]).document(), 25);
        check(folded().set("extensions", r#"{"ACME_per_vertex": {}}"#).document(), 25);
    }

    #[test]
    fn a_strip_gets_indices_and_points_do_not() {
        for (mode, vertices) in [("5", 5), ("0", 25)] {
            let mut document = folded().set("mode", mode).document();
            document.items_mut(List::Meshes)[0].entry("primitives").items_mut()[0].remove("indices");
            check(document, vertices);
        }
    }
}
