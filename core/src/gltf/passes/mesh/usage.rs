//! What each accessor is for. One accessor may not serve two purposes.

use crate::gltf::{Document, JsonRef, List};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Usage {
    Vertices,
    Indices,
    InverseBindMatrices,
    KeyTimes,
    KeyValues,
    SplineValues,
    /// Only extensions use it, if anything does.
    Other,
    /// More than one of the above.
    Mixed,
}

/// Returns the usage of each accessor.
pub(super) fn of_accessors(document: &Document) -> Vec<Usage> {
    let mut usages = vec![Usage::Other; document.count(List::Accessors)];
    let mut note = |accessor: Option<usize>, usage: Usage| {
        if let Some(known) = accessor.and_then(|index| usages.get_mut(index)) {
            *known = if [Usage::Other, usage].contains(known) { usage } else { Usage::Mixed };
        }
    };
    for primitive in document.items(List::Meshes).flat_map(|mesh| mesh.list("primitives")) {
        for (_, accessor) in
            primitive.map("attributes").chain(primitive.list("targets").flat_map(JsonRef::members))
        {
            note(accessor.as_index(), Usage::Vertices);
        }
        note(primitive.index("indices"), Usage::Indices);
    }
    for skin in document.items(List::Skins) {
        note(skin.index("inverseBindMatrices"), Usage::InverseBindMatrices);
    }
    for sampler in document.items(List::Animations).flat_map(|clip| clip.list("samplers")) {
        let is_spline = sampler.text("interpolation").as_deref() == Some("CUBICSPLINE");
        note(sampler.index("input"), Usage::KeyTimes);
        note(sampler.index("output"), if is_spline { Usage::SplineValues } else { Usage::KeyValues });
    }
    usages
}
