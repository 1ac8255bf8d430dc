//! A file's backup goes where the file goes, so that `repair` never finds another document's in its place.

use std::collections::{BTreeMap, BTreeSet};

use super::snapshot::Snapshot;
use crate::graph::{Content, Finder, Graph, Purpose};
use crate::job::{EntryKind, Io, Part};
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Problem};
use crate::save::{FileChange, SavePlan, conflict};

fn backup_name(file: &ProjectPath) -> String {
    format!("{}.bak", file.name())
}

/// What lies in the place of `file`'s backup in any spelling, the exact one first, less the backups of other files.
async fn in_place(
    io: &Io,
    graph: &Graph,
    file: &ProjectPath,
) -> Result<Vec<(ProjectPath, EntryKind)>, Problem> {
    let (folder, name) = (file.folder(), backup_name(file));
    let entries = io.entries(graph.root.folder().at(&folder), &folder).await?;
    let has_owner =
        |backup: &str| entries.iter().any(|entry| backup.strip_suffix(".bak") == Some(&entry.name));
    let alike = entries
        .iter()
        .filter(|entry| entry.name == name || fold(&entry.name) == fold(&name) && !has_owner(&entry.name));
    let mut found: Vec<_> = alike.map(|entry| (folder.child(&entry.name), entry.kind)).collect();
    found.sort_by_key(|(path, _)| path.name() != name);
    Ok(found)
}

/// The changes that take the backup of the file `from` along to `to`, and a warning if a backup is put aside.
pub(crate) async fn carry_backup(
    io: &Io,
    graph: &Graph,
    [from, to]: [&ProjectPath; 2],
    respells: bool,
) -> Result<(Vec<FileChange>, Option<Problem>), Problem> {
    // What a document names is no backup, and neither is the file that moves.
    let is_backup = |(path, kind): &(ProjectPath, EntryKind)| {
        *kind == EntryKind::File && path != from && !graph.contains(path)
    };
    let own = in_place(io, graph, from).await?.into_iter().next().filter(is_backup).map(|(path, _)| path);
    let there = in_place(io, graph, to).await?.into_iter().find(|(path, _)| Some(path) != own.as_ref());
    let (name, root) = (backup_name(to), &graph.root.location.folder);
    let digest = async |path: &ProjectPath| {
        let found = io.digest(vec![root.at(path)]).await.remove(0);
        let found = found.map_err(|failure| failure.problem("read the file", path))?;
        found.map(|summary| summary.digest).ok_or_else(|| conflict(path, true))
    };
    let respelling =
        |path: ProjectPath| (path.name() != name).then(|| FileChange::Respell { path, name: name.clone() });
    let warning = |path: &ProjectPath, message: &str, hint: &str| {
        Some(Problem::warning(Code::NotCarried, message, hint).in_file(path))
    };
    let (stale, trash_hint) =
        ("this backup was of an earlier file", "If you need it, look in .scenekeep/deleted.");
    Ok(match (own, there) {
        (Some(own), None) if respells => (Vec::from_iter(respelling(own)), None),
        (Some(own), None) => {
            let old = digest(&own).await?;
            (vec![FileChange::Move { from: own, to: to.folder().child(&name), old }], None)
        }
        (Some(own), Some(there)) if is_backup(&there) && !respells => {
            let (path, content) = (there.0, vec![Part::file(root.at(&own))]);
            let hint = format!("If you need it, look for `{name}.bak`.");
            let warning = warning(&path, &format!("{stale}, and gives way to that of `{from}`"), &hint);
            let mut changes = vec![
                FileChange::Replace { old: digest(&path).await?, path: path.clone(), content },
                FileChange::Delete { old: digest(&own).await?, path: own },
            ];
            changes.extend(respelling(path));
            (changes, warning)
        }
        (Some(own), Some((taken, _))) => {
            let warning =
                warning(&own, &format!("`{taken}` is in this backup's patch, so it is deleted"), trash_hint);
            (vec![FileChange::Delete { old: digest(&own).await?, path: own }], warning)
        }
        (None, Some(there)) if is_backup(&there) => {
            let warning = warning(&there.0, &format!("{stale}, and is deleted"), trash_hint);
            (vec![FileChange::Delete { old: digest(&there.0).await?, path: there.0 }], warning)
        }
        (None, _) => (Vec::new(), None),
    })
}

/// The old and new path of each document that saving `targets` moves. It is told by format and id, so that the
/// undoing of a move, or several in a row, count too.
fn moved_documents<'a>(snapshot: &Snapshot, targets: &'a BTreeSet<ProjectPath>) -> Vec<[&'a ProjectPath; 2]> {
    let mut by_identity = BTreeMap::<_, [Vec<_>; 2]>::new();
    for path in targets {
        let (side, document) = match (snapshot.saved_content(path), snapshot.content(path)) {
            (Some(Content::Document(old)), None) => (0, old),
            (None, Some(Content::Document(new))) => (1, new),
            _ => continue,
        };
        let identity = (document.header().format().map(String::from), document.header().id());
        by_identity.entry(identity).or_default()[side].push(path);
    }
    let pairs = by_identity.into_values().filter(|sides| sides.iter().all(|paths| paths.len() == 1));
    pairs.map(|[deleted, created]| [deleted[0], created[0]]).collect()
}

/// Adds the moves of backups to the plan that saves `targets`. It returns warnings of any that are put aside.
pub(super) async fn carry_backups(
    snapshot: &Snapshot,
    io: &Io,
    targets: &BTreeSet<ProjectPath>,
    plan: &mut SavePlan,
) -> Result<Vec<Problem>, Problem> {
    let moves = moved_documents(snapshot, targets);
    let sources: Vec<_> = moves.iter().map(|[from, _]| (*from).clone()).collect();
    let kinds = Finder::new(&snapshot.graph.root, Purpose::Edit).kinds(io, &sources).await;
    let mut warnings = Vec::new();
    for ([from, to], kind) in moves.into_iter().zip(kinds) {
        let is_saved_too =
            |file: &ProjectPath| targets.contains(&file.folder().child(&format!("{}.bak", file.name())));
        // A save that was interrupted and then finished is run once more, when the backup has moved already.
        if kind != Ok(Some(EntryKind::File)) || is_saved_too(from) || is_saved_too(to) {
            continue;
        }
        let respells = from.folder() == to.folder() && fold(from.name()) == fold(to.name());
        let (changes, warning) = carry_backup(io, &snapshot.graph, [from, to], respells).await?;
        plan.changes.extend(changes);
        warnings.extend(warning);
    }
    Ok(warnings)
}
