use serde_json::{Value, json};

use super::fixture::{Live, STONE, WORLD, polish, request, setting};
use crate::job::Request;
use crate::live::{Session, Transport};
use crate::session::testing::run_failing;
use crate::{HostPath, Options};

fn statuses(live: &mut Live) -> Vec<Value> {
    let mut all: Vec<_> =
        live.notifications(live.editor, "status").iter().map(|params| params["status"].clone()).collect();
    all.dedup();
    all
}

/// Runs what is due on a disk that fills up once the material has been replaced, or is about to be.
fn with_failing_disk(live: &mut Live) {
    let mut is_full = false;
    let job = live.next_job().unwrap();
    run_failing(&mut live.host, job, |request| {
        let Request::Rename { to, .. } = request else { return false };
        is_full |= to.as_str().ends_with(STONE);
        is_full
    });
    live.wait(0);
}

fn edit_two_files(live: &mut Live) {
    live.result("edit", polish(0.25));
    live.result("edit", json!({"edits": setting(WORLD, "/name", json!("Garden"))}));
}

#[test]
fn autosave_waits_for_quiet_and_takes_a_checkpoint_first() {
    let mut live = Live::claimed();
    live.result("autosave", json!({"on": true}));
    live.result("edit", polish(0.25));
    assert!(live.disk(STONE).contains("0.85"));
    live.wait(1);
    assert!(live.disk(STONE).contains("0.25"));
    assert_eq!(statuses(&mut live), ["saved", "saving", "saved"]);
    assert_eq!(live.result("checkpoint.list", json!({}))["checkpoints"].as_array().unwrap().len(), 1);
}

#[test]
fn a_conflict_fails_autosave_for_its_file_alone() {
    let mut live = Live::claimed();
    live.result("autosave", json!({"on": true}));
    edit_two_files(&mut live);
    live.change_on_disk(STONE, "0.85", "0.5");
    live.wait(1);
    assert!(live.disk(WORLD).contains("Garden") && live.disk(STONE).contains("0.5"));
    assert_eq!(live.result("status", json!({}))["failure"][0]["path"], STONE);
    live.result("resolve", json!({"path": STONE, "side": "ours"}));
    live.wait(1);
    assert_eq!(statuses(&mut live), ["saved", "saving", "failed", "saved"]);
}

#[test]
fn an_interrupted_autosave_is_finished_by_the_next() {
    let mut live = Live::claimed();
    edit_two_files(&mut live);
    live.session.set_autosave(true);
    with_failing_disk(&mut live);
    assert_eq!(live.result("status", json!({}))["failure"][0]["code"], "save-interrupted");
    live.result("edit", polish(0.75));
    live.wait(1);
    assert_eq!(live.result("status", json!({}))["status"], "saved");
    assert!(live.disk(WORLD).contains("Garden") && live.disk(STONE).contains("0.75"));
}

#[test]
fn a_new_session_recovers_an_interrupted_save() {
    let mut old = Live::claimed();
    edit_two_files(&mut old);
    old.session.receive(old.editor, request(1, "save", old.with_claim(json!({}))).to_string().as_bytes());
    with_failing_disk(&mut old);
    assert_eq!(old.response(old.editor)["error"]["data"]["unreplaced"], json!([STONE]));

    let mut live = Live::with(|host| {
        *host = old.host;
        Session::open(HostPath::new("/project").join(WORLD), Options::default()).run(host).unwrap()
    });
    let hello = live.result("hello", json!({"protocol": 2}));
    assert_eq!(
        (&hello["problems"][0]["code"], &hello["workspace"]),
        (&json!("save-interrupted"), &Value::Null)
    );
    live.claim = live.result("claim", json!({}))["claim"].take();
    assert_eq!(live.result("recover", json!({"direction": "finish"}))["outcome"], "finished");
    live.result("open", json!({"document": WORLD}));
    assert_eq!(live.result("read", json!({"path": STONE, "pointer": "/values/roughness"}))["value"], 0.25);
}

#[test]
fn repair_restores_a_damaged_document() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.25));
    live.result("save", json!({}));
    live.host.insert(&format!("/project/{STONE}"), vec![0; 40]);
    assert_eq!(live.result("repair", json!({}))["restored"][0]["path"], STONE);
    assert_eq!(live.result("read", json!({"path": STONE}))["source"], live.disk(STONE));
}

#[test]
fn a_client_sees_and_can_veto_each_save() {
    let mut live = Live::claimed();
    let editor = live.editor;
    live.claim = live.result("claim", json!({"validate": true}))["claim"].take();
    live.result("autosave", json!({"on": true}));
    live.result("edit", polish(0.25));
    live.wait(1);
    let asked = live.take_messages(editor, |message| message["method"] == "validate").remove(0);
    assert!(asked["params"]["files"][0]["source"].as_str().unwrap().contains("0.25"));

    // An edit waits, so that what is saved is what was seen.
    live.send(editor, request("later", "edit", live.with_claim(polish(0.75))));
    live.send(editor, request("then", "collect", json!({})));
    assert_eq!(live.result("status", json!({}))["revision"], 2);
    let problems = json!([{"message": "too shiny", "hint": "Roughen it.", "path": STONE}]);
    live.send(editor, json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"problems": problems}}));
    let answered = live.take_messages(editor, |message| message.get("result").is_some());
    assert_eq!(Vec::from_iter(answered.iter().map(|message| &message["id"])), ["later", "then"]);
    assert_eq!(live.result("status", json!({}))["failure"][0]["message"], "too shiny");

    // Neither silence nor leaving is consent.
    live.wait(1);
    live.wait(30);
    assert!(live.session.failure()[0].message.contains("has not answered"));
    live.session.disconnect(editor);
    live.wait(60);
    assert!(live.session.failure()[0].message.contains("has gone") && live.disk(STONE).contains("0.85"));
}

#[test]
fn a_job_that_is_dropped_fails_its_request_and_frees_the_session() {
    let mut live = Live::claimed();
    let viewer = live.join(Transport::Text);
    live.session.receive(viewer, request(1, "check", json!({})).to_string().as_bytes());
    let job = live.next_job();
    assert!(live.next_job().is_none());
    drop(job);
    live.wait(0);
    assert_eq!(live.response(viewer)["error"]["code"], -32603);
    assert_eq!(live.result("check", json!({}))["ok"], true);
}

#[test]
fn a_mistyped_path_is_refused_and_a_flush_says_what_is_left() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.25));
    assert_eq!(live.refusal("save", json!({"paths": ["stone.material"]})), "-32000 missing-file");
    assert_eq!(live.result("flush", json!({}))["unsaved"], json!([STONE]));
    live.result("autosave", json!({"on": true}));
    live.result("edit", polish(0.5));
    assert_eq!(live.result("flush", json!({}))["unsaved"], json!([]));
    assert!(live.disk(STONE).contains("0.5\n"));
}

#[test]
fn leaving_merges_an_outside_change_that_no_watcher_reported() {
    let mut live = Live::claimed();
    live.session.set_autosave(true);
    live.wait(0);
    live.result("edit", polish(0.25));
    live.host.insert(&format!("/project/{STONE}"), live.disk(STONE).replace("\"Stone\"", "\"Flint\""));
    live.session.disconnect(live.editor);
    live.wait(0);
    assert!(live.disk(STONE).contains("0.25") && live.disk(STONE).contains("Flint"));
}

#[test]
fn hurrying_to_end_cancels_an_export_and_no_edit() {
    let mut live = Live::claimed();
    let edit = live.with_claim(polish(0.25));
    for message in
        [request("export", "export", json!({"destination": "/out"})), request("edit", "edit", edit)]
    {
        live.session.receive(live.editor, message.to_string().as_bytes());
    }
    live.session.cancel_unclaimed();
    live.wait(0);
    let responses = live.take_messages(live.editor, |message| message.get("id").is_some());
    assert_eq!(responses[0]["error"]["data"]["problems"][0]["code"], "cancelled");
    assert_eq!(responses[1]["result"]["revision"], 2);
}

#[test]
fn an_export_flushes_first_and_goes_ahead_if_the_save_is_vetoed() {
    let mut live = Live::claimed();
    let editor = live.editor;
    live.result("autosave", json!({"on": true}));
    live.result("edit", polish(0.25));
    live.result("export", json!({"destination": "/first"}));
    assert!(live.disk(STONE).contains("0.25"));

    live.claim = live.result("claim", json!({"validate": true}))["claim"].take();
    live.result("edit", polish(0.75));
    live.send(editor, request(1, "export", json!({"destination": "/second"})));
    let asked = live.take_messages(editor, |message| message["method"] == "validate").remove(0);
    assert_eq!(live.result("status", json!({}))["status"], "saving");
    let problems = json!([{"message": "too rough"}]);
    live.send(editor, json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"problems": problems}}));
    assert_eq!(live.response(editor)["result"]["ok"], true);
    assert!(live.disk(&format!("../second/{STONE}")).contains("0.75") && live.disk(STONE).contains("0.25"));
    assert_eq!(live.result("status", json!({}))["failure"][0]["message"], "too rough");
}

#[test]
fn consent_to_one_revision_does_not_cover_its_merge() {
    let mut live = Live::claimed();
    let editor = live.editor;
    let consent = |live: &mut Live| {
        let asked = live.take_messages(editor, |message| message["method"] == "validate").remove(0);
        live.send(editor, json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"problems": []}}));
        asked["params"]["files"][0]["source"].as_str().unwrap().to_owned()
    };
    live.claim = live.result("claim", json!({"validate": true}))["claim"].take();
    live.result("autosave", json!({"on": true}));
    live.result("edit", polish(0.25));
    live.wait(1);
    live.host.insert(&format!("/project/{STONE}"), live.disk(STONE).replace("Stone", "Flint"));
    assert!(consent(&mut live).contains("Stone") && live.disk(STONE).contains("0.85"));
    assert_eq!(consent(&mut live), live.disk(STONE));
    assert!(live.disk(STONE).contains("0.25") && live.disk(STONE).contains("Flint"));
}
