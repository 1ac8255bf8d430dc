//! Reading packages whose bytes can be had at once.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::{Entry, Opened, Opening, Package, Reading, Stack};
use crate::job::Failure;
use crate::limits::Limits;
use crate::problem::{Code, Problem};

/// The bytes of a package: all of them in memory, an open file, or the caller's own.
pub trait Source: Send + Sync {
    /// How many there are.
    fn size(&self) -> u64;

    /// A range of them, cut short at the end.
    fn read(&self, range: Range<u64>) -> Result<Bytes, Failure>;
}

impl Source for Bytes {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read(&self, range: Range<u64>) -> Result<Bytes, Failure> {
        let end = range.end.min(self.size());
        Ok(self.slice(range.start.min(end) as usize..end as usize))
    }
}

fn fetch(source: &(impl Source + ?Sized), range: Range<u64>, name: &str) -> Result<Bytes, Problem> {
    source.read(range).map_err(|failure| failure.problem("read the package", name))
}

impl Package {
    /// Reads the index of the package in `source`, which problems will call `name`.
    pub fn open(name: &str, source: &(impl Source + ?Sized), limits: Limits) -> Result<Self, Problem> {
        let mut opening = Opening::new(name, limits);
        loop {
            let bytes = fetch(source, opening.needs(), name)?;
            match opening.resume(bytes, source.size())? {
                Opened::More(next) => opening = next,
                Opened::Done(package) => return Ok(package),
            }
        }
    }
}

/// A [`Stack`] with the bytes of each of its packages. Threads may share it.
///
/// ```
/// use scenekeep_core::package::{Item, Reader, Writer};
/// use scenekeep_core::Limits;
///
/// let file = Writer::new().with(Item::new("hello.txt".parse()?, "Hello, world")).to_bytes()?;
/// let reader = Reader::new("hello.skpack", file, Limits::default())?;
/// assert_eq!(reader.read("hello.txt")?, "Hello, world");
/// assert_eq!(reader.read_part("hello.txt", 0..5)?, "Hello");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Reader {
    stack: Stack,
    sources: Vec<Arc<dyn Source>>,
}

crate::debug_by_name!(Reader);

impl Reader {
    /// Opens a full package, which problems will call `name`.
    pub fn new(name: &str, source: impl Source + 'static, limits: Limits) -> Result<Self, Problem> {
        Ok(Self {
            stack: Stack::new(Package::open(name, &source, limits)?)?,
            sources: vec![Arc::new(source)],
        })
    }

    /// Adds the next patch. If it is refused, nothing changes.
    pub fn add_patch(&mut self, name: &str, source: impl Source + 'static) -> Result<(), Problem> {
        self.stack.push(Package::open(name, &source, self.stack.top().0.limits)?)?;
        self.sources.push(Arc::new(source));
        Ok(())
    }

    /// The entries.
    pub fn stack(&self) -> &Stack {
        &self.stack
    }

    /// The content at a path, with or without the prefix, checked against its SHA-256.
    pub fn read(&self, path: &str) -> Result<Bytes, Problem> {
        self.read_part(path, 0..u64::MAX)
    }

    /// A range of that content, cut short at its end. Only the chunks that hold it are read and checked.
    pub fn read_part(&self, path: &str, range: Range<u64>) -> Result<Bytes, Problem> {
        self.fetch(&self.stack.find(path)?.reading_part(range)?)
    }

    /// Carries out a reading of one of this reader's entries.
    pub fn fetch(&self, reading: &Reading) -> Result<Bytes, Problem> {
        let fetched = reading.needs().map(|need| match self.sources.get(need.layer) {
            Some(source) => fetch(&**source, need.range, self.stack.layers[need.layer].name()),
            None => Ok(Bytes::new()),
        });
        reading.finish(&fetched.collect::<Result<Vec<_>, _>>()?)
    }
}

impl Stack {
    /// The entry that a user means by `path`, which has the prefix if it starts with `/`.
    pub fn find(&self, path: &str) -> Result<Entry<'_>, Problem> {
        let own = if path.starts_with('/') { path.strip_prefix(self.prefix()) } else { Some(path) };
        own.and_then(|own| self.get(own)).ok_or_else(|| {
            let hint = "List the package to see what it holds. Case matters.";
            Problem::error(Code::MissingFile, format!("the package holds no `{path}`"), hint)
                .in_file(self.top().name())
        })
    }
}
