//! Passes files through the core in bounded batches, for the outputs that compress them.

use std::collections::VecDeque;

use bytes::Bytes;

use super::PlannedFile;
use super::copy::changed;
use super::outlet::Outlet;
use crate::hash::Hasher;
use crate::job::{Answer, FailureKind, Io, Request, Stage, Summary};
use crate::parallel;
use crate::problem::Problem;

/// The most of one file that is held at once, and the most of all. Every chunk size divides it.
pub(crate) const PORTION: u64 = 8 << 20;
pub(crate) const BATCH_FILES: usize = 1024;

/// What a feed reads.
pub(crate) enum Content<'a> {
    /// The source as it is on the host.
    Source(&'a PlannedFile),
    Bytes(Bytes),
}

impl<'a> Content<'a> {
    /// What an export holds for `file`.
    pub fn of(file: &'a PlannedFile) -> Self {
        file.rewritten.clone().map_or(Self::Source(file), Self::Bytes)
    }

    pub fn size(&self) -> u64 {
        match self {
            Self::Source(file) => file.size,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }
}

/// A part of a file. One that is no larger than [`PORTION`] comes whole.
pub(crate) struct Portion {
    /// The number that the file was queued with.
    pub file: usize,
    pub file_size: u64,
    pub start: u64,
    pub bytes: Bytes,
}

impl Portion {
    pub fn is_last(&self) -> bool {
        self.start + self.bytes.len() as u64 == self.file_size
    }

    pub fn is_whole(&self) -> bool {
        self.start == 0 && self.is_last()
    }

    pub fn chunks(&self, size: u64) -> Vec<Bytes> {
        self.bytes.chunks(size as usize).map(|chunk| self.bytes.slice_ref(chunk)).collect()
    }
}

#[derive(Default)]
pub(crate) struct Feed<'a> {
    queue: VecDeque<(usize, Content<'a>)>,
    /// How much of the first in the queue has been given, and the hash of that.
    given: u64,
    hasher: Hasher,
    done: u64,
    total: u64,
}

impl<'a> Feed<'a> {
    pub fn push(&mut self, file: usize, content: Content<'a>) {
        self.total += content.size();
        self.queue.push_back((file, content));
    }

    /// The next portions, at most one of each file, and none once all are given. They are read while `outlet` writes.
    pub async fn next(&mut self, io: &Io, outlet: &mut Outlet) -> Result<Vec<Portion>, Problem> {
        io.go_on()?;
        io.report(Stage::Writing, self.done, self.total);
        let (mut portions, mut reads, mut requests, mut held) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while let Some((file, content)) =
            self.queue.front().filter(|_| held < PORTION && portions.len() < BATCH_FILES)
        {
            let (file_size, start) = (content.size(), self.given);
            let end = file_size.min(start + PORTION);
            if held + end - start > PORTION {
                break;
            }
            let bytes = match content {
                Content::Bytes(bytes) => bytes.slice(start as usize..end as usize),
                Content::Source(source) => {
                    reads.push((portions.len(), *source, end - start));
                    requests.push(Request::Read { path: source.source.clone(), range: start..end });
                    Bytes::new()
                }
            };
            portions.push(Portion { file: *file, file_size, start, bytes });
            held += end - start;
            self.given = if end == file_size { 0 } else { end };
            if end == file_size {
                self.queue.pop_front();
            }
        }
        for ((at, file, length), reply) in reads.into_iter().zip(outlet.flush_with(requests).await?) {
            portions[at].bytes = match reply {
                Ok(Answer::Bytes { bytes, size }) if (size, bytes.len() as u64) == (file.size, length) => {
                    bytes
                }
                Err(failure) if failure.kind != FailureKind::NotFound => {
                    return Err(failure.problem("read the file", &file.path));
                }
                _ => return Err(changed(file)),
            };
        }
        self.done += held;
        Ok(portions)
    }

    /// Gives `work` of each portion, and with each last one, the summary of its file. The two are done side by side.
    pub fn process<T: Send>(
        &mut self,
        portions: &[Portion],
        work: impl Fn(&Portion) -> T + Sync,
    ) -> Vec<(T, Option<Summary>)> {
        let carried = &self.hasher;
        let results = parallel::map(portions.iter().collect(), |portion| {
            let hash = || {
                let mut hasher = if portion.start == 0 { Hasher::default() } else { carried.clone() };
                hasher.update(&portion.bytes);
                hasher
            };
            parallel::join(|| work(portion), hash)
        });
        let finish = |(portion, (result, hasher)): (&Portion, (T, Hasher))| {
            if portion.is_last() {
                return (result, Some(Summary { size: portion.file_size, digest: hasher.finish() }));
            }
            self.hasher = hasher;
            (result, None)
        };
        portions.iter().zip(results).map(finish).collect()
    }
}
