//! Projects that more than one benchmark measures.

use fastrand::Rng;
use serde_json::json;

use crate::scratch::{Scratch, document, id};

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

/// A project of `count` documents of about 1 KB in `project`, and their paths in `list`.
pub fn documents(count: u32) -> Scratch {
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

/// 1,000 sounds and their 9,000 clips, 1 GiB in all, which `project/export.json` ships. Sizes are log-normal with a
/// sigma of 1.5: half are under 40 KiB, and the largest are over 10 MiB. The clips' names end in `suffix`.
pub fn media(suffix: &str, content: impl Fn(&mut Rng, usize) -> Vec<u8>) -> Scratch {
    let (scratch, mut random) = (Scratch::empty(), Rng::with_seed(1));
    let mut normal =
        || (-2.0 * (1.0 - random.f64()).ln()).sqrt() * (std::f64::consts::TAU * random.f64()).cos();
    let weights: Vec<_> = (0..9000).map(|_| (1.5 * normal()).exp()).collect();
    let scale = f64::from(1 << 30) / weights.iter().sum::<f64>();
    for (weights, sound) in weights.chunks(9).zip(0..) {
        let folder = format!("project/set{}", sound / 10);
        let clips: Vec<_> = (0..9).map(|clip| format!("{sound}-{clip}.{suffix}")).collect();
        scratch.write(
            &format!("{folder}/{sound}.sound"),
            document("sound", sound, &format!("\"clips\": {clips:?}")),
        );
        for (clip, weight) in clips.iter().zip(weights) {
            scratch.write(&format!("{folder}/{clip}"), content(&mut random, (weight * scale) as usize));
        }
    }
    scratch.write(
        "project/export.json",
        r#"{"format": "scenekeep.export", "version": 1, "roots": ["**/*.sound"]}"#,
    );
    scratch
}

/// Bytes that do not compress.
pub fn noise(random: &mut Rng, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    random.fill(&mut bytes);
    bytes
}
