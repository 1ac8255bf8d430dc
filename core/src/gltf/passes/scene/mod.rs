//! The passes on nodes. They renumber nodes and meshes, so they are for a file that nothing else refers into.

mod batches;
mod hide;
mod instance;
mod join;
mod nodes;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use hide::{mark_hidden, strip_hidden};
pub(crate) use instance::instance;
pub(crate) use join::join;

/// The member of a node's `extras` that makes it an entity, and holds its id.
pub(crate) const ENTITY_ID: &str = "entityId";

/// The members of a node's `extras` that these passes read or write.
pub(crate) const RESERVED_EXTRAS: [&str; 4] = [ENTITY_ID, hide::HIDDEN, table::INSTANCES, table::PARTS];

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
const LIGHTS: &str = "KHR_lights_punctual";
