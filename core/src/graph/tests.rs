use super::{Graph, Options, Purpose};
use crate::job::MemoryHost;
use crate::path::{HostPath, ProjectPath};

/// A GLB that names one image.
pub(super) fn glb(uri: &str, data: &[u8]) -> Vec<u8> {
    let mut json = format!(r#"{{"images": [{{"uri": "{uri}"}}], "asset": {{"version": "2.0"}}}}"#);
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + data.len()), word(json.len()), *b"JSON"];
    [header.as_flattened(), json.as_bytes(), &word(data.len()), b"BIN\0", data].concat()
}

/// The graph of one file of the project in `/p`.
pub(super) fn open(host: &mut MemoryHost, name: &str) -> Graph {
    let root = HostPath::new("/p");
    Graph::open(root.join(name), Purpose::Ship, Options::default().root(root)).run(host).unwrap()
}

fn document(kind: &str, id: u8, fields: &str) -> String {
    format!(
        r#"{{"format": "scenekeep.{kind}", "version": 1, "id": "00000000-0000-4000-8000-0000000000{id:02}", {fields}}}"#
    )
}

fn sound(clip: &str) -> String {
    document("sound", 1, &format!(r#""clips": [{}]"#, crate::json::quote(clip)))
}

fn material(id: u8, parent: &str) -> String {
    document("material", id, &format!(r#""parent": "p", "resources": {{"p": {{"path": "{parent}"}}}}"#))
}

/// Opens the first of `files`, and compares the other files that it reaches, and its problems.
#[track_caller]
fn check(files: &[(&str, &str)], reached: &[&str], problems: &[&str]) -> Graph {
    let mut host =
        MemoryHost::from_iter(files.iter().map(|(name, text)| (format!("/p/{name}"), text.to_string())));
    let graph = open(&mut host, files[0].0);
    let others = graph.files().map(ProjectPath::as_str).filter(|path| *path != files[0].0);
    assert_eq!(Vec::from_iter(others), reached);
    let found = graph
        .problems()
        .into_iter()
        .map(|problem| format!("{:?} {:?} {}", problem.severity, problem.code, problem.path));
    assert_eq!(Vec::from_iter(found), problems);
    graph
}

#[test]
fn a_name_is_forgiven_what_would_work_on_some_machine() {
    for (name, problems) in [
        ("../wav/é.wav", &[][..]),
        ("..\\wav\\é.wav", &["Warning NonPortableName s/a.sound"]),
        ("/p/wav/é.wav", &["Warning NonPortableName s/a.sound"]),
        ("../wav/e\u{301}.wav", &["Warning NonPortableName s/a.sound"]),
        ("../WAV/é.wav", &["Error CaseMismatch s/a.sound"]),
    ] {
        check(&[("s/a.sound", &sound(name)), ("wav/é.wav", "")], &["wav/é.wav"], problems);
    }
}

#[test]
fn a_name_never_reaches_outside_the_root_a_hidden_file_or_a_folder() {
    for (name, problem) in [
        ("../b.wav", "Error OutsideRoot a.sound"),
        ("https://example.com/b.wav", "Error OutsideRoot a.sound"),
        (".secret/b.wav", "Error HiddenFile a.sound"),
        ("wav", "Error MissingFile a.sound"),
    ] {
        check(&[("a.sound", &sound(name)), (".secret/b.wav", ""), ("wav/b.wav", "")], &[], &[problem]);
    }
}

#[test]
fn a_uri_is_decoded_first_and_then_taken_as_it_is() {
    let gltf = r#"{"asset": {"version": "2.0"}, "images": [{"uri": "a%20b.png"}, {"uri": "c%20d.png"}]}"#;
    check(
        &[("m.gltf", gltf), ("a b.png", ""), ("a%20b.png", ""), ("c%20d.png", "")],
        &["a b.png", "c%20d.png"],
        &[],
    );
}

#[test]
fn a_map_is_sought_from_its_library_then_from_the_model_then_by_its_base_name() {
    let files = |map| {
        [("m.obj", "mtllib mtl/m.mtl"), ("mtl/m.mtl", map), ("mtl/a.png", ""), ("a.png", ""), ("b.png", "")]
    };
    check(&files("map_Kd a.png"), &["mtl/a.png", "mtl/m.mtl"], &[]);
    check(&files("map_Kd b.png"), &["b.png", "mtl/m.mtl"], &[]);
    check(&files("map_Kd C:\\art\\A.png"), &["mtl/a.png", "mtl/m.mtl"], &["Warning MissingFile mtl/m.mtl"]);
}

#[test]
fn consumers_and_dependencies_mirror_each_other() {
    let (a, b, c) =
        (material(1, "b.material"), material(2, "c.material"), document("material", 3, r#""name": "C""#));
    let graph = check(
        &[("a.material", &a), ("b.material", &b), ("c.material", &c)],
        &["b.material", "c.material"],
        &[],
    );
    let [a, b, c] = ["a.material", "b.material", "c.material"].map(|name| ProjectPath::new(name).unwrap());
    assert_eq!((graph.consumers(&b), graph.dependencies(&b)), (vec![a], vec![c.clone()]));
    assert_eq!(graph.closure([&b]), [b.clone(), c].into());
}

#[test]
fn a_duplicate_id_is_reported_in_both_files() {
    let (a, b) = (material(1, "b.material"), document("material", 1, r#""name": "B""#));
    check(
        &[("a.material", &a), ("b.material", &b)],
        &["b.material"],
        &["Error DuplicateId a.material", "Error DuplicateId b.material"],
    );
}

#[test]
fn a_material_that_is_its_own_parent_is_a_cycle() {
    check(&[("a.material", &material(1, "a.material"))], &[], &["Error Cycle a.material"]);
}
