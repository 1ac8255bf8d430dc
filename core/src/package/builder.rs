//! Lays a package out as its content arrives. It never goes back, so the bytes can be streamed.

use std::collections::BTreeMap;

use bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};

use super::codec::Encoded;
use super::description::{BuildDigest, Description};
use super::format::{
    self, Chunk, FIRST_VERSION, Footer, HEADER_SIZE, IdRow, MAX_NAME_LENGTH, NO_ROW, REMOVED, Record,
    SAME_DEPENDENCIES, Storage, VERSION_WITH_WINDOWS, WindowRow,
};
use super::stack::Stack;
use crate::hash::Digest;
use crate::job::Summary;
use crate::path::ProjectPath;
use crate::problem::{Code, Problem};

/// Where some content is.
#[derive(Clone)]
struct Placement {
    storage: Storage,
    first_chunk: u32,
    stored_size: u64,
    /// The path in the base that it starts from.
    origin: Option<String>,
}

/// The content whose chunks are being added.
#[derive(Default)]
struct CurrentContent {
    first_chunk: usize,
    /// Whether any of them is compressed.
    is_compressed: bool,
}

/// Makes a package's bytes. For each entry, add its chunks with [`chunk`](Self::chunk) and then call
/// [`entry`](Self::entry). [`take`](Self::take) what is ready at any time, and end with [`finish`](Self::finish).
pub(super) struct Builder {
    prefix: String,
    base: Option<Stack>,
    /// Every entry of the build, whether or not a patch has to hold it.
    entries: BTreeMap<ProjectPath, (Description, Summary)>,
    contents: FxHashMap<Digest, Placement>,
    chunks: Vec<Chunk>,
    windows: Vec<WindowRow>,
    version: u32,
    current: CurrentContent,
    size: u64,
    unwritten: Vec<Bytes>,
}

/// `text` as a package stores it: `/`, or such as `/Game/`.
pub(crate) fn prefix(text: &str) -> Result<String, Problem> {
    let path = ProjectPath::new(text.trim_start_matches('/')).ok();
    match path.filter(|_| !text.split('/').any(|step| step == "..") && text.len() + 2 <= MAX_NAME_LENGTH) {
        Some(path) if path.is_root() => Ok("/".into()),
        Some(path) => Ok(format!("/{path}/")),
        None => Err(Problem::error(
            Code::Malformed,
            format!("`{text}` is not a virtual folder"),
            "Write a prefix such as `/Game/`, with no `..`, backslash or drive.",
        )),
    }
}

fn too_large(what: &str) -> Problem {
    Problem::error(
        Code::Unsupported,
        format!("a package can't hold {what}"),
        "Shorten it, or split the package.",
    )
}

impl Builder {
    pub fn new(prefix: String, base: Option<Stack>) -> Self {
        let mut contents = FxHashMap::default();
        for entry in base.iter().flat_map(Stack::entries) {
            let shared = Placement {
                storage: Storage::Shared,
                first_chunk: 0,
                stored_size: 0,
                origin: Some(entry.path().into()),
            };
            contents.entry(entry.digest()).or_insert(shared);
        }
        let (entries, chunks, windows, current) = Default::default();
        Self {
            prefix,
            base,
            entries,
            contents,
            chunks,
            windows,
            version: FIRST_VERSION,
            current,
            size: HEADER_SIZE,
            unwritten: vec![format::header(FIRST_VERSION).into()],
        }
    }

    /// Raises the version to the one in which chunks list their windows, unless it is too late. Returns whether they may.
    pub fn allow_windows(&mut self) -> bool {
        if let ([header], HEADER_SIZE) = (&mut self.unwritten[..], self.size) {
            (*header, self.version) = (format::header(VERSION_WITH_WINDOWS).into(), VERSION_WITH_WINDOWS);
        }
        self.version == VERSION_WITH_WINDOWS
    }

    /// The paths of the base that the build lacks so far.
    pub fn removed(&self) -> impl Iterator<Item = &str> {
        let older = self.base.iter().flat_map(Stack::entries).map(|entry| entry.path());
        older.filter(|path| !self.entries.contains_key(*path))
    }

    /// Whether this content is in the package or its base already.
    pub fn has(&self, digest: Digest) -> bool {
        self.contents.contains_key(&digest)
    }

    /// Adds the next chunk of some content, of `size` bytes in all.
    pub fn chunk(&mut self, chunk: Encoded, size: u64) {
        static ZEROS: [u8; 4096] = [0; 4096];
        if self.current.first_chunk == self.chunks.len() && !chunk.is_compressed {
            let gap = self.size.next_multiple_of(format::alignment(size)) - self.size;
            self.write(Bytes::from_static(&ZEROS[..gap as usize]));
        }
        self.current.is_compressed |= chunk.is_compressed;
        let row = self.chunks.len() as u32;
        self.windows.extend(chunk.blocks.iter().map(|block| WindowRow { chunk: row, block: *block }));
        self.chunks.push(Chunk { offset: self.size, length: chunk.bytes.len() as u32, crc: chunk.crc });
        self.write(chunk.bytes);
    }

    fn write(&mut self, bytes: Bytes) {
        self.size += bytes.len() as u64;
        if !bytes.is_empty() {
            self.unwritten.push(bytes);
        }
    }

    /// Adds an entry whose content is the chunks since the last one, or is known already.
    pub fn entry(&mut self, description: Description, content: Summary, is_delta: bool) {
        let next = CurrentContent { first_chunk: self.chunks.len(), is_compressed: false };
        let CurrentContent { first_chunk, is_compressed } = std::mem::replace(&mut self.current, next);
        self.contents.entry(content.digest).or_insert_with(|| Placement {
            storage: if is_delta {
                Storage::Delta
            } else if is_compressed {
                Storage::Compressed
            } else {
                Storage::Stored
            },
            first_chunk: first_chunk as u32,
            stored_size: self.chunks[first_chunk..].iter().map(|chunk| u64::from(chunk.length)).sum(),
            origin: is_delta.then(|| description.path.as_str().into()),
        });
        self.entries.insert(description.path.clone(), (description, content));
    }

    /// Each entry that has content of its own in this package, with how many bytes that takes. Equal content counts for the first.
    pub fn stored_sizes(&self) -> Vec<(ProjectPath, u64)> {
        let mut seen = FxHashSet::default();
        let own = self.entries.iter().filter(|(_, (_, content))| seen.insert(content.digest));
        own.map(|(path, (_, content))| (path.clone(), self.contents[&content.digest].stored_size)).collect()
    }

    /// The bytes that have not been taken yet.
    pub fn take(&mut self) -> Vec<Bytes> {
        std::mem::take(&mut self.unwritten)
    }

    /// Adds the index, and returns its footer and the last bytes.
    pub fn finish(mut self, rules: &str) -> Result<(Footer, Vec<Bytes>), Problem> {
        let mut digest = BuildDigest::new(&self.prefix, rules);
        let mut rows = BTreeMap::new();
        for (path, (description, content)) in &self.entries {
            digest.add(
                (path.as_str(), &description.kind, description.id),
                *content,
                description.dependencies.iter().map(ProjectPath::as_str),
            );
            let older = self.base.as_ref().and_then(|base| base.get(path.as_str()));
            if !older.is_some_and(|older| older.digest() == content.digest && description.describes(&older)) {
                let inherits = older.is_some_and(|older| description.has_dependencies_of(&older));
                rows.insert(path.as_str(), Some((description, content, inherits)));
            }
        }
        rows.extend(self.removed().map(|path| (path, None)));

        let mut names = Names::default();
        let own_rules = if self.base.as_ref().is_some_and(|base| base.rules() == rules) { "" } else { rules };
        rows.keys().try_for_each(|path| names.number(path).map(drop))?;
        names.list.extend([&self.prefix, own_rules]);
        // Kinds come next, and apart from paths, so that their numbers are small.
        let mut kinds = FxHashMap::default();
        for (description, ..) in rows.values().flatten() {
            if !kinds.contains_key(&*description.kind) {
                let number = u16::try_from(names.push(&description.kind)? as usize - rows.len());
                kinds.insert(&*description.kind, number.map_err(|_| too_large("so many kinds"))?);
            }
        }
        let mut ids: Vec<_> = rows
            .values()
            .zip(0u32..)
            .filter_map(|(row, at)| Some(IdRow { id: row.as_ref()?.0.id?, record: at }))
            .collect();
        ids.sort_unstable();

        let (mut index, mut dependencies) = (Vec::new(), Vec::new());
        for (row, at) in rows.values().zip(0u32..) {
            let mut record = Record { origin: NO_ROW, id_row: NO_ROW, method: REMOVED, ..Record::parse(&[]) };
            if let Some((description, content, inherits)) = *row {
                let placement = &self.contents[&content.digest];
                (record.digest, record.size) = (content.digest, content.size);
                (record.method, record.first_chunk) = (placement.storage as u8, placement.first_chunk);
                record.origin = placement.origin.as_ref().map_or(Ok(NO_ROW), |path| names.number(path))?;
                record.id_row = description
                    .id
                    .and_then(|id| ids.binary_search(&IdRow { id, record: at }).ok())
                    .map_or(NO_ROW, |row| row as u32);
                record.kind = kinds[&*description.kind];
                record.flags = if inherits { SAME_DEPENDENCIES } else { 0 };
                for path in description.dependencies.iter().filter(|_| !inherits) {
                    dependencies.push(names.number(path.as_str())?);
                }
            }
            record.dependencies_end = dependencies.len() as u32;
            record.write(&mut index);
        }
        self.chunks.iter().for_each(|chunk| chunk.write(&mut index));
        index.extend(dependencies.iter().flat_map(|name| name.to_le_bytes()));
        ids.iter().for_each(|row| row.write(&mut index));
        let mut text_size = 0u32;
        for name in &names.list {
            text_size = text_size.wrapping_add(name.len() as u32);
            index.extend(text_size.to_le_bytes());
        }
        names.list.iter().for_each(|name| index.extend_from_slice(name.as_bytes()));
        self.windows.iter().for_each(|row| row.write(&mut index));
        // Every count is below the size, so none of them has wrapped either.
        u32::try_from(index.len()).map_err(|_| too_large("an index of 4 GiB"))?;

        let (build, totals) = digest.finish();
        let footer = Footer {
            index_start: self.size,
            totals,
            record_count: rows.len() as u32,
            chunk_count: self.chunks.len() as u32,
            dependency_count: dependencies.len() as u32,
            id_count: ids.len() as u32,
            name_count: names.list.len() as u32,
            text_size,
            window_count: self.windows.len() as u32,
            build,
            base: self.base.as_ref().map(|base| base.top().build()),
            index_crc: crc32fast::hash(&index),
        };
        self.unwritten.extend([index.into(), footer.to_bytes().into()]);
        Ok((footer, self.unwritten))
    }
}

#[derive(Default)]
struct Names<'a> {
    list: Vec<&'a str>,
    paths: FxHashMap<&'a str, u32>,
}

impl<'a> Names<'a> {
    fn push(&mut self, name: &'a str) -> Result<u32, Problem> {
        if name.len() > MAX_NAME_LENGTH {
            return Err(too_large(&format!("the name `{name:.40}…`, which is past {MAX_NAME_LENGTH} bytes")));
        }
        self.list.push(name);
        Ok(self.list.len() as u32 - 1)
    }

    /// The number of a path, which is added if it is new.
    fn number(&mut self, path: &'a str) -> Result<u32, Problem> {
        if let Some(number) = self.paths.get(path) {
            return Ok(*number);
        }
        let number = self.push(path)?;
        self.paths.insert(path, number);
        Ok(number)
    }
}
