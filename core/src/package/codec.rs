//! One chunk, to zstd and back. The settings are fixed, so that every host writes the same bytes.

use std::cell::RefCell;
use std::io::Cursor;

use bytes::Bytes;
use zstd::zstd_safe::{CCtx, CParameter, DCtx, compress_bound};

const LEVEL: i32 = 3;
/// Level 3 cuts unchanged noise into blocks of 8 KiB, each with a header, which makes a delta ten times as large.
const DELTA_LEVEL: i32 = 5;
/// Reaches from the end of a delta's chunk to the start of its window.
const DELTA_WINDOW_LOG: u32 = 24;

/// A chunk as it is written.
pub(super) struct Encoded {
    pub bytes: Bytes,
    pub crc: u32,
    pub is_compressed: bool,
    /// For a delta, the blocks of its window, unless that is the default one.
    pub blocks: Vec<u32>,
}

impl Encoded {
    pub fn stored(plain: Bytes) -> Self {
        Self { crc: crc32fast::hash(&plain), bytes: plain, is_compressed: false, blocks: Vec::new() }
    }

    pub fn compressed(plain: Bytes) -> Self {
        thread_local!(static CONTEXT: RefCell<(CCtx<'static>, Vec<u8>)> = RefCell::default());
        CONTEXT.with_borrow_mut(|(context, frame)| {
            frame.clear();
            frame.reserve(compress_bound(plain.len()));
            let made = context.compress(frame, &plain, LEVEL).ok();
            Self::smaller_of(plain, made.map(|_| &frame[..]))
        })
    }

    /// `plain`, given that the reader has the parts of `older`, end to end.
    pub fn delta(plain: Bytes, older: Vec<Bytes>) -> Self {
        // zstd searches differently if the two happen to be neighbours in memory, so they always are.
        let both = older.into_iter().chain([plain.clone()]).collect::<Vec<_>>().concat();
        let (older, newer) = both.split_at(both.len() - plain.len());
        let (mut context, mut frame) = (CCtx::create(), Vec::with_capacity(compress_bound(plain.len())));
        let settings = [
            CParameter::CompressionLevel(DELTA_LEVEL),
            CParameter::WindowLog(DELTA_WINDOW_LOG),
            CParameter::EnableLongDistanceMatching(true),
        ];
        let made = (settings.into_iter().try_for_each(|setting| context.set_parameter(setting).map(drop)))
            .and_then(|()| context.ref_prefix(older))
            .and_then(|_| context.compress2(&mut frame, newer));
        Self::smaller_of(plain, made.ok().map(|_| &frame[..]))
    }

    /// A frame must save a thirty-second to be worth decoding.
    fn smaller_of(plain: Bytes, frame: Option<&[u8]>) -> Self {
        match frame.filter(|frame| frame.len() < plain.len() - plain.len() / 32) {
            Some(frame) => Self { is_compressed: true, ..Self::stored(Bytes::copy_from_slice(frame)) },
            None => Self::stored(plain),
        }
    }
}

/// Adds what `frame` holds to `out`, within its spare capacity. `older` is a delta's window.
pub(super) fn decode(frame: &[u8], older: &[u8], out: &mut Vec<u8>) -> Option<usize> {
    thread_local!(static CONTEXT: RefCell<DCtx<'static>> = RefCell::default());
    let end = out.len() as u64;
    let mut out = Cursor::new(out);
    out.set_position(end);
    if older.is_empty() {
        return CONTEXT.with_borrow_mut(|context| context.decompress(&mut out, frame).ok());
    }
    let mut context = DCtx::try_create()?;
    context.ref_prefix(older).ok()?;
    context.decompress(&mut out, frame).ok()
}
