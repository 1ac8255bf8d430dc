//! An FBX's meshes, with their skins and morph targets.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::load::{matrix, vector};
use crate::gltf::accessor::{self, Format};
use crate::gltf::{JsonBuf, List, object};
use crate::model::builder::{Geometry, ModelBuilder, Topology};
use crate::model::loaded::not_carried;

/// The meshes made so far. In FBX each node of one mesh may give it other materials.
#[derive(Default)]
pub(super) struct Meshes {
    made: BTreeMap<(u32, Vec<u32>), Option<usize>>,
    /// The nodes that have morph targets.
    pub morphed: Vec<usize>,
}

fn to_f32(value: ufbx::Vec3) -> [f32; 3] {
    vector(value).map(|number| number as f32)
}

/// A mesh's morph targets, each with its full shape.
pub(super) fn targets(mesh: &ufbx::Mesh) -> Vec<(&ufbx::BlendChannel, &ufbx::BlendShape)> {
    let channels = mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter());
    channels.filter_map(|channel| Some((&**channel, channel.target_shape.as_deref()?))).collect()
}

/// The skin of a mesh, if glTF can hold it: its bones must differ from each other, and fit 16 bits.
fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    let skin = &**mesh.skin_deformers.first()?;
    let bones = skin.clusters.iter().filter_map(|cluster| Some(cluster.bone_node.as_ref()?.element.typed_id));
    let count = std::collections::BTreeSet::from_iter(bones).len();
    (count == skin.clusters.len() && (1..0xffff).contains(&count)).then_some(skin)
}

/// A vertex's four greatest weights. One that has none follows the joint after the bones, which is the mesh's own node.
fn influences(skin: &ufbx::SkinDeformer, vertex: usize) -> ([u16; 4], [f32; 4]) {
    let span = skin
        .vertices
        .get(vertex)
        .map_or((0, 0), |vertex| (vertex.weight_begin as usize, vertex.num_weights as usize));
    let (mut joints, mut weights, mut count) = ([0; 4], [0.0f32; 4], 0);
    for weight in
        skin.weights.iter().skip(span.0).take(span.1).filter(|entry| (1e-6..1e6).contains(&entry.weight))
    {
        let joint = weight.cluster_index as u16;
        if count < 4 && !joints[..count].contains(&joint) {
            (joints[count], weights[count], count) = (joint, weight.weight as f32, count + 1);
        }
    }
    let sum: f32 = weights.iter().sum();
    if count == 0 {
        ([skin.clusters.len() as u16, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])
    } else {
        (joints, weights.map(|weight| weight / sum))
    }
}

fn geometry(mesh: &ufbx::Mesh, faces: &[u32]) -> Geometry {
    let (skin, targets) = (skin_of(mesh), targets(mesh));
    let mut geometry = Geometry { targets: vec![Vec::new(); targets.len()], ..Geometry::default() };
    let (mut known, mut corners) = (FxHashMap::default(), vec![0; mesh.max_face_triangles * 3]);
    for face in faces.iter().filter_map(|at| mesh.faces.get(*at as usize)).filter(|face| face.num_indices > 2)
    {
        let count = mesh.triangulate_face(&mut corners, *face) as usize;
        for corner in corners[..count * 3].iter().map(|corner| *corner as usize) {
            let vertex = mesh.vertex_indices[corner] as usize;
            // An index of -1 stands for a value that the file leaves out.
            let at = |indices: &[u32]| indices.get(corner).map(|index| *index as usize);
            let (normals, uvs, colors) = (&mesh.vertex_normal, &mesh.vertex_uv, &mesh.vertex_color);
            let normal = at(&normals.indices)
                .and_then(|at| normals.values.get(at))
                .map_or([0.0; 3], |normal| to_f32(*normal));
            let uv = at(&uvs.indices)
                .and_then(|at| uvs.values.get(at))
                .map_or([0.0; 2], |uv| [uv.x as f32, 1.0 - uv.y as f32]);
            let color = at(&colors.indices).and_then(|at| colors.values.get(at));
            let color =
                color.map_or([1.0; 4], |rgba| [rgba.x, rgba.y, rgba.z, rgba.w].map(|channel| channel as f32));
            let key = (vertex, normal.map(f32::to_bits), uv.map(f32::to_bits), color.map(f32::to_bits));
            let index = *known.entry(key).or_insert_with(|| {
                geometry
                    .positions
                    .push(mesh.vertices.get(vertex).map_or([0.0; 3], |position| to_f32(*position)));
                if normals.exists {
                    geometry.normals.push(normal);
                }
                if uvs.exists {
                    geometry.uvs.push(uv);
                }
                if colors.exists {
                    geometry.colors.push(color);
                }
                if let Some((joints, weights)) = skin.map(|skin| influences(skin, vertex)) {
                    geometry.joints.push(joints);
                    geometry.weights.push(weights);
                }
                for (deltas, (_, shape)) in geometry.targets.iter_mut().zip(&targets) {
                    deltas.push(to_f32(ufbx::get_blend_shape_vertex_offset(shape, vertex)));
                }
                geometry.positions.len() as u32 - 1
            });
            geometry.indices.push(index);
        }
    }
    geometry
}

fn add_mesh(mesh: &ufbx::Mesh, materials: &[u32], name: &str, builder: &mut ModelBuilder) -> Option<usize> {
    let mut primitives = Vec::new();
    for part in &mesh.material_parts {
        let geometry = geometry(mesh, &part.face_indices);
        let material = materials.get(part.index as usize).map(|id| *id as usize);
        if !geometry.indices.is_empty() {
            primitives.push(builder.primitive(geometry, Topology::Triangles, material));
        }
    }
    if primitives.is_empty() {
        return None;
    }
    let mut json = object! { "name": name, "primitives": primitives };
    let finite = |weight: f64| if (weight as f32).is_finite() { weight } else { 0.0 };
    let (names, weights): (Vec<_>, Vec<_>) =
        targets(mesh).iter().map(|(channel, _)| (&*channel.element.name, finite(channel.weight))).unzip();
    if !names.is_empty() {
        json.set("weights", weights);
        json.set("extras", object! { "targetNames": names });
    }
    Some(builder.gltf.push(List::Meshes, json))
}

impl Meshes {
    /// Adds a node's mesh and skin to the model, and points `json` to them.
    pub fn attach(&mut self, node: &ufbx::Node, builder: &mut ModelBuilder, json: &mut JsonBuf) {
        let Some(mesh) = node.mesh.as_deref() else { return };
        let materials = node.materials.iter().map(|material| material.element.typed_id).collect();
        let made = self.made.entry((mesh.element.typed_id, materials));
        let Some(index) = *made.or_insert_with_key(|key| add_mesh(mesh, &key.1, &node.element.name, builder))
        else {
            return;
        };
        json.set("mesh", index);
        if !targets(mesh).is_empty() {
            self.morphed.push(node.element.typed_id as usize);
        }

        let Some(skin) = skin_of(mesh) else {
            if !mesh.skin_deformers.is_empty() {
                let name = &node.element.name;
                let message = format!("the skin of `{name}` has no bones or repeats one, and is left out");
                builder.problems.push(not_carried(message, "Bind the mesh again."));
            }
            return;
        };
        let bones = skin.clusters.iter().filter_map(|cluster| {
            Some((cluster.bone_node.as_ref()?.element.typed_id, matrix(&cluster.geometry_to_bone)))
        });
        let mut joints: Vec<_> = bones.collect();
        if (0..mesh.num_vertices).any(|at| usize::from(influences(skin, at).0[0]) == skin.clusters.len()) {
            // A node can be a joint only once, so where the mesh's own is a bone, the root stands in for it.
            let is_bone = joints.iter().any(|(joint, _)| *joint == node.element.typed_id);
            joints.push(if is_bone {
                (0, matrix(&node.geometry_to_world))
            } else {
                (node.element.typed_id, glam::DMat4::IDENTITY)
            });
        }
        let numbers: Vec<_> = joints.iter().flat_map(|(_, matrix)| matrix.to_cols_array()).collect();
        let skin = object! {
            "joints": joints.iter().map(|(id, _)| *id as usize).collect::<JsonBuf>(),
            "inverseBindMatrices": accessor::write(&mut builder.gltf, &numbers, Format::floats(16), None),
        };
        json.set("skin", builder.gltf.push(List::Skins, skin));
    }
}
