use scenekeep::json::{Json, Operation, Pointer};
use scenekeep::reference::Subject;
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Code, Disk, Options, Workspace};
use scenekeep_core::reference::{Declaration, Pattern};
use scenekeep_tests::scratch::{Scratch, document};

use crate::rename;

const FIRST: &str = "{\r\n\t\"format\": \"acme.quest\",\r\n\t\"version\": 1,\r\n\t\"gold\": 9007199254740993,\r\n\t\"audio\": \"hi.wav\"\r\n}";
const THIRD: &str = "{\r\n\t\"format\": \"acme.quest\",\r\n\t\"version\": 3,\r\n\t\"gold\": 9007199254740993,\r\n\t\"voices\": [\r\n\t\t\"hi.wav\"\r\n\t]\r\n}";

/// Version 2 renamed `audio` to `voice`, and version 3 made it a list.
fn options() -> Options {
    let key = |key| Pointer::root().child(key);
    let mut quest = Declaration::new(Subject::Format("acme.quest".into()));
    quest.files.push(Pattern::parse("/voices/*").unwrap());
    let listed = move |quest: scenekeep::json::Value<'_>| {
        let value =
            Json::array([quest.get("voice").ok_or("it has no voice")?]).map_err(|error| error.to_string())?;
        Ok(vec![Operation::Remove { path: key("voice") }, Operation::Add { path: key("voices"), value }])
    };
    let renamed = move |_: scenekeep::json::Value<'_>| {
        Ok(vec![Operation::Move { from: key("audio"), path: key("voice") }])
    };
    Options::default().provider(quest).migration("acme.quest", 2, listed).migration("acme.quest", 1, renamed)
}

#[test]
fn an_older_document_is_migrated_step_by_step_and_saved_with_a_backup() {
    let scratch = Scratch::with([
        ("a.quest", FIRST),
        ("hi.wav", "media"),
        ("a.quest.bak", r#"{"format": "acme.quest", "taken": "just now"}"#),
    ]);
    let mut workspace = Workspace::open(scratch.path("a.quest"), options()).unwrap();
    assert_eq!(workspace.graph().dependencies(workspace.opened()), ["hi.wav".parse().unwrap()]);
    assert_eq!((workspace.dirty().len(), &*scratch.read("a.quest")), (1, FIRST));
    workspace.save_all().unwrap();
    assert_eq!([scratch.read("a.quest"), scratch.read("a.quest.bak")], [THIRD, FIRST]);
    assert!(
        workspace.dirty().is_empty()
            && Workspace::open(scratch.path("a.quest"), options()).unwrap().dirty().is_empty()
    );

    // A checkout brings the old version back under the open editor.
    scratch.write("a.quest", FIRST.replace("993", "994"));
    workspace.refresh().unwrap();
    workspace.edit(rename("a.quest", "Errand")).unwrap();
    workspace.save_all().unwrap();
    assert!(["\"version\": 3", "994", "Errand"].iter().all(|part| scratch.read("a.quest").contains(part)));
}

#[test]
fn an_export_ships_the_current_version_embedded_or_not_and_changes_no_source() {
    let world = document(
        "world",
        1,
        &format!(r#""resources": {{"a": {{"path": "a.quest"}}, "b": {{"embedded": {FIRST}}}}}"#),
    );
    let scratch = Scratch::with([("p/a.quest", FIRST), ("p/hi.wav", "media"), ("p/a.world", &world)]);
    Disk::new().export(scratch.path("p/a.world"), scratch.path("out"), options()).unwrap();
    assert_eq!(
        [scratch.read("out/a.quest"), scratch.read("p/a.quest"), scratch.read("p/a.world")],
        [THIRD, FIRST, &world]
    );
    assert!(scratch.read("out/a.world").contains("\"voices\"") && scratch.path("out/hi.wav").exists());
}

#[test]
fn a_newer_document_is_refused_and_left_untouched() {
    let ours = document("sound", 1, "").replace("\"version\": 1", "\"version\": 2");
    for (name, text, code) in [
        ("a.quest", THIRD.replace(": 3", ": 4"), Code::NewerFormat),
        ("a.sound", ours, Code::NewerFormat),
        ("a.quest", THIRD.replace(": 3", ": 2"), Code::Unsupported),
    ] {
        let scratch = Scratch::with([(name, &text)]);
        let mut workspace = Workspace::open(scratch.path(name), options()).unwrap();
        assert_eq!(
            workspace
                .graph()
                .problems()
                .iter()
                .map(|problem| (problem.code, &*problem.pointer))
                .collect::<Vec<_>>(),
            [(code, "/version")]
        );
        if code == Code::NewerFormat {
            for transaction in
                [rename(name, "New"), Transaction::new("").with(Change::bytes(name.parse().unwrap(), FIRST))]
            {
                assert!(workspace.edit(transaction).unwrap_err().has(code));
            }
        }
        workspace.save_all().unwrap();
        assert_eq!((scratch.names(""), scratch.read(name)), (vec![name.into()], text));
    }
}
