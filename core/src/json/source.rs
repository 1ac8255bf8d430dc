//! A parsed text: the text itself and a tape of offsets into it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::key_index::{FEW_MEMBERS, KeyIndex};
use super::string;
use crate::problem::Position;

/// Every this many entries of a large container, the token is remembered, so an index costs few hops.
pub(super) const STRIDE: usize = 16;
const CHECKPOINT_BYTES: usize = 1024;

/// One value or key. A container's entries follow it on the tape; an object's alternate key and value.
#[derive(Clone, Copy)]
pub(super) struct Token {
    pub start: u32,
    pub end: u32,
    /// For a container, the token after its last descendant. For a string, whether it holds an escape, and for
    /// a number, whether it has an exponent.
    pub link: u32,
}

/// The index of a container with more than [`STRIDE`] entries.
pub(super) struct Large {
    pub len: usize,
    pub marks: Vec<u32>,
    pub keys: KeyIndex,
}

pub(super) struct Source {
    pub text: String,
    pub tape: Box<[Token]>,
    pub large: FxHashMap<u32, Large>,
    pub checkpoints: OnceLock<Vec<Position>>,
}

#[inline(always)]
pub(super) fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\n' | b'\r' | b'\t')
}

/// `a == b`, with no call to `memcmp`, which costs more than comparing a key's few bytes.
#[inline(always)]
pub(crate) fn is_same_key(a: &[u8], b: &[u8]) -> bool {
    let mut same = 0;
    while a.len() == b.len() && same < a.len() && a[same] == b[same] {
        same += 1;
    }
    same == a.len() && same == b.len()
}

// A build that is optimised for size inlines nothing unless it must.
impl Source {
    #[inline(always)]
    pub fn first_byte(&self, token: u32) -> u8 {
        self.text.as_bytes()[self.tape[token as usize].start as usize]
    }

    #[inline(always)]
    pub fn span(&self, token: u32) -> Range<usize> {
        let Token { start, end, .. } = self.tape[token as usize];
        start as usize..end as usize
    }

    #[inline(always)]
    pub fn text_of(&self, token: u32) -> &str {
        &self.text[self.span(token)]
    }

    /// The content of a string or a key.
    #[inline(always)]
    pub fn string(&self, token: u32) -> Cow<'_, str> {
        let Token { start, end, link } = self.tape[token as usize];
        match self.text.get(start as usize + 1..end as usize - 1) {
            Some(plain) if link == 0 => Cow::Borrowed(plain),
            _ => string::read(self.text_of(token), true),
        }
    }

    /// The token after `token` and all that it holds.
    #[inline(always)]
    pub fn after(&self, token: u32) -> u32 {
        // Only a container links to a later token.
        self.tape[token as usize].link.max(token + 1)
    }

    /// The first token of the entry after the one that starts at `entry`.
    #[inline(always)]
    pub fn next_entry(&self, entry: u32, keyed: bool) -> u32 {
        self.after(entry + u32::from(keyed))
    }

    /// The value of an object's member. Most keys are passed over by their length, without a look at the text.
    pub fn member(&self, object: u32, key: &str) -> Option<u32> {
        let end = if self.first_byte(object) == b'{' { self.tape[object as usize].link } else { 0 };
        let (mut entry, mut passed) = (object + 1, 0);
        while entry < end {
            if passed == FEW_MEMBERS {
                return Some(self.entry(object, self.member_index(object, key)?) + 1);
            }
            let Token { start, end, link } = self.tape[entry as usize];
            let written = &self.text.as_bytes()[start as usize + 1..end as usize - 1];
            if if link == 0 { is_same_key(written, key.as_bytes()) } else { self.string(entry) == key } {
                return Some(entry + 1);
            }
            (entry, passed) = (self.after(entry + 1), passed + 1);
        }
        None
    }

    /// The index of the member `key` of `object`, which must be an object.
    pub fn member_index(&self, object: u32, key: &str) -> Option<usize> {
        let tokens = std::iter::successors(Some(object + 1), |entry| {
            (*entry < self.after(object)).then(|| self.next_entry(*entry, true))
        });
        let mut keys = tokens.take_while(|entry| *entry < self.after(object)).map(|entry| self.string(entry));
        match self.large.get(&object) {
            Some(large) if large.len > FEW_MEMBERS && large.keys.is_worth_using() => {
                large.keys.candidates(key, keys).find(|at| self.string(self.entry(object, *at)) == key)
            }
            _ => keys.position(|name| name == key),
        }
    }

    pub fn len(&self, container: u32) -> usize {
        if let Some(large) = self.large.get(&container) {
            return large.len;
        }
        let (keyed, end) = (self.first_byte(container) == b'{', self.after(container));
        let (mut entry, mut len) = (container + 1, 0);
        while entry < end {
            entry = self.next_entry(entry, keyed);
            len += 1;
        }
        len
    }

    /// The first token of a container's entry, which must exist.
    pub fn entry(&self, container: u32, index: usize) -> u32 {
        let keyed = self.first_byte(container) == b'{';
        let (start, hops) = match index {
            ..STRIDE => (container + 1, index),
            _ => (self.large[&container].marks[index / STRIDE], index % STRIDE),
        };
        (0..hops).fold(start, |entry, _| self.next_entry(entry, keyed))
    }

    /// Where the white space that ends at `offset` starts.
    pub fn space_before(&self, offset: usize) -> usize {
        offset - self.text.as_bytes()[..offset].iter().rev().take_while(|byte| is_space(**byte)).count()
    }

    /// Where the white space between `offset` and a comma ends, or `offset` if no comma follows.
    pub fn space_until_comma(&self, offset: usize) -> usize {
        let rest = &self.text.as_bytes()[offset..];
        match rest.iter().position(|byte| !is_space(*byte)) {
            Some(gap) if rest[gap] == b',' => offset + gap,
            _ => offset,
        }
    }

    pub fn position(&self, offset: usize) -> Position {
        let bytes = self.text.as_bytes();
        let checkpoints = self.checkpoints.get_or_init(|| {
            let mut at = START;
            let starts = (0..=bytes.len()).step_by(CHECKPOINT_BYTES);
            let step = |start: usize| {
                let next = advance(at, bytes, start..bytes.len().min(start + CHECKPOINT_BYTES));
                std::mem::replace(&mut at, next)
            };
            starts.map(step).collect()
        });
        let nearest = offset / CHECKPOINT_BYTES;
        advance(checkpoints[nearest], bytes, nearest * CHECKPOINT_BYTES..offset)
    }
}

const START: Position = Position { line: 1, column: 1 };

/// The line and column of `offset` in UTF-8 text.
pub(super) fn position_in(bytes: &[u8], offset: usize) -> Position {
    advance(START, bytes, 0..offset)
}

fn advance(mut at: Position, bytes: &[u8], range: Range<usize>) -> Position {
    for offset in range {
        match bytes[offset] {
            b'\r' if bytes.get(offset + 1) == Some(&b'\n') => {}
            b'\n' | b'\r' => at = Position { line: at.line + 1, column: 1 },
            0x80..0xC0 => {}
            _ => at.column += 1,
        }
    }
    at
}
