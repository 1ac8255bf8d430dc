//! Walks the nodes that are shown, and lists what OBJ can't hold.

use std::collections::BTreeSet;
use std::fmt::Write;

use glam::DMat4;

use super::faces::Faces;
use super::material;
use super::mtl::Library;
use super::names::{name_of, word};
use super::vertices::{self, Vertices};
use crate::gltf::accessor::{self, Elements};
use crate::gltf::extensions::each_extension;
use crate::gltf::{JsonRef, List};
use crate::limits::{Limit, Limits};
use crate::model::pose::{matrix_of, unit};
use crate::model::{Model, Pose};
use crate::problem::Problem;
use crate::scene::format::{OutputFile, sidecar, stem};
use crate::scene::losses::{Losses, USE_GLTF};

/// Extensions that are applied to the geometry, or reported by what they add.
const UNDERSTOOD: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

fn instancing(node: JsonRef<'_>) -> Option<JsonRef<'_>> {
    node.extension("EXT_mesh_gpu_instancing")?.get("attributes")
}

/// Where each copy of a node's mesh is, relative to the node.
fn instances(model: &Model, node: JsonRef<'_>) -> Option<Vec<DMat4>> {
    let Some(attributes) = instancing(node) else { return Some(vec![DMat4::IDENTITY]) };
    let read =
        |name| attributes.index(name).map_or(Some(None), |at| accessor::read(&model.gltf, at).map(Some));
    let all = [read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?];
    let pose = |at| Pose {
        translation: all[0].as_ref().map_or([0.0; 3], |elements| elements.get(at)),
        rotation: unit(all[1].as_ref().map_or([0.0; 4], |elements| elements.get(at))),
        scale: all[2].as_ref().map_or([1.0; 3], |elements| elements.get(at)),
    };
    Some(
        (0..all.iter().flatten().map(Elements::count).min().unwrap_or(1))
            .map(|at| pose(at).to_matrix())
            .collect(),
    )
}

/// About how many bytes a node adds, from counts alone.
fn size_of(model: &Model, node: JsonRef<'_>) -> u64 {
    let count = |at: Option<usize>| {
        at.and_then(|at| model.gltf.item(List::Accessors, at)?.index("count")).unwrap_or(0) as u64
    };
    let copies =
        instancing(node).into_iter().flat_map(JsonRef::members).map(|(_, at)| count(at.as_index())).max();
    let primitives = node
        .index("mesh")
        .and_then(|at| model.gltf.item(List::Meshes, at))
        .into_iter()
        .flat_map(|mesh| mesh.list("primitives"));
    let of = |primitive: JsonRef<'_>| {
        count(primitive.get("attributes").and_then(|all| all.index("POSITION"))) * 80
            + count(primitive.index("indices")) * 16
    };
    primitives.map(of).fold(128, u64::saturating_add).saturating_mul(copies.unwrap_or(1))
}

pub(crate) fn write(
    model: &Model,
    name: &str,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<Vec<OutputFile>, Problem> {
    let hierarchy = model.validate(limits)?;
    let (nodes, mut losses) = (Vec::from_iter(model.gltf.items(List::Nodes)), Losses::default());
    let mut world = vec![DMat4::IDENTITY; nodes.len()];
    for at in hierarchy.preorder(&hierarchy.parentless(), |_| true) {
        world[at] =
            hierarchy.parents[at].map_or(DMat4::IDENTITY, |parent| world[parent]) * matrix_of(nodes[at]);
    }
    let is_shown = |at: usize| {
        nodes[at].extension("KHR_node_visibility").and_then(|payload| payload.get("visible")?.as_bool())
            != Some(false)
    };
    let (shown, hidden): (Vec<_>, Vec<_>) =
        hierarchy.preorder(&hierarchy.roots, is_shown).into_iter().partition(|at| is_shown(*at));
    let size = shown.iter().map(|at| size_of(model, nodes[*at])).fold(0, u64::saturating_add);
    limits.allow(Limit::DecodedBytes, size, "bytes of OBJ")?;

    let mut library = Library::new(&model.gltf, limits, word(stem(name)));
    let library_name = sidecar(name, &word(stem(name)), ".mtl");
    let mut faces = Faces::new(format!("# Written by Scenekeep: metres, Y up.\nmtllib {library_name}\n"));
    for at in shown {
        let (node, name) = (nodes[at], name_of(nodes[at]));
        let mut lose = |happens: bool, what| {
            if happens {
                losses.add(what, USE_GLTF, &name);
            }
        };
        lose(
            !hierarchy.children[at].is_empty(),
            "OBJ has no tree, so children are no longer tied to their parents",
        );
        lose(node.get("camera").is_some(), "OBJ has no cameras");
        lose(node.extension("KHR_lights_punctual").is_some(), "OBJ has no lights");
        lose(node.get("skin").is_some(), "OBJ has no skins, so these meshes are fixed in their pose");
        let Some(mesh) = node.index("mesh").and_then(|at| model.gltf.item(List::Meshes, at)) else {
            continue;
        };
        let above = hierarchy.parents[at].map(|parent| name_of(nodes[parent]));
        let names: Vec<_> = above.into_iter().chain([name]).filter(|name| !name.is_empty()).collect();
        let name = if names.is_empty() { format!("node{at}") } else { names.join(".") };
        _ = writeln!(faces.text, "o {}", word(&name));
        let copies = instances(model, node);
        for primitive in mesh.list("primitives") {
            let material = library.entry(primitive.index("material"));
            let read = Vertices::read(model, [node, mesh, primitive], material.coordinates, &world);
            let Some((vertices, copies)) = read.zip(copies.as_ref()) else {
                let what = "meshes are left out whose data can't be read";
                losses.add(what, "Export the model again.", &name);
                continue;
            };
            vertices::note_losses(primitive, &name, &mut losses);
            _ = writeln!(faces.text, "usemtl {}", material.name);
            material.cover(&vertices.uvs);
            for copy in copies {
                let matrix = if vertices.is_in_world { DMat4::IDENTITY } else { world[at] * *copy };
                if !faces.add(&vertices, primitive.index("mode").unwrap_or(4), matrix) {
                    losses.add(
                        "faces are left out that name a vertex which does not exist",
                        "Export the model again.",
                        &name,
                    );
                }
            }
        }
    }
    let sidecars = library.into_files(&library_name, &mut losses);
    hidden.iter().for_each(|at| {
        losses.add("OBJ can't hide things, so these are left out", USE_GLTF, &name_of(nodes[*at]))
    });
    model
        .gltf
        .root()
        .list("animations")
        .for_each(|animation| losses.add("OBJ has no animations", USE_GLTF, &name_of(animation)));
    let mut extensions = BTreeSet::new();
    each_extension(model.gltf.root(), &mut |name, _| {
        if !UNDERSTOOD.contains(&name) && !material::EXTENSIONS.contains(&name) {
            extensions.insert(name.to_owned());
        }
    });
    extensions
        .iter()
        .for_each(|name| losses.add(&format!("OBJ has no place for the extension `{name}`"), USE_GLTF, ""));
    problems.extend(losses.into_problems(&model.path));
    Ok([OutputFile::new(name, faces.text)].into_iter().chain(sidecars).collect())
}
