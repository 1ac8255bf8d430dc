//! Reads entries of any size in bounded batches.

use std::collections::VecDeque;

use bytes::Bytes;

use super::Entry;
use super::package_set::PackageSet;
use crate::hash::Hasher;
use crate::job::{Io, Stage};
use crate::output::{BATCH_BYTES, BATCH_FILES};
use crate::parallel;
use crate::problem::Problem;

/// A part of an entry, or why the rest of the entry is skipped.
pub(super) struct EntryPart<'a> {
    pub entry: Entry<'a>,
    pub start: u64,
    pub bytes: Result<Bytes, Problem>,
}

/// Reads a list of entries through the host. Call [`next`](Self::next) until it returns `None`.
pub(super) struct EntryReader<'a> {
    set: &'a PackageSet,
    queue: VecDeque<Entry<'a>>,
    /// How much of the first in the queue has been returned, and the hash of that.
    position: u64,
    hasher: Hasher,
    stage: Stage,
    done: u64,
    total: u64,
}

impl<'a> EntryReader<'a> {
    pub fn new(set: &'a PackageSet, entries: Vec<Entry<'a>>, stage: Stage) -> Self {
        let total = entries.iter().fold(0u64, |total, entry| total.saturating_add(entry.size()));
        Self { set, queue: entries.into(), position: 0, hasher: Hasher::default(), stage, done: 0, total }
    }

    /// The next parts, at most one of each entry, or `None` at the end. An entry's last part comes only if all of it
    /// matches its SHA-256.
    pub async fn next(&mut self, io: &Io) -> Result<Option<Vec<EntryPart<'a>>>, Problem> {
        io.check_cancelled()?;
        io.report(self.stage, self.done, self.total);
        let (mut parts, mut readings, mut held) = (Vec::new(), Vec::new(), 0);
        while let Some(&entry) =
            self.queue.front().filter(|_| held < BATCH_BYTES && parts.len() < BATCH_FILES)
        {
            let range = self.position..entry.size().min(self.position.saturating_add(BATCH_BYTES));
            let reading = entry.plan(range.clone());
            let has_more = reading.is_ok() && range.end < entry.size();
            held += reading.as_ref().map_or(0, |reading| reading.decoded_size());
            self.done = self.done.saturating_add(range.end - range.start);
            let bytes = reading.map(|reading| readings.push(reading)).map(|()| Bytes::new());
            parts.push(EntryPart { entry, start: range.start, bytes });
            if has_more {
                self.position = range.end;
                break;
            }
            self.skip();
        }
        let fetched = self.set.fetch(io, &readings).await?;
        let decoded =
            parallel::map(readings.iter().zip(fetched).collect(), |(reading, bytes)| reading.finish(&bytes));
        for (part, bytes) in parts.iter_mut().filter(|part| part.bytes.is_ok()).zip(decoded) {
            part.bytes = bytes;
            if part.entry.size() > BATCH_BYTES {
                self.hash(part);
            }
        }
        if self.position > 0 && parts.last().is_some_and(|part| part.bytes.is_err()) {
            self.skip();
        }
        Ok(Some(parts).filter(|parts| !parts.is_empty()))
    }

    fn skip(&mut self) {
        self.position = 0;
        self.queue.pop_front();
    }

    fn hash(&mut self, part: &mut EntryPart<'_>) {
        let Ok(bytes) = &part.bytes else { return };
        if part.start == 0 {
            self.hasher = Hasher::default();
        }
        self.hasher.update(bytes);
        let (entry, is_last) = (part.entry, part.start + bytes.len() as u64 == part.entry.size());
        if is_last && self.hasher.clone().finish() != entry.digest() {
            part.bytes = Err(entry.index().corrupt(format!("`{}` does not match its SHA-256", entry.path())));
        }
    }
}
