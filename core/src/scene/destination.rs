//! What can go wrong because of where a result is saved.

use std::collections::BTreeSet;

use super::{Converted, Format, OutputFile};
use crate::document::Document;
use crate::graph::{Graph, Options, Root};
use crate::job::{Io, Part};
use crate::json::Tree;
use crate::output::Staging;
use crate::path::{HostPath, ProjectPath, is_absolute};
use crate::problem::{Code, Problem, Result};
use crate::reference::{Base, Finding, Reads};
use crate::save::{FileChange, SavePlan, commit};
use crate::time::Moment;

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
        let links = used.iter().filter_map(|path| self.graph.node(path)).flat_map(|node| node.links.values());
        let lost = links.filter(|link| link.target.is_none() && link.problem.is_some());
        used.extend(Vec::from_iter(lost.filter_map(|link| Some(link.wanted.as_ref()?.folder()))));
        used.extend(self.fetched.iter().cloned());
        used.retain(|path| converted_from_a_file || *path != self.source);
        self.graph
            .root
            .root_files()
            .chain(used.iter().map(|path| self.graph.root.location.folder.at(path)))
            .collect()
    }

    /// Fails if saving would replace the source or a file that it uses, unless the result takes the source's place.
    /// It returns whether the result does.
    pub async fn refuse_overwriting_input(
        &self,
        io: &Io,
        converted: &Converted,
        format: Format,
        destination: &HostPath,
    ) -> Result<bool, Problem> {
        let folder = destination.folder().unwrap_or_else(|| destination.clone());
        let targets: Vec<_> = converted.files.iter().map(|file| folder.child(&file.name)).collect();
        let replaced = io.locate(targets.clone()).await;
        if replaced.iter().all(Result::is_err) {
            return Ok(false);
        }
        let used = self.graph.closure(&BTreeSet::from([self.source.clone()]));
        let inputs = std::iter::once(&self.source).chain(used.iter()).chain(&self.fetched);
        let inputs = io.locate(inputs.map(|path| self.graph.root.location.folder.at(path)).collect()).await;
        let keeps_kind = self.graph.document(&self.source).is_some() == format.is_document();
        if keeps_kind && matches!((&inputs[0], &replaced[0]), (Ok(source), Ok(target)) if source == target) {
            return Ok(true);
        }
        let inputs = BTreeSet::from_iter(inputs.iter().flatten().map(HostPath::as_str));
        let is_input = |at: &usize| replaced[*at].as_ref().is_ok_and(|file| inputs.contains(file.as_str()));
        (0..targets.len()).find(is_input).map_or(Ok(false), |at| Err(Staging::is_an_input(&targets[at])))
    }

    /// Replaces the source and its sidecars in one journalled commit. Nothing could make them again after a crash.
    pub async fn save_in_place(&self, io: &Io, files: &[OutputFile], moment: Moment) -> Result<()> {
        let (root, mut plan) =
            (&self.graph.root.location.folder, SavePlan::new(self.graph.root.location.folder.clone()));
        let paths: Vec<_> = files.iter().map(|file| self.source.folder().child(&file.name)).collect();
        let found = io.digest(paths.iter().map(|path| root.at(path)).collect()).await;
        for ((path, file), old) in paths.into_iter().zip(files).zip(found) {
            let content = vec![Part::Bytes(file.to_bytes())];
            plan.migrated.insert(path.clone());
            plan.changes.push(match old.map_err(|failure| failure.problem("read the file", &path))? {
                Some(old) => FileChange::Replace { path, old: old.digest, content },
                None => FileChange::Create { path, content },
            });
        }
        commit(io, plan, moment).await?;
        Ok(())
    }

    /// A warning if most of the files that a world of ours names can't be found from `destination`.
    ///
    /// A record does not say where its project is, so the files are the only sign of having left it.
    pub async fn warn_of_lost_files(
        &self,
        io: &Io,
        world: &Converted,
        destination: &HostPath,
    ) -> Option<Problem> {
        let (folder, tree) = (destination.folder()?, Tree::parse(world.files.first()?.to_bytes()).ok()?);
        let place = ProjectPath::root().child(destination.name());
        let document = Document::new(&place, tree, self.graph.root.providers());
        let names = document.findings().keys().filter_map(|finding| match finding {
            Finding::Reference(reference) if !reference.read_only && reference.base == Base::Document => {
                Some(reference.name.replace('\\', "/"))
            }
            _ => None,
        });
        let names = BTreeSet::from_iter(names.filter(|name| !is_absolute(name) && !name.contains("://")));
        let names = Vec::from_iter(
            names.into_iter().filter(|name| world.files.iter().all(|file| file.name != *name)),
        );
        let found = io.inspect(names.iter().map(|name| folder.join(name)).collect()).await;
        let lost: Vec<_> = names.iter().zip(found).filter(|(_, reply)| matches!(reply, Ok(None))).collect();
        (lost.len() * 2 > names.len()).then(|| {
            let (first, count, all) = (lost[0].0, lost.len(), names.len());
            let message = format!(
                "files that the world names are not found from here ({count} of {all}), such as `{first}`"
            );
            let hint =
                "Write the world into the project that it came from. To take its files along, export it.";
            Problem::warning(Code::MissingFile, message, hint).in_file(destination)
        })
    }
}

/// Fails if a model would take the place of a document.
pub(super) async fn refuse_overwriting_document(
    io: &Io,
    destination: &HostPath,
    options: &Options,
) -> Result<(), Problem> {
    let (Some(folder), Ok(Some(_))) =
        (destination.folder(), io.inspect(vec![destination.clone()]).await.remove(0))
    else {
        return Ok(());
    };
    let root = Root::open(io, Root::find(io, folder, options).await, options).await?;
    let Ok(path) = root.location.place(io, destination).await else { return Ok(()) };
    if root.providers().for_file(&path).is_none_or(|provider| provider.reads() != Reads::Document) {
        return Ok(());
    }
    let message = "this is a document, and a model may not replace it";
    Err(Problem::error(Code::DestinationExists, message, "Choose another name for the output.")
        .in_file(destination))
}
