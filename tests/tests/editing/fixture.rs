//! A small project, and short ways to edit and read it.

use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::workspace::{Alias, Change, Revised, Snapshot, Transaction};
use scenekeep::{Entropy, Error, Moment, Options, ProjectPath, Time, Workspace};
use scenekeep_tests::scratch::{Files, Scratch, document, id};
use serde_json::{Value, json};

pub const WORLD: &str = "levels/main.world";
pub const BRICK: &str = "materials/brick.material";
pub const BASE: &str = "materials/base.material";
pub const LAMP: &str = "prefabs/lamp.prefab";
pub const CLOSED: &str = "levels/closed.world";

pub const MOMENT: Moment = Moment { time: Time(0), entropy: Entropy([1; 16]) };

pub fn canonical(kind: &str, number: u32, fields: Value) -> String {
    let fields = fields.to_string();
    Json::parse(document(kind, number, &fields[1..fields.len() - 1])).unwrap().value().canonical()
}

pub fn files() -> Files {
    let glow = json!({"format": "scenekeep.material", "version": 1, "id": id(5), "textures": {"emissive": "../art/glow.png"}});
    let world = json!({
        "resources": {
            "brick": {"path": "../materials/brick.material", "id": id(2)},
            "glow": {"embedded": glow},
            "lamp": {"path": "../prefabs/lamp.prefab"},
        },
        "entities": [
            {"id": "wall", "name": "Wall", "components": {"material": {"resource": "brick"}, "transform": {"translation": [0, 0, 0]}}},
            {"id": "gate", "name": "Gate", "components": {"material": {"resource": "brick", "overrides": {"values": {"metallic": 1}}}}},
            {"id": "sign", "name": "Sign", "components": {"material": {"resource": "glow"}}},
            {"id": "post", "name": "Post", "components": {"prefab": {"resource": "lamp"}}},
        ],
    });
    let brick = json!({
        "name": "Brick", "parent": "base", "resources": {"base": {"path": "base.material"}},
        "textures": {"baseColor": "../art/brick.png"}, "values": {"metallic": 0, "roughness": 0.9},
    });
    let lamp = json!({"entities": [{"id": "bulb", "name": "Bulb", "components": {"mesh": {"asset": "../art/bulb.gltf"}}}]});
    let closed = json!({"resources": {"b": {"path": "../materials/brick.material"}}});
    let files = [
        ("scenekeep.json", r#"{"format": "scenekeep.project", "version": 1, "name": "Test", "defaultLevel": "levels/main.world"}"#.into()),
        (WORLD, canonical("world", 1, world)),
        (BRICK, canonical("material", 2, brick)),
        // Not as Scenekeep would lay it out.
        (BASE, format!("\u{feff}{}", document("material", 3, "\"name\" :\t\"Base\", \"big\": 9007199254740993").replace('\n', "\r\n"))),
        (LAMP, canonical("prefab", 4, lamp)),
        (CLOSED, canonical("world", 6, closed)),
        ("art/bulb.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "glow.png"}]}"#.into()),
        ("art/brick.png", "brick".into()),
        ("art/glow.png", "glow".into()),
    ];
    files.into_iter().map(|(path, text)| (path.into(), text.into_bytes())).collect()
}

pub fn project() -> Scratch {
    Scratch::with(files())
}

pub fn open(scratch: &Scratch) -> Workspace {
    Workspace::open(scratch.path(WORLD), Options::default()).unwrap()
}

pub fn opened() -> (Scratch, Workspace) {
    let scratch = project();
    let workspace = open(&scratch);
    (scratch, workspace)
}

pub fn path(text: &str) -> ProjectPath {
    text.parse().unwrap()
}

pub fn alias(document: &str, name: &str) -> Alias {
    Alias::new(path(document), name)
}

pub fn add(pointer: &str, value: Value) -> Operation {
    Operation::Add { path: Pointer::parse(pointer).unwrap(), value: Json::new(&value).unwrap() }
}

pub fn remove(pointer: &str) -> Operation {
    Operation::Remove { path: Pointer::parse(pointer).unwrap() }
}

pub fn patch(file: &str, operations: Vec<Operation>) -> Transaction {
    Transaction::new("Patch").with(Change::patch(path(file), operations))
}

/// Sets a member, or inserts an item.
pub fn set(file: &str, pointer: &str, value: impl Into<Value>) -> Transaction {
    patch(file, vec![add(pointer, value.into())])
}

pub fn text(snapshot: &Snapshot, file: &str) -> String {
    String::from_utf8(snapshot.content(&path(file)).unwrap().to_bytes().into()).unwrap()
}

pub fn parsed(text: &str) -> Value {
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap()
}

/// A staged value, or null.
pub fn get(snapshot: &Snapshot, file: &str, pointer: &str) -> Value {
    parsed(&text(snapshot, file)).pointer(pointer).cloned().unwrap_or_default()
}

/// A saved value, or null.
pub fn saved(scratch: &Scratch, file: &str, pointer: &str) -> Value {
    parsed(&scratch.read(file)).pointer(pointer).cloned().unwrap_or_default()
}

pub fn names(paths: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
    paths.into_iter().map(|path| path.to_string()).collect()
}

pub fn changed(revised: &Revised) -> Vec<String> {
    let mut paths = names(revised.files.iter().map(|file| &file.path));
    paths.sort();
    paths
}

/// The first error of a refusal, as `path: message [code] hint`.
#[track_caller]
pub fn refusal<T>(result: Result<T, impl Into<Error>>) -> String {
    let Err(error) = result else { panic!("it was not refused") };
    let problem = error.into().into_problems().into_iter().find(|problem| problem.is_error()).unwrap();
    format!("{problem} {}", problem.hint)
}

#[track_caller]
pub fn assert_says(text: impl AsRef<str>, words: &[&str]) {
    let text = text.as_ref();
    words.iter().for_each(|word| assert!(text.contains(word), "no `{word}` in: {text}"));
}

/// The files, less any backups.
pub fn on_disk(scratch: &Scratch) -> Files {
    scratch.files().into_iter().filter(|(path, _)| !path.ends_with(".bak")).collect()
}
