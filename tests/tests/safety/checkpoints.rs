use scenekeep::{Disk, Options, host_path};
use scenekeep_core::history::Checkpoints;
use scenekeep_tests::scratch::{Files, Scratch, document};
use serde_json::json;

use crate::{STONE, after};

const OBJECTS: &str = "courtyard/.scenekeep/checkpoints/objects";

fn without_backups(mut files: Files) -> Files {
    files.retain(|path, _| !path.ends_with(".bak"));
    files
}

fn rework(scratch: &Scratch) {
    scratch.replace(&format!("courtyard/{STONE}"), "0.85", "0.1");
    scratch.replace("courtyard/export.json", "\"version\"", "\"absent\": [], \"version\"");
    std::fs::remove_dir_all(scratch.path("courtyard/prefabs")).unwrap();
    let bell = scratch.read("courtyard/sounds/bell.sound");
    std::fs::remove_file(scratch.path("courtyard/sounds/bell.sound")).unwrap();
    scratch.write("courtyard/sounds/Bell.sound", bell);
    scratch.write("courtyard/new.sound", document("sound", 1, ""));
}

#[test]
fn a_restore_takes_a_checkpoint_first_so_it_can_be_taken_back() {
    let scratch = Scratch::courtyard();
    let original = scratch.files();
    assert_eq!(scratch.json("checkpoint list courtyard")["checkpoints"], json!([]));
    assert!(!scratch.path("courtyard/.scenekeep").exists());
    scratch.json("checkpoint create courtyard first");
    rework(&scratch);
    let reworked = scratch.files();
    insta::assert_snapshot!(
        scratch.run("checkpoint compare courtyard first")
            + &scratch.run("checkpoint restore courtyard second")
    );

    let before =
        scratch.json("checkpoint restore courtyard first")["before"]["id"].as_str().unwrap().to_owned();
    assert_eq!(without_backups(scratch.files()), original);
    assert_eq!(
        scratch.json(&format!("checkpoint compare courtyard first {before}"))["changed"],
        json!(["export.json", STONE])
    );
    scratch.json(&format!("checkpoint restore courtyard {}", &before[..19]));
    assert_eq!(without_backups(scratch.files()), reworked);
}

#[test]
fn content_is_stored_once_and_freed_when_thinning_removes_its_last_user() {
    let scratch = Scratch::courtyard();
    let (mut disk, all) =
        (Disk::new(), Checkpoints::new(host_path(scratch.path("courtyard")).unwrap(), Options::default()));
    let named = disk.run(all.create(Some("keep me"), after(0))).unwrap();
    assert_eq!(disk.run(all.create(None, after(1))).unwrap(), named, "nothing has changed");
    for minute in 1..=3 {
        scratch.write("courtyard/new.sound", document("sound", minute, ""));
        disk.run(all.create(None, after(60 * u64::from(minute)))).unwrap();
    }
    assert_eq!(scratch.names(OBJECTS).len(), named.files.len() + 3);
    assert_eq!(disk.run(all.prune(&[], after(1800).time)).unwrap(), []);
    assert_eq!(
        disk.run(all.prune(&[], after(7200).time))
            .unwrap()
            .iter()
            .map(|checkpoint| checkpoint.time)
            .collect::<Vec<_>>(),
        [after(60).time, after(120).time]
    );
    assert_eq!(scratch.names(OBJECTS).len(), named.files.len() + 1);
    assert_eq!(disk.run(all.prune(&["keep me"], after(7200).time)).unwrap(), [named]);
    assert_eq!(disk.run(all.list()).unwrap().checkpoints.len(), 1);
}

#[test]
fn a_damaged_checkpoint_restores_nothing_and_spoils_no_later_one() {
    let scratch = Scratch::courtyard();
    let stone = scratch.read(&format!("courtyard/{STONE}"));
    let object = format!("{OBJECTS}/{}", scenekeep::Digest::of(stone.as_bytes()));
    scratch.json("checkpoint create courtyard first");
    scratch.write(&object, "rot");
    scratch.json("checkpoint create courtyard second");
    assert_eq!(scratch.read(&object), stone);

    scratch.write(&object, "rot");
    rework(&scratch);
    let before = scratch.files();
    assert_eq!(scratch.problems("checkpoint restore courtyard first"), [format!("error corrupt {STONE}")]);
    assert_eq!(scratch.files(), before);

    scratch.write("courtyard/.scenekeep/checkpoints/x.json", "{");
    assert_eq!(
        scratch.problems("checkpoint list courtyard"),
        ["warning corrupt .scenekeep/checkpoints/x.json"]
    );
    let objects = scratch.names(OBJECTS);
    scratch.json("checkpoint prune courtyard first second");
    assert_eq!(scratch.names(OBJECTS), objects, "the unreadable index may need them");
}

#[test]
fn a_restore_keeps_what_its_checkpoint_never_looked_at_and_needs_the_projects_own_folder() {
    let scratch = Scratch::courtyard();
    scratch.replace(
        "courtyard/scenekeep.json",
        "\"providers\": [",
        r#""ignore": ["drafts"], "providers": [ "#,
    );
    scratch.write("courtyard/drafts/a.sound", document("sound", 1, ""));
    scratch.write("courtyard/old.map", "{}");
    let original = scratch.files();
    scratch.json("checkpoint create courtyard first");
    scratch.replace(
        "courtyard/scenekeep.json",
        r#""ignore": ["drafts"], "providers": [ "#,
        r#""providers": [{"suffix": ".map"},"#,
    );
    assert_eq!(
        scratch.problems("checkpoint restore courtyard/typo first"),
        ["error missing-file $SCRATCH/courtyard/typo"]
    );
    assert_eq!(
        scratch.problems("checkpoint restore courtyard/sounds first"),
        ["error unsupported $SCRATCH/courtyard/sounds"]
    );
    assert_eq!(scratch.json("checkpoint restore courtyard first")["removed"], json!([]));
    assert_eq!(without_backups(scratch.files()), original);
}

#[test]
fn the_checkpoint_that_a_restore_took_outlives_thinning_for_thirty_days() {
    const DAY: u64 = 24 * 3600;
    for is_released in [false, true] {
        let scratch = Scratch::courtyard();
        let all = Checkpoints::new(host_path(scratch.path("courtyard")).unwrap(), Options::default());
        let mut disk = Disk::new();
        disk.run(all.create(Some("old"), after(0))).unwrap();
        scratch.write("courtyard/work.sound", document("sound", 1, ""));
        // It repeats this one, which thinning removes.
        disk.run(all.create(None, after(1))).unwrap();
        let before = disk.run(all.restore("old", after(2))).unwrap().before;
        assert_eq!(before.reason.as_deref(), Some("before restoring `old`"));
        if is_released {
            let index = format!("courtyard/.scenekeep/checkpoints/{}.json", before.id);
            scratch.replace(&index, "\"reason\": \"before restoring `old`\",\n  \"protected\": true,", "");
        }
        disk.run(all.create(None, after(3))).unwrap();

        let mut pruned = |seconds| -> Vec<_> {
            disk.run(all.prune(&[], after(seconds).time)).unwrap().iter().map(|gone| gone.time).collect()
        };
        assert_eq!(pruned(3 * 3600), [after(1).time]);
        assert_eq!(pruned(30 * DAY + 2), []);
        assert_eq!(pruned(30 * DAY + 3), [before.time]);
    }
}

#[test]
fn a_restore_ends_with_a_check() {
    let scratch = Scratch::courtyard();
    scratch.json("checkpoint create courtyard first");
    assert_eq!(
        scratch.json("checkpoint restore courtyard first")["files"],
        scratch.json("check courtyard")["files"]
    );
    std::fs::remove_file(scratch.path("courtyard/sounds/bell.wav")).unwrap();
    let problems = scratch.problems("checkpoint restore courtyard first");
    assert!(problems[0].starts_with("error missing-file sounds/bell.sound"), "{problems:?}");
    assert_eq!(problems, scratch.problems("check courtyard"));
}
