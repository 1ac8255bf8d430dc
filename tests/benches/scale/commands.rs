//! Large work for the commands that review, tidy and cook.

use std::fmt::Write;

use scenekeep_tests::scratch::{Scratch, document};
use scenekeep_tests::textures::tga;

use super::{Workload, list, many_documents, project, world_of};
use crate::godot;

pub const WORKLOADS: [Workload; 9] = [
    (
        "tidying: 50,000 documents",
        |scale| many_documents(5_000 * scale),
        [
            &["info project", "export project out.zip", "verify out.zip", "save-as copy --root project"],
            &[
                "new project/extra.world",
                "pack project/set0/1.prefab base.skpack",
                "pack project more.skpack --without base.skpack",
                "info more.skpack",
                "rm project/set3",
                "restore project/set3",
            ],
        ],
    ),
    (
        "reviewing: 200,000 entities",
        |scale| world_of(20_000 * scale),
        [
            &[
                "info project/main.world",
                "diff ours.world theirs.world",
                "diff project/main.world moved.world",
            ],
            &[
                "merge project/main.world ours.world moved.world --theirs",
                "convert project/main.world out.glb --target web",
                "convert project/main.world plain.glb --target plain",
                "pack project web.skpack --target web",
                "edit project/main.world --entity e7 --set /name=Seven",
                "edit project/main.world --entity e100 --remove",
                "restore project/main.world",
            ],
        ],
    ),
    (
        "Godot: 50,000 files",
        |scale| godot::project(5_000 * scale as usize),
        [
            &["check project --format sarif", "deps project --unused", "export project out.zip"],
            &["mv project/area_0 project/old/area_0", "rm project --unused", "restore project"],
        ],
    ),
    (
        "nodes: 100,000 in a Godot scene",
        godot_scene,
        [
            &["check project"],
            &["diff ours.tscn theirs.tscn", "merge project/main.tscn ours.tscn theirs.tscn"],
        ],
    ),
    (
        "problems: 100,000",
        stale_uids,
        [
            &["check project", "check project --format github", "check project --format sarif"],
            &["check project --fix"],
        ],
    ),
    (
        "mentions: 50,000 in a script",
        mentions,
        [&["check project", "deps project --unused"], &["mv project/sounds project/audio"]],
    ),
    (
        "kit: 10,000 models",
        kit,
        [
            &["import kit --into project/kit", "registry list --root project", "info project"],
            &[
                "pack project web.skpack --target web",
                "pack project again.skpack --target web",
                "pack project desktop.skpack --target desktop",
                "rm project --unused --registered",
            ],
        ],
    ),
    (
        "mesh: 1,000,000 triangles",
        mesh,
        [
            &["convert project/hills.obj hills.glb", "info hills.glb"],
            &[
                "convert hills.glb out.glb --target web",
                "convert hills.glb plain.glb --target plain",
                "convert hills.glb simple.glb --target web --simplify 0.001",
                "pack project desktop.skpack --target desktop",
            ],
        ],
    ),
    (
        "textures: 100 of 1,024²",
        textures,
        [&[], &["pack project web.skpack --target web", "pack project desktop.skpack --target desktop"]],
    ),
];

const GODOT_SETTINGS: &str = "config_version=5\n";

/// One scene, and two versions of it that each change half of the nodes.
fn godot_scene(scale: u32) -> Scratch {
    let scene = |height: fn(u32) -> u32| {
        let mut text = String::from("[gd_scene format=3]\n\n[node name=\"Level\" type=\"Node2D\"]\n");
        for at in 0..10_000 * scale {
            let heading = format!(r#"[node name="Piece{at}" type="Sprite2D" parent="."]"#);
            write!(text, "\n{heading}\nposition = Vector2({at}, {})\n", height(at)).unwrap();
        }
        text
    };
    Scratch::with([
        ("project/project.godot", GODOT_SETTINGS.into()),
        ("project/main.tscn", scene(|_| 0)),
        ("ours.tscn", scene(|at| at % 2)),
        ("theirs.tscn", scene(|at| 1 - at % 2)),
    ])
}

/// Scenes that each name 100 scripts by the right path and an unknown uid.
fn stale_uids(scale: u32) -> Scratch {
    let scratch = Scratch::with((0..100).map(|at| (format!("project/code/{at}.gd"), "extends Node\n")));
    let mut text = String::from("[gd_scene format=3]\n\n");
    for at in 0..100 {
        let names = format!(r#"uid="uid://b{}{}" path="res://code/{at}.gd""#, at / 9 % 9, at % 9);
        writeln!(text, r#"[ext_resource type="Script" {names} id="{at}"]"#).unwrap();
    }
    text += "\n[node name=\"Level\" type=\"Node\"]\n";
    (0..100 * scale).for_each(|at| scratch.write(&format!("project/levels/{at}.tscn"), &text));
    scratch.write("project/project.godot", GODOT_SETTINGS);
    scratch
}

fn mentions(scale: u32) -> Scratch {
    let path = |at: u32| format!("sounds/{}/{at}.dat", at / 100);
    let scratch = Scratch::with((0..5_000 * scale).map(|at| (format!("project/{}", path(at)), [0, 1])));
    let strings = list(5_000 * scale, |at| format!("{:?}", path(at)));
    scratch.write("project/sounds.lua", format!("return {{\n{strings}\n}}\n"));
    project(scratch, r#""roots": ["sounds.lua"]"#)
}

/// An OBJ of rolling ground, which is a grid of twice `width` by `depth` triangles.
fn hills(width: u32, depth: u32, phase: f32) -> String {
    let mut text = String::new();
    for (x, z) in (0..=depth).flat_map(|z| (0..=width).map(move |x| (x, z))) {
        let height = 9.0 * (x as f32 / 23.0 + phase).sin() * (z as f32 / 31.0).cos();
        writeln!(text, "v {x} {height:.4} {z}").unwrap();
    }
    for corner in (0..depth).flat_map(|z| (1..=width).map(move |x| z * (width + 1) + x)) {
        writeln!(text, "f {corner} {} {} {}", corner + width + 1, corner + width + 2, corner + 1).unwrap();
    }
    text
}

fn kit(scale: u32) -> Scratch {
    let model = |at: u32| (format!("kit/{}/{at}.obj", at / 100), hills(6, 6, at as f32));
    let scratch = Scratch::with((0..1_000 * scale).map(model));
    scratch.write("project/main.world", document("world", 0, ""));
    project(scratch, r#""roots": ["main.world", "kit/**/*.obj"]"#)
}

fn mesh(scale: u32) -> Scratch {
    project(Scratch::with([("project/hills.obj", hills(500, 100 * scale, 0.0))]), r#""roots": ["hills.obj"]"#)
}

fn textures(scale: u32) -> Scratch {
    let scratch =
        Scratch::with((0..10 * scale).map(|at| (format!("project/{at}.tga"), tga(at.into(), 1024))));
    project(scratch, r#""files": ["*.tga"], "import": {"*.tga": {"importer": "texture"}}"#)
}
