//! `rm`: removes files that nothing uses, in one save. They are kept in `.scenekeep/deleted`.

use std::collections::BTreeSet;

use super::asset_lookups::{AssetLookup, asset_lookups, is_placeable};
use super::assets::{RegisteredAsset, assets_of, descriptor_change};
use super::companions::translations;
use super::move_sources::{contents, find_entry};
use crate::document::{Asset, DESCRIPTOR_NAME, Descriptor};
use crate::graph::mentions::{Sighting, affected_by_move, around_ignored};
use crate::graph::{Finder, GODOT_PROJECT, GodotProject, Graph, Options, Purpose, Root, companion_owner};
use crate::job::{EntryKind, Io, Request, Step};
use crate::json::{Operation, Pointer, Value};
use crate::path::{HostPath, ProjectPath};
use crate::problem::{self, Code, Error, Problem, Result, Severity, finalize};
use crate::reference::Finding;
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit, conflict, is_reserved};
use crate::time::Moment;
use crate::workspace::{ProjectScan, certain_uses, possible_uses};

type Paths = BTreeSet<ProjectPath>;

/// What a removal does.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Removed {
    /// Every file that goes, sorted.
    pub files: Vec<ProjectPath>,
    /// Those of them that only go along with another: its `.import`, its `.uid`, its backup and what Godot generates from it.
    pub companions: Vec<ProjectPath>,
    /// The entries that leave the registry.
    pub unregistered: Vec<RegisteredAsset>,
    /// The bytes in the files.
    pub size: u64,
    /// Warnings, among them each line that only may name a file.
    pub problems: Vec<Problem>,
}

/// A removal that has been worked out and checked. Show [`removed`](Self::removed) to the user, then [`commit`](Self::commit) it
/// or drop it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RemovalPlan {
    /// What it does.
    pub removed: Removed,
    save: SavePlan,
    /// The folders to remove, if they are empty by then.
    folders: Vec<ProjectPath>,
}

/// Works out the removal of files and folders, and writes nothing. It is refused if a file that stays names one of them, or may do
/// so and can't be read. [`Options::force`] makes the second a warning.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Code, HostPath, Options, project};
///
/// let mut host = MemoryHost::from_iter([
///     ("/kit/gate.gltf", r#"{"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}]}"#),
///     ("/kit/a.png", "…"),
/// ]);
/// let options = Options::default().root(HostPath::new("/kit"));
/// let refusal = project::plan_removal(vec![HostPath::new("/kit/a.png")], options).run(&mut host).unwrap_err();
/// assert_eq!((refusal.problems()[0].code, &*refusal.problems()[0].path), (Code::InUse, "gate.gltf"));
/// ```
pub fn plan_removal(paths: Vec<HostPath>, options: Options) -> Step<Result<RemovalPlan, SaveError>> {
    Step::start(async move |io| RemovalPlan::of_paths(&io, &paths, &options).await)
}

/// Carries out what [`plan_removal`] works out.
pub fn remove(paths: Vec<HostPath>, options: Options, moment: Moment) -> Step<Result<Removed, SaveError>> {
    Step::start(async move |io| {
        RemovalPlan::of_paths(&io, &paths, &options).await?.carry_out(&io, moment).await
    })
}

impl RemovalPlan {
    /// Carries the removal out. It is a conflict if a file that can name another was made or changed since the plan was made.
    pub fn commit(self, moment: Moment) -> Step<Result<Removed, SaveError>> {
        Step::start(async move |io| self.carry_out(&io, moment).await)
    }

    async fn carry_out(self, io: &Io, moment: Moment) -> Result<Removed, SaveError> {
        let root = self.save.root.clone();
        commit(io, self.save, moment).await?;
        // Empty folders hold no work, so they follow outside the journal, and one that can't is left.
        for folder in self.folders.iter().rev() {
            _ = io.one(Request::RemoveFolder(root.at(folder))).await;
        }
        Ok(self.removed)
    }

    async fn of_paths(io: &Io, paths: &[HostPath], options: &Options) -> Result<Self, SaveError> {
        let first = paths.first().ok_or_else(Problem::no_file_given)?;
        let folder = Root::find_for_users(io, first.folder().unwrap_or_else(|| first.clone()), options).await;
        let read = || async {
            let root = Root::open(io, folder.clone(), options).await?;
            let [files, folders] = named_entries(io, &root, paths).await?;
            Ok::<_, Error>(Self { folders, ..Self::read(io, root, files, true, options).await? })
        };
        Ok(ReadLock::around(io, &folder, read).await??)
    }

    /// The removal of `files` of the root at `folder`, which have been found to be unused.
    pub(crate) async fn of_unused(
        io: &Io,
        folder: &HostPath,
        files: &[ProjectPath],
        options: &Options,
    ) -> Result<Self, SaveError> {
        let read = || async {
            Self::read(io, Root::open(io, folder.clone(), options).await?, files.to_vec(), false, options)
                .await
        };
        Ok(ReadLock::around(io, folder, read).await??)
    }

    /// With `seeks_doubts`, it looks for what only may use the files too.
    async fn read(
        io: &Io,
        root: Root,
        files: Vec<ProjectPath>,
        seeks_doubts: bool,
        options: &Options,
    ) -> Result<Self> {
        // Without its providers, names would be missed.
        Error::unless_clean(root.problems.clone())?;
        let mut finder = Finder::new(&root, Purpose::Edit);
        let ignored = around_ignored(io, &root, &mut finder, &files).await;
        let scan = ProjectScan::read(io, root.clone(), &mut finder, &ignored).await?;
        let (graph, mut gone) = (&scan.graph, Paths::from_iter(files));
        let companions = companions(io, graph, &mut finder, &gone).await;
        gone.extend(companions.iter().cloned());

        let entries = registry_entries(graph, &gone);
        let paths_of_entries = BTreeSet::from_iter(entries.iter().map(|(at, _)| at.child("path")));
        let is_entry =
            |user: &ProjectPath, at: &Pointer| *user == root.descriptor_path && paths_of_entries.contains(at);
        let mut problems = certain_uses(&scan, &gone, is_entry);
        problems.iter_mut().for_each(|problem| problem.code = Code::InUse);
        let (classes, mut doubts) = implied_uses(graph, &gone);
        problems.extend(classes);
        problems.extend(links_to(graph, &finder, &gone));
        if seeks_doubts {
            let media = gone.iter().find(|file| graph.document(file).is_none() && !companions.contains(file));
            doubts.extend(possible_uses(&scan, &gone, media));
            doubts.extend(possible_mentions(io, graph, &gone).await?);
            match looked_up(io, graph, &entries).await {
                Ok(found) => problems.extend(found),
                Err(unread) => doubts.push(unread),
            }
            let most = if options.force { Severity::Warning } else { Severity::Error };
            doubts.iter_mut().for_each(|doubt| doubt.severity = doubt.severity.min(most));
            problems.extend(doubts);
            problems.extend(graph.root.note_if_guessed(io, options).await);
        } else if !options.removes_registered {
            problems.extend(note_of_idle_assets(graph));
        }
        problems.retain(|problem| !gone.contains(&*problem.path));
        problem::sort(&mut problems);
        let problems = finalize(problems, options.strict)?;

        let (mut save, mut size) = (SavePlan::new(root.folder().clone()), 0);
        let found =
            io.cancellable(io.digest(gone.iter().map(|file| root.folder().at(file)).collect())).await?;
        for (path, found) in gone.iter().zip(found) {
            let found = found.map_err(|failure| failure.problem("read the file", path))?;
            let found = found.ok_or_else(|| conflict(path, true))?;
            size += found.size;
            save.changes.push(FileChange::Delete { path: path.clone(), old: found.digest });
        }
        let patch =
            Vec::from_iter(entries.iter().rev().map(|(at, _)| Operation::Remove { path: at.clone() }));
        if let Some(change) = descriptor_change(&root, &patch)? {
            save.changes.push(change);
            // The old descriptor lies with the files then, so that restoring one can bring its entry back.
            save.backed_up_apart.insert(root.descriptor_path.clone());
        }
        let unregistered = entries.into_iter().map(|(_, asset)| asset).collect();
        scan.guard(root, &mut save);
        let removed = Removed { files: Vec::from_iter(gone), companions, unregistered, size, problems };
        Ok(Self { removed, save, folders: Vec::new() })
    }
}

/// Returns every file and every folder at or below `paths`, each sorted.
async fn named_entries(io: &Io, root: &Root, paths: &[HostPath]) -> Result<[Vec<ProjectPath>; 2], Problem> {
    let (mut finder, mut entries) = (Finder::new(root, Purpose::Edit), BTreeSet::new());
    for path in paths {
        let (path, is_folder) =
            find_entry(io, root, &mut finder, root.location.place(io, path).await?).await?;
        if path.is_root() || path == root.descriptor_path {
            let message = "the root and its descriptor make the project, and can't be removed from it";
            let hint = "Remove a whole project with your usual tools.";
            return Err(Problem::error(Code::Unsupported, message, hint).in_file(path));
        }
        entries.insert((path, is_folder));
    }
    for folder in BTreeSet::from_iter(entries.iter().map(|(path, _)| path.folder())) {
        root.refuse_unread_engine(io, &folder).await?;
    }
    let [files, folders] = contents(io, root, &Vec::from_iter(entries)).await?;
    let makes_project = |path: &&ProjectPath| {
        [DESCRIPTOR_NAME, GODOT_PROJECT].contains(&path.name()) || path.steps().any(is_reserved)
    };
    if let Some(path) = folders.iter().chain(&files).find(makes_project) {
        let message = "this makes a project or a repository of its folder, and can't be removed";
        let hint = "Remove a whole project with your usual tools.";
        return Err(Problem::error(Code::Unsupported, message, hint).in_file(path));
    }
    Ok([files, folders])
}

/// Returns the files that belong to one of `gone` and are not among them, sorted.
async fn companions(io: &Io, graph: &Graph, finder: &mut Finder, gone: &Paths) -> Vec<ProjectPath> {
    let beside = |file: &ProjectPath, suffix: &str| file.folder().child(&format!("{}{suffix}", file.name()));
    let mut all = Paths::new();
    for file in gone {
        // What a document names is no backup.
        all.extend(Some(beside(file, ".bak")).filter(|backup| !graph.contains(backup)));
        if graph.godot_folder(file).is_some() {
            all.extend(GodotProject::COMPANION_SUFFIXES.map(|suffix| beside(file, suffix)));
            all.extend(translations(graph, file).cloned());
        }
    }
    let all = Vec::from_iter(all.difference(gone).cloned());
    let kinds = finder.kinds(io, &all).await;
    all.into_iter()
        .zip(kinds)
        .filter(|(_, kind)| *kind == Ok(Some(EntryKind::File)))
        .map(|(path, _)| path)
        .collect()
}

/// The registry's entries for `gone`, each with its place in the descriptor.
fn registry_entries(graph: &Graph, gone: &Paths) -> Vec<(Pointer, RegisteredAsset)> {
    let list = graph.root.descriptor().and_then(Descriptor::assets);
    let assets = list.into_iter().flat_map(|list| Value::items(list.value())).map(Asset::new).enumerate();
    let is_gone =
        |name: &str| graph.target(&graph.root.descriptor_path, name).is_some_and(|file| gone.contains(file));
    assets
        .filter(|(_, asset)| asset.path().is_some_and(|name| is_gone(&name)))
        .map(|(index, asset)| (Pointer::root().child("assets").child(index), asset.into()))
        .collect()
}

/// An error for each file that holds the id of one of `entries`, and a warning for each that may look one up by its name.
async fn looked_up(
    io: &Io,
    graph: &Graph,
    entries: &[(Pointer, RegisteredAsset)],
) -> Result<Vec<Problem>, Problem> {
    let assets = Vec::from_iter(entries.iter().map(|(_, asset)| asset.clone()));
    let files = assets.iter().map(|asset| graph.target(&graph.root.descriptor_path, &asset.path));
    let namers = Vec::from_iter(
        files.map(|file| BTreeSet::from_iter(file.into_iter().flat_map(|file| graph.namers(file)))),
    );
    let mut lookups = asset_lookups(io, &graph.root, &assets).await?;
    // A file that spells the path as well is reported for that.
    lookups.retain(|lookup| !namers[lookup.asset].contains(&lookup.file));
    let problem = |AssetLookup { file, asset, is_certain }| {
        let RegisteredAsset { id, path, .. } = &assets[asset];
        match id.as_ref().filter(|_| is_certain) {
            Some(id) => {
                let message = format!("`{path}` can't be deleted, because this file holds its id, `{id}`");
                Problem::error(Code::InUse, message, "Remove that use first.").in_file(file)
            }
            None => {
                let message = format!("this may look up `{path}` in the registry");
                Problem::warning(Code::InUse, message, SEE_FOR_YOURSELF).in_file(file)
            }
        }
    };
    Ok(lookups.into_iter().map(problem).collect())
}

/// Says so if assets stay that only the registry names.
fn note_of_idle_assets(graph: &Graph) -> Option<Problem> {
    let descriptor = &graph.root.descriptor_path;
    let assets = assets_of(graph.root.descriptor.as_ref()?).map(RegisteredAsset::from).filter(is_placeable);
    let files = assets.filter_map(|asset| graph.target(descriptor, &asset.path));
    let idle = Vec::from_iter(files.filter(|file| graph.namers(file).all(|user| user == descriptor)));
    let message = format!("only the registry names {}", problem::first_of(&idle)?);
    let hint = "A registered asset stays, since a game can look it up.";
    Some(Problem::new(Severity::Note, Code::InUse, message, hint).in_file(descriptor))
}

/// The symbolic links that are in use, or are documents, and that lead to one of `gone`.
fn links_to(graph: &Graph, finder: &Finder, gone: &Paths) -> Vec<Problem> {
    let broken = graph.files().filter_map(|link| {
        let file = finder.link_target(link).filter(|file| gone.contains(*file))?;
        let message = format!("`{file}` can't be deleted, because this is a symbolic link to it");
        Some(Problem::error(Code::InUse, message, "Replace the link with a copy.").in_file(link))
    });
    broken.collect()
}

/// The uses that spell no path: first those of a script's class name, and then those that are less certain.
fn implied_uses(graph: &Graph, gone: &Paths) -> (Vec<Problem>, Vec<Problem>) {
    let (mut certain, mut possible) = (Vec::new(), Vec::new());
    for (user, node) in graph.nodes().filter(|(user, _)| !gone.contains(*user)) {
        for file in node.implied().iter().filter(|file| gone.contains(*file)) {
            let is_used = |class: &String| {
                node.findings().keys().filter_map(Finding::identifiers).any(|words| words.contains(class))
            };
            let mut findings = graph.node(file).into_iter().flat_map(|node| node.findings().keys());
            let class = findings.find_map(|finding| match finding {
                Finding::GlobalName(class) if is_used(class) => Some(class),
                _ => None,
            });
            if let Some(class) = class {
                let message =
                    format!("`{file}` can't be deleted, because this file uses its class `{class}`");
                certain.push(Problem::error(Code::InUse, message, "Remove that use first.").in_file(user));
            } else {
                let message = match companion_owner(file) {
                    Some(owner) if owner == *user => {
                        format!("`{file}` holds this file's uid or import settings")
                    }
                    _ => format!("this file may load `{file}` without spelling its path"),
                };
                possible
                    .push(Problem::error(Code::UndeclaredSidecars, message, SEE_FOR_YOURSELF).in_file(user));
            }
        }
    }
    (certain, possible)
}

const SEE_FOR_YOURSELF: &str = "Make sure that it does without the file.";

/// A warning for each line that may name one of `gone`, and an error for each binary file that holds such a name.
async fn possible_mentions(io: &Io, graph: &Graph, gone: &Paths) -> Result<Vec<Problem>, Problem> {
    // They are those that would be wrong if the files had other names.
    let places = |file: &ProjectPath| {
        if gone.contains(file) { file.folder().child(&format!("{}~", file.name())) } else { file.clone() }
    };
    let problem = |Sighting { file, target, position, excerpt }| match position {
        Some(_) => {
            let message = format!("this may name `{target}`: {excerpt}");
            Problem::warning(Code::InUse, message, SEE_FOR_YOURSELF).in_file(file).on(position)
        }
        None => {
            let message = format!("this file is in an unknown format, and holds the name of `{target}`");
            Problem::error(Code::UndeclaredSidecars, message, SEE_FOR_YOURSELF).in_file(file)
        }
    };
    Ok(affected_by_move(io, graph, &places).await?.into_iter().map(problem).collect())
}
