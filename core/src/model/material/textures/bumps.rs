//! The normal maps that bump maps are, or stand for.

use image::{DynamicImage, RgbImage};

use super::{Fill, Textures, file_name};
use crate::gltf::Document;
use crate::model::material::inspect::{self, Colors};
use crate::model::material::source::{Bump, Channel, Map};
use crate::model::material::{height, packing};
use crate::model::pixels;

impl Textures {
    /// Whether a bump map has normals. If not, it has heights.
    pub fn has_normals(&mut self, bump: &Bump) -> bool {
        let file = self.file(&bump.map);
        let colors = *self.files[file].colors.get_or_insert_with(|| {
            // What can't be looked at is taken at its word.
            let image = pixels::decode(&bump.map.bytes, 8, &self.limits, &mut Vec::new());
            image.map_or(Colors::Other, |image| inspect::colors(&image.into_rgba8()))
        });
        colors == Colors::Normals || colors == Colors::Other && bump.is_named_normal
    }

    fn normal_pixels(&mut self, bump: &Bump) -> Option<RgbImage> {
        let (map, image) = (&bump.map, self.decode(&bump.map)?);
        Some(if self.has_normals(bump) {
            DynamicImage::from(image).into_rgb8()
        } else {
            height::normals(&packing::plane(&image, map.channel, map.levels), map.placement.clamp)
        })
    }

    /// Returns the normal map of one bump map, at a strength of 1.
    pub fn normals(&mut self, bump: &Bump, document: &mut Document) -> Option<usize> {
        let map = &bump.map;
        if self.has_normals(bump) {
            return self.unchanged(map, document);
        }
        let key = self.key(Fill::From(map, map.channel, map.levels), &map.placement);
        if let Some(known) = self.normals.get(&key) {
            return *known;
        }
        let normals = pixels::encode_png(&self.normal_pixels(bump)?.into());
        let image = self.add(format!("{} as normals", file_name(map)), normals, map, document);
        *self.normals.entry(key).or_insert(image)
    }

    /// Returns the normal map of two bump maps, each at its strength, to be placed as `frame` is.
    pub fn summed_normals(
        &mut self,
        bumps: [&Bump; 2],
        frame: &Map,
        document: &mut Document,
    ) -> Option<usize> {
        let key = bumps.map(|Bump { map, strength, .. }| {
            (self.key(Fill::From(map, map.channel, map.levels), &frame.placement), strength.to_bits())
        });
        if let Some(known) = self.sums.get(&key) {
            return *known;
        }
        let name = bumps.map(|bump| file_name(&bump.map)).join(" + ");
        let sum = self.sum(bumps, frame).map(|sum| pixels::encode_png(&sum.into()));
        let image = sum.and_then(|sum| self.add(name, sum, frame, document));
        *self.sums.entry(key).or_insert(image)
    }

    fn sum(&mut self, bumps: [&Bump; 2], frame: &Map) -> Option<RgbImage> {
        let [first, second] = bumps.map(|bump| {
            let normals = DynamicImage::from(self.normal_pixels(bump)?).into_rgba8();
            let channels = [Channel::Red, Channel::Green, Channel::Blue];
            let planes = channels.map(|channel| packing::plane(&normals, channel, [0.0, 1.0]));
            Some((bump, planes, packing::relative(&bump.map.placement, &frame.placement)))
        });
        let layers = [first?, second?];
        let sizes = layers.iter().map(|(_, planes, transform)| packing::size_for(&planes[0], *transform));
        let size = self.common_size(sizes, frame)?;
        Some(height::sum(&layers.map(|(bump, planes, transform)| {
            let resample = |plane| packing::resample(plane, size, transform, bump.map.placement.clamp);
            (planes.map(resample), bump.finite_strength() as f32)
        })))
    }
}
