//! A world comes back from its own export as its canonical bytes.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scenekeep::json::Tree;
use scenekeep_tests::scratch::{Scratch, id};
use serde_json::json;

use super::project::*;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn number() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<u64>().prop_map(|number| number.to_string()),
        (-1e3..1e3f64).prop_map(|number| number.to_string()),
        "-?(0|1|[1-9][0-9]{0,25})(\\.[0-9]{1,25})?([eE][-+]?[0-9]{1,3})?",
    ]
}

fn string() -> impl Strategy<Value = String> {
    prop_oneof![
        any::<String>().prop_map(|text| json!(text).to_string()),
        r#""(a|\\u00e9|\\ud800|\\/|\\n|\\"|\\\\|\.001){0,4}""#
    ]
}

fn anything() -> impl Strategy<Value = String> {
    prop_oneof![number(), string(), "null|true|false"].prop_recursive(3, 12, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(|items| format!("[{}]", items.join(", "))),
            prop::collection::vec(inner, 0..4).prop_map(|items| {
                format!(
                    "{{{}}}",
                    items
                        .iter()
                        .enumerate()
                        .map(|(at, value)| format!("\"k{}\": {value}", 9 - at))
                        .collect::<Vec<_>>()
                        .join(",")
                )
            }),
        ]
    })
}

fn numbers(count: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(number(), count).prop_map(|items| format!("[{}]", items.join(",")))
}

/// An object with some of `members`, in any order.
fn some_of(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let member = |(key, value): (&'static str, BoxedStrategy<String>)| {
        prop::option::of(value.prop_map(move |value| format!("\"{key}\": {value}")))
    };
    let members: Vec<_> = members.into_iter().map(member).collect();
    members
        .prop_shuffle()
        .prop_map(|all| format!("{{{}}}", all.into_iter().flatten().collect::<Vec<_>>().join(", ")))
        .boxed()
}

/// Ids may repeat or be absent, and parents may be missing or form loops.
fn entity() -> BoxedStrategy<String> {
    let transform = some_of(vec![
        ("translation", numbers(3).boxed()),
        ("rotation", numbers(4).boxed()),
        ("scale", numbers(3).boxed()),
    ]);
    let track = r#"{"tracks": [{"property": "scale", "times": [0, 1], "values": [[1, 2, 3], [4, 5, 6]]}]}"#;
    let components = some_of(vec![
        ("transform", transform),
        ("mesh", r#"\{"(asset": "a\.gltf"(, "node": 0)?|asset": "gone\.glb"|shape": "box")\}"#.boxed()),
        ("prefab", r#"\{"resource": "post"(, "overrides": \{"top": \{"visible": false\}\})?\}"#.boxed()),
        (
            "light",
            some_of(vec![
                ("type", "\"(spot|point)\"".boxed()),
                ("intensity", number().boxed()),
                ("color", numbers(3).boxed()),
            ]),
        ),
        ("camera", some_of(vec![("yfov", number().boxed())])),
        ("animation", Just(track.into()).boxed()),
        ("acme.unknown", anything().boxed()),
    ]);
    some_of(vec![
        ("id", "\"[a-h]\"".boxed()),
        ("name", string().boxed()),
        ("parent", "\"[a-h]?\"|null".boxed()),
        ("visible", "true|false".boxed()),
        ("components", components),
        ("note", anything().boxed()),
    ])
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_generated_world_comes_back_exactly(
        entities in prop::collection::vec(prop_oneof![9 => entity(), 1 => anything().boxed()], 0..8),
        settings in anything(),
        out in "out\\.(glb|gltf)",
    ) {
        let post = document("prefab", 2, json!({"entities": [{"id": "top", "components": {"transform": {"translation": [0.1, 2, 0]}, "light": {}}}]}));
        let world = format!(
            r#"{{"format": "scenekeep.world", "version": 1, "entities": [{}], "id": "{}", "settings": {{"x": {settings}}},
                "resources": {{"post": {{"embedded": {post}}}}}}}"#,
            entities.join(",\n"),
            id(1),
        );
        let mut project = Project::new().json("a.gltf", triangle(json!({}))).bytes("main.world", &world);
        project.convert("main.world", &out);
        let back = project.convert(&out, "back.world");
        prop_assert_eq!(project.text("back.world"), Tree::parse(world).unwrap().root().canonical());
        prop_assert!(back.ours && back.problems.is_empty(), "{:?}", back.problems);
    }
}

#[test]
fn the_courtyards_level_and_prefabs_come_back_exactly() {
    let mut project = Project::courtyard();
    for path in ["levels/main.world", "prefabs/arcade.prefab", "prefabs/lantern.prefab"] {
        let original = project.text(path);
        project.convert(path, "out.glb");
        assert_problems(&brief(&project.convert("out.glb", path)), &[]);
        assert_eq!(project.text(path), original);
    }
}

#[test]
fn references_are_rebased_in_another_folder() {
    let mut project = Project::courtyard();
    let original = project.text("levels/main.world");
    project.convert("levels/main.world", "out.glb");
    project.convert("out.glb", "levels/old/main.world");
    assert_eq!(project.text("levels/old/main.world"), original.replace("\"../", "\"../../"));
    project.convert("out.glb", "main.world");
    assert_eq!(project.text("main.world"), original.replace("\"../", "\""));
}

#[test]
#[ignore = "needs the corpus"]
fn the_town_comes_back_exactly() {
    let scratch = Scratch::town();
    for out in ["town.glb", "town.gltf"] {
        assert_eq!(scratch.problems(&format!("convert town/levels/main.world {out}")), [""; 0]);
        assert_eq!(scratch.json(&format!("convert {out} town/levels/back.world --overwrite"))["ours"], true);
        assert_eq!(scratch.read("town/levels/back.world"), scratch.read("town/levels/main.world"));
    }
}
