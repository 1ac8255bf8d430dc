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

/// A [`project`] whose quad has the coordinates that a texture needs.
fn textured(members: &str) -> Scratch {
    let scratch = project(members);
    scratch.write("quad.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvt 0 0\nf 1/1 2/1 3/1\nf 2/1 4/1 3/1\n");
    scratch
}

/// Packs the courtyard with more `members` in its plan.
fn pack_courtyard(scratch: &Scratch, members: &str, flags: &str) -> Value {
    scratch.write("courtyard/plan.json", plan(&format!(r#""roots": ["levels/main.world"], {members}"#)));
    scratch.json(&format!("pack courtyard/plan.json out.skpack --overwrite {flags}"))
}

/// Whether the JSON of a model in `out.skpack` has `words`.
fn holds(scratch: &Scratch, model: &str, words: &str) -> bool {
    let resources = Resources::new();
    resources.mount_package("/", scratch.path("out.skpack")).unwrap();
    resources.load::<Model>(model).wait().unwrap().json().compact().contains(words)
}

#[test]
fn a_rule_reaches_an_image_that_a_level_or_a_model_holds() {
    let memory = |scratch: Scratch| {
        let packed = scratch.json("pack plan.json out.skpack");
        packed["report"]["after"]["gpuMemory"].as_u64().unwrap_or_else(|| panic!("{packed}"))
    };
    let in_level = |members: &str| textured(&format!(r#""target": "web", {members}"#));
    let in_model = |members: &str| {
        let scratch = in_level(members);
        scratch.write("quad.obj", format!("mtllib quad.mtl\nusemtl paint\n{}", scratch.read("quad.obj")));
        scratch.write("quad.mtl", "newmtl paint\nmap_Kd paint.tga\n");
        scratch.write("paint.tga", tga(1, 16));
        let entities = r#""entities": [{"id": "a", "components": {"mesh": {"asset": "quad.obj"}}}]"#;
        scratch.write("main.world", document("world", 1, entities));
        scratch
    };
    let alone = |members: &str| {
        let scratch = in_model(members);
        scratch.replace("plan.json", "main.world", "quad.obj");
        scratch
    };
    type Project<'a> = &'a dyn Fn(&str) -> Scratch;
    let cases: [(Project, &str); 4] =
        [(&in_level, "*.tga"), (&in_model, "*.tga"), (&in_model, "*.obj"), (&alone, "*.tga")];
    for (project, glob) in cases {
        let rule = |pixels: u32| format!(r#""import": {{"{glob}": {{"maxTextureSize": {pixels}}}}}"#);
        let [small, large] = [4, 16].map(|pixels| memory(project(&format!(r#""maxTextureSize": {pixels}"#))));
        assert!(small < large);
        assert_eq!(memory(project(&rule(4))), small, "{glob}");
        assert_eq!(memory(project(&format!(r#""maxTextureSize": 4, {}"#, rule(16)))), large, "{glob}");
    }
}

#[test]
fn a_rule_reaches_a_model_that_a_level_holds() {
    let scratch = Scratch::courtyard();
    let rules =
        r#""import": {"models/fountain.glb": {"simplify": 0.2}, "models/banner.glb": {"clips": ["Breeze"]}}"#;
    let whole = pack_courtyard(&scratch, r#""target": "web""#, "--textures keep");
    assert!(holds(&scratch, "levels/main.world", r#""name":"Gust""#));
    let reduced = pack_courtyard(&scratch, rules, "--target web --textures keep");
    assert_eq!(reduced["report"]["before"], whole["report"]["before"], "{reduced}");
    assert!(
        reduced["report"]["after"]["triangles"].as_u64() < whole["report"]["after"]["triangles"].as_u64()
    );
    let has =
        ["Breeze", "Gust"].map(|clip| holds(&scratch, "levels/main.world", &format!(r#""name":"{clip}""#)));
    assert_eq!(has, [true, false]);
}

#[test]
fn a_clip_to_keep_need_only_be_in_one_model() {
    let scratch = Scratch::courtyard();
    assert_eq!(pack_courtyard(&scratch, r#""target": "plain""#, "--clips Gust")["ok"], true);
    assert_eq!(["Breeze", "Gust"].map(|clip| holds(&scratch, "models/banner.glb", clip)), [false, true]);
    let refused = pack_courtyard(&scratch, r#""target": "plain""#, "--clips Gust,Breez");
    assert!(refused["ok"] == false && refused.to_string().contains("Did you mean `Breeze`?"), "{refused}");
}

#[test]
fn a_rule_with_no_importer_adds_to_the_earlier_ones() {
    let rules = r#""import": {"*.tga": {"importer": "texture", "target": "desktop"}, "wall.*": {"maxTextureSize": 4}}"#;
    let packed = check(&project(&format!(r#""files": ["*.tga"], {rules}"#)), "", &["wall.tga is KTX"]);
    assert!(packed["report"]["after"]["gpuMemory"].as_u64().unwrap() < 16 * 16);
    assert_eq!(project(r#""maxTextureSize": 8"#).problems("pack plan.json a.skpack"), ["note unsupported"]);
}

#[test]
fn a_level_is_cached_whole_until_any_of_its_documents_changes() {
    let scratch = textured(r#""target": "web""#);
    let pack = |cached: u64, encoded: u64| {
        let mut packed = scratch.json("pack plan.json out.skpack --overwrite");
        assert_eq!(packed["cache"].take(), json!({"cached": cached, "encoded": encoded}));
        assert_eq!(
            packed["build"],
            scratch.json("pack plan.json cold.skpack --overwrite --no-cache")["build"]
        );
        packed
    };
    assert_eq!(pack(0, 2), pack(1, 0));
    scratch.replace("wall.material", r#""textures""#, r#""values": {"roughness": 0.2}, "textures""#);
    pack(1, 1);
    scratch.replace("main.world", r#""id": "d""#, r#""id": "d", "gold": 3"#);
    pack(1, 1);
}

#[test]
fn a_budget_names_the_parts_of_a_level_that_is_one_glb() {
    let scratch = textured(r#""target": "web", "budgets": {"gpuMemory": 300, "triangles": 3}"#);
    let printed = scratch.run("pack plan.json out.skpack");
    assert_eq!(printed.matches("The most come from `main.world#").count(), 2, "{printed}");
    assert!(printed.contains("`main.world#wall.tga` ("), "{printed}");

    let scratch = project(r#""target": "web", "budgets": {"triangles": 1}"#);
    scratch.replace("plan.json", r#""main.world""#, r#""main.world", "quad.obj""#);
    assert_eq!(scratch.run("pack plan.json out.skpack").matches("[over-budget]").count(), 1);
}

#[test]
fn an_add_on_is_verified_against_its_base() {
    let scratch = project(r#""target": "desktop""#);
    scratch.json("pack plan.json base.skpack");
    scratch.json("pack quad.obj other.skpack");
    scratch.replace("main.world", r#""id": "d""#, r#""id": "e""#);
    scratch.replace("wall.material", r#""textures""#, r#""name": "Wall", "textures""#);
    assert_eq!(scratch.json("pack plan.json more.skpack --without base.skpack")["files"], 2);
    assert_eq!(scratch.problems("verify more.skpack"), ["warning missing-file main.world"]);
    assert_eq!(scratch.problems("verify more.skpack --base base.skpack"), [""; 0]);
    assert_eq!(
        scratch.problems("verify more.skpack --base other.skpack"),
        ["error missing-file main.world", "error missing-file wall.material"]
    );
}

#[test]
fn a_source_that_is_given_alone_is_not_taken_for_the_package() {
    let scratch = Scratch::courtyard();
    scratch.write("courtyard/levels/other.world", "unshipped");
    let pack = |line: &str| scratch.command(line).current_dir(scratch.path("courtyard")).output().unwrap();
    assert_eq!(pack("pack levels/other.world --overwrite").status.code(), Some(2));
    assert_eq!(scratch.read("courtyard/levels/other.world"), "unshipped");
    assert!(pack("pack game.skpack").status.success() && pack("pack . game.pak").status.success());
}

#[test]
fn a_patch_does_not_change_whether_a_level_is_cooked() {
    let level = r#""entities": [{"id": "crate", "components": {"mesh": {"shape": "box"}}}]"#;
    let scratch = Scratch::with([("main.world", document("world", 1, level))]);
    for (base, patch) in [("--target web", ""), ("", "--target web")] {
        assert_eq!(scratch.json(&format!("pack main.world 1.skpack --overwrite {base}"))["ok"], true);
        let problems = scratch.problems(&format!("pack main.world 2.skpack --base 1.skpack {patch}"));
        assert_eq!(problems, ["error conflict main.world"]);
        assert!(!scratch.path("2.skpack").exists());
    }
}
