//! Images: carried as they are where glTF allows it, and decoded only where it does not.

use bytes::Bytes;
use image::DynamicImage;
use image::codecs::png::PngEncoder;

use super::pixels::decode;
use crate::limits::Limits;
use crate::problem::Problem;

/// An image file's bytes.
#[derive(Clone)]
pub(crate) struct Picture {
    pub bytes: Bytes,
    pub mime: String,
}

/// The light that an sRGB value stands for.
pub(crate) fn linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { libm::pow((srgb + 0.055) / 1.055, 2.4) }
}

pub(crate) fn srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * libm::pow(linear, 1.0 / 2.4) - 0.055 }
}

fn mime_of(bytes: &[u8]) -> Option<&'static str> {
    let marks: [(usize, &[u8], _); 6] = [
        (0, b"\x89PNG\r\n\x1a\n", "image/png"),
        (0, b"\xff\xd8\xff", "image/jpeg"),
        (8, b"WEBP", "image/webp"),
        (0, b"\xabKTX 20", "image/ktx2"),
        (4, b"ftypavif", "image/avif"),
        (0, b"DDS ", "image/vnd-ms.dds"),
    ];
    marks
        .into_iter()
        .find(|(at, mark, _)| bytes.get(*at..).is_some_and(|it| it.starts_with(mark)))
        .map(|it| it.2)
}

impl Picture {
    /// Bytes as they are, if they are a known image or `declared` says what they are.
    pub fn new(bytes: Bytes, declared: Option<&str>) -> Option<Self> {
        let mime =
            mime_of(&bytes).or(declared.filter(|it| !matches!(*it, "image/png" | "image/jpeg")))?.into();
        (!bytes.is_empty()).then_some(Self { bytes, mime })
    }

    /// Whether every reader of glTF takes it.
    pub fn is_plain(&self) -> bool {
        matches!(&*self.mime, "image/png" | "image/jpeg")
    }

    /// Bytes as a PNG or a JPEG, encoded again only if they are neither.
    pub fn plain(bytes: Bytes, limits: &Limits) -> Result<Self, Problem> {
        match Self::new(bytes.clone(), None).filter(Self::is_plain) {
            Some(picture) => Ok(picture),
            None => Ok(Self::png(&decode(&bytes, 4, limits, &mut Vec::new())?)),
        }
    }

    fn png(image: &DynamicImage) -> Self {
        let mut bytes = Vec::new();
        // Writing to memory can't fail, and PNG holds every colour type that `decode` gives.
        _ = image.write_with_encoder(PngEncoder::new(&mut bytes));
        Self { bytes: bytes.into(), mime: "image/png".into() }
    }

    /// The image multiplied by a linear colour, unless it can't be decoded.
    pub fn tinted(&self, colour: [f64; 3], limits: &Limits) -> Option<Self> {
        let table = |factor: f64| -> [u8; 256] {
            std::array::from_fn(|value| (srgb(linear(value as f64 / 255.0) * factor) * 255.0).round() as u8)
        };
        let (tables, mut image) =
            (colour.map(table), decode(&self.bytes, 4, limits, &mut Vec::new()).ok()?.into_rgba8());
        for pixel in image.pixels_mut() {
            pixel.0.iter_mut().zip(&tables).for_each(|(value, table)| *value = table[usize::from(*value)]);
        }
        Some(Self::png(&image.into()))
    }

    /// One pixel, to stand in for a texture that is missing.
    pub fn dot(colour: [u8; 3]) -> Self {
        Self::png(&image::RgbImage::from_pixel(1, 1, colour.into()).into())
    }
}
