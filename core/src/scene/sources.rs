//! The bytes that a conversion reads, and finding them by name.

use std::collections::BTreeMap;

use bytes::Bytes;

use crate::graph::{Graph, Link};
use crate::limits::Limits;
use crate::model::{self, Model, Sidecars};
use crate::path::ProjectPath;
use crate::problem::{Code, Problem, Result, Severity};
use crate::reference::Finding;

/// The bytes of models, their sidecars and images, by their paths from the root.
pub type Files = BTreeMap<ProjectPath, Bytes>;

fn link<'g>(graph: &'g Graph, by: &ProjectPath, name: &str) -> Option<&'g Link> {
    graph.node(by)?.links.named(name).next()
}

/// The file that `name` stands for in the file at `by`. Warnings about the name go into `problems`.
pub(super) fn locate(
    graph: &Graph,
    by: &ProjectPath,
    name: &str,
    problems: &mut Vec<Problem>,
) -> Result<ProjectPath, Problem> {
    let placed = |problem: Problem| {
        let names_it =
            |finding: &Finding| matches!(finding, Finding::Reference(reference) if reference.name == name);
        let place = graph.node(by).and_then(|node| node.places(names_it).into_iter().next());
        place.map(|(_, place)| place).unwrap_or_default().mark(problem).in_file(by)
    };
    let Link { target, problem, .. } = link(graph, by, name).cloned().unwrap_or_default();
    let Some(target) = target else {
        let unknown = || {
            Problem::error(
                Code::MissingFile,
                format!("`{name}` was not found"),
                "Restore the file, or correct its name.",
            )
        };
        return Err(placed(problem.unwrap_or_else(unknown)));
    };
    problems.extend(problem.map(|problem| placed(problem).as_a(Severity::Warning)));
    Ok(target)
}

#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub graph: &'a Graph,
    pub files: &'a Files,
}

impl Sources<'_> {
    pub fn limits(&self) -> &Limits {
        self.graph.root.limits()
    }

    pub fn bytes(&self, path: &ProjectPath) -> Result<Bytes, Problem> {
        self.files.get(path).cloned().ok_or_else(|| {
            let hint = "Make sure that it can be read, and is among the files given.";
            Problem::error(Code::MissingFile, format!("the bytes of `{path}` were not supplied"), hint)
                .in_file(path)
        })
    }

    pub fn model(&self, path: &ProjectPath) -> Result<Model, Problem> {
        model::read(path, &self.bytes(path)?, self, self.limits())
    }
}

impl Sidecars for Sources<'_> {
    fn fetch(
        &self,
        by: &ProjectPath,
        name: &str,
        problems: &mut Vec<Problem>,
    ) -> Result<(ProjectPath, Bytes), Problem> {
        let path = locate(self.graph, by, name, problems).or_else(|problem| {
            // The graph has not looked into a file whose suffix it does not know, but the caller may have.
            let as_written = by.folder().join(name).ok().filter(|_| link(self.graph, by, name).is_none());
            as_written.filter(|path| self.files.contains_key(path)).ok_or(problem)
        })?;
        Ok((path.clone(), self.bytes(&path)?))
    }
}
