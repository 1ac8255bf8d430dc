//! The files that are a project's own.

use super::git_ignore::GitIgnore;
use crate::graph::finder::Need;
use crate::graph::open_root::has_descriptor;
use crate::graph::{Finder, MANIFEST_NAME, Root};
use crate::job::{EntryKind, Io};
use crate::path::{HostPath, ProjectPath, is_junk};
use crate::problem::Problem;

const GIT_IGNORE: &str = ".gitignore";
const LONGEST_RULE_FILE: u64 = 1 << 20;

/// Returns the project's files, sorted, with the drafts that the descriptor's `ignore` matches.
///
/// It leaves out what git ignores, hidden files, links, editors' backups, earlier exports and other projects.
pub(crate) async fn project_files(
    io: &Io,
    root: &Root,
    finder: &mut Finder,
) -> Result<Vec<ProjectPath>, Problem> {
    let top = &root.location.folder;
    let (mut files, mut level) = (Vec::new(), vec![(ProjectPath::root(), outer_rules(io, top).await)]);
    while !level.is_empty() {
        io.check_cancelled()?;
        let has_rules = |finder: &Finder, (folder, _): &(ProjectPath, GitIgnore)| -> Result<bool, Need> {
            let entry = finder.listing(folder)?.ok().and_then(|listing| listing.get(GIT_IGNORE));
            Ok(entry.is_some_and(|entry| entry.kind == EntryKind::File))
        };
        let answers = finder.answer(io, &level, has_rules).await;
        let ruled: Vec<_> = level.iter_mut().zip(answers).filter(|(_, has_rules)| *has_rules).collect();
        let reads =
            ruled.iter().map(|((folder, _), _)| (top.at(&folder.child(GIT_IGNORE)), 0..LONGEST_RULE_FILE));
        let replies = io.read(reads.collect()).await;
        for (((folder, rules), _), reply) in ruled.into_iter().zip(replies) {
            // Without its rules, more is searched and nothing is missed.
            reply.into_iter().for_each(|(bytes, _)| rules.add(folder.as_str(), &bytes));
        }

        let current = std::mem::take(&mut level);
        let list =
            |finder: &Finder, (folder, rules): &(ProjectPath, GitIgnore)| own_entries(finder, folder, rules);
        for ((_, rules), entries) in current.iter().zip(finder.answer(io, &current, list).await) {
            for (path, kind) in entries? {
                if kind == EntryKind::Folder { level.push((path, rules.clone())) } else { files.push(path) }
            }
        }
    }
    files.sort_unstable();
    Ok(files)
}

type Entries = Result<Vec<(ProjectPath, EntryKind)>, Problem>;

fn own_entries(finder: &Finder, folder: &ProjectPath, rules: &GitIgnore) -> Result<Entries, Need> {
    Ok(finder.listing(folder)?.map(|listing| {
        if !folder.is_root() && (listing.get(MANIFEST_NAME).is_some() || has_descriptor(&listing.entries)) {
            return Vec::new();
        }
        let own = listing.entries.iter().filter(|entry| {
            matches!(entry.kind, EntryKind::File | EntryKind::Folder)
                && !entry.name.starts_with('.')
                && !is_junk(&entry.name)
        });
        let own = own.map(|entry| (folder.child(&entry.name), entry.kind));
        own.filter(|(path, kind)| !rules.ignores(path.as_str(), *kind == EntryKind::Folder)).collect()
    }))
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
