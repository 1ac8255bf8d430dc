//! Streams content into a package: compressed, stored, or as its difference from the base's.

use std::collections::BTreeMap;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::codec::Encoded;
use super::description::Description;
use super::format::{DELTA_CHUNK_SIZE, PLAIN_CHUNK_SIZE, window};
use super::moved_content::{Anchors, Windows, is_searched};
use super::package_set::PackageSet;
use super::{Entry, Reading, Stack};
use crate::job::{Io, Summary};
use crate::output::{BATCH_BYTES, ChunkReader, Content, OutputWriter, Segment};
use crate::parallel;
use crate::problem::Problem;

/// Reads files in batches, encodes their chunks side by side, and passes them through a [`Builder`] to the output.
pub(super) struct ContentWriter<'a> {
    pub io: &'a Io,
    pub writer: &'a mut OutputWriter,
    pub builder: Builder,
    pub base: Option<&'a PackageSet>,
    /// For an add-on, the build whose files it leaves out.
    pub without: Option<&'a Stack>,
    /// How many it has left out.
    pub left_out: u64,
    pub store: bool,
    /// The files that are stored even if the rest are compressed. In a patch they can still be deltas.
    pub stored: FxHashSet<usize>,
    /// By the numbers that the reader's files have.
    pub descriptions: &'a [Description],
}

impl<'a> ContentWriter<'a> {
    pub async fn add_bytes(&mut self, files: Vec<(usize, Bytes)>) -> Result<Vec<(usize, Summary)>, Problem> {
        // Writing hashes a file anyway, so only one that may turn out not to be needed is hashed first.
        let has_base = self.base.is_some() || self.without.is_some();
        let known = parallel::map(files, |(at, bytes)| {
            let summary = (has_base || bytes.len() as u64 > BATCH_BYTES).then(|| Summary::of(&bytes));
            (at, Content::Bytes(bytes), summary)
        });
        self.add(known).await
    }

    /// Adds files, and returns the summary of each. Equal content is stored once, provided that a file which is larger
    /// than a segment, and may equal another, comes with its summary.
    pub async fn add(
        &mut self,
        files: Vec<(usize, Content<'_>, Option<Summary>)>,
    ) -> Result<Vec<(usize, Summary)>, Problem> {
        let (mut reader, mut coming, mut repeats) =
            (ChunkReader::default(), FxHashSet::default(), Vec::new());
        let (mut windows, mut summaries) = (Windows::new(), Vec::new());
        for (at, content, known) in files {
            let description = &self.descriptions[at];
            let namesake = self.without.and_then(|stack| stack.get(description.path.as_str()));
            let namesake = namesake.filter(|entry| description.describes(entry));
            if let Some(known) =
                known.filter(|known| namesake.is_some_and(|entry| entry.digest() == known.digest))
            {
                self.left_out += 1;
                summaries.push((at, known));
                continue;
            }
            match known.filter(|known| self.builder.has(known.digest) || !coming.insert(known.digest)) {
                Some(known) => repeats.push((at, known)),
                None => {
                    windows.extend(self.find_windows(at, &content).await?);
                    reader.push(at, content);
                }
            }
        }
        if !windows.is_empty() && !self.builder.allow_windows() {
            windows.clear();
        }
        summaries.extend(self.write_all(&mut reader, &windows).await?);
        for (at, summary) in repeats {
            self.builder.entry(self.descriptions[at].clone(), summary, false);
            summaries.push((at, summary));
        }
        Ok(summaries)
    }

    /// Reads a large file and its older version, to find the chunks whose content has come from outside their default windows.
    async fn find_windows(&mut self, file: usize, content: &Content<'_>) -> Result<Windows, Problem> {
        let mut windows = Windows::new();
        let older = self.older(file).filter(|older| is_searched(older.size(), content.size()));
        let Some((base, older)) = self.base.zip(older) else { return Ok(windows) };
        let (anchors, mut reader) = (Anchors::of(self.io, base, older).await?, ChunkReader::default());
        reader.push(file, content.clone());
        while let Some(segment) = reader.next(self.io, self.writer).await?.pop() {
            let found = parallel::map(delta_chunks(&segment).collect(), |(start, chunk)| {
                ((file, start), anchors.blocks(start, &chunk))
            });
            windows.extend(found.into_iter().filter(|(_, blocks)| !blocks.is_empty()));
        }
        Ok(windows)
    }

    async fn write_all(
        &mut self,
        reader: &mut ChunkReader<'_>,
        windows: &Windows,
    ) -> Result<Vec<(usize, Summary)>, Problem> {
        let mut summaries = Vec::new();
        loop {
            let segments = reader.next(self.io, self.writer).await?;
            if segments.is_empty() {
                return Ok(summaries);
            }
            let mut deltas = self.deltas(&segments, windows).await?;
            // Where no part of a delta pays, the file is better off without its base.
            for segment in segments.iter().filter(|segment| segment.is_whole()) {
                if deltas
                    .get(&segment.file)
                    .is_some_and(|chunks| !chunks.iter().any(|chunk| chunk.is_compressed))
                {
                    deltas.remove(&segment.file);
                }
            }
            let (store, stored) = (self.store, &self.stored);
            let encode =
                |file| if store || stored.contains(&file) { Encoded::stored } else { Encoded::compressed };
            let results = reader.process(&segments, |segment| {
                if deltas.contains_key(&segment.file) {
                    Vec::new()
                } else {
                    parallel::map(segment.chunks(PLAIN_CHUNK_SIZE), encode(segment.file))
                }
            });
            for (segment, (chunks, summary)) in segments.iter().zip(results) {
                let delta = deltas.remove(&segment.file);
                let is_delta = delta.is_some();
                if !(segment.is_whole() && summary.is_some_and(|summary| self.builder.has(summary.digest))) {
                    delta
                        .unwrap_or(chunks)
                        .into_iter()
                        .for_each(|chunk| self.builder.chunk(chunk, segment.file_size));
                }
                if let Some(summary) = summary {
                    self.builder.entry(self.descriptions[segment.file].clone(), summary, is_delta);
                    summaries.push((segment.file, summary));
                }
            }
            self.writer.queue(self.builder.take());
        }
    }

    /// The entry of the base that a file's delta starts from.
    pub fn older(&self, file: usize) -> Option<Entry<'a>> {
        let older = self.base?.stack.get(self.descriptions[file].path.as_str());
        older.filter(|older| !self.store && older.size() > 0)
    }

    /// The chunks of each segment whose path is in the base.
    async fn deltas(
        &self,
        segments: &[Segment],
        windows: &Windows,
    ) -> Result<BTreeMap<usize, Vec<Encoded>>, Problem> {
        let mut deltas = BTreeMap::<_, Vec<_>>::new();
        let Some(base) = self.base else { return Ok(deltas) };
        let mut waiting = Vec::new();
        for (segment, older) in
            segments.iter().filter_map(|segment| Some((segment, self.older(segment.file)?)))
        {
            for (start, chunk) in delta_chunks(segment) {
                let blocks = windows.get(&(segment.file, start)).cloned().unwrap_or_default();
                let ranges = window(start, blocks.iter().copied(), older.size()).into_iter();
                let readings = ranges.map(|range| older.plan(range)).collect::<Result<_, _>>()?;
                waiting.push(DeltaInput { file: segment.file, chunk, blocks, readings });
            }
        }
        let mut rest = &waiting[..];
        while !rest.is_empty() {
            let mut held = 0;
            let fits = rest.iter().take_while(|input| {
                let has_room = held < 2 * BATCH_BYTES;
                held += input.readings.iter().map(Reading::decoded_size).sum::<u64>();
                has_room
            });
            let group;
            (group, rest) = rest.split_at(fits.count());
            let readings: Vec<_> = group.iter().flat_map(|input| input.readings.clone()).collect();
            let mut fetched = base.fetch(self.io, &readings).await?.into_iter();
            let inputs = group
                .iter()
                .map(|input| (input, Vec::from_iter(fetched.by_ref().take(input.readings.len()))));
            for (input, chunk) in
                group.iter().zip(parallel::map(inputs.collect(), |(input, fetched)| input.encode(fetched)))
            {
                deltas.entry(input.file).or_default().push(chunk?);
            }
        }
        Ok(deltas)
    }
}

/// Each chunk that a segment has as a delta, with its offset in the file.
fn delta_chunks(segment: &Segment) -> impl Iterator<Item = (u64, Bytes)> {
    (segment.start..).step_by(DELTA_CHUNK_SIZE as usize).zip(segment.chunks(DELTA_CHUNK_SIZE))
}

/// A chunk of a delta, and the readings of its window.
struct DeltaInput {
    file: usize,
    chunk: Bytes,
    blocks: Vec<u32>,
    readings: Vec<Reading>,
}

impl DeltaInput {
    fn encode(&self, fetched: Vec<Vec<Bytes>>) -> Result<Encoded, Problem> {
        // A part is copied out, so that the rest of what was decoded for it is freed.
        let part = |(reading, bytes): (&Reading, Vec<Bytes>)| {
            reading
                .finish(&bytes)
                .map(|part| if self.blocks.is_empty() { part } else { Bytes::copy_from_slice(&part) })
        };
        let older = self.readings.iter().zip(fetched).map(part).collect::<Result<_, _>>()?;
        Ok(Encoded { blocks: self.blocks.clone(), ..Encoded::delta(self.chunk.clone(), older) })
    }
}
