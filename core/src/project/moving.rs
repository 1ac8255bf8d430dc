//! `mv`: moves files and folders and rewrites every name of them, in one save.

use std::collections::{BTreeMap, BTreeSet};

use super::lists::{dropped, relisted};
use super::move_checks::{broken_links, changed_providers, newly_hidden, unread_files};
use super::move_sources::{MoveRequest, PathMap, Source, contents};
use super::sidecars::private_sidecars;
use crate::graph::{Finder, Graph, Options, Places, Purpose, Root, name_problems};
use crate::hash::Digest;
use crate::job::{Io, Part, Request, Step};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{self, Code, Error, Problem, Result, finalize};
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit, conflict};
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
    /// Every file that moves, sorted.
    pub files: Vec<(ProjectPath, ProjectPath)>,
    /// The files in which names are rewritten, by their new paths, sorted.
    pub rewritten: Vec<ProjectPath>,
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

/// A file's digest as it is, and its new content.
type Contents = BTreeMap<ProjectPath, (Digest, Vec<Part>)>;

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

/// Moves a document, a media file or a folder, and updates every document, glTF, OBJ, MTL, descriptor and export
/// plan that names it. A model takes along the sidecars that nothing else uses. It never replaces a file, and is refused if a
/// name that would break is baked into a format that is never rewritten, such as FBX.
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
        let folder = Root::find(io, first.folder().unwrap_or_else(|| first.clone()), options).await;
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
        let [mut files, folders] = contents(io, &root, &sources).await?;
        let scan = ProjectScan::read(io, root.clone(), &mut finder, &files).await?;
        let (graph, mut map) = (&scan.graph, PathMap::new(&sources));
        let sidecars = private_sidecars(io, &scan, &map).await;
        map.files.extend(sidecars.clone());
        files.extend(sidecars.keys().cloned());
        files.sort();
        let places = |path: &ProjectPath| map.place(path);
        let moves: Vec<_> = files.iter().map(|path| (path.clone(), places(path))).collect();
        let case_change = sources.first().filter(|source| sources.len() == 1 && source.only_changes_case());

        let mut problems = scan.problems.clone();
        let unportable = name_problems(sources.iter().map(|source| &source.to));
        problems.extend(unportable.into_iter().map(|(path, problem)| problem.in_file(path)));
        if case_change.is_none() {
            problems.extend(blocked_destinations(io, graph, &sources).await);
        }
        let mut contents = new_contents(io, &scan, &places, &moves, &mut problems).await?;
        problems.extend(unread_files(graph, &places, &moves));
        problems.extend(newly_hidden(&scan, &places, &moves));
        problems.extend(changed_providers(graph, &moves));
        problems.extend(broken_links(io, graph, &places).await);
        problem::sort(&mut problems);
        let mut problems = finalize(problems, options.strict)?;

        let mut rewritten: Vec<_> = contents.keys().map(places).collect();
        rewritten.sort();
        let mut save = SavePlan::new(root.folder().clone());
        for (from, to) in &map.files {
            // A backup never stands in a move's way, not even a strict one's.
            let (changes, warning) = carry_backup(io, graph, [from, to], case_change.is_some()).await?;
            save.changes.extend(changes);
            problems.extend(warning);
        }
        problem::sort(&mut problems);
        let (mut new_folders, mut old_folders) = (BTreeSet::new(), BTreeSet::new());
        if let Some(Source { from, to, .. }) = case_change {
            save.changes.push(FileChange::Respell { path: from.clone(), name: to.name().into() });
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
        for (path, (old, content)) in contents {
            if graph.document(&path).is_some_and(|document| document.is_migrated()) {
                save.migrated.insert(path.clone());
            }
            save.changes.push(FileChange::Replace { path, old, content });
        }
        // A file that is saved meanwhile may come to name the old path.
        scan.guard(root, &mut save);
        let sources = sources.into_iter().map(|source| (source.from, source.to)).collect();
        let moved =
            Moved { sources, sidecars: sidecars.into_iter().collect(), files: moves, rewritten, problems };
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

/// Returns the content of each file in which a name changes. A name that can't change is added to `problems`.
async fn new_contents(
    io: &Io,
    scan: &ProjectScan,
    places: Places<'_>,
    moves: &[(ProjectPath, ProjectPath)],
    problems: &mut Vec<Problem>,
) -> Result<Contents, Problem> {
    let (graph, mut contents) = (&scan.graph, Contents::new());
    let descriptor = graph.root.descriptor.as_ref().map(|tree| (&graph.root.descriptor_path, tree));
    let lists: BTreeMap<_, _> =
        scan.plans.iter().map(|(path, plan)| (path, plan)).chain(descriptor).collect();
    let whole = Default::default();
    for path in graph.files() {
        problems.extend(graph.rebasing_problems(path, &whole, &places(path), places));
        let rewrite = graph.rebasing(path, &whole, &places(path), places);
        if rewrite.is_empty() || lists.contains_key(path) {
            continue;
        }
        io.check_cancelled()?;
        let old = graph.stored_digest(io, path).await?;
        match graph.rewrite(io, path, &rewrite).await {
            Ok(content) => _ = contents.insert(path.clone(), (old, content)),
            Err(problem) if problem.code == Code::Unsupported => problems.push(problem),
            Err(problem) => return Err(problem),
        }
    }
    for (path, old) in lists {
        let new = graph.rebasing(path, &whole, &places(path), places).apply(old);
        let new = new
            .and_then(|new| relisted(&new, path, places, moves))
            .map_err(|problem| problem.in_file(path))?;
        problems.extend(dropped(old, &new, moves).into_iter().map(|problem| problem.in_file(path)));
        if !old.same_bytes(&new) {
            contents.insert(path.clone(), (old.digest(), vec![Part::Bytes(new.to_bytes().into())]));
        }
    }
    Ok(contents)
}

/// Returns the changes that move each file. One whose content changes too is created and deleted, and leaves `contents`.
async fn file_moves(
    io: &Io,
    graph: &Graph,
    moves: &[(ProjectPath, ProjectPath)],
    contents: &mut Contents,
) -> Result<Vec<FileChange>, Problem> {
    let (mut changes, mut unchanged) = (Vec::new(), Vec::new());
    for (from, to) in moves.iter().cloned() {
        match contents.remove(&from) {
            Some((old, content)) => {
                changes.extend([
                    FileChange::Create { path: to, content },
                    FileChange::Delete { path: from, old },
                ]);
            }
            None => unchanged.push((from, to)),
        }
    }
    let files = unchanged.iter().map(|(from, _)| graph.root.folder().at(from)).collect();
    for ((from, to), found) in unchanged.into_iter().zip(io.cancellable(io.digest(files)).await?) {
        let found = found.map_err(|failure| failure.problem("read the file", &from))?;
        let read = graph.node(&from).and_then(|node| node.digest());
        let old = read.or(found.map(|summary| summary.digest)).ok_or_else(|| conflict(&from, true))?;
        changes.push(FileChange::Move { from, to, old });
    }
    Ok(changes)
}
