//! Paths in scripts, data, prose and unknown binaries, through `deps`, `mv`, `export` and an editor.

use scenekeep::workspace::{Change, Relocation, Transaction};
use scenekeep::{Options, ProjectPath, Workspace};
use scenekeep_tests::scratch::{Scratch, document};
use serde_json::{Value, json};

const SCRIPT: &str = r#"local door = require "scripts.door"
play("sounds/a.wav;sounds\\b.wav", "sounds/absent.wav") -- was sounds/comment.wav
load("icons/" .. name .. ".png", "../data/items.csv")
"#;
const WORLD: &str = r#""settings": {"sky": "art/sky.png;../art/sun.png"},
  "entities": [{"id": "a", "components": {"script": {"asset": "../scripts/main.lua"}, "sign": {"text": "é [img]art/sky.png[/img]"}}}]"#;
const DESCRIPTOR: &str = r#"{"format": "scenekeep.project", "version": 1, "name": "Test",
  "defaultLevel": "levels/main.world", "ignore": ["drafts/**"]}"#;
const PLAN: &str = r#"{"format": "scenekeep.export", "version": 1, "roots": ["levels/main.world"]}"#;

fn project() -> Scratch {
    let scratch = Scratch::with([
        ("scenekeep.json", DESCRIPTOR),
        ("export.json", PLAN),
        ("levels/main.world", &document("world", 1, WORLD)),
        ("scripts/main.lua", SCRIPT),
        ("scripts/door.lua", "return {}"),
        ("data/items.csv", "\u{feff}name,icon\r\nkey,\"art/cut key.png\"\r\n"),
        ("drafts/idea.lua", "play('sounds/draft.wav')"),
        (".gitignore", "build/\n"),
        ("build/bundle.js", "play('sounds/unused.wav')"),
    ]);
    for name in ["a", "b", "comment", "draft", "unused"] {
        scratch.write(&format!("sounds/{name}.wav"), "sound");
    }
    for name in ["art/sky", "art/sun", "art/cut key", "icons/ok"] {
        scratch.write(&format!("{name}.png"), "image");
    }
    scratch
}

fn path(text: &str) -> ProjectPath {
    ProjectPath::new(text).unwrap()
}

/// Moves a file, and returns the files that changed and the files whose lines were listed.
fn moved(scratch: &Scratch, arguments: &str) -> (Value, Value) {
    let result = scratch.json(&format!("mv {arguments}"));
    let listed = result["possibleMentions"].as_array().unwrap_or_else(|| panic!("{result}"));
    (result["rewritten"].clone(), listed.iter().map(|line| line["path"].clone()).collect())
}

#[test]
fn the_courtyards_script_uses_its_sound_and_follows_it() {
    let scratch = Scratch::courtyard();
    assert!(scratch.run("deps courtyard/sounds/footstep.sound --users").contains("scripts/game.lua"));
    let (rewritten, _) = moved(&scratch, "courtyard/sounds/footstep.sound courtyard/audio/step.sound");
    assert_eq!(rewritten, json!(["audio/step.sound", "export.json", "scripts/game.lua"]));
    assert!(scratch.read("courtyard/scripts/game.lua").contains(r#"load("audio/step.sound")"#));
    assert_eq!(scratch.problems("check courtyard"), [""; 0]);
}

#[test]
fn what_is_certain_ships_and_what_is_possible_is_not_unused() {
    let scratch = project();
    let unused = scratch.json("deps . --unused");
    let sounds = unused["starts"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|file| !file.as_str().unwrap().starts_with("build/"));
    assert_eq!(Vec::from_iter(sounds), ["sounds/unused.wav"]);
    assert_eq!(scratch.problems("export export.json out"), ["warning not-carried scripts/main.lua"; 2]);
    assert_eq!(scratch.names("out/sounds"), ["a.wav", "b.wav"]);
    assert_eq!(scratch.names("out/art"), ["cut key.png", "sky.png", "sun.png"]);
    assert_eq!(scratch.problems("verify out"), [""; 0]);
}

#[test]
fn a_move_rewrites_strings_and_lists_the_rest() {
    let scratch = project();
    let main = json!(["scripts/main.lua"]);
    assert_eq!(
        moved(&scratch, "sounds audio"),
        (json!(["drafts/idea.lua", "scripts/main.lua"]), main.clone())
    );
    assert_eq!(moved(&scratch, "icons ui"), (json!([]), main.clone()));
    assert_eq!(moved(&scratch, "scripts/door.lua scripts/gate.lua"), (json!([]), main));
    assert_eq!(moved(&scratch, "art maps"), (json!(["data/items.csv", "levels/main.world"]), json!([])));
    assert_eq!(scratch.read("levels/main.world"), document("world", 1, &WORLD.replace("art/", "maps/")));
    assert_eq!(scratch.read("data/items.csv"), "\u{feff}name,icon\r\nkey,\"maps/cut key.png\"\r\n");
    assert_eq!(scratch.read("build/bundle.js"), "play('sounds/unused.wav')");

    moved(&scratch, "scripts/main.lua main.lua");
    let expected =
        SCRIPT.replace(r"sounds/a.wav;sounds\\", r"audio/a.wav;audio\\").replace("../data", "data");
    assert_eq!(scratch.read("main.lua"), expected);
}

#[test]
fn a_web_page_has_urls() {
    let scratch = project();
    scratch
        .write("web/index.html", r#"<img src="../art/cut%20key.png" style="background: url(/art/sky.png)">"#);
    assert!(scratch.command("mv art").arg("my art").output().unwrap().status.success());
    let expected = r#"<img src="../my%20art/cut%20key.png" style="background: url(/my%20art/sky.png)">"#;
    assert_eq!(scratch.read("web/index.html"), expected);
}

#[test]
fn a_longer_path_wins_over_its_end() {
    let scratch = project();
    scratch.write("old art/sky.png", "image");
    scratch.write("scripts/door.lua", "load('old art/sky.png')");
    assert_eq!(moved(&scratch, "art/sky.png art/blue.png"), (json!(["levels/main.world"]), json!([])));
}

#[test]
fn an_unknown_binary_needs_the_files_that_it_names() {
    let scratch = project();
    scratch.write("scripts/main.lua", b"\x1bLuaT\0\x8dsounds/a.wav\x04");
    let refusal = ["error undeclared-sidecars scripts/main.lua"];
    assert_eq!(scratch.problems("export export.json out"), refusal);
    assert_eq!(scratch.problems("mv sounds/a.wav a.wav"), refusal);
    assert!(!scratch.run("deps . --unused").contains("sounds/a.wav"));
    scratch.replace("export.json", r#""roots""#, r#""files": ["sounds/a.wav"], "roots""#);
    assert_eq!(scratch.problems("export export.json out"), [""; 0]);
    assert_eq!(
        scratch.problems("mv sounds/a.wav a.wav --force"),
        ["warning undeclared-sidecars scripts/main.lua"]
    );
}

#[test]
fn an_editor_keeps_mentions_right() {
    let scratch = project();
    let mut workspace = Workspace::open(scratch.path("levels/main.world"), Options::default()).unwrap();
    let deleting = |file| Transaction::new("Delete").with(Change::delete(path(file)));
    for (file, user) in [("sounds/a.wav", "scripts/main.lua"), ("art/sun.png", "levels/main.world")] {
        let error = workspace.edit(deleting(file)).unwrap_err();
        assert_eq!(error.problems()[0].path, user, "{error}");
    }
    workspace.edit(deleting("sounds/comment.wav")).unwrap();

    let (document, destination) = (path("levels/main.world"), path("levels/old/main.world"));
    workspace.relocate(Relocation::Move { document, destination, remove_old: false }).unwrap();
    workspace.save_all().unwrap();
    assert!(scratch.read("levels/old/main.world").contains(r#""art/sky.png;../../art/sun.png""#));
}
