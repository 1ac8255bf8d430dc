//! Keeps saves and their copies from making content readable by more people.
//!
//! A file is protected by its own permissions and by the folders above it. The state folder follows the root, so that
//! all who share a project can use it. A copy in there therefore takes its file's permissions, narrowed by each
//! *restricted* folder above that file: one that keeps out somebody whom the root lets in.
//!
//! Each save gives the state folder the root's permissions again, whatever the umask. During a save the
//! journal's folder is narrowed too, so only somebody who may read that save's files can recover it.

use std::collections::{BTreeMap, BTreeSet};

use super::journal::{Journal, Operation};
use super::move_log::{file_moves, folder_moves, rewritten_moves};
use super::store::{CHECKPOINTS, DELETED, MOVES, SAVED, Store};
use crate::job::{Access, AccessRule, EntryKind, Failure, Request};
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// The restricted folders among those above some files.
pub(super) struct Restricted(BTreeMap<ProjectPath, HostPath>);

impl Restricted {
    pub fn above(&self, file: &ProjectPath) -> Vec<HostPath> {
        file.folders().filter_map(|folder| self.0.get(&folder).cloned()).collect()
    }
}

/// Gives the state folder and its fixed entries the root's permissions. The journal's folder must be empty.
pub(super) async fn set_state_permissions(store: &Store<'_>) {
    let names = ["lock", ".gitignore", DELETED, CHECKPOINTS, SAVED, MOVES];
    let inside = names.into_iter().map(|name| store.state.child(name));
    store
        .copy_root_permissions(inside.chain([store.state.clone(), store.journal_folder.clone()]).collect())
        .await;
    // Another user's save may have failed while the journal's folder was restricted.
    if store.abilities.access
        && matches!(store.io.inspect(vec![store.journal_folder.clone()]).await[0], Ok(Some(found)) if found.read_only)
    {
        _ = renew_journal_folder(store).await;
    }
}

/// Only its owner may change a folder's permissions, but anybody who shares the project may make it anew.
async fn renew_journal_folder(store: &Store<'_>) -> Result<(), Failure> {
    store.io.one(Request::RemoveFolder(store.journal_folder.clone())).await?;
    store.state_subfolder(&store.journal_folder).await
}

/// The access of each folder above `files` that exists and differs from the root's.
async fn unlike_root(
    store: &Store<'_>,
    files: &[&ProjectPath],
) -> Result<BTreeMap<ProjectPath, Access>, Problem> {
    let mut folders: BTreeSet<_> = files.iter().map(|file| file.folder()).collect();
    folders.extend(folders.clone().iter().flat_map(ProjectPath::folders));
    folders.insert(ProjectPath::root());
    if !store.abilities.access || folders.len() == 1 {
        return Ok(BTreeMap::new());
    }
    let replies = store.io.access(folders.iter().map(|folder| store.root.at(folder)).collect()).await;
    let mut found = BTreeMap::new();
    for (folder, reply) in folders.into_iter().zip(replies) {
        let access = reply.map_err(|failure| failure.problem("read the permissions", &folder))?;
        found.extend(access.map(|access| (folder, access)));
    }
    let root = found.get(&ProjectPath::root()).copied();
    found.retain(|_, access| Some(*access) != root);
    Ok(found)
}

pub(super) async fn restricted_folders(
    store: &Store<'_>,
    files: &[&ProjectPath],
) -> Result<Restricted, Problem> {
    let folders = unlike_root(store, files).await?.into_iter().filter(|(_, access)| !access.public);
    Ok(Restricted(folders.map(|(folder, _)| (folder.clone(), store.root.at(&folder))).collect()))
}

/// Closes the empty journal's folder to anybody who may not read all that `journal` will stage there.
///
/// Staged files can't be narrowed one by one: an old file is a hard link, and a new one becomes the file itself.
pub(super) async fn restrict_journal(store: &Store<'_>, journal: &Journal) -> Result<(), Problem> {
    if !store.abilities.access {
        return Ok(());
    }
    let paths: Vec<_> = journal.operations.iter().flat_map(Operation::paths).collect();
    let mut guards: Vec<_> = restricted_folders(store, &paths).await?.0.into_values().collect();

    // A new file gets the permissions of the file that its content came from only once it is staged.
    let mut sources: Vec<_> = (journal.operations.iter())
        .filter(|operation| matches!(operation, Operation::Create { .. }))
        .filter_map(|operation| Some(store.object(operation.staged()?)))
        .chain(journal.access_from.values().map(|source| store.root.at(source)))
        .collect();
    if !sources.is_empty() {
        let old = journal.operations.iter().filter(|operation| operation.kept().is_some());
        sources.extend(old.map(|operation| store.root.at(operation.path())));
        // The lock follows the root, so it stands for all who share the project.
        sources.insert(0, store.state.child("lock"));
        let found = store.io.access(sources.clone()).await;
        let mut classes = BTreeSet::new();
        for (at, (source, access)) in sources.into_iter().zip(found).enumerate() {
            if let Ok(Some(access)) = access
                && classes.insert(access.class)
                && at > 0
                && !access.public
            {
                guards.push(source);
            }
        }
    }
    if guards.is_empty() {
        return Ok(());
    }

    let narrow = Request::SetAccess { path: store.journal_folder.clone(), rule: AccessRule::Within(guards) };
    let narrowed = async {
        if store.io.one(narrow.clone()).await.is_err() {
            renew_journal_folder(store).await?;
            store.io.one(narrow).await?;
        }
        Ok::<_, Failure>(())
    };
    narrowed
        .await
        .map_err(|failure| failure.problem("set the permissions", store.relative(&store.journal_folder)))
}

/// Whether [`restrict_journal`] has narrowed the journal's folder.
pub(super) async fn is_journal_restricted(store: &Store<'_>) -> bool {
    let inside = store.relative(&store.journal_folder).child("any");
    !restricted_folders(store, &[&inside]).await.is_ok_and(|restricted| restricted.0.is_empty())
}

/// Gives the files and folders that a save makes their permissions, before anything is renamed into place.
///
/// A file takes those of the file that its content came from: one that is moved, set aside, deleted or held by a checkpoint.
/// Any other inherits from its folder. A folder takes those of the one whose files move into it.
pub(super) async fn set_access_of_new(store: &Store<'_>, journal: &Journal) -> Result<(), Problem> {
    let numbered = || journal.operations.iter().enumerate();
    let created: Vec<_> = numbered()
        .filter_map(|(at, operation)| match operation {
            Operation::Create { path, new } => Some((at, path, *new)),
            _ => None,
        })
        .collect();
    if !store.abilities.access || created.is_empty() && journal.folders.is_empty() {
        return Ok(());
    }
    let rewritten = rewritten_moves(store, journal, false).await;
    let mut folders = folder_moves(journal, &file_moves(journal, &rewritten));
    let restored = |folder: &ProjectPath| Some((journal.access_from.get(folder)?.clone(), folder.clone()));
    folders.extend(journal.folders.iter().filter_map(restored));
    let like = |(from, to): &(_, _)| (store.root.at(to), AccessRule::Like(store.root.at(from)));
    store.set_access(folders.iter().map(like).collect()).await?;

    let by_content: BTreeMap<_, _> =
        numbered().filter_map(|(at, operation)| Some((operation.kept()?, at))).collect();
    let objects: Vec<_> = created.iter().map(|(.., new)| store.object(*new)).collect();
    let found = store.io.inspect(objects.clone()).await;
    let unlike_root = unlike_root(store, &Vec::from_iter(created.iter().map(|(_, path, _)| *path))).await?;
    let mut rules = Vec::new();
    for (((at, path, new), object), found) in created.into_iter().zip(objects).zip(found) {
        let is_stored = matches!(found, Ok(Some(found)) if found.kind == EntryKind::File);
        let old = rewritten.get(&at).or(by_content.get(&new)).map(|old| journal.operations[*old].path());
        let rule = match journal.access_from.get(path).or(old) {
            Some(source) => AccessRule::Like(store.root.at(source)),
            None if is_stored => AccessRule::Like(object),
            None if unlike_root.contains_key(&path.folder()) => {
                AccessRule::NewIn(store.root.at(&path.folder()))
            }
            None => continue,
        };
        rules.push((store.new_file(journal, at), rule));
    }
    store.set_access(rules).await
}

/// Narrows files of the journal's folder that are about to be set aside in the state folder. Each comes with the
/// project's file whose content it has.
pub(super) async fn restrict_files(
    store: &Store<'_>,
    files: &[(HostPath, &ProjectPath)],
) -> Result<(), Problem> {
    let restricted = restricted_folders(store, &Vec::from_iter(files.iter().map(|(_, path)| *path))).await?;
    let guarded = files.iter().map(|(file, path)| (file.clone(), restricted.above(path)));
    let guarded = guarded.filter(|(_, folders)| !folders.is_empty());
    store.set_access(guarded.map(|(file, folders)| (file, AccessRule::Within(folders))).collect()).await
}
