//! Content that is made of [`Part`]s: new bytes, and ranges of files that stay on the host.

use std::ops::Range;

use bytes::Bytes;

use super::{Io, Part, Request, Summary, joined};
use crate::hash::Hasher;
use crate::problem::Problem;

/// The most of a file that is held at once while it is hashed.
const CHUNK: u64 = 8 << 20;

/// The parts that make up `range` of the content.
pub(crate) fn slice_parts(parts: &[Part], range: Range<u64>) -> Vec<Part> {
    let (mut sliced, mut offset) = (Vec::new(), 0u64);
    for part in parts {
        let length = match part {
            Part::Bytes(bytes) => bytes.len() as u64,
            Part::File { range, .. } => range.end - range.start,
        };
        let [start, end] = [range.start, range.end].map(|at| at.saturating_sub(offset).min(length));
        offset = offset.saturating_add(length);
        if start < end {
            sliced.push(match part {
                Part::Bytes(bytes) => Part::Bytes(bytes.slice(start as usize..end as usize)),
                Part::File { path, range } => {
                    Part::File { path: path.clone(), range: range.start + start..range.start + end }
                }
            });
        }
    }
    sliced
}

impl Io {
    /// Reads the content into memory.
    pub async fn read_parts(&self, parts: &[Part]) -> Result<Bytes, Problem> {
        let ranges = parts.iter().filter_map(|part| match part {
            Part::File { path, range } => Some((path.clone(), range.clone())),
            Part::Bytes(_) => None,
        });
        let mut replies = self.read(ranges.collect()).await.into_iter();
        let mut pieces = Vec::new();
        for part in parts {
            match part {
                Part::Bytes(bytes) => pieces.push(bytes.clone()),
                Part::File { path, .. } => {
                    let read = replies
                        .next()
                        .transpose()
                        .map_err(|failure| failure.problem("read the file", path))?;
                    pieces.extend(read.map(|(bytes, _)| bytes));
                }
            }
        }
        Ok(joined(&pieces))
    }

    /// Returns the size and SHA-256 of the content. The host hashes a whole file. Ranges pass through the core, a chunk at a time.
    pub async fn summarize(&self, parts: &[Part]) -> Result<Summary, Problem> {
        match parts {
            [Part::Bytes(bytes)] => return Ok(Summary::of(bytes)),
            [whole @ Part::File { path, .. }] if *whole == Part::file(path.clone()) => {
                let mut replies =
                    self.cancellable(self.summaries(vec![Request::Digest(path.clone())])).await?;
                return replies.remove(0).map_err(|failure| failure.problem("read the file", path));
            }
            _ => {}
        }
        let (mut hasher, mut size) = (Hasher::default(), 0);
        for start in (0..).step_by(CHUNK as usize) {
            self.check_cancelled()?;
            let chunk = self.read_parts(&slice_parts(parts, start..start + CHUNK)).await?;
            hasher.update(&chunk);
            size += chunk.len() as u64;
            if (chunk.len() as u64) < CHUNK {
                break;
            }
        }
        Ok(Summary { size, digest: hasher.finish() })
    }
}
