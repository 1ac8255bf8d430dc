//! `check`, `deps` and `export` in Godot projects, with each kind of fault planted in the sample.

use std::fs;

use scenekeep_tests::scratch::{Scratch, files_of, repository};
use serde_json::json;

const UNUSED: [&str; 5] = [
    "unused/draft.gd",
    "unused/draft.gd.uid",
    "unused/draft.tscn",
    "unused/old.png",
    "unused/old.png.import",
];

/// A copy of the sample project in each of `folders`, which end in `/` unless they are empty.
fn samples(folders: &[&str]) -> Scratch {
    let files = files_of(&repository("testdata/godot"));
    Scratch::with(
        folders
            .iter()
            .flat_map(|folder| files.iter().map(move |(path, bytes)| (format!("{folder}{path}"), bytes))),
    )
}

fn sample() -> Scratch {
    samples(&[""])
}

fn remove(scratch: &Scratch, path: &str) {
    fs::remove_file(scratch.path(path)).unwrap();
}

fn rename(scratch: &Scratch, from: &str, to: &str) {
    fs::rename(scratch.path(from), scratch.path(to)).unwrap();
}

fn append(scratch: &Scratch, path: &str, text: &str) {
    scratch.write(path, scratch.read(path) + "\n" + text + "\n");
}

#[track_caller]
fn check(plant: impl Fn(&Scratch), expected: &[&str]) {
    let scratch = sample();
    plant(&scratch);
    assert_eq!(scratch.problems("check ."), expected);
}

/// The files that are unused once `change` is made, besides the sample's own.
#[track_caller]
fn check_unused(change: impl Fn(&Scratch), expected: &[&str]) {
    let scratch = sample();
    change(&scratch);
    let mut all = [expected, &UNUSED].concat();
    all.sort_unstable();
    assert_eq!(scratch.json("deps --unused")["unused"], json!(all));
}

#[test]
fn the_samples_are_sound_and_check_says_what_it_did_not_read() {
    let scratch = sample();
    assert_eq!(
        scratch.run("check --strict"),
        "$ scenekeep check --strict\nChecked 66 files: no problems.\nNot checked inside: 1 .csv, 1 .json.\n[exit 0]\n"
    );
    assert_eq!(scratch.json("check")["unread"], json!({".csv": 1, ".json": 1}));
    assert!(Scratch::with(files_of(&repository("testdata/godot3"))).problems("check .").is_empty());
}

#[test]
fn what_godot_cannot_load_is_an_error() {
    check(
        |scratch| remove(scratch, "shaders/include/waves.gdshaderinc"),
        &[
            "warning orphan-companion shaders/include/waves.gdshaderinc.uid",
            "error missing-file shaders/water.gdshader",
        ],
    );
    for (code, problem) in [
        (r#"const A = preload("res://gone.png")"#, "error missing-file main.gd"),
        (r#"const A = preload("uid://gone")"#, "error missing-file main.gd"),
        (r#"const A = preload("art/Icon.svg")"#, "error case-mismatch main.gd"),
        (r#"var a = load("res://Art/icon.svg")"#, "error case-mismatch main.gd"),
        ("<<<<<<< ours\n=======\n>>>>>>> theirs", "error malformed main.gd"),
    ] {
        check(|scratch| append(scratch, "main.gd", code), &[problem]);
    }
    check(
        |scratch| scratch.replace("unused/draft.tscn", "id=\"1_skin\"", "id=\"1\""),
        &["error malformed unused/draft.tscn"],
    );
    check(
        |scratch| scratch.write("unused/copy.tscn", scratch.read("unused/draft.tscn")),
        &["error duplicate-id unused/copy.tscn", "error duplicate-id unused/draft.tscn"],
    );
}

#[test]
fn a_known_uid_wins_and_the_stale_half_is_a_warning() {
    let scratch = sample();
    for suffix in ["", ".import"] {
        rename(&scratch, &format!("unused/old.png{suffix}"), &format!("art/moved.png{suffix}"));
    }
    // The path now names another file, which Godot does not load.
    scratch.write("unused/old.png", fs::read(scratch.path("art/stone.png")).unwrap());
    assert_eq!(scratch.problems("check ."), ["warning stale-path unused/draft.tscn"]);
    assert_eq!(scratch.json("deps art/moved.png --users")["users"], json!(["unused/draft.tscn"]));
    assert_eq!(scratch.json("deps unused/old.png --users")["users"], json!([]));

    check(
        |scratch| scratch.write("unused/draft.gd.uid", "uid://other\n"),
        &["warning stale-uid unused/draft.tscn"],
    );
}

#[test]
fn what_godot_passes_over_or_makes_itself_is_no_problem() {
    let broken = "[gd_scene format=3 uid=\"uid://bvls4bcwfsubu\"]\n[ext_resource type=\"Script\" path=\"res://gone.gd\" id=\"1\"]\n";
    check(
        |scratch| {
            [("old/.gdignore", ""), ("old/a.tscn", broken)]
                .iter()
                .for_each(|(path, text)| scratch.write(path, text))
        },
        &[],
    );
    check(
        |scratch| append(scratch, "main.gd", r#"const A = preload("res://.godot/imported/a.png-0.ctex")"#),
        &[],
    );
    check(|scratch| append(scratch, "main.gd", r#"var a = load("res://gone.png")"#), &[]);
    check(
        |scratch| scratch.write("gone.gd.uid", scratch.read("main.gd.uid")),
        &["warning orphan-companion gone.gd.uid"],
    );
    let installed = |scratch: &Scratch| {
        append(scratch, ".gitignore", "/vendor/");
        append(scratch, "main.gd", r#"const A = preload("res://vendor/a.gd")"#);
    };
    check(installed, &["warning missing-file main.gd"]);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 12345\n", "0".repeat(64));
    check(
        |scratch| ["art/stone.png", "art/torch.png"].iter().for_each(|path| scratch.write(path, &pointer)),
        &["note unsupported art/stone.png"],
    );
}

#[test]
fn each_project_of_a_repository_has_its_own_paths_and_uids() {
    let scratch = samples(&["game/", "game/demo/", "tools/editor/"]);
    scratch.write("site/logo.png", fs::read(scratch.path("game/art/stone.png")).unwrap());
    scratch.write("site/build.gd", r#"const A = preload("res://gone.png")"#);
    assert!(scratch.problems("check .").is_empty());
    assert_eq!(scratch.json("deps . --unused")["unused"].as_array().unwrap().len(), 3 * UNUSED.len());
    assert_eq!(scratch.json("deps game/art --unused")["unused"], json!([]));
    assert!(scratch.run("export . out").contains("such as `game/demo`"));

    remove(&scratch, "game/demo/unused/draft.gd");
    remove(&scratch, "game/demo/unused/draft.gd.uid");
    assert_eq!(scratch.problems("check ."), ["error missing-file game/demo/unused/draft.tscn"]);
}

#[test]
fn a_selective_preset_is_warned_of_what_only_code_needs() {
    let scratch = Scratch::with([
        ("project.godot", "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n"),
        (
            "main.tscn",
            "[gd_scene format=3]\n[ext_resource type=\"Script\" path=\"res://main.gd\" id=\"1\"]\n",
        ),
        ("main.gd", "const A = preload(\"a.tres\")\nvar health: Health\nvar data = \"res://data.txt\"\n"),
        ("a.tres", "[gd_resource type=\"Resource\" format=3]\n"),
        ("health.gd", "class_name Health\n"),
        ("data.txt", "1"),
        (
            "export_presets.cfg",
            "[preset.0]\nname=\"Web\"\nexport_filter=\"scenes\"\nexport_files=PackedStringArray(\"res://main.tscn\")\ninclude_filter=\"*.txt\"\n",
        ),
    ]);
    let transcript = scratch.run("check .");
    assert!(
        ["needs `a.tres`", "needs `health.gd`", "2 warnings"].iter().all(|text| transcript.contains(text)),
        "{transcript}"
    );
    scratch.replace("export_presets.cfg", "\"scenes\"", "\"all_resources\"");
    assert!(scratch.problems("check .").is_empty());
}

#[test]
fn uses_without_a_path_are_followed() {
    let scratch = sample();
    assert_eq!(scratch.json("deps --unused")["unused"], json!(UNUSED));
    for (file, user) in [
        ("actors/health.gd", "actors/actor.gd"),
        ("sounds/steps/step_2.wav", "autoload/audio.gd"),
        ("ui/tip.png", "data/tips.json"),
        ("locale/text.csv", "project.godot"),
    ] {
        let users = &scratch.json(&format!("deps {file} --users"))["users"];
        assert!(users.as_array().unwrap().contains(&json!(user)), "{file}: {users}");
        assert_eq!(scratch.json(&format!("deps --why {file}"))["chain"][0], "project.godot");
    }
}

#[test]
fn only_game_content_is_offered_for_deletion() {
    let kept = "README.md LICENSE art/OFL.txt art/hero.psd art/hero.blend Game.csproj Enemy.cs build.sh package.json raw/.gdignore raw/a.png";
    check_unused(|scratch| kept.split(' ').for_each(|path| scratch.write(path, "x")), &[]);
    check_unused(|scratch| scratch.write("data/old.json", "{}"), &["data/old.json"]);
    let shown = |scratch: &Scratch| {
        scratch.write("art/shot.png", "x");
        scratch.write("README.md", "![](art/shot.png)");
    };
    check_unused(shown, &[]);
}

#[test]
fn nothing_is_unused_while_any_path_may_be_built_or_a_user_is_unreadable() {
    let scratch = sample();
    append(&scratch, "main.gd", "func open(name):\n\treturn load(\"res://\" + name)");
    assert_eq!(scratch.json("deps --unused")["unused"], json!([]));

    let scratch = sample();
    scratch.write("levels/cave.scn", "RSRC");
    assert_eq!(scratch.json("deps --unused")["ok"], false);
}

#[test]
fn an_export_is_the_project_without_what_the_game_does_not_need() {
    let scratch = samples(&["game/"]);
    scratch.write("game/README.md", "A game.");
    assert!(scratch.problems("export game out").is_empty());
    let shipped = files_of(&scratch.path("out"));
    let mut left_out = Vec::from_iter(files_of(&scratch.path("game")).into_keys());
    left_out.retain(|path| !shipped.contains_key(path) && !UNUSED.contains(&path.as_str()));
    assert_eq!(left_out, [".gitignore", "README.md", "export_presets.cfg"]);
    assert!(scratch.problems("verify out").is_empty() && scratch.problems("check out").is_empty());

    scratch.replace("game/project.godot", "run/main_scene", "run/other");
    assert_eq!(scratch.problems("export game again"), ["error missing-file project.godot"]);
}

#[test]
fn uses_are_not_guessed_in_the_project_of_an_engine_that_is_not_read() {
    let scratch = Scratch::with([("Assets/a.png", "x"), ("ProjectSettings/ProjectVersion.txt", "")]);
    for line in ["deps Assets/a.png --users", "deps . --unused"] {
        assert!(scratch.run(line).contains("this is a Unity project"), "{line}");
    }
}

#[test]
fn what_only_looks_loadable_is_an_error() {
    let marked = |scratch: &Scratch| {
        scratch.write("ui/pause.tscn", format!("\u{feff}{}", scratch.read("ui/pause.tscn")))
    };
    check(marked, &["error malformed ui/pause.tscn"]);
    for (call, expected) in [("preload", &["error unsupported main.gd"][..]), ("Image.load_from_file", &[])] {
        let plant = |scratch: &Scratch| {
            scratch.write("raw/.gdignore", "");
            scratch.write("raw/a.png", fs::read(scratch.path("art/stone.png")).unwrap());
            append(scratch, "main.gd", &format!("var a = {call}(\"res://raw/a.png\")"));
        };
        check(plant, expected);
    }
}

#[test]
fn a_string_whose_file_was_dragged_away_is_a_warning() {
    let scratch = sample();
    for name in ["jump.wav", "jump.wav.import"] {
        rename(&scratch, &format!("sounds/{name}"), &format!("art/{name}"));
    }
    assert_eq!(scratch.problems("check ."), ["warning missing-file actors/player.gd"]);
    assert!(scratch.problems("check . --fix").is_empty());
}

#[test]
fn overriding_settings_ship_with_what_they_name() {
    let scratch = samples(&["game/"]);
    scratch.write("game/override.cfg", "[autoload]\nDraft=\"*res://unused/draft.gd\"\n");
    assert!(scratch.problems("export game out").is_empty());
    assert!(scratch.path("out/override.cfg").exists() && scratch.path("out/unused/draft.gd").exists());
}
