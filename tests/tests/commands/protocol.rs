//! An operation has one result, through the program and through the protocol.

use std::time::Duration;

use scenekeep::{Disk, Options, host_path, moment};
use scenekeep_core::live::{Client, Session, Transport};
use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

const WORLD: &str = "courtyard/levels/main.world";

/// Two copies of the courtyard: the program works on one, and a session on the other.
struct Copies {
    commands: Scratch,
    served: Scratch,
    session: Session,
    client: Client,
    claim: Value,
}

impl Copies {
    fn new() -> Self {
        let (commands, served) = (Scratch::courtyard(), Scratch::courtyard());
        let session = Session::new(host_path(served.path("courtyard")).unwrap(), Options::default());
        let client = session.connect(Transport::Text);
        let mut copies = Self { commands, served, session, client, claim: Value::Null };
        copies.call("hello", json!({"protocol": 2}));
        copies.claim = copies.call("claim", json!({}))["claim"].take();
        copies
    }

    fn call(&self, method: &str, mut params: Value) -> Value {
        params["claim"] = self.claim.clone();
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.session.receive(self.client, request.to_string().as_bytes());
        while let Some(job) = self.session.work(moment(), Duration::ZERO) {
            Disk::new().run(job);
        }
        let response = self.session.take_messages().into_iter().find(|message| message.id.is_some()).unwrap();
        serde_json::from_str::<Value>(&response.text).unwrap()["result"].take()
    }

    fn each(&self, change: impl Fn(&Scratch)) {
        change(&self.commands);
        change(&self.served);
    }

    /// Runs both, and returns the result that they agree on.
    #[track_caller]
    fn check(&self, command: &str, method: &str, params: Value) -> Value {
        let mut results = [self.commands.json(command), self.call(method, params)];
        results.iter_mut().for_each(blank_checkpoints);
        let [printed, returned] = results;
        assert_eq!(printed, returned, "{command}");
        assert_eq!(printed["ok"], true, "{printed}");
        printed
    }
}

/// A checkpoint's id and time come from the clock.
fn blank_checkpoints(value: &mut Value) {
    match value {
        Value::Object(members) if members.contains_key("time") => {
            (members["id"], members["time"]) = (Value::Null, Value::Null);
        }
        Value::Object(members) => members.values_mut().for_each(blank_checkpoints),
        Value::Array(items) => items.iter_mut().for_each(blank_checkpoints),
        _ => {}
    }
}

#[test]
fn the_tools_agree() {
    let copies = Copies::new();
    copies.check("check courtyard", "check", json!({}));
    let collected = copies.check("collect courtyard", "collect", json!({}));
    assert_eq!(copies.check("export courtyard out", "export", json!({"destination": "../out"}))["files"], 44);
    assert_eq!(collected["text"], copies.served.read("out/scenekeep-manifest.json"));
    copies.check("verify out", "verify", json!({"source": "../out"}));

    let users = copies.check(
        "deps courtyard/sounds/bell.wav --users",
        "deps",
        json!({"source": "sounds/bell.wav", "users": true}),
    );
    assert_eq!(users["users"], json!(["sounds/bell.sound"]));
    let why = copies.check("deps courtyard --why sounds/bell.wav", "deps", json!({"why": "sounds/bell.wav"}));
    assert_eq!(why["chain"].as_array().unwrap().last().unwrap(), "sounds/bell.wav");
    copies.each(|scratch| scratch.write("courtyard/spare.txt", "unused"));
    let unused = copies.check("deps courtyard --unused --dot", "deps", json!({"unused": true, "dot": true}));
    assert!(unused["unused"].as_array().unwrap().contains(&json!("spare.txt")));
}

#[test]
fn packages_agree() {
    let copies = Copies::new();
    copies.check("pack courtyard a.skpack", "pack", json!({"destination": "../a.skpack"}));
    copies.check("ls a.skpack", "ls", json!({"source": "../a.skpack"}));
    copies.check("verify a.skpack", "verify", json!({"source": "../a.skpack"}));
    copies.check("unpack a.skpack out", "unpack", json!({"source": "../a.skpack", "destination": "../out"}));
}

#[test]
fn convert_agrees_but_for_how_it_lists_files() {
    let copies = Copies::new();
    let mut printed = copies.commands.json(&format!("convert {WORLD} main.glb"));
    let mut returned =
        copies.call("convert", json!({"source": "levels/main.world", "destination": "../main.glb"}));
    assert_eq!(printed["files"].take(), json!(["main.glb"]));
    assert_eq!(returned["files"].take(), json!([{"name": "main.glb", "size": printed["size"]}]));
    assert_eq!(printed, returned);
}

#[test]
fn changes_to_a_project_agree() {
    let copies = Copies::new();
    assert_eq!(copies.check("recover courtyard", "recover", json!({}))["outcome"], "nothing");
    copies.check("checkpoint create courtyard first", "checkpoint.create", json!({"name": "first"}));

    copies.each(|scratch| scratch.replace(WORLD, "models/paving.glb", "models/Paving.glb"));
    let changed =
        copies.check("checkpoint compare courtyard first", "checkpoint.compare", json!({"earlier": "first"}));
    assert_eq!(changed["changed"], json!(["levels/main.world"]));
    copies.check("checkpoint restore courtyard first", "checkpoint.restore", json!({"checkpoint": "first"}));
    copies.check("checkpoint list courtyard", "checkpoint.list", json!({}));

    copies.each(|scratch| scratch.replace(WORLD, "models/paving.glb", "models/Paving.glb"));
    assert_eq!(
        copies.check("check courtyard --fix", "fix", json!({}))["mended"][0]["new"],
        "../models/paving.glb"
    );
    let moved = copies.check(
        "mv courtyard/sounds/bell.wav courtyard/bell.wav",
        "mv",
        json!({"from": "sounds/bell.wav", "to": "bell.wav"}),
    );
    assert_eq!(moved["rewritten"], json!(["sounds/bell.sound"]));
    copies.check("repair courtyard", "repair", json!({}));
    let pruned = copies.check(
        "checkpoint prune courtyard first",
        "checkpoint.prune",
        json!({"checkpoints": ["first"]}),
    );
    assert_eq!(pruned["removed"][0]["name"], "first");
}
