use scenekeep::save::{Direction, Recovery};
use scenekeep::{Options, Workspace};
use scenekeep_tests::scratch::{Scratch, document};

use crate::{STONE, WORLD};

/// Backs a file of the courtyard up, and gives it what `damage` makes of its text.
fn spoil(scratch: &Scratch, path: &str, damage: impl Fn(&str) -> String) -> String {
    let (path, good) = (format!("courtyard/{path}"), scratch.read(&format!("courtyard/{path}")));
    scratch.write(&format!("{path}.bak"), &good);
    scratch.write(&path, damage(&good));
    good
}

#[test]
fn damaged_documents_are_restored_and_never_set_aside_over_an_earlier_one() {
    let scratch = Scratch::courtyard();
    let clean = scratch.files();
    spoil(&scratch, STONE, |good| good[..good.len() / 2].into());
    spoil(&scratch, WORLD, |good| "\0".repeat(good.len()));
    spoil(&scratch, "scenekeep.json", |_| String::new());
    scratch.write("courtyard/materials/stone.material.corrupt", "an earlier damaged file");
    let damaged = scratch.files();
    insta::assert_snapshot!(scratch.run("repair courtyard") + &scratch.run("repair courtyard"));

    let after = scratch.files();
    assert!(clean.iter().all(|(path, bytes)| after[path] == *bytes));
    assert_eq!(
        after["courtyard/materials/stone.material.2.corrupt"],
        damaged["courtyard/materials/stone.material"]
    );
    for path in ["materials/stone.material.corrupt", "materials/stone.material.bak", "levels/main.world.bak"]
        .map(|file| format!("courtyard/{file}"))
    {
        assert_eq!(after[&path], damaged[&path]);
    }
}

#[test]
fn with_no_good_backup_the_file_is_left_alone() {
    let good = Scratch::courtyard().read(&format!("courtyard/{STONE}"));
    let newer = good.replace("\"version\": 1", "\"version\": 2");
    for backup in [
        None,
        Some("{"),
        Some("{}"),
        Some(&*document("material", 7, "")),
        Some(&*document("sound", 7, "")),
        Some(&*newer),
    ] {
        let scratch = Scratch::courtyard();
        scratch.write(&format!("courtyard/{STONE}"), &good[..good.len() - 9]);
        backup.into_iter().for_each(|backup| scratch.write(&format!("courtyard/{STONE}.bak"), backup));
        let before = scratch.files();
        assert_eq!(
            scratch.problems("repair courtyard"),
            [format!("error malformed {STONE}"), format!("note corrupt {STONE}")],
            "{backup:?}"
        );
        assert_eq!(scratch.files(), before);
    }
}

#[test]
fn a_newer_format_a_git_conflict_and_an_unfetched_file_are_not_damage() {
    let damages: [fn(&str) -> String; 3] = [
        |good| good.replace("\"version\": 1", "\"version\": 2"),
        |good| format!("<<<<<<< ours\n{good}=======\n{good}>>>>>>> theirs\n"),
        |_| "version https://git-lfs.github.com/spec/v1\n".into(),
    ];
    for damage in damages {
        let scratch = Scratch::courtyard();
        spoil(&scratch, STONE, damage);
        let before = scratch.files();
        let report = scratch.json("repair courtyard");
        assert!(
            report["ok"] == false && report["restored"] == serde_json::json!([]) && scratch.files() == before,
            "{report}"
        );
    }
}

#[test]
fn an_editor_can_repair_on_opening_all_the_way_down_its_closure() {
    let scratch = Scratch::courtyard();
    for path in [WORLD, STONE, "sounds/footstep.sound"] {
        spoil(&scratch, path, |_| "{".into());
    }
    let world = scratch.path(&format!("courtyard/{WORLD}"));
    let (workspace, mended) =
        Workspace::open_mending(world, Some(Direction::Finish), Options::default()).unwrap();
    assert_eq!(
        mended.repaired.restored.iter().map(|restored| restored.path.as_str()).collect::<Vec<_>>(),
        [WORLD, STONE]
    );
    assert_eq!((workspace.graph().problems(), mended.recovered.outcome), (vec![], Recovery::Nothing));
    assert_eq!(scratch.read("courtyard/sounds/footstep.sound"), "{");
}

#[test]
fn a_backup_that_a_move_left_behind_is_not_taken_for_the_next_file_there() {
    let scratch = Scratch::courtyard();
    let good = spoil(&scratch, STONE, |_| String::new());
    scratch.write("courtyard/materials/rock.material", good);
    assert_eq!(scratch.json("repair courtyard")["restored"], serde_json::json!([]));
}
