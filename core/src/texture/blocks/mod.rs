//! Block compression: BC7, BC5 for normals and BC4 for one number, in a KTX2.

mod bc4;

use std::ops::Range;

use block_compression::decode::decompress_blocks_as_rgba8;
use block_compression::encode::compress_rgba8;
use block_compression::{BC7Settings, CompressionVariant};
use image::RgbaImage;
use ktx2::Format;

use super::{Progress, Role, alpha, ktx};
use crate::problem::Problem;

/// The squared error of a block, over 16 texels of three channels, at about 44 dB.
const GOOD_ENOUGH: u32 = 128;
/// The slower search takes 16 times as long, so at most one block in this many gets it.
const SEARCH_ONE_IN: usize = 16;

/// Four rows of four RGBA texels.
type Block = [u8; 64];

/// Returns a KTX2 of `levels`, which come largest first and may have any size. By default they are compressed with
/// zstd if that saves an eighth.
pub(crate) fn encode(
    levels: Vec<RgbaImage>,
    role: Role,
    compress: Option<bool>,
    progress: Progress<'_>,
) -> Result<Vec<u8>, Problem> {
    let [quick, thorough] = if alpha::is_opaque(&levels[0]) {
        [BC7Settings::opaque_ultra_fast(), BC7Settings::opaque_very_fast()]
    } else {
        [BC7Settings::alpha_ultrafast(), BC7Settings::alpha_very_fast()]
    }
    .map(CompressionVariant::BC7);
    let encode_blocks = |blocks: &[Block]| match role {
        Role::Red => blocks.iter().flat_map(|block| channel(block, 0)).collect(),
        Role::Normal => {
            blocks.iter().flat_map(|block| [channel(block, 0), channel(block, 1)]).flatten().collect()
        }
        Role::Color | Role::Data => improve_worst(thorough, blocks, compress_blocks(quick, blocks)),
    };
    let format = match role {
        Role::Color => Format::BC7_SRGB_BLOCK,
        Role::Data => Format::BC7_UNORM_BLOCK,
        Role::Normal => Format::BC5_UNORM_BLOCK,
        Role::Red => Format::BC4_UNORM_BLOCK,
    };
    let (size, total) = (levels[0].dimensions(), levels.iter().map(|level| level.len() as f32).sum::<f32>());
    let encode_level = |level: RgbaImage| {
        let progress = progress.part(0.9 * level.len() as f32 / total);
        let strips = progress.strips(level.height() as usize, |rows| encode_blocks(&blocks(&level, rows)));
        strips.map(|strips| strips.concat())
    };
    let levels = levels.into_iter().map(encode_level).collect::<Result<Vec<_>, _>>()?;
    let length = |levels: &[Vec<u8>]| levels.iter().map(Vec::len).sum::<usize>();
    let frames = match compress {
        Some(false) => None,
        Some(true) => Some(ktx::compress(&levels)?),
        None => Some(ktx::compress(&levels)?).filter(|frames| length(frames) <= length(&levels) / 8 * 7),
    };
    progress.advance(0.1)?;
    ktx::write(format, size, &levels, frames.as_deref())
}

/// The blocks of some rows. One that reaches past an edge repeats the texels there.
fn blocks(image: &RgbaImage, rows: Range<usize>) -> Vec<Block> {
    let (width, texels) = (image.width() as usize, image.as_chunks::<4>().0);
    let mut blocks = Vec::with_capacity(rows.len().div_ceil(4) * width.div_ceil(4));
    for top in rows.clone().step_by(4) {
        for left in (0..width).step_by(4) {
            let mut block = [0; 64];
            for (at, texel) in block.as_chunks_mut().0.iter_mut().enumerate() {
                *texel = texels[(top + at / 4).min(rows.end - 1) * width + (left + at % 4).min(width - 1)];
            }
            blocks.push(block);
        }
    }
    blocks
}

fn channel(block: &Block, channel: usize) -> [u8; 8] {
    bc4::encode(std::array::from_fn(|texel| block[texel * 4 + channel]))
}

/// One after the other, blocks are an image that is four texels wide.
fn compress_blocks(variant: CompressionVariant, blocks: &[Block]) -> Vec<u8> {
    let height = blocks.len() as u32 * 4;
    let mut encoded = vec![0; variant.blocks_byte_size(4, height)];
    compress_rgba8(variant, blocks.as_flattened(), &mut encoded, 4, height, 16);
    encoded
}

/// Encodes again the BC7 blocks that lost the most. Those hold edges, which need the modes that have partitions.
fn improve_worst(thorough: CompressionVariant, blocks: &[Block], mut encoded: Vec<u8>) -> Vec<u8> {
    let error = |block: &Block, encoded: &[u8]| {
        let mut decoded = [0; 64];
        decompress_blocks_as_rgba8(thorough, 4, 4, encoded, &mut decoded);
        block
            .iter()
            .zip(decoded)
            .map(|(value, decoded)| u32::from(value.abs_diff(decoded)).pow(2))
            .sum::<u32>()
    };
    let errors = blocks.iter().zip(encoded.chunks(16)).map(|(block, encoded)| error(block, encoded));
    let mut worst: Vec<_> = errors.zip(0..).filter(|(error, _)| *error > GOOD_ENOUGH).collect();
    worst.sort_unstable();
    // A small level costs nothing, and has the most edges.
    for (old_error, at) in worst.into_iter().rev().take((blocks.len() / SEARCH_ONE_IN).max(64)) {
        let better = compress_blocks(thorough, &blocks[at..=at]);
        if error(&blocks[at], &better) < old_error {
            encoded[at * 16..][..16].copy_from_slice(&better);
        }
    }
    encoded
}
