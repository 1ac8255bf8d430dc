//! Sorts the nodes of a glTF of ours into entities and the parts of their models.

use std::borrow::Cow;

use glam::DMat4;
use rustc_hash::{FxHashMap, FxHashSet};

use super::pose::Tolerance;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonRef, List, accessor};
use crate::json::Json;
use crate::model::pose::matrix_of;
use crate::scene::record::NodeRecord;

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

/// What a node can hold. Blender gives an object only one, and moves any other to a new child.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Content {
    Mesh,
    Light,
    Camera,
}

impl Content {
    pub const ALL: [Self; 3] = [Self::Mesh, Self::Light, Self::Camera];

    fn index(self, node: JsonRef<'_>) -> Option<usize> {
        match self {
            Self::Mesh => node.index("mesh"),
            Self::Light => node.extension("KHR_lights_punctual")?.index("light"),
            Self::Camera => node.index("camera"),
        }
    }

    fn list(self) -> List {
        match self {
            Self::Mesh => List::Meshes,
            Self::Light => List::Lights,
            Self::Camera => List::Cameras,
        }
    }
}

/// A node that stands for an entity: the document's, an instance's or a new one.
#[derive(Clone)]
pub(super) struct EntityNode<'a> {
    pub node: usize,
    /// `None` for one that was added since.
    pub record: Option<NodeRecord<'a>>,
    /// For an entity of an instance, the ids that lead to it.
    pub inner: Option<Cow<'a, str>>,
    /// The nearest entity above it that is in no instance, as an index among the entities.
    pub owner: Option<usize>,
    /// Relative to that.
    pub matrix: DMat4,
    pub parts: Vec<Part>,
}

/// A node of a placed model.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub node: usize,
    /// Which node of which model it is. The first release's records don't say.
    pub key: Option<u64>,
    /// The key of its parent, if that is a part too.
    pub parent_key: Option<u64>,
    /// Relative to its entity.
    pub matrix: DMat4,
    /// The same as it was exported, if it or a part above it was moved since.
    pub moved_from: Option<DMat4>,
}

pub(super) struct Outline<'a> {
    pub gltf: &'a Document,
    pub nodes: Vec<JsonRef<'a>>,
    pub parents: &'a [Option<usize>],
    records: &'a [Option<Json>],
    /// Each node's matrix in the world.
    pub worlds: Vec<DMat4>,
    /// Each before those below it.
    pub entities: Vec<EntityNode<'a>>,
    /// The parts that are under no entity.
    pub strays: Vec<Part>,
    /// The nodes with no record, under a part that is unknown, so that they may be an editor's own making.
    pub unknown: Vec<usize>,
    pub joints: FxHashSet<usize>,
    /// The child to which an editor moved a node's mesh, light or camera.
    split: FxHashMap<(usize, Content), usize>,
    is_foreign: bool,
}

/// Where a node is.
#[derive(Clone, Copy, Default)]
struct Place {
    entity: Option<usize>,
    owner: Option<usize>,
    in_owner: DMat4,
    part: Option<Part>,
}

impl<'a> Outline<'a> {
    /// `exported` returns the node that a record was on, if that is known.
    pub fn new<'b>(
        gltf: &'a Document,
        hierarchy: &'a Hierarchy,
        records: &'a [Option<Json>],
        is_foreign: bool,
        exported: impl Fn(NodeRecord<'_>) -> Option<JsonRef<'b>>,
    ) -> Self {
        let nodes = Vec::from_iter(gltf.items(List::Nodes));
        let joints = gltf
            .items(List::Skins)
            .flat_map(|skin| skin.list("joints"))
            .filter_map(JsonRef::as_index)
            .collect();
        let (worlds, mut places) = (vec![DMat4::IDENTITY; nodes.len()], vec![Place::default(); nodes.len()]);
        let (entities, (strays, unknown, split)) = (Vec::with_capacity(nodes.len()), Default::default());
        let parents = &hierarchy.parents;
        let mut outline = Self {
            gltf,
            nodes,
            parents,
            records,
            worlds,
            entities,
            strays,
            unknown,
            joints,
            split,
            is_foreign,
        };
        for node in hierarchy.preorder(&hierarchy.roots, |_| true) {
            let (own, above) = (
                matrix_of(outline.nodes[node]),
                parents[node].map(|parent| places[parent]).unwrap_or_default(),
            );
            outline.worlds[node] = parents[node].map_or(own, |parent| outline.worlds[parent] * own);
            let place = Place { in_owner: above.in_owner * own, ..above };
            places[node] = match outline.record(node) {
                Some(record) if record.value().get("entity").is_none() && record.inner().is_none() => {
                    outline.add_part(node, record, own, place)
                }
                None if outline.is_made_by_editor(node, above, &exported) => place,
                _ => outline.add_entity(node, place),
            };
        }
        outline
    }

    fn add_entity(&mut self, node: usize, place: Place) -> Place {
        let (record, entity) = (self.record(node), Some(self.entities.len()));
        let inner = record.and_then(NodeRecord::inner);
        let (owner, in_owner) =
            if inner.is_some() { (place.owner, place.in_owner) } else { (entity, DMat4::IDENTITY) };
        self.entities.push(EntityNode {
            node,
            record,
            inner,
            owner: place.owner,
            matrix: place.in_owner,
            parts: Vec::new(),
        });
        Place { entity, owner, in_owner, part: None }
    }

    fn add_part(&mut self, node: usize, record: NodeRecord<'_>, own: DMat4, place: Place) -> Place {
        let above = place.part.map_or(DMat4::IDENTITY, |part| part.matrix);
        let own_was = record.matrix().filter(|was| !self.tolerance(node).same_matrix(*was, own));
        let above_was = place.part.and_then(|part| part.moved_from);
        let part = Part {
            node,
            key: record.part(),
            parent_key: place.part.and_then(|part| part.key),
            matrix: above * own,
            moved_from: own_was.or(above_was).map(|_| above_was.unwrap_or(above) * own_was.unwrap_or(own)),
        };
        place.entity.map_or(&mut self.strays, |entity| &mut self.entities[entity].parts).push(part);
        Place { part: Some(part), ..place }
    }

    /// Whether a node with no record is one that an editor adds by itself: a bone, or a holder of what its parent had.
    fn is_made_by_editor<'b>(
        &mut self,
        node: usize,
        above: Place,
        exported: &impl Fn(NodeRecord<'_>) -> Option<JsonRef<'b>>,
    ) -> bool {
        let is_under_ours = above.entity.is_some_and(|entity| self.entities[entity].record.is_some());
        if self.joints.contains(&node) || is_under_ours && self.nodes[node].get("skin").is_some() {
            return true;
        }
        let Some((parent, record)) =
            self.parents[node].and_then(|parent| Some((parent, self.record(parent)?)))
        else {
            return false;
        };
        let Some(was) = exported(record) else {
            let is_unknown = record.value().get("entity").is_none();
            if is_unknown {
                self.unknown.push(node);
            }
            return is_unknown;
        };
        let taken = Content::ALL.into_iter().find(|content| {
            content.index(self.nodes[node]).and(content.index(was)).is_some()
                && self.index(parent, *content).is_none()
        });
        if let Some(content) = taken {
            self.split.insert((parent, content), node);
        }
        taken.is_some() || was.extension(INSTANCING).is_some()
    }

    pub fn record(&self, node: usize) -> Option<NodeRecord<'a>> {
        self.records[node].as_ref().map(|record| NodeRecord::new(record.value()))
    }

    pub fn name(&self, node: usize) -> Cow<'a, str> {
        self.nodes[node].text("name").unwrap_or_default()
    }

    /// The node that has the `content` of `node`: itself, or a child that was split from it.
    pub fn holder(&self, node: usize, content: Content) -> usize {
        self.split.get(&(node, content)).copied().unwrap_or(node)
    }

    /// The index of a node's mesh, light or camera.
    pub fn index(&self, node: usize, content: Content) -> Option<usize> {
        content.index(self.nodes[self.holder(node, content)])
    }

    /// A node's mesh, light or camera.
    pub fn content(&self, node: usize, content: Content) -> Option<JsonRef<'a>> {
        self.gltf.item(content.list(), self.index(node, content)?)
    }

    pub fn has_light_or_camera(&self, node: usize) -> bool {
        self.index(node, Content::Light).or(self.index(node, Content::Camera)).is_some()
    }

    /// The joints of a node's skin, each with its inverse bind matrix. The accessors must have been validated.
    pub fn bind_matrices(&self, node: usize) -> Vec<(usize, DMat4)> {
        let skin = self.nodes[node]
            .index("skin")
            .and_then(|skin| self.gltf.item(List::Skins, skin))
            .unwrap_or(JsonRef::ABSENT);
        let matrices = skin.index("inverseBindMatrices").and_then(|index| accessor::read(self.gltf, index));
        let matrix = |at| {
            matrices.as_ref().map_or(DMat4::IDENTITY, |matrices| DMat4::from_cols_array(&matrices.get(at)))
        };
        let joints = skin.list("joints").filter_map(JsonRef::as_index).enumerate();
        joints.filter(|(_, joint)| *joint < self.nodes.len()).map(|(at, joint)| (joint, matrix(at))).collect()
    }

    pub fn tolerance(&self, node: usize) -> Tolerance {
        let parent = self.parents[node].map_or(DMat4::IDENTITY, |parent| self.worlds[parent]);
        if self.is_foreign { Tolerance::under(parent, self.worlds[node]) } else { Tolerance::default() }
    }
}
