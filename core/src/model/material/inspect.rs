//! What an image's pixels say about its use.

use image::RgbaImage;

/// What an alpha channel does to a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coverage {
    Opaque,
    /// Each pixel is there or not, but for those that smooth an edge.
    CutOut,
    Translucent,
    /// Nothing would show. Some programs leave an alpha channel so that they have no use for.
    Empty,
}

pub(super) fn coverage(image: &RgbaImage) -> Coverage {
    let (pixels, width) = (image.as_raw().as_chunks::<4>().0, image.width() as usize);
    let is_solid = |at: usize| pixels[at][3] >= 128;
    let (mut least, mut most, mut partial, mut edges) = (u8::MAX, 0, 0, 0);
    for (at, [.., alpha]) in pixels.iter().enumerate() {
        (least, most) = (least.min(*alpha), most.max(*alpha));
        partial += usize::from((16..240).contains(alpha));
        edges += usize::from(at % width > 0 && is_solid(at) != is_solid(at - 1));
        edges += usize::from(at >= width && is_solid(at) != is_solid(at - width));
    }
    match (least, most) {
        (250.., _) => Coverage::Opaque,
        (_, 0) => Coverage::Empty,
        (..16, 240..) if partial <= 2 * edges && 4 * partial <= pixels.len() => Coverage::CutOut,
        _ => Coverage::Translucent,
    }
}

/// What the colours of an image in a slot for bumps look like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Colors {
    Grey,
    /// On the whole they point out of the surface.
    Normals,
    Other,
}

pub(super) fn colors(image: &RgbaImage) -> Colors {
    let (mut sums, mut colored) = ([0u64; 3], 0u64);
    for [red, green, blue, _] in image.pixels().map(|pixel| pixel.0) {
        sums = [sums[0] + u64::from(red), sums[1] + u64::from(green), sums[2] + u64::from(blue)];
        // JPEG leaves a little colour in a grey image.
        colored += u64::from(red.abs_diff(green).max(green.abs_diff(blue)) > 8);
    }
    let count = (u64::from(image.width()) * u64::from(image.height())).max(1);
    match sums.map(|sum| sum / count) {
        _ if colored * 100 < count => Colors::Grey,
        [96..160, 96..160, 192..256] => Colors::Normals,
        _ => Colors::Other,
    }
}
