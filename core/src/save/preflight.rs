//! Checks of what lies on the way to a save's files, made before any of them changes.

use std::collections::BTreeSet;

use super::journal::{Journal, Operation};
use super::outcome::conflict;
use super::store::{Inspected, Store};
use crate::job::EntryKind;
use crate::path::ProjectPath;
use crate::problem::{Code, Error, Problem};

/// Looks at the files that a journal changes, and refuses any that is a link.
pub(super) async fn inspect_targets(store: &Store<'_>, journal: &Journal) -> Result<Inspected, Problem> {
    let targets: Vec<_> =
        journal.operations.iter().flat_map(Operation::paths).chain(&journal.folders).cloned().collect();
    let found = store.inspect_paths(targets.clone()).await?;
    match targets
        .iter()
        .find(|path| found.get(*path).is_some_and(|metadata| metadata.kind == EntryKind::Link))
    {
        Some(link) => {
            let message = "it is a symbolic link, and saving would break the link";
            Err(Problem::error(
                Code::Unsupported,
                message,
                "Edit the file that it leads to, or replace it with a copy.",
            )
            .in_file(link))
        }
        None => Ok(found),
    }
}

/// Refuses now what would fail later, and lists in `journal` the folders that must be made.
pub(super) async fn preflight(store: &Store<'_>, journal: &mut Journal) -> Result<(), Error> {
    let found = inspect_targets(store, journal).await?;
    let volume = found[&ProjectPath::root()].volume;
    let (mut problems, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for operation in &journal.operations {
        for path in operation.paths() {
            let nearest =
                path.folders().filter(|folder| found.contains_key(folder)).last().unwrap_or_default();
            let own = found.get(path);
            if own.is_some_and(|metadata| metadata.read_only) && operation.kept().is_some() {
                let hint = "Make it writable, or check it out of version control.";
                problems.insert(Problem::error(Code::Io, "the file is read-only", hint).in_file(path));
            }
            if found[&nearest].read_only {
                problems.insert(
                    Problem::error(Code::Io, "the folder is read-only", "Make it writable.")
                        .in_file(&nearest),
                );
            }
            if found[&nearest].volume != volume {
                let message =
                    "it is on another file system than the project's root, so it can't be changed atomically";
                problems.insert(
                    Problem::error(Code::Unsupported, message, "Keep the project on one file system.")
                        .in_file(path),
                );
            }
            if own.is_some_and(|metadata| metadata.kind == EntryKind::Folder)
                && matches!(operation, Operation::Respell { .. })
                && !store.abilities.rename_folders
            {
                problems.insert(
                    Problem::error(
                        Code::Unsupported,
                        "this host can't rename a folder",
                        "Move its files instead.",
                    )
                    .in_file(path),
                );
            }
        }
        if let Operation::Create { path, .. } | Operation::Move { path, .. } = operation {
            folders.extend(path.folders().filter(|folder| !found.contains_key(folder)));
        }
    }
    journal.folders = folders.into_iter().collect();
    Error::unless_clean(problems.into_iter().collect()).map(drop)
}

/// A conflict for each of the journal's dependencies that no longer has its content.
pub(super) async fn changed_dependencies(
    store: &Store<'_>,
    journal: &Journal,
    place: impl Fn(&ProjectPath) -> ProjectPath,
) -> Result<Vec<Problem>, Problem> {
    let paths: Vec<_> = journal.depends.keys().map(place).collect();
    let found = store.inspect_paths(paths.clone()).await?;
    let links: Vec<_> = paths
        .iter()
        .filter(|path| found.get(*path).is_some_and(|metadata| metadata.kind == EntryKind::Link))
        .collect();
    if !links.is_empty() {
        let mut real = store
            .io
            .locate(links.iter().map(|path| store.root.at(path)).chain([store.root.clone()]).collect())
            .await;
        let root = real.pop().and_then(Result::ok).unwrap_or_else(|| store.root.clone());
        if let Some(at) =
            real.iter().position(|target| target.as_ref().is_ok_and(|target| target.inside(&root).is_none()))
        {
            let message = "it is a link that leads outside the root";
            let hint = "Replace it with a copy.";
            return Err(Problem::error(Code::OutsideRoot, message, hint).in_file(links[at]));
        }
    }
    let digests = store.digests(paths.iter().map(|path| store.root.at(path)).collect()).await?;
    let changed =
        paths.iter().zip(journal.depends.values()).zip(digests).filter(|((_, was), is)| !is.holds(**was));
    Ok(changed.map(|((path, _), is)| conflict(path, is.is_absent())).collect())
}
