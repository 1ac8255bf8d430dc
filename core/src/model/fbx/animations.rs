//! Takes as animations.

use super::meshes::Instance;
use super::morphs::{Target, targets};
use super::nodes::Parts;
use super::numbers::{rotation, vector};
use super::takes::{Take, write_keys};
use super::visibility::Steps;
use crate::gltf::Document;
use crate::gltf::accessor::{ComponentType, Format};
use crate::gltf::animation::AnimationBuilder;
use crate::limits::{Limit, Limits};
use crate::problem::Problem;

pub(super) fn add_transforms(take: &Take<'_>, animation: &mut AnimationBuilder, gltf: &mut Document) {
    for node in &take.baked.nodes {
        let index = node.typed_id as usize;
        for (path, keys) in [("translation", &node.translation_keys), ("scale", &node.scale_keys)] {
            let keys = keys.iter().map(|key| (key.time, vector(key.value).to_array()));
            if let Some(sampler) = write_keys(gltf, Format::floats(3), keys) {
                animation.add_channel(index, path, sampler, None);
            }
        }
        let keys = node.rotation_keys.iter().map(|key| (key.time, rotation(key.value)));
        if let Some(sampler) = write_keys(gltf, Format::floats(4), keys) {
            animation.add_channel(index, "rotation", sampler, None);
        }
    }
}

/// A channel's value at `time`, from keys in percent.
fn value_at(keys: &[ufbx::BakedVec3], time: f64) -> Option<f64> {
    let next = keys.partition_point(|key| key.time < time);
    let (before, after) = (keys.get(next.saturating_sub(1))?, keys.get(next).or(keys.last())?);
    let along =
        if after.time > before.time { (time - before.time) / (after.time - before.time) } else { 0.0 };
    Some((before.value.x + (after.value.x - before.value.x) * along) / 100.0)
}

/// The times of a channel's keys, and those at which it passes `target` or 0, where the weights of in-betweens turn.
fn turning_times(target: &Target<'_>, keys: &[ufbx::BakedVec3], times: &mut Vec<f64>) {
    times.extend(keys.iter().map(|key| key.time));
    if target.channel.keyframes.len() == 1 {
        return;
    }
    for (before, after) in keys.iter().zip(keys.iter().skip(1)) {
        for stop in [target.peak() * 100.0, 0.0] {
            let along = (stop - before.value.x) / (after.value.x - before.value.x);
            if along > 0.0 && along < 1.0 {
                times.push(before.time + (after.time - before.time) * along);
            }
        }
    }
}

pub(super) fn add_weights(
    scene: &ufbx::Scene,
    take: &Take<'_>,
    (instances, parts): (&[Option<Instance>], &[Parts]),
    limits: &Limits,
    animation: &mut AnimationBuilder,
    gltf: &mut Document,
) -> Result<(), Problem> {
    for (index, node) in scene.nodes.iter().enumerate() {
        let (Some(mesh), Some(_), Some(content)) = (&node.mesh, &instances[index], parts[index].content)
        else {
            continue;
        };
        let (targets, mut times) = (targets(mesh), Vec::new());
        let curves: Vec<_> = targets
            .iter()
            .map(|target| (target, take.keys(&target.channel.element, "DeformPercent")))
            .collect();
        curves.iter().for_each(|(target, keys)| turning_times(target, keys, &mut times));
        times.sort_by(f64::total_cmp);
        times.dedup();
        let bytes = (times.len() as u64).saturating_mul(targets.len() as u64 * size_of::<f64>() as u64);
        limits.allow(Limit::DecodedBytes, bytes, "bytes of a mesh's keyed weights")?;
        let weights = |time: f64| {
            let weight = |(target, keys): &(&Target<'_>, &[ufbx::BakedVec3])| {
                target.weight(value_at(keys, time).unwrap_or(target.channel.weight))
            };
            (time, curves.iter().map(weight).collect::<Vec<_>>())
        };
        if let Some(sampler) = write_keys(gltf, Format::floats(1), times.into_iter().map(weights)) {
            animation.add_channel(content, "weights", sampler, None);
        }
    }
    Ok(())
}

pub(super) fn add_visibility(
    keyed: &[(usize, Steps)],
    parts: &[Parts],
    animation: &mut AnimationBuilder,
    gltf: &mut Document,
) {
    for (node, steps) in keyed {
        let keys = steps.iter().map(|(time, is_visible)| (*time, [f64::from(*is_visible)]));
        if let Some(content) = parts[*node].content
            && let Some(sampler) = write_keys(gltf, Format::new(ComponentType::U8, 1), keys)
        {
            let pointer = format!("/nodes/{content}/extensions/KHR_node_visibility/visible");
            animation.add_pointer(gltf, pointer, sampler, Some("STEP"));
        }
    }
}
