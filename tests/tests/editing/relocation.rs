use scenekeep::workspace::Relocation;
use scenekeep::{Code, entropy};
use scenekeep_tests::scratch::{Scratch, document, id};
use serde_json::{Value, json};

use super::fixture::*;

pub fn moving(from: &str, to: &str, remove_old: bool) -> Relocation {
    Relocation::Move { document: path(from), destination: path(to), remove_old }
}

#[test]
fn embedding_and_extracting_rebase_names_and_are_undone_exactly() {
    let (scratch, mut workspace) = opened();
    workspace.relocate(Relocation::Embed(alias(WORLD, "brick"))).unwrap();
    assert_eq!(
        get(&workspace, WORLD, "/resources/brick/embedded/resources/base/path"),
        "../materials/base.material"
    );
    assert_eq!(get(&workspace, WORLD, "/resources/brick/path"), Value::Null);

    let destination = path("deep/er/wall.material");
    let revised =
        workspace.relocate(Relocation::Extract { alias: alias(WORLD, "brick"), destination }).unwrap();
    assert_eq!(
        (changed(&revised), &*revised.label),
        (names(["deep/er/wall.material", WORLD]), "Extract brick")
    );
    workspace.save_all().unwrap();
    assert_eq!(
        saved(&scratch, WORLD, "/resources/brick"),
        json!({"path": "../deep/er/wall.material", "id": id(2)})
    );
    let expected =
        scratch.read(BRICK).replace("../art", "../../art").replace("\"base.m", "\"../../materials/base.m");
    assert_eq!(scratch.read("deep/er/wall.material"), expected);
    assert_eq!(scratch.problems("check levels/main.world"), [""; 0]);

    (0..2).for_each(|_| _ = workspace.undo().unwrap());
    workspace.save_all().unwrap();
    assert_eq!(on_disk(&scratch), files());
}

#[test]
fn unsaved_edits_survive_a_move_and_its_undo() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    let revised = workspace.relocate(moving(BRICK, "red.material", false)).unwrap();
    assert_eq!(
        revised.problems.iter().map(|problem| (problem.code, &*problem.path)).collect::<Vec<_>>(),
        [(Code::DuplicateId, BRICK)]
    );
    assert_eq!(get(&workspace, "red.material", "/name"), "Red");
    workspace.undo().unwrap();
    assert_eq!(
        (get(&workspace, BRICK, "/name"), names(workspace.dirty())),
        (json!("Red"), names([WORLD, BRICK]))
    );

    workspace.redo().unwrap();
    workspace.save_all().unwrap();
    assert_eq!(scratch.read(BRICK).as_bytes(), files()[BRICK]);
    assert_eq!(saved(&scratch, "red.material", "/textures/baseColor"), "art/brick.png");
    assert_eq!(saved(&scratch, WORLD, "/resources/brick/path"), "../red.material");
    assert_eq!(saved(&scratch, WORLD, "/name"), "Main");
}

#[test]
fn a_move_keeps_the_layout_and_can_take_the_opened_document() {
    let (scratch, mut workspace) = opened();
    workspace.edit(patch("scenekeep.json", Vec::new())).unwrap();
    workspace.relocate(moving(BASE, "base.material", true)).unwrap();
    workspace.relocate(moving(WORLD, "a/b/main.world", true)).unwrap();
    assert_eq!(workspace.opened(), &path("a/b/main.world"));
    workspace.save_all().unwrap();
    assert_eq!(scratch.read("base.material").as_bytes(), files()[BASE]);
    assert!(!scratch.path(BASE).exists() && !scratch.path(WORLD).exists());
    assert_eq!(scratch.problems("check a/b/main.world"), [""; 0]);
    workspace.undo().unwrap();
    assert_eq!((workspace.opened(), workspace.report().problems), (&path(WORLD), Vec::new()));
}

#[test]
fn a_move_that_only_changes_case_is_saved_as_a_rename() {
    let (scratch, mut workspace) = opened();
    assert_says(
        refusal(workspace.relocate(moving(LAMP, "prefabs/Lamp.prefab", false))),
        &["case-collision", "removeOld"],
    );
    workspace.relocate(moving(LAMP, "prefabs/Lamp.prefab", true)).unwrap();
    workspace.save_all().unwrap();
    assert_eq!(scratch.names("prefabs"), ["Lamp.prefab"]);
    workspace.undo().unwrap();
    workspace.save_all().unwrap();
    assert_eq!(on_disk(&scratch), files());
}

#[test]
fn a_move_that_removes_the_old_file_takes_its_backup_along() {
    for destination in ["things/lamp.prefab", "prefabs/Lamp.prefab"] {
        let (scratch, mut workspace) = opened();
        workspace.edit(set(LAMP, "/name", "Lamp")).unwrap();
        workspace.save_all().unwrap();
        let backups = || names(scratch.files().into_keys().filter(|path| path.ends_with(".prefab.bak")));
        workspace.relocate(moving(LAMP, destination, true)).unwrap();
        let saving = workspace.saving(scenekeep::workspace::SaveScope::All);
        assert!(names(workspace.save_all().unwrap().replaced()).iter().all(|path| !path.ends_with(".bak")));
        // That is how autosave learns of a save that recovery has finished.
        _ = scenekeep::Disk::new().run(saving.start(scenekeep::moment()));
        assert_eq!(backups(), [format!("{destination}.bak")]);
        assert_eq!(scratch.read(&backups()[0]).as_bytes(), files()[LAMP]);
        workspace.undo().unwrap();
        workspace.save_all().unwrap();
        assert_eq!(backups(), [format!("{LAMP}.bak")]);
    }
}

#[test]
fn a_missing_file_stays_the_same_missing_file_and_blocks_no_move() {
    let scratch = project();
    std::fs::remove_file(scratch.path("art/brick.png")).unwrap();
    let mut workspace = open(&scratch);
    std::fs::remove_file(scratch.path(CLOSED)).unwrap();
    workspace.relocate(moving(BRICK, "brick.material", true)).unwrap();
    assert_eq!(get(&workspace, "brick.material", "/textures/baseColor"), "art/brick.png");
}

#[test]
fn embedding_one_of_several_aliases_is_refused_and_both_ways_out_work() {
    let (_scratch, mut workspace) = opened();
    let second = vec![
        add("/resources/red", json!({"path": "../materials/brick.material"})),
        add("/entities/1/components/material/resource", json!("red")),
    ];
    workspace.edit(patch(WORLD, second)).unwrap();
    let embed = || Relocation::Embed(alias(WORLD, "brick"));
    assert_says(refusal(workspace.relocate(embed())), &["duplicate-id", "`red`", "consolidate", "copy"]);

    let revised = workspace
        .relocate(Relocation::Copy { alias: alias(WORLD, "brick"), destination: None, entropy: entropy() })
        .unwrap();
    assert_eq!(revised.problems, []);
    assert_ne!(get(&workspace, WORLD, "/resources/brick/embedded/id"), id(2));
    assert_eq!(get(&workspace, WORLD, "/resources/brick/embedded/name"), "Brick");
    workspace.undo().unwrap();

    workspace.relocate(Relocation::Consolidate(alias(WORLD, "brick"))).unwrap();
    assert!(workspace.dirty().is_empty());
    workspace.relocate(embed()).unwrap();
}

#[test]
fn a_copy_renews_the_ids_of_what_it_embeds() {
    let (_scratch, mut workspace) = opened();
    workspace.relocate(Relocation::Embed(alias(BRICK, "base"))).unwrap();
    workspace
        .edit(set(WORLD, "/resources/red", json!({"path": "../materials/brick.material", "id": id(2)})))
        .unwrap();
    let destination = Some(path("red.material"));
    workspace
        .relocate(Relocation::Copy { alias: alias(WORLD, "red"), destination, entropy: entropy() })
        .unwrap();
    assert_ne!(get(&workspace, "red.material", "/resources/base/embedded/id"), id(3));
    assert_eq!(get(&workspace, "red.material", "/id"), get(&workspace, WORLD, "/resources/red/id"));
    assert!(text(&workspace, "red.material").contains("9007199254740993"));
}

#[test]
fn an_unknown_extension_pins_its_document_until_a_provider_covers_it() {
    let scratch = project();
    scratch.replace(
        BRICK,
        "\"name\"",
        "\"extensions\": {\"acme\": {\"map\": \"../art/glow.png\"}}, \"name\"",
    );
    let mut workspace = open(&scratch);
    for relocation in [Relocation::Embed(alias(WORLD, "brick")), moving(BRICK, "brick.material", false)] {
        assert_says(refusal(workspace.relocate(relocation)), &["unknown-extension", "acme", BRICK]);
    }
    let extract = || Relocation::Extract { alias: alias(WORLD, "glow"), destination: path("glow.material") };
    workspace.edit(set(WORLD, "/resources/glow/embedded/extensions", json!({"acme": {}}))).unwrap();
    assert_says(refusal(workspace.relocate(extract())), &["unknown-extension"]);
    // Neither a consumer's nor a holder's extension moves.
    workspace.undo().unwrap();
    workspace.edit(set(WORLD, "/extensions", json!({"acme": {}}))).unwrap();
    workspace.relocate(extract()).unwrap();
    workspace.relocate(moving(BASE, "base.material", true)).unwrap();

    scratch.replace(
        "scenekeep.json",
        "\"name\"",
        r#""providers": [{"extension": "acme", "files": ["/map"]}], "name""#,
    );
    let mut workspace = open(&scratch);
    workspace.relocate(moving(BRICK, "brick.material", false)).unwrap();
    assert_eq!(get(&workspace, "brick.material", "/extensions/acme/map"), "art/glow.png");
}

#[test]
fn names_that_start_from_a_referrer_follow_it() {
    let providers = r#"[{"suffix": ".map", "files": ["/part"]}, {"suffix": ".part", "files": ["/tiles"], "relativeTo": "referrer"}]"#;
    let scratch = Scratch::with([
        (
            "scenekeep.json",
            &*format!(
                r#"{{"format": "scenekeep.project", "version": 1, "name": "", "providers": {providers}}}"#
            ),
        ),
        ("a.map", r#"{"part": "parts/one.part"}"#),
        ("parts/one.part", r#"{"tiles": "tiles.png"}"#),
        ("tiles.png", ""),
    ]);
    let mut workspace = scenekeep::Workspace::open(scratch.path("a.map"), Default::default()).unwrap();
    workspace.relocate(moving("parts/one.part", "x/y/one.part", true)).unwrap();
    workspace.relocate(moving("a.map", "maps/a.map", true)).unwrap();
    assert_eq!(
        (get(&workspace, "x/y/one.part", "/tiles"), workspace.report().problems),
        (json!("../tiles.png"), vec![])
    );
    (0..2).for_each(|_| assert_eq!(workspace.undo().unwrap().problems, []));

    scratch.json("mv a.map deep/er/a.map");
    assert_eq!(saved(&scratch, "parts/one.part", "/tiles"), "../../tiles.png");
}

#[test]
fn bad_relocations_say_why() {
    let (scratch, mut workspace) = opened();
    scratch.write("taken.material", document("material", 9, ""));
    let extract = |name, to| Relocation::Extract { alias: alias(WORLD, name), destination: path(to) };
    for (relocation, words) in [
        (Relocation::Embed(alias(WORLD, "glow")), "embedded already"),
        (Relocation::Embed(alias(WORLD, "nothing")), "not a key"),
        (Relocation::Consolidate(alias(WORLD, "brick")), "no other alias"),
        (extract("brick", "x.material"), "has a file already"),
        (extract("glow", "taken.material"), "destination-exists"),
        (extract("glow", "aux.material"), "non-portable-name"),
        (extract("glow", "art"), "destination-exists"),
        (extract("glow", "glow.gltf"), "glow.gltf"),
        (moving(BRICK, BASE, true), "destination-exists"),
        (moving(BRICK, BRICK, true), "there already"),
        (moving(BRICK, "Art/brick.material", true), "case-collision"),
        (moving("art/brick.png", "brick.png", true), "a path of the project"),
    ] {
        assert_says(refusal(workspace.relocate(relocation)), &[words]);
        assert_eq!(workspace.revision().0, 1);
    }
}

#[test]
fn every_operation_works_from_an_envelope() {
    let scratch = project();
    let run = |operations: Value| {
        let mut all = operations;
        for envelope in all.as_array_mut().unwrap() {
            (envelope["protocol"], envelope["version"]) = (json!("scenekeep.edit"), json!(1));
        }
        scratch.write("edits.json", all.to_string());
        scratch.run("edit levels/main.world edits.json")
    };
    let done = run(json!([
        {"operation": "extract", "document": "main.world", "alias": "glow", "destination": "glow.material", "expectedRevision": 1},
        {"operation": "undo", "expectedRevision": 2},
        {"operation": "redo", "expectedRevision": 3},
        {"operation": "move", "document": "../prefabs/lamp.prefab", "destination": "lamp.prefab", "removeOld": true},
        {"operation": "copy", "document": "main.world", "alias": "brick"},
        {"operation": "embed", "document": "main.world", "within": ["brick"], "alias": "base"},
    ]));
    let refused = run(
        json!([{"operation": "move", "document": "main.world", "alias": "x"}, {"operation": "undo", "changes": []}]),
    );
    insta::assert_snapshot!([done, refused, run(json!([{"operation": "undo"}]))].concat());
}

#[test]
fn an_envelope_whose_destination_is_a_folder_is_refused() {
    let scratch = project();
    for destination in ["new/", "new\\", "new/."] {
        let envelope = json!({
            "protocol": "scenekeep.edit", "version": 1,
            "operation": "extract", "document": "main.world", "alias": "glow", "destination": destination,
        });
        scratch.write("edits.json", envelope.to_string());
        assert_says(scratch.run("edit levels/main.world edits.json"), &["names a folder", "/destination"]);
        assert!(!scratch.path("levels/new").exists());
    }
}
