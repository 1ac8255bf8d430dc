//! The world that a glTF of ours was made from, with what has been changed in it since.

use std::collections::{BTreeMap, BTreeSet};

use glam::DMat4;
use serde_json::{Map, Value as Patch, json};

use super::changes::{light_patch, pose_of, same_matrix, same_name, transform_patch};
use super::foreign::{self, Draft, Ids, light_of};
use super::rebase::THIS_MODEL;
use crate::document::{Entity, Header, Kind};
use crate::json::{Json, Tree, Value, merge_patch};
use crate::model::gltf::forest::Forest;
use crate::model::gltf::{Fields, GENERATOR};
use crate::model::pose::matrix_of;
use crate::model::text::object_with;
use crate::model::{Model, Pose, damaged, not_carried};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};
use crate::scene::losses::Losses;
use crate::scene::record::{self, NodeRecord, SceneRecord, has_optic};
use crate::scene::tracks::first_keys;

pub(super) struct World {
    pub tree: Tree,
    /// Where the document was when it was exported.
    pub path: ProjectPath,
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

struct Reading<'a> {
    model: &'a Model,
    nodes: Vec<Value<'a>>,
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

pub(super) fn read(model: &Model, forest: &Forest, scene: Value<'_>) -> Result<World, Problem> {
    let scene = SceneRecord::new(scene);
    if scene.version().is_some_and(|version| version > record::VERSION) {
        return Err(Problem::error(
            Code::NewerFormat,
            "a later version of Scenekeep wrote its record",
            "Upgrade Scenekeep.",
        ));
    }
    let has_entities = |it: &Value<'_>| {
        Header::new(*it).format().and_then(|it| Kind::from_format(&it)).is_some_and(Kind::has_entities)
    };
    let (Some(document), Some(Ok(path))) =
        (scene.document().filter(has_entities), scene.path().map(|it| it.parse()))
    else {
        return Err(Problem::error(Code::Malformed, "it has no world or no path", ""));
    };
    let (nodes, mut problems) = (model.all("nodes"), Vec::new());
    let parse = |(at, node): (usize, &Value<'_>)| {
        let fault = || {
            damaged(format!("the record of node {at} can't be read"))
                .at(format!("/nodes/{at}"))
                .in_file(&model.path)
        };
        record::of(*node)?.map_err(|_| problems.push(fault())).ok()
    };
    let records: Vec<_> = nodes.iter().enumerate().map(parse).collect();
    let names = nodes.iter().filter_map(|it| it.text("name")).map(String::from).collect();
    let (found, restored, losses) = Default::default();
    let mut reading = Reading { model, nodes, names, found, restored, losses, problems };
    reading.find(forest, &records);
    reading.restore(scene);
    reading.give_ids();

    // A copy comes after its original, and what is new after all that was recorded.
    let mut entities: Vec<_> = (0..reading.found.len()).map(|at| reading.entity(at)).collect();
    entities.extend(
        reading.restored.values().map(|it| ((it.index().unwrap_or(0), false), reading.restored_entity(*it))),
    );
    entities.sort_by_key(|(order, _)| *order);
    let list = format!("[{}]", entities.into_iter().map(|it| it.1).collect::<Vec<_>>().join(","));
    let text = object_with(document, &Vec::from_iter((list != "[]").then_some(("entities", Some(list)))));
    let names_model =
        reading.found.iter().any(|it| it.record.is_none() && reading.nodes[it.node].get("mesh").is_some());
    reading.problems.extend(reading.losses.into_problems(&model.path));
    Ok(World { tree: Tree::parse(text)?, path, names_model, problems: reading.problems })
}

impl<'a> Reading<'a> {
    /// Sorts the nodes into entities and parts of them.
    fn find(&mut self, forest: &Forest, records: &'a [Option<Json>]) {
        // For each node: its entity, its matrix relative to that, and whether it is a part.
        let mut within = vec![(None, DMat4::IDENTITY, false); self.nodes.len()];
        let joints = BTreeSet::from_iter(
            self.model.root().list("skins").flat_map(|it| it.list("joints")).filter_map(Value::as_u64),
        );
        for at in forest.below(&forest.roots, |_| true) {
            let (node, record) = (self.nodes[at], records[at].as_ref().map(|it| NodeRecord::new(it.value())));
            let (parent, above, is_in_part) =
                forest.parents[at].map_or((None, DMat4::IDENTITY, false), |it| within[it]);
            let (own, name) = (matrix_of(node), node.text("name").unwrap_or_default());
            let is_entity = match record {
                Some(record) => record.value().get("entity").is_some(),
                // An editor splits a node that has more than one of a mesh, a light and a camera, and adds bones.
                None if joints.contains(&(at as u64))
                    || parent.is_some_and(|it| self.is_split_from(node, own, it)) =>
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
            let Some(owner) = parent.map(|it| &mut self.found[it]) else {
                let what = "parts of a model or a prefab that were taken out of their entity are left out";
                (!is_in_part).then(|| {
                    self.losses.add(what, "Move or duplicate the entity with all its children.", &name)
                });
                continue;
            };
            owner.has_parts = true;
            let is_optic = node.get("camera").or(node.extension("KHR_lights_punctual")).is_some();
            if let Some((record, inner)) = record.and_then(|it| Some((it, it.inner()?))) {
                let is_owned =
                    record.of().is_none_or(|of| owner.record.and_then(NodeRecord::index) == Some(of));
                let is_first = owner.met.insert(inner.to_string());
                let is_in_place = record.of().is_none()
                    || forest.parents[at].is_some_and(|parent| match record.under() {
                        None => parent == owner.node,
                        under => records[parent]
                            .as_ref()
                            .is_some_and(|it| NodeRecord::new(it.value()).inner() == under),
                    });
                owner.holds += u64::from(!is_optic && is_first);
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
    fn is_split_from(&self, node: Value<'_>, matrix: DMat4, parent: usize) -> bool {
        let Some(entity) = self.found[parent].record.map(|it| entity_of(it).value()) else { return false };
        let holder = self.nodes[self.found[parent].node];
        let took = |kind, has: fn(Value<'_>) -> bool| has(node) && !has(holder) && has_optic(entity, kind);
        matrix.w_axis.truncate().length() < 1e-6
            && (took("light", |it| it.extension("KHR_lights_punctual").is_some())
                || took("camera", |it| it.get("camera").is_some()))
    }

    /// Brings back the lights, or the cameras, if the file has none at all.
    fn restore(&mut self, scene: SceneRecord<'a>) {
        let present = BTreeSet::from_iter(self.found.iter().filter_map(|it| it.record?.index()));
        let has_lights = self.nodes.iter().any(|it| it.extension("KHR_lights_punctual").is_some());
        let has_cameras = self.nodes.iter().any(|it| it.get("camera").is_some());
        for (kind, option, _) in
            [("light", "Punctual Lights", has_lights), ("camera", "Cameras", has_cameras)]
                .iter()
                .filter(|it| !it.2)
        {
            let all: Vec<_> = scene
                .spares()
                .iter()
                .flat_map(|it| it.iter())
                .filter(|it| has_optic(entity_of(*it).value(), kind))
                .collect();
            if !all.is_empty() {
                let message = format!(
                    "the file has no {kind} at all, so the world keeps those that it had ({})",
                    all.len()
                );
                let hint = format!("To change or delete them in Blender, export with {option} on.");
                self.problems.push(not_carried(message, hint).in_file(&self.model.path));
            }
            let gone = all.into_iter().filter(|it| it.index().is_some_and(|index| !present.contains(&index)));
            self.restored.extend(gone.map(|it| (entity_of(it).id().unwrap_or_default().into(), it)));
        }
    }

    /// Of the nodes that have one record, the likeliest keeps its id, and the others are copies.
    fn give_ids(&mut self) {
        let (mut ids, mut alike) = (Ids::default(), BTreeMap::<_, Vec<_>>::new());
        ids.taken.extend(self.restored.keys().cloned());
        for (at, found) in self.found.iter_mut().enumerate() {
            let Some((record, entity)) = found.record.map(|it| (it, entity_of(it))) else { continue };
            found.id = entity.id().unwrap_or_default().into();
            ids.taken.insert(found.id.clone());
            let name = self.nodes[found.node].text("name").unwrap_or_default();
            let unlikeness =
                (name != name_of(entity), !same_matrix(pose_of(entity).to_matrix(), found.matrix), name);
            alike.entry((record.index(), found.id.clone())).or_default().push((unlikeness, at));
        }
        for mut nodes in alike.into_values() {
            nodes.sort();
            nodes.iter().skip(1).for_each(|(_, at)| self.found[*at].is_copy = true);
        }
        for found in self.found.iter_mut().filter(|it| it.is_copy || it.record.is_none()) {
            found.id = ids.fresh(&if found.is_copy {
                (&found.id).into()
            } else {
                self.nodes[found.node].text("name").unwrap_or_default()
            });
        }
    }

    fn restored_entity(&self, record: NodeRecord<'_>) -> String {
        let entity = entity_of(record);
        let exists = |id: &str| self.restored.contains_key(id) || self.found.iter().any(|it| it.id == id);
        let is_orphan = record.loose().is_none() && entity.parent().is_some_and(|it| !exists(&it));
        object_with(entity.value(), &Vec::from_iter(is_orphan.then_some(("parent", None))))
    }

    /// An entity's place in the list, and its text.
    fn entity(&mut self, at: usize) -> ((u64, bool), String) {
        let found = &self.found[at];
        let (node, mut matrix) = (self.nodes[found.node], found.matrix);
        let parent = found.parent.map(|it| &*self.found[it].id);
        let Some((record, entity)) = found.record.map(|it| (it, entity_of(it))) else {
            let pose = if matrix == matrix_of(node) { Pose::of_node(node) } else { Pose::of_matrix(matrix) };
            let draft = Draft { id: &found.id, parent, pose, asset: THIS_MODEL, tracks: &[] };
            return (
                (u64::MAX, false),
                foreign::entity(self.model, found.node, node, draft, &mut self.problems),
            );
        };
        let (mut patch, mut components) = (Map::new(), Map::new());
        let (was, name) = (name_of(entity), node.text("name").unwrap_or_default());
        patch.extend(found.is_copy.then(|| ("id".into(), json!(found.id))));
        if node.get("name").is_some() && (found.is_copy || !same_name(&was, &name, &self.names)) {
            patch.insert("name".into(), json!(name));
        }

        // The children of a light that was left out hang from what was above it.
        let (mut expected, mut through) =
            (entity.parent().filter(|_| record.loose().is_none()), DMat4::IDENTITY);
        for _ in 0..self.restored.len() {
            let Some(gone) =
                expected.as_ref().and_then(|id| self.restored.get(&**id)).map(|it| entity_of(*it))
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
            .and_then(|it| it.light())
            .zip(light_of(self.model, node))
            .map(|(was, now)| light_patch(was, now));
        let prefab = Map::from_iter(
            (!found.overrides.is_empty()).then(|| ("overrides".into(), json!(found.overrides))),
        );
        for (name, changes) in
            [("transform", transform), ("light", light.unwrap_or_default()), ("prefab", prefab)]
        {
            components.extend((!changes.is_empty()).then(|| (name.into(), changes.into())));
        }
        patch.extend((!components.is_empty()).then(|| ("components".into(), components.into())));

        let is_rewritten =
            self.model.root().get("asset").and_then(|it| it.text("generator")).as_deref() != Some(GENERATOR);
        let draws = entity.components().is_some_and(|it| it.mesh().is_some() || it.appearance().is_some());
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
        let patch = Some(patch).filter(|it| !it.is_empty()).and_then(|it| Json::new(&it).ok());
        let text = patch.map_or_else(
            || entity.value().compact(),
            |it| merge_patch(entity.value(), it.value()).value().compact(),
        );
        ((record.index().unwrap_or(u64::MAX), found.is_copy), text)
    }
}
