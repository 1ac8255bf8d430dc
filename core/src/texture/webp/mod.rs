//! WebP, through libwebp: lossy, unless that would ruin the image or save little. Alpha is always exact.

mod yuv;

use std::sync::atomic::{AtomicU32, Ordering};

use image::RgbaImage;
use webpx::{Encoder, EncoderConfig, Stop, StopReason, YuvPlanesRef};

use self::yuv::Yuv;
use super::{Alpha, Progress, Role, Usage, alpha, portable};
use crate::problem::{Code, Problem};

/// Up to here, each texel may be a whole surface's colour, and there is next to nothing to save.
const TINY: usize = 64 * 64;
/// A mean squared error of 24 dB. If halving the chroma alone loses more, no quality can mend it.
const RUINED: f64 = 260.0;
/// A squared difference of 40 dB, summed over a texel's channels.
const FAINT: u64 = 20;
/// A lossless file that packs this many texels into a byte leaves too little to save.
const TEXELS_IN_A_BYTE: usize = 64;
/// Lossless methods. For flat colours and gradients the quickest is as small as any.
const QUICK: u8 = 0;
const THOROUGH: u8 = 4;
/// The side of the squares in which hidden colours are flattened.
const CELL: u32 = 8;

/// What lossy encoding spends on an image.
#[derive(Clone, Copy)]
struct Effort {
    quality: f32,
    /// How hard libwebp searches, up to 6.
    method: u8,
    chroma_sharpness: f32,
}

const USUAL: Effort = Effort { quality: 79.0, method: 4, chroma_sharpness: 0.04 };
/// Lighting magnifies the errors of a normal map, and its slopes are nearly all chroma.
const FOR_NORMALS: Effort = Effort { quality: 80.0, method: 6, chroma_sharpness: 0.08 };

/// Returns the image as a WebP. `was_lossy` says that its source has lost something already.
pub(crate) fn encode(
    mut image: RgbaImage,
    usage: Usage,
    was_lossy: bool,
    progress: Progress<'_>,
) -> Result<Vec<u8>, Problem> {
    if usage.is_nearest || image.pixels().len() <= TINY {
        return lossless(&image, THOROUGH, progress);
    }
    let has_palette = has_palette(&image);
    // A map such as roughness may have few values only because it is nearly even. Its grain is costly and can't be seen.
    let is_grain =
        || usage.role != Role::Color && !usage.may_hold_indices && !is_drawn(&image) && is_faint(&image);
    if has_palette && !is_grain() {
        return lossless(&image, THOROUGH, progress);
    }
    if usage.role == Role::Color && matches!(usage.alpha, Alpha::Blend | Alpha::Mask(_)) {
        flatten_hidden_colors(&mut image);
    }
    let may_pack_well = has_palette || !was_lossy && is_drawn(&image);
    let exact = match may_pack_well.then(|| lossless(&image, QUICK, progress.part(0.1))).transpose()? {
        Some(exact) if exact.len() <= image.pixels().len() / TEXELS_IN_A_BYTE => return Ok(exact),
        exact => exact,
    };
    let effort = if usage.role == Role::Normal { FOR_NORMALS } else { USUAL };
    let yuv = Yuv::new(&image, effort.chroma_sharpness, progress.part(0.1))?;
    if yuv.mean_squared_error > RUINED {
        return lossless(&image, THOROUGH, progress.part(0.8));
    }
    let lossy = lossy(&image, &yuv, effort, progress.part(0.8))?;
    Ok(exact.filter(|exact| exact.len() <= lossy.len() * 2).unwrap_or(lossy))
}

/// Any grey image has at most 256 colours, so it needs far fewer to count.
fn has_palette(image: &RgbaImage) -> bool {
    portable::palette(image).is_some_and(|palette| palette.len() <= 32 || !portable::is_grey(image))
}

/// Whether nearly every texel repeats the one before or above it, as in flat colours and atlases of gradients.
fn is_drawn(image: &RgbaImage) -> bool {
    let (texels, width) = (image.as_chunks::<4>().0, image.width() as usize);
    let is_new = |at: &usize| texels[*at] != texels[at - 1] && texels[*at] != texels[at - width];
    (width..texels.len()).filter(is_new).count() < texels.len() / 16
}

/// Whether neighbouring texels differ so little that smoothing them loses next to nothing.
fn is_faint(image: &RgbaImage) -> bool {
    let (bytes, row) = (image.as_raw(), 4 * image.width() as usize);
    let squared_differences = |distance: usize| {
        bytes
            .iter()
            .zip(&bytes[distance..])
            .map(|(one, other)| u64::from(one.abs_diff(*other)).pow(2))
            .sum::<u64>()
    };
    squared_differences(4).max(squared_differences(row)) <= FAINT * image.pixels().len() as u64
}

/// Gives one colour to each cell that is transparent, and so far from what is not that filtering won't reach it. It is
/// their mean, so that the mipmaps which a GPU makes stay as they were.
fn flatten_hidden_colors(image: &mut RgbaImage) {
    let (width, height) = image.dimensions();
    let (across, down) = (width.div_ceil(CELL), height.div_ceil(CELL));
    let cell_of = |x: u32, y: u32| (y / CELL * across + x / CELL) as usize;
    // The sums of red, green, blue and alpha, and the number of texels.
    let mut cells = vec![[0u32; 5]; (across * down) as usize];
    for (x, y, texel) in image.enumerate_pixels() {
        let values = texel.0.into_iter().chain([1]);
        cells[cell_of(x, y)].iter_mut().zip(values).for_each(|(sum, value)| *sum += u32::from(value));
    }
    // The texture may repeat.
    let around = |at: u32, count: u32| [at + count - 1, at, at + 1].map(|at| at % count);
    let mean = |at: u32| {
        let is_clear = |row: u32| {
            around(at % across, across).map(|column| cells[(row * across + column) as usize][3]) == [0; 3]
        };
        let [r, g, b, _, count] = cells[at as usize];
        around(at / across, down)
            .into_iter()
            .all(is_clear)
            .then(|| [r, g, b, 0].map(|sum| (sum / count) as u8))
    };
    let means: Vec<_> = (0..across * down).map(mean).collect();
    for (x, y, texel) in image.enumerate_pixels_mut() {
        texel.0 = means[cell_of(x, y)].unwrap_or(texel.0);
    }
}

fn lossless(image: &RgbaImage, method: u8, progress: Progress<'_>) -> Result<Vec<u8>, Problem> {
    let config = EncoderConfig::new_lossless().exact(true).method(method).quality(25.0);
    run(Encoder::new_rgba(image, image.width(), image.height()).config(config), progress)
}

fn lossy(image: &RgbaImage, yuv: &Yuv, effort: Effort, progress: Progress<'_>) -> Result<Vec<u8>, Problem> {
    let alpha = (!alpha::is_opaque(image)).then(|| Vec::from_iter(image.pixels().map(|texel| texel[3])));
    let width = image.width() as usize;
    let planes = YuvPlanesRef {
        y: &yuv.y,
        y_stride: width,
        u: &yuv.u,
        u_stride: width.div_ceil(2),
        v: &yuv.v,
        v_stride: width.div_ceil(2),
        a: alpha.as_deref(),
        a_stride: width,
        width: image.width(),
        height: image.height(),
    };
    // Noise shaping hides errors in busy areas of a picture, but a texture is magnified and lit. The last method
    // searches for many seconds for the best way to store alpha.
    let method = if alpha.is_some() { effort.method.min(5) } else { effort.method };
    let config = EncoderConfig::new()
        .quality(effort.quality)
        .method(method)
        .sns_strength(0)
        .filter_sharpness(3)
        .filter_strength(80);
    run(Encoder::new_yuv(planes).config(config), progress)
}

fn run(encoder: Encoder<'_>, progress: Progress<'_>) -> Result<Vec<u8>, Problem> {
    let file = encoder.encode(Hook { progress, calls: AtomicU32::new(0) });
    progress.advance(0.0)?;
    file.map_err(|error| {
        let message = format!("the image can't be encoded as WebP: {}", error.error());
        Problem::error(Code::Unsupported, message, "Make it smaller, or keep the textures as they are.")
    })
}

/// What libwebp calls when it is a percent further.
struct Hook<'a> {
    progress: Progress<'a>,
    calls: AtomicU32,
}

impl Stop for Hook<'_> {
    fn check(&self) -> Result<(), StopReason> {
        let fraction = if self.calls.fetch_add(1, Ordering::Relaxed) < 100 { 0.01 } else { 0.0 };
        self.progress.advance(fraction).map_err(|_| StopReason::Cancelled)
    }
}
