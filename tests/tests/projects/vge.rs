//! VGE's binary descriptor and its levels.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scenekeep::json::{Json, Operation, Pointer, Tree};
use scenekeep::workspace::{Change, Transaction};
use scenekeep::{Code, Options, Workspace};
use scenekeep_tests::scratch::{Scratch, corpus, files_of, repository};
use serde_json::{Value, json};

const DESCRIPTOR: &str = "p/Frozen.vge";

pub fn frozen() -> Scratch {
    copy(&repository("testdata/frozen/1/vge"))
}

fn copy(folder: &std::path::Path) -> Scratch {
    Scratch::with(files_of(folder).into_iter().map(|(path, bytes)| (format!("p/{path}"), bytes)))
}

type Asset = (String, String, u32, String);

/// A descriptor, written from the format's table and with none of the library's code.
fn file(version: u32, name: &str, level: Option<&str>, assets: &[Asset], vsync: Option<bool>) -> Vec<u8> {
    let string = |text: &str| [&(text.len() as u64).to_le_bytes(), text.as_bytes()].concat();
    let mut parts = vec![
        b"VGEPRJ\0\n".to_vec(),
        version.to_le_bytes().into(),
        string(name),
        vec![level.is_some().into()],
    ];
    parts.extend(level.map(string));
    parts.push((assets.len() as u64).to_le_bytes().into());
    for (id, name, kind, path) in assets {
        parts.extend([string(id), string(name), kind.to_le_bytes().into(), string(path)]);
    }
    parts.extend(vsync.map(|it| vec![it.into()]));
    parts.concat()
}

fn set(pointer: &str, value: Value) -> Vec<Operation> {
    vec![Operation::Add { path: Pointer::parse(pointer).unwrap(), value: Json::new(&value).unwrap() }]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_descriptor_of_either_layout_is_written_back_as_it_was_but_for_an_edit(
        version in 0..2u32, names in any::<[String; 2]>(), level in any::<Option<String>>(), vsync in any::<Option<bool>>(),
        assets in prop::collection::vec(("(?s).{0,9}", "(?s).{0,9}", 0..3u32, "(?s).{0,9}"), 0..4),
    ) {
        let [old, new] = names.each_ref().map(|name| file(version, name, level.as_deref(), &assets, vsync));
        let tree = Tree::parse(old.clone()).unwrap();
        prop_assert_eq!(tree.to_bytes(), old);
        prop_assert_eq!(tree.patched(&set("/name", json!(names[1]))).unwrap().to_bytes(), new);
    }

    #[test]
    fn a_damaged_descriptor_is_refused_or_kept_exactly(changes in prop::collection::vec((8..150usize, any::<u8>()), 0..3), length in 8..300usize) {
        let mut bytes = std::fs::read(repository("testdata/frozen/1/vge/Frozen.vge")).unwrap();
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.truncate(length);
        match Tree::parse(bytes.clone()) {
            Ok(tree) => prop_assert_eq!(tree.to_bytes(), bytes),
            Err(problem) => prop_assert!([Code::Malformed, Code::NewerFormat, Code::Unsupported].contains(&problem.code)),
        }
    }
}

#[test]
fn a_false_count_a_later_version_and_extra_bytes_each_name_their_cause() {
    let plain = file(1, "A", None, &[], None);
    let endless = [&plain[..plain.len() - 8], &[0xFF; 8]].concat();
    for (bytes, code, words) in [
        (endless, Code::Malformed, "ends inside an asset's id"),
        (file(2, "A", None, &[], None), Code::NewerFormat, "version 2"),
        ([&plain[..], &[1, 0]].concat(), Code::Malformed, "after its last field"),
        (file(1, "A", None, &[("i".into(), "n".into(), 3, "p".into())], None), Code::Unsupported, "kind 3"),
    ] {
        let problem = Tree::parse(bytes).unwrap_err();
        assert!(problem.code == code && problem.message.contains(words), "{problem}");
    }
}

#[test]
fn a_project_is_found_from_a_level_and_is_checked_exported_and_verified() {
    let scratch = frozen();
    for source in ["p", DESCRIPTOR] {
        assert_eq!(scratch.json(&format!("check {source}")), json!({"ok": true, "problems": [], "files": 3}));
    }
    assert_eq!(scratch.json("check p/levels/first.vge.json")["files"], 2);
    assert!(scratch.problems("export p out").is_empty() && scratch.problems("verify out").is_empty());
    let mut exported = files_of(&scratch.path("out"));
    exported.remove("scenekeep-manifest.json").unwrap();
    assert_eq!(exported, files_of(&scratch.path("p")));

    std::fs::remove_file(scratch.path("p/assets/bench.vox")).unwrap();
    assert_eq!(
        scratch.problems("check p"),
        [
            "error missing-file Frozen.vge /assets/1/path",
            "error missing-file levels/first.vge.json /assets/0/path"
        ]
    );
    assert!(scratch.json("check p")["problems"][0].get("line").is_none());
}

#[test]
fn a_move_and_a_fix_rewrite_the_binary_and_the_level() {
    let scratch = frozen();
    let before = scratch.files();
    scratch.json("mv p/assets/bench.vox p/props/seat.vox");
    scratch.json("mv p/levels/first.vge.json p/first.vge.json");
    assert!(scratch.problems("check p").is_empty());
    assert!(scratch.read("p/first.vge.json").contains("\"props/seat.vox\""));
    scratch.json("mv p/first.vge.json p/levels/first.vge.json");
    scratch.json("mv p/props/seat.vox p/assets/Bench.vox");
    std::fs::rename(scratch.path("p/assets/Bench.vox"), scratch.path("p/assets/bench.vox")).unwrap();
    assert_eq!(scratch.json("check p --fix")["mended"].as_array().unwrap().len(), 2);
    let mut after = scratch.files();
    after.retain(|path, _| !path.ends_with(".bak"));
    assert_eq!(after, before);

    assert_eq!(scratch.problems("mv p/Frozen.vge p/levels/Frozen.vge"), ["error unsupported Frozen.vge"]);
    assert!(
        scratch.problems("mv p/Frozen.vge p/Thawed.vge").is_empty() && scratch.problems("check p").is_empty()
    );
}

#[test]
fn what_the_binary_cannot_hold_is_refused_with_the_way_to_convert_it() {
    let scratch = frozen();
    let mut project = Workspace::open_project(scratch.path("p"), Options::default()).unwrap();
    let mut edit = |change| project.edit(Transaction::new("").with(change));
    let path = || "Frozen.vge".parse().unwrap();
    for (pointer, value) in
        [("/ignore", json!(["a"])), ("/settings/fov", json!(1)), ("/assets/0/kind", json!("model"))]
    {
        let error = edit(Change::patch(path(), set(pointer, value))).unwrap_err();
        let problem = &error.problems()[0];
        assert_eq!((problem.code, &*problem.pointer), (Code::Unsupported, pointer));
        assert!(problem.hint.contains("one with a scenekeep.json"));
    }
    assert!(
        edit(Change::bytes(path(), r#"{"format": "scenekeep.project", "version": 1, "name": "A"}"#)).is_err()
    );
    edit(Change::patch(path(), set("/settings/vsync", json!(false)))).unwrap();
    let mut expected = scratch.files().remove(DESCRIPTOR).unwrap();
    project.save_all().unwrap();
    *expected.last_mut().unwrap() = 0;
    assert_eq!(scratch.files()[DESCRIPTOR], expected);

    scratch.json("new converted --from p/Frozen.vge --descriptor json");
    assert!(scratch.problems("check converted").is_empty() && !scratch.path("converted/Frozen.vge").exists());
    scratch.json("new back --from converted --descriptor vge");
    assert_eq!(scratch.files()["back/back.vge"], expected);
}

#[test]
fn a_damaged_descriptor_is_repaired_from_its_backup_and_a_second_one_is_reported() {
    let scratch = frozen();
    let good = scratch.files().remove(DESCRIPTOR).unwrap();
    scratch.write("p/Frozen.vge.bak", &good);
    scratch.write(DESCRIPTOR, &good[..40]);
    assert!(Workspace::open_project(scratch.path("p"), Options::default()).is_err());
    assert_eq!(scratch.problems("check p"), ["error malformed Frozen.vge"]);
    scratch.json("repair p");
    assert_eq!((&scratch.files()[DESCRIPTOR], &scratch.files()["p/Frozen.vge.bak"]), (&good, &good));

    scratch.write("p/._Frozen.vge", "from macOS");
    assert!(scratch.problems("check p").is_empty());
    scratch.write("p/Other.vge", good);
    assert_eq!(scratch.problems("check p"), ["error unsupported Other.vge"]);
}

#[test]
#[ignore = "needs the corpus"]
fn the_samples_that_vge_wrote_survive_load_and_save_and_the_demo_exports() {
    for (sample, count) in [("demo", 4), ("empty", 1)] {
        let scratch = copy(&corpus(&format!("vge/{sample}")));
        let before = scratch.files();
        let mut project = Workspace::open_project(scratch.path("p"), Options::default()).unwrap();
        for name in ["Another", "Demo"] {
            let rename = Change::patch(project.opened().clone(), set("/name", json!(name)));
            project.edit(Transaction::new("").with(rename)).unwrap();
            assert_eq!(project.save_all().unwrap().replaced().len(), 1);
        }
        assert!(before.iter().all(|(path, bytes)| scratch.files()[path] == *bytes));
        assert_eq!(scratch.json("export p out")["files"], count);
        assert!(scratch.problems("verify out").is_empty());
    }
}
