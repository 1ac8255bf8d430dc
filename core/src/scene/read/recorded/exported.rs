//! Finds what a node of the file that comes back was in the export.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::motion::Motion;
use super::names::{same_stem, unnumbered};
use super::outline::{Content, EntityNode, INSTANCING, Outline, Part};
use crate::document::Entity;
use crate::gltf::JsonRef;
use crate::scene::record::NodeRecord;

pub(super) struct Exported<'a> {
    pub baseline: &'a Baseline,
    pub outline: Outline<'a>,
    pub motion: Motion<'a>,
    /// The position in the outline of each of the scene's nodes.
    positions: FxHashMap<usize, usize>,
    by_id: FxHashMap<&'a str, usize>,
    inner: FxHashMap<(u64, Cow<'a, str>), usize>,
    parts: FxHashMap<u64, usize>,
    /// For each of the document's entities, how many meshes, lights and cameras it has, with those of its instance.
    sizes: FxHashMap<usize, usize>,
}

impl<'a> Exported<'a> {
    pub fn new(baseline: &'a Baseline, outline: Outline<'a>) -> Self {
        let (positions, by_id, inner, parts, sizes) = Default::default();
        let motion = Motion::of(&baseline.gltf);
        let mut exported = Self { baseline, outline, motion, positions, by_id, inner, parts, sizes };
        for (position, entity) in exported.outline.entities.iter().enumerate() {
            let Some(node) = baseline.scene.nodes.get(entity.node) else { continue };
            exported.positions.insert(entity.node, position);
            let owner = entity.record.and_then(NodeRecord::of);
            match owner.zip(entity.inner.clone()) {
                Some(key) => exported.inner.insert(key, entity.node),
                None => exported.by_id.insert(&node.id, entity.node),
            };
            exported.parts.extend(entity.parts.iter().filter_map(|part| Some((part.key?, part.node))));
            let nodes = entity.parts.iter().map(|part| part.node).chain([entity.node]);
            let contents =
                nodes.flat_map(|node| Content::ALL.map(|content| exported.outline.index(node, content)));
            *exported.sizes.entry(owner.map_or(entity.node, |owner| owner as usize)).or_default() +=
                contents.flatten().count();
        }
        exported
    }

    /// The index of the node that had `record`. For a part, it is that of any placement.
    pub fn find(&self, record: NodeRecord<'_>) -> Option<usize> {
        if let Some(entity) = record.value().get("entity") {
            let is_it = |index: &usize| {
                self.baseline.scene.nodes.get(*index).is_some_and(|node| node.entity().value() == entity)
            };
            // An early record does not list the entities, and then those that were deleted leave no gap.
            let by_id = || self.by_id.get(&*Entity::new(entity).id()?).copied().filter(is_it);
            return record.index().map(|index| index as usize).filter(is_it).or_else(by_id);
        }
        match record.inner() {
            Some(inner) => self.inner.get(&(record.of()?, Cow::Owned(inner.into_owned()))).copied(),
            None => self.parts.get(&record.part()?).copied(),
        }
    }

    pub fn node(&self, record: NodeRecord<'_>) -> Option<JsonRef<'a>> {
        self.find(record).map(|node| self.outline.nodes[node])
    }

    pub fn entity(&self, now: &EntityNode<'_>) -> Option<&EntityNode<'a>> {
        Some(&self.outline.entities[*self.positions.get(&self.find(now.record?)?)?])
    }

    /// Whether the model of `entity` is only meshes that stay where they are.
    pub fn is_rigid(&self, entity: &EntityNode<'_>) -> bool {
        entity.parts.iter().all(|part| {
            let node = self.outline.nodes[part.node];
            node.get("skin").or(node.extension(INSTANCING)).is_none()
                && !self.outline.has_light_or_camera(part.node)
                && !self.motion.moves(part.node)
        })
    }

    /// The one part of `entity` that has a mesh, if that is all that it draws.
    pub fn only_mesh(&self, entity: &EntityNode<'_>) -> Option<Part> {
        let has_mesh = |node| self.outline.index(node, Content::Mesh).is_some();
        let mut meshes = entity.parts.iter().filter(|part| has_mesh(part.node));
        let is_alone = !has_mesh(entity.node) && !self.baseline.scene.nodes[entity.node].summary.prefab;
        meshes.next().copied().filter(|_| meshes.next().is_none() && is_alone && self.is_rigid(entity))
    }

    /// Whether the document's entity `owner` has just one mesh, light or camera, with those of its instance.
    pub fn has_one_thing(&self, owner: &EntityNode<'_>) -> bool {
        self.sizes.get(&owner.node) == Some(&1)
    }

    /// The keys of the parts that are in no scene, such as lower levels of detail. Blender imports those too.
    pub fn unplaced_parts(&self) -> FxHashSet<u64> {
        let keys = (0..self.outline.nodes.len()).filter_map(|node| self.outline.record(node)?.part());
        keys.filter(|key| !self.parts.contains_key(key)).collect()
    }

    /// Gives keys to the parts of `entity` whose early records have none, by their names.
    pub fn add_keys(&self, entity: &mut EntityNode<'_>, nodes: &[JsonRef<'_>]) {
        let Some(was) = self.entity(entity).filter(|_| !self.baseline.is_vouched_for) else { return };
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for part in was.parts.iter().rev() {
            let name = self.outline.name(part.node);
            by_name.entry(unnumbered(&name).to_owned()).or_default().push(part);
        }
        let only_mesh = self.only_mesh(was);
        for part in entity.parts.iter_mut().filter(|part| part.key.is_none()) {
            let name = nodes[part.node].text("name").unwrap_or_default();
            let namesake = by_name.get_mut(unnumbered(&name)).and_then(Vec::pop).copied();
            if let Some(was) = only_mesh.filter(|_| nodes[part.node].get("mesh").is_some()).or(namesake) {
                (part.key, part.parent_key) = (was.key, was.parent_key);
            }
        }
    }

    /// Whether `name` is what an editor calls the exported part at `node`.
    pub fn is_name_of(&self, node: usize, name: &str) -> bool {
        let was = self.outline.name(node);
        let stand_ins =
            Content::ALL.into_iter().filter_map(|content| self.outline.content(node, content)?.text("name"));
        let is_stand_in = || {
            ["Node", "Mesh", "Armature", "Camera", "Point", "Spot", "Sun"]
                .iter()
                .any(|start| name.starts_with(start))
                || stand_ins.into_iter().any(|stand_in| same_stem(&stand_in, name))
                || self.outline.gltf.root().get("skins").is_some()
        };
        same_stem(&was, name) || was.is_empty() && is_stand_in()
    }
}
