//! `rm`.

use scenekeep::{Code, Disk, Options, moment};
use scenekeep_tests::scratch::{Scratch, document};
use serde_json::json;

use super::{Game, each, model};

#[test]
fn each_kind_of_user_is_named() {
    let sound = document("sound", 1, r#""clips": ["assets/a.dds"]"#);
    let plan = r#"{"format": "scenekeep.export", "version": 1, "roots": ["assets/a.dds"]}"#;
    let users = [
        ("a.gltf", &*model("assets/A.dds")),
        ("a.sound", &sound),
        ("a.lua", r#"load("assets/a.dds")"#),
        ("a.json", plan),
    ];
    for (user, text) in users {
        let game = Game::with([("assets/a.dds", ""), (user, text)]);
        for line in ["rm assets/a.dds", "rm assets --force"] {
            assert_eq!(game.refusal(line), [format!("in-use {user}")]);
        }
        assert_eq!(game.run(&format!("rm assets {user}"))["removed"], json!([user, "assets/a.dds"]));
        assert!(!game.path("assets").exists());
    }
    let game = Game::with([]);
    assert_eq!(game.refusal("rm levels/main.world"), ["in-use scenekeep.json"]);
    assert_eq!(game.refusal("rm scenekeep.json"), ["unsupported scenekeep.json"]);
}

#[test]
#[cfg(unix)]
fn a_link_that_is_in_use_needs_its_file() {
    let game = Game::with([("a.gltf", &*model("link.dds")), ("real.dds", "")]);
    std::os::unix::fs::symlink("real.dds", game.path("link.dds")).unwrap();
    assert_eq!(game.refusal("rm real.dds"), ["in-use link.dds"]);
}

#[test]
fn what_only_may_use_a_file_needs_force_or_is_a_warning() {
    let game = Game::with([("assets/a.dds", ""), ("b.gltf", "{\"asset"), ("README.md", "See assets/a.dds.")]);
    assert_eq!(game.refusal("rm assets/a.dds"), ["malformed b.gltf"]);
    assert_eq!(each(&game.run("rm assets/a.dds --force")["problems"], "path"), ["README.md", "b.gltf"]);
}

#[test]
fn in_godot_a_uid_and_a_class_name_are_uses_and_companions_go_along() {
    let scratch = Scratch::with([
        ("game/project.godot", "config_version=5\n[application]\nrun/main_scene=\"res://main.tscn\"\n"),
        (
            "game/main.tscn",
            "[gd_scene format=3]\n[ext_resource type=\"Script\" uid=\"uid://bmain\" path=\"res://old.gd\" id=\"1\"]\n",
        ),
        ("game/main.gd", "extends Node\nvar health: Health\n"),
        ("game/main.gd.uid", "uid://bmain\n"),
        ("game/health.gd", "class_name Health\n"),
        ("game/spare.gd", "extends Node\n"),
        ("game/spare.gd.uid", "uid://bspare\n"),
    ]);
    let game = Game { scratch, folder: "" };
    let before = game.scratch.files();
    assert_eq!(game.refusal("rm main.gd"), ["in-use main.tscn"]);
    assert_eq!(game.refusal("rm health.gd"), ["in-use main.gd"]);
    assert_eq!(game.refusal("rm spare.gd.uid").len(), 1);
    assert_eq!(game.run("rm spare.gd")["removed"], json!(["spare.gd", "spare.gd.uid"]));
    game.run("restore spare.gd");
    assert!(game.scratch.files() == before);
}

#[test]
fn the_unused_files_are_those_that_deps_lists_from_any_folder() {
    let mut game =
        Game::with([("assets/a.gltf", &*model("a.dds")), ("assets/a.dds", ""), ("assets/kept.dds", "")]);
    game.run("import assets/kept.dds");
    game.folder = "levels";
    let unused = game.run("deps --unused")["unused"].clone();
    assert_eq!(unused, json!(["assets/a.dds", "assets/a.gltf"]));
    for line in ["rm --unused --dry-run", "rm --unused"] {
        assert_eq!(game.run(line)["removed"], unused);
    }
    assert_eq!(game.scratch.names("game/assets"), ["kept.dds"]);
    game.run("restore ../assets/a.gltf");
    game.write("levels/b.world", "{");
    assert!(game.refusal("rm --unused").contains(&"malformed b.world".into()));
}

#[test]
fn a_use_that_is_saved_meanwhile_is_a_conflict() {
    let (game, mut disk) = (Game::with([("assets/a.dds", "")]), Disk::new());
    let plan = disk.plan_removal(&[game.path("assets/a.dds")], Options::default()).unwrap();
    game.write("a.gltf", model("assets/a.dds"));
    assert!(
        disk.run(plan.commit(moment())).unwrap_err().has(Code::Conflict)
            && game.path("assets/a.dds").exists()
    );
}

#[test]
fn a_project_or_a_repository_is_refused_even_in_a_dry_run() {
    let game = Game::with([("kit/.git/HEAD", ""), ("demo/project.godot", "")]);
    game.run("new ../other");
    for (path, cause) in [("kit", ".git"), ("demo", "project.godot"), ("../other", "scenekeep.json")] {
        assert_eq!(game.refusal(&format!("rm {path} --dry-run")), [format!("unsupported {cause}")]);
    }
}

#[test]
fn a_registered_asset_goes_as_unused_only_on_request_and_if_nothing_looks_it_up() {
    let (gate, well) = (model("gate.dds"), model("well.dds"));
    let images = ["gate", "well", "sky", "moon"].map(|name| format!("../kit/{name}.dds"));
    let game = Game::with(images.iter().map(|path| (&**path, "DDS ")));
    [("gate.gltf", &*gate), ("well.gltf", &well), ("main.lua", "")]
        .iter()
        .for_each(|(name, text)| game.write(&format!("../kit/{name}"), text));
    let registered = game.run("import ../kit")["registered"].clone();
    let moon =
        each(&registered, "id")[each(&registered, "name").iter().position(|name| *name == "moon").unwrap()];
    game.run("edit levels/main.world --place assets/kit/gate.gltf");
    game.run("registry rename sky Daylight");
    game.write("assets/kit/main.lua", format!("find('Daylight') find('{}')", moon.to_uppercase()));

    assert_eq!(game.refusal("rm assets/kit/moon.dds"), ["in-use main.lua"]);
    assert_eq!(
        each(&game.run("rm assets/kit/sky.dds --dry-run")["problems"], "path"),
        ["assets/kit/main.lua"]
    );
    let cautious = game.run("rm --unused");
    assert!(
        cautious["removed"] == json!([]) && each(&cautious["problems"], "hint")[0].contains("--registered")
    );
    assert_eq!(
        game.run("rm --unused --registered")["removed"],
        json!(["assets/kit/well.dds", "assets/kit/well.gltf"])
    );
    game.assert_sound();
    assert_eq!(each(&game.run("restore .")["registered"], "name"), ["well"]);
}
