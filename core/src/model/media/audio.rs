//! Where sound files end. Each `_size` function returns the least size of a file with that head, if it can tell.

use super::{Ending, after, big, little};

pub(super) static OGG: Ending = Ending {
    format: "Ogg",
    // The largest page.
    tail: 27 + 255 + 255 * 255,
    has_end: |_, tail| {
        (0..tail.len()).rev().any(|start| after_ogg_page(&tail[start..]).is_some_and(<[u8]>::is_empty))
    },
    is_cut: is_ogg_cut,
};

pub(super) static FLAC: Ending = Ending {
    format: "FLAC",
    // A frame of 4,608 samples in two channels of 24 bits fits.
    tail: 32 << 10,
    has_end: has_last_flac_frame,
    is_cut: |file| !has_last_flac_frame(file, file),
};

/// Whether a chunk's stated length is only a placeholder, as a writer to a pipe leaves it, or the size of the whole file,
/// as some writers put it by mistake.
fn is_unreliable(length: u64, size: u64) -> bool {
    length >= 0x7f00_0000 || length == size
}

pub(super) fn wav_size(head: &[u8], size: u64) -> Option<u64> {
    let mut offset = 12;
    while let Some(chunk) = after(head, offset).filter(|chunk| chunk.len() >= 8) {
        let length = little(chunk, 4, 4)?;
        if chunk.starts_with(b"data") {
            return (!is_unreliable(length, size) && length + 8 != size).then_some(offset + 8 + length);
        }
        offset += 8 + length.next_multiple_of(2);
    }
    // The samples start beyond the head. Writers differ on whether this length counts the eight bytes before it.
    little(head, 4, 4).filter(|length| !is_unreliable(*length, size))
}

pub(super) fn aiff_size(head: &[u8], size: u64) -> Option<u64> {
    // The last byte may be padding.
    big(head, 4, 4).filter(|length| !is_unreliable(*length, size)).map(|length| length + 7)
}

/// Only the tag before an MP3's frames states a size, in seven bits of each of four bytes.
pub(super) fn id3_size(head: &[u8]) -> Option<u64> {
    Some(10 + head.get(6..10)?.iter().fold(0, |size, byte| size << 7 | u64::from(byte & 0x7f)))
}

/// What follows the page that `bytes` start with, if all of it is there.
fn after_ogg_page(bytes: &[u8]) -> Option<&[u8]> {
    let segments = *bytes.strip_prefix(b"OggS\0")?.get(21)?;
    let lengths = bytes.get(27..27 + usize::from(segments))?;
    after(bytes, 27 + u64::from(segments) + lengths.iter().map(|length| u64::from(*length)).sum::<u64>())
}

/// A recorded stream need not flag its last page, so only a part of a page proves a cut.
fn is_ogg_cut(file: &[u8]) -> bool {
    let mut rest = file;
    while let Some(next) = after_ogg_page(rest) {
        rest = next;
    }
    !rest.is_empty() && rest.iter().zip(b"OggS\0").all(|(byte, expected)| byte == expected)
}

/// Whether `tail` holds the whole frame that has the stream's last sample, or the stream does not say which that is.
fn has_last_flac_frame(head: &[u8], tail: &[u8]) -> bool {
    /// Chance makes few false headers. A file that is made of them is not judged.
    const MOST_TRIED: usize = 8;
    let (Some(block_size), Some(samples)) = (big(head, 10, 2), big(head, 21, 5)) else { return false };
    let total = samples & 0xf_ffff_ffff;
    let is_last = |frame: &&[u8]| flac_frame_end(frame, block_size).is_some_and(|end| end >= total);
    let mut frames = (0..tail.len()).rev().map(|start| &tail[start..]).filter(is_last);
    // A frame ends in the CRC of the rest, which brings the CRC of all of it to zero.
    let is_whole = |frame: &[u8]| running_crc(frame, 0x8005).skip(8).any(|crc| crc == 0);
    total == 0 || frames.by_ref().take(MOST_TRIED).any(is_whole) || frames.next().is_some()
}

/// The number of samples up to the end of the frame, if `frame` starts with a valid header.
fn flac_frame_end(frame: &[u8], block_size: u64) -> Option<u64> {
    let &[0xff, sync @ (0xf8 | 0xf9), codes, _, first, ..] = frame else { return None };
    // The frame's position is coded as UTF-8 codes a character.
    let ones = first.leading_ones() as usize;
    let mut length = 4 + ones.max(1);
    let high_bits = u64::from(first) & (0x7f >> ones);
    let position =
        frame.get(5..length)?.iter().fold(high_bits, |number, byte| number << 6 | u64::from(byte & 0x3f));
    let samples = match codes >> 4 {
        0 => return None,
        1 => 192,
        code @ 2..=5 => 144 << code,
        code @ (6 | 7) => {
            let width = usize::from(code - 5);
            length += width;
            big(frame, length - width, width)? + 1
        }
        code => 1 << code,
    };
    length += match codes & 0xf {
        12 => 1,
        13 | 14 => 2,
        _ => 0,
    };
    let start = if sync == 0xf8 { position * block_size } else { position };
    // A CRC-8 is the high byte of a CRC-16 whose polynomial is shifted up.
    (running_crc(frame.get(..=length)?, 0x0700).last()? == 0).then_some(start + samples)
}

/// The CRC-16 after each of `bytes`.
fn running_crc(bytes: &[u8], polynomial: u16) -> impl Iterator<Item = u16> {
    bytes.iter().scan(0u16, move |crc, byte| {
        *crc ^= u16::from(*byte) << 8;
        for _ in 0..8 {
            *crc = if *crc & 0x8000 == 0 { *crc << 1 } else { (*crc << 1) ^ polynomial };
        }
        Some(*crc)
    })
}
