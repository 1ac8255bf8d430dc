//! LDtk's and Tiled's JSON, read by the built-in providers and by declared ones.

use scenekeep_tests::scratch::{Scratch, document, files_of, repository};
use serde_json::{Value, json};

use super::models::exported;

fn project(editor: &str) -> Scratch {
    let folder = repository("testdata/editors");
    let scratch = Scratch::with(files_of(&folder.join(editor.trim_end_matches("-declared"))));
    if editor.ends_with("-declared") {
        scratch.write("scenekeep.json", std::fs::read(folder.join(format!("{editor}.json"))).unwrap());
    }
    scratch
}

fn used(scratch: &Scratch) -> Vec<String> {
    scratch
        .files()
        .into_keys()
        .filter(|name| !name.ends_with("unused.txt") && !name.ends_with(".bak"))
        .collect()
}

#[test]
fn all_that_a_project_names_ships_and_is_missed_when_it_is_gone() {
    for editor in ["ldtk", "tiled", "ldtk-declared", "tiled-declared"] {
        let scratch = project(editor);
        assert_eq!(scratch.problems("check ."), [""; 0]);
        assert_eq!(exported(&scratch, "."), used(&scratch));
        for file in used(&scratch).into_iter().filter(|name| name != "scenekeep.json") {
            let scratch = project(editor);
            std::fs::remove_file(scratch.path(&file)).unwrap();
            assert!(scratch.run("check .").contains(&format!("`{file}` does not exist")), "{file}");
        }
    }
}

#[test]
fn a_move_changes_every_name_and_nothing_else() {
    for (editor, folder) in [
        ("ldtk", "art"),
        ("ldtk", "text"),
        ("ldtk-declared", "art"),
        ("tiled-declared", "art"),
        ("tiled", "art"),
        ("tiled", "text"),
        ("tiled", "tilesets"),
        ("tiled", "templates"),
    ] {
        let (scratch, before) = (project(editor), project(editor));
        assert_eq!(scratch.problems(&format!("mv {folder} moved")), [""; 0]);
        assert_eq!(exported(&scratch, "."), used(&scratch));
        for file in
            used(&before).into_iter().filter(|name| !name.ends_with(".png") && name != "scenekeep.json")
        {
            let moved = |text: &str| text.replace(&format!("{folder}/"), "moved/");
            // Tiled escapes each slash, and a new name does not.
            let expected = moved(&before.read(&file).replace("\\/", "/"));
            assert_eq!(scratch.read(&moved(&file)).replace("\\/", "/"), expected);
        }
    }
}

#[test]
fn a_separate_levels_names_start_from_its_project_however_it_is_reached() {
    let scratch = project("ldtk");
    scratch.replace("scenekeep.json", r#", "defaultLevel": "caves.ldtk""#, "");
    assert_eq!(scratch.problems("check ."), [""; 0]);
    assert_eq!(scratch.problems("mv caves.ldtk world/caves.ldtk"), [""; 0]);
    assert!(scratch.read("caves/Entrance.ldtkl").contains(r#""__tilesetRelPath": "../art/rock.png""#));
    let mut expected = used(&scratch);
    expected.retain(|name| name != "scenekeep.json");
    scratch.write("plan.json", r#"{"format": "scenekeep.export", "version": 1, "roots": ["**/*.ldtk*"]}"#);
    assert_eq!(exported(&scratch, "plan.json"), expected);
}

#[test]
fn levels_inside_an_ldtk_projects_worlds_name_the_same_files() {
    let scratch = project("ldtk");
    let read = |path| serde_json::from_str::<Value>(&scratch.read(path)).unwrap();
    let mut whole = read("caves.ldtk");
    (whole["levels"], whole["worlds"]) = (json!([]), json!([{"levels": [read("caves/Entrance.ldtkl")]}]));
    scratch.write("caves.ldtk", whole.to_string());
    std::fs::remove_file(scratch.path("caves/Entrance.ldtkl")).unwrap();
    assert_eq!(scratch.problems("mv art pictures"), [""; 0]);
    assert_eq!(exported(&scratch, "."), used(&scratch));
}

#[test]
fn ldtk_entities_that_two_branches_add_merge() {
    let scratch = project("ldtk");
    let with = |iid: &str| {
        scratch
            .read("caves/Entrance.ldtkl")
            .replace(r#""entityInstances": []"#, &format!(r#""entityInstances": [{{"iid": "{iid}"}}]"#))
    };
    scratch.write("ours", with("a"));
    scratch.write("theirs", with("b"));
    assert_eq!(
        scratch.problems("merge caves/Entrance.ldtkl ours theirs --path caves/Entrance.ldtkl"),
        [""; 0]
    );
    let merged: Value = serde_json::from_str(&scratch.read("ours")).unwrap();
    assert_eq!(merged["layerInstances"][1]["entityInstances"], json!([{"iid": "a"}, {"iid": "b"}]));
}

#[test]
fn tileds_worlds_and_ours_share_a_suffix() {
    let scratch = project("tiled");
    scratch.write(
        "ours.world",
        document("world", 1, r#""entities": [{"id": "a", "components": {"script": {"asset": "gone.lua"}}}]"#),
    );
    assert_eq!(
        scratch.problems("check ."),
        ["error missing-file ours.world /entities/0/components/script/asset"]
    );
}

#[test]
fn a_move_never_leaves_a_separate_level_with_projects_in_two_folders() {
    let scratch = project("ldtk");
    scratch.write("second.ldtk", scratch.read("caves.ldtk"));
    let before = scratch.files();
    for file in ["caves.ldtk", "second.ldtk"] {
        assert_eq!(
            scratch.problems(&format!("mv {file} world/{file}")),
            ["error unsupported caves/Entrance.ldtkl"]
        );
    }
    assert!(scratch.files() == before);
    assert_eq!(scratch.problems("mv art pictures"), [""; 0]);
}

#[test]
fn a_separate_level_that_no_project_names_is_left_as_it_is() {
    let scratch = project("ldtk");
    let level = scratch.read("caves/Entrance.ldtkl");
    scratch.write("caves/Old.ldtkl", &level);
    assert_eq!(scratch.problems("mv caves/Old.ldtkl caves/old/Old.ldtkl"), [""; 0]);
    assert_eq!(scratch.problems("mv art pictures"), ["warning not-carried caves/old/Old.ldtkl"]);
    assert_eq!(scratch.read("caves/old/Old.ldtkl"), level);
}

#[test]
fn a_path_in_a_string_field_is_a_mention() {
    let scratch = project("ldtk");
    scratch.write(
        "caves/Entrance.ldtkl",
        scratch.read("caves/Entrance.ldtkl").replace("The way in", "text/unused.txt"),
    );
    assert_eq!(scratch.problems("mv text/unused.txt text/sign.txt"), [""; 0]);
    assert_eq!(scratch.read("caves/Entrance.ldtkl").matches("text/sign.txt").count(), 2);
}
