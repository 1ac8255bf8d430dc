//! Packing for a target, and budgets.

use std::fs;

use scenekeep::document::Document;
use scenekeep::resources::{Model, Resources};
use scenekeep_tests::scratch::{Scratch, document, files_of};
use scenekeep_tests::textures::tga;
use serde_json::{Value, json};

const QUAD: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nf 1 2 3\nf 2 4 3\n";

fn plan(members: &str) -> String {
    format!(r#"{{"format": "scenekeep.export", "version": 1, {members}}}"#)
}

/// A level that places `quad.obj` twice with a textured material, and has a script.
fn project(members: &str) -> Scratch {
    let placed = r#""components": {"mesh": {"asset": "quad.obj"}, "material": {"resource": "wall"}}"#;
    let entities = format!(
        r#""resources": {{"wall": {{"path": "wall.material"}}}}, "entities": [{{"id": "a", {placed}}}, {{"id": "b", {placed}}},
        {{"id": "c", "visible": false, {placed}}}, {{"id": "d", "components": {{"script": {{"asset": "main.lua"}}}}}}]"#
    );
    Scratch::with([
        ("main.world", document("world", 1, &entities).into()),
        ("wall.material", document("material", 2, r#""textures": {"baseColor": "wall.tga"}"#).into()),
        ("wall.tga", tga(0, 16)),
        ("quad.obj", QUAD.into()),
        ("main.lua", "return {}".into()),
        ("plan.json", plan(&format!(r#""roots": ["main.world"], {members}"#)).into()),
    ])
}

/// Packs, and compares each entry that is not what its name says: `NAME is FORMAT`, or `no NAME` for a file that is left out.
#[track_caller]
fn check(scratch: &Scratch, flags: &str, expected: &[&str]) -> Value {
    let packed = scratch.json(&format!("pack plan.json out.skpack --overwrite {flags}"));
    assert_eq!(packed["ok"], true, "{packed}");
    _ = fs::remove_dir_all(scratch.path("out"));
    scratch.json("unpack out.skpack out");
    for verified in ["out.skpack", "out"] {
        assert_eq!(scratch.problems(&format!("verify {verified}")), [""; 0]);
    }
    let (entries, exported) = (files_of(&scratch.path("out")), scratch.json("collect plan.json"));
    let paths =
        exported["manifest"]["files"].as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap());
    let changed = paths.filter_map(|path| match entries.get(path) {
        None => Some(format!("no {path}")),
        Some(entry) if *entry == fs::read(scratch.path(path)).unwrap() => None,
        Some(entry) => {
            Some(format!("{path} is {}", String::from_utf8_lossy(&entry[..4]).trim_matches('\u{fffd}')))
        }
    });
    assert_eq!(Vec::from_iter(changed), expected);
    packed
}

#[test]
fn a_rule_wins_over_a_flag_and_a_flag_over_the_plan() {
    let scratch = project(r#""target": "desktop""#);
    let packed = check(&scratch, "", &["quad.obj is glTF", "wall.tga is KTX"]);
    let report = |side: &str| ["drawCalls", "triangles"].map(|key| packed["report"][side][key].clone());
    assert_eq!([report("before"), report("after")], [[2, 4], [2, 4]]);
    assert_eq!(packed["report"]["after"]["bytes"], packed["contentSize"]);
    let gpu_memory = |packed: &Value, side: &str| packed["report"][side]["gpuMemory"].as_u64().unwrap();
    assert!(gpu_memory(&packed, "after") < gpu_memory(&packed, "before") / 2);
    let smaller = check(&scratch, "--max-texture-size 8", &["quad.obj is glTF", "wall.tga is KTX"]);
    assert!(gpu_memory(&smaller, "after") < gpu_memory(&packed, "after"));
    check(&scratch, "--target plain", &["quad.obj is glTF", "wall.tga is PNG"]);

    let rules = r#""import": {"*.tga": {"target": "web"}, "*.obj": {"importer": "copy"}}"#;
    check(&project(rules), "--target plain", &["wall.tga is RIFF"]);
    check(&project(rules), "", &["wall.tga is RIFF"]);
    assert_eq!(check(&project(r#""maxTextureSize": 8"#), "", &[]).get("report"), None);
    assert_eq!(
        project(r#""files": []"#).problems("pack plan.json a.skpack --simplify 0.1"),
        ["error unsupported"]
    );
}

#[test]
fn what_other_code_opens_is_left_as_it_is_with_a_note() {
    let is_noted = |packed: Value| assert_eq!(packed["problems"][0]["severity"], "note", "{packed}");
    is_noted(check(&project(r#""target": "desktop", "files": ["*.obj", "*.tga"]"#), "", &[]));
    let scratch = project(r#""target": "desktop""#);
    scratch.write("main.lua", r#"open("wall.tga") open("quad.obj")"#);
    is_noted(check(&scratch, "", &[]));

    let scratch =
        project(r#""target": "desktop", "providers": [{"component": "decal", "files": ["/image"]}]"#);
    scratch.replace("main.world", r#""script""#, r#""decal": {"image": "wall.tga"}, "script""#);
    is_noted(check(&scratch, "", &["quad.obj is glTF"]));
    scratch.replace("plan.json", r#""target""#, r#""import": {"*.tga": {"importer": "texture"}}, "target""#);
    assert_eq!(check(&scratch, "", &["quad.obj is glTF", "wall.tga is KTX"])["problems"], json!([]));

    let scratch = project(r#""target": "web""#);
    scratch.write("project.godot", "config_version=5\n[application]\nrun/main_scene=\"res://quad.obj\"\n");
    scratch.replace("plan.json", "main.world", "project.godot");
    is_noted(check(&scratch, "", &[]));
}

#[test]
fn for_the_web_a_level_becomes_one_glb_and_keeps_what_it_does_not_hold() {
    let whole = ["main.world is glTF", "no quad.obj", "no wall.material", "no wall.tga"];
    let scratch = project(r#""target": "web""#);
    check(&scratch, "", &whole);
    let entry = scratch.json("ls out.skpack")["entries"][1].clone();
    assert_eq!((&entry["kind"], &entry["dependencies"]), (&json!("model"), &json!(["main.lua"])));
    let resources = Resources::new();
    resources.mount_package("/", scratch.path("out.skpack")).unwrap();
    assert!(resources.load::<Model>("main.world").wait().unwrap().json().compact().contains("main.lua"));

    check(&project(r#""import": {"*.world": {"importer": "scene"}}"#), "", &whole);
    let copied = r#""target": "web", "import": {"*.world": {"importer": "copy"}}"#;
    check(&project(copied), "", &["quad.obj is glTF", "wall.tga is RIFF"]);

    // A world that stays a document needs its prefabs as documents.
    let scratch = project(copied);
    scratch.write("a.prefab", document("prefab", 3, r#""entities": []"#));
    scratch.replace("main.world", r#""wall": "#, r#""part": {"path": "a.prefab"}, "wall": "#);
    scratch.replace("plan.json", r#""main.world""#, r#""main.world", "a.prefab""#);
    check(&scratch, "", &["quad.obj is glTF", "wall.tga is RIFF"]);
}

#[test]
fn a_project_whose_levels_are_glbs_still_unpacks_and_loads() {
    let scratch = project(r#""target": "web""#);
    let descriptor =
        r#"{"format": "scenekeep.project", "version": 1, "name": "Game", "defaultLevel": "main.world"}"#;
    scratch.write("scenekeep.json", descriptor);
    scratch.replace("plan.json", "main.world", "scenekeep.json");
    check(&scratch, "", &["main.world is glTF", "no quad.obj", "no wall.material", "no wall.tga"]);
    let resources = Resources::new();
    resources.mount_package("/", scratch.path("out.skpack")).unwrap();
    resources.load::<Document>("scenekeep.json").wait().unwrap();
}

#[test]
fn a_budget_fails_the_cook_names_what_takes_the_most_and_publishes_nothing() {
    for target in ["null", r#""desktop""#] {
        for (key, most, words) in [
            ("bytes", 100, "the files take"),
            ("packageBytes", 100, "`scenekeep-manifest.json` ("),
            ("gpuMemory", 300, "The most come from `wall.tga` ("),
            (
                "drawCalls",
                1,
                "`main.world` has 2 draw calls, and the budget is 1. The most come from `quad.obj` (2)",
            ),
            ("triangles", 3, "`quad.obj` (4)"),
        ] {
            let scratch = project(&format!(r#""target": {target}, "budgets": {{"{key}": {most}}}"#));
            let before = scratch.names("");
            let problems = scratch.json("pack plan.json out.skpack")["problems"].clone();
            assert_eq!(
                [&problems[0]["code"], &problems[0]["pointer"]],
                ["over-budget", &format!("/budgets/{key}")]
            );
            assert!(problems[0]["message"].as_str().unwrap().contains(words), "{problems}");
            assert_eq!(scratch.names(""), before);
        }
    }
}

#[test]
fn a_budget_is_met_exactly_and_only_the_package_size_is_a_patchs_own() {
    let scratch = project(r#""target": "desktop", "budgets": {"drawCalls": 2, "triangles": 4}"#);
    let full = scratch.json("pack plan.json full.skpack");
    let run = |budget: String, flags: &str| {
        scratch.write("tight.json", scratch.read("plan.json").replace(r#""drawCalls": 2"#, &budget));
        scratch.json(&format!("pack tight.json out.skpack --overwrite {flags}"))["ok"] == true
    };
    for (key, size) in [("packageBytes", &full["size"]), ("bytes", &full["contentSize"])] {
        let size = size.as_u64().unwrap();
        assert!(run(format!(r#""{key}": {size}"#), "") && !run(format!(r#""{key}": {}"#, size - 1), ""));
        assert_eq!(run(format!(r#""{key}": {}"#, size - 1), "--base full.skpack"), key == "packageBytes");
    }
}

#[test]
fn a_levels_draws_are_those_of_its_gltf() {
    let scratch = Scratch::courtyard();
    let shapes = ["box", "sphere", "plane"]
        .map(|shape| format!(r#"{{"id": "a {shape}", "components": {{"mesh": {{"shape": "{shape}"}}}}}},"#));
    let parts = r#"{"id": "a node", "components": {"mesh": {"asset": "../models/arcade.gltf", "node": 0}}},
        {"id": "a mesh", "components": {"mesh": {"asset": "../models/arcade.gltf", "mesh": 0}}},"#;
    let world =
        scratch.read("courtyard/levels/main.world").replace(r#""visible": false"#, r#""visible": true"#);
    scratch.write(
        "courtyard/levels/main.world",
        world.replacen(r#""entities": ["#, &format!(r#""entities": [{}{parts}"#, shapes.concat()), 1),
    );
    // What is hidden is still in an uncooked glTF.
    let arcade = scratch.read("courtyard/prefabs/arcade.prefab");
    scratch.write(
        "courtyard/prefabs/arcade.prefab",
        arcade.replace(r#""visible": false"#, r#""visible": true"#),
    );
    let draws = |line: &str| {
        let result = scratch.json(&format!("{line} --target plain --textures keep"));
        ["drawCalls", "triangles"].map(|key| result["report"]["before"][key].as_u64().unwrap())
    };
    assert_eq!(draws("pack courtyard a.skpack"), draws("convert courtyard/levels/main.world a.glb"));
}

#[test]
fn check_finds_wrong_members_and_encodes_nothing() {
    let scratch = project(
        r#""target": "phone", "simplify": 2, "budgets": {"drawcalls": 1, "bytes": -1},
        "import": {"*.tga": {"importer": "texture", "maxTextureSize": 0}, "*.obj": {"target": "web", "mipmaps": false}}"#,
    );
    let pointers = [
        "/target",
        "/simplify",
        "/budgets/drawcalls",
        "/budgets/bytes",
        "/import/*.tga/maxTextureSize",
        "/import/*.obj/mipmaps",
    ];
    let mut problems = scratch.problems("check plan.json");
    problems.sort_by_key(|problem| pointers.iter().position(|pointer| problem.ends_with(pointer)));
    assert_eq!(problems, pointers.map(|pointer| format!("error malformed plan.json {pointer}")));

    let scratch = project(r#""target": "desktop", "budgets": {"bytes": 1}"#);
    assert_eq!(scratch.problems("check plan.json"), [""; 0]);
    scratch.write("quad.obj", "v 0 0 0\nf 1 2 9\n");
    assert_eq!(
        scratch.problems("check plan.json"),
        scratch
            .problems("pack plan.json a.skpack")
            .into_iter()
            .filter(|problem| !problem.contains("over-budget"))
            .collect::<Vec<_>>()
    );
}
