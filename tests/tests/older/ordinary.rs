//! Each kind of file, as Windows, git and people save it, gives the clean result or a message that names the cause.

use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

use super::models::{exported, models, sample};

const ID: &str = "8f3e0c52-57a1-4d0e-9c1b-6d2f0b7a3e11";
const LFS: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:\
    0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef\nsize 12345\n";
const JSON: [&str; 7] =
    ["scenekeep.json", "plan.json", "edits.json", "main.world", "a.material", "a.map", "a.gltf"];
const OTHER_TEXT: [&str; 4] = ["a.obj", "flag.mtl", "a.x", "a.fbx"];
const BINARY: [&str; 4] = ["a.glb", "a.b3d", "a.3ds", "a.vox"];

/// A project in which each file names one that nothing else does, so that a misreading changes the export.
fn project() -> Scratch {
    let text =
        |name, texture| String::from_utf8(sample(name)).unwrap().replace("cloth.png", texture).into_bytes();
    let mesh = |name| json!({"id": name, "components": {"mesh": {"asset": name}}});
    let mut entities =
        Vec::from(["a.gltf", "a.obj", "a.x", "a.fbx", "a.glb", "a.b3d", "a.3ds", "a.vox"].map(mesh));
    entities[0]["components"]["mesh"]["node"] = json!(0);
    let documents = [
        json!({"format": "scenekeep.project", "version": 1, "name": "Plain", "export": "plan.json", "limits": {"depth": 9},
            "assets": [{"id": ID, "path": "a.map"}], "providers": [{"suffix": ".map", "files": ["/image"]}]}),
        json!({"format": "scenekeep.export", "version": 1, "roots": ["main.world", "a.map"], "limits": {"files": 99}}),
        json!({"protocol": "scenekeep.edit", "version": 1, "expectedRevision": 1, "operation": "edit",
            "changes": [{"path": "a.material", "revision": 1, "patch": [{"op": "add", "path": "/textures/normal", "value": "edit.png"}]}]}),
        json!({"format": "scenekeep.world", "version": 1, "id": "00000000-0000-4000-8000-00000000000a",
            "resources": {"a": {"path": "a.material", "id": ID}}, "entities": entities}),
        json!({"format": "scenekeep.material", "version": 1, "id": ID, "textures": {"baseColor": "material.png"}}),
        json!({"image": "map.png"}),
        json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{}], "images": [{"uri": "gltf.png"}]}),
    ];
    let scratch = Scratch::with(JSON.into_iter().zip(documents.map(|document| format!("{document:#}\n"))));
    let others = [
        sample("flag.obj"),
        text("flag.mtl", "mtl.png"),
        text("flag-text.x", "x.png"),
        text("flag.fbx", "fbx.png"),
    ];
    let banner =
        std::fs::read(scenekeep_tests::scratch::repository("testdata/courtyard/models/banner.glb")).unwrap();
    let binary = [banner, sample("flag.b3d"), sample("flag.3ds"), b"VOX ".into()];
    OTHER_TEXT
        .into_iter()
        .zip(others)
        .chain(BINARY.into_iter().zip(binary))
        .for_each(|(name, bytes)| scratch.write(name, bytes));
    for texture in ["edit", "material", "map", "gltf", "mtl", "x", "fbx", "cloth"] {
        scratch.write(&format!("{texture}.png"), "media");
    }
    scratch
}

/// Every file that ships once the edits are made, or all that was printed if anything was wrong.
fn outcome(scratch: &Scratch) -> Result<Vec<Value>, String> {
    let (edited, collected) = (scratch.json("edit main.world edits.json"), scratch.json("collect plan.json"));
    match [&edited, &collected].map(|result| &result["problems"]) == [&json!([]); 2] {
        true => Ok(collected["manifest"]["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| file["path"].clone())
            .collect()),
        false => Err(format!("{} {}", edited["problems"], collected["problems"])),
    }
}

/// Puts `change` on each of `files` in turn. The outcome must be the plain project's, or name `cause` and the file.
fn check(files: &[&str], cause: Option<&str>, change: impl Fn(&str) -> Vec<u8>) {
    let clean = outcome(&project()).unwrap();
    assert_eq!(clean.len(), 20);
    let mut wrong = Vec::new();
    for file in files {
        let scratch = project();
        scratch.write(file, change(&String::from_utf8_lossy(&scratch.files()[*file])));
        match (outcome(&scratch), cause) {
            (Ok(files), None) if files == clean => {}
            (Err(said), Some(cause)) if said.contains(cause) && said.contains(&format!("{file}\"")) => {}
            (other, _) => wrong.push(format!("{file}: {other:?}")),
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn wide(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn marks_encodings_and_line_ends_change_nothing() {
    let all = [&JSON[..], &OTHER_TEXT].concat();
    check(&all, None, |text| format!("\u{feff}{text}").into());
    check(&all, None, |text| text.replace('\n', "\r\n").into());
    check(&all, None, |text| text.replace('\n', "\r").into());
    check(&all, None, |text| text.trim_end().into());
    check(&all, None, |text| wide(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes));
    check(&all, None, |text| wide(&format!("\u{feff}{text}"), u16::to_be_bytes));
}

#[test]
fn utf_16_with_no_mark_is_named_in_json_and_read_elsewhere() {
    check(&JSON, Some("UTF-16"), |text| wide(text, u16::to_le_bytes));
    check(&OTHER_TEXT, None, |text| wide(text, u16::to_le_bytes));
}

#[test]
fn a_whole_number_may_have_a_fraction_of_zero() {
    check(&JSON, None, |text| {
        let float = |line: &str| match line.trim_end_matches(',') {
            bare if bare.ends_with(|letter: char| letter.is_ascii_digit()) => {
                format!("{bare}.0{}\n", &line[bare.len()..])
            }
            _ => format!("{line}\n"),
        };
        text.lines().map(float).collect::<String>().into()
    });
}

#[test]
fn null_is_an_absent_field() {
    let with_nulls = |file: &str, places: &[(&str, &str)]| {
        check(&[file], None, |text| {
            let mut json: Value = serde_json::from_str(text).unwrap();
            for (object, keys) in places {
                keys.split(' ').for_each(|key| json.pointer_mut(object).unwrap()[key] = Value::Null);
            }
            json.to_string().into()
        })
    };
    with_nulls(
        "scenekeep.json",
        &[
            ("", "defaultLevel settings ignore"),
            ("/limits", "files"),
            ("/assets/0", "name kind"),
            ("/providers/0", "format id aliases relativeTo keys"),
        ],
    );
    with_nulls(
        "plan.json",
        &[("", "projectRoot files dependencies extensions absent import providers limits")],
    );
    with_nulls(
        "edits.json",
        &[
            ("", "label expectedRevision document alias destination removeOld"),
            ("/changes/0", "source bytes delete entity sha256"),
        ],
    );
    with_nulls(
        "main.world",
        &[
            ("", "name settings extensions"),
            ("/resources/a", "id embedded"),
            ("/entities/1", "name parent visible"),
            ("/entities/1/components", "transform light"),
            ("/entities/1/components/mesh", "node shape size"),
        ],
    );
    with_nulls(
        "a.material",
        &[("", "resources parent shader engineShader values"), ("/textures", "emissive")],
    );
    with_nulls(
        "a.gltf",
        &[("", "buffers extensions extensionsUsed"), ("/images/0", "bufferView extensions")],
    );
}

#[test]
fn a_uuid_may_be_in_upper_case() {
    check(&["scenekeep.json", "main.world", "a.material"], None, |text| {
        text.replace(ID, &ID.to_uppercase()).into()
    });
}

#[test]
fn a_git_lfs_pointer_and_an_empty_file_are_named() {
    let mut all = [&JSON[..], &OTHER_TEXT, &BINARY, &["gltf.png"]].concat();
    check(&all, Some("Git LFS pointer"), |_| LFS.into());
    check(&all, Some("Git LFS pointer"), |_| LFS.replace('\n', "\r\n").into());
    // Exporters write an empty library for a model with no materials, and media may be any bytes.
    all.retain(|name| !["flag.mtl", "gltf.png"].contains(name));
    check(&all, Some("the file is empty"), |_| Vec::new());
}

#[test]
fn suffixes_may_be_in_upper_case() {
    let scratch = project();
    let shout = |text: &str| {
        ["world", "material", "map", "gltf", "obj", "mtl", "x", "fbx", "glb", "b3d", "3ds", "vox"]
            .iter()
            .fold(text.to_owned(), |text, word| {
                ["a", "main", "flag"].iter().fold(text, |text, stem| {
                    text.replace(&format!("{stem}.{word}"), &format!("{stem}.{}", word.to_uppercase()))
                })
            })
            .replace("plan.json", "plan.JSON")
    };
    let renamed = Scratch::with(scratch.files().into_iter().map(|(name, bytes)| {
        (
            shout(&name),
            String::from_utf8(bytes).map_or_else(|error| error.into_bytes(), |text| shout(&text).into()),
        )
    }));
    assert_eq!(renamed.problems("check ."), [""; 0]);
    assert_eq!(
        exported(&renamed, "plan.JSON"),
        Vec::from_iter(exported(&scratch, "plan.json").iter().map(|name| shout(name)))
    );
}

#[test]
fn names_may_hold_spaces_signs_and_other_scripts() {
    for stem in ["old brick", "100%", "a%20b", "wall #2", "[old] a+b&c", "стена", "石の壁", "جدار", "🧱"]
    {
        let scratch = project();
        let mut expected = Vec::new();
        for (file, texture) in [
            ("edits.json", "edit"),
            ("a.material", "material"),
            ("a.map", "map"),
            ("a.gltf", "gltf"),
            ("flag.mtl", "mtl"),
            ("a.x", "x"),
            ("a.fbx", "fbx"),
        ] {
            let name = format!("{stem}/{stem}{texture}.png");
            scratch.replace(file, &format!("{texture}.png"), &name);
            expected.push(name);
        }
        expected.extend([format!("{stem}.png"), format!("{stem}.txt")]);
        models(&[format!("{stem}.png").into()])
            .into_iter()
            .take(2)
            .for_each(|(file, bytes)| scratch.write(file, bytes));
        scratch.replace("plan.json", "\"a.map\"", &format!("\"a.map\", \"{stem}.txt\""));
        scratch.replace("scenekeep.json", "\"a.map\"", &format!("\"{stem}.txt\""));
        expected.iter().for_each(|name| scratch.write(name, "media"));
        let files = outcome(&scratch).unwrap();
        assert_eq!(expected.iter().find(|name| !files.contains(&json!(name))), None);
        assert_eq!(scratch.problems("check ."), [""; 0]);
        assert_eq!(exported(&scratch, "plan.json").len(), files.len());
    }
}
