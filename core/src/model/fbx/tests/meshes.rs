use serde_json::json;

use super::{Fbx, Gltf, array, assert_near, layer};

/// Asserts the numbers of accessors of the first primitive.
#[track_caller]
fn check(gltf: &Gltf, expected: serde_json::Value) {
    for (path, numbers) in expected.as_object().unwrap() {
        assert_near(&gltf.numbers(&format!("/meshes/0/primitives/0/{path}")), numbers, path);
    }
}

#[test]
fn every_set_is_carried_and_colours_become_linear() {
    let mut fbx = Fbx::default();
    let layers = [
        layer("UV", 0, "map1", &array("UV", "0,0,1,0,0,1")),
        layer("UV", 1, "atlas", &array("UV", "0.5,0.25,1,0,0,1")),
        layer("Color", 0, "paint", &array("Colors", "0.5,0,1,0.5,0,0,0,1,0,0,0,1")),
        layer("Color", 1, "wind", &array("Colors", "1,1,1,1,0,0,0,1,0,0,0,1")),
    ];
    fbx.mesh("Leaf", "", &layers.concat(), 0);
    let expected = json!({
        "attributes/TEXCOORD_1": [0.5, 0.75, 1, 1, 0, 0],
        "attributes/COLOR_0": [0.214, 0, 1, 0.5, 0, 0, 0, 1, 0, 0, 0, 1],
        "attributes/COLOR_1": [1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1],
    });
    check(&fbx.read(), expected);
}

#[test]
fn a_normal_map_brings_the_files_tangents() {
    let member = |kind| format!("LayerElement: {{\nType: \"LayerElement{kind}\"\nTypedIndex: 0\n}}\n");
    let mut fbx = Fbx::default();
    let layers = [
        layer("UV", 0, "map1", &array("UV", "0,0,1,0,0,1")),
        layer("Tangent", 0, "map1", &array("Tangents", "-2,0,0,-1,0,0,-1,0,0")),
        layer("Binormal", 0, "map1", &array("Binormals", "0,1,0,0,1,0,0,1,0")),
        format!("Layer: 0 {{\n{}}}\n", ["UV", "Tangent", "Binormal"].map(member).concat()),
    ];
    let (node, _) = fbx.mesh("Wall", "", &layers.concat(), 0);
    let material = fbx.add("Material::Brick", "", "", node);
    fbx.texture("128,128,255,255.png", "", (material, "NormalMap"));
    check(&fbx.read(), json!({"attributes/TANGENT": ([-1, 0, 0, -1].repeat(3))}));
}

#[test]
fn each_instance_has_its_own_materials() {
    let mut fbx = Fbx::default();
    let (first, geometry) = fbx.mesh("First", "", "", 0);
    let [second, third] = ["Second", "Third"].map(|name| fbx.node(name, "", 0));
    [second, third].into_iter().for_each(|node| fbx.connect(geometry, node, ""));
    let red = fbx.add("Material::Red", "", "", first);
    fbx.add("Material::Blue", "", "", second);
    fbx.connect(red, third, "");
    fbx.read().check(json!({
        "/nodes/1/mesh": 0, "/nodes/2/mesh": 1, "/nodes/3/mesh": 0,
        "/meshes/1/primitives/0/material": 1, "/materials/1/name": "Blue",
    }));
}

#[test]
fn a_vertex_follows_more_than_four_bones() {
    let mut fbx = Fbx::default();
    let (_, geometry) = fbx.mesh("Face", "", "", 0);
    let skin = fbx.add("Deformer::", "Skin", "", geometry);
    let identity = "1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1";
    for weight in ["0.3", "0.25", "0.2", "0.15", "0.1"] {
        let weights = array("Indexes", "0,1,2") + &array("Weights", &[weight; 3].join(","));
        let body = weights + &array("Transform", identity) + &array("TransformLink", identity);
        let (cluster, bone) = (fbx.add("Deformer::", "Cluster", &body, skin), fbx.node("Bone", "", 0));
        fbx.connect(bone, cluster, "");
    }
    let gltf = fbx.read();
    let (joints, weights) = ([4, 0, 0, 0].repeat(3), [0.1, 0.0, 0.0, 0.0].repeat(3));
    check(&gltf, json!({"attributes/JOINTS_1": joints, "attributes/WEIGHTS_1": weights}));
    assert_eq!(gltf.warnings(), [""; 0]);
}

#[test]
fn every_morph_target_has_a_name_and_in_betweens_come_last() {
    let mut fbx = Fbx::default();
    let (_, geometry) = fbx.mesh("Face", "", "", 0);
    fbx.channel(geometry, "Jaw", &[("Half", "50", "0,0,1"), ("Open", "100", "0,0,2")]);
    fbx.channel(geometry, "", &[("Smile", "100", "0,0,1")]);
    fbx.channel(geometry, "", &[("", "100", "0,0,1")]);
    fbx.read().check(json!({"/meshes/0/extras/targetNames": ["Jaw", "Smile", "Shape 2", "Jaw 50%"]}));
}

#[test]
fn a_morph_turns_normals_and_follows_the_geometric_transform() {
    let mut fbx = Fbx::default();
    let (_, geometry) = fbx.mesh("Lid", "GeometricRotation Vector 0,180,0", "", 0);
    fbx.channel(geometry, "Open", &[("", "100", "0,0,100")]);
    // The face now points along (-1, 1, -1), where it pointed along -Z.
    let normals = [-0.577, 0.577, 0.423].repeat(3);
    check(
        &fbx.read(),
        json!({"targets/0/POSITION": [0, 0, -1, 0, 0, 0, 0, 0, 0], "targets/0/NORMAL": normals}),
    );
}

#[test]
fn a_nurbs_surface_becomes_triangles() {
    let mut fbx = Fbx::default();
    let node = fbx.node("Sail", "", 0);
    let body = [
        "NurbsSurfaceOrder: 2,2\nDimensions: 2,2\nStep: 1,1\nForm: \"Open\", \"Open\"\n".into(),
        array("Points", "0,0,0,1,100,0,0,1,0,200,0,1,100,200,0,1"),
        array("KnotVectorU", "0,0,1,1"),
        array("KnotVectorV", "0,0,1,1"),
    ];
    fbx.add("Geometry::", "NurbsSurface", &body.concat(), node);
    let gltf = fbx.read();
    assert_eq!((gltf.drawn(), gltf.warnings()), (vec!["Sail"], vec![]));
    gltf.check(json!({"/accessors/0/max": [1, 2, 0]}));
}
