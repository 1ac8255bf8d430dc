//! Decoding an image to the same pixels on every host, and encoding the few that can't be carried as they are.

use std::io::Cursor;

use bytes::Bytes;
use image::codecs::png::PngEncoder;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use crate::gltf::Image;
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};

/// The pixels of a PNG, JPEG, BMP or TGA. `cost` is how many bytes the caller will hold for each.
pub(crate) fn decode(
    bytes: &[u8],
    cost: u64,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<DynamicImage, Problem> {
    if crate::json::lfs_pointer(bytes).is_some() {
        let message = "this is a Git LFS pointer, not the image itself";
        return Err(Problem::error(Code::Malformed, message, "Run `git lfs pull`."));
    }
    if !bytes.starts_with(b"\xff\xd8\xff") {
        return other(bytes, cost, limits);
    }
    // Many JPEGs in use break a rule and still show, but so does one that was cut short.
    jpeg(bytes, cost, limits, true).or_else(|strict_error| {
        let image = jpeg(bytes, cost, limits, false)?;
        let hint = "Look at the image, and save it again.";
        problems.push(Problem::warning(
            Code::Malformed,
            format!("{}; part of it may be lost", strict_error.message),
            hint,
        ));
        Ok(image)
    })
}

/// Whether an image's header says that it has alpha.
pub(crate) fn has_alpha(bytes: &[u8]) -> bool {
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder();
    decoder.is_ok_and(|decoder| decoder.color_type().has_alpha())
}

/// Returns an image file as a PNG or a JPEG, encoded again only if it is neither.
pub(crate) fn to_png_or_jpeg(bytes: Bytes, limits: &Limits) -> Result<Image, Problem> {
    match Image::new(bytes.clone(), None).filter(Image::is_png_or_jpeg) {
        Some(image) => Ok(image),
        None => Ok(encode_png(&decode(&bytes, 4, limits, &mut Vec::new())?)),
    }
}

pub(crate) fn one_pixel(color: [u8; 3]) -> Image {
    encode_png(&image::RgbImage::from_pixel(1, 1, color.into()).into())
}

pub(crate) fn encode_png(pixels: &DynamicImage) -> Image {
    let mut bytes = Vec::new();
    // Writing to memory can't fail, and PNG holds every colour type that `decode` returns.
    _ = pixels.write_with_encoder(PngEncoder::new(&mut bytes));
    Image { bytes: bytes.into(), mime: "image/png".into() }
}

fn other(bytes: &[u8], cost: u64, limits: &Limits) -> Result<DynamicImage, Problem> {
    // TGA is the one that has no mark.
    let format = image::guess_format(bytes).unwrap_or(ImageFormat::Tga);
    let reader = || {
        let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
        let mut most = image::Limits::no_limits();
        most.max_alloc = Some(limits.get(Limit::DecodedBytes));
        reader.limits(most);
        reader
    };
    let unreadable = |error: ImageError| {
        let message = match format {
            // That was only a guess, and any file whose start is damaged ends up here.
            ImageFormat::Tga => "the image is damaged, or in an unknown format".into(),
            _ => format!("the image can't be read: {error}"),
        };
        Problem::error(Code::Unsupported, message, "Save it as a PNG or a JPEG.")
    };
    let (width, height) = reader().into_dimensions().map_err(unreadable)?;
    let pixels = u64::from(width) * u64::from(height);
    limits.allow(Limit::DecodedBytes, pixels.saturating_mul(cost), "bytes made from one image")?;
    // None of these formats packs more pixels than this into a byte.
    if pixels / 16_384 > bytes.len() as u64 {
        let message =
            format!("the image claims {width} by {height} pixels, but has only {} bytes", bytes.len());
        return Err(Problem::error(Code::Malformed, message, "Save it again, or restore it."));
    }
    reader().decode().map_err(unreadable)
}

#[cfg(not(feature = "jpeg"))]
fn jpeg(_: &[u8], _: u64, _: &Limits, _: bool) -> Result<DynamicImage, Problem> {
    let hint = "Save the image as a PNG, or build Scenekeep with the feature `jpeg`.";
    Err(Problem::error(Code::Unsupported, "this build decodes no JPEG", hint))
}

/// The `image` crate would let the decoder choose its code by the processor, and those need not round alike.
#[cfg(feature = "jpeg")]
fn jpeg(bytes: &[u8], cost: u64, limits: &Limits, strict: bool) -> Result<DynamicImage, Problem> {
    use zune_jpeg::JpegDecoder;
    use zune_jpeg::zune_core::bytestream::ZCursor;
    use zune_jpeg::zune_core::colorspace::ColorSpace;
    use zune_jpeg::zune_core::options::DecoderOptions;

    let damaged = |cause: String| {
        let message = format!("the JPEG is damaged: {}", cause.trim());
        Problem::error(Code::Malformed, message, "Save it again, or restore it.")
    };
    let options = DecoderOptions::default()
        .set_use_unsafe(false)
        .set_strict_mode(strict)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(bytes), options);
    decoder.decode_headers().map_err(|error| damaged(error.to_string()))?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    let pixels = width as u64 * height as u64;
    limits.allow(Limit::DecodedBytes, pixels * cost, "bytes made from one image")?;
    // Each block of 64 pixels takes at least a bit.
    if pixels / 512 > bytes.len() as u64 {
        return Err(damaged(format!(
            "it claims {width} by {height} pixels, but has only {} bytes",
            bytes.len()
        )));
    }
    let values = decoder.decode().map_err(|error| damaged(error.to_string()))?;
    let image = image::RgbImage::from_raw(width as u32, height as u32, values);
    Ok(image.ok_or_else(|| damaged("it has too few pixels".into()))?.into())
}
