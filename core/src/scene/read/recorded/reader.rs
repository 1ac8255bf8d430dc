//! Puts the world's entities together from the nodes of the file that comes back.

use std::collections::{BTreeMap, BTreeSet};

use glam::DMat4;
use serde_json::json;

use super::super::ids::random_id;
use super::super::third_party::{self, EntityParts};
use super::drawing::Comparisons;
use super::editor::Editor;
use super::exported::Exported;
use super::meshes::KnownMeshes;
use super::motion::Motion;
use super::new_files::NewFiles;
use super::outline::{Content, Outline, Part};
use super::patch::{Patch, compose, nest};
use super::pose::{Tolerance, pose_of, transform_patch};
use crate::document::Entity;
use crate::gltf::{JsonBuf, JsonRef, List, object};
use crate::hash::Entropy;
use crate::json::{Json, merge_patch};
use crate::limits::Limits;
use crate::model::pose::matrix_of;
use crate::model::{Model, Pose};
use crate::problem::Problem;
use crate::scene::losses::Losses;
use crate::scene::record::NodeRecord;
use crate::scene::tracks::first_keys;

/// What becomes of an entity's node.
#[derive(Clone, Default)]
pub(super) struct Fate {
    pub id: String,
    pub is_copy: bool,
    pub is_deleted: bool,
    /// For an entity of an instance: whether it is a copy or has another parent, which an override can't say.
    pub is_misplaced: bool,
    /// The node of its only mesh.
    pub only_mesh: Option<usize>,
    /// How it moves, in its own space, to follow that.
    pub shift: Option<DMat4>,
    /// Whether that was deleted, and the entity stays for its light or camera.
    pub draws_nothing: bool,
    /// For a copy that was made by duplicating a mesh, the node of that.
    pub named_after: Option<usize>,
    pub has_new_model: bool,
}

pub(super) struct Reader<'a> {
    pub model: &'a Model,
    pub limits: &'a Limits,
    pub editor: Editor,
    /// Whether the model's meshes and accessors are valid.
    pub is_readable: bool,
    pub was: &'a Exported<'a>,
    pub now: Outline<'a>,
    pub motion: Motion<'a>,
    /// One for each entity of `now`.
    pub fates: Vec<Fate>,
    /// Of all the nodes.
    pub names: BTreeSet<String>,
    /// Entities that an exporter left out with all of their kind, by id.
    pub restored: BTreeMap<String, NodeRecord<'a>>,
    /// Whether some entity's model could not be compared.
    pub is_partial: bool,
    /// Whether the mesh of some new object could not be read.
    pub lacks_mesh: bool,
    pub meshes: KnownMeshes,
    pub comparisons: Comparisons,
    pub files: NewFiles<'a>,
    pub losses: Losses,
    pub problems: Vec<Problem>,
}

pub(super) fn entity_of(record: NodeRecord<'_>) -> Entity<'_> {
    Entity::new(record.value().get("entity").unwrap_or(record.value()))
}

pub(super) fn name_of(entity: Entity<'_>) -> String {
    entity.name().or_else(|| entity.id()).unwrap_or_default().into()
}

impl Reader<'_> {
    /// Returns the world's entities, in order. New ids come from `entropy`.
    pub fn entities(&mut self, entropy: Entropy) -> Vec<JsonBuf> {
        let unplaced = self.was.unplaced_parts();
        let is_placed = |part: &Part| part.key.is_none_or(|key| !unplaced.contains(&key));
        self.now.strays.retain(is_placed);
        for entity in &mut self.now.entities {
            entity.parts.retain(is_placed);
            self.was.add_keys(entity, &self.now.nodes);
        }
        self.fates = vec![Fate::default(); self.now.entities.len()];
        self.find_copies();
        self.check_instances();
        self.follow_only_meshes();
        self.give_ids(entropy);

        let mut overrides = self.overrides();
        let is_kept = |at: &usize| self.now.entities[*at].inner.is_none() && !self.fates[*at].is_deleted;
        let kept = Vec::from_iter((0..self.fates.len()).filter(is_kept));
        let mut entities = Vec::new();
        for &at in &kept {
            let record = self.now.entities[at].record;
            let entity = match record {
                Some(record) => self.recorded_entity(at, record, overrides.remove(&at).unwrap_or_default()),
                None => self.new_entity(at),
            };
            // A copy comes after its original, and what is new after all that was recorded.
            entities.push((
                (record.and_then(NodeRecord::index).unwrap_or(u64::MAX), self.fates[at].is_copy),
                entity,
            ));
        }
        let ids = BTreeSet::from_iter(
            kept.iter().map(|at| &self.fates[*at].id).chain(self.restored.keys()).map(String::as_str),
        );
        for record in self.restored.values() {
            let entity = entity_of(*record);
            let is_orphan =
                record.loose().is_none() && entity.parent().is_some_and(|parent| !ids.contains(&*parent));
            let entity = JsonRef::from(entity.value()).without(if is_orphan { &["parent"] } else { &[] });
            entities.push(((record.index().unwrap_or(0), false), entity));
        }
        entities.sort_by_key(|(order, _)| *order);
        self.report_left_out();
        entities.into_iter().map(|(_, entity)| entity).collect()
    }

    /// What warnings call the entity `at`.
    pub(super) fn label(&self, at: usize) -> String {
        self.now.name(self.fates[at].named_after.unwrap_or(self.now.entities[at].node)).into()
    }

    /// Whether the file has any light, or any camera. An exporter leaves them all out unless it is asked for them.
    pub(super) fn has_any(&self, content: Content) -> bool {
        self.editor.session.is_some()
            || self.now.gltf.count(if content == Content::Light { List::Lights } else { List::Cameras }) > 0
    }

    pub(super) fn report_misplaced(&mut self, node: usize) {
        let what = "entities of an instance were duplicated or got another parent, and stay as they were";
        self.losses.add(
            what,
            "Do that in the prefab, or duplicate the whole instance.",
            &self.now.name(node),
        );
    }

    pub(super) fn report_inexact(&mut self, name: &str) {
        self.is_partial = true;
        let what = if self.was.baseline.is_vouched_for {
            "these entities draw files that were changed since the export or are not found, so any edit of their models is left out"
        } else {
            "an earlier release made the export, so any edit of these entities' models, materials or prefabs is left out"
        };
        self.losses.add(
            what,
            "If you made such an edit, export the document again and repeat it there.",
            name,
        );
    }

    fn report_left_out(&mut self) {
        let is_top = |node: &usize| {
            self.now.parents[*node]
                .is_none_or(|parent| self.now.record(parent).is_none_or(|record| record.inner().is_none()))
        };
        let loose =
            self.now.entities.iter().filter(|entity| entity.inner.is_some() && entity.owner.is_none());
        for node in
            self.now.strays.iter().map(|part| part.node).chain(loose.map(|entity| entity.node).filter(is_top))
        {
            let what = "parts of a model or a prefab that were taken out of their entity are left out";
            self.losses.add(
                what,
                "Move or duplicate the entity with all its children.",
                &self.now.name(node),
            );
        }
        for node in &self.now.unknown {
            let what = "nodes that were added inside a model or a prefab are left out";
            self.losses.add(what, "Make each a child of an entity, or of nothing.", &self.now.name(*node));
        }
    }

    /// Of the nodes that have one record, the likeliest is the entity, and the others are copies.
    fn find_copies(&mut self) {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        for (at, node) in self.now.entities.iter().enumerate() {
            let Some((record, entity)) =
                node.record.filter(|_| node.inner.is_none()).map(|record| (record, entity_of(record)))
            else {
                continue;
            };
            self.fates[at].id = entity.id().unwrap_or_default().into();
            let name = self.now.name(node.node);
            let is_moved =
                !self.now.tolerance(node.node).same_matrix(pose_of(entity).to_matrix(), node.matrix);
            let unlikeness = (name != name_of(entity), is_moved, name);
            alike.entry((record.index(), self.fates[at].id.clone())).or_default().push((unlikeness, at));
        }
        for mut nodes in alike.into_values() {
            nodes.sort();
            nodes.iter().skip(1).for_each(|(_, at)| self.fates[*at].is_copy = true);
        }
    }

    fn give_ids(&mut self, entropy: Entropy) {
        for (entity, fate) in self.now.entities.iter().zip(&mut self.fates) {
            if fate.is_copy || entity.record.is_none() {
                let stem = entity
                    .record
                    .map_or(self.now.name(entity.node), |record| entity_of(record).id().unwrap_or_default());
                let node = fate.named_after.unwrap_or(entity.node);
                fate.id = random_id(
                    &stem,
                    self.editor.seeds.get(&node).copied().unwrap_or(entropy.derive(node as u64)),
                );
            }
        }
    }

    /// The patch of a transform that was `was`, for the entity `at` to have `matrix` under `parent`.
    pub(super) fn transform(
        &mut self,
        at: usize,
        parent: Option<usize>,
        was: Pose,
        keys: &[Pose],
        matrix: DMat4,
    ) -> Patch {
        let matrix = self.shifted(at, parent, matrix);
        let patch = transform_patch(was, keys, matrix, self.now.tolerance(self.now.entities[at].node));
        let exported = self.was.entity(&self.now.entities[at]);
        if exported.is_some_and(|was| patch.keys().any(|property| self.was.motion.sets(was.node, property))) {
            let what = "the animation of these entities overrides the transform that they get, so they don't stay where they are there";
            self.losses.add(
                what,
                "Move the entity above the mesh, or a parent that is not animated.",
                &self.label(at),
            );
        }
        if patch.contains_key("rotation")
            && !Tolerance::default().same_axes(Pose::of_matrix(matrix).to_matrix(), matrix)
        {
            let what = "these entities are sheared there, and get the nearest transform here";
            self.losses.add(
                what,
                "Turn the entity, or give its parent the same scale along each axis.",
                &self.label(at),
            );
        }
        patch
    }

    /// `matrix` after the entity `at` and its parent have followed their only meshes.
    pub(super) fn shifted(&self, at: usize, parent: Option<usize>, matrix: DMat4) -> DMat4 {
        let back = parent
            .and_then(|parent| self.fates[parent].shift)
            .map(|shift| shift.inverse())
            .filter(DMat4::is_finite);
        let matrix = back.map_or(matrix, |back| back * matrix);
        self.fates[at].shift.map_or(matrix, |shift| matrix * shift)
    }

    fn new_entity(&mut self, at: usize) -> JsonBuf {
        let (index, owner) = (self.now.entities[at].node, self.now.entities[at].owner);
        let (node, name, matrix) =
            (self.now.nodes[index], self.label(at), self.shifted(at, owner, self.now.entities[at].matrix));
        if self.motion.moves(index) || node.get("skin").is_some() {
            let hint = "Export it as a model of its own, and place that.";
            self.losses.add("the animation and bones of new objects are left out", hint, &name);
        }
        if !std::mem::take(&mut self.now.entities[at].parts).is_empty() {
            let what = "parts of models were duplicated or put into these entities, and are left out";
            self.losses.add(what, "Move or duplicate the entity with all its children.", &name);
        }
        let mesh = self.model_of(at).map(|asset| object! { "asset": asset });
        self.report_strays(index, &name);
        if mesh.is_none() && node.get("mesh").is_some() {
            self.lacks_mesh = true;
            self.losses.add(
                "the meshes of these new objects can't be read, and are left out",
                "Export without compression.",
                &name,
            );
        }
        let pose = if matrix == matrix_of(node) { Pose::of_node(node) } else { Pose::of_matrix(matrix) };
        let parent = owner.map(|owner| &*self.fates[owner].id);
        let parts = EntityParts { id: &self.fates[at].id, parent, pose, mesh, tracks: Vec::new() };
        third_party::entity(self.model, index, node, parts, &mut self.problems)
    }

    fn recorded_entity(&mut self, at: usize, record: NodeRecord<'_>, overrides: Patch) -> JsonBuf {
        let (entity, owner, mut matrix) =
            (entity_of(record), self.now.entities[at].owner, self.now.entities[at].matrix);
        let (mut patch, mut components) = self.changes(at);
        if self.fates[at].is_copy {
            patch.insert("id".into(), json!(self.fates[at].id));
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
        let parent = owner.map(|owner| &*self.fates[owner].id);
        if expected.as_deref() != parent {
            patch.insert("parent".into(), json!(parent));
        } else if through != DMat4::IDENTITY && through.determinant() != 0.0 {
            matrix = through.inverse() * matrix;
        }
        let was = pose_of(entity);
        if self.shifted(at, owner, matrix) != was.to_matrix() {
            let transform = self.transform(at, owner, was, &first_keys(entity, was), matrix);
            nest(&mut components, "transform", transform);
        }
        nest(&mut patch, "components", components);

        let as_json = |patch: Patch| {
            Some(patch).filter(|patch| !patch.is_empty()).and_then(|patch| Json::new(&patch).ok())
        };
        let patched = as_json(patch)
            .map_or_else(|| entity.value().to_json(), |patch| merge_patch(entity.value(), patch.value()));
        let mut patched = JsonBuf::Parsed(patched);
        if let Some(overrides) = as_json(overrides) {
            compose(patched.entry("components").entry("prefab").entry("overrides"), overrides.value().into());
        }
        patched
    }
}
