use super::super::syntax::{Dialect, parse};
use super::{check, check_rewrite};

const SCENE: &str = r##"[gd_scene load_steps=3 format=3 uid="uid://b"]

; [ext_resource path="res://commented.png" id="0"]
[ext_resource type="Texture2D" uid="uid://c" path="res://art/a \"b\".png" id="1"]
[ext_resource type="Script" uid="uid://<invalid>" path="../höhe.gd" id="2"]

[sub_resource type="GDScript" id="1"]
script/source = "extends Node
[node name=\"Decoy\"]
var a = preload(\"art/c.png\") # res://no.png
"

[sub_resource type="Shader" id="2"]
code = "#include \"res://a.gdshaderinc\""

[node name="Root" type="Node" groups=["a.png"]]
"odd = key" = Array[ExtResource("2")]([SubResource("1"), {&"next": "uid://d"}])
text = "[img]res://art/d.png[/img]\n"
track = NodePath("Sprite/a.png:frame")
mesh = Resource("uid://e", "res://e.tscn::Mesh_1")

[node name="Later" parent="." instance_placeholder="res://f.tscn"]
"##;

#[test]
fn a_scene_names_files_in_tags_properties_and_code() {
    let expected = [
        "uid://b",
        "beside uid://c",
        "File res://art/a \"b\".png uid://c",
        "File ../höhe.gd",
        "File art/c.png",
        "File res://a.gdshaderinc",
        "Mention uid://d",
        "Mention res://art/d.png",
        "beside uid://e",
        "File res://e.tscn uid://e",
        "File res://f.tscn",
    ];
    check("a.tscn", SCENE, &expected);
}

#[test]
fn each_name_is_escaped_for_where_it_stands() {
    let names = [
        ("uid://b", "uid://bb"),
        ("uid://c", "uid://cc"),
        ("../höhe.gd", "\"木\".gd"),
        ("art/c.png", "\"c\".png"),
        ("res://art/d.png", "res://d.png"),
        ("res://e.tscn", "res://g/e.tscn"),
    ];
    let after = SCENE
        .replace("uid://b", "uid://bb")
        .replace("uid://c", "uid://cc")
        .replace("../höhe.gd", r#"\"木\".gd"#)
        .replace("art/c.png", r#"\\\"c\\\".png"#)
        .replace("art/d.png", "d.png")
        .replace("e.tscn::", "g/e.tscn::");
    check_rewrite("a.tscn", SCENE, &names, &after);
}

#[test]
fn ids_are_declared_once_and_before_they_are_used() {
    let scene = r#"[gd_scene format=2]
[ext_resource path="res://a.png" type="Texture" id=1]
[ext_resource path="res://b.png" type="Texture" id=1]
[sub_resource type="Theme" id=1]
font = SubResource( 2 )
[sub_resource type="Font" id=2]
[node name="Root" instance=ExtResource( 2 )]
icons = [ ExtResource( 1 ), ExtResource( 2 ), SubResource( 1 ) ]
"#;
    let expected = [
        "Error duplicate-id 3",
        "File res://a.png",
        "File res://b.png",
        "Error malformed 5",
        "Error malformed 7",
    ];
    check("a.tscn", scene, &expected);
}

#[test]
fn a_conflict_is_one_error_and_both_sides_still_name_their_files() {
    let side = |name| format!("[ext_resource path=\"res://{name}\" id=\"1\"]");
    let scene =
        format!("[gd_scene]\n<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> topic\n", side("a.png"), side("b.png"));
    check("a.tscn", scene, &["Error malformed 2", "File res://a.png", "File res://b.png"]);
    let in_string = "[gd_scene]\n[node]\ntext = \"a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> topic\n\"\n";
    check("a.tscn", in_string, &["Error malformed 4"]);
    check("a.tscn", "[gd_scene]\n[node]\ntext = \"Title\n=======\n\"\n", &[]);
}

#[test]
fn a_syntax_error_has_its_place_and_cause() {
    for (text, line, column, cause) in [
        ("[node]\na = \"é\" b = \"open", 2, 13, "no closing quote"),
        ("[node]\na = [1, (2]\n", 2, 5, "not closed"),
        ("[node]\na = {\nb = 1\n", 2, 5, "not closed"),
        ("[node name=\"A\"\n[node]", 1, 1, "no closing `]`"),
        ("[node]\nstray\n", 2, 1, "neither"),
        ("[node]\na = [1,\n<<<<<<< HEAD\n2]", 3, 1, "conflict marker"),
        ("[node]\n=======\n", 2, 1, "conflict marker"),
    ] {
        let problem = parse(text, Dialect::Resource).unwrap_err().problem(text);
        assert_eq!(
            problem.position.map(|position| (position.line, position.column)),
            Some((line, column)),
            "{text}"
        );
        assert!(problem.message.contains(cause), "{problem}");
    }
    check("a.tres", "", &["Error malformed 1"]);
}

#[test]
fn sections_cover_the_text_at_any_depth() {
    let deep = format!("{SCENE}deep = {}{}", "[".repeat(100_000), "]".repeat(100_000));
    let sections = parse(&deep, Dialect::Resource).unwrap();
    assert_eq!(String::from_iter(sections.iter().map(|section| &deep[section.range.clone()])), deep);
    let items = sections[6].property("odd = key").unwrap().items();
    assert_eq!(
        Vec::from_iter(items.iter().map(|item| item.text)),
        [r#"SubResource("1")"#, r#"{&"next": "uid://d"}"#]
    );
}
