use scenekeep::job::{FailureKind, Host, Request, Step};
use scenekeep::live::{Session, Transport};
use scenekeep::{HostPath, Options};
use serde_json::{Value, json};

use super::fixture::{Live, STONE, WORLD, polish, request, setting};

fn statuses(live: &mut Live) -> Vec<Value> {
    let mut all: Vec<_> = live.told(live.editor, "status").iter().map(|it| it["status"].clone()).collect();
    all.dedup();
    all
}

/// Runs what is due on a disk that fills up once the material has been replaced, or is about to be.
fn with_failing_disk(live: &mut Live) {
    let mut is_full = false;
    let mut step = live.next_job().unwrap();
    while let Step::Wait(job) = step {
        let replies = job.requests().iter().map(|request| {
            is_full |= matches!(request, Request::Rename { to, .. } if to.as_str().ends_with(STONE));
            match request {
                Request::Rename { .. } if is_full => Err(FailureKind::Other.into()),
                _ => live.host.perform(std::slice::from_ref(request)).remove(0),
            }
        });
        let replies = replies.collect();
        step = job.resume(replies);
    }
    live.wait(0);
}

fn edit_two_files(live: &mut Live) {
    live.ask("edit", polish(0.25));
    live.ask("edit", json!({"edits": setting(WORLD, "/name", json!("Garden"))}));
}

#[test]
fn autosave_waits_for_quiet_and_takes_a_checkpoint_first() {
    let mut live = Live::claimed();
    live.ask("autosave", json!({"on": true}));
    live.ask("edit", polish(0.25));
    assert!(live.disk(STONE).contains("0.85"));
    live.wait(1);
    assert!(live.disk(STONE).contains("0.25"));
    assert_eq!(statuses(&mut live), ["saved", "saving", "saved"]);
    assert_eq!(live.ask("checkpoint.list", json!({}))["checkpoints"].as_array().unwrap().len(), 1);
}

#[test]
fn a_conflict_fails_autosave_for_its_file_alone() {
    let mut live = Live::claimed();
    live.ask("autosave", json!({"on": true}));
    edit_two_files(&mut live);
    live.meddle(STONE, "0.85", "0.5");
    live.wait(1);
    assert!(live.disk(WORLD).contains("Garden") && live.disk(STONE).contains("0.5"));
    assert_eq!(live.ask("status", json!({}))["failure"][0]["path"], STONE);
    live.ask("resolve", json!({"path": STONE, "side": "ours"}));
    live.wait(1);
    assert_eq!(statuses(&mut live), ["saved", "saving", "failed", "saved"]);
}

#[test]
fn an_interrupted_autosave_is_finished_by_the_next() {
    let mut live = Live::claimed();
    edit_two_files(&mut live);
    live.session.set_autosave(true);
    with_failing_disk(&mut live);
    assert_eq!(live.ask("status", json!({}))["failure"][0]["code"], "save-interrupted");
    live.ask("edit", polish(0.75));
    live.wait(1);
    assert_eq!(live.ask("status", json!({}))["status"], "saved");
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
    let hello = live.ask("hello", json!({"protocol": 2}));
    assert_eq!(
        (&hello["problems"][0]["code"], &hello["workspace"]),
        (&json!("save-interrupted"), &Value::Null)
    );
    live.claim = live.ask("claim", json!({}))["claim"].take();
    assert_eq!(live.ask("recover", json!({"direction": "finish"}))["outcome"], "finished");
    live.ask("open", json!({"document": WORLD}));
    assert_eq!(live.ask("read", json!({"path": STONE, "pointer": "/values/roughness"}))["value"], 0.25);
}

#[test]
fn repair_restores_a_damaged_document() {
    let mut live = Live::claimed();
    live.ask("edit", polish(0.25));
    live.ask("save", json!({}));
    live.host.insert(&format!("/project/{STONE}"), vec![0; 40]);
    assert_eq!(live.ask("repair", json!({}))["restored"][0]["path"], STONE);
    assert_eq!(live.ask("read", json!({"path": STONE}))["source"], live.disk(STONE));
}

#[test]
fn a_client_sees_and_can_veto_each_save() {
    let mut live = Live::claimed();
    let editor = live.editor;
    live.claim = live.ask("claim", json!({"validate": true}))["claim"].take();
    live.ask("autosave", json!({"on": true}));
    live.ask("edit", polish(0.25));
    live.wait(1);
    let asked = live.heard(editor, |it| it["method"] == "validate").remove(0);
    assert!(asked["params"]["files"][0]["source"].as_str().unwrap().contains("0.25"));

    // An edit waits, so that what is saved is what was seen.
    live.send(editor, request("later", "edit", live.with_claim(polish(0.75))));
    live.send(editor, request("then", "export", json!({"destination": "/out"})));
    assert_eq!(live.ask("status", json!({}))["revision"], 2);
    let problems = json!([{"message": "too shiny", "hint": "Roughen it.", "path": STONE}]);
    live.send(editor, json!({"jsonrpc": "2.0", "id": asked["id"], "result": {"problems": problems}}));
    let answered = live.heard(editor, |it| it.get("result").is_some());
    assert_eq!(Vec::from_iter(answered.iter().map(|it| &it["id"])), ["later", "then"]);
    assert!(live.disk("../out/materials/stone.material").contains("0.75"));
    assert_eq!(live.ask("status", json!({}))["failure"][0]["message"], "too shiny");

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
    assert_eq!(live.ask("check", json!({}))["ok"], true);
}

#[test]
fn a_slip_in_a_path_is_refused_and_a_flush_says_what_is_left() {
    let mut live = Live::claimed();
    live.ask("edit", polish(0.25));
    assert_eq!(live.refusal("save", json!({"paths": ["stone.material"]})), "-32000 missing-file");
    assert_eq!(live.ask("flush", json!({}))["unsaved"], json!([STONE]));
    live.ask("autosave", json!({"on": true}));
    live.ask("edit", polish(0.5));
    assert_eq!(live.ask("flush", json!({}))["unsaved"], json!([]));
    assert!(live.disk(STONE).contains("0.5\n"));
}
