//! Searching a file of an unknown format for the names of others, a piece at a time.

use std::collections::BTreeSet;
use std::io::{self, Write};

use aho_corasick::{AhoCorasick, Input};
use flate2::write::MultiGzDecoder;

use super::index::{EncodedNames, Index, LONGEST_FOLDERS, folders_ending, is_name_character};
use crate::text::Encoding;

/// What is kept of one piece for the next: room for a name and its folders in UTF-16.
const OVERLAP: usize = 4 * LONGEST_FOLDERS;
/// How much is searched at once. It fits in the processor's cache, and most runs of this length hold no suffix.
const RUN: usize = 32 << 10;
/// A small file can inflate without end.
const MOST_INFLATED_BYTES: u64 = 32 << 30;

/// A search in progress. Blender compresses whole files, with zstd or, before 3.0, with gzip.
pub(super) enum BinarySearch<'a> {
    Plain(Names<'a>),
    Gzip(Box<MultiGzDecoder<Names<'a>>>),
    Zstd(zstd::stream::write::Decoder<'static, Names<'a>>),
}

impl<'a> BinarySearch<'a> {
    /// Starts on a file that begins with `head`. A run of bytes is passed over unless it holds one of `suffixes`.
    pub fn new(index: &'a Index, suffixes: &'a AhoCorasick, head: &[u8]) -> io::Result<Self> {
        let names =
            Names { index, suffixes, pending: Vec::new(), searched: 0, total: 0, written: BTreeSet::new() };
        Ok(match head {
            [0x1f, 0x8b, 8, ..] => Self::Gzip(Box::new(MultiGzDecoder::new(names))),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Self::Zstd(zstd::stream::write::Decoder::new(names)?),
            _ => Self::Plain(names),
        })
    }

    /// Searches the next piece. It fails if there is no use in going on.
    pub fn feed(&mut self, piece: &[u8]) -> io::Result<()> {
        let writer: &mut dyn Write = match self {
            Self::Plain(names) => names,
            Self::Gzip(decoder) => decoder,
            Self::Zstd(decoder) => decoder,
        };
        writer.write_all(piece).and_then(|()| writer.flush())
    }

    /// Returns each name that was met, with any folders before it.
    pub fn finish(&mut self) -> BTreeSet<String> {
        let names = match self {
            Self::Plain(names) => names,
            Self::Gzip(decoder) => decoder.get_mut(),
            Self::Zstd(decoder) => decoder.get_mut(),
        };
        names.search(names.pending.len());
        std::mem::take(&mut names.written)
    }
}

pub(super) struct Names<'a> {
    index: &'a Index,
    suffixes: &'a AhoCorasick,
    pending: Vec<u8>,
    /// No name is still to be found before this offset of `pending`.
    searched: usize,
    total: u64,
    written: BTreeSet<String>,
}

impl Names<'_> {
    /// Notes each name that starts before `end`.
    fn search(&mut self, end: usize) {
        let input = Input::new(&self.pending).range(self.searched..);
        self.searched = self.searched.max(end);
        if !self.suffixes.is_match(input.clone()) {
            return;
        }
        let Some(EncodedNames { names, encodings }) = self.index.encoded_names() else { return };
        for hit in names.find_iter(input).take_while(|hit| hit.start() < end) {
            let encoding = encodings[hit.pattern()];
            let decode = |bytes| encoding.codec().decode_without_bom_handling(bytes).0;
            let length = hit.start().min(2 * LONGEST_FOLDERS) & !usize::from(encoding != Encoding::Utf8);
            let before = decode(&self.pending[hit.start() - length..hit.start()]);
            // One letter before a name may be the byte that gives its length. Two are part of a longer name.
            if before.chars().rev().take(2).filter(|last| last.is_ascii() && is_name_character(*last)).count()
                < 2
            {
                self.written.insert([folders_ending(&before), &decode(&self.pending[hit.range()])].concat());
            }
            self.searched = self.searched.max(hit.end());
        }
    }
}

impl Write for Names<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.total == 0 && is_archive(bytes) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let bytes = &bytes[..bytes.len().min(RUN)];
        self.total += bytes.len() as u64;
        if self.total > MOST_INFLATED_BYTES {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.pending.extend_from_slice(bytes);
        if let Some(done) = self.pending.len().checked_sub(2 * OVERLAP) {
            self.search(done + OVERLAP);
            self.pending.drain(..done);
            self.searched = self.searched.saturating_sub(done);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The names in an archive are those of its own members.
fn is_archive(head: &[u8]) -> bool {
    let magics: [&[u8]; 5] = [b"PK\x03\x04", b"7z\xBC\xAF", b"Rar!", b"GDPC", b"PACK"];
    magics.iter().any(|magic| head.starts_with(magic)) || head.get(257..262) == Some(b"ustar")
}
