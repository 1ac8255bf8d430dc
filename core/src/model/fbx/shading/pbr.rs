//! The PBR shaders that ufbx knows: Standard Surface, OpenPBR, Stingray PBS, and those of 3ds Max.

use std::f64::consts::TAU;

use glam::{DAffine2, DVec2, DVec3};
use ufbx::{MaterialMap, ShaderType};

use super::slots::{Reader, is_positive, rgb, value};
use crate::model::material::{Bump, Channel, Input, Map, SourceMaterial};

/// The luminances that show as white, which are each shader's default.
const PHYSICAL_WHITE_NITS: f64 = 1500.0;
const OPENPBR_WHITE_NITS: f64 = 1000.0;

impl<'a> Reader<'a, '_> {
    pub fn pbr(&mut self, out: &mut SourceMaterial) {
        let (pbr, features, shader) =
            (&self.material.pbr, &self.material.features, self.material.shader_type);
        out.base_color = self.weighted(&pbr.base_color, &pbr.base_factor, 1.0);
        out.metallic = self.scalar(&pbr.metalness, 0.0);
        out.roughness = self.roughness(&pbr.roughness, &pbr.glossiness, 0.5);
        out.occlusion = self.map(&pbr.ambient_occlusion);
        out.emission = self.weighted(&pbr.emission_color, &pbr.emission_factor, 0.0);
        out.emission_strength = match shader {
            ShaderType::OpenpbrMaterial => 1.0 / OPENPBR_WHITE_NITS,
            _ => self.physical("emit_luminance").map_or(1.0, |nits| nits / PHYSICAL_WHITE_NITS),
        };
        let opacity = rgb(&pbr.opacity).map_or(1.0, |color| color.element_sum() / 3.0);
        out.opacity = self.opacity(&[&pbr.opacity], opacity);
        out.normal = self.bump(&pbr.normal_map, self.number("3dsMax|main|bump_map_amt"));
        out.double_sided = features.double_sided.is_explicit.then_some(features.double_sided.enabled);
        out.unlit = features.unlit.enabled;

        if features.ior.enabled {
            out.ior = value(&pbr.specular_ior).unwrap_or(out.ior);
        }
        if features.specular.enabled {
            out.specular = self.scalar(&pbr.specular_factor, 1.0);
            let color = rgb(&pbr.specular_color).unwrap_or(DVec3::ONE);
            out.specular_color = Input { value: color.into(), map: self.map(&pbr.specular_color) };
        }
        match shader {
            // With so high an index, the specular colour is all of the reflection.
            ShaderType::E3DsMaxPbrSpecGloss => out.ior = 1000.0,
            ShaderType::ShaderfxGraph => self.stingray(out),
            ShaderType::GltfMaterial if pbr.base_color.has_value && out.base_color.map.is_none() => {
                out.opacity.value = pbr.base_color.value_vec4.w;
            }
            _ => {}
        }
        self.anisotropy(out);
        self.transmission(out);
        self.coat(out);
        self.sheen(out);
        self.thin_film(out);
        if features.diffuse_roughness.enabled && is_positive(&pbr.diffuse_roughness) {
            out.losses.push("diffuse roughness");
        }
    }

    fn anisotropy(&mut self, out: &mut SourceMaterial) {
        let pbr = &self.material.pbr;
        out.anisotropy_rotation = value(&pbr.specular_rotation).unwrap_or(0.0) * TAU;
        // Until it had dispersion, the Physical Material gave the ratio of the roughness along U to that along V.
        let is_ratio = self.material.shader_type == ShaderType::E3DsMaxPhysicalMaterial
            && self.physical("dispersion").is_none();
        if !is_ratio {
            out.anisotropy = self.scalar(&pbr.specular_anisotropy, 0.0);
        } else if let Some(ratio) = value(&pbr.specular_anisotropy).filter(|ratio| *ratio > 0.0) {
            out.anisotropy = (1.0 - ratio.min(ratio.recip())).into();
            out.anisotropy_rotation += if ratio < 1.0 { TAU / 4.0 } else { 0.0 };
        }
    }

    /// A slot of one number holds the strength. Otherwise that is `amount`.
    pub fn bump(&mut self, slot: &'a MaterialMap, amount: Option<f64>) -> Option<Bump> {
        let strength = value(slot).filter(|_| slot.value_components == 1).or(amount).unwrap_or(1.0);
        Some(Bump { map: self.map(slot)?, strength, is_named_normal: true })
    }

    /// Maya's Stingray PBS places all of its maps at once, and takes opacity from the colour map.
    fn stingray(&mut self, out: &mut SourceMaterial) {
        let pair = |name, default| {
            let property = self.material.element.props.find_prop(name);
            property.map_or(default, |property| DVec2::new(property.value_vec4.x, property.value_vec4.y))
        };
        let (scale, offset) = (pair("Maya|uv_scale", DVec2::ONE), pair("Maya|uv_offset", DVec2::ZERO));
        let normals = out.normal.as_mut().map(|bump| &mut bump.map);
        let others =
            [&mut out.base_color.map, &mut out.metallic.map, &mut out.roughness.map, &mut out.emission.map];
        for map in others.into_iter().chain([&mut out.occlusion]).flatten().chain(normals) {
            map.placement.transform = DAffine2::from_scale_angle_translation(scale, 0.0, offset);
        }
        if self.number("Maya|use_opacity_map").is_some_and(|flag| flag != 0.0) {
            out.opacity.map =
                out.base_color.map.clone().map(|map| Map { channel: Channel::AlphaOrLuminance, ..map });
        } else {
            out.opacity.value = self.number("Maya|opacity").unwrap_or(1.0);
        }
    }
}
