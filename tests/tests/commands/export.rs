//! Exports that work, and `verify`.

use std::sync::Mutex;

use scenekeep::job::{Host, Progress, Reply, Request, Stage};
use scenekeep::{Code, Digest, Disk, Entropy, HostPath, Options, export, host_path};
use scenekeep_tests::scratch::{Scratch, corpus, document, files_of, in_memory};

#[test]
fn the_courtyard_exports_byte_for_byte_and_verifies() {
    let scratch = Scratch::courtyard();
    let sources = files_of(&scratch.path("courtyard"));
    insta::assert_snapshot!(
        [
            scratch.run("check courtyard"),
            scratch.run("export courtyard builds/out"),
            scratch.run("verify builds/out")
        ]
        .concat()
    );
    assert_eq!(
        (scratch.names("builds"), files_of(&scratch.path("courtyard"))),
        (vec!["out".into()], sources.clone())
    );

    let mut exported = files_of(&scratch.path("builds/out"));
    let manifest: serde_json::Value =
        serde_json::from_slice(&exported.remove("scenekeep-manifest.json").unwrap()).unwrap();
    let left_out: Vec<_> = sources
        .iter()
        .filter(|(path, bytes)| exported.get(*path) != Some(bytes))
        .map(|(path, _)| path)
        .collect();
    assert_eq!(left_out, ["export.json", "scenekeep.json", "shaders/ripples.glsl", "textures/chequer.png"]);
    let listed = manifest["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| (file["path"].as_str().unwrap(), file["sha256"].as_str().unwrap().to_owned()));
    assert!(listed.eq(exported.iter().map(|(path, bytes)| (&**path, Digest::of(bytes).to_string()))));
    assert_eq!(manifest["engineShaders"], serde_json::json!(["pbr", "unlit"]));
}

/// Serves each batch, and lists each folder, in a random order.
struct Shuffled<H>(H, fastrand::Rng);

impl<H: Host> Host for Shuffled<H> {
    fn perform(&mut self, requests: &[Request]) -> Vec<Reply> {
        let mut order: Vec<_> = (0..requests.len()).collect();
        self.1.shuffle(&mut order);
        let mut replies: Vec<_> =
            order.into_iter().map(|at| (at, self.0.perform(&requests[at..=at]).remove(0))).collect();
        replies.sort_by_key(|(at, _)| *at);
        for (_, reply) in &mut replies {
            if let Ok(scenekeep::job::Answer::Entries(entries)) = reply {
                self.1.shuffle(entries);
            }
        }
        replies.into_iter().map(|(_, reply)| reply).collect()
    }

    fn release(&mut self) {}
}

fn assert_one_manifest(project: &std::path::Path) {
    let scratch = Scratch::empty();
    Disk::new().export(project.join("export.json"), scratch.path("out"), Options::default()).unwrap();
    for seed in 0..4 {
        let mut host = Shuffled(in_memory(files_of(project)), fastrand::Rng::with_seed(seed));
        export::export(
            HostPath::new("/project/export.json"),
            HostPath::new("/out"),
            Options::default(),
            Entropy([1; 16]),
        )
        .run(&mut host)
        .unwrap();
        assert!(
            host.0
                .files("/out")
                .map(|(path, bytes)| (path.to_owned(), bytes.to_vec()))
                .eq(files_of(&scratch.path("out")))
        );
    }
}

#[test]
fn any_host_and_any_order_of_replies_give_one_export() {
    assert_one_manifest(&scenekeep_tests::scratch::repository("testdata/courtyard"));
}

#[test]
#[ignore = "it needs the corpus"]
fn the_town_is_the_same_export_from_the_memory_host() {
    assert_one_manifest(&corpus("town"));
}

#[test]
#[ignore = "it needs the corpus"]
fn the_towns_documents_are_canonical() {
    let documents: Vec<_> = files_of(&corpus("town"))
        .into_values()
        .filter(|bytes| bytes.starts_with(b"{\n  \"format\""))
        .collect();
    assert_eq!(documents.len(), 17);
    for bytes in documents {
        assert_eq!(
            scenekeep::json::Tree::parse(bytes.clone()).unwrap().root().canonical().into_bytes(),
            bytes
        );
    }
}

#[test]
fn absolute_and_backslashed_names_are_rebased_and_nothing_else_changes() {
    let scratch = Scratch::with([("p/art/old brick.png", "media")]);
    let absolute = host_path(scratch.path("p/art/old brick.png")).unwrap();
    let material = |a: &str, b: &str| {
        document(
            "material",
            1,
            &format!("\"textures\" :\t{{ \"a\":\"{a}\" ,\r\n\"b\": \"{b}\"}}, \"n\": 1.50"),
        )
    };
    let gltf = |uri: &str| format!(r#"{{"asset":{{"version":"2.0"}},"images":[{{"uri":"{uri}"}}]}}"#);
    scratch.write("p/m/a.material", material(absolute.as_str(), r"..\\art\\old brick.png"));
    scratch.write("p/m/a.gltf", gltf(r"..\\art\\old%20brick.png"));
    scratch
        .write("p/export.json", r#"{"format": "blitz3d.resource-export", "version": 1, "roots": ["m/*"]}"#);
    assert_eq!(scratch.problems("export p/export.json out").len(), 3);
    assert_eq!(scratch.read("out/m/a.material"), material("../art/old brick.png", "../art/old brick.png"));
    assert_eq!(scratch.read("out/m/a.gltf"), gltf("../art/old%20brick.png"));

    let entry = &scratch.json("collect p/export.json")["manifest"]["files"][2];
    let hash = |path| Digest::of(scratch.read(path).as_bytes()).to_string();
    assert_eq!(
        [&entry["sha256"], &entry["sourceSha256"]],
        [&hash("out/m/a.material"), &hash("p/m/a.material")]
    );
    assert!(scratch.problems("verify out").is_empty());
}

#[test]
fn a_plan_adds_what_code_loads_and_what_cannot_be_scanned() {
    let plan = r#"{"format": "scenekeep.export", "version": 1, "projectRoot": "../p",
        "roots": ["sounds/*.sound", "old.lwo", "a.gltf"], "files": ["notes", "[raw].sound", "none/*"],
        "dependencies": {"old.lwo": ["art\\old.png"]}, "extensions": {"acme.notes": ["acme.txt"]}, "absent": ["null"]}"#;
    let scratch = Scratch::with([
        ("plans/ship.json", plan),
        ("p/sounds/a.sound", &document("sound", 1, r#""clips": ["a.wav"], "extensions": {"acme.notes": 1}"#)),
        ("p/sounds/a.sound.bak", ""),
        ("p/sounds/deeper/b.sound", ""),
        ("p/sounds/a.wav", "media"),
        ("p/a.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "null"}]}"#),
        ("p/old.lwo", ""),
        ("p/art/old.png", "media"),
        ("p/acme.txt", ""),
        ("p/notes/deep/a.txt", ""),
        ("p/notes/a.txt.bak", ""),
        ("p/[raw].sound", "not followed, so not even read"),
    ]);
    let warnings = scratch.problems("export plans/ship.json out");
    assert_eq!(
        warnings,
        ["warning missing-file $SCRATCH/plans/ship.json /files/2", "warning non-portable-name old.lwo"]
    );
    insta::assert_snapshot!(
        scratch
            .read("out/scenekeep-manifest.json")
            .lines()
            .filter(|line| !line.contains("ha256"))
            .collect::<Vec<_>>()
            .join("\n")
    );

    // It carries its providers, so it stands alone, and exporting it again changes nothing.
    assert!(scratch.problems("verify out").is_empty() && scratch.problems("export out again").is_empty());
    assert_eq!(files_of(&scratch.path("again")), files_of(&scratch.path("out")));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_file_in_the_root_is_exported_as_a_file() {
    let scratch = Scratch::with([
        ("p/a.sound", &*document("sound", 1, r#""clips": ["a.wav"]"#)),
        ("p/real.wav", "RIFF"),
    ]);
    std::os::unix::fs::symlink("real.wav", scratch.path("p/a.wav")).unwrap();
    assert!(scratch.problems("export p/a.sound out").is_empty());
    assert_eq!(files_of(&scratch.path("out"))["a.wav"], b"RIFF");
}

#[test]
fn a_source_that_changes_meanwhile_is_a_conflict() {
    for (path, stage) in [("materials/stone.material", Stage::Writing), ("sounds/bell.wav", Stage::Writing)] {
        let scratch = Scratch::courtyard();
        let pending = Mutex::new(Some(scratch.path(&format!("courtyard/{path}"))));
        let mut disk = Disk::new().on_progress(move |progress: Progress| {
            if let Some(file) = pending.lock().unwrap().take_if(|_| progress.stage == stage) {
                let mut bytes = std::fs::read(&file).unwrap();
                *bytes.last_mut().unwrap() ^= 7;
                // Let a coarse clock tick, so that the file's times differ.
                std::thread::sleep(std::time::Duration::from_millis(20));
                std::fs::write(file, bytes).unwrap();
            }
            std::ops::ControlFlow::Continue(())
        });
        let error =
            disk.export(scratch.path("courtyard"), scratch.path("out"), Options::default()).unwrap_err();
        assert_eq!(
            error.problems().iter().map(|problem| (problem.code, &*problem.path)).collect::<Vec<_>>(),
            [(Code::Conflict, path)]
        );
        assert_eq!(scratch.names(""), ["courtyard"]);
    }
}

#[test]
fn verify_finds_changed_missing_unlisted_and_extra_files() {
    let scratch = Scratch::courtyard();
    scratch.json("export courtyard out");
    scratch.replace("out/materials/stone.material", "0.85", "0.58");
    std::fs::remove_file(scratch.path("out/tour/fountain.txt")).unwrap();
    scratch.write("out/extra.txt", "");
    scratch.replace(
        "out/scenekeep-manifest.json",
        r#""path": "sounds/bell.wav""#,
        r#""path": "../bell.wav""#,
    );
    insta::assert_snapshot!(scratch.run("verify out") + &scratch.run("verify courtyard"));
}

#[test]
fn a_part_of_a_project_is_no_source_and_a_stray_manifest_is_no_plan() {
    let scratch = Scratch::courtyard();
    assert_eq!(
        scratch.problems("export courtyard/sounds out"),
        ["error unsupported $SCRATCH/courtyard/sounds"]
    );
    scratch.json("export courtyard out");
    scratch.write("courtyard/scenekeep-manifest.json", scratch.read("out/scenekeep-manifest.json"));
    scratch.write("courtyard/scripts/new.lua", "");
    assert_eq!(scratch.json("export courtyard again")["files"], 45);
}
