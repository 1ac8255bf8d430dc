use std::collections::{BTreeMap, BTreeSet};

use super::clips::{Channel, Clip, Clips, Interpolation, Target};
use super::tolerance::Tolerances;
use crate::gltf::extensions::Opaque;
use crate::gltf::{Document, JsonRef, List};

/// Removes the channels of each translation, rotation and scale that no clip takes from its rest pose.
///
/// A constant channel is not idle in itself: it undoes what the clip before it did, and has a weight in a blend. So it goes
/// only if its property is at rest in every clip, which no switch or blend can tell from having no channel. Another
/// model's clips or skeleton could tell, so this is for a document that is used alone, and for nodes that move its meshes.
/// The channels that say when a clip starts and ends stay.
pub(crate) fn drop_rest_channels(document: &mut Document) {
    let Some(clips) = Clips::of(document) else { return };
    if clips.clips.iter().any(|clip| !clip.is_editable) {
        return;
    }
    // An extension may move nodes too, as physics does.
    let pinned = Opaque::of(document).pinned(List::Nodes);
    let tolerances = Tolerances::of(document, &clips);
    let (mut moving, mut seen) = (BTreeSet::new(), BTreeSet::new());
    for channel in clips.channels() {
        if !moving.contains(&channel.target)
            && seen.insert((channel.target, channel.sampler))
            && is_at_rest(document, &clips, &tolerances, pinned, channel) != Some(true)
        {
            moving.insert(channel.target);
        }
    }
    for (animation, clip) in document.items_mut(List::Animations).iter_mut().zip(&clips.clips) {
        let mut kept: Vec<_> = (clip.channels.iter().zip(animation.view().list("channels")))
            .map(|(channel, json)| {
                let has_more = ["extras", "extensions"].iter().any(|key| json.get(key).is_some());
                has_more || moving.contains(&channel.target)
            })
            .collect();
        // A loader that lacks KHR_animation_pointer goes by the other channels alone.
        let has_node =
            |json: JsonRef<'_>| json.get("target").is_some_and(|target| target.get("node").is_some());
        let is_core: Vec<_> = animation.view().list("channels").map(has_node).collect();
        keep_duration(&clips, clip, &mut kept, |index| is_core[index]);
        keep_duration(&clips, clip, &mut kept, |_| true);
        if kept.contains(&false) {
            let mut kept = kept.into_iter();
            animation.entry("channels").items_mut().retain(|_| kept.next() == Some(true));
        }
    }
}

fn is_at_rest(
    document: &Document,
    clips: &Clips,
    tolerances: &Tolerances,
    pinned_nodes: usize,
    channel: &Channel,
) -> Option<bool> {
    let (node, key, default): (_, _, &[f64]) = match channel.target {
        Target::Translation(node) => (node, "translation", &[0.0; 3]),
        Target::Rotation(node) => (node, "rotation", &[0.0, 0.0, 0.0, 1.0]),
        Target::Scale(node) => (node, "scale", &[1.0; 3]),
        _ => return None,
    };
    let json = document.item(List::Nodes, node).filter(|json| json.get("matrix").is_none())?;
    let rest: Vec<_> = json.list(key).map(|number| number.as_f64()).collect::<Option<_>>()?;
    let rest = if rest.is_empty() { default } else { &rest };
    let (keys, tolerance) = (clips.keys_of(channel)?, tolerances.of_target(channel.target)?);
    // A spline swings between equal values if it has a tangent, or if a quaternion changes its sign.
    let is_flat = |index: usize| {
        let key = keys.key(index);
        let mut tangents = key[..keys.width].iter().chain(&key[2 * keys.width..]);
        tangents.all(|number| *number == 0.0) && keys.value(index) == keys.value(0)
    };
    Some(
        node >= pinned_nodes
            && tolerances.moves_a_mesh(node)
            && rest.len() == keys.width
            && keys.values().all(|value| tolerance.between(value, rest) <= tolerance.distance)
            && (channel.sampler?.interpolation != Interpolation::CubicSpline
                || (0..keys.times.len()).all(is_flat)),
    )
}

/// Of the channels that count, keeps one that has the first key and one that has the last, unless a kept one has.
fn keep_duration(clips: &Clips, clip: &Clip, kept: &mut [bool], counts: impl Fn(usize) -> bool) {
    let spans: BTreeMap<_, _> = (clip.channels.iter().enumerate())
        .filter(|(index, _)| counts(*index))
        .filter_map(|(index, channel)| Some((index, &clips.keys_of(channel)?.times)))
        .map(|(index, times)| (index, [-times[0], times[times.len() - 1]]))
        .collect();
    for end in [1, 0] {
        let farthest = spans.iter().max_by(|(one, one_span), (other, other_span)| {
            one_span[end].total_cmp(&other_span[end]).then(kept[**one].cmp(&kept[**other]))
        });
        if let Some((index, _)) = farthest {
            kept[*index] = true;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::testing::{Track, animated, linear};
    use super::*;

    const STILL: &[f64] = &[0.0; 6];
    const MOVING: &[f64] = &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0];

    /// `expected` has the paths of each clip's channels.
    #[track_caller]
    fn check(clips: &[&[Track<'_>]], expected: &[&str]) {
        let mut document = animated(clips);
        drop_rest_channels(&mut document);
        let paths = document.items(List::Animations).map(|clip| {
            let targets = clip.list("channels").filter_map(|channel| channel.get("target")?.text("path"));
            Vec::from_iter(targets).join(" ")
        });
        assert_eq!(Vec::from_iter(paths), expected);
    }

    #[test]
    fn a_channel_goes_only_if_no_clip_moves_its_property() {
        let (still, moving) =
            (linear("translation", &[0.0, 1.0], STILL), linear("translation", &[0.0, 1.0], MOVING));
        let scale = linear("scale", &[0.0, 1.0], &[1.0, 1.0, 1.0, 1.000_001, 1.0, 1.0]);
        let turn = linear("rotation", &[0.5], &[0.0, 0.0, 0.0, -1.0]);
        check(&[&[still, scale, turn], &[scale, moving]], &["translation", "translation"]);
    }

    #[test]
    fn a_constant_pose_is_not_the_rest_pose() {
        let scale = linear("scale", &[0.0], &[2.0; 3]);
        check(&[&[linear("translation", &[0.0, 1.0], MOVING), scale]], &["translation scale"]);
    }

    #[test]
    fn a_clip_keeps_its_start_and_its_end() {
        let moving = linear("translation", &[1.0, 2.0], MOVING);
        let (early, late) =
            (linear("rotation", &[0.0], &[0.0, 0.0, 0.0, 1.0]), linear("scale", &[3.0], &[1.0; 3]));
        check(&[&[early, moving, late], &[late]], &["rotation translation scale", "scale"]);
        check(&[&[late, linear("/materials/0/alphaCutoff", &[3.0], &[0.0])]], &["scale pointer"]);
    }

    #[test]
    fn a_tangent_is_motion() {
        let output = [[0.0; 6], MOVING.try_into().unwrap(), [0.0; 6]].concat();
        let swing = Track { interpolation: "CUBICSPLINE", ..linear("translation", &[0.0, 1.0], &output) };
        check(&[&[swing, linear("scale", &[0.0, 1.0], &[2.0; 6])]], &["translation scale"]);
    }

    #[test]
    fn a_bare_skeleton_keeps_its_channels_for_other_models() {
        let tracks = [linear("translation", &[0.0, 1.0], MOVING), linear("scale", &[0.0], &[1.0; 3])];
        check(&[&tracks.map(|track| Track { node: 2, ..track })], &["translation scale"]);
    }
}
