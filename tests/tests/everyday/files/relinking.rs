//! Fixes that accept a suggestion.

use scenekeep::{Disk, Options};
use scenekeep_tests::scratch::{document, id};

use super::{Game, model};

/// `user` holds `before`, and there are empty `files`. A plain fix must leave it, and one that accepts suggestions give `after`.
#[track_caller]
fn check(user: &str, before: &str, files: &[&str], after: &str) {
    let game = Game::with(files.iter().map(|file| (*file, "")).chain([(user, before)]));
    game.run(&format!("import {user}"));
    for (accepts, expected) in [(false, before), (true, after)] {
        Disk::new().fix(game.path(""), Options::default().accept_suggestions(accepts)).unwrap();
        assert_eq!(game.read(user), expected);
    }
}

#[test]
fn the_only_file_of_a_name_is_linked() {
    for name in ["old%20wood.dds", "C:\\art\\Old Wood.dds"] {
        check("a.gltf", &model(name), &["maps/old wood.dds"], &model("maps/old%20wood.dds"));
    }
}

#[test]
fn two_candidates_a_near_name_and_a_hidden_or_ignored_file_are_no_evidence() {
    for files in [
        &["x/wood.dds", "y/wood.dds"][..],
        &["wod.dds", "wood.png"],
        &[".old/wood.dds", "node_modules/wood.dds"],
    ] {
        check("a.gltf", &model("wood.dds"), files, &model("wood.dds"));
    }
}

#[test]
fn a_document_with_another_id_than_is_expected_is_not_linked() {
    let entry = format!(r#""resources": {{"bell": {{"path": "bell.sound", "id": "{}"}}}}"#, id(2));
    let (level, other) = (document("world", 1, &entry), document("sound", 3, ""));
    let game = Game::with([("a.world", &*level), ("sounds/bell.sound", &other)]);
    assert!(
        Disk::new().fix(game.path(""), Options::default().accept_suggestions(true)).unwrap().fixes.is_empty()
    );
}

#[test]
fn an_imported_model_that_was_moved_alone_is_linked_and_finds_its_texture() {
    let game = Game::with([("../kit/a.gltf", &*model("a.dds")), ("../kit/a.dds", "DDS ")]);
    game.run("import ../kit");
    game.run("edit levels/main.world --place assets/kit/a.gltf");
    std::fs::rename(game.path("assets/kit/a.gltf"), game.path("assets/a.gltf")).unwrap();
    game.run("check --fix --accept-suggestions");
    game.assert_sound();
    assert_eq!(game.read("assets/a.gltf"), model("kit/a.dds"));
}
