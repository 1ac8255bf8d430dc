//! KTX2: writing ours, and reading anyone's.

use bytes::Bytes;
use ktx2::dfd::{Basic, Block};
use ktx2::{Format, Header, Index, LevelIndex, SupercompressionScheme, TransferFunction};

use super::decode::decode;
use crate::document::choice;
use crate::limits::{Limit, Limits};
use crate::parallel;
use crate::problem::{Code, Problem};

/// A smaller texture is inflated on its own thread, so that it never waits behind a large one.
const WORTH_THREADS: u64 = 2 << 20;
/// Inflating gets faster with the level, as matches get longer. Past this one, importing gets much slower.
const ZSTD_LEVEL: i32 = 9;

choice! {
    /// Whether a texture's values are colours that a GPU must decode, or are used as they are.
    pub enum ColorSpace { Srgb "srgb", Linear "linear" }
}

/// A two-dimensional texture, ready to upload.
///
/// ```
/// use scenekeep_core::Limits;
/// use scenekeep_core::import::{ColorSpace, Importer, Source, Texture, TextureImporter};
///
/// # let mut png = std::io::Cursor::new(Vec::new());
/// # image::RgbImage::new(5, 2).write_to(&mut png, image::ImageFormat::Png)?;
/// # let png = png.into_inner();
/// let ktx2 = TextureImporter.import(&Source::new("wall.png".parse()?, png))?.bytes;
/// let texture = Texture::read(&ktx2, &Limits::default())?;
/// assert_eq!(texture.color_space, Some(ColorSpace::Srgb));
/// assert_eq!(texture.levels.iter().map(|level| (level.width, level.height)).collect::<Vec<_>>(), [(5, 2), (2, 1), (1, 1)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Texture {
    /// The texels' format, as Vulkan numbers it. 37 and 43 are RGBA of 8 bits, plain and sRGB. 139 is BC4, 141 is
    /// BC5, and 145 and 146 are BC7, plain and sRGB.
    pub vk_format: u32,
    /// `None` for an image that was not imported, since only its use can tell.
    pub color_space: Option<ColorSpace>,
    /// The levels, largest first. There is at least one.
    pub levels: Vec<Level>,
}

/// One level of a [`Texture`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Level {
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// The rows of texels or of blocks, from the top, with no padding.
    /// Alpha is not premultiplied in what Scenekeep imports.
    pub bytes: Bytes,
}

fn damaged(cause: impl std::fmt::Display) -> Problem {
    Problem::error(Code::Malformed, format!("the KTX2 is damaged: {cause}"), "Make it again, or restore it.")
}

impl Texture {
    /// Reads a KTX2, whose levels share its memory unless they are compressed, or
    /// decodes a PNG, JPEG, WebP, BMP or TGA to one level of RGBA.
    pub fn read(bytes: &Bytes, limits: &Limits) -> Result<Self, Problem> {
        if bytes.starts_with(&ktx2::MAGIC) {
            return Self::of_ktx2(bytes, limits);
        }
        let image = decode(bytes, 8, limits, &mut Vec::new())?;
        let (width, height) = (image.width(), image.height());
        let (format, texels) = if image.color().bytes_per_pixel() > image.color().channel_count() {
            (
                Format::R16G16B16A16_UNORM,
                image.into_rgba16().iter().flat_map(|value| value.to_le_bytes()).collect(),
            )
        } else {
            (Format::R8G8B8A8_UNORM, image.into_rgba8().into_raw())
        };
        let levels = vec![Level { width, height, bytes: texels.into() }];
        Ok(Self { vk_format: format.value(), color_space: None, levels })
    }

    fn of_ktx2(bytes: &Bytes, limits: &Limits) -> Result<Self, Problem> {
        let unsupported = |what: &str| {
            let hint = "Load it as bytes, or with a loader of your own.";
            Problem::error(Code::Unsupported, format!("the KTX2 {what}"), hint)
        };
        // The crate's `Reader` panics on some descriptors, and the format says all that is needed of them.
        let cut_short = || damaged("it is cut short");
        let header = Header::from_bytes(bytes.first_chunk().ok_or_else(cut_short)?).map_err(damaged)?;
        let count = header.level_count.max(1);
        if count > u32::BITS - header.pixel_width.max(header.pixel_height).leading_zeros() {
            return Err(damaged("it has more levels than its size allows"));
        }
        let index = bytes[Header::LENGTH..].as_chunks().0.get(..count as usize).ok_or_else(cut_short)?;
        let index = index.iter().map(LevelIndex::from_bytes);
        let format = header.format.ok_or_else(|| unsupported("must be transcoded first"))?;
        if header.pixel_depth > 0 || header.layer_count > 0 || header.face_count > 1 {
            return Err(unsupported("is a cube, an array or a volume"));
        }
        let total = index.clone().fold(0u64, |sum, level| sum.saturating_add(level.uncompressed_byte_length));
        limits.allow(Limit::DecodedBytes, total, "bytes made from one image")?;
        let (layout, _) = Basic::from_format(format).map_err(|_| unsupported("has an unknown format"))?;
        let [across, down, ..] = layout.texel_block_dimensions.map(|side| u32::from(side.get()));

        let read = |(at, level): (usize, LevelIndex)| {
            let [width, height] = [header.pixel_width, header.pixel_height].map(|side| (side >> at).max(1));
            let blocks = u64::from(width.div_ceil(across)) * u64::from(height.div_ceil(down));
            let size = blocks.saturating_mul(layout.bytes_planes[0].into());
            let wrong = || damaged(format!("level {at} does not have {width} by {height} texels"));
            let end = level.byte_offset.saturating_add(level.byte_length);
            let stored =
                (end <= bytes.len() as u64).then(|| bytes.slice(level.byte_offset as usize..end as usize));
            let stored = stored.ok_or_else(cut_short)?;
            let bytes = match header.supercompression_scheme {
                _ if size != level.uncompressed_byte_length => return Err(wrong()),
                None => stored,
                Some(SupercompressionScheme::Zstandard) => {
                    zstd::bulk::decompress(&stored, size as usize).map_err(damaged)?.into()
                }
                Some(_) => return Err(unsupported("is compressed with something other than zstd")),
            };
            if bytes.len() as u64 == size { Ok(Level { width, height, bytes }) } else { Err(wrong()) }
        };
        let levels = if header.supercompression_scheme.is_some() && total > WORTH_THREADS {
            parallel::map(index.enumerate().collect(), read)
        } else {
            index.enumerate().map(read).collect()
        };
        let is_srgb = layout.transfer_function == Some(TransferFunction::SRGB);
        let color_space = Some(if is_srgb { ColorSpace::Srgb } else { ColorSpace::Linear });
        Ok(Self {
            vk_format: format.value(),
            color_space,
            levels: levels.into_iter().collect::<Result<_, _>>()?,
        })
    }

    /// Texels across the largest level.
    pub fn width(&self) -> u32 {
        self.levels.first().map_or(0, |level| level.width)
    }

    /// Texels down the largest level.
    pub fn height(&self) -> u32 {
        self.levels.first().map_or(0, |level| level.height)
    }
}

/// Each level as one zstd frame, as every reader expects.
///
/// A package would compress the file too, but a load must then hash all that it inflates to, which takes as long as
/// decoding the PNG.
pub(crate) fn compress(levels: &[Vec<u8>]) -> Result<Vec<Vec<u8>>, Problem> {
    levels.iter().map(|level| zstd::bulk::compress(level, ZSTD_LEVEL).map_err(damaged)).collect()
}

/// A KTX2 of `levels`, which come largest first. Their `frames`, if given, are written in their place.
pub(crate) fn write(
    format: Format,
    (width, height): (u32, u32),
    levels: &[Vec<u8>],
    frames: Option<&[Vec<u8>]>,
) -> Result<Vec<u8>, Problem> {
    let (compress, sizes) = (frames.is_some(), levels.iter().map(|level| level.len() as u64));
    let levels: Vec<_> = frames.unwrap_or(levels).iter().zip(sizes).collect();
    let (basic, type_size) = Basic::from_format(format).map_err(damaged)?;
    let alignment = if compress { 1 } else { usize::from(basic.bytes_planes[0]).max(4) };
    let is_grey = [Format::R8_UNORM, Format::R16_UNORM, Format::BC4_UNORM_BLOCK].contains(&format);
    let block = Block::Basic(basic).to_vec();
    let descriptor = [&(block.len() as u32 + 4).to_le_bytes(), &block[..]].concat();
    let mut keys = Vec::new();
    // The writer has no version, so that a new release makes the same bytes.
    let (swizzle, writer) = ("KTXswizzle\0rrr1\0", "KTXwriter\0Scenekeep\0");
    let entries: &[_] = if is_grey { &[swizzle, writer] } else { &[writer] };
    for entry in entries {
        keys.extend((entry.len() as u32).to_le_bytes());
        keys.extend(entry.as_bytes());
        keys.resize(keys.len().next_multiple_of(4), 0);
    }
    let descriptor_at = Header::LENGTH + levels.len() * LevelIndex::LENGTH;
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width: width,
        pixel_height: height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: levels.len() as u32,
        supercompression_scheme: compress.then_some(SupercompressionScheme::Zstandard),
        index: Index {
            dfd_byte_offset: descriptor_at as u32,
            dfd_byte_length: descriptor.len() as u32,
            kvd_byte_offset: (descriptor_at + descriptor.len()) as u32,
            kvd_byte_length: keys.len() as u32,
            sgd_byte_offset: 0,
            sgd_byte_length: 0,
        },
    };
    let mut file =
        [&header.as_bytes(), &vec![0; descriptor_at - Header::LENGTH][..], &descriptor, &keys].concat();
    file.reserve_exact(levels.iter().map(|(level, _)| level.len() + alignment).sum());
    // The smallest level comes first in the file, and last in the index.
    for (at, (level, size)) in levels.iter().enumerate().rev() {
        file.resize(file.len().next_multiple_of(alignment), 0);
        let (byte_offset, byte_length) = (file.len() as u64, level.len() as u64);
        let entry = LevelIndex { byte_offset, byte_length, uncompressed_byte_length: *size };
        file[Header::LENGTH + at * LevelIndex::LENGTH..][..LevelIndex::LENGTH]
            .copy_from_slice(&entry.as_bytes());
        file.extend_from_slice(level);
    }
    Ok(file)
}
