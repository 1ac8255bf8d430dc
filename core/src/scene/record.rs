//! The record: what a glTF needs beyond itself to become the same world again.
//!
//! It is one JSON string in `extras.scenekeep` of the scene and of each node. Blender hands a string back as it was,
//! but mangles structured extras and drops those of the root.

use std::collections::BTreeMap;

use glam::DMat4;

use super::tracks::{MOST_POSES, first_keys};
use super::{Node, Pose, Scene};
use crate::document::{List, Read, Text, view};
use crate::json::{Json, Type, Value, quote, squeezed};
use crate::model::gltf::Fields;
use crate::model::text::{json, object_with, push_index, push_list, push_quoted};
use crate::path::ProjectPath;
use crate::problem::Problem;

pub(super) const KEY: &str = "scenekeep";
pub(super) const VERSION: u64 = 1;

view! {
    /// The record of a scene.
    pub(super) struct SceneRecord {
        /// The version of the record's format.
        version "version": u64,
        /// Where the document was, from its project's root.
        path "path": Text<'a>,
        /// The document, with no entities.
        document "document": Value<'a>,
        /// A second copy of the record of each entity that has a light or a camera, since an exporter may leave those out.
        spares "spares": List<'a, NodeRecord<'a>>,
    }

    /// The record of a node. One that has no `entity` is a part of a model or of an instance.
    pub(super) struct NodeRecord {
        /// Where the entity was in the list.
        index "index": u64,
        /// The entity.
        entity "entity": Value<'a>,
        /// Whether its `parent` could not be followed, so that it was written as a top node.
        loose "loose": bool,
        /// How many entities its instance has that hold no light or camera, so that a deleted one is noticed.
        holds "holds": u64,
        /// For an entity of an instance, the ids that lead to it.
        inner "inner": Text<'a>,
        /// For such an entity, the `index` of the document's entity that it is in. Early records lack it.
        of "of": u64,
        /// With `of`, the `inner` of its parent. It is absent if the parent is that entity.
        under "under": Text<'a>,
        /// A part's matrix, which is empty for the identity. It is absent in a model that moves by itself.
        at "at": Value<'a>,
        /// For an animated entity of an instance, the matrices that an editor may leave it in.
        keys "keys": Value<'a>,
    }
}

/// The record of a scene or a node, if it has one.
pub(super) fn of(holder: Value<'_>) -> Option<Result<Json, Problem>> {
    Some(Json::parse(holder.get("extras")?.text(KEY)?))
}

/// The `extras` that hold `record`.
pub(super) fn push_extras(out: &mut String, record: &str) {
    push_extras_in(out, record, &mut Vec::new());
}

/// The same, with `room` to work in that is kept between calls.
pub(super) fn push_extras_in(out: &mut String, record: &str, room: &mut Vec<u8>) {
    out.push_str(r#","extras":{"scenekeep":""#);
    out.push_str(squeezed(record, true, room));
    out.push_str(r#""}"#);
}

pub(super) fn has_optic(entity: Value<'_>, kind: &str) -> bool {
    entity.get("components").and_then(|it| it.get(kind)).is_some_and(|it| it.type_of() == Type::Object)
}

pub(super) fn of_scene(scene: &Scene, document: Value<'_>, path: &ProjectPath) -> String {
    let has_list = document.get("entities").is_some_and(|it| it.type_of() == Type::Array);
    let document = object_with(document, &Vec::from_iter(has_list.then(|| ("entities", Some("[]".into())))));
    let mut out = format!(r#"{{"version":{VERSION},"path":{},"document":{document}"#, quote(path.as_str()));
    let own = scene.nodes.iter().enumerate().take_while(|(_, node)| node.instance.is_none());
    let optics = own.filter(|(_, node)| node.outline.has_optic());
    let spare = |(index, _)| {
        let mut record = String::new();
        push_entity(&mut record, scene, index, None);
        record
    };
    push_list(&mut out, "spares", &optics.map(spare).collect::<Vec<_>>());
    out + "}"
}

/// The document's own entity whose instance `node` is in.
fn owner_of(scene: &Scene, node: &Node) -> Option<usize> {
    std::iter::successors(node.instance, |at| scene.nodes[*at].instance).last()
}

fn inner_of(node: &Node) -> &str {
    node.id.split_once('/').map_or("", |it| it.1)
}

/// The `holds` of each of the document's own entities that has any.
pub(super) fn holdings(scene: &Scene) -> BTreeMap<usize, usize> {
    let mut holdings = BTreeMap::new();
    for node in scene.nodes.iter().filter(|it| it.instance.is_some() && !it.outline.has_optic()) {
        *holdings.entry(owner_of(scene, node).unwrap_or(0)).or_default() += 1;
    }
    holdings
}

/// Appends the record of the scene's node at `index`. Its white space is left for [`push_extras_in`] to remove.
pub(super) fn push_entity(out: &mut String, scene: &Scene, index: usize, holds: Option<usize>) {
    let node = &scene.nodes[index];
    if let Some(owner) = owner_of(scene, node) {
        out.push_str(r#"{"inner":"#);
        push_quoted(out, inner_of(node));
        out.push_str(r#","of":"#);
        push_index(out, owner);
        if let Some(parent) = node.parent.filter(|it| *it != owner) {
            out.push_str(r#","under":"#);
            push_quoted(out, inner_of(&scene.nodes[parent]));
        }
        out.extend([r#","at":"#, &matrix(node.pose.to_matrix())]);
        if node.outline.animation {
            let keys = first_keys(node.entity(), node.pose).into_iter().map(|it| matrix(it.to_matrix()));
            push_list(out, "keys", &keys.collect::<Vec<_>>());
        }
        return out.push('}');
    }
    out.push_str(r#"{"index":"#);
    push_index(out, index);
    if node.parent.is_none() && node.outline.has_parent {
        out.push_str(r#","loose":true"#);
    }
    out.extend(holds.map(|count| format!(r#","holds":{count}"#)));
    out.push_str(r#","entity":"#);
    node.entity.value().write(&mut |piece| out.push_str(piece));
    out.push('}');
}

/// The record of a model's node, given its matrix if that stays as it is.
pub(super) fn of_part(at: Option<DMat4>) -> String {
    at.map_or("{}".into(), |at| format!(r#"{{"at":{}}}"#, matrix(at)))
}

fn matrix(matrix: DMat4) -> String {
    if matrix == DMat4::IDENTITY { "[]".into() } else { json(&matrix.to_cols_array().map(|it| it as f32)) }
}

impl NodeRecord<'_> {
    /// A part's matrix as it was written.
    pub(super) fn matrix(self) -> Option<DMat4> {
        read_matrix(self.at()?)
    }

    /// The poses of `keys`.
    pub(super) fn poses(self) -> Vec<Pose> {
        self.keys()
            .into_iter()
            .flat_map(Value::items)
            .take(MOST_POSES)
            .filter_map(read_matrix)
            .map(Pose::of_matrix)
            .collect()
    }
}

fn read_matrix(value: Value<'_>) -> Option<DMat4> {
    if value.is_empty() {
        Some(DMat4::IDENTITY)
    } else {
        Read::read(value).map(|it| DMat4::from_cols_array(&it))
    }
}
