//! `mv` and `check --fix` in Godot projects.

use std::fs;

use scenekeep::{HostPath, Options};
use scenekeep_core::project::plan_move;
use scenekeep_tests::scratch::{Files, Scratch, files_of, repository};
use scenekeep_tests::simulator::{MOMENT, Profile, ROOT, SaveTrial, Search, SimDisk};

const NONE: [&str; 0] = [];

fn sample(name: &str) -> Files {
    files_of(&repository(&format!("testdata/{name}")))
}

fn project() -> Scratch {
    Scratch::with(sample("godot"))
}

/// The paths at which two sets of files differ.
fn differences(before: &Files, after: &Files) -> Vec<String> {
    let mut paths = Vec::from_iter(
        before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).cloned(),
    );
    paths.sort();
    paths.dedup();
    paths
}

#[track_caller]
fn assert_has(scratch: &Scratch, path: &str, text: &str) {
    assert!(scratch.read(path).contains(text), "{path} lacks {text}:\n{}", scratch.read(path));
}

/// Moves as a file manager does.
fn drag(scratch: &Scratch, from: &str, to: &str) {
    fs::create_dir_all(scratch.path(to).parent().unwrap()).unwrap();
    fs::rename(scratch.path(from), scratch.path(to)).unwrap();
}

/// Fixing must leave no problem, and nothing to fix.
#[track_caller]
fn assert_fixes(scratch: &Scratch) {
    assert_ne!(scratch.problems("check ."), NONE);
    assert_eq!(scratch.problems("check . --fix"), NONE);
    assert_eq!(scratch.json("check . --fix")["mended"], serde_json::json!([]));
}

#[test]
fn every_folder_moves_and_comes_back_byte_for_byte() {
    for name in ["godot", "godot3"] {
        let (before, scratch) = (sample(name), Scratch::with(sample(name)));
        for folder in scratch.names("").iter().filter(|name| scratch.path(name).is_dir() && *name != "addons")
        {
            assert_eq!(scratch.problems(&format!("mv {folder} deep/ér")), NONE, "{folder}");
            assert_eq!(scratch.problems("check ."), NONE, "{folder}");
            assert_eq!(scratch.problems(&format!("mv deep/ér {folder}")), NONE, "{folder}");
        }
        // Another compressor gives other bytes for the same content.
        let mut changed = differences(&before, &scratch.files());
        changed.retain(|path| !before.get(path).is_some_and(|bytes| bytes.starts_with(b"RSCC")));
        assert_eq!(changed, NONE);
    }
}

#[test]
fn a_file_takes_its_import_along_and_leaves_no_backup() {
    let (before, scratch) = (sample("godot"), project());
    let moved = scratch.json("mv art/player.png skins/hero.png");
    assert_eq!(
        moved["companions"],
        serde_json::json!([{"from": "art/player.png.import", "to": "skins/hero.png.import"}])
    );
    assert_eq!(
        differences(&before, &scratch.files()),
        [
            "actors/player.tscn",
            "art/player.png",
            "art/player.png.import",
            "skins/hero.png",
            "skins/hero.png.import"
        ]
    );
    let scene = String::from_utf8(before["actors/player.tscn"].clone()).unwrap();
    assert_eq!(scratch.read("actors/player.tscn"), scene.replace("art/player.png", "skins/hero.png"));
    assert_has(
        &scratch,
        "skins/hero.png.import",
        "res://.godot/imported/hero.png-32dc06f59106ab786af17030571667ad.ctex",
    );

    let kept = files_of(&scratch.path(".scenekeep/deleted"));
    assert!(
        kept.iter().any(|(path, bytes)| path.ends_with("/actors/player.tscn") && *bytes == scene.as_bytes())
    );
    assert_eq!(scratch.read(".scenekeep/.gitignore").trim(), "*");
}

#[test]
fn each_name_keeps_its_style() {
    let scratch = project();
    scratch.write("notes.gd", "const A = preload(\"uid://vqt8oi3txpk\")\nconst B = preload('./actors/player.gd')\nvar c = load(\"actors/player.gd\")\n");
    let notes = scratch.read("notes.gd");
    scratch.json("mv actors/player.gd code/hero.gd");
    assert_eq!(scratch.read("notes.gd"), notes.replace("actors/player", "code/hero"));
    assert_has(&scratch, "code/hero.gd", "preload(\"../actors/bullet.tscn\")");
    assert_has(&scratch, "code/hero.gd", "\"res://sounds/jump.wav\"");
    assert_eq!(scratch.names("code"), ["hero.gd", "hero.gd.uid"]);

    scratch.json(
        "mv art/torch.png ui/tip.png sounds/jump.wav shaders/include/waves.gdshaderinc autoload/audio.gd new",
    );
    assert_has(&scratch, "main.tscn", r#"preload(\"res://new/torch.png\")"#);
    assert_has(&scratch, "data/tips.json", "res://new/tip.png");
    assert_has(&scratch, "code/hero.gd", "res://new/jump.wav");
    assert_has(&scratch, "shaders/water.gdshader", "#include \"../new/waves.gdshaderinc\"");
    assert_has(&scratch, "project.godot", "\"*res://new/audio.gd\"");
    assert_eq!(scratch.problems("check ."), NONE);
}

#[test]
fn the_editors_table_of_uids_follows() {
    let (scratch, cache) = (project(), ".godot/uid_cache.bin");
    let table = |path: &str| format!("\x01\0\0\0some uid{}\0\0\0{path}", char::from(path.len() as u8));
    scratch.write(cache, table("res://autoload/audio.gd"));
    scratch.json("mv autoload globals");
    assert_eq!(scratch.read(cache), table("res://globals/audio.gd"));
    assert_eq!(scratch.names(".godot"), ["uid_cache.bin"]);
}

#[test]
fn a_rename_may_change_only_case() {
    let scratch = project();
    scratch.json("mv art/player.png art/Player.png");
    assert!(scratch.names("art").starts_with(&["Player.png".into(), "Player.png.import".into()]));
    assert_eq!(scratch.problems("check ."), NONE);
}

#[test]
fn generated_files_follow_their_source_whether_or_not_they_are_there() {
    for is_there in [false, true] {
        let scratch = project();
        if is_there {
            scratch.write("locale/text.de.translation", "");
            assert_eq!(
                scratch.problems("mv locale/text.de.translation ui"),
                ["error unsupported locale/text.de.translation"]
            );
        }
        scratch.json("mv locale/text.csv words.csv");
        assert_has(&scratch, "project.godot", "\"res://words.de.translation\"");
        assert!(!scratch.read("words.csv.import").contains("locale/"));
        assert_eq!(scratch.path("words.de.translation").exists(), is_there);
    }
}

#[test]
fn a_model_takes_its_sidecars_and_extracted_images_with_their_imports() {
    let scratch = project();
    scratch.write("models/crate_wood.png", "");
    scratch.write("models/crate_wood.png.import", "[remap]\n\ngenerator_parameters={}\n");
    scratch.write("models/crate_notes.png", "");
    scratch.json("mv models/crate.gltf props/box.gltf");
    assert_eq!(
        scratch.names("props"),
        ["box.gltf", "box.gltf.import", "box_wood.png", "box_wood.png.import", "crate.bin"]
    );
    assert_eq!(scratch.names("models"), ["crate_notes.png"]);
}

#[test]
fn a_move_that_godot_could_not_follow_is_refused() {
    let files = sample("godot").into_iter().map(|(path, bytes)| (format!("game/{path}"), bytes));
    let scratch = Scratch::with(files);
    scratch.write("game/raw/.gdignore", "");
    scratch.write("game/ui/player.png.import", "");
    let before = scratch.files();
    for (line, refusal) in [
        ("mv game/art/player.png.import game/data", "error unsupported art/player.png.import"),
        ("mv game/art/player.png game/ui", "error destination-exists ui/player.png.import"),
        ("mv game/art/player.png game/raw", "error unsupported art/player.png"),
        ("mv game/actors/health.gd game/raw", "error unsupported actors/health.gd"),
        ("mv game/raw/.gdignore game/data", "error unsupported data/tips.json"),
        ("mv game/project.godot game/data", "error unsupported project.godot"),
        ("mv game/art/player.png player.png", "error outside-root $SCRATCH/player.png"),
        ("mv game/art/player.png player.png --root .", "error unsupported game/art/player.png"),
    ] {
        assert_eq!(scratch.problems(line), [refusal], "{line}");
    }
    assert_eq!(differences(&before, &scratch.files()), NONE);
    assert_eq!(scratch.problems("mv game/unused game/raw"), NONE);
}

#[test]
fn a_whole_project_moves_unchanged() {
    let scratch =
        Scratch::with(sample("godot").into_iter().map(|(path, bytes)| (format!("game/{path}"), bytes)));
    let moved = scratch.json("mv game client/cave");
    assert_eq!(differences(&sample("godot"), &files_of(&scratch.path("client/cave"))), NONE);
    assert_eq!(moved["possibleMentions"], serde_json::json!([]));
}

#[test]
fn a_path_that_code_builds_is_listed() {
    let printed = project().run("mv sounds/steps steps");
    assert!(
        printed.contains("  autoload/audio.gd:10: play(\"res://sounds/steps/step_%d.wav\" % number)\n"),
        "{printed}"
    );
}

#[test]
fn what_a_file_manager_moved_is_fixed_as_mv_would_have_left_it() {
    for (from, to, companion) in [
        ("art", "gfx/art", None),
        ("actors", "cast", None),
        ("art/player.png", "ui/hero.png", Some(".import")),
        ("art/torch.png", "ui/torch.png", None),
        ("actors/player.gd", "code/player.gd", None),
        ("actors/player.gd", "code/player.gd", Some(".uid")),
    ] {
        let (dragged, moved) = (project(), project());
        drag(&dragged, from, to);
        if let Some(suffix) = companion {
            drag(&dragged, &format!("{from}{suffix}"), &format!("{to}{suffix}"));
        }
        assert_fixes(&dragged);
        moved.json(&format!("mv {from} {to}"));
        assert_eq!(differences(&moved.files(), &dragged.files()), NONE, "{from}");
    }
}

#[test]
fn a_companion_stays_behind_if_two_files_could_be_its_own() {
    let scratch = project();
    drag(&scratch, "art/player.png", "a/player.png");
    scratch.write("b/player.png", "");
    assert_eq!(scratch.json("check . --fix")["mended"], serde_json::json!([]));
}

#[test]
fn stale_uids_and_wrong_case_are_fixed() {
    let scratch = project();
    scratch.replace("actors/player.tscn", "uid://bggmbpvp7n5s3", "uid://bad");
    scratch.replace("actors/player.tscn", "actors/actor.tscn", "Actors/actor.tscn");
    scratch.replace(
        "actors/bullet.tscn",
        "uid://cv6wfsva12kfm\" path=\"res://art",
        "uid://bad\" path=\"res://ART",
    );
    scratch.replace("actors/player.gd", "bullet.tscn", "Bullet.tscn");
    scratch.replace("actors/player.gd", "jump.wav", "Jump.wav");
    assert_fixes(&scratch);
    assert_eq!(differences(&sample("godot"), &scratch.files()), NONE);
}

#[test]
fn a_copy_gets_a_new_uid_and_the_original_keeps_its_own() {
    let (before, scratch) = (sample("godot"), project());
    let copies = [
        ("actors/bullet.tscn", "actors/bullet copy.tscn"),
        ("actors/player.gd", "actors/boss.gd"),
        ("actors/player.gd.uid", "actors/boss.gd.uid"),
        ("art/player.png", "a/player.png"),
        ("art/player.png.import", "a/player.png.import"),
        ("levels/cave.scn", "levels/cave (2).scn"),
    ];
    copies.iter().for_each(|(original, copy)| scratch.write(copy, &before[*original]));
    let user = "[gd_scene format=3]\n\n[ext_resource type=\"Texture2D\" uid=\"uid://bggmbpvp7n5s3\" path=\"res://a/player.png\" id=\"1\"]\n\n[node name=\"A\" type=\"Node\"]\n";
    scratch.write("a/user.tscn", user);
    assert_fixes(&scratch);
    assert!(differences(&before, &scratch.files()).iter().all(|path| !before.contains_key(path)));
    assert_has(&scratch, "a/user.tscn", "res://a/player.png");
    assert_has(&scratch, "a/player.png.import", "source_file=\"res://a/player.png\"");
}

#[test]
fn two_files_keep_one_uid_if_nothing_shows_which_is_the_copy() {
    let scratch = project();
    scratch.write("unused/other.tscn", scratch.read("unused/draft.tscn"));
    let before = scratch.files();
    assert!(scratch.problems("check . --fix").contains(&"note duplicate-id unused/draft.tscn".into()));
    assert_eq!(differences(&before, &scratch.files()), NONE);
}

/// It moves a file and its companion, and replaces a scene and the editor's table, whose old contents are kept apart.
#[test]
fn a_move_survives_a_crash_at_any_step() {
    let mut files = sample("godot");
    files.retain(|path, _| path.starts_with("unused/") || path == "project.godot");
    files.insert(".godot/uid_cache.bin".into(), b"\x01\0\0\0some uid\x14\0\0\0res://unused/old.png".into());
    let [from, to] = ["unused/old.png", "art/new.png"].map(|path| HostPath::new(ROOT).join(path));
    for profile in Profile::ALL {
        let disk = SimDisk::new(profile, files.iter().map(|(path, bytes)| (&**path, bytes.clone())));
        let plan = plan_move(from.clone(), to.clone(), Options::default()).run(&mut disk.clone()).unwrap();
        let trial = SaveTrial::new(disk, || plan.save.clone().commit(MOMENT));
        assert_eq!(trial.put_aside().len(), 3);
        let tally = trial.crashes(Search::seeded(2, 1), 0).unwrap_or_else(|why| panic!("{profile:?}: {why}"));
        assert!(tally.states > 20);
    }
}

#[test]
fn a_constant_follows_its_folder_and_no_name_is_split() {
    let script = |folder: &str, path: &str| format!("const DIR = \"res://{folder}\"\nvar a = load({path})\n");
    let sum = "DIR + \"/old.png\"";
    for (line, after) in [
        ("mv unused unused_old", script("unused_old", sum)),
        ("mv unused/old.png unused_old/old.png", script("unused", "\"res://unused_old/old.png\"")),
    ] {
        let scratch = project();
        scratch.write("notes.gd", script("unused", sum));
        scratch.json(line);
        assert_eq!(scratch.read("notes.gd"), after);
    }
}

#[test]
fn a_rewritten_constant_may_hold_a_quote_and_is_not_listed_as_left() {
    let scratch = project();
    let moved = scratch.json("mv resources game's/resources");
    assert!(scratch.read("main.gd").contains("const RESOURCES = \"res://game's/resources/\"\n"), "{moved}");
    assert_eq!(moved["possibleMentions"], serde_json::json!([]));
}

#[test]
fn the_file_that_a_setting_names_is_the_original() {
    let scratch = project();
    let scene = scratch.read("unused/draft.tscn");
    scratch.write("unused/another.tscn", &scene);
    scratch.write("override.cfg", "[application]\nrun/main_scene=\"res://unused/draft.tscn\"\n");
    assert_fixes(&scratch);
    assert_eq!(scratch.read("unused/draft.tscn"), scene);
}
