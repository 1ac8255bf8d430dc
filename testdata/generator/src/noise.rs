//! Chance as a function of position, so that adding one thing never reshuffles the rest.

/// A value in `0..1` that depends only on the arguments.
pub fn chance(seed: i32, x: i32, y: i32) -> f32 {
    let mut bits = 0x9e37_79b9_u32;
    for part in [seed, x, y] {
        bits = (bits ^ part.cast_unsigned()).wrapping_mul(0x85eb_ca6b);
        bits = (bits ^ (bits >> 15)).wrapping_mul(0xc2b2_ae35);
        bits ^= bits >> 13;
    }
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// One of `choices`, by a value in `0..1`.
pub fn pick<T: Copy>(choices: &[T], chance: f32) -> T {
    choices[(chance * choices.len() as f32) as usize]
}

/// Smooth noise in `0..1`, with features about one unit wide.
pub fn rolling(seed: i32, x: f32, y: f32) -> f32 {
    let (left, top) = (x.floor(), y.floor());
    let corner = |across, down| chance(seed, left as i32 + across, top as i32 + down);
    let row = |down| mix(corner(0, down), corner(1, down), ease(x - left));
    mix(row(0), row(1), ease(y - top))
}

/// Rises from 0 to 1 with no crease at either end.
pub fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

pub fn mix(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}
