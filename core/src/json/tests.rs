use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;

/// The same cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn at(pointer: &str) -> Pointer {
    Pointer::parse(pointer).unwrap()
}

pub(crate) fn add(path: &str, value: &str) -> Operation {
    Operation::Add { path: at(path), value: Json::parse(value).unwrap() }
}

pub(crate) fn replace(path: &str, value: &str) -> Operation {
    Operation::Replace { path: at(path), value: Json::parse(value).unwrap() }
}

pub(crate) fn remove(path: &str) -> Operation {
    Operation::Remove { path: at(path) }
}

#[track_caller]
fn check(before: &str, patch: &[Operation], after: &str) {
    assert_eq!(Tree::parse(before).unwrap().patched(patch).unwrap().to_text(), after);
}

#[test]
fn errors_name_their_cause_and_place() {
    let cases: &[(&[u8], &str, u32, u32)] = &[
        (b"", "is empty", 1, 1),
        (b"{\n  // why\n}", "no comments", 2, 3),
        (b"{\"a\": [1, 2,\n]}", "trailing comma", 1, 12),
        (b"{\"a\": 1,\r\n \"\\u0061\": 2}", "`a` is repeated", 2, 2),
        (b"{\r<<<<<<< HEAD\r\"a\": 1", "conflict markers", 2, 1),
        (b"{\"a\": \"c:\\models\"}", "not a valid escape", 1, 10),
        (b"{\"\xC3\xB6\": 'x'}", "quoted with '", 1, 7),
        (b"{\"a\": \"h\xF6he\"}", "not valid UTF-8", 1, 9),
        (b"{\"a\": 01}", "not a JSON number", 1, 7),
        (b"{\"a\": NaN}", "no NaN", 1, 7),
        (b"{\"a\": 1", "ends too early", 1, 8),
        (b"\0\0\0\0", "zero bytes", 1, 1),
        (b"{\0}\0", "UTF-16", 1, 2),
        (b"{} x", "the end of the file", 1, 4),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS", 1, 1),
    ];
    for (bytes, cause, line, column) in cases {
        let problem = Tree::parse(*bytes).unwrap_err();
        assert!(problem.message.contains(cause), "{problem}");
        assert_eq!(
            problem.position.map(|position| (position.line, position.column)),
            Some((*line, *column)),
            "{problem}"
        );
    }
}

#[test]
fn a_repeated_key_is_found_among_many() {
    let members: Vec<_> = (0..50).chain([7]).map(|n| format!("\"k{n}\":0")).collect();
    assert!(Tree::parse(format!("{{{}}}", members.join(","))).unwrap_err().message.contains("`k7`"));
}

#[test]
fn nesting_stops_at_128() {
    let nest = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(Tree::parse(nest(129)).unwrap_err().code, crate::Code::LimitExceeded);
    let tree = Tree::parse(nest(128)).unwrap();
    assert!(tree.patched(&[add("/-", &nest(127))]).is_ok());
    assert_eq!(tree.patched(&[add("/-", &nest(128))]).unwrap_err().code, crate::Code::LimitExceeded);
}

#[test]
fn a_patched_file_keeps_its_encoding() {
    let encodings: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}").into_bytes(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let tree = Tree::parse(encode("{\"a\": \"😀\", \"b\": 1}\r\n"))
            .unwrap()
            .patched(&[replace("/b", "2")])
            .unwrap();
        let expected = encode("{\"a\": \"😀\", \"b\": 2}\r\n");
        assert_eq!((tree.size(), tree.digest()), (expected.len() as u64, crate::Digest::of(&expected)));
        assert_eq!(tree.to_bytes(), expected);
    }
}

#[test]
fn new_values_take_the_style_of_their_file() {
    let value = r#"{"x":[1,2],"y":["s"]}"#;
    check(
        "{\r\n\t\"a\": 1\r\n}",
        &[add("/b", value)],
        "{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"x\": [1, 2],\r\n\t\t\"y\": [\r\n\t\t\t\"s\"\r\n\t\t]\r\n\t}\r\n}",
    );
    check(r#"{"a":1}"#, &[add("/b", value)], r#"{"a":1,"b":{"x":[1,2],"y":["s"]}}"#);
    check("{\n  \"a\": {}\n}", &[add("/a/b", "1")], "{\n  \"a\": {\n    \"b\": 1\n  }\n}");
    check(r#"{"a": [1]}"#, &[add("/a/0", "0"), add("/a/-", "2")], r#"{"a": [0, 1, 2]}"#);
    check(r#"{"a": [0, 1, 2]}"#, &[remove("/a/0"), remove("/a/1")], r#"{"a": [1]}"#);
    check("{\n  \"a\": 1\n}", &[remove("/a")], "{}");
}

#[test]
fn removing_one_entity_of_100_changes_only_its_lines() {
    let world = |ids: &[u32]| {
        let entities: Vec<_> = ids.iter().map(|id| json!({"id": id.to_string(), "at": [0, 1.5]})).collect();
        Json::new(&json!({"entities": entities})).unwrap().value().canonical()
    };
    let all: Vec<_> = (0..100).collect();
    for gone in [0, 41, 99] {
        let rest: Vec<_> = all.iter().copied().filter(|id| *id != gone).collect();
        check(&world(&all), &[remove(&format!("/entities/{gone}"))], &world(&rest));
    }
}

#[test]
fn bad_patches_are_refused() {
    let tree = Tree::parse(r#"{"a": [1, 2], "b": {"c": 1}}"#).unwrap();
    for operation in [
        replace("/x", "1"),
        replace("/a/2", "1"),
        replace("/a/01", "1"),
        remove("/a/-"),
        remove(""),
        add("/a/3", "1"),
        add("/x/y", "1"),
        add("/b/c/d", "1"),
        Operation::Move { from: at("/b"), path: at("/b/c") },
        Operation::Copy { from: at("/x"), path: at("/y") },
        Operation::Test { path: at("/a/0"), value: Json::parse("2").unwrap() },
    ] {
        assert!(tree.patched(std::slice::from_ref(&operation)).is_err(), "{operation:?}");
    }
}

#[test]
fn move_copy_and_test_follow_the_rfc() {
    let patch = [
        Operation::Test { path: at("/a"), value: Json::parse("[1.0, 20e-1, 3]").unwrap() },
        Operation::Move { from: at("/a/0"), path: at("/a/2") },
        Operation::Copy { from: at("/a/0"), path: at("/b~1c") },
    ];
    check(r#"{"a": [1, 2, 3]}"#, &patch, r#"{"a": [2, 3, 1], "b/c": 2}"#);
}

#[test]
fn numbers_are_exact() {
    let number = |text: &str| Json::parse(text).unwrap();
    assert_ne!(number("9007199254740993"), number("9007199254740992"));
    assert_eq!(number("-0.0"), number("0e99999999999999999999"));
    assert_eq!(number("1.8446744073709551615e19").value().as_u64(), Some(u64::MAX));
    assert_eq!(number("-9223372036854775808.0").value().as_i64(), Some(i64::MIN));
    assert_eq!(number("9223372036854775808").value().as_i64(), None);
    for text in ["1.5", "-1", "18446744073709551616", "1e999"] {
        assert_eq!(number(text).value().as_u64(), None, "{text}");
    }
    assert_eq!(number("1e999").value().as_f64(), None);
}

#[test]
fn places_are_found_far_into_a_file() {
    let tree = Tree::parse(format!("[\r\n{}  {{\"ö\": 7}}]", "0,\r\n".repeat(999))).unwrap();
    let place = tree.place(tree.root().at(&at("/999/ö")).unwrap());
    assert_eq!(place.pointer, at("/999/ö"));
    assert_eq!(place.position, Some(crate::problem::Position { line: 1001, column: 9 }));
}

fn values() -> impl Strategy<Value = serde_json::Value> {
    let leaf = prop_oneof![
        Just(json!(null)),
        any::<bool>().prop_map(|value| json!(value)),
        any::<i64>().prop_map(|value| json!(value)),
        (-1e9..1e9f64).prop_map(|value| json!(value)),
        "[a\"\\\\\u{1}\n/é😀]{0,4}".prop_map(|value| json!(value)),
    ];
    leaf.prop_recursive(4, 48, 6, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..6).prop_map(|items| json!(items)),
            prop::collection::btree_map("[ab/~\"]{0,2}", inner, 0..6).prop_map(|members| json!(members)),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_diff_turns_one_value_into_the_other(old in values(), new in values()) {
        let tree = Tree::parse(format!("{old:#}")).unwrap();
        let patched = tree.patched(&diff(tree.root(), Json::new(&new).unwrap().value())).unwrap();
        prop_assert_eq!(serde_json::from_str::<serde_json::Value>(&patched.to_text()).unwrap(), new);
        prop_assert!(patched.same_bytes(&Tree::parse(patched.to_bytes()).unwrap()));
        prop_assert_eq!(patched.same_bytes(&tree), patched.to_bytes() == tree.to_bytes());
    }

    #[test]
    fn altered_text_is_judged_as_serde_json_judges_it(value in values(), at: prop::sample::Index, byte: u8) {
        let mut bytes = value.to_string().into_bytes();
        let at = at.index(bytes.len());
        bytes[at] = byte;
        let theirs = serde_json::from_slice::<serde_json::Value>(&bytes);
        match Tree::parse(bytes.clone()) {
            Ok(tree) => {
                prop_assert!(theirs.is_ok() || theirs.unwrap_err().to_string().contains("out of range"));
                prop_assert_eq!(tree.to_bytes(), bytes);
            }
            Err(problem) => prop_assert!(theirs.is_err() || problem.message.contains("repeated")),
        }
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_large_array_follows_a_vec(edits in prop::collection::vec((0..4u8, any::<prop::sample::Index>()), 1500)) {
        let text = |list: &[usize]| Json::new(&json!({"list": list})).unwrap().value().canonical();
        let mut list: Vec<_> = (0..700).collect();
        let mut tree = Tree::parse(text(&list)).unwrap();
        for (value, (kind, at)) in edits.into_iter().enumerate() {
            let index = at.index(list.len() + usize::from(kind >= 2));
            let path = format!("/list/{index}");
            let operation = match kind {
                0 => { list.remove(index); remove(&path) }
                1 => { list[index] = value; replace(&path, &value.to_string()) }
                _ => { list.insert(index, value); add(&path, &value.to_string()) }
            };
            tree = tree.patched(&[operation]).unwrap();
        }
        prop_assert_eq!(tree.to_text(), text(&list));
        prop_assert_eq!(tree.root().canonical(), text(&list));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_large_object_follows_a_list_of_its_members(edits in prop::collection::vec((0..4u8, 0..150usize), 600)) {
        let text = |members: &[(usize, usize)]| {
            let members: Vec<_> = members.iter().map(|(key, value)| format!("\"k{key}\":{value}")).collect();
            format!("{{{}}}", members.join(","))
        };
        let mut members: Vec<_> = (0..100).map(|key| (key, 0)).collect();
        let mut tree = Tree::parse(text(&members)).unwrap();
        for (value, (kind, key)) in edits.into_iter().enumerate() {
            let (path, found) = (format!("/k{key}"), members.iter().position(|member| member.0 == key));
            let read = tree.root().at(&at(&path)).and_then(Value::as_u64);
            prop_assert_eq!(read, found.map(|index| members[index].1 as u64));
            let other = (key + value) % 150;
            tree = match (kind, found) {
                (0, Some(index)) => { members.remove(index); tree.patched(&[remove(&path)]) }
                (1, Some(index)) if members.iter().all(|member| member.0 != other) => {
                    members[index].0 = other;
                    tree.with_key(&at(&path), &format!("k{other}"))
                }
                (_, Some(index)) => { members[index].1 = value; tree.patched(&[add(&path, &value.to_string())]) }
                (_, None) => { members.push((key, value)); tree.patched(&[add(&path, &value.to_string())]) }
            }.unwrap();
        }
        prop_assert_eq!(tree.to_text(), text(&members));
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_value_is_measured_as_it_is_laid_out(value in values()) {
        let value = Json::new(&value).unwrap();
        for style in [layout::Style::canonical(), layout::Style::canonical().on_one_line()] {
            let size = budget::Budget::largest().measure(value.value(), &style);
            prop_assert_eq!(size.indented(3), style.lay_out(value.value(), "   ").len() as u64);
        }
    }
}

#[test]
fn a_patch_that_would_write_too_much_is_refused_before_it_does() {
    let copy = |from: &str, path: &str| Operation::Copy { from: at(from), path: at(path) };
    let shift = |from: &str, path: &str| Operation::Move { from: at(from), path: at(path) };
    let small = crate::Limits::default().with(crate::Limit::DocumentBytes, 100_000);
    let tree = Tree::parse(format!("{{\n{:1000}\"x\": [\"{:1000}\"]\n}}", "", "")).unwrap();
    let deep = format!("{}{}", "[".repeat(100), "]".repeat(100));
    for patch in [
        vec![copy("/x", "/x/-"); 7],
        vec![copy("/x", "/y"); 100],
        (0..50).flat_map(|_| [shift("/x", "/y"), shift("/y", "/x")]).collect(),
        vec![add("/y", &deep)],
        (0..100).map(|key| add(&format!("/{key}"), "0")).collect(),
        vec![add("/y", &quote(&" ".repeat(98_500)))],
    ] {
        assert_eq!(tree.check_patch(&patch, &small).unwrap_err().code, crate::Code::LimitExceeded);
    }
    assert!(tree.check_patch(&[copy("/x", "/x/-"), copy("/x", "/y")], &small).is_ok());

    let doubling = vec![copy("/x", "/x/-"); 60];
    assert!(tree.check_patch(&doubling, &Default::default()).unwrap_err().message.contains("documentBytes"));
    assert!(tree.patched(&doubling).unwrap_err().message.contains("4 GiB"));
    let nesting = vec![copy("", "/x"); 200];
    assert!(Tree::parse(r#"{"x":0}"#).unwrap().patched(&nesting).unwrap_err().message.contains("nests"));
}
