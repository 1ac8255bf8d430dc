//! `restore`: brings back deleted files, or an earlier version of a file, in one save.

use std::collections::{BTreeMap, BTreeSet};

use bytes::Bytes;

use super::file_versions::{FileVersion, Past, Stored, root_of};
use crate::document::Asset;
use crate::graph::{Content, Finder, GodotProject, Graph, Options, Purpose, Root, read_whole};
use crate::hash::Digest;
use crate::job::{EntryKind, Io, Part, Step};
use crate::json::{Json, Tree};
use crate::model::media::is_media_name;
use crate::path::{HostPath, ProjectPath, fold, has_suffix};
use crate::problem::{Code, Error, Problem, Result, Severity, finalize, has_errors};
use crate::project::{RegisteredAsset, assets_of, creation_problems, registering, rewrite_earlier_versions};
use crate::reference::{Role, Syntax};
use crate::save::{FileChange, ReadLock, SaveError, SavePlan, commit};
use crate::time::Moment;
use crate::workspace::{Overlay, adopt_plans};

/// What a restore of files did.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RestoredFiles {
    /// The version that each file has again, sorted by path.
    pub restored: Vec<FileVersion>,
    /// The files whose content was replaced. That content is now their newest stored version.
    pub replaced: Vec<ProjectPath>,
    /// The entries that are back in the registry.
    pub registered: Vec<RegisteredAsset>,
    /// What is wrong with the restored files, as warnings.
    pub problems: Vec<Problem>,
}

/// Gives each file its newest stored version that differs from what it is now, or the one whose id starts with `version`. A folder
/// gets back the files that were last deleted from it.
///
/// A deleted file brings along its `.import` and `.uid`, its entry in the registry, and the deleted files that it needs. Names follow
/// the moves that a version has missed. What is replaced is kept as a deleted file is.
///
/// ```
/// use scenekeep_core::job::MemoryHost;
/// use scenekeep_core::{Entropy, HostPath, Moment, Options, Time, history, project};
///
/// let (mut host, files) = (MemoryHost::from_iter([("/kit/a.png", "…")]), vec![HostPath::new("/kit/a.png")]);
/// let moment = Moment { time: Time(0), entropy: Entropy([7; 16]) };
/// project::remove(files.clone(), Options::default(), moment).run(&mut host)?;
/// history::restore_files(files, None, Options::default(), moment.derive(1)).run(&mut host)?;
/// assert_eq!(host.get("/kit/a.png").unwrap(), "…");
/// # Ok::<(), scenekeep_core::save::SaveError>(())
/// ```
pub fn restore_files(
    paths: Vec<HostPath>,
    version: Option<String>,
    options: Options,
    moment: Moment,
) -> Step<Result<RestoredFiles, SaveError>> {
    Step::start(async move |io| {
        let folder = root_of(&io, &paths, &options).await?;
        let read = || plan_restore(&io, &folder, &paths, version.as_deref(), &options);
        let (save, restored) = ReadLock::around(&io, &folder, read).await??;
        commit(&io, save, moment).await.map(|_| restored)
    })
}

/// A version to restore.
struct Choice {
    stored: Stored,
    /// Its content, if names in it have changed.
    rewritten: Option<Bytes>,
}

type Choices = BTreeMap<ProjectPath, Choice>;

impl Choice {
    fn content(&self) -> Part {
        self.rewritten.clone().map_or_else(|| self.stored.version.content(), Part::Bytes)
    }
}

async fn plan_restore(
    io: &Io,
    folder: &HostPath,
    paths: &[HostPath],
    wanted: Option<&str>,
    options: &Options,
) -> Result<(SavePlan, RestoredFiles)> {
    let root = Root::open(io, folder.clone(), options).await?;
    let (mut past, paths) = Past::of(io, &root, paths).await?;
    let mut choices = Choices::new();
    for path in &paths {
        choices.extend(choose(&mut past, path, wanted).await?);
    }
    let problems = loop {
        let (more, problems) = still_needed(&mut past, &choices).await?;
        if more.is_empty() {
            break problems;
        }
        choices.extend(following_moves(&past, more).await);
    };

    let (mut save, mut result) = (SavePlan::new(folder.clone()), RestoredFiles::default());
    let mut created = Vec::new();
    for (path, choice) in &choices {
        let content = vec![choice.content()];
        if let Some(old) = past.current(path).await? {
            save.changes.push(FileChange::Replace { path: path.clone(), old, content });
            // A `.bak` is not refreshed every time, and is overwritten when it is.
            save.backed_up_apart.insert(path.clone());
            result.replaced.push(path.clone());
            continue;
        }
        save.changes.push(FileChange::Create { path: path.clone(), content });
        created.push(path.clone());
        save.access_from
            .extend(choice.stored.version.file.inside(folder).map(|stored| (path.clone(), stored)));
        if let Some(deletion) = choice.stored.deletion().filter(|_| choice.stored.version.path == *path) {
            save.access_from
                .extend(path.folders().map(|above| (above.clone(), deletion.child(above.as_str()))));
        }
    }
    Error::unless_clean(creation_problems(io, &root, &created, &created).await)?;
    if !choices.contains_key(&root.descriptor_path) && !has_errors(&root.problems) {
        let entries = removed_entries(io, &root, &choices).await;
        result.registered = entries.iter().map(|entry| Asset::new(entry.value()).into()).collect();
        save.changes.extend(registering(&root, entries)?);
    }
    result.restored = choices.into_values().map(|choice| choice.stored.listed).collect();
    result.problems = finalize(problems, options.strict)?;
    Ok((save, result))
}

async fn choose(past: &mut Past<'_>, path: &ProjectPath, wanted: Option<&str>) -> Result<Choices, Problem> {
    let (current, mut versions) = (past.current(path).await?, past.versions(path).await?);
    let refusal = |message: &str, hint: &str| Problem::error(Code::MissingFile, message, hint).in_file(path);
    if let Some(id) = wanted {
        versions.retain(|stored| !id.is_empty() && stored.listed.id.starts_with(&id.to_lowercase()));
        return match versions.len() {
            1 => Ok(following_moves(past, versions).await),
            0 => Err(refusal(
                &format!("no stored version has the id `{id}`"),
                "List the versions to see their ids.",
            )),
            _ => {
                Err(refusal(&format!("the ids of several versions start with `{id}`"), "Give the whole id."))
            }
        };
    }
    if versions.is_empty() {
        let mut deleted = past.deleted_below(path).await?;
        let latest =
            deleted.iter().max_by_key(|stored| stored.listed.time).and_then(Stored::deletion).cloned();
        deleted.retain(|stored| stored.deletion() == latest.as_ref());
        if !deleted.is_empty() {
            return Ok(following_moves(past, deleted).await);
        }
    }
    for stored in versions.into_iter().filter(|stored| !stored.listed.current) {
        let choices = following_moves(past, vec![stored]).await;
        // A version from before a move may differ only in the names that the move changed.
        if choices
            .values()
            .all(|choice| choice.rewritten.as_ref().is_none_or(|bytes| Some(Digest::of(bytes)) != current))
        {
            return Ok(choices);
        }
    }
    let hint = "Check the path, which is the new one after a move. What other programs delete or replace is in version control, if anywhere.";
    Err(refusal("no deleted or earlier version of it is stored", hint))
}

/// Brings the names in `versions` up to date. A version whose names can't be changed is restored as it was.
async fn following_moves(past: &Past<'_>, versions: Vec<Stored>) -> Choices {
    let (io, mut by_epoch) = (past.io, BTreeMap::<_, BTreeMap<_, _>>::new());
    for Stored { version, listed } in &versions {
        if !past.earlier.moves_since(version.epoch).is_empty()
            && !is_media_name(listed.path.name())
            && let Some(bytes) = version.read(io, past.root).await
        {
            by_epoch.entry(version.epoch).or_default().insert(version.path.clone(), bytes);
        }
    }
    let mut root = past.root.clone();
    if !by_epoch.is_empty() {
        // A damaged plan costs only its own providers.
        _ = adopt_plans(io, &mut root, &mut Finder::new(past.root, Purpose::Edit)).await;
    }
    for (epoch, documents) in &mut by_epoch {
        let mut moves = past.earlier.moves_since(*epoch).clone();
        // A later file at the same path may have been moved, and this one was not.
        for stored in versions.iter().filter(|stored| stored.version.path == stored.listed.path) {
            moves.remove(&stored.version.path);
        }
        *documents = rewrite_earlier_versions(io, root.clone(), documents, &moves).await.unwrap_or_default();
    }
    let choice = |stored: Stored| {
        let rewritten =
            by_epoch.get(&stored.version.epoch).and_then(|all| all.get(&stored.version.path)).cloned();
        (stored.listed.path.clone(), Choice { stored, rewritten })
    };
    versions.into_iter().map(choice).collect()
}

/// Returns the deleted files that belong to `choices` or that they name, and the problems that `choices` would have without them.
async fn still_needed(
    past: &mut Past<'_>,
    choices: &Choices,
) -> Result<(Vec<Stored>, Vec<Problem>), Problem> {
    let mut more = BTreeMap::new();
    for (path, choice) in choices.iter().filter(|(_, choice)| choice.stored.deletion().is_some()) {
        for suffix in GodotProject::COMPANION_SUFFIXES.into_iter().chain([".bak"]) {
            let companion = path.folder().child(&format!("{}{suffix}", path.name()));
            if !choices.contains_key(&companion)
                && let Some(stored) = past.deleted(&companion).await?
                && stored.deletion() == choice.stored.deletion()
            {
                more.insert(companion, stored);
            }
        }
    }
    let graph = graph_with(past.io, past.root, choices).await?;
    let mut names = BTreeSet::new();
    for (path, node) in graph.nodes() {
        let lost = node.links.iter().filter(|(reference, link)| {
            link.target.is_none()
                && reference.role.is_followed()
                && (link.problem.is_some() || reference.role == Role::Mention)
        });
        for (reference, link) in lost {
            // An older format's name may have found only a file beside the model.
            let beside = reference.steps().last().map(|name| path.folder().child(name));
            let beside = beside.filter(|_| reference.syntax == Syntax::LegacyPath);
            names.extend(link.wanted.iter().chain(&beside).map(|wanted| fold(wanted.as_str()).into_owned()));
        }
    }
    let is_needed =
        |path: &&ProjectPath| names.contains(&*fold(path.as_str())) && !choices.contains_key(*path);
    for path in Vec::from_iter(past.earlier.deleted_paths().filter(is_needed).cloned()) {
        more.extend(past.deleted(&path).await?.map(|stored| (path, stored)));
    }
    let mut problems = graph.problems();
    problems.retain(|problem| choices.contains_key(&*problem.path));
    problems.iter_mut().for_each(|problem| problem.severity = problem.severity.min(Severity::Warning));
    Ok((more.into_values().collect(), problems))
}

/// The closure of `choices` in the project as it will be.
async fn graph_with(io: &Io, root: &Root, choices: &Choices) -> Result<Graph, Problem> {
    let (mut in_memory, mut whole_files) = (BTreeMap::new(), Vec::new());
    for (path, choice) in choices {
        let (content, file) = (choice.content(), choice.stored.version.file.clone());
        if content == Part::file(file.clone()) {
            whole_files.push((path.clone(), file));
        } else {
            in_memory.insert(path.clone(), Some(Content::Bytes(io.read_parts(&[content]).await?)));
        }
    }
    let mut overlay = Overlay::new(root, in_memory);
    whole_files.into_iter().for_each(|(path, file)| overlay.redirect(path, file));
    let paths = Vec::from_iter(choices.keys().filter(|path| !has_suffix(path.name(), ".bak")).cloned());
    let mut graph = Graph::new(root.clone(), Purpose::Edit);
    graph.reads_code = true;
    let read = Step::start(async move |io| {
        let mut finder = graph.finder();
        graph.add_roots(&io, &mut finder, paths).await.map(|()| graph)
    });
    io.run_with(read, &mut overlay).await
}

/// The entries that left the registry with `choices`. A removal keeps the old descriptor beside the files.
async fn removed_entries(io: &Io, root: &Root, choices: &Choices) -> Vec<Json> {
    let Some(current) = &root.descriptor else { return Vec::new() };
    let taken =
        BTreeSet::from_iter(assets_of(current).flat_map(|asset| [asset.id(), asset.path()]).flatten());
    let mut entries = Vec::new();
    for deletion in BTreeSet::from_iter(choices.values().filter_map(|choice| choice.stored.deletion())) {
        let file = root.folder().at(deletion).at(&root.descriptor_path);
        if !matches!(io.inspect(vec![file.clone()]).await[0], Ok(Some(found)) if found.kind == EntryKind::File)
        {
            continue;
        }
        let Ok(old) = read_whole(io, file, root.limits()).await.and_then(Tree::parse) else { continue };
        let went_with_it = |asset: &Asset<'_>| {
            let choice = asset.path().and_then(|path| choices.get(&*path));
            choice.is_some_and(|choice| choice.stored.deletion() == Some(deletion))
                && [asset.id(), asset.path()].iter().flatten().all(|text| !taken.contains(&**text))
        };
        entries.extend(assets_of(&old).filter(went_with_it).map(|asset| asset.value().to_json()));
    }
    entries
}
