//! `scenekeep convert`, and how its files reach the disk.

use std::fs::File;

use scenekeep::job::{Failure, FailureKind, Host, Request, Step};
use scenekeep::scene::{self, ConvertInput, Format, Output, Settings};
use scenekeep::{Bytes, HostPath, Options};
use scenekeep_tests::scratch::{Scratch, in_memory};
use scenekeep_tests::simulator::MOMENT;
use serde_json::{Value, json};

use super::project::*;

#[test]
fn a_level_goes_out_and_comes_back() {
    let scratch = Scratch::courtyard();
    let lines = [
        "convert courtyard/levels/main.world out/court.gltf",
        "convert out/court.gltf courtyard/levels/back.world",
        "convert courtyard/prefabs/lantern.prefab out/lantern.obj",
        "convert courtyard/models/tower.glb out/tower.world",
        "convert courtyard/models/tower.glb out/court.gltf",
        "convert courtyard/models/tower.glb out/court.gltf --overwrite --json",
        "convert courtyard/models/tower.glb out/tower.fbx",
        "convert courtyard/models/tower.glb out/tower",
        "convert courtyard/models/tower.glb - --to gltf",
        "convert courtyard/sounds/bell.sound out/bell.glb",
        "convert courtyard/sounds/bell.wav out/bell.glb",
        "convert courtyard out/all.glb",
    ];
    insta::assert_snapshot!(lines.map(|line| scratch.run(line)).join("\n"));
    assert_eq!(scratch.read("courtyard/levels/back.world"), scratch.read("courtyard/levels/main.world"));
    assert_eq!(
        scratch.names("out"),
        ["court.bin", "court.gltf", "lantern.mtl", "lantern.obj", "tower.world"]
    );
}

#[test]
fn a_missing_model_writes_nothing_without_keep_going() {
    let scratch = Scratch::courtyard();
    let convert =
        |options: &str| scratch.json(&format!("convert courtyard/levels/main.world out/a.glb {options}"));
    let missing = |result: Value| {
        let problems =
            result["problems"].as_array().unwrap().iter().filter(|problem| problem["code"] == "missing-file");
        (
            result["ok"] == true,
            Vec::from_iter(
                problems.map(|problem| format!("{} {}", problem["severity"], problem["line"].is_u64())),
            ),
        )
    };
    std::fs::remove_file(scratch.path("courtyard/models/tower.glb")).unwrap();
    std::fs::remove_file(scratch.path("courtyard/sounds/bell.wav")).unwrap();
    assert_eq!(missing(convert("")), (false, vec!["\"error\" true".into()]));
    assert_eq!(convert("--keep-going --strict")["ok"], false);
    assert_eq!(scratch.names(""), ["courtyard"]);
    assert_eq!(missing(convert("--keep-going")), (true, vec!["\"warning\" true".into()]));
    assert_eq!(scratch.names("out"), ["a.glb"]);
}

#[test]
fn a_sidecar_in_the_way_stops_the_whole_output() {
    let scratch = Scratch::courtyard();
    scratch.write("a.bin", "mine");
    assert_eq!(
        scratch.problems("convert courtyard/models/tower.glb a.gltf"),
        ["error destination-exists $SCRATCH/a.bin"]
    );
    assert_eq!(
        (scratch.names(""), scratch.read("a.bin")),
        (vec!["a.bin".into(), "courtyard".into()], "mine".into())
    );
}

#[test]
fn standard_input_and_output_carry_a_scene() {
    let scratch = Scratch::courtyard();
    let piped = |line: &str, input: &str| {
        scratch.command(line).stdin(File::open(scratch.path(input)).unwrap()).output().unwrap()
    };
    let out = piped(
        "convert - - --to glb --as courtyard/levels/unsaved.world --json",
        "courtyard/levels/main.world",
    );
    assert_eq!(serde_json::from_slice::<Value>(&out.stderr).unwrap()["size"], out.stdout.len());
    scratch.write("piped", out.stdout);
    let back = piped("convert - - --to world --as courtyard/levels/a.glb", "piped");
    assert_eq!(String::from_utf8(back.stdout).unwrap(), scratch.read("courtyard/levels/main.world"));
    assert_eq!(piped("convert - a.obj", "piped").status.code(), Some(0));
}

/// Converts a model to `/out/b.gltf` once for each request, with that request failing. The files must be the `old` ones
/// after an error, and otherwise the new ones. It returns the syncs and renames of the run in which nothing failed.
fn with_each_request_failing(
    old: [Option<Bytes>; 2],
    is_failing: impl Fn(&Request, usize, usize) -> bool,
) -> String {
    const FILES: [&str; 2] = ["/out/b.gltf", "/out/b.bin"];
    let project = Project::new().json("a.gltf", triangle(json!({})));
    let files = || project.0.iter().map(|(path, bytes)| (path.to_string(), bytes.to_vec())).collect();
    let mut refusals = 0;
    for failing in 1.. {
        let (mut host, mut served, mut order) = (in_memory(files()), 0, String::new());
        for (path, bytes) in FILES.iter().zip(&old) {
            bytes.iter().for_each(|bytes| host.insert(path, bytes.clone()));
        }
        let (input, output) = (
            ConvertInput::File(HostPath::new("/project/a.gltf")),
            Output::Overwrite(HostPath::new(FILES[0])),
        );
        let mut step = scene::convert(input, output, Settings::new(Format::Gltf), Options::default(), MOMENT);
        let result = loop {
            let job = match step {
                Step::Done(result) => break result,
                Step::Wait(job) => job,
            };
            let replies = job.requests().iter().map(|request| {
                served += 1;
                match request {
                    Request::SyncFile(_) => order.push_str("sync "),
                    Request::Rename { to, .. } => order.extend([to.name(), " "]),
                    _ => {}
                }
                if is_failing(request, served, failing) {
                    Err(Failure::from(FailureKind::Other))
                } else {
                    host.perform(std::slice::from_ref(request)).remove(0)
                }
            });
            let replies = replies.collect();
            step = job.resume(replies);
        };
        refusals += usize::from(result.is_err());
        let expected =
            result.map_or(old.clone(), |converted| [0, 1].map(|at| Some(converted.files[at].to_bytes())));
        assert_eq!(FILES.map(|path| host.get(path).cloned()), expected, "request {failing}");
        if served < failing {
            assert!(refusals > 10);
            return order;
        }
    }
    unreachable!()
}

#[test]
fn whichever_request_fails_the_output_is_all_old_or_all_new() {
    let once = |_: &Request, served, failing| served == failing;
    let every_later_rename =
        |request: &Request, served, failing| served >= failing && matches!(request, Request::Rename { .. });
    let old = [Some("old JSON".into()), Some("old buffer".into())];
    assert_eq!(with_each_request_failing([None, None], once), "sync sync b.bin b.gltf ");
    assert_eq!(with_each_request_failing(old.clone(), once), "sync sync 0.old 1.old b.bin b.gltf ");
    with_each_request_failing([old[0].clone(), None], once);
    with_each_request_failing(old, every_later_rename);
}

#[test]
fn writers_to_one_destination_take_turns() {
    let scratch = Scratch::with([("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
    let write = || {
        for _ in 0..15 {
            assert_problems(&scratch.problems("convert a.obj out/b.gltf --overwrite"), &[]);
        }
    };
    std::thread::scope(|scope| drop([(); 3].map(|()| scope.spawn(write))));
    assert_eq!(scratch.names("out"), ["b.bin", "b.gltf"]);
}

#[test]
fn overwrite_spares_what_the_conversion_reads() {
    let scratch = Scratch::courtyard();
    scratch.write("a.gltf", triangle(json!({})).to_string());
    scratch.write("triangle.bin", Project::new().0.values().next().unwrap());
    let before = scratch.files();
    for (line, file) in [
        ("courtyard/levels/main.world courtyard/models/tower.glb", "tower.glb"),
        ("courtyard/levels/main.world courtyard/levels/main.world --to glb", "main.world"),
        ("courtyard/prefabs/arcade.prefab courtyard/models/arcade.gltf", "arcade.gltf"),
        ("courtyard/models/tower.glb courtyard/models/tower.glb --to world", "tower.glb"),
        ("a.gltf triangle.gltf", "triangle.bin"),
    ] {
        let problems = scratch.problems(&format!("convert {line} --overwrite"));
        assert_problems(&problems, &["error destination-exists"]);
        assert_problems(&problems, &[file]);
    }
    assert!(scratch.files() == before);
    for path in ["courtyard/levels/main.world", "courtyard/models/tower.glb", "a.gltf", "a.gltf"] {
        assert_problems(&scratch.problems(&format!("convert {path} {path} --overwrite")), &[]);
    }
}

#[test]
fn the_next_export_may_replace_a_file_that_brought_a_mesh() {
    let mut project = Project::new().json("a.gltf", triangle(json!({}))).placing(&["a.gltf"]);
    let mut json = project.gltf("main.world").json;
    json["nodes"].as_array_mut().unwrap().push(json!({"name": "New", "mesh": 0}));
    json["scenes"][0]["nodes"] = json!([0, 2]);
    let scratch =
        Scratch::with(project.json("out.gltf", json).0.iter().map(|(path, bytes)| (path.as_str(), bytes)));
    let convert = |line: &str| scratch.problems(&format!("convert {line} --overwrite"));
    assert_problems(&convert("out.gltf main.world"), &[]);
    assert_problems(&convert("main.world out.gltf"), &[]);
}

#[test]
fn a_world_that_leaves_its_project_is_told_so() {
    let scratch = Scratch::courtyard();
    scratch.run("convert courtyard/levels/main.world out/a.glb");
    for line in ["convert out/a.glb out/x.world", "convert courtyard/levels/main.world out/y.world"] {
        assert_problems(&scratch.problems(line), &["warning missing-file"]);
    }
    assert_problems(&scratch.problems("convert out/a.glb courtyard/levels/old/x.world"), &[]);
}

#[test]
fn a_world_never_draws_from_standard_input() {
    let scratch = Scratch::with([("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3")]);
    let piped =
        |line| scratch.command(line).stdin(File::open(scratch.path("m.obj")).unwrap()).output().unwrap();
    let refused = piped("convert - s.world");
    assert!(!refused.status.success() && String::from_utf8(refused.stderr).unwrap().contains("`--as PATH`"));
    assert_eq!(scratch.names(""), ["m.obj"]);
    assert!(piped("convert - s.world --as m.obj").status.success());
    assert!(scratch.read("s.world").contains("\"m.obj\""));
}
