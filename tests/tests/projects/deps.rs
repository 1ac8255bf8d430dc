//! `deps`.

use scenekeep_tests::scratch::{Scratch, corpus, document};
use serde_json::json;

#[test]
fn the_command_words_each_answer() {
    let scratch = Scratch::courtyard();
    scratch.write("courtyard/old/gong.sound", document("sound", 1, r#""clips": ["gong.wav", "gone.wav"]"#));
    ["courtyard/old/gong.wav", "courtyard/old/.DS_Store"]
        .into_iter()
        .for_each(|path| scratch.write(path, "media"));
    let lines = [
        "deps courtyard",
        "deps courtyard/old/gong.sound",
        "deps courtyard/models/lantern.glb --users",
        "deps courtyard/old/gong.sound --users",
        "deps courtyard/old/gone.wav --users",
        "deps courtyard --why courtyard/models/arcade.bin",
        "deps courtyard --why scripts/game.lua",
        "deps courtyard --why old/gong.wav",
        "deps courtyard --unused",
        "deps courtyard --unused --dot",
    ];
    insta::assert_snapshot!(lines.map(|line| scratch.run(line)).join("\n"));
    assert_eq!(
        scratch.json("deps courtyard/models/arcade.bin --users")["users"],
        json!(["models/arcade.gltf"])
    );
    assert_eq!(
        scratch.json("deps courtyard --why sounds/footstep.wav")["chain"],
        json!(["sounds/footstep.sound", "sounds/footstep.wav"])
    );
    assert_eq!(
        scratch.json("deps courtyard --unused")["unused"],
        json!(["old/gong.sound", "old/gong.wav", "textures/chequer.png"])
    );
    assert_eq!(
        scratch.json("deps courtyard/old/gong.sound")["files"]["old/gong.sound"],
        json!({"uses": ["old/gong.wav"], "missing": ["gone.wav"]})
    );
    assert!(scratch.run("deps courtyard --users --unused").ends_with("[exit 2]\n"));
}

#[test]
fn a_loop_is_drawn_once() {
    let naming = |number, other: &str| {
        document("world", number, &format!(r#""resources": {{"a": {{"path": "{other}"}}}}"#))
    };
    let scratch = Scratch::with([("a.world", naming(1, "b.world")), ("b.world", naming(2, "a.world"))]);
    for line in ["deps a.world", "deps a.world --users"] {
        assert!(
            scratch.run(line).ends_with("\na.world\n└─ b.world\n   └─ a.world (see above)\n[exit 0]\n"),
            "{line}"
        );
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_towns_tree_is_its_export_and_what_is_unused_can_be_deleted() {
    let scratch = Scratch::town();
    let expected = std::fs::read_to_string(corpus("town-export.txt")).unwrap();
    assert!(scratch.json("deps town")["files"].as_object().unwrap().keys().eq(expected.lines()));
    let (before, unused) =
        (scratch.json("collect town"), scratch.json("deps town --unused")["unused"].clone());
    assert!(unused.as_array().unwrap().len() > 70);
    for path in unused.as_array().unwrap() {
        std::fs::remove_file(scratch.path("town").join(path.as_str().unwrap())).unwrap();
    }
    assert_eq!(scratch.json("collect town"), before);
    assert!(scratch.problems("check town").is_empty());
}
