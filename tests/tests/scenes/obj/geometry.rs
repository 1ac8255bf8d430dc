//! What an OBJ's objects, faces and vertices become.

use serde_json::json;

use crate::scenes::project::*;

fn project(text: &str) -> Project {
    Project::new().bytes("a.obj", text.replace("; ", "\n"))
}

fn attribute(gltf: &Gltf, name: &str) -> Vec<f32> {
    let bytes = gltf.bytes("accessors", &gltf.primitive(&gltf.json["nodes"][0])["attributes"][name]);
    bytes.as_chunks().0.iter().map(|number| f32::from_le_bytes(*number)).collect()
}

/// Five runs of faces, each a triangle at its own X. The last is far from the origin.
fn yard() -> Project {
    let starts = ["", "o Cart; g wheel", "g empty; g axle", "g; o Door; g default", "o Survey"];
    let places = [0.0, 10.0, 20.0, 30.0, 5_000_000.01];
    let run =
        |(start, x): (&str, f64)| format!("{start}; v {x} 0 0; v {} 0 0; v {x} 1 0; f -3 -2 -1; ", x + 0.1);
    project(&String::from_iter(starts.into_iter().zip(places).map(run)))
}

#[test]
fn a_world_of_version_1_finds_each_mesh_and_node_under_its_old_number() {
    for key in ["mesh", "node"] {
        for (index, x) in [0.0, 10.0, 20.0, 30.0, 5_000_000.0].into_iter().enumerate() {
            let entities = json!([{"id": "part", "components": {"mesh": {"asset": "a.obj", key: index}}}]);
            let obj = yard().world(entities).obj("main.world");
            assert!(
                obj.triangles.len() == 1 && (obj.bounds()[0] - x).abs() < 0.02,
                "{key} {index}: {:?}",
                obj.triangles
            );
        }
    }
}

#[test]
fn an_object_names_its_one_group_and_holds_several() {
    let gltf = yard().gltf("a.obj");
    let names: Vec<_> = gltf.json["nodes"].as_array().unwrap().iter().map(|node| &node["name"]).collect();
    assert_eq!(names, ["a", "wheel", "axle", "Door", "Survey", "Cart"]);
    assert_eq!(
        [&gltf.json["scenes"][0]["nodes"], &gltf.json["nodes"][5]["children"]],
        [&json!([0, 5, 3, 4]), &json!([1, 2])]
    );
}

#[test]
fn coordinates_far_from_the_origin_keep_their_shape() {
    let mut project = yard();
    project.convert("a.obj", "main.world");
    for source in ["a.obj", "main.world"] {
        let far = project.obj(source).triangles.pop().unwrap();
        assert_eq!(far, [[5_000_000.01, 0., 0.], [5_000_000.11, 0., 0.], [5_000_000.01, 1., 0.]]);
    }
}

#[test]
fn a_smoothing_group_crosses_materials_and_groups() {
    let roof = "v 0 0 0; v 0 0 1; v 1 -1 0; v -1 -1 0; vn 0 0 0; s 1; f 1 2 3; BETWEEN; f 2//1 1//1 4//1";
    for (between, normal) in
        [("usemtl none", [0., 1., 0.]), ("g other", [0., 1., 0.]), ("s 2", [0.7, 0.7, 0.])]
    {
        let found = &project(&roof.replace("BETWEEN", between)).obj("a.obj").normals[0][0];
        assert!((0..3).all(|at| (found[at] - normal[at]).abs() < 0.01), "{between}: {found:?}");
    }
}

#[test]
fn colours_of_vertices_are_srgb_in_each_spelling() {
    for vertices in [
        "v 0 0 0 1 0 0; v 1 0 0 0 0.4 0; v 0 1 0 0 0 1",
        "v 0 0 0 255 0 0; v 1 0 0 0 102 0; v 0 1 0 0 0 255",
        "v 9 9 9; v 0 0 0; v 1 0 0; v 0 1 0; #MRGB 00ff0000ff006600; #MRGB ff0000ff; # End of MRGB block",
    ] {
        let colors = attribute(&project(&format!("{vertices}; f -3 -2 -1")).gltf("a.obj"), "COLOR_0");
        let expected = [1., 0., 0., 1., 0., 0.1329, 0., 1., 0., 0., 1., 1.];
        assert!((0..12).all(|at| (colors[at] - expected[at]).abs() < 1e-4), "{vertices}: {colors:?}");
    }
}

#[test]
fn paint_does_not_darken_a_texture() {
    let painted = project("mtllib a.mtl; usemtl m; v 0 0 0 1 0 0; vt 0 0; p 1/1");
    let gltf = painted.bytes("a.mtl", "newmtl m\nmap_Kd a.png").bytes("a.png", PNG).gltf("a.obj");
    assert_eq!(
        ["COLOR_0", "COLOR_1"].map(|name| attribute(&gltf, name)),
        [[1., 1., 1., 1.], [1., 0., 0., 1.]]
    );
}
