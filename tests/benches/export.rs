//! Exports 10,000 files of about 1 GiB in all, beside `cp -r` and then `sync -f`.
//!
//! 1,000 documents and 9,000 media files with log-normal sizes. The peer does not hash. Files of an unknown format
//! are also searched for the names of others.

use scenekeep_tests::bench::{interleaved, memory_row, process, time_row};
use scenekeep_tests::workloads::{media, noise};

pub fn run() {
    export("Export 10,000 media files, 1 GiB", "wav");
    export("Export as many of an unknown format", "dat");
}

fn export(name: &str, suffix: &str) {
    let scratch = media(suffix, noise);
    let shell = |line: &str| process(&scratch.shell(line));
    let clear = || shell("rm -rf out && sync -f .");
    let [ours, peer] = interleaved(
        5,
        [&mut || (clear(), process(&scratch.command("export project/export.json out"))).1, &mut || {
            (clear(), shell("cp -r project out && sync -f out")).1
        }],
    );
    time_row(name, ours, "`cp -r`, `sync -f`", peer, 1.5);
    memory_row(ours, 128.0);
}
