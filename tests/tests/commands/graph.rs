//! Names, aliases, ids and cycles across documents.

use scenekeep_tests::scratch::{Scratch, document, id};

fn prefab(number: u32, places: &str, overrides: &str) -> String {
    let entity = format!(
        r#"{{"id": "inner", "components": {{"prefab": {{"resource": "p", "overrides": {{{overrides}}}}}}}}}"#
    );
    document(
        "prefab",
        number,
        &format!(r#""resources": {{"p": {{"path": "{places}"}}}}, "entities": [{entity}]"#),
    )
}

fn messages(scratch: &Scratch, line: &str) -> Vec<String> {
    let both = |problem: &serde_json::Value| {
        format!("{} {}", problem["message"].as_str().unwrap(), problem["hint"].as_str().unwrap())
    };
    scratch.json(line)["problems"].as_array().unwrap().iter().map(both).collect()
}

#[test]
fn wrong_case_is_an_error_with_the_right_spelling() {
    let scratch = Scratch::with([
        ("a.sound", &*document("sound", 1, r#""clips": ["WAV/bell.wav"]"#)),
        ("wav/Bell.wav", "media"),
    ]);
    assert_eq!(scratch.problems("check a.sound"), ["error case-mismatch a.sound /clips/0"]);
    assert!(messages(&scratch, "check a.sound")[0].ends_with("Write `wav/Bell.wav`."));
}

#[test]
fn a_composed_name_finds_a_decomposed_file_and_is_respelled_in_the_export() {
    let scratch = Scratch::with([
        ("p/a.sound", &*document("sound", 1, "\"clips\": [\"h\u{f6}he.wav\"]")),
        ("p/ho\u{308}he.wav", "media"),
    ]);
    assert_eq!(scratch.problems("export p/a.sound out"), ["warning non-portable-name a.sound /clips/0"]);
    assert_eq!(scratch.read("out/a.sound"), scratch.read("p/a.sound").replace('\u{f6}', "o\u{308}"));
    assert!(scratch.problems("verify out").is_empty());
}

#[test]
fn a_copied_file_is_reported_at_both_paths_and_is_only_a_warning_while_unused() {
    let scratch = Scratch::courtyard();
    scratch.write("courtyard/materials/copy.material", scratch.read("courtyard/materials/stone.material"));
    assert_eq!(scratch.problems("check courtyard"), ["warning duplicate-id materials/copy.material /id"]);
    assert!(scratch.problems("export courtyard out").is_empty());

    scratch.replace(
        "courtyard/levels/main.world",
        "\"resources\": {",
        r#""resources": {"copy": {"path": "../materials/copy.material"},"#,
    );
    assert_eq!(
        scratch.problems("check courtyard"),
        ["error duplicate-id materials/copy.material /id", "error duplicate-id materials/stone.material /id"]
    );
}

#[test]
fn two_worlds_may_name_each_other_and_two_aliases_one_file() {
    let naming = |number, other: &str| {
        document(
            "world",
            number,
            &format!(r#""resources": {{"a": {{"path": "{other}"}}, "b": {{"path": "./{other}"}}}}"#),
        )
    };
    let scratch = Scratch::with([("a.world", naming(1, "b.world")), ("b.world", naming(2, "a.world"))]);
    assert_eq!(scratch.json("check a.world"), serde_json::json!({"ok": true, "problems": [], "files": 2}));
}

#[test]
fn a_prefab_inside_itself_prints_the_chain() {
    let scratch = Scratch::with([
        ("c.prefab", prefab(1, "b.prefab", "")),
        ("b.prefab", prefab(2, "a.prefab", "")),
        ("a.prefab", prefab(3, "b.prefab", "")),
    ]);
    assert_eq!(
        scratch.problems("check c.prefab"),
        ["error cycle a.prefab /entities/0/components/prefab/resource"]
    );
    assert!(messages(&scratch, "check c.prefab")[0].contains("a.prefab → b.prefab → a.prefab"));
}

#[test]
fn a_material_cannot_be_its_own_ancestor_even_through_an_embedded_one() {
    let inner = document("material", 2, r#""parent": "up", "resources": {"up": {"path": "a.material"}}"#);
    let scratch = Scratch::with([(
        "a.material",
        document(
            "material",
            1,
            &format!(r#""parent": "in", "resources": {{"in": {{"embedded": {inner}}}}}"#),
        ),
    )]);
    assert!(messages(&scratch, "check a.material")[0].contains("a.material → a.material#in → a.material"));
}

#[test]
fn an_alias_must_exist_in_its_own_document_and_be_of_the_right_kind() {
    let embedded = document("particles", 3, r#""material": "bell""#);
    let resources = format!(
        r#""resources": {{"bell": {{"path": "bell.sound"}}, "dust": {{"embedded": {embedded}}}, "png": {{"path": "a.png"}}}}"#
    );
    let entities = r#""entities": [{"id": "a", "components": {"material": {"resource": "bell"}, "sound": {"resource": "gong"}}}]"#;
    let scratch = Scratch::with([
        ("a.world", document("world", 1, &format!("{resources}, {entities}"))),
        ("bell.sound", document("sound", 2, "")),
        ("a.png", "media".into()),
    ]);
    assert_eq!(
        scratch.problems("check a.world"),
        [
            "error malformed a.world /resources/dust/embedded/material",
            "error malformed a.world /resources/png/path",
            "error malformed a.world /entities/0/components/material/resource",
            "error malformed a.world /entities/0/components/sound/resource",
        ]
    );
}

#[test]
fn an_override_brings_its_own_files_and_is_warned_of_if_it_reaches_nothing() {
    let overrides = r#""inner/leaf": {"components": {"script": {"asset": "own.lua"}}}, "inner/lost": {}"#;
    let scratch = Scratch::with([
        ("top/a.prefab", prefab(1, "../b.prefab", overrides)),
        ("b.prefab", prefab(2, "c.prefab", "")),
        ("c.prefab", document("prefab", 3, r#""entities": [{"id": "leaf"}]"#)),
        ("top/own.lua", String::new()),
    ]);
    assert_eq!(
        scratch.problems("export top/a.prefab out --root ."),
        ["warning malformed top/a.prefab /entities/0/components/prefab/overrides/inner~1lost"]
    );
    assert_eq!(scratch.names("out/top"), ["a.prefab", "own.lua"]);
}

#[test]
fn gltf_uris_are_decoded_first_and_then_taken_literally() {
    let uris = ["old%20brick.png", "10%.png", "100%25.png", "a%41.png", "data:image/png;base64,AAAA"]
        .map(|uri| format!(r#"{{"uri": "{uri}"}}"#));
    let gltf = format!(r#"{{"asset": {{"version": "2.0"}}, "images": [{}]}}"#, uris.join(","));
    let scratch = Scratch::with([
        ("p/a.gltf", &*gltf),
        ("p/old brick.png", "media"),
        ("p/10%.png", "media"),
        ("p/100%.png", "media"),
        ("p/100%25.png", "media"),
        ("p/a%41.png", "media"),
    ]);
    assert!(scratch.problems("export p/a.gltf out").is_empty());
    assert_eq!(
        scratch.names("out"),
        ["10%.png", "100%.png", "a%41.png", "a.gltf", "old brick.png", "scenekeep-manifest.json"]
    );
}

#[test]
fn declared_providers_find_references_in_other_formats() {
    let providers = r#"[
        {"suffix": ".map", "files": ["/levels/*/file"]},
        {"suffix": ".level", "files": ["/**/image"], "relativeTo": "referrer"},
        {"format": "acme.quest", "id": "/id", "files": ["/voice"], "aliases": ["/reward"], "relativeTo": "root"}]"#;
    let descriptor = format!(
        r#"{{"format": "scenekeep.project", "version": 1, "name": "P", "defaultLevel": "maps/a.MAP", "providers": {providers}}}"#
    );
    let quest = format!(
        r#"{{"format": "acme.quest", "id": "{}", "voice": "hi.wav", "reward": "r", "resources": {{"r": {{"path": "r.sound"}}}}}}"#,
        id(1)
    );
    let scratch = Scratch::with([
        ("p/scenekeep.json", &*descriptor),
        (
            "p/maps/a.MAP",
            r#"{"levels": [{"file": "a/1.level"}, {"file": null}, {"file": ""}, {"file": "quest.dat"}]}"#,
        ),
        ("p/maps/a/1.level", r#"{"layers": [{"deep": {"image": "tiles.png"}}]}"#),
        ("p/maps/tiles.png", "media"),
        ("p/maps/quest.dat", &quest),
        ("p/maps/r.sound", &document("sound", 2, "")),
        ("p/hi.wav", "media"),
    ]);
    assert!(scratch.problems("export p out").is_empty());
    assert_eq!(scratch.json("verify out"), serde_json::json!({"ok": true, "problems": [], "files": 7}));
}

#[test]
fn what_an_undeclared_component_mentions_ships() {
    let components = r#"{"script": {"asset": "in.lua"}, "mine": {"a": "in.lua", "b": ["out.png"], "c": "no.png", "d": "Hello."}}"#;
    let world = document("world", 1, &format!(r#""entities": [{{"id": "a", "components": {components}}}]"#));
    let scratch = Scratch::with([("a.world", &*world), ("in.lua", ""), ("out.png", "media")]);
    assert!(scratch.problems("export a.world out").is_empty());
    assert_eq!(scratch.names("out"), ["a.world", "in.lua", "out.png", "scenekeep-manifest.json"]);
}

#[test]
fn checking_a_folder_reads_every_document_but_not_what_scans_skip() {
    let scratch = Scratch::courtyard();
    scratch.json("export courtyard courtyard/build");
    scratch.replace("courtyard/scenekeep.json", "\"version\": 1,", r#""version": 1, "ignore": ["drafts"],"#);
    for path in ["stray.material", "a.world.bak", ".hidden/a.world", "drafts/a.world", "build/a.world"] {
        scratch.write(&format!("courtyard/{path}"), "{");
    }
    assert_eq!(scratch.problems("check courtyard"), ["error malformed stray.material"]);
    assert!(scratch.problems("check courtyard/export.json").is_empty());
}

#[test]
fn a_fault_in_many_places_lists_ten_and_counts_the_rest() {
    let entities: Vec<_> = (0..25)
        .map(|n| format!(r#"{{"id": "{n}", "components": {{"mesh": {{"asset": "gone.glb"}}}}}}"#))
        .collect();
    let scratch = Scratch::with([(
        "a.world",
        document("world", 1, &format!("\"entities\": [{}]", entities.join(","))),
    )]);
    let messages = messages(&scratch, "check a.world");
    assert!(messages.len() == 10 && messages[9].contains("(and in 15 more places)"), "{messages:?}");
}
