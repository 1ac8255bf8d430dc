//! Where a world is read to.

use crate::graph::Root;
use crate::path::ProjectPath;

/// The project that a world is read into.
#[derive(Clone)]
pub(in crate::scene) struct Project {
    pub root: Root,
    /// Where the world goes in it.
    pub destination: ProjectPath,
}
