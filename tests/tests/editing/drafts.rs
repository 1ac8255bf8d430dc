use scenekeep::graph::Address;
use scenekeep::host_path;
use scenekeep::workspace::{Change, DraftId, Relocation, SaveScope, Scope, Transaction};
use scenekeep_tests::scratch::id;
use serde_json::{Value, json};

use super::fixture::*;
use super::relocation::moving;

fn drafted(workspace: &mut scenekeep::Workspace, file: &str, scope: Scope, edit: Transaction) -> DraftId {
    let id = workspace.open_draft(path(file)).unwrap();
    let mut draft = workspace.draft_mut(id).unwrap();
    draft.set_scope(scope);
    draft.edit(edit).unwrap();
    id
}

fn rough(value: f64) -> Transaction {
    set(BRICK, "/values/roughness", value)
}

fn instance(entity: &str) -> Scope {
    Scope::Override { document: path(WORLD).into(), entity: entity.into() }
}

#[test]
fn a_draft_has_its_own_history_and_is_merged_as_one_entry() {
    let (_scratch, mut workspace) = opened();
    let window = drafted(&mut workspace, BRICK, Scope::Shared, rough(0.1));
    workspace.draft_mut(window).unwrap().edit(rough(0.2)).unwrap();
    workspace.draft_mut(window).unwrap().undo().unwrap();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    assert_eq!(get(&workspace, BRICK, "/values/roughness"), 0.9);

    assert_eq!(changed(&workspace.apply_draft(window).unwrap()), [BRICK]);
    assert_eq!(
        [get(&workspace, BRICK, "/values/roughness"), get(&workspace, BRICK, "/name")],
        [json!(0.1), json!("Red")]
    );
    assert_eq!(names(workspace.history().undo_labels()), ["Apply brick.material", "Patch"]);

    // The window now shows the merge, and its own undo takes back only its own edit.
    let mut draft = workspace.draft_mut(window).unwrap();
    draft.undo().unwrap();
    assert_eq!(
        [get(&draft, BRICK, "/values/roughness"), get(&draft, BRICK, "/name")],
        [json!(0.9), json!("Red")]
    );
}

#[test]
fn undo_and_relocation_wait_for_unapplied_changes() {
    let (scratch, mut workspace) = opened();
    workspace.edit(set(WORLD, "/name", "Main")).unwrap();
    let preview = workspace.preview(scenekeep::workspace::Action::Undo).unwrap();
    let window = drafted(&mut workspace, BRICK, Scope::Shared, rough(0.1));
    assert_says(refusal(workspace.undo()), &["not applied", BRICK]);
    assert_says(refusal(workspace.accept(preview)), &["not applied"]);
    assert_says(refusal(workspace.relocate(moving(LAMP, "lamp.prefab", true))), &["not applied"]);
    assert_says(refusal(workspace.save_as(&path(WORLD), scratch.path("b.world"), None)), &["not applied"]);

    workspace.draft_mut(window).unwrap().undo().unwrap();
    workspace.undo().unwrap();
    workspace.relocate(Relocation::Embed(alias(WORLD, "brick"))).unwrap();
    let embedded = Address { path: path(WORLD), aliases: vec!["brick".into()] };
    assert_eq!(workspace.draft(window).unwrap().resource(), &embedded);
    workspace.close_draft(window);
    assert_says(refusal(workspace.apply_draft(window)), &["not open"]);
}

#[test]
fn a_new_file_or_an_embedded_copy_leaves_the_shared_file_alone() {
    let new_file = Scope::NewFile { alias: alias(WORLD, "brick"), path: path("red.material") };
    for (scope, file, at) in [
        (new_file, "red.material", ""),
        (Scope::Embedded(alias(WORLD, "brick")), WORLD, "/resources/brick/embedded"),
    ] {
        let (scratch, mut workspace) = opened();
        let window = drafted(&mut workspace, BRICK, scope, rough(0.1));
        workspace.edit(set(WORLD, "/name", "Main")).unwrap();
        workspace.apply_draft(window).unwrap();
        assert_eq!(get(&workspace, file, &format!("{at}/values/roughness")), 0.1);
        assert_ne!(get(&workspace, file, &format!("{at}/id")), id(2));

        // From then on the window is of the copy.
        assert_eq!(workspace.draft(window).unwrap().resource().path, path(file));
        workspace.draft_mut(window).unwrap().edit(set(file, &format!("{at}/name"), "Red")).unwrap();
        workspace.save_all().unwrap();
        assert_eq!(
            [saved(&scratch, file, &format!("{at}/name")), saved(&scratch, WORLD, "/name")],
            ["Red", "Main"]
        );
        assert_eq!(scratch.read(BRICK).as_bytes(), files()[BRICK]);
        assert_eq!(scratch.problems("check ."), [""; 0]);
    }
}

#[test]
fn an_override_holds_only_what_changed_with_names_as_its_holder_writes_them() {
    let scratch = project();
    scratch.json("mv levels/main.world levels/deep/main.world");
    let world = "levels/deep/main.world";
    let mut workspace = scenekeep::Workspace::open(scratch.path(world), Default::default()).unwrap();
    let edits = vec![
        add("/values/roughness", json!(0.1)),
        add("/textures/normal", json!("../art/glow.png")),
        remove("/textures/baseColor"),
    ];
    let scope = Scope::Override { document: path(world).into(), entity: "gate".into() };
    let window = drafted(&mut workspace, BRICK, scope, patch(BRICK, edits));
    workspace.edit(set(world, "/entities/0", json!({"id": "first"}))).unwrap();
    workspace.apply_draft(window).unwrap();
    let overrides = "/entities/2/components/material/overrides";
    let expected = json!({"values": {"metallic": 1, "roughness": 0.1}, "textures": {"normal": "../../art/glow.png", "baseColor": null}});
    assert_eq!((get(&workspace, world, overrides), names(workspace.dirty())), (expected, names([world])));

    // The window goes on showing what it applied, so going back to the shared value is a change too.
    workspace.draft_mut(window).unwrap().edit(rough(0.9)).unwrap();
    workspace.apply_draft(window).unwrap();
    assert_eq!(get(&workspace, world, &format!("{overrides}/values/roughness")), 0.9);
}

#[test]
fn a_prefab_is_overridden_by_entity_and_the_holder_gains_the_aliases() {
    let (_scratch, mut workspace) = opened();
    let edits = vec![
        add("/resources", json!({"glow": {"path": "../materials/base.material"}})),
        add("/entities/0/components/material", json!({"resource": "glow"})),
    ];
    let window = drafted(&mut workspace, LAMP, instance("post"), patch(LAMP, edits));
    workspace.apply_draft(window).unwrap();
    let expected = json!({"bulb": {"components": {"material": {"resource": "glow-2"}}}});
    assert_eq!(get(&workspace, WORLD, "/entities/3/components/prefab/overrides"), expected);
    assert_eq!(get(&workspace, WORLD, "/resources/glow-2/path"), "../materials/base.material");

    workspace.draft_mut(window).unwrap().edit(set(LAMP, "/entities/-", json!({"id": "shade"}))).unwrap();
    assert_says(refusal(workspace.apply_draft(window)), &["can't add, remove or reorder", "shared file"]);
    workspace.draft_mut(window).unwrap().set_scope(instance("wall"));
    assert_says(refusal(workspace.apply_draft(window)), &["no entity `wall` whose material or prefab"]);
}

#[test]
fn an_embedded_resource_is_drafted_in_every_scope() {
    let name = "/resources/glow/embedded/name";
    let new_file = Scope::NewFile { alias: alias(WORLD, "glow"), path: path("glow.material") };
    for (scope, file, at) in [
        (Scope::Shared, WORLD, name),
        (Scope::Embedded(alias(WORLD, "glow")), WORLD, name),
        (new_file, "glow.material", "/name"),
        (instance("sign"), WORLD, "/entities/2/components/material/overrides/name"),
    ] {
        let (_scratch, mut workspace) = opened();
        let window =
            workspace.open_draft(Address { path: path(WORLD), aliases: vec!["glow".into()] }).unwrap();
        let mut draft = workspace.draft_mut(window).unwrap();
        draft.set_scope(scope);
        draft.edit(set(WORLD, name, "Neon")).unwrap();
        workspace.apply_draft(window).unwrap();
        assert_eq!(
            (get(&workspace, file, at), get(&workspace, WORLD, name) == "Neon"),
            (json!("Neon"), at == name)
        );
        assert!(workspace.draft(window).unwrap().unapplied().is_empty());
    }
}

#[test]
fn save_all_gathers_drafts_and_their_media_and_a_background_save_does_not() {
    let (scratch, mut workspace) = opened();
    let downloads = scenekeep_tests::scratch::Scratch::with([("bumps.png", "bumps")]);
    let copy = Change::copy_in(path("art/bumps.png"), host_path(downloads.path("bumps.png")).unwrap());
    let first = drafted(
        &mut workspace,
        BRICK,
        Scope::Shared,
        set(BRICK, "/textures/normal", "../art/bumps.png").with(copy),
    );
    drafted(&mut workspace, BRICK, Scope::Shared, rough(0.1));
    drafted(&mut workspace, BRICK, instance("wall"), rough(0.5));
    scenekeep::Disk::new().run(workspace.saving(SaveScope::Staged).start(scenekeep::moment())).unwrap();
    assert_eq!(on_disk(&scratch), files());

    let receipt = workspace.save_all().unwrap();
    assert_eq!(names(receipt.replaced()), ["art/bumps.png", WORLD, BRICK]);
    assert_eq!(receipt.revised().unwrap().label, "Apply 3 drafts");
    assert_eq!(
        (&*scratch.read("art/bumps.png"), saved(&scratch, BRICK, "/values/roughness")),
        ("bumps", json!(0.1))
    );
    assert_eq!(
        saved(&scratch, WORLD, "/entities/0/components/material/overrides"),
        json!({"values": {"roughness": 0.5}})
    );
    assert!(workspace.dirty().is_empty() && workspace.draft(first).unwrap().unapplied().is_empty());
    workspace.undo().unwrap();
    assert_eq!(get(workspace.draft(first).unwrap(), BRICK, "/textures/normal"), Value::Null);
}

#[test]
fn two_drafts_that_change_one_value_stop_the_save_and_both_survive() {
    let (scratch, mut workspace) = opened();
    let windows = [0.1, 0.2].map(|value| drafted(&mut workspace, BRICK, Scope::Shared, rough(value)));
    assert_says(
        refusal(workspace.save_all()),
        &[BRICK, "/values/roughness", "another draft has 0.1", "the draft has 0.2"],
    );
    assert_eq!((on_disk(&scratch), workspace.revision().0), (files(), 1));
    assert_eq!(
        windows.map(|window| get(workspace.draft(window).unwrap(), BRICK, "/values/roughness")),
        [0.1, 0.2]
    );
    workspace.close_draft(windows[0]);
    workspace.save_all().unwrap();
    assert_eq!(saved(&scratch, BRICK, "/values/roughness"), 0.2);
}

#[test]
fn a_draft_that_is_edited_during_save_all_loses_nothing() {
    let (scratch, mut workspace) = opened();
    let window = drafted(&mut workspace, BRICK, Scope::Shared, rough(0.1));
    let saving = workspace.saving(SaveScope::All);
    workspace.draft_mut(window).unwrap().edit(rough(0.2)).unwrap();
    workspace.edit(set(BRICK, "/name", "Red")).unwrap();
    let receipt = scenekeep::Disk::new().run(saving.start(scenekeep::moment())).unwrap();
    workspace.saved(&receipt);
    // What the save wrote must not be taken back by the next one, which has no drafts in it.
    workspace.save(&path(BRICK)).unwrap();
    assert_eq!(
        [saved(&scratch, BRICK, "/values/roughness"), saved(&scratch, BRICK, "/name")],
        [json!(0.1), json!("Red")]
    );
    workspace.save_all().unwrap();
    assert_eq!(saved(&scratch, BRICK, "/values/roughness"), 0.2);
}

#[test]
fn a_draft_id_is_not_used_again_after_a_switch() {
    let (scratch, mut workspace) = opened();
    let old = workspace.open_draft(path(BRICK)).unwrap();
    workspace.switch_to(scratch.path(CLOSED)).unwrap();
    assert_ne!(workspace.open_draft(path(BRICK)).unwrap(), old);
}
