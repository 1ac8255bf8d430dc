//! The wrapper around a compressed resource: `RSCC`, the mode, the block size, the total size, each block's size, the blocks,
//! and `RSCC` again. Its numbers are little-endian and have 32 bits.

use std::io::{Read, Write};

use flate2::read::{GzDecoder, ZlibDecoder};
use flate2::write::{GzEncoder, ZlibEncoder};

use super::Unreadable;
use crate::limits::{Limit, Limits};

pub(super) const MAGIC: &[u8; 4] = b"RSCC";
/// Godot's blocks have 4096 bytes.
const MAX_BLOCK: usize = 16 << 20;
const ZSTD_LEVEL: i32 = 3;

#[derive(Clone, Copy, Debug)]
enum Mode {
    Deflate = 1,
    Zstd = 2,
    Gzip = 3,
}

/// How a file was compressed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Compression {
    mode: Mode,
    block_size: usize,
}

/// Returns the content of a file that starts with [`MAGIC`].
pub(super) fn decompress(file: &[u8], limits: &Limits) -> Result<(Compression, Vec<u8>), Unreadable> {
    let words = file.as_chunks::<4>().0;
    let word = |index: usize| {
        words.get(index).map(|word| u32::from_le_bytes(*word) as usize).ok_or(Unreadable::Damaged)
    };
    let (block_size, total) = (word(2)?, word(3)?);
    let mode = match word(1)? {
        1 => Mode::Deflate,
        2 => Mode::Zstd,
        3 => Mode::Gzip,
        0 => return Err(Unreadable::Unsupported("it is compressed with FastLZ, as Godot 2 did")),
        _ => return Err(Unreadable::Unsupported("it is compressed in a way that Scenekeep does not know")),
    };
    let count =
        total.checked_div(block_size).filter(|count| *count < words.len()).ok_or(Unreadable::Damaged)? + 1;
    if block_size > MAX_BLOCK {
        return Err(Unreadable::Unsupported("its compressed blocks are too large"));
    }
    limits.allow(Limit::DecodedBytes, total as u64, "bytes in a resource").map_err(Unreadable::Refused)?;

    let mut rest = file.get(16 + 4 * count..).ok_or(Unreadable::Damaged)?;
    let mut zstd = zstd::bulk::Decompressor::new().map_err(|_| Unreadable::Damaged)?;
    let mut content = Vec::new();
    for index in 0..count {
        let block = rest.split_off(..word(4 + index)?).ok_or(Unreadable::Damaged)?;
        let start = content.len();
        content.resize(total.min(start.saturating_add(block_size)), 0);
        let into = &mut content[start..];
        let is_whole = into.is_empty()
            || match mode {
                Mode::Zstd => zstd.decompress_to_buffer(block, into).is_ok_and(|length| length == into.len()),
                Mode::Deflate => ZlibDecoder::new(block).read_exact(into).is_ok(),
                Mode::Gzip => GzDecoder::new(block).read_exact(into).is_ok(),
            };
        if !is_whole {
            return Err(Unreadable::Damaged);
        }
    }
    Ok((Compression { mode, block_size }, content))
}

impl Compression {
    /// Returns the file that holds `content`.
    pub fn compress(self, content: &[u8]) -> std::io::Result<Vec<u8>> {
        let mut zstd = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
        let (mut words, mut blocks) = (vec![self.mode as usize, self.block_size, content.len()], Vec::new());
        // The last block is short, even if that leaves it empty.
        let whole = content.chunks_exact(self.block_size);
        for block in whole.clone().chain([whole.remainder()]) {
            let start = blocks.len();
            match self.mode {
                Mode::Zstd => blocks.extend(zstd.compress(block)?),
                Mode::Deflate => {
                    let mut encoder = ZlibEncoder::new(&mut blocks, flate2::Compression::default());
                    encoder.write_all(block)?;
                    encoder.finish()?;
                }
                Mode::Gzip => {
                    let mut encoder = GzEncoder::new(&mut blocks, flate2::Compression::default());
                    encoder.write_all(block)?;
                    encoder.finish()?;
                }
            }
            words.push(blocks.len() - start);
        }
        let mut file = MAGIC.to_vec();
        for word in words {
            file.extend(u32::try_from(word).map_err(std::io::Error::other)?.to_le_bytes());
        }
        Ok([&file, &blocks, &MAGIC[..]].concat())
    }
}
