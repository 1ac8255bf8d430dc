//! Reading an entry: which bytes of which packages it takes, and then decoding and checking them.

use std::borrow::Cow;
use std::ops::Range;

use bytes::Bytes;

use super::codec::decode;
use super::format::{HEADER_SIZE, Storage, joined, window};
use super::index::Package;
use super::stack::Entry;
use crate::hash::Digest;
use crate::limits::Limit;
use crate::problem::{Code, Problem};

/// Bytes that a [`Reading`] needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Need {
    /// Which of the stack's packages they are in.
    pub layer: usize,
    /// Where they are in its file.
    pub range: Range<u64>,
}

/// A read that waits for its bytes. It owns all that it needs, so any thread may finish it at any time.
///
/// ```
/// use scenekeep_core::package::{Item, Reader, Writer};
/// use scenekeep_core::Limits;
///
/// let file = Writer::new().with(Item::new("hello.txt".parse()?, "Hello, world")).to_bytes()?;
/// let stack = Reader::new("hello.skpack", file.clone(), Limits::default())?.stack().clone();
/// let reading = stack.get("hello.txt").unwrap().reading_part(7..12)?;
/// let fetched = reading.needs().map(|need| file.slice(need.range.start as usize..need.range.end as usize));
/// assert_eq!(reading.finish(&fetched.collect::<Vec<_>>())?, "world");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reading {
    /// The entry's own chunks.
    top: Run,
    /// For a delta, the chunks of the entry that it starts from, in order, and so on down.
    below: Vec<Vec<Run>>,
    /// Set if all of the content is read.
    digest: Option<Digest>,
}

/// Neighbouring chunks of one entry.
#[derive(Clone, Debug)]
struct Run {
    package: Package,
    entry: u32,
    need: Need,
    chunks: Range<u32>,
    chunk_size: u64,
    /// The content that the chunks hold, and the part of it that is wanted.
    held: Range<u64>,
    wanted: Range<u64>,
    /// For a delta, the size of the older content.
    older_size: Option<u64>,
}

impl<'a> Entry<'a> {
    /// Plans to read all of it, checked against its SHA-256.
    pub fn reading(&self) -> Result<Reading, Problem> {
        self.reading_part(0..u64::MAX)
    }

    /// Plans to read a range of it, cut short at its end. A part is checked against the CRC-32 of each chunk.
    pub fn reading_part(&self, range: Range<u64>) -> Result<Reading, Problem> {
        let end = range.end.min(self.size());
        let (wanted, limits) = (range.start.min(end)..end, &self.index().limits);
        limits.allow(Limit::DecodedBytes, end - wanted.start, "bytes in memory").map_err(|mut problem| {
            problem.message = format!("reading `{}`, {}", self.path(), problem.message);
            problem.in_file(self.package().name())
        })?;
        self.plan(wanted)
    }

    /// The same for a range that lies in the content, and that the caller keeps small.
    pub(super) fn plan(&self, wanted: Range<u64>) -> Result<Reading, Problem> {
        let digest = (wanted == (0..self.size())).then(|| self.digest());
        let mut entry = self.holder()?;
        let (top, mut below) = (entry.run(wanted)?, Vec::new());
        let mut windows = top.windows();
        while !windows.is_empty() {
            entry = entry.origin()?.holder()?;
            let chunk_size = entry.storage().chunk_size();
            let whole_chunks = |range: Range<u64>| {
                range.start / chunk_size * chunk_size
                    ..range.end.div_ceil(chunk_size).saturating_mul(chunk_size).min(entry.size())
            };
            let held = joined(windows.into_iter().map(whole_chunks).collect());
            if held.len() > 1 {
                // Scattered windows can reach far more than the part that is wanted.
                let size = held.iter().map(|range| range.end - range.start).sum();
                let allowed =
                    self.index().limits.allow(Limit::DecodedBytes, size, "bytes that a delta starts from");
                allowed.map_err(|problem| problem.in_file(self.package().name()))?;
            }
            let runs: Vec<_> = held.into_iter().map(|range| entry.run(range)).collect::<Result<_, _>>()?;
            windows = runs.iter().flat_map(Run::windows).collect();
            below.push(runs);
        }
        Ok(Reading { top, below, digest })
    }

    /// The entry that has this one's chunks.
    fn holder(mut self) -> Result<Self, Problem> {
        while self.storage() == Storage::Shared {
            self = self.origin()?;
        }
        Ok(self)
    }

    fn origin(&self) -> Result<Self, Problem> {
        self.older(self.index().name(self.record.origin))
            .filter(|older| self.storage() == Storage::Delta || older.size() == self.size())
            .ok_or_else(|| damaged(self.package(), self.at, "starts from an entry that its base lacks"))
    }

    /// The chunks that hold `wanted`, of an entry that is not shared.
    fn run(&self, wanted: Range<u64>) -> Result<Run, Problem> {
        let (index, chunk_size) = (self.index(), self.storage().chunk_size());
        let misplaced = || damaged(self.package(), self.at, "is not where the index says");
        let (first, end) = if wanted.is_empty() {
            (0, 0)
        } else {
            (wanted.start / chunk_size, wanted.end.div_ceil(chunk_size))
        };
        let held = first * chunk_size..end.saturating_mul(chunk_size).min(self.size());
        let row = |nth: u64| u32::try_from(u64::from(self.record.first_chunk) + nth).map_err(|_| misplaced());
        let chunks = row(first)?..row(end)?;

        let start = if chunks.is_empty() { HEADER_SIZE } else { index.chunk(chunks.start).offset };
        let (mut range, mut left) = (start..start, held.end - held.start);
        for chunk in chunks.clone().map(|at| index.chunk(at)) {
            let size = left.min(chunk_size);
            if chunk.offset != range.end || !(1..=size).contains(&chunk.length.into()) {
                return Err(misplaced());
            }
            (range.end, left) = (chunk.end(), left - size);
        }
        if range.start < HEADER_SIZE || range.end > index.footer.index_start {
            return Err(misplaced());
        }

        let origin = (self.storage() == Storage::Delta && end > 0).then(|| self.origin()).transpose()?;
        Ok(Run {
            package: self.package().clone(),
            entry: self.at,
            need: Need { layer: self.layer(), range },
            chunks,
            chunk_size,
            wanted: if wanted.is_empty() { held.clone() } else { wanted },
            held,
            older_size: origin.map(|origin| origin.size()),
        })
    }
}

fn damaged(package: &Package, entry: u32, how: &str) -> Problem {
    package.0.corrupt(format!("`{}` {how}", package.0.name(entry)))
}

impl Reading {
    /// The bytes to fetch: one range, and for a delta more in each package that it reaches into. A range may be
    /// empty. Entries that are neighbours by path are mostly neighbours in the file, so one read can serve several.
    pub fn needs(&self) -> impl Iterator<Item = Need> {
        self.runs().map(|run| run.need.clone())
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        std::iter::once(&self.top).chain(self.below.iter().flatten())
    }

    /// How many bytes of content finishing it decodes.
    pub(super) fn decoded_size(&self) -> u64 {
        self.runs().map(|run| run.held.end - run.held.start).sum()
    }

    /// Decodes and checks the bytes of each need, given in the same order. Stored content is not copied.
    pub fn finish(&self, fetched: &[Bytes]) -> Result<Bytes, Problem> {
        let (mut older, nothing, mut end) = (Parts::default(), Bytes::new(), self.runs().count());
        for runs in self.below.iter().rev() {
            end -= runs.len();
            let decode = |(run, at): (&Run, usize)| {
                Ok((run.held.start, run.decode(fetched.get(at).unwrap_or(&nothing), &older, false)?))
            };
            older = Parts(runs.iter().zip(end..).map(decode).collect::<Result<_, Problem>>()?);
        }
        let content = self.top.decode(fetched.first().unwrap_or(&nothing), &older, self.digest.is_some())?;
        if self.digest.is_some_and(|digest| digest != Digest::of(&content)) {
            return Err(self.top.damaged("does not match its SHA-256"));
        }
        Ok(content)
    }
}

/// Parts of some content, each with its offset, in order.
#[derive(Default)]
struct Parts(Vec<(u64, Bytes)>);

impl Parts {
    /// The bytes of `ranges` end to end, if each lies in a part.
    fn join(&self, ranges: &[Range<u64>]) -> Option<Cow<'_, [u8]>> {
        let bytes = |range: &Range<u64>| {
            let (start, part) =
                self.0[..self.0.partition_point(|(start, _)| *start <= range.start)].last()?;
            part.get(usize::try_from(range.start - start).ok()?..usize::try_from(range.end - start).ok()?)
        };
        let slices: Vec<_> = ranges.iter().map(bytes).collect::<Option<_>>()?;
        Some(if let [only] = slices[..] { only.into() } else { slices.concat().into() })
    }
}

impl Run {
    /// The older content that the chunk in row `at` refers to.
    fn window(&self, at: u32) -> Vec<Range<u64>> {
        let start = self.held.start + u64::from(at - self.chunks.start) * self.chunk_size;
        self.older_size.map_or(Vec::new(), |size| window(start, self.package.0.window_blocks(at), size))
    }

    fn windows(&self) -> Vec<Range<u64>> {
        self.older_size.map_or(Vec::new(), |_| self.chunks.clone().flat_map(|at| self.window(at)).collect())
    }

    fn damaged(&self, how: &str) -> Problem {
        damaged(&self.package, self.entry, how)
    }

    /// `older` holds every chunk's window. With `is_hashed`, the caller checks the content.
    fn decode(&self, stored: &Bytes, older: &Parts, is_hashed: bool) -> Result<Bytes, Problem> {
        let size = self.held.end - self.held.start;
        if stored.len() as u64 != self.need.range.end - self.need.range.start {
            return Err(self.damaged("is cut short"));
        }
        let is_plain = stored.len() as u64 == size;
        if is_plain && is_hashed {
            return Ok(stored.clone());
        }
        let mut content = Vec::new();
        if !is_plain && content.try_reserve_exact(usize::try_from(size).unwrap_or(usize::MAX)).is_err() {
            let message =
                format!("there is no memory for the {size} bytes of `{}`", self.package.0.name(self.entry));
            let hint = "Read it in parts, or lower the limit `decodedBytes` to refuse it sooner.";
            return Err(Problem::error(Code::LimitExceeded, message, hint).in_file(self.package.name()));
        }
        let (mut rest, mut start) = (&stored[..], self.held.start);
        for (at, chunk) in self.chunks.clone().map(|at| (at, self.package.0.chunk(at))) {
            let size = (self.held.end - start).min(self.chunk_size) as usize;
            let bytes =
                rest.split_off(..chunk.length as usize).filter(|bytes| crc32fast::hash(bytes) == chunk.crc);
            let bytes = bytes.ok_or_else(|| self.damaged("does not match its checksum"))?;
            if bytes.len() < size {
                if older.join(&self.window(at)).and_then(|older| decode(bytes, &older, &mut content))
                    != Some(size)
                {
                    return Err(self.damaged("can't be decompressed"));
                }
            } else if !is_plain {
                content.extend_from_slice(bytes);
            }
            start += size as u64;
        }
        let content = if is_plain { stored.clone() } else { content.into() };
        if self.wanted == self.held {
            return Ok(content);
        }
        Ok(content.slice(
            (self.wanted.start - self.held.start) as usize..(self.wanted.end - self.held.start) as usize,
        ))
    }
}
