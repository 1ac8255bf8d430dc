//! An image file's header and pixels. Colour profiles, gamma and orientation are ignored, as glTF asks.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbImage, RgbaImage};
use image_webp::WebPDecoder;

use crate::limits::{Limit, Limits};
use crate::model::pixels;
use crate::problem::{Code, Problem};

/// The kind of an image file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileFormat {
    Png,
    Jpeg,
    WebP,
    /// BMP or TGA.
    Other,
}

impl FileFormat {
    pub fn of(file: &[u8]) -> Self {
        match image::guess_format(file) {
            Ok(ImageFormat::Png) => Self::Png,
            Ok(ImageFormat::Jpeg) => Self::Jpeg,
            Ok(ImageFormat::WebP) => Self::WebP,
            _ => Self::Other,
        }
    }
}

/// What the start of an image file claims.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub width: u32,
    pub height: u32,
    /// Whether it has one channel.
    pub is_grey: bool,
    /// Whether its encoding has lost something already.
    pub is_lossy: bool,
}

impl Header {
    pub fn texels(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::error(Code::Malformed, format!("the image is damaged: {cause}"), "Save it again, or restore it.")
}

/// Reads the header of a PNG, JPEG, WebP, BMP or TGA.
pub(crate) fn header(file: &[u8]) -> Result<Header, Problem> {
    if FileFormat::of(file) == FileFormat::WebP {
        let mut decoder = WebPDecoder::new(Cursor::new(file)).map_err(damaged)?;
        let (width, height) = decoder.dimensions();
        return Ok(Header { width, height, is_grey: false, is_lossy: decoder.is_lossy() });
    }
    let format = image::guess_format(file).unwrap_or(ImageFormat::Tga);
    let (width, height, is_grey) = match ImageReader::with_format(Cursor::new(file), format).into_decoder() {
        Ok(decoder) => {
            let (width, height) = decoder.dimensions();
            (width, height, decoder.color_type().channel_count() == 1)
        }
        // The decoder knows the usual causes, and is more lenient with a JPEG.
        Err(_) => {
            let image = decode(file, 8, &Limits::default(), &mut Vec::new())?;
            (image.width(), image.height(), false)
        }
    };
    Ok(Header { width, height, is_grey, is_lossy: format == ImageFormat::Jpeg })
}

/// Returns the bytes that an image file takes once it is uploaded, going by its header. A KTX2 has its own levels, and
/// any other gets mipmaps, at four bytes for each texel.
pub(crate) fn gpu_memory(file: &[u8]) -> Option<u64> {
    let with_mipmaps = |width: u32, height: u32, texel: u64| {
        let level = |level: u32| u64::from((width >> level).max(1)) * u64::from((height >> level).max(1));
        Some(
            (0..=width.max(height).checked_ilog2()?)
                .map(level)
                .fold(0, u64::saturating_add)
                .saturating_mul(texel),
        )
    };
    if !file.starts_with(&ktx2::MAGIC) {
        return header(file).ok().and_then(|header| with_mipmaps(header.width, header.height, 4));
    }
    let header = ktx2::Header::from_bytes(file.first_chunk()?).ok()?;
    if header.format.is_none() {
        // Basis Universal becomes blocks.
        return with_mipmaps(header.pixel_width, header.pixel_height, 1);
    }
    let levels = file[ktx2::Header::LENGTH..].as_chunks().0.get(..header.level_count.max(1) as usize)?;
    Some(
        levels
            .iter()
            .map(|level| ktx2::LevelIndex::from_bytes(level).uncompressed_byte_length)
            .fold(0, u64::saturating_add),
    )
}

/// Returns the pixels of a PNG, JPEG, WebP, BMP or TGA. `cost` is how many bytes the caller will hold for each.
pub(crate) fn decode(
    file: &[u8],
    cost: u64,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<DynamicImage, Problem> {
    let image = match FileFormat::of(file) {
        FileFormat::WebP => webp(file, cost, limits)?,
        _ => pixels::decode(file, cost, limits, problems)?,
    };
    if image.width() == 0 || image.height() == 0 {
        return Err(Problem::error(Code::Malformed, "the image has no pixels", "Save it again."));
    }
    Ok(image)
}

fn webp(file: &[u8], cost: u64, limits: &Limits) -> Result<DynamicImage, Problem> {
    let mut decoder = WebPDecoder::new(Cursor::new(file)).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    let texels = u64::from(width) * u64::from(height);
    limits.allow(Limit::DecodedBytes, texels.saturating_mul(cost), "bytes made from one image")?;
    let mut values = vec![0; decoder.output_buffer_size().ok_or_else(|| damaged("it is too large"))?];
    decoder.read_image(&mut values).map_err(damaged)?;
    let image = if decoder.has_alpha() {
        RgbaImage::from_raw(width, height, values).map(DynamicImage::from)
    } else {
        RgbImage::from_raw(width, height, values).map(DynamicImage::from)
    };
    image.ok_or_else(|| damaged("it has too few pixels"))
}
