//! The bytes of a package. This comment is the specification.
//!
//! Numbers are little-endian and unsigned. A CRC is zlib's CRC-32. The index comes last so that a package can
//! be written to a pipe.
//!
//! ```text
//! header (16) | chunks and zero padding | index | footer (136)
//! index: records | chunk table | dependencies | ids | name ends | text | windows
//! ```
//!
//! The **header** is the magic `89 53 4B 50 0D 0A 1A 0A`, a u32 version and the CRC of those 12 bytes.
//! Version 1 has no windows. The writer uses 2 only for a patch in which content has moved far, or that
//! imports a file of over 8 MiB.
//!
//! | Footer offset | Size | Holds |
//! |---|---|---|
//! | 0 | 8 | The magic |
//! | 8 | 8 | Where the index starts |
//! | 16 | 3 × 8 | The whole build's count of files, largest file and total size |
//! | 40 | 6 × 4 | The count of rows in each table but the windows, which fill the rest; the text's rows are bytes |
//! | 64 | 32 | The build |
//! | 96 | 32 | The build that a patch applies to, or zeros |
//! | 128 | 4 | The CRC of the index |
//! | 132 | 4 | The CRC of the footer up to here |
//!
//! **Names** are UTF-8, end to end in the text, and each has a u32 end. With *n* records, names 0 to *n* − 1
//! are their paths, sorted by bytes, so a lookup is a binary search of the index as it was read. Name *n* is
//! the prefix. Name *n* + 1 is the rules: JSON with the manifest's `providers`, `absent`, and those `files`
//! that have `resolved`; in a patch it is empty if it is the base's. Kinds and further paths follow. Only the
//! rules may be longer than 4,096 bytes.
//!
//! | Record offset | Size | Holds |
//! |---|---|---|
//! | 0 | 32 | The content's SHA-256 |
//! | 32 | 8 | Its size |
//! | 40 | 4 | Its first row in the chunk table. Entries with equal content share their rows. |
//! | 44 | 4 | For methods 2 and 3, the name of the base's entry that it starts from; else `FFFFFFFF` |
//! | 48 | 4 | The end of its rows in the dependencies, which start where the previous record's end |
//! | 52 | 4 | Its row in the ids, or `FFFFFFFF` |
//! | 56 | 2 | Its kind: a name, counted from *n* |
//! | 58 | 1 | The method: 0 stored, 1 compressed, and in a patch 2 delta, 3 shared with the base, 4 removed |
//! | 59 | 1 | 1 if its dependencies are those of the base's entry at the same path, else 0 |
//!
//! A **dependency** is the u32 number of a name. An **id** is a UUID's 16 bytes and the u32 number of its
//! record, and ids are sorted.
//!
//! A **chunk**'s row is a u64 offset, a u32 length and the CRC of those bytes. Each chunk stands for 256 KiB
//! of content, or in a delta 4 MiB; an entry's last may stand for less. A chunk that is shorter than its
//! content is one zstd frame, and any other is the content itself. The frame of a delta has its **window** as
//! its prefix. That is the 256 KiB blocks of the older content which the window table lists for the chunk,
//! end to end. A row there is a chunk's u32 row and a block's u32 number, rows are sorted, and a chunk has at
//! most 48. With none, the window runs from 4 MiB before the chunk's start to 8 MiB after that start. An
//! entry's chunks have no gaps between them, and a stored entry starts at a multiple of 16, or of 4,096 if it
//! has 1 MiB or more.
//!
//! The **build** is the SHA-256 of a list of fields, each after its u32 length: the prefix, the rules, and
//! for each entry in order its path, kind, id (16 bytes or none), u64 size, SHA-256, each dependency, and an
//! empty field.
//!
//! The writer uses zstd's level 3, or for deltas level 5 with long-distance matching, and keeps a frame only
//! if it saves a thirty-second.
//!
//! A patch holds the entries that differ, and the paths that were removed. A changed file is a delta against
//! the file that had its path, unless that saves nothing or nothing is to be compressed. Content is found
//! however far it has moved within its file, as long as each 4 MiB comes from at most 48 blocks. An add-on is
//! a full package, with its base's prefix and no manifest. Elsewhere the manifest is an entry, which counts
//! and limits leave out.
//!
//! A whole entry is checked against its SHA-256, and a part against the CRC of each chunk.
//!
//! Each record's fields are declared in the order that they are stored, little-endian and with no padding.

use std::ops::Range;

use crate::hash::Digest;
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};
use crate::reference::ResourceId;

pub(super) const MAGIC: [u8; 8] = *b"\x89SKP\r\n\x1a\n";
/// The version of every package that has no [`WindowRow`], so that readers of that version can apply it.
pub(super) const FIRST_VERSION: u32 = 1;
pub(super) const VERSION_WITH_WINDOWS: u32 = 2;

pub(super) const HEADER_SIZE: u64 = 16;
pub(super) const FOOTER_SIZE: u64 = 136;
pub(super) const RECORD_SIZE: usize = 60;
pub(super) const CHUNK_ROW_SIZE: usize = 16;
pub(super) const ID_ROW_SIZE: usize = 20;
pub(super) const WINDOW_ROW_SIZE: usize = 8;

/// A number that stands for no row.
pub(super) const NO_ROW: u32 = u32::MAX;
/// No path, prefix or kind is longer, so the work of checking an index is bounded by its size.
pub(super) const MAX_NAME_LENGTH: usize = 4096;

/// The content in one chunk, which is the least that a ranged read decodes.
pub(super) const PLAIN_CHUNK_SIZE: u64 = 256 << 10;
/// The content in one chunk of a delta, and how far its default window reaches to either side.
pub(super) const DELTA_CHUNK_SIZE: u64 = 4 << 20;
/// A window is made of blocks of the older content, each of this size, and of at most so many.
pub(super) const BLOCK_SIZE: u64 = PLAIN_CHUNK_SIZE;
pub(super) const MAX_BLOCKS: usize = (3 * DELTA_CHUNK_SIZE / BLOCK_SIZE) as usize;

pub(super) fn corrupt(message: impl Into<String>) -> Problem {
    Problem::error(Code::Corrupt, message, "Fetch the package again, or pack it again.")
}

/// Stored content starts at a multiple of this, so that it can be used, or mapped, where it lies.
pub(super) fn alignment(size: u64) -> u64 {
    if size < 1 << 20 { 16 } else { 4096 }
}

/// The older content that the chunk of a delta at `start` refers to, unless it lists its blocks.
pub(super) fn default_window(start: u64, older_size: u64) -> Range<u64> {
    start.saturating_sub(DELTA_CHUNK_SIZE).min(older_size)
        ..start.saturating_add(2 * DELTA_CHUNK_SIZE).min(older_size)
}

/// The ranges of the older content that the chunk of a delta at `start` refers to, given the blocks that it lists.
pub(super) fn window(start: u64, blocks: impl IntoIterator<Item = u32>, older_size: u64) -> Vec<Range<u64>> {
    let offset = |block: u64| (block * BLOCK_SIZE).min(older_size);
    let listed: Vec<_> =
        blocks.into_iter().map(|block| offset(block.into())..offset(u64::from(block) + 1)).collect();
    joined(if listed.is_empty() { vec![default_window(start, older_size)] } else { listed })
}

/// Sorts ranges, joins those that touch, and drops the empty ones.
pub(super) fn joined(mut ranges: Vec<Range<u64>>) -> Vec<Range<u64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

/// Reads fixed fields in order. Past the end they are zero.
pub(super) struct FieldReader<'a>(pub &'a [u8]);

impl FieldReader<'_> {
    #[inline]
    pub fn take<const N: usize>(&mut self) -> [u8; N] {
        let Some((field, rest)) = self.0.split_first_chunk() else { return [0; N] };
        self.0 = rest;
        *field
    }

    #[inline]
    pub fn u32(&mut self) -> u32 {
        u32::from_le_bytes(self.take())
    }

    #[inline]
    fn u64(&mut self) -> u64 {
        u64::from_le_bytes(self.take())
    }
}

fn with_crc(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn has_valid_crc(bytes: &[u8], size: u64) -> bool {
    let holds = |(body, crc): (&[u8], &[u8; 4])| crc32fast::hash(body) == u32::from_le_bytes(*crc);
    bytes.len() as u64 == size && bytes.split_last_chunk().is_some_and(holds)
}

/// The magic, the version, and their CRC.
pub(super) fn header(version: u32) -> Vec<u8> {
    with_crc([&MAGIC[..], &version.to_le_bytes()].concat())
}

/// Returns the version.
pub(super) fn check_header(bytes: &[u8]) -> Result<u32, Problem> {
    let mut fields = FieldReader(bytes);
    if fields.take() != MAGIC {
        let hint = if bytes.starts_with(b"PK") {
            "It seems to be a zip. Unzip it, and give the folder."
        } else {
            "Give a .skpack file. If this is one, fetch it again, as binary."
        };
        return Err(Problem::error(Code::Corrupt, "it does not start as a package does", hint));
    }
    match fields.u32() {
        version if version == 0 || !has_valid_crc(bytes, HEADER_SIZE) => {
            Err(corrupt("its header is damaged"))
        }
        version @ (FIRST_VERSION | VERSION_WITH_WINDOWS) => Ok(version),
        version => Err(Problem::error(
            Code::NewerFormat,
            format!(
                "the package is of version {version}, and this Scenekeep reads up to {VERSION_WITH_WINDOWS}"
            ),
            "Use a later version of Scenekeep.",
        )),
    }
}

/// How much a whole build holds, not counting its manifest, so that a limit refuses it before its index is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Totals {
    pub files: u64,
    pub largest_file: u64,
    pub content_size: u64,
}

/// The end of a package, which says where everything else is. The magic comes before these fields, and their CRC after.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footer {
    pub index_start: u64,
    pub totals: Totals,
    pub record_count: u32,
    pub chunk_count: u32,
    pub dependency_count: u32,
    pub id_count: u32,
    pub name_count: u32,
    pub text_size: u32,
    /// It is not stored: that table takes the rest of the index.
    pub window_count: u32,
    /// Identifies the build, however it is stored.
    pub build: Digest,
    /// The build that a patch applies to. It is stored as zeros in a full package.
    pub base: Option<Digest>,
    pub index_crc: u32,
}

impl Footer {
    pub fn parse(bytes: &[u8]) -> Result<Self, Problem> {
        let mut fields = FieldReader(bytes);
        if fields.take() != MAGIC || !has_valid_crc(bytes, FOOTER_SIZE) {
            return Err(corrupt("its end is damaged, or it was cut short"));
        }
        Ok(Self {
            index_start: fields.u64(),
            totals: Totals { files: fields.u64(), largest_file: fields.u64(), content_size: fields.u64() },
            record_count: fields.u32(),
            chunk_count: fields.u32(),
            dependency_count: fields.u32(),
            id_count: fields.u32(),
            name_count: fields.u32(),
            text_size: fields.u32(),
            window_count: 0,
            build: Digest(fields.take()),
            base: Some(Digest(fields.take())).filter(|base| base.0 != [0; 32]),
            index_crc: fields.u32(),
        })
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        for wide in [self.index_start, self.totals.files, self.totals.largest_file, self.totals.content_size]
        {
            bytes.extend(wide.to_le_bytes());
        }
        for count in [
            self.record_count,
            self.chunk_count,
            self.dependency_count,
            self.id_count,
            self.name_count,
            self.text_size,
        ] {
            bytes.extend(count.to_le_bytes());
        }
        bytes.extend(self.build.0);
        bytes.extend(self.base.map_or([0; 32], |base| base.0));
        bytes.extend(self.index_crc.to_le_bytes());
        with_crc(bytes)
    }

    pub fn check_limits(&self, limits: &Limits) -> Result<(), Problem> {
        limits.allow(Limit::Files, self.totals.files, "files")?;
        limits.allow(Limit::FileBytes, self.totals.largest_file, "bytes in one file")?;
        limits.allow(Limit::TotalBytes, self.totals.content_size, "bytes in all")?;
        limits.allow(Limit::DocumentBytes, self.table_sizes().iter().sum(), "bytes of index")
    }

    /// The size of each table of the index, in order.
    pub fn table_sizes(&self) -> [u64; 7] {
        [
            (self.record_count, RECORD_SIZE),
            (self.chunk_count, CHUNK_ROW_SIZE),
            (self.dependency_count, 4),
            (self.id_count, ID_ROW_SIZE),
            (self.name_count, 4),
            (self.text_size, 1),
            (self.window_count, WINDOW_ROW_SIZE),
        ]
        .map(|(rows, width)| u64::from(rows) * width as u64)
    }
}

/// How a package holds an entry's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Storage {
    /// As it is, in one aligned run of bytes.
    Stored = 0,
    /// In chunks, each compressed where that pays.
    Compressed = 1,
    /// In a patch, as the difference from an entry of the base.
    Delta = 2,
    /// In a patch, not at all: an entry of the base has the same content.
    Shared = 3,
}

impl Storage {
    /// Its name, in lower case.
    pub fn as_str(self) -> &'static str {
        ["stored", "compressed", "delta", "shared"][self as usize]
    }

    pub(super) fn chunk_size(self) -> u64 {
        if self == Self::Delta { DELTA_CHUNK_SIZE } else { PLAIN_CHUNK_SIZE }
    }
}

/// The `method` of a path that a patch takes away.
pub(super) const REMOVED: u8 = 4;
/// The flag of an entry whose dependencies are those of the base's entry at the same path.
pub(super) const SAME_DEPENDENCIES: u8 = 1;

/// One entry. Its path is the name with the same number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// The SHA-256 of its content.
    pub digest: Digest,
    pub size: u64,
    /// Its first row in the chunk table. Entries with equal content share their rows.
    pub first_chunk: u32,
    /// The name of the base's entry that a delta or a shared entry starts from.
    pub origin: u32,
    /// The end of its rows in the dependency table, which start at the previous record's end.
    pub dependencies_end: u32,
    /// Its row in the id table, or [`NO_ROW`].
    pub id_row: u32,
    /// A name, counted from the first that is no entry's path.
    pub kind: u16,
    /// A [`Storage`], or [`REMOVED`].
    pub method: u8,
    /// [`SAME_DEPENDENCIES`], or 0.
    pub flags: u8,
}

impl Record {
    #[inline]
    pub fn parse(bytes: &[u8]) -> Self {
        let mut fields = FieldReader(bytes);
        Self {
            digest: Digest(fields.take()),
            size: fields.u64(),
            first_chunk: fields.u32(),
            origin: fields.u32(),
            dependencies_end: fields.u32(),
            id_row: fields.u32(),
            kind: u16::from_le_bytes(fields.take()),
            method: fields.take::<1>()[0],
            flags: fields.take::<1>()[0],
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.digest.0);
        out.extend(self.size.to_le_bytes());
        for number in [self.first_chunk, self.origin, self.dependencies_end, self.id_row] {
            out.extend(number.to_le_bytes());
        }
        out.extend(self.kind.to_le_bytes());
        out.extend([self.method, self.flags]);
    }

    /// `None` for a removal, and for a method that does not exist.
    pub fn storage(&self) -> Option<Storage> {
        [Storage::Stored, Storage::Compressed, Storage::Delta, Storage::Shared]
            .get(usize::from(self.method))
            .copied()
    }
}

/// A piece of an entry. It is a zstd frame if it is shorter than the content that it stands for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chunk {
    pub offset: u64,
    pub length: u32,
    pub crc: u32,
}

impl Chunk {
    #[inline]
    pub fn parse(bytes: &[u8]) -> Self {
        let mut fields = FieldReader(bytes);
        Self { offset: fields.u64(), length: fields.u32(), crc: fields.u32() }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.offset.to_le_bytes());
        out.extend(self.length.to_le_bytes());
        out.extend(self.crc.to_le_bytes());
    }

    pub fn end(&self) -> u64 {
        self.offset.saturating_add(self.length.into())
    }
}

/// A row of the id table, which is sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct IdRow {
    pub id: ResourceId,
    /// The record that has it.
    pub record: u32,
}

impl IdRow {
    #[inline]
    pub fn parse(bytes: &[u8]) -> Self {
        let mut fields = FieldReader(bytes);
        Self { id: ResourceId::from_bytes(fields.take()), record: fields.u32() }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.id.to_bytes());
        out.extend(self.record.to_le_bytes());
    }
}

/// A row of the window table, which is sorted: one block of the older content that a chunk of a delta refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct WindowRow {
    /// A row of the chunk table.
    pub chunk: u32,
    pub block: u32,
}

impl WindowRow {
    pub fn parse(bytes: &[u8]) -> Self {
        let mut fields = FieldReader(bytes);
        Self { chunk: fields.u32(), block: fields.u32() }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.chunk.to_le_bytes());
        out.extend(self.block.to_le_bytes());
    }
}
