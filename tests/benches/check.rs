//! Checks projects of many small documents, beside `sha256sum` over the same files.
//!
//! Materials with a parent and two textures, and prefabs of three entities that wear them, 100 to a folder. The
//! peer is given their list.

use std::process::Command;

use scenekeep_tests::bench::{interleaved, process, time_row};
use scenekeep_tests::workloads::documents;

pub fn run() {
    let [small, large] = [10_000, 100_000].map(documents);
    let mut peer = Command::new("xargs");
    peer.args(["-a", "list", "sha256sum"]).current_dir(small.path(""));
    process(Command::new("sync").arg("-f").arg(large.path("")));
    let [ours, theirs, tenfold] = interleaved(
        9,
        [&mut || process(&small.command("check project")), &mut || process(&peer), &mut || {
            process(&large.command("check project"))
        }],
    );
    time_row("Check 10,000 documents of 1 KB", ours, "`sha256sum`", theirs, 2.0);
    time_row("Check 100,000", tenfold, "10,000", ours, 12.0);
}
