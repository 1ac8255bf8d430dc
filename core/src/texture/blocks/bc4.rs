//! One channel of a block as BC4. BC5 is two of them.
//!
//! Taking the least and the greatest value as endpoints, as `block_compression` does, loses 2 dB more than searching.

/// Returns the block for 16 values: two endpoints, and for each value which of the eight steps between them it takes.
pub(super) fn encode(values: [u8; 16]) -> [u8; 8] {
    let (low, high) = endpoints(values);
    let steps = steps(&values.map(f32::from), low, high);
    // The endpoints have the first two indices, and the steps between them follow from the high one down.
    let index = |step: &f32| [1u64, 7, 6, 5, 4, 3, 2, 0][*step as usize];
    let indices = steps.iter().rev().fold(0, |bits, step| bits << 3 | index(step));
    (indices << 16 | (low as u64) << 8 | high as u64).to_le_bytes()
}

fn endpoints(values: [u8; 16]) -> (i32, i32) {
    let (least, most) = values
        .iter()
        .fold((255, 0), |(least, most), &value| (least.min(value.into()), most.max(value.into())));
    if most - least <= 7 {
        // Steps of one are exact, however a decoder rounds.
        return (least.min(248), least.min(248) + 7);
    }
    let values = values.map(f32::from);
    let best_near = |(low, high): (i32, i32), reach: i32, stride: i32| {
        let offsets = (-reach..=reach).map(|offset| offset * stride);
        let pairs =
            offsets.clone().flat_map(|one| offsets.clone().map(move |other| (low + one, high + other)));
        let valid = pairs.filter(|&(low, high)| 0 <= low && low < high && high <= 255);
        valid.min_by_key(|&(low, high)| error(&values, low, high)).unwrap_or((low, high))
    };
    match (most - least + 16) / 32 {
        ..=1 => best_near((least, most), 3, 1),
        stride => best_near(best_near((least, most), 3, stride), 1, 1),
    }
}

/// The nearest step to each value, from 0 at `low` to 7 at `high`.
fn steps(values: &[f32; 16], low: i32, high: i32) -> [f32; 16] {
    /// Adding this leaves no bits for a fraction. Unlike `round`, it is one vector instruction everywhere.
    const ROUNDER: f32 = (3 << 22) as f32;
    let scale = 7.0 / (high - low) as f32;
    values.map(|value| ((value - low as f32) * scale).clamp(0.0, 7.0) + ROUNDER - ROUNDER)
}

/// The sum of the squared errors, in sevenths.
fn error(values: &[f32; 16], low: i32, high: i32) -> u32 {
    let (steps, mut sums) = (steps(values, low, high), [0.0; 4]);
    for at in 0..16 {
        let miss = (values[at] - low as f32) * 7.0 - steps[at] * (high - low) as f32;
        sums[at % 4] += miss * miss;
    }
    sums.iter().sum::<f32>() as u32
}

#[cfg(test)]
mod tests {
    use block_compression::CompressionVariant::BC4;
    use block_compression::decode::decompress_blocks_as_rgba8;
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]
        #[test]
        fn a_block_is_exact_or_within_half_a_step(base: u8, range: u8, noise: [u8; 16], shift in 0..6u8) {
            let range = range >> shift;
            let values = noise.map(|noise| base.saturating_add((u32::from(noise) * u32::from(range) / 255) as u8));
            let mut decoded = [0; 64];
            decompress_blocks_as_rgba8(BC4, 4, 4, &encode(values), &mut decoded);
            let errors = values.iter().zip(decoded.chunks(4)).map(|(value, texel)| f32::from(value.abs_diff(texel[0])));
            let root_mean_square = (errors.map(|error| error * error).sum::<f32>() / 16.0).sqrt();
            let allowed = if range <= 7 { 0.0 } else { f32::from(range) / 14.0 + 1.0 };
            prop_assert!(root_mean_square <= allowed);
        }
    }
}
