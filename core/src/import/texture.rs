use image::DynamicImage;
use ktx2::Format;

use super::importer::check_options;
use super::{ColorSpace, Imported, Importer, Source, Texture};
use crate::cook::textures::{Codec, Recipe};
use crate::cook::{self, Target};
use crate::document::{Read, Text, view};
use crate::json::Value;
use crate::limits::Limit;
use crate::model::color::srgb_to_linear;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem, Result};
use crate::task::{Key, Monitor, Output, Task};
use crate::texture::texels::{Encoding, TexelKind};
use crate::texture::{self, Alpha, Role, Usage, ktx};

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

/// The importer `texture`: PNG, JPEG, WebP, BMP and TGA to KTX2, with mipmaps. A package that has a target gets that
/// target's encoding instead.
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
        Ok(imported(source, (task(source, None)?.work)(&Monitor::default())?))
    }
}

/// Whether the file's name is that of an image that a target can encode.
pub(super) fn is_cookable(path: &ProjectPath) -> bool {
    let suffix = path.name().rsplit_once('.').map_or("", |(_, suffix)| suffix);
    ["png", "jpg", "jpeg", "webp", "bmp", "tga"].iter().any(|known| suffix.eq_ignore_ascii_case(known))
}

/// Returns the task that imports an image, without loss if there is no target. [`imported`] takes its result.
pub(super) fn task(source: &Source, cook: Option<&cook::Settings>) -> Result<Task> {
    Error::unless_clean(TextureImporter.check(source.options()))?;
    let unchanged = |work| Task { key: None, memory: 0, work };
    if source.bytes().starts_with(&ktx2::MAGIC) {
        let (bytes, limits) = (source.bytes().clone(), source.limits);
        return Ok(unchanged(Box::new(move |_| {
            Ok(Texture::read(&bytes, &limits).map(|_| Output::default())?)
        })));
    }
    let recipe = match cook {
        Some(settings) if !source.uses.heights => recipe(source, settings)?,
        Some(settings) if settings.target != Target::Desktop || settings.textures.is_some() => {
            return Ok(unchanged(Box::new(|_| Ok(Output::default()))));
        }
        _ => return Ok(lossless_task(source.clone())),
    };
    let task = recipe.task(source.bytes().clone(), source.limits())?;
    Ok(task.unwrap_or_else(|| unchanged(Box::new(|_| Ok(Output::default())))))
}

/// Returns what is stored for the result of a [`task`].
pub(super) fn imported(source: &Source, Output { bytes, problems }: Output) -> Imported {
    if bytes.is_empty() {
        return Imported { problems, ..Imported::new(source.bytes().clone()) };
    }
    let header = bytes.first_chunk().and_then(|header| ktx2::Header::from_bytes(header).ok());
    let is_plain = header.is_some_and(|header| header.supercompression_scheme.is_none());
    Imported { store: is_plain && TextureRule::new(source.options()).compress().is_none(), bytes, problems }
}

fn recipe(source: &Source, settings: &cook::Settings) -> Result<Recipe, Problem> {
    let (rule, mut conflicts) = (TextureRule::new(source.options()), Vec::new());
    let role = match texel_kind(rule, source, &mut conflicts) {
        TexelKind::Normal => Role::Normal,
        TexelKind::Data if is_scalar(source) && texture::header(source.bytes())?.is_grey => Role::Red,
        TexelKind::Data => Role::Data,
        _ => Role::Color,
    };
    let usage = Usage {
        role,
        alpha: Alpha::Unknown,
        is_nearest: false,
        is_also_data: !conflicts.is_empty(),
        may_hold_indices: true,
    };
    let recipe = Recipe::new(Codec::of(settings, true)?, usage, settings.max_texture_size);
    Ok(Recipe { mipmaps: rule.mipmaps().unwrap_or(true), compress: rule.compress(), ..recipe })
}

fn is_scalar(Source { uses, .. }: &Source) -> bool {
    uses.scalar && !(uses.channels || uses.color || uses.normal)
}

fn lossless_task(source: Source) -> Task {
    let (rule, bytes) = (TextureRule::new(source.options()), source.bytes());
    let options = (rule.mipmaps(), rule.compress(), rule.color_space(), rule.normal_map(), source.uses);
    let limit = source.limits.get(Limit::DecodedBytes);
    let key =
        Key::new("import texture", 1).with(bytes).with(format!("{options:?}")).with(limit.to_le_bytes());
    let texels = texture::header(bytes).map_or(0, |header| header.texels());
    Task {
        key: Some(key.finish()),
        memory: texels.saturating_mul(bytes_per_texel(bytes)).min(limit),
        work: Box::new(move |monitor| lossless(&source, monitor)),
    }
}

/// The pixels, the first smaller level unrounded, the levels, and the file. A deep PNG says so at this byte.
fn bytes_per_texel(file: &[u8]) -> u64 {
    if file.starts_with(b"\x89PNG") && file.get(24) == Some(&16) { 24 } else { 12 }
}

fn lossless(source: &Source, monitor: &Monitor) -> Result<Output> {
    let (rule, mut problems) = (TextureRule::new(source.options()), Vec::new());
    let kind = texel_kind(rule, source, &mut problems);
    let image =
        texture::decode(source.bytes(), bytes_per_texel(source.bytes()), source.limits(), &mut problems)?;
    let (width, height, color) = (image.width(), image.height(), image.color());
    monitor.advance(0.25)?;

    // Not every GPU can spread one channel over three, so only what is read as one number stays grey.
    let is_grey = kind == TexelKind::Data && is_scalar(source) && color.channel_count() == 1;
    let channels = if is_grey { 1 } else { 4 };
    let wide = color.bytes_per_pixel() > color.channel_count();
    let (format, kind, top) = store(image, kind, channels, wide);
    let smaller = if rule.mipmaps().unwrap_or(true) {
        Encoding::new(kind, channels, wide).mipmaps(&top, width as usize, height as usize)
    } else {
        Vec::new()
    };
    monitor.advance(0.25)?;
    let levels: Vec<_> = [top].into_iter().chain(smaller).collect();
    let frames = match rule.compress() {
        Some(false) => None,
        Some(true) => Some(ktx::compress(&levels)?),
        None => {
            Some(ktx::compress(&levels)?).filter(|frames| size(frames) * WORTH_INFLATING <= size(&levels))
        }
    };
    monitor.advance(0.5)?;
    Ok(Output { bytes: ktx::write(format, (width, height), &levels, frames.as_deref())?.into(), problems })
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
