use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::clips::{Clips, Interpolation, Sampler};
use crate::gltf::{Document, JsonBuf, List};

/// Makes equal times one accessor and equal outputs another, across all clips and placements. Within a clip, equal samplers
/// become one, and those that no channel uses go. No pose changes.
pub(crate) fn share_keys(document: &mut Document) {
    let Some(clips) = Clips::of(document) else { return };
    // One accessor may serve as only one of these.
    let [mut inputs, mut outputs, mut splines] = [(); 3].map(|()| FxHashMap::default());
    let first_like = |seen: &mut FxHashMap<_, _>, index: usize, numbers: &[f64]| {
        let json = document.item(List::Accessors, index);
        let format = ["type", "componentType", "normalized", "extras", "extensions"]
            .map(|key| json.and_then(|json| json.get(key)).map(|value| value.to_string()));
        *seen.entry((format, Vec::from_iter(numbers.iter().map(|number| number.to_bits())))).or_insert(index)
    };
    let mut replacements = BTreeMap::new();
    for (&sampler, keys) in &clips.keys {
        let input = first_like(&mut inputs, sampler.input, &keys.times);
        let is_spline = sampler.interpolation == Interpolation::CubicSpline;
        let output =
            first_like(if is_spline { &mut splines } else { &mut outputs }, sampler.output, &keys.output);
        if (input, output) != (sampler.input, sampler.output) {
            replacements.insert(sampler, Sampler { input, output, ..sampler });
        }
    }
    clips.replace_samplers(document, &replacements);
    for (animation, clip) in document.items_mut(List::Animations).iter_mut().zip(&clips.clips) {
        if clip.is_editable {
            share_samplers(animation);
        }
    }
}

fn share_samplers(animation: &mut JsonBuf) {
    let old = std::mem::take(animation.entry("samplers").items_mut());
    let (mut new, mut numbers) = (Vec::new(), BTreeMap::new());
    for channel in animation.entry("channels").items_mut() {
        let Some(index) = channel.view().index("sampler") else { continue };
        let Some(json) = old.get(index) else { continue };
        // One that says more than we compare is equal only to itself.
        let key = Sampler::of(json.view()).filter(|_| json.view().get("extras").is_none()).ok_or(index);
        let number = *numbers.entry(key).or_insert_with(|| {
            new.push(json.clone());
            new.len() - 1
        });
        if number != index {
            channel.set("sampler", number);
        }
    }
    animation.set("samplers", new);
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Track, animated, linear};
    use super::*;

    /// Returns the sampler, the input and the output of every channel.
    fn check(mut document: Document) -> Vec<[usize; 3]> {
        share_keys(&mut document);
        let channels = document.items(List::Animations).flat_map(|clip| {
            clip.list("channels").filter_map(move |channel| {
                let index = channel.index("sampler")?;
                let sampler = Sampler::of(clip.get("samplers")?.item(index)?)?;
                Some([index, sampler.input, sampler.output])
            })
        });
        channels.collect()
    }

    const MOVE: Track<'static> = linear("translation", &[0.0], &[1.0, 2.0, 3.0]);

    #[test]
    fn equal_keys_are_stored_once() {
        let (other_node, stepped) =
            (Track { node: 1, ..MOVE }, Track { node: 2, interpolation: "STEP", ..MOVE });
        let document = animated(&[&[MOVE, other_node, stepped], &[Track { times: &[1.0], ..MOVE }]]);
        assert_eq!(check(document), [[0, 1, 2], [0, 1, 2], [1, 1, 2], [0, 7, 2]]);
    }

    #[test]
    fn a_clip_with_an_extension_keeps_its_samplers() {
        let mut document = animated(&[&[MOVE, Track { node: 1, ..MOVE }]]);
        document.items_mut(List::Animations)[0].entry("extensions").set("ACME_events", 1);
        assert_eq!(check(document), [[0, 1, 2], [1, 3, 4]]);
    }
}
