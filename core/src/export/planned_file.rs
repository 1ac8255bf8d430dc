use crate::job::{Metadata, Part, Summary};
use crate::output::Content;
use crate::path::{HostPath, ProjectPath};

/// One file of an [`ExportPlan`](super::ExportPlan).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct PlannedFile {
    /// Its path, in the project and in the export.
    pub path: ProjectPath,
    /// Its size in the export.
    pub size: u64,
    pub rewritten: Option<Rewritten>,
    pub(super) source: HostPath,
    /// The source as it was when the plan was made.
    pub(super) seen: Metadata,
}

/// A file's content in the export, where names in it had to be rewritten.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rewritten {
    pub parts: Vec<Part>,
    pub summary: Summary,
}

impl PlannedFile {
    /// What an export holds for it.
    pub fn content(&self) -> Content<'_> {
        match &self.rewritten {
            Some(rewritten) => Content::Parts { parts: &rewritten.parts, size: self.size },
            None => Content::File { source: &self.source, path: &self.path, size: self.size },
        }
    }
}
