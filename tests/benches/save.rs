//! Save All beside saving file by file, and what autosave costs the editor's thread.
//!
//! Documents of 4 KiB in ten folders, with every backup due. The editor's time is that of the edit and of the
//! `poll` that takes the receipt in.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::Write;
use std::sync::mpsc::channel;

use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Change, SaveScope, SaveStatus, Transaction};
use scenekeep::{Disk, Moment, Options, Time, Workspace, moment};
use scenekeep_tests::bench::{Cost, duration, interleaved, median, row, time_row, timed};
use scenekeep_tests::scratch::{Scratch, document};

fn path(number: u32) -> String {
    format!("materials/set{}/{number}.material", number / 50)
}

/// A world that uses `count` materials of 4 KiB, all durable.
fn project(count: u32) -> Scratch {
    let material = |number| {
        document("material", number + 1, &format!("\"name\": \"\", \"notes\": \"{}\"", "x".repeat(3970)))
    };
    let scratch = Scratch::with((0..count).map(|number| (path(number), material(number))));
    let resources: Vec<_> =
        (0..count).map(|number| format!("\"m{number}\": {{\"path\": \"{}\"}}", path(number))).collect();
    scratch.write("main.world", document("world", 0, &format!("\"resources\": {{{}}}", resources.join(","))));
    settle(&scratch);
    scratch
}

fn settle(scratch: &Scratch) {
    assert!(std::process::Command::new("sync").arg("-f").arg(scratch.path("")).status().unwrap().success());
}

fn rename(number: u32, round: u64) -> Change {
    let patch = vec![Operation::Replace {
        path: Pointer::parse("/name").unwrap(),
        value: Json::string(&round.to_string()),
    }];
    Change::patch(path(number).parse().unwrap(), patch)
}

fn save_all() {
    let (ours, theirs, round) = (project(500), project(500), Cell::new(0));
    let mut workspace = Workspace::open(ours.path("main.world"), Options::default()).unwrap();
    let mut together = || {
        round.set(round.get() + 1);
        workspace
            .edit(
                (0..500)
                    .map(|number| rename(number, round.get()))
                    .fold(Transaction::new(""), Transaction::with),
            )
            .unwrap();
        // An hour passes between rounds, so every backup is due every time.
        let now = Moment { time: Time(moment().time.0 + round.get() * 3_600_000), ..moment() };
        let before = ours.read(&path(499));
        settle(&ours);
        let cost = timed(|| {
            let receipt = Disk::new().run(workspace.saving(SaveScope::All).start(now)).unwrap();
            workspace.saved(&receipt)
        });
        assert_eq!(ours.read(&format!("{}.bak", path(499))), before);
        cost
    };
    let mut one_by_one = || {
        let files: Vec<_> =
            (0..500).map(|number| (theirs.path(&path(number)), ours.read(&path(number)))).collect();
        settle(&theirs);
        timed(|| {
            for (target, text) in &files {
                let mut file = File::create(target.with_extension("new")).unwrap();
                file.write_all(text.as_bytes()).and_then(|()| file.sync_all()).unwrap();
                fs::rename(target.with_extension("new"), target).unwrap();
                File::open(target.parent().unwrap()).unwrap().sync_all().unwrap();
            }
        })
    };
    let [together, one_by_one] = interleaved(9, [&mut together, &mut one_by_one]);
    time_row(
        "Save All of 500 documents, with backups",
        together,
        "write, sync, rename and sync each",
        one_by_one,
        1.0 / 3.0,
    );
}

fn autosave() {
    let scratch = project(10_000);
    let mut workspace = Workspace::open(scratch.path("main.world"), Options::default()).unwrap();
    let (sender, statuses) = channel();
    workspace.autosave(move |status| _ = sender.send(status)).unwrap();
    let round = |round: u64| {
        let edit =
            timed(|| workspace.edit(Transaction::new("").with(rename(round as u32 * 1000, round))).unwrap());
        assert_eq!(statuses.iter().take(2).collect::<Vec<_>>(), [SaveStatus::Saving, SaveStatus::Saved]);
        let poll = timed(|| workspace.poll().unwrap());
        assert!(workspace.dirty().is_empty());
        Cost { seconds: edit.seconds + poll.seconds, ..edit }
    };
    let seconds = median((0..7).map(round).collect()).seconds;
    row(
        "The editor's thread, to edit and autosave 1 of 10,000 documents",
        &duration(seconds),
        "the budget: 1 ms",
        seconds / 1e-3,
        1.0,
    );
}

pub fn run() {
    save_all();
    autosave();
}
