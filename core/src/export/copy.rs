//! Reads an export's files once each, to hash them and perhaps to copy them, and notices any that changes meanwhile.

use super::{ExportPlan, Exported, Manifest, PlannedFile};
use crate::job::{Io, Part, Request, Stage, Summary};
use crate::path::HostPath;
use crate::problem::{Code, Error, Problem, Result};
use crate::save::ReadLock;

/// A batch is small enough for progress to move and a cancel to be prompt, unless one file is larger.
const BATCH_BYTES: u64 = 96 << 20;
const BATCH_FILES: usize = 1024;

/// The indices of `sizes` in batches, largest first, so that no batch waits for one large file among small ones.
pub(super) fn batches(sizes: &[u64]) -> Vec<Vec<usize>> {
    let mut order: Vec<_> = (0..sizes.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse(sizes[*at]));
    let (mut batches, mut bytes) = (Vec::<Vec<usize>>::new(), 0u64);
    for at in order {
        match batches.last_mut() {
            Some(batch) if batch.len() < 4 || batch.len() < BATCH_FILES && bytes < BATCH_BYTES => {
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

pub(crate) fn changed(file: &PlannedFile) -> Problem {
    let hint = "Wait until nothing is writing to the project, and try again.";
    Problem::error(Code::Conflict, "the file changed while it was being read", hint).in_file(&file.path)
}

impl ExportPlan {
    pub(super) async fn hashed(self, io: &Io) -> Result<Exported> {
        Ok(Exported { manifest: self.transfer(io, None).await?, problems: self.problems })
    }

    /// Hashes every file, and with `into`, copies it there in the same pass.
    pub(super) async fn transfer(&self, io: &Io, into: Option<&HostPath>) -> Result<Manifest> {
        let lock = ReadLock::take(io, &self.graph.root.folder).await?;
        let sources = self.read_sources(io, (0..self.files.len()).collect(), into).await?;
        if let Some(folder) = into {
            let rewritten: Vec<_> =
                self.files.iter().filter_map(|file| Some((&file.path, file.rewritten.clone()?))).collect();
            let writes = rewritten
                .iter()
                .map(|(path, bytes)| Request::write(folder.at(path), Part::Bytes(bytes.clone())))
                .collect();
            io.all(writes, &[])
                .await
                .map_err(|(at, failure)| failure.problem("write the file", rewritten[at].0))?;
        }
        self.confirm(io, lock, sources).await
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
        for batch in batches(&sizes) {
            let batch: Vec<_> = batch.into_iter().map(|nth| which[nth]).collect();
            io.report(if into.is_some() { Stage::Writing } else { Stage::Hashing }, done, total);
            let request = |file: &PlannedFile| match into.filter(|_| file.rewritten.is_none()) {
                Some(folder) => Request::write(folder.at(&file.path), Part::file(file.source.clone())),
                None => Request::Digest(file.source.clone()),
            };
            let requests = batch.iter().map(|at| request(&self.files[*at])).collect();
            let replies = io.cancellable(io.summaries(requests)).await?;
            for (at, reply) in batch.into_iter().zip(replies) {
                let file = &self.files[at];
                sources[at] = match reply {
                    Err(failure) if failure.kind == crate::job::FailureKind::NotFound => None,
                    other => Some(other.map_err(|it| {
                        it.problem(if into.is_some() { "copy the file" } else { "read the file" }, &file.path)
                    })?),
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
            let parsed = self.graph.nodes.get(&file.path).and_then(|node| node.digest());
            let is_same = |read: Summary| {
                read.size == file.seen.size && parsed.is_none_or(|digest| digest == read.digest)
            };
            if !source.is_some_and(is_same) || now != Some(file.seen) {
                problems.push(changed(file));
            }
        }
        Error::unless_clean(problems)?;
        Ok(Manifest::new(self, sources.into_iter().flatten()))
    }
}
