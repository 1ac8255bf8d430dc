//! Reads an export's files once each, to hash them and perhaps to copy them, and notices any that changes meanwhile.

use super::planned_file::PlannedFile;
use super::{ExportPlan, Manifest};
use crate::job::{AccessRule, FailureKind, Io, Part, Request, Stage, Summary};
use crate::output::changed_while_reading;
use crate::path::HostPath;
use crate::problem::{Error, Problem, Result};
use crate::save::ReadLock;

/// A batch is small enough for progress to move and a cancel to be prompt, unless one file is larger.
const COPY_BATCH_BYTES: u64 = 96 << 20;
const COPY_BATCH_FILES: usize = 1024;

/// The indices of `sizes` in batches, largest first, so that no batch waits for one large file among small ones.
pub(crate) fn batches(sizes: &[u64]) -> Vec<Vec<usize>> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse(sizes[*at]));
    let (mut batches, mut bytes) = (Vec::<Vec<usize>>::new(), 0u64);
    for at in order {
        match batches.last_mut() {
            Some(batch) if batch.len() < 4 || batch.len() < COPY_BATCH_FILES && bytes < COPY_BATCH_BYTES => {
                batch.push(at)
            }
            _ => {
                batches.push(vec![at]);
                bytes = 0;
            }
        }
        bytes = bytes.saturating_add(sizes[at]);
    }
    batches
}

impl ExportPlan {
    /// Hashes every file, and with `into`, copies it there in the same pass.
    pub(crate) async fn transfer(&self, io: &Io, into: Option<&HostPath>) -> Result<Manifest> {
        let lock = ReadLock::take(io, &self.graph.root.location.folder).await?;
        let sources = self.read_sources(io, (0..self.files.len()).collect(), into).await?;
        if let Some(folder) = into {
            let rewritten: Vec<_> = self
                .files
                .iter()
                .filter_map(|file| Some((&file.path, &file.rewritten.as_ref()?.parts)))
                .collect();
            let writes = rewritten
                .iter()
                .map(|(path, parts)| Request::Write {
                    path: folder.at(path),
                    parts: parts.to_vec(),
                    like: None,
                })
                .collect();
            io.all(writes, &[])
                .await
                .map_err(|(at, failure)| failure.problem("write the file", rewritten[at].0))?;

            let copied = self.files.iter().zip(self.executables(io).await?).zip(&sources);
            let executables: Vec<_> = copied
                .filter(|((_, executable), source)| *executable && source.is_some())
                .map(|((file, _), _)| &file.path)
                .collect();
            let requests = executables
                .iter()
                .map(|path| Request::SetAccess { path: folder.at(path), rule: AccessRule::Executable });
            // Some file systems have no such bit, and refuse to set it.
            io.all(requests.collect(), &[FailureKind::Denied, FailureKind::Unsupported])
                .await
                .map_err(|(at, failure)| failure.problem("make the file executable", executables[at]))?;
        }
        self.confirm(io, lock, sources).await
    }

    /// Whether each file's source is executable.
    pub(super) async fn executables(&self, io: &Io) -> Result<Vec<bool>, Problem> {
        if !io.abilities().await.access {
            return Ok(vec![false; self.files.len()]);
        }
        let found = io.access(self.files.iter().map(|file| file.source.clone()).collect()).await;
        let executables = self.files.iter().zip(found).map(|(file, found)| {
            let access = found.map_err(|failure| failure.problem("read the file", &file.path))?;
            Ok(access.is_some_and(|access| access.executable))
        });
        executables.collect()
    }

    /// Hashes, and perhaps copies, the files whose numbers are in `which`. The result has a place for every file.
    pub(crate) async fn read_sources(
        &self,
        io: &Io,
        which: Vec<usize>,
        into: Option<&HostPath>,
    ) -> Result<Vec<Option<Summary>>, Problem> {
        let sizes: Vec<_> = which.iter().map(|at| self.files[*at].size).collect();
        let (mut sources, mut done, total) = (vec![None; self.files.len()], 0, sizes.iter().sum());
        let (stage, action) = if into.is_some() {
            (Stage::Writing, "copy the file")
        } else {
            (Stage::Hashing, "read the file")
        };
        for batch in batches(&sizes) {
            let batch: Vec<_> = batch.into_iter().map(|nth| which[nth]).collect();
            io.report(stage, done, total);
            let request = |file: &PlannedFile| match into.filter(|_| file.rewritten.is_none()) {
                Some(folder) => Request::write(folder.at(&file.path), Part::file(file.source.clone())),
                None => Request::Digest(file.source.clone()),
            };
            let requests = batch.iter().map(|at| request(&self.files[*at])).collect();
            let replies = io.cancellable(io.summaries(requests)).await?;
            for (at, reply) in batch.into_iter().zip(replies) {
                let file = &self.files[at];
                sources[at] = match reply {
                    Err(failure) if failure.kind == FailureKind::NotFound => None,
                    other => Some(other.map_err(|failure| failure.problem(action, &file.path))?),
                };
                done += file.size;
            }
        }
        Ok(sources)
    }

    /// The manifest, unless a file has changed since the plan was made. `sources` were read under `lock`.
    pub(crate) async fn confirm(
        &self,
        io: &Io,
        lock: ReadLock,
        sources: Vec<Option<Summary>>,
    ) -> Result<Manifest> {
        // What was parsed is compared by content. For media, only the host can tell of a change during the copy.
        let now = io.inspect(self.files.iter().map(|file| file.source.clone()).collect()).await;
        lock.release(io).await;
        let mut problems = Vec::new();
        for ((file, source), now) in self.files.iter().zip(&sources).zip(now) {
            let now = now.map_err(|failure| failure.problem("read the file", &file.path))?;
            let parsed = self.graph.node(&file.path).and_then(|node| node.digest());
            let is_same = |read: Summary| {
                read.size == file.seen.size && parsed.is_none_or(|digest| digest == read.digest)
            };
            if !source.is_some_and(is_same) || now != Some(file.seen) {
                problems.push(changed_while_reading(&file.path));
            }
        }
        Error::unless_clean(problems)?;
        Ok(Manifest::new(self, sources.into_iter().flatten()))
    }
}
