//! Reading OBJ, MTL and FBX, and the files that they name.

use scenekeep_tests::scratch::{Scratch, repository};
use serde_json::json;

use super::project::*;

const SQUARE: &str = "mtllib my kit.mtl\no Square\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nusemtl Höhe\nf 1/1 2/1 3/1 4/1\n";
const LIBRARY: &str = "newmtl Höhe\nKd 1 0.5 0\nd 0.5\nmap_Kd -s 2 2 -clamp on old brick.png -bm 1\n";

#[test]
fn an_obj_reads_the_same_however_it_was_saved() {
    let convert = |obj: Vec<u8>| {
        Project::new()
            .bytes("a.obj", obj)
            .bytes("my kit.mtl", LIBRARY)
            .bytes("old brick.png", PNG)
            .gltf("a.obj")
    };
    let plain = convert(SQUARE.into());
    let material = plain.material(&plain.json["nodes"][0]);
    let (values, texture) =
        (&material["pbrMetallicRoughness"], &material["pbrMetallicRoughness"]["baseColorTexture"]);
    assert_eq!(
        (&values["baseColorFactor"], &material["alphaMode"]),
        (&json!([1., 1., 1., 0.5]), &json!("BLEND"))
    );
    assert_eq!(
        (plain.image(texture), &texture["extensions"]["KHR_texture_transform"]),
        (PNG, &json!({"offset": [0., -1.], "scale": [2., 2.]}))
    );
    let wide = |unit: fn(u16) -> [u8; 2]| format!("\u{feff}{SQUARE}").encode_utf16().flat_map(unit).collect();
    let texts = [
        SQUARE.replace('\n', "\r\n"),
        SQUARE.replace('\n', "\r"),
        format!("\u{feff}# Made by hand\n\n{}", SQUARE.trim_end()),
        SQUARE.replace("v 1 0 0", "  v\t1,0 +0 0e0 # a corner"),
        SQUARE.replace("2/1 3/1 4/1", "\\\n-3/-1 -2/1/ -1/1"),
        SQUARE.replace("my kit.mtl", "\"my kit.mtl\""),
        SQUARE.replace("my kit.mtl", "my\\ kit.mtl my kit.mtl"),
    ];
    let latin = SQUARE.chars().map(|letter| letter as u8).collect();
    for variant in texts.map(String::into_bytes).into_iter().chain([
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
        latin,
    ]) {
        let gltf = convert(variant.clone());
        assert_eq!(
            (&gltf.json, &gltf.bin, gltf.problems),
            (&plain.json, &plain.bin, vec![]),
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn a_concave_face_is_cut_inside_itself_and_a_bad_line_is_reported() {
    let corners = "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\nf 1 2 99\n";
    let obj = Project::new().bytes("a.obj", corners).obj("a.obj");
    assert!(obj.windings().iter().all(|normal| normal[2] > 0.0));
    assert_eq!(obj.windings().iter().map(|normal| normal[2] / 2.0).sum::<f64>(), 3.0);
    assert_problems(&obj.problems, &["Warning malformed a.obj: this line can't be read"]);
}

#[test]
fn a_texture_is_sought_beside_its_library_and_then_beside_the_obj() {
    let project = Project::new()
        .bytes("a.obj", SQUARE.replace("my kit", "sub/kit"))
        .bytes("sub/kit.mtl", LIBRARY)
        .bytes("old brick.png", PNG);
    for (mut project, expected) in
        [(project.clone(), PNG), (project.bytes("sub/old brick.png", OTHER_PNG), OTHER_PNG)]
    {
        let gltf = project.gltf("a.obj");
        assert_eq!((gltf.image(&json!({"index": 0})), gltf.problems.len()), (expected, 0));
    }
}

#[test]
fn an_export_takes_an_objs_library_and_textures_however_they_are_spelled() {
    let library = "newmtl a\nMAP_KD C:\\Users\\art\\Brick.PNG\nbump -bm 2 -acme on off maps\\bump.png\n";
    let scratch = Scratch::with([
        ("kit/a.obj", "mtllib a.mtl b.mtl\nv 0 0 0\n"),
        ("kit/a.mtl", library),
        ("kit/b.mtl", ""),
        ("kit/brick.png", "media"),
        ("kit/maps/bump.png", "media"),
        ("kit/unused.png", ""),
    ]);
    assert_eq!(
        scratch.problems("export kit/a.obj out"),
        ["warning missing-file a.mtl", "warning non-portable-name a.mtl"]
    );
    assert_eq!(
        scratch.names("out"),
        ["a.mtl", "a.obj", "b.mtl", "brick.png", "maps", "scenekeep-manifest.json"]
    );
    assert_eq!(scratch.json("verify out")["ok"], true);
}

/// In centimetres with Z up: a triangle of one metre, two metres up, skinned to a bone that slides.
pub fn fbx() -> Vec<u8> {
    std::fs::read(repository("testdata/models/flag.fbx")).unwrap()
}

#[test]
fn an_fbx_comes_in_metres_with_y_up_and_keeps_its_skin_morph_and_take() {
    let mut project = Project::new().bytes("flag.fbx", fbx()).bytes("cloth.png", PNG);
    assert_eq!(project.obj("flag.fbx").triangles, [[[0., 2., 0.], [1., 2., 0.], [0., 3., 0.]]]);
    let gltf = project.gltf("flag.fbx");
    assert_problems(&gltf.problems, &[]);
    let node = gltf.json["nodes"].as_array().unwrap().iter().find(|node| node["name"] == "Flag").unwrap();
    assert_eq!(gltf.image(&gltf.material(node)["pbrMetallicRoughness"]["baseColorTexture"]), PNG);
    let bone = &gltf.item("skins", &node["skin"])["joints"][0];
    assert_eq!(gltf.item("nodes", bone)["name"], "Pole");
    assert_eq!(gltf.item("accessors", &gltf.primitive(node)["targets"][0]["POSITION"])["max"][0], 0.5);
    let take = &gltf.json["animations"][0];
    assert_eq!(take["channels"][0]["target"], json!({"node": bone, "path": "translation"}));
    assert_eq!(gltf.item("accessors", &take["samplers"][0]["output"])["max"][0], 3.0);
    assert_eq!(gltf.item("accessors", &take["samplers"][0]["input"])["max"][0], 1.0);
}
