//! Drawing the copies of a mesh at once, with EXT_mesh_gpu_instancing.

use std::collections::BTreeMap;

use glam::{DMat4, DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::INSTANCING;
use super::nodes::{self, Node, bounds, is_opaque, static_order};
use super::table::{self, INSTANCES, PART};
use crate::gltf::accessor::{self, ComponentType, Format};
use crate::gltf::extensions::has_opaque_indices;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonBuf, JsonRef, List, object};
use crate::json::Type;

/// A game finds a model's nodes by name, as it does a car's wheels. Only this many copies are worth losing those nodes.
const FEWEST_NAMED_COPIES: usize = 8;
/// A mesh that is further below its entity is not taken for a part of it.
const DEEPEST_PART: usize = 16;
/// How far from the origin instances must lie before their node is moved there, to keep their 32 bits precise.
const FAR: f64 = 4096.0;

/// Where a node that stands still is.
#[derive(Clone, Copy)]
struct Place {
    world: DMat4,
    /// The nearest entity at or above it.
    entity: Option<usize>,
}

struct Instance {
    /// The node that had the mesh.
    node: usize,
    /// The node that its row of the table stands for: its entity, or else itself.
    owner: usize,
    scale: DVec3,
    rotation: DQuat,
    translation: DVec3,
}

/// The instances of one draw.
struct Batch {
    mesh: usize,
    /// What the nodes that had the mesh have in common: a name, and extras.
    json: JsonBuf,
    instances: Vec<Instance>,
}

/// What makes meshes the same part of their entities.
#[derive(PartialEq, Eq, Hash)]
struct PartKey<'a> {
    mesh: usize,
    /// Of the node that has the mesh, and of those above it, up to its entity.
    names: Vec<Option<&'a str>>,
    extras: Option<String>,
    offset: [u32; 16],
}

/// Replaces the nodes that draw one mesh with one node that draws it many times.
///
/// It passes over whatever may move or be hidden, is mirrored or sheared, or is see-through. A node that is left with
/// nothing to do is removed, and becomes a row of a [`table`] in the extras.
pub(crate) fn instance(document: &mut Document) {
    let Some(scene) = document.scene_index().filter(|_| !has_opaque_indices(document)) else { return };
    let boxes: Vec<_> = document.items(List::Meshes).map(|mesh| instanced_bounds(document, mesh)).collect();
    let (nodes, hierarchy) = (nodes::read(document), Hierarchy::of(document));
    let order = static_order(&nodes, &hierarchy);
    let mut places: Vec<Option<Place>> = vec![None; nodes.len()];
    for &index in &order {
        let (node, above) = (&nodes[index], hierarchy.parents[index].and_then(|parent| places[parent]));
        let entity = if node.entity.is_some() { Some(index) } else { above.and_then(|above| above.entity) };
        places[index] =
            Some(Place { world: above.map_or(node.matrix, |above| above.world * node.matrix), entity });
    }
    let batches = find_batches(&nodes, &hierarchy, &places, |mesh| boxes[mesh].is_some());
    if batches.is_empty() {
        return;
    }
    let (is_instanced, is_removed) = find_spent_nodes(&nodes, &hierarchy, &order, &batches);

    // The parts of the same entities share one table.
    let (mut groups, mut known) = (Vec::<(JsonBuf, Vec<Batch>)>::new(), FxHashMap::default());
    for batch in batches {
        let owners: Vec<_> = batch.instances.iter().map(|instance| instance.owner).collect();
        let group = *known.entry(owners).or_insert_with_key(|owners: &Vec<usize>| {
            let rows = owners.iter().map(|&owner| {
                let parent = hierarchy.parents[owner];
                let entity = parent.and_then(|parent| nodes[places[parent]?.entity?].entity.as_deref());
                let parent = entity.or_else(|| nodes[parent?].name.as_deref());
                table::Row { node: &nodes[owner], parent, is_removed: is_removed[owner] }
            });
            groups.push((table::write(&Vec::from_iter(rows)), Vec::new()));
            groups.len() - 1
        });
        groups[group].1.push(batch);
    }
    drop(nodes);

    for index in (0..is_removed.len()).filter(|index| is_instanced[*index] && !is_removed[*index]) {
        document.items_mut(List::Nodes)[index].remove("mesh");
    }
    for (table, batches) in groups {
        let mut parts: Vec<_> = batches.into_iter().map(|batch| batch.into_node(document, &boxes)).collect();
        let mut holder = match parts.len() {
            1 => parts.remove(0),
            _ => {
                object! { "children": Vec::from_iter(parts.into_iter().map(|part| document.push(List::Nodes, part))) }
            }
        };
        holder.entry("extras").set(INSTANCES, table);
        let holder = document.push(List::Nodes, holder);
        document.items_mut(List::Scenes)[scene].entry("nodes").items_mut().push(holder.into());
    }
    document.retain(List::Nodes, |index| is_removed.get(index) != Some(&true));
    document.require_extensions([INSTANCING]);
}

/// Returns the box of a mesh, if it can be instanced. three.js instances only triangles.
fn instanced_bounds(document: &Document, mesh: JsonRef<'_>) -> Option<[DVec3; 2]> {
    let is_rigid = |primitive: JsonRef<'_>| {
        primitive.index("mode").unwrap_or(4) >= 4
            && primitive.get("targets").is_none()
            && is_opaque(document, primitive)
    };
    bounds(document, mesh).filter(|_| mesh.list("primitives").all(is_rigid))
}

/// Groups the same parts of entities first, and then whatever else has the same mesh.
fn find_batches(
    nodes: &[Node<'_>],
    hierarchy: &Hierarchy,
    places: &[Option<Place>],
    can_instance: impl Fn(usize) -> bool,
) -> Vec<Batch> {
    let (mut batches, mut known) = (Vec::<Batch>::new(), FxHashMap::default());
    let mut loose = BTreeMap::<usize, Vec<Instance>>::new();
    for (index, (node, place)) in nodes.iter().zip(places).enumerate() {
        let Some((mesh, place)) = node.mesh.filter(|mesh| can_instance(*mesh)).zip(*place) else { continue };
        let Some(instance) = Instance::new(index, place.world) else { continue };
        match place
            .entity
            .and_then(|entity| Some((entity, PartKey::new(nodes, hierarchy, mesh, index, entity)?)))
        {
            Some((owner, key)) => {
                let batch = *known.entry(key).or_insert_with_key(|key: &PartKey<'_>| {
                    batches.push(Batch { mesh, json: key.to_node(node), instances: Vec::new() });
                    batches.len() - 1
                });
                batches[batch].instances.push(Instance { owner, ..instance });
            }
            None => loose.entry(mesh).or_default().push(instance),
        }
    }
    for Batch { mesh, instances, .. } in batches.extract_if(.., |batch| batch.instances.len() == 1) {
        let as_itself = |instance: Instance| Instance { owner: instance.node, ..instance };
        loose.entry(mesh).or_default().extend(instances.into_iter().map(as_itself));
    }
    for (mesh, mut instances) in loose {
        let is_named = |instance: &Instance| {
            nodes[instance.node].name.is_some() && nodes[instance.node].entity.is_none()
        };
        if instances.len() < FEWEST_NAMED_COPIES {
            instances.retain(|instance| !is_named(instance));
        }
        if instances.len() > 1 {
            instances.sort_by_key(|instance| instance.node);
            batches.push(Batch { mesh, json: object! {}, instances });
        }
    }
    batches
}

/// Returns for each node whether it loses its mesh, and whether nothing is left of it that the batches do not tell.
fn find_spent_nodes(
    nodes: &[Node<'_>],
    hierarchy: &Hierarchy,
    order: &[usize],
    batches: &[Batch],
) -> (Vec<bool>, Vec<bool>) {
    let (mut is_instanced, mut is_told) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for &Instance { node, owner, .. } in batches.iter().flat_map(|batch| &batch.instances) {
        (is_instanced[node], is_told[node], is_told[owner]) = (true, true, true);
        let between = std::iter::successors(Some(node), |node| hierarchy.parents[*node]);
        for group in between.take_while(|group| *group != owner) {
            is_told[group] |= nodes[group].extras.is_none();
        }
    }
    let mut is_removed = vec![false; nodes.len()];
    for &index in order.iter().rev() {
        is_removed[index] = is_told[index]
            && !nodes[index].has_attachment
            && (nodes[index].mesh.is_none() || is_instanced[index])
            && hierarchy.children[index].iter().all(|child| is_removed[*child]);
    }
    (is_instanced, is_removed)
}

impl<'a> PartKey<'a> {
    fn new(
        nodes: &'a [Node<'_>],
        hierarchy: &Hierarchy,
        mesh: usize,
        node: usize,
        entity: usize,
    ) -> Option<Self> {
        let (mut names, mut offset, mut next) = (Vec::new(), DMat4::IDENTITY, node);
        while next != entity {
            names.push(nodes[next].name.as_deref());
            offset = nodes[next].matrix * offset;
            next = hierarchy.parents[next].filter(|_| names.len() <= DEEPEST_PART)?;
        }
        let extras = nodes[node].extras.filter(|_| node != entity);
        let has_room = |extras: JsonRef<'_>| {
            extras.type_of() == Type::Object && extras.get(PART).or(extras.get(INSTANCES)).is_none()
        };
        let offset = offset.to_cols_array().map(|number| (number as f32 + 0.0).to_bits());
        extras.is_none_or(has_room).then(|| Self {
            mesh,
            names,
            extras: extras.map(|extras| extras.to_string()),
            offset,
        })
    }

    /// Returns the start of the node that draws this part, given one of the nodes that it replaces.
    fn to_node(&self, replaced: &Node<'_>) -> JsonBuf {
        let offset = self.offset.map(f32::from_bits);
        let is_moved = offset != DMat4::IDENTITY.to_cols_array().map(|number| number as f32);
        let groups: JsonBuf = self.names.iter().skip(1).rev().flatten().copied().collect();
        let part = object! { "groups": groups.unless_empty(), "offset": is_moved.then_some(offset) };
        let extras =
            JsonBuf::from(replaced.extras.filter(|_| self.extras.is_some())).with(PART, part.unless_empty());
        object! { "name": self.names.first().copied().flatten(), "extras": extras.unless_empty() }
    }
}

impl Instance {
    /// Returns `None` if `world` mirrors, flattens or shears, since instances share a winding and have no matrix.
    fn new(node: usize, world: DMat4) -> Option<Self> {
        let axes = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate().try_normalize());
        let [x, y, z] = [axes[0]?, axes[1]?, axes[2]?];
        let is_square = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < 1e-5);
        if !is_square
            || x.cross(y).dot(z) < 0.0
            || world.to_cols_array().iter().any(|number| !(*number as f32).is_finite())
        {
            return None;
        }
        let (scale, rotation, translation) = world.to_scale_rotation_translation();
        let rotation = rotation.normalize() * 1f64.copysign(rotation.w);
        Some(Self { node, owner: node, scale, rotation, translation })
    }
}

impl Batch {
    /// Writes the instances' accessors, rounded by less than the mesh's own vertices are, and returns their node.
    fn into_node(self, document: &mut Document, boxes: &[Option<[DVec3; 2]>]) -> JsonBuf {
        let (instances, [least, most]) = (&self.instances, boxes[self.mesh].unwrap_or_default());
        let (extent, reach) = ((most - least).max_element(), least.abs().max(most.abs()).max_element());
        // A mesh that lies away from its origin would magnify the rounding of a rotation or a scale.
        let is_near_origin = reach <= extent;

        let centre =
            instances.iter().map(|instance| instance.translation).sum::<DVec3>() / instances.len() as f64;
        let origin = Some(centre.round()).filter(|centre| centre.length() > FAR);
        let smallest =
            instances.iter().map(|instance| instance.scale.max_element()).fold(f64::INFINITY, f64::min);
        let translations: Vec<_> = instances
            .iter()
            .flat_map(|instance| (instance.translation - origin.unwrap_or_default()).to_array())
            .map(|number| snap(number, extent * smallest))
            .collect();
        let mut attributes =
            object! { "TRANSLATION": accessor::write(document, &translations, Format::floats(3), None) };

        if instances.iter().any(|instance| instance.rotation.xyz().length() > 1e-7) {
            let rotations: Vec<_> =
                instances.iter().flat_map(|instance| instance.rotation.to_array()).collect();
            let mut format =
                Format::new(if is_near_origin { ComponentType::I16 } else { ComponentType::F32 }, 4);
            format.normalized = is_near_origin;
            attributes.set("ROTATION", accessor::write(document, &rotations, format, None));
        }
        let scales = instances.iter().flat_map(|instance| instance.scale.to_array());
        if scales.clone().any(|factor| (factor - 1.0).abs() > 1e-6) {
            let scales = Vec::from_iter(
                scales.map(|factor| if is_near_origin { snap(factor, factor) } else { factor }),
            );
            attributes.set("SCALE", accessor::write(document, &scales, Format::floats(3), None));
        }
        self.json
            .with("mesh", self.mesh)
            .with("translation", origin.map(|origin| origin.to_array()))
            .with("extensions", object! { INSTANCING: object! { "attributes": attributes } })
    }
}

/// Rounds to a multiple of a power of two, which compresses well, by at most 1/131,072 of `extent`.
fn snap(number: f64, extent: f64) -> f64 {
    if !extent.is_normal() {
        return number;
    }
    let step = libm::ldexp(1.0, libm::ilogb(extent) - 16);
    (number / step).round() * step + 0.0
}
