use std::collections::BTreeSet;

use bytes::Bytes;

use super::recipe::Recipe;
use super::select::{Grounds, select};
use super::source::Source;
use super::{Exported, write};
use crate::graph::{Body, Graph, Options, Purpose, Root, read_whole};
use crate::hash::Entropy;
use crate::job::{Io, Metadata, Step};
use crate::json::Tree;
use crate::limits::Limit;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{self, Code, Error, Problem, Result, make_strict};
use crate::save::ReadLock;

/// The files that an export holds, worked out and checked but not yet read in full.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Options, export};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "buffers": [{"uri": "gate.bin"}]}"#),
///     ("/kit/gate.bin", "…"),
///     ("/kit/unused.bin", "…"),
/// ]);
/// let plan = export::plan(HostPath::new("/kit/gate.gltf"), Options::default()).run(&mut host)?;
/// assert_eq!(plan.files().iter().map(|file| file.path.as_str()).collect::<Vec<_>>(), ["gate.bin", "gate.gltf"]);
/// plan.write(HostPath::new("/out"), Entropy([7; 16])).run(&mut host)?;
/// assert!(host.get("/out/scenekeep-manifest.json").is_some());
/// # Ok::<(), scenekeep_core::Error>(())
/// ```
#[derive(Clone)]
pub struct ExportPlan {
    pub(super) graph: Graph,
    pub(super) options: Options,
    pub(super) closure: BTreeSet<ProjectPath>,
    pub(super) grounds: Grounds,
    pub(super) files: Vec<PlannedFile>,
    pub(super) problems: Vec<Problem>,
}

crate::debug_by_name!(ExportPlan);

/// One file of an [`ExportPlan`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlannedFile {
    /// Its path, in the project and in the export.
    pub path: ProjectPath,
    /// Its size in the export.
    pub size: u64,
    /// Its bytes in the export, where names in it had to be rebased or respelled.
    pub rewritten: Option<Bytes>,
    pub(super) source: HostPath,
    pub(super) seen: Metadata,
}

impl ExportPlan {
    /// The files, sorted by path.
    pub fn files(&self) -> &[PlannedFile] {
        &self.files
    }

    /// The graph of the roots, which says why each file is there.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Warnings.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// Writes the export as a new folder, or as a zip if the name ends in `.zip`. It is a conflict if a source has changed since the plan was made.
    pub fn write(self, destination: HostPath, entropy: Entropy) -> Step<Result<Exported>> {
        Step::start(async move |io| write(&io, Ok(self), &destination, entropy).await)
    }

    /// Every file that the export is made from, and each folder in which a new file could match a glob.
    pub fn inputs(&self) -> Vec<HostPath> {
        let root = &self.graph.root;
        let plan = self.grounds.plan.iter().map(|(_, file)| root.folder.join(file));
        let own = self.files.iter().map(|file| &file.path).chain(&self.grounds.globbed);
        root.markers().chain(plan).chain(own.map(|path| root.folder.at(path))).collect()
    }

    /// The user's plan with its file's name, if there is one, and the files that its `files` ask for.
    pub(crate) fn rules(&self) -> (Option<(&Tree, &str)>, &BTreeSet<ProjectPath>) {
        (self.grounds.plan.as_ref().map(|(tree, file)| (tree, &**file)), &self.grounds.listed)
    }

    pub(super) fn unless_flawed(mut self) -> Result<Self> {
        self.problems = Error::unless_clean(self.problems)?;
        Ok(self)
    }

    /// The plan, errors and all. With `checking`, a folder's other documents are read too.
    pub(crate) async fn make(io: &Io, path: &HostPath, options: &Options, checking: bool) -> Result<Self> {
        let (source, folder) = Source::identify(io, path, options).await?;
        ReadLock::around(io, &folder, || Self::read(io, &source, folder.clone(), options, checking)).await?
    }

    async fn read(
        io: &Io,
        source: &Source,
        folder: HostPath,
        options: &Options,
        checking: bool,
    ) -> Result<Self> {
        let mut root = Root::open(io, folder, options).await?;
        let recipe = source
            .recipe(io, &mut root)
            .await
            .map_err(|problem| Error::from(problem).and(root.problems.clone()))?;
        let scanned = match source {
            Source::Folder(folder) if checking => Some(root.place(io, folder).await?),
            Source::Folder(folder) => root.require_top(io, folder).await.map(|()| None)?,
            _ => None,
        };
        if recipe.is_none() && !checking && root.problems.is_empty() {
            let hint =
                "Give a plan, a document or a model, or a folder that has a scenekeep.json or a NAME.vge.";
            return Err(Problem::error(Code::MissingFile, "the folder is not a project", hint)
                .in_file(&root.folder)
                .into());
        }
        let recipe: Recipe = recipe.unwrap_or_default();
        let mut graph = Graph::new(root, Purpose::Ship);
        let selection = select(io, &mut graph, &recipe, scanned.as_ref()).await?;
        let mut plan = Self {
            graph,
            options: options.clone(),
            closure: selection.closure,
            grounds: selection.grounds,
            files: Vec::new(),
            problems: selection.problems,
        };

        if let (Source::File(_), Some(path)) = (source, plan.graph.roots().next())
            && matches!(plan.graph.nodes[path].body, Body::Media { .. })
        {
            let hint = match has_suffix(path.as_str(), super::PACKAGE_SUFFIX) {
                true => "To look into a package, use `scenekeep verify` or `ls`.",
                false => {
                    "A plan's `format` is `scenekeep.export`. For a format of your own, declare a provider."
                }
            };
            plan.problems.push(
                Problem::error(
                    Code::Unsupported,
                    "it is not a plan, a document or a model of a known format",
                    hint,
                )
                .in_file(path),
            );
        }
        plan.measure(io, selection.files, &recipe.file).await?;
        if options.strict {
            make_strict(&mut plan.problems);
        }
        problem::sort(&mut plan.problems);
        Ok(plan)
    }

    /// Finds each file's size and, where it needs any, its new text. It holds them to the limits.
    pub(super) async fn measure(
        &mut self,
        io: &Io,
        paths: BTreeSet<ProjectPath>,
        recipe: &str,
    ) -> Result<(), Problem> {
        let root = self.graph.root.clone();
        root.limits
            .allow(Limit::Files, paths.len() as u64, "files")
            .map_err(|problem| problem.in_file(recipe))?;
        let found = io.follow(paths.iter().map(|path| root.folder.at(path)).collect()).await;
        for (path, found) in paths.into_iter().zip(found) {
            let planned = async {
                let (source, seen) = found.map_err(|failure| failure.problem("read the file", &path))?;
                root.limits.allow(Limit::FileBytes, seen.size, "bytes in one file")?;
                let rewritten = self.rewritten(io, &path).await?;
                let size = rewritten.as_ref().map_or(seen.size, |bytes| bytes.len() as u64);
                Ok::<_, Problem>(PlannedFile { path: path.clone(), size, rewritten, source, seen })
            };
            match planned.await {
                Ok(file) => self.files.push(file),
                Err(problem) => self.problems.push(problem.in_file(path)),
            }
        }
        self.problems.extend(self.unfetched(io).await);
        let total = self.files.iter().fold(0u64, |total, file| total.saturating_add(file.size));
        self.problems.extend(
            root.limits.allow(Limit::TotalBytes, total, "bytes in all").err().map(|it| it.in_file(recipe)),
        );
        Ok(())
    }

    async fn rewritten(&self, io: &Io, path: &ProjectPath) -> Result<Option<Bytes>, Problem> {
        let patch = self.graph.respelling(path, |reference, link, base| {
            link.target.as_ref().filter(|_| link.inexact).map(|target| reference.syntax.spell(target, base))
        });
        let is_migrated = self.graph.document(path).is_some_and(|document| document.is_migrated());
        if patch.is_empty() && !is_migrated || !self.closure.contains(path) {
            return Ok(None);
        }
        let tree = match self.graph.document(path) {
            Some(document) => document.tree().clone(),
            None => {
                Tree::parse(read_whole(io, self.graph.root.folder.at(path), &self.graph.root.limits).await?)?
            }
        };
        Ok(Some(tree.patched(&patch)?.to_bytes().into()))
    }
}
