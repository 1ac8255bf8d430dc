//! Projects in which one list or object of one file is long.

use scenekeep_tests::scratch::{Scratch, document};

use super::{Workload, list, project};

pub const WORKLOADS: [Workload; 7] = [
    ("patch: 200,000 keys added", added_keys, [&[], &["edit project/main.world edits.json"]]),
    (
        "plan: 25,000 folders and 25,000 globs",
        plan_entries,
        [&[], &["check project", "deps project --unused"]],
    ),
    ("embedded: 100,000 materials", embedded_materials, [&[], CONVERTING]),
    ("overrides: 200,000 on one instance", overrides, [&[], CONVERTING]),
    ("aliases: 100,000 to consolidate", aliases, [&[], &["edit project/main.world edits.json"]]),
    ("providers: 20,000", providers, [&[], &["check project", "collect project"]]),
    ("ignore: 20,000 patterns", ignore_patterns, [&[], &["check project", "deps project --unused"]]),
];

const CONVERTING: &[&str] = &["check project", "convert project/main.world scene.glb"];

/// A project whose only root is a world with these members.
fn with_world(fields: &str) -> Scratch {
    project(
        Scratch::with([("project/main.world", document("world", 0, fields))]),
        r#""roots": ["main.world"]"#,
    )
}

fn with_edits(scratch: Scratch, fields: &str) -> Scratch {
    scratch.write("edits.json", format!(r#"{{"protocol": "scenekeep.edit", "version": 1, {fields}}}"#));
    scratch
}

fn describe(scratch: &Scratch, fields: &str) {
    scratch.replace("project/scenekeep.json", "\"limits\"", &format!("{fields}, \"limits\""));
}

fn added_keys(scale: u32) -> Scratch {
    let patch =
        list(20_000 * scale, |at| format!(r#"{{"op": "add", "path": "/settings/k{at}", "value": 1}}"#));
    let edit = format!(r#""operation": "edit", "changes": [{{"path": "main.world", "patch": [{patch}]}}]"#);
    with_edits(with_world(r#""settings": {}"#), &edit)
}

fn plan_entries(scale: u32) -> Scratch {
    let count = 5_000 * scale;
    let scratch = Scratch::with((0..count).map(|at| (format!("project/data/{at}/a.lua"), "return 1")));
    let entries = list(count, |at| format!("\"data/{at}{}\"", if at % 2 == 0 { "" } else { "/*.lua" }));
    project(scratch, &format!("\"files\": [{entries}]"))
}

fn embedded_materials(scale: u32) -> Scratch {
    let material = |at| document("material", at + 1, &format!("\"name\": \"M{at}\""));
    let resources = list(10_000 * scale, |at| format!(r#""m{at}": {{"embedded": {}}}"#, material(at)));
    let entities = list(10_000 * scale, |at| {
        format!(
            r#"{{"id": "e{at}", "components": {{"mesh": {{"shape": "box"}}, "material": {{"resource": "m{at}"}}}}}}"#
        )
    });
    with_world(&format!(r#""resources": {{{resources}}}, "entities": [{entities}]"#))
}

fn overrides(scale: u32) -> Scratch {
    let overrides = list(20_000 * scale, |at| format!(r#""e{at}": {{"visible": false}}"#));
    let scratch = with_world(&format!(
        r#""resources": {{"crowd": {{"path": "crowd.prefab"}}}},
        "entities": [{{"id": "a", "components": {{"prefab": {{"resource": "crowd", "overrides": {{{overrides}}}}}}}}}]"#
    ));
    let entities = list(20_000 * scale, |at| format!(r#"{{"id": "e{at}"}}"#));
    scratch.write("project/crowd.prefab", document("prefab", 1, &format!("\"entities\": [{entities}]")));
    scratch
}

fn aliases(scale: u32) -> Scratch {
    let resources = list(10_000 * scale, |at| format!(r#""m{at}": {{"path": "stone.material"}}"#));
    let entities = list(10_000 * scale, |at| {
        format!(r#"{{"id": "e{at}", "components": {{"material": {{"resource": "m{at}"}}}}}}"#)
    });
    let scratch = with_world(&format!(r#""resources": {{{resources}}}, "entities": [{entities}]"#));
    scratch.write("project/stone.material", document("material", 1, ""));
    with_edits(scratch, r#""operation": "consolidate", "document": "main.world", "alias": "m0""#)
}

fn providers(scale: u32) -> Scratch {
    let scratch = Scratch::with((0..2_000 * scale).map(|at| (format!("project/data/a.kind{at}"), "{}")));
    let scratch = project(scratch, r#""roots": ["data"]"#);
    let providers = list(2_000 * scale, |at| format!(r#"{{"suffix": ".kind{at}", "files": ["/image"]}}"#));
    describe(&scratch, &format!("\"providers\": [{providers}]"));
    scratch
}

fn ignore_patterns(scale: u32) -> Scratch {
    let material = |at: u32| (format!("project/set{}/{at}.material", at / 100), document("material", at, ""));
    let scratch = project(Scratch::with((0..2_000 * scale).map(material)), r#""roots": ["**/*.material"]"#);
    let patterns = list(2_000 * scale, |at| match at % 3 {
        0 => format!("\"drafts/{at}\""),
        1 => format!("\"set{}/draft-{at}-*\"", at / 100),
        _ => format!("\"**/*.old{at}\""),
    });
    describe(&scratch, &format!("\"ignore\": [{patterns}]"));
    scratch
}
