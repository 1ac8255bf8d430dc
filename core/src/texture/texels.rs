//! Stored texels to and from numbers that can be averaged.

use crate::model::color::{linear_to_srgb, srgb_to_linear};

/// What stored values stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TexelKind {
    /// Light, encoded as sRGB. What is transparent adds no colour.
    Srgb,
    /// The same, beside an alpha that is not transparency.
    OpaqueSrgb,
    /// Light as it is.
    Light,
    /// Four numbers that have nothing to do with each other.
    Data,
    /// A direction, which keeps its length of 1.
    Normal,
}

/// Makes a wholly transparent area the mean of its own colours. Black there would show as a dark fringe.
const LEAST_WEIGHT: f32 = 1.0 / (1 << 20) as f32;

pub(super) type Texel = [f32; 4];

/// How texels are stored: one channel or four, of one byte or two.
pub(crate) struct Encoding {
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

    pub(super) fn texel_size(&self) -> usize {
        self.channels << usize::from(self.wide)
    }

    pub(super) fn read(&self, stored: &[u8]) -> Texel {
        let deep = |channel: usize| {
            f32::from(u16::from_le_bytes([stored[channel * 2], stored[channel * 2 + 1]])) / 65535.0
        };
        let value = |channel: usize| match (self.wide, self.is_srgb(channel)) {
            _ if channel >= self.channels => 0.0,
            (true, true) => srgb_to_linear(deep(channel).into()) as f32,
            (true, false) => deep(channel),
            (false, true) => self.light[usize::from(stored[channel])],
            (false, false) => f32::from(stored[channel]) / 255.0,
        };
        let [r, g, b, a] = std::array::from_fn(value);
        match self.kind {
            TexelKind::Srgb | TexelKind::Light => [r, g, b, 1.0].map(|value| value * (a + LEAST_WEIGHT)),
            TexelKind::OpaqueSrgb | TexelKind::Data | TexelKind::Normal => [r, g, b, a],
        }
    }

    pub(super) fn write(&self, [r, g, b, a]: Texel, stored: &mut Vec<u8>) {
        let texel = match self.kind {
            TexelKind::Srgb | TexelKind::Light => [r / a, g / a, b / a, a - LEAST_WEIGHT],
            TexelKind::OpaqueSrgb | TexelKind::Data => [r, g, b, a],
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
            let deep = |value: f32| ((value * 65535.0 + 0.5) as u16).to_le_bytes();
            match (self.wide, self.is_srgb(channel)) {
                (true, true) => stored.extend(deep(linear_to_srgb(value.into()) as f32)),
                (true, false) => stored.extend(deep(value)),
                (false, true) => stored.push(self.steps.partition_point(|step| *step <= value) as u8),
                (false, false) => stored.push((value * 255.0 + 0.5) as u8),
            }
        }
    }

    fn is_srgb(&self, channel: usize) -> bool {
        matches!(self.kind, TexelKind::Srgb | TexelKind::OpaqueSrgb) && channel < 3
    }
}
