use scenekeep::job::{Host, Step};
use scenekeep::{HostPath, Options};
use scenekeep_core::live::{Session, Transport};
use scenekeep_tests::scratch::Scratch;
use serde_json::json;

use super::fixture::{Live, STONE, WORLD, polish, request};

fn without_workspace() -> Live {
    let mut live = Live::with(|_| Session::new(HostPath::new("/project"), Options::default()));
    live.result("hello", json!({"protocol": 2}));
    live
}

#[test]
fn with_no_workspace_it_gives_what_the_commands_give() {
    let (mut live, scratch) = (without_workspace(), Scratch::courtyard());
    assert_eq!(live.result("check", json!({})), scratch.json("check courtyard"));
    assert_eq!(live.result("export", json!({"destination": "/out"})), scratch.json("export courtyard out"));
    assert_eq!(live.result("collect", json!({}))["text"], scratch.read("out/scenekeep-manifest.json"));
    assert_eq!(live.result("verify", json!({"source": "/out"})), scratch.json("verify out"));
    assert_eq!(live.refusal("export", json!({"destination": "/out"})), "-32000 destination-exists");
    assert_eq!(live.refusal("edit", json!({})), "-32003 locked");

    scratch.json("convert courtyard/levels/main.world main.glb");
    let client = live.join(Transport::Attachments);
    live.send(client, request(1, "convert", json!({"source": WORLD, "name": "main.glb"})));
    assert!(live.inbox[0].files().eq([std::fs::read(scratch.path("main.glb")).unwrap()]));
    assert_eq!(live.response(client)["result"]["files"][0]["attachment"], 0);
}

#[test]
fn deps_takes_one_question() {
    let refusal = without_workspace().refusal("deps", json!({"users": true, "unused": true}));
    assert_eq!(refusal, "-32602 malformed");
}

#[test]
fn fix_waits_for_a_save_and_the_workspace_follows_it() {
    let mut live = Live::claimed();
    live.change_on_disk(WORLD, "models/paving.glb", "models/Paving.glb");
    live.result("edit", polish(0.25));
    assert_eq!(live.refusal("fix", json!({})), "-32000 conflict");
    live.result("save", json!({}));
    assert_eq!(live.result("fix", json!({}))["mended"][0]["new"], "../models/paving.glb");
    assert_eq!(live.result("report", json!({}))["problems"], json!([]));
}

#[test]
fn packages_are_those_of_the_commands() {
    let (mut live, scratch) = (without_workspace(), Scratch::courtyard());
    let packed = live.result("pack", json!({"destination": "/1.skpack", "prefix": "/Game/"}));
    assert_eq!(packed, scratch.json("pack courtyard 1.skpack --prefix /Game/"));
    live.host.insert("/project/scripts/bell.lua", "new");
    scratch.write("courtyard/scripts/bell.lua", "new");
    scratch.json("pack courtyard 2.skpack --base 1.skpack");

    let client = live.join(Transport::Attachments);
    live.send(client, request(1, "pack", json!({"bases": ["/1.skpack"]})));
    let patch = live.inbox.remove(0).files().next().unwrap();
    assert!(patch == std::fs::read(scratch.path("2.skpack")).unwrap());
    live.host.insert("/2.skpack", patch);

    let mut params = json!({"source": "/2.skpack", "bases": ["/1.skpack"]});
    assert_eq!(live.result("ls", params.clone()), scratch.json("ls 2.skpack --base 1.skpack"));
    assert_eq!(live.result("verify", params.clone()), scratch.json("verify 2.skpack --base 1.skpack"));
    let cat = json!({"source": "/2.skpack", "bases": ["/1.skpack"], "path": "scripts/bell.lua"});
    assert_eq!(live.result("cat", cat)["file"], json!({"size": 3, "bytes": "bmV3"}));
    params["destination"] = json!("/out");
    assert_eq!(live.result("unpack", params), scratch.json("unpack 2.skpack out --base 1.skpack"));
}

#[test]
fn a_package_has_the_unsaved_edits() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.25));
    live.result("pack", json!({"destination": "/game.skpack"}));
    live.result("cat", json!({"source": "/game.skpack", "path": STONE, "destination": "/stone"}));
    assert!(live.disk("../stone").contains("0.25") && live.disk(STONE).contains("0.85"));
}

#[test]
fn bytes_go_in_and_out_as_base64() {
    let mut live = without_workspace();
    let glb =
        live.result("convert", json!({"source": "prefabs/bench.prefab", "to": "glb"}))["files"][0]["bytes"]
            .take();
    let back = json!({"source": "prefabs/in.glb", "bytes": glb, "destination": "prefabs/back.prefab"});
    assert_eq!(live.result("convert", back)["ours"], true);
    assert_eq!(live.disk("prefabs/back.prefab"), live.disk("prefabs/bench.prefab"));
}

#[test]
fn an_export_has_the_unsaved_edits() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.25));
    live.result("export", json!({"destination": "/out"}));
    assert!(
        live.disk("../out/materials/stone.material").contains("0.25") && live.disk(STONE).contains("0.85")
    );
}

#[test]
fn an_export_reports_progress_and_can_be_cancelled_while_it_writes() {
    let mut live = without_workspace();
    let (editor, before) = (live.editor, live.host.files("/").count());
    let send = |live: &Live, message: serde_json::Value| {
        live.session.receive(editor, message.to_string().as_bytes())
    };
    send(&live, request(1, "export", json!({"destination": "/out", "progress": true})));
    let (mut step, mut is_cancelled) = (live.next_job().unwrap(), false);
    while let Step::Wait(job) = step {
        live.inbox.extend(live.session.take_messages());
        let is_writing = live
            .notifications(editor, "progress")
            .iter()
            .any(|progress| progress["stage"] == "writing" && progress["id"] == 1);
        if is_writing && !std::mem::replace(&mut is_cancelled, true) {
            send(&live, json!({"jsonrpc": "2.0", "method": "cancel", "params": {"id": 1}}));
        }
        let replies = live.host.perform(job.requests());
        step = job.resume(replies);
    }
    live.wait(0);
    assert_eq!(live.response(editor)["error"]["data"]["problems"][0]["code"], "cancelled");
    assert_eq!(live.host.files("/").count(), before);
}

#[test]
fn the_scene_has_prefabs_expanded_and_follows_edits() {
    let mut live = Live::claimed();
    live.result("edit", polish(0.25));
    let scene = live.result("scene", json!({}));
    let nodes = scene["nodes"].as_array().unwrap();
    let inner = nodes.iter().find(|node| node["document"] == "prefabs/bench.prefab").unwrap();
    let instance = &nodes[inner["instance"].as_u64().unwrap() as usize];
    assert!(inner["id"].as_str().unwrap().starts_with(&format!("{}/", instance["id"].as_str().unwrap())));
    assert!(nodes.iter().any(|node| node["drawings"][0]["path"] == "models/paving.glb"));
    assert!(
        scene["materials"].as_array().unwrap().iter().any(|material| material["values"]["roughness"] == 0.25)
    );
    assert_eq!(live.refusal("scene", json!({"document": "absent.world"})), "-32000 missing-file");
}

#[test]
fn once_the_files_are_listed_each_difference_is_notified() {
    let mut live = without_workspace();
    live.host.insert("/project/.env", "secret");
    let listed = live.result("files", json!({}))["files"].take();
    let paths = Vec::from_iter(listed.as_array().unwrap().iter().map(|file| file["path"].as_str().unwrap()));
    assert!(paths.contains(&WORLD) && paths.iter().all(|path| !path.starts_with('.')));

    live.host.insert("/project/kit/deep/barrel.glb", "glTF");
    live.host.insert("/project/kit/Thumbs.db", "");
    live.host.insert("/project/unreported.txt", "");
    live.host.insert("/project/scripts/bell.lua", "new");
    live.host.remove("/project/sounds/bell.wav");
    live.session.changed(["kit", "scripts/bell.lua", "sounds", STONE].map(|path| path.parse().unwrap()));
    live.wait(0);
    let file = |path: &str, size: u64| json!([{"path": path, "size": size, "modified": 0}]);
    let expected = json!({"added": file("kit/deep/barrel.glb", 4), "modified": file("scripts/bell.lua", 3), "removed": ["sounds/bell.wav"]});
    assert_eq!(live.notifications(live.editor, "files"), [expected]);
}
