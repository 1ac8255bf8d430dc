//! What can go wrong because of where a result is saved.

use std::collections::BTreeSet;

use super::{Converted, Format};
use crate::document::Document;
use crate::graph::Graph;
use crate::job::Io;
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath, is_absolute};
use crate::problem::{Code, Problem};
use crate::reference::{Base, Finding};
use crate::save::Staging;

/// What a conversion was made from.
pub(super) struct Origin {
    pub graph: Graph,
    pub source: ProjectPath,
    /// The models, sidecars and images that were read.
    pub fetched: Vec<ProjectPath>,
}

impl Origin {
    /// Every file that a change to could change the result.
    pub fn inputs(&self, converted_from_a_file: bool) -> Vec<HostPath> {
        let mut used = self.graph.closure([&self.source]);
        // A file that is missing can change it by appearing in its folder.
        let links =
            used.iter().filter_map(|path| self.graph.nodes.get(path)).flat_map(|node| node.links.values());
        let lost = links.filter(|link| link.target.is_none() && link.problem.is_some());
        used.extend(Vec::from_iter(lost.filter_map(|link| Some(link.wanted.as_ref()?.folder()))));
        used.extend(self.fetched.iter().cloned());
        used.retain(|path| converted_from_a_file || *path != self.source);
        self.graph.root.markers().chain(used.iter().map(|path| self.graph.root.folder.at(path))).collect()
    }

    /// Fails if saving would replace the source or a file that it uses, unless the result takes the source's place.
    pub async fn spare(
        &self,
        io: &Io,
        converted: &Converted,
        format: Format,
        destination: &HostPath,
    ) -> Result<(), Problem> {
        let folder = destination.folder().unwrap_or_else(|| destination.clone());
        let targets: Vec<_> = converted.files.iter().map(|file| folder.child(&file.name)).collect();
        let replaced = io.locate(targets.clone()).await;
        if replaced.iter().all(Result::is_err) {
            return Ok(());
        }
        let used = self.graph.closure(&BTreeSet::from([self.source.clone()]));
        let inputs = std::iter::once(&self.source).chain(used.iter()).chain(&self.fetched);
        let inputs = io.locate(inputs.map(|it| self.graph.root.folder.at(it)).collect()).await;
        let keeps_kind = self.graph.document(&self.source).is_some() == (format == Format::World);
        if keeps_kind && matches!((&inputs[0], &replaced[0]), (Ok(source), Ok(target)) if source == target) {
            return Ok(());
        }
        let inputs = BTreeSet::from_iter(inputs.iter().flatten().map(HostPath::as_str));
        let is_input = |at: &usize| replaced[*at].as_ref().is_ok_and(|it| inputs.contains(it.as_str()));
        (0..targets.len()).find(is_input).map_or(Ok(()), |at| Err(Staging::is_an_input(&targets[at])))
    }

    /// A warning if most of the files that a world of ours names can't be found from `destination`.
    ///
    /// A record does not say where its project is, so the files are the only sign of having left it.
    pub async fn strayed(&self, io: &Io, world: &Converted, destination: &HostPath) -> Option<Problem> {
        let (folder, tree) = (destination.folder()?, Tree::parse(world.files.first()?.to_bytes()).ok()?);
        let place = ProjectPath::root().child(destination.name());
        let document = Document::new(&place, tree, self.graph.root.providers());
        let names = document.findings().keys().filter_map(|finding| match finding {
            Finding::Reference(it) if !it.fixed && it.base == Base::Document => {
                Some(it.name.replace('\\', "/"))
            }
            _ => None,
        });
        let names = BTreeSet::from_iter(names.filter(|name| !is_absolute(name) && !name.contains("://")));
        let found = io.inspect(names.iter().map(|name| folder.join(name)).collect()).await;
        let lost: Vec<_> = names.iter().zip(found).filter(|(_, it)| matches!(it, Ok(None))).collect();
        (lost.len() * 2 > names.len()).then(|| {
            let (first, count, all) = (lost[0].0, lost.len(), names.len());
            let message = format!(
                "files that the world names are not found from here ({count} of {all}), such as `{first}`"
            );
            let hint =
                "Write the world into the project that it came from. To take its files along, use `export`.";
            Problem::warning(Code::MissingFile, message, hint).in_file(destination)
        })
    }
}
