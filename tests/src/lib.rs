//! What Scenekeep's cross-crate tests and benchmarks share.

pub mod bench;
pub mod conformance;
pub mod fuzz;
pub mod placements;
pub mod scratch;
pub mod simulator;
pub mod textures;
pub mod workloads;
