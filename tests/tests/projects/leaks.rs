//! What must not ship: dot-files, and the junk that editors and sync clients leave.

use scenekeep::project::{NewAsset, Scaffold};
use scenekeep::{Code, Options, Workspace, host_path};
use scenekeep_tests::scratch::{Scratch, document, files_of};

const SECRET: &str = "TOKEN=dummy!";
const DESCRIPTOR: &str =
    r#"{"format": "scenekeep.project", "version": 1, "name": "P", "defaultLevel": "main.world"}"#;

fn plan(members: &str) -> String {
    format!(r#"{{"format": "scenekeep.export", "version": 1, {members}}}"#)
}

/// A model that would carry the file at `uri` into a GLB.
fn gltf(uri: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "buffers": [{{"uri": "{uri}", "byteLength": 12}}], "bufferViews": [{{"buffer": 0, "byteLength": 12}}]}}"#
    )
}

fn project(model: &str, text: &str) -> Scratch {
    let entities =
        format!(r#""entities": [{{"id": "a", "components": {{"mesh": {{"asset": "{model}"}}}}}}]"#);
    Scratch::with([
        ("p/scenekeep.json", DESCRIPTOR),
        ("p/main.world", &document("world", 1, &entities)),
        (&format!("p/{model}"), text),
        ("p/.env", SECRET),
        ("p/.git/config", SECRET),
    ])
}

fn assert_nothing_leaks(scratch: &Scratch, model: &str) {
    for line in [
        "check p",
        "export p out",
        "export p out.zip",
        "pack p out.skpack --store",
        "new copy --from p/main.world",
    ] {
        assert!(
            scratch.problems(line).iter().any(|problem| problem.starts_with("error hidden-file")),
            "{line}"
        );
    }
    scratch.json(&format!("convert p/{model} model.glb --keep-going"));
    scratch.json("convert p/main.world level.glb --keep-going");
    let mut other =
        Workspace::new_project(scratch.path("other"), Scaffold::default(), Options::default()).unwrap();
    let asset = NewAsset::new(host_path(scratch.path(&format!("p/{model}"))).unwrap());
    assert!(other.import_asset(asset).unwrap_err().has(Code::HiddenFile));
    for (path, bytes) in scratch.files().into_iter().filter(|(path, _)| !path.starts_with("p/")) {
        assert!(!String::from_utf8_lossy(&bytes).contains(SECRET), "{path}");
    }
}

#[test]
fn no_spelling_of_a_name_reaches_a_hidden_file() {
    for uri in [".env", "%2Eenv", ".ENV", "a/../.git/config", ".git\\\\config"] {
        assert_nothing_leaks(&project("a.gltf", &gltf(uri)), "a.gltf");
    }
    let scratch = project("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3\n");
    scratch.write("p/a.mtl", "newmtl a\nmap_Kd C:\\art\\.env\n");
    assert_nothing_leaks(&scratch, "a.obj");
}

#[cfg(unix)]
#[test]
fn no_link_reaches_a_hidden_file() {
    let scratch = project("a.gltf", &gltf("data/a.bin"));
    scratch.write("p/data/b.txt", "");
    std::os::unix::fs::symlink("../.git/config", scratch.path("p/data/a.bin")).unwrap();
    assert_nothing_leaks(&scratch, "a.gltf");
    for line in ["data", "data/*", "data/a.bin"] {
        scratch.write("p/plan.json", plan(&format!(r#""files": ["{line}"]"#)));
        assert_eq!(scratch.problems("export p/plan.json out"), ["error hidden-file plan.json /files/0"]);
    }
    scratch.json("new whole --from p");
    assert_eq!(scratch.names("whole/data"), ["b.txt"]);
}

#[test]
fn neither_a_provider_nor_a_stray_manifest_nor_another_plan_allows_one() {
    let scratch = project("a.gltf", r#"{"asset": {"version": "2.0"}}"#);
    scratch.replace(
        "p/scenekeep.json",
        "}",
        r#", "files": [".env"], "providers": [{"path": "a.gltf", "sidecars": [".env"]}]}"#,
    );
    scratch.write("p/kit/plan.json", plan(r#""files": [".env"]"#));
    scratch.write(
        "p/scenekeep-manifest.json",
        r#"{"format": "scenekeep.manifest", "version": 1, "roots": [], "files": [{"path": ".env"}]}"#,
    );
    for line in ["export p out", "new copy --from p/main.world"] {
        assert_eq!(scratch.problems(line), ["error hidden-file a.gltf"]);
    }
}

#[test]
fn a_name_that_is_not_followed_is_not_copied_either() {
    let scratch = project("a.gltf", "");
    scratch.write(
        "p/main.world",
        document("world", 1, r#""entities": [{"id": "a", "components": {"own": ".git/config"}}]"#),
    );
    for (line, copy) in [("new level --from p/main.world", "level"), ("new whole --from p", "whole")] {
        assert!(scratch.problems(line).is_empty());
        assert!(!scratch.path(copy).join(".git").exists());
    }
}

#[test]
fn a_plan_that_spells_the_name_ships_it_and_lets_references_reach_it() {
    for line in [".cache/a.bin", ".cache", ".cache/*.bin", "**/.cache/*"] {
        let scratch = project("a.gltf", &gltf(".cache/a.bin"));
        scratch.write("p/.cache/a.bin", "twelve bytes");
        scratch.write("p/.cache/.lock", "");
        scratch.write("p/plan.json", plan(&format!(r#""roots": ["main.world"], "files": ["{line}"]"#)));
        scratch.replace("p/scenekeep.json", "}", r#", "export": "plan.json"}"#);
        for command in [
            "export p out",
            "verify out",
            "convert p/a.gltf a.glb",
            "new copy --from p/main.world",
            "check copy",
        ] {
            assert_eq!(scratch.problems(command), [""; 0], "{line}: {command}");
        }
        assert!(files_of(&scratch.path("out")).keys().eq([
            ".cache/a.bin",
            "a.gltf",
            "main.world",
            "scenekeep-manifest.json"
        ]));
    }
}

#[test]
fn a_file_in_use_cannot_be_moved_into_hiding() {
    let scratch = project("a.gltf", &gltf("a.bin"));
    scratch.write("p/a.bin", "twelve bytes");
    for line in ["mv p/a.bin p/.a.bin", "mv p/a.gltf p/.drafts/a.gltf"] {
        assert_eq!(scratch.json(line)["problems"][0]["code"], "hidden-file");
    }
    assert_eq!(scratch.problems("check p"), [""; 0]);
    scratch.write("p/unused.bin", "bytes");
    assert_eq!(scratch.json("mv p/unused.bin p/.unused.bin")["ok"], true);
}

#[test]
fn moving_the_file_out_of_hiding_fixes_the_reference() {
    let scratch = project("a.gltf", &gltf(".cache/a.bin"));
    scratch.write("p/.cache/a.bin", "twelve bytes");
    assert_eq!(scratch.json("mv p/.cache/a.bin p/a.bin")["ok"], true);
    assert_eq!(scratch.problems("check p"), [""; 0]);
}

#[test]
fn folders_and_globs_leave_out_junk_unless_they_spell_it() {
    let names = [
        "a.lua",
        "a.lua~",
        "a.lua.orig",
        "Thumbs.db",
        "a (conflicted copy 2026-01-01).lua",
        "__MACOSX/a.lua",
    ];
    let scratch = Scratch::with(names.map(|name| (format!("s/{name}"), "")));
    for (lines, expected) in [
        (r#""s""#, &["s/a.lua"][..]),
        (r#""**/*.lua""#, &["s/a.lua"]),
        (r#""s/*.orig", "s/Thumbs.db", "s/__MACOSX""#, &["s/Thumbs.db", "s/__MACOSX/a.lua", "s/a.lua.orig"]),
    ] {
        scratch.write("plan.json", plan(&format!(r#""files": [{lines}]"#)));
        let answer = scratch.json("collect plan.json --strict");
        let files = answer["manifest"]["files"].as_array().unwrap();
        assert_eq!(Vec::from_iter(files.iter().map(|file| file["path"].as_str().unwrap())), expected);
    }
}

#[test]
fn verify_reports_every_extra_file() {
    let scratch = Scratch::courtyard();
    scratch.json("export courtyard out");
    let extras = [
        ".env",
        ".git/config",
        ".scenekeep/trash/a",
        "Thumbs.db",
        "a.bak",
        "old/a.txt",
        "old/scenekeep-manifest.json",
    ];
    extras.iter().for_each(|path| scratch.write(&format!("out/{path}"), ""));
    assert_eq!(scratch.problems("verify out"), extras.map(|path| format!("warning corrupt {path}")));
}
