mod fallback;
#[cfg(unix)]
mod install;
mod sequences;

use std::process::Command;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scenekeep_core::merge::{MergedFile, Versions, merge_documents};
use scenekeep_core::reference::Providers;
use scenekeep_tests::scratch::{Scratch, program};
use serde_json::{Value, json};

use super::fixture::*;

fn world(entities: Value) -> String {
    canonical("world", 1, json!({"entities": entities}))
}

fn merged(base: &str, ours: &str, theirs: &str) -> MergedFile {
    merge_documents(&path(WORLD), Versions { base, ours, theirs }, &Providers::built_in()).unwrap()
}

/// A world whose entities are called by the letters of `ids`. A capital is an entity that has been changed.
fn lettered(ids: &str) -> String {
    world(
        ids.chars().map(|id| json!({"id": id.to_ascii_lowercase(), "visible": id.is_lowercase()})).collect(),
    )
}

/// The text with one side of every pair of markers.
fn keeping(text: &[u8], side: char) -> String {
    let mut inside = '>';
    let keep = |line: &&str| {
        let is_marker = line.starts_with(['<', '=', '>']);
        inside = if is_marker { char::from(line.as_bytes()[0]) } else { inside };
        !is_marker && (inside == '>' || inside == side)
    };
    str::from_utf8(text).unwrap().split_inclusive('\n').filter(keep).collect()
}

#[test]
fn entities_are_merged_by_id() {
    for [base, ours, theirs, expected] in [
        ["ab", "abx", "aby", "abxy"],
        ["ab", "xab", "aybz", "xaybz"],
        ["abc", "bc", "abC", "bC"],
        ["abc", "Abxc", "cab", "cAbx"],
        ["abc", "cba", "aBcy", "cyBa"],
        ["abc", "ac", "abyc", "ayc"],
        ["ab", "b", "a", ""],
        ["", "x", "xy", "xy"],
    ] {
        let result = merged(&lettered(base), &lettered(ours), &lettered(theirs));
        assert_eq!(
            (str::from_utf8(&result.bytes).unwrap(), result.problems),
            (&*lettered(expected), vec![]),
            "{ours} {theirs}"
        );
    }
}

#[test]
fn each_kind_of_conflict_keeps_both_outcomes_between_markers() {
    for [base, ours, theirs, if_ours, if_theirs, words] in [
        ["abc", "acx", "aBcy", "acxy", "aBcxy", "the entity `b`: ours removed it"],
        ["ab", "aB", "a", "aB", "a", "theirs removed it"],
        ["a", "ax", "AX", "Ax", "AX", "the entity `x`"],
        ["abc", "bac", "acb", "bac", "acb", "the order of `/entities`"],
    ] {
        let result = merged(&lettered(base), &lettered(ours), &lettered(theirs));
        assert_says(&result.problems[0].message, &[words]);
        assert_eq!(
            [keeping(&result.bytes, '<'), keeping(&result.bytes, '=')],
            [if_ours, if_theirs].map(lettered)
        );
    }
}

#[test]
fn a_vector_is_one_value() {
    let at = |x, y| world(json!([{"id": "a", "components": {"transform": {"translation": [x, y, 0]}}}]));
    assert_eq!(
        merged(&at(0, 0), &at(1, 0), &at(0, 1)).conflicts[0].field.to_string(),
        "/components/transform/translation"
    );
}

#[test]
fn our_layout_and_encoding_and_their_exact_numbers_are_kept() {
    let base = "{\r\n\t\"a\" : 1.50,\r\n\t\"b\" : 1\r\n}";
    let utf16 =
        |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let ours = base.replace("1.50", "2.50");
    let run = |theirs: &str| {
        let versions = Versions { base: base.into(), ours: utf16(&ours), theirs: theirs.into() };
        merge_documents(&path("a.json"), versions, &Providers::built_in()).unwrap().bytes
    };
    assert_eq!(
        run(r#"{"b":9007199254740993,"a":1.5}"#),
        utf16(&ours.replace(": 1\r", ": 9007199254740993\r"))
    );
    let marked = "{\r\n<<<<<<< ours\r\n\t\"a\" : 2.50,\r\n=======\r\n\t\"a\" : 3,\r\n>>>>>>> theirs\r\n\t\"b\" : 1\r\n}";
    assert_eq!(run(r#"{"a":3,"b":1}"#), utf16(marked));
}

fn letters() -> impl Strategy<Value = String> {
    let chosen = prop::sample::subsequence(('a'..='g').collect::<Vec<_>>(), 0..=7);
    (prop_oneof![3 => chosen.clone().boxed(), 1 => chosen.prop_shuffle().boxed()], any::<u8>(), any::<u8>())
        .prop_map(|(ids, x, y)| {
            ids.into_iter()
                .enumerate()
                .map(|(at, id)| if (x & y) >> at & 1 == 1 { id.to_ascii_uppercase() } else { id })
                .collect()
        })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_change_of_either_side_is_lost(base in letters(), ours in letters(), theirs in letters()) {
        let result = merged(&lettered(&base), &lettered(&ours), &lettered(&theirs));
        for (side, winner) in [('<', &ours), ('=', &theirs)] {
            let outcome = parsed(&keeping(&result.bytes, side));
            for id in 'a'..='g' {
                let state = |ids: &String| ids.chars().find(|letter| letter.eq_ignore_ascii_case(&id)).map(char::is_lowercase);
                let (b, o, t) = (state(&base), state(&ours), state(&theirs));
                let expected = if b == o { t } else if b == t { o } else { state(winner) };
                let found = outcome["entities"].as_array().unwrap().iter().filter(|entity| entity["id"] == id.to_string());
                prop_assert_eq!(found.map(|entity| entity["visible"] == true).collect::<Vec<_>>(), Vec::from_iter(expected));
                let reported = result.conflicts.iter().any(|conflict| conflict.entity == Some(id.into()));
                prop_assert_eq!(reported, b != o && b != t && o != t);
            }
        }
    }
}

#[test]
fn the_command_words_each_outcome() {
    let scratch = project();
    scratch.replace(
        "scenekeep.json",
        "\"name\"",
        r#""providers": [{"suffix": ".quest", "keys": {"/steps": "name"}}], "name""#,
    );
    let run = |[base, ours, theirs]: [String; 3], path: &str| {
        [("base", base), ("ours", ours), ("theirs", theirs)]
            .into_iter()
            .for_each(|(name, text)| scratch.write(name, text));
        scratch.run(&format!("merge base ours theirs --path {path}")) + &scratch.read("ours") + "\n"
    };
    let steps = |names: &[&str]| {
        json!({"steps": names.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()}).to_string()
    };
    let named = |name: &str| world(json!([{"id": "gate", "name": name}]));
    let transcripts = [
        run([steps(&["a"]), steps(&["a", "b"]), steps(&["c", "a"])], "not/yet/here.quest"),
        run(["Gate", "Door", "Arch"].map(named), WORLD),
        run(
            [
                lettered("a"),
                lettered(""),
                world(json!([{"id": "a", "visible": true}, {"id": "b", "parent": "a"}])),
            ],
            WORLD,
        ),
        run(["{}", "{\"a\": 1}", "{\"a\": 2,}"].map(Into::into), WORLD),
        run([lettered(""), lettered(""), lettered("").replace("\"version\": 1", "\"version\": 2")], WORLD),
    ];
    insta::assert_snapshot!(transcripts.concat());
}

fn driver() -> String {
    format!("'{}' merge %O %A %B --path %P", program().display())
}

/// Whether git succeeded.
fn git(scratch: &Scratch, line: &str) -> bool {
    let driver = format!("merge.scenekeep.driver={}", driver());
    let mut git = Command::new("git");
    git.current_dir(scratch.path(""))
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("GIT_CONFIG_GLOBAL", scratch.path(".git/none"));
    git.args(["-c", &driver, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]);
    git.args(line.split(' ')).output().unwrap().status.success()
}

fn commit(scratch: &Scratch) {
    assert!(git(scratch, "add -A") && git(scratch, "commit -m change"));
}

/// A repository on `main`, with a branch `other` on which `theirs` was done.
fn branched(with_driver: bool, theirs: impl Fn(&Scratch)) -> Scratch {
    let scratch = project();
    scratch.write(".gitattributes", if with_driver { "*.world merge=scenekeep\n" } else { "" });
    scratch.write(".gitignore", "*.bak\n");
    assert!(git(&scratch, "init -b main"));
    // `check` looks for the driver in the clone's own settings.
    let settings = scratch.read(".git/config");
    scratch.write(".git/config", format!("{settings}[merge \"scenekeep\"]\ndriver = {}\n", driver()));
    commit(&scratch);
    assert!(git(&scratch, "checkout -b other"));
    theirs(&scratch);
    commit(&scratch);
    assert!(git(&scratch, "checkout main"));
    scratch
}

/// Adds an entity with a material of its own, and a level that the other branch adds too.
fn place(scratch: &Scratch, name: &str, number: u32) {
    scratch.write(&format!("levels/{name}.material"), canonical("material", number, json!({})));
    scratch.write("levels/both.world", canonical("world", 20, json!({"entities": [{"id": name}]})));
    let mut workspace = open(scratch);
    let entity = json!({"id": name, "components": {"material": {"resource": name}}});
    let resource = add(&format!("/resources/{name}"), json!({"path": format!("{name}.material")}));
    workspace.edit(patch(WORLD, vec![resource, add("/entities/-", entity)])).unwrap();
    workspace.save_all().unwrap();
}

#[test]
#[ignore = "it needs git"]
fn two_branches_that_each_add_entities_merge_cleanly_where_a_text_merge_fails() {
    for with_driver in [false, true] {
        let scratch = branched(with_driver, |scratch| place(scratch, "tree", 11));
        place(&scratch, "well", 12);
        commit(&scratch);
        assert_eq!(git(&scratch, "merge other -m merge"), with_driver);
        if with_driver {
            assert_eq!(
                ["/entities/4/id", "/entities/5/id"].map(|at| saved(&scratch, WORLD, at)),
                ["well", "tree"]
            );
            assert_eq!(
                saved(&scratch, "levels/both.world", "/entities"),
                json!([{"id": "well"}, {"id": "tree"}])
            );
            assert_eq!(scratch.problems("check ."), [""; 0]);
        }
    }
}

#[test]
#[ignore = "it needs git"]
fn git_stops_at_a_true_conflict_with_both_values_in_the_file() {
    let scratch = branched(true, |scratch| {
        scratch.replace(WORLD, "Wall", "Fence");
        scratch.replace(WORLD, "Gate", "Door");
    });
    scratch.replace(WORLD, "Wall", "Dyke");
    commit(&scratch);
    assert!(!git(&scratch, "merge other -m merge"));
    assert_says(
        scratch.read(WORLD),
        &[
            "<<<<<<< ours\n      \"name\": \"Dyke\"\n=======\n      \"name\": \"Fence\"\n>>>>>>> theirs\n",
            "Door",
        ],
    );
    assert_says(scratch.run("check ."), &["conflict", "exit 1"]);
}

#[test]
#[ignore = "it needs git"]
fn a_pull_under_an_open_editor_keeps_both_sides() {
    let scratch = branched(true, |scratch| place(scratch, "tree", 11));
    let mut workspace = open(&scratch);
    let until = super::outside::watched(&mut workspace);
    workspace.edit(set(WORLD, "/entities/-", json!({"id": "well"}))).unwrap();
    assert!(git(&scratch, "pull . other"));
    until(&mut workspace, "levels/tree.material");
    workspace.save_all().unwrap();
    assert_eq!(["/entities/4/id", "/entities/5/id"].map(|at| saved(&scratch, WORLD, at)), ["well", "tree"]);
    assert_eq!(scratch.problems("check ."), [""; 0]);
}

#[test]
fn embedded_resources_that_clash_only_together_are_an_error() {
    let with = |resources: &[(&str, &str, u32)], entities: Value| {
        let entry = |&(alias, kind, number): &(&str, &str, u32)| {
            (alias.to_owned(), json!({"embedded": parsed(&canonical(kind, number, json!({})))}))
        };
        let resources: serde_json::Map<_, _> = resources.iter().map(entry).collect();
        canonical("world", 1, json!({"resources": resources, "entities": entities}))
    };
    let only = |alias, kind, number| with(&[(alias, kind, number)], json!([]));
    let (none, a) = (with(&[], json!([])), only("a", "material", 7));
    assert_eq!(merged(&none, &a, &only("b", "material", 8)).problems, []);
    assert_says(&merged(&none, &a, &only("b", "material", 7)).problems[0].message, &["the same id"]);

    let used =
        with(&[("a", "material", 7)], json!([{"id": "wall", "components": {"material": {"resource": "a"}}}]));
    assert_says(
        &merged(&a, &only("a", "sound", 7), &used).problems[0].message,
        &["`wall`", "scenekeep.sound"],
    );
    assert_says(&merged(&a, &none, &used).problems[0].message, &["`a` is not a key"]);
}
