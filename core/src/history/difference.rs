//! Comparing two versions of a project's documents.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::diff::FileDiff;
use crate::hash::Digest;
use crate::path::ProjectPath;

/// How a later version differs from an earlier one. Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Difference {
    /// Documents that only the later has.
    pub added: Vec<ProjectPath>,
    /// Documents whose content differs.
    pub changed: Vec<ProjectPath>,
    /// Documents that only the earlier has.
    pub removed: Vec<ProjectPath>,
    /// From `checkpoint compare`, what differs inside each of `changed`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "schema", schemars(with = "BTreeMap<String, FileDiff>"))]
    pub diffs: BTreeMap<ProjectPath, FileDiff>,
}

impl Difference {
    pub(super) fn between(
        earlier: &BTreeMap<ProjectPath, Digest>,
        later: &BTreeMap<ProjectPath, Digest>,
    ) -> Self {
        let only = |a: &BTreeMap<ProjectPath, _>, b: &BTreeMap<_, _>| {
            a.keys().filter(|path| !b.contains_key(*path)).cloned().collect()
        };
        let changed =
            later.iter().filter(|(path, digest)| earlier.get(*path).is_some_and(|was| was != *digest));
        Self {
            added: only(later, earlier),
            changed: changed.map(|(path, _)| path.clone()).collect(),
            removed: only(earlier, later),
            diffs: BTreeMap::new(),
        }
    }
}
