//! Where a use that no format declares meets git, earlier exports, copies and the edge of what was searched.

use scenekeep::project::{NewAsset, Scaffold};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Code, Options, Workspace, host_path};
use scenekeep_tests::scratch::{Scratch, document, files_of};
use serde_json::json;

const DESCRIPTOR: &str = r#"{"format": "scenekeep.project", "version": 1, "name": "Test",
  "defaultLevel": "main.world", "ignore": ["drafts/**"]}"#;
const GIT: (&str, &str) = (".git/HEAD", "ref: refs/heads/main\n");
const NONE: [&str; 0] = [];

/// A project whose level runs `script`.
fn project(script: &str) -> Scratch {
    let entities = r#""entities": [{"id": "a", "components": {"script": {"asset": "main.lua"}}}]"#;
    Scratch::with([
        ("scenekeep.json", DESCRIPTOR),
        ("main.world", &document("world", 1, entities)),
        ("main.lua", script),
        ("data/items.csv", "key,data/key.txt"),
        ("data/key.txt", "A key."),
        (".gitignore", "secret.json\nbuild/\n"),
    ])
}

/// A Godot project whose only autoload is `script`.
fn godot(script: &str) -> Scratch {
    let settings = "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n[autoload]\nGame=\"*res://game.gd\"\n";
    let scene = "[gd_scene format=3]\n\n[node name=\"Main\" type=\"Node\"]\n";
    Scratch::with([
        ("project.godot", settings),
        ("main.tscn", scene),
        ("game.gd", script),
        (".gitignore", "*.keystore\n"),
    ])
}

fn plan(more: &str) -> String {
    format!(r#"{{"format": "scenekeep.export", "version": 1, "roots": ["main.world"], {more}}}"#)
}

#[track_caller]
fn check_export(scratch: &Scratch, source: &str, problems: &[&str], shipped: &str) {
    assert_eq!(scratch.problems(&format!("export {source} out")), problems);
    assert_eq!(scratch.problems("verify out"), NONE);
    let files = files_of(&scratch.path("out")).into_keys().filter(|name| !name.starts_with("scenekeep"));
    assert_eq!(Vec::from_iter(files).join(" "), shipped);
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
}

#[test]
fn a_mention_alone_ships_nothing_that_is_ignored() {
    let scratch = project("read('secret.json', 'drafts/idea.txt')");
    scratch.write("secret.json", r#"{"key": "data/key.txt"}"#);
    scratch.write("drafts/idea.txt", "An idea.");
    check_export(&scratch, ".", &["warning not-carried main.lua"], "main.lua main.world");
    scratch.write("export.json", plan(r#""files": ["secret.json", "drafts/idea.txt"]"#));
    check_export(&scratch, "export.json", &[], "drafts/idea.txt main.lua main.world secret.json");
}

#[test]
fn godot_ships_no_key_and_no_preset_for_a_string() {
    let scratch = godot(
        "extends Node\nfunc get_it(name):\n\tprint(\"res://export_presets.cfg\")\n\treturn load(\"res://\" + name)\n",
    );
    scratch.write("release.keystore", "key");
    scratch.write("export_presets.cfg", "");
    check_export(&scratch, ".", &["warning not-carried game.gd"], "game.gd main.tscn project.godot");
}

#[test]
fn what_code_may_load_ships_from_godot_and_is_a_warning_elsewhere() {
    let scratch = godot("extends Node\n# see old/\nvar names = DirAccess.get_files_at(\"scan/\")\n");
    scratch.write("scan/a.json", "{}");
    scratch.write("old/b.json", "{}");
    check_export(&scratch, ".", &[], "game.gd main.tscn project.godot scan/a.json");

    let scratch = project("require 'src.player' -- and data/key.txt");
    scratch.write("src/player.lua", "return {}");
    check_export(&scratch, ".", &["warning not-carried main.lua"], "main.lua main.world");
}

#[test]
fn an_export_stays_whole_whatever_mentions_it_or_is_written_into_it() {
    let scratch = project("read('data/items.csv', 'saved.ini')");
    assert_eq!(scratch.problems("export . out"), NONE);
    scratch.write("run.sh", "lua out/main.lua");
    assert_eq!(scratch.json("mv data tables")["rewritten"], json!(["main.lua", "tables/items.csv"]));
    assert_eq!(scratch.problems("verify out"), NONE);
    scratch.write("out/saved.ini", "volume=1");
    assert_eq!(scratch.problems("verify out"), ["warning corrupt saved.ini"]);
}

#[test]
fn an_export_that_copied_a_map_unread_still_verifies() {
    let scratch = project("");
    scratch.write("a.map", r#"<map><tileset source="absent.tsx"/></map>"#);
    assert_eq!(scratch.problems("export . out"), NONE);
    scratch.write("export.json", plan(r#""files": ["a.map"]"#).replace("main.world", "a.map"));
    assert_eq!(scratch.problems("export export.json old"), NONE);
    std::fs::rename(scratch.path("old/a.map"), scratch.path("old/a.tmx")).unwrap();
    let manifest = scratch.read("old/scenekeep-manifest.json");
    scratch.write("old/scenekeep-manifest.json", manifest.replace("a.map", "a.tmx"));
    assert_eq!(scratch.problems("verify old"), ["warning missing-file a.tmx"]);
}

#[test]
fn a_move_shows_each_mention_and_leaves_no_backup_beside_a_script() {
    let scratch = project("\nread('data/items.csv')");
    let transcript = scratch.run("mv data/items.csv data/all.csv");
    assert!(transcript.contains("  main.lua:2: data/items.csv -> data/all.csv\n"), "{transcript}");
    assert!(!scratch.path("main.lua.bak").exists());
    assert_eq!(scratch.problems("mv data/key.txt build/key.txt"), ["warning not-carried build/key.txt"]);
    assert_eq!(scratch.problems("mv Data tables"), ["error case-mismatch Data"]);
}

#[test]
fn a_move_inside_what_git_ignores_keeps_that_right() {
    let model = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "maps/a.png"}]}"#;
    let scratch =
        Scratch::with([GIT, (".gitignore", "kit/"), ("kit/gate.gltf", model), ("kit/maps/a.png", "image")]);
    assert!(scratch.run("deps kit/maps/a.png --users").contains("kit/gate.gltf"));
    assert_eq!(scratch.json("mv kit/maps/a.png kit/maps/b.png")["rewritten"], json!(["kit/gate.gltf"]));
}

#[test]
fn a_games_own_list_of_maps_is_not_tileds_world() {
    let scratch = Scratch::with([GIT, ("game.json", r#"{"maps": ["a.txt"]}"#), ("a.txt", "###")]);
    assert_eq!(scratch.json("mv a.txt b.txt")["rewritten"], json!(["game.json"]));
}

#[test]
fn a_map_that_no_world_holds_is_said_to_be_left_out() {
    let world = r#"{"maps": [{"fileName": "a.tmx"}]}"#;
    let scratch = Scratch::with([GIT, ("all.world", world), ("a.tmx", "<map/>"), ("b.tmx", "<map/>")]);
    check_export(&scratch, ".", &["warning not-carried b.tmx"], "a.tmx all.world");
    assert_eq!(scratch.problems("deps . --why b.tmx"), ["error not-carried b.tmx"]);
    assert_eq!(scratch.json("deps . --unused")["unused"], json!([]));
}

#[test]
fn an_answer_about_a_part_says_so() {
    let scratch = Scratch::with([("main.lua", "load('art/a.png')"), ("art/a.png", "image")]);
    for line in ["deps art/a.png --users", "mv art/a.png art/b.png --dry-run"] {
        assert_eq!(scratch.problems(line), ["note outside-root $SCRATCH/art"]);
        assert_eq!(scratch.problems(&format!("{line} --root .")), NONE);
    }
    let scratch = godot("extends Node\n");
    scratch.write("data/a.json", "{}");
    assert_eq!(scratch.problems("deps data --unused"), ["note not-carried data"]);
    assert!(scratch.run("deps res://game.gd --users").contains("project.godot"));
}

#[test]
fn force_overrides_a_binarys_declared_sidecars() {
    let scratch = project("read('level.dat')");
    scratch.write("level.dat", b"\0\x01\0data/key.txt\0");
    scratch.write("export.json", plan(r#""dependencies": {"level.dat": ["data/key.txt"]}"#));
    assert_eq!(scratch.json("mv data tables")["ok"], false);
    assert_eq!(scratch.json("mv data tables --force")["ok"], true);
    assert!(scratch.read("export.json").contains("tables/key.txt"));
}

#[test]
fn what_git_ignores_or_a_tool_needs_is_neither_unused_nor_unchecked() {
    let scratch = project("read('data/items.csv')");
    for name in ["build/bundle.js", "Makefile", "node_modules/a/logo.png", "spare.txt"] {
        scratch.write(name, "text");
    }
    assert_eq!(scratch.json("deps . --unused")["unused"], json!(["spare.txt"]));
    assert_eq!(scratch.json("check .")["unread"], json!({".csv": 1, ".lua": 1, ".txt": 2}));
}

#[test]
fn a_companion_is_unused_only_with_its_file() {
    let scratch = godot("extends Node\n# was jump.ogg\n");
    for name in ["jump.ogg", "jump.ogg.import", "land.ogg", "land.ogg.import"] {
        scratch.write(&format!("sounds/{name}"), "");
    }
    assert_eq!(
        scratch.json("deps . --unused")["unused"],
        json!(["sounds/land.ogg", "sounds/land.ogg.import"])
    );
}

#[test]
fn a_copy_of_a_level_or_a_script_brings_what_it_mentions() {
    let (scratch, elsewhere) = (project("read('data/items.csv')"), Scratch::empty());
    let scaffold = Scaffold::default().starting_from(host_path(scratch.path("main.world")).unwrap());
    let mut copy = Workspace::new_project(elsewhere.path("copy"), scaffold, Options::default()).unwrap();
    assert_eq!(elsewhere.names("copy/data"), ["items.csv", "key.txt"]);

    copy.import_asset(NewAsset::new(host_path(scratch.path("main.lua")).unwrap())).unwrap();
    copy.save_project_as(elsewhere.path("again")).unwrap();
    assert_eq!(elsewhere.names("again/scripts/data"), ["items.csv", "key.txt"]);
    assert_eq!(elsewhere.read("again/scripts/data/items.csv"), "key,scripts/data/key.txt");
}

#[test]
fn a_string_that_finds_no_file_does_not_tie_a_new_document_to_its_root() {
    let (scratch, elsewhere) = (Scratch::empty(), Scratch::empty());
    let world = document("world", 1, r#""settings": {"mode": "day/night"}"#);
    let mut workspace = Workspace::create(scratch.path("new.world"), world, Options::default()).unwrap();
    workspace.save_as(&"new.world".parse().unwrap(), elsewhere.path("a.world"), None).unwrap();
    assert!(elsewhere.read("a.world").contains("day/night"));
}

#[test]
fn a_model_in_unknown_text_may_use_any_image() {
    let scratch = project("");
    let entities = r#""entities": [{"id": "a", "components": {"mesh": {"asset": "ship.mesh9"}}}]"#;
    scratch.write("main.world", document("world", 1, entities));
    scratch.write("ship.mesh9", "texture hull");
    scratch.write("hull.png", "image");
    let mut workspace = Workspace::open(scratch.path("main.world"), Options::default()).unwrap();
    let delete = Transaction::new("Delete").with(Change::delete("hull.png".parse().unwrap()));
    assert!(workspace.edit(delete).unwrap_err().has(Code::UndeclaredSidecars));
}

#[test]
fn a_file_that_godot_must_not_import_ships_with_its_marker() {
    let scratch = godot("extends Node\nconst TABLE = \"res://raw/table.csv\"\n");
    scratch.write("raw/.gdignore", "");
    scratch.write("raw/table.csv", "a,b");
    check_export(&scratch, ".", &[], "game.gd main.tscn project.godot raw/.gdignore raw/table.csv");
}

#[test]
fn a_move_lists_the_mentions_in_a_nested_repository_and_leaves_them() {
    let scratch = project("");
    scratch.write("vendor/.git/HEAD", GIT.1);
    scratch.write("vendor/a.lua", "read('data/items.csv')");
    let result = scratch.json("mv data/items.csv data/all.csv");
    assert_eq!(
        (&result["rewritten"], &result["possibleMentions"][0]["path"]),
        (&json!([]), &json!("vendor/a.lua"))
    );
}
