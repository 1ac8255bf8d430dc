//! Checks projects of many small documents, beside `sha256sum` over the same files.

use std::process::Command;

use scenekeep_tests::bench::{interleaved, process, time_row};
use scenekeep_tests::scratch::{Scratch, document, id};
use serde_json::json;

const PER_FOLDER: u32 = 100;

/// An even number is a material with a parent and two textures. An odd one is a prefab that wears the one before it.
fn source(number: u32) -> (&'static str, String) {
    let (kind, fields) = if number.is_multiple_of(2) {
        let first = number / PER_FOLDER * PER_FOLDER;
        let mut material = json!({
            "name": format!("Weathered surface {number}"),
            "values": {"baseColor": [0.8125, 0.7254, 0.6117, 1], "metallic": 0.125, "roughness": 0.875,
                "emissive": [0.0, 0.0, 0.0], "alphaMode": "MASK", "alphaCutoff": 0.5, "doubleSided": true},
            "textures": {"baseColor": "textures/colour.png", "normal": "textures/normal.png"},
            "note": "Shared by the walls and floors of this set. ".repeat(7),
        });
        if number != first {
            material["parent"] = json!("base");
            material["resources"] = json!({"base": {"path": format!("{first}.material"), "id": id(first)}});
        }
        ("material", material)
    } else {
        let entity = |name: &str, height: f64| {
            json!({"id": name, "name": name, "components": {
                "transform": {"translation": [0.25, height, -1.5], "rotation": [0, 0.6, 0, 0.8]},
                "mesh": {"shape": "box"}, "material": {"resource": "skin"}}})
        };
        let skin = json!({"path": format!("{}.material", number - 1), "id": id(number - 1)});
        (
            "prefab",
            json!({"resources": {"skin": skin}, "entities": [entity("base", 0.0), entity("body", 0.5), entity("lid", 1.0)]}),
        )
    };
    let fields = fields.to_string();
    let text = document(kind, number, &fields[1..fields.len() - 1]);
    (kind, scenekeep::json::Tree::parse(text).unwrap().root().canonical())
}

/// A project of `count` documents, and a list of them for the peer.
fn project(count: u32) -> Scratch {
    let (scratch, mut list, mut bytes) = (Scratch::empty(), String::new(), 0);
    for number in 0..count {
        let ((kind, text), folder) = (source(number), format!("project/set{}", number / PER_FOLDER));
        if number.is_multiple_of(PER_FOLDER) {
            for name in ["colour", "normal"] {
                scratch.write(&format!("{folder}/textures/{name}.png"), "PNG");
            }
        }
        bytes += text.len();
        list += &format!("{folder}/{number}.{kind}\n");
        scratch.write(&format!("{folder}/{number}.{kind}"), text);
    }
    assert!((950..1150).contains(&(bytes / count as usize)), "{} bytes each", bytes / count as usize);
    scratch.write("list", list);
    scratch
        .write("project/scenekeep.json", r#"{"format": "scenekeep.project", "version": 1, "name": "Sets"}"#);
    assert!(scratch.run("check project").contains(": no problems."));
    scratch
}

fn main() {
    let [small, large] = [10_000, 100_000].map(project);
    let mut peer = Command::new("xargs");
    peer.args(["-a", "list", "sha256sum"]).current_dir(small.path(""));
    process(Command::new("sync").arg("-f").arg(large.path("")));
    let [ours, theirs, tenfold] = interleaved(
        9,
        [&mut || process(&small.command("check project")), &mut || process(&peer), &mut || {
            process(&large.command("check project"))
        }],
    );
    time_row("Check 10,000 documents of 1 KB", ours, "`sha256sum`", theirs, 2.0);
    time_row("Check 100,000", tenfold, "10,000", ours, 12.0);
}
