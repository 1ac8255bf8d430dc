//! The order of the passes. A cook has two halves, so that the textures of many models can be encoded side by side.

use super::textures::{self, TexturePlan};
use super::{Report, Settings};
use crate::gltf::Document;
use crate::limits::Limits;
use crate::problem::{Problem, Result};
use crate::task::{Output, Task};

/// What the cooked document will be used as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// A file of its own, which nothing else refers into.
    Standalone,
    /// A model in a package. Documents name its nodes, meshes and materials, so those keep their indices and names.
    Packaged,
}

/// A document that waits for its textures.
pub(crate) struct Prepared {
    document: Document,
    textures: TexturePlan,
}

/// Runs every pass but the textures', and returns the tasks that encode those. `document` is valid and packed.
pub(crate) fn prepare(
    document: Document,
    settings: &Settings,
    purpose: Purpose,
    limits: &Limits,
) -> Result<(Prepared, Vec<Task>)> {
    let (textures, tasks) = textures::plan(&document, settings, purpose == Purpose::Packaged, limits)?;
    Ok((Prepared { document, textures }, tasks))
}

impl Prepared {
    /// Takes the results of the tasks, in order, and returns the document, ready to be serialised.
    pub fn finish(mut self, outputs: Vec<Result<Output>>) -> Result<(Document, Report, Vec<Problem>)> {
        let problems = self.textures.apply(&mut self.document, outputs)?;
        Ok((self.document, Report::default(), problems))
    }
}
