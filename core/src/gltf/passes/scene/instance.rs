//! Drawing the copies of a mesh at once, with EXT_mesh_gpu_instancing.

use glam::{DQuat, DVec3};
use rustc_hash::FxHashMap;

use super::INSTANCING;
use super::batches::{self, Batch, Instance};
use super::nodes::{self, Node, bounds, static_order};
use super::table::{self, INSTANCES, PARTS};
use crate::gltf::accessor::{self, Format};
use crate::gltf::extensions::has_opaque_indices;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::{Document, List, object};

/// How far from the origin instances must lie before their node is moved there, to keep their 32 bits precise.
const FAR: f64 = 4096.0;

/// Replaces the nodes that draw one mesh with one node that draws it many times.
///
/// It passes over whatever may move or be hidden, is mirrored or sheared, or is see-through. A node that is left with
/// nothing to do is removed, and becomes a row of a [`table`] in the extras.
pub(crate) fn instance(document: &mut Document) {
    let Some(scene) = document.scene_index().filter(|_| !has_opaque_indices(document)) else { return };
    let (nodes, hierarchy) = (nodes::read(document), Hierarchy::of(document));
    let order = static_order(&nodes, &hierarchy);
    let mut batches = batches::find(document, &nodes, &hierarchy, &order);
    if batches.is_empty() {
        return;
    }
    let (is_instanced, is_removed) = find_spent_nodes(&nodes, &hierarchy, &order, &batches);

    // The parts of the same entities share one table.
    let (mut tables, mut known) = (Vec::new(), FxHashMap::default());
    for part in batches.iter_mut().flat_map(|batch| &mut batch.parts) {
        let owners: Vec<_> = part.instances.iter().map(|instance| instance.owner).collect();
        let table = *known.entry(owners).or_insert_with(|| {
            let rows = part.instances.iter().map(|&Instance { owner, entity_above, .. }| {
                let parent = entity_above.and_then(|entity| nodes[entity].entity.as_deref());
                let parent = parent.or_else(|| nodes[hierarchy.parents[owner]?].name.as_deref());
                table::Row { node: &nodes[owner], parent, is_removed: is_removed[owner] }
            });
            tables.push(table::write(&Vec::from_iter(rows)));
            tables.len() - 1
        });
        part.json.members_mut().insert(0, ("table".into(), table.into()));
    }
    drop(nodes);

    for index in (0..is_removed.len()).filter(|index| is_instanced[*index] && !is_removed[*index]) {
        document.items_mut(List::Nodes)[index].remove("mesh");
    }
    let children = Vec::from_iter(batches.into_iter().map(|batch| add_node(document, batch)));
    let holder =
        object! { "name": "Instances", "children": children, "extras": object! { INSTANCES: tables } };
    let holder = document.push(List::Nodes, holder);
    document.items_mut(List::Scenes)[scene].entry("nodes").items_mut().push(holder.into());
    document.retain(List::Nodes, |index| is_removed.get(index) != Some(&true));
    document.require_extensions([INSTANCING]);
}

/// Returns for each node whether it loses its mesh, and whether nothing is left of it that the batches do not tell.
fn find_spent_nodes(
    nodes: &[Node<'_>],
    hierarchy: &Hierarchy,
    order: &[usize],
    batches: &[Batch],
) -> (Vec<bool>, Vec<bool>) {
    let (mut is_instanced, mut is_told) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    for &Instance { node, owner, .. } in batches.iter().flat_map(Batch::instances) {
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

/// Adds the node that draws a batch, and returns its index.
///
/// Rounding the transforms moves a vertex by at most 1/32,768 of the mesh's extent. `quantize` leaves room for that.
fn add_node(document: &mut Document, batch: Batch) -> usize {
    let mesh = document.item(List::Meshes, batch.mesh);
    let [least, most] = mesh.and_then(|mesh| bounds(document, mesh)).unwrap_or_default();
    let (extent, reach) = ((most - least).max_element(), least.abs().max(most.abs()).length());
    // A mesh that lies away from its origin magnifies the rounding of a rotation or a scale.
    let closeness = extent / reach;
    let (scales, (rotations, translations)): (Vec<DVec3>, (Vec<DQuat>, Vec<DVec3>)) = batch
        .instances()
        .map(|instance| instance.world.to_scale_rotation_translation())
        .map(|(scale, rotation, translation)| {
            (scale, (rotation.normalize() * 1f64.copysign(rotation.w), translation))
        })
        .unzip();

    let centre = translations.iter().sum::<DVec3>() / translations.len() as f64;
    let origin = Some(centre.round()).filter(|centre| centre.length() > FAR);
    let translations =
        translations.iter().flat_map(|translation| (translation - origin.unwrap_or_default()).to_array());
    let smallest = extent * scales.iter().map(|scale| scale.min_element()).fold(f64::INFINITY, f64::min);
    // No grid is worth being finer than the 24 bits of the farthest.
    let scope = smallest.max(translations.clone().fold(0.0, |most, number| number.abs().max(most)) / 64.0);
    let is_rounded = translations.clone().any(|number| snap(number, scope) != number);
    let translations = Vec::from_iter(translations.map(|number| snap(number, scope)));
    let mut attributes =
        object! { "TRANSLATION": accessor::write(document, &translations, Format::floats(3), None) };

    let factors = scales.iter().flat_map(|scale| scale.to_array());
    let is_scaled = factors.clone().any(|factor| (factor - 1.0).abs() > 1e-6 * closeness.min(1.0));
    if rotations.iter().any(|rotation| rotation.xyz().length() > 1e-7 * closeness.min(1.0)) {
        // The error may be four times that of one `snap`, and rotations get what translations and scales leave of it.
        let share = 4.0 - if is_rounded { 3f64.sqrt() } else { 0.0 } - f64::from(u8::from(is_scaled));
        // A loader need not normalise a quaternion, so its error can move a point four times as far.
        let in_use = (0..4).filter(|nth| rotations.iter().any(|rotation| rotation.to_array()[*nth] != 0.0));
        let scope = closeness * share / (4.0 * (in_use.count() as f64).sqrt());
        let numbers = rotations.iter().flat_map(|rotation| rotation.to_array());
        let numbers = Vec::from_iter(numbers.map(|number| snap(number, scope)));
        attributes.set("ROTATION", accessor::write(document, &numbers, Format::floats(4), None));
    }
    if is_scaled {
        let factors = Vec::from_iter(factors.map(|factor| snap(factor, factor * closeness)));
        attributes.set("SCALE", accessor::write(document, &factors, Format::floats(3), None));
    }
    let node = object! {
        "mesh": batch.mesh,
        "translation": origin.map(|origin| origin.to_array()),
        "extensions": object! { INSTANCING: object! { "attributes": attributes } },
        "extras": object! { PARTS: Vec::from_iter(batch.parts.into_iter().map(|part| part.json)) },
    };
    document.push(List::Nodes, node)
}

/// Rounds to a multiple of a power of two, which compresses well, by at most 1/131,072 of `extent`.
fn snap(number: f64, extent: f64) -> f64 {
    if !extent.is_normal() {
        return number;
    }
    let step = libm::ldexp(1.0, libm::ilogb(extent) - 16);
    (number / step).round() * step + 0.0
}
