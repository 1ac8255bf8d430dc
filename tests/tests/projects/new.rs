//! Making a project, and saving one elsewhere.

use std::process::Command;

use scenekeep::project::Scaffold;
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Code, Options, Workspace};
use scenekeep_tests::scratch::{Scratch, document, files_of};

#[test]
fn a_new_project_checks_and_exports_and_git_follows_its_rules() {
    let scratch = Scratch::empty();
    let runs = ["new games/Arena", "check games/Arena", "new games/Arena"].map(|line| scratch.run(line));
    let files = ["scenekeep.json", ".gitignore", ".gitattributes"]
        .map(|it| scratch.read(&format!("games/Arena/{it}")));
    insta::assert_snapshot!([runs, files].concat().join("\n"));
    assert_eq!(
        scratch.names("games/Arena"),
        [".gitattributes", ".gitignore", "assets", "export.json", "levels", "scenekeep.json", "scripts"]
    );
    assert_eq!(scratch.json("export games/Arena out")["files"], 2);

    let git = |line: &str| {
        let output =
            Command::new("git").args(line.split(' ')).current_dir(scratch.path("games/Arena")).output();
        output.ok().map(|it| String::from_utf8(it.stdout).unwrap())
    };
    // There is no git under Wine.
    if git("init -q").is_some() {
        assert_eq!(
            git("check-ignore a.world.bak a.world.2.corrupt .scenekeep/lock a.world")
                .unwrap()
                .lines()
                .count(),
            3
        );
        assert!(git("check-attr merge levels/main.world").unwrap().ends_with("merge: scenekeep\n"));
    }
}

#[test]
fn a_folder_with_files_keeps_them_and_gains_only_the_lines_it_lacks() {
    let level = document("world", 1, "");
    let scratch =
        Scratch::with([("p/.gitignore", "target\r\n*.bak"), ("p/levels/main.world", &level), ("file", "")]);
    assert!(scratch.problems("new p --name Mine").is_empty() && scratch.problems("check p").is_empty());
    assert_eq!(scratch.read("p/.gitignore"), "target\r\n*.bak\r\n.scenekeep/\r\n*.corrupt\r\n");
    assert_eq!(scratch.read("p/levels/main.world"), level);
    assert!(scratch.read("p/scenekeep.json").contains("\"Mine\""));
    assert_eq!(scratch.problems("new file"), ["error destination-exists $SCRATCH/file"]);
}

#[test]
fn a_binary_descriptor_is_named_for_the_project() {
    let scratch = Scratch::empty();
    assert_eq!(scratch.json("new Träd --descriptor vge")["descriptor"], "Träd.vge");
    assert_eq!(scratch.json("new p --descriptor vge --name a/b")["descriptor"], "project.vge");
    assert!(scratch.files()["Träd/Träd.vge"].starts_with(b"VGEPRJ\0\n"));
    assert!(scratch.problems("check Träd").is_empty() && scratch.problems("export p out").is_empty());
    assert_eq!(scratch.problems("new p"), ["error destination-exists $SCRATCH/p/project.vge"]);
}

#[test]
fn a_level_of_another_project_brings_what_it_uses_and_the_providers_that_find_it() {
    let scratch = Scratch::courtyard();
    assert!(scratch.problems("new p --from courtyard/levels/main.world").is_empty());
    assert!(scratch.problems("check p").is_empty());
    let (old, new) = (files_of(&scratch.path("courtyard")), files_of(&scratch.path("p")));
    for path in ["levels/main.world", "textures/cut stone.png", "tour/fountain.txt", "shaders/ripples.glsl"] {
        assert_eq!(old[path], new[path], "{path}");
    }
    assert!(!new.contains_key("sounds/footstep.sound") && new["export.json"] != old["export.json"]);
}

#[test]
fn a_lone_level_is_copied_or_made_a_project_where_it_lies() {
    let scratch = Scratch::with([("lone/a.lua", "")]);
    let level = |name: &str| {
        document(
            "world",
            1,
            &format!(r#""entities": [{{"id": "a", "components": {{"script": {{"asset": "{name}"}}}}}}]"#),
        )
    };
    scratch.write("lone/arena.world", level("gone.lua"));
    assert_eq!(
        scratch.problems("new p --from lone/arena.world"),
        ["error missing-file arena.world /entities/0/components/script/asset"]
    );
    assert_eq!(scratch.problems("new p --from lone/a.lua"), ["error malformed a.lua"]);
    assert_eq!(scratch.names(""), ["lone"]);

    scratch
        .write("lone/arena.world", level(scenekeep::host_path(scratch.path("lone/a.lua")).unwrap().as_str()));
    scratch.json("new p --from lone/arena.world");
    assert_eq!(scratch.read("p/arena.world"), level("a.lua"));
    assert_eq!(scratch.json("export p out")["files"], 3);

    scratch.write("busy/a.lua", "mine");
    assert_eq!(
        scratch.problems("new busy --from lone/arena.world"),
        ["error destination-exists $SCRATCH/busy/a.lua"]
    );
    assert_eq!(scratch.names("busy"), ["a.lua"]);
    scratch.json("new lone --from lone/arena.world");
    assert_eq!(scratch.json("check lone")["files"], 3);
}

#[test]
fn a_level_that_names_files_above_its_folder_needs_a_root() {
    let scratch = Scratch::with([
        ("kit/levels/a.world", document("world", 1, r#""resources": {"b": {"path": "../b.material"}}"#)),
        ("kit/b.material", document("material", 2, "")),
    ]);
    assert!(
        scratch.run("new p --from kit/levels/a.world").ends_with("`--root DIR` sets the root.\n[exit 1]\n")
    );
    scratch.json("new p --from kit/levels/a.world --root kit");
    assert_eq!(scratch.json("export p out")["files"], 3);
}

#[test]
fn save_as_copies_the_whole_project_with_its_unsaved_edits_and_goes_on_there() {
    for exists in [false, true] {
        let scratch = Scratch::courtyard();
        ["courtyard/notes.txt", "courtyard/a.bak", "courtyard/.git/HEAD"]
            .into_iter()
            .for_each(|it| scratch.write(it, "x"));
        if exists {
            std::fs::create_dir(scratch.path("copy")).unwrap();
        }
        let old = files_of(&scratch.path("courtyard"));
        let mut project =
            Workspace::open_project(scratch.path("courtyard/levels"), Options::default()).unwrap();
        let write =
            |path: &str| Transaction::new("").with(Change::bytes(path.parse().unwrap(), "new").creating());
        project.edit(write("ideas/well.txt").with(Change::delete("notes.txt".parse().unwrap()))).unwrap();
        project.rename_asset("5731fdd3-3535-4e69-a824-6ebb583cd5c5", "Rules").unwrap();
        assert!(
            project
                .save_project_as(scratch.path("courtyard/inner"))
                .unwrap_err()
                .error
                .has(Code::DestinationExists)
        );
        assert_eq!(project.dirty().len(), 3);

        project.save_project_as(scratch.path("copy")).unwrap();
        assert!(project.dirty().is_empty());
        project.edit(write("later.txt")).unwrap();
        project.save_all().unwrap();
        assert_eq!(files_of(&scratch.path("courtyard")), old);
        let mut expected = old.clone();
        expected.retain(|path, _| !["notes.txt", "a.bak", ".git/HEAD"].contains(&&**path));
        expected.extend(["ideas/well.txt", "later.txt"].map(|path| (path.into(), b"new".into())));
        expected.insert(
            "scenekeep.json".into(),
            scratch.read("courtyard/scenekeep.json").replace("\"Game\"", "\"Rules\"").into(),
        );
        let mut copy = files_of(&scratch.path("copy"));
        assert!([".gitignore", ".gitattributes"].iter().all(|name| copy.remove(*name).is_some()));
        assert!(copy == expected, "{:?}", copy.keys());
    }
}

#[test]
fn a_project_made_inside_another_is_its_own_and_a_plain_folder_is_none() {
    let scratch = Scratch::courtyard();
    let inner =
        Workspace::new_project(scratch.path("courtyard/inner"), Scaffold::default(), Options::default())
            .unwrap();
    assert_eq!(inner.descriptor().unwrap().name().unwrap(), "inner");
    let error = Workspace::open_project(scratch.path(""), Options::default()).err().unwrap();
    assert!(error.error.problems()[0].hint.contains("make a new project"));
}

#[test]
fn a_copy_of_a_project_joins_gits_files_and_a_converted_one_gets_them() {
    let scratch = Scratch::with([("copy/.gitignore", "mine\n")]);
    scratch.json("new p --descriptor vge");
    assert_eq!(scratch.problems("new copy --from p"), [""; 0]);
    assert_eq!(scratch.read("copy/.gitignore"), format!("mine\n{}", scratch.read("p/.gitignore")));
    assert_eq!(scratch.read("copy/.gitattributes"), scratch.read("p/.gitattributes"));

    std::fs::remove_file(scratch.path("p/.gitattributes")).unwrap();
    scratch.json("new json --from p --descriptor json");
    assert!(
        scratch
            .read("json/.gitattributes")
            .ends_with("/scenekeep.json -text diff=scenekeep merge=scenekeep\n")
    );
}

#[test]
fn a_level_brings_its_projects_limits_and_what_is_known_to_be_missing() {
    let mesh = r#""entities": [{"id": "a", "components": {"mesh": {"asset": "a.obj"}}}]"#;
    let scratch = Scratch::with([
        (
            "old/scenekeep.json",
            r#"{"format": "scenekeep.project", "version": 1, "name": "A", "export": "plan.json", "limits": {"depth": 9}}"#,
        ),
        (
            "old/plan.json",
            r#"{"format": "scenekeep.export", "version": 1, "roots": ["a.world"], "absent": ["gone.mtl", "other"]}"#,
        ),
        ("old/a.obj", "mtllib gone.mtl\nv 0 0 0\n"),
        ("old/a.world", &document("world", 1, mesh)),
    ]);
    assert_eq!(scratch.problems("new p --from old/a.world"), [""; 0]);
    assert_eq!(scratch.problems("check p"), [""; 0]);
    assert_eq!(scratch.json("export p out")["files"], 3);
    assert!(
        scratch.read("p/scenekeep.json").contains("\"depth\": 9")
            && !scratch.read("p/export.json").contains("other")
    );
}

#[test]
fn after_save_as_an_export_is_of_the_copy() {
    let scratch = Scratch::empty();
    let mut project =
        Workspace::new_project(scratch.path("a"), Scaffold::default(), Options::default()).unwrap();
    project.save_project_as(scratch.path("b")).unwrap();
    assert_eq!(
        project.export(&scenekeep::ProjectPath::root(), scratch.path("out")).unwrap().manifest.files.len(),
        2
    );
}

#[test]
fn every_level_of_a_new_project_ships() {
    let scratch =
        Scratch::with([("lone/a.world", document("world", 1, "")), ("busy/export.json", "mine".into())]);
    for (line, folder) in
        [("new blank", "blank"), ("new copy --from lone/a.world", "copy"), ("new busy", "busy")]
    {
        scratch.json(line);
        scratch.write(&format!("{folder}/dlc/two.world"), document("world", 2, ""));
        assert_eq!(scratch.problems(&format!("export {folder} {folder}-out")), [""; 0]);
        assert!(scratch.path(&format!("{folder}-out/dlc/two.world")).exists());
    }
    assert_eq!(scratch.read("busy/export.json"), "mine");
}

#[test]
fn with_no_plan_each_level_that_is_left_out_is_named() {
    let scratch = Scratch::empty();
    scratch.json("new p");
    assert_eq!(scratch.problems("new vge --from p --descriptor vge"), ["warning not-carried export.json"]);
    scratch.replace("p/scenekeep.json", r#""export": "export.json""#, r#""ignore": ["drafts"]"#);
    for (number, path) in (2..).zip(["p/levels/two.world", "p/drafts/three.world", "vge/levels/two.world"]) {
        scratch.write(path, document("world", number, ""));
    }
    for line in ["export p out", "export p out.zip", "pack p out.skpack", "export vge vge-out"] {
        assert_eq!(scratch.problems(line), ["warning not-carried levels/two.world"], "{line}");
    }
    assert_eq!(scratch.problems("check p --strict"), ["error not-carried levels/two.world"]);
    assert_eq!(scratch.problems("export p/levels/main.world one"), [""; 0]);
}
