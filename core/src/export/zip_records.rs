//! The records of a zip. Times and systems are fixed, so that one export gives one file.

use crate::problem::{Code, Problem};

/// Midnight, and 1 January 1980, the first day that a zip knows.
const TIME_AND_DATE: [u8; 4] = [0, 0, 0x21, 0];
/// Unix, and the version that brought zip64.
const MADE_BY: u16 = 3 << 8 | 45;
const ORDINARY_FILE: u32 = 0o100_644 << 16;
const UTF_8: u16 = 1 << 11;
const HAS_DESCRIPTOR: u16 = 1 << 3;
/// In a narrow field, this says to look in a zip64 record.
const WIDE: u64 = u32::MAX as u64;

pub(super) struct Member<'a> {
    name: &'a str,
    offset: u64,
    size: u64,
    is_stored: bool,
    /// Whether its header is written after all its content is known. Otherwise a descriptor follows the content.
    is_whole: bool,
    crc: u32,
    packed: u64,
}

/// Each number, little-endian, in the given count of bytes.
fn fields(numbers: &[(u64, usize)]) -> Vec<u8> {
    numbers.iter().flat_map(|(number, width)| number.to_le_bytes().into_iter().take(*width)).collect()
}

fn zip64_extra(numbers: &[u64]) -> Vec<u8> {
    let head = [(1, 2), (8 * numbers.len() as u64, 2)].into_iter().filter(|_| !numbers.is_empty());
    fields(&head.chain(numbers.iter().map(|number| (*number, 8))).collect::<Vec<_>>())
}

impl<'a> Member<'a> {
    pub fn new(
        name: &'a str,
        offset: u64,
        size: u64,
        is_stored: bool,
        is_whole: bool,
    ) -> Result<Self, Problem> {
        if name.len() > usize::from(u16::MAX) {
            return Err(Problem::error(Code::Unsupported, "the path is too long for a zip", "Shorten it.")
                .in_file(name));
        }
        Ok(Self { name, offset, size, is_stored, is_whole, crc: 0, packed: 0 })
    }

    /// Counts the next content, which takes `packed` bytes in the zip.
    pub fn add(&mut self, content: &[u8], packed: u64) {
        let mut crc = crc32fast::Hasher::new_with_initial(self.crc);
        crc.update(content);
        (self.crc, self.packed) = (crc.finalize(), self.packed + packed);
    }

    /// It is told from the size alone, with room for deflate to make the file larger.
    fn is_large(&self) -> bool {
        self.size + self.size / 8 >= WIDE
    }

    /// What both of its headers hold, from the version needed to the length of the extra field.
    fn shared(&self, crc: u32, sizes: [u64; 2], extra: &[u8]) -> Vec<u8> {
        let version = if self.is_large() || self.offset >= WIDE { 45 } else { 20 };
        let flags = if self.is_whole { UTF_8 } else { UTF_8 | HAS_DESCRIPTOR };
        let [packed, size] = if self.is_large() { [WIDE; 2] } else { sizes };
        let lengths = [(self.name.len() as u64, 2), (extra.len() as u64, 2)];
        [
            fields(&[(version, 2), (flags.into(), 2), (if self.is_stored { 0 } else { 8 }, 2)]),
            TIME_AND_DATE.into(),
            fields(&[(crc.into(), 4), (packed, 4), (size, 4)]),
            fields(&lengths),
        ]
        .concat()
    }

    pub fn local_header(&self) -> Vec<u8> {
        let (crc, sizes) = if self.is_whole { (self.crc, [self.packed, self.size]) } else { (0, [0; 2]) };
        let extra = zip64_extra(if self.is_large() { &[0, 0] } else { &[] });
        [b"PK\x03\x04", &self.shared(crc, sizes, &extra)[..], self.name.as_bytes(), &extra].concat()
    }

    pub fn descriptor(&self) -> Vec<u8> {
        let width = if self.is_large() { 8 } else { 4 };
        [b"PK\x07\x08".into(), fields(&[(self.crc.into(), 4), (self.packed, width), (self.size, width)])]
            .concat()
    }

    fn central_header(&self) -> Vec<u8> {
        let sizes = [self.size, self.packed].into_iter().filter(|_| self.is_large());
        let extra =
            zip64_extra(&sizes.chain((self.offset >= WIDE).then_some(self.offset)).collect::<Vec<_>>());
        [
            b"PK\x01\x02",
            &MADE_BY.to_le_bytes()[..],
            &self.shared(self.crc, [self.packed, self.size], &extra),
            // No comment, the first disk, and no word on whether it is text.
            &fields(&[(0, 6), (ORDINARY_FILE.into(), 4), (self.offset.min(WIDE), 4)]),
            self.name.as_bytes(),
            &extra,
        ]
        .concat()
    }
}

/// The central directory, which begins at `start`, and the records that lead to it.
pub(super) fn end_of_archive(members: &[Member<'_>], start: u64) -> Vec<u8> {
    let mut bytes: Vec<_> = members.iter().flat_map(Member::central_header).collect();
    let (count, size) = (members.len() as u64, bytes.len() as u64);
    if count >= 0xffff || size >= WIDE || start >= WIDE {
        bytes.extend(b"PK\x06\x06");
        bytes.extend(fields(&[(44, 8), (MADE_BY.into(), 2), (45, 2), (0, 8)]));
        bytes.extend(fields(&[(count, 8), (count, 8), (size, 8), (start, 8)]));
        bytes.extend(b"PK\x06\x07");
        bytes.extend(fields(&[(0, 4), (start + size, 8), (1, 4)]));
    }
    let count = count.min(0xffff);
    bytes.extend(b"PK\x05\x06");
    bytes.extend(fields(&[
        (0, 4),
        (count, 2),
        (count, 2),
        (size.min(WIDE), 4),
        (start.min(WIDE), 4),
        (0, 2),
    ]));
    bytes
}
