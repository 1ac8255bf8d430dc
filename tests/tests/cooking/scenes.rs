//! Cooking a level: what a game finds in the file, the report, and what is refused.

use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

fn text(kind: &str, number: u32, fields: Value) -> String {
    let fields = fields.to_string();
    document(kind, number, &fields[1..fields.len() - 1])
}

/// A level with two lamps, of which one has another sound, and a hidden cellar.
fn project() -> Scratch {
    let descriptor = json!({"format": "scenekeep.project", "version": 1, "name": "Game",
        "providers": [{"component": "decal", "files": ["/texture"], "aliases": ["/material"]}]});
    let lamp = json!({"resources": {"hum": {"path": "../../sounds/hum.sound"}}, "entities": [{"id": "post", "name": "Post", "components": {
        "mesh": {"asset": "post.obj"}, "sound": {"resource": "hum"}, "script": {"asset": "flicker.lua"}}}]});
    let embedded = |kind, number, fields| json!({"embedded": serde_json::from_str::<Value>(&text(kind, number, fields)).unwrap()});
    let overrides = json!({"post": {"components": {"sound": {"resource": "hum"}}}});
    let world = json!({
        "settings": {"gravity": -9.81},
        "resources": {"lamp": {"path": "../prefabs/lamp/lamp.prefab"}, "paint": embedded("material", 4, json!({"name": "Paint"})),
            "hum": embedded("sound", 5, json!({"clips": ["../sounds/buzz.wav"]}))},
        "entities": [
            {"id": "left", "components": {"prefab": {"resource": "lamp"}}},
            {"id": "right", "components": {"transform": {"translation": [3, 0, 0]}, "prefab": {"resource": "lamp", "overrides": overrides}}},
            {"id": "spawn", "name": "Spawn", "parent": "left", "team": "red", "components": {"extras": {"speed": 2, "hidden": "no"},
                "loot": {"seed": 9007199254740993u64}, "decal": {"texture": "mark.png", "material": "paint"}}},
            {"id": "cellar", "visible": false, "components": {"mesh": {"shape": "box"}, "light": {"type": "point"}}},
        ],
    });
    Scratch::with([
        ("scenekeep.json", descriptor.to_string()),
        ("levels/main.world", text("world", 1, world)),
        ("levels/mark.png", String::new()),
        ("prefabs/lamp/lamp.prefab", text("prefab", 2, lamp)),
        ("prefabs/lamp/post.obj", TRIANGLE.into()),
        ("prefabs/lamp/flicker.lua", String::new()),
        ("sounds/hum.sound", text("sound", 3, json!({"clips": ["hum.wav"], "loop": true}))),
        ("sounds/hum.wav", String::new()),
        ("sounds/buzz.wav", String::new()),
    ])
}

/// Returns the result of cooking the level with `flags`, and its glTF.
fn cook(scratch: &Scratch, flags: &str) -> (Value, Value) {
    let result = scratch.json(&format!("convert levels/main.world out.gltf --overwrite {flags}"));
    assert_eq!(result["ok"], true, "{result}");
    (result, serde_json::from_str(&scratch.read("out.gltf")).unwrap())
}

fn entity<'a>(gltf: &'a Value, id: &str) -> &'a Value {
    gltf["nodes"].as_array().unwrap().iter().find(|node| node["extras"]["entityId"] == id).unwrap()
}

fn post_components(sound: &str) -> Value {
    json!({"script": {"asset": "prefabs/lamp/flicker.lua"}, "sound": {"resource": sound}})
}

#[test]
fn components_become_extras_whose_names_need_no_project() {
    let (_, gltf) = cook(&project(), "--target plain");
    assert_eq!(
        entity(&gltf, "spawn")["extras"],
        json!({"entityId": "spawn", "team": "red", "speed": 2, "components": {"extras": {"hidden": "no"},
            "loot": {"seed": 9007199254740993u64}, "decal": {"texture": "levels/mark.png", "material": "levels/main.world#paint"}}})
    );
    assert_eq!(entity(&gltf, "left/post")["extras"]["components"], post_components("sounds/hum.sound"));
    assert_eq!(entity(&gltf, "right/post")["extras"]["components"], post_components("levels/main.world#hum"));

    let extras = &gltf["scenes"][0]["extras"];
    assert_eq!(extras["settings"], json!({"gravity": -9.81}));
    assert_eq!(extras["resources"]["sounds/hum.sound"]["clips"], json!(["sounds/hum.wav"]));
    assert_eq!(extras["resources"]["levels/main.world#hum"]["clips"], json!(["sounds/buzz.wav"]));
    assert_eq!(extras["resources"]["levels/main.world#paint"]["name"], "Paint");
    assert_eq!(gltf["extensionsRequired"], Value::Null);
}

#[test]
fn instanced_entities_keep_their_names_parents_and_components() {
    let (result, gltf) = cook(&project(), "--target web");
    let tables = Vec::from_iter(
        gltf["nodes"].as_array().unwrap().iter().filter_map(|node| node["extras"].get("instances")),
    );
    let extras = ["sounds/hum.sound", "levels/main.world#hum"]
        .map(|sound| json!({"components": post_components(sound)}));
    assert_eq!(
        tables,
        [
            &json!([{"count": 2, "ids": ["left/post", "right/post"], "names": ["Post", "Post"], "parents": ["left", "right"], "extras": extras}])
        ]
    );
    let costs =
        |when: &str| ["drawCalls", "triangles"].map(|key| result["report"][when][key].as_u64().unwrap());
    assert_eq!((costs("before"), costs("after")), ([3, 14], [1, 2]));
}

#[test]
fn what_is_hidden_is_found_and_drawn_only_on_request() {
    let scratch = project();
    let (result, gltf) = cook(&scratch, "--target plain");
    let visibility = json!({"KHR_node_visibility": {"visible": false}});
    let extras = json!({"entityId": "cellar", "hidden": true, "components": {"light": {"type": "point"}}});
    assert_eq!(
        entity(&gltf, "cellar"),
        &json!({"name": "cellar", "extensions": visibility, "extras": extras})
    );
    assert!(result["problems"].to_string().contains("but not its meshes and lights: `cellar`"), "{result}");

    let (_, gltf) = cook(&scratch, "--target plain --keep-hidden");
    let cellar = entity(&gltf, "cellar");
    assert!(cellar["mesh"].is_u64() && cellar["extensions"]["KHR_lights_punctual"].is_object());
    assert_eq!(cellar["extras"], json!({"entityId": "cellar", "hidden": true}));
    assert_eq!(gltf["extensionsRequired"], Value::Null);
}

#[test]
fn the_report_has_the_real_sizes_and_its_parts_add_up() {
    let scratch = project();
    let uncooked = scratch.json("convert levels/main.world a.glb --no-record");
    let cooked = scratch.json("convert levels/main.world b.glb --target web");
    let (report, size) = (&cooked["report"], std::fs::metadata(scratch.path("b.glb")).unwrap().len());
    assert_eq!((&report["before"]["bytes"], &report["after"]["bytes"]), (&uncooked["size"], &json!(size)));
    for key in ["bytes", "drawCalls", "triangles", "gpuMemory"] {
        let sum: u64 =
            report["parts"].as_array().unwrap().iter().map(|part| part[key].as_u64().unwrap()).sum();
        assert_eq!(report["after"][key], sum, "{key}");
    }
    assert_eq!(uncooked["report"], Value::Null);
    assert!(
        scratch
            .run("convert levels/main.world c.glb --target web")
            .contains("Draw calls             3             1\n")
    );
}

#[test]
fn a_cooked_file_replaces_neither_its_world_nor_its_source() {
    let scratch = project();
    scratch.json("convert levels/main.world main.glb --target web");
    scratch.json("convert prefabs/lamp/post.obj post.glb");
    let before = scratch.files();
    for line in [
        "convert main.glb levels/main.world --overwrite",
        "convert post.glb post.glb --overwrite --target web",
    ] {
        assert!(
            scratch.problems(line).iter().any(|problem| problem.starts_with("error destination-exists")),
            "{line}"
        );
    }
    assert!(before.iter().all(|(path, bytes)| scratch.files()[path] == *bytes));
}

#[test]
fn an_export_is_cooked_only_once_its_record_is_given_up() {
    let scratch = project();
    scratch.json("convert levels/main.world export.glb");
    let refused = scratch.json("convert export.glb web.glb --target web");
    assert!(refused["problems"].to_string().contains("Cook the world itself"), "{refused}");
    assert!(!scratch.path("web.glb").exists());
    scratch.json("convert export.glb bare.glb --no-record");
    assert_eq!(scratch.json("convert bare.glb web.glb --target web")["ok"], true);
}

#[test]
fn flags_that_make_no_sense_are_a_misuse() {
    let scratch = project();
    for (flags, cause) in [
        ("a.glb --keep-hidden", "`--keep-hidden` says how to cook"),
        ("a.obj --target web", "only glTF is cooked"),
        ("a.glb --target web --simplify 2", "not from 0 to 1"),
        ("a.glb --target web --max-texture-size 0", "size is 0"),
    ] {
        let transcript = scratch.run(&format!("convert levels/main.world {flags}"));
        assert!(transcript.contains(cause) && transcript.ends_with("[exit 2]\n"), "{transcript}");
    }
}
