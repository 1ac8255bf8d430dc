//! An OBJ's objects and groups as meshes and nodes.
//!
//! Worlds name these by index, so the numbering is fixed: each `o` or `g` that is followed by faces is the next mesh,
//! in the file's own coordinates, and the next node. Any other mesh or node comes after all of those.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::vertices::{Corner, Vertices};
use crate::gltf::{JsonBuf, List, object};
use crate::model::builder::{ModelBuilder, Topology};

/// The faces between one `o` or `g` and the next.
#[derive(Default)]
pub(super) struct Group {
    /// The line and the name of the `o` that it is under.
    pub object: Option<(u32, String)>,
    pub name: Option<String>,
    /// The corners of each material and topology.
    pub parts: BTreeMap<(Option<usize>, Topology), Vec<Corner>>,
}

impl Group {
    fn object_name(&self) -> Option<&str> {
        self.object.as_ref().map(|(_, name)| &**name)
    }

    /// Returns its middle, if it is so far out that 32 bits would visibly move its vertices.
    fn far_origin(&self, vertices: &Vertices) -> Option<DVec3> {
        let (mut least, mut most, mut error) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0f64);
        for position in self.parts.values().flatten().map(|corner| vertices.positions[corner.position]) {
            (least, most) = (least.min(position), most.max(position));
            error = error.max((position - position.as_vec3().as_dvec3()).abs().max_element());
        }
        // Programs that keep a node's place in 32 bits get this one exactly.
        let (middle, size) =
            (((least + most) / 2.0).round().as_vec3().as_dvec3(), (most - least).max_element());
        let is_far = middle.abs().max_element() > (4.0 * size).max(256.0);
        (is_far && error > (size * 1e-4).min(1e-3)).then_some(middle)
    }
}

/// Adds the groups to the model, and returns its root nodes. `stem` is the name of a group that has none.
///
/// The materials in `unpainted` are not multiplied by the colours of vertices.
pub(super) fn build(
    groups: &[Group],
    vertices: &Vertices,
    stem: &str,
    unpainted: &BTreeSet<usize>,
    builder: &mut ModelBuilder,
) -> Vec<usize> {
    let (mut roots, mut parents, mut far_meshes) = (Vec::new(), Vec::new(), Vec::new());
    for siblings in groups.chunk_by(|one, next| one.object.is_some() && one.object == next.object) {
        let mut nodes = Vec::new();
        for group in siblings {
            let origin = group.far_origin(vertices);
            let (mut primitives, mut far_primitives) = (Vec::new(), Vec::new());
            for (&(material, topology), corners) in &group.parts {
                let mut geometry = vertices.geometry(corners, topology, DVec3::ZERO);
                let has_texture =
                    !geometry.uvs.is_empty() && material.is_some_and(|at| unpainted.contains(&at));
                if has_texture && !geometry.colors.is_empty() {
                    let white = vec![[1.0; 4]; geometry.colors.len()];
                    geometry.more_colors.push(std::mem::replace(&mut geometry.colors, white));
                }
                let primitive = builder.primitive(geometry, topology, material);
                if let Some(origin) = origin {
                    let positions = vertices.geometry(corners, topology, origin).positions;
                    far_primitives.push(builder.with_positions(primitive.clone(), &positions));
                }
                primitives.push(primitive);
            }
            let own_name = group.name.as_deref().filter(|name| *name != "default" || group.object.is_none());
            let name = own_name.or(group.object_name()).unwrap_or(stem);
            let mut mesh =
                builder.gltf.push(List::Meshes, object! { "name": name, "primitives": primitives });
            if origin.is_some() {
                mesh = groups.len() + far_meshes.len();
                far_meshes.push(object! { "name": name, "primitives": far_primitives });
            }
            let name = group.object_name().filter(|_| siblings.len() == 1).unwrap_or(name);
            let translation = origin.map(|origin| origin.to_array());
            nodes.push(
                builder
                    .gltf
                    .push(List::Nodes, object! { "name": name, "mesh": mesh, "translation": translation }),
            );
        }
        if let [node] = nodes[..] {
            roots.push(node);
        } else {
            roots.push(groups.len() + parents.len());
            parents.push(object! { "name": siblings[0].object_name(), "children": nodes });
        }
    }
    let mut append =
        |list, items: Vec<JsonBuf>| items.into_iter().for_each(|item| _ = builder.gltf.push(list, item));
    append(List::Meshes, far_meshes);
    append(List::Nodes, parents);
    roots
}
