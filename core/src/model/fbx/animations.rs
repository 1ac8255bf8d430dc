//! An FBX's takes, baked into linearly interpolated keys.

use super::load::{allocator, vector};
use super::meshes::{Meshes, targets};
use crate::gltf::accessor::{self, Format};
use crate::gltf::animation::AnimationBuilder;
use crate::gltf::{Document, List};
use crate::limits::Limits;
use crate::model::builder::ModelBuilder;
use crate::model::loaded::not_carried;
use crate::model::pose;

/// Adds a channel. Keys whose times can't be told apart in 32 bits, or lie before the start, become one.
fn add_channel(
    animation: &mut AnimationBuilder,
    gltf: &mut Document,
    (node, path, width): (usize, &str, usize),
    keys: impl Iterator<Item = (f64, Vec<f64>)>,
) {
    let (mut times, mut values) = (Vec::<f32>::new(), Vec::new());
    for (time, value) in keys {
        let time = time.max(0.0) as f32;
        if !time.is_finite() {
            continue;
        }
        if times.last().is_some_and(|last| *last >= time) {
            values.truncate(values.len() - value.len());
        } else {
            times.push(time);
        }
        values.extend(value);
    }
    if !times.is_empty() {
        let input = accessor::write(gltf, &times, Format::floats(1), None);
        let output = accessor::write(gltf, &values, Format::floats(width), None);
        animation.add_channel(node, path, [input, output], None);
    }
}

/// A morph target's weight at `time`, from keys in percent.
fn weight_at(keys: &[ufbx::BakedVec3], time: f64) -> Option<f64> {
    let next = keys.partition_point(|key| key.time < time);
    let (before, after) = (keys.get(next.saturating_sub(1))?, keys.get(next).or(keys.last())?);
    let along =
        if after.time > before.time { (time - before.time) / (after.time - before.time) } else { 0.0 };
    Some((before.value.x + (after.value.x - before.value.x) * along) / 100.0)
}

pub(super) fn read(scene: &ufbx::Scene, meshes: &Meshes, limits: &Limits, builder: &mut ModelBuilder) {
    for stack in &scene.anim_stacks {
        let (temp_allocator, result_allocator) = (allocator(limits), allocator(limits));
        let options =
            ufbx::BakeOpts { temp_allocator, result_allocator, trim_start_time: true, ..Default::default() };
        let Ok(baked) = ufbx::bake_anim(scene, &stack.anim, options) else {
            let message = format!("the take `{}` can't be evaluated, and is left out", stack.element.name);
            builder.problems.push(not_carried(message, "Bake it in the program that made it."));
            continue;
        };
        let mut animation = AnimationBuilder::default();
        for node in &baked.nodes {
            let at = node.typed_id as usize;
            for (path, keys) in [("translation", &node.translation_keys), ("scale", &node.scale_keys)] {
                add_channel(
                    &mut animation,
                    &mut builder.gltf,
                    (at, path, 3),
                    keys.iter().map(|key| (key.time, vector(key.value).into())),
                );
            }
            let rotation = |key: &ufbx::BakedQuat| {
                (key.time, pose::unit([key.value.x, key.value.y, key.value.z, key.value.w]).into())
            };
            add_channel(
                &mut animation,
                &mut builder.gltf,
                (at, "rotation", 4),
                node.rotation_keys.iter().map(rotation),
            );
        }
        for (at, mesh) in
            meshes.morphed.iter().filter_map(|at| Some((*at, scene.nodes.get(*at)?.mesh.as_deref()?)))
        {
            let keys_of = |channel: &ufbx::BlendChannel| {
                let element =
                    baked.elements.iter().find(|element| element.element_id == channel.element.element_id)?;
                Some(&*element.props.iter().find(|property| property.name == "DeformPercent")?.keys)
            };
            let curves: Vec<_> = targets(mesh)
                .iter()
                .map(|(channel, _)| (channel.weight, keys_of(channel).unwrap_or_default()))
                .collect();
            let mut times: Vec<_> =
                curves.iter().flat_map(|(_, keys)| keys.iter().map(|key| key.time)).collect();
            times.sort_by(f64::total_cmp);
            let weights = |time| {
                (time, curves.iter().map(|(rest, keys)| weight_at(keys, time).unwrap_or(*rest)).collect())
            };
            add_channel(
                &mut animation,
                &mut builder.gltf,
                (at, "weights", 1),
                times.into_iter().map(weights),
            );
        }
        if let Some(animation) = animation.finish(&stack.element.name) {
            builder.gltf.push(List::Animations, animation);
        }
    }
}
