//! The program, with the real disk, clock and watcher.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

use super::fixture::{polish, request};

const STONE: &str = "courtyard/materials/stone.material";

struct Pipe {
    child: Child,
    lines: Option<Receiver<Value>>,
    claim: Value,
}

impl Pipe {
    fn start(scratch: &Scratch, flags: &str) -> Self {
        let mut command =
            scratch.command(&format!("serve courtyard/levels/main.world --rescue rescued {flags}"));
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        let mut pipe = Self { child, lines: Some(lines), claim: Value::Null };
        pipe.send("hello", json!({"protocol": 2}));
        pipe.send("claim", json!({}));
        pipe.claim = pipe.until(|it| it["id"] == "claim")["result"]["claim"].take();
        pipe
    }

    fn send(&mut self, method: &str, mut params: Value) {
        params["claim"] = self.claim.clone();
        writeln!(self.child.stdin.as_mut().unwrap(), "{}", request(method, method, params)).unwrap();
    }

    fn until(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let next = || self.lines.as_ref().unwrap().recv_timeout(Duration::from_secs(60)).unwrap();
        std::iter::repeat_with(next).find(wanted).unwrap()
    }

    /// Ends the input, and gives the exit status and standard error.
    fn end(self) -> (Option<i32>, String) {
        let output = self.child.wait_with_output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }
}

fn rescued(scratch: &Scratch, path: &str) -> String {
    scratch.read(&format!("rescued/{}/{path}", scratch.names("rescued")[0]))
}

#[test]
fn it_autosaves_and_reports_other_programs_but_not_itself() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::start(&scratch, "");
    pipe.send("edit", polish(0.25));
    pipe.until(|it| it["params"]["status"] == "saving");
    pipe.until(|it| it["params"]["status"] == "saved");
    assert!(scratch.read(STONE).contains("0.25"));

    scratch.write("next", scratch.read(STONE).replace("\"Stone\"", "\"Flint\""));
    std::fs::rename(scratch.path("next"), scratch.path(STONE)).unwrap();
    let changed = &pipe.until(|it| it["method"] == "changed")["params"];
    assert_eq!(
        (&changed["revision"], &changed["files"][0]["patch"][0]["value"]),
        (&json!(3), &json!("Flint"))
    );
    assert_eq!(pipe.end(), (Some(0), String::new()));
}

#[test]
fn the_end_of_input_saves_what_was_sent_even_if_nobody_reads() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::start(&scratch, "");
    pipe.lines = None;
    (1..=200).for_each(|step| pipe.send("edit", polish(f64::from(step) / 800.0)));
    assert_eq!(pipe.end(), (Some(0), String::new()));
    assert!(scratch.read(STONE).contains("0.25\n") && scratch.names("") == ["courtyard"]);
}

#[cfg(unix)]
#[test]
fn a_request_to_terminate_saves_first() {
    for signal in ["TERM", "HUP"] {
        let scratch = Scratch::courtyard();
        let mut pipe = Pipe::start(&scratch, "");
        pipe.send("edit", polish(0.25));
        pipe.until(|it| it["id"] == "edit");
        (0..20).for_each(|_| pipe.send("snapshot", json!({})));
        let (_open, kill) = (pipe.child.stdin.take(), format!("kill -{signal} {}", pipe.child.id()));
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        // Nobody reads what it still has to say.
        assert!(pipe.child.wait().unwrap().success());
        assert!(scratch.read(STONE).contains("0.25"));
    }
}

#[test]
fn what_may_not_be_saved_at_the_end_is_kept_aside() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::start(&scratch, "--no-autosave");
    pipe.send("edit", polish(0.25));
    pipe.send("draft.open", json!({"document": "materials/stone.material"}));
    pipe.send("draft.edit", json!({"draft": 1, "edits": polish(0.75)["edits"]}));
    let (status, printed) = pipe.end();
    assert!(status == Some(1) && printed.contains("kept aside: materials/stone.material"), "{printed}");
    assert!(rescued(&scratch, "project/materials/stone.material").contains("0.25"));
    assert!(rescued(&scratch, "draft-1/materials/stone.material").contains("0.75"));
    assert!(scratch.read(STONE).contains("0.85"));
}

#[test]
fn a_conflict_at_the_end_keeps_both_sides() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::start(&scratch, "--no-autosave");
    pipe.send("edit", polish(0.25));
    pipe.until(|it| it["id"] == "edit");
    scratch.replace(STONE, "0.85", "0.5");
    pipe.send("autosave", json!({"on": true}));
    assert_eq!(pipe.end().0, Some(1));
    assert!(rescued(&scratch, "project/materials/stone.material").contains("0.25"));
    assert!(scratch.read(STONE).contains("0.5\n"));
}

#[test]
fn a_document_that_is_not_there_is_refused_on_standard_error() {
    let output = Scratch::empty().command("serve gone.world --json").output().unwrap();
    assert!(output.status.code() == Some(1) && output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("missing-file"));
}
