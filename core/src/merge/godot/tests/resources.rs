//! Resources, their ids, and what is merged inside values.

use super::*;

const OLD: &str = r#"[gd_scene load_steps=4 format=2]

[ext_resource path="res://a.png" type="Texture" id=1]

[sub_resource type="BoxShape" id=1]
margin = 1.0

[sub_resource type="BoxShape" id=2]
margin = 2.0

[node name="Root" type="Spatial"]

[node name="A" type="Shape" parent="."]
shape = SubResource( 1 )
icon = ExtResource( 1 )

[node name="B" type="Shape" parent="."]
shape = SubResource( 2 )
"#;

const ANIMATION: &str = r#"[gd_resource type="Animation" format=3]

[resource]
tracks/0/type = "value"
tracks/0/path = NodePath("A:x")
tracks/0/keys = 0
tracks/1/type = "value"
tracks/1/path = NodePath("B:x")
tracks/1/keys = {
"times": PackedFloat32Array(0),
"update": 0,
"values": [1]
}
"#;

#[test]
fn clashing_ids_are_renumbered() {
    let added = |name: &str, id: &str| {
        format!("$[ext_resource path=\"res://{name}.png\" type=\"Texture\" id={id}]\n")
    };
    let last = "\"Texture\" id=1]\n";
    check(
        OLD,
        &[("steps=4", "steps=5"), (last, &added("b", "2")), ("Spatial\"]\n", "$b = ExtResource( 2 )\n")],
        &[
            ("steps=4", "steps=5"),
            (last, &added("c", "2")),
            ("SubResource( 2 )\n", "$c = ExtResource( 2 )\n"),
        ],
        &[
            ("steps=5", "steps=6"),
            ("\"Texture\" id=2]\n", &added("c", "3")),
            ("SubResource( 2 )\n", "$c = ExtResource( 3 )\n"),
        ],
    );
    let shape = |size: u32, id: &str| format!("\n[sub_resource type=\"Box\" id=\"{id}\"]\nsize = {size}\n$");
    let root = "\n[node name=\"Level\"";
    check(
        SCENE,
        &[("steps=3", "steps=4"), (root, &shape(1, "Box_a")), (SUN, "$a = SubResource(\"Box_a\")\n")],
        &[
            ("steps=3", "steps=4"),
            (root, &shape(2, "Box_a")),
            ("priority = 1\n", "$b = SubResource(\"Box_a\")\n"),
        ],
        &[
            ("steps=4", "steps=5"),
            (root, &shape(2, "Box_a_2")),
            ("priority = 1\n", "$b = SubResource(\"Box_a_2\")\n"),
        ],
    );
}

#[test]
fn godot_3s_numbers_say_nothing() {
    let swap = [
        ("Shape\" id=1", "Shape\" id=9"),
        ("Shape\" id=2", "Shape\" id=1"),
        ("id=9", "id=2"),
        ("SubResource( 1", "SubResource( 9"),
        ("SubResource( 2", "SubResource( 1"),
        ("( 9", "( 2"),
        ("1.0\n", "$solid = true\n"),
    ];
    check(OLD, &swap, &[("1.0", "1.5")], &[("1.0", "1.5")]);
    // Another file took the number, so their new use is still of the old one.
    let new_use = ("SubResource( 2 )\n", "$icon = ExtResource( 1 )\n");
    let merged = clean(OLD, &edited(OLD, &[("a.png", "b.png")]), &edited(OLD, &[new_use]));
    assert!(
        merged.contains("a.png\" type=\"Texture\" id=2") && merged.ends_with("ExtResource( 2 )\n"),
        "{merged}"
    );
    check_both(OLD, &[("res://a.png", "res://art/A.png")], &[new_use]);
    let base = edited(OLD, &[new_use]);
    check_both(&base, &[("a.png", "b.png")], &[("( 2 )\nicon = ExtResource( 1 )\n", "( 2 )\n")]);
}

#[test]
fn a_file_is_known_by_its_uid_and_then_its_path() {
    let new_use = (SUN, "$icon = ExtResource(\"1_a\")\n");
    check(
        SCENE,
        &[("hero.png", "art/knight.png"), ("1_a", "1_z")],
        &[new_use],
        &[(SUN, "$icon = ExtResource(\"1_z\")\n")],
    );
    check(SCENE, &[("1_a", "1_y")], &[("1_a", "1_z"), ("uid://b1", "uid://b2")], &[("uid://b1", "uid://b2")]);
    let declaration =
        "\n[ext_resource type=\"Texture2D\" uid=\"uid://b1\" path=\"res://hero.png\" id=\"1_a\"]\n";
    let old_use = ("texture = ExtResource(\"1_a\")\n", "");
    let merged = clean(
        SCENE,
        &edited(SCENE, &[(declaration, ""), old_use, ("steps=3", "steps=2")]),
        &edited(SCENE, &[new_use]),
    );
    assert_eq!(merged, edited(SCENE, &[old_use, new_use]));
}

#[test]
fn a_resource_comes_before_its_first_use() {
    let [first, second] =
        [1, 2].map(|id| format!("\n[sub_resource type=\"BoxShape\" id={id}]\nmargin = {id}.0\n"));
    let uses = ("2.0\n", "$next = SubResource( 1 )\n");
    let swapped = edited(OLD, &[(&first, ""), (&second, &format!("${first}"))]);
    assert_eq!(clean(OLD, &swapped, &edited(OLD, &[uses])), edited(OLD, &[uses]));
}

#[test]
fn tracks_are_known_by_what_they_animate() {
    let track = |number: u32, path: &str| {
        format!("tracks/{number}/type = \"value\"\ntracks/{number}/path = NodePath(\"{path}\")\n")
    };
    let end = "]\n}\n";
    check(
        ANIMATION,
        &[(end, &format!("${}", track(2, "C")))],
        &[(end, &format!("${}", track(2, "D")))],
        &[("\"C\")\n", &format!("${}", track(3, "D")))],
    );
    let remove = [(&*(track(0, "A:x") + "tracks/0/keys = 0\n"), ""), ("tracks/1", "tracks/0")];
    check_both(ANIMATION, &remove, &[("[1]", "[2]")]);
    conflict(ANIMATION, &remove, &[("keys = 0", "keys = 1")], "`tracks`");
    check_both(ANIMATION, &[("B:x", "C:y")], &[("[1]", "[2]")]);
    check_both(ANIMATION, &[("\"update\": 0", "\"update\": 1")], &[("[1]", "[2]")]);
    // Half of each side's keys would be nobody's animation.
    let marked = conflict(ANIMATION, &[("(0)", "(0, 1)"), ("[1]", "[1, 2]")], &[("[1]", "[3]")], "`keys`");
    assert!(marked[0][1].contains("(0)") && marked[0][1].contains("[3]"));
}

#[test]
fn values_merge_inside_where_that_is_sure() {
    let base = |value: &str| resource(&format!("value = {value}\n"));
    let dictionary = base("{\n&\"a\": 1\n}");
    check(
        &dictionary,
        &[(": 1", ": 1,\n&\"b\": 2")],
        &[(": 1", ": 5,\n&\"c\": 3")],
        &[(": 1", ": 5"), (": 2", "$,\n&\"c\": 3")],
    );
    let script = base("\"extends Node\n\nvar a = 1\n\nvar b = 1\n\"");
    check_both(&script, &[("a = 1", "a = \\\"x\\\"")], &[("b = 1", "b = 2")]);
    let marked =
        conflict(&script, &[("a = 1", "a = 2")], &[("a = 1", "a = 3"), ("b = 1", "b = 2")], "`value`");
    assert_eq!(marked, [["var a = 2\n", "var a = 3\n"]]);
    let frames = base("[{\n\"name\": &\"a\",\n\"speed\": 1\n}]");
    let added = |name| format!("}}, {{\n\"name\": &\"{name}\"\n}}]");
    check(
        &frames,
        &[("}]", &added("b"))],
        &[("}]", &added("c")), (": 1", ": 2")],
        &[("}]", &added("c")), (": 1", ": 2")],
    );
    conflict(&base("PackedInt32Array(1, 0, 0, 2)"), &[("(1", "(3")], &[("2)", "4)")], "`value`");

    let menu = base("0\nitem_count = 2\nitem_0/text = \"a\"\nitem_1/text = \"b\"");
    conflict(
        &menu,
        &[("= 2", "= 1"), ("\"a\"\nitem_1/text = ", "")],
        &[("\"a\"\n", "$item_0/disabled = true\n")],
        "item_0/disabled",
    );
}

fn resource(properties: &str) -> String {
    format!("[gd_resource type=\"A\" format=3]\n\n[resource]\n{properties}")
}

#[test]
fn tracks_with_one_target_do_not_get_each_others_edits() {
    let animation = |tracks: &[(bool, &str)]| {
        resource(&String::from_iter(tracks.iter().enumerate().map(|(number, (enabled, keys))| {
            let track = format!(
                "#type = \"method\"\n#enabled = {enabled}\n#path = NodePath(\".\")\n#keys = {keys}\n"
            );
            track.replace('#', &format!("tracks/{number}/"))
        })))
    };
    let [step, shoot, jump] = ["1", "2", "3"].map(|keys| (true, keys));
    let [no_step, no_shoot] = ["1", "2"].map(|keys| (false, keys));
    let merge =
        |base: &[_], ours: &[_], theirs: &[_]| run(&animation(base), &animation(ours), &animation(theirs));
    assert_eq!(merge(&[step, shoot], &[shoot], &[no_step, shoot]).conflicts.len(), 1);
    for (base, ours, theirs, merged) in [
        (&[step, shoot][..], &[shoot][..], &[step, no_shoot][..], &[no_shoot][..]),
        (&[step, shoot], &[shoot, step], &[no_step, shoot], &[shoot, no_step]),
        (&[step, shoot], &[step, jump], &[no_step, shoot], &[no_step, jump]),
        (&[step], &[jump, step], &[no_step], &[jump, no_step]),
    ] {
        assert_eq!(merge(base, ours, theirs).bytes, animation(merged));
    }
}

#[test]
fn an_edit_does_not_go_to_the_entry_that_took_its_number() {
    let buses = resource(
        "bus/1/name = &\"Music\"\nbus/1/mute = false\nbus/2/name = &\"Steps\"\nbus/2/mute = false\n",
    );
    let (remove, mute) =
        (("Music\"\nbus/1/mute = false\nbus/2/name = &\"", ""), ("1/mute = false", "1/mute = true"));
    conflict(&buses, &[remove, ("bus/2", "bus/1")], &[mute], "`bus/1/mute`");
    check_both(&buses, &[("Music", "Songs")], &[mute]);

    let sounds = resource("streams_count = 2\nstream_0/stream = 7\nstream_1/stream = 8\n");
    let remove = [("= 2", "= 1"), ("7\nstream_1/stream = ", "")];
    conflict(&sounds, &remove, &[("7\n", "$stream_0/weight = 5.0\n")], "`stream_0/weight`");
}

#[test]
fn a_name_in_an_array_is_an_identity_only_if_it_is_unique() {
    let array = |items: &[(&str, &str)]| {
        let items = items.iter().map(|(name, rest)| format!("{{\n\"name\": \"{name}\",\n{rest}\n}}"));
        resource(&format!("waves = [{}]\n", Vec::from_iter(items).join(", ")))
    };
    let conflicts = |versions: [&[_]; 3]| {
        let [base, ours, theirs] = versions.map(array);
        run(&base, &ours, &theirs).conflicts.len()
    };
    let [first, second, faster] =
        ["\"at\": 1", "\"at\": 2", "\"at\": 1,\n\"speed\": 9"].map(|rest| ("goblin", rest));
    assert_eq!(conflicts([&[first, second], &[second], &[faster, second]]), 1);
    for (rest, expected) in [("\"at\": 1", 1), ("\"frames\": []", 0)] {
        let [a, b, c] = ["a", "b", "c"].map(|name| (name, rest));
        assert_eq!(conflicts([&[a, b, c], &[b, a, c], &[a, c, b]]), expected);
    }
}
