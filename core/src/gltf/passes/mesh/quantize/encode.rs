//! Each kind of attribute in fewer bits. A function returns `None` if the numbers are not of its kind.

use glam::Vec3;

use crate::gltf::accessor::{ComponentType, Format};
use crate::gltf::passes::mesh::stream::Stream;

/// How far from one a length or a sum may be, and still be meant as one.
const TOLERANCE: f32 = 0.01;

fn normalized(component: ComponentType, like: &Stream) -> Format {
    Format { component, normalized: true, ..like.format }
}

/// The numbers of a scalar or a vector, if all are from 0 to 1.
fn floats_to_one(stream: &Stream) -> Option<Vec<f32>> {
    let is_fraction = |number: &f32| (0.0..=1.0).contains(number);
    Some(stream.floats()).filter(|numbers| stream.format.width <= 4 && numbers.iter().all(is_fraction))
}

fn to_u16(fraction: f32) -> u16 {
    (f64::from(fraction) * 65_535.0 + 0.5) as u16
}

/// Takes 8 bits if they hold the same fractions as 16.
fn narrowest(numbers: &[u16], like: &Stream) -> Stream {
    if numbers.iter().all(|number| number % 257 == 0) {
        Stream::new(normalized(ComponentType::U8, like), numbers.iter().map(|number| [(number / 257) as u8]))
    } else {
        Stream::new(normalized(ComponentType::U16, like), numbers.iter().map(|number| number.to_le_bytes()))
    }
}

pub(super) fn fractions(stream: &Stream) -> Option<Stream> {
    let numbers = floats_to_one(stream)?.into_iter().map(|number| to_u16(number).to_le_bytes());
    Some(Stream::new(normalized(ComponentType::U16, stream), numbers))
}

/// Colours are linear, so 8 bits would band in the dark.
pub(super) fn colors(stream: &Stream) -> Option<Stream> {
    Some(narrowest(&Vec::from_iter(floats_to_one(stream)?.into_iter().map(to_u16)), stream))
}

pub(super) fn weights(stream: &Stream) -> Option<Stream> {
    let numbers = Some(stream.floats()).filter(|_| stream.format.width == 4)?;
    let mut stored = Vec::with_capacity(numbers.len());
    for weights in numbers.as_chunks::<4>().0 {
        let sum: f32 = weights.iter().sum();
        if !(weights.iter().all(|weight| *weight >= 0.0) && (sum - 1.0).abs() < TOLERANCE) {
            return None;
        }
        // A joint that had some weight keeps some, and the heaviest takes up what the rounding leaves.
        let mut rounded = weights.map(|weight| to_u16(weight / sum).max(u16::from(weight > 0.0)));
        let heaviest = (0..4).max_by_key(|nth| rounded[*nth])?;
        rounded[heaviest] = 0;
        rounded[heaviest] = u16::MAX - rounded.iter().sum::<u16>();
        stored.extend(rounded);
    }
    Some(narrowest(&stored, stream))
}

pub(super) fn joints(stream: &Stream) -> Option<Stream> {
    let joints = stream
        .integers()
        .filter(|joints| stream.format.width == 4 && joints.iter().all(|joint| *joint < 256))?;
    Some(Stream::new(Format::new(ComponentType::U8, 4), joints.into_iter().map(|joint| [joint as u8])))
}

/// Unit vectors. A fourth number is a tangent's sign.
pub(super) fn directions(stream: &Stream) -> Option<Stream> {
    let width = Some(stream.format.width).filter(|_| ["VEC3", "VEC4"].contains(&stream.format.name))?;
    let mut numbers = stream.floats();
    for element in numbers.chunks_mut(width) {
        let direction = Vec3::from_slice(element);
        let length = Some(direction.length()).filter(|length| (length - 1.0).abs() < TOLERANCE)?;
        (direction / length).write_to_slice(element);
        element[3..].iter_mut().for_each(|sign| *sign = if *sign < 0.0 { -1.0 } else { 1.0 });
    }
    let stored = numbers.into_iter().map(|number| ((number * 32_767.0).round() as i16).to_le_bytes());
    Some(Stream::new(normalized(ComponentType::I16, stream), stored))
}

/// Rounds floats to multiples of `step`, which is a power of two, so that each result is exact.
pub(super) fn on_grid(stream: &Stream, step: f64) -> Option<Stream> {
    // Adding zero turns -0 into 0.
    let rounded = |number: f32| ((f64::from(number) / step).round() * step + 0.0) as f32;
    let numbers = Vec::from_iter((step > 0.0).then(|| stream.floats())?.into_iter().map(rounded));
    let is_finite = numbers.iter().all(|number| number.is_finite());
    is_finite.then(|| Stream::new(stream.format, numbers.into_iter().map(f32::to_le_bytes)))
}
