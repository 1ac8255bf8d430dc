//! The entries of an edited container, as a persistent B-tree of pieces.
//!
//! A piece is a run of the original container's entries, one new entry, or a chunk of further pieces. An edit
//! splits one run and copies the chunks above it, so its cost does not depend on the container's size.

use std::ops::Range;
use std::sync::Arc;

use super::container::Entry;

const MOST_PIECES: usize = 32;

#[derive(Clone)]
pub(super) enum Piece {
    Run(Range<usize>),
    New(Arc<Entry>),
    Chunk(Arc<Chunk>),
}

#[derive(Clone, Default)]
pub(super) struct Chunk {
    pub len: usize,
    pub pieces: Vec<Piece>,
}

/// Where one entry is kept.
pub(super) enum Slot<'a> {
    Original(usize),
    New(&'a Entry),
}

impl Piece {
    fn len(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::New(_) => 1,
            Self::Chunk(chunk) => chunk.len,
        }
    }
}

impl Chunk {
    pub fn new(mut pieces: Vec<Piece>) -> Self {
        pieces.retain(|piece| piece.len() > 0);
        Self { len: pieces.iter().map(Piece::len).sum(), pieces }
    }

    /// The piece that holds `index`, and the index within it. The end belongs to the last piece.
    fn find(&self, mut index: usize) -> (usize, usize) {
        let mut at = 0;
        while at + 1 < self.pieces.len() && index >= self.pieces[at].len() {
            index -= self.pieces[at].len();
            at += 1;
        }
        (at, index)
    }

    pub fn get(&self, index: usize) -> Slot<'_> {
        let (at, within) = self.find(index);
        match &self.pieces[at] {
            Piece::Run(run) => Slot::Original(run.start + within),
            Piece::New(entry) => Slot::New(entry),
            Piece::Chunk(chunk) => chunk.get(within),
        }
    }

    /// Calls `visit` with each run and new entry, in order.
    pub fn each<'a>(&'a self, visit: &mut impl FnMut(&'a Piece)) {
        for piece in &self.pieces {
            match piece {
                Piece::Chunk(chunk) => chunk.each(visit),
                _ => visit(piece),
            }
        }
    }

    /// A copy without the entry at `index` if `remove`, and with `insert` in that place.
    pub fn splice(&self, index: usize, remove: bool, insert: Option<Entry>) -> Self {
        let pieces = self.spliced(index, remove, insert.map(|entry| Piece::New(Arc::new(entry))));
        Self::new(if pieces.len() > MOST_PIECES { chunks(pieces) } else { pieces })
    }

    fn spliced(&self, index: usize, remove: bool, insert: Option<Piece>) -> Vec<Piece> {
        let (at, within) = self.find(index);
        let middle = match self.pieces.get(at) {
            None => return Vec::from_iter(insert),
            Some(Piece::Chunk(chunk)) => chunks(chunk.spliced(within, remove, insert)),
            Some(Piece::Run(run)) => {
                let split = run.start + within;
                let (before, after) = (run.start..split, split + usize::from(remove)..run.end);
                [Some(Piece::Run(before)), insert, Some(Piece::Run(after))].into_iter().flatten().collect()
            }
            Some(_) if remove => Vec::from_iter(insert),
            Some(old) if within == 0 => insert.into_iter().chain([old.clone()]).collect(),
            Some(old) => [old.clone()].into_iter().chain(insert).collect(),
        };
        [&self.pieces[..at], &middle, &self.pieces[at + 1..]].concat()
    }
}

/// `pieces` as one chunk, or as two if they are too many.
fn chunks(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let wrap = |pieces| Piece::Chunk(Arc::new(Chunk::new(pieces)));
    if pieces.len() <= MOST_PIECES {
        return vec![wrap(pieces)];
    }
    let second = pieces.split_off(pieces.len() / 2);
    pieces.shrink_to_fit();
    vec![wrap(pieces), wrap(second)]
}
