//! `restore`, and the pruning of deleted files.

use scenekeep::{Disk, Options, Time, host_path, moment};
use scenekeep_core::history::Checkpoints;
use scenekeep_tests::scratch::document;

use super::{Game, each, model};

#[test]
fn no_version_of_a_file_is_lost_by_restoring_another() {
    let game = Game::with([]);
    for content in ["first", "second"] {
        game.write("a.dds", content);
        game.run("rm a.dds");
    }
    game.write("a.dds", "never saved by Scenekeep");
    for expected in ["second", "never saved by Scenekeep"] {
        game.run("restore a.dds");
        assert_eq!(game.read("a.dds"), expected);
    }
    let versions = game.run("restore a.dds --list")["versions"].clone();
    let [_, _, oldest] = each(&versions, "id")[..] else { panic!("{versions:#}") };
    game.run(&format!("restore a.dds --version {oldest}"));
    assert_eq!(game.read("a.dds"), "first");
    assert_eq!(game.refusal("restore a.dds --version xyz"), ["missing-file a.dds"]);
    assert_eq!(game.refusal("restore b.dds"), ["missing-file b.dds"]);
}

#[test]
fn a_document_that_another_program_deleted_comes_back_from_its_last_save_or_a_checkpoint() {
    let game = Game::with([("by-hand.sound", &*document("sound", 1, ""))]);
    game.run("checkpoint create . good");
    game.run("edit levels/main.world --set /name=Arena");
    let before = game.scratch.files();
    for (path, kind) in [("levels/main.world", "lastSave"), ("by-hand.sound", "checkpoint")] {
        std::fs::remove_file(game.path(path)).unwrap();
        assert_eq!(each(&game.run(&format!("restore {path}"))["restored"], "kind"), [kind]);
    }
    assert!(game.scratch.files() == before);
}

#[test]
fn a_file_brings_back_what_it_needs_and_follows_what_has_moved() {
    let game = Game::with([
        ("a.obj", "mtllib a.mtl\n"),
        ("a.mtl", "map_Kd own.dds\nmap_Ks shared.dds\n"),
        ("own.dds", ""),
        ("shared.dds", ""),
        ("other.dds", ""),
    ]);
    game.run("rm a.obj");
    game.run("rm a.mtl own.dds other.dds");
    game.run("mv shared.dds maps/");
    assert_eq!(each(&game.run("restore a.obj")["restored"], "path"), ["a.mtl", "a.obj", "own.dds"]);
    assert_eq!(game.read("a.mtl"), "map_Kd own.dds\nmap_Ks maps/shared.dds\n");
}

#[test]
fn a_moved_file_is_not_deleted_and_keeps_its_versions() {
    let game = Game::with([
        ("a.gltf", &*model("old.dds")),
        ("old.dds", ""),
        ("new.dds", ""),
        ("b.gltf", &model("old.dds")),
    ]);
    game.run("rm a.gltf");
    game.write("a.gltf", model("new.dds"));
    game.write("c.gltf", model("new.dds"));
    game.run("mv a.gltf models/");
    game.run("mv b.gltf old.dds props/");
    game.run("mv c.gltf props/");
    assert_eq!(each(&game.run("restore")["versions"], "path"), ["a.gltf"]);
    assert_eq!(game.refusal("restore c.gltf"), ["missing-file c.gltf"]);
    game.run("restore models/a.gltf");
    assert_eq!(game.read("models/a.gltf"), model("../props/old.dds"));
}

#[test]
fn a_folder_gets_back_what_was_last_deleted_from_it() {
    let game = Game::with([("kit/junk.dds", ""), ("kit/a.dds", ""), ("kit/deep/b.dds", "")]);
    game.run("rm kit/junk.dds");
    game.run("rm kit");
    assert_eq!(each(&game.run("restore kit")["restored"], "path"), ["kit/a.dds", "kit/deep/b.dds"]);
}

#[test]
#[cfg(unix)]
fn a_file_and_its_folder_come_back_with_their_permissions() {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    let (game, modes) = (Game::with([("tools/run", "")]), [("tools/run", 0o750), ("tools", 0o700)]);
    modes
        .iter()
        .for_each(|(path, mode)| set_permissions(game.path(path), Permissions::from_mode(*mode)).unwrap());
    game.run("rm tools");
    game.run("restore tools");
    assert_eq!(
        modes.map(|(path, _)| (path, game.path(path).metadata().unwrap().permissions().mode() & 0o777)),
        modes
    );
}

#[test]
fn what_the_first_release_deleted_is_restored_and_pruning_waits_30_days() {
    let game = Game::with([
        (".scenekeep/deleted/20200101-120000-ab12/art/old.dds", "old"),
        (".scenekeep/deleted/mine/notes.txt", ""),
        ("new.dds", ""),
    ]);
    game.run("restore art/old.dds");
    assert_eq!(game.read("art/old.dds"), "old");
    game.run("rm new.dds");
    let checkpoints = Checkpoints::new(host_path(game.path("")).unwrap(), Options::default());
    for (days, left) in [(29, 2), (31, 1)] {
        Disk::new().run(checkpoints.prune(&[], Time(moment().time.0 + days * 86_400_000))).unwrap();
        let names = game.scratch.names("game/.scenekeep/deleted");
        assert!(names.len() == left && names.contains(&"mine".into()), "{names:?}");
    }
}

#[test]
fn the_last_of_several_quick_edits_is_taken_back() {
    let game = Game::with([("a.gltf", &*model("a.dds")), ("a.dds", ""), ("b.dds", "")]);
    game.run("import a.gltf b.dds");
    let edits = [
        (
            "levels/main.world",
            "edit levels/main.world --place a.gltf",
            "edit levels/main.world --entity a --remove",
        ),
        ("scenekeep.json", "registry rename a Gate", "registry remove b"),
    ];
    for (file, kept, regretted) in edits {
        game.run(kept);
        let before = game.read(file);
        game.run(regretted);
        game.run(&format!("restore {file}"));
        assert_eq!(game.read(file), before);
    }
}

#[test]
fn code_and_godot_files_follow_the_moves_that_they_have_missed() {
    let scene = "[gd_scene format=3]\n[ext_resource type=\"Script\" uid=\"uid://bmain\" path=\"res://old/main.gd\" id=\"1\"]\n";
    let users = [
        ("../godot/a.tscn", scene),
        ("../godot/a.gd", "var main = load(\"res://old/main.gd\")\n"),
        ("../godot/a.lua", "load(\"old/main.gd\")\n"),
    ];
    let game = Game::with(users);
    game.write("../godot/project.godot", "config_version=5\n");
    game.write("../godot/old/main.gd", "extends Node\n");
    game.write("../godot/old/main.gd.uid", "uid://bmain\n");
    let game = Game { folder: "../godot", ..game };
    game.run("rm a.tscn a.gd a.lua");
    game.run("mv old new");
    game.run("restore .");
    for (path, text) in users {
        assert_eq!(game.read(path), text.replace("old/", "new/"));
    }
    // What a move replaced differs only in the names that it changed.
    game.run("mv new newer");
    assert_eq!(game.refusal("restore a.gd"), ["missing-file a.gd"]);
}
