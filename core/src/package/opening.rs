//! Opening a package: three reads, each checked before the next is asked for.

use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;

use super::format::{
    FOOTER_SIZE, Footer, HEADER_SIZE, VERSION_WITH_WINDOWS, WINDOW_ROW_SIZE, check_header, corrupt,
};
use super::index::{Index, Package};
use crate::limits::Limits;
use crate::problem::Problem;

/// A package whose index is not read yet. It says which bytes it needs, and the caller fetches them in any way.
///
/// ```
/// use scenekeep_core::package::{Item, Opened, Opening, Writer};
/// use scenekeep_core::Limits;
///
/// let file = Writer::new().with(Item::new("hello.txt".parse()?, "Hello")).to_bytes()?;
/// let mut opening = Opening::new("hello.skpack", Limits::default());
/// let package = loop {
///     let range = opening.needs();
///     match opening.resume(file.slice(range.start as usize..range.end as usize), file.len() as u64)? {
///         Opened::More(next) => opening = next,
///         Opened::Done(package) => break package,
///     }
/// };
/// assert_eq!(package.prefix(), "/");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Opening {
    name: String,
    limits: Limits,
    needs: Range<u64>,
    awaited: Awaited,
}

#[derive(Debug)]
enum Awaited {
    Header,
    Footer { version: u32 },
    Index(Box<Footer>),
}

/// Where an [`Opening`] stands after a read.
#[derive(Debug)]
pub enum Opened {
    /// It needs another.
    More(Opening),
    /// The index is read, and matches its checksum.
    Done(Package),
}

impl Opening {
    /// Starts to open the package that problems will call `name`. The limits also hold for what is read from it.
    pub fn new(name: impl Into<String>, limits: Limits) -> Self {
        Self { name: name.into(), limits, needs: 0..HEADER_SIZE, awaited: Awaited::Header }
    }

    /// The bytes to read next.
    pub fn needs(&self) -> Range<u64> {
        self.needs.clone()
    }

    /// Takes those bytes, cut short at the file's end, and the size of the whole file.
    pub fn resume(self, bytes: Bytes, file_size: u64) -> Result<Opened, Problem> {
        let name = self.name.clone();
        self.advance(bytes, file_size).map_err(|problem| problem.in_file(name))
    }

    fn advance(self, bytes: Bytes, file_size: u64) -> Result<Opened, Problem> {
        let (needs, awaited) = match self.awaited {
            Awaited::Header => {
                let version = check_header(&bytes)?;
                if file_size < HEADER_SIZE + FOOTER_SIZE {
                    return Err(corrupt("it was cut short"));
                }
                (file_size - FOOTER_SIZE..file_size, Awaited::Footer { version })
            }
            Awaited::Footer { version } => {
                let mut footer = Footer::parse(&bytes)?;
                if version == VERSION_WITH_WINDOWS {
                    let rest = self
                        .needs
                        .start
                        .saturating_sub(footer.index_start)
                        .saturating_sub(footer.table_sizes().iter().sum());
                    footer.window_count = u32::try_from(rest / WINDOW_ROW_SIZE as u64).unwrap_or(0);
                }
                let size = footer.table_sizes().iter().sum();
                if footer.index_start < HEADER_SIZE
                    || footer.index_start.checked_add(size) != Some(self.needs.start)
                {
                    return Err(corrupt("its size is not the one that it was written with"));
                }
                footer.check_limits(&self.limits)?;
                (footer.index_start..self.needs.start, Awaited::Index(footer.into()))
            }
            Awaited::Index(footer) => {
                let is_whole = bytes.len() as u64 == self.needs.end - self.needs.start;
                if !is_whole || crc32fast::hash(&bytes) != footer.index_crc {
                    return Err(corrupt("its index does not match its checksum"));
                }
                return Ok(Opened::Done(Package(Arc::new(Index::new(
                    self.name,
                    *footer,
                    self.limits,
                    bytes,
                )))));
            }
        };
        Ok(Opened::More(Self { needs, awaited, ..self }))
    }
}
