//! New documents, and placing, renaming and removing entities.

use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Code, Options, Workspace};
use scenekeep_tests::scratch::document;
use serde_json::{Value, json};

use super::{Game, each, model};

fn with_fields(kind: &str, number: u32, fields: Value) -> String {
    let text = fields.to_string();
    document(kind, number, &text[1..text.len() - 1])
}

fn instance(id: &str, resource: &str, overrides: Value) -> Value {
    json!({"id": id, "components": {"prefab": {"resource": resource, "overrides": overrides}}})
}

/// A lamp whose post is called `post`, a house that places it, and a street that places both and something else with a post.
fn town(post: &str) -> [(&'static str, String); 3] {
    let lamp = json!({"entities": [{"id": "bulb", "parent": post}, {"id": post}, {"id": "moth"}]});
    let house = json!({
        "resources": {"lamp": {"path": "lamp.prefab"}},
        "entities": [instance("post", "lamp", json!({"moth": {"parent": post}, post: {"visible": false}}))],
    });
    let sign: Value =
        serde_json::from_str(&with_fields("prefab", 4, json!({"entities": [{"id": "post"}]}))).unwrap();
    let inner = json!({"components": {"prefab": {"overrides": {post: {"name": "Inner"}}}}});
    let street = json!({
        "resources": {"house": {"path": "house.prefab"}, "sign": {"embedded": sign}},
        "entities": [
            instance("one", "house", json!({"post": inner, format!("post/{post}"): {"name": "Deep"}})),
            instance("post", "sign", json!({"post": {"name": "Other"}})),
        ],
    });
    [
        ("lamp.prefab", with_fields("prefab", 1, lamp)),
        ("house.prefab", with_fields("prefab", 2, house)),
        ("street.world", with_fields("world", 3, street)),
    ]
}

fn game_with_town() -> Game {
    Game::with(town("post").iter().map(|(path, text)| (*path, &**text)))
}

#[track_caller]
fn assert_town(game: &Game, post: &str) {
    for (path, text) in town(post) {
        assert_eq!(game.document(path), serde_json::from_str::<Value>(&text).unwrap(), "{path}");
    }
    game.assert_sound();
}

fn set_id(index: usize, id: &str) -> Operation {
    Operation::Replace {
        path: Pointer::parse(&format!("/entities/{index}/id")).unwrap(),
        value: Json::string(id),
    }
}

#[test]
fn a_patch_of_an_id_is_followed_in_closed_documents_and_undone_as_one() {
    let game = game_with_town();
    let before = town("post");
    let mut lamp = Workspace::open(game.path("lamp.prefab"), Options::default()).unwrap();
    let rename = Operation::Replace { path: Pointer::parse("/id").unwrap(), value: Json::string("pole") };
    lamp.edit(Transaction::new("").with(Change::patch_entity(lamp.opened().clone(), "post", vec![rename])))
        .unwrap();
    lamp.save_all().unwrap();
    assert_town(&game, "pole");
    lamp.undo().unwrap();
    lamp.save_all().unwrap();
    assert!(before.iter().all(|(path, text)| game.read(path) == *text));
}

#[test]
fn a_rename_in_a_draft_of_the_shared_prefab_is_followed_too() {
    let game = game_with_town();
    let mut house = Workspace::open(game.path("house.prefab"), Options::default()).unwrap();
    let lamp: scenekeep::ProjectPath = "lamp.prefab".parse().unwrap();
    let window = house.open_draft(lamp.clone()).unwrap();
    let rename = Transaction::new("").with(Change::patch(lamp, vec![set_id(1, "mast"), set_id(1, "pole")]));
    house.draft_mut(window).unwrap().edit(rename).unwrap();
    house.save_all().unwrap();
    assert_town(&game, "pole");
}

#[test]
fn an_embedded_prefab_has_ids_of_its_own() {
    let game = game_with_town();
    game.run("edit street.world --set /resources/sign/embedded/entities/0/id=pole");
    let street = game.document("street.world");
    assert_eq!(street["entities"][1], instance("post", "sign", json!({"pole": {"name": "Other"}})));
    game.assert_sound();
}

#[test]
fn ids_that_change_places_are_no_rename_and_a_taken_id_is_refused() {
    let game = game_with_town();
    let mut lamp = Workspace::open(game.path("lamp.prefab"), Options::default()).unwrap();
    let path = lamp.opened().clone();
    assert!(lamp.rename_entity(&path, "post", "moth").unwrap_err().has(Code::DuplicateId));
    lamp.edit(
        Transaction::new("").with(Change::patch(path.clone(), vec![set_id(1, "moth"), set_id(2, "post")])),
    )
    .unwrap();
    assert_eq!(lamp.dirty(), [path]);
}

#[test]
fn a_new_document_replaces_nothing_and_needs_a_project() {
    let game = Game::with([]);
    let made = game.run("new levels/cave.world --name Cave");
    assert_eq!(
        [&game.document("levels/cave.world")["id"], &made["format"]],
        [&made["id"], &json!("scenekeep.world")]
    );
    assert_eq!(game.refusal("new levels/cave.world"), ["destination-exists cave.world"]);
    assert_eq!(game.refusal("new levels/Cave.world"), ["case-collision Cave.world"]);
    assert_eq!(game.refusal("new ../out/a.prefab"), ["missing-file out"]);
}

#[test]
fn placing_names_entities_and_aliases_and_removing_clears_them() {
    let game = Game::with([("a.gltf", &*model("a.dds")), ("a.dds", ""), ("../b.gltf", &model("a.dds"))]);
    for (path, number) in [("x/lamp.prefab", 1), ("y/lamp.prefab", 2)] {
        game.write(path, document("prefab", number, ""));
    }
    for flags in ["a.gltf", "x/lamp.prefab --parent a", "y/lamp.prefab --parent lamp", "x/lamp.prefab"] {
        game.run(&format!("edit levels/main.world --place {flags}"));
    }
    let aliases = |level: &Value| Vec::from_iter(level["resources"].as_object().unwrap().keys().cloned());
    let level = game.document("levels/main.world");
    assert_eq!(each(&level["entities"], "id"), ["a", "lamp", "lamp-2", "lamp-3"]);
    assert_eq!(aliases(&level), ["lamp", "lamp-2"]);
    for (flags, error) in [
        ("a.gltf --entity a", "duplicate-id main.world"),
        ("a.dds", "unsupported a.dds"),
        ("../b.gltf", "outside-root b.gltf"),
    ] {
        assert_eq!(game.refusal(&format!("edit levels/main.world --place {flags}")), [error]);
    }
    assert_eq!(game.refusal("edit x/lamp.prefab --place x/lamp.prefab"), ["cycle lamp.prefab"]);

    game.run("edit levels/main.world --entity a --remove");
    let level = game.document("levels/main.world");
    assert_eq!((each(&level["entities"], "id"), aliases(&level)), (vec!["lamp-3"], vec!["lamp".into()]));
}
