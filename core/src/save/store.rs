//! The state folder, `.scenekeep/`: the names in it, and the file operations that every step of a save is made of.

use std::collections::{BTreeMap, BTreeSet};

use super::journal::{Journal, is_id};
use super::outcome::Direction;
use super::sync::sync_round;
use crate::graph::{STATE_FOLDER, read_whole};
use crate::hash::Digest;
use crate::job::{
    Abilities, AccessRule, Entry, EntryKind, Failure, FailureKind, Io, Metadata, Request, Summary,
};
use crate::limits::Limits;
use crate::path::{HostPath, ProjectPath, by_depth};
use crate::problem::{Code, Problem};

/// The subfolders of the state folder.
pub(super) const CHECKPOINTS: &str = "checkpoints";
pub(super) const DELETED: &str = "deleted";
pub(super) const MOVES: &str = "moves";
pub(super) const SAVED: &str = "saved";
/// The subfolder of [`CHECKPOINTS`] that holds each content once.
pub(super) const OBJECTS: &str = "objects";

/// The journal's name says whether a recovery has begun, and in which direction.
pub(super) fn journal_name(direction: Option<Direction>) -> &'static str {
    match direction {
        Some(Direction::Finish) => "journal.finish",
        Some(Direction::Rollback) => "journal.rollback",
        Some(Direction::Keep) | None => "journal",
    }
}

/// One project's state folder, on one host.
///
/// Making it touches no file and takes no lock. Each step of a save is a function that takes it.
pub(super) struct Store<'a> {
    pub io: &'a Io,
    pub abilities: Abilities,
    pub root: HostPath,
    pub state: HostPath,
    pub journal_folder: HostPath,
}

/// What the journal's folder holds.
#[derive(Default)]
pub(super) struct JournalFiles {
    /// The journal, if there is one, by the direction that its name records.
    pub journal: Option<Option<Direction>>,
    /// Its earlier names, where a power cut kept a new one and did not lose the old.
    pub superseded: Vec<String>,
    /// The names that start with a save's id.
    pub ours: Vec<String>,
}

/// What is at a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum PathContent {
    Nothing,
    File(Digest),
    Folder,
}

impl PathContent {
    pub fn holds(self, digest: Digest) -> bool {
        self == Self::File(digest)
    }

    pub fn is_absent(self) -> bool {
        self == Self::Nothing
    }
}

/// What exists of some paths and of the folders above them, the root included.
pub(super) type Inspected = BTreeMap<ProjectPath, Metadata>;

impl<'a> Store<'a> {
    pub async fn new(io: &'a Io, root: &HostPath) -> Self {
        let state = root.child(STATE_FOLDER);
        Self {
            io,
            abilities: io.abilities().await,
            root: root.clone(),
            journal_folder: state.child("journal"),
            state,
        }
    }

    /// A path as problems show it.
    pub fn relative(&self, path: &HostPath) -> ProjectPath {
        path.inside(&self.root).unwrap_or_default()
    }

    pub fn journal(&self, direction: Option<Direction>) -> HostPath {
        self.journal_folder.child(journal_name(direction))
    }

    pub fn lock_file(&self) -> HostPath {
        self.state.child("lock")
    }

    pub fn new_file(&self, journal: &Journal, index: usize) -> HostPath {
        self.journal_folder.child(&format!("{}.{index}.new", journal.id))
    }

    pub fn old_file(&self, journal: &Journal, index: usize) -> HostPath {
        self.journal_folder.child(&format!("{}.{index}.old", journal.id))
    }

    /// Another name of this save's.
    pub fn save_file(&self, journal: &Journal, ending: &str) -> HostPath {
        self.journal_folder.child(&format!("{}.{ending}", journal.id))
    }

    /// Where checkpoints keep a content.
    pub fn object(&self, digest: Digest) -> HostPath {
        self.state.child(CHECKPOINTS).child(OBJECTS).child(&digest.to_string())
    }

    pub async fn journal_files(&self) -> Result<JournalFiles, Problem> {
        let entries = match self.io.list(vec![self.journal_folder.clone()]).await.remove(0) {
            Err(failure) if failure.kind == FailureKind::NotFound => return Ok(JournalFiles::default()),
            other => other.map_err(|failure| {
                failure.problem("list the journal's folder", self.relative(&self.journal_folder))
            })?,
        };
        let mut journal_files = JournalFiles::default();
        for Entry { name, kind } in entries {
            let direction = [None, Some(Direction::Finish), Some(Direction::Rollback)]
                .into_iter()
                .find(|direction| journal_name(*direction) == name);
            let is_ours = name.split_once('.').is_some_and(|(id, _)| is_id(id));
            if kind != EntryKind::File && (is_ours || direction.is_some()) {
                return Err(unexpected_entry(&self.relative(&self.journal_folder.child(&name)), kind));
            }
            // The names sort in the order in which a journal takes them.
            let earlier = direction.and_then(|direction| journal_files.journal.replace(direction));
            journal_files.superseded.extend(earlier.map(|earlier| journal_name(earlier).into()));
            if is_ours {
                journal_files.ours.push(name);
            }
        }
        Ok(journal_files)
    }

    /// Whether the state folder has this folder, with no link on the way to it.
    pub async fn is_real_folder(&self, folder: &HostPath) -> bool {
        let path = self.relative(folder);
        let found = self.inspect_paths(vec![path.clone()]).await;
        found.is_ok_and(|found| found.get(&path).is_some_and(|found| found.kind == EntryKind::Folder))
    }

    /// The sorted names of the ordinary files in a folder of the state folder. It has none if it can't be listed.
    pub async fn state_files(&self, folder: &HostPath) -> Vec<String> {
        if !self.is_real_folder(folder).await {
            return Vec::new();
        }
        let entries = self.io.list(vec![folder.clone()]).await.remove(0).unwrap_or_default();
        entries.into_iter().filter(|entry| entry.kind == EntryKind::File).map(|entry| entry.name).collect()
    }

    pub async fn clear(&self, names: &[String]) -> Result<(), Problem> {
        let removals = names.iter().map(|name| Request::Remove(self.journal_folder.child(name))).collect();
        let removed = self.io.all(removals, &[FailureKind::NotFound]).await;
        removed.map_err(|(at, failure)| {
            failure.problem("remove the file", self.relative(&self.journal_folder.child(&names[at])))
        })
    }

    /// One round of syncs.
    pub async fn sync(&self, files: Vec<HostPath>, folders: Vec<HostPath>) -> Result<(), Problem> {
        let synced = sync_round(self.io, self.abilities, &self.root, files, folders).await;
        synced.map_err(|(path, failure)| failure.problem("sync to the disk", self.relative(&path)))
    }

    /// Round 1: `files` of the journal's folder, and every folder from there up to the root.
    pub async fn sync_journal(&self, files: Vec<HostPath>) -> Result<(), Problem> {
        self.sync(files, vec![self.journal_folder.clone(), self.state.clone(), self.root.clone()]).await
    }

    /// Sets permissions, on a host that has any. It returns the first failure, unless that only says that the path is
    /// gone or another user's, or that the file system has no permissions.
    pub async fn set_access(&self, rules: Vec<(HostPath, AccessRule)>) -> Result<(), Problem> {
        if !self.abilities.access {
            return Ok(());
        }
        let requests = rules.iter().cloned().map(|(path, rule)| Request::SetAccess { path, rule }).collect();
        let harmless = [FailureKind::NotFound, FailureKind::Denied, FailureKind::Unsupported];
        let set = self.io.all(requests, &harmless).await;
        set.map_err(|(at, failure)| failure.problem("set the permissions", self.relative(&rules[at].0)))
    }

    /// Gives `paths` the root's permissions. If that fails, this user's work can still go on.
    pub async fn copy_root_permissions(&self, paths: Vec<HostPath>) {
        let rules = paths.into_iter().map(|path| (path, AccessRule::Like(self.root.clone())));
        _ = self.set_access(rules.collect()).await;
    }

    /// Makes sure of a real folder in the state folder. Its name is not synced.
    pub async fn state_subfolder(&self, folder: &HostPath) -> Result<(), Failure> {
        match self.io.inspect(vec![folder.clone()]).await.remove(0)? {
            Some(found) if found.kind == EntryKind::Folder => Ok(()),
            Some(_) => Err(FailureKind::WrongKind.into()),
            None => {
                self.io.one(Request::MakeFolder(folder.clone())).await?;
                self.copy_root_permissions(vec![folder.clone()]).await;
                Ok(())
            }
        }
    }

    /// Looks at `paths` from the root down, so that no link is ever gone through, and refuses any link on the way.
    pub async fn inspect_paths(&self, paths: Vec<ProjectPath>) -> Result<Inspected, Problem> {
        let folders: BTreeSet<_> = paths.iter().flat_map(ProjectPath::folders).collect();
        let levels = by_depth(paths.iter().chain(&folders).collect::<BTreeSet<_>>());
        let root = self.io.follow(vec![self.root.clone()]).await.remove(0);
        let mut found = Inspected::from([(
            ProjectPath::root(),
            root.map_err(|failure| failure.problem("open the project's folder", &self.root))?.1,
        )]);
        for mut level in levels {
            level.retain(|path| found.contains_key(&path.folder()));
            let replies = self.io.inspect(level.iter().map(|path| self.root.at(path)).collect()).await;
            for (path, reply) in level.into_iter().zip(replies) {
                let Some(metadata) = reply.map_err(|failure| failure.problem("look at it", path))? else {
                    continue;
                };
                if folders.contains(path) && metadata.kind != EntryKind::Folder {
                    let (code, cause) = match metadata.kind {
                        EntryKind::Link => {
                            (Code::DirectoryLink, "is a link, and a save never goes through one")
                        }
                        _ => (Code::DestinationExists, "is a file, where a folder is needed"),
                    };
                    let hint = "Replace it with a real folder.";
                    return Err(Problem::error(code, format!("`{path}` {cause}"), hint).in_file(path));
                }
                found.insert(path.clone(), metadata);
            }
        }
        Ok(found)
    }

    pub async fn digests(&self, paths: Vec<HostPath>) -> Result<Vec<PathContent>, Problem> {
        let replies = self.io.digest(paths.clone()).await.into_iter().zip(paths);
        let content = |(reply, path): (Result<Option<Summary>, Failure>, _)| match reply {
            Ok(summary) => {
                Ok(summary.map_or(PathContent::Nothing, |summary| PathContent::File(summary.digest)))
            }
            Err(failure) if failure.kind == FailureKind::WrongKind => Ok(PathContent::Folder),
            Err(failure) => Err(failure.problem("read the file", self.relative(&path))),
        };
        replies.map(content).collect()
    }

    /// The journal at `path`, or `None` with the digest of its bytes if its checksum is bad.
    pub async fn read_journal(
        &self,
        path: &HostPath,
    ) -> Result<(Option<Result<Journal, Problem>>, Digest), Problem> {
        let bytes = read_whole(self.io, path.clone(), &Limits::default())
            .await
            .map_err(|problem| problem.in_file(self.relative(path)))?;
        Ok((
            Journal::decode(&bytes)
                .map(|journal| journal.map_err(|problem| problem.in_file(self.relative(path)))),
            Digest::of(&bytes),
        ))
    }

    /// Makes folders durably, before anything is renamed into them: a power cut that kept such a rename but not its
    /// folder would lose the file.
    pub async fn make_folders(&self, folders: &[ProjectPath]) -> Result<(), Problem> {
        for level in by_depth(folders) {
            let requests = level.iter().map(|folder| Request::MakeFolder(self.root.at(folder))).collect();
            let made = self.io.all(requests, &[FailureKind::Exists]).await;
            made.map_err(|(at, failure)| failure.problem("make the folder", level[at]))?;
        }
        self.sync(Vec::new(), folders.iter().map(|folder| self.root.at(&folder.folder())).collect()).await
    }

    /// Removes those of `folders` that are empty, durably.
    pub async fn remove_folders(&self, folders: &[ProjectPath]) -> Result<(), Problem> {
        for level in by_depth(folders).into_iter().rev() {
            let requests = level.iter().map(|folder| Request::RemoveFolder(self.root.at(folder))).collect();
            let removed = self
                .io
                .all(requests, &[FailureKind::Exists, FailureKind::NotFound, FailureKind::WrongKind])
                .await;
            removed.map_err(|(at, failure)| failure.problem("remove the folder", level[at]))?;
        }
        self.sync_existing(folders.iter().map(ProjectPath::folder).collect()).await
    }

    pub async fn sync_existing(&self, folders: BTreeSet<ProjectPath>) -> Result<(), Problem> {
        let paths: Vec<_> = folders.iter().map(|folder| self.root.at(folder)).collect();
        let found = self.io.inspect(paths.clone()).await;
        let existing = paths.into_iter().zip(found).filter(|(_, found)| !matches!(found, Ok(None)));
        self.sync(Vec::new(), existing.map(|(path, _)| path).collect()).await
    }

    pub async fn lock(&self, exclusive: bool) -> Result<(), Failure> {
        self.io.one(Request::Lock { path: self.lock_file(), exclusive }).await.map(drop)
    }

    pub async fn unlock(&self) {
        _ = self.io.one(Request::Unlock(self.lock_file())).await;
    }

    pub fn lock_problem(&self, failure: &Failure) -> Problem {
        if failure.kind != FailureKind::Busy {
            return failure.problem("lock the project", self.relative(&self.lock_file()));
        }
        let message = "another program is saving, recovering or reading this project";
        Problem::error(Code::Locked, message, "Try again when it is done.")
            .in_file(self.relative(&self.lock_file()))
    }
}

/// Something in the state folder is not what Scenekeep would have put there.
pub(super) fn unexpected_entry(path: &ProjectPath, kind: EntryKind) -> Problem {
    let (code, what) = if kind == EntryKind::Link {
        (Code::DirectoryLink, "a link")
    } else {
        (Code::Corrupt, "of the wrong kind")
    };
    let message = format!("`{path}` is {what}, so Scenekeep did not make it and will not use it");
    Problem::error(code, message, "Remove it.").in_file(path)
}

/// The start of a name that sorts after all of `names`, which are sorted. A clock can go back, so files are numbered.
pub(super) fn next_number(names: &[String]) -> String {
    let last = names.iter().rev().find_map(|name| name.split('-').next()?.parse::<u32>().ok());
    format!("{:010}", last.map_or(0, |last| last.saturating_add(1)))
}
