use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::graph::Graph;
use crate::path::ProjectPath;
use crate::problem::Problem;
use crate::reference::{Role, Syntax};

/// The answer to an [`Inquiry`](super::Inquiry): a part of the graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependencies {
    /// Where to start reading: the export's own files, the file that is used, or the start of the chain.
    pub starts: Vec<ProjectPath>,
    /// The files, each with those of them that it needs.
    pub files: BTreeMap<ProjectPath, Needs>,
    /// What is wrong with the source, as warnings, since it does not stop an answer.
    pub problems: Vec<Problem>,
}

/// What one file needs directly.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Needs {
    /// Files, sorted.
    pub uses: Vec<ProjectPath>,
    /// Names, as they are written, that find no file.
    pub missing: Vec<String>,
}

impl Dependencies {
    /// The part of `graph` that joins `files`.
    pub(super) fn among(graph: &Graph, files: &BTreeSet<ProjectPath>, with_missing: bool) -> Self {
        let needs = |path: &ProjectPath| {
            let links =
                graph.node(path).filter(|_| with_missing).into_iter().flat_map(|node| node.links.iter());
            let unresolved = links.filter(|(reference, link)| {
                let may_lack = reference.role == Role::Mention || reference.syntax == Syntax::Godot;
                reference.role.is_followed() && link.target.is_none() && (link.problem.is_some() || !may_lack)
            });
            let missing = BTreeSet::from_iter(unresolved.map(|(reference, _)| reference.name.clone()))
                .into_iter()
                .collect();
            Needs {
                uses: graph.dependencies(path).into_iter().filter(|used| files.contains(used)).collect(),
                missing,
            }
        };
        Self { files: files.iter().map(|path| (path.clone(), needs(path))).collect(), ..Self::default() }
    }
}
