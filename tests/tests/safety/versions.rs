//! Which version of a damaged document `repair` restores.

use scenekeep::{Disk, Options, Workspace, host_path};
use scenekeep_core::history::Checkpoints;
use scenekeep_tests::scratch::{Scratch, document, files_of};

use crate::{STONE, WORLD, after, name_in, save_names};

fn save(scratch: &Scratch, name: &str, seconds: u64) {
    save_names(scratch, &format!("courtyard/{WORLD}"), &[STONE], name, after(seconds));
}

fn checkpoint(scratch: &Scratch, seconds: u64) {
    let all = Checkpoints::new(host_path(scratch.path("courtyard")).unwrap(), Options::default());
    Disk::new().run(all.create(Some("good"), after(seconds))).unwrap();
}

/// Overwrites the material in place, repairs it, and returns its name and the message.
fn repaired(scratch: &Scratch) -> (String, String) {
    scratch.write(&format!("courtyard/{STONE}"), "{\"form");
    let repaired = Disk::new().repair(scratch.path("courtyard"), Options::default()).unwrap();
    assert!(repaired.check.files > 0 && repaired.check.is_ok(), "{repaired:?}");
    (name_in(scratch, STONE), repaired.restored[0].message.clone())
}

#[test]
fn a_document_that_is_damaged_right_after_a_save_comes_back_as_saved() {
    let scratch = Scratch::courtyard();
    checkpoint(&scratch, 0);
    for seconds in 0..3 {
        save(&scratch, &format!("save {seconds}"), seconds);
    }
    let (name, message) = repaired(&scratch);
    assert!(name == "save 2" && message.contains("from its last save"), "{name}: {message}");

    let scratch = Scratch::courtyard();
    save(&scratch, "save 2", 0);
    scratch.write(&format!("courtyard/{STONE}"), "");
    let world = scratch.path(&format!("courtyard/{WORLD}"));
    let (_, mended) = Workspace::open_mending(world, None, Options::default()).unwrap();
    assert_eq!(name_in(&scratch, STONE), "save 2");
    assert!(mended.repaired.check.files > 0);
}

#[test]
fn a_checkpoint_wins_over_an_earlier_save_and_its_backup() {
    let scratch = Scratch::courtyard();
    save(&scratch, "saved", 0);
    scratch.replace(&format!("courtyard/{STONE}"), "saved", "pulled");
    checkpoint(&scratch, 1);
    // A checkpoint of the damage is passed over.
    scratch.write(&format!("courtyard/{STONE}"), "{\"format");
    checkpoint(&scratch, 2);
    let (name, message) = repaired(&scratch);
    assert!(name == "pulled" && message.contains("checkpoint `good`"), "{name}: {message}");
}

#[test]
fn a_copy_that_fails_its_hash_gives_way_to_the_backup() {
    let scratch = Scratch::courtyard();
    save(&scratch, "first", 0);
    save(&scratch, "second", 600);
    let [copy] = &scratch.names("courtyard/.scenekeep/saved")[..] else {
        panic!("one copy for one document")
    };
    scratch.replace(&format!("courtyard/.scenekeep/saved/{copy}"), "second", "sec0nd");
    assert_eq!(repaired(&scratch).0, "first");
}

#[test]
fn saves_of_any_sets_keep_every_last_version_in_bounded_space() {
    let paths: Vec<_> = (0..60).map(|number| format!("{number}.material")).collect();
    // The larger ones are copied without being read whole.
    let notes = |number: u32| format!(r#""name": "", "notes": "{}""#, "x".repeat(number as usize * 500));
    let scratch = Scratch::with(
        paths.iter().zip(0..).map(|(path, at)| (path, document("material", at + 1, &notes(at)))),
    );
    let resources: Vec<_> = paths.iter().map(|path| format!(r#""{path}": {{"path": "{path}"}}"#)).collect();
    scratch
        .write("main.world", document("world", 0, &format!(r#""resources": {{{}}}"#, resources.join(","))));
    let size =
        |folder: &str| files_of(&scratch.path(folder)).values().map(|bytes| bytes.len()).sum::<usize>();
    let (whole, mut random) = (size(""), fastrand::Rng::with_seed(1));

    for round in 0..30 {
        let count = if round == 0 { paths.len() } else { random.usize(1..25) };
        let chosen = random.choose_multiple(paths.iter().map(String::as_str), count);
        save_names(&scratch, "main.world", &chosen, &round.to_string(), after(round));
        assert!(scratch.names(".scenekeep/saved/batches").len() <= 4);
        assert!(size(".scenekeep/saved") < 4 * whole);
    }
    let saved: Vec<_> = paths.iter().map(|path| scratch.read(path)).collect();
    paths.iter().for_each(|path| scratch.write(path, "{"));
    Disk::new().repair(scratch.path(""), Options::default()).unwrap();
    assert!(paths.iter().zip(saved).all(|(path, saved)| scratch.read(path) == saved));
}
