//! The program that last wrote a glTF of ours, and so what its silence about something means.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::gltf::{Document, GENERATOR, JsonRef};
use crate::hash::Entropy;

/// The exporter of Blender 5.1.0, which writes every light as white and every sun at 683 lux.
const FAULTY_LIGHTS: &str = "Khronos glTF Blender I/O v5.1.18";

pub(super) const VISIBILITY: &str = "KHR_node_visibility";

pub(super) struct Editor {
    /// Whether another program wrote the file anew, with its own roundings and defaults.
    pub is_foreign: bool,
    /// Whether a range, a point or a line that is gone was removed. By itself, Blender drops those.
    pub is_complete: bool,
    /// Whether a node that is not marked as hidden is shown. Blender's importer and exporter pass over visibility.
    pub keeps_visibility: bool,
    pub has_faulty_lights: bool,
    /// What our Blender extension calls the scene. Each file that it sends under one name continues the one before.
    pub session: Option<String>,
    /// The meshes whose shading the extension saw change.
    pub reshaded: FxHashSet<usize>,
    /// For each node that is new, what its id is made from. The extension keeps that through renames.
    pub seeds: FxHashMap<usize, Entropy>,
}

impl Editor {
    pub fn of(gltf: &Document) -> Self {
        let asset = gltf.root().get("asset").unwrap_or(JsonRef::ABSENT);
        let generator = asset.text("generator").unwrap_or_default();
        let extras = asset.get("extras").unwrap_or(JsonRef::ABSENT);
        let session = extras.text("scenekeepSession").map(String::from);
        let seeds = extras.map("scenekeepSeeds").filter_map(|(node, seed)| {
            Some((
                node.parse().ok()?,
                Entropy(u128::from_str_radix(&seed.as_str()?, 16).ok()?.to_le_bytes()).derive(0),
            ))
        });
        let is_complete = generator == GENERATOR || session.is_some();
        let mut used = gltf.root().list("extensionsUsed").filter_map(JsonRef::as_str);
        Self {
            is_foreign: generator != GENERATOR,
            is_complete,
            keeps_visibility: is_complete || used.any(|name| name == VISIBILITY),
            has_faulty_lights: generator == FAULTY_LIGHTS && !is_complete,
            session,
            reshaded: extras.list("scenekeepReshaded").filter_map(JsonRef::as_index).collect(),
            seeds: seeds.collect(),
        }
    }
}

pub(super) fn is_hidden(node: JsonRef<'_>) -> bool {
    node.extension(VISIBILITY).and_then(|payload| payload.get("visible")?.as_bool()) == Some(false)
}
