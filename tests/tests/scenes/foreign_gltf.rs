//! Other tools' glTF: compressed, extended or slightly invalid.

use scenekeep_tests::scratch::{corpus, files_of};
use serde_json::{Value, json};

use super::project::{Project, assert_problems, triangle};

fn placed(changes: Value) -> Project {
    Project::new().json("a.gltf", triangle(changes)).placing(&["a.gltf"])
}

#[test]
fn a_scene_that_lists_a_child_is_drawn_under_its_parent() {
    let nodes = json!([{"children": [1], "translation": [5, 0, 0]}, {"mesh": 0}]);
    let obj = placed(json!({"scenes": [{"nodes": [1]}], "nodes": nodes})).obj("main.world");
    assert_problems(&obj.problems, &["OBJ has no tree"]);
    assert_eq!(obj.triangles, [[[5.0, 0.0, 0.0], [6.0, 0.0, 0.0], [5.0, 1.0, 0.0]]]);
}

#[test]
fn a_sheared_node_keeps_its_shape_in_a_world_made_from_it() {
    let matrix = [1.0, 0.0, 0.0, 0.0, 0.5, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 7.0, 0.0, 0.0, 1.0];
    let mut project = placed(json!({"nodes": [{"mesh": 0, "matrix": matrix}]}));
    project.convert("a.gltf", "made.world");
    for source in ["a.gltf", "main.world", "made.world"] {
        assert_eq!(
            project.obj(source).triangles,
            [[[7.0, 0.0, 0.0], [8.0, 0.0, 0.0], [7.5, 1.0, 0.0]]],
            "{source}"
        );
        assert!(!project.gltf(source).json["nodes"].to_string().contains("\"matrix\":"), "{source}");
    }
}

fn textured(name: &str, bytes: &[u8]) -> Project {
    placed(json!({"textures": [{"source": 0}], "images": [{"uri": name}]})).bytes(name, bytes)
}

#[test]
fn an_image_that_engines_load_is_carried_where_gltf_wants_a_png() {
    let ktx2 = &[&b"\xabKTX 20\xbb\r\n\x1a\n"[..], &[0; 92]].concat()[..];
    let gltf = textured("a.ktx2", ktx2).gltf("a.gltf");
    assert_eq!(gltf.bytes("images", &gltf.json["textures"][0]["source"]), ktx2);
    assert_problems(&gltf.problems, &["Note unsupported a.gltf: image 0 is image/ktx2"]);

    let gltf = textured("a.webp", b"RIFF\x04\0\0\0WEBP").gltf("a.gltf");
    assert_eq!(gltf.json["textures"], json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]));
    assert_eq!(gltf.json["extensionsRequired"], json!(["EXT_texture_webp"]));
}

#[test]
fn a_specular_glossiness_material_gets_a_fallback() {
    let name = "KHR_materials_pbrSpecularGlossiness";
    let gold =
        json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25], "glossinessFactor": 0.75});
    let changes = json!({"materials": [{"extensions": {name: gold}}], "extensionsUsed": [name], "extensionsRequired": [name]});
    let gltf = placed(changes).gltf("main.world");
    let (material, fallback) =
        (&gltf.json["materials"][0], &gltf.json["materials"][0]["pbrMetallicRoughness"]);
    assert_eq!((&material["extensions"][name], &gltf.json["extensionsRequired"]), (&gold, &Value::Null));
    let numbers =
        [&fallback["metallicFactor"], &fallback["roughnessFactor"], &fallback["baseColorFactor"][1]];
    assert_eq!(numbers.map(|number| (number.as_f64().unwrap() * 1e3).round() / 1e3), [1.0, 0.25, 0.75]);
}

#[test]
fn what_is_said_of_a_whole_file_is_not_said_of_a_world() {
    let scenes = json!([{"nodes": [0], "extensions": {"FB_geometry_metadata": {"vertexCount": 3}}}]);
    let mut project =
        placed(json!({"extensionsUsed": ["FB_geometry_metadata", "GODOT_single_root"], "scenes": scenes}));
    let world = project.gltf("main.world");
    assert_problems(&world.problems, &[]);
    assert_eq!(
        [&world.json["extensionsUsed"], &world.json["scenes"][0]["extensions"]["FB_geometry_metadata"]],
        [&Value::Null; 2]
    );
    assert_eq!(
        project.gltf("a.gltf").json["extensionsUsed"],
        json!(["FB_geometry_metadata", "GODOT_single_root"])
    );
}

#[test]
fn indices_in_a_registered_extension_are_renumbered_or_reported() {
    let edges = "EXT_mesh_primitive_edge_visibility";
    let changes = json!({
        "extensionsUsed": [edges, "NV_materials_mdl"],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": {edges: {"visibility": 1}}}]}],
        "materials": [{"extensions": {"NV_materials_mdl": {"functionCall": 0}}}],
        "extensions": {"NV_materials_mdl": {"modules": [{"uri": "mdl:///base.mdl"}], "functionCalls": [{"module": 0}]}},
    });
    let gltf =
        placed(changes).json("b.gltf", triangle(json!({}))).placing(&["b.gltf", "a.gltf"]).gltf("main.world");
    assert_problems(&gltf.problems, &["`NV_materials_mdl` is left out: it holds indices"]);
    assert_eq!(gltf.primitive(gltf.part(1))["extensions"][edges]["visibility"], 3);
    assert!(!gltf.json.to_string().contains("NV_"));
}

#[test]
#[ignore = "needs the corpus"]
fn compressed_boxes_reach_obj() {
    let files = files_of(&corpus("gltf/extensions")).into_iter();
    let mut project = Project(files.map(|(path, bytes)| (path.parse().unwrap(), bytes.into())).collect());
    for name in ["BoxDraco.gltf", "BoxMeshopt.glb", "BoxMeshopt.gltf"] {
        project = project.placing(&[name, name]);
        for (source, boxes) in [(name, 1), ("main.world", 2)] {
            let obj = project.obj(source);
            assert_eq!(obj.triangles.len(), 12 * boxes, "{name} {:?}", obj.problems);
            let coordinates = obj.triangles.iter().flatten().flatten();
            assert!(
                coordinates.into_iter().all(|along| (along.abs() - 0.5).abs() < 1e-3),
                "{name} {:?}",
                obj.triangles
            );
        }
    }
}
