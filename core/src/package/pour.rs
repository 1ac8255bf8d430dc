//! Streams content into a package: compressed, stored, or as its difference from the base's.

use std::collections::BTreeMap;

use bytes::Bytes;
use rustc_hash::FxHashSet;

use super::Entry;
use super::builder::Builder;
use super::codec::Encoded;
use super::format::{DELTA_CHUNK, PLAIN_CHUNK, window};
use super::listing::Description;
use super::shelf::Shelf;
use crate::export::{Content, Feed, Outlet, PORTION, Portion};
use crate::job::{Io, Summary};
use crate::parallel;
use crate::problem::Problem;

pub(super) struct Pour<'a> {
    pub io: &'a Io,
    pub outlet: &'a mut Outlet,
    pub builder: Builder,
    pub base: Option<&'a Shelf>,
    pub store: bool,
    /// The files that are stored even if the rest are compressed. In a patch they can still be deltas.
    pub stored: FxHashSet<usize>,
    /// By the numbers that the feed's files have.
    pub descriptions: &'a [Description],
}

impl<'a> Pour<'a> {
    pub async fn add_bytes(&mut self, files: Vec<(usize, Bytes)>) -> Result<Vec<(usize, Summary)>, Problem> {
        let known = parallel::map(files, |(at, bytes)| {
            (at, Content::Bytes(bytes.clone()), Some(Summary::of(&bytes)))
        });
        self.add(known).await
    }

    /// Adds files, and gives the summary of each. Equal content is stored once, provided that a file which is larger
    /// than a portion, and may have a twin, comes with its summary.
    pub async fn add(
        &mut self,
        files: Vec<(usize, Content<'_>, Option<Summary>)>,
    ) -> Result<Vec<(usize, Summary)>, Problem> {
        let (mut feed, mut coming, mut repeats) = (Feed::default(), FxHashSet::default(), Vec::new());
        for (at, content, known) in files {
            match known.filter(|known| self.builder.has(known.digest) || !coming.insert(known.digest)) {
                Some(known) => repeats.push((at, known)),
                None => feed.push(at, content),
            }
        }
        let mut summaries = self.all(&mut feed).await?;
        for (at, summary) in repeats {
            self.builder.entry(self.descriptions[at].clone(), summary, false);
            summaries.push((at, summary));
        }
        Ok(summaries)
    }

    async fn all(&mut self, feed: &mut Feed<'_>) -> Result<Vec<(usize, Summary)>, Problem> {
        let mut summaries = Vec::new();
        loop {
            let portions = feed.next(self.io, self.outlet).await?;
            if portions.is_empty() {
                return Ok(summaries);
            }
            let mut deltas = self.deltas(&portions).await?;
            // Where no part of a delta pays, the file is better off without its base.
            for portion in portions.iter().filter(|portion| portion.is_whole()) {
                if deltas.get(&portion.file).is_some_and(|chunks| !chunks.iter().any(|it| it.is_compressed)) {
                    deltas.remove(&portion.file);
                }
            }
            let (store, stored) = (self.store, &self.stored);
            let encode =
                |file| if store || stored.contains(&file) { Encoded::stored } else { Encoded::compressed };
            let results = feed.process(&portions, |portion| match deltas.contains_key(&portion.file) {
                true => Vec::new(),
                false => parallel::map(portion.chunks(PLAIN_CHUNK), encode(portion.file)),
            });
            for (portion, (chunks, summary)) in portions.iter().zip(results) {
                let delta = deltas.remove(&portion.file);
                let is_delta = delta.is_some();
                if !(portion.is_whole() && summary.is_some_and(|it| self.builder.has(it.digest))) {
                    delta
                        .unwrap_or(chunks)
                        .into_iter()
                        .for_each(|it| self.builder.chunk(it, portion.file_size));
                }
                if let Some(summary) = summary {
                    self.builder.entry(self.descriptions[portion.file].clone(), summary, is_delta);
                    summaries.push((portion.file, summary));
                }
            }
            self.outlet.put(self.builder.take());
        }
    }

    fn older(&self, portion: &Portion) -> Option<Entry<'a>> {
        let older = self.base?.stack.get(self.descriptions[portion.file].path.as_str());
        older.filter(|older| !self.store && older.size() > 0)
    }

    /// The chunks of each portion whose path is in the base.
    async fn deltas(&self, portions: &[Portion]) -> Result<BTreeMap<usize, Vec<Encoded>>, Problem> {
        let mut deltas = BTreeMap::<_, Vec<_>>::new();
        let Some(base) = self.base else { return Ok(deltas) };
        let mut waiting = Vec::new();
        for (portion, older) in portions.iter().filter_map(|portion| Some((portion, self.older(portion)?))) {
            for (chunk, nth) in portion.chunks(DELTA_CHUNK).into_iter().zip(0..) {
                waiting.push((
                    portion.file,
                    chunk,
                    older.plan(window(portion.start + nth * DELTA_CHUNK, older.size()))?,
                ));
            }
        }
        let mut rest = &waiting[..];
        while !rest.is_empty() {
            let mut held = 0;
            let fits = rest.iter().take_while(|(.., reading)| {
                held += reading.held();
                held - reading.held() < 2 * PORTION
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
