use super::{Finding, check, check_rewrite, scan};

#[test]
fn only_preload_and_extends_are_certain() {
    let script = r##"@icon("icon.svg")
class_name Door extends '../base.gd' # preload("no.gd")
const A = preload(
    "uid://b"
)
var b = load("art/b.png")
var c = config.load("user://c.cfg")
var d = """ "quoted" # preload("res://d.gd") """
var e = r"\"#" + &"res://e.png"
"##;
    let expected = [
        "Optional icon.svg",
        "File ../base.gd",
        "File uid://b",
        "Mention /art/b.png",
        "Mention res://d.gd",
        "Mention res://e.png",
        "GlobalName(\"Door\")",
    ];
    check("a.gd", script, &expected);
    check("a.gd", "class_name Door, \"door.png\"\n", &["Optional door.png", "GlobalName(\"Door\")"]);
}

#[test]
fn paths_that_code_builds_are_prefixes() {
    for (code, expected) in [
        (r#""res://levels/%s/%d.tscn" % [a, b]"#, &["Prefix res://levels/"][..]),
        (r#""res://steps/step_{0}.wav".format([a])"#, &["Prefix res://steps/step_"]),
        (r#""res://levels".path_join(name)"#, &["Prefix res://levels/"]),
        (r#"load("levels/" + name)"#, &["Prefix /levels/"]),
        (r#"load("res://" + name)"#, &["Prefix res://"]),
        (r#"save("res://" + name)"#, &[]),
        (r#"path.begins_with("res://")"#, &[]),
        (r#""user://".path_join("icon.png")"#, &[]),
    ] {
        check("a.gd", format!("var a = {code}\n"), expected);
    }
}

#[test]
fn a_sum_of_constants_is_one_name() {
    let script = |sum: &str| format!("const KIT: String = \"res://kit/\"\nconst A = preload({sum})\n");
    let before = script("KIT + 'a.gd'");
    check("a.gd", &before, &["Source res://kit/", "Prefix res://kit/", "File res://kit/a.gd"]);
    check(
        "a.gd",
        script("KIT.path_join(\"b\") + \".gd\""),
        &["Source res://kit/", "Prefix res://kit/", "File res://kit/b.gd"],
    );
    check_rewrite("a.gd", &before, &[("res://kit/a.gd", "res://kit/it's.gd")], &script(r"KIT + 'it\'s.gd'"));
    check_rewrite("a.gd", &before, &[("res://kit/a.gd", "res://b/a.gd")], &script("\"res://b/a.gd\""));

    let whole = |path: &str| format!("const PATH = \"{path}\"\nconst A = preload(PATH)\n");
    check_rewrite("a.gd", &whole("res://a.gd"), &[("res://a.gd", "res://b.gd")], &whole("res://b.gd"));
    check("a.gd", whole("res://a.gd"), &["Mention res://a.gd", "File res://a.gd"]);
}

#[test]
fn constants_that_double_each_other_stay_small() {
    let doubling = (0..64).map(|number| format!("const A{} = A{number} + A{number}\n", number + 1));
    check("a.gd", format!("const A0 = \"ab\"\n{}", String::from_iter(doubling)), &[]);
}

#[test]
fn identifiers_leave_out_members_strings_and_comments() {
    let found = scan("a.gd", b"var a: Array[Item] = player.Inner.make(\"Text\", $Node) # Comment\n");
    assert_eq!(found[0].0, Finding::Identifiers(["Array", "Item", "player"].map(String::from).into()));
}

#[test]
fn a_mention_keeps_its_spelling() {
    let names = [("art/a.png", "maps/a.png")];
    check_rewrite("a.gd", r#"f("./art/a.png", "art\\a.png")"#, &names, r#"f("./maps/a.png", "maps\\a.png")"#);
}

#[test]
fn csharp_has_its_own_strings() {
    let code = r#"// "res://no.png"
char quote = '"'; /* "res://no.png" */
var a = GD.Load<Texture>("art/a.png");
var b = @"a ""b"" \" + $"res://levels/{names["c"]}.tscn";
var d = """res://d.png""";
"#;
    check("A.cs", code, &["Mention /art/a.png", "Prefix res://levels/", "Mention res://d.png"]);
}

#[test]
fn an_include_is_certain_unless_it_may_be_skipped() {
    let shader = r#"#ifndef GUARD
#define GUARD
/* #include "no.gdshaderinc"
*/ #include "a.gdshaderinc" // é
#ifdef FOG
  # include "res://fog.gdshaderinc"
#endif
// #include "no.gdshaderinc"
#endif
"#;
    check("a.gdshader", shader, &["File a.gdshaderinc", "Optional res://fog.gdshaderinc"]);
    check_rewrite(
        "a.gdshader",
        shader,
        &[("a.gdshaderinc", "b/a.gdshaderinc")],
        &shader.replace("\"a.", "\"b/a."),
    );
}

#[test]
fn a_conflict_in_code_is_an_error_unless_it_is_in_a_string() {
    let conflict = "\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n";
    for name in ["a.gd", "a.cs", "a.gdshader", "a.gd.uid"] {
        check(name, conflict, &["Error malformed 2"]);
    }
    check("a.gd", format!("var lesson = \"\"\"{conflict}\"\"\""), &[]);
}

#[test]
fn a_name_may_be_added_to_the_scripts_own_folder() {
    let script = |name| format!("var a = load(get_script().resource_path.get_base_dir() + \"/{name}\")\n");
    check("a.gd", script("dock.tscn"), &["Mention dock.tscn"]);
    check_rewrite("a.gd", &script("dock.tscn"), &[("dock.tscn", "ui/dock.tscn")], &script("ui/dock.tscn"));
}
