//! An image of a glTF, still encoded.

use bytes::Bytes;

/// An image file's bytes, and their media type.
#[derive(Clone)]
pub(crate) struct Image {
    pub bytes: Bytes,
    pub mime: String,
}

/// An offset, the bytes that are there, and the type that they stand for.
const SIGNATURES: [(usize, &[u8], &str); 6] = [
    (0, b"\x89PNG\r\n\x1a\n", "image/png"),
    (0, b"\xff\xd8\xff", "image/jpeg"),
    (8, b"WEBP", "image/webp"),
    (0, b"\xabKTX 20", "image/ktx2"),
    (4, b"ftypavif", "image/avif"),
    (0, b"DDS ", "image/vnd-ms.dds"),
];

fn is_png_or_jpeg(mime: &str) -> bool {
    matches!(mime, "image/png" | "image/jpeg")
}

impl Image {
    /// Bytes as they are, if they have a known signature or `declared` says what they are.
    pub fn new(bytes: Bytes, declared: Option<&str>) -> Option<Self> {
        let sniffed = SIGNATURES.into_iter().find_map(|(offset, signature, mime)| {
            bytes.get(offset..)?.starts_with(signature).then_some(mime)
        });
        let mime = sniffed.or(declared.filter(|mime| !is_png_or_jpeg(mime)))?.into();
        (!bytes.is_empty()).then_some(Self { bytes, mime })
    }

    /// The extension through which a texture can have it as its only image.
    pub fn extension(&self) -> Option<&'static str> {
        match &*self.mime {
            "image/webp" => Some("EXT_texture_webp"),
            "image/avif" => Some("EXT_texture_avif"),
            _ => None,
        }
    }

    /// Whether glTF takes it without an extension.
    pub fn is_png_or_jpeg(&self) -> bool {
        is_png_or_jpeg(&self.mime)
    }
}
