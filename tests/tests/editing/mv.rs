use scenekeep::{Code, HostPath, Options, ProjectPath};
use scenekeep_core::project::{move_path, plan_move};
use scenekeep_tests::scratch::{Files, Scratch, corpus, document, files_of, glb, in_memory, repository};
use scenekeep_tests::simulator::{Profile, ROOT, SaveTrial, Search, SimDisk, Tally};
use serde_json::json;

use super::fixture::*;

fn in_root(path: &str) -> HostPath {
    HostPath::new(ROOT).join(path)
}

/// Holds `after` to be `before` with `from` at `to`, and no byte changed but those of strings whose target or start has
/// moved and that still name the same file. It gives how many strings changed.
#[track_caller]
fn only_names_changed(before: &Files, after: &Files, from: &str, to: &str) -> usize {
    let place =
        |file: &str| path(file).below(&path(from)).map_or(path(file), |rest| path(to).join(rest).unwrap());
    let mut expected: Vec<_> = before.keys().map(|file| place(file)).collect();
    expected.sort();
    assert_eq!(names(after.keys().filter(|it| !it.ends_with(".bak"))), names(expected));
    let mut count = 0;
    let changed = before.iter().filter(|(file, old)| after[place(file).as_str()] != **old);
    // What changes in a GLB is tested beside the code that rewrites it.
    for (file, old) in changed.filter(|(file, _)| !file.ends_with(".glb")) {
        let [old, new] = [old, &after[place(file).as_str()]]
            .map(|it| str::from_utf8(it).unwrap().split('"').collect::<Vec<_>>());
        assert_eq!(old.len(), new.len(), "{file}");
        for (old, new) in old.into_iter().zip(new).filter(|(old, new)| old != new) {
            // The courtyard's script names files from the root.
            let base =
                |file: ProjectPath| if file.name().ends_with(".lua") { path("") } else { file.folder() };
            let target = base(path(file)).join(&old.replace("%20", " ")).unwrap();
            assert_eq!(
                place(target.as_str()),
                base(place(file)).join(&new.replace("%20", " ")).unwrap(),
                "{file}"
            );
            assert!(place(target.as_str()) != target || place(file) != path(file), "{file}: {old}");
            count += 1;
        }
    }
    count
}

#[test]
fn open_and_closed_consumers_gltf_uris_and_the_descriptor_are_updated() {
    for (from, to, strings) in [
        (BRICK, "deep/er/red.material", 4),
        ("art/glow.png", "maps/old glow.png", 2),
        (WORLD, "levels/first.world", 1),
        ("art", "assets/art", 3),
        (BASE, "materials/Base.material", 1),
        ("materials", "Materials", 2),
    ] {
        let scratch = project();
        let output = scratch.command("mv").args([from, to]).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        assert_eq!(only_names_changed(&files(), &scratch.files(), from, to), strings, "{from}");
        assert_eq!(scratch.problems("check ."), [""; 0]);
    }
}

#[test]
fn a_folder_takes_along_hidden_files_and_empty_folders_and_leaves_none() {
    let scratch = project();
    scratch.write("art/.hidden/notes", "");
    std::fs::create_dir(scratch.path("art/empty")).unwrap();
    scratch.json("mv art prefabs");
    assert_eq!(scratch.names("prefabs/art"), [".hidden", "brick.png", "bulb.gltf", "empty", "glow.png"]);
    assert!(!scratch.path("art").exists());
    assert_eq!(scratch.problems("check ."), [""; 0]);
}

#[test]
fn plans_keep_their_paths_globs_keys_and_root() {
    let scratch = project();
    let plan = r#"{"format": "scenekeep.export", "version": 1, "projectRoot": ".", "roots": ["levels/main.world"],
  "files": ["art/*.png", "art/"], "dependencies": {"art/old.lwo": ["art/glow.png"]}, "import": {"art/**/*.png": {"importer": "copy"}}}"#;
    scratch.write("export.json", plan);
    scratch.write("art/old.lwo", "");
    scratch.replace(
        "scenekeep.json",
        "\"name\"",
        r#""export": "export.json", "ignore": ["art/wip/**"], "name""#,
    );
    assert_eq!(scratch.problems("mv art kit"), [""; 0]);
    assert_eq!(scratch.problems("mv export.json build/plan.json"), [""; 0]);
    assert_eq!(scratch.read("build/plan.json"), plan.replace("art/", "kit/").replace("\".\"", "\"..\""));
    assert_says(scratch.read("scenekeep.json"), &["\"build/plan.json\"", "kit/wip/**"]);
    assert_eq!(scratch.problems("check ."), [""; 0]);

    assert_says(scratch.run("mv kit/glow.png glow.png"), &["baked into `kit/old.lwo`", "exit 1"]);
    assert_eq!(scratch.problems("mv kit/brick.png brick.png"), ["warning not-carried build/plan.json"]);
}

#[test]
fn the_command_words_each_outcome() {
    let scratch = project();
    scratch.write("kit/crate.glb", glb("maps/wood.png"));
    scratch.write("kit/maps/wood.png", "");
    scratch.write("legacy/old.lwo", "");
    scratch.write("kit/flag.3ds", std::fs::read(repository("testdata/models/flag.3ds")).unwrap());
    scratch.write("kit/cloth.png", "");
    scratch.write(
        "notes.prefab",
        document(
            "prefab",
            9,
            r#""entities": [{"id": "a", "components": {"decal": {"map": "art/brick.png"}}}]"#,
        ),
    );
    scratch.write("pinned.sound", document("sound", 10, r#""extensions": {"acme": {}}"#));
    let before = scratch.files();
    let refused = [
        "mv kit/cloth.png cloth.png",
        "mv kit/crate.glb kit/flag.3ds new --dry-run",
        "mv pinned.sound sounds/",
        "mv materials/brick.material materials/base.material",
        "mv materials/brick.material Levels/brick.material",
        "mv materials/brick.material nul.material",
        "mv materials/brick.material ../brick.material",
        "mv materials materials/inner",
        "mv scenekeep.json other.json",
        "mv nothing.png x.png",
        "mv art/brick.png brick.png --dry-run",
    ];
    let refused = refused.map(|line| scratch.run(line)).concat();
    assert_eq!(scratch.files(), before);
    let outside = scenekeep::host_path(scratch.path("..")).unwrap();
    let refused = refused.replace(&format!("{outside}/brick"), "$SCRATCH/../brick");
    insta::assert_snapshot!(
        refused + &scratch.run("mv kit props") + &scratch.run("mv materials/brick.material new/")
    );
}

#[test]
fn an_unreadable_document_is_warned_of_and_not_moved_blindly() {
    let scratch = project();
    scratch.write(CLOSED, "{,");
    assert_eq!(
        scratch.problems("mv materials/brick.material brick.material"),
        [format!("warning malformed {CLOSED}")]
    );
    assert_eq!(
        scratch.problems("mv levels/closed.world closed.world"),
        [format!("error malformed {CLOSED}")]
    );
}

#[test]
fn an_open_editor_keeps_its_edits_through_a_move_of_what_it_uses() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    scratch.json("mv materials looks");
    workspace.refresh().unwrap();
    workspace.save_all().unwrap();
    assert_eq!(
        [saved(&scratch, WORLD, "/name"), saved(&scratch, WORLD, "/resources/brick/path")],
        ["Main", "../looks/brick.material"]
    );
    assert_eq!(workspace.report().problems, []);
}

#[test]
fn a_document_saved_after_the_plan_was_made_stops_the_move() {
    let mut host = in_memory(files());
    let plan =
        plan_move(in_root("art/brick.png"), in_root("brick.png"), Options::default()).run(&mut host).unwrap();
    host.insert("/project/prefabs/lamp.prefab", document("prefab", 4, ""));
    assert!(plan.commit(MOMENT).run(&mut host).unwrap_err().error.has(Code::Conflict));
}

/// Moves each file and each folder of a project in turn, and returns how many there were.
fn move_everything(project: &Files) -> usize {
    let mut all: Vec<_> = project
        .keys()
        .flat_map(|file| path(file).folders().chain([path(file)]).collect::<Vec<_>>())
        .collect();
    all.sort();
    all.dedup();
    all.retain(|path| !["scenekeep.json", "export.json"].contains(&path.as_str()));
    for from in &all {
        let (mut host, to) = (in_memory(project.clone()), format!("new place/x/{}", from.name()));
        let moved = move_path(in_root(from.as_str()), in_root(&to), Options::default(), MOMENT)
            .run(&mut host)
            .unwrap();
        let after = host.files(ROOT).filter(|(path, _)| !path.starts_with(".scenekeep/"));
        let after: Files = after.map(|(path, bytes)| (path.into(), bytes.to_vec())).collect();
        if moved.sidecars.is_empty() {
            only_names_changed(project, &after, from.as_str(), &to);
        }
        assert_eq!(
            scenekeep::export::check(in_root(""), Options::default()).run(&mut host).problems,
            [],
            "{from}"
        );
    }
    all.len()
}

#[test]
fn anything_in_the_courtyard_moves_and_checks_clean() {
    assert!(move_everything(&files_of(&repository("testdata/courtyard"))) > 40);
}

#[test]
#[ignore = "it needs the corpus"]
fn anything_in_the_town_moves_and_checks_clean() {
    assert!(move_everything(&files_of(&corpus("town"))) > 50);
}

/// Every crash of a move and of its recovery leaves the project as it was, or as the move leaves it.
fn crashes(project: &Files, profiles: &[Profile], from: &str, to: &str, breadth: usize) {
    let mut total = Tally::default();
    for profile in profiles {
        let disk = SimDisk::new(*profile, project.iter().map(|(path, bytes)| (&**path, bytes.clone())));
        let plan = plan_move(in_root(from), in_root(to), Options::default()).run(&mut disk.clone()).unwrap();
        let trial = SaveTrial::new(disk, || plan.save.clone().commit(MOMENT));
        let saved =
            trial.saved().iter().filter_map(|(path, bytes)| Some((path.clone(), bytes.as_ref()?.to_vec())));
        assert!(only_names_changed(project, &saved.collect(), from, to) > 0);
        total += trial
            .crashes(Search::seeded(breadth, 1), 0)
            .unwrap_or_else(|why| panic!("{from}, {profile:?}: {why}"));
    }
    println!("mv {from} {to}: {total}, none lost");
    assert!(total.states > 20);
}

#[test]
fn a_move_survives_a_crash_at_any_step() {
    crashes(&files(), &Profile::ALL, BRICK, "deep/red.material", 3);
    crashes(&files(), &[Profile::Posix], "art", "assets/art", 3);
}

#[test]
fn a_move_that_splices_a_glb_survives_a_crash_at_any_step() {
    let mut project = files();
    project.insert("art/sign.glb".into(), glb("brick.png"));
    crashes(&project, &[Profile::Posix], "art/brick.png", "maps/brick.png", 2);
}

#[test]
fn a_rename_that_only_changes_case_leaves_one_file_after_any_crash() {
    crashes(&files(), &[Profile::CaseFolding, Profile::Posix], "art/glow.png", "art/Glow.png", 3);
    crashes(&files(), &[Profile::CaseFolding], "art", "Art", 2);
}

#[test]
#[ignore = "it needs the corpus"]
fn a_move_in_the_town_survives_a_crash_at_any_step() {
    let town = files_of(&corpus("town"));
    crashes(&town, &Profile::ALL, "materials/brick.material", "looks/walls/brick.material", 2);
    crashes(&town, &[Profile::CaseFolding], "textures/spray.png", "textures/Spray.png", 2);

    let scratch = Scratch::town();
    scratch.json("mv town/materials town/looks/materials");
    assert!(only_names_changed(&town, &files_of(&scratch.path("town")), "materials", "looks/materials") > 0);
    assert_eq!(scratch.problems("check town"), [""; 0]);
}

fn backups(scratch: &Scratch) -> Vec<String> {
    let found =
        scratch.files().into_iter().filter(|(path, _)| path.ends_with(".bak") && !path.starts_with('.'));
    let found =
        found.filter(|(path, _)| !path.starts_with("levels/") && !path.starts_with("materials/brick"));
    found.map(|(path, bytes)| format!("{path}={}", String::from_utf8(bytes).unwrap())).collect()
}

#[test]
fn a_backup_goes_with_its_file_and_a_stale_one_is_put_aside() {
    let (own, stale) = ("art/brick.png.bak=own", "art/red.png.bak=stale");
    let both = &["art/red.png.bak=own", "art/red.png.bak.bak=stale"][..];
    for (before, to, after, warnings) in [
        (&[own][..], "new/red.png", &["new/red.png.bak=own"][..], 0),
        (&[own], "art/Brick.png", &["art/Brick.png.bak=own"], 0),
        (&[own, stale], "art/red.png", both, 1),
        (&[own, "art/RED.png.bak=stale"], "art/red.png", both, 1),
        (&[stale], "art/red.png", &[], 1),
    ] {
        let scratch = project();
        before.iter().filter_map(|it| it.split_once('=')).for_each(|(file, text)| scratch.write(file, text));
        assert_eq!(scratch.problems(&format!("mv art/brick.png {to}")).len(), warnings, "{before:?}");
        assert_eq!(backups(&scratch), after);
        assert_eq!(scratch.problems("mv art kit"), [""; 0]);
    }
}

#[test]
fn a_backup_can_be_moved_into_the_place_of_its_lost_file() {
    let scratch = project();
    std::fs::rename(scratch.path(LAMP), scratch.path("prefabs/lamp.prefab.bak")).unwrap();
    assert_eq!(scratch.problems("mv prefabs/lamp.prefab.bak prefabs/lamp.prefab"), [""; 0]);
    assert_eq!(scratch.files(), files());
}

#[test]
fn a_suffix_that_loses_the_provider_is_warned_of() {
    for (from, to) in
        [(LAMP, "prefabs/lamp.prefb"), ("art/bulb.gltf", "art/bulb"), (CLOSED, "levels/closed.sound")]
    {
        assert_eq!(project().problems(&format!("mv {from} {to}")), [format!("warning not-carried {to}")]);
    }
    assert_eq!(project().problems("mv art/bulb.gltf art/bulb.GLTF"), [""; 0]);
}

#[test]
#[cfg(unix)]
fn a_move_that_would_break_a_named_link_is_refused() {
    let scratch = project();
    scratch.write("store/real.png", "");
    std::fs::remove_file(scratch.path("art/brick.png")).unwrap();
    std::os::unix::fs::symlink("../store/real.png", scratch.path("art/brick.png")).unwrap();
    for line in ["mv store/real.png real.png", "mv store shop"] {
        assert_eq!(scratch.problems(line), ["error unsupported art/brick.png"]);
    }
    assert_eq!(scratch.problems("mv art/glow.png glow.png"), [""; 0]);
}

#[test]
fn brackets_are_escaped_in_globs_and_not_in_paths_there_and_back() {
    let scratch = project();
    let plan = |files: [&str; 3], ignored: &str| {
        json!({"format": "scenekeep.export", "version": 1, "roots": [WORLD], "files": files,
            "ignore": [ignored], "import": {ignored: {}}})
        .to_string()
    };
    let first = plan(["lua/*.lua", "lua/foot [1].txt", "lua/[ab].lua"], "lua/wip");
    scratch.write("export.json", &first);
    ["lua/a.lua", "lua/foot [1].txt"].into_iter().for_each(|file| scratch.write(file, ""));
    let second = plan(["l [[]x[]]/*.lua", "l [x]/foot [1].txt", "l [[]x[]]/[ab].lua"], "l [[]x[]]/wip");
    for (from, to, expected) in [("lua", "l [x]", second), ("l [x]", "lua", first)] {
        let output = scratch.command("mv").args([from, to]).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
        assert_eq!(scratch.read("export.json"), expected);
    }
}

/// Each line that a move lists, as `path:line`.
fn listed(scratch: &Scratch, line: &str) -> Vec<String> {
    let moved = scratch.json(line);
    let place = |line: &serde_json::Value| format!("{}:{}", line["path"].as_str().unwrap(), line["line"]);
    moved["possibleMentions"].as_array().unwrap_or_else(|| panic!("{moved}")).iter().map(place).collect()
}

#[test]
fn mentions_are_rewritten_in_their_own_style_there_and_back() {
    let scratch = project();
    let script = r#"a("art/brick.png") b('../art/brick.png') d("art\\brick.png") e("art/brick.png;art/glow.png") f("art/none.png")"#;
    let component =
        r#""entities": [{"id": "a", "components": {"decal": {"maps": "é art/brick.png, ../art/glow.png"}}}]"#;
    scratch.write("code/game.lua", script);
    scratch.write("prefabs/decal.prefab", document("prefab", 9, component));
    assert_says(
        scratch.run("mv art gfx"),
        &["Updated code/game.lua", "Updated prefabs/decal.prefab", "exit 0"],
    );
    assert_eq!(scratch.read("code/game.lua"), script.replace("art", "gfx").replace("gfx/none", "art/none"));
    assert_eq!(scratch.read("prefabs/decal.prefab"), document("prefab", 9, &component.replace("art", "gfx")));
    scratch.json("mv gfx art");
    assert_eq!(scratch.read("code/game.lua"), script);

    scratch.json("mv code/game.lua code/old/game.lua");
    assert_eq!(scratch.read("code/old/game.lua"), script.replace("../", "../../"));
}

#[test]
fn less_certain_lines_are_listed_and_left() {
    let scratch = project();
    let files = [
        ("README.md", "# Art\nSee art/brick.png.\n"),
        ("code/a.lua", "-- art/brick.png\nx = 1\nload('art/' .. name)\n"),
    ];
    files.iter().for_each(|(path, text)| scratch.write(path, text));
    assert_eq!(listed(&scratch, "mv art/brick.png red.png"), ["code/a.lua:1", "code/a.lua:3", "README.md:2"]);
    files.iter().for_each(|(path, text)| assert_eq!(scratch.read(path), *text));

    scratch.write("README.md", "See art/glow.png.\n".repeat(50));
    assert_says(
        scratch.run("mv art/glow.png art/shine.png"),
        &["  README.md:1: See art/glow.png.\n", "and 11 more"],
    );
}

#[test]
fn a_mention_whose_meaning_changes_is_listed() {
    let scratch = project();
    scratch.write("code/a.lua", "save('out/shot.png')\nload('art/glow.png')\n");
    scratch.write("main.lua", "load('art/glow.png')\n");
    scratch.write("spare.png", "");
    assert_eq!(listed(&scratch, "mv spare.png out/shot.png --dry-run"), ["code/a.lua:1"]);
    assert_eq!(listed(&scratch, "mv spare.png code/art/glow.png --dry-run"), ["code/a.lua:2"]);
    assert_eq!(listed(&scratch, "mv main.lua code"), ["code/main.lua:1"]);
    assert_eq!(scratch.read("code/main.lua"), "load('art/glow.png')\n");
}

#[test]
fn an_unknown_binary_is_broken_only_by_force() {
    let scratch = project();
    scratch.write("art/pack.dat", b"\0\x01\x02art/brick.png\0\xff");
    assert_says(scratch.run("mv art/brick.png red.png"), &["`art/pack.dat` holds", "`--force`", "exit 1"]);
    assert_eq!(scratch.problems("mv art/glow.png glow.png"), [""; 0]);
    assert_eq!(
        scratch.problems("mv art/brick.png red.png --force"),
        ["warning undeclared-sidecars art/pack.dat"]
    );
    assert!(scratch.path("red.png").exists());
}

#[test]
fn ignored_drafts_are_kept_right() {
    let scratch = project();
    scratch.replace("scenekeep.json", "\"name\"", r#""ignore": ["wip"], "name""#);
    scratch
        .write("wip/a.material", document("material", 9, r#""textures": {"baseColor": "../art/brick.png"}"#));
    scratch.write("wip/broken.material", "{\"../art/brick.png\",");
    assert_eq!(scratch.problems("mv art/brick.png red.png --dry-run"), [""; 0]);
    assert_eq!(listed(&scratch, "mv art/brick.png red.png"), ["wip/broken.material:1"]);
    assert_says(scratch.read("wip/a.material"), &["\"../red.png\""]);
}

#[test]
fn without_a_descriptor_the_work_tree_is_the_project_and_gets_no_litter() {
    let scratch = Scratch::with([
        (".git/HEAD", ""),
        (".gitignore", "build/\n"),
        ("build/game.js", "load('art/a.png')"),
        ("src/game.js", "load('art/a.png')"),
        ("art/a.png", ""),
    ]);
    assert_eq!(scratch.json("mv art/a.png art/b.png")["rewritten"], json!(["src/game.js"]));
    assert_eq!(scratch.names("src"), ["game.js"]);
}

#[test]
fn unity_and_unreal_projects_are_refused() {
    for marker in ["ProjectSettings/ProjectVersion.txt", "Game.uproject"] {
        let scratch = Scratch::with([(marker, ""), ("Assets/a.png", "")]);
        assert_eq!(scratch.problems("mv Assets/a.png Assets/b.png"), ["error unsupported $SCRATCH"]);
    }
}

#[test]
#[cfg(unix)]
fn a_script_that_is_renamed_and_rewritten_can_still_be_run() {
    use std::os::unix::fs::PermissionsExt;
    let scratch = project();
    scratch.write("tools/a.sh", "#!/bin/sh\ncat \"../art/brick.png\"\n");
    std::fs::set_permissions(scratch.path("tools/a.sh"), PermissionsExt::from_mode(0o750)).unwrap();
    assert_eq!(scratch.json("mv tools/a.sh tools/old/b.sh")["rewritten"], json!(["tools/old/b.sh"]));
    assert_eq!(scratch.path("tools/old/b.sh").metadata().unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_map_that_leaves_its_worlds_pattern_is_warned_of() {
    let world = r#"{"type": "world", "maps": [], "patterns": [{"regexp": "m(\\d)_(\\d)\\.tmx"}]}"#;
    let scratch = Scratch::with([("maps/all.world", world), ("maps/m0_0.tmx", "<map/>"), (".git/HEAD", "")]);
    for (line, warnings) in [
        ("maps/m0_0.tmx maps/m0_1.tmx", &[][..]),
        ("maps land", &[]),
        ("maps/m0_0.tmx maps/start.tmx", &["warning not-carried maps/all.world"]),
        ("maps/all.world all.world", &["warning not-carried all.world"]),
    ] {
        assert_eq!(scratch.problems(&format!("mv {line} --dry-run")), warnings, "{line}");
    }
}
