//! Writing OBJ. Reading it, and materials both ways, are in the modules below.

mod geometry;
mod images;
mod materials_in;
mod materials_out;

use serde_json::{Value, json};

use super::project::*;

/// The OBJ of a model whose one buffer is `bytes`.
fn obj_of(bytes: Vec<u8>, changes: Value) -> Obj {
    let model = patched(triangle(changes), json!({"buffers": [{"uri": "a.bin", "byteLength": bytes.len()}]}));
    Project::new().bytes("a.bin", bytes).json("a.gltf", model).obj("a.gltf")
}

#[test]
fn a_mirror_turns_the_winding_and_a_stretch_bends_the_normals() {
    let entities = json!([{"id": "mirror", "components": {"transform": {"scale": [-1, 4, 1]}}},
        {"id": "box", "parent": "mirror", "components": {"transform": {"rotation": [0, 0, 0.3826834, 0.9238795]}, "mesh": {"shape": "box"}}}]);
    let obj = Project::new().world(entities).obj("main.world");
    assert_eq!(obj.triangles.len(), 12);
    for ((winding, normals), corners) in obj.windings().iter().zip(&obj.normals).zip(&obj.triangles) {
        let length = winding.iter().map(|part| part * part).sum::<f64>().sqrt();
        assert!(
            (0..3).all(|at| (winding[at] / length - normals[0][at]).abs() < 1e-3),
            "{winding:?} {normals:?}"
        );
        assert!((0..3).map(|at| winding[at] * corners[0][at]).sum::<f64>() > 0.0);
    }
}

#[test]
fn interleaved_quantised_and_sparse_accessors_are_read() {
    let numbers: [i16; 22] = [0, 0, 0, 9, 0, 0, 32767, 0, 0, 9, -1, 0, 0, 0, 0, 9, 0, -1, 2, 0, -32768, 0];
    let sparse = json!({"count": 1, "indices": {"bufferView": 1, "componentType": 5123}, "values": {"bufferView": 1, "byteOffset": 2}});
    let obj = obj_of(
        numbers.iter().flat_map(|number| number.to_le_bytes()).collect(),
        json!({
            "bufferViews": [{"buffer": 0, "byteLength": 36, "byteStride": 12}, {"buffer": 0, "byteOffset": 36, "byteLength": 8}],
            "accessors": [{"bufferView": 0, "componentType": 5122, "normalized": true, "count": 3, "type": "VEC3", "sparse": sparse},
                {"bufferView": 0, "byteOffset": 8, "componentType": 5123, "normalized": true, "count": 3, "type": "VEC2"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "material": 0}]}], "textures": [{}],
            "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"scale": [4, 2]}}}}}],
        }),
    );
    assert_eq!(obj.triangles, [[[0., 0., 0.], [1., 0., 0.], [0., -1., 0.]]]);
    assert_eq!(obj.coordinates, [[[0., 1.], [4., 1.], [0., -1.]]]);
}

#[test]
fn strips_and_fans_keep_one_winding() {
    for (mode, corners) in [(5, [0., 0., 1., 0., 0., 1., 1., 1.]), (6, [0., 0., 1., 0., 1., 1., 0., 1.])] {
        let obj = obj_of(
            corners.chunks(2).flat_map(|xy| floats(&[xy[0], xy[1], 0.0])).collect(),
            json!({
                "bufferViews": [{"buffer": 0, "byteLength": 48}], "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"}],
                "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode}]}],
            }),
        );
        assert_eq!(obj.windings(), [[0., 0., 1.]; 2], "mode {mode}");
    }
}

#[test]
fn instances_morphs_and_joints_are_applied() {
    let obj = |changes| Project::new().json("a.gltf", triangle(changes)).obj("a.gltf");
    let copies = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let instanced = obj(json!({"nodes": [{"mesh": 0, "scale": [2, 2, 2], "extensions": copies}]}));
    assert_eq!((instanced.triangles.len(), instanced.bounds()), (3, [0., 0., 0., 4., 4., 0.]));
    let morphed = obj(
        json!({"meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}], "weights": [0.5]}]}),
    );
    assert_eq!(morphed.bounds(), [0., 0., 0., 1.5, 1.5, 0.]);

    let bytes = [
        floats(&[0., 0., 0., 1., 0., 0., 0., 1., 0.]),
        floats(&[0.5, 0.5, 0., 0.]).repeat(3),
        [0, 1, 0, 0].repeat(3),
    ]
    .concat();
    let accessor = |offset, component, kind| json!({"bufferView": 0, "byteOffset": offset, "componentType": component, "count": 3, "type": kind});
    let skinned = obj_of(
        bytes,
        json!({
            "bufferViews": [{"buffer": 0, "byteLength": 96}], "accessors": [accessor(0, 5126, "VEC3"), accessor(36, 5126, "VEC4"), accessor(84, 5121, "VEC4")],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "WEIGHTS_0": 1, "JOINTS_0": 2}}]}], "skins": [{"joints": [1, 2]}],
            "scenes": [{"nodes": [0, 1]}], "nodes": [{"mesh": 0, "skin": 0, "translation": [99, 0, 0]}, {"children": [2]}, {"translation": [0, 0, 8]}],
        }),
    );
    assert_eq!(skinned.bounds(), [0., 0., 4., 1., 1., 4.]);
}

#[test]
fn losses_are_grouped() {
    let lights = (0..100).map(|at| json!({"id": format!("l{at}"), "components": {"light": {}}}));
    let others = [
        json!({"id": "ghost", "visible": false, "components": {"mesh": {"shape": "box"}}}),
        json!({"id": "d", "components": {"mesh": {"asset": "a.gltf", "mesh": 0}}}),
    ];
    let draco = triangle(json!({"accessors": [{"componentType": 5126, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "extensions": {"KHR_draco_mesh_compression": {"bufferView": 0}}}]}]}));
    let obj = Project::new().json("a.gltf", draco).world(lights.chain(others).collect()).obj("main.world");
    assert_problems(
        &obj.problems,
        &[
            "Draco data",
            "no lights: `l0`, `l1`, `l2`, `l3`, `l4` and 95 more",
            "can't be read: `d`",
            "left out: `ghost`",
        ],
    );
    assert!(obj.triangles.is_empty());
}

#[test]
fn a_name_never_becomes_a_statement() {
    let name = "a\nmtllib other.mtl\r#\u{2028}\\";
    let model = triangle(
        json!({"nodes": [{"name": name, "mesh": 0}], "materials": [{"name": name, "emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}}],
        "textures": [{"source": 0}], "images": [{"uri": "a.png"}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}]}),
    );
    let mut project = Project::new().bytes("a.png", PNG).json("a.gltf", model);
    let names: Vec<_> =
        project.convert("a.gltf", "-my #1.obj").files.into_iter().map(|file| file.name).collect();
    assert_eq!(names, ["-my #1.obj", "-my__1.mtl", "my__1-1.png"]);
    let text = project.text("-my #1.obj");
    assert_eq!(
        text.lines().skip(1).take(2).collect::<Vec<_>>(),
        ["mtllib -my__1.mtl", "o a_mtllib_other.mtl____"]
    );
    assert!(project.text("-my__1.mtl").contains("\nmap_Ke my__1-1.png\n"));
}

#[test]
fn the_courtyards_obj_reads_back_as_the_same_triangles() {
    let mut project = Project::courtyard();
    project.convert("levels/main.world", "first.obj");
    let (direct, again) = (project.obj("levels/main.world"), project.obj("first.obj"));
    assert_eq!((again.triangles.len(), again.bounds()), (direct.triangles.len(), direct.bounds()));
    assert!(again.problems.is_empty() && direct.triangles.len() > 20_000, "{:?}", again.problems);
    // A texture that glTF tints has the tint in its pixels.
    let library = project.text("first.mtl");
    assert!(
        library.contains("map_Kd")
            && library
                .split("newmtl")
                .filter(|material| material.contains("map_Kd"))
                .all(|material| material.contains("\nKd 1 1 1\n"))
    );
}
