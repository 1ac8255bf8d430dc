//! The order of the passes. A cook has two halves, so that the textures of many models can be encoded side by side.

use super::textures::{self, TexturePlan};
use super::{Measured, Report, Settings, Totals, measure};
use crate::gltf::Document;
use crate::job::Io;
use crate::limits::Limits;
use crate::problem::{Problem, Result};
use crate::task::{self, Output, Task};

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
    before: Totals,
}

/// A document that is ready to be serialised.
pub(crate) struct Cooked {
    pub document: Document,
    pub report: Report,
    pub problems: Vec<Problem>,
}

/// Cooks a valid and packed document as a file of its own.
pub(crate) async fn cook(
    io: &Io,
    document: Document,
    settings: &Settings,
    limits: &Limits,
) -> Result<Cooked> {
    let (prepared, tasks) = prepare(document, settings, Purpose::Standalone, limits)?;
    let (document, report, problems) = prepared.finish(task::run(io, tasks).await?)?;
    Ok(Cooked { document, report, problems })
}

/// Runs every pass but the textures', and returns the tasks that encode those. `document` is valid and packed.
pub(crate) fn prepare(
    document: Document,
    settings: &Settings,
    purpose: Purpose,
    limits: &Limits,
) -> Result<(Prepared, Vec<Task>)> {
    settings.check()?;
    let before = measure(&document).totals;
    let (textures, tasks) = textures::plan(&document, settings, purpose == Purpose::Packaged, limits)?;
    Ok((Prepared { document, textures, before }, tasks))
}

impl Prepared {
    /// Takes the results of the tasks, in order, and returns the document, ready to be serialised.
    pub fn finish(mut self, outputs: Vec<Result<Output>>) -> Result<(Document, Report, Vec<Problem>)> {
        let problems = self.textures.apply(&mut self.document, outputs)?;
        let Measured { totals: after, parts } = measure(&self.document);
        Ok((self.document, Report { before: self.before, after, parts }, problems))
    }
}
