//! PNG and JPEG, which everything reads.

use std::collections::BTreeMap;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbaImage};

use crate::problem::{Code, Problem};

fn failed(cause: impl std::fmt::Display) -> Problem {
    Problem::error(Code::Unsupported, format!("the image can't be encoded: {cause}"), "Make it smaller.")
}

/// Returns a PNG of exactly these pixels, with no more channels than they need.
pub(crate) fn png(image: DynamicImage) -> Result<Vec<u8>, Problem> {
    let image = if image.color().bytes_per_pixel() > image.color().channel_count() {
        let image = image.into_rgba16();
        let is_grey = image.pixels().all(|texel| texel[0] == texel[1] && texel[0] == texel[2]);
        match (is_grey, image.pixels().all(|texel| texel[3] == u16::MAX), DynamicImage::from(image)) {
            (true, true, image) => image.into_luma16().into(),
            (false, true, image) => image.into_rgb16().into(),
            (_, false, image) => image,
        }
    } else {
        let image = image.into_rgba8();
        match (is_grey(&image), super::alpha::is_opaque(&image), palette(&image)) {
            (true, true, palette) if palette.as_ref().is_none_or(|palette| palette.len() > 16) => {
                grey(&image)
            }
            (_, _, Some(palette)) => return indexed_png(&image, &palette).map_err(failed),
            (_, true, None) => DynamicImage::from(image).into_rgb8().into(),
            (_, false, None) => image.into(),
        }
    };
    let mut file = Vec::new();
    let encoder = PngEncoder::new_with_quality(&mut file, CompressionType::Default, FilterType::Adaptive);
    image.write_with_encoder(encoder).map_err(failed)?;
    Ok(file)
}

/// Returns a JPEG with all its chroma, at the best of a few qualities that takes at most `most` bytes.
#[cfg(feature = "jpeg")]
pub(crate) fn jpeg(image: DynamicImage, most: usize) -> Result<Vec<u8>, Problem> {
    let image = image.into_rgba8();
    let image = if is_grey(&image) { grey(&image) } else { DynamicImage::from(image).into_rgb8().into() };
    let mut file = Vec::new();
    for quality in [92, 85, 75, 60, 40, 20] {
        file.clear();
        let encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut file, quality);
        image.write_with_encoder(encoder).map_err(failed)?;
        if file.len() <= most {
            break;
        }
    }
    Ok(file)
}

pub(super) fn is_grey(image: &RgbaImage) -> bool {
    image.pixels().all(|texel| texel[0] == texel[1] && texel[0] == texel[2])
}

fn grey(image: &RgbaImage) -> DynamicImage {
    image::GrayImage::from_fn(image.width(), image.height(), |x, y| [image[(x, y)][0]].into()).into()
}

/// Returns an index for each colour, in their order, unless there are more than 256.
pub(super) fn palette(image: &RgbaImage) -> Option<BTreeMap<[u8; 4], u8>> {
    let mut palette = BTreeMap::new();
    for run in image.as_chunks().0.chunk_by(|one, next| one == next) {
        if palette.insert(run[0], 0).is_none() && palette.len() > 256 {
            return None;
        }
    }
    Some(palette.into_keys().zip(0..=u8::MAX).collect())
}

fn indexed_png(image: &RgbaImage, palette: &BTreeMap<[u8; 4], u8>) -> Result<Vec<u8>, png::EncodingError> {
    let depth = match palette.len() {
        ..=2 => png::BitDepth::One,
        3..=4 => png::BitDepth::Two,
        5..=16 => png::BitDepth::Four,
        _ => png::BitDepth::Eight,
    };
    let bits = depth as usize;
    let pack = |texels: &[[u8; 4]]| {
        texels.iter().zip(1..).fold(0, |byte, (texel, place)| byte | palette[texel] << (8 - place * bits))
    };
    let rows = image.as_chunks().0.chunks(image.width() as usize);
    let indices: Vec<u8> = rows.flat_map(|row| row.chunks(8 / bits).map(pack)).collect();

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, image.width(), image.height());
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(depth);
    encoder.set_compression(png::Compression::High);
    encoder.set_filter(png::Filter::NoFilter);
    encoder.set_palette(Vec::from_iter(palette.keys().flat_map(|&[r, g, b, _]| [r, g, b])));
    if palette.keys().any(|color| color[3] < u8::MAX) {
        encoder.set_trns(Vec::from_iter(palette.keys().map(|color| color[3])));
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&indices)?;
    writer.finish()?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use image::Rgba;

    use super::*;

    /// `header` is the PNG's bit depth and colour type.
    #[track_caller]
    fn check(texel: impl Fn(u8, u8) -> [u8; 4], header: [u8; 2]) {
        let image = RgbaImage::from_fn(21, 19, |x, y| Rgba(texel(x as u8, y as u8)));
        let file = png(image.clone().into()).unwrap();
        assert_eq!(file[24..26], header);
        assert_eq!(image::load_from_memory(&file).unwrap().into_rgba8(), image);
    }

    #[test]
    fn a_png_has_the_fewest_bits_that_hold_its_pixels() {
        check(|x, y| [(x + y) % 2, 9, 9, 255], [1, 3]);
        check(|x, _| [9, 9, 9, x % 3], [2, 3]);
        check(|x, _| [x % 16, 9, 9, 255], [4, 3]);
        check(|x, y| [x % 16, y % 16, 9, 255], [8, 3]);
        check(|x, y| [x + y, x + y, x + y, 255], [8, 0]);
        check(|x, y| [x, y, 9, 255], [8, 2]);
        check(|x, y| [x, 9, 9, y], [8, 6]);
    }
}
