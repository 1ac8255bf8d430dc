//! Finds where in a file's older version each chunk of a delta has its content, however far that has moved.
//!
//! Both versions are cut where their content says, with FastCDC, so equal content is cut into equal pieces at any offset.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use fastcdc::v2020::{AVERAGE_MAX, FastCDC};
use rustc_hash::FxHashMap;

use super::Entry;
use super::entry_reader::EntryReader;
use super::format::{BLOCK_SIZE, DELTA_CHUNK_SIZE, MAX_BLOCKS, default_window};
use super::package_set::PackageSet;
use crate::job::{Io, Stage};
use crate::problem::Problem;

const LEAST_PIECE_SIZE: u64 = 4096;
/// Pieces grow with the file, so that there are about so many at most.
const MOST_PIECES: u64 = 1 << 18;

/// The blocks of each chunk that needs another window than its default one, by the file's number and the chunk's offset.
pub(super) type Windows = BTreeMap<(usize, u64), Vec<u32>>;

/// Whether two versions are large enough for some default window to miss a part of the older.
pub(super) fn is_searched(older_size: u64, newer_size: u64) -> bool {
    older_size.max(newer_size) > 2 * DELTA_CHUNK_SIZE
}

/// Where each piece of the older version is.
pub(super) struct Anchors {
    older_size: u64,
    piece_size: usize,
    /// The first offset of each, by its length and CRC-32. A false match only makes a window less useful.
    offsets: FxHashMap<(u32, u32), u64>,
    /// The pieces that are in several places, such as a run of zeros. They say nothing of where content has come from.
    repeated: BTreeSet<(u32, u32)>,
}

impl Anchors {
    pub async fn of(io: &Io, base: &PackageSet, older: Entry<'_>) -> Result<Self, Problem> {
        let (mut anchors, mut reader) =
            (Self::new(older.size()), EntryReader::new(base, vec![older], Stage::Hashing));
        while let Some(parts) = reader.next(io).await? {
            for part in parts {
                anchors.add(part.start, &part.bytes?);
            }
        }
        Ok(anchors)
    }

    fn new(older_size: u64) -> Self {
        let piece_size = (older_size / MOST_PIECES)
            .next_power_of_two()
            .clamp(LEAST_PIECE_SIZE, AVERAGE_MAX as u64 / 16) as usize;
        Self { older_size, piece_size, offsets: FxHashMap::default(), repeated: BTreeSet::new() }
    }

    fn add(&mut self, start: u64, bytes: &[u8]) {
        for (offset, key) in pieces(bytes, self.piece_size) {
            if *self.offsets.entry(key).or_insert(start + offset) != start + offset {
                self.repeated.insert(key);
            }
        }
    }

    /// Returns the blocks of a window for the chunk at `start`, sorted. There are none if the default window is as good.
    pub fn blocks(&self, start: u64, chunk: &[u8]) -> Vec<u32> {
        // How many of the chunk's bytes each block has.
        let (mut matched, mut repeated) = (BTreeMap::<u64, u64>::new(), BTreeSet::new());
        for (_, key @ (length, _)) in pieces(chunk, self.piece_size) {
            let Some(&offset) = self.offsets.get(&key) else { continue };
            let (middle, end) = (
                offset.next_multiple_of(BLOCK_SIZE).min(offset + u64::from(length)),
                offset + u64::from(length),
            );
            for part in [offset..middle, middle..end].into_iter().filter(|part| !part.is_empty()) {
                if self.repeated.contains(&key) {
                    repeated.insert(part.start / BLOCK_SIZE);
                } else {
                    *matched.entry(part.start / BLOCK_SIZE).or_default() += part.end - part.start;
                }
            }
        }
        let default = default_window(start, self.older_size);
        let in_default = matched
            .iter()
            .filter(|(block, _)| default.contains(&(*block * BLOCK_SIZE)))
            .map(|(_, bytes)| bytes)
            .sum::<u64>();
        let mut best: Vec<_> = matched.into_iter().collect();
        best.sort_by_key(|(_, bytes)| Reverse(*bytes));
        best.truncate(MAX_BLOCKS);
        // A chunk of many repeated pieces and no others may have them from any of their places. A few compress by themselves.
        let is_only_repeated = best.is_empty() && repeated.len() > 2;
        if best.iter().map(|(_, bytes)| bytes).sum::<u64>() <= in_default && !is_only_repeated {
            return Vec::new();
        }
        // The pieces at the ends of a match differ, so what is beside a matched block is the next most likely.
        let best = best.into_iter().map(|(block, _)| block);
        let beside = best.clone().flat_map(|block| [block.saturating_sub(1), block + 1]);
        let mut blocks = BTreeSet::new();
        for block in best.chain(beside).chain(repeated).filter(|block| block * BLOCK_SIZE < self.older_size) {
            if blocks.len() < MAX_BLOCKS {
                blocks.extend(u32::try_from(block));
            }
        }
        blocks.into_iter().collect()
    }
}

/// The offset and the key of each piece.
fn pieces(bytes: &[u8], size: usize) -> impl Iterator<Item = (u64, (u32, u32))> {
    let key = |piece: &[u8]| (piece.len() as u32, crc32fast::hash(piece));
    FastCDC::new(bytes, size / 4, size, size * 4)
        .map(move |piece| (piece.offset as u64, key(&bytes[piece.offset..][..piece.length])))
}
