//! The journal and the export in the crash simulator. `--nocapture` shows how many states each test explored.

use scenekeep::export::{Exported, export};
use scenekeep::job::Part;
use scenekeep::package::Settings;
use scenekeep::save::{FileChange, SavePlan, Saved};
use scenekeep::{Digest, HostPath, ProjectPath};
use scenekeep_core::output::OutputTarget;
use scenekeep_core::package::pack;
use scenekeep_tests::scratch::document;
use scenekeep_tests::simulator::{ExportTrial, MOMENT, Profile, ROOT, SaveTrial, Search, SimDisk, Tally};

const FILES: [&str; 5] = ["main.world", "art/brick.png", "art/old.png", "art/Gate.glb", "read.material"];
/// A project that has been saved before.
const STATE: [(&str, &str); 3] =
    [(".scenekeep/lock", ""), (".scenekeep/.gitignore", "*\n"), (".scenekeep/journal/x", "")];

fn path(text: &str) -> ProjectPath {
    text.parse().unwrap()
}

/// Each file starts out holding its own path.
fn old(name: &str) -> Digest {
    Digest::of(name.as_bytes())
}

fn create(name: &str) -> FileChange {
    FileChange::Create { path: path(name), content: vec![Part::Bytes(format!("new {name}").into())] }
}

fn replace(name: &str) -> FileChange {
    FileChange::Replace {
        path: path(name),
        old: old(name),
        content: vec![Part::Bytes(format!("new {name}").into())],
    }
}

fn relocate(from: &str, to: &str) -> FileChange {
    FileChange::Move { from: path(from), to: path(to), old: old(from) }
}

fn delete(name: &str) -> FileChange {
    FileChange::Delete { path: path(name), old: old(name) }
}

fn respell(from: &str, name: &str) -> FileChange {
    FileChange::Respell { path: path(from), name: name.into() }
}

fn all_four() -> Vec<FileChange> {
    vec![
        replace("main.world"),
        create("new/deep/a.prefab"),
        relocate("art/brick.png", "moved/brick.png"),
        delete("art/old.png"),
    ]
}

fn trial(profile: Profile, first_save: bool, changes: Vec<FileChange>) -> SaveTrial<'static, Saved> {
    let mut disk = SimDisk::new(
        profile,
        FILES.map(|name| (name, name)).into_iter().chain(STATE.into_iter().filter(|_| !first_save)),
    );
    if !first_save {
        disk.put(".scenekeep/journal/x", None);
    }
    let mut plan = SavePlan::new(HostPath::new(ROOT));
    plan.changes = changes;
    plan.depends.insert(path("read.material"), old("read.material"));
    SaveTrial::new(disk, move || plan.clone().commit(MOMENT))
}

#[track_caller]
fn in_every_profile(name: &str, search: impl Fn(Profile) -> Result<Tally, String>) -> Tally {
    let mut total = Tally::default();
    for profile in Profile::ALL {
        total += search(profile).unwrap_or_else(|why| panic!("{name}, {profile:?}: {why}"));
    }
    println!("{name}: {total}, none lost");
    assert!(total.states + total.faults > 20);
    total
}

#[test]
fn the_four_operations_give_the_expected_files() {
    let trial = trial(Profile::Posix, true, all_four());
    let files: Vec<_> = trial
        .saved()
        .iter()
        .filter_map(|(path, bytes)| Some((&**path, str::from_utf8(bytes.as_ref()?).unwrap())))
        .collect();
    let expected = [
        ("art/Gate.glb", "art/Gate.glb"),
        ("main.world", "new main.world"),
        ("main.world.bak", "main.world"),
        ("moved/brick.png", "art/brick.png"),
        ("new/deep/a.prefab", "new new/deep/a.prefab"),
        ("read.material", "read.material"),
    ];
    assert_eq!(files, expected);
}

fn single_operations() -> [(&'static str, FileChange); 4] {
    [
        ("create", create("art/new.png")),
        ("replace", replace("main.world")),
        ("move", relocate("art/brick.png", "brick.png")),
        ("delete", delete("art/old.png")),
    ]
}

#[test]
fn each_operation_survives_every_crash() {
    for (name, change) in single_operations() {
        let tally = in_every_profile(name, |profile| {
            trial(profile, false, vec![change.clone()]).crashes(Search::exhaustive(), 0)
        });
        assert!(!tally.sampled);
    }
}

#[test]
fn all_four_operations_survive_crashes_in_a_first_save_and_in_its_recovery() {
    in_every_profile("all four", |profile| trial(profile, true, all_four()).crashes(Search::seeded(3, 1), 1));
}

#[test]
fn a_rename_that_only_changes_case_leaves_one_file_at_every_step() {
    let changes = || vec![replace("art/Gate.glb"), respell("art/Gate.glb", "gate.glb")];
    in_every_profile("respell a file", |profile| {
        trial(profile, false, changes()).crashes(Search::seeded(4, 1), 1)
    });
    for profile in [Profile::Posix, Profile::CaseFolding, Profile::Stubborn] {
        let trial =
            trial(profile, false, [changes(), vec![respell("art", "Art"), delete("art/old.png")]].concat());
        assert_eq!(trial.saved()["Art/gate.glb"].as_ref().unwrap(), "new art/Gate.glb");
        println!(
            "respell a folder: {}",
            trial.crashes(Search::seeded(3, 1), 1).unwrap_or_else(|why| panic!("{why}"))
        );
    }
}

#[test]
fn leaving_out_any_round_loses_work() {
    let changes = || vec![replace("main.world"), replace("art/brick.png"), create("new/a.prefab")];
    // Rounds 1, 2 and 3, between the first two the round for new folders, and last the round for backups.
    for round in 0..5 {
        let lost =
            trial(Profile::Posix, false, changes()).crashes(Search::seeded(64, 1).without_round(round), 0);
        assert!(lost.is_err(), "leaving out round {round} went unnoticed");
    }
    trial(Profile::Posix, false, changes())
        .crashes(Search::seeded(64, 1).without_round(5), 0)
        .expect("there is no sixth round");
}

#[test]
fn a_failure_of_any_request_leaves_every_file_whole() {
    let changes = || vec![replace("main.world"), create("new/a.prefab"), delete("art/old.png")];
    in_every_profile("failures", |profile| {
        trial(profile, profile == Profile::Posix, changes()).failures(Search::seeded(2, 1))
    });
}

#[test]
fn another_programs_change_is_never_overwritten() {
    let paths = [
        "main.world",
        "new/deep/a.prefab",
        "art/brick.png",
        "moved/brick.png",
        "art/old.png",
        "read.material",
    ];
    in_every_profile("outside changes", |profile| trial(profile, false, all_four()).outside_changes(&paths));
}

#[test]
fn a_large_save_syncs_the_volume_and_survives() {
    let changes = (0..130).map(|n| create(&format!("many/{n}"))).chain([replace("main.world")]).collect();
    println!(
        "large: {}",
        trial(Profile::Posix, false, changes)
            .crashes(Search::seeded(3, 1), 0)
            .unwrap_or_else(|why| panic!("{why}"))
    );
}

fn exportable(profile: Profile) -> SimDisk {
    let descriptor = r#"{"format": "scenekeep.project", "version": 1, "name": "A", "assets": [{"path": "sounds/a.sound"}]}"#;
    let sound = document("sound", 1, r#""clips": ["wav\\a.wav"]"#);
    SimDisk::new(
        profile,
        [
            ("scenekeep.json", descriptor.into()),
            ("sounds/a.sound", sound),
            ("sounds/wav/a.wav", "RIFF".into()),
        ],
    )
}

fn export_trial(profile: Profile) -> ExportTrial<Exported> {
    ExportTrial::new(exportable(profile), "out", export)
}

#[test]
fn a_zip_or_a_package_is_whole_or_absent_after_any_crash_or_failure() {
    let zip = |profile| ExportTrial::new(exportable(profile), "out.zip", export);
    let package = |profile| {
        ExportTrial::new(exportable(profile), "out.skpack", |source, out, options, entropy| {
            pack(source, OutputTarget::New(out), Settings::default(), options, entropy)
        })
    };
    in_every_profile("zip", |profile| zip(profile).crashes(Search::seeded(4, 1)));
    in_every_profile("package", |profile| package(profile).crashes(Search::seeded(4, 1)));
    for round in 0..2 {
        assert!(
            package(Profile::Posix).crashes(Search::seeded(8, 1).without_round(round)).is_err(),
            "round {round}"
        );
    }
    zip(Profile::Posix).failures().and_then(|_| package(Profile::Posix).failures()).unwrap();
}

#[test]
fn an_export_is_whole_or_absent_after_any_crash() {
    in_every_profile("export", |profile| export_trial(profile).crashes(Search::seeded(4, 1)));
    for round in 0..2 {
        assert!(
            export_trial(Profile::Posix).crashes(Search::seeded(8, 1).without_round(round)).is_err(),
            "round {round}"
        );
    }
}

#[test]
fn a_failed_or_cancelled_export_leaves_nothing() {
    for profile in [Profile::Posix, Profile::Browser] {
        println!(
            "export failures: {}",
            export_trial(profile).failures().unwrap_or_else(|why| panic!("{profile:?}: {why}"))
        );
    }
}

#[test]
#[ignore = "it takes a minute"]
fn crashes_two_deep_in_recovery_lose_nothing() {
    in_every_profile("all four, two deep", |profile| {
        trial(profile, false, all_four()).crashes(Search::seeded(2, 2), 2)
    });
}

#[test]
#[ignore = "it takes half a minute"]
fn wider_searches_lose_nothing() {
    in_every_profile("all four, failures", |profile| {
        trial(profile, true, all_four()).failures(Search::seeded(3, 2))
    });
    in_every_profile("export, wide", |profile| export_trial(profile).crashes(Search::seeded(24, 2)));
}
