//! Short sounds, as 16-bit mono WAV.

use std::f32::consts::TAU;

use crate::noise::{chance, rolling};

const RATE: u32 = 8000;

/// A bell's partials are not harmonic: hum, prime, minor third, fifth and octave. The high ones die first.
pub fn bell() -> Vec<u8> {
    wav(0.8, |time| {
        let partial = |ratio: f32| libm::sinf(TAU * 523.0 * ratio * time) * libm::expf(-4.0 * ratio * time);
        0.19 * (1.0 - time / 0.8) * [0.5, 1.0, 1.2, 1.5, 2.0].map(partial).iter().sum::<f32>()
    })
}

/// It has no envelope, so that it loops.
pub fn water() -> Vec<u8> {
    wav(0.5, |time| (rolling(41, time * 3000.0, 0.0) - 0.5) * (0.2 + 0.4 * rolling(42, time * 40.0, 0.0)))
}

pub fn footstep() -> Vec<u8> {
    wav(0.12, |time| {
        let grit = chance(43, (time * RATE as f32) as i32, 0) - 0.5;
        (0.5 * libm::sinf(TAU * 110.0 * time) + 0.5 * grit) * libm::expf(-45.0 * time)
    })
}

fn wav(seconds: f32, wave: impl Fn(f32) -> f32) -> Vec<u8> {
    const PCM_MONO: [u8; 4] = [1, 0, 1, 0];
    const TWO_BYTES_16_BITS: [u8; 4] = [2, 0, 16, 0];
    let sample = |index| (wave(index as f32 / RATE as f32) * f32::from(i16::MAX)) as i16;
    let samples: Vec<_> =
        (0..(seconds * RATE as f32) as u32).map(sample).flat_map(i16::to_le_bytes).collect();
    let format = [PCM_MONO, RATE.to_le_bytes(), (2 * RATE).to_le_bytes(), TWO_BYTES_16_BITS];
    chunk(
        b"RIFF",
        &[&b"WAVE"[..], &chunk(b"fmt ", format.as_flattened()), &chunk(b"data", &samples)].concat(),
    )
}

fn chunk(tag: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [tag, &(body.len() as u32).to_le_bytes(), body].concat()
}
