//! Adds each image, sampler and texture to a document once, however many materials use it.

mod bumps;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use bytes::Bytes;
use glam::DAffine2;
use image::{DynamicImage, GrayImage, RgbaImage};
use rustc_hash::FxHashMap;

use super::inspect::{self, Colors, Coverage};
use super::packing;
use super::source::{Channel, Map, Placement};
use crate::gltf::{Document, Image, List, object};
use crate::limits::{Limit, Limits};
use crate::model::{not_carried, pixels};
use crate::problem::Problem;

const REPEAT: usize = 10497;
const CLAMP_TO_EDGE: usize = 33071;
const RGBA: [Channel; 4] = [Channel::Red, Channel::Green, Channel::Blue, Channel::Alpha];
/// About how many bytes are held for each pixel while an image is made.
const BYTES_PER_PIXEL: u64 = 16;

/// What one channel of a texture must hold.
#[derive(Clone, Copy)]
pub(super) enum Fill<'a> {
    Unused,
    Constant(u8),
    /// A channel of a map, with the levels that black and white become.
    From(&'a Map, Channel, [f64; 2]),
}

/// A [`Fill`] as a key: the file's number in place of the map, and the bits of the numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum FillKey {
    Unused,
    Constant(u8),
    From { file: usize, channel: Channel, levels: [u64; 2], transform: [u64; 6], clamp: [bool; 2] },
}

/// An image in the document.
#[derive(Clone, Copy)]
pub(super) struct Added {
    pub image: usize,
    /// Of its alpha, if that was asked for.
    pub coverage: Coverage,
}

/// One of the model's image files, and what has been learnt of it.
#[derive(Default)]
struct File {
    is_unreadable: bool,
    coverage: Option<Coverage>,
    colors: Option<Colors>,
    /// The image that is this file as it is.
    image: Option<usize>,
}

#[derive(Default)]
pub(super) struct Textures {
    pub limits: Limits,
    pub problems: Vec<Problem>,
    files: Vec<File>,
    by_content: BTreeMap<Bytes, usize>,
    /// Holding the bytes keeps their address from being used again.
    by_address: FxHashMap<(usize, usize), (usize, Bytes)>,
    packed: FxHashMap<[FillKey; 4], Option<Added>>,
    /// The normal maps that were made of heights.
    normals: FxHashMap<FillKey, Option<usize>>,
    /// Those that were made of two maps, by each map and its strength.
    sums: FxHashMap<[(FillKey, u64); 2], Option<usize>>,
    made_bytes: u64,
    samplers: BTreeMap<[bool; 2], usize>,
    textures: BTreeMap<(usize, [bool; 2]), usize>,
}

fn file_name(map: &Map) -> &str {
    map.name.rsplit(['/', '\\']).next().unwrap_or_default()
}

impl Textures {
    /// Returns the number of a map's file, which equal files share.
    pub fn file(&mut self, map: &Map) -> usize {
        let known =
            self.by_address.entry((map.bytes.as_ptr().addr(), map.bytes.len())).or_insert_with(|| {
                let number = *self.by_content.entry(map.bytes.clone()).or_insert(self.files.len());
                self.files.resize_with(self.by_content.len(), File::default);
                (number, map.bytes.clone())
            });
        known.0
    }

    fn leave_out(&mut self, map: &Map, cause: &Problem) {
        let message = format!("the texture `{}` is left out: {}", map.name, cause.message);
        self.problems.push(not_carried(message, &cause.hint));
    }

    fn decode(&mut self, map: &Map) -> Option<RgbaImage> {
        let file = self.file(map);
        if self.files[file].is_unreadable {
            return None;
        }
        let decoded = pixels::decode(&map.bytes, BYTES_PER_PIXEL, &self.limits, &mut Vec::new());
        self.files[file].is_unreadable = decoded.is_err();
        let image = decoded.map_err(|problem| self.leave_out(map, &problem)).ok()?.into_rgba8();
        (!image.is_empty()).then_some(image)
    }

    /// Returns what the alpha of a map's file does. Of the files that can't be decoded, WebP and AVIF may have any.
    pub fn coverage(&mut self, map: &Map) -> Coverage {
        let file = self.file(map);
        *self.files[file].coverage.get_or_insert_with(|| {
            if Image::new(map.bytes.clone(), None).is_some_and(|image| image.extension().is_some()) {
                return Coverage::Translucent;
            }
            let decode = || pixels::decode(&map.bytes, 8, &self.limits, &mut Vec::new()).ok();
            let image = pixels::has_alpha(&map.bytes).then(decode).flatten();
            image.map_or(Coverage::Opaque, |image| inspect::coverage(&image.into_rgba8()))
        })
    }

    /// Returns the image that is a map's file, encoded again only if glTF does not take its format.
    fn unchanged(&mut self, map: &Map, document: &mut Document) -> Option<usize> {
        let file = self.file(map);
        if self.files[file].image.is_none() {
            let image = Image::new(map.bytes.clone(), None);
            let image = image.filter(|image| image.is_png_or_jpeg() || image.extension().is_some());
            let image = image.or_else(|| self.decode(map).map(|image| encode(image, true)))?;
            self.files[file].image = Some(document.add_image(object! { "name": file_name(map) }, image));
        }
        self.files[file].image
    }

    fn add(&mut self, name: String, image: Image, map: &Map, document: &mut Document) -> Option<usize> {
        self.made_bytes += image.bytes.len() as u64;
        let allowed = self.limits.allow(Limit::DecodedBytes, self.made_bytes, "bytes of packed textures");
        allowed.map_err(|problem| self.leave_out(map, &problem)).ok()?;
        Some(document.add_image(object! { "name": name }, image))
    }

    fn key(&mut self, fill: Fill<'_>, frame: &Placement) -> FillKey {
        match fill {
            Fill::Unused => FillKey::Unused,
            Fill::Constant(value) => FillKey::Constant(value),
            Fill::From(map, channel, levels) => FillKey::From {
                file: self.file(map),
                channel,
                levels: levels.map(f64::to_bits),
                transform: packing::relative(&map.placement, frame).to_cols_array().map(f64::to_bits),
                clamp: map.placement.clamp,
            },
        }
    }

    /// Returns an image with `fills` in its red, green, blue and alpha, to be placed as `frame` is.
    ///
    /// It is the file of `frame` if that has all this already.
    pub fn packed(&mut self, fills: [Fill<'_>; 4], frame: &Map, document: &mut Document) -> Option<Added> {
        let keys = fills.map(|fill| self.key(fill, &frame.placement));
        let own = RGBA.map(|channel| self.key(Fill::From(frame, channel, [0.0, 1.0]), &frame.placement));
        if keys.iter().zip(&own).all(|(key, own)| key == own || *key == FillKey::Unused) {
            let coverage = if keys[3] == FillKey::Unused { Coverage::Opaque } else { self.coverage(frame) };
            return Some(Added { image: self.unchanged(frame, document)?, coverage });
        }
        if let Some(known) = self.packed.get(&keys) {
            return *known;
        }
        let added = self.pack(fills, frame, document);
        *self.packed.entry(keys).or_insert(added)
    }

    /// Returns the size that has room for each of `sizes`, unless that is past the limit.
    fn common_size(&mut self, sizes: impl Iterator<Item = [u32; 2]>, frame: &Map) -> Option<[u32; 2]> {
        let [width, height] = sizes.fold([1; 2], |most, size| [most[0].max(size[0]), most[1].max(size[1])]);
        let bytes = (u64::from(width) * u64::from(height)).saturating_mul(BYTES_PER_PIXEL);
        let allowed = self.limits.allow(Limit::DecodedBytes, bytes, "bytes made from one image");
        allowed.map(|()| [width, height]).map_err(|problem| self.leave_out(frame, &problem)).ok()
    }

    fn pack(&mut self, fills: [Fill<'_>; 4], frame: &Map, document: &mut Document) -> Option<Added> {
        let frame_file = self.file(frame);
        let mut decoded = BTreeMap::from([(frame_file, self.decode(frame)?)]);
        let mut names = vec![file_name(frame)];
        let mut planes: [Option<(GrayImage, DAffine2, [bool; 2])>; 4] = Default::default();
        for (fill, plane) in fills.into_iter().zip(&mut planes) {
            let Fill::From(map, channel, levels) = fill else { continue };
            let file = self.file(map);
            if let Entry::Vacant(entry) = decoded.entry(file) {
                entry.insert(self.decode(map)?);
                names.push(file_name(map));
            }
            let transform = packing::relative(&map.placement, &frame.placement);
            *plane = Some((packing::plane(&decoded[&file], channel, levels), transform, map.placement.clamp));
        }
        let sizes = planes.iter().flatten().map(|(plane, transform, _)| packing::size_for(plane, *transform));
        let [width, height] = self.common_size(sizes, frame)?;

        let blank = fills.map(|fill| if let Fill::Constant(value) = fill { value } else { u8::MAX });
        let mut image = RgbaImage::from_pixel(width, height, blank.into());
        for (at, plane) in planes.into_iter().enumerate() {
            let Some((plane, transform, clamp)) = plane else { continue };
            let plane = packing::resample(plane, [width, height], transform, clamp);
            image.pixels_mut().zip(plane.iter()).for_each(|(pixel, value)| pixel[at] = *value);
        }
        let (coverage, original) = (inspect::coverage(&image), &decoded[&frame_file]);
        let is_used = fills.map(|fill| !matches!(fill, Fill::Unused));
        // The channels of a grey JPEG differ by a little.
        let is_unchanged = original.dimensions() == image.dimensions()
            && (original.iter().zip(image.iter()).enumerate())
                .all(|(at, (old, new))| !is_used[at % 4] || old.abs_diff(*new) <= 2);
        let image = if is_unchanged {
            self.unchanged(frame, document)
        } else {
            self.add(names.join(" + "), encode(image, is_used[3]), frame, document)
        };
        Some(Added { image: image?, coverage })
    }

    pub fn texture(&mut self, image: usize, clamp: [bool; 2], document: &mut Document) -> usize {
        *self.textures.entry((image, clamp)).or_insert_with(|| {
            let [along_u, along_v] = clamp.map(|is_clamped| if is_clamped { CLAMP_TO_EDGE } else { REPEAT });
            let add = || document.push(List::Samplers, object! { "wrapS": along_u, "wrapT": along_v });
            let sampler = (clamp != [false; 2]).then(|| *self.samplers.entry(clamp).or_insert_with(add));
            let texture = match document.image(image).and_then(|image| image.extension()) {
                Some(name) => {
                    document.require_extensions([name]);
                    object! { "extensions": object! { name: object! { "source": image } } }
                }
                None => object! { "source": image },
            };
            document.push(List::Textures, texture.with("sampler", sampler))
        })
    }
}

fn encode(image: RgbaImage, keeps_alpha: bool) -> Image {
    let has_alpha = keeps_alpha && image.pixels().any(|pixel| pixel[3] < u8::MAX);
    let image = DynamicImage::from(image);
    pixels::encode_png(&if has_alpha { image } else { image.into_rgb8().into() })
}
