//! What must hold for any bytes, for each parser. A target panics if it doesn't.
//!
//! `tests/fuzz` compiles this folder by itself, so it may use only the core and what that package depends on.

mod cache;
mod cooking;
mod diff;
mod documents;
mod godot;
mod godot_merge;
mod maps;
mod media;
mod mentions;
mod models;
pub mod packages;
mod vge;
mod zips;

use std::fs;
use std::path::Path;

use scenekeep_core::job::MemoryHost;
use scenekeep_core::scene;
use scenekeep_core::scene::{ConvertInput, Format, Output, Settings};
use scenekeep_core::{Entropy, HostPath, Moment, Options, Problem, Time};

/// One parser under test.
pub struct Target {
    /// What `tests/fuzz/run` calls it.
    pub name: &'static str,
    /// How the names of the files that seed it end, in lower case.
    pub suffixes: &'static [&'static str],
    /// Tries one input.
    pub run: fn(&[u8]),
}

const DOCUMENTS: &[&str] = &[
    ".world",
    ".prefab",
    ".material",
    ".sound",
    ".particles",
    ".physics",
    ".appearance",
    ".animset",
    ".terrain",
    ".shader",
];

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "json", suffixes: &[".json", ".material", ".tmj"], run: documents::json },
    Target { name: "document", suffixes: DOCUMENTS, run: documents::document },
    Target { name: "merge", suffixes: DOCUMENTS, run: documents::merge },
    Target { name: "edit", suffixes: &["edits.json"], run: documents::edit },
    Target {
        name: "plan",
        suffixes: &["export.json", "scenekeep.json", "-manifest.json"],
        run: documents::plan,
    },
    Target { name: "journal", suffixes: &["journal"], run: documents::journal },
    Target { name: "cache-entry", suffixes: &[".cache-entry"], run: cache::entry },
    Target { name: "action-result", suffixes: &[".action-result"], run: cache::action_result },
    Target {
        name: "diff",
        suffixes: &[".world", ".prefab", ".tscn", ".tres", "project.godot"],
        run: diff::diff,
    },
    Target { name: "zip", suffixes: &[".zip"], run: zips::verify },
    Target { name: "vge", suffixes: &[".vge"], run: vge::descriptor },
    Target { name: "gltf", suffixes: &[".gltf", ".glb"], run: |bytes| models::converted("x.glb", bytes) },
    Target { name: "cook", suffixes: &[".gltf", ".glb"], run: cooking::cooked },
    Target { name: "obj", suffixes: &[".obj"], run: |bytes| models::converted("x.obj", bytes) },
    Target { name: "mtl", suffixes: &[".mtl"], run: models::mtl },
    Target { name: "fbx", suffixes: &[".fbx"], run: |bytes| models::converted("x.fbx", bytes) },
    Target { name: "maya-cache", suffixes: &[".xml"], run: models::maya_cache },
    Target { name: "b3d", suffixes: &[".b3d"], run: |bytes| models::exported("x.b3d", bytes) },
    Target { name: "x", suffixes: &[".x"], run: |bytes| models::exported("x.x", bytes) },
    Target { name: "3ds", suffixes: &[".3ds"], run: |bytes| models::exported("x.3ds", bytes) },
    Target {
        name: "media",
        suffixes: &[
            ".png", ".jpg", ".gif", ".webp", ".bmp", ".tga", ".ktx2", ".dds", ".wav", ".aiff", ".ogg",
            ".opus", ".flac",
        ],
        run: media::checked,
    },
    Target { name: "godot-scene", suffixes: &[".tscn", ".tres"], run: godot::scene },
    Target { name: "godot-binary", suffixes: &[".res", ".scn", "stone.material"], run: godot::binary },
    Target {
        name: "godot-config",
        suffixes: &["project.godot", ".cfg", "stone.png.import", ".gltf.import", ".csv.import"],
        run: godot::config,
    },
    Target { name: "godot-code", suffixes: &[".gd", ".gdshader"], run: godot::code },
    Target { name: "godot-merge", suffixes: &[".tscn", ".tres", "project.godot"], run: godot_merge::merge },
    Target { name: "mentions", suffixes: &[".lua", ".glsl", ".txt"], run: mentions::text },
    Target { name: "godot-uid-cache", suffixes: &["uid_cache.bin"], run: godot::uid_cache },
    Target { name: "tiled", suffixes: &[".tmx", ".tsx", ".tx"], run: maps::tiled },
    Target { name: "package", suffixes: &[".skpack"], run: packages::with_bytes },
];

pub use models::CACHED_FBX;

const LARGEST_SEED: usize = 64 << 10;
const MOMENT: Moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };

/// Limits low enough that a refusal comes before the fuzzer's cap on memory does.
const DESCRIPTOR: &str = r#"{"format": "scenekeep.project", "version": 1, "name": "Fuzz",
    "providers": [{"extension": "example.notes", "files": ["/file"]}], "limits": {"decodedBytes": 16000000, "entities": 5000}}"#;

impl Target {
    /// The small files below `folder` that have one of its suffixes or lie in a folder `findings/NAME`, sorted by path.
    pub fn seeds(&self, folder: &Path) -> Vec<Vec<u8>> {
        let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
        paths.sort();
        let are_findings = folder.ends_with(Path::new("findings").join(self.name));
        let seeds = paths.iter().flat_map(|path| {
            let name = path.to_string_lossy().to_lowercase();
            match path.is_dir() {
                true => self.seeds(path),
                false if are_findings || self.suffixes.iter().any(|it| name.ends_with(it)) => {
                    vec![fs::read(path).unwrap()]
                }
                false => Vec::new(),
            }
        });
        seeds.filter(|seed| seed.len() <= LARGEST_SEED).collect()
    }
}

fn at(path: &str) -> HostPath {
    HostPath::new(&format!("/project/{path}"))
}

/// A project that has `files`, and those that the seeds in testdata name.
fn project(files: &[(&str, &[u8])]) -> MemoryHost {
    let usual: [(&str, &[u8]); 6] = [
        ("scenekeep.json", DESCRIPTOR.as_bytes()),
        ("main.world", include_bytes!("../../../testdata/frozen/1/project/main.world")),
        ("stone.material", include_bytes!("../../../testdata/frozen/1/project/stone.material")),
        ("note.txt", b"note"),
        ("unused.txt", include_bytes!("../../../testdata/frozen/1/project/unused.txt")),
        ("cloth.png", include_bytes!("../../../testdata/editors/tiled/art/sand.png")),
    ];
    usual.iter().chain(files).map(|(path, bytes)| (at(path).to_string(), bytes.to_vec())).collect()
}

fn assert_explained(problems: &[Problem]) {
    assert!(problems.iter().all(|it| !it.message.is_empty() && !it.hint.is_empty()), "{problems:?}");
}

/// An export is either refused with reasons and leaves nothing, or passes `verify`.
fn exports(host: &mut MemoryHost, source: &str) {
    let out = HostPath::new("/out");
    match scenekeep_core::export::export(at(source), out.clone(), Options::default(), MOMENT.entropy)
        .run(host)
    {
        Ok(exported) => {
            assert_explained(&exported.problems);
            let report = scenekeep_core::check::verify(out, Options::default()).run(host);
            assert!(report.is_ok(), "{:?}", report.problems);
        }
        Err(error) => {
            assert_explained(error.problems());
            assert_eq!(host.files("/out").count(), 0);
        }
    }
}

/// A conversion is either refused with reasons, or writes what can be read again.
fn converts(host: &mut MemoryHost, source: &str) {
    let mut convert = |from: &str, to: &str| {
        let settings = Settings::new(Format::of_file_name(to).unwrap()).keep_going(true);
        scene::convert(
            ConvertInput::File(at(from)),
            Output::New(at(to)),
            settings,
            Options::default(),
            MOMENT,
        )
        .run(host)
    };
    for made in ["made.glb", "made.obj", "made.world"] {
        match convert(source, made) {
            Ok(_) if made == "made.glb" => {
                let again = convert(made, "again.glb").map(drop);
                let is_too_large = |it: &Problem| it.code == scenekeep_core::Code::LimitExceeded;
                assert!(
                    again.as_ref().err().is_none_or(|it| it.problems().iter().any(is_too_large)),
                    "{again:?}"
                );
            }
            Ok(converted) => assert_explained(&converted.problems),
            Err(error) => assert_explained(error.problems()),
        }
    }
}
