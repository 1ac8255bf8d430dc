//! The vertices of one primitive.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::morphs::Deltas;
use super::numbers::{rounded, to_f32, vector};
use super::skins::{influences, skin_of};
use crate::model::builder::{Geometry, Topology};
use crate::model::color::srgb_to_linear;

/// A corner's value of an attribute. An index of -1 stands for one that the file leaves out.
fn value_at<Value: Copy>(values: &[Value], indices: &[u32], corner: usize) -> Option<Value> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn direction(attribute: &ufbx::VertexVec3, corner: usize) -> DVec3 {
    value_at(&attribute.values, &attribute.indices, corner).map_or(DVec3::ZERO, vector)
}

fn uv(set: &ufbx::UvSet, corner: usize) -> [f32; 2] {
    let uv = value_at(&set.vertex_uv.values, &set.vertex_uv.indices, corner);
    uv.map_or([0.0; 2], |uv| [rounded(uv.x) as f32, 1.0 - rounded(uv.y) as f32])
}

/// In sRGB, as it was painted.
fn color(set: &ufbx::ColorSet, corner: usize) -> [f64; 4] {
    let color = value_at(&set.vertex_color.values, &set.vertex_color.indices, corner);
    color.map_or([1.0; 4], |color| [color.x, color.y, color.z, color.w].map(rounded))
}

fn tangent(mesh: &ufbx::Mesh, corner: usize) -> Option<[f32; 4]> {
    let tangent = direction(&mesh.vertex_tangent, corner).try_normalize()?;
    let side =
        direction(&mesh.vertex_normal, corner).cross(tangent).dot(direction(&mesh.vertex_bitangent, corner));
    let [x, y, z] = to_f32(tangent);
    (side != 0.0).then_some([x, y, z, side.signum() as f32])
}

/// The corners of the triangles, lines or points among `faces`.
pub(super) fn corners(mesh: &ufbx::Mesh, faces: &[u32], topology: Topology) -> Vec<usize> {
    let (mut corners, mut triangles) = (Vec::new(), vec![0; mesh.max_face_triangles * 3]);
    for face in faces.iter().filter_map(|index| mesh.faces.get(*index as usize)) {
        match (topology, face.num_indices) {
            (Topology::Triangles, 3..) => {
                let count = mesh.triangulate_face(&mut triangles, *face) as usize;
                corners.extend(triangles[..count * 3].iter().map(|corner| *corner as usize));
            }
            (Topology::Lines, 2) | (Topology::Points, 1) => {
                corners.extend((0..face.num_indices).map(|offset| (face.index_begin + offset) as usize));
            }
            _ => {}
        }
    }
    corners
}

/// Returns the first of a kind of attribute's sets, and the others.
fn split_first<Element>(mut sets: impl Iterator<Item = Vec<Element>>) -> (Vec<Element>, Vec<Vec<Element>>) {
    (sets.next().unwrap_or_default(), sets.collect())
}

/// Which attributes a primitive has a use for.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub normals: bool,
    /// A normal map was baked for the tangents that its program made, which a loader can't make again.
    pub tangents: bool,
}

/// Returns the geometry of `corners`, of which those that are alike share a vertex.
pub(super) fn geometry(mesh: &ufbx::Mesh, corners: &[usize], deltas: &Deltas, needs: Needs) -> Geometry {
    let has_normals = needs.normals && mesh.vertex_normal.exists;
    let has_tangents =
        needs.tangents && has_normals && corners.iter().all(|corner| tangent(mesh, *corner).is_some());
    let normal = |corner: usize| has_normals.then(|| to_f32(direction(&mesh.vertex_normal, corner)));
    let tangent = |corner: usize| has_tangents.then(|| tangent(mesh, corner)).flatten();

    let (mut geometry, mut kept) = (Geometry::default(), Vec::new());
    let (mut known, mut key) = (FxHashMap::<Box<[u32]>, u32>::default(), Vec::new());
    for &corner in corners {
        key.clear();
        key.push(mesh.vertex_indices[corner]);
        key.extend(
            normal(corner)
                .into_iter()
                .flatten()
                .chain(tangent(corner).into_iter().flatten())
                .map(f32::to_bits),
        );
        key.extend(mesh.uv_sets.iter().flat_map(|set| uv(set, corner)).map(f32::to_bits));
        key.extend(
            mesh.color_sets.iter().flat_map(|set| color(set, corner)).map(|value| (value as f32).to_bits()),
        );
        geometry.indices.push(known.get(&key[..]).copied().unwrap_or_else(|| {
            known.insert(key[..].into(), kept.len() as u32);
            kept.push(corner);
            kept.len() as u32 - 1
        }));
    }

    let vertices: Vec<_> = kept.iter().map(|corner| mesh.vertex_indices[*corner] as usize).collect();
    let position =
        |vertex: &usize| mesh.vertices.get(*vertex).map_or([0.0; 3], |position| to_f32(vector(*position)));
    geometry.positions = vertices.iter().map(position).collect();
    geometry.normals = kept.iter().filter_map(|corner| normal(*corner)).collect();
    geometry.tangents = kept.iter().filter_map(|corner| tangent(*corner)).collect();
    let uvs = mesh.uv_sets.iter().map(|set| kept.iter().map(|corner| uv(set, *corner)).collect());
    (geometry.uvs, geometry.more_uvs) = split_first(uvs);
    let linear = |[red, green, blue, alpha]: [f64; 4]| {
        [srgb_to_linear(red), srgb_to_linear(green), srgb_to_linear(blue), alpha]
            .map(|channel| channel as f32)
    };
    let colors =
        mesh.color_sets.iter().map(|set| kept.iter().map(|corner| linear(color(set, *corner))).collect());
    (geometry.colors, geometry.more_colors) = split_first(colors);
    if let Some(skin) = skin_of(mesh) {
        let all: Vec<_> = vertices.iter().map(|vertex| influences(skin, *vertex)).collect();
        let sets = if all.iter().any(|(_, weights)| weights[4] > 0.0) { 0..2 } else { 0..1 };
        let joints =
            sets.clone().map(|set| all.iter().map(|(joints, _)| joints.as_chunks().0[set]).collect());
        (geometry.joints, geometry.more_joints) = split_first(joints);
        let weights = sets.map(|set| all.iter().map(|(_, weights)| weights.as_chunks().0[set]).collect());
        (geometry.weights, geometry.more_weights) = split_first(weights);
    }
    (geometry.targets, geometry.target_normals) = (deltas.positions(&vertices), deltas.normals(&kept));
    geometry
}
