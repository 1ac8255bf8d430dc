//! What a project keeps of one file's past, and which of its files are deleted.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::graph::{Finder, Options, Purpose, Root};
use crate::hash::Digest;
use crate::job::{EntryKind, Io, Step, Summary};
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::Problem;
use crate::save::{EarlierVersions, ReadLock, SaveError, Version, VersionSource};
use crate::time::Time;

/// Where a version of a file is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum VersionKind {
    /// A save deleted it, or replaced it and kept it as it keeps a deleted file.
    Deleted,
    /// It is what Scenekeep last saved.
    LastSave,
    /// A checkpoint holds it.
    Checkpoint,
    /// It is the file's `.bak`.
    Backup,
}

/// A stored version of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct FileVersion {
    /// The file.
    pub path: ProjectPath,
    /// What selects this version: the start of its SHA-256.
    pub id: String,
    /// When it was last known to be the file, in milliseconds since 1970.
    #[cfg_attr(feature = "schema", schemars(with = "u64"))]
    pub time: Time,
    /// Its bytes.
    pub size: u64,
    /// Where it is kept.
    pub kind: VersionKind,
    /// The name or id of the checkpoint that holds it.
    pub checkpoint: Option<String>,
    /// Whether the file has this content now.
    pub current: bool,
}

/// Returns the stored versions of each of `paths`, newest first. For a folder, it returns the newest version of each file that was
/// deleted from it and is still gone.
pub fn list_versions(paths: Vec<HostPath>, options: Options) -> Step<Result<Vec<FileVersion>, SaveError>> {
    Step::start(async move |io| {
        let folder = root_of(&io, &paths, &options).await?;
        let read = || async {
            let root = Root::open(&io, folder.clone(), &options).await?;
            let (mut past, paths) = Past::of(&io, &root, &paths).await?;
            let mut listed = Vec::new();
            for path in &paths {
                let mut stored = past.versions(path).await?;
                if stored.is_empty() {
                    stored = past.deleted_below(path).await?;
                    stored.retain(|stored| !has_suffix(stored.listed.path.name(), ".bak"));
                }
                listed.extend(stored.into_iter().map(|stored| stored.listed));
            }
            io.take_failed_read().map_or(Ok(listed), Err)
        };
        Ok(ReadLock::around(&io, &folder, read).await??)
    })
}

/// The root for `paths`, which need not exist.
pub(super) async fn root_of(io: &Io, paths: &[HostPath], options: &Options) -> Result<HostPath, Problem> {
    let first = paths.first().ok_or_else(Problem::no_file_given)?;
    let is_folder =
        matches!(&io.follow(vec![first.clone()]).await[0], Ok((_, found)) if found.kind == EntryKind::Folder);
    let start = first.folder().filter(|_| !is_folder).unwrap_or_else(|| first.clone());
    Ok(Root::find_for_users(io, start, options).await)
}

/// A version that can be read.
pub(super) struct Stored {
    pub version: Version,
    pub listed: FileVersion,
}

/// A project's stored versions. The caller holds its lock.
pub(super) struct Past<'a> {
    pub io: &'a Io,
    pub root: &'a Root,
    pub earlier: EarlierVersions<'a>,
    finder: Finder,
}

impl<'a> Past<'a> {
    /// It returns `paths` from the root, too.
    pub async fn of(
        io: &'a Io,
        root: &'a Root,
        paths: &[HostPath],
    ) -> Result<(Self, Vec<ProjectPath>), Problem> {
        let mut placed = BTreeSet::new();
        for path in paths {
            placed.insert(root.location.place(io, path).await?);
        }
        let earlier = EarlierVersions::of(io, root, &Vec::from_iter(&placed)).await.with_deleted().await;
        Ok((Self { io, root, earlier, finder: Finder::new(root, Purpose::Edit) }, Vec::from_iter(placed)))
    }

    async fn kind(&mut self, path: &ProjectPath) -> Result<Option<EntryKind>, Problem> {
        self.finder
            .kinds(self.io, std::slice::from_ref(path))
            .await
            .remove(0)
            .map_err(|problem| problem.in_file(path))
    }

    /// The digest of the file at `path`, if there is one.
    pub async fn current(&mut self, path: &ProjectPath) -> Result<Option<Digest>, Problem> {
        if self.kind(path).await? != Some(EntryKind::File) {
            return Ok(None);
        }
        let found = self.io.digest(vec![self.root.folder().at(path)]).await.remove(0);
        Ok(found.map_err(|failure| failure.problem("read the file", path))?.map(|summary| summary.digest))
    }

    /// Each content that the file at `path` has had, newest first.
    pub async fn versions(&mut self, path: &ProjectPath) -> Result<Vec<Stored>, Problem> {
        if self.kind(path).await? == Some(EntryKind::Folder) {
            return Ok(Vec::new());
        }
        let (current, mut seen, mut all) = (self.current(path).await?, BTreeSet::new(), Vec::new());
        for version in self.earlier.newest_first(&mut self.finder, path).await {
            if let Some(summary) =
                version.summary(self.io).await?.filter(|summary| seen.insert(summary.digest))
            {
                all.push(Stored::new(path, version, summary, current));
            }
        }
        Ok(all)
    }

    /// The version that was last deleted from `path`, unless a file is there now.
    pub async fn deleted(&mut self, path: &ProjectPath) -> Result<Option<Stored>, Problem> {
        let Some(version) = self.earlier.deleted_at(path).await.into_iter().next() else { return Ok(None) };
        if self.kind(path).await != Ok(None) {
            return Ok(None);
        }
        Ok(version.summary(self.io).await?.map(|summary| Stored::new(path, version, summary, None)))
    }

    /// The same for each path below `folder`, sorted.
    pub async fn deleted_below(&mut self, folder: &ProjectPath) -> Result<Vec<Stored>, Problem> {
        let mut all = Vec::new();
        for path in
            Vec::from_iter(self.earlier.deleted_paths().filter(|path| path.below(folder).is_some()).cloned())
        {
            all.extend(self.deleted(&path).await?);
        }
        Ok(all)
    }
}

impl Stored {
    fn new(path: &ProjectPath, version: Version, summary: Summary, current: Option<Digest>) -> Self {
        let (kind, checkpoint) = match &version.source {
            VersionSource::Deleted(_) => (VersionKind::Deleted, None),
            VersionSource::LastSaved => (VersionKind::LastSave, None),
            VersionSource::Checkpoint(name) => (VersionKind::Checkpoint, Some(name.clone())),
            VersionSource::Backup => (VersionKind::Backup, None),
        };
        let (id, current) = (summary.digest.to_string()[..8].into(), current == Some(summary.digest));
        let listed = FileVersion {
            path: path.clone(),
            id,
            time: version.time,
            size: summary.size,
            kind,
            checkpoint,
            current,
        };
        Self { version, listed }
    }

    /// The folder that holds it with all else that its save deleted.
    pub fn deletion(&self) -> Option<&ProjectPath> {
        if let VersionSource::Deleted(folder) = &self.version.source { Some(folder) } else { None }
    }
}
