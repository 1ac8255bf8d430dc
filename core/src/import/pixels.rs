//! Decoding an image to the same pixels on every host.

use image::{DynamicImage, RgbImage};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::limits::{Limit, Limits};
use crate::model::picture;
use crate::problem::{Code, Problem};

/// The pixels of an image. `cost` is how many bytes the caller will hold for each.
pub(super) fn decode(
    bytes: &[u8],
    cost: u64,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<DynamicImage, Problem> {
    if bytes.starts_with(b"version https://git-lfs") {
        let message = "this is a Git LFS pointer, not the image itself";
        return Err(Problem::error(Code::Malformed, message, "Run `git lfs pull`."));
    }
    if !bytes.starts_with(b"\xff\xd8\xff") {
        return picture::decode(bytes, cost, limits);
    }
    // Many JPEGs in use break a rule and still show, but so does one that was cut short.
    jpeg(bytes, cost, limits, true).or_else(|flaw| {
        let image = jpeg(bytes, cost, limits, false)?;
        let hint = "Look at the image, and save it again.";
        problems.push(Problem::warning(
            Code::Malformed,
            format!("{}; part of it may be lost", flaw.message),
            hint,
        ));
        Ok(image)
    })
}

/// The `image` crate would let the decoder choose its code by the processor, and those need not round alike.
fn jpeg(bytes: &[u8], cost: u64, limits: &Limits, strict: bool) -> Result<DynamicImage, Problem> {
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
    let image = RgbImage::from_raw(width as u32, height as u32, values);
    Ok(image.ok_or_else(|| damaged("it has too few pixels".into()))?.into())
}
