//! Flattening a layered texture into one image. The blend modes are those of the W3C's "Compositing and Blending".

use glam::{DAffine2, DVec2, Vec3, Vec4};
use image::{Rgba32FImage, RgbaImage};
use ufbx::BlendMode;

use crate::limits::{Limit, Limits};
use crate::model::material::Map;
use crate::model::pixels;
use crate::problem::Problem;

/// A layer that repeats is given pixels for each repeat, up to this many a side.
const MAX_TILED_SIDE: f64 = 2048.0;

pub(super) struct Layer {
    pub map: Map,
    pub mode: BlendMode,
    pub opacity: f64,
}

fn luminosity(color: Vec3) -> f32 {
    color.dot(Vec3::new(0.3, 0.59, 0.11))
}

fn with_luminosity(color: Vec3, of: Vec3) -> Vec3 {
    color + (luminosity(of) - luminosity(color))
}

fn with_saturation(color: Vec3, of: Vec3) -> Vec3 {
    let spread = |color: Vec3| color.max_element() - color.min_element();
    (color - color.min_element()) * (spread(of) / spread(color).max(f32::EPSILON))
}

/// One channel of the colour where `top` covers `below`.
fn blend_channel(mode: BlendMode, below: f32, top: f32) -> f32 {
    let burn = |top: f32| 1.0 - (1.0 - below) / top.max(f32::EPSILON);
    let dodge = |top: f32| below / (1.0 - top).max(f32::EPSILON);
    let hard_light = |below: f32, top: f32| {
        if top <= 0.5 { 2.0 * below * top } else { 1.0 - 2.0 * (1.0 - below) * (1.0 - top) }
    };
    match mode {
        BlendMode::Additive | BlendMode::LinearDodge => below + top,
        BlendMode::Multiply => below * top,
        BlendMode::Multiply2X => 2.0 * below * top,
        BlendMode::Darken => below.min(top),
        BlendMode::Lighten => below.max(top),
        BlendMode::Screen => below + top - below * top,
        BlendMode::ColorBurn => burn(top),
        BlendMode::ColorDodge => dodge(top),
        BlendMode::LinearBurn => below + top - 1.0,
        BlendMode::HardLight => hard_light(below, top),
        BlendMode::Overlay => hard_light(top, below),
        BlendMode::SoftLight if top <= 0.5 => below - (1.0 - 2.0 * top) * below * (1.0 - below),
        BlendMode::SoftLight => below + (2.0 * top - 1.0) * (below.sqrt() - below),
        BlendMode::VividLight if top <= 0.5 => burn(2.0 * top),
        BlendMode::VividLight => dodge(2.0 * top - 1.0),
        BlendMode::LinearLight => below + 2.0 * top - 1.0,
        BlendMode::PinLight => below.min(2.0 * top).max(2.0 * top - 1.0),
        BlendMode::HardMix => f32::from(below + top >= 1.0),
        BlendMode::Difference => (below - top).abs(),
        BlendMode::Exclusion => below + top - 2.0 * below * top,
        BlendMode::Subtract => below - top,
        BlendMode::Divide => below / top.max(f32::EPSILON),
        _ => top,
    }
}

fn blend(mode: BlendMode, below: Vec3, top: Vec3) -> Vec3 {
    let is_darker = luminosity(top) < luminosity(below);
    let color = match mode {
        BlendMode::DarkerColor if !is_darker => below,
        BlendMode::LighterColor if is_darker => below,
        BlendMode::Hue => with_luminosity(with_saturation(top, below), below),
        BlendMode::Saturation => with_luminosity(with_saturation(below, top), below),
        BlendMode::Color => with_luminosity(top, below),
        BlendMode::Luminosity => with_luminosity(below, top),
        _ => Vec3::from([0, 1, 2].map(|channel| blend_channel(mode, below[channel], top[channel]))),
    };
    color.clamp(Vec3::ZERO, Vec3::ONE)
}

/// Returns `top` over `below`. Neither is premultiplied.
fn composite(mode: BlendMode, below: Vec4, top: Vec4) -> Vec4 {
    let color = top.truncate().lerp(blend(mode, below.truncate(), top.truncate()), below.w);
    let alpha = top.w + below.w * (1.0 - top.w);
    let share = if alpha > 0.0 { top.w / alpha } else { 1.0 };
    below.truncate().lerp(color, share).extend(alpha)
}

/// The pixel at `uv`, where V is up.
fn sample(image: &RgbaImage, uv: DVec2, clamp: [bool; 2]) -> Vec4 {
    let index = |place: f64, side: u32, is_clamped: bool| {
        let (index, side) = ((place * f64::from(side)).floor() as i64, i64::from(side));
        (if is_clamped { index.clamp(0, side - 1) } else { index.rem_euclid(side) }) as u32
    };
    let (x, y) = (index(uv.x, image.width(), clamp[0]), index(1.0 - uv.y, image.height(), clamp[1]));
    image.get_pixel_checked(x, y).map_or(Vec4::ZERO, |pixel| Vec4::from(pixel.0.map(f32::from)) / 255.0)
}

/// Returns one map of `layers`, which go from the bottom to the top. `spent` counts the bytes against their limit.
pub(super) fn flatten(
    name: &str,
    layers: &[Layer],
    spent: &mut u64,
    limits: &Limits,
) -> Result<Map, Problem> {
    // Layers that are placed differently are drawn into the mesh's own square of coordinates.
    let shared = layers.first().map(|bottom| bottom.map.placement);
    let shared = shared.filter(|shared| layers.iter().all(|layer| layer.map.placement == *shared));
    let (mut images, mut size) = (Vec::new(), DVec2::ONE);
    for layer in layers {
        let image = pixels::decode(&layer.map.bytes, 4, limits, &mut Vec::new())?.into_rgba8();
        *spent += image.len() as u64;
        limits.allow(Limit::DecodedBytes, *spent, "bytes of layered textures")?;
        let transform = if shared.is_some() { DAffine2::IDENTITY } else { layer.map.placement.transform };
        let own = DVec2::new(image.width().into(), image.height().into());
        let tiled = DVec2::new((transform.x_axis * own).length(), (transform.y_axis * own).length());
        size = size.max(tiled.round().min(own.max(DVec2::splat(MAX_TILED_SIDE))));
        images.push((image, transform));
    }
    *spent = spent.saturating_add((size.x * size.y * (16 + layers.len()) as f64) as u64);
    limits.allow(Limit::DecodedBytes, *spent, "bytes of layered textures")?;

    let mut canvas = Rgba32FImage::new(size.x as u32, size.y as u32);
    for (position, (layer, (image, transform))) in layers.iter().zip(&images).enumerate() {
        // Nothing is below the bottom layer to show through it.
        let opacity =
            if position == 0 || layer.opacity.is_nan() { 1.0 } else { layer.opacity.clamp(0.0, 1.0) };
        for (x, y, pixel) in canvas.enumerate_pixels_mut().filter(|_| !image.is_empty()) {
            let place = (DVec2::new(x.into(), y.into()) + 0.5) / size;
            let uv = transform.transform_point2(DVec2::new(place.x, 1.0 - place.y));
            let top = sample(image, uv, layer.map.placement.clamp) * Vec3::ONE.extend(opacity as f32);
            pixel.0 = composite(layer.mode, pixel.0.into(), top).into();
        }
    }
    let flat = RgbaImage::from_fn(canvas.width(), canvas.height(), |x, y| {
        canvas.get_pixel(x, y).0.map(|channel| (channel * 255.0).round() as u8).into()
    });
    let placement = shared.unwrap_or_default();
    Ok(Map { placement, ..Map::new(name, pixels::encode_png(&flat.into()).bytes) })
}
