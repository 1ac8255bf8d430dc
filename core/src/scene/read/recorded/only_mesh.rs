//! A click selects a mesh, and not the empty above it. So what is done to an entity's only mesh is done to the entity.
//!
//! Whatever stayed where it was in the editor stays there in the world too, the entity's children included.

use std::collections::BTreeMap;

use glam::DMat4;
use rustc_hash::{FxHashMap, FxHashSet};

use super::outline::Part;
use super::reader::{Fate, Reader};
use crate::gltf::hierarchy::break_cycles;

/// How many pairs of a mesh and an entity are measured to find out whose each mesh is.
const MOST_PAIRS: usize = 1 << 20;

/// Meshes of one kind that are not under their entities.
#[derive(Default)]
struct Parted {
    /// The entities that lack theirs, each with the mesh as it was exported.
    entities: Vec<(usize, Part)>,
    /// The meshes, each with the document's entity that it is under now.
    meshes: Vec<(Option<usize>, Part)>,
}

impl Reader<'_> {
    pub(super) fn follow_only_meshes(&mut self) {
        let mut parted = self.take_strays();
        // The entity that a mesh stands for, where that is not the one above it.
        let mut stands_for = FxHashMap::default();
        for at in 0..self.now.entities.len() {
            let Some(was) = self.was.entity(&self.now.entities[at]).and_then(|was| self.was.only_mesh(was))
            else {
                continue;
            };
            let parts = &mut self.now.entities[at].parts;
            let mut meshes = Vec::from_iter(parts.extract_if(.., |part| part.key == was.key));
            meshes.sort_by_cached_key(|mesh| {
                let name = self.now.name(mesh.node);
                let is_original = name == self.was.outline.name(was.node);
                (
                    !is_original,
                    mesh.moved_from.is_some(),
                    !self.was.is_name_of(was.node, &name),
                    self.name_order(mesh.node),
                )
            });
            let Some((first, copies)) = meshes.split_first() else {
                if !self.fates[self.subject(at)].is_copy {
                    parted.entry(was.key).or_default().entities.push((at, was));
                }
                continue;
            };
            for copy in copies {
                stands_for.extend(self.duplicate(at, *copy).map(|entity| (copy.node, entity)));
            }
            self.give_mesh(at, *first);
        }
        let mut new_owners = FxHashMap::default();
        for parted in parted.into_values() {
            self.reunite(parted, &mut stands_for, &mut new_owners);
        }
        self.reparent(&stands_for, &new_owners);
    }

    /// Blender numbers namesakes in the order that it makes them.
    fn name_order(&self, node: usize) -> (usize, String) {
        let name = self.now.name(node);
        (name.len(), name.into())
    }

    /// The entity that the only mesh of `entity` stands for: itself, or the instance whose only mesh that is too.
    fn subject(&self, entity: usize) -> usize {
        let node = &self.now.entities[entity];
        let is_all = |owner: &usize| {
            self.was.entity(&self.now.entities[*owner]).is_some_and(|was| self.was.has_one_thing(was))
        };
        node.owner
            .filter(|_| node.inner.is_some() && !self.fates[entity].is_misplaced)
            .filter(is_all)
            .unwrap_or(entity)
    }

    /// Takes each entity's only mesh out of any other place that it was put in.
    fn take_strays(&mut self) -> BTreeMap<Option<u64>, Parted> {
        let only_meshes = self.was.outline.entities.iter().filter_map(|entity| self.was.only_mesh(entity));
        let keys: FxHashSet<_> = only_meshes.map(|part| part.key).filter(Option::is_some).collect();
        let mut strays = Vec::from_iter(
            self.now.strays.extract_if(.., |part| keys.contains(&part.key)).map(|part| (None, part)),
        );
        for (at, entity) in self.now.entities.iter_mut().enumerate() {
            let was = self.was.entity(entity);
            if was.is_some_and(|was| !self.was.baseline.is_exact(was.node)) {
                continue;
            }
            let own = FxHashSet::from_iter(
                was.iter().flat_map(|was| &was.parts).map(|part| (part.key, part.parent_key)),
            );
            let owner = if entity.inner.is_some() { entity.owner } else { Some(at) };
            let is_stray =
                |part: &mut Part| keys.contains(&part.key) && !own.contains(&(part.key, part.parent_key));
            strays.extend(entity.parts.extract_if(.., is_stray).map(|part| (owner, part)));
        }
        let mut parted = BTreeMap::<_, Parted>::new();
        for (owner, part) in strays {
            parted.entry(part.key).or_default().meshes.push((owner, part));
        }
        parted
    }

    /// Makes `mesh` the only mesh of `entity`, which goes where that is.
    fn give_mesh(&mut self, entity: usize, mesh: Part) {
        let subject = self.subject(entity);
        let within = if subject == entity { DMat4::IDENTITY } else { self.now.entities[entity].matrix };
        let shift = mesh.moved_from.map(|was| within * mesh.matrix * (within * was).inverse());
        let is_followed = shift.is_none_or(|shift| shift.is_finite());
        if is_followed {
            self.fates[subject].shift = shift;
        }
        let followed = Part { matrix: mesh.moved_from.unwrap_or(mesh.matrix), moved_from: None, ..mesh };
        self.now.entities[entity].parts.push(if is_followed { followed } else { mesh });
        self.fates[entity].only_mesh = Some(mesh.node);
    }

    /// Adds a copy of what the only mesh of `entity` stands for, and returns it.
    fn duplicate(&mut self, entity: usize, mesh: Part) -> Option<usize> {
        let (subject, copy) = (self.subject(entity), self.now.entities.len());
        if self.now.entities[subject].inner.is_some() {
            self.report_misplaced(mesh.node);
            return None;
        }
        let mut node = self.now.entities[subject].clone();
        node.parts.clear();
        self.now.entities.push(node);
        self.fates.push(Fate { is_copy: true, named_after: Some(mesh.node), ..Fate::default() });
        if subject != entity {
            let mut node = self.now.entities[entity].clone();
            (node.owner, node.parts) = (Some(copy), Vec::new());
            self.now.entities.push(node);
            self.fates.push(Fate::default());
        }
        self.give_mesh(self.now.entities.len() - 1, mesh);
        Some(copy)
    }

    /// An entity whose mesh is elsewhere follows it there. One whose mesh is nowhere is deleted.
    fn reunite(
        &mut self,
        parted: Parted,
        stands_for: &mut FxHashMap<usize, usize>,
        new_owners: &mut FxHashMap<usize, Option<usize>>,
    ) {
        let Parted { mut entities, mut meshes } = parted;
        entities.retain(|(entity, _)| {
            let was = self.was.entity(&self.now.entities[*entity]);
            self.now.entities[self.subject(*entity)].inner.is_none()
                && was.is_some_and(|was| self.was.baseline.is_exact(was.node))
        });
        if entities.len().saturating_mul(meshes.len()) > MOST_PAIRS && entities.len() != meshes.len() {
            entities.clear();
        }
        entities.sort_by_key(|(_, was)| std::cmp::Reverse(was.node));
        meshes.sort_by_cached_key(|(_, mesh)| self.name_order(mesh.node));
        // Where they stand tells best whose they are, unless they were moved too.
        let stayed = |(_, mesh): &(Option<usize>, Part)| {
            let place = |(entity, was): &(usize, Part)| {
                (self.now.worlds[self.now.entities[*entity].node] * was.matrix).w_axis
            };
            entities.iter().any(|entity| place(entity).distance(self.now.worlds[mesh.node].w_axis) < 1e-2)
        };
        let is_in_order = entities.len() == meshes.len()
            && (entities.len().saturating_pow(2) > MOST_PAIRS || !meshes.iter().all(stayed));
        for (owner, mesh) in meshes {
            let world_of = |entity: usize| self.now.worlds[self.now.entities[entity].node];
            let distance = |at: &usize| {
                let (entity, was) = entities[*at];
                (world_of(entity) * was.matrix).w_axis.distance(self.now.worlds[mesh.node].w_axis)
            };
            let found = if is_in_order {
                entities.len().checked_sub(1)
            } else {
                (0..entities.len()).min_by(|one, other| distance(one).total_cmp(&distance(other)))
            };
            let Some((entity, was)) = found.map(|at| entities.swap_remove(at)) else {
                self.now.strays.push(mesh);
                continue;
            };
            let (matrix, subject) =
                (world_of(entity).inverse() * self.now.worlds[mesh.node], self.subject(entity));
            let is_moved = !self.now.tolerance(mesh.node).same_matrix(was.matrix, matrix);
            self.give_mesh(
                entity,
                Part {
                    matrix,
                    moved_from: is_moved.then_some(was.matrix),
                    parent_key: was.parent_key,
                    ..mesh
                },
            );
            stands_for.insert(mesh.node, subject);
            new_owners.insert(
                subject,
                owner.filter(|owner| *owner != subject).or(owner.and(self.now.entities[subject].owner)),
            );
        }
        for (entity, _) in entities {
            let subject = self.subject(entity);
            // Its light or camera is still there, so only the mesh goes.
            if self.now.has_light_or_camera(self.now.entities[subject].node) {
                self.fates[subject].draws_nothing = true;
            } else {
                self.fates[subject].is_deleted = true;
            }
        }
    }

    /// Hangs each entity from the one that its parent node stands for, and from none that is deleted.
    fn reparent(
        &mut self,
        stands_for: &FxHashMap<usize, usize>,
        new_owners: &FxHashMap<usize, Option<usize>>,
    ) {
        let entities = &self.now.entities;
        let mut owners = Vec::from_iter(
            (0..entities.len()).map(|at| new_owners.get(&at).copied().unwrap_or(entities[at].owner)),
        );
        let adopted = stands_for
            .iter()
            .filter(|(_, entity)| new_owners.contains_key(*entity))
            .map(|(mesh, entity)| (*mesh, *entity));
        let others = entities
            .iter()
            .enumerate()
            .filter(|(at, entity)| entity.inner.is_none() && !new_owners.contains_key(at));
        for (node, entity) in adopted.chain(others.map(|(at, entity)| (entity.node, at))) {
            if let Some(owner) = self.now.parents[node].and_then(|parent| stands_for.get(&parent)) {
                owners[entity] = Some(*owner);
            }
        }
        break_cycles(&mut owners);
        for at in (0..owners.len()).filter(|at| entities[*at].inner.is_none()) {
            let deleted = |entity: &usize| self.fates[*entity].is_deleted;
            let chain =
                Vec::from_iter(std::iter::successors(Some(at), |entity| owners[*entity].filter(deleted)));
            let top = chain.last().and_then(|last| owners[*last]);
            chain.into_iter().for_each(|entity| owners[entity] = top);
        }
        for (at, owner) in owners.into_iter().enumerate() {
            let world_of = |entity: usize| self.now.worlds[self.now.entities[entity].node];
            if owner != self.now.entities[at].owner && self.now.entities[at].inner.is_none() {
                let matrix = owner.map_or(DMat4::IDENTITY, |owner| world_of(owner).inverse()) * world_of(at);
                let entity = &mut self.now.entities[at];
                (entity.owner, entity.matrix) =
                    (owner, if matrix.is_finite() { matrix } else { entity.matrix });
            }
        }
    }
}
