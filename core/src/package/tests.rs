use bytes::Bytes;

use super::*;
use crate::graph::{MANIFEST_NAME, Options};
use crate::hash::Entropy;
use crate::job::{MemoryHost, Step};
use crate::limits::Limits;
use crate::path::HostPath;
use crate::problem::{Code, Problem};
use crate::reference::ResourceId;

const PLAN: &str = r#"{"format": "scenekeep.export", "version": 1, "roots": ["*.sound"], "files": ["data/*"],
    "providers": [{"component": "decal", "files": ["/texture"]}]}"#;

fn id(number: u32) -> ResourceId {
    ResourceId::parse(&format!("00000000-0000-4000-8000-{number:012}")).unwrap()
}

fn sound(clips: &[&str]) -> String {
    format!(r#"{{"format":"scenekeep.sound","version":1,"id":"{}","clips":{clips:?}}}"#, id(1))
}

fn inputs(packages: &[&Bytes]) -> Vec<PackageInput> {
    packages.iter().map(|bytes| PackageInput::Bytes(HostPath::new("/in.skpack"), (*bytes).clone())).collect()
}

fn packed(files: &[(&str, &str)], bases: &[&Bytes]) -> Bytes {
    let files = files.iter().chain(&[("export.json", PLAN)]);
    let mut host: MemoryHost = files.map(|(path, text)| (format!("/p/{path}"), text.to_string())).collect();
    let settings = inputs(bases).into_iter().fold(Settings::default(), Settings::base);
    let (source, output) = (HostPath::new("/p/export.json"), OutputTarget::New(HostPath::new("/out.skpack")));
    pack(source, output, settings, Options::default(), Entropy([7; 16])).run(&mut host).unwrap();
    host.get("/out.skpack").unwrap().clone()
}

/// A package, and a patch for it that holds an entry in every way that there is.
fn base_and_patch() -> (Bytes, Bytes) {
    let text: String = (0..200).map(|line| format!("line {line}\n")).collect();
    let old =
        [("bell.sound", &*sound(&["data/a"])), ("data/a", "a"), ("data/old", "moves"), ("data/text", &text)];
    let base = packed(&old, &[]);
    let (chime, text) = (sound(&["data/a", "data/b"]), text.replace("line 99", "changed"));
    let new = [
        ("chime.sound", &*chime),
        ("data/a", "a"),
        ("data/b", "b"),
        ("data/new", "moves"),
        ("data/text", &text),
    ];
    (base.clone(), packed(&new, &[&base]))
}

fn open(packages: &[&Bytes]) -> Result<Reader, Problem> {
    let mut reader = Reader::new("base", packages[0].clone(), Limits::default())?;
    packages[1..].iter().try_for_each(|patch| reader.add_patch("patch", (*patch).clone()))?;
    Ok(reader)
}

/// Checks that `packages` verify, and that their entries below `data/` are `expected`: a path, a layer and a storage.
#[track_caller]
fn check(packages: &[&Bytes], expected: &[&str]) {
    let inputs = inputs(packages);
    let verified = Step::start(async move |io| verify(&io, inputs, &Options::default()).await);
    assert_eq!(verified.run(&mut MemoryHost::default()).unwrap().1, []);
    let reader = open(packages).unwrap();
    let entries = reader.stack().entries().into_iter().filter(|entry| entry.path().starts_with("data/"));
    let listed =
        entries.map(|entry| format!("{} {} {}", entry.path(), entry.layer(), entry.storage().as_str()));
    assert_eq!(listed.collect::<Vec<_>>(), expected);
}

#[test]
fn a_patch_holds_only_what_changed() {
    let (base, patch) = base_and_patch();
    check(&[&base], &["data/a 0 stored", "data/old 0 stored", "data/text 0 compressed"]);
    check(
        &[&base, &patch],
        &["data/a 0 stored", "data/b 1 stored", "data/new 1 shared", "data/text 1 delta"],
    );
    let reader = open(&[&base, &patch]).unwrap();
    assert_eq!(Vec::from_iter(reader.stack().top().removed()), ["bell.sound", "data/old"]);
    assert_eq!(reader.read("data/new").unwrap(), "moves");
    assert_eq!(reader.read_part("data/text", 782..789).unwrap(), "changed");
}

#[test]
fn an_id_follows_its_document_through_a_patch() {
    let (base, patch) = base_and_patch();
    let reader = open(&[&base, &patch]).unwrap();
    let chime = reader.stack().by_id(id(1)).unwrap();
    assert_eq!((chime.path(), chime.kind()), ("chime.sound", "scenekeep.sound"));
    assert_eq!(Vec::from_iter(chime.dependencies()), ["data/a", "data/b"]);
    assert!(reader.stack().by_id(id(2)).is_none() && reader.stack().get(MANIFEST_NAME).is_some());
    assert_eq!(serde_json::json!(reader.stack().providers())[0]["component"], "decal");
}

#[test]
fn an_asset_has_the_id_that_the_descriptor_assigns() {
    let assets = format!(r#"[{{"id": "{}", "path": "data/a"}}]"#, id(9));
    let descriptor =
        format!(r#"{{"format": "scenekeep.project", "version": 1, "name": "A", "assets": {assets}}}"#);
    let reader = open(&[&packed(&[("scenekeep.json", &descriptor), ("data/a", "a")], &[])]).unwrap();
    assert_eq!(reader.stack().by_id(id(9)).unwrap().path(), "data/a");
}

#[test]
fn a_patch_applies_to_its_own_build_however_that_is_stored() {
    let (old, new) = ([("data/a", "old")], [("data/a", "new")]);
    let (base, full) = (packed(&old, &[]), packed(&new, &[]));
    let patch = packed(&new, &[&base]);
    let back = packed(&old, &[&base, &patch]);
    assert_eq!(open(&[&patch]).unwrap_err().code, Code::MissingFile);
    for wrong in [&[&full, &patch][..], &[&base, &back], &[&base, &patch, &patch], &[&base, &full]] {
        assert_eq!(open(wrong).unwrap_err().code, Code::Conflict);
    }
    check(&[&full, &back], &["data/a 1 stored"]);
    assert_eq!(open(&[&full, &back]).unwrap().read("data/a").unwrap(), "old");
}

#[test]
fn a_later_version_is_not_called_damaged() {
    let mut bytes = Writer::new().to_bytes().unwrap().to_vec();
    check(&[&bytes.clone().into()], &[]);
    bytes[8] = 3;
    assert_eq!(open(&[&bytes.clone().into()]).unwrap_err().code, Code::Corrupt);
    let crc = crc32fast::hash(&bytes[..12]);
    bytes[12..16].copy_from_slice(&crc.to_le_bytes());
    assert_eq!(open(&[&bytes.into()]).unwrap_err().code, Code::NewerFormat);
}

#[test]
fn a_writer_refuses_what_could_not_be_unpacked_or_found() {
    let item = |path: &str| Item::new(path.parse().unwrap(), "");
    for (items, code) in [
        (vec![item("a"), item("A")], Code::CaseCollision),
        (vec![item("nul.txt")], Code::NonPortableName),
        (vec![item("a"), item("a/b")], Code::Malformed),
        (vec![item("")], Code::Malformed),
        (vec![item(".scenekeep/lock")], Code::OutsideRoot),
        (vec![item("a").id(id(1)), item("b").id(id(1))], Code::DuplicateId),
        (vec![item(&"a/".repeat(2049))], Code::Unsupported),
    ] {
        let error = items.into_iter().fold(Writer::new(), Writer::with).to_bytes().unwrap_err();
        assert!(error.has(code), "{error}");
    }
}
