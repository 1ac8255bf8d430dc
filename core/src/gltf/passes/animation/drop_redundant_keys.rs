use std::collections::BTreeMap;

use glam::DVec4;

use super::clips::{Clips, Interpolation, Keys, Sampler};
use super::tolerance::{Tolerance, Tolerances, distance};
use crate::gltf::accessor::{self, Format, Layout};
use crate::gltf::{Document, List};

/// About what an accessor of times takes in the JSON.
const ACCESSOR_BYTES: usize = 110;

/// Removes each key that its neighbours reproduce, within the tolerance. The rest keep their times and values, and the first
/// and the last always stay.
///
/// Samplers that share their times keep a few such keys, where times of their own would take more room.
pub(crate) fn drop_redundant_keys(document: &mut Document) {
    let Some(clips) = Clips::of(document) else { return };
    let (mut sharers, mut groups) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for (sampler, tolerance) in Tolerances::of(document, &clips).of_samplers(&clips) {
        let keys = &clips.keys[&sampler];
        let kept = needed_keys(keys, sampler.interpolation, tolerance);
        *sharers.entry(sampler.input).or_insert(0) += 1;
        if kept.len() < keys.times.len() {
            groups.entry((sampler.input, kept)).or_default().push((sampler, keys));
        }
    }
    let mut replacements = BTreeMap::new();
    for ((input, kept), samplers) in groups {
        let times = &samplers[0].1.times;
        // A number that its neighbours predict takes about a byte, once the file is compressed in any way.
        let saved =
            (times.len() - kept.len()) * samplers.iter().map(|(_, keys)| keys.key(0).len()).sum::<usize>();
        if kept.len() > 2 && samplers.len() < sharers[&input] && saved < ACCESSOR_BYTES + 4 * kept.len() {
            continue;
        }
        let times: Vec<_> = kept.iter().map(|key| times[*key]).collect();
        let input = accessor::write(document, &times, Format::floats(1), None);
        for (sampler, keys) in samplers {
            let Some(layout) = document.item(List::Accessors, sampler.output).and_then(Layout::of) else {
                continue;
            };
            let numbers: Vec<_> = kept.iter().flat_map(|key| keys.key(*key)).copied().collect();
            let output = accessor::write(document, &numbers, layout.format, None);
            replacements.insert(sampler, Sampler { input, output, ..sampler });
        }
    }
    clips.replace_samplers(document, &replacements);
}

/// Goes from each kept key to a far one that it can be joined to, in O(n log n) time.
fn needed_keys(keys: &Keys, interpolation: Interpolation, tolerance: Tolerance) -> Vec<usize> {
    let can_join = |from: usize, to: usize| {
        (from + 1..to).all(|key| {
            let error = match interpolation {
                Interpolation::Step => tolerance.between(keys.value(from), keys.value(key)),
                Interpolation::Linear if tolerance.is_rotation => rotation_error(keys, from, key, to),
                Interpolation::Linear => linear_error(keys, from, key, to),
                Interpolation::CubicSpline => spline_error(keys, from, key, to),
            };
            error <= tolerance.distance
        })
    };
    let (last, mut from, mut kept) = (keys.times.len() - 1, 0, vec![0]);
    while from < last {
        let (mut to, mut step) = (from + 1, 1);
        while to + step <= last && can_join(from, to + step) {
            (to, step) = (to + step, step * 2);
        }
        while step > 1 {
            step /= 2;
            if to + step <= last && can_join(from, to + step) {
                to += step;
            }
        }
        kept.push(to);
        from = to;
    }
    kept
}

/// How far `key` is along the way, from 0 to 1.
fn progress(keys: &Keys, from: usize, key: usize, to: usize) -> f64 {
    (keys.times[key] - keys.times[from]) / (keys.times[to] - keys.times[from])
}

/// Two polylines are farthest apart at a key.
fn linear_error(keys: &Keys, from: usize, key: usize, to: usize) -> f64 {
    let along = progress(keys, from, key, to);
    let ends = keys.value(from).iter().zip(keys.value(to));
    distance(ends.map(|(start, end)| start + (end - start) * along), keys.value(key))
}

/// Some engines interpolate on the sphere, and some along the chord. The error covers both, so a long turn keeps enough keys
/// for either, and for there to be no doubt which way it goes.
fn rotation_error(keys: &Keys, from: usize, key: usize, to: usize) -> f64 {
    let start = DVec4::from_slice(keys.value(from));
    let [value, end] = [key, to].map(|key| {
        let value = DVec4::from_slice(keys.value(key));
        if start.dot(value) < 0.0 { -value } else { value }
    });
    let (chord, between) = (start.distance(end), start.lerp(end, progress(keys, from, key, to)));
    let sphere_from_chord = 0.02 * chord * chord * chord;
    distance(between.normalize_or_zero().to_array(), &value.normalize_or_zero().to_array())
        + sphere_from_chord
}

/// Between two keys the error is a cubic, which stays within its Bézier points. This bounds those on both sides of `key`.
fn spline_error(keys: &Keys, from: usize, key: usize, to: usize) -> f64 {
    let (width, t, span) = (keys.width, progress(keys, from, key, to), keys.times[to] - keys.times[from]);
    let (start, end) = (keys.key(from), keys.key(to));
    let cubics = (0..width).map(|nth| {
        let rise = end[width + nth] - start[width + nth];
        let (leaving, arriving) = (start[2 * width + nth] * span, end[nth] * span);
        [start[width + nth], leaving, 3.0 * rise - 2.0 * leaving - arriving, leaving + arriving - 2.0 * rise]
    });
    let value = cubics.clone().map(|[a, b, c, d]| a + t * (b + t * (c + t * d)));
    let slope = cubics.map(|[_, b, c, d]| (b + t * (2.0 * c + t * 3.0 * d)) / span);
    let before = distance(slope.clone(), &keys.key(key)[..width]) * (keys.times[key] - keys.times[key - 1]);
    let after = distance(slope, &keys.key(key)[2 * width..]) * (keys.times[key + 1] - keys.times[key]);
    distance(value, keys.value(key)) + before.max(after) / 3.0
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Track, animated, first_keys, linear};
    use super::*;

    /// Keys are a second apart. It returns the times of those that stay.
    fn check(track: Track<'_>, output: &[&[f64]]) -> Vec<f64> {
        let times = Vec::from_iter((0..output.len()).map(|key| key as f64));
        let mut document = animated(&[&[Track { times: &times, output: &output.concat(), ..track }]]);
        drop_redundant_keys(&mut document);
        let keys = first_keys(&document);
        for (key, time) in keys.times.iter().enumerate() {
            let rounded = output[*time as usize].iter().map(|number| f64::from(*number as f32));
            assert_eq!(keys.key(key), Vec::from_iter(rounded));
        }
        keys.times
    }

    fn along_x(track: Track<'_>, xs: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let values = Vec::from_iter(xs.into_iter().map(|x| [x, 0.0, 0.0]));
        check(track, &Vec::from_iter(values.iter().map(|value| &value[..])))
    }

    const MOVE: Track<'static> = linear("translation", &[], &[]);

    #[test]
    fn lines_and_holds_keep_their_ends() {
        assert_eq!(along_x(MOVE, [0.0, 1.0, 2.0, 3.0, 3.0, 3.0, 0.0]), [0.0, 3.0, 5.0, 6.0]);
        assert_eq!(along_x(MOVE, [7.0; 5]), [0.0, 4.0]);
        assert_eq!(along_x(MOVE, [7.0]), [0.0]);
        let step = Track { interpolation: "STEP", ..MOVE };
        assert_eq!(along_x(step, [0.0, 0.0, 1.0, 2.0, 2.0, 2.0]), [0.0, 2.0, 3.0, 5.0]);
    }

    #[test]
    fn small_errors_do_not_add_up() {
        let curve = |time: f64| time * time * 1e-6;
        let times = along_x(MOVE, (0..1000).map(|key| curve(key.into())));
        assert!(times.len() < 100);
        for pair in times.windows(2) {
            let error =
                f64::midpoint(curve(pair[0]), curve(pair[1])) - curve(f64::midpoint(pair[0], pair[1]));
            assert!(error < 3f64.sqrt() / 16384.0 / 2.0 * 1.01);
        }
    }

    #[test]
    fn the_tolerance_follows_what_is_moved() {
        let tremor = [0.0, 2e-5, 0.0];
        assert_eq!(along_x(MOVE, tremor).len(), 2);
        assert_eq!(along_x(Track { node: 2, ..MOVE }, tremor).len(), 3);
        let (turn, still) = (linear("rotation", &[], &[]), &[0.0, 0.0, 0.0, 1.0][..]);
        let tremor = [still, &[1e-5, 0.0, 0.0, -1.0], still];
        assert_eq!(check(turn, &tremor).len(), 2);
        assert_eq!(check(Track { node: 1, ..turn }, &tremor).len(), 3);
    }

    #[test]
    fn a_spin_keeps_going_round() {
        let spin = |keys: u32| {
            let angles = (0..=keys).map(|key| f64::from(key) / f64::from(keys) * std::f64::consts::PI);
            let values = Vec::from_iter(angles.map(|half| [0.0, libm::sin(half), 0.0, libm::cos(half)]));
            check(linear("rotation", &[], &[]), &Vec::from_iter(values.iter().map(|value| &value[..]))).len()
        };
        assert_eq!(spin(4), 5);
        assert!((20..60).contains(&spin(720)));
    }

    #[test]
    fn a_spline_keeps_the_keys_that_bend_it() {
        let spline = Track { interpolation: "CUBICSPLINE", ..linear("weights", &[], &[]) };
        // The first four lie on t³.
        let keys: [&[f64]; 5] = [&[0.0; 3], &[3.0, 1.0, 3.0], &[12.0, 8.0, 12.0], &[27.0; 3], &[0.0; 3]];
        assert_eq!(check(spline, &keys), [0.0, 3.0, 4.0]);
        assert_eq!(check(spline, &[&[0.0; 3], &[0.0, 0.0, 1.0], &[0.0; 3]]), [0.0, 1.0, 2.0]);
    }

    #[test]
    fn a_pointer_loses_only_what_is_exactly_redundant() {
        let pointer = linear("/materials/0/alphaCutoff", &[], &[]);
        assert_eq!(check(pointer, &[&[0.0], &[0.0], &[0.0], &[1e-9], &[0.0]]), [0.0, 2.0, 3.0, 4.0]);
    }

    #[test]
    fn keys_out_of_order_are_left_alone() {
        let mut document = animated(&[&[linear("translation", &[0.0, 1.0, 1.0, 2.0], &[0.0; 12])]]);
        let before = document.root().to_string();
        drop_redundant_keys(&mut document);
        assert_eq!(document.root().to_string(), before);
    }
}
