//! Shows a job a zip as a folder of the same path.

use bytes::Bytes;

use super::{Archive, damaged};
use crate::hash::Hasher;
use crate::job::{Answer, Failure, FailureKind, Host, Io, MemoryHost, Reply, Request, Step, Summary};
use crate::path::{HostPath, ProjectPath};
use crate::problem::Problem;

/// Runs `step`, which sees nothing but the zip's files. It also returns a problem for each that could not be read.
pub(crate) async fn run_inside<T: Send>(
    io: &Io,
    archive: &Archive,
    mut step: Step<T>,
) -> (T, Vec<(ProjectPath, Problem)>) {
    let folders = archive.paths().map(|path| (archive.file.at(path).to_string(), Bytes::new())).collect();
    let mut mount = Mount { io, archive, folders, unreadable: Vec::new() };
    loop {
        let mut job = match step {
            Step::Done(result) => return (result, mount.unreadable),
            Step::Wait(job) => job,
        };
        let progress = job.progress();
        io.report(progress.stage, progress.done, progress.total);
        let mut replies = Vec::new();
        for request in job.requests().to_vec() {
            replies.push(mount.answer(&request).await);
        }
        if io.check_cancelled().is_err() {
            job.cancel();
        }
        step = job.resume(replies);
    }
}

struct Mount<'a> {
    io: &'a Io,
    archive: &'a Archive,
    /// Every file, empty. It answers all that is not about content.
    folders: MemoryHost,
    unreadable: Vec<(ProjectPath, Problem)>,
}

impl Mount<'_> {
    async fn answer(&mut self, request: &Request) -> Reply {
        match (request, self.folders.perform(std::slice::from_ref(request)).remove(0)?) {
            (Request::Inspect(path), Answer::Metadata(mut metadata)) => {
                metadata.size = self.size(path);
                Ok(Answer::Metadata(metadata))
            }
            (Request::Read { path, range }, _) => {
                let (mut bytes, mut offset) = (Vec::new(), 0);
                let take = |piece: &[u8]| {
                    let within =
                        |position: u64| position.saturating_sub(offset).min(piece.len() as u64) as usize;
                    bytes.extend_from_slice(&piece[within(range.start.min(range.end))..within(range.end)]);
                    offset += piece.len() as u64;
                };
                self.read(path, range.end, take).await?;
                Ok(Answer::Bytes { bytes: bytes.into(), size: self.size(path) })
            }
            (Request::Digest(path), _) => {
                let mut hasher = Hasher::default();
                self.read(path, u64::MAX, |piece| hasher.update(piece)).await?;
                Ok(Answer::Summary(Summary { size: self.size(path), digest: hasher.finish() }))
            }
            (_, answer) => Ok(answer),
        }
    }

    fn size(&self, file: &HostPath) -> u64 {
        file.inside(&self.archive.file)
            .and_then(|path| self.archive.entries.get(&path))
            .map_or(0, |entry| entry.size)
    }

    async fn read(
        &mut self,
        file: &HostPath,
        end: u64,
        take: impl FnMut(&[u8]) + Send,
    ) -> Result<(), Failure> {
        let path = file.inside(&self.archive.file).ok_or(FailureKind::NotFound)?;
        let entry = self.archive.entries.get(&path).ok_or(FailureKind::NotFound)?;
        let result = entry.read(self.io, &self.archive.file, end, take).await;
        if let Err(failure) = &result
            && self.io.check_cancelled().is_ok()
        {
            self.unreadable.push((path, damaged(failure)));
        }
        result
    }
}
