//! A file that anything in the project uses can't be deleted.

use scenekeep::workspace::{Change, Transaction};
use scenekeep_tests::scratch::Scratch;
use serde_json::json;

use super::fixture::*;
use super::relocation::moving;

const SPARE: &str = "art/spare.png";

pub fn deleting(file: &str) -> Transaction {
    Transaction::new("Delete").with(Change::delete(path(file)))
}

fn project_with(file: &str, text: &str) -> Scratch {
    let scratch = project();
    scratch.write(SPARE, "spare");
    scratch.write(file, text);
    scratch
}

fn plan(member: &str, line: &str) -> String {
    json!({"format": "scenekeep.export", "version": 1, member: [line]}).to_string()
}

fn descriptor(member: &str, value: serde_json::Value) -> String {
    json!({"format": "scenekeep.project", "version": 1, "name": "Test", member: value}).to_string()
}

#[test]
fn every_kind_of_closed_user_refuses_a_delete() {
    let component = json!({"entities": [{"id": "a", "components": {"decal": {"image": SPARE}}}]});
    let users = [
        ("other.material", canonical("material", 9, json!({"textures": {"baseColor": SPARE}}))),
        ("cased.material", canonical("material", 9, json!({"textures": {"baseColor": "art/Spare.png"}}))),
        ("art/kit.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "spare.png"}]}"#.into()),
        ("art/kit.mtl", "newmtl a\nmap_Kd spare.png\n".into()),
        ("demo.export.json", plan("files", SPARE)),
        ("scenekeep.json", descriptor("assets", json!([{"path": SPARE}]))),
        ("undeclared.world", canonical("world", 9, component)),
        ("extended.world", canonical("world", 9, json!({"extensions": {"acme.sky": {"map": SPARE}}}))),
    ];
    for (user, text) in users {
        let scratch = project_with(user, &text);
        let mut workspace = open(&scratch);
        assert_says(refusal(workspace.edit(deleting(SPARE))), &[user, "`art/spare.png` can't be deleted"]);
        assert_eq!(workspace.dirty(), []);
    }
}

#[test]
fn what_can_not_be_read_is_no_proof_that_a_file_is_unused() {
    let newer = canonical("world", 9, json!({})).replace("\"version\": 1", "\"version\": 99");
    let unscannable = json!({"entities": [{"id": "a", "components": {"mesh": {"asset": "art/brick.png"}}}]});
    let cases = [
        ("torn.world", "{\"format\": \"scenek", "torn.world"),
        ("newer.world", &newer, "newer.world"),
        ("torn.glb", "glTF", "torn.glb"),
        ("scenekeep.json", "{\"providers\": [", "scenekeep.json"),
        ("opaque.world", &canonical("world", 9, unscannable), "art/brick.png"),
    ];
    for (file, text, blamed) in cases {
        let scratch = project_with(file, text);
        assert_says(refusal(open(&scratch).edit(deleting(SPARE))), &[blamed, "can't be deleted"]);
    }
}

#[test]
fn a_file_can_go_with_its_last_user_and_a_damaged_one_can_go_too() {
    let user = canonical("material", 9, json!({"textures": {"baseColor": SPARE}}));
    let unuse = Change::patch(path("other.material"), vec![remove("/textures")]);
    let cases = [
        ("other.material", user.clone(), Some(Change::delete(path("other.material")))),
        ("other.material", user, Some(unuse)),
        ("torn.world", "{\"form".into(), Some(Change::delete(path("torn.world")))),
        ("a.json", plan("files", SPARE), Some(Change::bytes(path("a.json"), plan("files", "art/glow.png")))),
        ("a.json", plan("files", "art/*.png"), None),
    ];
    for (file, text, change) in cases {
        let scratch = project_with(file, &text);
        let mut workspace = open(&scratch);
        workspace.edit(change.into_iter().fold(deleting(SPARE), Transaction::with)).unwrap();
        workspace.save_all().unwrap();
        assert!(!scratch.path(SPARE).exists(), "{file}");
    }
}

#[test]
fn a_move_that_removes_the_old_file_is_a_delete() {
    let (_scratch, mut workspace) = opened();
    assert_says(refusal(workspace.relocate(moving(BRICK, "brick.material", true))), &[CLOSED, "`mv`"]);
    assert_says(refusal(workspace.relocate(moving(BRICK, "materials/Brick.material", true))), &[CLOSED]);
    assert_says(refusal(workspace.relocate(moving(WORLD, "main.world", true))), &["scenekeep.json"]);
    workspace.relocate(moving(BRICK, "brick.material", false)).unwrap();
}

#[test]
fn so_is_undoing_the_creation_of_a_saved_file() {
    let (scratch, mut workspace) = opened();
    workspace.edit(Transaction::new("New").with(Change::bytes(path(SPARE), "spare").creating())).unwrap();
    workspace.save_all().unwrap();
    scratch.write("other.material", canonical("material", 9, json!({"textures": {"baseColor": SPARE}})));
    assert_says(refusal(workspace.undo()), &["other.material", "can't be deleted"]);
}
