//! A workspace as a dependencies panel shows it.

use serde::Serialize;

use super::revision::Revision;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::ResourceId;

/// The state of a workspace and of each of its documents.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The workspace's revision.
    pub revision: Revision,
    /// The document that was opened.
    pub opened: ProjectPath,
    /// Every open document, sorted by path.
    pub documents: Vec<DocumentReport>,
    /// The files of any kind that saving would make, change or delete.
    pub dirty: Vec<ProjectPath>,
    /// All that is wrong, conflicts with outside changes included.
    pub problems: Vec<Problem>,
}

/// The state of one document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DocumentReport {
    /// Its file.
    pub path: ProjectPath,
    /// Its `format`, if it has one.
    pub format: Option<String>,
    /// Its id, if it has one.
    pub id: Option<ResourceId>,
    /// Its revision.
    pub revision: Revision,
    /// Whether saving would change its file.
    pub dirty: bool,
    /// The documents that it names directly.
    pub resources: Vec<ProjectPath>,
    /// The other files that it names directly.
    pub assets: Vec<ProjectPath>,
    /// The open files that name it directly.
    pub consumers: Vec<ProjectPath>,
}
