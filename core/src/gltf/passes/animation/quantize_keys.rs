use std::collections::{BTreeMap, BTreeSet};

use super::clips::{Clips, Interpolation, Keys, Sampler, Target, dot, has_half_turn, is_half_turn};
use super::tolerance::{Tolerance, Tolerances};
use crate::gltf::accessor::{self, ComponentType, Format, Layout};
use crate::gltf::{Document, List};

/// The tolerance of a rotation whose farthest vertex is four times the mesh's size away. One that is finer stays in floats.
const FINEST_FOR_16_BITS: f64 = 1.0 / 16384.0 / 4.0 / 4.0;

/// Rounds values so that they compress well. It needs no extension.
///
/// Translations, scales and weights stay floats, and become multiples of a power of two within the tolerance. Rotations get
/// 16 bits, which is within 0.01°, unless they swing something from afar or make a half turn. Times, cubic splines, and the values of other
/// properties stay exact.
pub(crate) fn quantize_keys(document: &mut Document) {
    let Some(clips) = Clips::of(document) else { return };
    let (opposed, mut replacements) = (opposed_to_rest(document, &clips), BTreeMap::new());
    for (sampler, tolerance) in Tolerances::of(document, &clips).of_samplers(&clips) {
        let layout = document.item(List::Accessors, sampler.output).and_then(Layout::of);
        if sampler.interpolation != Interpolation::CubicSpline
            && !opposed.contains(&sampler)
            && layout.is_some_and(|layout| layout.format.component == ComponentType::F32)
            && let Some((numbers, format)) = quantized(&clips.keys[&sampler], tolerance)
        {
            let output = accessor::write(document, &numbers, format, None);
            replacements.insert(sampler, Sampler { output, ..sampler });
        }
    }
    clips.replace_samplers(document, &replacements);
}

/// The rotations that come to half a turn from their node's rest pose, where rounding could reverse a fade to that pose.
fn opposed_to_rest(document: &Document, clips: &Clips) -> BTreeSet<Sampler> {
    let (mut opposed, mut seen) = (BTreeSet::new(), BTreeSet::new());
    for channel in clips.channels() {
        let (Target::Rotation(node), Some(keys)) = (channel.target, clips.keys_of(channel)) else { continue };
        let rest = document.item(List::Nodes, node).and_then(|node| node.floats("rotation"));
        let rest = rest.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        if seen.insert((channel.sampler, rest.map(f64::to_bits)))
            && keys.values().any(|value| is_half_turn(value, &rest))
        {
            opposed.extend(channel.sampler);
        }
    }
    opposed
}

fn quantized(keys: &Keys, tolerance: Tolerance) -> Option<(Vec<f64>, Format)> {
    if tolerance.is_rotation {
        let mut format = Format::new(ComponentType::I16, 4);
        format.normalized = true;
        let suits = tolerance.distance >= FINEST_FOR_16_BITS
            && keys.values().all(|value| (dot(value, value) - 1.0).abs() < 1e-3)
            && !has_half_turn(&keys.output);
        return suits.then(|| (keys.output.clone(), format));
    }
    let coarsest = 2.0 * tolerance.distance / (keys.width as f64).sqrt();
    if coarsest < f32::MIN_POSITIVE.into() || keys.element_width > 4 {
        return None;
    }
    let step = libm::scalbn(1.0, libm::ilogb(coarsest));
    // Adding zero makes -0 into 0, so that equal values have equal bytes.
    let numbers: Vec<_> = keys.output.iter().map(|number| (number / step).round() * step + 0.0).collect();
    (numbers != keys.output).then(|| (numbers, Format::floats(keys.element_width)))
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Track, animated, first_keys, linear};
    use super::*;

    /// Returns the greatest change of a number.
    fn check(track: Track<'_>) -> f64 {
        let mut document = animated(&[&[track]]);
        let before = first_keys(&document);
        quantize_keys(&mut document);
        let after = first_keys(&document);
        assert_eq!(before.times, after.times);
        before.output.iter().zip(after.output).map(|(old, new)| (old - new).abs()).fold(0.0, f64::max)
    }

    #[test]
    fn values_move_by_less_than_the_tolerance() {
        for track in [
            linear("translation", &[0.1], &[0.123_456, -7.654_321, 0.0]),
            linear("scale", &[0.1], &[1.123_456, 1.0, 0.7]),
            linear("weights", &[0.1], &[0.123_456, 0.3]),
            linear("rotation", &[0.1], &[0.6, 0.0, 0.0, 0.8]),
        ] {
            assert!((1e-7..1.0 / 32768.0 + 1e-9).contains(&check(track)), "{}", track.path);
        }
    }

    #[test]
    fn what_rounding_could_spoil_stays_exact() {
        let turn = linear("rotation", &[0.0], &[0.6, 0.0, 0.0, 0.8]);
        for track in [
            Track { node: 1, ..turn },
            Track { node: 2, ..turn },
            linear("rotation", &[0.0, 1.0], &[0.6, 0.0, 0.0, 0.8, 0.8, 0.0, 0.0, -0.6]),
            linear("rotation", &[0.0], &[0.6, 0.8, 0.0, 0.0]),
            linear("scale", &[0.0, 1.0], &[0.0, 0.0, 0.0, 0.3, 0.3, 0.3]),
            linear("/materials/0/alphaCutoff", &[0.0], &[0.3]),
            Track { interpolation: "CUBICSPLINE", ..linear("translation", &[0.0], &[0.3; 9]) },
        ] {
            assert_eq!(check(track), 0.0, "{}", track.path);
        }
    }
}
