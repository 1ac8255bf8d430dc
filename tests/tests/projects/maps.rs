//! Tiled's files with no configuration, providers made of regular expressions, and finding the root.

use scenekeep_tests::scratch::{Scratch, files_of, repository};

fn coast() -> Scratch {
    let scratch = Scratch::with(files_of(&repository("testdata/editors/tiled-xml")));
    scratch.write(".git/HEAD", "ref: refs/heads/main\n");
    scratch
}

fn exported(scratch: &Scratch, source: &str) -> Vec<String> {
    assert_eq!(scratch.problems(&format!("export {source} out")), [""; 0]);
    assert_eq!(scratch.problems("verify out"), [""; 0]);
    let files =
        files_of(&scratch.path("out")).into_keys().filter(|name| name != "scenekeep-manifest.json").collect();
    std::fs::remove_dir_all(scratch.path("out")).unwrap();
    files
}

#[test]
fn a_world_ships_its_maps_and_all_that_they_name() {
    let scratch = coast();
    let mut expected: Vec<_> = files_of(&repository("testdata/editors/tiled-xml")).into_keys().collect();
    expected.retain(|name| name != "art/unused.png" && name != "coast.tiled-project");
    assert_eq!(scratch.problems("check ."), [""; 0]);
    assert_eq!(exported(&scratch, "."), expected);
    assert_eq!(scratch.json("deps . --unused")["unused"], serde_json::json!(["art/unused.png"]));
}

#[test]
fn a_missing_file_is_found_in_xml_and_in_a_json_map() {
    let scratch = coast();
    std::fs::remove_file(scratch.path("tilesets/water.tsx")).unwrap();
    assert_eq!(
        scratch.problems("check ."),
        [
            "error missing-file maps/quay.tmx",
            "error missing-file maps/reef.json /tilesets/0/source",
            "error missing-file sea-1-0.tmx"
        ]
    );
    assert!(scratch.run("check .").contains("maps/quay.tmx:7:32"));
}

#[test]
fn a_move_escapes_the_new_name_and_changes_nothing_else() {
    let (scratch, before) = (coast(), coast());
    assert_eq!(scratch.problems("mv art sea&sky"), [""; 0]);
    for file in ["maps/quay.tmx", "tilesets/water.tsx"] {
        assert_eq!(scratch.read(file), before.read(file).replace("art/", "sea&amp;sky/"));
    }
    assert_eq!(scratch.problems("mv text words"), [""; 0]);
    assert!(scratch.read("maps/quay.tmx").contains(r#"name="sign" value="words/sign.txt""#));
    assert!(scratch.read("maps/reef.json").contains(r#""log":"../words/log.txt""#));
    assert_eq!(scratch.problems("check ."), [""; 0]);
}

#[test]
fn a_projects_folders_follow_a_move() {
    let scratch = coast();
    assert_eq!(scratch.problems("mv templates maps/templates"), [""; 0]);
    assert!(scratch.read("coast.tiled-project").contains(r#"[".", "maps/templates"]"#));
    assert_eq!(scratch.problems("mv coast.tiled-project maps/templates"), [""; 0]);
    assert!(scratch.read("maps/templates/coast.tiled-project").contains(r#"["../..", "."]"#));
}

#[test]
fn a_map_does_not_leave_its_worlds_pattern_in_silence() {
    assert_eq!(coast().problems("mv sea-1-0.tmx sea-2-0.tmx"), [""; 0]);
    let problems = coast().problems("mv sea-1-0.tmx maps");
    assert!(
        matches!(&problems[..], [problem] if problem.starts_with("warning not-carried coast.world")),
        "{problems:?}"
    );
}

#[test]
fn names_that_are_built_into_tiled_stay_whoever_declares_the_provider() {
    let map = r#"{"tilesets": [{"source": "ext:shared.tsx"}, {"source": ":/automap-tiles.tsx"}]}"#;
    for descriptor in ["tiled/scenekeep.json", "tiled-declared.json"] {
        let scratch = Scratch::with(files_of(&repository("testdata/editors/tiled")));
        scratch
            .write("scenekeep.json", std::fs::read(repository("testdata/editors").join(descriptor)).unwrap());
        scratch.write("maps/rule.tmj", map);
        assert_eq!(
            [scratch.problems("check ."), scratch.problems("mv maps/rule.tmj rule.tmj")].concat(),
            [""; 0]
        );
        assert_eq!(scratch.read("rule.tmj"), map);
    }
}

#[test]
fn typescript_is_not_taken_for_a_tileset() {
    let scratch = coast();
    scratch.write("menu.tsx", "export const Menu = () => <img src={\"art/boat.png\"} />;\n");
    assert_eq!(
        [scratch.problems("check ."), scratch.problems("mv art/boat.png art/ship.png")].concat(),
        [""; 0]
    );
    assert!(scratch.read("menu.tsx").contains("\"art/ship.png\""));
}

#[test]
fn ldtks_backups_are_passed_over() {
    let scratch = Scratch::with(files_of(&repository("testdata/editors/ldtk")));
    let backup = "caves/backups/5d3c2f10-c640-11ed-8430-2fb0d7a3c6a1_2026-01-31_23-59-59/caves.ldtk";
    scratch.write(backup, scratch.read("caves.ldtk"));
    assert_eq!(scratch.problems("check ."), [""; 0]);
}

fn with_regex(provider: &str) -> Scratch {
    let descriptor = format!(
        r#"{{"format": "scenekeep.project", "version": 1, "name": "Talk", "defaultLevel": "talk/a.dialogue", "providers": [{provider}]}}"#
    );
    Scratch::with([
        ("scenekeep.json", &*descriptor),
        ("talk/a.dialogue", "Hello.\r\nvoice voices/a b\r\n"),
        ("voices/a b", "…"),
    ])
}

#[test]
fn a_regular_expression_makes_any_text_a_known_format() {
    let scratch = with_regex(r#"{"suffix": ".dialogue", "regex": ["^voice (.+)$"], "relativeTo": "root"}"#);
    assert_eq!(scratch.problems("mv voices sounds"), [""; 0]);
    assert_eq!(scratch.read("talk/a.dialogue"), "Hello.\r\nvoice sounds/a b\r\n");
    assert_eq!(exported(&scratch, "."), ["scenekeep.json", "sounds/a b", "talk/a.dialogue"]);
    std::fs::remove_file(scratch.path("sounds/a b")).unwrap();
    assert_eq!(scratch.problems("check ."), ["error missing-file talk/a.dialogue"]);
}

#[test]
fn a_wrong_regular_expression_is_refused_at_its_place() {
    for provider in
        [r#"{"suffix": ".dialogue", "regex": ["(a"]}"#, r#"{"component": "talk", "regex": ["(a)"]}"#]
    {
        assert_eq!(
            with_regex(provider).problems("check ."),
            ["error malformed scenekeep.json /providers/0/regex/0"]
        );
    }
}

#[test]
fn users_are_not_guessed_in_unity_or_unreal() {
    for marker in ["game/ProjectSettings/ProjectVersion.txt", "game/Game.uproject"] {
        let scratch = Scratch::with([(marker, "{}"), ("game/Assets/art/a.txt", "a"), (".git/HEAD", "")]);
        for command in [
            "mv game/Assets/art/a.txt game/Assets/b.txt",
            "deps game/Assets/art/a.txt --users",
            "deps game --unused",
            "deps . --unused",
        ] {
            let outcome = scratch.json(command);
            let message = outcome["problems"].to_string();
            assert!(
                outcome["ok"] == false && (message.contains("Unity") || message.contains("Unreal")),
                "{command}: {outcome}"
            );
        }
    }
}
