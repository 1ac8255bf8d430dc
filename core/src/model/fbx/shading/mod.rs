//! What a material's properties mean.

mod classic;
mod lobes;
mod pbr;
mod slots;

use ufbx::ShaderType;

use self::slots::Reader;
use super::names::name;
use crate::model::material::{Map, SourceMaterial};

pub(super) fn is_pbr(material: &ufbx::Material) -> bool {
    material.features.pbr.enabled && material.shader_type != ShaderType::BlenderPhong
}

/// Returns what `material` means. `maps` makes a map of each texture that it uses.
pub(super) fn describe<'a>(
    scene: &'a ufbx::Scene,
    material: &'a ufbx::Material,
    maps: &mut dyn FnMut(&'a ufbx::Texture) -> Option<Map>,
) -> SourceMaterial {
    let (mut reader, mut out) =
        (Reader { scene, material, maps }, SourceMaterial::named(&name(&material.element)));
    if is_pbr(material) {
        reader.pbr(&mut out);
    } else {
        reader.classic(&mut out);
    }
    out
}
