use scenekeep::workspace::{Change, Relocation, SaveScope, Transaction};
use scenekeep::{Code, Digest, Disk, Options, Problem, Workspace, moment};
use scenekeep_tests::scratch::{Scratch, document, id};
use serde_json::json;

use super::fixture::*;
use super::relocation::moving;

#[test]
fn save_writes_one_document_and_says_when_it_needs_others() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    workspace
        .relocate(Relocation::Extract { alias: alias(WORLD, "glow"), destination: path("glow.material") })
        .unwrap();
    let why = refusal(workspace.save(&path(WORLD)));
    assert_says(&why, &[WORLD, "needs the unsaved `glow.material` [", "Save All"]);
    assert_eq!(on_disk(&scratch), files());
    for file in [BRICK, "glow.material", WORLD] {
        assert_eq!(names(workspace.save(&path(file)).unwrap().replaced()), [file]);
    }

    workspace.relocate(moving(LAMP, "lamp.prefab", true)).unwrap();
    assert_says(refusal(workspace.save(&path(LAMP))), &["needs the unsaved", WORLD, "`lamp.prefab`"]);
}

#[test]
fn a_change_based_on_other_content_is_refused_and_a_plan_shows_the_save_without_making_it() {
    let (scratch, mut workspace) = opened();
    let rename = |file: &str| {
        let change = Change::patch(path(BRICK), vec![add("/name", json!("Red"))]);
        Transaction::new("Rename").with(change.based_on(Digest::of(&files()[file])))
    };
    assert_says(refusal(workspace.edit(rename(BASE))), &[BRICK, "conflict"]);
    workspace.edit(rename(BRICK)).unwrap();
    assert_eq!(names(workspace.dirty()), [BRICK]);
    assert_eq!(on_disk(&scratch), files());
}

#[test]
fn save_all_minds_every_open_document_and_save_only_its_own() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    scratch.replace(LAMP, "Bulb", "Wick");
    assert_says(refusal(workspace.save_all()), &[LAMP, "conflict"]);
    workspace.save(&path(BRICK)).unwrap();
    workspace.edit(set(BRICK, "/name", "Blue")).unwrap();
    scratch.replace(BASE, "Base", "Root");
    assert_says(refusal(workspace.save(&path(BRICK))), &[BASE, "conflict"]);
}

#[test]
fn editing_goes_on_while_a_save_runs_on_another_thread() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    let saving = workspace.saving(SaveScope::Staged);
    let thread = std::thread::spawn(move || Disk::new().run(saving.start(moment())).unwrap());
    workspace.undo().unwrap();
    let late = workspace.preview(set(BRICK, "/name", "Brick")).unwrap();
    workspace.saved(&thread.join().unwrap());
    assert_eq!(names(workspace.dirty()), [WORLD]);
    // It was worked out before the save was known of, and puts back what the disk held then.
    workspace.accept(late).unwrap();
    assert_eq!(names(workspace.dirty()), [WORLD, BRICK]);
    workspace.save_all().unwrap();
    assert_eq!(on_disk(&scratch), files());
}

#[test]
fn an_undo_that_was_worked_out_during_a_save_leaves_the_file_dirty() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    let undo = workspace.preview(scenekeep::workspace::Action::Undo).unwrap();
    workspace.save_all().unwrap();
    workspace.accept(undo).unwrap();
    workspace.save_all().unwrap();
    assert_eq!(on_disk(&scratch), files());
}

#[test]
fn a_validator_can_veto_a_save() {
    let (scratch, mut workspace) = opened();
    workspace.add_validator(|snapshot, plan| {
        let name = get(snapshot, BRICK, "/name");
        let problem =
            Problem::warning(Code::Unsupported, format!("{} files", plan.changes.len()), "Name it.");
        vec![if name == "" { problem.as_a(scenekeep::Severity::Error) } else { problem }]
    });
    let window = workspace.open_draft(path(BRICK)).unwrap();
    workspace.draft_mut(window).unwrap().edit(set(BRICK, "/name", "")).unwrap();
    assert_says(refusal(workspace.save_all()), &["1 files", "Name it."]);
    assert_eq!(
        (on_disk(&scratch), names(workspace.draft(window).unwrap().unapplied())),
        (files(), names([BRICK]))
    );
    workspace.draft_mut(window).unwrap().edit(set(BRICK, "/name", "Red")).unwrap();
    assert_eq!(workspace.save_all().unwrap().problems().len(), 1);
}

#[test]
fn save_as_another_world_rebases_keeps_the_old_file_and_starts_a_new_history() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(WORLD, "/name", "Copy")).unwrap();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    // Save As is the way out when the old file has changed.
    scratch.replace(WORLD, "Wall", "Dyke");
    let old = scratch.read(WORLD);
    let receipt = workspace.save_as(&path(WORLD), scratch.path("copy.world"), None).unwrap();
    assert_eq!(names(receipt.replaced()), ["copy.world", BRICK]);
    assert_eq!((scratch.read(WORLD), workspace.opened()), (old, &path("copy.world")));
    assert_eq!(saved(&scratch, "copy.world", "/resources/glow/embedded/textures/emissive"), "art/glow.png");
    assert!(workspace.dirty().is_empty() && workspace.document(&path(WORLD)).is_none());
    assert_says(refusal(workspace.undo()), &["nothing to undo"]);
    assert_eq!(scratch.problems("check ."), [""; 0]);
    workspace.edit(set("copy.world", "/name", "Second")).unwrap();
    workspace.save_all().unwrap();
}

#[test]
fn save_as_of_a_resource_updates_its_users_and_can_be_undone() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    workspace.save_as(&path(BRICK), scratch.path("red.material"), None).unwrap();
    assert_eq!(
        saved(&scratch, WORLD, "/resources/brick"),
        json!({"path": "../red.material", "id": saved(&scratch, "red.material", "/id")})
    );
    assert_eq!(
        (scratch.read(BRICK).into_bytes(), scratch.problems("check .")),
        (files()[BRICK].clone(), vec![])
    );
    workspace.undo().unwrap();
    assert_eq!(
        [get(&workspace, BRICK, "/name"), get(&workspace, WORLD, "/resources/brick/id")],
        ["Red", &id(2)]
    );
}

#[test]
fn replacing_a_file_needs_its_observed_hash() {
    for old in [canonical("world", 9, json!({"name": "Old"})), "not a document".into()] {
        let (scratch, mut workspace) = opened();
        scratch.write("other.world", &old);
        let mut save_as = |hash| workspace.save_as(&path(WORLD), scratch.path("other.world"), hash);
        assert_says(refusal(save_as(None)), &["destination-exists"]);
        assert_says(refusal(save_as(Some(Digest::of(b"what was there before")))), &["conflict"]);
        assert_eq!(scratch.read("other.world"), old);
        save_as(Some(Digest::of(old.as_bytes()))).unwrap();
        assert_eq!(saved(&scratch, "other.world", "/entities/0/id"), "wall");
    }
}

#[test]
fn a_failed_save_as_leaves_the_workspace_where_it_was() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(WORLD, "/name", "Copy")).unwrap();
    let elsewhere = Scratch::empty();
    assert_says(
        refusal(workspace.save_as(&path(WORLD), elsewhere.path("copy.world"), None)),
        &["outside-root"],
    );
    assert_says(
        refusal(workspace.save_as(&path(WORLD), scratch.path(".git/copy.world"), None)),
        &["outside-root"],
    );
    assert_eq!((workspace.opened(), names(workspace.dirty())), (&path(WORLD), names([WORLD])));
    workspace.undo().unwrap();
}

#[test]
fn a_first_save_keeps_the_id_and_leaves_no_untitled_file() {
    let (scratch, elsewhere) = (project(), Scratch::empty());
    let create = || {
        Workspace::create(scratch.path("untitled.world"), document("world", 9, ""), Options::default())
            .unwrap()
    };
    let mut workspace = create();
    workspace.edit(set("untitled.world", "/resources", json!({"lamp": {"path": LAMP}}))).unwrap();
    assert_eq!((on_disk(&scratch), workspace.revision().0), (files(), 2));
    let receipt = workspace.save_as(&path("untitled.world"), scratch.path("levels/new.world"), None).unwrap();
    assert_eq!(names(receipt.replaced()), ["levels/new.world"]);
    assert_eq!(saved(&scratch, "levels/new.world", "/id"), id(9));
    assert_eq!(saved(&scratch, "levels/new.world", "/resources/lamp/path"), "../prefabs/lamp.prefab");

    let mut workspace = create();
    workspace.save_as(&path("untitled.world"), elsewhere.path("lone.world"), None).unwrap();
    workspace.edit(Transaction::new("").with(Change::bytes(path("notes.txt"), "hello").creating())).unwrap();
    workspace.save_all().unwrap();
    assert_eq!(names(on_disk(&elsewhere).keys()), ["lone.world", "notes.txt"]);
    assert!(!scratch.path("untitled.world").exists());
    assert_says(
        refusal(Workspace::create(scratch.path(WORLD), document("world", 9, ""), Options::default())),
        &["destination-exists"],
    );
}

#[test]
fn with_no_project_save_as_names_the_common_folder() {
    let scratch = Scratch::with([
        ("a/bell.sound", &*document("sound", 1, r#""clips": ["bell.wav"]"#)),
        ("a/bell.wav", ""),
    ]);
    let mut workspace = Workspace::open(scratch.path("a/bell.sound"), Options::default()).unwrap();
    let root = scenekeep::host_path(scratch.path("")).unwrap();
    assert_says(
        refusal(workspace.save_as(&path("bell.sound"), scratch.path("b/bell.sound"), None)),
        &[&format!("root {root},")],
    );
    let mut workspace = Workspace::open(scratch.path("a/bell.sound"), Options::default().root(root)).unwrap();
    workspace.save_as(&path("a/bell.sound"), scratch.path("b/bell.sound"), None).unwrap();
    assert_eq!(saved(&scratch, "b/bell.sound", "/clips/0"), "../a/bell.wav");
}
