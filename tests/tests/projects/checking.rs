//! What `check` shows: excerpts and suggestions.

use scenekeep_tests::scratch::{Scratch, document};
use serde_json::json;

fn sound(clips: &[impl AsRef<str>]) -> String {
    document(
        "sound",
        1,
        &format!(r#""clips": {}"#, json!(clips.iter().map(AsRef::as_ref).collect::<Vec<_>>())),
    )
}

fn hints(scratch: &Scratch, source: &str) -> Vec<String> {
    let answer = scratch.json(&format!("check {source}"));
    answer["problems"].as_array().unwrap().iter().map(|it| it["hint"].as_str().unwrap().into()).collect()
}

#[test]
fn a_folder_is_checked_with_excerpts_and_suggestions() {
    let scratch = Scratch::courtyard();
    scratch.replace("courtyard/sounds/bell.sound", "bell.wav", "blel.wav");
    scratch.replace("courtyard/scenekeep.json", "scripts/game.lua", "script/game.lua");
    scratch.replace("courtyard/export.json", "footstep.sound", "footsteps.sound");
    scratch.replace("courtyard/export.json", "\"files\"", "\"flies\"");
    scratch.replace("courtyard/levels/main.world", "\"resource\": \"bench\"", "\"resource\": \"bnech\"");
    scratch.replace("courtyard/models/arcade.gltf", "stone.png", "stone.jpg");
    scratch.replace("courtyard/materials/grass.material", "\"version\": 1,", "\"version\": 1, // Why?");
    insta::assert_snapshot!(scratch.run("check courtyard"));
}

#[test]
fn an_excerpt_is_short_and_safe_whatever_the_file_holds() {
    let padding = format!("\"{}\"", "ü".repeat(1_000_000));
    let one_line = sound(&["gone.wav"])
        .replace("\"clips", &format!("\"name\": {padding}, \"clips"))
        .replace("]\n", &format!("], \"bus\": {padding}"));
    let wide =
        sound(&["日本語.wav", "é\"\\.wav"]).replace('\n', "\r\n").replace("  ", "\t").replace("01\"", "02\"");
    let scratch = Scratch::with([
        ("a.sound", one_line.replace('\n', "").into_bytes()),
        ("b.sound", [0xFEFF].into_iter().chain(wide.encode_utf16()).flat_map(u16::to_le_bytes).collect()),
        ("c.sound", b"{\r\"name\": \"\x1b[2J\x07\xe2\x80\xae\"}".to_vec()),
        ("d.sound", b"{\"name\": \"\xff\"}".to_vec()),
        ("e.sound", b"{\"name\":".to_vec()),
        ("f.sound", Vec::new()),
    ]);
    let printed = scratch.run("check .");
    assert!(printed.len() < 3000 && !printed.contains(['\x1b', '\x07', '\u{202e}', '\r']));
    insta::assert_snapshot!(printed);
}

#[test]
fn thousands_of_slips_among_thousands_of_files_each_get_their_own_file() {
    let mut random = fastrand::Rng::with_seed(6);
    let names: Vec<String> = (0..3000).map(|_| (0..14).map(|_| random.lowercase()).collect()).collect();
    let slips: Vec<_> = names.iter().map(|it| format!("wav/{}_{}.wav", &it[..5], &it[6..])).collect();
    let scratch = Scratch::with(names.iter().map(|name| (format!("wav/{name}.wav"), "media")));
    scratch.write("a.sound", sound(&slips));
    let expected: Vec<_> = names.iter().map(|name| format!("Did you mean `wav/{name}.wav`?")).collect();
    assert!(hints(&scratch, "a.sound") == expected);
}

#[test]
fn folders_and_globs_ship_a_dot_file_only_when_they_spell_the_dot() {
    let scratch = Scratch::with(
        ["p/a/x.txt", "p/a/.DS_Store", "p/b/y.txt", "p/b/._y.txt", "p/c/.env", "p/d/.keep"]
            .map(|it| (it, "")),
    );
    let plan =
        json!({"format": "scenekeep.export", "version": 1, "files": ["a", "b/*.txt", "c/.*", "d/.keep"]});
    scratch.write("p/export.json", plan.to_string());
    let files = scratch.json("collect p/export.json")["manifest"]["files"].clone();
    let paths: Vec<_> = files.as_array().unwrap().iter().map(|it| &it["path"]).collect();
    assert_eq!(paths, ["a/x.txt", "b/y.txt", "c/.env", "d/.keep"]);
}
