//! Writing OBJ: what a glTF shows at rest, in world space.

mod faces;
mod library;
mod vertices;

use std::collections::BTreeSet;
use std::fmt::Write;

use glam::DMat4;

use super::format::{sidecar, stem};
use super::losses::Losses;
use super::{OutputFile, Pose};
use crate::json::Value;
use crate::limits::{Limit, Limits};
use crate::model::Model;
use crate::model::gltf::accessor::Numbers;
use crate::model::gltf::{Checked, Fields, as_index, each_extension};
use crate::model::pose::{matrix_of, unit};
use crate::problem::Problem;
use faces::Faces;
use library::Library;
use vertices::Vertices;

const USE_GLTF: &str = "Convert to glb or gltf to keep this.";
/// Extensions that are applied to the geometry, or reported by what they add.
const UNDERSTOOD: [&str; 7] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
];

/// A name as one word that no reader takes for a comment, a continued line or a new statement.
fn word(name: &str) -> String {
    let is_safe = |it: char| !it.is_whitespace() && !it.is_control() && !matches!(it, '#' | '\\' | '"');
    name.chars().map(|it| if is_safe(it) { it } else { '_' }).collect()
}

fn name_of(item: Value<'_>) -> String {
    item.text("name").unwrap_or_default().into()
}

fn instancing(node: Value<'_>) -> Option<Value<'_>> {
    node.extension("EXT_mesh_gpu_instancing")?.get("attributes")
}

/// Where each copy of a node's mesh is, relative to the node.
fn instances(model: &Model, node: Value<'_>) -> Option<Vec<DMat4>> {
    let Some(attributes) = instancing(node) else { return Some(vec![DMat4::IDENTITY]) };
    let read = |name| attributes.index(name).map_or(Some(None), |at| Numbers::read(model, at).map(Some));
    let all = [read("TRANSLATION")?, read("ROTATION")?, read("SCALE")?];
    let pose = |at| Pose {
        translation: all[0].as_ref().map_or([0.0; 3], |it| it.get(at)),
        rotation: unit(all[1].as_ref().map_or([0.0; 4], |it| it.get(at))),
        scale: all[2].as_ref().map_or([1.0; 3], |it| it.get(at)),
    };
    Some(
        (0..all.iter().flatten().map(Numbers::len).min().unwrap_or(1))
            .map(|at| pose(at).to_matrix())
            .collect(),
    )
}

/// About how many bytes a node adds, from counts alone.
fn size_of(model: &Model, node: Value<'_>) -> u64 {
    let count =
        |at: Option<usize>| at.and_then(|at| model.item("accessors", at)?.index("count")).unwrap_or(0) as u64;
    let copies =
        instancing(node).into_iter().flat_map(Value::members).map(|(_, at)| count(as_index(at))).max();
    let primitives = node
        .index("mesh")
        .and_then(|at| model.item("meshes", at))
        .into_iter()
        .flat_map(|it| it.list("primitives"));
    let of = |it: Value<'_>| {
        count(it.get("attributes").and_then(|it| it.index("POSITION"))) * 80 + count(it.index("indices")) * 16
    };
    primitives.map(of).fold(128, u64::saturating_add).saturating_mul(copies.unwrap_or(1))
}

pub(super) fn write(
    model: &Model,
    name: &str,
    limits: &Limits,
    problems: &mut Vec<Problem>,
) -> Result<Vec<OutputFile>, Problem> {
    let forest = Checked::whole(model, limits)?.forest;
    let (nodes, mut losses) = (model.all("nodes"), Losses::default());
    let mut world = vec![DMat4::IDENTITY; nodes.len()];
    for at in forest.below(&forest.tops(), |_| true) {
        world[at] = forest.parents[at].map_or(DMat4::IDENTITY, |parent| world[parent]) * matrix_of(nodes[at]);
    }
    let is_shown = |at: usize| {
        nodes[at].extension("KHR_node_visibility").and_then(|it| it.get("visible")?.as_bool()) != Some(false)
    };
    let (shown, hidden): (Vec<_>, Vec<_>) =
        forest.below(&forest.roots, is_shown).into_iter().partition(|at| is_shown(*at));
    let size = shown.iter().map(|at| size_of(model, nodes[*at])).fold(0, u64::saturating_add);
    limits.allow(Limit::DecodedBytes, size, "bytes of OBJ")?;

    let mut library = Library::new(model, limits, word(stem(name)));
    let library_name = sidecar(name, &word(stem(name)), ".mtl");
    let mut faces = Faces::new(format!("# Written by Scenekeep: metres, Y up.\nmtllib {library_name}\n"));
    for at in shown {
        let (node, name) = (nodes[at], name_of(nodes[at]));
        let mut lose = |happens: bool, what| happens.then(|| losses.add(what, USE_GLTF, &name));
        lose(
            !forest.children[at].is_empty(),
            "OBJ has no tree, so children are no longer tied to their parents",
        );
        lose(node.get("camera").is_some(), "OBJ has no cameras");
        lose(node.extension("KHR_lights_punctual").is_some(), "OBJ has no lights");
        lose(node.get("skin").is_some(), "OBJ has no skins, so these meshes are fixed in their pose");
        let Some(mesh) = node.index("mesh").and_then(|at| model.item("meshes", at)) else { continue };
        let above = forest.parents[at].map(|parent| name_of(nodes[parent]));
        let names: Vec<_> = above.into_iter().chain([name]).filter(|it| !it.is_empty()).collect();
        let name = if names.is_empty() { format!("node{at}") } else { names.join(".") };
        _ = writeln!(faces.text, "o {}", word(&name));
        let copies = instances(model, node);
        for primitive in mesh.list("primitives") {
            let material = primitive.index("material").and_then(|at| model.item("materials", at));
            let read = Vertices::read(
                model,
                [node, mesh, primitive],
                material.and_then(library::colour_texture),
                &world,
            );
            let Some((vertices, copies)) = read.zip(copies.as_ref()) else {
                let what = "meshes are left out that are compressed or have no data";
                losses.add(
                    what,
                    "Export the model without Draco or meshopt, or convert to glb or gltf.",
                    &name,
                );
                continue;
            };
            vertices::note_losses(primitive, &name, &mut losses);
            _ = writeln!(faces.text, "usemtl {}", library.name(primitive.index("material"), &mut losses));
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
    hidden.iter().for_each(|at| {
        losses.add("OBJ can't hide things, so these are left out", USE_GLTF, &name_of(nodes[*at]))
    });
    model
        .root()
        .list("animations")
        .for_each(|it| losses.add("OBJ has no animations", USE_GLTF, &name_of(it)));
    let mut extensions = BTreeSet::new();
    each_extension(model.root(), &mut |name, _| {
        extensions.extend((!UNDERSTOOD.contains(&name)).then(|| name.to_owned()))
    });
    extensions
        .iter()
        .for_each(|name| losses.add(&format!("OBJ has no place for the extension `{name}`"), USE_GLTF, ""));
    problems.extend(losses.into_problems(&model.path));
    Ok([OutputFile::new(name, faces.text)].into_iter().chain(library.into_files(&library_name)).collect())
}
