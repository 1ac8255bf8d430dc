//! The filters of EXT_meshopt_compression, which store elements in a form that compresses better.

use meshoptimizer_rs::codec::{self, Filter};
use meshoptimizer_rs::{Limits, Workspace};

use super::roles::Role;
use super::streams::Part;
use crate::gltf::accessor::ComponentType;
use crate::gltf::passes::animation::has_half_turn;

/// With eight, the reflections on a smooth surface wobble.
const DIRECTION_BITS: u32 = 10;
const ROTATION_BITS: u32 = 16;

/// The library's own limits are not needed: the document has been held to ours.
pub(super) fn workspace() -> Workspace {
    Workspace::new(Limits { max_bytes: usize::MAX, max_work: u64::MAX })
}

/// Returns the filter that suits a part, and the bytes that decode to the part through it.
pub(super) fn filter(part: &Part) -> Option<(Filter, Vec<u8>)> {
    let format = part.layout.format;
    if format.component == ComponentType::F32 {
        return Some((Filter::Exponential, exponential(&part.bytes)?));
    }
    if format.component != ComponentType::I16 || !format.normalized || part.stride != 8 {
        return None;
    }
    let is_direction = match part.role {
        Role::Directions => true,
        Role::InstanceRotations | Role::RotationKeys if format.width == 4 => false,
        _ => return None,
    };
    let numbers: Vec<_> = part
        .bytes
        .as_chunks()
        .0
        .iter()
        .map(|number| f32::from(i16::from_le_bytes(*number)) / 32767.0)
        .collect();
    let is_unit =
        |vector: &[f32]| (vector.iter().map(|number| number * number).sum::<f32>() - 1.0).abs() < 1e-3;
    if !numbers.chunks(4).all(|element| is_unit(&element[..if is_direction { 3 } else { 4 }])) {
        return None;
    }
    let count = part.layout.count;
    if is_direction {
        let bytes = codec::encode_filter_oct(count, 8, DIRECTION_BITS, &numbers, &mut workspace());
        return Some((Filter::Octahedral, bytes.ok()?));
    }
    if part.role == Role::RotationKeys
        && has_half_turn(&Vec::from_iter(numbers.iter().copied().map(f64::from)))
    {
        return None;
    }
    Some((
        Filter::Quaternion,
        codec::encode_filter_quat(count, 8, ROTATION_BITS, &numbers, &mut workspace()).ok()?,
    ))
}

/// Returns floats as 24-bit multiples of one power of two, if they are exactly that. The library's encoder would round.
fn exponential(bytes: &[u8]) -> Option<Vec<u8>> {
    let floats = || bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number));
    let lowest_bit = |number: f32| {
        let (exponent, mantissa) = (number.to_bits() >> 23 & 0xff, number.to_bits() | 1 << 23);
        (exponent + mantissa.trailing_zeros()).cast_signed() - 150
    };
    let exponent = floats().filter(|number| *number != 0.0).map(lowest_bit).min().unwrap_or(0);
    if !(-100..=100).contains(&exponent) {
        return None;
    }
    let (scale, mut filtered) = (libm::scalbn(1.0, -exponent), Vec::with_capacity(bytes.len()));
    for number in floats() {
        let multiple =
            Some(f64::from(number) * scale).filter(|multiple| multiple.abs() < f64::from(1 << 23))?;
        filtered.extend((multiple as i32 & 0xff_ffff | exponent << 24).to_le_bytes());
    }
    Some(filtered)
}
