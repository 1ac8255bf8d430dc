//! The image files beside an OBJ.

use std::collections::BTreeMap;

use bytes::Bytes;
use image::{DynamicImage, Rgba, RgbaImage};

use super::placement::Tiles;
use crate::gltf::{Document, Image};
use crate::limits::{Limit, Limits};
use crate::model::color::{linear_to_srgb, srgb_to_linear};
use crate::model::pixels;
use crate::scene::format::OutputFile;

pub(super) const ALPHA: usize = 3;

/// For each of red, green, blue and alpha: the channel that it is read from, and what each value there becomes.
///
/// Some readers multiply a map by the value beside it, and others ignore that. With the factor in the pixels, and one
/// value in each file, a map looks the same in all.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Remap([(usize, [u8; 256]); 4]);

fn table(function: impl Fn(f64) -> f64) -> [u8; 256] {
    std::array::from_fn(|value| (function(value as f64 / 255.0) * 255.0).round() as u8)
}

impl Remap {
    pub fn unchanged() -> Self {
        Self(std::array::from_fn(|at| (at, table(|value| value))))
    }

    /// Multiplies by a linear colour, and drops the alpha, which readers would apply a second time or darken the colour by.
    pub fn tinted(color: [f64; 3]) -> Self {
        let tint = |at: usize| (at, table(|value| linear_to_srgb(srgb_to_linear(value) * color[at])));
        Self([tint(0), tint(1), tint(2), (ALPHA, [u8::MAX; 256])])
    }

    /// Makes an opaque grey image of one channel.
    pub fn grey(channel: usize, function: impl Fn(f64) -> f64) -> Self {
        let grey = (channel, table(function));
        Self([grey, grey, grey, (ALPHA, [u8::MAX; 256])])
    }

    /// Puts the alpha in every channel: Blender reads opacity from a map's alpha, and most others from its brightness.
    pub fn opacity(function: impl Fn(f64) -> f64) -> Self {
        Self([(ALPHA, table(function)); 4])
    }

    fn changes(&self, image: &Image) -> bool {
        let (Self(channels), Self(unchanged)) = (self, Self::unchanged());
        let keeps_alpha = channels[ALPHA] == unchanged[ALPHA]
            || channels[ALPHA].1[255] == u8::MAX && !pixels::has_alpha(&image.bytes);
        channels[..ALPHA] != unchanged[..ALPHA] || !keeps_alpha
    }
}

pub(super) struct Textures<'a> {
    gltf: &'a Document,
    limits: &'a Limits,
    stem: String,
    made: BTreeMap<(usize, Remap, [Tiles; 2]), Option<String>>,
    made_bytes: u64,
    names: BTreeMap<Bytes, String>,
    pub files: Vec<OutputFile>,
}

impl<'a> Textures<'a> {
    pub fn new(gltf: &'a Document, limits: &'a Limits, stem: String) -> Self {
        let (made, made_bytes, names, files) = Default::default();
        Self { gltf, limits, stem, made, made_bytes, names, files }
    }

    /// Returns the name of the file for the image at `index`, unless that can't be made.
    pub fn file(&mut self, index: usize, remap: Remap, tiles: [Tiles; 2]) -> Option<String> {
        let key = (index, remap, tiles);
        if let Some(known) = self.made.get(&key) {
            return known.clone();
        }
        let name = self.make(index, &key.1, tiles).map(|image| self.name(image));
        self.made.entry(key).or_insert(name).clone()
    }

    fn make(&mut self, index: usize, remap: &Remap, tiles: [Tiles; 2]) -> Option<Image> {
        let image = self.gltf.image(index).filter(Image::is_png_or_jpeg)?;
        if tiles == [Tiles::ONE; 2] && !remap.changes(&image) {
            return Some(image);
        }
        let cost = 8 + 8 * u64::from(tiles[0].count * tiles[1].count);
        let old = pixels::decode(&image.bytes, cost, self.limits, &mut Vec::new()).ok()?.into_rgba8();
        let (width, height) = old.dimensions();
        let new = RgbaImage::from_fn(
            width.checked_mul(tiles[0].count)?,
            height.checked_mul(tiles[1].count)?,
            |x, y| {
                let pixel = old.get_pixel(tiles[0].source(x, width), tiles[1].source(y, height));
                Rgba(remap.0.each_ref().map(|(channel, table)| table[usize::from(pixel[*channel])]))
            },
        );
        if new == old {
            return Some(image);
        }
        let is_grey = new.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
        let is_opaque = new.pixels().all(|pixel| pixel[ALPHA] == u8::MAX);
        let new = DynamicImage::from(new);
        let image = pixels::encode_png(&match (is_grey, is_opaque) {
            (true, true) => new.into_luma8().into(),
            (false, true) => new.into_rgb8().into(),
            _ => new,
        });
        self.made_bytes += image.bytes.len() as u64;
        self.limits.allow(Limit::DecodedBytes, self.made_bytes, "bytes of textures").ok()?;
        Some(image)
    }

    fn name(&mut self, image: Image) -> String {
        let known = self.names.entry(image.bytes.clone()).or_insert_with(|| {
            let suffix = if image.mime == "image/png" { "png" } else { "jpg" };
            // A name that starts with a dash would be read as an option.
            let name = format!("{}-{}.{suffix}", self.stem.trim_start_matches('-'), self.files.len() + 1);
            self.files.push(OutputFile::new(&name, image.bytes));
            name
        });
        known.clone()
    }
}
