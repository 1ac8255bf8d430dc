//! The bytes of a buffer, as slices of the files that they came from.

use std::ops::Range;

use bytes::Bytes;

/// The bytes of an item of `buffers`. Appending to it copies nothing.
#[derive(Clone, Default)]
pub(crate) struct Buffer {
    /// Each with its offset, in order. What lies between them is zero.
    segments: Vec<(u64, Bytes)>,
    length: u64,
    is_placeholder: bool,
}

impl From<Bytes> for Buffer {
    fn from(bytes: Bytes) -> Self {
        Self { length: bytes.len() as u64, segments: vec![(0, bytes)], is_placeholder: false }
    }
}

impl Buffer {
    /// One that has a length but no bytes. It stands for what compressed views decode to, or for what the program that
    /// loads the file supplies.
    pub fn placeholder(length: u64) -> Self {
        Self { segments: Vec::new(), length, is_placeholder: true }
    }

    pub fn is_placeholder(&self) -> bool {
        self.is_placeholder
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// Adds `length` zeros at the next offset that is `origin` modulo `alignment`, and returns that offset.
    pub(super) fn reserve(&mut self, length: u64, origin: u64, alignment: u64) -> u64 {
        let offset = self.length + origin.wrapping_sub(self.length) % alignment;
        self.length = offset + length;
        offset
    }

    /// The same with `bytes`.
    pub(super) fn append(&mut self, bytes: Bytes, origin: u64, alignment: u64) -> u64 {
        let offset = self.reserve(bytes.len() as u64, origin, alignment);
        self.segments.push((offset, bytes));
        offset
    }

    pub(super) fn segments(&self) -> &[(u64, Bytes)] {
        &self.segments
    }

    /// The bytes in `range`, if it has them. They are copied only if they were not appended in one piece.
    pub fn slice(&self, range: Range<usize>) -> Option<Bytes> {
        let (start, end) = (range.start as u64, range.end as u64);
        if self.is_placeholder || end > self.length {
            return None;
        }
        let first = self.segments.partition_point(|(offset, bytes)| offset + bytes.len() as u64 <= start);
        let mut joined = Vec::new();
        for (offset, bytes) in self.segments[first..].iter().take_while(|(offset, _)| *offset < end) {
            let part =
                bytes.slice(start.saturating_sub(*offset) as usize..bytes.len().min((end - offset) as usize));
            if part.len() == range.len() {
                return Some(part);
            }
            joined.resize(offset.saturating_sub(start) as usize, 0);
            joined.extend_from_slice(&part);
        }
        joined.resize(range.len(), 0);
        Some(joined.into())
    }

    /// All its bytes, unless it is a placeholder.
    pub fn to_bytes(&self) -> Option<Bytes> {
        self.slice(0..self.length.try_into().ok()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn appended_bytes_keep_their_alignment_and_read_back() {
        let mut buffer = Buffer::from(Bytes::from("abc"));
        assert_eq!([buffer.append("de".into(), 0, 4), buffer.append("f".into(), 9, 8)], [4, 9]);
        assert_eq!(buffer.to_bytes().unwrap(), "abc\0de\0\0\0f");
        assert_eq!(buffer.slice(2..7).unwrap(), "c\0de\0");
        assert_eq!(buffer.slice(5..6).unwrap(), "e");
        assert_eq!([buffer.slice(9..11), Buffer::placeholder(4).slice(0..1)], [None, None]);
    }
}
