use std::collections::BTreeSet;

use super::binaries::undeclared_sidecars;
use super::levels::{games_among, levels_left_out, maps_left_out, starts_in};
use super::media;
use super::planned_file::{PlannedFile, Rewritten};
use super::scan::{Kinds, unread_files};
use super::select::{PACKAGE_SUFFIX, Provenance, Selection, select};
use super::source::ExportSource;
use super::spec::{ExportSpec, PathSpec};
use crate::graph::mentions::ignored_by_git;
use crate::graph::{GODOT_PROJECT, Graph, Link, Options, Purpose, Root};
use crate::job::Io;
use crate::json::Tree;
use crate::limits::Limit;
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{self, Code, Error, Problem, Result};
use crate::reference::{Reference, Syntax};
use crate::save::ReadLock;

/// The files that an export holds, worked out and checked but not yet read in full.
///
/// Exporting, packing, checking and the play copy all start from one. It holds its errors until it is
/// [finalized](Self::finalize), so that a check can report them.
pub(crate) struct ExportPlan {
    /// The graph of the roots, which says why each file is there.
    pub graph: Graph,
    pub(super) options: Options,
    /// The roots and all that they need.
    pub closure: BTreeSet<ProjectPath>,
    pub provenance: Provenance,
    /// Sorted by path.
    pub files: Vec<PlannedFile>,
    /// The files that ship or that a check met, and that are not in the graph.
    others: Vec<ProjectPath>,
    pub problems: Vec<Problem>,
}

/// What a plan is made for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Task {
    Export,
    /// `fixes` if a save may rest on the result.
    Check {
        fixes: bool,
    },
    Deps,
}

const LIST_ROOTS: &str = "Give a plan whose `roots` list what ships, or one level or model.";

/// Why a folder can't be exported, given where a game in it may start.
fn not_a_project(starts: &[ProjectPath]) -> Problem {
    let hint = match starts.first() {
        Some(settings) if settings.name() == GODOT_PROJECT => {
            format!("Give the folder of one Godot project, such as `{}`.", settings.folder())
        }
        _ => format!("{LIST_ROOTS} A project's folder has a scenekeep.json, a NAME.vge or a project.godot."),
    };
    Problem::error(Code::MissingFile, "the folder is not a project, so nothing says what its game is", hint)
}

/// Returns the name that a reference ships with, if the one written does not work everywhere.
/// `base` is where it starts from.
pub(super) fn portable_name(reference: &Reference, link: &Link, base: &ProjectPath) -> Option<String> {
    match &link.target {
        Some(target) if link.inexact => Some(reference.spell(target, base)),
        // The file is `absent`. Its base name finds nothing either, since a loose name is tried as that too.
        None if reference.syntax == Syntax::LegacyPath && reference.is_machine_path(base) => {
            reference.name.rsplit(['/', '\\', ':']).next().map(Into::into)
        }
        _ => None,
    }
}

impl ExportPlan {
    /// Every file that the export is made from, and each folder in which a new file could match a glob.
    pub fn inputs(&self) -> Vec<HostPath> {
        let root = &self.graph.root;
        let plan = self.provenance.plan.iter().map(|(_, file)| root.location.folder.join(file));
        let own = self.files.iter().map(|file| &file.path).chain(&self.provenance.globbed);
        root.root_files().chain(plan).chain(own.map(|path| root.location.folder.at(path))).collect()
    }

    /// The user's plan with its file's name, if there is one, and the files that its `files` ask for.
    pub fn rules(&self) -> (Option<(&Tree, &str)>, &BTreeSet<ProjectPath>) {
        (self.provenance.plan.as_ref().map(|(tree, file)| (tree, &**file)), &self.provenance.listed)
    }

    /// The kinds of file in which a wrong name would go unnoticed.
    pub async fn unread_kinds(&self, io: &Io) -> Kinds {
        let (graph, mut kinds) = (&self.graph, Kinds::new());
        let mut files = unread_files(graph, &self.others);
        files.retain(|path| *path != graph.root.descriptor_path && path.as_str() != self.source_name());
        let ignored = ignored_by_git(io, &graph.root, &mut graph.finder(), &files).await;
        let ships = |path: &ProjectPath| self.files.binary_search_by(|file| file.path.cmp(path)).is_ok();
        for (path, _) in files.iter().zip(ignored).filter(|(path, is_ignored)| !is_ignored || ships(path)) {
            if let Some(dot) = path.name().rfind('.') {
                *kinds.entry(path.name()[dot..].to_lowercase()).or_default() += 1;
            }
        }
        kinds
    }

    /// The file that says what ships, as problems name it.
    pub fn source_name(&self) -> &str {
        &self.provenance.source_name
    }

    /// The plan with only warnings left, or every problem if one is an error.
    pub(super) fn finalize(mut self) -> Result<Self> {
        self.problems = problem::finalize(self.problems, self.options.strict)?;
        Ok(self)
    }

    /// The plan of an export, errors and all.
    pub async fn for_export(io: &Io, source: &HostPath, options: &Options) -> Result<Self> {
        Self::make(io, source, options, Task::Export).await
    }

    /// The same, but a folder's other documents are read too, and every file that ships is opened.
    pub async fn for_check(io: &Io, source: &HostPath, options: &Options) -> Result<Self> {
        Self::make(io, source, options, Task::Check { fixes: true }).await
    }

    /// The same again, for a caller that changes nothing, and so needs no file's digest.
    pub async fn for_report(io: &Io, source: &HostPath, options: &Options) -> Result<Self> {
        Self::make(io, source, options, Task::Check { fixes: false }).await
    }

    /// The plan that questions about `source` start from. A folder that is no project stands for the games and levels in it.
    pub async fn for_deps(io: &Io, source: &HostPath, options: &Options) -> Result<Self> {
        Self::make(io, source, options, Task::Deps).await
    }

    async fn make(io: &Io, path: &HostPath, options: &Options, task: Task) -> Result<Self> {
        let (source, mut folder) = ExportSource::identify(io, path, options).await?;
        if task == Task::Deps && !matches!(source, ExportSource::Plan(..)) {
            folder = Root::find_for_users(io, folder, options).await;
        }
        ReadLock::around(io, &folder, || Self::read(io, &source, folder.clone(), options, task)).await?
    }

    async fn read(
        io: &Io,
        source: &ExportSource,
        folder: HostPath,
        options: &Options,
        task: Task,
    ) -> Result<Self> {
        let checking = matches!(task, Task::Check { .. });
        let mut root = Root::open(io, folder, options).await?;
        root.skips_digests = task == Task::Check { fixes: false };
        let mut spec = source
            .spec(io, &mut root)
            .await
            .map_err(|problem| Error::from(problem).and(root.problems.clone()))?;
        let is_plain_folder = matches!(source, ExportSource::Folder(_)) && root.root_files().next().is_none();
        let (mut scanned, mut maps) = (None, Vec::new());
        if let ExportSource::Folder(folder) = source {
            if task == Task::Export || task == Task::Deps && !is_plain_folder {
                root.location.require_top(io, folder).await?;
            }
            let place = root.location.place(io, folder).await?;
            if checking {
                scanned = Some(place);
            } else if spec.is_none() && root.problems.is_empty() {
                let starts = starts_in(io, &root, &place).await?;
                let games = games_among(io, &root, &starts).await;
                let roots = if games.is_empty() && task == Task::Deps { starts.clone() } else { games };
                if roots.is_empty() {
                    return Err(not_a_project(&starts).in_file(folder).into());
                }
                maps = starts;
                let roots = roots.iter().map(|path| PathSpec::new(path.as_str())).collect();
                spec = Some(ExportSpec { roots, ..ExportSpec::of_file(place.as_str()) });
            }
        }
        let graph = Graph::new(root, Purpose::Ship);
        let mut plan =
            Self::from_spec(io, graph, &spec.unwrap_or_default(), scanned.as_ref(), options).await?;
        if let (ExportSource::File(_), Some(path)) = (source, plan.graph.roots().next())
            && plan.graph.known(path).is_unknown()
        {
            let hint = if has_suffix(path.as_str(), PACKAGE_SUFFIX) {
                "To look into a package, verify it or list its entries."
            } else {
                "A plan's `format` is `scenekeep.export`. For a format of your own, declare a provider."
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
        if task != Task::Deps {
            plan.problems.extend(undeclared_sidecars(io, &plan.graph, &plan.closure, &plan.files).await?);
        }
        if checking {
            plan.problems.extend(media::problems_only_a_check_finds(io, &plan.graph, &plan.files).await?);
            plan.problems.extend(plan.graph.preset_problems());
            media::excuse_lfs_pointers(&plan.graph, &mut plan.problems);
        }
        let settings = ProjectPath::root().child(GODOT_PROJECT);
        if task == Task::Export
            && is_plain_folder
            && plan.graph.godot_project(&settings).is_some_and(|project| !project.has_main_scene)
        {
            let message = "the project has no main scene, so nothing says what its game is";
            let hint = format!("Set the main scene in Godot. {LIST_ROOTS}");
            plan.problems.push(Problem::error(Code::MissingFile, message, hint).in_file(settings));
        }
        let root = &plan.graph.root;
        let has_no_plan = matches!(source, ExportSource::Folder(_))
            && root.export_manifest().is_none()
            && root.descriptor().is_some_and(|descriptor| descriptor.export().is_none());
        // A check reads every level anyway, so it says this only where it would stop the export.
        if has_no_plan && (!checking || options.strict) {
            plan.problems.extend(levels_left_out(io, &plan.graph, &plan.closure).await);
        }
        plan.problems.extend(maps_left_out(&maps, &plan.closure));
        problem::sort(&mut plan.problems);
        Ok(plan)
    }

    /// Reads what `spec` lists into `graph`, and plans those files. With `scanned`, the documents below that folder are
    /// read too.
    pub async fn from_spec(
        io: &Io,
        mut graph: Graph,
        spec: &ExportSpec,
        scanned: Option<&ProjectPath>,
        options: &Options,
    ) -> Result<Self, Problem> {
        let Selection { closure, files, others, provenance, problems } =
            select(io, &mut graph, spec, scanned).await?;
        let mut plan = Self {
            graph,
            options: options.clone(),
            closure,
            provenance,
            files: Vec::new(),
            others,
            problems,
        };
        plan.add_files(io, files, &spec.file).await?;
        Ok(plan)
    }

    /// Finds each file's size and, where it needs any, its new content. It holds them to the limits.
    async fn add_files(
        &mut self,
        io: &Io,
        paths: BTreeSet<ProjectPath>,
        spec_file: &str,
    ) -> Result<(), Problem> {
        let root = self.graph.root.clone();
        root.rules
            .limits
            .allow(Limit::Files, paths.len() as u64, "files")
            .map_err(|problem| problem.in_file(spec_file))?;
        let found = io.follow(paths.iter().map(|path| root.location.folder.at(path)).collect()).await;
        for (path, found) in paths.into_iter().zip(found) {
            let planned = async {
                let (source, seen) = found.map_err(|failure| failure.problem("read the file", &path))?;
                root.rules.limits.allow(Limit::FileBytes, seen.size, "bytes in one file")?;
                let rewritten = self.rewritten(io, &path).await?;
                let size = rewritten.as_ref().map_or(seen.size, |rewritten| rewritten.summary.size);
                Ok::<_, Problem>(PlannedFile { path: path.clone(), size, rewritten, source, seen })
            };
            match planned.await {
                Ok(file) => self.files.push(file),
                Err(problem) => self.problems.push(problem.in_file(path)),
            }
        }
        self.problems.extend(media::problems(io, &self.graph, &self.files).await?);
        let total = self.files.iter().fold(0u64, |total, file| total.saturating_add(file.size));
        if let Err(problem) = root.rules.limits.allow(Limit::TotalBytes, total, "bytes in all") {
            self.problems.push(problem.in_file(spec_file));
        }
        Ok(())
    }

    async fn rewritten(&self, io: &Io, path: &ProjectPath) -> Result<Option<Rewritten>, Problem> {
        let (rewrite, document) = (self.graph.renaming(path, portable_name), self.graph.document(path));
        let is_migrated = document.is_some_and(|document| document.is_migrated());
        if rewrite.is_empty() && !is_migrated || !self.closure.contains(path) {
            return Ok(None);
        }
        match self.graph.rewrite(io, path, &rewrite).await {
            Ok(parts) => Ok(Some(Rewritten { summary: io.summarize(&parts).await?, parts })),
            Err(mut problem) if problem.code == Code::Unsupported && document.is_none() => {
                // The model can ship as it is, since the manifest records what its names were found to be.
                if !self.graph.known(path).references().any(Reference::is_absolute) {
                    return Ok(None);
                }
                problem.message += ". As it is, the file would ship with an absolute path";
                Err(problem)
            }
            Err(problem) => Err(problem),
        }
    }
}

/// The plan, or all that is wrong with it and with the destination.
pub(super) fn unless_refused(plan: Result<ExportPlan>, refusal: Option<Problem>) -> Result<ExportPlan> {
    match (plan, refusal) {
        (Ok(plan), Some(refusal)) => Err(Error::from(refusal).and(plan.problems)),
        (plan, refusal) => plan.map_err(|error| error.and(refusal)),
    }
}
