//! Which glTF value and texture each part of a [`SourceMaterial`] becomes.

use std::collections::BTreeSet;

use glam::DAffine2;

use super::inspect::Coverage;
use super::packing;
use super::source::{Bump, Channel, Input, Map, SourceMaterial};
use super::textures::{Fill, Textures};
use crate::document::AlphaMode;
use crate::gltf::material::{PbrMaterial, TextureInfo, TextureTransform, saturate};
use crate::gltf::{Document, JsonBuf};
use crate::model::pixels;

/// The making of one material, for primitives that have so many UV sets, and normals or none.
pub(super) struct Conversion<'a> {
    pub name: &'a str,
    pub uv_sets: usize,
    pub has_normals: bool,
    pub baked_uvs: Vec<(usize, DAffine2)>,
    pub textures: &'a mut Textures,
    pub warnings: &'a mut BTreeSet<(String, &'static str)>,
    pub document: &'a mut Document,
}

/// Splits a map's levels into those that its pixels must get, and a factor that glTF can apply.
fn split_levels(map: &Map) -> ([f64; 2], f64) {
    match map.levels {
        [0.0, white] if white <= 1.0 => ([0.0, 1.0], white),
        levels => (levels, 1.0),
    }
}

/// Returns what fills one channel with a map of one value, and its factor.
fn scalar_fill(map: &Map) -> (Fill<'_>, f64) {
    let (levels, factor) = split_levels(map);
    (Fill::From(map, map.channel, levels), factor)
}

/// Returns what fills red, green and blue with a map of colours, and its factor.
fn color_fills(map: &Map) -> ([Fill<'_>; 4], [f64; 3]) {
    let (levels, factor) = split_levels(map);
    let from = |channel| Fill::From(map, channel, levels);
    let fills = [from(Channel::Red), from(Channel::Green), from(Channel::Blue), Fill::Unused];
    (fills, map.tint.map(|channel| channel * factor))
}

impl Conversion<'_> {
    /// Returns whether the primitive `has` what a map needs, and warns if not.
    fn requires(&mut self, has: bool) -> bool {
        if !has {
            let name = self.name;
            let message = format!(
                "a texture of `{name}` is left off a mesh that has no texture coordinates or normals"
            );
            self.warnings.insert((message, "Export the model with both."));
        }
        has
    }

    fn info(&mut self, image: usize, map: &Map) -> TextureInfo {
        let index = self.textures.texture(image, map.placement.clamp, self.document);
        let uv_set = Some(map.placement.uv_set).filter(|set| *set < self.uv_sets).unwrap_or(0);
        let matrix = Some(packing::flip_v(map.placement.transform)).filter(DAffine2::is_finite);
        let matrix = matrix.unwrap_or(DAffine2::IDENTITY);
        if let Some(transform) = TextureTransform::of(matrix) {
            return TextureInfo { uv_set, transform, ..TextureInfo::new(index) };
        }
        let known = self.baked_uvs.iter().position(|baked| *baked == (uv_set, matrix));
        let at = known.unwrap_or_else(|| {
            self.baked_uvs.push((uv_set, matrix));
            self.baked_uvs.len() - 1
        });
        TextureInfo { uv_set: self.uv_sets + at, ..TextureInfo::new(index) }
    }

    /// Returns a texture of `fills`, unless none is from a map, or a map can't be used.
    fn texture(&mut self, fills: [Fill<'_>; 4]) -> Option<(TextureInfo, Coverage)> {
        let maps =
            fills.iter().filter_map(|fill| if let Fill::From(map, ..) = fill { Some(*map) } else { None });
        let maps: Vec<_> = maps.collect();
        let first = *maps.first()?;
        self.requires(self.uv_sets > 0).then_some(())?;
        let misfit = |frame: &Map| maps.iter().find(|map| !packing::fits(&map.placement, &frame.placement));
        let frame = maps.iter().copied().find(|frame| misfit(frame).is_none()).unwrap_or(first);
        let added = self.textures.packed(fills, frame, self.document)?;
        if let Some(other) = misfit(frame) {
            let message = format!(
                "glTF has one texture for `{}` and `{}` of `{}`, so the second now has the UV set of the first, and repeats with it",
                frame.name, other.name, self.name
            );
            self.warnings.insert((message, "Give both maps one placement."));
        }
        Some((self.info(added.image, frame), added.coverage))
    }

    /// Returns the factor and the texture of a value that glTF reads from the channel at `at`.
    pub fn scalar(
        &mut self,
        input: &Input<f64>,
        at: usize,
        fills: [Fill<'static>; 4],
    ) -> (f64, Option<TextureInfo>) {
        let textured = input.map.as_ref().and_then(|map| {
            let (mut fills, (fill, factor)) = (fills, scalar_fill(map));
            fills[at] = fill;
            Some((factor, Some(self.texture(fills)?.0)))
        });
        textured.unwrap_or((input.value, None))
    }

    pub fn color(&mut self, input: &Input<[f64; 3]>) -> ([f64; 3], Option<TextureInfo>) {
        let textured = input.map.as_ref().map(color_fills);
        let textured = textured.and_then(|(fills, factor)| Some((factor, Some(self.texture(fills)?.0))));
        textured.unwrap_or((input.value, None))
    }

    pub fn normals(&mut self, bump: Option<&Bump>) -> Option<TextureInfo> {
        let bump = bump.filter(|_| self.requires(self.uv_sets > 0 && self.has_normals))?;
        let image = self.textures.normals(bump, self.document)?;
        Some(TextureInfo { strength: bump.finite_strength(), ..self.info(image, &bump.map) })
    }

    /// Returns the one normal map of two bump maps, or else that of the first.
    fn summed_normals(&mut self, first: &Bump, second: &Bump) -> Option<TextureInfo> {
        // Exporters name one file in several slots, so that each reader finds it.
        if self.uv_sets == 0
            || !self.has_normals
            || self.textures.file(&first.map) == self.textures.file(&second.map)
        {
            return self.normals(Some(first));
        }
        // Two of one kind are more likely two versions of one surface.
        let are_layers = self.textures.has_normals(first) != self.textures.has_normals(second);
        let frame = [(first, second), (second, first)]
            .into_iter()
            .find(|(frame, other)| are_layers && packing::fits(&other.map.placement, &frame.map.placement));
        if let Some((Bump { map: frame, .. }, _)) = frame
            && let Some(image) = self.textures.summed_normals([first, second], frame, self.document)
        {
            return Some(self.info(image, frame));
        }
        let message = format!(
            "`{}` of `{}` can't be added to `{}`, and is left out",
            second.map.name, self.name, first.map.name
        );
        self.warnings.insert((message, "Bake both into one normal map."));
        self.normals(Some(first))
    }

    fn normal_texture(&mut self, source: &SourceMaterial) -> Option<TextureInfo> {
        let normals = match (&source.normal, &source.second_bump) {
            (Some(first), Some(second)) => self.summed_normals(first, second),
            (first, second) => self.normals(first.as_ref().or(second.as_ref())),
        };
        // Anisotropy needs tangents, which a loader makes only for a normal map.
        if normals.is_none() && source.is_anisotropic() {
            if self.uv_sets == 0 || !self.has_normals {
                let message = format!(
                    "the anisotropy of `{}` is left off a mesh that has no texture coordinates or normals",
                    self.name
                );
                self.warnings.insert((message, "Export the model with both."));
                return None;
            }
            let map = Map::new("flat", pixels::one_pixel([128, 128, 255]).bytes);
            return self.normals(Some(&Bump { map, strength: 1.0, is_named_normal: true }));
        }
        normals
    }

    /// Returns what goes into the alpha of the colour texture, and its factor.
    fn alpha_fill<'s>(&mut self, source: &'s SourceMaterial) -> Option<(Fill<'s>, f64)> {
        let color = source.base_color.map.as_ref();
        let alpha_of = |map| Fill::From(map, Channel::Alpha, [0.0, 1.0]);
        let Some(map) = &source.opacity.map else {
            // Alpha that nothing names may be gloss or a mask for tinting, which is seldom all or nothing.
            let (color, opacity) = (color?, source.opacity.value);
            return match self.textures.coverage(color) {
                Coverage::CutOut => Some((alpha_of(color), opacity)),
                Coverage::Translucent if opacity < 1.0 => Some((alpha_of(color), opacity)),
                Coverage::Empty if opacity < 1.0 => Some((Fill::Constant(u8::MAX), opacity)),
                _ => None,
            };
        };
        if map.channel != Channel::AlphaOrLuminance {
            return Some(scalar_fill(map));
        }
        let greatest = map.levels[0].max(map.levels[1]);
        if matches!(self.textures.coverage(map), Coverage::CutOut | Coverage::Translucent) {
            return Some((alpha_of(map), greatest));
        }
        // A colour map is named here for its alpha, and never so that its dark parts vanish.
        let is_color = color.is_some_and(|color| self.textures.file(color) == self.textures.file(map));
        Some(if is_color { (Fill::Unused, greatest) } else { scalar_fill(map) })
    }

    /// Returns the base colour's factor and texture, and the alpha mode.
    fn base_color(&mut self, source: &SourceMaterial) -> ([f64; 4], Option<TextureInfo>, AlphaMode) {
        let plain = ([Fill::Constant(u8::MAX); 4], source.base_color.value);
        let (color, alpha) = (source.base_color.map.as_ref().map(color_fills), self.alpha_fill(source));
        let no_alpha = (Fill::Unused, source.opacity.value);
        // If the two maps can't both be used, one may.
        let choices =
            [color.zip(alpha), color.map(|color| (color, no_alpha)), alpha.map(|alpha| (plain, alpha))];
        let textured = choices.into_iter().flatten().find_map(|((mut fills, color), (fill, opacity))| {
            fills[3] = fill;
            let (texture, coverage) = self.texture(fills)?;
            Some((color, opacity, Some(texture), coverage))
        });
        let ([red, green, blue], opacity, texture, coverage) =
            textured.unwrap_or((plain.1, no_alpha.1, None, Coverage::Opaque));
        let mode = match coverage {
            _ if saturate(opacity) < 1.0 => AlphaMode::Blend,
            Coverage::Opaque => AlphaMode::Opaque,
            Coverage::CutOut | Coverage::Empty => AlphaMode::Mask,
            Coverage::Translucent => AlphaMode::Blend,
        };
        ([red, green, blue, opacity], texture, mode)
    }

    /// Returns the factors of roughness and metal, and their one texture.
    fn roughness_and_metal(&mut self, source: &SourceMaterial) -> ([f64; 2], Option<TextureInfo>) {
        let inputs = [&source.roughness, &source.metallic];
        let plain = inputs.map(|input| {
            (if input.value > 0.0 { Fill::Constant(u8::MAX) } else { Fill::Unused }, input.value)
        });
        let [roughness, metal] = inputs.map(|input| input.map.as_ref().map(scalar_fill));
        let choices = [roughness.zip(metal), roughness.zip(Some(plain[1])), Some(plain[0]).zip(metal)];
        let textured = choices.into_iter().flatten().find_map(|(roughness, metal)| {
            let (texture, _) = self.texture([Fill::Unused, roughness.0, metal.0, Fill::Unused])?;
            Some(([roughness.1, metal.1], Some(texture)))
        });
        textured.unwrap_or((inputs.map(|input| input.value), None))
    }

    pub fn material(&mut self, source: &SourceMaterial) -> JsonBuf {
        if !source.losses.is_empty() {
            let message =
                format!("these parts of `{}` are left out: {}", self.name, source.losses.join(", "));
            self.warnings.insert((message, "If they matter, bake them into its maps."));
        }
        let (base_color, color_texture, alpha_mode) = self.base_color(source);
        let normal = self.normal_texture(source);
        let ([roughness, metallic], packed) = self.roughness_and_metal(source);
        let occlusion = Input { value: 1.0, map: source.occlusion.clone() };
        let (strength, occlusion) = self.scalar(&occlusion, 0, [Fill::Unused; 4]);
        let occlusion = occlusion.map(|info| TextureInfo { strength: saturate(strength).into(), ..info });
        let (emission, emissive) = self.color(&source.emission);
        let material = PbrMaterial {
            name: Some(source.name.clone()),
            base_color,
            metallic,
            roughness,
            emissive: emission.map(|channel| channel * source.emission_strength),
            alpha_mode,
            double_sided: source.double_sided.unwrap_or(!matches!(alpha_mode, AlphaMode::Opaque)),
            unlit: source.unlit,
            ..PbrMaterial::default()
        };
        material.to_json([color_texture, normal, packed, occlusion, emissive], self.document)
    }
}
