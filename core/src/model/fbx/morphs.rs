//! Blend shapes as morph targets.
//!
//! A *channel* is one slider. It moves through any in-between shapes to its full one, each of which is a target.

use glam::{DMat3, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::names::name;
use super::numbers::{rounded, to_f32, vector};

pub(super) struct Target<'a> {
    pub channel: &'a ufbx::BlendChannel,
    /// Which of the channel's shapes it is. They are sorted by the value at which each is reached.
    shape: usize,
}

/// A mesh's targets: the full shape of each channel, and then the in-betweens.
pub(super) fn targets(mesh: &ufbx::Mesh) -> Vec<Target<'_>> {
    let channels = mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter());
    let (mut full, mut between) = (Vec::new(), Vec::new());
    for channel in channels {
        let Some(last) = channel.keyframes.len().checked_sub(1) else { continue };
        full.push(Target { channel, shape: last });
        between.extend((0..last).map(|shape| Target { channel, shape }));
    }
    full.append(&mut between);
    full
}

impl Target<'_> {
    fn shape(&self) -> &ufbx::BlendShape {
        &self.channel.keyframes[self.shape].shape
    }

    /// The channel's value at which it has all of its effect.
    pub fn peak(&self) -> f64 {
        self.channel.keyframes[self.shape].target_weight
    }

    /// Its name, which is never empty. `index` is its place among the targets.
    pub fn name(&self, index: usize) -> String {
        let (channel, shape) = (name(&self.channel.element), name(&self.shape().element));
        let is_full = self.shape + 1 == self.channel.keyframes.len();
        match (&*channel, &*shape) {
            ("", "") => format!("Shape {index}"),
            ("", shape) => shape.into(),
            (channel, _) if is_full => channel.into(),
            (channel, _) => format!("{channel} {}%", rounded(self.peak() * 100.0)),
        }
    }

    /// Its weight while its channel is at `value`. That rises from the shape before it, and falls to the one after.
    pub fn weight(&self, value: f64) -> f64 {
        let (peak, shapes) = (self.peak(), &self.channel.keyframes);
        let stop = |index: usize| Some(shapes.get(index)?.target_weight);
        // The mesh itself is the shape at 0.
        let neighbours = [self.shape.checked_sub(1).and_then(stop), stop(self.shape + 1), Some(0.0)];
        let below = neighbours.into_iter().flatten().filter(|stop| *stop < peak).reduce(f64::max);
        let above = neighbours.into_iter().flatten().filter(|stop| *stop > peak).reduce(f64::min);
        let Some(neighbour) = (if value <= peak { below.or(above) } else { above.or(below) }) else {
            return rounded(value);
        };
        // Past the outermost shape, the last stretch goes on.
        let ends = [shapes[0].target_weight.min(0.0), shapes[shapes.len() - 1].target_weight.max(0.0)];
        let weight = (value - neighbour) / (peak - neighbour);
        rounded(if ends.contains(&neighbour) { weight } else { weight.max(0.0) })
    }
}

/// How far each target moves the positions and the normals of a mesh.
#[derive(Default)]
pub(super) struct Deltas {
    /// By target and vertex.
    positions: Vec<Vec<DVec3>>,
    /// By target and smooth group.
    normals: Vec<Vec<[f32; 3]>>,
    /// Each corner's smooth group, which is the corners that share a vertex and a normal.
    groups: Vec<usize>,
}

/// The vertices of a shape, each with its entry in `offsets`, scaled by the mask that Blender may have given it.
fn sparse<'a>(
    shape: &'a ufbx::BlendShape,
    offsets: &'a [ufbx::Vec3],
) -> impl Iterator<Item = (usize, DVec3)> + 'a {
    shape.offset_vertices.iter().zip(offsets).enumerate().map(|(index, (vertex, offset))| {
        (
            *vertex as usize,
            vector(*offset) * shape.offset_weights.get(index).map_or(1.0, |mask| rounded(*mask)),
        )
    })
}

fn dense(count: usize, entries: impl Iterator<Item = (usize, DVec3)>) -> Vec<DVec3> {
    let mut values = vec![DVec3::ZERO; count];
    entries.filter(|(vertex, _)| *vertex < count).for_each(|(vertex, value)| values[vertex] = value);
    values
}

/// For each smooth group, the sum of its faces' normals, each as long as its face is large.
fn summed_normals(mesh: &ufbx::Mesh, groups: &[usize], count: usize, positions: &[DVec3]) -> Vec<DVec3> {
    let mut sums = vec![DVec3::ZERO; count];
    for face in mesh.faces.iter().filter(|face| face.num_indices > 2) {
        let corners = face.index_begin as usize..(face.index_begin + face.num_indices) as usize;
        let at =
            |corner: usize| positions.get(mesh.vertex_indices[corner] as usize).copied().unwrap_or_default();
        let origin = at(corners.start);
        let fan = corners.clone().skip(2).map(|corner| (at(corner - 1) - origin).cross(at(corner) - origin));
        let normal: DVec3 = fan.sum();
        corners.for_each(|corner| sums[groups[corner]] += normal);
    }
    sums
}

impl Deltas {
    /// `baked` is the geometric transform that ufbx has applied to the mesh, but not to its shapes.
    pub fn of(mesh: &ufbx::Mesh, targets: &[Target<'_>], baked: DMat3) -> Self {
        let mut deltas = Self::default();
        if targets.is_empty() {
            return deltas;
        }
        let (mut known, mut members) = (FxHashMap::default(), Vec::new());
        for (corner, vertex) in mesh.vertex_indices.iter().enumerate() {
            let normal = mesh.vertex_normal.indices.get(corner);
            let normal = normal.and_then(|index| mesh.vertex_normal.values.get(*index as usize));
            let normal = normal.map_or(DVec3::ZERO, |normal| vector(*normal));
            deltas.groups.push(*known.entry((*vertex, to_f32(normal).map(f32::to_bits))).or_insert_with(
                || {
                    members.push((*vertex as usize, normal.normalize_or_zero()));
                    members.len() - 1
                },
            ));
        }
        let rest: Vec<_> = mesh.vertices.iter().map(|position| vector(*position)).collect();
        let before = summed_normals(mesh, &deltas.groups, members.len(), &rest);
        for shape in targets.iter().map(Target::shape) {
            let offsets =
                sparse(shape, &shape.position_offsets).map(|(vertex, offset)| (vertex, baked * offset));
            let offsets = dense(rest.len(), offsets);
            let stored = dense(rest.len(), sparse(shape, &shape.normal_offsets));
            // Most exporters write zeros, and leave it to the reader to see how the surface turns.
            let normals = if baked == DMat3::IDENTITY && stored.iter().any(|offset| *offset != DVec3::ZERO) {
                members
                    .iter()
                    .map(|(vertex, _)| to_f32(stored.get(*vertex).copied().unwrap_or_default()))
                    .collect()
            } else {
                let moved: Vec<_> =
                    rest.iter().zip(&offsets).map(|(position, offset)| position + offset).collect();
                let after = summed_normals(mesh, &deltas.groups, members.len(), &moved);
                let turn = |group: usize| {
                    let (from, to) = (before[group].try_normalize()?, after[group].try_normalize()?);
                    let normal = members[group].1;
                    Some((DQuat::from_rotation_arc(from, to) * normal - normal).map(rounded))
                };
                (0..members.len()).map(|group| to_f32(turn(group).unwrap_or_default())).collect()
            };
            deltas.positions.push(offsets);
            deltas.normals.push(normals);
        }
        deltas
    }

    /// For each target, how far it moves these vertices.
    pub fn positions(&self, vertices: &[usize]) -> Vec<Vec<[f32; 3]>> {
        let pick = |all: &Vec<DVec3>| {
            let offsets = vertices.iter().map(|vertex| all.get(*vertex).copied().unwrap_or_default());
            offsets.map(|offset| to_f32(offset.map(rounded))).collect()
        };
        self.positions.iter().map(pick).collect()
    }

    /// For each target, how it changes the normals of these corners.
    pub fn normals(&self, corners: &[usize]) -> Vec<Vec<[f32; 3]>> {
        let pick = |all: &Vec<[f32; 3]>| corners.iter().map(|corner| all[self.groups[*corner]]).collect();
        self.normals.iter().map(pick).collect()
    }
}
