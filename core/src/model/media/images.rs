//! Where image files end. Each `_size` function returns the least size of a file with that head, if it can tell.

use super::{Ending, after, big, little};

pub(super) static PNG: Ending = Ending {
    format: "PNG",
    tail: 8,
    has_end: |_, tail| tail.ends_with(b"IEND\xae\x42\x60\x82"),
    is_cut: |file| png_end(file).is_none(),
};

pub(super) static JPEG: Ending = Ending {
    format: "JPEG",
    tail: 2,
    has_end: |_, tail| tail.ends_with(b"\xff\xd9"),
    is_cut: |file| jpeg_end(file).is_none(),
};

pub(super) static GIF: Ending = Ending {
    format: "GIF",
    tail: 2,
    has_end: |_, tail| tail.ends_with(b"\0;"),
    is_cut: |file| gif_end(file).is_none(),
};

/// What follows the `IEND` chunk. A chunk is a length, a type, data and a CRC.
fn png_end(file: &[u8]) -> Option<&[u8]> {
    let mut rest = after(file, 8)?;
    while rest.get(4..8)? != b"IEND" {
        rest = after(rest, 12 + big(rest, 0, 4)?)?;
    }
    after(rest, 12)
}

/// What follows the end-of-image marker. Segments are skipped whole, since a thumbnail in one has such a marker too.
fn jpeg_end(file: &[u8]) -> Option<&[u8]> {
    let mut rest = file;
    loop {
        rest = &rest[rest.iter().position(|byte| *byte == 0xff)? + 1..];
        match *rest.first()? {
            0xd9 => return after(rest, 1),
            0xc0..=0xcf | 0xda..=0xfe => rest = after(rest, 1 + big(rest, 1, 2)?)?,
            // A stuffed byte, padding, or a marker with no segment.
            _ => {}
        }
    }
}

/// What follows the last block. Some writers leave the trailer out, so a file may also end after an image.
fn gif_end(file: &[u8]) -> Option<&[u8]> {
    let palette = |flags: u8| if flags & 0x80 == 0 { 0 } else { 6u64 << (flags & 7) };
    let (mut rest, mut follows_image) = (after(file, 13 + palette(*file.get(10)?))?, false);
    loop {
        (rest, follows_image) = match rest.first() {
            Some(b'!') => (after(rest, 2)?, false),
            Some(b',') => (after(rest, 11 + palette(*rest.get(9)?))?, true),
            Some(_) => return Some(rest),
            None => return follows_image.then_some(rest),
        };
        while let length @ 1.. = *rest.first()? {
            rest = after(rest, 1 + u64::from(length))?;
        }
        rest = after(rest, 1)?;
    }
}

pub(super) fn webp_size(head: &[u8]) -> Option<u64> {
    // The last byte may be padding.
    Some(little(head, 4, 4)? + 7)
}

pub(super) fn ktx2_size(head: &[u8]) -> Option<u64> {
    const LEVEL_INDEX: usize = 80;
    // Levels are stored from the smallest up, so the first in the index is the last in the file.
    let end = || Some(little(head, LEVEL_INDEX, 8)?.saturating_add(little(head, LEVEL_INDEX + 8, 8)?));
    Some(end().unwrap_or(LEVEL_INDEX as u64 + 24))
}

pub(super) fn dds_size(head: &[u8]) -> Option<u64> {
    const HAS_MIPMAP_COUNT: u64 = 0x2_0000;
    const HAS_FOUR_CC: u64 = 0x4;
    const CUBE_FACES: u64 = 0xfc00;
    const IS_VOLUME: u64 = 0x20_0000;
    let is_dx10 = head.get(84..88) == Some(b"DX10");
    let header = if is_dx10 { 148 } else { 128 };
    if (head.len() as u64) < header {
        return Some(header);
    }
    let field = |offset| little(head, offset, 4);
    let (flags, height, width, caps) = (field(8)?, field(12)?, field(16)?, field(112)?);
    let bits = match &head[84..88] {
        _ if field(80)? & HAS_FOUR_CC == 0 => field(88).filter(|bits| *bits <= 128)?,
        b"DXT1" | b"ATI1" | b"BC4U" | b"BC4S" => 4,
        b"DXT2" | b"DXT3" | b"DXT4" | b"DXT5" | b"ATI2" | b"BC5U" | b"BC5S" => 8,
        b"DX10" => dxgi_bits(field(128)?)?,
        _ => return None,
    };
    let levels = if flags & HAS_MIPMAP_COUNT == 0 { 1 } else { field(28)?.clamp(1, 32) };
    let depth = if caps & IS_VOLUME == 0 { 1 } else { field(24)? };
    let faces = u64::from((caps & CUBE_FACES).count_ones().max(1));
    // Writers differ on how they round the smallest levels, so none is rounded up.
    let level_pixels =
        |level: u64| ((width >> level) * (height >> level)).saturating_mul((depth >> level).max(1));
    let pixels = (0..levels).map(level_pixels).fold(0, u64::saturating_add);
    Some(header + pixels.saturating_mul(bits * faces) / 8)
}

/// The bits in a pixel of a `DXGI_FORMAT`.
fn dxgi_bits(format: u64) -> Option<u64> {
    match format {
        1..=4 => Some(128),
        5..=8 => Some(96),
        9..=22 => Some(64),
        23..=47 | 67 | 87..=93 => Some(32),
        48..=59 | 85 | 86 => Some(16),
        60..=65 | 73..=78 | 82..=84 | 94..=99 => Some(8),
        70..=72 | 79..=81 => Some(4),
        _ => None,
    }
}

pub(super) fn bmp_size(head: &[u8]) -> Option<u64> {
    let pixels_start = little(head, 10, 4)?;
    let signed = |offset| Some(u64::from((little(head, offset, 4)? as i32).unsigned_abs()));
    let (width, height, bits) = match little(head, 14, 4)? {
        12 | 40 | 52 | 56 | 108 | 124 if (head.len() as u64) < pixels_start.min(54) => {
            return Some(pixels_start);
        }
        12 => (little(head, 18, 2)?, little(head, 20, 2)?, little(head, 24, 2)?),
        40 | 52 | 56 | 108 | 124 => match little(head, 30, 4)? {
            // Plain pixels, with or without masks.
            0 | 3 | 6 => (signed(18)?, signed(22)?, little(head, 28, 2)?),
            // Run lengths, JPEG or PNG, whose size is stated.
            1 | 2 | 4 | 5 => return Some(pixels_start + little(head, 34, 4)?),
            _ => return None,
        },
        _ => return None,
    };
    // Not every writer pads its rows.
    Some((width * bits).div_ceil(8).saturating_mul(height).saturating_add(pixels_start))
}

pub(super) fn tga_size(head: &[u8]) -> Option<u64> {
    let &[id_length, has_palette @ (0 | 1), kind @ (1..=3 | 9..=11), ..] = head else { return None };
    let (width, height) = (little(head, 12, 2)?, little(head, 14, 2)?);
    let pixel = little(head, 16, 1).filter(|bits| [8, 15, 16, 24, 32].contains(bits))?.div_ceil(8);
    let palette = u64::from(has_palette) * little(head, 5, 2)? * little(head, 7, 1)?.div_ceil(8);
    // A run-length packet holds at most 128 pixels.
    let data = if kind >= 9 { (width * height).div_ceil(128) * (1 + pixel) } else { width * height * pixel };
    Some(18 + u64::from(id_length) + palette + data)
}
