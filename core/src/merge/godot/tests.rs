//! Each case is a base, two sides and the result, written as edits to one scene.

mod random;
mod resources;

use super::file::File;
use crate::godot::syntax::Dialect;
use crate::merge::lines::keep_side;
use crate::merge::{MergedFile, Side, Versions, merge_documents};
use crate::reference::Providers;

const SCENE: &str = r#"[gd_scene load_steps=3 format=3 uid="uid://c1"]

[ext_resource type="Texture2D" uid="uid://b1" path="res://hero.png" id="1_a"]

[sub_resource type="CircleShape2D" id="Circle_a"]
radius = 4.0

[node name="Level" type="Node2D"]

[node name="Hero" type="Sprite2D" parent="."]
position = Vector2(1, 2)
texture = ExtResource("1_a")

[node name="Shape" type="CollisionShape2D" parent="Hero"]
shape = SubResource("Circle_a")

[node name="Gate" type="Area2D" parent="." groups=["a"]]
; Opens at night.
priority = 1

[node name="Sun" type="Node2D" parent="."]

[connection signal="ready" from="Gate" to="." method="open"]
"#;

const END: &str = "\n[connection signal=\"ready\"";
const GATE: &str =
    "\n[node name=\"Gate\" type=\"Area2D\" parent=\".\" groups=[\"a\"]]\n; Opens at night.\npriority = 1\n";
const SUN: &str = "\n[node name=\"Sun\" type=\"Node2D\" parent=\".\"]\n";
const SHAPE: &str =
    "\n[node name=\"Shape\" type=\"CollisionShape2D\" parent=\"Hero\"]\nshape = SubResource(\"Circle_a\")\n";
const OPEN: &str = "\n[connection signal=\"ready\" from=\"Gate\" to=\".\" method=\"open\"]\n";

/// Each text to find, and what replaces it everywhere. `$` in that stands for what was found.
type Edits<'e> = &'e [(&'e str, &'e str)];

fn edited(text: &str, edits: Edits<'_>) -> String {
    edits.iter().fold(text.into(), |text, (old, new)| {
        assert!(text.contains(old), "no {old} in {text}");
        text.replace(old, &new.replace('$', old))
    })
}

fn run(base: &str, ours: &str, theirs: &str) -> MergedFile {
    let versions = Versions { base, ours, theirs };
    merge_documents(&".merge_file_a1".parse().unwrap(), versions, &Providers::built_in()).unwrap()
}

#[track_caller]
fn clean(base: &str, ours: &str, theirs: &str) -> String {
    let merged = run(base, ours, theirs);
    let text = String::from_utf8(merged.bytes.into()).unwrap();
    assert_eq!(merged.problems, [], "{text}");
    text
}

/// The result must be our side with the edits `then`.
#[track_caller]
fn check(base: &str, ours: Edits<'_>, theirs: Edits<'_>, then: Edits<'_>) {
    let ours = edited(base, ours);
    assert_eq!(clean(base, &ours, &edited(base, theirs)), edited(&ours, then));
}

/// The result must be both edits, whichever side made which.
#[track_caller]
fn check_both(base: &str, first: Edits<'_>, second: Edits<'_>) {
    let both = edited(&edited(base, first), second);
    let [first, second] = [first, second].map(|edits| edited(base, edits));
    assert_eq!([clean(base, &first, &second), clean(base, &second, &first)], [&*both; 2]);
}

/// Returns what is between the markers, after checking that every choice of sides loads.
#[track_caller]
fn conflict(base: &str, ours: Edits<'_>, theirs: Edits<'_>, words: &str) -> Vec<[String; 2]> {
    let merged = run(base, &edited(base, ours), &edited(base, theirs));
    let text = String::from_utf8(merged.bytes.into()).unwrap();
    assert!(
        merged.problems.iter().any(|problem| problem.message.contains(words)),
        "{:?}\n{text}",
        merged.problems
    );
    let parts: Vec<_> = text.split_inclusive(">>>>>>> theirs\n").collect();
    for choice in 0..1 << parts.len() {
        let side = |at: usize| if choice >> at & 1 == 0 { Side::Ours } else { Side::Theirs };
        let kept = parts.iter().enumerate().flat_map(|(at, part)| keep_side(part.as_bytes(), side(at)));
        let kept = String::from_utf8(kept.collect()).unwrap();
        let dialect = if kept.starts_with('[') { Dialect::Resource } else { Dialect::Config };
        let flaws = File::parse(&kept, dialect).unwrap().flaws;
        assert!(flaws.iter().all(|flaw| matches!(flaw, super::file::Flaw::Node(_))), "{flaws:?}\n{kept}");
    }
    let marked = parts.iter().filter_map(|part| part.split_once("<<<<<<< ours\n")?.1.split_once("=======\n"));
    marked.map(|(ours, theirs)| [ours.into(), theirs.replace(">>>>>>> theirs\n", "")]).collect()
}

fn node(name: &str, parent: &str) -> String {
    format!("\n[node name=\"{name}\" type=\"Node\" parent=\"{parent}\"]\n")
}

#[test]
fn neighbouring_lines_merge() {
    check_both(SCENE, &[("(1, 2)", "(3, 4)")], &[("texture = ", "flip_h = true\n$")]);
    check_both(SCENE, &[("night", "dusk")], &[("priority = 1", "priority = 2")]);
    check_both(SCENE, &[("format=3", "format=4")], &[("load_steps=3 ", "")]);
    check_both(SCENE, &[("[\"a\"", "[\"b\", \"a\"")], &[("\"a\"]", "\"a\", \"c\"]")]);
    check(
        SCENE,
        &[(" groups=[\"a\"]", "")],
        &[("\"a\"]", "\"a\", \"c\"]")],
        &[("Area2D\" parent=\".\"", "$ groups=[\"c\"]")],
    );
    let [first, second] = ["a", "b"]
        .map(|method| format!("$[connection signal=\"x\" from=\".\" to=\".\" method=\"{method}\"]\n"));
    check(
        SCENE,
        &[("\"open\"]\n", &first)],
        &[(OPEN, ""), (SUN, &second.replace('$', "$\n"))],
        &[(OPEN, "\n"), ("method=\"a\"]\n", &second)],
    );
}

#[test]
fn a_vector_is_one_value_and_only_it_is_marked() {
    let marked = conflict(
        SCENE,
        &[("(1, 2)", "(5, 2)")],
        &[("(1, 2)", "(1, 6)"), ("4.0", "5.0")],
        "`position` of the node `Hero`",
    );
    assert_eq!(marked, [["position = Vector2(5, 2)\n", "position = Vector2(1, 6)\n"]]);
}

#[test]
fn new_nodes_go_below_their_parents_with_ours_first() {
    let [moon, ray] = [node("Moon", "."), node("Ray", "Sun")];
    check(
        SCENE,
        &[(SUN, &format!("${moon}"))],
        &[(SUN, &format!("${ray}{}", node("Star", ".")))],
        &[(SUN, &format!("${ray}")), (&moon, &format!("${}", node("Star", ".")))],
    );
    check_both(SCENE, &[(SUN, ""), (GATE, &format!("{SUN}$"))], &[(END, &format!("{moon}$"))]);
    // A file that is not in Godot's order stays as it is.
    check_both(SCENE, &[(SUN, &format!("${}", node("Hat", "Hero")))], &[("4.0", "5.0")]);
}

#[test]
fn renames_and_moves_are_followed() {
    let uses = format!(
        "${}target = NodePath(\"../Shape:disabled\")\nfar = NodePath(\"../../Gate\")\n",
        node("Hat", "Hero")
    );
    let rename = [("\"Gate\"", "\"Door\"")];
    check(
        SCENE,
        &rename,
        &[(SHAPE, &uses), ("priority = 1", "priority = 2")],
        &[(SHAPE, &uses.replace("Gate", "Door")), ("priority = 1", "priority = 2")],
    );
    check(
        SCENE,
        &[("\"Hero\"", "\"Knight\"")],
        &[(SHAPE, &uses)],
        &[("SubResource(\"Circle_a\")\n", &uses.replace("Hero", "Knight"))],
    );
    let moved = format!("${}", SHAPE.replace("Hero", "Sun"));
    check(
        SCENE,
        &[(SHAPE, ""), (SUN, &moved)],
        &[("shape = ", "disabled = true\n$")],
        &[("shape = ", "disabled = true\n$")],
    );
    let with_ids = edited(SCENE, &[("\"Sun\" type=\"Node2D\" parent=\".\"", "$ unique_id=7")]);
    check(
        &with_ids,
        &[("\"Sun\"", "\"Moon\"")],
        &[("unique_id=7]\n", "$z_index = 1\n")],
        &[("unique_id=7]\n", "$z_index = 1\n")],
    );
    let marked =
        conflict(SCENE, &[("\"Hero\"", "\"Knight\"")], &[("\"Hero\"", "\"Rogue\"")], "name or parent");
    assert_eq!(marked.len(), 1);
}

#[test]
fn a_new_root_does_not_get_the_old_roots_edits() {
    let base = "[gd_scene format=3]\n\n[node name=\"A\" type=\"Node2D\"]\n";
    let wrap = [("[node name=\"A\" type=\"Node2D\"", "[node name=\"Top\" type=\"Node\"]\n\n$ parent=\".\"")];
    check(
        base,
        &wrap,
        &[("2D\"]\n", &format!("$x = 1\n{}", node("B", ".")))],
        &[("\".\"]\n", &format!("$x = 1\n{}", node("B", "A")))],
    );
}

#[test]
fn unique_ids_never_conflict_or_repeat() {
    let sun = "\"Sun\" type=\"Node2D\" parent=\".\"";
    check(SCENE, &[(sun, "$ unique_id=1")], &[(sun, "$ unique_id=2")], &[]);
    let numbered = |name, id| node(name, ".").replace(']', &format!(" unique_id={id}]$"));
    let added = |name, id| numbered(name, id).replace('$', "") + "$";
    check(SCENE, &[(END, &added("A", 5))], &[(END, &added("B", 5))], &[(END, &added("B", 6))]);
}

#[test]
fn deleting_what_the_other_side_needs_is_a_conflict() {
    let delete = [(GATE, ""), (OPEN, "")];
    for need in [
        ("priority = 1", "priority = 2"),
        ("priority = 1\n", &*format!("${}", node("Key", "Gate"))),
        ("\"open\"]\n", "$[connection signal=\"x\" from=\".\" to=\"Gate\" method=\"shut\"]\n"),
        (SUN, "$target = NodePath(\"../Gate\")\n"),
    ] {
        let marked = conflict(SCENE, &delete, &[need], "ours deleted the node `Gate`");
        assert!(
            marked[0][0].is_empty() && marked[0][1].contains("night") && marked[1][1].contains("open"),
            "{marked:?}"
        );
    }
    check_both(SCENE, &delete, &[(SUN, "$z_index = 1\n")]);
    let circle = "\n[sub_resource type=\"CircleShape2D\" id=\"Circle_a\"]\nradius = 4.0\n";
    conflict(SCENE, &[("4.0", "5.0")], &[(SHAPE, ""), (circle, "")], "theirs deleted the node `Hero/Shape`");
    conflict(
        SCENE,
        &[("4.0", "5.0")],
        &[("shape = SubResource(\"Circle_a\")\n", ""), (circle, "")],
        "`shape`",
    );
}

#[test]
fn clashing_places_are_conflicts() {
    let [plain, timer] =
        [node("New", "."), node("New", ".").replace("\"Node\"", "\"Timer\"")].map(|text| text + "$");
    check(SCENE, &[(END, &plain)], &[(END, &plain), ("4.0", "5.0")], &[("4.0", "5.0")]);
    assert_eq!(conflict(SCENE, &[(END, &plain)], &[(END, &timer)], "different node").len(), 1);
    conflict(SCENE, &[("\"Gate\"", "\"New\"")], &[(END, &timer)], "different node");
    let base = format!(
        "[gd_scene format=3]\n\n[node name=\"R\" type=\"Node\"]\n{}a = 1\n{}b = 1\n{}",
        node("A", "."),
        node("B", "."),
        node("C", ".")
    );
    let [a, b] = [node("A", ".") + "a = 1\n", node("B", ".") + "b = 1\n"];
    let a_in_b = format!("${}", a.replace("\".\"", "\"B\""));
    conflict(&base, &[(&a, ""), (&b, &a_in_b)], &[(&b, &b.replace("\".\"", "\"A\""))], "name or parent");
    let marked = conflict(
        &base,
        &[(&a, ""), (&b, &format!("${a}"))],
        &[(&node("C", "."), ""), (&b, &(node("C", ".") + "$"))],
        "order",
    );
    assert_eq!(marked.len(), 1);
}

#[test]
fn children_of_an_inherited_scene_keep_their_places() {
    let child = |name: &str, index: u32| node(name, ".").replace(']', &format!(" index=\"{index}\"]"));
    let scene = |children: &[(&str, u32)]| {
        let start = "[gd_scene format=3]\n\n[ext_resource path=\"a.tscn\" id=\"a\"]\n\n[node name=\"R\" instance=ExtResource(\"a\")]\n";
        children.iter().fold(start.to_owned(), |text, (name, index)| text + &child(name, *index))
    };
    let merged =
        clean(&scene(&[("N", 2)]), &scene(&[("X", 2), ("N", 3)]), &scene(&[("Y", 0), ("Z", 3), ("N", 4)]));
    assert_eq!(merged, scene(&[("Y", 0), ("X", 3), ("Z", 4), ("N", 5)]));
}

#[test]
fn how_a_file_was_saved_makes_no_difference() {
    let [ours, theirs] = [("(1, 2)", "(3, 4)"), ("night", "dämmerung")].map(|edit| edited(SCENE, &[edit]));
    let both = edited(&ours, &[("night", "dämmerung")]);
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_eq!(clean(SCENE, &windows(&ours), &theirs), windows(&both));
    assert_eq!(clean(&windows(SCENE), &ours, &windows(&theirs)), both);
}

#[test]
fn a_base_may_be_empty_or_have_markers() {
    let [moon, star] = ["Moon", "Star"].map(|name| node(name, ".") + "$");
    let [ours, theirs] = [&moon, &star].map(|added| edited(SCENE, &[(END, added)]));
    assert_eq!(clean("", &ours, &theirs), edited(&ours, &[(END, &star)]));
    assert_eq!(run("", SCENE, &edited(SCENE, &[("radius = 4.0\n", "")])).conflicts.len(), 1);

    let base = edited(SCENE, &[("priority = 1\n", "<<<<<<<<< a\n$=========\npriority = 2\n>>>>>>>>> b\n")]);
    assert_eq!(clean(&base, &ours, &theirs), edited(&ours, &[(END, &star)]));
    let merged = run(&base, &ours, &edited(&theirs, &[("priority = 1", "priority = 2")]));
    let marked = "<<<<<<< ours\n$=======\npriority = 2\n>>>>>>> theirs\n";
    assert_eq!(merged.bytes, edited(&ours, &[(END, &star), ("priority = 1\n", marked)]));
}

#[test]
fn settings_merge_by_key() {
    let base = "; Engine configuration file.\n\nconfig_version=5\n\n[autoload]\n\nA=\"*res://a.gd\"\n\n[editor_plugins]\n\nenabled=PackedStringArray(\"a\")\n";
    check(base, &[("a.gd\"\n", "$B=\"b\"\n")], &[("a.gd\"\n", "$C=\"c\"\n")], &[("B=\"b\"\n", "$C=\"c\"\n")]);
    check(base, &[("\"a\")", "\"a\", \"b\")")], &[("\"a\")", "\"c\")")], &[("\"a\", \"b\"", "\"b\", \"c\"")]);
    check(
        base,
        &[("\"a\")\n", "$\n[input]\n\nx=1\n")],
        &[("\"a\")\n", "$\n[input]\n\ny=2\n")],
        &[("x=1\n", "$y=2\n")],
    );
    let section = "\n[autoload]\n\nA=\"*res://a.gd\"\n";
    check(base, &[(section, "")], &[("a.gd\"\n", "$C=\"c\"\n")], &[("=5\n", "$\n[autoload]\n\nC=\"c\"\n")]);
    conflict(base, &[("a.gd", "b.gd")], &[(section, "")], "`A` of the section `autoload`");
}

#[test]
fn a_broken_side_is_never_a_clean_merge() {
    for broken in [("ExtResource(\"1_a\")", "ExtResource(\"9\")"), ("(1, 2)", "(1, 2")] {
        let merged = run(SCENE, &edited(SCENE, &[broken]), &edited(SCENE, &[("4.0", "5.0")]));
        assert!(merged.problems[1].is_error() && String::from_utf8_lossy(&merged.bytes).contains("<<<<<<<"));
    }
}

#[test]
fn a_path_that_takes_a_detour_follows_a_rename() {
    let hat = |parent, path| format!("${}target = NodePath(\"{path}\")\n", node("Hat", parent));
    let then = [("SubResource(\"Circle_a\")\n", &*hat("Knight", ".."))];
    check(SCENE, &[("\"Hero\"", "\"Knight\"")], &[(SHAPE, &hat("Hero", "../../Hero"))], &then);
}
