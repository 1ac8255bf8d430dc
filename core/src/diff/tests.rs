use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::json::tests::seeded;
use crate::reference::Providers;

fn diff(name: &str, old: &str, new: &str) -> FileDiff {
    diff_documents(&name.parse().unwrap(), Some(old.as_bytes()), Some(new.as_bytes()), &Providers::built_in())
}

/// Each expected line is an item's sign and name, any old name and new place, and its fields as `field old>new`.
#[track_caller]
fn check(name: &str, old: &str, new: &str, expected: &[&str]) {
    let diff = diff(name, old, new);
    let line = |item: &ItemDiff| {
        let mut line = format!("{}{}", ["+", "-", "~"][item.status as usize], item.name);
        line.extend(item.old_name.iter().map(|name| format!(" was {name}")));
        line.extend(item.now_after.iter().map(|name| format!(" after {name}")));
        for field in &item.fields {
            let [old, new] = [&field.old, &field.new].map(|value| value.as_deref().unwrap_or_default());
            line += &match (&field.old_field, &field.lines) {
                (Some(old_field), _) => format!("; {} was {old_field}", field.field),
                (_, Some(lines)) => format!("; {} {lines}", field.field),
                _ => format!("; {} {old}>{new}", field.field),
            };
        }
        line
    };
    assert_eq!(Vec::from_iter(diff.changes.iter().map(line)), expected, "{:?}", diff.note);
    assert_eq!(diff.status, if expected.is_empty() { FileStatus::Equivalent } else { FileStatus::Changed });
}

fn world(entities: Value) -> String {
    json!({"format": "scenekeep.world", "version": 1, "entities": entities}).to_string()
}

#[track_caller]
fn check_entities(old: Value, new: Value, expected: &[&str]) {
    check("a.world", &world(old), &world(new), expected);
}

#[test]
fn layout_and_spelling_are_no_change_but_the_last_digit_is() {
    check("a.json", r#"{"a": 1, "b": "é"}"#, "\u{feff}{\r\n\"b\":\"\\u00e9\",\"a\":1.0e0}", &[]);
    check(
        "a.json",
        "[9007199254740992]",
        "[9007199254740993]",
        &["~;  [9007199254740992]>[9007199254740993]"],
    );
    check("a.json", r#"{"a": null, "b": {}}"#, r#"{"b": []}"#, &["~; /b {}>[]; /a null>"]);
}

#[test]
fn a_list_without_ids_is_a_sequence_and_a_grid_goes_by_position() {
    check(
        "a.json",
        r#"["a", {"x": 1, "y": 1}]"#,
        r#"["new", "a", {"x": 1, "y": 2}]"#,
        &[r#"~; /0 >"new"; /2/y 1>2"#],
    );
    let grid = |changed: usize| json!(Vec::from_iter((0..40).map(|at| u8::from(at == changed)))).to_string();
    check("a.json", &grid(99), &grid(30), &["~; /30 0>1"]);
}

#[test]
fn entities_are_matched_by_id() {
    check_entities(
        json!([{"id": "a"}, {"id": "b", "visible": true}, {"id": "c"}, {"id": "d"}, {"id": "gone"}]),
        json!([{"id": "b", "visible": false}, {"id": "c", "parent": "b"}, {"id": "d"}, {"id": "a"}, {"id": "new", "name": "N"}]),
        &["-gone", "~b; /visible true>false", r#"~c; /parent >"b""#, "~a after d", r#"+new; /name >"N""#],
    );
}

#[test]
fn a_new_id_or_key_is_one_change() {
    let tree =
        |id: &str, parent: &str| json!([{"id": id}, {"id": "child", "parent": parent}, {"id": "other"}]);
    check_entities(tree("gate", "gate"), tree("door", "door"), &["~door was gate"]);
    check_entities(
        tree("gate", "gate"),
        tree("door", "other"),
        &["-gate", "+door", r#"~child; /parent "gate">"other""#],
    );
    let lamp = |id: &str| json!([{"id": id, "name": id, "components": {"light": {}}}]);
    check_entities(lamp("a"), lamp("b"), &[r#"~b was a; /name "a">"b""#]);
    check("a.json", r#"{"stone": {"path": "s"}}"#, r#"{"rock": {"path": "s"}}"#, &["~; /rock was /stone"]);
}

#[test]
fn an_entity_that_was_renamed_and_moved_is_recognised_unless_others_are_like_it() {
    let lamp = |id: &str, x: u8| json!({"id": id, "components": {"light": {}, "transform": {"translation": [x, 0, 0]}}});
    let moved = "~b was a; /components/transform/translation [1,0,0]>[2,0,0]";
    check_entities(json!([lamp("a", 1)]), json!([lamp("b", 2)]), &[moved]);
    let changes = diff(
        "a.world",
        &world(json!([lamp("a", 1), lamp("c", 3)])),
        &world(json!([lamp("b", 2), lamp("d", 4)])),
    )
    .changes;
    assert!(changes.len() == 4 && changes.iter().all(|change| change.old_name.is_none()));
}

#[test]
fn entities_with_one_id_are_still_compared() {
    let twins = |name: &str| json!([{"id": "a"}, {"id": "a", "name": name}]);
    check_entities(twins("x"), twins("y"), &[r#"~; /entities/1/name "x">"y""#]);
}

#[test]
fn what_does_not_parse_is_compared_by_lines() {
    let broken = diff("a.world", "{\n\"a\": 1\n}\n", "{\n\"a\": 1,\n}");
    let lines = "@@ -1,3 +1,3 @@\n {\n-\"a\": 1\n-}\n+\"a\": 1,\n+}\n\\ No newline at end of file\n";
    assert_eq!((broken.status, broken.lines.as_deref()), (FileStatus::Changed, Some(lines)));
    assert!(broken.note.unwrap().contains("new version can't be read at line 2"));
    let binary = diff("a.world", "\0\0a", "\0\0b");
    assert_eq!((binary.status, binary.lines), (FileStatus::Changed, None));
}

const SCENE: &str = r#"[gd_scene load_steps=4 format=3]

[ext_resource type="Texture2D" path="res://a.png" id="1_a"]

[sub_resource type="CircleShape2D" id="Circle_a"]
radius = 4.0

[sub_resource type="Animation" id="Animation_a"]
tracks/0/type = "value"
tracks/0/path = NodePath("Door:modulate")
tracks/0/keys = {
"times": PackedFloat32Array(0),
"values": [1]
}
tracks/1/type = "value"
tracks/1/path = NodePath("Door/Shape:disabled")
tracks/1/keys = {"values": [true]}

[node name="Level" type="Node2D"]
target = NodePath("Door/Shape")

[node name="Door" type="Sprite2D" parent="." groups=["a", "b"]]
texture = ExtResource("1_a")
position = Vector2(1, 2)

[node name="Shape" type="CollisionShape2D" parent="Door"]
shape = SubResource("Circle_a")

[node name="Player" type="AnimationPlayer" parent="."]
libraries = {"open": SubResource("Animation_a"), "code": "a
b
c"}

[connection signal="hidden" from="Door" to="." method="on_hidden"]
"#;

/// Compares [`SCENE`] with what replacing some of its text makes of it.
#[track_caller]
fn check_scene(edits: &[(&str, &str)], expected: &[&str]) {
    let new = edits.iter().fold(SCENE.to_owned(), |text, (from, to)| text.replace(from, to));
    check("a.tscn", SCENE, &new, expected);
}

#[test]
fn godots_ids_and_layout_are_no_change() {
    let reordered = (
        "texture = ExtResource(\"1_a\")\nposition = Vector2(1, 2)",
        "position=Vector2( 1.0, 2e0 )\ntexture = ExtResource(\"1_a\")",
    );
    let ids =
        [("1_a", "7_z"), ("Circle_a", "Circle_z"), ("Animation_a", "3"), ("4.0", "4"), (" load_steps=4", "")];
    check_scene(
        &[
            &[reordered, ("\"a\", \"b\"", "\"b\", \"a\""), ("\n", "\r\n"), ("\"open\"", "&\"open\"")],
            &ids[..],
        ]
        .concat(),
        &[],
    );
}

#[test]
fn a_node_that_is_renamed_or_moved_is_one_change() {
    check_scene(&[("Door", "Gate")], &["~Gate was Door"]);
    check_scene(&[("parent=\"Door\"", "parent=\".\""), ("Door/Shape", "Shape")], &["~Shape was Door/Shape"]);
    check_scene(&[("\"Level\"", "\"Map\"")], &[r#"~.; name "Level">"Map""#]);
}

#[test]
fn a_change_is_shown_at_its_deepest_key() {
    check_scene(
        &[("radius = 4.0", "radius = 5.0"), ("Circle_a", "Circle_z")],
        &["~Circle_z; radius 4.0>5.0"],
    );
    check_scene(&[("[1]", "[0.5]")], &[r#"~Animation_a; tracks["Door:modulate"]/keys["values"] [1]>[0.5]"#]);
    check_scene(
        &[("\nb\n", "\nB\n")],
        &["~Player; libraries[\"code\"] @@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n\\ No newline at end of file\n"],
    );
    check_scene(&[("a.png", "b.png")], &[r#"~res://b.png; path "res://a.png">"res://b.png""#]);
    check_scene(&[("on_hidden", "on_gone")], &["-Door:hidden to .:on_hidden", "+Door:hidden to .:on_gone"]);
}

#[test]
fn godot_3_may_swap_its_numbers() {
    let scene = |[a, b]: [u8; 2], used: u8| {
        format!(
            "[gd_scene format=2]\n[ext_resource path=\"a.png\" type=\"Texture\" id={a}]\n\
             [ext_resource path=\"b.png\" type=\"Texture\" id={b}]\n[node name=\"A\" type=\"Sprite\"]\ntexture = ExtResource( {used} )\n"
        )
    };
    check("a.tscn", &scene([1, 2], 1), &scene([2, 1], 2), &[]);
    check(
        "a.tscn",
        &scene([1, 2], 1),
        &scene([2, 1], 1),
        &[r#"~.; texture ExtResource( "a.png" )>ExtResource( "b.png" )"#],
    );
}

#[test]
fn sub_resources_may_swap_their_ids() {
    let scene = |[first, second]: [&str; 2]| {
        format!(
            "[gd_scene format=3]\n[sub_resource type=\"Curve\" id=\"{first}\"]\nsize = 1\n\
             [sub_resource type=\"Curve\" id=\"{second}\"]\nsize = 2\n\
             [node name=\"A\" type=\"Node\"]\nx = SubResource(\"{first}\")\ny = SubResource(\"{second}\")\n"
        )
    };
    check("a.tscn", &scene(["a", "b"]), &scene(["b", "a"]), &[]);
}

#[test]
fn order_counts_where_godot_goes_by_it() {
    let scene = |names: [&str; 3]| {
        let nodes = names.map(|name| format!("[node name=\"{name}\" type=\"Node\" parent=\".\"]\n"));
        format!("[gd_scene format=3]\n[node name=\"Root\" type=\"Node\"]\n{}", nodes.concat())
    };
    check("a.tscn", &scene(["A", "B", "C"]), &scene(["B", "C", "A"]), &["~A after C"]);
    check("project.godot", "[input]\nA=1\nB=1\n", "[input]\nB=1\nA=1\n", &[]);
    check(
        "project.godot",
        "[autoload]\nA=1\nB=1\n",
        "[autoload]\nB=1\nA=1\n",
        &["~autoload; (order) A, B>B, A"],
    );
    check_scene(
        &[("tracks/0", "tracks/x"), ("tracks/1", "tracks/0"), ("tracks/x", "tracks/1")],
        &[
            r#"~Animation_a; tracks (order) "Door:modulate", "Door/Shape:disabled">"Door/Shape:disabled", "Door:modulate""#,
        ],
    );
    let shape = "[sub_resource type=\"CircleShape2D\" id=\"Circle_a\"]\nradius = 4.0\n";
    assert!(diff("a.tscn", SCENE, &(SCENE.replace(shape, "") + shape)).lines.is_some());
}

#[test]
fn no_line_of_a_scene_can_go_unnoticed() {
    let lines: Vec<_> = SCENE.split_inclusive('\n').collect();
    for at in (0..lines.len()).filter(|at| lines[*at] != "\n") {
        let shorter = [&lines[..at], &lines[at + 1..]].concat().concat();
        for (old, new) in [(SCENE, &*shorter), (&*shorter, SCENE)] {
            let diff = diff("a.tscn", old, new);
            assert!(!diff.changes.is_empty() || diff.lines.is_some(), "{}", lines[at]);
        }
    }
}

fn entities() -> impl Strategy<Value = Value> {
    let entity = ("[a-d]", "[a-d]?", prop::collection::vec("[xy]", 0..3));
    let entity = entity
        .prop_map(|(id, parent, tags)| json!({"id": id, "parent": parent, "components": {"tags": tags}}));
    prop::collection::vec(entity, 0..4).prop_map(Value::from)
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn documents_that_differ_have_a_change(old in entities(), new in entities()) {
        let diff = diff("a.world", &world(old.clone()), &(world(new.clone()) + "\n"));
        prop_assert_eq!(diff.changes.is_empty(), old == new);
    }
}
