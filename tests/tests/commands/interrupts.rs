//! Ctrl-C, and the cancelling behind it.

use std::io::Write;
use std::ops::ControlFlow;
use std::process::{Output, Stdio};
use std::time::{Duration, Instant};

use scenekeep::job::Progress;
use scenekeep::{Code, Disk, Options};
use scenekeep_tests::scratch::Scratch;

/// Interrupts a command while it waits for the rest of its input, so that no job is there to notice.
fn interrupted(scratch: &Scratch, line: &str) -> Output {
    let mut command = scratch.command(line);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    // More than a pipe holds, so it has started to read.
    input.write_all(&vec![b' '; 4 << 20]).unwrap();
    assert!(scratch.shell(&format!("kill -INT {}", child.id())).status().unwrap().success());
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        assert!(start.elapsed() < Duration::from_secs(60), "`{line}` goes on");
        std::thread::sleep(Duration::from_millis(5));
    }
    child.wait_with_output().unwrap()
}

#[test]
fn a_command_that_has_written_nothing_ends_at_once_and_says_why() {
    let scratch = Scratch::with([("other.txt", "")]);
    for (line, is_piped) in [("convert - out.glb --json", false), ("convert - - --to glb --json", true)] {
        let Output { status, stdout, stderr } = interrupted(&scratch, line);
        let (report, other) = if is_piped { (stderr, stdout) } else { (stdout, stderr) };
        let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
        assert_eq!((status.code(), report["problems"][0]["code"].as_str()), (Some(1), Some("cancelled")));
        assert_eq!((other, scratch.names("")), (vec![], vec!["other.txt".to_owned()]));
    }
}

#[test]
fn a_huge_file_is_not_copied_or_hashed_to_its_end() {
    const SIZE: u64 = 3 << 30;
    let scratch =
        Scratch::with([("plan.json", r#"{"format": "scenekeep.export", "version": 1, "files": ["*.dat"]}"#)]);
    std::fs::File::create(scratch.path("film.dat")).unwrap().set_len(SIZE).unwrap();
    // Only a call from within the file's one batch has some of it done.
    let is_midway = |it: Progress| it.total == SIZE && (1..SIZE / 10).contains(&it.done);
    let mut disk = Disk::new().on_progress(move |it| {
        assert!(it.total != SIZE || it.done < SIZE / 10);
        if is_midway(it) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let plan = scratch.path("plan.json");
    assert!(disk.collect(&plan, Options::default()).unwrap_err().has(Code::Cancelled));
    assert!(disk.export(&plan, scratch.path("out"), Options::default()).unwrap_err().has(Code::Cancelled));
    assert_eq!(scratch.names(""), ["film.dat", "plan.json"]);
}
