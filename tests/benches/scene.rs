//! Converts worlds and a model, beside gltf-transform's API and `cp`. It needs the corpus, and Node.
//!
//! The town's kit models, converted with the record that lets the world be read back.

use std::process::Command;

use scenekeep_tests::bench::{Cost, interleaved, process, row, time_row};
use scenekeep_tests::placements::{self, PEER, world};
use scenekeep_tests::scratch::Scratch;
use serde_json::json;

pub fn run() {
    let scratch = Scratch::town();
    let kit = placements::kit(&scratch);
    world(&scratch, "city", &kit, 10_000);
    world(&scratch, "county", &kit, 100_000);
    world(&scratch, "knights", &["models/characters/Knight.glb".into()], 10);

    // Each run starts with no output, and with nothing of the run before it waiting to be written.
    let shell = |line: &str| process(Command::new("sh").args(["-c", line]).current_dir(scratch.path("")));
    let clear = || shell("rm -rf out && mkdir out && sync -f .");
    let ours = |input: &str| -> Cost {
        (clear(), process(&scratch.command(&format!("convert {input} out/out.glb")))).1
    };
    let peer = |input: &str| (clear(), process(&placements::peer(&scratch, input))).1;
    let megabytes = || scratch.path("out/out.glb").metadata().unwrap().len() as f64 / 1e6;

    let [city, theirs, county] = interleaved(
        5,
        [&mut || ours("town/city.world"), &mut || peer("town/city.world"), &mut || ours("town/county.world")],
    );
    time_row("10,000 placements of 30 models to GLB", city, PEER, theirs, 1.0 / 15.0);
    let [mine, its] = [city, theirs].map(|it| format!("{:.0} MiB", it.mebibytes));
    row("Its peak memory", &mine, &format!("{PEER}: {its}"), city.mebibytes / theirs.mebibytes, 1.0 / 3.0);
    time_row("100,000 placements", county, "10,000 placements", city, 12.0);

    let (mut our_size, mut their_size) = (0.0, 0.0);
    let [knights, theirs] = interleaved(
        3,
        [&mut || (ours("town/knights.world"), our_size = megabytes()).0, &mut || {
            (peer("town/knights.world"), their_size = megabytes()).0
        }],
    );
    time_row("Ten skinned Knights to GLB", knights, PEER, theirs, 1.0 / 25.0);
    row(
        "Their size",
        &format!("{our_size:.1} MB"),
        &format!("the budget: 13 MB ({PEER}: {their_size:.1} MB)"),
        our_size / 13.0,
        1.0,
    );

    let mut random = fastrand::Rng::with_seed(2);
    for (name, start, size) in [
        ("a.bin", &b""[..], 4_000_000),
        ("a.png", b"\x89PNG\r\n\x1a\n", 3_000_000),
        ("b.jpg", b"\xff\xd8\xff", 3_000_000),
    ] {
        let noise = std::iter::repeat_with(|| random.u8(..));
        scratch
            .write(&format!("heavy/{name}"), Vec::from_iter(start.iter().copied().chain(noise).take(size)));
    }
    let heavy = json!({"asset": {"version": "2.0"}, "buffers": [{"uri": "a.bin", "byteLength": 4_000_000}],
        "bufferViews": [{"buffer": 0, "byteLength": 4_000_000}], "images": [{"uri": "a.png"}, {"uri": "b.jpg"}]});
    scratch.write("heavy/a.gltf", heavy.to_string());
    let [packed, copied] = interleaved(
        15,
        [&mut || ours("heavy/a.gltf"), &mut || (clear(), shell("cp heavy/* out && sync -f out")).1],
    );
    time_row("A `.gltf` with 10 MB of sidecars to GLB", packed, "`cp`, `sync -f`", copied, 2.0);
}
