//! `mv`: moves a file or folder and rewrites every name of it, in one save.

use super::survey::{Survey, contents, not_plain};
use crate::document::{is_vge_name, malformed};
use crate::graph::{Finder, Options, Purpose, Root, name_problems};
use crate::job::{EntryKind, Io, Part, Request, Step};
use crate::json::Tree;
use crate::path::{HostPath, ProjectPath, fold};
use crate::problem::{self, Code, Error, Problem, Result, make_strict};
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::time::Moment;

/// What a move does.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Moved {
    /// The file or folder.
    pub from: ProjectPath,
    /// Its new path.
    pub to: ProjectPath,
    /// The old and new path of each file that moves, sorted.
    pub files: Vec<(ProjectPath, ProjectPath)>,
    /// The files in which names are rewritten, by their new paths, sorted.
    pub rewritten: Vec<ProjectPath>,
    /// Warnings.
    pub problems: Vec<Problem>,
}

/// A move that has been worked out and checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MovePlan {
    /// What it does.
    pub moved: Moved,
    /// The one save that does it.
    pub save: SavePlan,
    /// The old and new path of each folder that moves, outermost first.
    folders: Vec<(ProjectPath, ProjectPath)>,
}

/// Works out a move, and writes nothing. If `to` is a folder that exists, `from` goes into it.
pub fn plan_move(from: HostPath, to: HostPath, options: Options) -> Step<Result<MovePlan, SaveError>> {
    Step::start(async move |io| MovePlan::make(&io, &from, &to, &options).await)
}

/// Moves a document, a media file or a folder, and updates every document, `.gltf`, descriptor and export plan that
/// names it. It never replaces a file, and is refused if the name is baked into a model that is never rewritten.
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
    Step::start(async move |io| MovePlan::make(&io, &from, &to, &options).await?.carry_out(&io, moment).await)
}

impl MovePlan {
    /// Carries the move out. It is a conflict if a document has changed since the plan was made.
    pub fn commit(self, moment: Moment) -> Step<Result<Moved, SaveError>> {
        Step::start(async move |io| self.carry_out(&io, moment).await)
    }

    async fn carry_out(self, io: &Io, moment: Moment) -> Result<Moved, SaveError> {
        let root = self.save.root.clone();
        commit(io, self.save, moment).await?;
        // Empty folders hold no work, so they follow outside the journal, and one that can't is left.
        let outer = self.folders.iter().take(1).flat_map(|(_, to)| to.folders());
        for folder in outer.chain(self.folders.iter().map(|(_, to)| to.clone())) {
            _ = io.one(Request::MakeFolder(root.at(&folder))).await;
        }
        for (folder, _) in self.folders.iter().rev() {
            _ = io.one(Request::RemoveFolder(root.at(folder))).await;
        }
        Ok(self.moved)
    }

    async fn make(io: &Io, from: &HostPath, to: &HostPath, options: &Options) -> Result<Self, SaveError> {
        let folder = Root::find(io, from.folder().unwrap_or_else(|| from.clone()), options).await;
        let read = || async {
            Self::read(io, Root::open(io, folder.clone(), options).await?, from, to, options.strict).await
        };
        Ok(ReadLock::around(io, &folder, read).await??)
    }

    async fn read(io: &Io, root: Root, from: &HostPath, to: &HostPath, strict: bool) -> Result<Self> {
        // Without its providers, names would be missed.
        Error::unless_clean(root.problems.clone())?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        let (from, to, kind) = ends(io, &root, &mut finder, from, to).await?;
        let [files, folders] = match kind {
            EntryKind::Folder => contents(io, &root, &from).await?,
            _ => [vec![from.clone()], Vec::new()],
        };
        let places = |path: &ProjectPath| match path.below(&from) {
            Some("") => to.clone(),
            Some(rest) => to.child(rest),
            None => path.clone(),
        };
        let paired =
            |paths: &[ProjectPath]| paths.iter().map(|it| (it.clone(), places(it))).collect::<Vec<_>>();
        let respells = from.folder() == to.folder() && fold(from.name()) == fold(to.name());
        let survey = Survey::take(io, root, &mut finder, &files).await?;
        let (graph, moves) = (&survey.graph, paired(&files));

        let mut problems = survey.problems.clone();
        problems.extend(name_problems([&to]).into_iter().map(|(path, problem)| problem.in_file(path)));
        if !respells {
            let mut finder = graph.finder();
            let probe = if kind == EntryKind::Folder { to.child("file") } else { to.clone() };
            finder.stage(&probe);
            problems.extend(finder.obstacles(io, &[probe]).await.remove(0).map(|it| it.in_file(&to)));
        }
        let mut trees = survey.rewritten(io, &places, &moves, &mut problems).await?;
        problems.extend(survey.blind_spots(&places, &moves));
        problems.extend(survey.changed_providers(&moves));
        problems.extend(survey.broken_links(io, &places).await);
        if strict {
            make_strict(&mut problems);
        }
        problem::sort(&mut problems);
        let mut problems = Error::unless_clean(problems)?;

        let mut rewritten: Vec<_> = trees.keys().map(places).collect();
        rewritten.sort();
        let mut save = SavePlan::new(graph.root.folder.clone());
        if kind == EntryKind::File {
            // A backup never stands in a move's way, not even a strict one's.
            let (changes, warning) = super::backups::carried(io, graph, [&from, &to], respells).await?;
            save.changes.extend(changes);
            problems.extend(warning);
            problem::sort(&mut problems);
        }
        let content = |tree: Tree| Part::Bytes(tree.to_bytes().into());
        if respells {
            save.changes.push(FileChange::Respell { path: from.clone(), name: to.name().into() });
        } else {
            let digests =
                io.cancellable(io.digest(files.iter().map(|path| save.root.at(path)).collect())).await?;
            for ((from, to), found) in moves.iter().cloned().zip(digests) {
                let found = found.map_err(|failure| failure.problem("read the file", &from))?;
                let read = graph.nodes.get(&from).and_then(|node| node.digest());
                let old =
                    read.or(found.map(|it| it.digest)).ok_or_else(|| crate::save::conflict(&from, true))?;
                match trees.remove(&from) {
                    Some([was, tree]) => save.changes.extend([
                        FileChange::Create { path: to, content: content(tree) },
                        FileChange::Delete { path: from, old: was.digest() },
                    ]),
                    None => save.changes.push(FileChange::Move { from, to, old }),
                }
            }
        }
        let replace = |(path, [old, new]): (_, [Tree; 2])| FileChange::Replace {
            path,
            old: old.digest(),
            content: content(new),
        };
        save.changes.extend(trees.into_iter().map(replace));
        // A document that is saved meanwhile may come to name the old path.
        save.depends = graph
            .files()
            .filter_map(|it| Some((it.clone(), graph.document(it)?.stored().digest())))
            .collect();
        let folders = if respells { Vec::new() } else { paired(&folders) };
        Ok(Self { moved: Moved { from, to, files: moves, rewritten, problems }, save, folders })
    }
}

/// What moves, where to, and what it is.
async fn ends(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    from: &HostPath,
    to: &HostPath,
) -> Result<(ProjectPath, ProjectPath, EntryKind), Problem> {
    let (mut from, mut to) = (root.place(io, from).await?, root.place(io, to).await?);
    let mut kind = async |path: &ProjectPath| {
        finder.kinds(io, std::slice::from_ref(path)).await.remove(0).map_err(|problem| problem.in_file(path))
    };
    let found = match kind(&from).await? {
        Some(found) => found,
        None => {
            from = Finder::new(root, Purpose::Edit).find(io, &from).await?;
            EntryKind::File
        }
    };
    let stays_descriptor = to.folder().is_root() && is_vge_name(from.name()) && is_vge_name(to.name());
    if from.is_root() || from == root.descriptor_path && !stays_descriptor {
        let message = "the root and its descriptor make the project, and can't move within it";
        return Err(Problem::error(
            Code::Unsupported,
            message,
            "Move the whole project with your usual tools.",
        )
        .in_file(from));
    }
    if matches!(io.inspect(vec![root.folder.at(&from)]).await[0], Ok(Some(it)) if it.kind == EntryKind::Link)
    {
        return Err(not_plain(&from));
    }
    if to != from && kind(&to).await? == Some(EntryKind::Folder) {
        to = to.child(from.name());
    }
    if to.below(&from).is_some() {
        let message = if to == from { "it is there already" } else { "it can't be moved into itself" };
        return Err(malformed(message, "Choose another path.").in_file(from));
    }
    if kind(&to).await?.is_some() {
        let hint = "Choose another path, or remove what is there. A move never replaces anything.";
        return Err(Problem::error(Code::DestinationExists, format!("`{to}` exists"), hint).in_file(to));
    }
    Ok((from, to, found))
}
