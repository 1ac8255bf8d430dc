//! RGB to the YUV 4:2:0 that lossy WebP holds.
//!
//! libwebp's own conversions take every image for a photograph: they average chroma as light, and keep what the eye
//! takes for brightness. In a map of normals or of roughness each channel is a number of its own, and most of the
//! detail is chroma. So chroma is sharpened against the decoder's blur, and then luma is chosen to make up for what
//! the decoder's chroma will miss.

use image::RgbaImage;

use crate::problem::Problem;
use crate::texture::Progress;

/// BT.601, in the limited range.
const LUMA_SCALE: f32 = 255.0 / 219.0;

pub(super) struct Yuv {
    pub y: Vec<u8>,
    pub u: Vec<u8>,
    pub v: Vec<u8>,
    /// Of red, green and blue once they are converted back.
    pub mean_squared_error: f64,
}

impl Yuv {
    /// A `sharpness` of 1/6 undoes the blur as well as can be, but what is past half of that costs more bytes than it gains.
    pub fn new(image: &RgbaImage, sharpness: f32, progress: Progress<'_>) -> Result<Self, Problem> {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let rows: Vec<_> = image.as_chunks::<4>().0.chunks(width).collect();
        let halved = |strip: std::ops::Range<usize>| {
            Vec::from_iter(strip.map(|row| chroma_row(&rows, row, sharpness)))
        };
        let chroma: Vec<_> =
            progress.part(0.5).strips(height.div_ceil(2), halved)?.into_iter().flatten().collect();

        let strips = progress.part(0.5).strips(height, |strip| {
            let mut luma = Vec::with_capacity(strip.len() * width);
            let error: f64 = strip.map(|row| luma_row(rows[row], &upsample(&chroma, row), &mut luma)).sum();
            (luma, error)
        })?;
        let (luma, errors): (Vec<_>, Vec<_>) = strips.into_iter().unzip();
        let plane = |channel: usize| chroma.iter().flatten().map(|sample| sample[channel]).collect();
        let mean_squared_error = errors.iter().sum::<f64>() / (width * height * 3) as f64;
        Ok(Self { y: luma.concat(), u: plane(0), v: plane(1), mean_squared_error })
    }
}

/// The samples of a side of `length` that make sample `at` of half that side, each with its weight.
fn taps(at: usize, length: usize, sharpness: f32) -> [(usize, f32); 4] {
    let taps = [
        ((at * 2).saturating_sub(2), -sharpness),
        (at * 2, 0.5 + sharpness),
        (at * 2 + 1, 0.5 + sharpness),
        (at * 2 + 3, -sharpness),
    ];
    taps.map(|(at, weight)| (at.min(length - 1), weight))
}

fn chroma_row(rows: &[&[[u8; 4]]], row: usize, sharpness: f32) -> Vec<[u8; 2]> {
    let mut colors = vec![[0.0f32; 3]; rows[0].len()];
    for (row, weight) in taps(row, rows.len(), sharpness) {
        for (sum, texel) in colors.iter_mut().zip(rows[row]) {
            *sum = std::array::from_fn(|channel| sum[channel] + f32::from(texel[channel]) * weight);
        }
    }
    let sample = |column: usize| {
        let taps = taps(column, colors.len(), sharpness);
        let [r, g, b] = [0, 1, 2]
            .map(|channel| taps.iter().map(|&(at, weight)| colors[at][channel] * weight).sum::<f32>());
        let (u, v) = (-0.148_22 * r - 0.291 * g + 0.439_22 * b, 0.439_22 * r - 0.367_79 * g - 0.071_43 * b);
        [(u + 128.5) as u8, (v + 128.5) as u8]
    };
    (0..colors.len().div_ceil(2)).map(sample).collect()
}

/// The sample of half a side that is nearest to `at`, and the next nearest. They count for three parts and one.
fn nearest(at: usize, halved: usize) -> (usize, usize) {
    (at / 2, if at.is_multiple_of(2) { (at / 2).saturating_sub(1) } else { (at / 2 + 1).min(halved - 1) })
}

fn blend(near: [f32; 2], far: [f32; 2]) -> [f32; 2] {
    [near[0] * 0.75 + far[0] * 0.25, near[1] * 0.75 + far[1] * 0.25]
}

/// The chroma that a decoder has at the height of `row`, still at half the width.
fn upsample(chroma: &[Vec<[u8; 2]>], row: usize) -> Vec<[f32; 2]> {
    let (near, far) = nearest(row, chroma.len());
    let signed = |sample: &[u8; 2]| sample.map(|value| f32::from(value) - 128.0);
    chroma[near].iter().zip(&chroma[far]).map(|(near, far)| blend(signed(near), signed(far))).collect()
}

/// Appends the luma that has the least error, and returns the sum of the squared errors.
fn luma_row(texels: &[[u8; 4]], chroma: &[[f32; 2]], luma: &mut Vec<u8>) -> f64 {
    let mut error = 0.0;
    for (column, texel) in texels.iter().enumerate() {
        let (near, far) = nearest(column, chroma.len());
        let [u, v] = blend(chroma[near], chroma[far]);
        let tint = [1.596_03 * v, -0.391_76 * u - 0.812_97 * v, 2.017_23 * u];
        let wanted: [f32; 3] = std::array::from_fn(|channel| f32::from(texel[channel]) - tint[channel]);
        let mean = wanted.iter().sum::<f32>() / 3.0;
        // The decoder clamps, so it costs nothing to overshoot a channel that is full or empty.
        let counts = |channel: &usize| match texel[*channel] {
            0 => wanted[*channel] <= mean,
            255 => wanted[*channel] >= mean,
            _ => true,
        };
        let counted = (0..3).filter(counts).map(|channel| wanted[channel]);
        let (sum, count) =
            counted.clone().fold((0.0, 0.0), |(sum, count), wanted| (sum + wanted, count + 1.0));
        let best = if count > 0.0 { sum / count } else { mean };
        luma.push((best / LUMA_SCALE + 16.5) as u8);
        error += f64::from(counted.map(|wanted| (wanted - best) * (wanted - best)).sum::<f32>());
    }
    error
}
