//! Small square images, each a function of its pixels.

use png::{ColorType, DeflateCompression, Encoder};

use crate::noise::{chance, ease, mix, rolling};

/// Grey, so that each material tints it.
pub fn cut_stone() -> Vec<u8> {
    png(128, |x, y| {
        let (course, x) = (y / 16, x + y / 16 % 2 * 16);
        let joint = y % 16 == 0 || x % 32 == 0;
        [if joint { 200 } else { mix(222.0, 255.0, chance(31, x / 32 % 4, course)) as u8 }]
    })
}

/// A gold sun between two stripes. The banner shows only the upper 35 rows.
pub fn emblem() -> Vec<u8> {
    png(64, |x, y| {
        let (across, down) = ((x - 21).abs(), (y - 17).abs());
        let sun = across + down <= 9 || across.max(down) <= 6;
        if sun || (13..=14).contains(&down) { [250, 200, 80] } else { [36, 78, 150] }
    })
}

pub fn droplet() -> Vec<u8> {
    png(16, |x, y| [225, 245, 255, (255.0 * disc(16, x, y)) as u8])
}

pub fn moss() -> Vec<u8> {
    png(16, |x, y| {
        [70, 100, 40, (255.0 * disc(16, x, y) * rolling(32, x as f32 / 3.0, y as f32 / 3.0)) as u8]
    })
}

/// No document names it: it is the file that an export must leave out.
pub fn chequer() -> Vec<u8> {
    png(16, |x, y| [if (x / 4 + y / 4) % 2 == 0 { 230 } else { 60 }])
}

fn disc(side: i32, x: i32, y: i32) -> f32 {
    let centre = (side - 1) as f32 / 2.0;
    ease(2.0 - 2.0 * libm::hypotf(x as f32 - centre, y as f32 - centre) / centre)
}

/// Grey, RGB or RGBA, by the length of a pixel.
pub fn png<const N: usize>(side: i32, pixel: impl Fn(i32, i32) -> [u8; N]) -> Vec<u8> {
    let pixels: Vec<_> = (0..side * side).flat_map(|index| pixel(index % side, index / side)).collect();
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, side as u32, side as u32);
    encoder.set_color(match N {
        1 => ColorType::Grayscale,
        3 => ColorType::Rgb,
        _ => ColorType::Rgba,
    });
    // The other levels use flate2, whose output depends on the backend that any crate in the build turns on.
    encoder.set_deflate_compression(DeflateCompression::FdeflateUltraFast);
    let mut writer = encoder.write_header().expect("the size is not zero");
    writer.write_image_data(&pixels).expect("there is one pixel for each place");
    writer.finish().expect("a vector takes any write");
    bytes
}
