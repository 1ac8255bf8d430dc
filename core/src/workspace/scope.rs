//! Naming a draft, and saying where its changes go.

use super::alias::Alias;
use crate::graph::Address;
use crate::path::ProjectPath;

/// Names one draft of a workspace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
pub struct DraftId(pub u64);

/// Where a draft's changes to its resource go. Its changes to other files, such as media that it copied in, always
/// go to those files.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants explain their fields")]
pub enum Scope {
    /// To the resource itself, and so to all who use it.
    #[default]
    Shared,
    /// To an independent copy in a new file, which the alias names from then on.
    NewFile { alias: Alias, path: ProjectPath },
    /// To an independent copy that is embedded at the alias.
    Embedded(Alias),
    /// To the `overrides` of the entity's `material` or `prefab` component.
    Override { document: Address, entity: String },
}
