//! The cache's folder, and cancelling the work that it saves.

mod mock;
mod server;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use scenekeep::cache::Cache;
use scenekeep::import::{Imported, Importer, Importers, Source};
use scenekeep::live::Transport;
use scenekeep::package::Settings;
use scenekeep::{Disk, Options, Server};
use scenekeep_tests::scratch::Scratch;
use scenekeep_tests::textures::{PLAN, tga};
use serde_json::Value;

/// A project of four textures.
fn project() -> Scratch {
    let scratch = Scratch::with((0..4).map(|seed| (format!("game/{seed}.tga"), tga(seed, 16))));
    scratch.write("game/plan.json", PLAN);
    scratch
}

fn pack(scratch: &Scratch, flags: &str) -> Command {
    scratch.command(&format!("pack game/plan.json out.skpack --overwrite --strict --json {flags}"))
}

/// Runs a `pack`, and compares how many results were cached and encoded, and the words of its one note. The package must be the
/// one that no cache makes.
#[track_caller]
fn check(scratch: &Scratch, command: &mut Command, (cached, encoded): (u64, u64), note: Option<&str>) {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success() && !printed.contains("secret"), "{printed}");
    let result: Value = serde_json::from_str(&printed).unwrap();
    assert_eq!(result["cache"], serde_json::json!({"cached": cached, "encoded": encoded}), "{printed}");
    match (&result["problems"].as_array().unwrap()[..], note) {
        ([], None) => {}
        ([only], Some(words)) if only["code"] == "cache" && only["message"].to_string().contains(words) => {}
        _ => panic!("{printed}"),
    }
    scratch.json("pack game/plan.json cold.skpack --overwrite --no-cache");
    let [warm, cold] = ["out.skpack", "cold.skpack"].map(|name| fs::read(scratch.path(name)).unwrap());
    assert!(warm == cold);
}

fn entries(scratch: &Scratch) -> Vec<PathBuf> {
    let names = scratch.names("cache/scenekeep-cache").into_iter();
    let ours = names.filter(|name| name.len() == 72 && name.ends_with(".skcache"));
    ours.map(|name| scratch.path("cache/scenekeep-cache").join(name)).collect()
}

#[test]
fn only_what_has_changed_is_encoded_again() {
    let scratch = project();
    scratch.write("game/twin.tga", tga(0, 16));
    check(&scratch, &mut pack(&scratch, ""), (0, 4), None);
    check(&scratch, &mut pack(&scratch, ""), (4, 0), None);
    scratch.write("game/2.tga", tga(9, 16));
    check(&scratch, &mut pack(&scratch, ""), (3, 1), None);
    check(&scratch, &mut pack(&scratch, "--no-cache"), (0, 4), None);
    check(&scratch, pack(&scratch, "").env("SCENEKEEP_CACHE", "off"), (0, 4), None);
    check(&scratch, &mut pack(&scratch, "--cache off"), (0, 4), None);
    assert!(!scratch.path("off").exists());
    for (old, new) in [
        (r#""target""#, r#""maxTextureSize": 8, "target""#),
        (r#""texture""#, r#""texture", "normalMap": true"#),
        (r#""maxTextureSize": 8, "target": "desktop""#, r#""target": null"#),
    ] {
        scratch.replace("game/plan.json", old, new);
        check(&scratch, &mut pack(&scratch, ""), (0, 4), None);
    }
    assert!(scratch.run("pack game/plan.json b.skpack").contains("Results: 4 cached, 0 encoded.\n"));
}

#[test]
fn a_model_is_cached_whole_with_its_warnings_until_a_sidecar_changes() {
    let obj = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl paint\nf 1/1 2/1 3/1\n";
    let scratch = Scratch::with([("game/a.obj", obj), ("game/a.mtl", "newmtl paint\nmap_Kd A.tga\n")]);
    scratch.write("game/a.tga", tga(0, 16));
    let pack = |cached: u64, encoded: u64| {
        let mut result = scratch.json("pack game/a.obj out.skpack --overwrite --target desktop");
        assert_eq!(result["cache"].take(), serde_json::json!({"cached": cached, "encoded": encoded}));
        result
    };
    let cold = pack(0, 2);
    assert_eq!(cold["problems"][0]["code"], "case-mismatch");
    assert_eq!(pack(1, 0), cold);
    scratch.replace("game/a.mtl", "map_Kd", "Ns 10\nmap_Kd");
    assert_ne!(pack(1, 1)["build"], cold["build"]);
    scratch.write("game/a.tga", tga(1, 16));
    pack(0, 2);
}

#[test]
fn an_importer_of_the_users_own_is_cached_only_by_its_version() {
    struct Reverse(Option<u32>);

    impl Importer for Reverse {
        fn name(&self) -> &str {
            "texture"
        }

        fn version(&self) -> Option<u32> {
            self.0
        }

        fn import(&self, source: &Source) -> scenekeep::Result<Imported> {
            Ok(Imported::new(Vec::from_iter(source.bytes().iter().rev().copied())))
        }
    }

    let scratch = project();
    let mut disk = Disk::new().cache(Cache::new().folder(scratch.path("cache")));
    let runs = [None, None, Some(1), Some(1), Some(2)].into_iter().enumerate().map(|(run, version)| {
        let settings = Settings::default().importers(Importers::default().with(Reverse(version)));
        let out = scratch.path(&format!("{run}.skpack"));
        disk.pack(scratch.path("game/plan.json"), out, settings, Options::default()).unwrap()
    });
    let runs = Vec::from_iter(runs);
    assert_eq!(Vec::from_iter(runs.iter().map(|run| run.cache.cached)), [0, 0, 0, 4, 0]);
    assert!(runs.iter().all(|run| run.build == runs[0].build));
}

#[test]
fn a_damaged_or_unusable_cache_costs_one_note() {
    let scratch = project();
    check(&scratch, &mut pack(&scratch, "--cache cache"), (0, 4), None);
    let [first, second, third, _] = &entries(&scratch)[..] else { panic!() };
    fs::write(first, "").unwrap();
    fs::copy(third, second).unwrap();
    scratch.write("cache/scenekeep-cache/size", "junk");
    check(&scratch, &mut pack(&scratch, "--cache cache"), (2, 2), Some("damaged"));
    check(&scratch, &mut pack(&scratch, "--cache cache"), (4, 0), None);
    check(&scratch, &mut pack(&scratch, "--cache cold.skpack"), (0, 4), Some("cold.skpack"));
}

#[test]
fn a_full_cache_drops_what_was_used_longest_ago_and_no_file_of_anothers() {
    let scratch = project();
    let others =
        ["cache/notes.skcache", "cache/scenekeep-cache/notes.skcache", "cache/scenekeep-cache/partial/a"];
    let abandoned = format!("cache/scenekeep-cache/partial/{}x.skcache", "0".repeat(64));
    let age = |path: PathBuf| {
        let file = fs::File::options().write(true).open(path).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(86_400)).unwrap();
    };
    for path in others.into_iter().chain([&*abandoned]) {
        scratch.write(path, "mine");
        age(scratch.path(path));
    }
    // Each entry takes one block of 4 KiB.
    let small = || {
        let mut command = pack(&scratch, "--cache cache");
        command.env("SCENEKEEP_CACHE_SIZE", "28K");
        command
    };
    check(&scratch, &mut small(), (0, 4), None);
    for seed in 10..17 {
        entries(&scratch).into_iter().for_each(age);
        scratch.write("game/0.tga", tga(seed, 16));
        check(&scratch, &mut small(), (3, 1), None);
        assert!(entries(&scratch).len() <= 7);
    }
    assert!(others.iter().all(|path| scratch.read(path) == "mine") && !scratch.path(&abandoned).exists());
}

#[test]
fn several_processes_share_a_cache_that_is_too_small_for_them() {
    let scratch = project();
    let start = |run| {
        let mut command = scratch.command(&format!("pack game/plan.json {run}.skpack --cache cache"));
        command
            .env("SCENEKEEP_CACHE_SIZE", "12K")
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    for child in Vec::from_iter((0..6).map(start)) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
    let files = scratch.files();
    assert!((1..6).all(|run| files[&format!("{run}.skpack")] == files["0.skpack"]));
    assert!((1..=3).contains(&entries(&scratch).len()));
}

#[cfg(target_os = "linux")]
#[test]
fn by_default_it_is_in_the_users_cache_folder_and_private() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = project();
    let mut command = pack(&scratch, "");
    command.env_remove("SCENEKEEP_CACHE").env_remove("XDG_CACHE_HOME").env("HOME", scratch.path("home"));
    check(&scratch, &mut command, (0, 4), None);
    check(&scratch, &mut command, (4, 0), None);
    let folder = scratch.path("home/.cache/scenekeep/scenekeep-cache");
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn a_cache_among_the_sources_does_not_ship() {
    let scratch = project();
    scratch.replace("game/plan.json", r#"["*.tga"]"#, r#"["**"]"#);
    check(&scratch, &mut pack(&scratch, "--cache game/cache"), (0, 4), None);
    assert_eq!(scratch.json("pack game/plan.json b.skpack")["files"], 5);
}

/// A project whose one texture takes far longer to encode than a cancel may.
fn slow_project() -> Scratch {
    Scratch::with([("game/plan.json", PLAN.into()), ("game/huge.tga", tga(0, 4096))])
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_long_encode_and_leaves_nothing() {
    let scratch = slow_project();
    let mut child = pack(&scratch, "").stdout(Stdio::piped()).spawn().unwrap();
    while scratch.names("") == ["game"] {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(5));
    }
    std::thread::sleep(Duration::from_millis(700));
    assert!(scratch.shell(&format!("kill -INT {}", child.id())).status().unwrap().success());
    let (start, output) = (Instant::now(), child.wait_with_output().unwrap());
    assert!(start.elapsed() < Duration::from_secs(3), "{:?}", start.elapsed());
    assert!(String::from_utf8(output.stdout).unwrap().contains(r#""code":"cancelled""#));
    assert_eq!((output.status.code(), scratch.names("")), (Some(1), vec!["game".to_owned()]));
}

#[test]
fn a_client_sees_an_encode_advance_and_can_cancel_it_and_has_the_servers_cache() {
    let scratch = Scratch::with([("game/plan.json", PLAN.into()), ("game/a.tga", tga(0, 1024))]);
    let server = Server::open(scratch.path("game"), Options::default()).unwrap();
    server.set_cache(Cache::new().folder(scratch.path("cache")));
    let (sender, messages) = std::sync::mpsc::channel();
    let client = server.connect(Transport::Text, move |message| _ = sender.send(message.text));
    let until = |is_wanted: &dyn Fn(&str) -> bool| {
        let mut next = std::iter::repeat_with(|| messages.recv_timeout(Duration::from_secs(60)).unwrap());
        next.find(|message| is_wanted(message)).unwrap()
    };
    let pack = |id: u32| {
        let params = r#"{"source": "plan.json", "maxTextureSize": 2048, "progress": true}"#;
        client.send(
            format!(r#"{{"jsonrpc": "2.0", "id": {id}, "method": "pack", "params": {params}}}"#).as_bytes(),
        );
    };
    let response = || until(&|text| !text.contains(r#""method""#));
    client.send(br#"{"jsonrpc": "2.0", "id": 1, "method": "hello", "params": {"protocol": 2}}"#);
    response();
    pack(2);
    until(&|text| text.contains(r#""stage":"encoding""#) && !text.contains(r#""done":0"#));
    client.send(br#"{"jsonrpc": "2.0", "method": "cancel", "params": {"id": 2}}"#);
    assert!(response().contains(r#""code":"cancelled""#));
    scratch.write("game/a.tga", tga(0, 16));
    for (id, counts) in [(3, r#"{"cached":0,"encoded":1}"#), (4, r#"{"cached":1,"encoded":0}"#)] {
        pack(id);
        assert!(response().contains(counts));
    }
}
