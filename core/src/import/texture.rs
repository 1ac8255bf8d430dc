use image::DynamicImage;
use ktx2::Format;

use super::importer::check_options;
use super::mipmaps::{Encoding, TexelKind};
use super::{ColorSpace, Imported, Importer, Source, Texture, ktx};
use crate::document::{Read, Text, view};
use crate::json::Value;
use crate::model::color::srgb_to_linear;
use crate::model::pixels;
use crate::problem::{Code, Error, Problem, Result};

/// A load hashes the file and then inflates it. Texels that shrink less than this many times are made of so many short
/// matches that inflating them takes longer than hashing them all.
const WORTH_INFLATING: u64 = 10;

view! {
    /// A rule for the importer `texture`.
    struct TextureRule, unknown Refuse {
        /// Always `texture`.
        importer "importer": Text<'a>,
        /// Whether every smaller level is made. It is on by default.
        mipmaps "mipmaps": bool,
        /// Whether each level is compressed with zstd, as KTX2 allows. By default, whichever loads faster is chosen.
        compress "compress": bool,
        /// Whether the values are colours or plain numbers. By default, what the project uses the image for decides.
        color_space "colorSpace": ColorSpace,
        /// Whether the values are directions, which keep their length in the smaller levels.
        normal_map "normalMap": bool,
    }
}

/// The importer `texture`: PNG, JPEG, BMP and TGA to KTX2, with mipmaps.
///
/// Its options are `mipmaps`, `compress`, `colorSpace` (`srgb` or `linear`) and `normalMap`. [`Texture`] reads the result.
#[derive(Clone, Copy, Debug)]
pub struct TextureImporter;

impl Importer for TextureImporter {
    fn name(&self) -> &str {
        "texture"
    }

    fn check(&self, options: Value<'_>) -> Vec<Problem> {
        let (rule, mut problems) = (TextureRule::new(options), check_options(options, &TextureRule::SHAPE));
        if rule.normal_map() == Some(true) && rule.color_space() == Some(ColorSpace::Srgb) {
            let problem = Problem::error(Code::Malformed, "a normal map is not sRGB", "Remove `colorSpace`.");
            problems.push(problem.at("/colorSpace"));
        }
        problems
    }

    fn import(&self, source: &Source) -> Result<Imported> {
        let mut problems = Error::unless_clean(self.check(source.options()))?;
        if source.bytes().starts_with(&ktx2::MAGIC) {
            Texture::read(source.bytes(), source.limits())?;
            return Ok(Imported::new(source.bytes().clone()));
        }
        let (rule, uses) = (TextureRule::new(source.options()), source.uses);
        let kind = texel_kind(rule, source, &mut problems);
        // The pixels, the first smaller level unrounded, the levels, and the file. A deep PNG says so at this byte.
        let is_deep = source.bytes().starts_with(b"\x89PNG") && source.bytes().get(24) == Some(&16);
        let image =
            pixels::decode(source.bytes(), if is_deep { 24 } else { 12 }, source.limits(), &mut problems)?;
        let (width, height, color) = (image.width(), image.height(), image.color());
        if width == 0 || height == 0 {
            return Err(Problem::error(Code::Malformed, "the image has no pixels", "Save it again.").into());
        }

        // Not every GPU can spread one channel over three, so only what is read as one number stays grey.
        let is_scalar =
            kind == TexelKind::Data && uses.scalar && !(uses.channels || uses.color || uses.normal);
        let channels = if is_scalar && color.channel_count() == 1 { 1 } else { 4 };
        let wide = color.bytes_per_pixel() > color.channel_count();
        let (format, kind, top) = store(image, kind, channels, wide);
        let smaller = if rule.mipmaps().unwrap_or(true) {
            Encoding::new(kind, channels, wide).mipmaps(&top, width as usize, height as usize)
        } else {
            Vec::new()
        };
        let levels: Vec<_> = [top].into_iter().chain(smaller).collect();
        let frames = match rule.compress() {
            Some(false) => None,
            Some(true) => Some(ktx::compress(&levels)?),
            None => {
                Some(ktx::compress(&levels)?).filter(|frames| size(frames) * WORTH_INFLATING <= size(&levels))
            }
        };
        let file = ktx::write(format, (width, height), &levels, frames.as_deref())?;
        Ok(Imported { bytes: file.into(), store: rule.compress().is_none() && frames.is_none(), problems })
    }
}

fn size(levels: &[Vec<u8>]) -> u64 {
    levels.iter().map(|level| level.len() as u64).sum()
}

fn texel_kind(rule: TextureRule<'_>, source: &Source, problems: &mut Vec<Problem>) -> TexelKind {
    let uses = source.uses;
    let is_normal = rule.normal_map().unwrap_or(uses.normal && !(uses.color || uses.scalar || uses.channels));
    match rule.color_space() {
        Some(ColorSpace::Srgb) => TexelKind::Srgb,
        _ if is_normal => TexelKind::Normal,
        Some(ColorSpace::Linear) => TexelKind::Data,
        None if uses.is_data() && uses.color => {
            let message = "the image is used both as a colour and as numbers, and is imported as a colour";
            let hint = "Use two images, or choose with `colorSpace` in a rule for this one.";
            problems.push(Problem::warning(Code::NotCarried, message, hint));
            TexelKind::Srgb
        }
        None if uses.is_data() => TexelKind::Data,
        None => TexelKind::Srgb,
    }
}

/// The top level, with every bit of the source kept.
fn store(image: DynamicImage, kind: TexelKind, channels: usize, wide: bool) -> (Format, TexelKind, Vec<u8>) {
    let bytes = |values: Vec<u16>| values.into_iter().flat_map(u16::to_le_bytes).collect();
    match (channels, wide, kind) {
        (1, false, _) => (Format::R8_UNORM, kind, image.into_luma8().into_raw()),
        (1, true, _) => (Format::R16_UNORM, kind, bytes(image.into_luma16().into_raw())),
        (_, false, TexelKind::Srgb) => (Format::R8G8B8A8_SRGB, kind, image.into_rgba8().into_raw()),
        (_, false, _) => (Format::R8G8B8A8_UNORM, kind, image.into_rgba8().into_raw()),
        // There is no sRGB format of 16 bits, so deep colours are stored as light.
        (_, true, TexelKind::Srgb) => {
            let light = |value: u16| (srgb_to_linear(f64::from(value) / 65535.0) * 65535.0 + 0.5) as u16;
            let (table, mut image) = (Vec::from_iter((0..=u16::MAX).map(light)), image.into_rgba16());
            image
                .pixels_mut()
                .flat_map(|pixel| &mut pixel.0[..3])
                .for_each(|value| *value = table[usize::from(*value)]);
            (Format::R16G16B16A16_UNORM, TexelKind::Light, bytes(image.into_raw()))
        }
        (_, true, _) => (Format::R16G16B16A16_UNORM, kind, bytes(image.into_rgba16().into_raw())),
    }
}
