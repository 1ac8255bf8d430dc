use glam::{DMat4, DQuat, DVec3};
use serde_json::{Value, json};

use super::*;
use crate::gltf::accessor::{self, Format, Target};
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::validate::validate;
use crate::gltf::{Document, JsonRef, List};
use crate::limits::Limits;

/// Accessors 0 to 3 are a triangle each.
fn document(mut json: Value) -> Document {
    let nodes = json["nodes"].as_array().unwrap();
    let is_child = |node: &usize| {
        nodes.iter().any(|parent| parent["children"].as_array().is_some_and(|all| all.contains(&json!(node))))
    };
    json["scenes"] = json!([{"nodes": Vec::from_iter((0..nodes.len()).filter(|node| !is_child(node)))}]);
    if json["meshes"].is_null() {
        json["meshes"] =
            (0..4).map(|index| json!({"primitives": [{"attributes": {"POSITION": index}}]})).collect();
    }
    let mut document = Document::parse(&json.to_string(), &[]);
    for depth in [0.0, 0.25, 0.5, 0.75] {
        let corners = [0.0, 0.0, depth, 1.0, 0.0, depth, 0.0, 1.0, depth];
        accessor::write(&mut document, &corners, Format::floats(3), Some(Target::Vertices));
    }
    document
}

/// The corners of every triangle in world space, sorted, and the number of draw calls.
fn drawn(document: &Document) -> (Vec<[i64; 9]>, usize) {
    let (nodes, hierarchy) = (nodes::read(document), Hierarchy::of(document));
    let read = |holder: JsonRef<'_>, key| accessor::read(document, holder.index(key)?);
    let (mut worlds, mut triangles, mut calls) = (vec![DMat4::IDENTITY; nodes.len()], Vec::new(), 0);
    for index in hierarchy.preorder(&hierarchy.roots, |_| true) {
        worlds[index] =
            hierarchy.parents[index].map_or(DMat4::IDENTITY, |parent| worlds[parent]) * nodes[index].matrix;
        let Some(mesh) = nodes[index].mesh else { continue };
        let mut instances = vec![DMat4::IDENTITY];
        if let Some(extension) = document.item(List::Nodes, index).unwrap().extension(INSTANCING) {
            let [scales, rotations, translations] = ["SCALE", "ROTATION", "TRANSLATION"]
                .map(|key| read(extension.get("attributes").unwrap(), key));
            let translations = translations.unwrap();
            let matrix = |nth| {
                let scale = scales.as_ref().map_or(DVec3::ONE, |all| all.get(nth).into());
                let rotation = rotations
                    .as_ref()
                    .map_or(DQuat::IDENTITY, |all| DQuat::from_array(all.get(nth)).normalize());
                DMat4::from_scale_rotation_translation(scale, rotation, translations.get(nth).into())
            };
            instances = (0..translations.count()).map(matrix).collect();
        }
        for primitive in document.item(List::Meshes, mesh).unwrap().list("primitives") {
            calls += 1;
            let positions = read(primitive.get("attributes").unwrap(), "POSITION").unwrap();
            let corners = read(primitive, "indices").map_or(vec![0.0, 1.0, 2.0], |indices| indices.numbers);
            for (instance, triangle) in instances
                .iter()
                .flat_map(|instance| corners.chunks(3).map(move |triangle| (instance, triangle)))
            {
                let corner = |nth: usize| {
                    (worlds[index] * *instance).transform_point3(positions.get(triangle[nth] as usize).into())
                };
                triangles.push(std::array::from_fn(|nth| (corner(nth / 3)[nth % 3] * 1000.0).round() as i64));
            }
        }
    }
    triangles.sort_unstable();
    (triangles, calls)
}

fn json_of(document: &Document) -> Value {
    assert!(validate(document, &Limits::default()).unwrap().scene_graph_error.is_none());
    serde_json::from_str(&document.root().to_string()).unwrap()
}

/// After `pass` the same triangles must take `calls` draw calls. It returns the nodes, less their instances' accessors.
#[track_caller]
fn check(pass: fn(&mut Document), json: Value, calls: usize) -> Value {
    let mut document = document(json);
    let before = drawn(&document).0;
    pass(&mut document);
    assert_eq!(drawn(&document), (before, calls));
    let mut nodes = json_of(&document)["nodes"].take();
    for node in
        nodes.as_array_mut().unwrap().iter_mut().filter(|node| node["extensions"][INSTANCING].is_object())
    {
        node.as_object_mut().unwrap().remove("extensions");
    }
    nodes
}

fn entity(id: &str, mut node: Value) -> Value {
    node["extras"][ENTITY_ID] = id.into();
    node
}

#[test]
fn instanced_entities_become_rows_and_a_marker_keeps_its_entity() {
    let turned = json!({"name": "B", "mesh": 0, "translation": [3, 0, 1], "rotation": [0, 0.6, 0, -0.8], "scale": [1, 2, 3],
        "extras": {"components": {"loot": {"seed": 9007199254740993u64}}}});
    let nodes = json!([
        entity("yard", json!({"translation": [0, 5, 0], "children": [1, 2]})),
        entity("a", json!({"name": "a", "mesh": 0})),
        entity("b", turned),
        entity("c", json!({"name": "C", "mesh": 0, "children": [4]})),
        {"name": "Socket"},
    ]);
    let table = json!({"count": 3, "ids": ["a", "b", "c"], "names": [null, "B", "C"], "parents": ["yard", "yard", null],
        "extras": [null, {"components": {"loot": {"seed": 9007199254740993u64}}}, null]});
    assert_eq!(
        check(instance, json!({"nodes": nodes}), 1),
        json!([
            entity("yard", json!({"translation": [0, 5, 0]})),
            entity("c", json!({"name": "C", "children": [2]})),
            {"name": "Socket"},
            {"mesh": 0, "extras": {"parts": [{"table": 0}]}},
            {"name": "Instances", "children": [3], "extras": {"instances": [table]}},
        ])
    );
}

#[test]
fn the_parts_of_a_model_share_a_table_and_equal_geometry_a_draw() {
    let placement = |id: &str, first: usize| {
        [
            entity(id, json!({"translation": [first, 0, 0], "children": [first + 1]})),
            json!({"name": "Root", "children": [first + 2, first + 3, first + 4]}),
            json!({"name": "Body", "mesh": 0, "extras": {"solid": true}}),
            json!({"name": "Back", "mesh": 1}),
            json!({"name": "Front", "mesh": 2, "translation": [2, 0, 0]}),
        ]
    };
    let meshes = [("body", 0), ("back", 1), ("front", 1)].map(
        |(name, positions)| json!({"name": name, "primitives": [{"attributes": {"POSITION": positions}}]}),
    );
    let offset = DMat4::from_translation(DVec3::X * 2.0).to_cols_array();
    assert_eq!(
        check(
            instance,
            json!({"nodes": ([placement("red", 0), placement("blue", 5)].concat()), "meshes": meshes}),
            2
        ),
        json!([
            {"mesh": 0, "extras": {"parts": [{"table": 0, "name": "Body", "groups": ["Root"], "extras": {"solid": true}}]}},
            {"mesh": 1, "extras": {"parts": [{"table": 0, "name": "Back", "groups": ["Root"]},
                {"table": 0, "name": "Front", "mesh": "front", "groups": ["Root"], "offset": offset}]}},
            {"name": "Instances", "children": [0, 1], "extras": {"instances": [{"count": 2, "ids": ["red", "blue"]}]}},
        ])
    );
}

#[test]
fn a_few_named_nodes_stay_and_many_share_a_prefix() {
    let copies = |count: usize| json!({"nodes": Vec::from_iter((0..count).map(|nth| json!({"name": format!("Fence é{nth}"), "mesh": 0, "translation": [nth, 0, 0]})))});
    assert_eq!(check(instance, copies(4), 4), copies(4)["nodes"]);
    let table = &check(instance, copies(40), 1)[1]["extras"]["instances"][0];
    assert_eq!((&table["namePrefix"], &table["names"][39]), (&json!("Fence é"), &json!("39")));
}

#[test]
fn instances_far_from_the_origin_stay_precise() {
    let nodes = [0.125, 7.375].map(|x| json!({"mesh": 0, "translation": [6.4e6 + x, 0, 0]}));
    check(instance, json!({"nodes": nodes}), 1);
}

#[test]
fn rounding_an_instance_takes_at_most_half_of_a_vertex_s_error() {
    let transforms = Vec::from_iter((0..200).map(f64::from).map(|nth| {
        let rotation = DQuat::from_scaled_axis(DVec3::new(nth * 0.37, 1.0 - nth * 0.11, nth % 7.0));
        (DVec3::splat(1.0 + nth / 333.0), rotation, DVec3::new(nth / 7.0, 0.0, nth / 13.0))
    }));
    let nodes = transforms.iter().map(|(scale, rotation, translation)| {
        json!({"mesh": 3, "scale": scale.to_array(), "rotation": rotation.to_array(), "translation": translation.to_array()})
    });
    let mut document = document(json!({"nodes": Vec::from_iter(nodes)}));
    instance(&mut document);
    let attributes = document.item(List::Nodes, 0).unwrap().extension(INSTANCING).unwrap().get("attributes");
    let [scales, rotations, translations] = ["SCALE", "ROTATION", "TRANSLATION"]
        .map(|key| accessor::read(&document, attributes.unwrap().index(key).unwrap()).unwrap());
    let corner = DVec3::new(1.0, 0.0, 0.75);
    for (nth, (scale, rotation, translation)) in transforms.into_iter().enumerate() {
        let rounded = DMat4::from_scale_rotation_translation(
            scales.get(nth).into(),
            DQuat::from_array(rotations.get(nth)),
            translations.get(nth).into(),
        );
        let error = rounded.transform_point3(corner).distance(rotation * (scale * corner) + translation);
        assert!(error <= scale.x / 32_768.0, "instance {nth} is off by {error}");
    }
}

#[test]
fn what_instancing_would_draw_wrongly_is_left() {
    let turned = json!({"mesh": 0, "rotation": [0, 0.6, 0, 0.8]});
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let clip = json!({"samplers": [{"input": 0, "output": 0}], "channels": [{"sampler": 0, "target": {"node": 0, "path": "scale"}}]});
    let mesh = |primitive: Value| json!([{"primitives": [primitive]}]);
    let positions = json!({"POSITION": 0});
    for (parent, rest) in [
        (json!({"scale": [-1, 1, 1]}), json!({})),
        (json!({"scale": [1, 1, 3]}), json!({})),
        (json!({"scale": [1, 0, 1]}), json!({})),
        (json!({"extensions": hidden}), json!({})),
        (json!({}), json!({"animations": [clip]})),
        (json!({}), json!({"skins": [{"joints": [0]}]})),
        (json!({}), json!({"extensions": {"ACME_doors": {"node": 1}}})),
        (json!({}), json!({"meshes": mesh(json!({"attributes": positions, "targets": [positions]}))})),
        (json!({}), json!({"meshes": mesh(json!({"attributes": positions, "mode": 1}))})),
        (
            json!({}),
            json!({"meshes": mesh(json!({"attributes": positions, "material": 0})), "materials": [{"alphaMode": "BLEND"}]}),
        ),
    ] {
        let mut json = rest;
        json["nodes"] = json!([parent, turned, turned]);
        json["nodes"][0]["children"] = json!([1, 2]);
        assert_eq!(check(instance, json.clone(), 2), json["nodes"]);
    }
}

#[test]
fn primitives_of_one_material_are_joined_unless_their_vertices_are_shared() {
    let primitive = |positions: usize, material: usize| json!({"attributes": {"POSITION": positions}, "material": material});
    let json = |meshes: Value| json!({"nodes": [{"name": "a", "mesh": 0}], "meshes": meshes, "materials": [{}, {}, {"alphaMode": "BLEND"}]});
    check(join, json(json!([{"primitives": [primitive(0, 0), primitive(1, 1), primitive(2, 0)]}])), 2);
    check(join, json(json!([{"primitives": [primitive(0, 2), primitive(1, 2)]}])), 2);
    check(
        join,
        json(json!([{"primitives": [primitive(0, 0), primitive(1, 0)]}, {"primitives": [primitive(0, 1)]}])),
        2,
    );
}

#[test]
fn only_anonymous_neighbours_are_joined() {
    let moved =
        json!({"mesh": 1, "translation": [1, 0, 0], "rotation": [0, 0.6, 0, 0.8], "scale": [1, 2, 1]});
    for other in [
        json!({"mesh": 2, "name": "Door"}),
        json!({"mesh": 2, "extras": {"door": true}}),
        json!({"mesh": 2, "scale": [-1, 1, 1]}),
        json!({"mesh": 2, "translation": [100, 0, 0]}),
    ] {
        assert_eq!(
            check(join, json!({"nodes": [{"mesh": 0}, moved, other]}), 2),
            json!([{"mesh": 4}, other])
        );
    }
}

#[test]
fn what_is_hidden_for_good_loses_its_meshes_lights_and_morphs() {
    let hidden = json!({"KHR_node_visibility": {"visible": false}});
    let clip = |target: Value| json!({"samplers": [{"input": 0, "output": 0}], "channels": [{"sampler": 0, "target": target}]});
    let pointer =
        json!({"KHR_animation_pointer": {"pointer": "/nodes/2/extensions/KHR_node_visibility/visible"}});
    let mut document = document(json!({
        "extensionsUsed": ["KHR_node_visibility"],
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "nodes": [
            entity("cellar", json!({"children": [1], "extensions": hidden})),
            {"name": "Lamp", "mesh": 0, "weights": [1], "extensions": {"KHR_lights_punctual": {"light": 0}}},
            {"name": "Ghost", "mesh": 1, "extensions": hidden},
        ],
        "animations": [clip(json!({"node": 1, "path": "weights"})), clip(json!({"path": "pointer", "extensions": pointer}))],
    }));
    assert!(strip_hidden(&mut document).unwrap().message.ends_with("lights: `cellar`"));
    assert!(mark_hidden(&mut document).unwrap().message.ends_with("hidden: `Ghost`"));
    let json = json_of(&document);
    assert_eq!(
        json["nodes"],
        json!([
            entity("cellar", json!({"children": [1], "extensions": hidden, "extras": {"hidden": true}})),
            {"name": "Lamp"},
            {"name": "Ghost", "mesh": 1, "extensions": hidden, "extras": {"hidden": true}},
        ])
    );
    assert_eq!(json["animations"].as_array().unwrap().len(), 1);
}
