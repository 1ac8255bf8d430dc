//! A session on a small project in memory.

#[path = "driver.rs"]
mod driver;

pub use driver::*;
use serde_json::{Value, json};

use crate::job::{Host, MemoryHost, Step};
use crate::live::{Client, Message, Session, Transport};
use crate::{Entropy, HostPath, Moment, Options, Time};

pub const STONE: &str = "materials/stone.material";
pub const WORLD: &str = "levels/main.world";

/// The text of one of our documents, whose id is made from `number`.
pub fn document(kind: &str, number: u32, mut fields: Value) -> String {
    fields["format"] = json!(format!("scenekeep.{kind}"));
    fields["version"] = json!(1);
    fields["id"] = json!(format!("00000000-0000-4000-8000-{number:012}"));
    format!("{fields:#}\n")
}

fn project() -> MemoryHost {
    let descriptor =
        json!({"format": "scenekeep.project", "version": 1, "name": "Courtyard", "defaultLevel": WORLD});
    let world = json!({
        "resources": {"stone": {"path": "../materials/stone.material"}, "well": {"path": "../props/well.appearance"}},
        "settings": {},
        "entities": [
            {"id": "camera", "components": {"transform": {}}},
            {"id": "tower", "components": {"mesh": {"asset": "../models/tower.gltf"}}},
        ],
    });
    let stone = json!({"name": "Stone", "engineShader": "pbr", "values": {"roughness": 0.85}});
    let model = json!({"asset": {"version": "2.0"}}).to_string();
    let files = [
        ("scenekeep.json", descriptor.to_string()),
        (WORLD, document("world", 1, world)),
        (STONE, document("material", 2, stone)),
        ("props/well.appearance", document("appearance", 3, json!({"model": "../models/well.gltf"}))),
        ("models/tower.gltf", model.clone()),
        ("models/well.gltf", model),
    ];
    files.into_iter().map(|(path, text)| (format!("/project/{path}"), text)).collect()
}
