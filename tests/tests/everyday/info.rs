//! `info`, for each kind of file that it takes.

use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};

/// One triangle, with the corners (0, 0, 0), (1, 0, 0) and (0, 1, 0). Its positions also serve as three instances' translations.
fn model(nodes: Value) -> String {
    let uri = "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA";
    json!({"asset": {"version": "2.0"}, "extensionsUsed": ["EXT_mesh_gpu_instancing"], "scenes": [{"nodes": [0]}], "nodes": nodes,
        "buffers": [{"uri": uri, "byteLength": 36}], "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}], "materials": [{"name": "\u{1b}[31m"}]})
    .to_string()
}

#[track_caller]
fn check(scene: &Value, [triangles, draw_calls]: [u64; 2], corners: [[f64; 3]; 2]) {
    assert_eq!([&scene["triangles"], &scene["drawCalls"]], [triangles, draw_calls]);
    for (key, corner) in ["min", "max"].into_iter().zip(corners) {
        let is_near =
            |axis: usize| (scene["bounds"][key][axis].as_f64().unwrap() - corner[axis]).abs() < 1e-6;
        assert!((0..3).all(is_near), "{}", scene["bounds"]);
    }
}

#[test]
fn instances_count_and_the_bounds_touch_the_vertices() {
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let (sine, cosine) = std::f64::consts::FRAC_PI_8.sin_cos();
    let scratch = Scratch::with([
        ("many.gltf", model(json!([{"mesh": 0, "scale": [2, 2, 2], "extensions": instancing}]))),
        (
            "turned.gltf",
            model(json!([{"children": [1], "rotation": [0, 0, sine, cosine]}, {"mesh": 0}, {"mesh": 0}])),
        ),
    ]);
    check(&scratch.json("info many.gltf")["scene"], [3, 1], [[0.0; 3], [4.0, 4.0, 0.0]]);
    let half = std::f64::consts::FRAC_1_SQRT_2;
    check(&scratch.json("info turned.gltf")["scene"], [1, 1], [[-half, 0.0, 0.0], [half, half, 0.0]]);
    let text = scratch.run("info many.gltf");
    assert!(text.contains("4 x 4 x 0 m, from (0, 0, 0) to (4, 4, 0)") && !text.contains('\u{1b}'), "{text}");
}

fn level(second: Value) -> Scratch {
    let entities = json!([{"id": "a", "components": {"mesh": {"asset": "a.gltf"}}},
        {"id": "b", "components": {"mesh": second, "transform": {"translation": [0, 0, 5]}}}]);
    Scratch::with([
        ("a.gltf", model(json!([{"mesh": 0}]))),
        ("a.world", document("world", 1, &format!("\"entities\": {entities}"))),
    ])
}

#[test]
fn a_level_counts_each_placement_and_says_what_it_could_not() {
    let whole = level(json!({"asset": "a.gltf"})).json("info a.world");
    check(&whole["scene"], [2, 2], [[0.0; 3], [1.0, 1.0, 5.0]]);
    assert_eq!([&whole["scene"]["entities"], &whole["scene"]["meshes"], &whole["files"]], [2, 1, 1]);
    let partial = level(json!({"asset": "gone.gltf"})).json("info a.world");
    assert_eq!(
        (&partial["scene"]["triangles"], &partial["problems"][0]["code"]),
        (&json!(1), &json!("missing-file"))
    );
}

#[test]
fn check_finds_an_index_that_the_model_lacks() {
    for key in ["node", "mesh"] {
        assert_eq!(level(json!({"asset": "a.gltf", key: 0})).problems("check a.world"), [""; 0]);
        let expected = format!("warning malformed a.world /entities/1/components/mesh/{key}");
        assert_eq!(level(json!({"asset": "a.gltf", key: 1})).problems("check a.world"), [expected]);
    }
}

#[test]
fn a_folder_a_package_and_an_image_have_their_sizes() {
    let scratch = level(json!({"shape": "box"}));
    let size = |name: &str| scratch.read(name).len();
    let folder = scratch.json("info");
    assert_eq!([&folder["files"], &folder["bytes"]], [2, size("a.gltf") + size("a.world")]);
    assert_eq!(folder["contents"]["largest"][0], json!({"path": "a.gltf", "bytes": size("a.gltf")}));

    scratch.json("pack a.world a.skpack");
    let package = scratch.json("info a.skpack");
    assert_eq!((&package["kind"], &package["files"]), (&json!("package"), &json!(3)));

    // An uncompressed TGA of two pixels by one.
    scratch.write("a.tga", b"\0\0\x02\0\0\0\0\0\0\0\0\0\x02\0\x01\0\x18\0abcdef");
    let expected = json!({"name": "a.tga", "format": "TGA", "size": [2, 1], "bytes": 24, "gpuMemory": 12});
    assert_eq!(scratch.json("info a.tga")["image"], expected);
    scratch.write("a.txt", "Notes.");
    assert_eq!(scratch.problems("info a.txt"), ["error unsupported $SCRATCH/a.txt"]);
}
