//! Godot's formats, each as one file of a small project.

use scenekeep_core::job::MemoryHost;
use scenekeep_core::{Code, Options, check, project};

use super::{MOMENT, assert_explained, at};

/// What the samples in `testdata` name.
const NAMED: [&str; 7] = [
    "art/player.png",
    "art/stone.png",
    "art/torch.png",
    "autoload/audio.gd",
    "resources/loot.gd",
    "sounds/coin.wav",
    "include/waves.gdshaderinc",
];

pub fn scene(bytes: &[u8]) {
    checks_and_moves("x.tscn", bytes);
}

pub fn binary(bytes: &[u8]) {
    checks_and_moves("x.res", bytes);
}

pub fn config(bytes: &[u8]) {
    for name in ["project.godot", "art/stone.png.import", "export_presets.cfg", "plugin.cfg", "x.gdextension"]
    {
        checks_and_moves(name, bytes);
    }
}

pub fn code(bytes: &[u8]) {
    for name in ["x.gd", "x.cs", "x.gdshader"] {
        checks_and_moves(name, bytes);
    }
}

pub fn uid_cache(bytes: &[u8]) {
    checks_and_moves(".godot/uid_cache.bin", bytes);
}

fn missing_files(host: &mut MemoryHost) -> usize {
    let report = check::check(at(""), Options::default()).run(host);
    assert_explained(&report.problems);
    report.problems.iter().filter(|problem| problem.code == Code::MissingFile).count()
}

/// Every problem is explained. A move is refused with reasons and changes nothing, or leaves no more names missing than before.
fn checks_and_moves(name: &str, bytes: &[u8]) {
    let descriptor = r#"{"format": "scenekeep.project", "version": 1, "name": "Fuzz", "limits": {"decodedBytes": 16000000}}"#;
    let usual = [("project.godot", &b"config_version=5"[..]), ("scenekeep.json", descriptor.as_bytes())];
    let mut host = MemoryHost::default();
    for (path, bytes) in NAMED.map(|path| (path, &b""[..])).into_iter().chain(usual).chain([(name, bytes)]) {
        host.insert(at(path).as_str(), bytes.to_vec());
    }
    let before = missing_files(&mut host);
    let folders = ["art", "autoload", "resources", "sounds", "include"].map(at).into();
    match project::move_into(folders, at("it's höhe"), Options::default(), MOMENT).run(&mut host) {
        Ok(_) => assert!(missing_files(&mut host) <= before),
        Err(error) => {
            assert_explained(error.problems());
            assert_eq!(host.get(at(name).as_str()).map(|kept| &kept[..]), Some(bytes));
        }
    }
}
