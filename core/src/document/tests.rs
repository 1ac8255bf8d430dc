use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::json::tests::{add, remove, replace, seeded};
use crate::json::{Operation, Pointer};
use crate::reference::{Finding, Providers};

fn document(kind: &str, mut fields: serde_json::Value) -> Document {
    fields["format"] = json!(format!("scenekeep.{kind}"));
    fields["version"] = fields.get("version").cloned().unwrap_or(json!(1.0));
    fields["id"] = json!("8F3E0C52-57A1-4D0E-9C1B-6D2F0B7A3E11");
    Document::parse(&"any.json".parse().unwrap(), format!("{fields:#}"), &Providers::built_in()).unwrap()
}

#[track_caller]
fn check(kind: &str, fields: serde_json::Value, expected: &[&str]) {
    let problems =
        document(kind, fields).places(|_| true).into_iter().filter_map(|(finding, place)| match finding {
            Finding::Problem(problem) | Finding::ShippingProblem(problem) => {
                Some(format!("{} {}: {}", problem.code, place.pointer, problem.message))
            }
            _ => None,
        });
    assert_eq!(problems.collect::<Vec<_>>(), expected);
}

#[test]
fn every_malformed_field_is_reported() {
    let components = json!({"light": {"type": "laser", "intensity": -1}, "transform": {"scale": [1, 2]}});
    check(
        "world",
        json!({"name": null, "entities": [{"id": "a/b", "components": components}, {"visible": 1}, 7]}),
        &[
            "malformed /entities/0/components/light/intensity: `intensity` must be a number of at least 0, but it is -1",
            "malformed /entities/0/components/light/type: `type` must be `directional`, `point` or `spot`, but it is \"laser\"",
            "malformed /entities/0/components/transform/scale: `scale` must be a list of 3 numbers, but it is [1,2]",
            "malformed /entities/0/id: `a/b` can't be an entity's id",
            "malformed /entities/1/visible: `visible` must be true or false, but it is 1",
            "malformed /entities/1: `id` is missing",
            "malformed /entities/2: an entity must be an object, but it is 7",
        ],
    );
}

#[test]
fn ids_and_parents_are_checked() {
    let entities = json!([
        {"id": "child", "parent": "late"}, {"id": "late"}, {"id": "late"},
        {"id": "lost", "parent": "nobody"}, {"id": "y", "parent": "x"}, {"id": "x", "parent": "y"},
    ]);
    check(
        "prefab",
        json!({"entities": entities}),
        &[
            "duplicate-id /entities/2/id: two entities have the id `late`",
            "malformed /entities/3/parent: the parent `nobody` is not an entity of this document",
            "cycle /entities/4/parent: parents form a loop: x → y → x",
        ],
    );
}

#[test]
fn an_override_needs_no_required_field_but_is_still_checked() {
    let prefab = json!({"resource": "p", "overrides": {"a/b": {"name": null, "visible": "no"}}});
    check(
        "world",
        json!({"entities": [{"id": "e", "components": {"prefab": prefab}}]}),
        &[
            "malformed /entities/0/components/prefab/overrides/a~1b/visible: `visible` must be true or false, but it is \"no\"",
        ],
    );
}

#[test]
fn a_track_has_one_value_for_each_increasing_time() {
    let track = json!({"property": "rotation", "times": [1, 1], "values": [[0, 0, 0]]});
    let at = "malformed /entities/0/components/animation/tracks/0";
    check(
        "world",
        json!({"entities": [{"id": "e", "components": {"animation": {"tracks": [track]}}}]}),
        &[
            &format!("{at}/values: the track has 2 times but 1 values"),
            &format!("{at}/times: a track's times must increase"),
            &format!("{at}/values/0: a rotation has 4 numbers"),
        ],
    );
}

#[test]
fn a_newer_document_is_not_judged_by_our_rules() {
    check(
        "world",
        json!({"version": 2, "entities": [7]}),
        &["newer-format /version: this is version 2 of its format, and this Scenekeep reads up to 1"],
    );
}

#[test]
fn embedded_documents_are_checked_in_place() {
    let shader =
        json!({"format": "scenekeep.shader", "version": 1, "stages": {"vertex": {"source": "a.glsl"}}});
    check(
        "material",
        json!({"resources": {"s": {"embedded": shader}, "t": {}}}),
        &[
            "malformed /resources/t: a resource has either `path` or `embedded`",
            "malformed /resources/s/embedded: `id` is missing",
            "uncompiled-shader /resources/s/embedded/stages/vertex: this shader stage has no bytecode",
        ],
    );
}

#[test]
fn moving_an_entity_shares_the_findings_of_the_last_revision() {
    let entity =
        json!({"id": "e", "components": {"mesh": {"asset": "a.glb"}, "transform": {"scale": [1, 1, 1]}}});
    let old = document("world", json!({"entities": [entity]}));
    let new = old.patched(&[replace("/entities/0/components/transform/scale/1", "2")]).unwrap();
    assert!(std::sync::Arc::ptr_eq(old.findings(), new.findings()));
}

fn operations() -> impl Strategy<Value = Operation> {
    (0..10u8, 0..7usize, 0..9u8, 0..9u8).prop_map(|(kind, at, a, b)| {
        let entity = format!("/entities/{at}");
        match kind {
            0 => add(&entity, &format!(r#"{{"id": "e{a}", "parent": "e{b}"}}"#)),
            1 => add(
                "/entities/-",
                &format!(r#"{{"id": "e{a}", "components": {{"mesh": {{"asset": "{b}.glb"}}}}}}"#),
            ),
            2 => remove(&entity),
            3 => add(&format!("{entity}/parent"), &format!("\"e{a}\"")),
            4 => remove(&format!("{entity}/parent")),
            5 => replace(&format!("{entity}/id"), &if b == 0 { "5".into() } else { format!("\"e{a}\"") }),
            6 => add(&format!("{entity}/components"), &format!(r#"{{"sound": {{"resource": "s{a}"}}}}"#)),
            7 => add("/resources", &format!(r#"{{"s{a}": {{"path": "{b}.sound"}}}}"#)),
            8 => replace("/version", if b == 0 { "2" } else { "1" }),
            _ => Operation::Move {
                from: Pointer::parse(&entity).unwrap(),
                path: Pointer::parse(&format!("/entities/{a}")).unwrap(),
            },
        }
    })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn following_patches_finds_what_a_full_scan_finds(operations in prop::collection::vec(operations(), 1..12)) {
        let entities = json!([{"id": "e0"}, {"id": "e1", "parent": "e0"}, {"id": "e2", "parent": "e1"}, {"id": "e3"}]);
        let mut world = document("world", json!({"entities": entities}));
        for operation in operations {
            let Ok(next) = world.patched(&[operation]) else { continue };
            world = next;
            let fresh = Document::parse(&"any.json".parse().unwrap(), world.tree().to_bytes(), &Providers::built_in()).unwrap();
            prop_assert_eq!(world.findings(), fresh.findings());
            for id in (0..9).map(|n| format!("e{n}")) {
                prop_assert_eq!(world.entity(&id).and_then(Entity::id), fresh.entity(&id).and_then(Entity::id));
            }
        }
    }
}
