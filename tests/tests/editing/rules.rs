//! The descriptor's providers change under an open workspace.

use scenekeep::Workspace;
use scenekeep_tests::scratch::Scratch;
use serde_json::json;

use super::fixture::*;

const DESCRIPTOR: &str = "scenekeep.json";
const DECAL: &str = "/entities/0/components/decal";

fn with_a_decal() -> (Scratch, Workspace) {
    let (scratch, mut workspace) = opened();
    scratch.write("art/moss.png", "moss");
    workspace.edit(set(WORLD, DECAL, json!({"image": "../art/moss.png"}))).unwrap();
    workspace.edit(set(WORLD, "/name", "Mossy")).unwrap();
    (scratch, workspace)
}

fn providers() -> serde_json::Value {
    json!([{"component": "decal", "files": ["/image"]}])
}

fn uses_moss(workspace: &Workspace) -> bool {
    workspace.graph().dependencies(&path(WORLD)).contains(&path("art/moss.png"))
}

#[test]
fn a_provider_that_another_program_declares_applies_to_unsaved_edits_and_to_the_history() {
    let (scratch, mut workspace) = with_a_decal();
    assert!(!uses_moss(&workspace));
    scratch.replace(DESCRIPTOR, "\"name\"", &format!("\"providers\": {}, \"name\"", providers()));
    assert_eq!(changed(&workspace.refresh().unwrap().unwrap()), ["art/moss.png"]);
    assert!(uses_moss(&workspace) && workspace.refresh().unwrap().is_none());
    assert_eq!((names(workspace.dirty()), get(&workspace, WORLD, "/name")), (names([WORLD]), json!("Mossy")));

    workspace.undo().unwrap();
    assert!(uses_moss(&workspace));
    assert_says(refusal(workspace.edit(set(WORLD, DECAL, json!({"image": "gone.png"})))), &["missing-file"]);
    workspace.undo().unwrap();
    assert_eq!(workspace.dirty(), []);

    // A descriptor that is being written leaves the last good rules in force.
    workspace.redo().unwrap();
    scratch.write(DESCRIPTOR, "{");
    workspace.refresh().unwrap();
    assert!(uses_moss(&workspace));
}

#[test]
fn a_provider_that_an_edit_declares_applies_once_it_is_saved() {
    let (_scratch, mut workspace) = with_a_decal();
    workspace.edit(set(DESCRIPTOR, "/providers", providers())).unwrap();
    workspace.save_all().unwrap();
    assert!(uses_moss(&workspace) && workspace.dirty().is_empty());
    assert_eq!(changed(&workspace.poll().unwrap().unwrap()), ["art/moss.png"]);
}
