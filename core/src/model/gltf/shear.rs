//! Sheared matrices. glTF forbids them, and loaders drop the shear, but a node and a child can hold any matrix between them.

use std::collections::BTreeMap;

use glam::{DMat3, DMat4, DQuat};

use crate::gltf::{Document, JsonBuf, JsonRef, List};
use crate::model::Pose;

/// The cosine between two axes above which they are sheared, and not just rounded to 32 bits.
const LEAST_SHEAR: f64 = 1e-4;
const AXIS_PAIRS: [(usize, usize); 3] = [(0, 1), (0, 2), (1, 2)];
/// Each sweep squares the error.
const SWEEPS: usize = 8;
const POINTER: &str = "KHR_animation_pointer";

/// Whether [`split_sheared_nodes`] gives this node a child.
pub(super) fn is_split(node: JsonRef<'_>) -> bool {
    node.floats("matrix").is_some_and(|columns| is_sheared(DMat4::from_cols_array(&columns)))
}

/// Gives each sheared node a new child, which is turned and takes all that the node held. Placing the node still draws the same.
pub(super) fn split_sheared_nodes(document: &mut Document) {
    let sheared = |(index, node): (usize, JsonRef<'_>)| {
        Some((index, JsonBuf::from(node), DMat4::from_cols_array(&node.floats("matrix")?)))
            .filter(|(.., matrix)| is_sheared(*matrix))
    };
    let with_matrix =
        document.items(List::Nodes).enumerate().filter(|(_, node)| node.get("matrix").is_some());
    let mut inner_nodes = BTreeMap::new();
    for (index, node, matrix) in with_matrix.filter_map(sheared).collect::<Vec<_>>() {
        let (outer, inner) = split(matrix);
        let content = node.view().without(&["matrix", "translation", "rotation", "scale", "extras"]);
        let child = document.push(List::Nodes, inner.added_to(content));
        let holder = JsonBuf::object([
            ("name", node.view().get("name").into()),
            ("extras", node.view().get("extras").into()),
        ]);
        document.items_mut(List::Nodes)[index] = outer.added_to(holder).with("children", [child]);
        inner_nodes.insert(index, child);
    }
    if !inner_nodes.is_empty() {
        follow(document, &inner_nodes);
    }
}

/// Joints, and the keys of morph weights and extensions, go with the content.
fn follow(document: &mut Document, inner_nodes: &BTreeMap<usize, usize>) {
    let redirect = |link: &mut JsonBuf| {
        if let Some(inner) = link.view().as_index().and_then(|node| inner_nodes.get(&node)) {
            *link = (*inner).into();
        }
    };
    for index in 0..document.count(List::Skins) {
        document.items_mut(List::Skins)[index].entry("joints").items_mut().iter_mut().for_each(redirect);
    }
    for index in 0..document.count(List::Animations) {
        let channels = document.items_mut(List::Animations)[index].entry("channels").items_mut();
        for target in channels.iter_mut().filter_map(|channel| channel.get_mut("target")) {
            if target.view().text("path").as_deref() == Some("weights") {
                target.get_mut("node").into_iter().for_each(redirect);
            } else if let Some(pointer) = inner_pointer(target.view(), inner_nodes) {
                target.entry("extensions").entry(POINTER).set("pointer", pointer);
            }
        }
    }
}

/// Returns the new pointer of a channel's target, if what it names has moved.
fn inner_pointer(target: JsonRef<'_>, inner_nodes: &BTreeMap<usize, usize>) -> Option<String> {
    let pointer = target.extension(POINTER)?.text("pointer")?;
    let (node, property) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
    let inner = inner_nodes.get(&node.parse().ok()?)?;
    (property.starts_with("weights") || property.starts_with("extensions/"))
        .then(|| format!("/nodes/{inner}/{property}"))
}

fn is_sheared(matrix: DMat4) -> bool {
    let axes = [0, 1, 2].map(|axis| matrix.col(axis).truncate().normalize_or_zero());
    matrix.is_finite()
        && AXIS_PAIRS.into_iter().any(|(one, other)| axes[one].dot(axes[other]).abs() > LEAST_SHEAR)
}

/// Returns two poses whose product is `matrix`. The second only turns. This is the one-sided Jacobi method for singular values:
/// it turns pairs of axes until all are perpendicular.
fn split(matrix: DMat4) -> (Pose, Pose) {
    let (mut axes, mut turn) = (DMat3::from_mat4(matrix), DMat3::IDENTITY);
    for (one, other) in AXIS_PAIRS.into_iter().cycle().take(3 * SWEEPS) {
        let (a, b) = (axes.col(one), axes.col(other));
        let angle = libm::atan2(2.0 * a.dot(b), a.length_squared() - b.length_squared()) / 2.0;
        let (sin, cos) = libm::sincos(angle);
        for columns in [&mut axes, &mut turn] {
            let (a, b) = (columns.col(one), columns.col(other));
            (*columns.col_mut(one), *columns.col_mut(other)) = (a * cos + b * sin, b * cos - a * sin);
        }
    }
    let outer =
        Pose { translation: matrix.w_axis.truncate().to_array(), ..Pose::of_matrix(DMat4::from_mat3(axes)) };
    (
        outer,
        Pose {
            rotation: crate::model::pose::unit(DQuat::from_mat3(&turn.transpose()).to_array()),
            ..Pose::default()
        },
    )
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;
    use crate::model::pose::matrix_of;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn two_poses_hold_any_matrix(numbers in prop::array::uniform9(-3.0..3.0)) {
            let matrix = DMat4::from_mat3_translation(DMat3::from_cols_array(&numbers), [1.0, 2.0, 3.0].into());
            let (outer, inner) = split(matrix);
            prop_assert!((outer.to_matrix() * inner.to_matrix()).abs_diff_eq(matrix, 1e-9));
        }
    }

    #[test]
    fn a_pointer_follows_the_content() {
        let json = r#"{"nodes": [{"matrix": [1,0,0,0, 0.5,1,0,0, 0,0,1,0, 0,0,0,1]}], "animations": [{"channels": [{"target":
            {"extensions": {"KHR_animation_pointer": {"pointer": "/nodes/0/extensions/KHR_node_visibility/visible"}}}}]}]}"#;
        let mut document = Document::parse(json, &[]);
        split_sheared_nodes(&mut document);
        assert!(document.root().to_string().contains("/nodes/1/extensions/KHR_node_visibility/visible"));
    }

    #[test]
    fn the_content_and_the_joint_move_to_the_child() {
        let json = r#"{"skins": [{"joints": [0, 1]}], "nodes": [{"name": "a", "mesh": 0, "children": [1],
            "matrix": [1,0,0,0, 0.5,1,0,0, 0,0,1,0, 7,0,0,1]}, {"matrix": [0,2,0,0, -1,0,0,0, 0,0,1,0, 0,0,0,1]}]}"#;
        let mut document = Document::parse(json, &[]);
        let before: Vec<_> = document.items(List::Nodes).map(matrix_of).collect();
        split_sheared_nodes(&mut document);
        let nodes: Vec<_> = document.items(List::Nodes).collect();
        assert!((matrix_of(nodes[0]) * matrix_of(nodes[2])).abs_diff_eq(before[0], 1e-12));
        assert_eq!(matrix_of(nodes[1]), before[1]);
        let children = |node: usize| nodes[node].get("children").unwrap().to_string();
        assert_eq!([children(0), children(2)], ["[2]", "[1]"]);
        assert_eq!([nodes[0].index("mesh"), nodes[2].index("mesh")], [None, Some(0)]);
        assert_eq!(document.item(List::Skins, 0).unwrap().to_string(), r#"{"joints":[2,1]}"#);
    }
}
