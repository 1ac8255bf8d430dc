//! Tells whether an image or a sound is cut short, without decoding it.
//!
//! A file is called cut short only when its own structure proves it. Most formats state their size near the start, or
//! end in a mark. A file that lacks its end mark may only have other data after it, so then all of it is walked.
//!
//! | Format | Is cut short if |
//! |---|---|
//! | PNG, JPEG, GIF | It stops before its end mark. |
//! | WebP, BMP, TGA, KTX2, DDS, WAV, AIFF | It is smaller than its header requires. |
//! | Ogg | It stops within a page. |
//! | FLAC | The frame with its last sample is missing or incomplete. |
//! | MP3 | It stops within its ID3 tag. |
//! | Any other content | Never. It only must not be empty. |
//!
//! The placeholder sizes of a streamed WAV pass. A run-length TGA states no size, so only a deep cut shows.

mod audio;
mod images;

use crate::path::has_suffix;
use crate::problem::{Code, Problem};

/// How much of the start of a file [`inspect`] needs.
pub(crate) const HEAD: u64 = 4 << 10;

const HINT: &str = "Restore the file, or save or download it again.";

const SUFFIXES: &[&str] = &[
    ".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp", ".tga", ".ktx", ".ktx2", ".dds", ".exr", ".hdr",
    ".tif", ".tiff", ".avif", ".wav", ".ogg", ".oga", ".opus", ".flac", ".mp3", ".aif", ".aiff", ".m4a",
];

/// Whether a file of this name is meant to be an image or a sound.
pub(crate) fn is_media_name(name: &str) -> bool {
    SUFFIXES.iter().any(|suffix| has_suffix(name, suffix))
}

/// What the start of a file shows.
pub(crate) enum Verdict {
    /// Nothing is missing, or nobody can tell.
    Passed,
    /// It is a file of this format, and its end is missing.
    CutShort(&'static str),
    /// It depends on how the file ends.
    ByEnd(&'static Ending),
}

/// How to tell that a file which does not state its size is complete.
pub(crate) struct Ending {
    pub format: &'static str,
    /// How many bytes `has_end` needs.
    pub tail: u64,
    /// Whether a file with this head and this tail is complete. If not, it still may be.
    pub has_end: fn(&[u8], &[u8]) -> bool,
    /// Whether a whole file that fails `has_end` is cut short.
    pub is_cut: fn(&[u8]) -> bool,
}

/// Judges the file of `size` bytes that starts with `head`. Its format is told from its bytes, and only for TGA, which has
/// no signature, from its name.
pub(crate) fn inspect(name: &str, head: &[u8], size: u64) -> Verdict {
    let (format, least) = match head {
        [0x89, b'P', b'N', b'G', b'\r', b'\n', 0x1a, b'\n', ..] => return Verdict::ByEnd(&images::PNG),
        [0xff, 0xd8, 0xff, ..] => return Verdict::ByEnd(&images::JPEG),
        [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => return Verdict::ByEnd(&images::GIF),
        [b'O', b'g', b'g', b'S', 0, ..] => return Verdict::ByEnd(&audio::OGG),
        [b'f', b'L', b'a', b'C', ..] => return Verdict::ByEnd(&audio::FLAC),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => ("WebP", images::webp_size(head)),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'A', b'V', b'E', ..] => {
            ("WAV", audio::wav_size(head, size))
        }
        [b'F', b'O', b'R', b'M', _, _, _, _, b'A', b'I', b'F', ..] => ("AIFF", audio::aiff_size(head, size)),
        [0xab, b'K', b'T', b'X', b' ', b'2', b'0', ..] => ("KTX2", images::ktx2_size(head)),
        [b'D', b'D', b'S', b' ', 124, 0, 0, 0, ..] => ("DDS", images::dds_size(head)),
        [b'B', b'M', ..] => ("BMP", images::bmp_size(head)),
        [b'I', b'D', b'3', 2..=4, ..] => ("MP3", audio::id3_size(head)),
        _ if has_suffix(name, ".tga") => ("TGA", images::tga_size(head)),
        _ => return Verdict::Passed,
    };
    if least.is_some_and(|least| size < least) { Verdict::CutShort(format) } else { Verdict::Passed }
}

/// What is wrong with an image or a sound, given all of it.
pub(crate) fn problem_in(name: &str, file: &[u8]) -> Option<Problem> {
    let size = file.len() as u64;
    match inspect(name, file, size) {
        _ if file.is_empty() => Some(Problem::error(Code::Malformed, "the file is empty", HINT)),
        Verdict::Passed => None,
        Verdict::CutShort(format) => Some(cut_short(format, size)),
        Verdict::ByEnd(ending) => {
            (!(ending.has_end)(file, file) && (ending.is_cut)(file)).then(|| cut_short(ending.format, size))
        }
    }
}

pub(crate) fn cut_short(format: &str, size: u64) -> Problem {
    Problem::error(
        Code::Malformed,
        format!("the {format} file is cut short: it stops after {size} bytes"),
        HINT,
    )
}

/// The little-endian number of `width` bytes at `offset`.
fn little(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    let field = bytes.get(offset..)?.get(..width)?;
    Some(field.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

/// The big-endian number of `width` bytes at `offset`.
fn big(bytes: &[u8], offset: usize, width: usize) -> Option<u64> {
    let field = bytes.get(offset..)?.get(..width)?;
    Some(field.iter().fold(0, |number, byte| number << 8 | u64::from(*byte)))
}

/// What is left of `bytes` after `count` of them.
fn after(bytes: &[u8], count: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(count).ok()?..)
}
