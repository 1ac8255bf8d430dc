//! An FBX's meshes, with their skins and morph targets.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{matrix, vector};
use crate::model::builder::{Builder, Geometry, TRIANGLES};
use crate::model::gltf::links::List;
use crate::model::text::{add_member, json, push_member};

/// The meshes made so far. In FBX each node of one mesh may give it other materials.
#[derive(Default)]
pub(super) struct Meshes {
    made: BTreeMap<(u32, Vec<u32>), Option<usize>>,
    /// The nodes that have morph targets.
    pub morphed: Vec<usize>,
}

fn narrow(it: ufbx::Vec3) -> [f32; 3] {
    vector(it).map(|it| it as f32)
}

/// A mesh's morph targets, each with its full shape.
pub(super) fn targets(mesh: &ufbx::Mesh) -> Vec<(&ufbx::BlendChannel, &ufbx::BlendShape)> {
    let channels = mesh.blend_deformers.iter().flat_map(|deformer| deformer.channels.iter());
    channels.filter_map(|channel| Some((&**channel, channel.target_shape.as_deref()?))).collect()
}

/// The skin of a mesh, if glTF can hold it: its bones must differ from each other, and fit 16 bits.
fn skin_of(mesh: &ufbx::Mesh) -> Option<&ufbx::SkinDeformer> {
    let skin = &**mesh.skin_deformers.first()?;
    let bones = skin.clusters.iter().filter_map(|it| Some(it.bone_node.as_ref()?.element.typed_id));
    let count = std::collections::BTreeSet::from_iter(bones).len();
    (count == skin.clusters.len() && (1..0xffff).contains(&count)).then_some(skin)
}

/// A vertex's four greatest weights. One that has none follows the joint after the bones, which is the mesh's own node.
fn influences(skin: &ufbx::SkinDeformer, vertex: usize) -> ([u16; 4], [f32; 4]) {
    let span =
        skin.vertices.get(vertex).map_or((0, 0), |it| (it.weight_begin as usize, it.num_weights as usize));
    let (mut joints, mut weights, mut count) = ([0; 4], [0.0f32; 4], 0);
    for weight in skin.weights.iter().skip(span.0).take(span.1).filter(|it| (1e-6..1e6).contains(&it.weight))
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
        (joints, weights.map(|it| it / sum))
    }
}

fn geometry(mesh: &ufbx::Mesh, faces: &[u32]) -> Geometry {
    let (skin, targets) = (skin_of(mesh), targets(mesh));
    let mut geometry = Geometry { targets: vec![Vec::new(); targets.len()], ..Geometry::default() };
    let (mut known, mut corners) = (FxHashMap::default(), vec![0; mesh.max_face_triangles * 3]);
    for face in faces.iter().filter_map(|at| mesh.faces.get(*at as usize)).filter(|it| it.num_indices > 2) {
        let count = mesh.triangulate_face(&mut corners, *face) as usize;
        for corner in corners[..count * 3].iter().map(|it| *it as usize) {
            let vertex = mesh.vertex_indices[corner] as usize;
            // An index of -1 stands for a value that the file leaves out.
            let at = |indices: &[u32]| indices.get(corner).map(|it| *it as usize);
            let (normals, uvs, colours) = (&mesh.vertex_normal, &mesh.vertex_uv, &mesh.vertex_color);
            let normal =
                at(&normals.indices).and_then(|at| normals.values.get(at)).map_or([0.0; 3], |it| narrow(*it));
            let uv = at(&uvs.indices)
                .and_then(|at| uvs.values.get(at))
                .map_or([0.0; 2], |it| [it.x as f32, 1.0 - it.y as f32]);
            let colour = at(&colours.indices).and_then(|at| colours.values.get(at));
            let colour = colour.map_or([1.0; 4], |it| [it.x, it.y, it.z, it.w].map(|it| it as f32));
            let key = (vertex, normal.map(f32::to_bits), uv.map(f32::to_bits), colour.map(f32::to_bits));
            let index = *known.entry(key).or_insert_with(|| {
                geometry.positions.push(mesh.vertices.get(vertex).map_or([0.0; 3], |it| narrow(*it)));
                geometry.normals.extend(normals.exists.then_some(normal));
                geometry.coordinates.extend(uvs.exists.then_some(uv));
                geometry.colours.extend(colours.exists.then_some(colour));
                if let Some((joints, weights)) = skin.map(|skin| influences(skin, vertex)) {
                    geometry.joints.push(joints);
                    geometry.weights.push(weights);
                }
                for (moves, (_, shape)) in geometry.targets.iter_mut().zip(&targets) {
                    moves.push(narrow(ufbx::get_blend_shape_vertex_offset(shape, vertex)));
                }
                geometry.positions.len() as u32 - 1
            });
            geometry.indices.push(index);
        }
    }
    geometry
}

fn make(mesh: &ufbx::Mesh, materials: &[u32], name: &str, builder: &mut Builder) -> Option<usize> {
    let mut primitives = Vec::new();
    for part in &mesh.material_parts {
        let geometry = geometry(mesh, &part.face_indices);
        let surface = materials.get(part.index as usize).map(|it| *it as usize);
        primitives
            .extend((!geometry.indices.is_empty()).then(|| builder.primitive(geometry, TRIANGLES, surface)));
    }
    let mut text = (!primitives.is_empty()).then(|| Builder::mesh(name, &primitives))?;
    let finite = |it: f64| if (it as f32).is_finite() { it } else { 0.0 };
    let (names, weights): (Vec<_>, Vec<_>) =
        targets(mesh).iter().map(|(it, _)| (&*it.element.name, finite(it.weight))).unzip();
    if !names.is_empty() {
        add_member(&mut text, "weights", &json(&weights));
        add_member(&mut text, "extras", &format!(r#"{{"targetNames":{}}}"#, json(&names)));
    }
    Some(builder.push(List::Meshes, text))
}

impl Meshes {
    /// Adds a node's mesh and skin to the object that `out` ends inside.
    pub fn attach(&mut self, node: &ufbx::Node, builder: &mut Builder, out: &mut String) {
        let Some(mesh) = node.mesh.as_deref() else { return };
        let materials = node.materials.iter().map(|it| it.element.typed_id).collect();
        let made = self.made.entry((mesh.element.typed_id, materials));
        let Some(index) = *made.or_insert_with_key(|key| make(mesh, &key.1, &node.element.name, builder))
        else {
            return;
        };
        push_member(out, "mesh", &index.to_string());
        self.morphed.extend((!targets(mesh).is_empty()).then_some(node.element.typed_id as usize));

        let Some(skin) = skin_of(mesh) else {
            let message =
                format!("the skin of `{}` has no bones or repeats one, and is left out", node.element.name);
            let lost = crate::model::not_carried(message, "Bind the mesh again.");
            return builder.problems.extend((!mesh.skin_deformers.is_empty()).then_some(lost));
        };
        let bones = skin
            .clusters
            .iter()
            .filter_map(|it| Some((it.bone_node.as_ref()?.element.typed_id, matrix(&it.geometry_to_bone))));
        let mut joints: Vec<_> = bones.collect();
        if (0..mesh.num_vertices).any(|at| usize::from(influences(skin, at).0[0]) == skin.clusters.len()) {
            // A node can be a joint only once, so where the mesh's own is a bone, the root stands in for it.
            let is_bone = joints.iter().any(|it| it.0 == node.element.typed_id);
            joints.push(if is_bone {
                (0, matrix(&node.geometry_to_world))
            } else {
                (node.element.typed_id, glam::DMat4::IDENTITY)
            });
        }
        let numbers: Vec<_> = joints.iter().flat_map(|it| it.1.to_cols_array().map(|it| it as f32)).collect();
        let (matrices, joints) =
            (builder.floats(&numbers, 16, None), json(&Vec::from_iter(joints.iter().map(|it| it.0))));
        let skin =
            builder.push(List::Skins, format!(r#"{{"joints":{joints},"inverseBindMatrices":{matrices}}}"#));
        push_member(out, "skin", &skin.to_string());
    }
}
