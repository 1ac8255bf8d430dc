//! Random scenes, and random edits to them.

use proptest::prelude::*;

use super::*;
use crate::json::tests::seeded;

#[derive(Clone, Debug)]
struct Node {
    name: String,
    parent: usize,
    size: u32,
    image: u32,
    is_deleted: bool,
}

/// Writes a scene as Godot 3 does, which numbers its resources afresh.
fn save(nodes: &[Node]) -> String {
    let (mut images, mut shapes, mut text) = (Vec::new(), Vec::new(), String::new());
    let mut waiting = vec![(0, String::new())];
    while let Some((index, parent)) = waiting.pop() {
        let Node { name, size, image, .. } = &nodes[index];
        if !images.contains(image) {
            images.push(*image);
        }
        shapes.push(format!("\n[sub_resource type=\"Box\" id={}]\nsize = {size}\n", shapes.len() + 1));
        let (place, path) = match &*parent {
            "" => (String::new(), ".".into()),
            "." => (" parent=\".\"".into(), name.clone()),
            _ => (format!(" parent=\"{parent}\""), format!("{parent}/{name}")),
        };
        let (image, shape) = (images.iter().position(|each| each == image).unwrap() + 1, shapes.len());
        text += &format!("\n[node name=\"{name}\" type=\"Node\"{place} unique_id={}]\n", index + 1);
        text += &format!("image = ExtResource( {image} )\nshape = SubResource( {shape} )\n");
        let children =
            (1..nodes.len()).rev().filter(|at| nodes[*at].parent == index && !nodes[*at].is_deleted);
        waiting.extend(children.map(|child| (child, path.clone())));
    }
    let images =
        images.iter().zip(1..).map(|(image, id)| format!("[ext_resource path=\"{image}.png\" id={id}]\n"));
    format!("[gd_scene format=2]\n\n{}{}{text}", String::from_iter(images), shapes.concat())
}

/// What a scene holds, whatever its ids and its order.
fn meaning(text: &str) -> Vec<String> {
    let file = File::parse(text, Dialect::Resource).unwrap();
    assert_eq!(file.flaws, []);
    let content = |resource: Option<usize>| {
        let fields = file.sections[resource.unwrap()].fields().filter(|field| field.key != "id");
        String::from_iter(fields.map(|field| field.text()))
    };
    let nodes = file.sections.iter().filter(|section| section.makes_node());
    let describe =
        |field: &crate::merge::godot::file::Field<'_>| file.with_ids(&field.value, content).into_owned();
    let mut nodes = Vec::from_iter(nodes.map(|node| String::from_iter(node.fields().map(describe))));
    nodes.sort();
    nodes
}

/// The second half of the nodes are those that an edit may add, one for each of the first half.
fn scene(parents: &[usize]) -> Vec<Node> {
    let count = parents.len();
    let node = |at: usize| {
        let parent = if at < count { parents[at] % at.max(1) } else { at - count };
        Node { name: format!("N{at}"), parent, size: 1, image: at as u32 % 3, is_deleted: at >= count }
    };
    (0..2 * count).map(node).collect()
}

fn apply(nodes: &mut [Node], at: usize, edit: u32, side: u32) {
    match edit {
        0 => nodes[at].size = 2 + side,
        1 => nodes[at].image = 3 + side + at as u32 % 2,
        2 => nodes[at].name = format!("M{}", at as u32 + 100 * side),
        3 => nodes[at + nodes.len() / 2].is_deleted = false,
        4 if at > 0 => nodes[at].parent = 0,
        5 if at > 0 => nodes[at].is_deleted = true,
        6 if at > 0 => nodes[at].parent = (at + 1 + side as usize) % (nodes.len() / 2),
        7 => nodes[at].name = format!("Same{at}"),
        _ => {}
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn disjoint_edits_merge_cleanly_in_either_order(
        parents in prop::collection::vec(0..9usize, 8),
        edits in prop::collection::btree_map((0..8usize, 0..6u32), 0..2u32, 0..12),
    ) {
        let base = scene(&parents);
        let (mut sides, mut both) = ([base.clone(), base.clone()], base.clone());
        for ((at, edit), side) in &edits {
            let is_alone = edits.keys().filter(|(other, _)| other == at).count() == 1 && base[1..8].iter().all(|node| node.parent != *at);
            if *edit != 5 || is_alone {
                apply(&mut sides[*side as usize], *at, *edit, *side);
                apply(&mut both, *at, *edit, *side);
            }
        }
        let [base, ours, theirs] = [&base, &sides[0], &sides[1]].map(|nodes| save(nodes));
        for merged in [clean(&base, &ours, &theirs), clean(&base, &theirs, &ours)] {
            prop_assert_eq!(meaning(&merged), meaning(&save(&both)));
        }
        // A comment keeps the other side from being the base itself, which needs no merge.
        let note = |text: &str| format!("{text}; The end.\n");
        prop_assert_eq!(clean(&base, &ours, &note(&base)), note(&ours));
        prop_assert_eq!(meaning(&clean(&base, &note(&base), &ours)), meaning(&ours));
    }

    #[test]
    fn any_edits_leave_two_sound_scenes(
        parents in prop::collection::vec(0..9usize, 6),
        edits in prop::collection::vec((0..6usize, 0..8u32, 0..2u32), 0..10),
    ) {
        let mut versions = [(); 3].map(|()| scene(&parents));
        for (at, edit, side) in edits {
            apply(&mut versions[1 + side as usize], at, edit, side);
        }
        let [base, ours, theirs] = versions.map(|nodes| save(&nodes));
        let merged = run(&base, &ours, &theirs);
        prop_assert!(merged.problems.iter().all(|problem| problem.is_error()), "{:?}", merged.problems);
        let [ours, theirs] = [Side::Ours, Side::Theirs].map(|side| String::from_utf8(keep_side(&merged.bytes, side)).unwrap());
        prop_assert_eq!(meaning(&ours) == meaning(&theirs) && ours == theirs, merged.problems.is_empty());
    }
}
