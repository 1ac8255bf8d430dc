//! The index, used where it lies. Nothing in it is trusted: a row that is not there reads as empty.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::format::{
    CHUNK_ROW_SIZE, Chunk, FieldReader, Footer, ID_ROW_SIZE, IdRow, MAX_BLOCKS, RECORD_SIZE, REMOVED, Record,
    WINDOW_ROW_SIZE, WindowRow, corrupt,
};
use crate::hash::Digest;
use crate::limits::Limits;
use crate::problem::Problem;
use crate::reference::ResourceId;

/// The names that follow the entries' paths.
pub(super) const PREFIX: u32 = 0;
pub(super) const RULES: u32 = 1;

/// The index of one package or patch. It holds no content, and cloning it is cheap.
///
/// An [`Opening`](super::Opening) makes one, and a [`Stack`](super::Stack) finds entries in it.
#[derive(Clone)]
pub struct Package(pub(super) Arc<Index>);

pub(super) struct Index {
    pub file: String,
    pub footer: Footer,
    pub limits: Limits,
    records: Bytes,
    chunks: Bytes,
    dependencies: Bytes,
    ids: Bytes,
    name_ends: Bytes,
    text: Bytes,
    windows: Bytes,
}

impl Package {
    /// What problems call it.
    pub fn name(&self) -> &str {
        &self.0.file
    }

    /// Identifies the build that it leads to: the same for a full package and for a patch that leads to the same files.
    pub fn build(&self) -> Digest {
        self.0.footer.build
    }

    /// For a patch, the build that it applies to.
    pub fn base(&self) -> Option<Digest> {
        self.0.footer.base
    }

    /// The virtual folder that its paths lie in: `/`, or such as `/Game/`.
    pub fn prefix(&self) -> &str {
        self.0.extra_name(PREFIX)
    }

    /// The paths that a patch takes away, sorted.
    pub fn removed(&self) -> impl Iterator<Item = &str> {
        let index = &self.0;
        (0..index.footer.record_count)
            .filter(|at| index.record(*at).method == REMOVED)
            .map(|at| index.name(at))
    }
}

impl fmt::Debug for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Package").field("name", &self.name()).field("build", &self.build()).finish()
    }
}

#[inline]
fn row(table: &[u8], at: u32, width: usize) -> &[u8] {
    (at as usize).checked_mul(width).and_then(|start| table.get(start..)?.get(..width)).unwrap_or_default()
}

/// The first of `0..count` that `order` does not put before what is sought.
#[inline]
fn search(count: u32, order: impl Fn(u32) -> Ordering) -> u32 {
    let (mut low, mut high) = (0, count);
    while low < high {
        let middle = low + (high - low) / 2;
        if order(middle).is_lt() { low = middle + 1 } else { high = middle }
    }
    low
}

impl Index {
    /// `bytes` must be as long as the footer's tables.
    pub fn new(file: String, footer: Footer, limits: Limits, mut bytes: Bytes) -> Self {
        let [records, chunks, dependencies, ids, name_ends, text, windows] =
            footer.table_sizes().map(|size| bytes.split_to(size as usize));
        Self { file, footer, limits, records, chunks, dependencies, ids, name_ends, text, windows }
    }

    pub fn corrupt(&self, message: impl Into<String>) -> Problem {
        corrupt(message).in_file(&self.file)
    }

    #[inline]
    pub fn name_bytes(&self, at: u32) -> Option<&[u8]> {
        let end = |at| row(&self.name_ends, at, 4).first_chunk().map(|end| u32::from_le_bytes(*end) as usize);
        self.text.get(at.checked_sub(1).map_or(Some(0), end)?..end(at)?)
    }

    pub fn name(&self, at: u32) -> &str {
        self.name_bytes(at).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
    }

    /// A name, counted from the first that is no entry's path.
    pub fn extra_name(&self, at: u32) -> &str {
        self.name(self.footer.record_count.saturating_add(at))
    }

    pub fn find(&self, path: &str) -> Option<u32> {
        let order = |at| self.name_bytes(at).unwrap_or_default().cmp(path.as_bytes());
        Some(search(self.footer.record_count, order))
            .filter(|at| *at < self.footer.record_count && order(*at).is_eq())
    }

    #[inline]
    pub fn record(&self, at: u32) -> Record {
        Record::parse(row(&self.records, at, RECORD_SIZE))
    }

    #[inline]
    pub fn chunk(&self, at: u32) -> Chunk {
        Chunk::parse(row(&self.chunks, at, CHUNK_ROW_SIZE))
    }

    pub fn window_row(&self, at: u32) -> WindowRow {
        WindowRow::parse(row(&self.windows, at, WINDOW_ROW_SIZE))
    }

    /// The blocks that the chunk of a delta lists as its window.
    pub fn window_blocks(&self, chunk: u32) -> impl Iterator<Item = u32> {
        let count = self.footer.window_count;
        let rows =
            (search(count, |at| self.window_row(at).chunk.cmp(&chunk))..count).map(|at| self.window_row(at));
        rows.take(MAX_BLOCKS).take_while(move |row| row.chunk == chunk).map(|row| row.block)
    }

    /// Which rows of the dependencies are an entry's.
    pub fn dependency_rows(&self, at: u32) -> Range<u32> {
        let start = at.checked_sub(1).map_or(0, |before| self.record(before).dependencies_end);
        start..self.record(at).dependencies_end.min(self.footer.dependency_count)
    }

    pub fn dependency_bytes(&self, at: u32) -> &[u8] {
        self.name_bytes(FieldReader(row(&self.dependencies, at, 4)).u32()).unwrap_or_default()
    }

    pub fn dependency(&self, at: u32) -> &str {
        str::from_utf8(self.dependency_bytes(at)).unwrap_or_default()
    }

    pub fn id_row(&self, at: u32) -> Option<IdRow> {
        (at < self.footer.id_count).then(|| IdRow::parse(row(&self.ids, at, ID_ROW_SIZE)))
    }

    /// The number of the record that has this id.
    pub fn find_id(&self, id: ResourceId) -> Option<u32> {
        let first = search(self.footer.id_count, |at| self.id_row(at).map(|row| row.id).cmp(&Some(id)));
        self.id_row(first).filter(|row| row.id == id).map(|row| row.record)
    }
}
