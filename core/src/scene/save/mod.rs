//! Converting onto a document that exists, which is a save.
//!
//! The record holds the document as it was exported. That is the base of a three-way merge between the document as it is
//! now and the one that the input stands for, so work done on either side since the export survives.

mod last_import;
mod merge;
mod renames;

use std::collections::BTreeSet;

use last_import::LastImport;

use super::changes::Changes;
use super::read::{Export, Provenance, ReadWorld};
use super::{Converted, OutputFile};
use crate::document::{Document, Header};
use crate::graph::{Content, Finder, Graph, Lookup, Options, Purpose, Root, read_whole};
use crate::hash::Digest;
use crate::job::{EntryKind, Io, Part};
use crate::json::{Operation, Pointer, Tree};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Error, Problem, Result, Severity, finalize};
use crate::save::commit_with_checkpoint;
use crate::save::{FileChange, ReadLock, SavePlan};
use crate::time::Moment;

/// What to do with the document that is there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Merge,
    Replace,
}

/// The document that is saved onto, with all that it needs.
pub(super) struct Target {
    graph: Graph,
    path: ProjectPath,
    /// Of the bytes on disk.
    digest: Digest,
}

impl Target {
    /// `None` if there is no content to lose at `destination`.
    pub async fn open(io: &Io, destination: &HostPath, options: &Options) -> Result<Option<Self>> {
        let found = io.inspect(vec![destination.clone()]).await.remove(0);
        let found = found.map_err(|failure| failure.problem("open the destination", destination))?;
        if !found.is_some_and(|file| file.kind == EntryKind::File && file.size > 0) {
            return Ok(None);
        }
        let folder =
            Root::find(io, destination.folder().unwrap_or_else(|| destination.clone()), options).await;
        let read = || async {
            let root = Root::open(io, folder.clone(), options).await?;
            let graph = Graph::of_file(io, root, destination, Purpose::Edit).await?;
            let path = graph.roots().next().cloned().unwrap_or_default();
            let digest = match graph.document(&path) {
                Some(document) => document.stored().digest(),
                None => Digest::of(&read_whole(io, destination.clone(), graph.root.limits()).await?),
            };
            Ok::<_, Problem>(Self { graph, path, digest })
        };
        let target = ReadLock::around(io, &folder, read).await??;
        match target.graph.node(&target.path).and_then(|node| node.newer_format()) {
            Some(problem) => Err(problem.in_file(&target.path).into()),
            None => Ok(Some(target)),
        }
    }

    /// Saves `world`, which was read from `input`, in one journalled commit with a backup and a checkpoint.
    pub async fn save(
        self,
        io: &Io,
        world: &ReadWorld,
        input: &HostPath,
        mode: Mode,
        options: &Options,
        moment: Moment,
    ) -> Result<Converted> {
        let mut problems = world.warnings(&self.path);
        let is_in_place = matches!(world.provenance, Provenance::Document(_)) && self.is(io, input).await;
        let mut result = Tree::parse(world.placed_at(&self.path, self.graph.root.providers())?)?;
        let mut imported = None;
        if mode == Mode::Replace {
            result = self.with_own_id(result)?;
        } else if !is_in_place {
            let (current, export) = self.admit(&world.provenance, input)?;
            let last = LastImport::of(&self.graph.root, current, export, input);
            let sides = merge::Sides {
                base: export.placed_at(&self.path, self.graph.root.providers())?,
                current,
                incoming: result,
                previous: last.read(io, export).await,
                is_continued: export.session.is_some() && !export.is_partly_compared,
            };
            let merged = merge::merge(io, &self.graph, &self.path, sides, export.is_complete).await;
            let merged = merged.map_err(|error| error.and(problems.clone()))?;
            problems.extend(merged.problems);
            (result, imported) = (merged.result, Some((last, export, merged.incoming)));
        }

        let result = Document::new(&self.path, result, self.graph.root.providers());
        let mut after = self.graph.clone();
        let beside = |file: &OutputFile| self.path.folder().child(&file.name);
        let mut contents = vec![(self.path.clone(), Some(Content::Document(result.clone())))];
        contents
            .extend(world.sidecars.iter().map(|file| (beside(file), Some(Content::Bytes(file.to_bytes())))));
        let update = after.update(io, contents).await?;
        // The merge may have kept the document's side, which has no use for a new file.
        let used = after.closure([&self.path]);
        let sidecars =
            Vec::from_iter(world.sidecars.iter().filter(|file| used.contains(&beside(file))).cloned());
        let worst = if mode == Mode::Replace { Severity::Warning } else { Severity::Error };
        let new_problems = after.new_problems(&self.graph, update, &[]).into_iter();
        problems.extend(new_problems.map(|problem| {
            let severity = problem.severity.min(worst);
            problem.as_a(severity)
        }));
        let problems = finalize(problems, options.strict)?;

        let bytes = bytes::Bytes::from(result.tree().to_bytes());
        let mut changes =
            Changes::between(self.graph.document(&self.path).map(Document::value), result.value());
        if Digest::of(&bytes) != self.digest || !sidecars.is_empty() {
            let reason = format!("before converting `{}`", input.name());
            let plan = self.plan(&after, bytes.clone(), &sidecars);
            changes.checkpoint = Some(commit_with_checkpoint(io, plan, &reason, options, moment).await?.0.id);
        }
        if let Some((last, export, incoming)) = imported
            && (changes.checkpoint.is_some() || export.session.is_some())
        {
            last.write(io, export, &incoming, self.graph.root.location.folder.at(&self.path)).await;
            last.prune(io, moment.time).await;
        }
        let mut files = vec![OutputFile::new(self.path.name(), bytes)];
        files.extend(sidecars);
        Ok(Converted { changes: Some(changes), ..Converted::new(files, problems, world.is_ours()) })
    }

    async fn is(&self, io: &Io, file: &HostPath) -> bool {
        let located = io.locate(vec![file.clone(), self.graph.root.location.folder.at(&self.path)]).await;
        located[0].is_ok() && located[0] == located[1]
    }

    /// Other documents and the descriptor may expect the id that the file has, so a replacement keeps it.
    fn with_own_id(&self, replacement: Tree) -> Result<Tree, Problem> {
        let Some(id) = self.graph.document(&self.path).and_then(|document| document.value().field("id"))
        else {
            return Ok(replacement);
        };
        replacement.patched(&[Operation::Add { path: Pointer::root().child("id"), value: id.to_json() }])
    }

    /// The two ends of a merge, unless the input is no export of this document.
    fn admit<'a>(
        &'a self,
        provenance: &'a Provenance,
        input: &HostPath,
    ) -> Result<(&'a Document, &'a Export), Problem> {
        let (name, path) = (input.name(), &self.path);
        let refuse = |code, cause: String, way_out: &str| {
            let hint = format!(
                "{way_out} Or convert to a new file, or force the document to be replaced, with a backup."
            );
            Err(Problem::error(code, format!("nothing was changed, because {cause}"), hint).in_file(path))
        };
        let Some(current) = self.graph.document(path) else {
            return refuse(
                Code::Malformed,
                "this is no document that can be read".into(),
                "Repair it first.",
            );
        };
        let export = match provenance {
            Provenance::Export(export) => export,
            Provenance::Document(_) => {
                let cause = format!("`{name}` is another document, and not an export of this one");
                return refuse(Code::DestinationExists, cause, "To combine two versions, merge them.");
            }
            Provenance::ThirdParty(_) => {
                let cause =
                    format!("`{name}` has no record of this document, so all of it would be replaced");
                let way_out = "Export with the record, which a cooked file lacks. In Blender, import with Import Scene \
                    Extras on, and export with Custom Properties on.";
                return refuse(Code::DestinationExists, cause, way_out);
            }
        };
        let second_import = "Importing a second file into Blender overwrites the scene's record unless Import Scene \
            Extras is off.";
        let (recorded, own) = (Header::new(export.base.root()), current.header());
        if (recorded.id(), recorded.format()) != (own.id(), own.format()) {
            let cause = format!("`{name}` has the record of another document, `{}`", export.path);
            return refuse(Code::IdMismatch, cause, &format!("Convert onto that one. {second_import}"));
        }
        if let Some(node) = &export.mixed_node {
            let cause = format!("`{name}` mixes exports: the node `{node}` is from another than its scene");
            return refuse(
                Code::IdMismatch,
                cause,
                &format!("Delete what the other export brought. {second_import}"),
            );
        }
        Ok((current, export))
    }

    /// The save, which is refused if a file that the result was checked against changes meanwhile.
    fn plan(&self, after: &Graph, bytes: bytes::Bytes, sidecars: &[OutputFile]) -> SavePlan {
        let mut plan = SavePlan::new(self.graph.root.location.folder.clone());
        plan.changes.push(FileChange::Replace {
            path: self.path.clone(),
            old: self.digest,
            content: vec![Part::Bytes(bytes)],
        });
        let created = Vec::from_iter(sidecars.iter().map(|file| self.path.folder().child(&file.name)));
        for (path, file) in created.iter().zip(sidecars) {
            plan.changes
                .push(FileChange::Create { path: path.clone(), content: vec![Part::Bytes(file.to_bytes())] });
        }
        let used = after.dependencies(&self.path).into_iter();
        plan.depends
            .extend(used.filter_map(|path| Some((path.clone(), after.document(&path)?.stored().digest()))));
        // A `mv` or a delete that reads the disk can't see the names that only this save brings.
        let known = self.graph.dependencies(&self.path);
        let mut new_files = after.dependencies(&self.path);
        new_files.extend(created.iter().flat_map(|file| after.dependencies(file)));
        let created = BTreeSet::from_iter(created);
        new_files.retain(|file| known.binary_search(file).is_err() && !created.contains(file));
        let root = self.graph.root.clone();
        plan.require(move |io| {
            let (mut finder, files) = (Finder::new(&root, Purpose::Edit), new_files.clone());
            Box::pin(async move {
                let lookups: Vec<_> = files.iter().map(|file| Lookup::at_root(file.as_str())).collect();
                let links = finder.resolve(io, &lookups).await.into_iter();
                Error::unless_clean(
                    links.filter(|link| link.target.is_none()).filter_map(|link| link.problem).collect(),
                )?;
                Ok(())
            })
        });
        // However recent the backup is, it must be the version that this save replaces.
        plan.migrated.insert(self.path.clone());
        plan
    }
}
