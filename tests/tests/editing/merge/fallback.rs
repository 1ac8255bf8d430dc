//! What the driver does where a merge by structure is impossible or invalid.

use scenekeep::json::{Json, Operation, Pointer, Tree};
use scenekeep::workspace::Side;
use scenekeep_core::merge::{MergedFile, Versions, merge_documents};
use scenekeep_core::reference::Providers;
use scenekeep_tests::scratch::{Scratch, files_of, repository};
use serde_json::{Value, json};

use super::super::fixture::*;
use super::{branched, commit, git, keeping, merged, world};

fn merged_bytes(name: &str, [base, ours, theirs]: [Vec<u8>; 3]) -> MergedFile {
    merge_documents(&path(name), Versions { base, ours, theirs }, &Providers::built_in()).unwrap()
}

fn is_clean(result: &MergedFile) -> bool {
    !result.problems.iter().any(|problem| problem.is_error())
}

#[track_caller]
fn assert_shows_both(result: &MergedFile, ours: &str, theirs: &str) {
    assert!(!is_clean(result));
    assert_eq!(['<', '='].map(|side| keeping(&result.bytes, side)), [ours, theirs]);
}

#[test]
fn lines_that_merge_cleanly_into_an_invalid_file_still_get_markers() {
    let text = |a, c| format!("{{\n\"a\": {a},\n\"b\": 0,\n\"c\": {c}\n}}\n");
    assert_shows_both(
        &merged(&text("0", "0"), &text("1", "0"), &text("0", "1,")),
        &text("1", "0"),
        &text("0", "1,"),
    );

    let pair = |a: Value, b: Value| world(json!([{"id": "a", "parent": a}, {"id": "b", "parent": b}]));
    let (ours, theirs) = (pair("b".into(), Value::Null), pair(Value::Null, "a".into()));
    let result = merged(&pair(Value::Null, Value::Null), &ours, &theirs);
    assert_says(&result.problems[0].message, &["loop"]);
    assert_shows_both(&result, &ours, &theirs);
}

#[test]
fn what_is_no_document_merges_by_lines_in_its_own_encoding() {
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = |text: &str| text.chars().map(|letter| letter as u8).collect();
    type Encode<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let encodings: [Encode; 2] = [&utf16, &latin1];
    for encode in encodings {
        let result = merged_bytes("a.shader", ["ä\r\nb\r\nc", "Ä\r\nb\r\nc", "ä\r\nb\r\nC"].map(encode));
        assert!(is_clean(&result));
        assert_eq!(result.bytes, encode("Ä\r\nb\r\nC"));
        let result = merged_bytes("a.shader", ["", "ä\r\nb\r\n", "ä\r\nc\r\n"].map(encode));
        assert!(!is_clean(&result));
        assert_eq!(result.bytes, encode("ä\r\n<<<<<<< ours\r\nb\r\n=======\r\nc\r\n>>>>>>> theirs\r\n"));
    }
    let fixed = merged(
        "{\n\"a\": 0,\n\"b\": 0,\n\"c\": 0,\n}",
        "{\n\"a\": 1,\n\"b\": 0,\n\"c\": 0,\n}",
        "{\n\"a\": 0,\n\"b\": 0,\n\"c\": 0\n}",
    );
    assert!(is_clean(&fixed));
    assert_eq!(fixed.bytes, "{\n\"a\": 1,\n\"b\": 0,\n\"c\": 0\n}");
}

#[test]
fn a_binary_descriptor_merges_or_shows_its_conflict_as_text() {
    let base = std::fs::read(repository("testdata/frozen/1/vge/Frozen.vge")).unwrap();
    let with = |bytes: &[u8], pointer, text| {
        let set = Operation::Add { path: Pointer::parse(pointer).unwrap(), value: Json::string(text) };
        Tree::parse(bytes).unwrap().patched(&[set]).unwrap().to_bytes()
    };
    let ours = with(&base, "/name", "Ours");
    let result = merged_bytes("a.vge", [base.clone(), ours.clone(), with(&base, "/defaultLevel", "x")]);
    assert_eq!((result.bytes, result.problems), (with(&ours, "/defaultLevel", "x").into(), vec![]));

    for theirs in [with(&base, "/name", "Theirs"), base[..20].to_vec()] {
        let result = merged_bytes("a.vge", [base.clone(), ours.clone(), theirs]);
        assert_says(String::from_utf8_lossy(&result.bytes), &["<<<<<<< ours", "\"Ours\"", ">>>>>>> theirs"]);
        assert_says(&result.problems.last().unwrap().hint, &["git checkout --ours"]);
    }
}

#[test]
fn files_past_the_limit_are_left_whole_between_markers() {
    let descriptor =
        r#"{"format": "scenekeep.project", "version": 1, "name": "P", "limits": {"documentBytes": 200}}"#;
    let long = format!("[{:300}]", 1);
    let scratch =
        Scratch::with([("scenekeep.json", descriptor), ("base", "[]"), ("ours", "[2]"), ("theirs", &long)]);
    assert_says(scratch.run("merge base ours theirs --path a.world"), &["`documentBytes`", "exit 1"]);
    assert_eq!(scratch.read("ours"), format!("<<<<<<< ours\n[2]\n=======\n{long}\n>>>>>>> theirs\n"));
}

#[test]
#[ignore = "it needs git"]
fn a_criss_cross_merge_keeps_both_sides_and_stops_only_where_they_still_disagree() {
    for agrees in [true, false] {
        let scratch = branched(true, |scratch| scratch.replace(WORLD, "Wall", "Fence"));
        scratch.replace(WORLD, "Wall", "Dyke");
        commit(&scratch);
        let run = |lines: &[&str]| lines.iter().for_each(|line| assert!(git(&scratch, line), "{line}"));
        let add = |id: &str| {
            scratch.replace(WORLD, "\"entities\": [", &format!("\"entities\": [\n{{\"id\": \"{id}\"}},"));
            commit(&scratch);
        };
        run(&["tag first", "merge -s ours other -m merge"]);
        if agrees {
            scratch.replace(WORLD, "Dyke", "Fence");
        }
        add("well");
        run(&["checkout other", "merge -s ours first -m merge"]);
        scratch.replace(WORLD, "Sign", "Board");
        add("tree");
        run(&["checkout main"]);
        assert_eq!(git(&scratch, "merge other -m merge"), agrees);
        let text = scratch.read(WORLD);
        assert_says(&text, &["well", "tree", "Fence", "Board"]);
        assert_eq!([text.contains("Dyke"), text.contains("<<<<<<<")], [!agrees; 2]);
    }
}

/// Merges two edits of a file of `testdata/editors`, and returns the errors' messages.
fn editor_merge(
    editor: &str,
    file: &str,
    ours: impl Fn(&mut Value),
    theirs: impl Fn(&mut Value),
) -> Vec<String> {
    let scratch = Scratch::with(files_of(&repository(&format!("testdata/editors/{editor}"))));
    type Edit<'a> = &'a dyn Fn(&mut Value);
    let edits: [(_, Edit); 3] = [("base", &|_| {}), ("ours", &ours), ("theirs", &theirs)];
    for (name, edit) in edits {
        let mut document = parsed(&scratch.read(file));
        if editor == "ldtk" {
            document["nextUid"] = 100.into();
        }
        edit(&mut document);
        scratch.write(name, format!("{document:#}\n"));
    }
    let answer = scratch.json(&format!("merge base ours theirs --path {file}"));
    assert_eq!(scratch.read("ours").contains("<<<<<<<"), answer["ok"] == false);
    answer["problems"].as_array().unwrap().iter().map(|problem| problem["message"].to_string()).collect()
}

/// Adds `item` at the end of `list` with the next number of `counter` as its `key`.
fn numbered(
    list: &'static str,
    counter: &'static str,
    key: &'static str,
    item: Value,
) -> impl Fn(&mut Value) {
    move |document| {
        let (mut item, next) = (item.clone(), document[counter].as_u64().unwrap());
        (item[key], document[counter]) = (next.into(), (next + 1).into());
        document.pointer_mut(list).unwrap().as_array_mut().unwrap().push(item);
    }
}

#[test]
fn two_branches_that_take_the_same_number_from_a_counter_conflict() {
    let ldtk = |list, iid| numbered(list, "nextUid", "uid", json!({"iid": iid}));
    for list in ["/levels", "/defs/tilesets"] {
        let errors = editor_merge("ldtk", "caves.ldtk", ldtk("/levels", "a"), ldtk(list, "b"));
        assert_says(&errors[0], &["`uid` is 100"]);
    }
    let cherry_picked = |document: &mut Value| {
        ldtk("/levels", "a")(document);
        document["bgColor"] = "#000000".into();
    };
    assert_eq!(editor_merge("ldtk", "caves.ldtk", ldtk("/levels", "a"), cherry_picked), [""; 0]);

    const GROUP: &str = "/layers/1/layers/0/layers";
    let object = numbered("/layers/1/layers/0/layers/1/objects", "nextobjectid", "id", json!({"x": 1}));
    let layer = |list, name| numbered(list, "nextlayerid", "id", json!({"name": name}));
    let map = "maps/quay.tmj";
    assert_says(&editor_merge("tiled", map, layer("/layers", "a"), layer(GROUP, "b"))[0], &["`id` is 6"]);
    // Layers and objects are numbered apart.
    assert_eq!(editor_merge("tiled", map, layer("/layers", "a"), &object), [""; 0]);
    let elsewhere = |document: &mut Value| {
        document["layers"][0]["objects"] = json!([]);
        numbered("/layers/0/objects", "nextobjectid", "id", json!({"x": 1}))(document);
    };
    assert_says(&editor_merge("tiled", map, elsewhere, &object)[0], &["`id` is 2"]);
}

#[test]
fn two_new_items_of_one_list_may_not_share_an_id_unless_others_do() {
    let list = |ids: &str| json!({"list": Value::from_iter(ids.chars().map(|id| json!({"id": id.to_ascii_lowercase(), "name": id})))});
    let run = |lists: [&str; 3]| merged_bytes("a.json", lists.map(|ids| format!("{:#}\n", list(ids)).into()));
    assert_says(&run(["abc", "xabc", "abcX"]).problems[0].message, &["`id` is \"x\""]);
    assert_eq!(run(["abA", "xabA", "abAX"]).problems, []);
}

#[test]
fn an_outside_change_that_takes_the_editors_id_is_resolved_to_one_side() {
    let (scratch, mut workspace) = opened();
    let spawn = |name: &str| json!({"id": name, "spawns": [{"uid": 1}]});
    let counted = |entity: Value| vec![add("/nextUid", json!(2)), add("/entities/-", entity)];
    let theirs = Tree::parse(scratch.read(WORLD)).unwrap().patched(&counted(spawn("tree"))).unwrap();
    workspace.edit(patch(WORLD, counted(spawn("well")))).unwrap();
    scratch.write(WORLD, theirs.to_bytes());
    workspace.refresh().unwrap();
    assert_eq!(workspace.conflicts().count(), 1);
    workspace.resolve(&path(WORLD), Side::Theirs).unwrap();
    assert_eq!(text(&workspace, WORLD), theirs.to_text());
}
