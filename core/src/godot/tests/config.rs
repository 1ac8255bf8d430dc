use super::super::{Summary, presets};
use super::{check, check_rewrite};

const SETTINGS: &str = r#"config_version=5
# Typed by hand.
[application]
run/main_scene="uid://b"
config/icon.mobile="icon.svg"
[audio]
general/text_to_speech=true

[autoload]
Music="*res://music.gd"
[editor_plugins]
enabled=PackedStringArray("res://addons/a/plugin.cfg")
[file_customization]
folder_colors={
"res://art/": "red"
}
[internationalization]
locale/translation_remaps={
"res://a.png": PackedStringArray("res://b.png:pt_BR")
}
[locale]
translations=PackedStringArray("res://dead.po")
"#;

#[test]
fn only_the_settings_that_this_godot_reads_are_certain() {
    let expected = [
        "File uid://b",
        "File /icon.svg",
        "File res://music.gd",
        "File res://addons/a/plugin.cfg",
        "Source res://art/",
        "Source res://a.png",
        "File res://b.png",
        "Mention res://dead.po",
        "Optional res://default_bus_layout.tres",
        "Optional res://openxr_action_map.tres",
    ];
    check("project.godot", SETTINGS, &expected);
    let old = r#"config_version=4
_global_script_classes=[ { "class": "A", "path": "res://a.gd" } ]
[audio]
default_bus_layout="res://buses.tres"
[editor_plugins]
enabled=PoolStringArray( "a" )
[locale]
translations=PoolStringArray( "res://de.po" )
"#;
    let expected = [
        "Source res://a.gd",
        "File res://addons/a/plugin.cfg",
        "File res://de.po",
        "Optional res://buses.tres",
    ];
    check("project.godot", old, &expected);
    assert!(Summary::of(SETTINGS.as_bytes()).has_main_scene && !Summary::of(old.as_bytes()).has_main_scene);
}

#[test]
fn a_default_that_moves_is_written_down() {
    let names = [
        ("res://music.gd", "res://c/music.gd"),
        ("res://b.png", "res://c/b.png"),
        ("res://default_bus_layout.tres", "res://c/buses.tres"),
        ("res://openxr_action_map.tres", "res://c/map.tres"),
    ];
    let after = SETTINGS
        .replace("*res://", "*res://c/")
        .replace("b.png:", "c/b.png:")
        .replace("true\n", "true\nbuses/default_bus_layout=\"res://c/buses.tres\"\n");
    let after = after + "\n[xr]\n\nopenxr/default_action_map=\"res://c/map.tres\"\n";
    check_rewrite("project.godot", SETTINGS, &names, &after);
}

#[test]
fn an_import_names_its_source_its_products_and_its_parameters() {
    let import = r#"[remap]
importer="scene"
uid="uid://b"
path="res://.godot/imported/a.glb-0123456789abcdef0123456789abcdef.scn"
[deps]
files=["res://a.de.translation"]
source_file="res://a.glb"
[params]
import_script/path="res://fix.gd"
_subresources={"materials": {
"On": {"use_external/enabled": true, "use_external/fallback_path": "res://on.tres", "use_external/path": "uid://c"},
"Off": {"use_external/enabled": false, "use_external/path": "res://off.tres"}
}, "meshes": {"Box": {"save_to_file/enabled": true, "save_to_file/path": "res://box.res"}}}
"#;
    let expected = [
        "uid://b",
        "Optional res://a.de.translation",
        "Source res://a.glb",
        "File res://fix.gd",
        "beside uid://c",
        "File res://on.tres uid://c",
        "Source res://off.tres",
        "Optional res://box.res",
    ];
    check("a.glb.import", import, &expected);
    check("a.csv.import", "[remap]\n\nimporter=\"keep\"\n", &["Import(Keep)"]);
    check("a.dae.import", "[params]\nmaterials/storage=1\nmeshes/storage=0\n", &["Import(StoresResources)"]);
    check("a.gd.uid", "uid://b\n", &["uid://b"]);
    check_rewrite("a.gd.uid", "uid://b\r\n", &[("uid://b", "uid://cd")], "uid://cd\r\n");
}

#[test]
fn the_cache_names_become_those_that_godot_chooses() {
    let stone = include_str!("../../../../testdata/godot3/art/stone.png.import");
    let old = include_str!("../../../../testdata/godot3/unused/old.png.import");
    check_rewrite("stone.png.import", stone, &[("res://art/stone.png", "res://unused/old.png")], old);
}

#[test]
fn plugins_and_libraries_name_files_from_their_own_folder() {
    check("plugin.cfg", "[plugin]\ndescription=\"See a.png\"\nscript=\"a.gd\"\n", &["File a.gd"]);
    let extension = r#"[libraries]
linux.x86_64 = "bin/a.so"
macos = "res://bin/a.framework"
[dependencies]
linux.x86_64 = { "bin/b.so" : "lib/x" }
"#;
    check(
        "a.gdextension",
        extension,
        &["Optional bin/a.so", "Prefix res://bin/a.framework/", "Optional bin/b.so"],
    );
    check(
        "a.gdnlib",
        "[entry]\nX11.64=\"res://a.so\"\n[dependencies]\nX11.64=[  ]\n",
        &["Optional res://a.so"],
    );
}

#[test]
fn a_preset_selects_and_filters_as_the_exporter_does() {
    let file = r#"[preset.0]
name="Web"
export_filter="scenes"
export_files=PackedStringArray("res://b.tscn", "res://a.tscn")
include_filter="*.JSON, data/[a]?.txt"
exclude_filter="res://test/*"
[preset.0.options]
application/icon="res://icon.ico"
[preset.1]
export_filter="customized"
customized_files={"res://": "strip", "res://art/": "remove", "res://art/a.png": "keep"}
"#;
    let [web, server] = &presets(file.as_bytes())[..] else { panic!() };
    assert_eq!(web.name, "Web");
    assert_eq!(["res://a.tscn", "res://c.tscn"].map(|path| web.selects(path)), [true, false]);
    let paths =
        ["res://x/y.json", "res://data/[a]1.txt", "res://data/a1.txt", "res://a.ico", "res://a.json5"];
    assert_eq!(paths.map(|path| web.includes(path)), [true, true, false, true, false]);
    assert_eq!(["res://test/a/b.gd", "res://a/test/b.gd"].map(|path| web.excludes(path)), [true, false]);
    let paths = ["res://a.gd", "res://art/b.png", "res://art/a.png"];
    assert_eq!(paths.map(|path| server.selects(path)), [true, false, true]);

    let expected = [
        "Source res://b.tscn",
        "Source res://a.tscn",
        "Source /data/",
        "Source res://test/",
        "Mention res://icon.ico",
    ];
    check("export_presets.cfg", file.split("[preset.1]").next().unwrap(), &expected);
}
