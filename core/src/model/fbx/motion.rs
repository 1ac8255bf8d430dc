//! An FBX's takes, baked into keys that are joined by straight lines.

use super::meshes::{Meshes, targets};
use super::{memory, vector};
use crate::json::quote;
use crate::limits::Limits;
use crate::model::builder::Builder;
use crate::model::gltf::links::List;
use crate::model::{not_carried, pose};

#[derive(Default)]
struct Take {
    samplers: Vec<String>,
    channels: Vec<String>,
}

impl Take {
    /// Adds a channel. Keys whose times can't be told apart in 32 bits, or lie before the start, become one.
    fn add(
        &mut self,
        builder: &mut Builder,
        (node, path, width): (usize, &str, usize),
        keys: impl Iterator<Item = (f64, Vec<f64>)>,
    ) {
        let (mut times, mut values) = (Vec::<f32>::new(), Vec::new());
        for (time, value) in
            keys.map(|(time, value)| (time.max(0.0) as f32, value)).filter(|it| it.0.is_finite())
        {
            if times.last().is_some_and(|last| *last >= time) {
                values.truncate(values.len() - value.len());
            } else {
                times.push(time);
            }
            values.extend(value.iter().map(|it| *it as f32));
        }
        if !times.is_empty() {
            let (input, output) = (builder.floats(&times, 1, None), builder.floats(&values, width, None));
            let sampler = self.samplers.len();
            self.channels
                .push(format!(r#"{{"sampler":{sampler},"target":{{"node":{node},"path":"{path}"}}}}"#));
            self.samplers.push(format!(r#"{{"input":{input},"output":{output}}}"#));
        }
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

pub(super) fn read(scene: &ufbx::Scene, meshes: &Meshes, limits: &Limits, builder: &mut Builder) {
    for stack in &scene.anim_stacks {
        let (temp_allocator, result_allocator) = (memory(limits), memory(limits));
        let options =
            ufbx::BakeOpts { temp_allocator, result_allocator, trim_start_time: true, ..Default::default() };
        let Ok(baked) = ufbx::bake_anim(scene, &stack.anim, options) else {
            let message = format!("the take `{}` can't be evaluated, and is left out", stack.element.name);
            builder.problems.push(not_carried(message, "Bake it in the program that made it."));
            continue;
        };
        let mut take = Take::default();
        for node in &baked.nodes {
            let at = node.typed_id as usize;
            for (path, keys) in [("translation", &node.translation_keys), ("scale", &node.scale_keys)] {
                take.add(builder, (at, path, 3), keys.iter().map(|it| (it.time, vector(it.value).into())));
            }
            let turn = |it: &ufbx::BakedQuat| {
                (it.time, pose::unit([it.value.x, it.value.y, it.value.z, it.value.w]).into())
            };
            take.add(builder, (at, "rotation", 4), node.rotation_keys.iter().map(turn));
        }
        for (at, mesh) in
            meshes.morphed.iter().filter_map(|at| Some((*at, scene.nodes.get(*at)?.mesh.as_deref()?)))
        {
            let keys_of = |channel: &ufbx::BlendChannel| {
                let element = baked.elements.iter().find(|it| it.element_id == channel.element.element_id)?;
                Some(&*element.props.iter().find(|it| it.name == "DeformPercent")?.keys)
            };
            let curves: Vec<_> =
                targets(mesh).iter().map(|(it, _)| (it.weight, keys_of(it).unwrap_or_default())).collect();
            let mut times: Vec<_> =
                curves.iter().flat_map(|(_, keys)| keys.iter().map(|it| it.time)).collect();
            times.sort_by(f64::total_cmp);
            let weights = |time| {
                (time, curves.iter().map(|(rest, keys)| weight_at(keys, time).unwrap_or(*rest)).collect())
            };
            take.add(builder, (at, "weights", 1), times.into_iter().map(weights));
        }
        if !take.channels.is_empty() {
            let (name, samplers, channels) =
                (quote(&stack.element.name), take.samplers.join(","), take.channels.join(","));
            builder.push(
                List::Animations,
                format!(r#"{{"name":{name},"samplers":[{samplers}],"channels":[{channels}]}}"#),
            );
        }
    }
}
