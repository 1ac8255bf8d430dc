//! Restoring versions from before a move.

use scenekeep_tests::scratch::{Files, Scratch};
use serde_json::json;

use crate::{STONE, WORLD, save_names};

/// Media, documents and folders, a chain, a path that is taken over, and changes of case.
const MOVES: [&[&str]; 7] = [
    &["sounds/bell.wav sounds/gong.wav"],
    &["materials/stone.material art/rock/stone.material"],
    &["levels/main.world main.world"],
    &["materials art/materials", "sounds art/audio", "scripts code"],
    &["sounds/bell.wav a.wav", "a.wav b/b.wav", "b c", "sounds/bell.sound c/d/bell.sound"],
    &["sounds/bell.sound x.sound", "sounds/footstep.sound sounds/bell.sound"],
    &["sounds Sounds", "Sounds/bell.wav Sounds/Bell.wav", "export.json plans/export.json"],
];

fn move_all(scratch: &Scratch, moves: &[&str]) {
    for (from, to) in moves.iter().filter_map(|pair| pair.split_once(' ')) {
        let moved = scratch.json(&format!("mv courtyard/{from} courtyard/{to}"));
        assert_eq!(moved["ok"], true, "{moved}");
    }
}

fn work(scratch: &Scratch) -> Files {
    let mut files = scratch.files();
    files.retain(|path, _| !path.ends_with(".bak") && !path.ends_with(".corrupt"));
    files
}

/// The paths at which the project differs from `expected`.
fn differences(scratch: &Scratch, expected: &Files) -> Vec<String> {
    let found = work(scratch);
    found
        .keys()
        .chain(expected.keys())
        .filter(|path| found.get(*path) != expected.get(*path))
        .cloned()
        .collect()
}

/// The courtyard as `moves` leave it, with no other change.
fn only_moved(moves: &[&str]) -> Files {
    let scratch = Scratch::courtyard();
    move_all(&scratch, moves);
    work(&scratch)
}

#[test]
fn a_restored_checkpoint_is_what_the_moves_would_have_made_of_it() {
    for moves in MOVES {
        let scratch = Scratch::courtyard();
        scratch.json("checkpoint create courtyard first");
        scratch.replace(&format!("courtyard/{STONE}"), "0.85", "0.1");
        move_all(&scratch, moves);
        let edited = work(&scratch);

        let restored = scratch.json("checkpoint restore courtyard first");
        assert_eq!(restored["problems"], json!([]), "{moves:?}");
        assert_eq!(differences(&scratch, &only_moved(moves)), [""; 0], "{moves:?}");
        scratch.json(&format!("checkpoint restore courtyard {}", restored["before"]["id"].as_str().unwrap()));
        assert_eq!(differences(&scratch, &edited), [""; 0], "{moves:?}");
    }
}

#[test]
fn a_repaired_document_is_what_the_moves_would_have_made_of_it() {
    for (moves, source) in MOVES.into_iter().flat_map(|moves| [(moves, "checkpoint"), (moves, "backup")]) {
        let scratch = Scratch::courtyard();
        let is_document =
            |path: &&String| [".world", ".material", ".sound"].iter().any(|suffix| path.ends_with(suffix));
        if source == "checkpoint" {
            scratch.json("checkpoint create courtyard first");
        } else {
            for path in work(&scratch).keys().filter(is_document) {
                scratch.write(&format!("{path}.bak"), scratch.read(path));
            }
        }
        move_all(&scratch, moves);
        _ = std::fs::remove_dir_all(scratch.path("courtyard/.scenekeep/saved"));
        let expected = work(&scratch);
        expected.keys().filter(is_document).for_each(|path| scratch.write(path, "{"));

        assert_eq!(scratch.problems("repair courtyard"), [""; 0], "{source}, {moves:?}");
        assert_eq!(differences(&scratch, &expected), [""; 0], "{source}, {moves:?}");
    }
}

#[test]
fn the_last_saved_version_follows_a_move_that_did_not_rewrite_it() {
    let scratch = Scratch::courtyard();
    save_names(
        &scratch,
        &format!("courtyard/{WORLD}"),
        &[STONE],
        "Saved",
        scenekeep::Moment { time: scenekeep::Time(1), ..crate::after(0) },
    );
    move_all(&scratch, &["materials/stone.material materials/rock.material"]);
    let expected = work(&scratch);
    scratch.write("courtyard/materials/rock.material", "");
    assert_eq!(scratch.problems("repair courtyard"), [""; 0]);
    assert_eq!(differences(&scratch, &expected), [""; 0]);
}

#[test]
fn a_move_that_another_tool_has_undone_is_not_followed() {
    let scratch = Scratch::courtyard();
    let original = work(&scratch);
    scratch.json("checkpoint create courtyard first");
    move_all(&scratch, MOVES[0]);
    std::fs::rename(scratch.path("courtyard/sounds/gong.wav"), scratch.path("courtyard/sounds/bell.wav"))
        .unwrap();
    assert_eq!(scratch.problems("checkpoint restore courtyard first"), [""; 0]);
    assert_eq!(differences(&scratch, &original), [""; 0]);
}
