//! MSZIP: a total size, then blocks of raw deflate, each of which may refer back into those before it.

use flate2::{Decompress, FlushDecompress};

use super::damaged;
use crate::limits::{Limit, Limits};
use crate::model::legacy::Cursor;
use crate::problem::Problem;

const WINDOW: usize = 32 << 10;
/// A block's two sizes and its mark.
const BLOCK_HEADER: usize = 6;

/// The next block's plain size and its deflate stream.
fn block<'a>(from: &mut Cursor<'a>) -> Option<(usize, &'a [u8])> {
    let (plain, packed) = (from.u16()?, from.u16()?);
    Some((plain.into(), from.take(packed.into())?.strip_prefix(b"CK")?))
}

pub(super) fn inflate(body: &[u8], limits: &Limits) -> Result<Vec<u8>, Problem> {
    let broken = || damaged("its compressed data can't be read");
    let (mut rest, mut blocks) = (Cursor(body), Vec::new());
    rest.size().ok_or_else(broken)?;
    while rest.0.len() >= BLOCK_HEADER {
        blocks.push(block(&mut rest).ok_or_else(broken)?);
    }
    let total = blocks.iter().map(|(size, _)| *size as u64).sum();
    limits.allow(Limit::DecodedBytes, total, "bytes in one decompressed model")?;

    // It grows block by block, so that a size which is only claimed costs nothing.
    let (mut plain, mut inflater) = (Vec::new(), Decompress::new(false));
    for (size, packed) in blocks {
        let start = plain.len();
        inflater.reset(false);
        inflater.set_dictionary(&plain[start.saturating_sub(WINDOW)..]).map_err(|_| broken())?;
        plain.resize(start + size, 0);
        inflater.decompress(packed, &mut plain[start..], FlushDecompress::Sync).map_err(|_| broken())?;
        if inflater.total_out() != size as u64 {
            return Err(broken());
        }
    }
    Ok(plain)
}
