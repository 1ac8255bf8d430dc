//! FBX's own materials, Lambert and Phong, with each exporter's habits.

use glam::DVec3;
use ufbx::{PropFlags, ShaderType};

use super::slots::{Reader, rgb, value};
use crate::model::fbx::load::{is_from_blender, number, own_number};
use crate::model::material::{Bump, Input, Map, SourceMaterial};

/// The opacity of a Lambert or Phong material.
///
/// Transparency is a colour times a factor. Maya varies the colour and 3ds Max the factor, and others write only one of
/// them. Most also write the result, as `Opacity`.
fn classic_opacity(scene: &ufbx::Scene, material: &ufbx::Material) -> f64 {
    let properties =
        ["TransparentColor", "TransparencyFactor"].map(|name| material.element.props.find_prop(name));
    let is_keyed =
        properties.into_iter().flatten().any(|property| property.flags.has_any(PropFlags::ANIMATED));
    // A template's is 1, and says nothing.
    let result = number(&material.element, "Opacity").filter(|opacity| *opacity != 1.0);
    if let Some(opacity) = result.or(own_number(&material.element, "Opacity")).filter(|_| !is_keyed) {
        return opacity;
    }
    let factor = value(&material.fbx.transparency_factor);
    let color = rgb(&material.fbx.transparency_color).map_or(0.0, |color| color.element_sum() / 3.0);
    let transparency = match factor {
        Some(factor) if is_from_blender(scene) || color == 0.0 && factor < 1.0 => factor,
        factor => factor.unwrap_or(1.0) * color,
    };
    // With nothing to confirm it, a factor of 1 on white is an exporter's default, and no invisible material.
    if transparency >= 1.0 && !is_keyed && !is_from_blender(scene) { 1.0 } else { 1.0 - transparency }
}

impl Reader<'_, '_> {
    pub fn classic(&mut self, out: &mut SourceMaterial) {
        let (fbx, pbr) = (&self.material.fbx, &self.material.pbr);
        out.base_color = self.weighted(&fbx.diffuse_color, &fbx.diffuse_factor, 1.0);
        if out.base_color.map.is_none() {
            out.base_color.map = self.named_map("3dsMax|maps|texmap_diffuse");
        }
        out.emission = self.weighted(&fbx.emission_color, &fbx.emission_factor, 0.0);
        let opacity = classic_opacity(self.scene, self.material);
        out.opacity = self.opacity(&[&fbx.transparency_color, &fbx.transparency_factor], opacity);

        let strength = value(&fbx.bump_factor).unwrap_or(1.0);
        let normals = self.map(&fbx.normal_map).map(|map| Bump { map, strength, is_named_normal: true });
        let heights = self.map(&fbx.bump).or_else(|| self.named_map("3dsMax|maps|texmap_bump"));
        let mut bumps =
            normals.into_iter().chain(heights.map(|map| Bump { map, strength, is_named_normal: false }));
        (out.normal, out.second_bump) = (bumps.next(), bumps.next());

        if self.material.shader_type == ShaderType::BlenderPhong {
            // These are Principled BSDF's values. Its specular level is halved, and is 0.5 by default.
            out.metallic = self.scalar(&pbr.metalness, 0.0);
            out.roughness = self.scalar(&pbr.roughness, 0.5);
            let map = self.map(&fbx.specular_factor).map(|map| Map { levels: [0.0, 2.0], ..map });
            out.specular = Input { value: value(&fbx.specular_factor).map_or(1.0, |level| level * 4.0), map };
        } else if self.material.shader_type == ShaderType::FbxLambert {
            out.specular = 0.0.into();
        } else {
            self.phong_highlight(out);
        }
    }

    fn phong_highlight(&mut self, out: &mut SourceMaterial) {
        let fbx = &self.material.fbx;
        // This roughness gives a highlight as wide as the exponent does.
        let roughness = |exponent: f64| (2.0 / (exponent.max(0.0) + 2.0)).sqrt().sqrt();
        let map = self.map(&fbx.specular_exponent).map(|map| Map { levels: [1.0, 0.0], ..map });
        out.roughness = Input { value: value(&fbx.specular_exponent).map_or(1.0, roughness), map };

        // Mid grey, the usual default, is an ordinary surface's reflection. More would look like metal.
        let Input { value, map } = self.weighted(&fbx.specular_color, &fbx.specular_factor, 0.5);
        let doubled = |color: [f64; 3]| {
            let color = DVec3::from(color) * 2.0;
            color / color.max_element().max(1.0)
        };
        if let Some(map) = map {
            out.specular_color.map = Some(Map { tint: doubled(map.tint).into(), ..map });
        } else {
            let (color, strength) = (doubled(value), doubled(value).max_element());
            out.specular = strength.into();
            out.specular_color = if strength > 0.0 { (color / strength).to_array() } else { [1.0; 3] }.into();
        }
    }
}
