//! Streams content into a package: compressed, stored, or as its difference from the base's.

use std::collections::BTreeMap;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use super::Entry;
use super::builder::Builder;
use super::codec::Encoded;
use super::description::Description;
use super::format::{DELTA_CHUNK_SIZE, PLAIN_CHUNK_SIZE, window};
use super::package_set::PackageSet;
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
    pub store: bool,
    /// The files that are stored even if the rest are compressed. In a patch they can still be deltas.
    pub stored: FxHashSet<usize>,
    /// By the numbers that the reader's files have.
    pub descriptions: &'a [Description],
}

impl<'a> ContentWriter<'a> {
    pub async fn add_bytes(&mut self, files: Vec<(usize, Bytes)>) -> Result<Vec<(usize, Summary)>, Problem> {
        let known = parallel::map(files, |(at, bytes)| {
            (at, Content::Bytes(bytes.clone()), Some(Summary::of(&bytes)))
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
        for (at, content, known) in files {
            match known.filter(|known| self.builder.has(known.digest) || !coming.insert(known.digest)) {
                Some(known) => repeats.push((at, known)),
                None => reader.push(at, content),
            }
        }
        let mut summaries = self.write_all(&mut reader).await?;
        for (at, summary) in repeats {
            self.builder.entry(self.descriptions[at].clone(), summary, false);
            summaries.push((at, summary));
        }
        Ok(summaries)
    }

    async fn write_all(&mut self, reader: &mut ChunkReader<'_>) -> Result<Vec<(usize, Summary)>, Problem> {
        let mut summaries = Vec::new();
        loop {
            let segments = reader.next(self.io, self.writer).await?;
            if segments.is_empty() {
                return Ok(summaries);
            }
            let mut deltas = self.deltas(&segments).await?;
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

    fn older(&self, segment: &Segment) -> Option<Entry<'a>> {
        let older = self.base?.stack.get(self.descriptions[segment.file].path.as_str());
        older.filter(|older| !self.store && older.size() > 0)
    }

    /// The chunks of each segment whose path is in the base.
    async fn deltas(&self, segments: &[Segment]) -> Result<BTreeMap<usize, Vec<Encoded>>, Problem> {
        let mut deltas = BTreeMap::<_, Vec<_>>::new();
        let Some(base) = self.base else { return Ok(deltas) };
        let mut waiting = Vec::new();
        for (segment, older) in segments.iter().filter_map(|segment| Some((segment, self.older(segment)?))) {
            for (chunk, nth) in segment.chunks(DELTA_CHUNK_SIZE).into_iter().zip(0..) {
                waiting.push((
                    segment.file,
                    chunk,
                    older.plan(window(segment.start + nth * DELTA_CHUNK_SIZE, older.size()))?,
                ));
            }
        }
        let mut rest = &waiting[..];
        while !rest.is_empty() {
            let mut held = 0;
            let fits = rest.iter().take_while(|(.., reading)| {
                held += reading.decoded_size();
                held - reading.decoded_size() < 2 * BATCH_BYTES
            });
            let group;
            (group, rest) = rest.split_at(fits.count());
            let readings: Vec<_> = group.iter().map(|(.., reading)| reading.clone()).collect();
            let fetched = base.fetch(self.io, &readings).await?;
            let encoded =
                parallel::map(group.iter().zip(fetched).collect(), |((file, chunk, reading), bytes)| {
                    Ok::<_, Problem>((*file, Encoded::delta(chunk.clone(), &reading.finish(&bytes)?)))
                });
            for result in encoded {
                let (file, chunk) = result?;
                deltas.entry(file).or_default().push(chunk);
            }
        }
        Ok(deltas)
    }
}
