//! The bytes of a package, version 1. `docs/packages.md` draws them.

use std::ops::Range;

use crate::hash::Digest;
use crate::limits::{Limit, Limits};
use crate::problem::{Code, Problem};

pub(super) const MAGIC: [u8; 8] = *b"\x89SKP\r\n\x1a\n";
const VERSION: u32 = 1;

pub(super) const HEADER: u64 = 16;
pub(super) const FOOTER: u64 = 136;
pub(super) const RECORD: usize = 60;
pub(super) const CHUNK: usize = 16;
pub(super) const ID: usize = 20;

/// A number that stands for no row.
pub(super) const NONE: u32 = u32::MAX;
/// No path, prefix or kind is longer, so the work of checking an index is bounded by its size.
pub(super) const LONGEST_NAME: usize = 4096;

/// The content in one chunk, which is the least that a ranged read decodes.
pub(super) const PLAIN_CHUNK: u64 = 256 << 10;
/// The content in one chunk of a delta, and how far to either side of it the older content is searched.
pub(super) const DELTA_CHUNK: u64 = 4 << 20;

pub(super) fn corrupt(message: impl Into<String>) -> Problem {
    Problem::error(Code::Corrupt, message, "Fetch the package again, or pack it again.")
}

/// Stored content starts at a multiple of this, so that it can be used, or mapped, where it lies.
pub(super) fn alignment(size: u64) -> u64 {
    if size < 1 << 20 { 16 } else { 4096 }
}

/// The older content that the chunk of a delta at `start` may refer to.
pub(super) fn window(start: u64, older_size: u64) -> Range<u64> {
    start.saturating_sub(DELTA_CHUNK).min(older_size)..start.saturating_add(2 * DELTA_CHUNK).min(older_size)
}

/// Reads fixed fields in order. Past the end they are zero.
pub(super) struct Fields<'a>(pub &'a [u8]);

impl Fields<'_> {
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

fn sealed(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn is_sealed(bytes: &[u8], size: u64) -> bool {
    let holds = |(body, crc): (&[u8], &[u8; 4])| crc32fast::hash(body) == u32::from_le_bytes(*crc);
    bytes.len() as u64 == size && bytes.split_last_chunk().is_some_and(holds)
}

pub(super) fn header() -> Vec<u8> {
    sealed([&MAGIC[..], &VERSION.to_le_bytes()].concat())
}

pub(super) fn check_header(bytes: &[u8]) -> Result<(), Problem> {
    let mut fields = Fields(bytes);
    if fields.take() != MAGIC {
        let hint = match bytes.starts_with(b"PK") {
            true => "It seems to be a zip. Unzip it, and give the folder.",
            false => "Give a file that `pack` wrote. If this is one, fetch it again, as binary.",
        };
        return Err(Problem::error(Code::Corrupt, "it does not start as a package does", hint));
    }
    match fields.u32() {
        version if version == 0 || !is_sealed(bytes, HEADER) => Err(corrupt("its header is damaged")),
        VERSION => Ok(()),
        version => Err(Problem::error(
            Code::NewerFormat,
            format!("the package is of version {version}, and this Scenekeep reads up to {VERSION}"),
            "Use a later version of Scenekeep.",
        )),
    }
}

/// How much a whole build holds, not counting its manifest, so that a limit refuses it before its index is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Census {
    pub files: u64,
    pub largest: u64,
    pub total: u64,
}

/// The end of a package, which says where everything else is.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footer {
    pub index_start: u64,
    pub census: Census,
    pub records: u32,
    pub chunks: u32,
    pub dependencies: u32,
    pub ids: u32,
    pub names: u32,
    pub text: u32,
    pub build: Digest,
    pub base: Option<Digest>,
    pub index_crc: u32,
}

impl Footer {
    pub fn parse(bytes: &[u8]) -> Result<Self, Problem> {
        let mut fields = Fields(bytes);
        if fields.take() != MAGIC || !is_sealed(bytes, FOOTER) {
            return Err(corrupt("its end is damaged, or it was cut short"));
        }
        Ok(Self {
            index_start: fields.u64(),
            census: Census { files: fields.u64(), largest: fields.u64(), total: fields.u64() },
            records: fields.u32(),
            chunks: fields.u32(),
            dependencies: fields.u32(),
            ids: fields.u32(),
            names: fields.u32(),
            text: fields.u32(),
            build: Digest(fields.take()),
            base: Some(Digest(fields.take())).filter(|base| base.0 != [0; 32]),
            index_crc: fields.u32(),
        })
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = MAGIC.to_vec();
        for wide in [self.index_start, self.census.files, self.census.largest, self.census.total] {
            bytes.extend(wide.to_le_bytes());
        }
        for count in [self.records, self.chunks, self.dependencies, self.ids, self.names, self.text] {
            bytes.extend(count.to_le_bytes());
        }
        bytes.extend(self.build.0);
        bytes.extend(self.base.map_or([0; 32], |base| base.0));
        bytes.extend(self.index_crc.to_le_bytes());
        sealed(bytes)
    }

    pub fn allow(&self, limits: &Limits) -> Result<(), Problem> {
        limits.allow(Limit::Files, self.census.files, "files")?;
        limits.allow(Limit::FileBytes, self.census.largest, "bytes in one file")?;
        limits.allow(Limit::TotalBytes, self.census.total, "bytes in all")?;
        limits.allow(Limit::DocumentBytes, self.tables().iter().sum(), "bytes of index")
    }

    /// The size of each table of the index, in order.
    pub fn tables(&self) -> [u64; 6] {
        let (records, chunks, ids) = ((self.records, RECORD), (self.chunks, CHUNK), (self.ids, ID));
        [records, chunks, (self.dependencies, 4), ids, (self.names, 4), (self.text, 1)]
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
    /// The word for it, in lower case.
    pub fn as_str(self) -> &'static str {
        ["stored", "compressed", "delta", "shared"][self as usize]
    }

    pub(super) fn chunk_size(self) -> u64 {
        if self == Self::Delta { DELTA_CHUNK } else { PLAIN_CHUNK }
    }
}

/// The `method` of a path that a patch takes away.
pub(super) const REMOVED: u8 = 4;
/// The flag of an entry whose dependencies are those of the base's entry at the same path.
pub(super) const SAME_DEPENDENCIES: u8 = 1;

/// One entry. Its path is the name with the same number.
#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    pub digest: Digest,
    pub size: u64,
    pub first_chunk: u32,
    /// The name of the base's entry that a delta or a shared entry starts from.
    pub origin: u32,
    pub dependencies_end: u32,
    pub id: u32,
    /// A name, counted from the first that is no entry's path.
    pub kind: u16,
    pub method: u8,
    pub flags: u8,
}

impl Record {
    #[inline]
    pub fn parse(bytes: &[u8]) -> Self {
        let mut fields = Fields(bytes);
        Self {
            digest: Digest(fields.take()),
            size: fields.u64(),
            first_chunk: fields.u32(),
            origin: fields.u32(),
            dependencies_end: fields.u32(),
            id: fields.u32(),
            kind: u16::from_le_bytes(fields.take()),
            method: fields.take::<1>()[0],
            flags: fields.take::<1>()[0],
        }
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.digest.0);
        out.extend(self.size.to_le_bytes());
        for number in [self.first_chunk, self.origin, self.dependencies_end, self.id] {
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
        let mut fields = Fields(bytes);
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
