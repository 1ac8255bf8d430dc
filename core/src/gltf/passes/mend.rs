use std::collections::BTreeSet;

use crate::gltf::{Document, JsonBuf, JsonRef, List, links, object};
use crate::json::Type;

/// Makes valid what exporters are known to get wrong, where loaders agree on what is meant. The document need not have been
/// validated, no index changes, and a valid one is not touched.
pub(crate) fn mend(document: &mut Document) {
    remove_null_links(document);
    for list in [List::Nodes, List::BufferViews] {
        edit_items(document, list, |item| {
            let is_blank = |key: &&str| match (*key, item.get(key)) {
                ("byteStride", Some(stride)) => stride.as_index() == Some(0),
                (_, value) => value.is_some_and(|value| value.type_of() == Type::Array && value.is_empty()),
            };
            let keys: &[_] = if list == List::Nodes { &["children", "weights"] } else { &["byteStride"] };
            let blank: Vec<_> = keys.iter().copied().filter(is_blank).collect();
            (!blank.is_empty()).then(|| item.without(&blank))
        });
    }
    fill_empty_meshes(document);
    list_only_roots(document);
}

/// Replaces each item for which `edit` returns another.
fn edit_items(document: &mut Document, list: List, edit: impl Fn(JsonRef<'_>) -> Option<JsonBuf>) {
    let edited = document.items(list).enumerate().filter_map(|(index, item)| Some((index, edit(item)?)));
    for (index, item) in edited.collect::<Vec<_>>() {
        document.items_mut(list)[index] = item;
    }
}

/// Exporters that serialise a struct write -1 or `null` for no item.
fn remove_null_links(document: &mut Document) {
    let is_null = |value: JsonRef<'_>| {
        value.type_of() == Type::Null || value.as_index().is_none() && value.as_f64() == Some(-1.0)
    };
    for list in [List::Nodes, List::Meshes, List::Materials, List::Textures] {
        edit_items(document, list, |item| links::without(item, list, is_null));
    }
    // A joint can't be left out, since vertices name it by its position.
    edit_items(document, List::Skins, |skin| {
        skin.get("skeleton").filter(|node| is_null(*node)).map(|_| skin.without(&["skeleton"]))
    });
}

/// A mesh must have a primitive. One with none keeps its index by getting a triangle of no size, which no node draws.
fn fill_empty_meshes(document: &mut Document) {
    let is_empty = |mesh: JsonRef<'_>| {
        mesh.type_of() == Type::Object
            && mesh.get("primitives").is_none_or(|list| list.type_of() == Type::Array && list.is_empty())
    };
    let empty: BTreeSet<_> = document
        .items(List::Meshes)
        .enumerate()
        .filter(|(_, mesh)| is_empty(*mesh))
        .map(|(index, _)| index)
        .collect();
    if empty.is_empty() {
        return;
    }
    let zeros =
        object! { "componentType": 5126, "type": "VEC3", "count": 3, "min": [0usize; 3], "max": [0usize; 3] };
    let primitives = JsonBuf::from([
        object! { "attributes": object! { "POSITION": document.push(List::Accessors, zeros) } },
    ]);
    edit_items(document, List::Meshes, |mesh| {
        is_empty(mesh).then(|| mesh.without(&["weights"]).with("primitives", primitives.clone()))
    });
    edit_items(document, List::Nodes, |node| {
        node.index("mesh")
            .filter(|mesh| empty.contains(mesh))
            .map(|_| node.without(&["mesh", "skin", "weights"]))
    });
}

/// A scene may list only nodes that have no parent, each once. A listed child stands for the root above it, as in Blender.
fn list_only_roots(document: &mut Document) {
    let mut roots: Vec<_> = (0..document.count(List::Nodes)).collect();
    let mut parents = vec![None; roots.len()];
    for (index, node) in document.items(List::Nodes).enumerate() {
        for child in node.list("children").filter_map(JsonRef::as_index).filter(|child| *child < roots.len())
        {
            parents[child] = Some(index);
        }
    }
    let mut children = vec![Vec::new(); roots.len()];
    parents
        .iter()
        .enumerate()
        .for_each(|(child, parent)| parent.iter().for_each(|parent| children[*parent].push(child)));
    // A node in a cycle is below no root, so it is left for validation to report.
    let mut waiting: Vec<_> = (0..roots.len()).filter(|node| parents[*node].is_none()).collect();
    while let Some(node) = waiting.pop() {
        for &child in &children[node] {
            roots[child] = roots[node];
            waiting.push(child);
        }
    }
    edit_items(document, List::Scenes, |scene| {
        let listed: Vec<_> = scene.list("nodes").map(JsonRef::as_index).collect::<Option<_>>()?;
        let mut mended: Vec<_> =
            listed.iter().map(|node| roots.get(*node).copied()).collect::<Option<_>>()?;
        let mut seen = BTreeSet::new();
        mended.retain(|node| seen.insert(*node));
        (mended != listed).then(|| JsonBuf::from(scene).with("nodes", mended))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(before: &str, after: &str) {
        let mut document = Document::parse(before, &[]);
        mend(&mut document);
        document.assert_json(after);
    }

    #[test]
    fn a_scene_lists_each_root_once() {
        let nodes = r#""nodes": [{"children": [1]}, {"children": [2]}, {}, {}]"#;
        for listed in ["[2, 3]", "[0, 1, 2, 3]", "[0, 3, 0]", "[0, 3]"] {
            check(
                &format!(r#"{{"scenes": [{{"nodes": {listed}}}], {nodes}}}"#),
                &format!(r#"{{"scenes": [{{"nodes": [0, 3]}}], {nodes}}}"#),
            );
        }
    }

    #[test]
    fn a_cycle_or_a_missing_node_is_left_for_validation() {
        for json in [
            r#"{"scenes": [{"nodes": [0]}], "nodes": [{"children": [1]}, {"children": [0]}]}"#,
            r#"{"scenes": [{"nodes": [5]}]}"#,
        ] {
            check(json, json);
        }
    }

    #[test]
    fn what_stands_for_nothing_is_removed() {
        check(
            r#"{"nodes": [{"mesh": -1, "skin": null, "children": [], "extras": {"mesh": -1}}], "skins": [{"joints": [-1], "skeleton": -1}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": -1}, "material": -1}]}],
                "materials": [{"normalTexture": {"index": -1}}], "bufferViews": [{"byteStride": 0}, {"byteStride": 4}]}"#,
            r#"{"nodes": [{"extras": {"mesh": -1}}], "skins": [{"joints": [-1]}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                "materials": [{}], "bufferViews": [{}, {"byteStride": 4}]}"#,
        );
    }

    #[test]
    fn an_empty_mesh_keeps_its_index_and_is_not_drawn() {
        check(
            r#"{"nodes": [{"mesh": 0}], "meshes": [{"primitives": []}]}"#,
            r#"{"nodes": [{}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
                "accessors": [{"componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [0, 0, 0]}]}"#,
        );
    }
}
