//! The program that last wrote a glTF of ours, and so what its silence about something means.

use crate::gltf::{Document, GENERATOR, JsonRef};

/// The exporter of Blender 5.1.0, which writes every light as white and every sun at 683 lux.
const FAULTY_LIGHTS: &str = "Khronos glTF Blender I/O v5.1.18";

pub(super) const VISIBILITY: &str = "KHR_node_visibility";

pub(super) struct Editor {
    /// Whether another program wrote the file anew, with its own roundings and defaults.
    pub is_foreign: bool,
    /// Whether a light with no range had its range removed. Blender's importer drops ranges.
    pub keeps_ranges: bool,
    /// Whether a node that is not marked as hidden is shown. Blender's importer and exporter pass over visibility.
    pub keeps_visibility: bool,
    pub has_faulty_lights: bool,
    /// What our Blender extension calls the scene. Each file that it sends under one name continues the one before.
    pub session: Option<String>,
}

impl Editor {
    pub fn of(gltf: &Document) -> Self {
        let asset = gltf.root().get("asset").unwrap_or(JsonRef::ABSENT);
        let generator = asset.text("generator").unwrap_or_default();
        let session =
            asset.get("extras").and_then(|extras| extras.text("scenekeepSession")).map(String::from);
        let is_complete = generator == GENERATOR || session.is_some();
        let mut used = gltf.root().list("extensionsUsed").filter_map(JsonRef::as_str);
        Self {
            is_foreign: generator != GENERATOR,
            keeps_ranges: is_complete,
            keeps_visibility: is_complete || used.any(|name| name == VISIBILITY),
            has_faulty_lights: generator == FAULTY_LIGHTS && !is_complete,
            session,
        }
    }
}

pub(super) fn is_hidden(node: JsonRef<'_>) -> bool {
    node.extension(VISIBILITY).and_then(|payload| payload.get("visible")?.as_bool()) == Some(false)
}
