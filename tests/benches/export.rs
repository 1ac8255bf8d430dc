//! Exports 10,000 files of about 1 GiB in all, beside `cp -r` and then `sync -f`.

use std::process::Command;

use scenekeep_tests::bench::{file_sizes, interleaved, process, row, time_row};
use scenekeep_tests::scratch::{Scratch, document};

const SOUNDS: u32 = 1000;
const CLIPS: u32 = 9;

fn main() {
    let (scratch, mut random) = (Scratch::empty(), fastrand::Rng::with_seed(1));
    let mut sizes = file_sizes(&mut random, (SOUNDS * CLIPS) as usize, 1 << 30).into_iter();
    for sound in 0..SOUNDS {
        let folder = format!("project/set{}", sound / 10);
        let clips: Vec<_> = (0..CLIPS).map(|clip| format!("{sound}-{clip}.wav")).collect();
        scratch.write(
            &format!("{folder}/{sound}.sound"),
            document("sound", sound, &format!("\"clips\": {clips:?}")),
        );
        for (clip, size) in clips.iter().zip(&mut sizes) {
            let mut bytes = vec![0; size];
            random.fill(&mut bytes);
            scratch.write(&format!("{folder}/{clip}"), bytes);
        }
    }
    scratch.write(
        "project/export.json",
        r#"{"format": "scenekeep.export", "version": 1, "roots": ["**/*.sound"]}"#,
    );

    let shell = |line: &str| process(Command::new("sh").args(["-c", line]).current_dir(scratch.path("")));
    let clear = || shell("rm -rf out && sync -f .");
    let [ours, peer] = interleaved(
        5,
        [&mut || (clear(), process(&scratch.command("export project/export.json out"))).1, &mut || {
            (clear(), shell("cp -r project out && sync -f out")).1
        }],
    );
    time_row("Export 10,000 files, 1 GiB", ours, "`cp -r`, `sync -f`", peer, 1.5);
    row(
        "Its peak memory",
        &format!("{:.0} MiB", ours.mebibytes),
        "the budget: 128 MiB",
        ours.mebibytes / 128.0,
        1.0,
    );
}
