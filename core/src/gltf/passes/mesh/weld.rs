use rustc_hash::FxHashMap;

use super::geometry::{self, Geometry, POINTS};
use crate::gltf::Document;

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
    if (count - kept.len()) * size > unindexed * count * index_size {
        for part in &mut geometry.parts {
            part.set(part.indices.iter().map(|index| new_indices[*index as usize]).collect());
        }
        geometry.select_vertices(&kept);
    }
}
