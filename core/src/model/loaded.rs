//! A model in memory.

use bytes::Bytes;

use crate::gltf::Document;
use crate::gltf::hierarchy::Hierarchy;
use crate::gltf::validate::{Validated, validate};
use crate::limits::Limits;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

/// Where a model's other files come from.
pub(crate) trait Sidecars {
    /// Returns the file that `name` stands for in the file at `by`. Warnings about the name go into `problems`.
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem>;
}

/// A model of any format as a glTF document, with what went wrong in reading it.
///
/// [`read`](super::read()) makes one. [Validate](Self::validate) it before following its indices.
pub(crate) struct Model {
    pub path: ProjectPath,
    pub gltf: Document,
    /// Why a buffer could not be loaded. The nodes can still be read.
    pub load_error: Option<Problem>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

impl Model {
    pub fn new(path: &ProjectPath, gltf: Document, problems: Vec<Problem>) -> Self {
        Self { path: path.clone(), gltf, load_error: None, problems }
    }

    /// Validates it for work that can do with its meshes alone.
    pub fn validate_resources(&self, limits: &Limits) -> Result<Validated, Problem> {
        let validated = self.load_error.clone().map_or_else(|| validate(&self.gltf, limits), Err);
        let mut validated = validated.map_err(|problem| or_in_file(problem, &self.path))?;
        validated.scene_graph_error = validated.scene_graph_error.map(|problem| problem.in_file(&self.path));
        Ok(validated)
    }

    /// Validates all of it.
    pub fn validate(&self, limits: &Limits) -> Result<Hierarchy, Problem> {
        let Validated { hierarchy, scene_graph_error } = self.validate_resources(limits)?;
        scene_graph_error.map_or(Ok(hierarchy), Err)
    }
}

/// Puts a problem in the file at `path`, unless it is in another already.
pub(crate) fn or_in_file(problem: Problem, path: &ProjectPath) -> Problem {
    if problem.path.is_empty() { problem.in_file(path) } else { problem }
}

pub(crate) fn not_carried(message: impl Into<String>, hint: impl Into<String>) -> Problem {
    Problem::warning(Code::NotCarried, message, hint)
}
