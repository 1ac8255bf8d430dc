//! `import` and `registry`.

use scenekeep_tests::scratch::document;
use serde_json::json;

use super::{Game, each, model};

/// Imports `arguments` from `files`. The project must then be sound, and a second import must change nothing.
#[track_caller]
fn check(files: &[(&str, &str)], arguments: &str, copied: &[&str], registered: &[&str]) -> Game {
    let (game, line) = (Game::with(files.iter().copied()), format!("import {arguments}"));
    let before = game.scratch.files();
    assert_eq!(game.run(&format!("{line} --dry-run"))["copied"], json!(copied));
    assert!(game.scratch.files() == before);
    let imported = game.run(&line);
    assert_eq!(
        (&imported["copied"], each(&imported["registered"], "path")),
        (&json!(copied), registered.to_vec())
    );
    game.assert_sound();

    let (before, again) = (game.scratch.files(), game.run(&line));
    assert!(again["known"] == imported["registered"] && game.scratch.files() == before, "{again:#}");
    game
}

#[test]
fn a_shared_texture_is_copied_once_and_is_no_asset() {
    let files =
        [("../kit/a.gltf", &*model("t.dds")), ("../kit/b.gltf", &model("t.dds")), ("../kit/t.dds", "red")];
    let copied = ["assets/a.gltf", "assets/b.gltf", "assets/t.dds"];
    check(&files, "../kit/a.gltf ../kit/b.gltf ../kit/t.dds", &copied, &copied[..2]);
}

#[test]
fn a_name_that_climbs_or_has_the_wrong_case_is_followed() {
    let files = [
        ("../kit/Models/GLB/a.gltf", &*model("..\\..\\textures\\Wood.dds")),
        ("../kit/Textures/wood.dds", "pixels"),
    ];
    let copied = ["assets/Models/GLB/a.gltf", "assets/Textures/wood.dds"];
    let game = check(&files, "../kit/Models/GLB/a.gltf", &copied, &copied[..1]);
    assert_eq!(game.read(copied[0]), model("../../Textures/wood.dds"));
}

#[test]
fn a_name_from_the_artists_machine_finds_its_file_in_the_kit() {
    let files = [
        ("../kit/OBJ/a.obj", "mtllib A.mtl\n"),
        ("../kit/OBJ/a.mtl", "newmtl a\r\nmap_Kd C:\\Users\\ann\\maps\\old wood.dds\r\n"),
        ("../kit/Textures/old wood.dds", "pixels"),
    ];
    let copied = ["assets/OBJ/a.mtl", "assets/OBJ/a.obj", "assets/Textures/old wood.dds"];
    let game = check(&files, "../kit/OBJ/a.obj", &copied, &copied[1..2]);
    assert_eq!(game.read(copied[0]), "newmtl a\r\nmap_Kd ../Textures/old wood.dds\r\n");
}

#[test]
fn a_folder_keeps_its_layout_and_licence_and_leaves_its_litter() {
    let files = [
        ("../kit/a.gltf", &*model("/home/ann/wood.dds")),
        ("../kit/art/deep/wood.dds", "pixels"),
        ("../kit/sky.dds", "pixels"),
        ("../kit/License.txt", "CC0"),
        ("../kit/a.blend", ""),
        ("../kit/__MACOSX/a.gltf", ""),
        ("../kit/._a.gltf", ""),
    ];
    let copied =
        ["License.txt", "a.gltf", "art/deep/wood.dds", "sky.dds"].map(|path| format!("art/kit/{path}"));
    check(
        &files,
        "../kit --into art",
        &copied.each_ref().map(String::as_str),
        &["art/kit/a.gltf", "art/kit/sky.dds"],
    );
}

#[test]
fn a_kit_that_would_meet_another_file_gets_a_folder_of_its_own() {
    for in_the_way in ["assets/Textures/colormap.dds", "assets/textures/other.dds"] {
        let files = [
            (in_the_way, "red"),
            ("../cars/GLB/van.gltf", &*model("Textures/colormap.dds")),
            ("../cars/GLB/Textures/colormap.dds", "blue"),
        ];
        let copied = ["assets/cars/Textures/colormap.dds", "assets/cars/van.gltf"];
        assert_eq!(check(&files, "../cars/GLB/van.gltf", &copied, &copied[1..]).read(in_the_way), "red");
    }
}

#[test]
fn a_file_of_the_project_is_only_registered_and_a_document_under_its_own_id() {
    let game =
        check(&[("sounds/bell.sound", &document("sound", 7, ""))], "sounds", &[], &["sounds/bell.sound"]);
    assert_eq!(game.run("registry")["assets"][0]["id"], game.document("sounds/bell.sound")["id"]);
}

#[test]
fn a_download_brings_in_no_private_file_and_a_broken_one_needs_force() {
    let game = Game::with([
        ("../kit/a.gltf", &*model("../notes.txt")),
        ("../kit/b.gltf", &model("../.secret/key.dds")),
        ("../kit/c.gltf", &model("gone.dds")),
        ("../kit.zip", ""),
        ("../notes.txt", "private"),
        ("../.secret/key.dds", "private"),
    ]);
    assert_eq!(
        game.refusal("import ../kit"),
        ["outside-root a.gltf", "hidden-file b.gltf", "missing-file c.gltf"]
    );
    assert_eq!(game.refusal("import ../kit.zip"), ["unsupported kit.zip"]);
    assert_eq!(
        game.run("import ../kit --force")["copied"],
        json!(["assets/kit/a.gltf", "assets/kit/b.gltf", "assets/kit/c.gltf"])
    );
}

#[test]
fn an_asset_is_renamed_and_taken_out_by_its_id_file_or_name() {
    let mut game = Game::with([("assets/a.dds", "pixels"), ("assets/b.dds", "pixels")]);
    let id = game.run("import assets")["registered"][0]["id"].clone();
    game.folder = "assets";
    game.run(&format!("registry rename {} sky", id.as_str().unwrap()));
    game.run("registry rename b.dds sky");
    assert_eq!(game.refusal("registry remove sky"), ["missing-file scenekeep.json"]);
    game.run("registry remove assets/b.dds");
    game.run("registry rename sky Sky");
    assert_eq!(
        game.run("registry")["assets"],
        json!([{"id": id, "name": "Sky", "kind": "texture", "path": "assets/a.dds"}])
    );
    assert!(game.path("assets/b.dds").exists());
}
