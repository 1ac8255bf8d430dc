//! The smaller levels of a texture that is stored without loss.
//!
//! Each texel is the mean of exactly the area that it covers, so an odd size neither shifts nor drops a row. Levels
//! are made from unrounded ones, with only the operations that IEEE 754 fixes, so every host gets the same bytes.

use super::texels::{Encoding, Texel};

impl Encoding {
    /// Every level below `top`, down to one texel.
    pub fn mipmaps(&self, top: &[u8], width: usize, height: usize) -> Vec<Vec<u8>> {
        let (mut levels, mut texels, mut size) = (Vec::new(), Vec::new(), (width, height));
        while size != (1, 1) {
            texels = match levels.len() {
                0 => halve(size, |at| self.read(&top[at * self.texel_size()..])),
                _ => halve(size, |at| texels[at]),
            };
            size = (half(size.0), half(size.1));
            let mut level = Vec::with_capacity(texels.len() * self.texel_size());
            texels.iter().for_each(|texel| self.write(*texel, &mut level));
            levels.push(level);
        }
        levels
    }
}

fn half(length: usize) -> usize {
    (length / 2).max(1)
}

/// The texels of a side of `length` that the smaller level's texel `at` covers, each with its share.
fn shares(length: usize, at: usize) -> impl Iterator<Item = (usize, f32)> + Clone {
    let (count, parts) = match length {
        1 => (1, [1.0, 0.0, 0.0]),
        _ if length.is_multiple_of(2) => (2, [0.5, 0.5, 0.0]),
        _ => (3, [half(length) - at, half(length), at + 1].map(|part| part as f32 / length as f32)),
    };
    (at * 2..).zip(parts).take(count)
}

fn halve((width, height): (usize, usize), texel: impl Fn(usize) -> Texel) -> Vec<Texel> {
    let mut smaller = Vec::with_capacity(half(width) * half(height));
    for y in 0..half(height) {
        smaller.extend((0..half(width)).map(|x| {
            let mut sum = [0.0; 4];
            for (row, down) in shares(height, y) {
                for (column, across) in shares(width, x) {
                    let part = texel(row * width + column);
                    sum = std::array::from_fn(|channel| sum[channel] + part[channel] * (down * across));
                }
            }
            sum
        }));
    }
    smaller
}
