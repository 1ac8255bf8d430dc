use scenekeep::Disk;
use scenekeep::workspace::{Change, SaveScope, Transaction};
use scenekeep_tests::scratch::{Scratch, document, files_of};

use crate::{STONE, after, name_in, open, rename};

const BACKUP: &str = "courtyard/materials/stone.material.bak";

/// Saves from a fresh workspace, as a new run of an editor would.
fn save(scratch: &Scratch, transaction: Transaction, seconds: u64) {
    let mut workspace = open(scratch);
    workspace.edit(transaction).unwrap();
    Disk::new().run(workspace.saving(SaveScope::All).start(after(seconds))).unwrap();
    assert!(scratch.names("courtyard/.scenekeep/journal").is_empty());
}

#[test]
fn a_backup_is_refreshed_at_most_every_five_minutes() {
    let scratch = Scratch::courtyard();
    let first = name_in(&scratch, STONE);
    for (seconds, backed_up) in
        [(0, &*first), (1, &first), (299, &first), (300, "299"), (599, "299"), (900, "599")]
    {
        save(&scratch, rename(STONE, &seconds.to_string()), seconds);
        assert_eq!(name_in(&scratch, "materials/stone.material.bak"), backed_up, "at {seconds} s");
    }
    // A clock that is set back must not stop backups until it catches up.
    save(&scratch, rename(STONE, "early"), 5);
    assert_eq!(name_in(&scratch, "materials/stone.material.bak"), "900");
}

#[test]
fn a_backup_is_never_made_from_an_unreadable_file() {
    for (damage, had_backup) in
        [("{\"format\": ", true), ("{\"format\": ", false), ("", false), ("\0\0\0\0", true), ("junk", false)]
    {
        let scratch = Scratch::courtyard();
        let good = scratch.read(&format!("courtyard/{STONE}"));
        if had_backup {
            scratch.write(BACKUP, &good);
        }
        scratch.write(&format!("courtyard/{STONE}"), damage);
        save(
            &scratch,
            Transaction::new("Fix").with(Change::bytes(STONE.parse().unwrap(), good.replace("0.85", "0.5"))),
            0,
        );
        assert_eq!(
            std::fs::read_to_string(scratch.path(BACKUP)).ok(),
            had_backup.then_some(good),
            "{damage:?}"
        );
    }
}

#[test]
fn a_backup_never_replaces_some_other_document_and_never_blocks_a_save() {
    let other = document("material", 7, "");
    for theirs in [&*other, &other[..other.len() - 3], "My notes on stone"] {
        let scratch = Scratch::courtyard();
        scratch.write(BACKUP, theirs);
        save(&scratch, rename(STONE, "New"), 0);
        assert_eq!((&*scratch.read(BACKUP), &*name_in(&scratch, STONE)), (theirs, "New"));
    }
    let scratch = Scratch::courtyard();
    scratch.write(&format!("{BACKUP}/inside"), "a folder is in the way");
    save(&scratch, rename(STONE, "New"), 0);
    assert_eq!((name_in(&scratch, STONE), scratch.names(BACKUP)), ("New".into(), vec!["inside".into()]));
}

#[test]
fn a_damaged_backup_of_the_same_document_is_replaced() {
    let good = Scratch::courtyard().read(&format!("courtyard/{STONE}"));
    for damaged in ["", "\0\0\0", &good[..20], &good[..good.len() - 5]] {
        let scratch = Scratch::courtyard();
        scratch.write(BACKUP, damaged);
        save(&scratch, rename(STONE, "New"), 0);
        assert_eq!(scratch.read(BACKUP), good, "{damaged:?}");
    }
}

#[test]
fn edited_media_is_backed_up_and_a_deleted_file_stays_recoverable() {
    let scratch = Scratch::courtyard();
    let before = scratch.files();
    let changes = Transaction::new("Sculpt")
        .with(Change::bytes("sounds/bell.wav".parse().unwrap(), "RIFF"))
        .with(Change::delete("textures/chequer.png".parse().unwrap()));
    save(&scratch, changes, 0);
    assert_eq!(scratch.files()["courtyard/sounds/bell.wav.bak"], before["courtyard/sounds/bell.wav"]);
    let (path, bytes) = files_of(&scratch.path("courtyard/.scenekeep/deleted")).pop_first().unwrap();
    assert!(path.starts_with("20270115-080000-") && path.ends_with("/textures/chequer.png"), "{path}");
    assert_eq!(bytes, before["courtyard/textures/chequer.png"]);
}
