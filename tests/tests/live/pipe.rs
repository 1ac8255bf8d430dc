//! The program, with the real disk, clock and watcher.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

use super::fixture::{polish, request};

const STONE: &str = "courtyard/materials/stone.material";
const SERVE: &str = "serve courtyard/levels/main.world --rescue rescued";

struct Pipe {
    child: Child,
    lines: Option<Receiver<Value>>,
    claim: Value,
}

impl Pipe {
    fn start(scratch: &Scratch, flags: &str) -> Self {
        Self::spawn(scratch.command(&format!("{SERVE} {flags}")))
    }

    fn spawn(mut command: Command) -> Self {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            output.lines().try_for_each(|line| sender.send(serde_json::from_str(&line.unwrap()).unwrap()))
        });
        let mut pipe = Self { child, lines: Some(lines), claim: Value::Null };
        pipe.send("hello", json!({"protocol": 2}));
        pipe.send("claim", json!({}));
        pipe.claim = pipe.until(|message| message["id"] == "claim")["result"]["claim"].take();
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

    /// Sends each of `signals`, one right after the other.
    #[cfg(unix)]
    fn signal(&self, signals: &str) {
        let script = format!("for signal in {signals}; do kill -$signal {}; done", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// Waits to hear that another program has changed `path`.
    #[cfg(unix)]
    fn until_changed(&self, path: &str) {
        let has_path = |files: &Vec<Value>| files.iter().any(|file| file["path"] == path);
        self.until(|message| message["params"]["files"].as_array().is_some_and(has_path));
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
fn a_new_file_is_notified_with_no_document_open() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::spawn(scratch.command("serve courtyard"));
    pipe.send("files", json!({}));
    pipe.until(|message| message["id"] == "files");
    scratch.write("courtyard/kit/barrel.glb", "glTF");
    let notified = pipe.until(|message| message["method"] == "files");
    assert_eq!(notified["params"]["added"][0]["path"], "kit/barrel.glb");
    assert_eq!(pipe.end().0, Some(0));
}

#[test]
fn it_autosaves_and_reports_other_programs_but_not_itself() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::start(&scratch, "");
    pipe.send("edit", polish(0.25));
    pipe.until(|message| message["params"]["status"] == "saving");
    pipe.until(|message| message["params"]["status"] == "saved");
    assert!(scratch.read(STONE).contains("0.25"));

    scratch.write("next", scratch.read(STONE).replace("\"Stone\"", "\"Flint\""));
    std::fs::rename(scratch.path("next"), scratch.path(STONE)).unwrap();
    let changed = &pipe.until(|message| message["method"] == "changed")["params"];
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
    for signal in ["TERM", "HUP", "QUIT", "USR1", "USR2", "ALRM", "HUP TERM", "INT INT INT PIPE TERM QUIT"] {
        let scratch = Scratch::courtyard();
        let mut pipe = Pipe::start(&scratch, "");
        pipe.send("edit", polish(0.25));
        pipe.until(|message| message["id"] == "edit");
        (0..20).for_each(|_| pipe.send("snapshot", json!({})));
        let _open = pipe.child.stdin.take();
        pipe.signal(signal);
        // Nobody reads what it still has to say.
        assert!(pipe.child.wait().unwrap().success());
        assert!(scratch.read(STONE).contains("0.25"));
    }
}

#[cfg(unix)]
#[test]
fn signals_during_the_last_save_do_not_stop_it() {
    let scratch = Scratch::courtyard();
    scratch.write("courtyard/.scenekeep/lock", "");
    let mut pipe = Pipe::start(&scratch, "");
    pipe.send("refresh", json!({}));
    pipe.until(|message| message["id"] == "refresh");
    // A reader's share of the lock keeps the save waiting.
    let lock = std::fs::File::open(scratch.path("courtyard/.scenekeep/lock")).unwrap();
    lock.lock_shared().unwrap();
    pipe.send("edit", polish(0.25));
    pipe.until(|message| message["id"] == "edit");
    drop(pipe.child.stdin.take());
    (0..20).for_each(|_| pipe.signal("TERM INT HUP"));
    assert!(scratch.read(STONE).contains("0.85"));
    lock.unlock().unwrap();
    assert_eq!(pipe.end(), (Some(0), String::new()));
    assert!(scratch.read(STONE).contains("0.25"));
}

#[test]
fn an_outside_change_just_before_the_end_is_merged() {
    for (flags, status) in [("", 0), ("--no-autosave", 1)] {
        let scratch = Scratch::courtyard();
        let mut pipe = Pipe::start(&scratch, flags);
        pipe.send("edit", polish(0.25));
        pipe.until(|message| message["id"] == "edit");
        scratch.replace(STONE, "\"Stone\"", "\"Flint\"");
        assert_eq!(pipe.end().0, Some(status));
        let text = if status == 0 {
            scratch.read(STONE)
        } else {
            rescued(&scratch, "project/materials/stone.material")
        };
        assert!(text.contains("0.25") && text.contains("Flint"), "{text}");
    }
}

#[cfg(unix)]
#[test]
fn rescued_work_is_private_and_has_a_second_place_to_go() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = Scratch::courtyard();
    scratch.write("rescued", "a file, where the folder should be");
    let mut command = scratch.command(&format!("{SERVE} --no-autosave"));
    command.env("TMPDIR", scratch.path("temporary"));
    let mut pipe = Pipe::spawn(command);
    pipe.send("edit", polish(0.25));
    assert_eq!(pipe.end().0, Some(1));
    let folder = format!("temporary/{}", scratch.names("temporary")[0]);
    let file = format!("{folder}/project/materials/stone.material");
    assert!(scratch.read(&file).contains("0.25"));
    let mode = |path: &str| scratch.path(path).metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!([mode(&folder), mode(&file)], [0o700, 0o600]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_was_made_while_events_were_lost_is_watched() {
    let scratch = Scratch::courtyard();
    let mut pipe = Pipe::start(&scratch, "");
    pipe.send("refresh", json!({}));
    pipe.until(|message| message["id"] == "refresh");
    pipe.signal("STOP");
    let queue = std::fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    // Each write is at least two events. The kernel joins only those that are alike and in a row.
    for at in 0..queue.trim().parse::<u32>().unwrap() {
        std::fs::write(scratch.path(&format!("courtyard/noise{}", at % 2)), "x").unwrap();
    }
    let stone = scratch.read(STONE);
    std::fs::rename(scratch.path("courtyard/materials"), scratch.path("materials")).unwrap();
    for (path, bytes) in scenekeep_tests::scratch::files_of(&scratch.path("materials")) {
        scratch.write(&format!("courtyard/materials/{path}"), bytes);
    }
    scratch.write(STONE, stone.replace("\"Stone\"", "\"Flint\""));
    pipe.signal("CONT");
    pipe.until_changed("materials/stone.material");

    scratch.write("next", stone.replace("\"Stone\"", "\"Slate\""));
    std::fs::rename(scratch.path("next"), scratch.path(STONE)).unwrap();
    pipe.until(|message| message["params"]["files"][0]["patch"][0]["value"] == "Slate");
    assert_eq!(pipe.end().0, Some(0));
}

#[cfg(unix)]
#[test]
fn a_folder_that_may_not_be_read_does_not_stop_the_watcher() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;

    let scratch = Scratch::courtyard();
    std::fs::copy(scenekeep_tests::scratch::program(), scratch.path("scenekeep")).unwrap();
    let script = "chmod -R a+rwX . && mkdir -m 0 courtyard/a courtyard/z courtyard/materials/private";
    assert!(scratch.shell(script).status().unwrap().success());
    let mut command = scratch.shell(&format!("exec ./scenekeep {SERVE}"));
    // The superuser may read anything.
    if scratch.path("").metadata().unwrap().uid() == 0 {
        command.uid(65534).gid(65534);
    }
    let mut pipe = Pipe::spawn(command);
    pipe.send("status", json!({}));
    assert_eq!(pipe.until(|message| message["id"] == "status")["result"]["unwatched"], Value::Null);
    scratch.replace(STONE, "\"Stone\"", "\"Flint\"");
    pipe.until_changed("materials/stone.material");
    assert_eq!(pipe.end().0, Some(0));
    assert!(
        scratch
            .shell("rmdir courtyard/a courtyard/z courtyard/materials/private")
            .status()
            .unwrap()
            .success()
    );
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
    pipe.until(|message| message["id"] == "edit");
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

#[test]
fn every_method_is_documented() {
    let page = std::fs::read_to_string(scenekeep_tests::scratch::repository("docs/protocol.md")).unwrap();
    let hello = super::fixture::Live::silent().result("hello", json!({"protocol": 2}));
    for method in hello["capabilities"]["methods"].as_array().unwrap() {
        assert!(page.contains(&format!("`{}`", method.as_str().unwrap())), "{method} is not documented");
    }
}
