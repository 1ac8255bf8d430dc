use std::sync::mpsc::channel;
use std::time::Duration;

use scenekeep::json::Json;
use scenekeep::workspace::{Change, Delta, Revised, Side, Transaction};
use scenekeep::{Code, Workspace};
use scenekeep_tests::scratch::document;
use serde_json::json;

use super::fixture::*;

const WALL: &str = "/entities/0/name";
const GATE: &str = "/entities/1/name";

#[test]
fn a_clean_document_reloads_as_a_patch_and_brings_in_what_it_names() {
    let (scratch, mut workspace) = opened();
    assert!(workspace.refresh().unwrap().is_none());
    scratch.write("art/new.png", "");
    scratch.replace(BRICK, "brick.png", "new.png");
    let revised = workspace.refresh().unwrap().unwrap();
    assert_eq!(changed(&revised), ["art/new.png", BRICK]);
    assert!(matches!(&revised.files[0].delta, Delta::Patched(patch) if patch.len() == 1));
    assert_eq!((text(&workspace, BRICK), workspace.revision_of(&path(BRICK)).0), (scratch.read(BRICK), 2));
    assert!(workspace.dirty().is_empty() && workspace.history().undo_labels().len() == 0);
}

#[test]
fn a_dirty_document_keeps_both_sides_through_save_and_undo() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(WORLD, WALL, "Dyke")).unwrap();
    scratch.replace(WORLD, "\"entities\": [", "\"entities\": [{\"id\": \"theirs\"},");
    let pulled = scratch.read(WORLD);
    assert_says(refusal(workspace.save_all()), &["conflict"]);
    assert_eq!(workspace.refresh().unwrap().unwrap().problems, []);
    workspace.save_all().unwrap();
    assert_eq!([saved(&scratch, WORLD, "/entities/0/id"), saved(&scratch, WORLD, GATE)], ["theirs", "Dyke"]);
    workspace.undo().unwrap();
    assert_eq!(parsed(&text(&workspace, WORLD)), parsed(&pulled));
    workspace.redo().unwrap();
    assert!(workspace.dirty().is_empty());
}

#[test]
fn a_true_conflict_names_the_entity_and_field_and_loses_neither_value() {
    for (side, winner, loser) in [(Side::Ours, "Dyke", "Fence"), (Side::Theirs, "Fence", "Dyke")] {
        let (scratch, mut workspace) = opened();
        workspace.edit(set(WORLD, WALL, "Dyke")).unwrap();
        workspace.edit(set(WORLD, "/name", "Main")).unwrap();
        scratch.replace(WORLD, "Wall", "Fence");
        scratch.replace(WORLD, "Gate", "Door");
        let problems = workspace.refresh().unwrap().unwrap().problems;
        assert_says(&problems[0].message, &["`/name` of the entity `wall`", "\"Dyke\"", "\"Fence\""]);
        let conflict = workspace.conflicts().next().unwrap().clone();
        assert_eq!(
            [conflict.base, conflict.ours, conflict.theirs],
            ["Wall", "Dyke", "Fence"].map(|name| Some(Json::string(name)))
        );
        assert!(workspace.refresh().unwrap().is_none());
        assert_says(refusal(workspace.save_all()), &["entity `wall`"]);
        assert_eq!([saved(&scratch, WORLD, WALL), get(&workspace, WORLD, WALL)], ["Fence", "Dyke"]);

        workspace.resolve(&path(WORLD), side).unwrap();
        workspace.save_all().unwrap();
        assert_eq!([WALL, GATE, "/name"].map(|at| saved(&scratch, WORLD, at)), [winner, "Door", "Main"]);
        workspace.undo().unwrap();
        assert_eq!([WALL, GATE, "/name"].map(|at| get(&workspace, WORLD, at)), [loser, "Door", "Main"]);
    }
}

#[test]
fn changes_that_break_only_together_are_a_conflict_that_ends_when_one_is_taken_back() {
    let (scratch, mut workspace) = opened();
    workspace.edit(patch(WORLD, vec![remove("/entities/0")])).unwrap();
    scratch.replace(WORLD, "\"name\": \"Gate\"", "\"parent\": \"wall\"");
    assert_says(
        &workspace.refresh().unwrap().unwrap().problems[0].message,
        &["don't fit together", "`gate`", "`wall`"],
    );
    workspace.undo().unwrap();
    workspace.refresh().unwrap();
    assert_eq!((workspace.conflicted().count(), text(&workspace, WORLD)), (0, scratch.read(WORLD)));
}

#[test]
fn a_deleted_file_does_not_come_back_and_a_restored_one_is_found() {
    let (scratch, mut workspace) = opened();
    [LAMP, "art/brick.png"].into_iter().for_each(|file| std::fs::remove_file(scratch.path(file)).unwrap());
    let revised = workspace.refresh().unwrap().unwrap();
    assert!(revised.files.iter().all(|file| file.delta == Delta::Removed) && revised.problems.len() == 2);
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    workspace.save_all().unwrap();
    assert!(!scratch.path(LAMP).exists());

    [LAMP, "art/brick.png"].into_iter().for_each(|file| scratch.write(file, &files()[file]));
    assert_eq!(changed(&workspace.refresh().unwrap().unwrap()), ["art/brick.png", LAMP]);
    assert_eq!((workspace.report().problems, workspace.revision_of(&path(LAMP)).0), (vec![], 3));
}

#[test]
fn whole_files_conflict_when_they_cannot_be_merged() {
    let (scratch, mut workspace) = opened();
    let new = || Change::bytes(path("new.sound"), document("sound", 9, "\"volume\": 1")).creating();
    workspace
        .edit(set(LAMP, "/name", "Lamp").with(Change::bytes(path("art/brick.png"), "ours")).with(new()))
        .unwrap();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    std::fs::remove_file(scratch.path(LAMP)).unwrap();
    scratch.write("art/brick.png", "theirs");
    scratch.write(BRICK, "<<<<<<< HEAD");
    scratch.write("new.sound", document("sound", 9, "\"loop\": true"));
    workspace.refresh().unwrap();
    assert_eq!(names(workspace.conflicted()), ["art/brick.png", BRICK, LAMP]);
    for (file, side) in [("art/brick.png", Side::Theirs), (BRICK, Side::Ours), (LAMP, Side::Ours)] {
        workspace.resolve(&path(file), side).unwrap();
    }
    workspace.save_all().unwrap();
    assert_eq!([saved(&scratch, LAMP, "/name"), saved(&scratch, BRICK, "/name")], ["Lamp", "Red"]);
    assert_eq!(
        [saved(&scratch, "new.sound", "/volume"), saved(&scratch, "new.sound", "/loop")],
        [json!(1), json!(true)]
    );
    assert_eq!(scratch.read("art/brick.png"), "theirs");
}

#[test]
fn a_half_written_document_keeps_its_last_good_content_and_a_mended_one_opens() {
    let scratch = project();
    scratch.write(LAMP, "{");
    let mut workspace = open(&scratch);
    scratch.write(BRICK, "");
    assert_eq!(workspace.refresh().unwrap().unwrap().problems[0].code, Code::Malformed);
    assert_eq!(get(&workspace, BRICK, "/name"), "Brick");
    [LAMP, BRICK].into_iter().for_each(|file| scratch.write(file, &files()[file]));
    workspace.refresh().unwrap();
    assert_eq!(
        (get(&workspace, LAMP, "/entities/0/id"), workspace.report().problems),
        (json!("bulb"), vec![])
    );
}

#[test]
fn undoing_over_a_later_outside_change_warns_and_redo_brings_it_back() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(WORLD, WALL, "Dyke")).unwrap();
    workspace.save_all().unwrap();
    scratch.replace(WORLD, "Dyke", "Fence");
    workspace.refresh().unwrap();
    assert_says(&workspace.undo().unwrap().problems[0].message, &["later change", "`wall`"]);
    assert_eq!(get(&workspace, WORLD, WALL), "Wall");
    workspace.redo().unwrap();
    assert_eq!(text(&workspace, WORLD), scratch.read(WORLD));
}

/// Watches, and returns a function that polls until a file has been reported. It returns all that was.
pub fn watched(workspace: &mut Workspace) -> impl Fn(&mut Workspace, &str) -> Vec<Revised> + use<> {
    let (wake, woken) = channel();
    workspace.watch(move || _ = wake.send(())).unwrap();
    move |workspace, file| {
        let mut seen = Vec::new();
        while !seen.iter().any(|revised| changed(revised).contains(&file.into())) {
            woken.recv_timeout(Duration::from_secs(60)).unwrap();
            seen.extend(workspace.poll().unwrap());
        }
        seen
    }
}

#[test]
fn the_watcher_reports_other_programs_and_not_our_own_saves() {
    let (scratch, mut workspace) = opened();
    let until = watched(&mut workspace);
    workspace.edit(Transaction::new("").with(Change::bytes(path("art/brick.png"), "painted"))).unwrap();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    workspace.save_all().unwrap();
    // As most programs save: beside the file, and then by a rename.
    scratch.write("prefabs/lamp.tmp", scratch.read(LAMP).replace("Bulb", "Wick"));
    std::fs::rename(scratch.path("prefabs/lamp.tmp"), scratch.path(LAMP)).unwrap();
    assert_eq!(until(&mut workspace, LAMP).iter().flat_map(changed).collect::<Vec<_>>(), [LAMP]);
    assert_eq!(get(&workspace, LAMP, "/entities/0/name"), "Wick");

    scratch.write("art/glow.png", "brighter");
    assert_eq!(until(&mut workspace, "art/glow.png")[0].files[0].delta, Delta::Replaced);
    std::fs::rename(scratch.path("prefabs"), scratch.path("gone")).unwrap();
    until(&mut workspace, LAMP);
    std::fs::rename(scratch.path("gone"), scratch.path("prefabs")).unwrap();
    until(&mut workspace, LAMP);
    assert_eq!(workspace.report().problems, []);
}

#[test]
fn a_clean_document_that_became_unreadable_blocks_no_other_save() {
    let (scratch, mut workspace) = opened();
    scratch.write(BRICK, "<<<<<<< HEAD");
    workspace.refresh().unwrap();
    workspace.edit(set(WORLD, "/name", "One")).unwrap();
    workspace.save(&path(WORLD)).unwrap();
    workspace.edit(set(WORLD, "/name", "Two")).unwrap();
    workspace.save_all().unwrap();
    assert_eq!(saved(&scratch, WORLD, "/name"), "Two");
    assert_eq!(scratch.read(BRICK), "<<<<<<< HEAD");

    // Once it is fixed, saves depend on it again.
    scratch.write(BRICK, &files()[BRICK]);
    workspace.refresh().unwrap();
    scratch.replace(BRICK, "Brick", "Red");
    workspace.edit(set(WORLD, "/name", "Three")).unwrap();
    assert_says(refusal(workspace.save_all()), &[BRICK, "conflict"]);
}
