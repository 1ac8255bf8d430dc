//! Cooks for the web, beside `gltfpack -cc -mi` on the GLB that `convert` writes. It needs the corpus, and Node.
//!
//! Sizes are beside npm's gltfpack, which is the newer. Times are beside Debian's, which is native.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use scenekeep_tests::bench::{Cost, interleaved, process, row, time_row};
use scenekeep_tests::placements::{kit, world};
use scenekeep_tests::scratch::{Scratch, repository};
use serde_json::Value;

const PEER: &str = "gltfpack 1.3.0";
const PLACEMENTS: usize = 10_000;

pub fn run() {
    let scratch = Scratch::town();
    world(&scratch, "city", &kit(&scratch), PLACEMENTS);
    let newest = install_peers();

    let cook = |input: &str| {
        process(&scratch.command(&format!("convert {input} ours.glb --overwrite --target web --no-cache")))
    };
    let convert_and_pack = |input: &str, gltfpack: &PathBuf| {
        let converted =
            process(&scratch.command(&format!("convert {input} plain.glb --overwrite --no-record")));
        let mut pack = Command::new(gltfpack);
        let packed =
            process(pack.args("-cc -mi -i plain.glb -o theirs.glb".split(' ')).current_dir(scratch.path("")));
        Cost {
            seconds: converted.seconds + packed.seconds,
            mebibytes: converted.mebibytes.max(packed.mebibytes),
        }
    };
    let size_row = |name: &str, input: &str, most: f64| {
        cook(input);
        convert_and_pack(input, &newest);
        let [plain, ours, theirs] = ["plain", "ours", "theirs"].map(|file| Glb::read(&scratch, file));
        assert_eq!(ours.clips(), plain.clips(), "every clip is kept");
        let (our_size, their_size) =
            (format!("{:.0} KB", ours.kilobytes), format!("{PEER}: {:.0} KB", theirs.kilobytes));
        row(name, &our_size, &their_size, ours.kilobytes / theirs.kilobytes, most);
        [ours, theirs]
    };
    size_row("The town, cooked for the web", "town/levels/main.world", 0.85);
    size_row("The Knight, with every clip", "town/models/characters/Knight.glb", 1.0);
    let [ours, theirs] = size_row("10,000 placements, with every id", "town/city.world", 1.5);
    let mut strings = BTreeSet::new();
    collect_strings(&ours.json, &mut strings);
    assert!((0..PLACEMENTS).all(|entity| strings.contains(&*format!("e{entity}"))), "every id is kept");
    let [ours, theirs] = [ours, theirs].map(|glb| glb.draw_calls());
    row(
        "Their draw calls",
        &ours.to_string(),
        &format!("{PEER}: {theirs}"),
        ours as f64 / theirs as f64,
        1.0,
    );

    // Each run starts with no output, and with nothing of the run before it waiting to be written.
    let clear = || process(&scratch.shell("rm -f ./*.glb && sync -f ."));
    let (input, native) = ("town/city.world", PathBuf::from("/usr/bin/gltfpack"));
    let [ours, theirs] = interleaved(
        15,
        [&mut || (clear(), cook(input)).1, &mut || (clear(), convert_and_pack(input, &native)).1],
    );
    time_row("The time to cook them", ours, "`convert`, then Debian's gltfpack", theirs, 0.75);
}

/// Installs both builds of gltfpack if need be, and returns the path of npm's.
fn install_peers() -> PathBuf {
    let judges = PathBuf::from(std::env::var_os("SCENEKEEP_JUDGES").expect("tests/bench sets it"));
    let script =
        ". tests/judges/setup; . tests/judges/tools; need_packages gltfpack; need_npm gltfpack 1.3.0";
    process(Command::new("bash").args(["-c", script]).current_dir(repository("")));
    judges.join("npm/node_modules/.bin/gltfpack")
}

struct Glb {
    kilobytes: f64,
    json: Value,
}

impl Glb {
    fn read(scratch: &Scratch, name: &str) -> Self {
        let bytes = std::fs::read(scratch.path(&format!("{name}.glb"))).unwrap();
        let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
        Self {
            kilobytes: bytes.len() as f64 / 1e3,
            json: serde_json::from_slice(&bytes[20..][..length]).unwrap(),
        }
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &Value> {
        self.json[key].as_array().into_iter().flatten()
    }

    fn clips(&self) -> Vec<&Value> {
        self.list("animations").map(|clip| &clip["name"]).collect()
    }

    fn draw_calls(&self) -> usize {
        let meshes = self.list("nodes").filter_map(|node| node["mesh"].as_u64());
        meshes.map(|mesh| self.json["meshes"][mesh as usize]["primitives"].as_array().unwrap().len()).sum()
    }
}

fn collect_strings<'a>(value: &'a Value, strings: &mut BTreeSet<&'a str>) {
    match value {
        Value::String(text) => _ = strings.insert(text),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, strings)),
        Value::Object(members) => members.values().for_each(|member| collect_strings(member, strings)),
        _ => {}
    }
}
