//! Cooking the images of a document.

use super::Settings;
use crate::gltf::Document;
use crate::limits::Limits;
use crate::problem::{Problem, Result};
use crate::task::{Output, Task};

/// Which image each task replaces.
pub(crate) struct TexturePlan {}

/// Decides how to encode each image, and returns a task for each that changes.
pub(crate) fn plan(
    _document: &Document,
    _settings: &Settings,
    _is_packaged: bool,
    _limits: &Limits,
) -> Result<(TexturePlan, Vec<Task>)> {
    Ok((TexturePlan {}, Vec::new()))
}

impl TexturePlan {
    /// Puts the results of the tasks into the document, whose images and textures must not have changed since the plan.
    pub fn apply(self, _document: &mut Document, _outputs: Vec<Result<Output>>) -> Result<Vec<Problem>> {
        Ok(Vec::new())
    }
}
