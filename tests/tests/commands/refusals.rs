//! Each reason for which an export fails: its code, file and place, exit status 1, and nothing left behind.

use scenekeep_tests::scratch::{Scratch, document, id};

const PLAN: &str = r#"{"format": "scenekeep.export", "version": 1, "roots": ["main.world"]}"#;

/// A project whose world has one entity with `components`, and further `fields`.
fn project(components: &str, fields: &str) -> Scratch {
    let world =
        document("world", 1, &format!(r#""entities": [{{"id": "a", "components": {components}}}]{fields}"#));
    Scratch::with([("p/export.json", PLAN), ("p/main.world", &world)])
}

fn naming(name: &str) -> Scratch {
    project(&format!(r#"{{"script": {{"asset": "{name}"}}}}"#), "")
}

const ASSET: &str = "main.world /entities/0/components/script/asset";

#[track_caller]
fn check(scratch: &Scratch, expected: &[&str]) {
    let (names, files) = (scratch.names(""), scratch.files());
    let expected: Vec<_> = expected.iter().map(|problem| format!("error {problem}")).collect();
    for command in ["export p/export.json builds/out", "check p/export.json", "collect p/export.json"] {
        assert_eq!(scratch.problems(command), expected, "{command}");
    }
    assert_eq!((scratch.names(""), scratch.files()), (names, files));
    assert!(!scratch.path("p/.scenekeep").exists());
}

#[test]
fn a_missing_file() {
    check(&naming("gone.lua"), &[&format!("missing-file {ASSET}")]);
}

#[test]
fn a_path_outside_the_root() {
    for name in [
        "../secret.lua",
        "..\\\\secret.lua",
        "/etc/passwd",
        "C:/Users/secret.lua",
        "https://example.com/a.lua",
        ".scenekeep/../../secret.lua",
    ] {
        let scratch = naming(name);
        scratch.write("secret.lua", "");
        check(&scratch, &[&format!("outside-root {ASSET}")]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_a_folder_or_out_of_the_root() {
    for (name, link, target, code) in [
        ("linked/a.lua", "p/linked", "real", "directory-link"),
        ("a.lua", "p/a.lua", "../secret.lua", "outside-root"),
        ("a.lua", "p/a.lua", "nowhere", "missing-file"),
    ] {
        let scratch = naming(name);
        scratch.write("p/real/a.lua", "");
        scratch.write("secret.lua", "");
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
        check(&scratch, &[&format!("{code} {ASSET}")]);
    }
}

#[cfg(unix)]
#[test]
fn a_link_to_a_folder_that_a_glob_would_enter() {
    let scratch = project("{}", "");
    scratch.replace("p/export.json", r#""main.world""#, r#""main.world", "scripts/**/*.lua""#);
    scratch.write("p/scripts/a.lua", "");
    std::os::unix::fs::symlink("..", scratch.path("p/scripts/loop")).unwrap();
    check(&scratch, &["directory-link export.json /roots/1"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_windows_cannot_hold() {
    for (written, file) in [
        ("aux.lua", "aux.lua"),
        ("what?/a.lua", "what?/a.lua"),
        ("a.lua.", "a.lua."),
        ("a\\\\b.lua", "a\\b.lua"),
    ] {
        let scratch = naming(written);
        scratch.write(&format!("p/{file}"), "");
        check(&scratch, &[&format!("non-portable-name {ASSET}")]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_case_or_unicode_collision() {
    for (one, other) in [("A.lua", "a.lua"), ("Lib/a.lua", "lib/b.lua")] {
        let scratch = naming(other);
        scratch.replace("p/export.json", "]}", &format!(r#"], "files": ["{one}"]}}"#));
        [one, other].into_iter().for_each(|name| scratch.write(&format!("p/{name}"), ""));
        let errors: Vec<_> = scratch
            .problems("export p/export.json out")
            .into_iter()
            .filter(|line| line.starts_with("error"))
            .collect();
        assert_eq!(errors, [format!("error case-collision {ASSET}")]);
        assert_eq!(scratch.names(""), ["p"]);
    }
    let scratch = naming("h\u{f6}he.lua");
    ["p/h\u{f6}he.lua", "p/ho\u{308}he.lua"].into_iter().for_each(|name| scratch.write(name, ""));
    check(&scratch, &[&format!("case-collision {ASSET}")]);
}

#[test]
fn conflicting_ids() {
    let embedded = document("material", 2, "");
    let scratch = project(
        "{}",
        &format!(r#", "resources": {{"a": {{"path": "a.material"}}, "b": {{"embedded": {embedded}}}}}"#),
    );
    scratch.write("p/a.material", &embedded);
    check(&scratch, &["duplicate-id a.material /id", "duplicate-id main.world /resources/b/embedded/id"]);

    let scratch =
        project("{}", &format!(r#", "resources": {{"a": {{"path": "a.material", "id": "{}"}}}}"#, id(3)));
    scratch.write("p/a.material", &embedded);
    check(&scratch, &["id-mismatch main.world /resources/a"]);
}

#[test]
fn an_unknown_extension() {
    let scratch = project(r#"{"mesh": {"asset": "a.gltf"}}"#, r#", "extensions": {"acme.notes": {}}"#);
    let nodes =
        r#"[{"extensions": {"ACME_audio": {"uri": "a.ogg"}}, "extras": {"extensions": {"not_one": 1}}}]"#;
    scratch.write(
        "p/a.gltf",
        format!(r#"{{"asset": {{"version": "2.0"}}, "extensionsUsed": ["ACME_audio"], "nodes": {nodes}}}"#),
    );
    check(
        &scratch,
        &[
            "unknown-extension a.gltf /nodes/0/extensions/ACME_audio",
            "unknown-extension main.world /extensions/acme.notes",
        ],
    );
}

#[test]
fn an_unscannable_model_with_no_sidecar_list() {
    for (model, place) in
        [("old.lwo", "old.lwo"), ("old.mystery", "main.world /entities/0/components/mesh/asset")]
    {
        let scratch = project(&format!(r#"{{"mesh": {{"asset": "{model}"}}}}"#), "");
        scratch.write(&format!("p/{model}"), "FORM");
        check(&scratch, &[&format!("undeclared-sidecars {place}")]);
    }
}

#[test]
fn an_uncompiled_shader() {
    let scratch = project("{}", r#", "resources": {"s": {"path": "a.shader"}}"#);
    scratch.write("p/a.shader", document("shader", 2, r#""stages": {"vertex": {"source": "a.glsl"}}"#));
    check(&scratch, &["uncompiled-shader a.shader /stages/vertex"]);
}

#[test]
fn a_damaged_model() {
    let glb =
        std::fs::read(scenekeep_tests::scratch::repository("testdata/courtyard/models/tower.glb")).unwrap();
    for bytes in
        [&glb[..glb.len() - 1], &glb[..30], &glb[..8], b"", b"version https://git-lfs.github.com/spec/v1\n"]
    {
        let scratch = project(r#"{"mesh": {"asset": "a.glb"}}"#, "");
        scratch.write("p/a.glb", bytes);
        check(&scratch, &["malformed a.glb"]);
    }
}

#[test]
fn an_existing_destination_even_an_empty_one() {
    let scratch = project("{}", "");
    std::fs::create_dir(scratch.path("out")).unwrap();
    assert_eq!(scratch.problems("export p/export.json out"), ["error destination-exists $SCRATCH/out"]);
    assert_eq!((scratch.names(""), scratch.names("out")), (vec!["out".into(), "p".into()], vec![]));
}

#[test]
fn a_plan_that_is_not_one() {
    let scratch = project("{}", "");
    scratch.replace("p/export.json", "scenekeep.export", "scenekeep.exprot");
    check(&scratch, &["unsupported export.json"]);
    scratch.write("p/export.json", PLAN.replace("]}", "],}"));
    check(&scratch, &["malformed $SCRATCH/p/export.json"]);
    scratch.write("p/export.json", PLAN.replace(": 1", ": 2"));
    check(&scratch, &["newer-format export.json /version"]);
}

#[test]
fn all_problems_come_in_one_run() {
    let scratch = Scratch::courtyard();
    std::fs::remove_file(scratch.path("courtyard/textures/cut stone.png")).unwrap();
    scratch.replace("courtyard/sounds/bell.sound", "bell.wav", "Bell.wav");
    scratch.replace("courtyard/sounds/water.sound", "water.wav", "../../water.wav");
    scratch.replace("courtyard/materials/grass.material", "\"version\": 1,", "\"version\": 1, // first");
    scratch.replace("courtyard/shaders/ripples.shader", "\"bytecode\"", "\"byteCode\"");
    scratch.replace("courtyard/scenekeep.json", "courtyard.tour", "courtyard.walk");
    scratch.replace("courtyard/export.json", "\"files\"", "\"flies\"");
    scratch.write("out", "");
    insta::assert_snapshot!(scratch.run("export courtyard out"));
}
