//! The earlier versions of a file: the last one saved, those in checkpoints, its backup, and those that were deleted.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use bytes::Bytes;

use super::backup::backup_of;
use super::checkpoint::Checkpoint;
use super::checkpoint_store::CheckpointStore;
use super::deleted::{Deletion, deleted_files};
use super::last_saved::{SavedCopies, saved_copies};
use super::move_log::{MoveLog, Moves};
use super::store::Store;
use crate::graph::{Finder, Lookup, Root};
use crate::hash::Digest;
use crate::job::{Io, Part, Summary};
use crate::limits::Limit;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};
use crate::time::Time;

/// Where a version is kept.
pub(crate) enum VersionSource {
    LastSaved,
    /// With its name, or else its id.
    Checkpoint(String),
    Backup,
    /// With the folder that holds all that one save deleted.
    Deleted(ProjectPath),
}

/// One version of a document.
pub(crate) struct Version {
    pub source: VersionSource,
    /// The last time at which it is known to have been the document, or 0.
    pub time: Time,
    /// The document's path then.
    pub path: ProjectPath,
    /// Says which [moves](EarlierVersions::moves_since) it has missed.
    pub epoch: usize,
    pub file: HostPath,
    range: Range<u64>,
    digest: Option<Digest>,
}

impl Version {
    /// Its content, as it is stored.
    pub fn content(&self) -> Part {
        Part::File { path: self.file.clone(), range: self.range.clone() }
    }

    /// Its size and hash, unless it is gone, is another user's or fails its hash.
    pub async fn summary(&self, io: &Io) -> Result<Option<Summary>, Problem> {
        if io.is_denied(&self.file).await {
            return Ok(None);
        }
        match io.summarize(&[self.content()]).await {
            Ok(summary) => Ok(self.digest.is_none_or(|digest| digest == summary.digest).then_some(summary)),
            Err(problem) if problem.code == Code::MissingFile => Ok(None),
            Err(problem) => Err(problem),
        }
    }

    /// Its bytes, unless they can't be read or fail their hash.
    ///
    /// A read that fails for another reason than absence makes the commit fail, so no older version wins by chance.
    pub async fn read(&self, io: &Io, root: &Root) -> Option<Bytes> {
        let (_, size) = io.read(vec![(self.file.clone(), 0..0)]).await.remove(0).ok()?;
        let length = self.range.end.min(size).saturating_sub(self.range.start);
        root.rules.limits.allow(Limit::DocumentBytes, length, "bytes in one document").ok()?;
        let (bytes, _) = io.read(vec![(self.file.clone(), self.range.clone())]).await.remove(0).ok()?;
        self.digest.is_none_or(|digest| digest == Digest::of(&bytes)).then_some(bytes)
    }
}

/// What a project keeps of some documents' past.
pub(crate) struct EarlierVersions<'a> {
    store: Store<'a>,
    root: &'a Root,

    saved: Vec<SavedCopies>,
    checkpoints: Vec<Checkpoint>,
    log: MoveLog,
    deleted: BTreeMap<ProjectPath, Vec<Deletion>>,
    /// The moves since each epoch that has been asked about, and their inverse.
    moves: BTreeMap<usize, [Moves; 2]>,
}

impl<'a> EarlierVersions<'a> {
    /// The caller holds the project's lock.
    pub async fn of(io: &'a Io, root: &'a Root, paths: &[&ProjectPath]) -> Self {
        let store = Store::new(io, &root.location.folder).await;
        let saved = saved_copies(&store, paths).await;
        let checkpoints =
            CheckpointStore::read(Store::new(io, &root.location.folder).await, root.clone()).await;
        Self {
            root,
            saved,
            checkpoints: checkpoints.map(|stored| stored.listing.checkpoints).unwrap_or_default(),
            log: MoveLog::read(&store).await,
            deleted: BTreeMap::new(),
            moves: BTreeMap::new(),
            store,
        }
    }

    /// Adds the files that saves have deleted. One that a move wrote anew at another path was not deleted.
    pub async fn with_deleted(mut self) -> Self {
        self.deleted = deleted_files(&self.store).await;
        self.deleted.retain(|path, deletions| {
            deletions.retain(|deletion| !self.log.has_moved(&deletion.save, deletion.time, path));
            !deletions.is_empty()
        });
        self
    }

    /// The paths that files were deleted from, sorted.
    pub fn deleted_paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.deleted.keys()
    }

    /// The deleted versions that were at `path`, newest first.
    pub async fn deleted_at(&mut self, path: &ProjectPath) -> Vec<Version> {
        let mut all = Vec::new();
        for Deletion { time, folder, .. } in self.deleted.get(path).cloned().unwrap_or_default() {
            let ((epoch, _), file) = (self.origin(path, time).await, self.store.root.at(&folder).at(path));
            let source = VersionSource::Deleted(folder);
            all.push(Version {
                source,
                time,
                path: path.clone(),
                epoch,
                file,
                range: 0..u64::MAX,
                digest: None,
            });
        }
        all
    }

    /// The deleted versions of the file at `path`, under that path or any that it was moved from.
    async fn deleted_versions(&mut self, path: &ProjectPath) -> Vec<Version> {
        let mut all = self.deleted_at(path).await;
        for old in self.log.former_paths(path) {
            for version in self.deleted_at(&old).await {
                if self.moves_since(version.epoch).get(&old) == Some(path) {
                    all.push(version);
                }
            }
        }
        all
    }

    /// The moves that a version has missed.
    pub fn moves_since(&self, epoch: usize) -> &Moves {
        &self.moves[&epoch][0]
    }

    /// The epoch of `time`, and where the file at `path` was then.
    async fn origin(&mut self, path: &ProjectPath, time: Time) -> (usize, ProjectPath) {
        let epoch = self.log.epoch(time);
        if !self.moves.contains_key(&epoch) {
            let moves = self.log.since(epoch, self.store.io, self.root).await;
            let inverse = moves.iter().map(|(from, to)| (to.clone(), from.clone())).collect();
            self.moves.insert(epoch, [moves, inverse]);
        }
        (epoch, self.moves[&epoch][1].get(path).unwrap_or(path).clone())
    }

    /// The versions of the document at `path`, newest first.
    pub async fn newest_first(&mut self, finder: &mut Finder, path: &ProjectPath) -> Vec<Version> {
        let mut all = self.deleted_versions(path).await;
        for at in 0..self.saved.len() {
            // What a save wrote already allows for that save's own moves.
            let time = self.saved[at].time;
            let (epoch, path) = self.origin(path, Time(time.0.saturating_add(1))).await;
            if let Some((range, digest)) = self.saved[at].documents.get(&path).cloned() {
                let file = self.saved[at].file.clone();
                all.push(Version {
                    source: VersionSource::LastSaved,
                    time,
                    path,
                    epoch,
                    file,
                    range,
                    digest: Some(digest),
                });
            }
        }
        let mut seen = BTreeSet::new();
        for at in (0..self.checkpoints.len()).rev() {
            let (epoch, path) = self.origin(path, self.checkpoints[at].time).await;
            let Checkpoint { id, name, time, files, .. } = &self.checkpoints[at];
            if let Some(digest) = files.get(&path).copied().filter(|digest| seen.insert(*digest)) {
                let source = VersionSource::Checkpoint(name.as_ref().unwrap_or(id).clone());
                let file = self.store.object(digest);
                all.push(Version {
                    source,
                    time: *time,
                    path,
                    epoch,
                    file,
                    range: 0..u64::MAX,
                    digest: Some(digest),
                });
            }
        }
        let backup =
            finder.resolve(self.store.io, &[Lookup::at_root(backup_of(path).as_str())]).await.remove(0);
        if let Some(file) = backup.target.map(|backup| self.root.location.folder.at(&backup)) {
            let found = self.store.io.follow(vec![file.clone()]).await.remove(0);
            let time = found.map_or(Time(0), |(_, metadata)| metadata.modified);
            let (epoch, path) = self.origin(path, time).await;
            all.push(Version {
                source: VersionSource::Backup,
                time,
                path,
                epoch,
                file,
                range: 0..u64::MAX,
                digest: None,
            });
        }
        // The sort is stable. Of one save, what it wrote thus comes before the checkpoint and the backup that it took.
        all.sort_by_key(|version| std::cmp::Reverse(version.time));
        all
    }
}
