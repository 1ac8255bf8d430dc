mod encode;
mod grid;
#[cfg(test)]
mod tests;

use super::geometry::{self, Geometry};
use crate::gltf::accessor::ComponentType;
use crate::gltf::{Document, List};

/// The options of [`quantize`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Quantize {
    /// Also rounds positions, normals, tangents and morph targets, and so may require KHR_mesh_quantization.
    pub use_extension: bool,
}

/// The steps that floats are rounded to.
const TEXCOORD_STEP: f64 = 1.0 / 65_536.0;
const DIRECTION_STEP: f64 = 1.0 / 1024.0;

/// Stores attributes in fewer bits.
///
/// | Attribute | Becomes |
/// |---|---|
/// | Texture coordinates and colours from 0 to 1 | 16 bits, or 8 for colours that lose nothing |
/// | Weights | The same, with a sum of exactly one |
/// | Joints | 8 bits if they fit |
/// | Normals and tangents, with the extension | 16 bits |
/// | Positions, other coordinates and morph targets, with the extension | Floats on a grid, which compress well |
///
/// Positions stay floats so that no node, instance or skin needs another transform. Each mesh has a grid of its own, and
/// no vertex moves by more than 1/16,384 of the mesh's extent, even with every morph target applied. Custom attributes
/// stay exact, and so do coordinates that a material magnifies or does not filter.
pub(crate) fn quantize(document: &mut Document, options: Quantize) {
    let geometries = geometry::read(document);
    let steps = match options.use_extension {
        true => grid::steps(document, &geometries),
        false => vec![0.0; geometries.len()],
    };
    geometry::edit(document, geometries.into_iter().zip(steps).collect(), |geometry, step| {
        quantize_geometry(geometry, step, options);
    });
    if options.use_extension && has_integer_directions(document) {
        document.require_extensions(["KHR_mesh_quantization"]);
    }
}

fn has_integer_directions(document: &Document) -> bool {
    let attributes = document
        .items(List::Meshes)
        .flat_map(|mesh| mesh.list("primitives"))
        .flat_map(|each| each.map("attributes"));
    attributes
        .filter(|(semantic, _)| semantic == "NORMAL" || semantic == "TANGENT")
        .filter_map(|(_, index)| document.item(List::Accessors, index.as_index()?)?.index("componentType"))
        .any(|component| component == ComponentType::I16 as usize)
}

/// `step` is that of the positions' grid, or zero to leave them.
fn quantize_geometry(geometry: &mut Geometry, step: f64, Quantize { use_extension }: Quantize) {
    let exact_texcoords = geometry.parts.iter().any(|part| part.needs.exact_texcoords);
    let has_one_set_of_weights = geometry.attribute("WEIGHTS_1").is_none();
    // The errors of the targets add up, and together they get as much as the base does.
    let delta_step = step / geometry.targets.next_power_of_two() as f64;
    for attribute in &mut geometry.attributes {
        let (stream, semantic) = (&attribute.stream, &*attribute.role.semantic);
        let name = semantic.split_once('_').map_or(semantic, |(name, _)| name);
        let smaller = match (name, attribute.role.is_delta) {
            ("JOINTS", false) => encode::joints(stream),
            _ if stream.format.component != ComponentType::F32 => None,
            ("WEIGHTS", false) if has_one_set_of_weights => encode::weights(stream),
            ("COLOR", false) => encode::colors(stream),
            ("TEXCOORD", false) if !exact_texcoords => encode::fractions(stream)
                .or_else(|| use_extension.then(|| encode::on_grid(stream, TEXCOORD_STEP)).flatten()),
            _ if !use_extension => None,
            ("POSITION", false) => encode::on_grid(stream, step),
            ("POSITION", true) => encode::on_grid(stream, delta_step),
            ("NORMAL" | "TANGENT", false) => encode::directions(stream),
            ("NORMAL" | "TANGENT", true) => encode::on_grid(stream, DIRECTION_STEP),
            _ => None,
        };
        if let Some(smaller) = smaller {
            attribute.set(smaller);
        }
    }
}
