//! Ctrl-C, and the cancelling behind it.

use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::process::{Child, Output, Stdio};
use std::time::{Duration, Instant};

use scenekeep::job::Progress;
use scenekeep::project::Scaffold;
use scenekeep::{Code, Disk, Options, Server, Workspace, export, host_path};
use scenekeep_core::live::Transport;
use scenekeep_tests::scratch::{Scratch, document};

/// Interrupts a command once `stall` has it waiting on a pipe, so that no job is there to notice.
fn interrupted(scratch: &Scratch, line: &str, stall: fn(&mut Child)) -> Output {
    let mut command = scratch.command(line);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    stall(&mut child);
    assert!(scratch.shell(&format!("kill -INT {}", child.id())).status().unwrap().success());
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        assert!(start.elapsed() < Duration::from_secs(60), "`{line}` goes on");
        std::thread::sleep(Duration::from_millis(5));
    }
    child.wait_with_output().unwrap()
}

const PLAN: &str = r#"{"format": "scenekeep.export", "version": 1, "files": ["*.dat"]}"#;

#[test]
fn a_stalled_reader_does_not_keep_a_command_alive() {
    let scratch = Scratch::with([("plan.json", PLAN.into()), ("film.dat", vec![7; 4 << 20])]);
    let stall = |child: &mut Child| child.stdout.as_mut().unwrap().read_exact(&mut [0; 4096]).unwrap();
    let Output { status, stderr, .. } = interrupted(&scratch, "pack plan.json - --store", stall);
    assert!(status.code() == Some(1) && String::from_utf8(stderr).unwrap().contains("[cancelled]"));
}

#[test]
fn work_that_has_saved_reports_it_in_spite_of_a_cancel() {
    let sound = document("sound", 1, r#""clips": ["Bell.wav"]"#);
    let scratch = Scratch::with([("bell.sound", &*sound), ("bell.wav", "RIFF")]);
    let file = scratch.path("bell.sound");
    let mut disk = Disk::new().on_progress(move |_| match std::fs::read_to_string(&file) {
        Ok(text) if text != sound => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(disk.fix(scratch.path(""), Options::default()).unwrap().fixes.len(), 1);
}

#[test]
fn a_command_that_has_written_nothing_ends_at_once_and_says_why() {
    let scratch = Scratch::with([("other.txt", "")]);
    // It is more than a pipe holds, so the command has started to read.
    let stall = |child: &mut Child| child.stdin.as_mut().unwrap().write_all(&vec![b' '; 4 << 20]).unwrap();
    for (line, is_piped) in [("convert - out.glb --json", false), ("convert - - --to glb --json", true)] {
        let Output { status, stdout, stderr } = interrupted(&scratch, line, stall);
        let (report, other) = if is_piped { (stderr, stdout) } else { (stdout, stderr) };
        let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
        assert_eq!((status.code(), report["problems"][0]["code"].as_str()), (Some(1), Some("cancelled")));
        assert_eq!((other, scratch.names("")), (vec![], vec!["other.txt".to_owned()]));
    }
}

#[test]
fn a_huge_file_is_not_copied_or_hashed_to_its_end() {
    const SIZE: u64 = 3 << 30;
    let scratch = Scratch::with([("plan.json", PLAN), ("bell.sound", &document("sound", 1, ""))]);
    std::fs::File::create(scratch.path("film.dat")).unwrap().set_len(SIZE).unwrap();
    // Only a call from within the file's one batch has some of it done.
    let is_midway = |progress: Progress| progress.total == SIZE && (1..SIZE / 10).contains(&progress.done);
    let mut disk = Disk::new().on_progress(move |progress| {
        assert!(progress.total != SIZE || progress.done < SIZE / 10);
        if is_midway(progress) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let plan = scratch.path("plan.json");
    assert!(disk.collect(&plan, Options::default()).unwrap_err().has(Code::Cancelled));
    assert!(disk.export(&plan, scratch.path("out"), Options::default()).unwrap_err().has(Code::Cancelled));
    let snapshot = Workspace::open(scratch.path("bell.sound"), Options::default()).unwrap().snapshot();
    let job = export::collect(host_path(&plan).unwrap(), Options::default());
    assert!(disk.run(snapshot.overlay(job)).unwrap_err().has(Code::Cancelled));
    assert_eq!(scratch.names(""), ["bell.sound", "film.dat", "plan.json"]);
}

#[test]
fn a_new_project_stops_within_a_huge_file_and_leaves_nothing() {
    const SIZE: u64 = 1 << 30;
    let entities = r#""entities": [{"id": "a", "components": {"script": {"asset": "film.dat"}}}]"#;
    let scratch = Scratch::with([("main.world", document("world", 1, entities))]);
    std::fs::File::create(scratch.path("film.dat")).unwrap().set_len(SIZE).unwrap();
    let holder = scratch.path(".game.scenekeep-partial");
    let mut disk = Disk::new().on_progress(move |_| {
        let mut staged = std::fs::read_dir(&holder).into_iter().flatten().flatten();
        let copied =
            staged.find_map(|entry| entry.path().join("film.dat").metadata().ok()).map(|file| file.len());
        assert!(copied < Some(SIZE / 10));
        if copied.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let scaffold = Scaffold::default().starting_from(host_path(scratch.path("main.world")).unwrap());
    let failed = disk.new_project(scratch.path("game"), scaffold, Options::default()).unwrap_err();
    assert!(failed.error.has(Code::Cancelled));
    assert_eq!(scratch.names(""), ["film.dat", "main.world"]);
}

#[test]
fn a_client_can_cancel_within_a_huge_file() {
    // No machine hashes this before the wait below is over.
    const SIZE: u64 = 1 << 39;
    let plan = PLAN.replace('}', &format!(r#", "limits": {{"fileBytes": {SIZE}}}}}"#));
    let scratch = Scratch::with([("plan.json", plan)]);
    std::fs::File::create(scratch.path("film.dat")).unwrap().set_len(SIZE).unwrap();
    // Dropping it would wait for the hash if the test failed.
    let server = std::mem::ManuallyDrop::new(Server::open(scratch.path(""), Options::default()).unwrap());
    let (sender, messages) = std::sync::mpsc::channel();
    let client = server.connect(Transport::Text, move |message| _ = sender.send(message.text));
    let until = |text: &str| {
        let mut next = std::iter::repeat_with(|| messages.recv_timeout(Duration::from_secs(60)).unwrap());
        next.find(|message| message.contains(text)).unwrap()
    };
    client.send(br#"{"jsonrpc": "2.0", "id": 1, "method": "hello", "params": {"protocol": 2}}"#);
    client.send(
        br#"{"jsonrpc": "2.0", "id": 2, "method": "collect", "params": {"source": "plan.json", "progress": true}}"#,
    );
    until(&format!(r#""stage":"hashing","done":0,"total":{SIZE}"#));
    client.send(br#"{"jsonrpc": "2.0", "method": "cancel", "params": {"id": 2}}"#);
    assert!(until(r#""id":2"#).contains(r#""code":"cancelled""#));
    assert_eq!(server.finish(), []);
}
