//! Keeping what a mask cuts out the same at every size.

use image::RgbaImage;

/// Returns the fraction of the texels that a mask at `cutoff` keeps.
pub(super) fn coverage(image: &RgbaImage, cutoff: u8) -> f64 {
    let kept = image.pixels().filter(|texel| texel[3] >= cutoff).count();
    kept as f64 / image.pixels().len() as f64
}

/// Stretches alpha so that a mask at `cutoff` keeps about `coverage` of the texels. Otherwise leaves and fences thin
/// out with distance.
pub(super) fn set_coverage(image: &mut RgbaImage, cutoff: u8, coverage: f64) {
    let mut at_least = [0u64; 257];
    image.pixels().for_each(|texel| at_least[usize::from(texel[3])] += 1);
    for alpha in (0..256).rev() {
        at_least[alpha] += at_least[alpha + 1];
    }
    let (cutoff, wanted) = (usize::from(cutoff), (coverage * at_least[0] as f64 + 0.5) as u64);
    let miss = |threshold: &usize| (at_least[*threshold].abs_diff(wanted), threshold.abs_diff(cutoff));
    let threshold = (1..256).min_by_key(miss).unwrap_or(cutoff);
    let stretched: [u8; 256] = std::array::from_fn(|alpha| match alpha.checked_sub(threshold) {
        None => (alpha * cutoff / threshold) as u8,
        Some(above) => {
            (above * (255 - cutoff)).checked_div(255 - threshold).map_or(255, |above| cutoff + above) as u8
        }
    });
    image.pixels_mut().for_each(|texel| texel[3] = stretched[usize::from(texel[3])]);
}

pub(super) fn is_opaque(image: &RgbaImage) -> bool {
    image.pixels().all(|texel| texel[3] == u8::MAX)
}
