//! Finding the nodes that can be drawn as instances of one mesh.

use std::collections::BTreeMap;

use glam::DMat4;
use rustc_hash::FxHashMap;

use super::nodes::{Node, bounds, is_opaque};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, JsonBuf, JsonRef, List, object};

/// A game finds a model's nodes by name, as it does a car's wheels. Only this many copies are worth losing those nodes.
const FEWEST_NAMED_COPIES: usize = 8;
/// A mesh that is further below its entity is not taken for a part of it.
const DEEPEST_PART: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Instance {
    /// The node that has the mesh.
    pub node: usize,
    /// The node that its row of a table stands for: its entity, or else itself.
    pub owner: usize,
    /// The nearest entity above `owner`.
    pub entity_above: Option<usize>,
    pub world: DMat4,
}

/// Instances that are the same part of their entities, or that each stand for themselves.
pub(super) struct Part {
    /// What their nodes have in common.
    pub json: JsonBuf,
    pub instances: Vec<Instance>,
}

/// The instances of one draw.
pub(super) struct Batch {
    pub mesh: usize,
    pub parts: Vec<Part>,
}

impl Batch {
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.parts.iter().flat_map(|part| &part.instances)
    }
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

/// Returns a batch for each geometry that several of the nodes in `order` draw. Those stand still, and come before their
/// children.
pub(super) fn find(
    document: &Document,
    nodes: &[Node<'_>],
    hierarchy: &Hierarchy,
    order: &[usize],
) -> Vec<Batch> {
    // The matrix of each node, and the nearest entity at or above it.
    let mut places: Vec<Option<(DMat4, Option<usize>)>> = vec![None; nodes.len()];
    for &index in order {
        let above = hierarchy.parents[index].and_then(|parent| places[parent]);
        let (node, (world, entity)) = (&nodes[index], above.unwrap_or((DMat4::IDENTITY, None)));
        places[index] = Some((world * node.matrix, node.entity.as_ref().map(|_| index).or(entity)));
    }
    let entity_above = |node: usize| places[hierarchy.parents[node]?]?.1;

    let geometries = geometries(document);
    let (mut keyed, mut known) = (Vec::<(usize, Part)>::new(), FxHashMap::default());
    let mut loose = BTreeMap::<usize, Vec<Instance>>::new();
    for (node, place) in places.iter().enumerate() {
        let Some((mesh, (world, entity))) = nodes[node].mesh.zip(*place) else { continue };
        if geometries[mesh].is_none() || !is_upright(world) {
            continue;
        }
        let instance = |owner| Instance { node, owner, entity_above: entity_above(owner), world };
        match entity.and_then(|entity| Some((entity, PartKey::new(nodes, hierarchy, mesh, node, entity)?))) {
            Some((entity, key)) => {
                let part = *known.entry(key).or_insert_with_key(|key: &PartKey<'_>| {
                    keyed.push((mesh, Part { json: key.to_json(&nodes[node]), instances: Vec::new() }));
                    keyed.len() - 1
                });
                keyed[part].1.instances.push(instance(entity));
            }
            None => loose.entry(mesh).or_default().push(instance(node)),
        }
    }
    // What is a part of only one entity stands for itself.
    for (mesh, part) in keyed.extract_if(.., |(_, part)| part.instances.len() == 1) {
        let Instance { node, world, .. } = part.instances[0];
        loose.entry(mesh).or_default().push(Instance {
            node,
            owner: node,
            entity_above: entity_above(node),
            world,
        });
    }
    let loose = loose.into_iter().map(|(mesh, mut instances)| {
        instances.sort_by_key(|instance| instance.node);
        (mesh, Part { json: object! {}, instances })
    });

    let name_of = |mesh: usize| document.item(List::Meshes, mesh)?.text("name");
    let mut batches = BTreeMap::<Option<usize>, Batch>::new();
    for (mesh, mut part) in keyed.into_iter().chain(loose) {
        let batch = batches.entry(geometries[mesh]).or_insert(Batch { mesh, parts: Vec::new() });
        part.json
            .set("mesh", name_of(mesh).filter(|name| Some(name) != name_of(batch.mesh).as_ref()).as_deref());
        batch.parts.push(part);
    }
    batches.into_values().filter_map(|batch| worth_drawing(batch, nodes)).collect()
}

fn worth_drawing(mut batch: Batch, nodes: &[Node<'_>]) -> Option<Batch> {
    if batch.instances().count() < FEWEST_NAMED_COPIES {
        let is_found_by_name = |owner: &Node<'_>| owner.name.is_some() && owner.entity.is_none();
        for part in &mut batch.parts {
            part.instances.retain(|instance| !is_found_by_name(&nodes[instance.owner]));
        }
        batch.parts.retain(|part| !part.instances.is_empty());
    }
    let count = batch.instances().count();
    (count > 1).then_some(batch)
}

/// Returns for each mesh that can be instanced the first that differs from it only in name. three.js instances only triangles.
fn geometries(document: &Document) -> Vec<Option<usize>> {
    let is_rigid = |primitive: JsonRef<'_>| {
        primitive.index("mode").unwrap_or(4) >= 4
            && primitive.get("targets").is_none()
            && is_opaque(document, primitive)
    };
    let mut known = FxHashMap::default();
    let first_like = |(index, mesh): (usize, JsonRef<'_>)| {
        bounds(document, mesh).filter(|_| mesh.list("primitives").all(is_rigid))?;
        Some(*known.entry(mesh.without(&["name"]).to_text()).or_insert(index))
    };
    document.items(List::Meshes).enumerate().map(first_like).collect()
}

/// Whether `world` neither mirrors, flattens nor shears. Instances share a winding, and have no matrix.
fn is_upright(world: DMat4) -> bool {
    let axes = [world.x_axis, world.y_axis, world.z_axis].map(|axis| axis.truncate().try_normalize());
    let [Some(x), Some(y), Some(z)] = axes else { return false };
    [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < 1e-5)
        && x.cross(y).dot(z) > 0.0
        && world.to_cols_array().iter().all(|number| (*number as f32).is_finite())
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
        let extras = nodes[node].extras.filter(|_| node != entity).map(|extras| extras.to_string());
        // Adding zero turns -0 into 0.
        let offset = offset.to_cols_array().map(|number| (number as f32 + 0.0).to_bits());
        Some(Self { mesh, names, extras, offset })
    }

    /// Returns what the nodes of this part have in common, given one of them.
    fn to_json(&self, node: &Node<'_>) -> JsonBuf {
        let offset = self.offset.map(f32::from_bits);
        let is_moved = offset != DMat4::IDENTITY.to_cols_array().map(|number| number as f32);
        let groups: JsonBuf = self.names.iter().skip(1).rev().flatten().copied().collect();
        object! {
            "name": self.names.first().copied().flatten(),
            "groups": groups.unless_empty(),
            "offset": is_moved.then_some(offset),
            "extras": node.extras.filter(|_| self.extras.is_some()),
        }
    }
}
