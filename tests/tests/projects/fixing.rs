//! `check --fix`.

use std::fs;

use scenekeep_tests::scratch::{Scratch, document, id};
use serde_json::json;

const DESCRIPTOR: (&str, &str) =
    ("scenekeep.json", r#"{"format": "scenekeep.project", "version": 1, "name": "A"}"#);

/// A sound as another program lays it out.
fn foreign(clips: [&str; 4]) -> String {
    let [a, b, c, d] = clips.map(|it| json!(it));
    format!(
        "\u{feff}{{\r\n\t\"clips\" :\t[ {a} ,{b},\r\n\t\t{c}, {d} ],\r\n\t\"volume\": 1.50, \"name\": \"\\u0062ell.wav\",\r\n\t\"id\": \"{}\",\r\n\t\"version\": 1.0, \"format\": \"scenekeep.sound\"\r\n}}",
        id(1)
    )
}

fn world(number: u32, entries: &[(&str, Option<u32>)]) -> String {
    let entry = |(at, (path, expected)): (usize, &(&str, Option<u32>))| {
        format!(
            r#""r{at}": {{"path": "{path}"{}}}"#,
            expected.map_or(String::new(), |it| format!(r#", "id": "{}""#, id(it)))
        )
    };
    document(
        "world",
        number,
        &format!(
            r#""resources": {{{}}}"#,
            entries.iter().enumerate().map(entry).collect::<Vec<_>>().join(", ")
        ),
    )
}

fn mended(scratch: &Scratch, source: &str) -> Vec<String> {
    let answer = scratch.json(&format!("check {source} --fix"));
    let brief =
        |it: &serde_json::Value| ["code", "path", "pointer"].map(|key| it[key].as_str().unwrap()).join(" ");
    answer["mended"].as_array().unwrap_or_else(|| panic!("{answer}")).iter().map(brief).collect()
}

#[test]
fn a_file_with_tabs_crlf_and_its_own_order_differs_only_in_the_mended_or_moved_strings() {
    let scratch = Scratch::with([("wav/bell.wav", "media")]);
    let absolute = scenekeep::host_path(scratch.path("wav/bell.wav")).unwrap();
    scratch.write("a.sound", foreign(["WAV/Bell.wav", "wav\\bell.wav", absolute.as_str(), "./wav/bell.wav"]));
    insta::assert_snapshot!(
        [scratch.run("check a.sound --fix"), scratch.run("check a.sound --fix")].concat()
    );
    assert_eq!(
        scratch.read("a.sound"),
        foreign(["wav/bell.wav", "wav/bell.wav", "wav/bell.wav", "./wav/bell.wav"])
    );
    scratch.json("mv wav/bell.wav gong.wav --root .");
    assert_eq!(scratch.read("a.sound"), foreign(["gong.wav"; 4]));
}

#[test]
fn the_descriptor_the_plan_and_a_gltf_are_mended_in_one_save() {
    let scratch = Scratch::courtyard();
    let before = scratch.files();
    scratch.replace("courtyard/scenekeep.json", "scripts/game.lua", "Scripts/Game.lua");
    scratch.replace("courtyard/export.json", "levels/main.world", "levels\\\\Main.world");
    scratch.replace("courtyard/models/arcade.gltf", "cut%20stone", "Cut%20Stone");
    let broken = scratch.files();
    assert_eq!(scratch.problems("check courtyard").len(), 3);

    let plan = scratch.path("courtyard/export.json");
    let (writable, mut locked) =
        (fs::metadata(&plan).unwrap().permissions(), fs::metadata(&plan).unwrap().permissions());
    locked.set_readonly(true);
    fs::set_permissions(&plan, locked).unwrap();
    assert_eq!(scratch.problems("check courtyard --fix"), ["error io export.json"]);
    assert!(scratch.files() == broken);
    fs::set_permissions(&plan, writable).unwrap();

    assert_eq!(mended(&scratch, "courtyard").len(), 3);
    let after = scratch.files();
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes));
}

#[test]
fn a_copied_file_is_reported_at_both_paths_and_the_fix_gives_the_copy_a_new_id() {
    let stone = document("material", 2, "");
    let scratch = Scratch::with([("a.material", &stone), ("z.material", &stone)]);
    scratch.write("main.world", world(1, &[("a.material", None), ("z.material", Some(2))]));
    assert_eq!(
        scratch.problems("check main.world"),
        ["error duplicate-id a.material /id", "error duplicate-id z.material /id"]
    );
    assert_eq!(mended(&scratch, "main.world"), ["duplicate-id a.material /id"]);
    assert_eq!((scratch.read("z.material"), scratch.read("a.material").len()), (stone.clone(), stone.len()));
    assert!(scratch.problems("check .").is_empty());
}

#[test]
fn a_copy_is_known_by_its_name_and_whoever_expects_its_id_follows() {
    for copy in
        ["stone copy.material", "stone - Copy (2).material", "stone (1).material", "Copy of stone.material"]
    {
        let stone = document("material", 2, "");
        let scratch = Scratch::with([("stone.material", &stone), (copy, &stone)]);
        scratch.write("x.world", world(1, &[("stone.material", Some(2)), (copy, Some(2))]));
        assert_eq!(
            mended(&scratch, "."),
            [format!("duplicate-id {copy} /id"), "duplicate-id x.world /resources/r1/id".into()]
        );
        assert!(scratch.problems("check .").is_empty());
    }
}

#[test]
fn a_copied_prefab_gets_new_ids_for_what_is_embedded_in_it_too() {
    let scratch = Scratch::courtyard();
    let prefab = scratch.read("courtyard/prefabs/lantern.prefab");
    scratch.write("courtyard/prefabs/another.prefab", &prefab);
    let mends = mended(&scratch, "courtyard");
    assert_eq!(mends.len(), 1 + prefab.matches("\"embedded\"").count());
    assert!(mends.len() > 1 && mends.iter().all(|it| it.contains("another.prefab")));
    assert!(scratch.problems("check courtyard").is_empty());
}

#[test]
fn a_copied_folder_whose_files_name_each_other_is_known_by_its_name() {
    let files =
        [("a.world", world(1, &[("b.material", Some(2))])), ("b.material", document("material", 2, ""))];
    let within = |folder| files.clone().map(|(name, text)| (format!("{folder}/{name}"), text));
    let scratch = Scratch::with([within("kit"), within("kit copy")].concat());
    let mends = mended(&scratch, ".");
    assert!(mends.len() == 3 && mends.iter().all(|it| it.contains("kit copy/")), "{mends:?}");
    assert!(scratch.problems("check .").is_empty());
}

#[test]
fn a_file_that_another_tool_moved_is_found_by_its_id_and_its_own_names_follow() {
    let scratch = Scratch::with([DESCRIPTOR, ("maps/brick.png", "media")]);
    let material = |name: &str| document("material", 2, &format!(r#""textures": {{"baseColor": "{name}"}}"#));
    scratch.write("art/new/red.material", material("maps/brick.png"));
    scratch.write(
        "a.world",
        world(1, &[("brick.material", Some(2)), ("C:/Users/someone/brick.material", Some(2))]),
    );
    scratch.write("b.world", world(3, &[("brick.material", None)]));
    assert_eq!(mended(&scratch, "a.world").len(), 3);
    assert_eq!(scratch.read("a.world"), world(1, &[("art/new/red.material", Some(2)); 2]));
    assert_eq!(scratch.read("art/new/red.material"), material("../../maps/brick.png"));
    assert_eq!(scratch.read("b.world"), world(3, &[("brick.material", None)]));

    scratch.write("a.world", world(1, &[("brick.material", Some(2))]));
    assert_eq!(
        mended(&scratch, "."),
        ["missing-file a.world /resources/r0/path", "missing-file b.world /resources/r0/path"]
    );
    assert!(scratch.problems("check .").is_empty());
}

#[test]
fn nothing_is_guessed() {
    let twin = |number| document("material", number, "");
    let scratch = Scratch::with([
        // Either twin may be the one that was moved, although only one is used.
        ("moved.world", world(1, &[("gone.material", Some(10)), ("b.material", None)])),
        ("a.material", twin(10)),
        ("b.material", twin(10)),
        // Both are named alike.
        ("both.world", world(2, &[("c.material", Some(11)), ("d.material", Some(11))])),
        ("c.material", twin(11)),
        ("d.material", twin(11)),
        // The path and the id disagree; a name is only nearly right; a file of that name lies elsewhere.
        (
            "rest.world",
            world(3, &[("e.material", Some(13)), ("stnoe.material", None), ("far.material", None)]),
        ),
        ("e.material", twin(12)),
        ("stone.material", twin(13)),
        ("away/far.material", twin(14)),
    ]);
    let (before, answer) = (scratch.files(), scratch.json("check . --fix"));
    assert_eq!((&answer["ok"], &answer["mended"]), (&json!(false), &json!([])));
    assert_eq!(
        answer["problems"].as_array().unwrap().iter().filter(|it| it["severity"] == "note").count(),
        2
    );
    assert!(scratch.files() == before && !scratch.path(".scenekeep").exists());
}

#[test]
fn a_moved_files_name_that_now_finds_another_file_is_pointed_out() {
    let scratch = Scratch::with([DESCRIPTOR, ("old/brick.png", "old"), ("new/brick.png", "new")]);
    scratch.write("new/red.material", document("material", 2, r#""textures": {"baseColor": "brick.png"}"#));
    scratch.write("a.world", world(1, &[("old/red.material", Some(2))]));
    assert_eq!(
        scratch.problems("check . --fix"),
        ["warning not-carried new/red.material /textures/baseColor"]
    );
    assert_eq!(scratch.read("a.world"), world(1, &[("new/red.material", Some(2))]));
}

#[test]
fn a_name_is_not_sent_after_a_moved_file_that_may_not_be_its_own() {
    let scratch = Scratch::with([
        ("a.world", world(1, &[("x.material", Some(10))])),
        ("other_id.world", world(2, &[("x.material", Some(11))])),
        ("no_id.world", world(3, &[("x.material", None)])),
        ("new/x.material", document("material", 10, "")),
    ]);
    assert_eq!(mended(&scratch, "."), ["missing-file a.world /resources/r0/path"]);
}

#[test]
fn a_copy_does_not_stand_in_for_an_original_that_cannot_be_read() {
    let stone = document("material", 2, "");
    let scratch = Scratch::with([("new/x.material", &stone[..stone.len() - 2]), ("twin.material", &stone)]);
    scratch.write("a.world", world(1, &[("x.material", Some(2))]));
    assert_eq!(mended(&scratch, "."), [""; 0]);
    assert!(scratch.problems("check . --fix").contains(&"note missing-file a.world".into()));
}

#[test]
fn every_list_of_a_plan_is_mended_and_folders_too() {
    let plan = |folder: &str, sidecar: &str| {
        format!(
            r#"{{"format": "scenekeep.export", "version": 1, "files": ["{folder}"], "roots": ["a.md2"], "dependencies": {{"a.md2": ["{sidecar}"]}}}}"#
        )
    };
    let scratch = Scratch::with([("snd/a.wav", "media"), ("a.md2", "IDP2"), ("skin.png", "media")]);
    scratch.write("plan.json", plan("Snd", "Skin.png"));
    assert!(scratch.problems("check plan.json").contains(&"error case-mismatch plan.json /files/0".into()));
    assert_eq!(mended(&scratch, "plan.json").len(), 2);
    assert_eq!(scratch.read("plan.json"), plan("snd", "skin.png"));
}

#[test]
fn hundreds_of_copies_of_one_file_are_told_from_it() {
    let stone = document("material", 2, "");
    let names = (1..400).map(|at| format!("stone ({at}).material")).chain(["stone.material".into()]);
    let scratch = Scratch::with(names.map(|name| (name, &stone)));
    assert_eq!((mended(&scratch, ".").len(), scratch.read("stone.material")), (399, stone));
}

#[test]
fn a_project_inside_another_is_left_to_itself() {
    let scratch = Scratch::with([
        DESCRIPTOR,
        ("inner/scenekeep.json", DESCRIPTOR.1),
        ("a.vox", "VOX "),
        ("inner/a.vox", "VOX "),
    ]);
    scratch.write("inner/main.vge.json", r#"{"assets": [{"path": "a.vox"}]}"#);
    for folder in ["", "inner/"] {
        scratch.write(&format!("{folder}stone.material"), document("material", 2, ""));
    }
    let inner = |folder| scenekeep_tests::scratch::files_of(&scratch.path(folder));
    let before = inner("inner");
    assert_eq!(scratch.json("deps . --unused")["unused"], json!(["a.vox", "stone.material"]));
    assert_eq!(mended(&scratch, "."), [""; 0]);
    assert_eq!(scratch.problems("mv a.vox b.vox"), [""; 0]);
    assert_eq!(scratch.problems("mv inner samples/inner --root ."), [""; 0]);
    assert!(inner("samples/inner") == before);

    let copy = Scratch::empty();
    assert!(copy.command("new p --from").arg(scratch.path("")).output().unwrap().status.success());
    assert!(scenekeep_tests::scratch::files_of(&copy.path("p/samples/inner")) == before);
}
