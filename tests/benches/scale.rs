//! Runs each command on a large workload and on one ten times as large, and interrupts it on the larger.
//!
//! The table gets the worst command of each workload, and standard error gets them all. Any of the workloads' first
//! words in `SCENEKEEP_BENCH_ONLY` selects those.
//!
//! Most commands at a large size and at a tenth of it, and how soon they stop on Ctrl-C: 100,000 documents, 100,000
//! files in one folder, 1,000,000 entities, a file of 5 GiB, a material with 50,000 consumers, and the projects of
//! [`lists`] and [`commands`]. Each command runs once, on two threads and under a memory cap. A row shows the one that
//! grew most, of those that take over 0.3 s.

mod commands;
mod lists;

use std::io::Write;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;
use scenekeep_tests::bench::{Cost, duration, process, row, time_row};
use scenekeep_tests::scratch::{Scratch, document};
use scenekeep_tests::workloads::{documents, noise};

/// Sorting, and outgrowing the processor's caches, add a little to the tenfold.
const MOST_GROWTH: f64 = 15.0;
/// Quicker commands are left out of the comparison, since starting a process and one sync make up most of them.
const LEAST_SECONDS: f64 = 0.3;

/// The memory cap in MiB, and that for the five largest workloads.
const CAP: u32 = 2048;
const LARGEST_CAP: u32 = 8192;

fn project(scratch: Scratch, lists: &str) -> Scratch {
    let descriptor = r#"{"format": "scenekeep.project", "version": 1, "name": "A", "export": "export.json",
        "limits": {"decodedBytes": 4000000000}}"#;
    scratch.write("project/scenekeep.json", descriptor);
    scratch
        .write("project/export.json", format!(r#"{{"format": "scenekeep.export", "version": 1, {lists}}}"#));
    scratch
}

fn list(count: u32, item: impl Fn(u32) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(",\n")
}

fn many_documents(count: u32) -> Scratch {
    project(documents(count), r#""roots": ["**/*.prefab"]"#)
}

fn one_folder(scale: u32) -> Scratch {
    let names: Vec<_> = (0..10_000 * scale).map(|at| format!("clips/{at:x}-take.wav")).collect();
    let scratch = Scratch::with(names.iter().map(|name| (format!("project/{name}"), name)));
    scratch.write("project/all.sound", document("sound", 1, &format!("\"clips\": {names:?}")));
    project(scratch, r#""roots": ["all.sound"], "files": ["clips/*.wav"]"#)
}

fn edits(path: &str) -> String {
    let change =
        format!(r#"{{"path": "{path}", "patch": [{{"op": "add", "path": "/name", "value": "New"}}]}}"#);
    format!(r#"{{"protocol": "scenekeep.edit", "version": 1, "operation": "edit", "changes": [{change}]}}"#)
}

/// One world, two versions that each move an entity, and one that moves them all.
fn world_of(count: u32) -> Scratch {
    let entity = |at: u32| {
        let parent = if at.is_multiple_of(100) {
            String::new()
        } else {
            format!(r#""parent": "e{}", "#, at - at % 100)
        };
        let components =
            format!(r#""transform": {{"translation": [{at}, 0, 1]}}, "mesh": {{"shape": "box"}}"#);
        format!(r#"{{"id": "e{at}", {parent}"components": {{{components}}}}}"#)
    };
    let world = document("world", 1, &format!("\"entities\": [{}]", list(count, entity)));
    let moved = |at: u32| world.replace(&format!("[{at}, 0, 1]"), &format!("[{at}, 5, 1]"));
    let files = [
        ("ours.world", moved(7)),
        ("theirs.world", moved(7_777)),
        ("moved.world", world.replace(", 0, 1]", ", 9, 1]")),
        ("edits.json", edits("main.world")),
    ];
    project(
        Scratch::with(files.into_iter().chain([("project/main.world", world)])),
        r#""roots": ["main.world"]"#,
    )
}

fn one_file(scale: u32) -> Scratch {
    let (scratch, mut block) =
        (Scratch::with([("project/film.dat", "")]), noise(&mut Rng::with_seed(1), 1 << 20));
    let mut file = std::fs::File::create(scratch.path("project/film.dat")).unwrap();
    for at in 0..512 * scale {
        block[..4].copy_from_slice(&at.to_le_bytes());
        file.write_all(&block).unwrap();
    }
    project(scratch, r#""files": ["*.dat"]"#)
}

fn one_material(scale: u32) -> Scratch {
    let scratch = Scratch::with([
        ("project/base.material", document("material", 0, "")),
        ("edits.json", edits("base.material")),
    ]);
    let mut resources = Vec::new();
    for at in 1..=5_000 * scale {
        let path = format!("set{}/{at}.material", at / 100);
        let fields = r#""resources": {"base": {"path": "../base.material"}}, "parent": "base""#;
        scratch.write(&format!("project/{path}"), document("material", at, fields));
        resources.push(format!(r#""m{at}": {{"path": "{path}"}}"#));
    }
    let fields = format!("\"resources\": {{{}}}", resources.join(",\n"));
    scratch.write("project/main.world", document("world", 999_999, &fields));
    project(scratch, r#""roots": ["main.world"]"#)
}

const SHIPPING: &[&str] = &[
    "check project",
    "collect project",
    "export project out",
    "verify out",
    "pack project 1.skpack",
    "verify 1.skpack",
    "ls 1.skpack",
    "pack project 2.skpack --base 1.skpack",
    "unpack 1.skpack unpacked",
];

type Workload = (&'static str, fn(u32) -> Scratch, [&'static [&'static str]; 2]);

const WORKLOADS: [Workload; 5] = [
    (
        "documents: 100,000",
        |scale| many_documents(10_000 * scale),
        [
            SHIPPING,
            &[
                "export project out.zip",
                "deps project",
                "deps project --unused",
                "check project --fix",
                "repair project",
                "checkpoint create project first",
                "checkpoint compare project first",
                "mv project/set7 project/old/set7",
                "checkpoint restore project first",
                "new copy --from project",
            ],
        ],
    ),
    (
        "folder: 100,000 files in one",
        one_folder,
        [
            SHIPPING,
            &[
                "export project out.zip",
                "deps project --unused",
                "mv project/clips/7-take.wav project/clips/first.wav",
                "mv project/clips project/takes",
            ],
        ],
    ),
    (
        "world: 1,000,000 entities",
        |scale| world_of(100_000 * scale),
        [
            SHIPPING,
            &[
                "convert project/main.world out.glb",
                "convert out.glb project/back.world",
                "convert project/main.world out.obj",
                "merge project/main.world ours.world theirs.world",
                "edit project/main.world edits.json",
                "convert out.glb project/main.world --overwrite",
            ],
        ],
    ),
    (
        "file: 5 GiB",
        one_file,
        [SHIPPING, &["cat 1.skpack film.dat", "mv project/film.dat project/intro.dat"]],
    ),
    (
        "material: 50,000 consumers",
        one_material,
        [
            &[],
            &[
                "check project",
                "deps project/base.material --users",
                "edit project/main.world edits.json",
                "mv project/base.material project/common/base.material",
            ],
        ],
    ),
];

/// How long the command takes to end after a Ctrl-C that comes `after` its start. It must leave nothing behind.
fn interrupted(scratch: &Scratch, line: &str, after: f64) -> f64 {
    let before = scratch.names("");
    let mut child = scratch.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    std::thread::sleep(Duration::from_secs_f64(after));
    scratch.shell(&format!("kill -INT {}", child.id())).status().unwrap();
    let (start, status) = (Instant::now(), child.wait().unwrap());
    let seconds = start.elapsed().as_secs_f64();
    let made = Vec::from_iter(scratch.names("").into_iter().filter(|name| !before.contains(name)));
    assert!(made.is_empty() || status.success(), "{line} left {made:?}");
    scratch.shell(&format!("rm -rf {}", made.join(" "))).status().unwrap();
    seconds
}

pub fn run() {
    let only = std::env::var("SCENEKEEP_BENCH_ONLY").ok();
    let is_chosen =
        |name: &str| only.as_ref().is_none_or(|only| only.contains(name.split(':').next().unwrap()));
    let mut stops = Vec::new();
    let others = lists::WORKLOADS.into_iter().chain(commands::WORKLOADS).map(|workload| (workload, CAP));
    let workloads = WORKLOADS.into_iter().map(|workload| (workload, LARGEST_CAP)).chain(others);
    for ((name, make, lines), cap) in workloads.filter(|(workload, _)| is_chosen(workload.0)) {
        let (scratches, mut costs) = ([1, 10].map(make), Vec::<(&str, Cost, Cost)>::new());
        let run = |scratch: &Scratch, line: &str| {
            (process(&scratch.shell("sync -f .")), process(&scratch.capped_at(cap, 600, line))).1
        };
        for line in lines.concat() {
            let small = run(&scratches[0], line);
            // The others change the project, and a save that is committed goes on to its end.
            let is_output =
                ["export", "pack", "unpack", "verify", "new copy"].iter().any(|it| line.starts_with(it))
                    || ["check project", "convert project/main.world out.glb"].contains(&line)
                    || line.contains("--target");
            let stop = is_output.then(|| interrupted(&scratches[1], line, small.seconds * 3.0));
            stops.extend(stop.map(|seconds| (seconds, line, name)));
            let large = run(&scratches[1], line);
            let [first, second] =
                [small, large].map(|it| format!("{}, {:.0} MiB", duration(it.seconds), it.mebibytes));
            eprintln!(
                "{name}, `{line}`: {second}; a tenth: {first}; Ctrl-C: {}",
                stop.map_or("not tried".into(), duration)
            );
            costs.push((line, small, large));
        }
        let slowest = costs.iter().map(|(_, _, large)| large.seconds).fold(0.0, f64::max);
        costs.retain(|(_, _, large)| large.seconds >= LEAST_SECONDS.min(slowest));
        let worst = |of: fn(&Cost) -> f64| {
            *costs.iter().max_by(|a, b| (of(&a.2) / of(&a.1)).total_cmp(&(of(&b.2) / of(&b.1)))).unwrap()
        };
        let command = |line: &'static str| line.split(' ').next().unwrap();
        let (line, small, large) = worst(|it| it.seconds);
        time_row(&format!("Scale, {name}: `{}`", command(line)), large, "a tenth", small, MOST_GROWTH);
        let (line, small, large) = worst(|it| it.mebibytes);
        let [ours, peer] = [large, small].map(|it| format!("{:.0} MiB", it.mebibytes));
        let ratio = large.mebibytes / small.mebibytes;
        row(
            &format!("Its memory: `{}`", command(line)),
            &ours,
            &format!("a tenth: {peer}"),
            ratio,
            MOST_GROWTH,
        );
    }
    if let Some((seconds, line, name)) = stops.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)) {
        let name = format!("The slowest Ctrl-C, with its clean-up: `{line}`, {name}");
        row(&name, &duration(seconds), "the budget: 2 s", seconds / 2.0, 1.0);
    }
}
