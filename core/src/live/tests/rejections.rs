use serde_json::{Value, json};

use super::fixture::{Live, STONE, polish, request, setting};
use crate::live::{Client, Transport};

/// All that a request could change.
fn state(live: &mut Live) -> String {
    let seen = [live.result("report", json!({})), live.result("snapshot", json!({}))];
    format!("{seen:?} {:?}", live.host)
}

/// Sends a message, which must be rejected with `code`, change nothing and be noticed by nobody.
#[track_caller]
fn rejects(live: &mut Live, client: Client, message: impl ToString, code: i32) -> Value {
    let before = state(live);
    live.inbox.clear();
    live.send(client, message);
    let response = live.response(client);
    assert_eq!(response["error"]["code"], code, "{response}");
    assert_ne!(response["error"]["data"]["problems"][0]["hint"].as_str().unwrap(), "");
    assert!(live.inbox.is_empty() && state(live) == before);
    response
}

#[test]
fn the_handshake_returns_the_project_and_the_capabilities() {
    let hello = Live::silent().result("hello", json!({"protocol": 2, "project": "/project/"}));
    let project = json!({"root": "/project", "descriptor": "scenekeep.json", "name": "Courtyard", "defaultLevel": "levels/main.world"});
    assert_eq!((&hello["protocol"], &hello["project"]), (&json!(2), &project));
    let kinds =
        ["prefab", "material", "sound", "particles", "physics", "appearance", "animations", "terrain"];
    let capabilities = &hello["capabilities"];
    assert_eq!(capabilities["resourceKinds"], json!(kinds));
    assert_eq!(capabilities["snapshots"]["references"], "authored");
    assert_eq!(capabilities["structuralEdits"], "restart");
    assert_eq!(
        (&hello["workspace"]["opened"], &hello["workspace"]["revision"]),
        (&project["defaultLevel"], &json!(1))
    );
}

#[test]
fn a_wrong_version_is_no_handshake() {
    let mut live = Live::claimed();
    let client = live.session.connect(Transport::Text);
    for params in [json!({"protocol": 1}), json!({"protocol": 3}), json!({"protocol": "2"}), json!({})] {
        rejects(&mut live, client, request(1, "hello", params), -32001);
        rejects(&mut live, client, request(2, "report", json!({})), -32006);
    }
}

#[test]
fn a_wrong_project_is_rejected_in_any_request() {
    let mut live = Live::claimed();
    let (editor, client) = (live.editor, live.session.connect(Transport::Text));
    rejects(&mut live, client, request(1, "hello", json!({"protocol": 2, "project": "/other"})), -32002);
    rejects(&mut live, client, request(2, "claim", json!({})), -32006);
    let mut params = live.with_claim(polish(0.1));
    params["project"] = json!("/project/levels");
    rejects(&mut live, editor, request(3, "edit", params), -32002);
}

#[test]
fn only_the_holder_of_the_current_claim_edits() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.3));
    let (editor, viewer, held) = (live.editor, live.join(Transport::Text), live.with_claim(polish(0.1)));
    let taken = rejects(&mut live, viewer, request(1, "claim", json!({})), -32003);
    assert!(taken["error"]["message"].as_str().unwrap().contains("`Editor` holds"));
    rejects(&mut live, viewer, request(1, "edit", held.clone()), -32003);
    rejects(&mut live, editor, request(1, "edit", polish(0.1)), -32003);
    for method in ["undo", "redo", "save", "saveAs", "close", "open", "release", "repair", "mv", "draft.open"]
    {
        rejects(&mut live, viewer, request(1, method, json!({})), -32003);
    }
    rejects(&mut live, viewer, request(1, "recover", json!({"direction": "keep"})), -32003);
    let over = json!({"destination": "levels/main.world", "overwrite": true});
    rejects(&mut live, viewer, request(1, "convert", over), -32003);

    live.claim = Value::Null;
    live.claim = live.result("claim", json!({}))["claim"].take();
    rejects(&mut live, editor, request(1, "edit", held), -32003);

    live.session.disconnect(editor);
    live.wait(0);
    assert_eq!(live.notifications(viewer, "claimed"), [json!({"holder": null})]);
    assert!(live.call(viewer, "claim", json!({}))["result"]["claim"].is_string());
}

#[test]
fn a_wrong_revision_is_rejected_wherever_it_is_stated() {
    let mut live = Live::claimed();
    let editor = live.editor;
    live.result("edit", polish(0.3));
    for place in ["/expectedRevision", "/edits/expectedRevision", "/edits/changes/0/revision"] {
        let (mut params, (parent, key)) = (live.with_claim(polish(0.1)), place.rsplit_once('/').unwrap());
        params.pointer_mut(parent).unwrap()[key] = json!(1);
        rejects(&mut live, editor, request(1, "edit", params), -32004);
    }
    for method in ["save", "undo", "snapshot"] {
        let params = live.with_claim(json!({"expectedRevision": 3}));
        rejects(&mut live, editor, request(1, method, params), -32004);
    }
}

#[test]
fn a_list_of_envelopes_is_all_or_nothing() {
    let mut live = Live::claimed();
    let edits =
        [setting(STONE, "/name", json!("Flint")), setting(STONE, "/textures", json!({"normal": "gone.png"}))];
    let (editor, params) = (live.editor, live.with_claim(json!({"edits": edits})));
    rejects(&mut live, editor, request(1, "edit", params), -32000);
}

#[test]
fn a_wrong_response_id_does_not_answer_a_review() {
    let mut live = Live::claimed();
    let (editor, viewer) = (live.editor, live.join(Transport::Text));
    let consent = |id: &Value| json!({"jsonrpc": "2.0", "id": id, "result": {"problems": []}});
    rejects(&mut live, editor, consent(&json!(1)), -32005);

    live.claim = live.result("claim", json!({"validate": true}))["claim"].take();
    live.result("edit", polish(0.3));
    live.send(editor, request(9, "save", live.with_claim(json!({}))));
    let id = live.take_messages(editor, |message| message["method"] == "validate")[0]["id"].clone();
    rejects(&mut live, editor, consent(&json!(id.as_u64().unwrap() + 1)), -32005);
    rejects(&mut live, editor, consent(&json!(id.to_string())), -32005);
    rejects(&mut live, viewer, consent(&id), -32005);

    live.send(editor, consent(&id));
    assert_eq!(live.response(editor)["result"]["replaced"], json!([STONE]));
    rejects(&mut live, editor, consent(&id), -32005);
}

#[test]
fn what_is_not_json_rpc_gets_its_own_errors() {
    let mut live = Live::claimed();
    let editor = live.editor;
    let cases = [
        (r#"{"jsonrpc": "2.0", "id": 1"#, -32700, json!(null)),
        (&"[".repeat(10_000), -32700, json!(null)),
        (
            &format!(r#"{{"id": 7, "method": "a", "b": {}{}}}"#, "[".repeat(200), "]".repeat(200)),
            -32700,
            json!(7),
        ),
        ("[]", -32600, json!(null)),
        ("7", -32600, json!(null)),
        (r#"{"jsonrpc": "1.0", "id": 4, "method": "status"}"#, -32600, json!(4)),
        (r#"{"jsonrpc": "2.0", "id": {}, "method": "status"}"#, -32600, json!(null)),
        (r#"{"jsonrpc": "2.0", "id": "a", "method": ""}"#, -32601, json!("a")),
        (r#"{"jsonrpc": "2.0", "id": 1, "method": "status", "params": [1]}"#, -32602, json!(1)),
        (r#"{"jsonrpc": "2.0", "id": 1, "method": "check", "params": {"sorce": "a"}}"#, -32602, json!(1)),
        (r#"{"jsonrpc": "2.0", "id": 1, "method": "read", "params": {"path": 5}}"#, -32602, json!(1)),
        (r#"{"jsonrpc": "2.0", "id": 1, "method": "read", "params": {"path": "../a"}}"#, -32602, json!(1)),
    ];
    for (message, code, id) in cases {
        assert_eq!(rejects(&mut live, editor, message, code)["id"], id);
    }
    let mut params = live.with_claim(polish(0.1));
    params["preview"] = json!("yes");
    rejects(&mut live, editor, request(1, "edit", params), -32602);
}

#[test]
fn a_batch_gets_one_answer_and_a_notification_none() {
    let mut live = Live::claimed();
    let silent = json!({"jsonrpc": "2.0", "method": "edit", "params": live.with_claim(polish(0.1))});
    live.send(live.editor, json!([silent, request(u64::MAX, "status", json!({})), 5]));
    let answers = live.response(live.editor);
    assert_eq!((answers.as_array().unwrap().len(), &answers[0]["error"]["code"]), (2, &json!(-32600)));
    assert_eq!((&answers[1]["id"], &answers[1]["result"]["revision"]), (&json!(u64::MAX), &json!(2)));
    live.send(live.editor, json!([{"jsonrpc": "2.0", "method": "nothing"}]));
    assert!(live.take_messages(live.editor, |message| message.get("method").is_none()).is_empty());
}
