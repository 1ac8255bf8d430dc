//! Passes files through the core in bounded batches, for the outputs that compress them.

use std::collections::VecDeque;

use bytes::Bytes;

use super::OutputWriter;
use crate::hash::Hasher;
use crate::job::{Answer, FailureKind, Io, Part, Request, Stage, Summary, slice_parts};
use crate::parallel;
use crate::path::{HostPath, ProjectPath};
use crate::problem::{Code, Problem};

/// The most of one file that is held at once, and the most of all. Every chunk size divides it.
pub(crate) const BATCH_BYTES: u64 = 8 << 20;
pub(crate) const BATCH_FILES: usize = 1024;

pub(crate) fn changed_while_reading(path: &ProjectPath) -> Problem {
    let hint = "Wait until nothing is writing to the project, and try again.";
    Problem::error(Code::Conflict, "the file changed while it was being read", hint).in_file(path)
}

/// What a [`ChunkReader`] reads.
#[derive(Clone)]
pub(crate) enum Content<'a> {
    /// A file on the host, which problems call `path`. It is a conflict if its size is no longer `size`.
    File {
        source: &'a HostPath,
        path: &'a ProjectPath,
        size: u64,
    },
    /// New bytes, and ranges of files.
    Parts {
        parts: &'a [Part],
        size: u64,
    },
    Bytes(Bytes),
}

impl Content<'_> {
    pub fn size(&self) -> u64 {
        match self {
            Self::File { size, .. } | Self::Parts { size, .. } => *size,
            Self::Bytes(bytes) => bytes.len() as u64,
        }
    }
}

/// A part of a file. One that is no larger than [`BATCH_BYTES`] comes whole.
pub(crate) struct Segment {
    /// The number that the file was queued with.
    pub file: usize,
    pub file_size: u64,
    pub start: u64,
    pub bytes: Bytes,
}

impl Segment {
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

/// Reads a queue of files through the host, a batch at a time, and hashes them on the way.
///
/// [`push`](Self::push) each file. Then call [`next`](Self::next) and [`process`](Self::process) in turn, until `next`
/// returns nothing.
#[derive(Default)]
pub(crate) struct ChunkReader<'a> {
    queue: VecDeque<(usize, Content<'a>)>,
    /// How much of the first in the queue has been returned, and the hash of that.
    position: u64,
    hasher: Hasher,
    done: u64,
    total: u64,
}

impl<'a> ChunkReader<'a> {
    pub fn push(&mut self, file: usize, content: Content<'a>) {
        self.total += content.size();
        self.queue.push_back((file, content));
    }

    /// The next segments, at most one of each file, and none once all are read. They are read while `writer` writes.
    pub async fn next(&mut self, io: &Io, writer: &mut OutputWriter) -> Result<Vec<Segment>, Problem> {
        io.check_cancelled()?;
        io.report(Stage::Writing, self.done, self.total);
        let (mut segments, mut reads, mut requests, mut held) = (Vec::new(), Vec::new(), Vec::new(), 0);
        while let Some((file, content)) =
            self.queue.front().filter(|_| held < BATCH_BYTES && segments.len() < BATCH_FILES)
        {
            let (file_size, start) = (content.size(), self.position);
            let end = file_size.min(start + BATCH_BYTES);
            if held + end - start > BATCH_BYTES {
                break;
            }
            let bytes = match content {
                Content::Bytes(bytes) => bytes.slice(start as usize..end as usize),
                Content::Parts { parts, .. } => io.read_parts(&slice_parts(parts, start..end)).await?,
                Content::File { source, path, .. } => {
                    reads.push((segments.len(), *path, end - start));
                    requests.push(Request::Read { path: (*source).clone(), range: start..end });
                    Bytes::new()
                }
            };
            segments.push(Segment { file: *file, file_size, start, bytes });
            held += end - start;
            self.position = if end == file_size { 0 } else { end };
            if end == file_size {
                self.queue.pop_front();
            }
        }
        for ((at, path, length), reply) in reads.into_iter().zip(writer.flush_with(requests).await?) {
            segments[at].bytes = match reply {
                Ok(Answer::Bytes { bytes, size })
                    if (size, bytes.len() as u64) == (segments[at].file_size, length) =>
                {
                    bytes
                }
                Err(failure) if failure.kind != FailureKind::NotFound => {
                    return Err(failure.problem("read the file", path));
                }
                _ => return Err(changed_while_reading(path)),
            };
        }
        self.done += held;
        Ok(segments)
    }

    /// Returns `work`'s result for each segment, and with each last one, the summary of its file.
    /// The two are done side by side.
    pub fn process<T: Send>(
        &mut self,
        segments: &[Segment],
        work: impl Fn(&Segment) -> T + Sync,
    ) -> Vec<(T, Option<Summary>)> {
        let carried = &self.hasher;
        let results = parallel::map(segments.iter().collect(), |segment| {
            let hash = || {
                let mut hasher = if segment.start == 0 { Hasher::default() } else { carried.clone() };
                hasher.update(&segment.bytes);
                hasher
            };
            parallel::join(|| work(segment), hash)
        });
        let finish = |(segment, (result, hasher)): (&Segment, (T, Hasher))| {
            if segment.is_last() {
                return (result, Some(Summary { size: segment.file_size, digest: hasher.finish() }));
            }
            self.hasher = hasher;
            (result, None)
        };
        segments.iter().zip(results).map(finish).collect()
    }
}
