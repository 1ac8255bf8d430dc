//! The File menu.

use std::fs;

use scenekeep::job::{Host, Request, Step};
use scenekeep::workspace::{Change, SaveScope, Transaction};
use scenekeep::{Disk, Options, Workspace, moment};

use crate::user::{LEVEL, User};

const STONE: &str = "courtyard/materials/stone.material";

#[test]
fn a_new_project_is_filled_saved_and_opened_again() {
    let mut user = User::new();
    user.file("New…", "arena");
    user.click("Add");
    user.enter("/name", "Crate");
    user.menu("File", "Save All");
    assert!(user.read("arena/levels/main.world").contains("\"Crate\""));
    assert!(Disk::new().check(user.path("arena"), Options::default()).problems.is_empty());

    // Opening another project saves what was waiting.
    user.enter("/name", "Barrel");
    user.file("Open…", "courtyard");
    assert!(user.sees("Fountain") && !user.sees("Barrel"));
    assert!(user.read("arena/levels/main.world").contains("\"Barrel\""));
    user.file("Open…", "arena");
    assert!(user.sees("Barrel"));
}

#[test]
fn a_wrong_path_is_explained_and_the_project_stays_open() {
    let mut user = User::in_courtyard();
    let before = user.read("courtyard/scenekeep.json");
    user.file("Open…", "");
    assert!(user.sees("the folder is not a project"));
    user.click("Cancel");
    user.file("New…", "courtyard");
    assert!(user.sees("New project"));
    user.click("Cancel");
    assert!(user.sees("Fountain"));
    assert_eq!(user.read("courtyard/scenekeep.json"), before);
}

#[test]
fn save_as_goes_on_in_the_copy_and_watches_it() {
    let mut user = User::in_courtyard();
    user.rename("Sun", "Moon");
    user.file("Save As…", "copy");
    assert_eq!(user.json("copy/levels/main.world")["entities"][1]["name"], "Moon");
    let left = user.read(LEVEL);
    user.rename("Moon", "Star");
    user.wait_for("All changes saved");
    assert_eq!(user.json("copy/levels/main.world")["entities"][1]["name"], "Star");
    assert_eq!(user.read(LEVEL), left);
    user.rewrite("copy/levels/main.world", |text| text.replace("\"Paving\"", "\"Cobbles\""));
    user.wait_for("Cobbles");
}

#[test]
fn damaged_files_are_repaired_on_opening_with_a_toast_each() {
    let mut user = User::new();
    let files = ["courtyard/scenekeep.json", LEVEL, STONE].map(|file| (file, user.read(file)));
    for (file, good) in &files {
        fs::write(user.path(&format!("{file}.bak")), good).unwrap();
        user.rewrite(file, |text| text[..60].into());
    }
    user.file("Open…", "courtyard");
    assert!(user.sees("Fountain") && user.sees("No problems") && user.sees("Repaired"));
    for (file, good) in &files {
        assert!(user.sees(&format!("{}.corrupt", file.rsplit('/').next().unwrap())));
        assert_eq!(user.read(file), *good);
        assert_eq!(user.read(&format!("{file}.corrupt")), good[..60]);
    }
}

#[test]
fn a_damaged_level_with_no_backup_is_left_alone_and_listed() {
    let mut user = User::new();
    user.rewrite(LEVEL, |text| text[..60].into());
    user.file("Open…", "courtyard");
    assert!(user.sees("Problems: 1") && !user.sees("Repaired"));
    user.click("Add");
    user.save();
    assert_eq!(user.read(LEVEL).len(), 60);
}

/// Has another editor die while it adds a line to the level and to the stone, when only the level is replaced.
fn crash_in_a_save(user: &User) {
    let mut other = Workspace::open(user.path(LEVEL), Options::default()).unwrap();
    let longer =
        |file: &str| Change::bytes(file["courtyard/".len()..].parse().unwrap(), user.read(file) + "\n");
    other.edit(Transaction::new("Lengthen").with(longer(LEVEL)).with(longer(STONE))).unwrap();
    let (mut disk, mut step) = (Disk::new(), other.saving(SaveScope::Staged).start(moment()));
    while let Step::Wait(job) = step {
        let is_fatal =
            |request: &&Request| matches!(request, Request::Rename { to, .. } if to.name() == "main.world");
        if let Some(last) = job.requests().iter().find(is_fatal) {
            return assert!(disk.perform(std::slice::from_ref(last))[0].is_ok());
        }
        let replies = disk.perform(job.requests());
        step = job.resume(replies);
    }
    panic!("the save never replaced the level");
}

#[test]
fn opening_an_interrupted_project_asks_how_to_recover_it() {
    for (answer, are_new) in
        [("Finish", [true, true]), ("Roll back", [false, false]), ("Keep", [true, false])]
    {
        let mut user = User::new();
        crash_in_a_save(&user);
        user.file("Open…", "courtyard");
        assert!(user.sees("Recover an interrupted save") && !user.sees("Fountain"));
        user.click(answer);
        assert!(user.sees("Fountain"));
        assert_eq!([LEVEL, STONE].map(|file| user.read(file).ends_with("\n\n")), are_new, "{answer}");
    }
}

#[test]
fn recovering_the_open_project_keeps_its_unsaved_edits() {
    let mut user = User::in_courtyard();
    crash_in_a_save(&user);
    user.rename("Sun", "Moon");
    user.wait_for("Not saved: ");
    user.menu("File", "Recover…");
    user.click("Finish");
    assert!(user.sees("The interrupted save is finished.") && user.sees("All changes saved"));
    assert!(user.read(STONE).ends_with("\n\n"));
    assert_eq!(user.json(LEVEL)["entities"][1]["name"], "Moon");
}

#[test]
fn the_exported_project_has_the_last_edit_and_verifies() {
    let mut user = User::in_courtyard();
    user.rename("Sun", "Moon");
    user.file("Export Project…", "out");
    assert!(user.sees("Exported "));
    assert_eq!(user.json("out/levels/main.world")["entities"][1]["name"], "Moon");
    assert!(Disk::new().verify(user.path("out"), Options::default()).is_ok());
}

#[test]
fn the_exported_scene_has_unsaved_edits_and_replaces_only_when_told_to() {
    let mut user = User::in_courtyard();
    let has_node = |user: &User, name: &str| {
        user.json("scene.gltf")["nodes"].as_array().unwrap().iter().any(|node| node["name"] == name)
    };
    user.set_read_only(LEVEL, true);
    user.rename("Sun", "Moon");
    user.file("Export Scene…", "scene.fbx");
    assert!(user.sees("End it with .glb"));
    let path = user.path("scene.gltf").display().to_string();
    user.enter("File or folder", &path);
    assert!(has_node(&user, "Moon") && !user.read(LEVEL).contains("Moon"));

    user.rename("Moon", "Star");
    user.file("Export Scene…", "scene.gltf");
    assert!(has_node(&user, "Moon"));
    user.click("Replace existing files");
    user.click("Export");
    assert!(has_node(&user, "Star"));
}

#[test]
fn a_lossy_format_is_written_only_after_a_warning() {
    let mut user = User::in_courtyard();
    for answer in ["Cancel", "Export anyway"] {
        user.file("Export Scene…", "scene.obj");
        assert!(user.sees("can't hold the whole scene") && user.sees("OBJ has no lights: `Sun`"));
        assert!(!user.path("scene.obj").exists());
        user.click(answer);
    }
    assert!(user.read("scene.obj").contains("\nf ") && user.path("scene.mtl").exists());
}
