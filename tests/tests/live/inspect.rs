//! The methods that report on, describe, compare and merge files, and the listing on a host with no watcher.

use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

use super::fixture::{Live, STONE, WORLD, polish};

#[test]
fn check_annotates_with_paths_from_the_repository() {
    let mut live = Live::claimed();
    assert_eq!(live.result("check", json!({})).get("annotations"), None);
    live.host.remove("/project/sounds/bell.wav");
    let mut annotations =
        |format: &str| live.result("check", json!({"format": format}))["annotations"].take();
    let commands = annotations("github");
    assert!(commands.as_str().unwrap().starts_with("::error file=sounds/bell.sound,line="), "{commands}");

    live.host.insert("/.git/HEAD", "");
    let checked = live.result("check", json!({"format": "sarif"}));
    let log: Value = serde_json::from_str(checked["annotations"].as_str().unwrap()).unwrap();
    let place = &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"];
    assert_eq!(place["artifactLocation"]["uri"], "project/sounds/bell.sound");
    assert_eq!(checked["problems"][0]["path"], "sounds/bell.sound");
}

#[test]
fn info_returns_what_the_command_does_and_counts_unsaved_edits() {
    let (mut live, scratch) = (Live::claimed(), Scratch::courtyard());
    assert_eq!(live.result("info", json!({})), scratch.json("info courtyard"));
    let saved = live.result("info", json!({"source": WORLD}));
    assert_eq!(saved, scratch.json(&format!("info courtyard/{WORLD}")));
    live.result("place", json!({"file": "prefabs/bench.prefab"}));
    let triangles = |info: &Value| info["scene"]["triangles"].as_u64().unwrap();
    let bench = live.result("info", json!({"source": "prefabs/bench.prefab"}));
    assert!(triangles(&bench) > 0);
    assert_eq!(
        triangles(&live.result("info", json!({"source": WORLD}))),
        triangles(&saved) + triangles(&bench)
    );
    assert_eq!(live.refusal("info", json!({"source": "absent.glb"})), "-32000 missing-file");
}

#[test]
fn diff_compares_unsaved_edits_with_the_saved_file_or_another() {
    let mut live = Live::claimed();
    assert_eq!(live.result("diff", json!({"new": STONE}))["status"], "identical");
    live.result("edit", polish(0.25));
    live.host.insert("/earlier.material", live.disk(STONE).replace("0.85", "0.5"));
    let mut check = |params: Value, old: &str| {
        let fields = &live.result("diff", params)["changes"][0]["fields"];
        assert_eq!(*fields, json!([{"field": "/values/roughness", "old": old, "new": "0.25"}]));
    };
    check(json!({"new": STONE}), "0.85");
    check(json!({"new": STONE, "old": "/earlier.material"}), "0.5");
    // This is `{}` in base64.
    let from_empty = live.result("diff", json!({"new": STONE, "oldBytes": "e30="}));
    assert_eq!(from_empty["changes"][0]["fields"][0]["field"], "/format");
    assert_eq!(live.refusal("diff", json!({"new": STONE, "old": STONE, "oldBytes": ""})), "-32602 malformed");
}

#[test]
fn merge_needs_the_claim_and_our_edits_saved() {
    let mut live = Live::claimed();
    let base = live.disk(STONE);
    live.host.insert("/theirs", base.replace("0.85", "0.5").replace("Stone", "Slate"));
    live.host.insert("/base", base.clone());
    let params = json!({"base": "/base", "ours": STONE, "theirs": "/theirs", "favor": "ours"});
    assert_eq!(live.call(live.editor, "merge", params.clone())["error"]["code"], -32003);
    live.result("edit", polish(0.25));
    assert!(live.refusal("merge", params.clone()).starts_with("-32000"));
    assert_eq!(live.disk(STONE), base);

    live.result("save", json!({}));
    let merged = live.result("merge", params);
    assert_eq!((&merged["ok"], &merged["problems"][0]["severity"]), (&json!(true), &json!("note")));
    assert_eq!(live.disk(STONE), base.replace("0.85", "0.25").replace("Stone", "Slate"));
    // The workspace has taken the result in.
    assert!(live.result("read", json!({"path": STONE})).to_string().contains("Slate"));
}

#[test]
fn with_no_watcher_the_listing_follows_refresh_and_the_sessions_own_changes() {
    let mut live = Live::claimed();
    live.result("files", json!({}));
    live.host.insert("/project/barrel.glb", "glTF");
    let mut check = |method: &str, params: Value, added: &str| {
        live.result(method, params);
        let notified = live.notifications(live.editor, "files");
        assert_eq!(Vec::from_iter(notified.iter().map(|files| &files["added"][0]["path"])), [&json!(added)]);
    };
    check("refresh", json!({}), "barrel.glb");
    check("new", json!({"path": "prefabs/well.prefab"}), "prefabs/well.prefab");
}
