//! A package with its patches, seen as one set of entries.

use std::collections::BTreeMap;
use std::fmt;

use super::format::{Record, SAME_DEPENDENCIES, Storage};
use super::index::{Index, Package, RULES};
use crate::document::{Descriptor, List};
use crate::hash::Digest;
use crate::json::Tree;
use crate::problem::{Code, Problem};
use crate::reference::{Declaration, ResourceId};

/// A full package and the patches on it, oldest first. It finds entries, and does no I/O.
///
/// ```
/// use scenekeep_core::package::{Item, Reader, Writer};
/// use scenekeep_core::Limits;
///
/// let bell = Item::new("bell.sound".parse()?, "{}").depends_on("bell.wav".parse()?);
/// let file = Writer::new().with(bell).with(Item::new("bell.wav".parse()?, "RIFF")).to_bytes()?;
/// let reader = Reader::new("sounds.skpack", file, Limits::default())?;
/// let entry = reader.stack().get("bell.sound").unwrap();
/// assert_eq!((entry.size(), entry.dependencies().next()), (2, Some("bell.wav")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Stack {
    /// Never empty.
    pub(super) layers: Vec<Package>,
}

/// One file of a [`Stack`].
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    /// The entry's own package, last, and those below it.
    pub(super) layers: &'a [Package],
    pub(super) at: u32,
    pub(super) record: Record,
    storage: Storage,
}

impl Stack {
    /// Starts from a full package. A patch is refused.
    pub fn new(package: Package) -> Result<Self, Problem> {
        let Some(base) = package.base() else { return Ok(Self { layers: vec![package] }) };
        let message = format!("it is a patch, and its base (build {:.12}) is missing", base.to_string());
        let hint = "Give each earlier package as a base, oldest first.";
        Err(Problem::error(Code::MissingFile, message, hint).in_file(package.name()))
    }

    /// Adds a patch. It is refused, and nothing changes, unless it was made for the build that is on top of the stack.
    pub fn push(&mut self, patch: Package) -> Result<(), Problem> {
        let (name, build) = (self.top().name(), self.top().build());
        let message = match patch.base() {
            Some(base) if base == build => {
                self.layers.push(patch);
                return Ok(());
            }
            Some(base) => {
                format!(
                    "it is a patch for build {:.12}, but {name} is build {:.12}",
                    base.to_string(),
                    build.to_string()
                )
            }
            None => format!("it is a full package, not a patch for {name}"),
        };
        let hint = "Give the full package and then every patch, oldest first.";
        Err(Problem::error(Code::Conflict, message, hint).in_file(patch.name()))
    }

    /// The packages, oldest first. A layer is a place in this list.
    pub fn layers(&self) -> &[Package] {
        &self.layers
    }

    /// The newest package.
    pub fn top(&self) -> &Package {
        &self.layers[self.layers.len() - 1]
    }

    /// The virtual folder that the paths lie in: `/`, or such as `/Game/`.
    pub fn prefix(&self) -> &str {
        self.top().prefix()
    }

    /// The entry at a path, which is as the project spells it, without the prefix.
    pub fn get(&self, path: &str) -> Option<Entry<'_>> {
        Entry::find(&self.layers, path)
    }

    /// The entry with this id.
    pub fn by_id(&self, id: ResourceId) -> Option<Entry<'_>> {
        let paths =
            self.layers.iter().rev().filter_map(|package| Some(package.0.name(package.0.find_id(id)?)));
        paths.filter_map(|path| self.get(path)).find(|entry| entry.id() == Some(id))
    }

    /// Every entry, sorted by the bytes of its path.
    pub fn entries(&self) -> Vec<Entry<'_>> {
        let rows = |depth: usize| {
            let layers = &self.layers[..=depth];
            let index = &layers[depth].0;
            (0..index.footer.record_count).map(move |at| (index.name(at), Entry::new(layers, at)))
        };
        if self.layers.len() == 1 {
            return rows(0).filter_map(|(_, entry)| entry).collect();
        }
        let mut newest = BTreeMap::new();
        newest.extend((0..self.layers.len()).flat_map(rows));
        newest.into_values().flatten().collect()
    }

    /// The providers that the project declared, so that its own formats can be read without it.
    pub fn providers(&self) -> Vec<Declaration> {
        let Ok(rules) = Tree::parse(self.rules()) else { return Vec::new() };
        let entries = Descriptor::new(rules.root()).providers();
        entries.iter().flat_map(List::iter).filter_map(|entry| entry.declaration()).collect()
    }

    /// The part of the manifest that reading needs, as JSON that `Root::adopt` takes: `providers`, `absent`, and the
    /// `files` that have `resolved` names.
    pub(crate) fn rules(&self) -> &str {
        self.layers
            .iter()
            .rev()
            .map(|package| package.0.extra_name(RULES))
            .find(|rules| !rules.is_empty())
            .unwrap_or("{}")
    }
}

impl<'a> Entry<'a> {
    #[inline]
    fn new(layers: &'a [Package], at: u32) -> Option<Self> {
        let record = layers.last()?.0.record(at);
        Some(Self { layers, at, record, storage: record.storage()? })
    }

    pub(super) fn find(layers: &'a [Package], path: &str) -> Option<Self> {
        let (depth, at) = layers
            .iter()
            .enumerate()
            .rev()
            .find_map(|(depth, package)| Some((depth, package.0.find(path)?)))?;
        Self::new(&layers[..=depth], at)
    }

    pub(super) fn package(&self) -> &'a Package {
        &self.layers[self.layer()]
    }

    pub(super) fn index(&self) -> &'a Index {
        &self.package().0
    }

    /// The entry at `path` before this one's package was applied.
    pub(super) fn older(&self, path: &str) -> Option<Self> {
        Self::find(&self.layers[..self.layer()], path)
    }

    /// Its path, without the stack's prefix.
    pub fn path(&self) -> &'a str {
        self.index().name(self.at)
    }

    /// A document's own id, or the one that the descriptor assigns to the file.
    pub fn id(&self) -> Option<ResourceId> {
        self.index().id_row(self.record.id_row).map(|row| row.id)
    }

    /// A document's `format`, such as `scenekeep.world`; else `document`, `model`, `texture` or `data`; or what the
    /// writer was told.
    pub fn kind(&self) -> &'a str {
        self.index().extra_name(self.record.kind.into())
    }

    /// The size of its content.
    pub fn size(&self) -> u64 {
        self.record.size
    }

    /// The SHA-256 of its content.
    pub fn digest(&self) -> Digest {
        self.record.digest
    }

    /// The paths that it needs directly, sorted, without the prefix.
    pub fn dependencies(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let mut holder = *self;
        while holder.record.flags & SAME_DEPENDENCIES != 0
            && let Some(older) = holder.older(holder.path())
        {
            holder = older;
        }
        let index = holder.index();
        index.dependency_rows(holder.at).map(|row| index.dependency(row))
    }

    /// Which of the stack's packages last changed it.
    pub fn layer(&self) -> usize {
        self.layers.len() - 1
    }

    /// How that package holds it.
    pub fn storage(&self) -> Storage {
        self.storage
    }

    /// How many bytes it takes in that package. Entries with equal content share them.
    pub fn stored_size(&self) -> u64 {
        let count = self.size().div_ceil(self.storage.chunk_size());
        let Some(more) = count.checked_sub(1).filter(|_| self.storage != Storage::Shared) else { return 0 };
        let last = self.record.first_chunk.saturating_add(u32::try_from(more).unwrap_or(u32::MAX));
        self.index().chunk(last).end().saturating_sub(self.index().chunk(self.record.first_chunk).offset)
    }
}

impl fmt::Debug for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Entry").field("path", &self.path()).field("size", &self.size()).finish()
    }
}
