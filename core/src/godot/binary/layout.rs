//! Finding the strings, uids and offsets in a binary resource of Godot 3 or 4.
//!
//! After the header come three tables: the names of properties, the external resources, and the offsets of the internal ones.
//! Each internal resource is a class and its properties. A string is a length, which counts a final zero, and UTF-8.

use std::ops::Range;

use crate::reference::Uid;

const HAS_UIDS: u32 = 2;
const HAS_DOUBLES: u32 = 4;
const HAS_SCRIPT_CLASS: u32 = 8;
const RESERVED_WORDS: usize = 11;
/// Marks a name that is written in place, rather than as an index, and a container that is shared.
const TOP_BIT: u32 = 1 << 31;

/// A string, without its final zero. Its length is in the four bytes before it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Text<'a> {
    pub text: &'a str,
    pub start: usize,
}

/// A uid, and its eight bytes.
pub(super) type PlacedUid = (Uid, Range<usize>);

/// A string in a property's value.
#[derive(Debug)]
pub(super) struct Property<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub string: Text<'a>,
}

#[derive(Debug, Default)]
pub(super) struct Layout<'a> {
    pub is_big_endian: bool,
    /// Godot's major version, and the format's own.
    pub version: (u32, u32),
    pub uid: Option<PlacedUid>,
    pub external: Vec<(Text<'a>, Option<PlacedUid>)>,
    /// Where each offset is written, and its value.
    pub offsets: Vec<(usize, u64)>,
    /// In the order of the file.
    pub properties: Vec<Property<'a>>,
    /// Whether all of it made sense. If not, the rest is what came before.
    pub is_whole: bool,
}

impl<'a> Layout<'a> {
    /// Reads `content`, whose header is at `start`.
    pub fn new(content: &'a [u8], start: usize) -> Self {
        let mut reader = Reader { content, at: start, real: 4, names: Vec::new(), layout: Self::default() };
        reader.layout.is_whole = reader.file().is_some();
        reader.layout
    }
}

/// Every loop here consumes bytes, so no count in the file can make it slow.
struct Reader<'a> {
    content: &'a [u8],
    at: usize,
    /// The size of a real number.
    real: usize,
    names: Vec<&'a str>,
    layout: Layout<'a>,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        let bytes = self.content.get(self.at..)?.get(..length)?;
        self.at += length;
        Some(bytes)
    }

    /// The bytes of a number, least significant first.
    fn number<const SIZE: usize>(&mut self) -> Option<[u8; SIZE]> {
        let mut bytes: [u8; SIZE] = self.take(SIZE)?.try_into().ok()?;
        if self.layout.is_big_endian {
            bytes.reverse();
        }
        Some(bytes)
    }

    fn word(&mut self) -> Option<u32> {
        self.number().map(u32::from_le_bytes)
    }

    fn offset(&mut self) -> Option<u64> {
        let (at, offset) = (self.at, u64::from_le_bytes(self.number()?));
        self.layout.offsets.push((at, offset));
        Some(offset)
    }

    fn uid(&mut self) -> Option<Option<PlacedUid>> {
        let (start, bits) = (self.at, i64::from_le_bytes(self.number()?));
        Some(u64::try_from(bits).ok().map(|bits| (Uid::new(bits), start..self.at)))
    }

    /// Text that is not UTF-8 counts as empty.
    fn text(&mut self, length: u32) -> Option<Text<'a>> {
        let (start, bytes) = (self.at, self.take(length as usize)?);
        let bytes = &bytes[..memchr::memchr(0, bytes).unwrap_or(bytes.len())];
        Some(Text { text: str::from_utf8(bytes).unwrap_or_default(), start })
    }

    fn string(&mut self) -> Option<Text<'a>> {
        let length = self.word()?;
        self.text(length)
    }

    fn name(&mut self) -> Option<&'a str> {
        match self.word()? {
            index @ ..TOP_BIT => self.names.get(index as usize).copied(),
            length => Some(self.text(length - TOP_BIT)?.text),
        }
    }

    fn file(&mut self) -> Option<()> {
        self.layout.is_big_endian = self.word()? != 0;
        let [_has_doubles, major, _minor, format] = [self.word()?, self.word()?, self.word()?, self.word()?];
        self.layout.version = (major, format);
        let _class = self.string()?;
        let _metadata = self.offset()?;
        // Before Godot 4, these are reserved, and zero.
        let (flags, uid) = (self.word()?, self.uid()?);
        self.layout.uid = uid.filter(|_| flags & HAS_UIDS != 0);
        self.real = if flags & HAS_DOUBLES != 0 { 8 } else { 4 };
        if flags & HAS_SCRIPT_CLASS != 0 {
            self.string()?;
        }
        self.take(4 * RESERVED_WORDS)?;

        for _ in 0..self.word()? {
            let name = self.string()?.text;
            self.names.push(name);
        }
        for _ in 0..self.word()? {
            let (_class, path) = (self.string()?, self.string()?);
            let uid = if flags & HAS_UIDS != 0 { self.uid()? } else { None };
            self.layout.external.push((path, uid));
        }
        let mut resources = Vec::new();
        for _ in 0..self.word()? {
            self.string()?;
            resources.push(usize::try_from(self.offset()?).ok()?);
        }
        resources.sort_unstable();
        for offset in resources {
            self.take(offset.checked_sub(self.at)?)?;
            let class = self.string()?.text;
            for _ in 0..self.word()? {
                let name = self.name()?;
                self.value(class, name)?;
            }
        }
        Some(())
    }

    /// Steps over a value and all that it holds. The numbers are the format's own for Godot's types.
    fn value(&mut self, class: &'a str, name: &'a str) -> Option<()> {
        let (mut pending, real) = (1u64, self.real);
        while pending > 0 {
            pending -= 1;
            let mut strings = 0;
            let size = match self.word()? {
                // Nil, an input event, a callable and a signal.
                1 | 25 | 42 | 43 => 0,
                // A boolean, an integer and a RID.
                2 | 3 | 23 => 4,
                // A long integer, a double and a `Vector2i`.
                40 | 41 | 45 => 8,
                // A `Vector3i`.
                47 => 12,
                // A colour, a `Rect2i` and a `Vector4i`.
                20 | 46 | 51 => 16,
                // A float, then vectors, boxes and transforms of 2 to 16 reals.
                4 => real,
                10 => 2 * real,
                12 => 3 * real,
                11 | 13 | 14 | 50 => 4 * real,
                15 | 18 => 6 * real,
                16 => 9 * real,
                17 => 12 * real,
                52 => 16 * real,
                // Packed arrays: of bytes, 32-bit numbers, 64-bit numbers, colours and vectors.
                31 => self.array(1)?.checked_next_multiple_of(4)?,
                32 | 33 => self.array(4)?,
                48 | 49 => self.array(8)?,
                36 => self.array(16)?,
                37 => self.array(2 * real)?,
                35 => self.array(3 * real)?,
                53 => self.array(4 * real)?,
                // A string or a `StringName`, and an array of strings.
                kind @ (5 | 44 | 34) => {
                    strings = if kind == 34 { self.word()? } else { 1 };
                    0
                }
                // A dictionary and an array.
                kind @ (26 | 30) => {
                    let count = u64::from(self.word()? & !TOP_BIT);
                    pending = pending.checked_add(if kind == 26 { 2 * count } else { count })?;
                    0
                }
                22 => self.node_path().map(|()| 0)?,
                24 => self.object()?,
                _ => return None,
            };
            self.take(size)?;
            for _ in 0..strings {
                let string = self.string()?;
                self.layout.properties.push(Property { class, name, string });
            }
        }
        Some(())
    }

    /// Reads a packed array's count, and returns the size of its items.
    fn array(&mut self, item_size: usize) -> Option<usize> {
        (self.word()? as usize).checked_mul(item_size)
    }

    fn node_path(&mut self) -> Option<()> {
        let [names, subnames] =
            [self.number()?, self.number()?].map(|count| u32::from(u16::from_le_bytes(count)));
        let has_property = self.layout.version.1 < 3;
        (0..names + (subnames & 0x7FFF) + u32::from(has_property)).try_for_each(|_| self.name().map(drop))
    }

    /// Reads the start of an object, and returns the size of the rest.
    fn object(&mut self) -> Option<usize> {
        match self.word()? {
            0 => Some(0),
            // An external resource, as it was written before there was a table.
            1 => {
                let (_class, path) = (self.string()?, self.string()?);
                self.layout.external.push((path, None));
                Some(0)
            }
            // An index in the table of internal or external resources.
            2 | 3 => Some(4),
            _ => None,
        }
    }
}
