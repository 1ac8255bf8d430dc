//! The world that a glTF of ours was made from, with what has been changed in it since.

use std::collections::{BTreeMap, BTreeSet};

use glam::DMat4;
use serde_json::{Map, Value as Patch, json};

use super::edits::{light_patch, pose_of, same_matrix, same_name, transform_patch};
use super::export::{Export, with_entities};
use super::ids::random_id;
use super::rebase::THIS_MODEL;
use super::third_party::{self, EntityParts, light_of};
use crate::document::{Entity, Header, Kind};
use crate::gltf::container::damaged_model;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{GENERATOR, JsonBuf, JsonRef, List};
use crate::hash::Entropy;
use crate::json::{Json, Tree, Value, merge_patch};
use crate::model::pose::matrix_of;
use crate::model::{Model, Pose, not_carried};
use crate::problem::{Code, Problem};
use crate::scene::losses::Losses;
use crate::scene::record::{self, NodeRecord, SceneRecord, has_component};
use crate::scene::tracks::first_keys;

pub(super) struct World {
    pub tree: Tree,
    pub export: Export,
    /// Whether an entity that was added since draws a mesh of the glTF itself.
    pub names_model: bool,
    pub problems: Vec<Problem>,
}

/// A node that becomes an entity.
struct Found<'a> {
    node: usize,
    /// `None` for one that was added since.
    record: Option<NodeRecord<'a>>,
    /// The nearest such node above it, as an index among those found.
    parent: Option<usize>,
    /// Relative to that.
    matrix: DMat4,
    id: String,
    is_copy: bool,
    has_parts: bool,
    /// Entities of its instance that hold no light or camera.
    holds: u64,
    /// The ids of those entities of its instance that have been met.
    met: BTreeSet<String>,
    /// New transforms for entities of its instance.
    overrides: Map<String, Patch>,
}

struct Reader<'a> {
    model: &'a Model,
    nodes: Vec<JsonRef<'a>>,
    names: BTreeSet<String>,
    found: Vec<Found<'a>>,
    /// Entities that an exporter left out with all of their kind, by id.
    restored: BTreeMap<String, NodeRecord<'a>>,
    losses: Losses,
    problems: Vec<Problem>,
}

fn entity_of(record: NodeRecord<'_>) -> Entity<'_> {
    Entity::new(record.value().get("entity").unwrap_or(record.value()))
}

fn name_of(entity: Entity<'_>) -> String {
    entity.name().or_else(|| entity.id()).unwrap_or_default().into()
}

pub(super) fn read(
    model: &Model,
    hierarchy: &Hierarchy,
    scene: Value<'_>,
    entropy: Entropy,
) -> Result<World, Problem> {
    let scene = SceneRecord::new(scene);
    if scene.version().is_some_and(|version| version > record::VERSION) {
        return Err(Problem::error(
            Code::NewerFormat,
            "a later version of Scenekeep wrote its record",
            "Upgrade Scenekeep.",
        ));
    }
    let has_entities = |document: &Value<'_>| {
        Header::new(*document)
            .format()
            .and_then(|format| Kind::from_format(&format))
            .is_some_and(Kind::has_entities)
    };
    let (Some(document), Some(Ok(path))) =
        (scene.document().filter(has_entities), scene.path().map(|path| path.parse()))
    else {
        return Err(Problem::error(Code::Malformed, "it has no world or no path", ""));
    };
    let (nodes, mut problems) = (Vec::from_iter(model.gltf.items(List::Nodes)), Vec::new());
    let parse = |(at, node): (usize, &JsonRef<'_>)| {
        let unreadable = || {
            damaged_model(format!("the record of node {at} can't be read"))
                .at(format!("/nodes/{at}"))
                .in_file(&model.path)
        };
        record::of(*node)?.map_err(|_| problems.push(unreadable())).ok()
    };
    let records: Vec<_> = nodes.iter().enumerate().map(parse).collect();
    let names = nodes.iter().filter_map(|node| node.text("name")).map(String::from).collect();
    let (found, restored, losses) = Default::default();
    let mut reader = Reader { model, nodes, names, found, restored, losses, problems };
    reader.find(hierarchy, &records);
    reader.restore(scene);
    reader.give_ids(entropy);
    let named = |found: &Found<'_>| reader.nodes[found.node].text("name").unwrap_or_default().into_owned();
    let present = reader.found.iter().filter_map(|found| Some((named(found), found.record?)));
    let spares = reader.restored.iter().map(|(id, record)| (id.clone(), *record));
    let export = Export::new(scene, document, path, spares.chain(present))?;

    // A copy comes after its original, and what is new after all that was recorded.
    let mut entities: Vec<_> = (0..reader.found.len()).map(|at| reader.entity(at)).collect();
    let ids = reader.found.iter().map(|found| &found.id).chain(reader.restored.keys());
    let ids: BTreeSet<_> = ids.map(String::as_str).collect();
    let restored = reader.restored.values();
    entities.extend(
        restored.map(|record| ((record.index().unwrap_or(0), false), restored_entity(*record, &ids))),
    );
    entities.sort_by_key(|(order, _)| *order);
    let tree = with_entities(document, entities.into_iter().map(|(_, entity)| entity).collect())?;
    let names_model = reader
        .found
        .iter()
        .any(|found| found.record.is_none() && reader.nodes[found.node].get("mesh").is_some());
    reader.problems.extend(reader.losses.into_problems(&model.path));
    Ok(World { tree, export, names_model, problems: reader.problems })
}

/// An entity that an exporter left out. `ids` are those of all the entities.
fn restored_entity(record: NodeRecord<'_>, ids: &BTreeSet<&str>) -> JsonBuf {
    let entity = entity_of(record);
    let is_orphan = record.loose().is_none() && entity.parent().is_some_and(|parent| !ids.contains(&*parent));
    JsonRef::from(entity.value()).without(if is_orphan { &["parent"] } else { &[] })
}

impl<'a> Reader<'a> {
    /// Sorts the nodes into entities and parts of them.
    fn find(&mut self, hierarchy: &Hierarchy, records: &'a [Option<Json>]) {
        // For each node: its entity, its matrix relative to that, and whether it is a part.
        let mut within = vec![(None, DMat4::IDENTITY, false); self.nodes.len()];
        let joints = BTreeSet::from_iter(
            self.model
                .gltf
                .root()
                .list("skins")
                .flat_map(|skin| skin.list("joints"))
                .filter_map(JsonRef::as_index),
        );
        for at in hierarchy.preorder(&hierarchy.roots, |_| true) {
            let (node, record) =
                (self.nodes[at], records[at].as_ref().map(|record| NodeRecord::new(record.value())));
            let (parent, above, is_in_part) =
                hierarchy.parents[at].map_or((None, DMat4::IDENTITY, false), |parent| within[parent]);
            let (own, name) = (matrix_of(node), node.text("name").unwrap_or_default());
            let is_entity = match record {
                Some(record) => record.value().get("entity").is_some(),
                // An editor splits a node that has more than one of a mesh, a light and a camera, and adds bones.
                None if joints.contains(&at)
                    || parent.is_some_and(|parent| self.is_split_from(node, own, parent)) =>
                {
                    false
                }
                None if is_in_part => {
                    let what = "nodes that were added inside a model or a prefab are left out";
                    self.losses.add(what, "Make each a child of an entity, or of nothing.", &name);
                    false
                }
                None => true,
            };
            if is_entity {
                within[at] = (Some(self.found.len()), DMat4::IDENTITY, false);
                let (id, met, overrides) = Default::default();
                self.found.push(Found {
                    node: at,
                    record,
                    parent,
                    matrix: above * own,
                    id,
                    is_copy: false,
                    has_parts: false,
                    holds: 0,
                    met,
                    overrides,
                });
                continue;
            }
            within[at] = (parent, above * own, true);
            let was = record.and_then(NodeRecord::matrix).filter(|was| !same_matrix(*was, own));
            let Some(owner) = parent.map(|parent| &mut self.found[parent]) else {
                let what = "parts of a model or a prefab that were taken out of their entity are left out";
                if !is_in_part {
                    self.losses.add(what, "Move or duplicate the entity with all its children.", &name);
                }
                continue;
            };
            owner.has_parts = true;
            let is_light_or_camera = node.get("camera").or(node.extension("KHR_lights_punctual")).is_some();
            if let Some((record, inner)) = record.and_then(|record| Some((record, record.inner()?))) {
                let is_owned =
                    record.of().is_none_or(|of| owner.record.and_then(NodeRecord::index) == Some(of));
                let is_first = owner.met.insert(inner.to_string());
                let is_in_place = record.of().is_none()
                    || hierarchy.parents[at].is_some_and(|parent| match record.under() {
                        None => parent == owner.node,
                        under => records[parent]
                            .as_ref()
                            .is_some_and(|record| NodeRecord::new(record.value()).inner() == under),
                    });
                owner.holds += u64::from(!is_light_or_camera && is_first);
                if !(is_owned && is_first && is_in_place) {
                    owner.overrides.remove(&*inner);
                    let what = "entities of an instance were duplicated or got another parent, and stay as they were";
                    self.losses.add(what, "Do that in the prefab, or duplicate the whole instance.", &name);
                    continue;
                }
            }
            match (was, record.and_then(NodeRecord::inner)) {
                (Some(was), Some(inner)) => {
                    let keys = record.map(NodeRecord::poses).unwrap_or_default();
                    let transform = transform_patch(Pose::of_matrix(was), &keys, own);
                    if !transform.is_empty() {
                        owner.overrides.insert(inner.into(), json!({"components": {"transform": transform}}));
                    }
                }
                (Some(_), None) => {
                    self.losses.add(
                        "a part of a model was moved, which a world can't say",
                        "Move its parent, the entity.",
                        &name,
                    );
                }
                _ => {}
            }
        }
    }

    /// Whether a node with no record only holds the light or camera of the entity at `parent`.
    fn is_split_from(&self, node: JsonRef<'_>, matrix: DMat4, parent: usize) -> bool {
        let Some(entity) = self.found[parent].record.map(|record| entity_of(record).value()) else {
            return false;
        };
        let holder = self.nodes[self.found[parent].node];
        let took =
            |kind, has: fn(JsonRef<'_>) -> bool| has(node) && !has(holder) && has_component(entity, kind);
        matrix.w_axis.truncate().length() < 1e-6
            && (took("light", |node| node.extension("KHR_lights_punctual").is_some())
                || took("camera", |node| node.get("camera").is_some()))
    }

    /// Brings back the lights, or the cameras, if the file has none at all.
    fn restore(&mut self, scene: SceneRecord<'a>) {
        let present = BTreeSet::from_iter(self.found.iter().filter_map(|found| found.record?.index()));
        let has_lights = self.nodes.iter().any(|node| node.extension("KHR_lights_punctual").is_some());
        let has_cameras = self.nodes.iter().any(|node| node.get("camera").is_some());
        for (kind, option, _) in
            [("light", "Punctual Lights", has_lights), ("camera", "Cameras", has_cameras)]
                .iter()
                .filter(|(.., is_present)| !is_present)
        {
            let all: Vec<_> = scene
                .spares()
                .iter()
                .flat_map(|spares| spares.iter())
                .filter(|record| has_component(entity_of(*record).value(), kind))
                .collect();
            if !all.is_empty() {
                let message = format!(
                    "the file has no {kind} at all, so the world keeps those that it had ({})",
                    all.len()
                );
                let hint = format!("To change or delete them in Blender, export with {option} on.");
                self.problems.push(not_carried(message, hint).in_file(&self.model.path));
            }
            let gone = all
                .into_iter()
                .filter(|record| record.index().is_some_and(|index| !present.contains(&index)));
            self.restored
                .extend(gone.map(|record| (entity_of(record).id().unwrap_or_default().into(), record)));
        }
    }

    /// Of the nodes that have one record, the likeliest keeps its id, and the others are copies.
    fn give_ids(&mut self, entropy: Entropy) {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (at, found) in self.found.iter_mut().enumerate() {
            let Some((record, entity)) = found.record.map(|record| (record, entity_of(record))) else {
                continue;
            };
            found.id = entity.id().unwrap_or_default().into();
            let name = self.nodes[found.node].text("name").unwrap_or_default();
            let unlikeness =
                (name != name_of(entity), !same_matrix(pose_of(entity).to_matrix(), found.matrix), name);
            alike.entry((record.index(), found.id.clone())).or_default().push((unlikeness, at));
        }
        for mut nodes in alike.into_values() {
            nodes.sort();
            nodes.iter().skip(1).for_each(|(_, at)| self.found[*at].is_copy = true);
        }
        for found in self.found.iter_mut().filter(|found| found.is_copy || found.record.is_none()) {
            let name = self.nodes[found.node].text("name").unwrap_or_default();
            found.id =
                random_id(if found.is_copy { &found.id } else { &name }, entropy.derive(found.node as u64));
        }
    }

    /// An entity's place in the list, and the entity.
    fn entity(&mut self, at: usize) -> ((u64, bool), JsonBuf) {
        let found = &self.found[at];
        let (node, mut matrix) = (self.nodes[found.node], found.matrix);
        let parent = found.parent.map(|parent| &*self.found[parent].id);
        let Some((record, entity)) = found.record.map(|record| (record, entity_of(record))) else {
            let pose = if matrix == matrix_of(node) { Pose::of_node(node) } else { Pose::of_matrix(matrix) };
            let parts = EntityParts { id: &found.id, parent, pose, asset: THIS_MODEL, tracks: Vec::new() };
            return (
                (u64::MAX, false),
                third_party::entity(self.model, found.node, node, parts, &mut self.problems),
            );
        };
        let (mut patch, mut components) = (Map::new(), Map::new());
        let (was, name) = (name_of(entity), node.text("name").unwrap_or_default());
        if found.is_copy {
            patch.insert("id".into(), json!(found.id));
        }
        if node.get("name").is_some() && (found.is_copy || !same_name(&was, &name, &self.names)) {
            patch.insert("name".into(), json!(name));
        }

        // The children of a light that was left out hang from what was above it.
        let (mut expected, mut through) =
            (entity.parent().filter(|_| record.loose().is_none()), DMat4::IDENTITY);
        for _ in 0..self.restored.len() {
            let Some(gone) =
                expected.as_ref().and_then(|id| self.restored.get(&**id)).map(|record| entity_of(*record))
            else {
                break;
            };
            (expected, through) = (gone.parent(), pose_of(gone).to_matrix() * through);
        }
        if expected.as_deref() != parent {
            patch.insert("parent".into(), json!(parent));
        } else if through != DMat4::IDENTITY && through.determinant() != 0.0 {
            matrix = through.inverse() * matrix;
        }
        let is_untouched = found.matrix == pose_of(entity).to_matrix() && through == DMat4::IDENTITY;
        let transform = if is_untouched {
            Map::new()
        } else {
            transform_patch(pose_of(entity), &first_keys(entity, pose_of(entity)), matrix)
        };
        let light = entity
            .components()
            .and_then(|all| all.light())
            .zip(light_of(self.model, node))
            .map(|(was, now)| light_patch(was, now));
        let mut prefab = Map::new();
        if !found.overrides.is_empty() {
            prefab.insert("overrides".into(), json!(found.overrides));
        }
        for (name, changes) in
            [("transform", transform), ("light", light.unwrap_or_default()), ("prefab", prefab)]
        {
            if !changes.is_empty() {
                components.insert(name.into(), changes.into());
            }
        }
        if !components.is_empty() {
            patch.insert("components".into(), components.into());
        }

        let is_rewritten =
            self.model.gltf.root().get("asset").and_then(|asset| asset.text("generator")).as_deref()
                != Some(GENERATOR);
        let draws = entity.components().is_some_and(|all| all.mesh().is_some() || all.appearance().is_some());
        if is_rewritten && draws && !found.is_copy && !found.has_parts && node.get("mesh").is_none() {
            self.losses.add(
                "these entities have lost their meshes there, and keep them here",
                "To delete one, delete the entity too.",
                &name,
            );
        }
        if !found.is_copy && record.holds().is_some_and(|count| count > found.holds) {
            let what = "entities were deleted from these instances, which keep what their prefabs have";
            self.losses.add(what, "Edit the prefab, or hide an entity with an override.", &name);
        }
        let patch = Some(patch).filter(|patch| !patch.is_empty()).and_then(|patch| Json::new(&patch).ok());
        let patched = patch
            .map_or_else(|| entity.value().to_json(), |patch| merge_patch(entity.value(), patch.value()));
        ((record.index().unwrap_or(u64::MAX), found.is_copy), JsonBuf::Parsed(patched))
    }
}
