//! The files that are a project's own.

use std::collections::{BTreeMap, BTreeSet};

use super::git_ignore::GitIgnore;
use crate::graph::finder::Need;
use crate::graph::open_root::has_descriptor;
use crate::graph::{Finder, MANIFEST_NAME, Root};
use crate::job::{EntryKind, Io};
use crate::path::{HostPath, ProjectPath, by_depth, is_junk};
use crate::problem::Problem;

const GIT_IGNORE: &str = ".gitignore";
/// The hidden files and folders in which git and CI name paths. Others may hold secrets, so they are never read.
const TOOLING: [&str; 9] = [
    GIT_IGNORE,
    ".gitattributes",
    ".gitmodules",
    ".github",
    ".gitlab",
    ".gitlab-ci.yml",
    ".forgejo",
    ".circleci",
    ".travis.yml",
];
const LONGEST_RULE_FILE: u64 = 1 << 20;

/// Returns the project's files, sorted, with the drafts that the descriptor's `ignore` matches.
///
/// It leaves out what git ignores, hidden files, links, editors' backups, `node_modules`, earlier exports, other projects and folders that
/// can't be listed.
pub(crate) async fn project_files(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
) -> Result<Vec<ProjectPath>, Problem> {
    let mut files = files_and_tooling(io, root, finder).await?;
    files.retain(|file| !file.is_hidden());
    Ok(files)
}

/// The same, and the hidden files of git and CI.
pub(super) async fn files_and_tooling(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
) -> Result<Vec<ProjectPath>, Problem> {
    let outer = outer_rules(io, &root.location.folder).await;
    let (mut files, mut level) = (Vec::new(), vec![(ProjectPath::root(), outer)]);
    while !level.is_empty() {
        io.check_cancelled()?;
        add_own_rules(io, finder, &mut level).await;
        let current = std::mem::take(&mut level);
        for ((_, rules), entries) in current.iter().zip(finder.answer(io, &current, own_entries).await) {
            for (path, kind) in entries {
                if kind == EntryKind::Folder { level.push((path, rules.clone())) } else { files.push(path) }
            }
        }
    }
    files.sort_unstable();
    Ok(files)
}

/// Returns whether git would ignore a file at each of `paths`, which need not exist.
pub(crate) async fn ignored_by_git(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    paths: &[ProjectPath],
) -> Vec<bool> {
    if paths.is_empty() {
        return Vec::new();
    }
    let folders: BTreeSet<_> = paths.iter().flat_map(ProjectPath::folders).collect();
    let mut top = [(ProjectPath::root(), outer_rules(io, &root.location.folder).await)];
    add_own_rules(io, finder, &mut top).await;
    // The rules in each folder that is not ignored.
    let mut kept = BTreeMap::from(top);
    for folders in by_depth(&folders) {
        let inherit = |folder: &ProjectPath| {
            let rules = kept.get(&folder.folder()).filter(|rules| !rules.ignores(folder.as_str(), true))?;
            Some((folder.clone(), rules.clone()))
        };
        let mut level: Vec<_> = folders.into_iter().filter_map(inherit).collect();
        add_own_rules(io, finder, &mut level).await;
        kept.extend(level);
    }
    paths
        .iter()
        .map(|path| kept.get(&path.folder()).is_none_or(|rules| rules.ignores(path.as_str(), false)))
        .collect()
}

/// Returns the files that may name `paths` even if git ignores them too, unless it ignores none of those. They are the ones that
/// a provider reads, and the others in the same folders.
pub(crate) async fn around_ignored(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
    paths: &[ProjectPath],
) -> Vec<ProjectPath> {
    let answers = paths.iter().zip(ignored_by_git(io, root, finder, paths).await);
    let folders: BTreeSet<_> =
        answers.filter(|(_, is_ignored)| *is_ignored).map(|(path, _)| path.folder()).collect();
    if folders.is_empty() {
        return Vec::new();
    }
    let (mut files, _) = finder.files_below(io, root, &ProjectPath::root()).await;
    files.retain(|file| root.rules.providers.for_file(file).is_some() || folders.contains(&file.folder()));
    files
}

/// Adds to the rules of each folder those of its own `.gitignore`. If that can't be read, less is ignored.
async fn add_own_rules(io: &Io, finder: &mut Finder, folders: &mut [(ProjectPath, GitIgnore)]) {
    let files: Vec<_> = folders.iter().map(|(folder, _)| folder.child(GIT_IGNORE)).collect();
    let kinds = finder.kinds(io, &files).await;
    let ruled: Vec<_> =
        folders.iter_mut().zip(kinds).filter(|(_, kind)| *kind == Ok(Some(EntryKind::File))).collect();
    let reads = ruled
        .iter()
        .map(|((folder, _), _)| (finder.folder.at(&folder.child(GIT_IGNORE)), 0..LONGEST_RULE_FILE));
    let replies = io.read(reads.collect()).await;
    for (((folder, rules), _), reply) in ruled.into_iter().zip(replies) {
        if let Ok((bytes, _)) = reply {
            rules.add(folder.as_str(), &bytes);
        }
    }
}

fn own_entries(
    finder: &Finder,
    (folder, rules): &(ProjectPath, GitIgnore),
) -> Result<Vec<(ProjectPath, EntryKind)>, Need> {
    let Ok(listing) = finder.listing(folder)? else { return Ok(Vec::new()) };
    if !folder.is_root() && (listing.get(MANIFEST_NAME).is_some() || has_descriptor(&listing.entries)) {
        return Ok(Vec::new());
    }
    let own = listing.entries.iter().filter(|entry| {
        matches!(entry.kind, EntryKind::File | EntryKind::Folder)
            && (!entry.name.starts_with('.') || TOOLING.contains(&&*entry.name))
            && !is_junk(&entry.name)
            && entry.name != "node_modules"
    });
    let own = own.map(|entry| (folder.child(&entry.name), entry.kind));
    Ok(own.filter(|(path, kind)| !rules.ignores(path.as_str(), *kind == EntryKind::Folder)).collect())
}

/// The rules of the git work tree that holds `root`: its `info/exclude`, and those of each folder above the root.
async fn outer_rules(io: &Io, root: &HostPath) -> GitIgnore {
    let folders: Vec<_> = std::iter::successors(Some(root.clone()), HostPath::folder).collect();
    let marks = io.inspect(folders.iter().map(|folder| folder.join(".git")).collect()).await;
    let Some(depth) = marks.iter().position(|mark| matches!(mark, Ok(Some(_)))) else {
        return GitIgnore::default();
    };

    let outer = folders[1..=depth].iter().rev().map(|folder| (folder, folder.join(GIT_IGNORE)));
    let mut sources: Vec<_> =
        [(&folders[depth], folders[depth].join(".git/info/exclude"))].into_iter().chain(outer).collect();
    // Reading a file that is not there would count as a failure.
    let mut found = io.inspect(sources.iter().map(|(_, file)| file.clone()).collect()).await.into_iter();
    sources.retain(|_| matches!(found.next(), Some(Ok(Some(metadata))) if metadata.kind == EntryKind::File));
    let replies =
        io.read(sources.iter().map(|(_, file)| (file.clone(), 0..LONGEST_RULE_FILE)).collect()).await;

    let mut rules = GitIgnore::default();
    for ((folder, _), (bytes, _)) in
        sources.iter().zip(replies).filter_map(|(source, reply)| Some((source, reply.ok()?)))
    {
        let to_root = root.inside(folder).unwrap_or_default();
        // A work tree that ignores the whole project is not the project's.
        let mut own = GitIgnore::default();
        own.add("", &bytes);
        if !to_root.is_root()
            && to_root.folders().chain([to_root.clone()]).any(|step| own.ignores(step.as_str(), true))
        {
            return GitIgnore::default();
        }
        rules.add_above(to_root.as_str(), &bytes);
    }
    rules
}
