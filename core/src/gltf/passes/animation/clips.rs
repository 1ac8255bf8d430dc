//! A document's animations with their keys decoded, which the passes work from.

use std::collections::BTreeMap;

use crate::gltf::{Buffer, Document, JsonRef, List, accessor};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interpolation {
    Step,
    Linear,
    CubicSpline,
}

/// What a sampler says. The placements of a model have equal ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Sampler {
    pub input: usize,
    pub output: usize,
    pub interpolation: Interpolation,
}

impl Sampler {
    pub fn of(sampler: JsonRef<'_>) -> Option<Self> {
        let interpolation = match sampler.text("interpolation").as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(_) => return None,
        };
        Some(Self { input: sampler.index("input")?, output: sampler.index("output")?, interpolation })
    }
}

/// What a channel animates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Translation(usize),
    Rotation(usize),
    Scale(usize),
    Weights,
    /// Any other property that KHR_animation_pointer names.
    Pointer,
    Unknown,
}

impl Target {
    fn of(target: JsonRef<'_>) -> Option<Self> {
        let of_node = |node: usize, property: &str| match property {
            "translation" => Some(Self::Translation(node)),
            "rotation" => Some(Self::Rotation(node)),
            "scale" => Some(Self::Scale(node)),
            "weights" => Some(Self::Weights),
            _ => None,
        };
        let Some(extension) = target.extension("KHR_animation_pointer") else {
            return of_node(target.index("node")?, &target.text("path")?);
        };
        let pointer = extension.text("pointer")?;
        let in_node = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
        in_node.and_then(|(node, property)| of_node(node.parse().ok()?, property)).or(Some(Self::Pointer))
    }

    /// How many numbers one value has, where that is fixed.
    fn width(self) -> Option<usize> {
        match self {
            Self::Translation(_) | Self::Scale(_) => Some(3),
            Self::Rotation(_) => Some(4),
            Self::Weights | Self::Pointer | Self::Unknown => None,
        }
    }
}

pub(super) struct Channel {
    pub target: Target,
    pub sampler: Option<Sampler>,
}

pub(super) struct Clip {
    pub channels: Vec<Channel>,
    /// Whether neither it nor any of its samplers has an extension, whose meaning a change might spoil.
    pub is_editable: bool,
}

/// The keys of a sampler. They are at least one, their times increase, and all their numbers are finite.
pub(super) struct Keys {
    pub times: Vec<f64>,
    /// For a cubic spline, each key has an in-tangent, a value and an out-tangent.
    pub output: Vec<f64>,
    /// Numbers in one value.
    pub width: usize,
    /// Numbers in one element of the output's accessor. Morph weights take several elements for a value.
    pub element_width: usize,
}

impl Keys {
    fn read(document: &Document, sampler: Sampler) -> Option<Self> {
        let times = accessor::read(document, sampler.input).filter(|times| times.width == 1)?.numbers;
        let output = accessor::read(document, sampler.output)?;
        let values = times.len() * if sampler.interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let is_valid = output.count().is_multiple_of(values)
            && times.is_sorted_by(|earlier, later| earlier < later)
            && times.iter().chain(&output.numbers).all(|number| number.is_finite());
        let (width, element_width) = (output.numbers.len() / values, output.width);
        is_valid.then_some(Self { times, output: output.numbers, width, element_width })
    }

    /// All the numbers of a key.
    pub fn key(&self, index: usize) -> &[f64] {
        let length = self.output.len() / self.times.len();
        &self.output[index * length..][..length]
    }

    pub fn value(&self, index: usize) -> &[f64] {
        let key = self.key(index);
        &key[(key.len() - self.width) / 2..][..self.width]
    }

    pub fn values(&self) -> impl Iterator<Item = &[f64]> {
        (0..self.times.len()).map(|index| self.value(index))
    }
}

pub(super) struct Clips {
    pub clips: Vec<Clip>,
    /// It lacks those that are not valid, which the passes then leave alone.
    pub keys: BTreeMap<Sampler, Keys>,
}

impl Clips {
    /// Returns `None` if the document has no animation.
    pub fn of(document: &Document) -> Option<Self> {
        let clips: Vec<_> = document.items(List::Animations).map(read_clip).collect();
        if clips.is_empty() {
            return None;
        }
        // Accessors may overlap or have no bytes, so that a small file declares any number of keys.
        let mut allowance = document.buffers().iter().map(Buffer::length).sum::<u64>() + (1 << 20);
        let count = |index| document.item(List::Accessors, index).and_then(|json| json.index("count"));
        let mut keys = BTreeMap::new();
        for sampler in clips.iter().flat_map(|clip| &clip.channels).filter_map(|channel| channel.sampler) {
            keys.entry(sampler).or_insert_with(|| {
                allowance = allowance.checked_sub(count(sampler.input)?.max(count(sampler.output)?) as u64)?;
                Keys::read(document, sampler)
            });
        }
        let keys = keys.into_iter().filter_map(|(sampler, keys)| Some((sampler, keys?))).collect();
        Some(Self { clips, keys })
    }

    pub fn channels(&self) -> impl Iterator<Item = &Channel> {
        self.clips.iter().flat_map(|clip| &clip.channels)
    }

    /// The keys of a channel, if they suit its target.
    pub fn keys_of(&self, channel: &Channel) -> Option<&Keys> {
        let keys = self.keys.get(&channel.sampler?)?;
        channel.target.width().is_none_or(|width| width == keys.width).then_some(keys)
    }

    /// Gives each sampler of the editable clips the accessors of its replacement, if it has one.
    pub fn replace_samplers(&self, document: &mut Document, replacements: &BTreeMap<Sampler, Sampler>) {
        if replacements.is_empty() {
            return;
        }
        let animations = document.items_mut(List::Animations).iter_mut().zip(&self.clips);
        for (animation, _) in animations.filter(|(_, clip)| clip.is_editable) {
            for json in animation.entry("samplers").items_mut() {
                if let Some(new) = Sampler::of(json.view()).and_then(|old| replacements.get(&old)) {
                    json.set("input", new.input);
                    json.set("output", new.output);
                }
            }
        }
    }
}

fn read_clip(animation: JsonRef<'_>) -> Clip {
    let samplers: Vec<_> = animation.list("samplers").map(Sampler::of).collect();
    let read_channel = |channel: JsonRef<'_>| Channel {
        target: channel.get("target").and_then(Target::of).unwrap_or(Target::Unknown),
        sampler: channel.index("sampler").and_then(|index| *samplers.get(index)?),
    };
    let channels: Vec<_> = animation.list("channels").map(read_channel).collect();
    let is_plain = |json: JsonRef<'_>| json.get("extensions").is_none();
    let is_editable = !channels.is_empty() && is_plain(animation) && animation.list("samplers").all(is_plain);
    Clip { channels, is_editable }
}

pub(super) fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(one, other)| one * other).sum()
}

/// Whether two quaternions are half a turn apart, so that rounding either may reverse the way between them.
pub(super) fn is_half_turn(one: &[f64], other: &[f64]) -> bool {
    dot(one, other).abs() < 2e-4
}

/// Whether any two in a row are.
pub(crate) fn has_half_turn(quaternions: &[f64]) -> bool {
    let each = quaternions.chunks(4);
    each.clone().zip(each.skip(1)).any(|(one, next)| is_half_turn(one, next))
}
