use scenekeep::Code;
use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Action, Change, Delta, Revision, Transaction};
use scenekeep_tests::scratch::Scratch;
use serde_json::json;

use super::fixture::*;

fn replace(pointer: &str, value: impl Into<serde_json::Value>) -> Operation {
    Operation::Replace { path: Pointer::parse(pointer).unwrap(), value: Json::new(&value.into()).unwrap() }
}

#[test]
fn the_report_gives_revisions_dirty_state_assets_and_consumers() {
    let (_scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    let report = workspace.report();
    let brick = report.documents.iter().find(|document| document.path == path(BRICK)).unwrap();
    let expected = json!({
        "path": BRICK, "format": "scenekeep.material", "id": "00000000-0000-4000-8000-000000000002", "revision": 2,
        "dirty": true, "resources": [BASE], "assets": ["art/brick.png"], "consumers": [WORLD],
    });
    assert_eq!(json!(brick), expected);
    assert_eq!(
        (report.revision, report.documents.len(), names(report.dirty)),
        (Revision(2), 4, names([BRICK]))
    );
}

#[test]
fn a_world_with_missing_parts_opens_and_is_edited_and_saved_with_its_references() {
    let scratch = project();
    std::fs::remove_file(scratch.path("art/glow.png")).unwrap();
    scratch.write(LAMP, "{ broken");
    let mut workspace = open(&scratch);
    let codes: Vec<_> = workspace.report().problems.iter().map(|problem| problem.code).collect();
    assert_eq!(codes, [Code::MissingFile, Code::Malformed]);
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    workspace.save_all().unwrap();
    assert_says(scratch.read(WORLD), &["Main", "../art/glow.png", "lamp.prefab"]);
}

#[test]
fn one_history_spans_files_and_undo_never_touches_the_disk() {
    let (scratch, mut workspace) = opened();
    let paint = Transaction::new("Paint")
        .with(Change::patch(path(BRICK), vec![add("/textures/normal", json!("../art/bumps.png"))]))
        .with(Change::bytes(path("art/bumps.png"), "bumps").creating())
        .with(Change::bytes(path("art/brick.png"), "painted"));
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    workspace.edit(paint).unwrap();
    assert_eq!(on_disk(&scratch), files());
    workspace.save_all().unwrap();
    let after = on_disk(&scratch);
    assert_eq!(names(workspace.history().undo_labels()), ["Paint", "Patch"]);

    let undone = workspace.undo().unwrap();
    assert_eq!((&*undone.label, undone.revision), ("Paint", Revision(4)));
    assert_eq!(
        undone.files.iter().map(|file| file.delta.clone()).collect::<Vec<_>>(),
        [Delta::Patched([remove("/textures/normal")].into()), Delta::Removed, Delta::Replaced]
    );
    assert_eq!((on_disk(&scratch), workspace.revision_of(&path(BRICK))), (after, Revision(3)));
    workspace.redo().unwrap();
    assert!(workspace.dirty().is_empty());

    (0..2).for_each(|_| _ = workspace.undo().unwrap());
    assert_says(refusal(workspace.undo()), &["nothing to undo"]);
    workspace.save_all().unwrap();
    assert_eq!(on_disk(&scratch), files());
}

#[test]
fn a_preview_shows_undo_and_redo_without_doing_them() {
    let (_scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    let preview = workspace.preview(Action::Undo).unwrap();
    assert_eq!(get(preview.snapshot(), BRICK, "/name"), "Brick");
    assert_eq!(preview.revised().files[0].delta, Delta::Patched([replace("/name", "Brick")].into()));
    assert_eq!((get(&workspace, BRICK, "/name"), workspace.revision()), (json!("Red"), Revision(2)));

    workspace.accept(preview.clone()).unwrap();
    assert_eq!(get(workspace.preview(Action::Redo).unwrap().snapshot(), BRICK, "/name"), "Red");
    assert_says(refusal(workspace.accept(preview)), &["stale-revision"]);
    workspace.edit(set(BRICK, "/name", "Blue")).unwrap();
    assert_says(refusal(workspace.redo()), &["nothing to redo"]);
}

#[test]
fn a_drag_is_one_entry_whose_patch_does_not_grow() {
    let (_scratch, mut workspace) = opened();
    let x = "/entities/0/components/transform/translation/0";
    for (gesture, steps) in [(1, 1..=50), (2, 51..=60)] {
        steps.for_each(|step| {
            _ = workspace.edit(patch(WORLD, vec![replace(x, step)]).joining(gesture)).unwrap()
        });
    }
    assert_eq!(workspace.history().undo_labels().len(), 2);
    assert_eq!(workspace.undo().unwrap().files[0].delta, Delta::Patched([replace(x, 50)].into()));
    // The earlier drag has ended, whatever number comes next.
    workspace.edit(patch(WORLD, vec![replace(x, 7)]).joining(1)).unwrap();
    workspace.undo().unwrap();
    assert_eq!(workspace.undo().unwrap().files[0].delta, Delta::Patched([replace(x, 0)].into()));
    assert!(workspace.dirty().is_empty());
}

#[test]
fn a_new_source_is_reported_as_a_small_patch() {
    let (scratch, mut workspace) = opened();
    let mut world = parsed(&scratch.read(WORLD));
    world["entities"].as_array_mut().unwrap().insert(0, json!({"id": "new"}));
    world["entities"][4]["name"] = json!("Pole");
    let revised =
        workspace.edit(Transaction::new("").with(Change::bytes(path(WORLD), world.to_string()))).unwrap();
    let expected = [add("/entities/0", json!({"id": "new"})), replace("/entities/4/name", "Pole")];
    assert_eq!(revised.files[0].delta, Delta::Patched(expected.into()));
}

#[test]
fn the_oldest_entries_are_dropped_at_either_limit() {
    for (limits, kept) in
        [(r#"{"historyEntries": 3}"#, 3), (r#"{"historyBytes": 45000}"#, 2), (r#"{"historyBytes": 1}"#, 1)]
    {
        let scratch = project();
        scratch.replace("scenekeep.json", "\"name\"", &format!("\"limits\": {limits}, \"name\""));
        let mut workspace = open(&scratch);
        for shade in 0..8 {
            workspace
                .edit(
                    Transaction::new("Paint").with(Change::bytes(path("art/brick.png"), vec![shade; 10_000])),
                )
                .unwrap();
        }
        while workspace.undo().is_ok() {}
        assert_eq!(text(&workspace, "art/brick.png").as_bytes(), vec![7 - kept; 10_000], "{limits}");
    }
}

#[test]
fn a_refused_transaction_leaves_history_and_revisions_as_they_were() {
    let (_scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    workspace.undo().unwrap();
    let before = workspace.report();
    let good = || set(LAMP, "/name", "Lamp");
    for (transaction, code) in [
        (good().expecting(Revision(2)), "stale-revision"),
        (good().with(Change::delete(path(BRICK)).expecting(Revision(1))), "stale-revision"),
        (good().with(Change::patch(path(LAMP), Vec::new())), "twice"),
        (good().with(Change::patch(path(BRICK), vec![add("/values/roughness", json!("high"))])), "malformed"),
        (good().with(Change::patch(path(BASE), vec![add("/format", json!("scenekeep.sound"))])), "`format`"),
        (good().with(Change::delete(path("art/brick.png"))), "missing-file"),
    ] {
        assert_says(refusal(workspace.edit(transaction)), &[code]);
        assert_eq!((workspace.report(), workspace.history().redo_labels().len()), (before.clone(), 1));
    }
}

fn write_patch(scratch: &Scratch, steps: impl IntoIterator<Item = serde_json::Value>) {
    let change = json!({"path": "main.world", "patch": Vec::from_iter(steps)});
    let envelope =
        json!({"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [change]});
    scratch.write("edit.json", envelope.to_string());
}

#[test]
fn members_that_an_operation_does_not_use_are_ignored() {
    let scratch = project();
    write_patch(
        &scratch,
        [json!({"op": "add", "path": "/name", "value": "New", "comment": "why", "from": 5})],
    );
    assert_eq!(scratch.problems("edit levels/main.world edit.json"), [""; 0]);
    assert_eq!(saved(&scratch, WORLD, "/name"), "New");
    write_patch(&scratch, [json!({"op": "copy", "path": "/name", "from": 5})]);
    assert_says(
        scratch.run("edit levels/main.world edit.json"),
        &["`from` must be a JSON Pointer", "exit 1"],
    );
}

#[test]
fn a_patch_that_doubles_a_list_again_and_again_meets_the_limit_first() {
    let scratch = project();
    let copies = vec![json!({"op": "copy", "from": "/x", "path": "/x/-"}); 40];
    write_patch(&scratch, [json!({"op": "add", "path": "/x", "value": [0]})].into_iter().chain(copies));
    let output = scratch.capped("edit levels/main.world edit.json").output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stderr), &["`documentBytes`", "limit-exceeded"]);
}

#[test]
fn a_patch_may_add_and_remove_very_many_keys() {
    for object in ["", "/entities/0"] {
        let scratch = project();
        let step = |op, key: u32| json!({"op": op, "path": format!("{object}/k{key}"), "value": key});
        let adds = (0..20_000).map(|key| step("add", key));
        write_patch(&scratch, adds.chain((1..20_000).rev().map(|key| step("remove", key))));
        let output = scratch.capped_at(1024, 60, "edit levels/main.world edit.json").output().unwrap();
        assert!(output.status.success(), "{output:?}");
        assert_eq!(scratch.read(WORLD).matches("\"k").count(), 1);
    }
}
