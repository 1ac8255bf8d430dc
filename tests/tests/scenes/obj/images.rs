//! Small images, to go in and to compare with what comes out.

use std::io::Cursor;

use image::{ImageFormat, RgbaImage};

pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// One row of opaque greys.
pub fn greys(values: &[u8]) -> Vec<u8> {
    png(values.len() as u32, &Vec::from_iter(values.iter().map(|value| [*value, *value, *value, 255])))
}

/// One row of red with these alphas.
pub fn alphas(values: &[u8]) -> Vec<u8> {
    png(values.len() as u32, &Vec::from_iter(values.iter().map(|value| [255, 0, 0, *value])))
}

/// One channel of an image file, row by row.
pub fn channel(file: &[u8], at: usize) -> Vec<u8> {
    image::load_from_memory(file).unwrap().into_rgba8().pixels().map(|pixel| pixel[at]).collect()
}
