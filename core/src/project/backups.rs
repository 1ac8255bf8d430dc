//! A file's backup goes where the file goes, so that `repair` never finds another document's in its place.

use crate::graph::Graph;
use crate::job::{EntryKind, FailureKind, Io, Part};
use crate::path::{ProjectPath, fold};
use crate::problem::{Code, Problem};
use crate::save::FileChange;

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
    let entries = match io.list(vec![graph.root.folder.at(&folder)]).await.remove(0) {
        Err(failure) if failure.kind == FailureKind::NotFound => Vec::new(),
        other => other.map_err(|failure| failure.problem("list the folder", &folder))?,
    };
    let has_owner = |backup: &str| entries.iter().any(|it| backup.strip_suffix(".bak") == Some(&it.name));
    let alike =
        entries.iter().filter(|it| it.name == name || fold(&it.name) == fold(&name) && !has_owner(&it.name));
    let mut found: Vec<_> = alike.map(|it| (folder.child(&it.name), it.kind)).collect();
    found.sort_by_key(|(path, _)| path.name() != name);
    Ok(found)
}

/// The changes that take the backup of the file `from` along to `to`, and a warning if a backup is put aside.
pub(super) async fn carried(
    io: &Io,
    graph: &Graph,
    [from, to]: [&ProjectPath; 2],
    respells: bool,
) -> Result<(Vec<FileChange>, Option<Problem>), Problem> {
    // What a document names is no backup, and neither is the file that moves.
    let is_backup = |(path, kind): &(ProjectPath, EntryKind)| {
        *kind == EntryKind::File && path != from && !graph.nodes.contains_key(path)
    };
    let own = in_place(io, graph, from).await?.into_iter().next().filter(is_backup).map(|(path, _)| path);
    let there = in_place(io, graph, to).await?.into_iter().find(|(path, _)| Some(path) != own.as_ref());
    let (name, root) = (backup_name(to), &graph.root.folder);
    let digest = async |path: &ProjectPath| {
        let found = io.digest(vec![root.at(path)]).await.remove(0);
        let found = found.map_err(|failure| failure.problem("read the file", path))?;
        found.map(|it| it.digest).ok_or_else(|| crate::save::conflict(path, true))
    };
    let respelling =
        |path: ProjectPath| (path.name() != name).then(|| FileChange::Respell { path, name: name.clone() });
    let warning = |path: &ProjectPath, message: &str, hint: &str| {
        Some(Problem::warning(Code::NotCarried, message, hint).in_file(path))
    };
    let (stale, binned) =
        ("this backup was of an earlier file", "If you need it, look in .scenekeep/deleted.");
    Ok(match (own, there) {
        (Some(own), None) if respells => (Vec::from_iter(respelling(own)), None),
        (Some(own), None) => {
            let old = digest(&own).await?;
            (vec![FileChange::Move { from: own, to: to.folder().child(&name), old }], None)
        }
        (Some(own), Some(there)) if is_backup(&there) && !respells => {
            let (path, content) = (there.0, Part::file(root.at(&own)));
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
                warning(&own, &format!("`{taken}` is in this backup's way, so it is deleted"), binned);
            (vec![FileChange::Delete { old: digest(&own).await?, path: own }], warning)
        }
        (None, Some(there)) if is_backup(&there) => {
            let warning = warning(&there.0, &format!("{stale}, and is deleted"), binned);
            (vec![FileChange::Delete { old: digest(&there.0).await?, path: there.0 }], warning)
        }
        (None, _) => (Vec::new(), None),
    })
}
