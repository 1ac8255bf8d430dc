//! How far a channel's values may be off.
//!
//! One channel may move no vertex by more than 1/16,384 of the size of the largest mesh below its node, or for a joint
//! of all that its skin deforms. So the bound is the same in any unit, and a long lever gets a finer angle.

use std::collections::BTreeMap;

use glam::{DMat4, DVec3};

use super::clips::{Clips, Sampler, Target, dot};
use crate::gltf::accessor::{self, Layout};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::passes::mesh::Allowance;
use crate::gltf::{Document, JsonRef, List};

const FRACTION: f64 = 1.0 / 16384.0;

/// For a node with no mesh below it, which gives nothing to measure by: a camera, a marker, a bare skeleton.
const UNMEASURED: f64 = 1e-6;

#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// The greatest distance between a value and what stands for it.
    pub distance: f64,
    pub is_rotation: bool,
}

/// The distance between two vectors, less what rounding to 32 bits explains.
pub(super) fn distance(one: impl IntoIterator<Item = f64>, other: &[f64]) -> f64 {
    let gap =
        |(one, other): (f64, &f64)| ((one - other).abs() - other.abs() * f64::from(f32::EPSILON)).max(0.0);
    one.into_iter().zip(other).map(gap).map(|gap| gap * gap).sum::<f64>().sqrt()
}

impl Tolerance {
    /// The distance between two values. A quaternion and its negation are one rotation.
    pub fn between(self, one: &[f64], other: &[f64]) -> f64 {
        let sign = if self.is_rotation && dot(one, other) < 0.0 { -1.0 } else { 1.0 };
        distance(one.iter().map(|number| number * sign), other)
    }
}

/// A node's extremes over its rest pose and every clip, and what it moves.
#[derive(Clone, Copy)]
struct Node {
    /// Its greatest distance from its parent.
    offset: f64,
    least_scale: f64,
    most_scale: f64,
    /// The diagonal of the largest mesh that it moves, in its own units. It is zero if there is none.
    size: f64,
    /// The distance of the farthest vertex or node that it moves, in its own units.
    reach: f64,
}

impl Node {
    fn at_rest(json: JsonRef<'_>) -> Self {
        let (translation, scale) = match json.floats("matrix").map(|matrix| DMat4::from_cols_array(&matrix)) {
            Some(matrix) => (matrix.w_axis.truncate(), scale_of(matrix)),
            None => (
                json.floats("translation").map_or(DVec3::ZERO, DVec3::from),
                json.floats("scale").map_or(DVec3::ONE, DVec3::from).abs(),
            ),
        };
        let (least_scale, most_scale) = (scale.min_element(), scale.max_element());
        // Instances may be anywhere.
        let reach = if json.extension("EXT_mesh_gpu_instancing").is_some() { f64::INFINITY } else { 0.0 };
        Self { offset: translation.length(), least_scale, most_scale, size: 0.0, reach }
    }

    /// Takes in a box that `matrix` brings into the node's space.
    fn add(&mut self, [min, max]: Bounds, matrix: DMat4) {
        let (diagonal, scale) = (min.distance(max), scale_of(matrix));
        let centre = matrix.transform_point3(min.midpoint(max));
        self.size = self.size.max(diagonal * scale.min_element());
        self.reach = self.reach.max(centre.length() + diagonal / 2.0 * scale.max_element());
    }
}

fn scale_of(matrix: DMat4) -> DVec3 {
    [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(|axis| axis.truncate().length()).into()
}

type Bounds = [DVec3; 2];

fn union([min, max]: Bounds, other: Bounds) -> Bounds {
    [min.min(other[0]), max.max(other[1])]
}

fn mesh_bounds(document: &Document, mesh: JsonRef<'_>) -> Option<Bounds> {
    let of_primitive = |primitive: JsonRef<'_>| {
        let positions = document.item(List::Accessors, primitive.get("attributes")?.index("POSITION")?)?;
        let unit = Layout::of(positions)?.format.unit().unwrap_or(1.0);
        Some([positions.floats("min")?, positions.floats("max")?].map(|corner| DVec3::from(corner) / unit))
    };
    mesh.list("primitives").filter_map(of_primitive).reduce(union)
}

pub(super) struct Tolerances(Vec<Node>);

impl Tolerances {
    pub fn of(document: &Document, clips: &Clips) -> Self {
        let mut tolerances = Self(document.items(List::Nodes).map(Node::at_rest).collect());
        tolerances.add_motion(clips);
        tolerances.add_meshes(document);
        let hierarchy = Hierarchy::of(document);
        for index in hierarchy.preorder(&hierarchy.parentless(), |_| true).into_iter().rev() {
            let Some(parent) = hierarchy.parents[index] else { continue };
            let (child, parent) = (tolerances.0[index], &mut tolerances.0[parent]);
            parent.size = parent.size.max(child.size * child.least_scale);
            parent.reach = parent.reach.max(child.offset + child.reach * child.most_scale);
        }
        tolerances
    }

    fn add_motion(&mut self, clips: &Clips) {
        let mut extremes = BTreeMap::new();
        for channel in clips.channels() {
            let (Target::Translation(node) | Target::Scale(node)) = channel.target else { continue };
            let (Some(node), Some(keys)) = (self.0.get_mut(node), clips.keys_of(channel)) else { continue };
            let [least, most] = *extremes.entry(channel.sampler).or_insert_with(|| {
                let magnitudes = keys.values().map(|value| [DVec3::from_slice(value).abs(); 2]);
                magnitudes.reduce(union).unwrap_or_default()
            });
            if let Target::Translation(_) = channel.target {
                node.offset = node.offset.max(most.length());
            } else {
                node.least_scale = node.least_scale.min(least.min_element());
                node.most_scale = node.most_scale.max(most.max_element());
            }
        }
    }

    fn add_meshes(&mut self, document: &Document) {
        let meshes: Vec<_> = document.items(List::Meshes).map(|mesh| mesh_bounds(document, mesh)).collect();
        let mut skins = BTreeMap::new();
        for (node, json) in self.0.iter_mut().zip(document.items(List::Nodes)) {
            let Some(bounds) = json.index("mesh").and_then(|mesh| *meshes.get(mesh)?) else { continue };
            match json.index("skin") {
                Some(skin) => {
                    _ = skins.entry(skin).and_modify(|all| *all = union(*all, bounds)).or_insert(bounds)
                }
                None => node.add(bounds, DMat4::IDENTITY),
            }
        }
        // Many skins may share their matrices, and a small file may declare any number of those.
        let (mut allowance, mut decoded) = (Allowance::of(document), BTreeMap::new());
        for (skin, bounds) in skins {
            let Some(skin) = document.item(List::Skins, skin) else { continue };
            let matrices = skin.index("inverseBindMatrices").map(|index| {
                &*decoded.entry(index).or_insert_with(|| {
                    let is_allowed = allowance.take(document.item(List::Accessors, index));
                    is_allowed.then(|| accessor::read(document, index)).flatten()
                })
            });
            for (position, joint) in skin.list("joints").enumerate() {
                let Some(node) = joint.as_index().and_then(|joint| self.0.get_mut(joint)) else { continue };
                match matrices {
                    Some(Some(all)) => node.add(bounds, DMat4::from_cols_array(&all.get(position))),
                    // With nothing to measure by, the joint's keys get the finest tolerance.
                    Some(None) => {}
                    None => node.add(bounds, DMat4::IDENTITY),
                }
            }
        }
    }

    /// Whether a node moves any vertex of this document.
    pub fn moves_a_mesh(&self, node: usize) -> bool {
        self.0.get(node).is_some_and(|node| node.size > 0.0)
    }

    /// Returns `None` if the target's values mean something that we don't know.
    pub fn of_target(&self, target: Target) -> Option<Tolerance> {
        // How far a node may be moved in its own units, the angle that does so, and the least of its scales.
        let limits = |node: usize| {
            let Node { size, reach, least_scale, .. } = *self.0.get(node)?;
            let (shift, angle) = if size > 0.0 {
                (size * FRACTION, size * FRACTION / reach)
            } else {
                (UNMEASURED, UNMEASURED)
            };
            Some((shift, angle, least_scale))
        };
        let distance = match target {
            Target::Translation(node) => limits(node).map(|(shift, _, scale)| shift * scale)?,
            Target::Rotation(node) => limits(node).map(|(_, angle, _)| angle / 2.0)?,
            Target::Scale(node) => limits(node).map(|(_, angle, scale)| angle * scale)?,
            Target::Weights => FRACTION,
            Target::Pointer => 0.0,
            Target::Unknown => return None,
        };
        distance
            .is_finite()
            .then_some(Tolerance { distance, is_rotation: matches!(target, Target::Rotation(_)) })
    }

    /// What one pass may do to each sampler that can be changed at all: half of the least that its channels allow, since
    /// keys are both dropped and rounded.
    pub fn of_samplers(&self, clips: &Clips) -> BTreeMap<Sampler, Tolerance> {
        let mut least = BTreeMap::new();
        for channel in clips.clips.iter().filter(|clip| clip.is_editable).flat_map(|clip| &clip.channels) {
            let Some(sampler) = channel.sampler else { continue };
            let own = clips.keys_of(channel).and_then(|_| self.of_target(channel.target));
            let shared = least.entry(sampler).or_insert(own);
            *shared = shared
                .zip(own)
                .filter(|(shared, own)| shared.is_rotation == own.is_rotation)
                .map(|(shared, own)| Tolerance { distance: shared.distance.min(own.distance), ..own });
        }
        let halve = |whole: Tolerance| Tolerance { distance: whole.distance / 2.0, ..whole };
        least.into_iter().filter_map(|(sampler, tolerance)| Some((sampler, halve(tolerance?)))).collect()
    }
}
