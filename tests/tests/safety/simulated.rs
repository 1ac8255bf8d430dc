//! Everything that commits, in the crash simulator in every profile.

use scenekeep::job::Step;
use scenekeep::save::{Direction, SaveError};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{HostPath, Options, export};
use scenekeep_core::history::Checkpoints;
use scenekeep_core::history::{repair, restore_files};
use scenekeep_core::project;
use scenekeep_core::save::recover;
use scenekeep_core::workspace::WorkspaceState;
use scenekeep_tests::scratch::document;
use scenekeep_tests::simulator::{MOMENT, Profile, ROOT, SaveTrial, Search, SimDisk, Tally};

use crate::{after, rename};

fn at(path: &str) -> HostPath {
    HostPath::new(ROOT).join(path)
}

fn project(profile: Profile) -> SimDisk {
    let terrain = document("terrain", 2, r#""heightmap": "art/Height.png""#);
    let files = [
        ("scenekeep.json", r#"{"format": "scenekeep.project", "version": 1, "name": "P"}"#.into()),
        ("a.world", document("world", 1, r#""resources": {"hills": {"path": "hills.terrain"}}"#)),
        ("hills.terrain.bak", terrain.replace("\"version\"", "\"name\": \"Older\", \"version\"")),
        ("hills.terrain", terrain),
        ("art/Height.png", "heights".into()),
        ("art/unused.png", "unused".into()),
    ];
    SimDisk::new(profile, files)
}

fn opened(disk: &mut SimDisk, transactions: Vec<Transaction>) -> WorkspaceState {
    let mut workspace = WorkspaceState::open(at("a.world"), Options::default()).run(disk).unwrap();
    for transaction in transactions {
        workspace.accept(workspace.edit(transaction).run(disk).unwrap()).unwrap();
    }
    workspace
}

/// Puts a download beside the project. Its model's name for the image has the wrong case.
fn put_kit(disk: &mut SimDisk) {
    let gate = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "Brick.png"}]}"#;
    disk.put("../kit/gate.gltf", Some(gate.into()));
    disk.put("../kit/brick.png", Some("bricks".into()));
}

fn register_unused(disk: &mut SimDisk) {
    let files = vec![at("art/unused.png")];
    project::import_files(at(""), files, Default::default(), Options::default(), after(0)).run(disk).unwrap();
}

/// Searches through what `prepare` starts, which must leave `expected` among the project's files.
#[track_caller]
fn explore<T, F>(name: &str, wide: bool, expected: &str, prepare: impl Fn(&mut SimDisk) -> F) -> Tally
where
    F: Fn() -> Step<Result<T, SaveError>>,
{
    let mut total = Tally::default();
    // Unoptimised, the wide search takes minutes on each kind of disk. The judge `simulator` runs it on all of them.
    let is_too_slow =
        |profile: &Profile| wide && cfg!(debug_assertions) && !matches!(profile, Profile::Posix);
    for profile in Profile::ALL.into_iter().filter(|profile| !is_too_slow(profile)) {
        let mut disk = project(profile);
        let save = prepare(&mut disk);
        disk.quiesce();
        let trial = SaveTrial::new(disk, save);
        assert!(trial.saved().contains_key(expected), "{name}: {:?}", trial.saved().keys());
        let mut searches = vec![trial.crashes(Search::seeded(3, 1), wide.into())];
        if wide {
            searches.push(trial.failures(Search::seeded(2, 1)));
        }
        searches
            .into_iter()
            .for_each(|search| total += search.unwrap_or_else(|why| panic!("{name}, {profile:?}: {why}")));
    }
    println!("{name}: {total}, none lost");
    total
}

fn everything(wide: bool) {
    let mut total = Tally::default();
    std::thread::scope(|scope| {
        let mut searches = Vec::new();
        searches.push(scope.spawn(move || {
            explore("edits, media and their backups", wide, "art/Height.png.bak", |disk| {
                let media = Transaction::new("")
                    .with(Change::bytes("art/Height.png".parse().unwrap(), "sculpted"))
                    .with(Change::delete("art/unused.png".parse().unwrap()));
                let workspace = opened(disk, vec![rename("hills.terrain", "New"), media]);
                move || workspace.save_all(MOMENT)
            })
        }));
        searches.push(scope.spawn(move || {
            explore("Save As", wide, "levels/b.world", |disk| {
                let workspace = opened(disk, vec![rename("hills.terrain", "New")]);
                move || workspace.save_as(workspace.opened(), at("levels/b.world"), None, MOMENT)
            })
        }));
        for (from, to) in [("hills.terrain", "land/hills.terrain"), ("art/Height.png", "art/height.png")] {
            searches.push(scope.spawn(move || {
                explore(&format!("moving {from}"), wide, to, |_| {
                    move || project::move_path(at(from), at(to), Options::default(), MOMENT)
                })
            }));
        }
        searches.push(scope.spawn(move || {
            explore("repair", wide, "hills.terrain.corrupt", |disk| {
                disk.put("hills.terrain", Some("{\"form".into()));
                || repair(at(""), None, Options::default(), MOMENT)
            })
        }));
        searches.push(scope.spawn(move || {
            explore("restore", wide, "hills.terrain", |disk| {
                let checkpoints = Checkpoints::new(at(""), Options::default());
                checkpoints.create(Some("good"), after(0)).run(disk).unwrap();
                disk.put("hills.terrain", None);
                disk.put("a.world", Some(document("world", 1, "").into()));
                disk.put("b.world", Some(document("world", 3, "").into()));
                move || checkpoints.restore("good", after(1))
            })
        }));
        searches.push(scope.spawn(move || {
            explore("repair from the last save", wide, "land/hills.terrain.corrupt", |disk| {
                opened(disk, vec![rename("hills.terrain", "Saved")]).save_all(after(0)).run(disk).unwrap();
                let moving = project::move_path(
                    at("hills.terrain"),
                    at("land/hills.terrain"),
                    Options::default(),
                    after(1),
                );
                moving.run(disk).unwrap();
                disk.put("land/hills.terrain", Some("{\"form".into()));
                || repair(at(""), None, Options::default(), after(2))
            })
        }));
        searches.push(scope.spawn(move || {
            explore("restore from before a move", wide, "art/moved.png", |disk| {
                let checkpoints = Checkpoints::new(at(""), Options::default());
                checkpoints.create(Some("good"), after(0)).run(disk).unwrap();
                project::move_path(at("art/Height.png"), at("art/moved.png"), Options::default(), after(1))
                    .run(disk)
                    .unwrap();
                disk.put("hills.terrain", None);
                move || checkpoints.restore("good", after(2))
            })
        }));
        searches.push(scope.spawn(move || {
            explore("import", wide, "assets/kit/gate.gltf", |disk| {
                put_kit(disk);
                let settings = project::ImportSettings::default;
                move || {
                    project::import_files(at(""), vec![at("../kit")], settings(), Options::default(), MOMENT)
                }
            })
        }));
        searches.push(scope.spawn(move || {
            explore("rm", wide, "a.world", |disk| {
                register_unused(disk);
                || project::remove(vec![at("art/unused.png")], Options::default(), after(1))
            })
        }));
        searches.push(scope.spawn(move || {
            explore("restoring a deleted file and an earlier version", wide, "art/unused.png", |disk| {
                register_unused(disk);
                project::remove(vec![at("art/unused.png")], Options::default(), after(1)).run(disk).unwrap();
                || {
                    restore_files(
                        vec![at("art/unused.png"), at("hills.terrain")],
                        None,
                        Options::default(),
                        after(2),
                    )
                }
            })
        }));
        for search in searches {
            total += search.join().unwrap();
        }
    });
    println!("everything that commits: {total}, none lost");
}

#[test]
fn everything_that_commits_survives_crashes() {
    everything(false);
}

#[test]
#[ignore = "it takes minutes"]
fn everything_that_commits_survives_failures_and_crashes_in_recovery() {
    everything(true);
}

#[test]
fn a_checkpoint_is_whole_or_absent_after_a_crash_in_taking_or_pruning_it() {
    let checkpoints = Checkpoints::new(at(""), Options::default());
    for profile in Profile::ALL {
        let mut disk = project(profile);
        let whole = disk.project();
        let restores = |disk: &SimDisk, must_exist: bool| {
            let mut disk = disk.clone();
            let listing = checkpoints.list().run(&mut disk).unwrap();
            assert!(listing.problems.is_empty() && listing.checkpoints.len() >= must_exist.into());
            if !listing.checkpoints.is_empty() {
                disk.put("a.world", None);
                checkpoints.restore("good", after(9)).run(&mut disk).unwrap();
                assert_eq!(disk.project(), whole);
            }
        };
        let mut search = Search::seeded(4, 1);
        search.stops(&mut disk, checkpoints.create(Some("good"), after(0)), restores).unwrap();
        search
            .stops(&mut disk, checkpoints.prune(&["good"], after(1).time), |disk, _| restores(disk, false))
            .unwrap();
    }
}

#[test]
fn a_move_that_survives_a_crash_is_followed_by_a_later_restore() {
    let checkpoints = Checkpoints::new(at(""), Options::default());
    for profile in Profile::ALL {
        let mut disk = project(profile);
        checkpoints.create(Some("good"), after(0)).run(&mut disk).unwrap();
        disk.quiesce();
        let moving = project::move_path(at("art"), at("maps"), Options::default(), after(1));
        let restores = |disk: &SimDisk, _| {
            let mut disk = disk.clone();
            recover(at(""), Some(Direction::Finish), Options::default()).run(&mut disk).unwrap();
            checkpoints.restore("good", after(2)).run(&mut disk).unwrap();
            let report = export::check(at(""), Options::default()).run(&mut disk);
            let missing = report.problems.iter().find(|problem| problem.code == scenekeep::Code::MissingFile);
            assert_eq!(missing, None, "{profile:?}");
        };
        Search::seeded(3, 1).stops(&mut disk, moving, restores).unwrap();
    }
}
