//! Drawing primitives of one material at once.

use std::collections::BTreeMap;

use glam::{DMat3, DMat4, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::nodes::{self, bounds, is_opaque};
use crate::gltf::accessor::{self, ComponentType, Elements, Format, Layout, Target};
use crate::gltf::extensions::has_opaque_indices;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::passes::mesh::Allowance;
use crate::gltf::{Document, JsonBuf, JsonRef, List, object};

/// How many times the size of its smallest piece a joined mesh may be. A mesh is culled as a whole.
const WIDEST_SPREAD: f64 = 8.0;

/// A primitive, and the matrix that takes it into the mesh that it joins.
type Piece = (JsonBuf, DMat4);

/// Sibling nodes whose meshes become one.
struct Cluster {
    /// Each with its mesh and its matrix.
    nodes: Vec<(usize, usize, DMat4)>,
    corners: [DVec3; 2],
    smallest: f64,
}

/// Joins the primitives of a mesh that have one material, and the meshes of sibling nodes that nothing tells apart.
///
/// A node that has a name, extras or a clip keeps its own mesh, since a game may move or hide it. Vertices that several
/// meshes share are never copied.
pub(crate) fn join(document: &mut Document) {
    if has_opaque_indices(document) {
        return;
    }
    let (is_shared, mut allowance) = (shared_positions(document), Allowance::of(document));
    let mut is_removed = vec![false; document.count(List::Nodes)];
    for Cluster { nodes, .. } in find_clusters(document, &is_shared) {
        let pieces = nodes.iter().flat_map(|(_, mesh, matrix)| pieces_of(document, *mesh, *matrix)).collect();
        if let Some(primitives) = merge(document, pieces, &is_shared, &mut allowance) {
            let mesh = document.push(List::Meshes, object! { "primitives": primitives });
            document.items_mut(List::Nodes)[nodes[0].0] = object! { "mesh": mesh };
            nodes[1..].iter().for_each(|(node, ..)| is_removed[*node] = true);
        }
    }
    document.retain(List::Nodes, |node| !is_removed[node]);
    for mesh in 0..document.count(List::Meshes) {
        let is_plain = document.item(List::Meshes, mesh).is_some_and(|mesh| mesh.get("extensions").is_none());
        let pieces = pieces_of(document, mesh, DMat4::IDENTITY);
        if is_plain && let Some(primitives) = merge(document, pieces, &is_shared, &mut allowance) {
            document.items_mut(List::Meshes)[mesh].set("primitives", primitives);
        }
    }
}

fn pieces_of(document: &Document, mesh: usize, matrix: DMat4) -> Vec<Piece> {
    let primitives = document.item(List::Meshes, mesh).into_iter().flat_map(|mesh| mesh.list("primitives"));
    primitives.map(|primitive| (primitive.into(), matrix)).collect()
}

/// Returns for each accessor whether it is the positions of more than one mesh.
fn shared_positions(document: &Document) -> Vec<bool> {
    let count = document.count(List::Accessors);
    let (mut users, mut is_shared) = (vec![None; count], vec![false; count]);
    for (index, mesh) in document.items(List::Meshes).enumerate() {
        for positions in
            mesh.list("primitives").filter_map(|primitive| primitive.get("attributes")?.index("POSITION"))
        {
            is_shared[positions] |= *users[positions].get_or_insert(index) != index;
        }
    }
    is_shared
}

/// Returns what primitives must have in common to be joined, or `None` if this one must stay by itself.
fn key_of(document: &Document, primitive: JsonRef<'_>, is_shared: &[bool]) -> Option<String> {
    let is_plain =
        primitive.members().all(|(key, _)| ["attributes", "indices", "material", "mode"].contains(&&*key));
    let positions = primitive.get("attributes")?.index("POSITION")?;
    let is_triangles = primitive.index("mode").unwrap_or(4) == 4;
    if !is_plain
        || !is_triangles
        || is_shared.get(positions) == Some(&true)
        || !is_opaque(document, primitive)
    {
        return None;
    }
    let layouts = primitive.map("attributes").map(|(name, index)| {
        let accessor = document.item(List::Accessors, index.as_index()?)?;
        accessor.get("bufferView")?;
        let layout = ["type", "componentType", "normalized"]
            .map(|key| accessor.get(key).map(|value| value.to_string()));
        Some((name, layout))
    });
    Some(format!("{:?} {:?}", primitive.index("material"), layouts.collect::<Option<BTreeMap<_, _>>>()?))
}

fn find_clusters(document: &Document, is_shared: &[bool]) -> Vec<Cluster> {
    let is_anonymous = |node: JsonRef<'_>| node.get("mesh").is_some() && node.get("name").is_none();
    if document.items(List::Nodes).filter(|node| is_anonymous(*node)).nth(1).is_none() {
        return Vec::new();
    }
    let (nodes, hierarchy) = (nodes::read(document), Hierarchy::of(document));
    let mut users = vec![0usize; document.count(List::Meshes)];
    nodes.iter().filter_map(|node| node.mesh).for_each(|mesh| users[mesh] += 1);
    let (mut clusters, mut open) = (Vec::<Cluster>::new(), FxHashMap::<_, usize>::default());
    for index in hierarchy.preorder(&hierarchy.roots, |_| true) {
        let (node, parent) = (&nodes[index], hierarchy.parents[index]);
        let is_bare =
            node.name.is_none() && node.extras.is_none() && !node.has_attachment && !node.is_dynamic;
        let is_movable = is_bare && hierarchy.children[index].is_empty() && node.matrix.determinant() > 0.0;
        let Some(mesh) = node.mesh.filter(|mesh| is_movable && users[*mesh] == 1) else { continue };
        let Some(json) = document.item(List::Meshes, mesh).filter(|json| json.len() == 1) else { continue };
        let keys = json.list("primitives").map(|primitive| key_of(document, primitive, is_shared));
        let Some((mut keys, corners)) = keys.collect::<Option<Vec<_>>>().zip(bounds(document, json)) else {
            continue;
        };

        let [least, most] = moved_box(corners, node.matrix);
        let (size, key) = ((most - least).max_element(), (parent, keys.swap_remove(0)));
        if let Some(cluster) = open.get(&key).map(|cluster| &mut clusters[*cluster]) {
            let corners = [cluster.corners[0].min(least), cluster.corners[1].max(most)];
            if (corners[1] - corners[0]).max_element() <= WIDEST_SPREAD * cluster.smallest.min(size) {
                (cluster.corners, cluster.smallest) = (corners, cluster.smallest.min(size));
                cluster.nodes.push((index, mesh, node.matrix));
                continue;
            }
        }
        open.insert(key, clusters.len());
        clusters.push(Cluster {
            nodes: vec![(index, mesh, node.matrix)],
            corners: [least, most],
            smallest: size,
        });
    }
    clusters.retain(|cluster| cluster.nodes.len() > 1);
    clusters
}

/// Returns the box around a box that `matrix` has moved.
fn moved_box([least, most]: [DVec3; 2], matrix: DMat4) -> [DVec3; 2] {
    let centre = matrix.transform_point3((least + most) / 2.0);
    let half = DMat3::from_mat4(matrix).abs() * (most - least) / 2.0;
    [centre - half, centre + half]
}

/// Returns the primitives that draw `pieces`, unless those would be no fewer, or one is damaged or too large.
fn merge(
    document: &mut Document,
    pieces: Vec<Piece>,
    is_shared: &[bool],
    allowance: &mut Allowance,
) -> Option<Vec<JsonBuf>> {
    let (count, mut groups, mut known) = (pieces.len(), Vec::<Vec<Piece>>::new(), FxHashMap::default());
    for piece in pieces {
        let key = key_of(document, piece.0.view(), is_shared);
        let group = key.map_or(groups.len(), |key| *known.entry(key).or_insert(groups.len()));
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(piece);
    }
    if groups.len() == count {
        return None;
    }
    let mut decoded = FxHashMap::default();
    let join = |group: Vec<Piece>| match &group[..] {
        [(primitive, matrix)] if *matrix == DMat4::IDENTITY => Some(primitive.clone()),
        _ if !allowance.take(accessors_to_copy(document, &group)) => None,
        _ => concatenate(document, &group, &mut decoded),
    };
    groups.into_iter().map(join).collect()
}

/// Returns the accessors that joining `pieces` reads. Vertices that several of them index count once.
fn accessors_to_copy<'a>(document: &'a Document, pieces: &[Piece]) -> Vec<JsonRef<'a>> {
    let (mut accessors, mut seen) = (Vec::new(), FxHashSet::default());
    for primitive in pieces.iter().map(|(primitive, _)| primitive.view()) {
        let indices = primitive.index("indices");
        let attributes = primitive.map("attributes").filter_map(|(_, index)| index.as_index());
        accessors.extend(attributes.filter(|index| seen.insert(*index) || indices.is_none()).chain(indices));
    }
    accessors.into_iter().filter_map(|index| document.item(List::Accessors, index)).collect()
}

/// Returns one primitive with the triangles of all `pieces`, and only the vertices that those use.
fn concatenate(
    document: &mut Document,
    pieces: &[Piece],
    decoded: &mut FxHashMap<usize, Elements>,
) -> Option<JsonBuf> {
    let first = pieces[0].0.view();
    let mut columns = Vec::new();
    for (name, index) in first.map("attributes") {
        let format = Layout::of(document.item(List::Accessors, index.as_index()?)?)?.format;
        columns.push((name.into_owned(), format, Vec::<f64>::new()));
    }
    let (mut indices, mut count) = (Vec::<u32>::new(), 0u32);
    for (primitive, matrix) in pieces {
        let attributes = primitive.view().get("attributes")?;
        let vertices = document.item(List::Accessors, attributes.index("POSITION")?)?.index("count")?;
        let mut corners: Vec<usize> = match primitive.view().index("indices") {
            Some(index) => {
                accessor::read(document, index)?.numbers.into_iter().map(|corner| corner as usize).collect()
            }
            None => (0..vertices).collect(),
        };
        corners.truncate(corners.len() / 3 * 3);
        let (mut used, mut new_indices) = (Vec::new(), FxHashMap::default());
        for corner in corners {
            indices.push(count.checked_add(*new_indices.entry(corner).or_insert_with(|| {
                used.push(corner);
                used.len() as u32 - 1
            }))?);
        }
        count = count.checked_add(used.len().try_into().ok()?)?;
        for (name, format, numbers) in &mut columns {
            let (index, start, width) = (attributes.index(name)?, numbers.len(), format.width);
            if let std::collections::hash_map::Entry::Vacant(entry) = decoded.entry(index) {
                entry.insert(accessor::read(document, index)?);
            }
            for &vertex in &used {
                numbers.extend_from_slice(decoded[&index].numbers.chunks(width).nth(vertex)?);
            }
            if *matrix != DMat4::IDENTITY && width >= 3 {
                transform(name, &mut numbers[start..], width, *matrix);
                if name == "POSITION" {
                    *format = Format::floats(width);
                }
            }
        }
    }
    if indices.is_empty() {
        return None;
    }
    let attributes = columns.into_iter().map(|(name, format, numbers)| {
        let index = accessor::write(document, &numbers, format, Some(Target::Vertices));
        // Compression may round directions, which bounds would then no longer fit.
        if name != "POSITION" {
            let json = &mut document.items_mut(List::Accessors)[index];
            *json = json.view().without(&["min", "max"]);
        }
        (name.into(), index.into())
    });
    let attributes = JsonBuf::Object(attributes.collect());
    let component = if count <= u16::MAX.into() { ComponentType::U16 } else { ComponentType::U32 };
    let indices = accessor::write(document, &indices, Format::new(component, 1), Some(Target::Indices));
    Some(object! { "attributes": attributes, "indices": indices, "material": first.index("material") })
}

/// Moves the elements of the attribute `name`, if it is one that a matrix moves.
fn transform(name: &str, numbers: &mut [f64], width: usize, matrix: DMat4) {
    let for_normals = DMat3::from_mat4(matrix).inverse().transpose();
    for element in numbers.chunks_mut(width) {
        let vector = DVec3::from_slice(element);
        let moved = match name {
            "POSITION" => matrix.transform_point3(vector),
            "NORMAL" => (for_normals * vector).normalize_or(vector),
            "TANGENT" => matrix.transform_vector3(vector).normalize_or(vector),
            _ => return,
        };
        element[..3].copy_from_slice(&moved.to_array());
    }
}
