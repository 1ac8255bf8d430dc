//! `mv`: moves files and folders and rewrites every name of them, in one save.

use std::collections::BTreeSet;

use super::companions::{Companions, separations};
use super::godot_cache::uid_caches;
use super::move_checks::{
    broken_links, changed_providers, newly_hidden, newly_ignored, unmatched_maps, unread_files,
};
use super::move_godot::godot_problems;
use super::move_mentions::{PossibleMention, RewrittenMention, possible_mentions, rewritten_mentions};
use super::move_save::{file_moves, new_contents, replace_files};
use super::move_sources::{MoveRequest, PathMap, Source, contents, only_changes_case};
use super::sidecars::private_sidecars;
use crate::graph::mentions::{around_ignored, project_files};
use crate::graph::{Finder, Graph, Options, Purpose, Root, name_problems};
use crate::job::{Io, Request, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{self, Code, Error, Problem, Result, Severity, finalize};
use crate::reference::Reads;
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::time::Moment;
use crate::workspace::{ProjectScan, carry_backup};

/// What a move does. Each pair is an old path and a new one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moved {
    /// The files and folders that were asked for, in that order.
    pub sources: Vec<(ProjectPath, ProjectPath)>,
    /// The files that go along because only the moved models use them, sorted.
    pub sidecars: Vec<(ProjectPath, ProjectPath)>,
    /// The files that go along because Godot keeps them beside a moved one, such as its `.import` and `.uid`, sorted.
    pub companions: Vec<(ProjectPath, ProjectPath)>,
    /// Every file that moves, sorted.
    pub files: Vec<(ProjectPath, ProjectPath)>,
    /// The files in which names are rewritten, by their new paths, sorted.
    pub rewritten: Vec<ProjectPath>,
    /// The mentions that are rewritten in those, by file and line.
    pub rewritten_mentions: Vec<RewrittenMention>,
    /// The lines that may name what moves and are left as they are, by file and line. Code comes before prose.
    pub possible_mentions: Vec<PossibleMention>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

/// A move that has been worked out and checked. Show [`moved`](Self::moved) to the user, then [`commit`](Self::commit) it or drop it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MovePlan {
    /// What it does.
    pub moved: Moved,
    /// The one save that does it.
    pub save: SavePlan,
    /// The folders to make, even if no file goes into them.
    new_folders: BTreeSet<ProjectPath>,
    /// The folders to remove, if they are empty by then.
    old_folders: BTreeSet<ProjectPath>,
}

/// Works out a move, and writes nothing. If `to` is a folder that exists, `from` goes into it.
pub fn plan_move(from: HostPath, to: HostPath, options: Options) -> Step<Result<MovePlan, SaveError>> {
    let request = MoveRequest { from: vec![from], to, is_into: false };
    Step::start(async move |io| MovePlan::make(&io, &request, &options).await)
}

/// Works out what [`move_into`] would do, and writes nothing.
pub fn plan_move_into(
    from: Vec<HostPath>,
    folder: HostPath,
    options: Options,
) -> Step<Result<MovePlan, SaveError>> {
    let request = MoveRequest { from, to: folder, is_into: true };
    Step::start(async move |io| MovePlan::make(&io, &request, &options).await)
}

/// Moves a file or a folder, and updates every document, model, scene, script and setting that names it. A model takes along the
/// sidecars that nothing else uses, and a Godot file its `.import` and `.uid`. It never replaces a file, and is refused if a
/// name that would break is baked into a format that is never rewritten, such as FBX. [`Options::force`] lets it break a binary
/// file in an unknown format.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time, project};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}]}"#),
///     ("/kit/a.png", "…"),
/// ]);
/// let (from, to) = (HostPath::new("/kit/a.png"), HostPath::new("/kit/maps/old brick.png"));
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// project::move_path(from, to, Options::default(), moment).run(&mut host)?;
/// assert!(host.get("/kit/gate.gltf").unwrap().ends_with(br#""maps/old%20brick.png"}]}"#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn move_path(
    from: HostPath,
    to: HostPath,
    options: Options,
    moment: Moment,
) -> Step<Result<Moved, SaveError>> {
    let request = MoveRequest { from: vec![from], to, is_into: false };
    Step::start(async move |io| MovePlan::make(&io, &request, &options).await?.carry_out(&io, moment).await)
}

/// Moves any number of files and folders into `folder`, which need not exist, as [`move_path`] moves one. It is one save.
pub fn move_into(
    from: Vec<HostPath>,
    folder: HostPath,
    options: Options,
    moment: Moment,
) -> Step<Result<Moved, SaveError>> {
    let request = MoveRequest { from, to: folder, is_into: true };
    Step::start(async move |io| MovePlan::make(&io, &request, &options).await?.carry_out(&io, moment).await)
}

impl MovePlan {
    /// Carries the move out. It is a conflict if a file that can name another was made or changed since the plan
    /// was made.
    pub fn commit(self, moment: Moment) -> Step<Result<Moved, SaveError>> {
        Step::start(async move |io| self.carry_out(&io, moment).await)
    }

    async fn carry_out(self, io: &Io, moment: Moment) -> Result<Moved, SaveError> {
        let root = self.save.root.clone();
        commit(io, self.save, moment).await?;
        // Empty folders hold no work, so they follow outside the journal, and one that can't is left.
        for folder in &self.new_folders {
            _ = io.one(Request::MakeFolder(root.at(folder))).await;
        }
        for folder in self.old_folders.iter().rev() {
            _ = io.one(Request::RemoveFolder(root.at(folder))).await;
        }
        Ok(self.moved)
    }

    async fn make(io: &Io, request: &MoveRequest, options: &Options) -> Result<Self, SaveError> {
        let first = request.from.first().unwrap_or(&request.to);
        let folder = Root::find_for_users(io, first.folder().unwrap_or_else(|| first.clone()), options).await;
        let read = || async {
            Self::read(io, Root::open(io, folder.clone(), options).await?, request, options).await
        };
        Ok(ReadLock::around(io, &folder, read).await??)
    }

    async fn read(io: &Io, root: Root, request: &MoveRequest, options: &Options) -> Result<Self> {
        // Without its providers, names would be missed.
        Error::unless_clean(root.problems.clone())?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        let sources = request.sources(io, &root, &mut finder).await?;
        let ends = sources.iter().flat_map(|source| [source.from.folder(), source.to.folder()]);
        for folder in BTreeSet::from_iter(ends) {
            root.refuse_unread_engine(io, &folder).await?;
        }
        let entries = Vec::from_iter(sources.iter().map(|source| (source.from.clone(), source.is_folder)));
        let [mut files, folders] = contents(io, &root, &entries).await?;
        // The drafts that the descriptor ignores have names to keep right too.
        let mut drafts =
            if root.descriptor.is_some() { project_files(io, &root, &mut finder).await? } else { Vec::new() };
        drafts.retain(|file| root.is_draft(file));
        let old_paths = Vec::from_iter(sources.iter().map(|source| source.from.clone()));
        let ignored = around_ignored(io, &root, &mut finder, &old_paths).await;
        let scan =
            ProjectScan::read(io, root.clone(), &mut finder, &[&files[..], &drafts, &ignored].concat())
                .await?;
        let (graph, mut map) = (&scan.graph, PathMap::new(&sources));
        let sidecars = private_sidecars(io, &scan, &map).await;
        map.files.extend(sidecars.clone());
        let owners = map.files.clone();
        let companions = Companions::of(io, graph, &mut finder, &map).await;
        map.files.extend(
            companions.absent.iter().chain(&companions.present).map(|(from, to)| (from.clone(), to.clone())),
        );
        files.extend(sidecars.keys().chain(companions.present.keys()).cloned());
        files.sort();
        let places = |path: &ProjectPath| map.place(path);
        let moves: Vec<_> = files.iter().map(|path| (path.clone(), places(path))).collect();
        let case_change = sources
            .first()
            .filter(|source| sources.len() == 1 && only_changes_case(&source.from, &source.to));

        let mut problems = scan.problems.clone();
        let unportable = name_problems(sources.iter().map(|source| &source.to));
        problems.extend(unportable.into_iter().map(|(path, problem)| problem.in_file(path)));
        if case_change.is_none() {
            problems.extend(blocked_destinations(io, graph, &sources).await);
            problems.extend(companions.blocked_destinations(io, graph).await);
        }
        problems.extend(separations(io, graph, &mut finder, &places, &moves).await);
        problems.extend(godot_problems(io, graph, &mut finder, &sources, &places, &moves).await);
        let mut contents = new_contents(io, &scan, &places, &moves, &mut problems).await?;
        // A plan's `dependencies` stand for the names in such a file.
        let is_opaque = |problem: &Problem| {
            let provider = graph.root.providers().for_file(&ProjectPath::root().child(&problem.path));
            problem.code == Code::Unsupported
                && provider.is_some_and(|provider| provider.reads() == Reads::Nothing)
        };
        for problem in problems.iter_mut().filter(|problem| options.force && is_opaque(problem)) {
            problem.severity = Severity::Warning;
        }
        problems.extend(graph.root.note_if_guessed(io, options).await);
        problems.extend(newly_ignored(io, graph, &mut finder, &moves).await);
        problems.extend(unread_files(graph, &places, &moves));
        problems.extend(newly_hidden(&scan, &places, &moves));
        problems.extend(unmatched_maps(graph, &scan.files, &places));
        problems.extend(changed_providers(graph, &moves));
        problems.extend(broken_links(io, graph, &places).await);
        let possible_mentions = possible_mentions(io, &scan, &places, &moves, &mut problems).await?;
        for problem in
            problems.iter_mut().filter(|problem| options.force && problem.code == Code::UndeclaredSidecars)
        {
            problem.severity = Severity::Warning;
        }
        problem::sort(&mut problems);
        let mut problems = finalize(problems, options.strict)?;

        let mut rewritten: Vec<_> = contents.keys().map(places).collect();
        rewritten.sort();
        let rewritten_mentions = rewritten_mentions(graph, contents.keys(), &places);
        let mut save = SavePlan::new(root.folder().clone());
        for (from, to) in &owners {
            // A backup never stands in a move's way, not even a strict one's.
            let (changes, warning) = carry_backup(io, graph, [from, to], case_change.is_some()).await?;
            save.changes.extend(changes);
            problems.extend(warning);
        }
        problem::sort(&mut problems);
        let (mut new_folders, mut old_folders) = (BTreeSet::new(), BTreeSet::new());
        if let Some(Source { from, to, .. }) = case_change {
            for (from, to) in companions.present.iter().chain([(from, to)]) {
                save.changes.push(FileChange::Respell { path: from.clone(), name: to.name().into() });
            }
        } else {
            save.changes.extend(file_moves(io, graph, &moves, &mut contents).await?);
            for folder in folders.iter().map(places) {
                new_folders.extend(folder.folders());
                new_folders.insert(folder);
            }
            let holds_source =
                |folder: &ProjectPath| sources.iter().any(|source| source.from.below(folder).is_some());
            old_folders.extend(
                sidecars.keys().flat_map(ProjectPath::folders).filter(|folder| !holds_source(folder)),
            );
            old_folders.extend(folders);
        }
        contents.extend(uid_caches(io, graph, &mut finder, &places).await);
        replace_files(graph, contents, &mut save);
        // A file that is saved meanwhile may come to name the old path.
        scan.guard(root, &mut save);
        let sources = sources.into_iter().map(|source| (source.from, source.to)).collect();
        let (sidecars, companions) = (Vec::from_iter(sidecars), Vec::from_iter(companions.present));
        let moved = Moved {
            sources,
            sidecars,
            companions,
            files: moves,
            rewritten,
            rewritten_mentions,
            possible_mentions,
            problems,
        };
        Ok(Self { moved, save, new_folders, old_folders })
    }
}

/// Returns why each source that can't have its new path can't.
async fn blocked_destinations(io: &Io, graph: &Graph, sources: &[Source]) -> Vec<Problem> {
    let probe = |source: &Source| if source.is_folder { source.to.child("file") } else { source.to.clone() };
    let (mut finder, probes) = (graph.finder(), Vec::from_iter(sources.iter().map(probe)));
    probes.iter().for_each(|probe| finder.stage(probe));
    let found = finder.creation_problems(io, &probes).await;
    found
        .into_iter()
        .zip(sources)
        .filter_map(|(problem, source)| Some(problem?.in_file(&source.to)))
        .collect()
}
