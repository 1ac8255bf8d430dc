//! Reads entries of any size in bounded batches.

use std::collections::VecDeque;

use bytes::Bytes;

use super::Entry;
use super::shelf::Shelf;
use crate::export::{BATCH_FILES, PORTION};
use crate::hash::Hasher;
use crate::job::{Io, Stage};
use crate::parallel;
use crate::problem::Problem;

/// A part of an entry, or why the entry is given up.
pub(super) struct Piece<'a> {
    pub entry: Entry<'a>,
    pub start: u64,
    pub bytes: Result<Bytes, Problem>,
}

pub(super) struct Drain<'a> {
    shelf: &'a Shelf,
    queue: VecDeque<Entry<'a>>,
    /// How much of the first in the queue has been given, and the hash of that.
    given: u64,
    hasher: Hasher,
    stage: Stage,
    done: u64,
    total: u64,
}

impl<'a> Drain<'a> {
    pub fn new(shelf: &'a Shelf, entries: Vec<Entry<'a>>, stage: Stage) -> Self {
        let total = entries.iter().fold(0u64, |total, entry| total.saturating_add(entry.size()));
        Self { shelf, queue: entries.into(), given: 0, hasher: Hasher::default(), stage, done: 0, total }
    }

    /// The next pieces, at most one of each entry, or `None` at the end. An entry's last piece comes only if all of it
    /// matches its SHA-256.
    pub async fn next(&mut self, io: &Io) -> Result<Option<Vec<Piece<'a>>>, Problem> {
        io.go_on()?;
        io.report(self.stage, self.done, self.total);
        let (mut pieces, mut readings, mut held) = (Vec::new(), Vec::new(), 0);
        while let Some(&entry) = self.queue.front().filter(|_| held < PORTION && pieces.len() < BATCH_FILES) {
            let range = self.given..entry.size().min(self.given.saturating_add(PORTION));
            let reading = entry.plan(range.clone());
            let goes_on = reading.is_ok() && range.end < entry.size();
            held += reading.as_ref().map_or(0, |reading| reading.held());
            self.done = self.done.saturating_add(range.end - range.start);
            let bytes = reading.map(|reading| readings.push(reading)).map(|()| Bytes::new());
            pieces.push(Piece { entry, start: range.start, bytes });
            if goes_on {
                self.given = range.end;
                break;
            }
            self.skip();
        }
        let fetched = self.shelf.fetch(io, &readings).await?;
        let decoded = parallel::map(readings.iter().zip(fetched).collect(), |(it, bytes)| it.finish(&bytes));
        for (piece, bytes) in pieces.iter_mut().filter(|piece| piece.bytes.is_ok()).zip(decoded) {
            piece.bytes = bytes;
            if piece.entry.size() > PORTION {
                self.hash(piece);
            }
        }
        if self.given > 0 && pieces.last().is_some_and(|piece| piece.bytes.is_err()) {
            self.skip();
        }
        Ok(Some(pieces).filter(|pieces| !pieces.is_empty()))
    }

    fn skip(&mut self) {
        self.given = 0;
        self.queue.pop_front();
    }

    fn hash(&mut self, piece: &mut Piece<'_>) {
        let Ok(bytes) = &piece.bytes else { return };
        if piece.start == 0 {
            self.hasher = Hasher::default();
        }
        self.hasher.update(bytes);
        let (entry, is_last) = (piece.entry, piece.start + bytes.len() as u64 == piece.entry.size());
        if is_last && self.hasher.clone().finish() != entry.digest() {
            piece.bytes =
                Err(entry.index().corrupt(format!("`{}` does not match its SHA-256", entry.path())));
        }
    }
}
