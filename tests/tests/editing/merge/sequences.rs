//! Lists with no key, and how the merge compares with git's.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use scenekeep::json::Json;
use scenekeep_tests::scratch::Scratch;
use serde_json::{Value, json};

use super::super::fixture::*;
use super::{git, keeping, merged, world};

/// What each side of the markers holds. On one line, a merge by lines can't help.
fn outcomes([base, ours, theirs]: [&Value; 3]) -> [Value; 2] {
    let [base, ours, theirs] = [base, ours, theirs].map(|list| json!({"list": list}).to_string());
    let result = merged(&base, &ours, &theirs);
    let outcomes = ['<', '='].map(|side| parsed(&keeping(&result.bytes, side))["list"].clone());
    assert_eq!(result.problems.is_empty(), outcomes[0] == outcomes[1], "{:?}", result.problems);
    outcomes
}

#[test]
fn items_merge_unless_both_sides_changed_the_same_ones() {
    let letters = |text: &str| Value::from_iter(text.chars().map(String::from));
    for [base, ours, theirs, if_ours, if_theirs] in [
        ["abcde", "Abcde", "abcdE", "AbcdE", "AbcdE"],
        ["ab", "Ab", "aB", "AB", "AB"],
        ["abc", "xabc", "abcy", "xabcy", "xabcy"],
        ["abc", "bc", "abxyc", "bxyc", "bxyc"],
        ["abcd", "ad", "ab", "a", "a"],
        ["abcd", "bcda", "Abcd", "bcdA", "bcdA"],
        ["abcd", "abcD", "dabc", "Dabc", "Dabc"],
        ["ab", "axb", "axbz", "axbz", "axbz"],
        ["abcd", "axbcd", "aybcD", "axbcD", "aybcD"],
        ["abcd", "acd", "aBcD", "acD", "aBcD"],
        ["abcd", "axd", "abyd", "axd", "abyd"],
        ["abcd", "bcda", "bcd", "bcda", "bcd"],
        ["abcde", "bcdea", "bcade", "bcdea", "bcade"],
        ["a", "xa", "x", "xa", "x"],
    ] {
        let [base, ours, theirs] = [base, ours, theirs].map(letters);
        assert_eq!(outcomes([&base, &ours, &theirs]), [if_ours, if_theirs].map(letters), "{ours} {theirs}");
    }
}

#[test]
fn an_item_that_both_sides_edited_is_merged_wherever_it_has_moved_to() {
    let event = |name, time, loud| json!({"name": name, "time": time, "loud": loud});
    let (step, jump) = (event("step", 1, false), event("jump", 2, false));
    let base = json!([step, jump]);
    let ours = json!([event("land", 0, true), event("step", 5, false), jump]);
    let theirs = json!([event("step", 1, true)]);
    let both = json!([event("land", 0, true), event("step", 5, true)]);
    assert_eq!(outcomes([&base, &ours, &theirs]), [both.clone(), both]);

    // An item with another id is another item, however alike they are.
    let [base, ours, theirs] = [(1, 0), (2, 0), (1, 9)].map(|(id, x)| json!([{"id": id, "x": x, "y": 0}]));
    assert_eq!(outcomes([&base, &ours, &theirs]), [ours, theirs]);
}

#[test]
fn a_grid_merges_by_position_and_a_matrix_is_one_value() {
    let grid = |len, painted: &[usize]| Value::from_iter((0..len).map(|at| u8::from(painted.contains(&at))));
    let both = grid(30, &[3, 9, 20]);
    assert_eq!(outcomes([&grid(30, &[4]), &grid(30, &[3, 20]), &grid(30, &[4, 9])]), [both.clone(), both]);
    for (ours, theirs) in [(grid(16, &[0]), grid(16, &[15])), (grid(20, &[]), grid(16, &[15]))] {
        assert_eq!(outcomes([&grid(16, &[]), &ours, &theirs]), [ours, theirs]);
    }
    let tall = |x, z| format!("{{\"scale\": [\n{x},\n1,\n{z}\n]}}\n");
    assert_eq!(merged(&tall(1, 1), &tall(2, 1), &tall(1, 2)).conflicts[0].field.to_string(), "/scale");
}

#[test]
fn an_edit_follows_a_rename_but_never_lands_on_another_entity() {
    let entity = |id, last| json!({"id": id, "name": "Same", "visible": true, "zone": last});
    let result = merged(
        &world(json!([entity("a", 0)])),
        &world(json!([entity("b", 0)])),
        &world(json!([entity("a", 1)])),
    );
    assert_eq!((result.bytes, result.problems), (world(json!([entity("b", 1)])).into(), vec![]));

    // By lines, removing `b` looks like removing the end of `a` and the start of `b`.
    let text = |entities: &[(&str, u8)]| {
        let entity =
            |(id, zone): &(&str, u8)| format!("{{\"id\": \"{id}\",\n\"name\": \"\",\n\"zone\": {zone}\n}}");
        world(json!([]))
            .replace("[]", &format!("[\n{}\n]", entities.iter().map(entity).collect::<Vec<_>>().join(",\n")))
    };
    let result = merged(&text(&[("a", 0), ("b", 0)]), &text(&[("a", 0)]), &text(&[("a", 0), ("b", 1)]));
    assert_eq!(result.conflicts[0].entity.as_deref(), Some("b"));
}

/// The kind of edit, the list, and two places in it.
type Edit = (u8, Index, Index, Index);

fn item(list: &str, name: &str) -> Value {
    match list {
        "clips" => name.into(),
        "events" => json!({"a": name, "b": format!("{name}.b"), "c": 0, "d": format!("{name}.d")}),
        _ => json!({"id": name, "j": format!("{name}.j"), "k": 0, "l": format!("{name}.l")}),
    }
}

fn edited(side: &str, edits: &[Edit]) -> String {
    const LISTS: [&str; 3] = ["clips", "entities", "events"];
    let list = |list| (list, Value::from_iter((0..10).map(|at| item(list, &format!("{list}{at}")))));
    let mut fields = Value::from_iter(LISTS.map(list));
    for (count, (kind, list, at, other)) in edits.iter().enumerate() {
        let (list, name) = (*list.get(&LISTS), format!("{side}{count}"));
        let items = fields[list].as_array_mut().unwrap();
        let at = at.index(items.len());
        match kind {
            0 => drop(items.remove(at)),
            1 => items.insert(other.index(items.len() + 1), item(list, &name)),
            2 => {
                let moved = items.remove(at);
                items.insert(other.index(items.len() + 1), moved);
            }
            _ => match &mut items[at] {
                Value::Object(members) => *members.values_mut().nth(other.index(4)).unwrap() = name.into(),
                item => *item = name.into(),
            },
        }
    }
    canonical("world", 1, fields)
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..6u8, any::<Index>(), any::<Index>(), any::<Index>()), 1..4)
}

/// Each item's text, sorted.
fn items(text: &str) -> Vec<String> {
    let document = parsed(text);
    let lists = document.as_object().unwrap().values().filter_map(Value::as_array);
    let mut items: Vec<_> = lists.flatten().map(Value::to_string).collect();
    items.sort();
    items
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Default::default() })]

    #[test]
    #[ignore = "it needs git"]
    fn what_git_merges_to_a_valid_file_merges_to_the_same_items(ours in edits(), theirs in edits()) {
        let [base, ours, theirs] = [edited("", &[]), edited("ours", &ours), edited("theirs", &theirs)];
        let result = merged(&base, &ours, &theirs);
        prop_assert_eq!(Json::parse(keeping(&result.bytes, '<')).and(Json::parse(keeping(&result.bytes, '='))).err(), None);
        prop_assert_eq!(result.bytes.windows(7).any(|start| start == b"<<<<<<<"), !result.problems.is_empty());

        let scratch = Scratch::with([("base", &base), ("ours", &ours), ("theirs", &theirs)]);
        if git(&scratch, "merge-file ours base theirs") {
            let by_git = scratch.read("ours");
            let mut ids: Vec<_> = by_git.lines().filter(|line| line.contains("\"id\"")).collect();
            ids.sort_unstable();
            // Git brings back an item that one side moved and the other removed.
            let is_removed = |name: &str| base.contains(name) && !(ours.contains(name) && theirs.contains(name));
            let revives = by_git.lines().map(|line| line.trim().trim_end_matches(',')).any(is_removed);
            if Json::parse(&*by_git).is_ok() && ids.windows(2).all(|pair| pair[0] != pair[1]) && !revives {
                prop_assert_eq!(&result.problems, &[]);
                prop_assert_eq!(items(str::from_utf8(&result.bytes).unwrap()), items(&by_git));
            }
        }
    }
}
