//! The smaller levels of a texture.
//!
//! Each texel is the mean of exactly the area that it covers, so an odd size neither shifts nor drops a row. Levels
//! are made from unrounded ones, with only the operations that IEEE 754 fixes, so every host gets the same bytes.

use crate::model::color::srgb_to_linear;

/// What stored values stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TexelKind {
    /// Light, encoded as sRGB. What is transparent adds no colour.
    Srgb,
    /// Light as it is.
    Light,
    /// Four numbers that have nothing to do with each other.
    Data,
    /// A direction, which keeps its length of 1.
    Normal,
}

/// Makes a wholly transparent area the mean of its own colours. Black there would show as a dark fringe.
const LEAST_WEIGHT: f32 = 1.0 / (1 << 20) as f32;

type Texel = [f32; 4];

/// How texels are stored: one channel or four, of one byte or two.
pub(super) struct Encoding {
    kind: TexelKind,
    channels: usize,
    wide: bool,
    light: [f32; 256],
    /// The light halfway between each sRGB value and the next.
    steps: [f32; 255],
}

impl Encoding {
    pub fn new(kind: TexelKind, channels: usize, wide: bool) -> Self {
        let light = std::array::from_fn(|value| srgb_to_linear(value as f64 / 255.0) as f32);
        let steps = std::array::from_fn(|value| srgb_to_linear((value as f64 + 0.5) / 255.0) as f32);
        Self { kind, channels, wide, light, steps }
    }

    fn texel_size(&self) -> usize {
        self.channels << usize::from(self.wide)
    }

    fn read(&self, stored: &[u8]) -> Texel {
        let value = |channel: usize| match self.kind {
            _ if channel >= self.channels => 0.0,
            _ if self.wide => {
                f32::from(u16::from_le_bytes([stored[channel * 2], stored[channel * 2 + 1]])) / 65535.0
            }
            TexelKind::Srgb if channel < 3 => self.light[usize::from(stored[channel])],
            _ => f32::from(stored[channel]) / 255.0,
        };
        let [r, g, b, a] = std::array::from_fn(value);
        match self.kind {
            TexelKind::Srgb | TexelKind::Light => [r, g, b, 1.0].map(|value| value * (a + LEAST_WEIGHT)),
            TexelKind::Data | TexelKind::Normal => [r, g, b, a],
        }
    }

    fn write(&self, [r, g, b, a]: Texel, stored: &mut Vec<u8>) {
        let texel = match self.kind {
            TexelKind::Srgb | TexelKind::Light => [r / a, g / a, b / a, a - LEAST_WEIGHT],
            TexelKind::Data => [r, g, b, a],
            TexelKind::Normal => {
                let [x, y, z] = [r, g, b].map(|value| value * 2.0 - 1.0);
                let length = (x * x + y * y + z * z).sqrt();
                // Directions that cancel leave only rounding, which is no direction at all.
                let unit =
                    if length < 0.01 { [0.0, 0.0, 1.0] } else { [x, y, z].map(|value| value / length) };
                let [r, g, b] = unit.map(|value| value * 0.5 + 0.5);
                [r, g, b, a]
            }
        };
        for (channel, value) in texel.into_iter().enumerate().take(self.channels) {
            match self.kind {
                _ if self.wide => stored.extend(((value * 65535.0 + 0.5) as u16).to_le_bytes()),
                TexelKind::Srgb if channel < 3 => {
                    stored.push(self.steps.partition_point(|step| *step <= value) as u8)
                }
                _ => stored.push((value * 255.0 + 0.5) as u8),
            }
        }
    }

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
