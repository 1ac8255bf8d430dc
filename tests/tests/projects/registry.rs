//! The asset registry.

use scenekeep::project::{NewAsset, Scaffold};
use scenekeep::{Code, Options, Workspace, host_path};
use scenekeep_tests::scratch::{Scratch, document, id};

fn model(image: &str) -> String {
    format!(r#"{{"asset": {{"version": "2.0"}}, "images": [{{"uri": "{image}"}}]}}"#)
}

fn with_kit() -> (Scratch, Workspace) {
    let scratch = Scratch::with([
        ("kit/gate.gltf", &*model("maps/brick.png")),
        ("kit/wall.gltf", &model("maps/brick.png")),
        ("kit/maps/brick.png", "red"),
        ("kit/deep/roof.gltf", &model("../maps/brick.png")),
        ("other/door.gltf", &model("maps/brick.png")),
        ("other/maps/brick.png", "blue"),
        ("other/bell.sound", &document("sound", 7, "")),
    ]);
    let project = Workspace::new_project(scratch.path("p"), Scaffold::default(), Options::default()).unwrap();
    (scratch, project)
}

fn asset(scratch: &Scratch, path: &str) -> NewAsset {
    NewAsset::new(host_path(scratch.path(path)).unwrap())
}

#[test]
fn an_import_brings_its_sidecars_and_keeps_its_id_through_a_rename_and_a_move() {
    let (scratch, mut project) = with_kit();
    let (gate, _) = project.import_asset(asset(&scratch, "kit/gate.gltf")).unwrap();
    assert!(scratch.names("p/assets").is_empty());
    project.rename_asset(&gate.id.to_uppercase(), "Great \"gate\"").unwrap();
    project.save_all().unwrap();
    assert_eq!(scratch.read("p/assets/maps/brick.png"), "red");
    scratch.json("mv p/assets/gate.gltf p/models/gate.gltf");
    assert!(scratch.problems("check p").is_empty());

    let mut project = Workspace::open_project(scratch.path("p"), Options::default()).unwrap();
    let found = project.asset(&gate.id).unwrap();
    assert_eq!(
        [found.name(), found.kind(), found.path()].map(Option::unwrap),
        ["Great \"gate\"", "model", "models/gate.gltf"]
    );
    project.remove_asset(&gate.id).unwrap();
    assert!(project.remove_asset(&gate.id).unwrap_err().has(Code::MissingFile));
    project.save_all().unwrap();
    assert!(
        !scratch.read("p/scenekeep.json").contains(&gate.id) && scratch.path("p/models/gate.gltf").exists()
    );
}

#[test]
fn the_kind_that_the_caller_gives_chooses_the_folder() {
    let (scratch, mut project) = with_kit();
    scratch.write("other/bell.wren", "ring()");
    let (bell, _) = project.import_asset(asset(&scratch, "other/bell.wren").of_kind("script")).unwrap();
    let found = project.asset(&bell.id).unwrap();
    assert_eq!([found.kind(), found.path()].map(Option::unwrap), ["script", "scripts/bell.wren"]);
}

#[test]
fn an_import_is_undone_as_one_and_works_from_a_level() {
    let (scratch, _) = with_kit();
    let mut level = Workspace::open(scratch.path("p/levels/main.world"), Options::default()).unwrap();
    let (bell, _) = level.import_asset(asset(&scratch, "other/bell.sound")).unwrap();
    assert_eq!(bell.id, id(7));
    level.save_all().unwrap();
    level.import_asset(asset(&scratch, "kit/gate.gltf")).unwrap();
    assert_eq!((level.assets().count(), level.dirty().len()), (2, 3));
    level.undo().unwrap();
    assert_eq!((level.assets().count(), level.dirty().len()), (1, 0));
}

#[test]
fn a_sidecar_is_shared_if_it_is_the_same_and_never_replaced_if_it_is_not() {
    let (scratch, mut project) = with_kit();
    project.import_asset(asset(&scratch, "kit/gate.gltf")).unwrap();
    project.import_asset(asset(&scratch, "kit/wall.gltf")).unwrap();
    project.save_all().unwrap();
    for taken in ["other/door.gltf", "kit/gate.gltf", "p/assets/gate.gltf"] {
        assert!(
            project.import_asset(asset(&scratch, taken)).unwrap_err().has(Code::DestinationExists),
            "{taken}"
        );
    }
    project
        .import_asset(asset(&scratch, "other/door.gltf").in_folder("assets/door".parse().unwrap()))
        .unwrap();

    let roof = asset(&scratch, "kit/deep/roof.gltf");
    assert!(project.import_asset(roof.clone()).unwrap_err().has(Code::OutsideRoot));
    let (roof, _) = project.import_asset(roof.within(host_path(scratch.path("")).unwrap())).unwrap();
    assert_eq!(roof.path.as_str(), "assets/deep/roof.gltf");
    let (brick, _) = project.import_asset(asset(&scratch, "p/assets/maps/brick.png")).unwrap();
    assert_eq!(brick.transaction.changes.len(), 1);
    project.save_all().unwrap();
    assert_eq!(
        [scratch.read("p/assets/maps/brick.png"), scratch.read("p/assets/door/maps/brick.png")],
        ["red", "blue"]
    );
    assert_eq!(scratch.json("export p out")["files"], 8);
}

#[test]
fn a_binary_descriptor_takes_the_kinds_that_it_knows() {
    let scratch = super::vge::frozen();
    ["rules.lua", "a.png"].into_iter().for_each(|name| scratch.write(name, "x"));
    let mut project = Workspace::open_project(scratch.path("p"), Options::default()).unwrap();
    assert!(project.import_asset(asset(&scratch, "a.png")).unwrap_err().has(Code::Unsupported));
    let (rules, _) = project.import_asset(asset(&scratch, "rules.lua")).unwrap();
    project.save_all().unwrap();
    let project = Workspace::open_project(scratch.path("p/Frozen.vge"), Options::default()).unwrap();
    assert_eq!(project.asset(&rules.id).unwrap().path().unwrap(), "scripts/rules.lua");
    assert_eq!(scratch.json("export p out")["files"], 4);
}
