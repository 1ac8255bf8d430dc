//! An FBX's skins.

use std::collections::BTreeSet;

use glam::DMat4;

use super::load::index_of;
use super::numbers::matrix;
use crate::gltf::accessor::{self, Format};
use crate::gltf::{Document, JsonBuf, List, object};

/// Two sets of attributes, which is as many as engines read.
pub(super) const MAX_INFLUENCES: usize = 8;

/// A vertex's joints and their weights, the greatest first.
pub(super) type Influences = ([u16; MAX_INFLUENCES], [f32; MAX_INFLUENCES]);

/// The skin of a mesh, if glTF can hold it: its bones must differ from each other, and fit 16 bits.
pub(super) fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    let skin = &**mesh.skin_deformers.first()?;
    let bones = skin.clusters.iter().filter_map(|cluster| cluster.bone_node.as_deref().map(index_of));
    let count = BTreeSet::from_iter(bones).len();
    (count == skin.clusters.len() && (1..0xffff).contains(&count)).then_some(skin)
}

/// A vertex that has no weight follows the joint after the bones, which is the mesh's own node.
pub(super) fn influences(skin: &ufbx::SkinDeformer, vertex: usize) -> Influences {
    let (start, length) = skin.vertices.get(vertex).map_or((0, 0), |own| (own.weight_begin, own.num_weights));
    let entries = skin.weights.iter().skip(start as usize).take(length as usize);
    let (mut joints, mut weights, mut count) = ([0; MAX_INFLUENCES], [0.0f32; MAX_INFLUENCES], 0);
    for entry in entries.filter(|entry| (1e-6..1e6).contains(&entry.weight)) {
        let joint = entry.cluster_index as u16;
        if count < MAX_INFLUENCES && !joints[..count].contains(&joint) {
            (joints[count], weights[count], count) = (joint, entry.weight as f32, count + 1);
        }
    }
    if count == 0 {
        (joints[0], weights[0]) = (skin.clusters.len() as u16, 1.0);
    }
    let sum: f32 = weights.iter().sum();
    (joints, weights.map(|weight| weight / sum))
}

/// Adds the skin of the `mesh` of `node`, and returns its index.
pub(super) fn add(node: &ufbx::Node, mesh: &ufbx::Mesh, gltf: &mut Document) -> Option<usize> {
    let skin = skin_of(mesh)?;
    let bones = skin.clusters.iter().filter_map(|cluster| {
        Some((index_of(cluster.bone_node.as_ref()?), matrix(&cluster.geometry_to_bone)))
    });
    let mut joints: Vec<_> = bones.collect();
    if (0..mesh.num_vertices).any(|vertex| usize::from(influences(skin, vertex).0[0]) == skin.clusters.len())
    {
        // A node can be a joint only once, so where the mesh's own is a bone, the root stands in for it.
        let is_bone = joints.iter().any(|(joint, _)| *joint == index_of(node));
        joints.push(if is_bone {
            (0, matrix(&node.geometry_to_world))
        } else {
            (index_of(node), DMat4::IDENTITY)
        });
    }
    let numbers: Vec<_> = joints.iter().flat_map(|(_, matrix)| matrix.to_cols_array()).collect();
    let json = object! {
        "joints": joints.iter().map(|(joint, _)| *joint).collect::<JsonBuf>(),
        "inverseBindMatrices": accessor::write(gltf, &numbers, Format::floats(16), None),
    };
    Some(gltf.push(List::Skins, json))
}
