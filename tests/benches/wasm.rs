//! Converts 10,000 placements as WebAssembly under Node, beside gltf-transform's API. Both are whole processes.
//!
//! The same 10,000 placements through the npm package's `convert`, as a whole Node process that loads and compiles
//! the module. Neither side syncs its output, or loads extra certificates.

use std::process::Command;

use scenekeep_tests::bench::{interleaved, process, row, time_row};
use scenekeep_tests::placements::{self, PEER};
use scenekeep_tests::scratch::{Scratch, repository};

pub fn run() {
    let built = Command::new(repository("host-wasm/build")).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));

    let scratch = Scratch::town();
    placements::world(&scratch, "city", &placements::kit(&scratch), 10_000);
    scratch.write("out/out.glb", "");
    let ours = placements::node(&scratch, "host-wasm/test/convert.js", "town/city.world");
    let peer = placements::peer(&scratch, "town/city.world");

    let [ours, theirs] = interleaved(15, [&mut || process(&ours), &mut || process(&peer)]);
    time_row("10,000 placements to GLB, as WebAssembly under Node", ours, PEER, theirs, 1.0 / 3.0);

    let [reader, tools] = ["scenekeep", "full"].map(|name| {
        let gzipped = Command::new("gzip")
            .arg("-9c")
            .arg(repository(&format!("host-wasm/pkg/{name}_bg.wasm")))
            .output();
        gzipped.unwrap().stdout.len() as f64 / 1e3
    });
    assert!(reader > 0.0);
    let sizes = format!("{reader:.0} KB (the tools: {tools:.0} KB)");
    row("The module that reads packages, gzipped", &sizes, "the budget: 200 KB", reader / 200.0, 1.0);
}
