//! `deps --unused`, by which people delete files.

use scenekeep_tests::scratch::{Scratch, document};
use serde_json::json;

fn running(kind: &str, number: u32, script: &str) -> String {
    document(
        kind,
        number,
        &format!(r#""entities": [{{"id": "a", "components": {{"script": {{"asset": "{script}"}}}}}}]"#),
    )
}

fn plan(members: &str) -> String {
    format!(r#"{{"format": "scenekeep.export", "version": 1, {members}}}"#)
}

fn project() -> Scratch {
    Scratch::with([
        (
            "scenekeep.json",
            r#"{"format": "scenekeep.project", "version": 1, "name": "P", "defaultLevel": "main.world", "providers": [{"suffix": ".map", "files": ["/script"]}]}"#,
        ),
        ("main.world", &document("world", 1, r#""resources": {"a": {"path": "a.prefab"}}"#)),
        ("a.prefab", &running("prefab", 2, "a.lua")),
        ("two.world", &running("world", 3, "two.lua")),
        ("cave.map", r#"{"script": "cave.lua"}"#),
        ("demo.json", &plan(r#""roots": ["demo.prefab"], "files": ["notes"]"#)),
        ("demo.prefab", &running("prefab", 4, "demo.lua")),
        ("tools/kit.json", &plan(r#""projectRoot": "../kit", "files": ["*.lua"]"#)),
        ("old.prefab", &running("prefab", 5, "old.lua")),
        ("odd.level", &running("world", 6, "odd.lua")),
        ("odd.lua", ""),
        ("a.lua", ""),
        ("two.lua", ""),
        ("cave.lua", ""),
        ("demo.lua", ""),
        ("notes/a.txt", ""),
        ("kit/a.lua", ""),
        ("old.lua", ""),
    ])
}

#[test]
fn every_level_and_every_plan_is_a_user_whatever_the_source() {
    let scratch = project();
    for source in [".", "two.world", "demo.json"] {
        assert_eq!(
            scratch.json(&format!("deps {source} --unused"))["unused"],
            json!(["old.lua", "old.prefab"]),
            "{source}"
        );
    }
}

#[test]
fn it_is_refused_while_a_user_is_damaged_newer_or_gone() {
    for path in [
        "scenekeep.json",
        "main.world",
        "a.prefab",
        "two.world",
        "cave.map",
        "odd.level",
        "demo.json",
        "demo.prefab",
        "tools/kit.json",
    ] {
        let scratch = project();
        scratch.replace(path, ":", "::");
        let answer = scratch.json("deps . --unused");
        assert_eq!((&answer["ok"], &answer["unused"]), (&json!(false), &json!(null)), "{path}");
        assert!(
            answer["problems"]
                .as_array()
                .unwrap()
                .iter()
                .any(|problem| problem["path"].as_str().unwrap().ends_with(path)),
            "{answer}"
        );
    }
    let changes: [fn(&Scratch); 5] = [
        |scratch| scratch.replace("two.world", r#""version": 1"#, r#""version": 9"#),
        |scratch| {
            scratch.replace("two.world", r#""entities""#, r#""extensions": {"acme": "old.lua"}, "entities""#)
        },
        |scratch| scratch.replace("scenekeep.json", r#""name""#, r#""export": "gone.json", "name""#),
        |scratch| scratch.replace("demo.json", "notes", "Notes"),
        |scratch| std::fs::rename(scratch.path("a.prefab"), scratch.path("b.prefab")).unwrap(),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let scratch = project();
        change(&scratch);
        assert_eq!(scratch.json("deps . --unused")["ok"], false, "{number}");
    }
}

#[test]
fn damage_that_hides_no_use_does_not_stop_it() {
    let scratch = project();
    scratch.write("old.prefab", "{");
    scratch.write("notes/empty.png", "");
    std::fs::remove_file(scratch.path("two.lua")).unwrap();
    assert_eq!(scratch.json("deps . --unused")["unused"], json!(["old.lua", "old.prefab"]));
}

#[cfg(unix)]
#[test]
fn what_a_used_link_leads_through_is_used() {
    let scratch = project();
    std::fs::remove_file(scratch.path("two.lua")).unwrap();
    for (link, target) in [("two.lua", "latest.lua"), ("latest.lua", "old.lua")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    assert_eq!(scratch.json("deps . --unused")["unused"], json!(["old.prefab"]));
}
