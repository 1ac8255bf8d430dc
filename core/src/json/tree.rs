use std::fmt;
use std::sync::Arc;

use super::encoding::{self, Encoding};
use super::layout::Style;
use super::source::Source;
use super::value::Node;
use super::{Json, Value, parse, vge};
use crate::hash::{Digest, Hasher};
use crate::problem::Problem;

/// A whole JSON file. It is immutable, cheap to clone, and writes back exactly the bytes that it was read from.
///
/// ```
/// use scenekeep_core::json::{Json, Operation, Pointer, Tree};
///
/// let tree = Tree::parse("{\r\n\t\"size\" : 1.50,\r\n\t\"name\" : \"Old\"\r\n}")?;
/// let rename = Operation::Replace { path: Pointer::parse("/name")?, value: Json::string("New") };
/// assert_eq!(tree.patched(&[rename])?.to_text(), "{\r\n\t\"size\" : 1.50,\r\n\t\"name\" : \"New\"\r\n}");
/// # Ok::<(), scenekeep_core::Problem>(())
/// ```
#[derive(Clone)]
pub struct Tree {
    pub(super) root: Json,
    /// The file as it was read, which also holds the white space around the root.
    pub(super) source: Arc<Source>,
    encoding: Encoding,
    /// The bytes that patches have written since, which is the most that the text can have grown by.
    pub(super) written: u64,
}

impl Tree {
    /// Parses UTF-8, with or without a byte order mark, or UTF-16 with one. A binary VGE descriptor is read as the
    /// JSON descriptor that it stands for, and is written back as binary.
    pub fn parse(bytes: impl Into<Vec<u8>>) -> Result<Self, Problem> {
        let (text, encoding) = encoding::decode(bytes.into())?;
        let source = Arc::new(parse::parse(text)?);
        Ok(Self { root: Json(Node::Parsed(source.clone(), 0)), source, encoding, written: 0 })
    }

    /// The same descriptor in VGE's binary format, if that can hold it.
    pub(crate) fn to_vge(&self) -> Result<Self, Problem> {
        Self::parse(vge::encode(self.root(), 1)?)
    }

    /// Whether the file is not text, and so has no lines.
    pub(crate) fn is_binary(&self) -> bool {
        matches!(self.encoding, Encoding::Vge { .. })
    }

    /// Refuses values that the file's encoding has no room for.
    pub(crate) fn check_encoding(&self) -> Result<(), Problem> {
        if let Encoding::Vge { version } = self.encoding {
            vge::encode(self.root(), version).map(drop)
        } else {
            Ok(())
        }
    }

    /// The top value.
    pub fn root(&self) -> Value<'_> {
        self.root.value()
    }

    pub(super) fn style(&self) -> Style {
        Style::of(self.source.text_of(0))
    }

    /// Whether this is still the text that was parsed, so that its lines and columns hold.
    pub(super) fn is_pristine(&self) -> bool {
        matches!(&self.root.0, Node::Parsed(source, 0) if Arc::ptr_eq(source, &self.source))
    }

    fn write<'a>(&'a self, out: &mut dyn FnMut(&'a str)) {
        let span = self.source.span(0);
        out(&self.source.text[..span.start]);
        self.root().write(out);
        out(&self.source.text[span.end..]);
    }

    fn encode(&self, out: &mut dyn FnMut(&[u8])) {
        match self.encoding {
            Encoding::Text(encoding) => {
                out(encoding.bom());
                self.write(&mut |piece| out(&encoding.encode(piece)));
            }
            // No patch results in a tree that can't be encoded.
            Encoding::Vge { version } => out(&vge::encode(self.root(), version).unwrap_or_default()),
        }
    }

    /// The file's text, without a byte order mark.
    pub fn to_text(&self) -> String {
        let mut text = String::with_capacity(self.source.text.len());
        self.write(&mut |piece| text.push_str(piece));
        text
    }

    /// The file's bytes, in the encoding that it was read in.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.size() as usize);
        self.encode(&mut |piece| bytes.extend_from_slice(piece));
        bytes
    }

    /// The length of [`Self::to_bytes`].
    pub fn size(&self) -> u64 {
        let mut size = 0;
        self.encode(&mut |piece| size += piece.len() as u64);
        size
    }

    /// The size of the text before any patch, which takes no time to tell.
    pub(crate) fn size_as_read(&self) -> u64 {
        self.source.text.len() as u64
    }

    /// The SHA-256 of [`Self::to_bytes`].
    pub fn digest(&self) -> Digest {
        let mut hasher = Hasher::default();
        self.encode(&mut |piece| hasher.update(piece));
        hasher.finish()
    }

    /// Whether both would be saved as the same bytes. Text that they share is not read.
    pub(crate) fn same_bytes(&self, other: &Self) -> bool {
        if self.root().is(other.root()) && Arc::ptr_eq(&self.source, &other.source) {
            return true;
        }
        if self.encoding != other.encoding {
            return false;
        }
        if self.is_binary() {
            return self.to_bytes() == other.to_bytes();
        }
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        self.write(&mut |piece| ours.push(piece.as_bytes()));
        other.write(&mut |piece| theirs.push(piece.as_bytes()));
        let mut theirs = theirs.into_iter().filter(|piece| !piece.is_empty());
        let mut b: &[u8] = &[];
        for mut a in ours {
            while !a.is_empty() {
                let Some(next) = (if b.is_empty() { theirs.next() } else { Some(b) }) else { return false };
                let length = a.len().min(next.len());
                if a.as_ptr() != next.as_ptr() && a[..length] != next[..length] {
                    return false;
                }
                (a, b) = (&a[length..], &next[length..]);
            }
        }
        b.is_empty() && theirs.next().is_none()
    }
}

impl fmt::Debug for Tree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}
