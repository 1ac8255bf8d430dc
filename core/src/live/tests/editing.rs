use serde_json::json;

use super::fixture::{Live, STONE, WORLD, document, envelope, polish, request, setting};
use crate::live::Transport;

#[test]
fn other_clients_follow_edits_by_their_patches() {
    let mut live = Live::claimed();
    let viewer = live.join(Transport::Text);
    let edited = live.result("edit", polish(0.25));
    let patch = json!([{"op": "add", "path": "/values/roughness", "value": 0.25}]);
    let files = json!([{"path": STONE, "revision": 2, "delta": "patched", "patch": patch}]);
    let changed = live.notifications(viewer, "changed");
    assert_eq!((&edited["revisions"][0]["files"], &changed[0]["files"]), (&files, &files));
    assert_eq!((&changed[0]["cause"], &changed[0]["restart"]), (&json!("edit"), &json!(false)));
    assert!(live.notifications(live.editor, "changed").is_empty());
    assert_eq!(live.notifications(viewer, "status")[0]["status"], "unsaved");

    assert_eq!(live.result("undo", json!({"preview": true}))["revision"], 3);
    assert_eq!(live.result("report", json!({}))["undo"], json!(["Change"]));
    live.result("undo", json!({}));
    assert_eq!(live.notifications(viewer, "status")[0]["status"], "saved");
    live.result("redo", json!({}));
    assert_eq!(live.result("read", json!({"path": STONE, "pointer": "/values/roughness"}))["value"], 0.25);
}

#[test]
fn only_structural_edits_ask_for_a_restart() {
    let cases = [
        ("/entities/0/components/transform/translation", json!([1, 2, 3]), false),
        ("/entities/0/visible", json!(false), false),
        ("/settings/sky", json!([0, 0, 0]), false),
        ("/entities/-", json!({"id": "new"}), true),
        ("/entities/1/parent", json!("camera"), true),
        ("/entities/0/components/mesh", json!({"shape": "box"}), true),
        ("/resources/rock", json!({"path": "../materials/stone.material"}), true),
    ];
    for (pointer, value, restart) in cases {
        let edited = Live::claimed().result("edit", json!({"edits": setting(WORLD, pointer, value)}));
        assert_eq!(edited["revisions"][0]["restart"], restart, "{pointer}");
    }
    let swap = setting("props/well.appearance", "/model", json!("../models/tower.gltf"));
    assert_eq!(Live::claimed().result("edit", json!({"edits": swap}))["revisions"][0]["restart"], true);
}

#[test]
fn numbers_pass_through_exactly() {
    let mut live = Live::claimed();
    let (viewer, exact) = (live.join(Transport::Text), "0.10000000000000000000001");
    let edit = request(1, "edit", live.with_claim(polish(0.125)));
    live.send(live.editor, edit.to_string().replace("0.125", exact));
    assert!(live.inbox.iter().any(|message| message.client == viewer && message.text.contains(exact)));
    live.inbox.clear();
    live.result("save", json!({}));
    assert!(live.disk(STONE).contains(exact));
}

#[test]
fn a_snapshot_keeps_authored_references_and_says_what_it_lacks() {
    let mut live = Live::claimed();
    live.result("edit", json!({"edits": envelope("notes.bin", json!({"bytes": "AAH/", "revision": 0}))}));
    let snapshot = live.result("snapshot", json!({}));
    let file = |path| snapshot["files"].as_array().unwrap().iter().find(|file| file["path"] == path).unwrap();
    assert_eq!(file(WORLD)["source"], live.disk(WORLD));
    assert_eq!((&file("notes.bin")["bytes"], &file("notes.bin")["dirty"]), (&json!("AAH/"), &json!(true)));
    assert!(snapshot["onDisk"].as_array().unwrap().contains(&json!("models/tower.gltf")));
    let lacks =
        ["proceduralResources", "particleState", "solverState", "playingSounds", "mixer", "cameraHistory"];
    assert_eq!((&snapshot["revision"], &snapshot["notHeld"]), (&json!(2), &json!(lacks)));
}

#[test]
fn an_outside_change_is_merged_or_shown_as_a_conflict() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.25));
    live.change_on_disk(STONE, "\"Stone\"", "\"Flint\"");
    let changed = live.notifications(live.editor, "changed").remove(0);
    assert_eq!(
        (&changed["cause"], &changed["files"][0]["patch"][0]["value"]),
        (&json!("outside"), &json!("Flint"))
    );

    live.change_on_disk(STONE, "0.85", "0.5");
    let conflict = live.notifications(live.editor, "changed")[0]["conflicts"][0].clone();
    assert_eq!((&conflict["ours"], &conflict["theirs"]), (&json!(0.25), &json!(0.5)));
    assert_eq!(live.refusal("save", json!({})), "-32000 conflict");
    live.result("resolve", json!({"path": STONE, "side": "ours"}));
    live.result("save", json!({}));
    assert!(live.disk(STONE).contains("0.25") && live.disk(STONE).contains("Flint"));
}

#[test]
fn a_draft_is_apart_until_it_is_applied_in_its_scope() {
    let mut live = Live::claimed();
    let draft = live.result("draft.open", json!({"document": STONE}))["draft"].take();
    live.result("draft.edit", json!({"draft": draft, "edits": polish(0.25)["edits"]}));
    let read = json!({"path": STONE, "pointer": "/values/roughness", "draft": draft});
    assert_eq!(live.result("read", read)["value"], 0.25);
    assert_eq!(live.result("status", json!({}))["dirty"], json!([]));
    assert_eq!(live.refusal("close", json!({})), "-32000 conflict");

    let copy = "materials/polished.material";
    let scope =
        json!({"draft": draft, "scope": "newFile", "document": WORLD, "alias": "stone", "destination": copy});
    live.result("draft.scope", scope);
    live.result("draft.apply", json!({"draft": draft}));
    live.result("draft.close", json!({"draft": draft}));
    assert_eq!(live.result("save", json!({}))["replaced"], json!([WORLD, copy]));
    assert!(live.disk(copy).contains("0.25") && live.disk(STONE).contains("0.85"));
}

#[test]
fn opening_another_document_never_drops_edits_unasked() {
    let mut live = Live::claimed();
    let viewer = live.join(Transport::Text);
    live.result("edit", polish(0.25));
    let new = json!({"document": "levels/new.world", "source": document("world", 9, json!({"name": "New"}))});
    assert_eq!(live.refusal("open", new.clone()), "-32000 conflict");
    assert_eq!(
        live.refusal("open", json!({"document": "gone.world", "discard": true})),
        "-32000 missing-file"
    );
    assert_eq!(live.result("save", json!({"paths": [STONE]}))["replaced"], json!([STONE]));

    live.result("open", new);
    assert_eq!(
        live.result("saveAs", json!({"destination": "levels/cave.world"}))["replaced"],
        json!(["levels/cave.world"])
    );
    let opened: Vec<_> =
        live.notifications(viewer, "opened").iter().map(|params| params["opened"].clone()).collect();
    assert_eq!(opened, ["levels/new.world", "levels/cave.world"]);
    live.result("close", json!({}));
    assert_eq!(live.refusal("report", json!({})), "-32007 unsupported");
}

#[test]
fn the_workspace_follows_mv_and_a_restored_checkpoint() {
    let mut live = Live::claimed();
    live.result("checkpoint.create", json!({"name": "Before"}));
    live.result("mv", json!({"from": STONE, "to": "materials/rock.material"}));
    let entry = json!({"path": WORLD, "pointer": "/resources/stone/path"});
    assert_eq!(live.result("read", entry.clone())["value"], "../materials/rock.material");
    assert_eq!(live.result("checkpoint.compare", json!({"earlier": "Before"}))["removed"], json!([STONE]));
    live.change_on_disk("materials/rock.material", "\"Stone\"", "\"Flint\"");
    live.result("checkpoint.restore", json!({"checkpoint": "Before"}));
    // The content goes back, and the move stays.
    assert_eq!(live.result("read", entry)["value"], "../materials/rock.material");
    assert_eq!(
        live.result("read", json!({"path": "materials/rock.material", "pointer": "/name"}))["value"],
        "Stone"
    );
    assert_eq!(live.result("report", json!({}))["problems"], json!([]));
    assert_eq!(
        live.result("checkpoint.prune", json!({"checkpoints": ["Before"]}))["removed"][0]["name"],
        "Before"
    );
    assert_eq!(live.refusal("mv", json!({"from": "levels", "to": "maps"})), "-32000 unsupported");
}

#[test]
fn mv_takes_a_list_into_a_folder() {
    let mut live = Live::claimed();
    assert_eq!(live.refusal("mv", json!({"from": [STONE, WORLD], "to": "new"})), "-32000 unsupported");
    let moved = json!([{"from": STONE, "to": "new/stone.material"}]);
    for preview in [true, false] {
        assert_eq!(
            live.result("mv", json!({"from": [STONE], "to": "new", "preview": preview}))["moved"],
            moved
        );
    }
}
