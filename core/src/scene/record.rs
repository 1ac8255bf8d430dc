//! The record: what a glTF needs beyond itself to become the same world again.
//!
//! It is one JSON string in `extras.scenekeep` of the scene and of each node. Blender hands a string back as it was,
//! but mangles structured extras and drops those of the root.

use std::collections::BTreeMap;

use glam::DMat4;

use super::fetch::wanted_by;
use super::sources::Sources;
use super::tracks::{MAX_POSES, first_keys};
use super::{Node, Pose, Scene};
use crate::document::{List, Read, Text, view};
use crate::gltf::text::{push_array, push_index, push_key, push_quoted};
use crate::gltf::{JsonBuf, JsonRef, object};
use crate::graph::Graph;
use crate::json::{Json, Tree, Type, Value, minify};
use crate::parallel;
use crate::path::{ProjectPath, is_absolute};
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
        /// Its entities, so that a deleted one can be told from one that is newer than the export. It may be absent.
        entities "entities": Value<'a>,
        /// The other documents that the export was made from, by their paths. Early records lack it.
        documents "documents": Value<'a>,
        /// The [`checksum`] of each model and image that it was made from, by its path. Early records lack it.
        files "files": Value<'a>,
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
        /// For a node of a model, a checksum of the model's path and the node's index. Early records lack it.
        part "part": u64,
        /// A part's matrix, which is empty for the identity. It is absent in a model that moves by itself.
        at "at": Value<'a>,
        /// For an animated entity of an instance, the matrices that an editor may leave it in.
        keys "keys": Value<'a>,
    }
}

/// The record of a scene or a node, if it has one.
pub(super) fn of(holder: JsonRef<'_>) -> Option<Result<Json, Problem>> {
    Some(Json::parse(holder.get("extras")?.text(KEY)?))
}

/// Appends the `extras` that hold `record`, less its white space. `scratch` is memory that is kept between calls.
pub(super) fn push_extras(out: &mut String, record: &str, scratch: &mut Vec<u8>) {
    out.push_str(r#"{"scenekeep":""#);
    out.push_str(minify(record, true, scratch));
    out.push_str(r#""}"#);
}

pub(super) fn has_component(entity: Value<'_>, kind: &str) -> bool {
    entity
        .get("components")
        .and_then(|all| all.get(kind))
        .is_some_and(|component| component.type_of() == Type::Object)
}

/// The document at `path` as the record holds it: with no path of this machine. An absolute name becomes the relative
/// one, or if it leads out of the project, its last step.
pub(super) fn portable(graph: &Graph, path: &ProjectPath) -> Result<Tree, Problem> {
    let rewrite = graph.renaming(path, |reference, link, base| {
        let name = Some(reference.name.replace('\\', "/")).filter(|name| is_absolute(name))?;
        // A name with backslashes is also sought as one step, which would keep all of it.
        let wanted = link.wanted.as_ref().filter(|file| !file.as_str().contains('\\'));
        Some(match link.target.as_ref().or(wanted) {
            Some(file) => reference.syntax.format_path(file, base),
            None => name.rsplit(['/', ':']).next()?.into(),
        })
    });
    graph.document(path).map_or_else(|| Tree::parse("null"), |document| rewrite.apply(document.tree()))
}

/// Returns `item`, which is the glTF's scene, with the `extras` that hold its record. `document` is the [`portable`] one.
///
/// The record is as long as the world, so the result is text that the serialiser need not copy.
pub(super) fn with_scene_extras(
    item: &JsonBuf,
    scene: &Scene,
    document: Value<'_>,
    path: &ProjectPath,
    sources: Sources<'_>,
) -> Result<JsonBuf, Problem> {
    let entities = document.get("entities").filter(|list| list.type_of() == Type::Array);
    let mut emptied = JsonBuf::from(document);
    if entities.is_some() {
        emptied.set("entities", JsonBuf::Array(Vec::new()));
    }
    let mut head = format!(r#"{{"version":{VERSION},"path":"#);
    push_quoted(&mut head, path.as_str());
    head.push_str(r#","document":"#);
    emptied.write(&mut head);
    head.push_str(r#","documents":{"#);
    for other in
        scene.documents.iter().filter(|other| *other != path && sources.graph.document(other).is_some())
    {
        push_key(&mut head, other.as_str());
        JsonRef::from(portable(sources.graph, other)?.root()).write(&mut head);
    }
    head.push_str(r#"},"files":{"#);
    for file in sources.graph.closure(&wanted_by(scene)) {
        if let Some(bytes) = sources.files.get(&file) {
            push_key(&mut head, file.as_str());
            push_index(&mut head, checksum(bytes) as usize);
        }
    }
    head.push_str(r#"},"entities":["#);

    let mut tail = String::from("]");
    let own = scene.nodes.iter().enumerate().take_while(|(_, node)| node.instance.is_none());
    let mut spares = own.filter(|(_, node)| node.summary.has_light_or_camera()).peekable();
    if spares.peek().is_some() {
        tail.push_str(r#","spares":"#);
        push_array(&mut tail, spares, |out, (index, _)| push_entity(out, scene, entities, index, None));
    }
    tail.push('}');

    let [head, tail] = [head, tail].map(|text| minify(&text, true, &mut Vec::new()).to_owned());
    let mut members = item.to_text();
    members.pop();
    push_key(&mut members, "extras");
    let mut pieces = vec![members, r#"{"scenekeep":""#.into(), head];
    pieces.extend(escaped_items(entities).into_iter().chain([tail, r#""}}"#.into()]));
    let text = pieces.concat();
    drop(pieces);
    Ok(JsonBuf::serialized(text.as_str().into(), 0..text.len()))
}

/// The items of `list` with commas between them, fit to stand within a string. The list is as long as the world, so it
/// is made in pieces, on several threads.
fn escaped_items(list: Option<Value<'_>>) -> Vec<String> {
    let items: Vec<_> = list.into_iter().flat_map(Value::items).collect();
    parallel::runs(&items, |start, run| {
        let (mut out, mut text, mut scratch) = (String::new(), String::new(), Vec::new());
        for (index, item) in (start..).zip(run) {
            text.clear();
            if index > 0 {
                text.push(',');
            }
            item.write(&mut |piece| text.push_str(piece));
            out.push_str(minify(&text, true, &mut scratch));
        }
        out
    })
}

/// The document's own entity whose instance `node` is in.
fn owner_of(scene: &Scene, node: &Node) -> Option<usize> {
    std::iter::successors(node.instance, |at| scene.nodes[*at].instance).last()
}

fn inner_of(node: &Node) -> &str {
    node.id.split_once('/').map_or("", |(_, inner)| inner)
}

/// The `holds` of each of the document's own entities that has any.
pub(super) fn instance_sizes(scene: &Scene) -> BTreeMap<usize, usize> {
    let mut sizes = BTreeMap::new();
    for node in
        scene.nodes.iter().filter(|node| node.instance.is_some() && !node.summary.has_light_or_camera())
    {
        *sizes.entry(owner_of(scene, node).unwrap_or(0)).or_default() += 1;
    }
    sizes
}

/// Appends the record of the scene's node at `index`. `entities` is the list of the [`portable`] document.
/// White space is left for [`push_extras`] to remove.
pub(super) fn push_entity(
    out: &mut String,
    scene: &Scene,
    entities: Option<Value<'_>>,
    index: usize,
    holds: Option<usize>,
) {
    let node = &scene.nodes[index];
    if let Some(owner) = owner_of(scene, node) {
        out.push_str(r#"{"inner":"#);
        push_quoted(out, inner_of(node));
        out.push_str(r#","of":"#);
        push_index(out, owner);
        if let Some(parent) = node.parent.filter(|parent| *parent != owner) {
            out.push_str(r#","under":"#);
            push_quoted(out, inner_of(&scene.nodes[parent]));
        }
        out.push_str(r#","at":"#);
        matrix(node.pose.to_matrix()).write(out);
        if node.summary.animation {
            let keys = first_keys(node.entity(), node.pose).into_iter().map(|pose| matrix(pose.to_matrix()));
            if keys.len() > 0 {
                out.push_str(r#","keys":"#);
                push_array(out, keys, |out, key| key.write(out));
            }
        }
        return out.push('}');
    }
    out.push_str(r#"{"index":"#);
    push_index(out, index);
    if node.parent.is_none() && node.summary.has_parent {
        out.push_str(r#","loose":true"#);
    }
    out.extend(holds.map(|count| format!(r#","holds":{count}"#)));
    out.push_str(r#","entity":"#);
    entities
        .and_then(|list| list.item(index))
        .unwrap_or(node.entity.value())
        .write(&mut |piece| out.push_str(piece));
    out.push('}');
}

/// The record of a model's node, given its matrix if that stays as it is.
pub(super) fn of_part(at: Option<DMat4>) -> String {
    object! { "at": at.map(matrix) }.to_text()
}

/// As [`of_part`], with a number that tells the node at `index` of the model at `path` from all others.
pub(super) fn of_model_node(path: &ProjectPath, index: usize, at: Option<DMat4>) -> String {
    let part = checksum(format!("{path}#{index}").as_bytes());
    object! { "part": part as usize, "at": at.map(matrix) }.to_text()
}

/// The CRC-32 of `bytes`.
pub(super) fn checksum(bytes: &[u8]) -> u32 {
    crc32fast::hash(bytes)
}

fn matrix(matrix: DMat4) -> JsonBuf {
    if matrix == DMat4::IDENTITY {
        JsonBuf::Array(Vec::new())
    } else {
        matrix.to_cols_array().map(|number| number as f32).into()
    }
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
            .take(MAX_POSES)
            .filter_map(read_matrix)
            .map(Pose::of_matrix)
            .collect()
    }
}

fn read_matrix(value: Value<'_>) -> Option<DMat4> {
    if value.is_empty() {
        Some(DMat4::IDENTITY)
    } else {
        Read::read(value).map(|columns| DMat4::from_cols_array(&columns))
    }
}
