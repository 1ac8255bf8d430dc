use std::process::Command;

use scenekeep::workspace::{Change, Revision, Transaction};
use scenekeep_tests::scratch::{Scratch, files_of};

use crate::{STONE, name_in, open, rename};

fn shell(script: &str) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", script]);
    command
}

#[test]
fn the_program_sees_unsaved_edits_and_cannot_touch_the_project_through_its_copy() {
    let scratch = Scratch::courtyard();
    std::fs::remove_file(scratch.path("courtyard/textures/cut stone.png")).unwrap();
    let (before, mut workspace) = (files_of(&scratch.path("courtyard")), open(&scratch));
    workspace.edit(rename(STONE, "Unsaved")).unwrap();
    workspace
        .edit(Transaction::new("").with(Change::bytes("sounds/bell.wav".parse().unwrap(), "dong")))
        .unwrap();
    let script = r#"test -f "$SCENEKEEP_ROOT/$SCENEKEEP_WORLD" -a -f scenekeep.json -a -f export.json -a -f sounds/footstep.wav
        echo "$SCENEKEEP_REVISION $(grep -c Unsaved materials/stone.material) $(cat sounds/bell.wav)" >&2
        for file in */*; do echo spoilt >"$file"; done; chmod 0 levels"#;
    let playing = workspace.play(shell(script), scratch.path("logs")).unwrap();
    let copy = playing.folder().to_owned();
    assert_eq!((playing.revision(), playing.problems().len()), (Revision(3), 2));
    playing.wait().unwrap();
    assert_eq!(scratch.read("logs/engine.log"), "3 1 dong\n");
    assert!(!copy.exists() && files_of(&scratch.path("courtyard")) == before);
}

#[test]
fn playing_flushes_autosave_and_dropping_ends_the_program() {
    let scratch = Scratch::courtyard();
    let mut workspace = open(&scratch);
    workspace.autosave(|_| {}).unwrap();
    workspace.edit(rename(STONE, "Flushed")).unwrap();
    let mut playing = workspace.play(shell("exec sleep 600"), scratch.path("logs")).unwrap();
    let copy = playing.folder().to_owned();
    assert!(playing.ended().is_none() && name_in(&scratch, STONE) == "Flushed");
    drop(playing);
    assert!(!copy.exists());
}

#[test]
fn a_crash_is_reported_with_the_path_of_the_log() {
    let scratch = Scratch::courtyard();
    scratch.write("game.sh", "#!/bin/sh\necho Loading \"$1\"; pwd >&2; kill -KILL $$\n");
    std::fs::set_permissions(scratch.path("game.sh"), std::os::unix::fs::PermissionsExt::from_mode(0o755))
        .unwrap();
    let play =
        |program: &str| scratch.run(&format!("play courtyard/levels/main.world --logs logs -- {program}"));
    insta::assert_snapshot!(play("true") + &play("./no-such-game") + &play("./game.sh --fast"));
    let copy = scratch.read("logs/engine.log");
    assert!(copy.contains("scenekeep-play-") && !std::path::Path::new(copy.trim()).exists());
}
