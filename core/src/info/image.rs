//! An image's format and size, from its header.

use image::ImageFormat;
use serde::Serialize;

use crate::path::has_suffix;
use crate::problem::Problem;
use crate::texture::{self, FileFormat};

const SUFFIXES: [&str; 7] = [".png", ".jpg", ".jpeg", ".webp", ".ktx2", ".bmp", ".tga"];

/// An image file, or an image of a model.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ImageInfo {
    /// Its name or its file's, or else its index, as in `image 3`.
    pub name: String,
    /// Such as `PNG` or `KTX2`, if that is known.
    pub format: Option<&'static str>,
    /// Its width and height in pixels, if its header can be read.
    pub size: Option<[u32; 2]>,
    /// Its size when stored.
    pub bytes: u64,
    /// Its bytes once it is uploaded with its mipmaps, if its header can be read.
    pub gpu_memory: Option<u64>,
}

pub(super) fn is_image(name: &str, head: &[u8]) -> bool {
    SUFFIXES.iter().any(|suffix| has_suffix(name, suffix))
        || head.starts_with(&ktx2::MAGIC)
        || FileFormat::of(head) != FileFormat::Other
}

impl ImageInfo {
    /// Also returns why the header can't be read, if so.
    pub(super) fn new(name: String, file: &[u8]) -> (Self, Option<Problem>) {
        let ktx = file.first_chunk().and_then(|start| ktx2::Header::from_bytes(start).ok());
        let size = match ktx {
            Some(header) => Ok([header.pixel_width, header.pixel_height]),
            None => texture::header(file).map(|header| [header.width, header.height]),
        };
        let format = match image::guess_format(file) {
            _ if ktx.is_some() => Some("KTX2"),
            Ok(ImageFormat::Png) => Some("PNG"),
            Ok(ImageFormat::Jpeg) => Some("JPEG"),
            Ok(ImageFormat::WebP) => Some("WebP"),
            Ok(ImageFormat::Avif) => Some("AVIF"),
            Ok(ImageFormat::Dds) => Some("DDS"),
            Ok(ImageFormat::Bmp) => Some("BMP"),
            // It has no signature.
            _ => size.is_ok().then_some("TGA"),
        };
        let (bytes, gpu_memory) = (file.len() as u64, texture::gpu_memory(file));
        (Self { name, format, size: size.as_ref().ok().copied(), bytes, gpu_memory }, size.err())
    }
}
