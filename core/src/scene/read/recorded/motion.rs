//! Whether a node is still animated as it was.
//!
//! Blender renames and regroups animations, samples them at its frames, and adds channels that hold still. So a node's
//! curves are compared by their values alone.

use rustc_hash::FxHashMap;

use crate::gltf::accessor;
use crate::gltf::{Document, JsonRef, List};

pub(super) struct Motion<'a> {
    gltf: &'a Document,
    /// For each node, the target and the sampler of each of its channels.
    channels: FxHashMap<usize, Vec<[JsonRef<'a>; 2]>>,
}

struct Curve {
    property: String,
    interpolation: String,
    times: Vec<f64>,
    values: Vec<f64>,
}

impl<'a> Motion<'a> {
    /// The accessors of `gltf` must have been validated.
    pub fn of(gltf: &'a Document) -> Self {
        let mut channels = FxHashMap::<_, Vec<_>>::default();
        for animation in gltf.items(List::Animations) {
            let samplers = Vec::from_iter(animation.list("samplers"));
            let read = |channel: JsonRef<'a>| {
                let target = channel.get("target")?;
                Some((target.index("node")?, [target, *samplers.get(channel.index("sampler")?)?]))
            };
            for (node, channel) in animation.list("channels").filter_map(read) {
                channels.entry(node).or_default().push(channel);
            }
        }
        Self { gltf, channels }
    }

    pub fn moves(&self, node: usize) -> bool {
        self.channels.contains_key(&node)
    }

    /// Whether a channel sets a node's `property`, such as `rotation`.
    pub fn sets(&self, node: usize, property: &str) -> bool {
        let mut channels = self.channels.get(&node).into_iter().flatten();
        channels.any(|[target, _]| target.text("path").as_deref() == Some(property))
    }

    fn curves(&self, node: usize) -> Vec<Curve> {
        let read = |[target, sampler]: &[JsonRef<'_>; 2]| {
            let numbers = |key| Some(accessor::read(self.gltf, sampler.index(key)?)?.numbers);
            Some(Curve {
                property: target.text("path")?.into(),
                interpolation: sampler.text("interpolation").unwrap_or_default().into(),
                times: numbers("input")?,
                values: numbers("output")?,
            })
        };
        let curves = self.channels.get(&node).into_iter().flatten().filter_map(read);
        curves.filter(|curve| (1..=curve.values.len()).contains(&curve.times.len())).collect()
    }

    /// Whether `node` moves otherwise than `was_node` does in `was`. A file with no animation at all says nothing.
    pub fn differs(&self, node: usize, was: &Motion<'_>, was_node: usize) -> bool {
        if self.channels.is_empty() {
            return false;
        }
        let (old, new) = (was.curves(was_node), self.curves(node));
        let is_new = |curve: &Curve| curve.varies(1.0) && !old.iter().any(|old| old.passes_through(curve));
        // Sampling flattens a curve, so one that barely varies may have come back as still.
        let is_gone = |curve: &Curve| curve.varies(10.0) && !new.iter().any(|new| curve.passes_through(new));
        new.iter().any(is_new) || old.iter().any(is_gone)
    }
}

impl Curve {
    const TOLERANCE: f64 = 5e-3;

    fn is_cubic(&self) -> bool {
        self.interpolation == "CUBICSPLINE"
    }

    /// The value at a key, without its tangents.
    fn key(&self, index: usize) -> &[f64] {
        let stride = self.values.len() / self.times.len();
        let key = &self.values[index * stride..][..stride];
        if self.is_cubic() { &key[stride / 3..stride * 2 / 3] } else { key }
    }

    /// How far apart two values are. A quaternion is the same as its negative.
    fn distance(&self, one: &[f64], other: &[f64]) -> f64 {
        let with = |sign: f64| {
            one.iter()
                .zip(other)
                .map(|(one, other)| (one - sign * other).abs() / one.abs().max(1.0))
                .fold(0.0, f64::max)
        };
        if self.property == "rotation" { with(1.0).min(with(-1.0)) } else { with(1.0) }
    }

    fn varies(&self, tolerances: f64) -> bool {
        (1..self.times.len())
            .any(|index| self.distance(self.key(0), self.key(index)) > tolerances * Self::TOLERANCE)
    }

    /// Whether this curve has the value of each key of `samples` at its time.
    fn passes_through(&self, samples: &Self) -> bool {
        let last = self.times.len() - 1;
        let is_on_curve = |(index, time): (usize, &f64)| {
            let next = self.times.partition_point(|key| key < time);
            let (before, after) = (next.saturating_sub(1), next.min(last));
            let (from, to, value) = (self.key(before), self.key(after), samples.key(index));
            let span = self.times[after] - self.times[before];
            let share = if span > 0.0 { (time - self.times[before]) / span } else { 0.0 };
            let is_opposed = self.property == "rotation"
                && from.iter().zip(to).map(|(from, to)| from * to).sum::<f64>() < 0.0;
            let sign = if is_opposed { -1.0 } else { 1.0 };
            let mut between =
                Vec::from_iter(from.iter().zip(to).map(|(from, to)| from + (sign * to - from) * share));
            if self.property == "rotation" {
                let length = between.iter().map(|part| part * part).sum::<f64>().sqrt();
                between.iter_mut().for_each(|part| *part /= length);
            }
            let is_near =
                |expected: &[f64], slack: f64| self.distance(expected, value) <= Self::TOLERANCE + slack;
            match &*self.interpolation {
                "STEP" => is_near(from, 0.0) || is_near(to, 0.0),
                // Blender works out tangents of its own.
                "CUBICSPLINE" => is_near(&between, self.distance(from, to)),
                _ => is_near(&between, 0.0),
            }
        };
        self.property == samples.property && samples.times.iter().enumerate().all(is_on_curve)
    }
}
