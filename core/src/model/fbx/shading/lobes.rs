//! What a PBR shader has under and over its base: transmission, a coat, sheen and a thin film.

use glam::DVec3;
use ufbx::ShaderType;

use super::slots::{Reader, is_positive, plain_rgb, value};
use crate::gltf::material::saturate;
use crate::gltf::object;
use crate::model::material::{SourceMaterial, Volume};

/// The Abbe number that glTF calls a dispersion of 1.
const UNIT_ABBE_NUMBER: f64 = 20.0;
/// glTF's coat has an index of 1.5, and the shaders' defaults are near that.
const USUAL_COAT_IORS: std::ops::RangeInclusive<f64> = 1.39..=1.61;

impl Reader<'_, '_> {
    pub fn transmission(&mut self, out: &mut SourceMaterial) {
        let (pbr, features) = (&self.material.pbr, &self.material.features);
        if !features.transmission.enabled {
            return;
        }
        out.transmission = self.scalar(&pbr.transmission_factor, 0.0);
        let amount = f64::from(saturate(out.transmission.value));
        if amount == 0.0 && out.transmission.map.is_none() {
            return;
        }
        let (color, dispersion) = (plain_rgb(&pbr.transmission_color), self.dispersion());
        let depth = value(&pbr.transmission_depth).unwrap_or(0.0) * self.scene.metadata.geometry_scale;
        out.volume = if (1e-9..1e9).contains(&depth) && !features.thin_walled.enabled {
            let color = color.unwrap_or(DVec3::ONE).into();
            Some(Volume { thickness: depth, thickness_map: None, distance: depth, color, dispersion })
        } else {
            self.stated_volume()
        };
        // Without a volume, glTF tints what shines through with the base colour.
        if let Some(color) = color.map(|color| if out.volume.is_some() { DVec3::ONE } else { color }) {
            if out.transmission.map.is_none() {
                out.base_color.value = DVec3::from(out.base_color.value).lerp(color, amount).into();
            }
            if (out.transmission.map.is_some() || out.base_color.map.is_some()) && color != DVec3::ONE {
                out.losses.push("the colour of transmission beside a map");
            }
        }
        if dispersion > 0.0 && out.volume.is_none() && !features.thin_walled.enabled {
            out.losses.push("dispersion with no depth");
        }
        if plain_rgb(&pbr.transmission_scatter).is_some_and(|color| color.max_element() > 0.0) {
            out.losses.push("scattering");
        }
        let has_own_roughness = features.transmission_roughness.enabled
            && value(&pbr.transmission_roughness).is_some_and(|own| Some(own) != value(&pbr.roughness));
        if has_own_roughness || is_positive(&pbr.transmission_extra_roughness) {
            out.losses.push("the roughness of transmission");
        }
    }

    /// As glTF measures it.
    fn dispersion(&self) -> f64 {
        let of_abbe_number = |number: f64| if number > 0.0 { UNIT_ABBE_NUMBER / number } else { 0.0 };
        let stated = value(&self.material.pbr.transmission_dispersion).or(self.physical("dispersion"));
        if self.material.shader_type == ShaderType::OpenpbrMaterial {
            let number = self.physical("transmission_dispersion_abbe_number");
            stated.unwrap_or(0.0) * number.map_or(1.0, of_abbe_number)
        } else {
            stated.map_or(0.0, of_abbe_number)
        }
    }

    /// That of 3ds Max's glTF Material, whose numbers are glTF's own.
    fn stated_volume(&mut self) -> Option<Volume> {
        self.number("3dsMax|extension|enableVolume").filter(|flag| *flag != 0.0)?;
        Some(Volume {
            thickness: self.number("3dsMax|extension|volumeThickness").unwrap_or(0.0),
            thickness_map: self.named_map("3dsMax|extension|volumeThicknessMap"),
            distance: self.number("3dsMax|extension|volumeDistance").unwrap_or(0.0),
            color: self.color("3dsMax|extension|volumeColor").unwrap_or(DVec3::ONE).into(),
            dispersion: 0.0,
        })
    }

    pub fn coat(&mut self, out: &mut SourceMaterial) {
        let pbr = &self.material.pbr;
        if !self.material.features.coat.enabled {
            return;
        }
        out.clearcoat = self.scalar(&pbr.coat_factor, 0.0);
        out.clearcoat_roughness = self.roughness(&pbr.coat_roughness, &pbr.coat_glossiness, 0.0);
        out.clearcoat_normal = self.bump(&pbr.coat_normal, None);
        if out.clearcoat.value <= 0.0 && out.clearcoat.map.is_none() {
            return;
        }
        // glTF's coat is clear, so its colour goes into what lies under it.
        let color = plain_rgb(&pbr.coat_color).unwrap_or(DVec3::ONE);
        if out.clearcoat.map.is_none() {
            let tint = DVec3::ONE.lerp(color, saturate(out.clearcoat.value).into());
            out.base_color.tint(tint);
            out.emission.tint(tint);
        } else if color != DVec3::ONE {
            out.losses.push("the colour of a coat that has a map");
        }
        if value(&pbr.coat_ior).is_some_and(|ior| !USUAL_COAT_IORS.contains(&ior)) {
            out.losses.push("the coat's index of refraction");
        }
        if is_positive(&pbr.coat_anisotropy) {
            out.losses.push("the coat's anisotropy");
        }
    }

    pub fn sheen(&mut self, out: &mut SourceMaterial) {
        let pbr = &self.material.pbr;
        if let Some(weight) = self.physical("sheen").filter(|_| !pbr.sheen_factor.has_value) {
            let color = self.color("3dsMax|Parameters|sheen_color").unwrap_or(DVec3::ONE);
            out.sheen_color = (color * weight).to_array().into();
            out.sheen_roughness = self.physical("sheen_roughness").unwrap_or(0.0).into();
        } else if self.material.features.sheen.enabled {
            out.sheen_color = self.weighted(&pbr.sheen_color, &pbr.sheen_factor, 0.0);
            out.sheen_roughness = self.scalar(&pbr.sheen_roughness, 0.0);
        }
    }

    pub fn thin_film(&mut self, out: &mut SourceMaterial) {
        let pbr = &self.material.pbr;
        let unit = if self.material.shader_type == ShaderType::OpenpbrMaterial { 1000.0 } else { 1.0 };
        let thickness = value(&pbr.thin_film_thickness).or(self.physical("thin_film_thickness"));
        let nanometres = thickness.unwrap_or(0.0) * unit;
        let weight = saturate(value(&pbr.thin_film_factor).or(self.physical("thin_film")).unwrap_or(1.0));
        let ior = value(&pbr.thin_film_ior).or(self.physical("thin_film_ior"));
        if weight > 0.0 && nanometres > 0.0 && nanometres < 1e9 {
            let iridescence = object! {
                "iridescenceFactor": weight,
                "iridescenceIor": ior.map(|ior| ior.clamp(1.0, 100.0) as f32),
                "iridescenceThicknessMaximum": nanometres as f32,
            };
            out.extensions.push(("KHR_materials_iridescence", iridescence));
        }
    }
}
