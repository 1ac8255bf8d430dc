//! The central directory, which lists a zip's files at its end.

use std::cell::Cell;
use std::collections::BTreeMap;

use bytes::Bytes;
use rawzip::{CompressionMethod, ReaderAt, ZipFileHeaderRecord, ZipLocator};

use super::damaged;
use super::entry::Entry;
use crate::job::Io;
use crate::limits::{Limit, Limits};
use crate::path::{HostPath, ProjectPath, has_suffix};
use crate::problem::{Code, Problem};

/// Enough for the records that end a zip, with the longest comment, and for the directory of a thousand files.
const FIRST_READ: u64 = 256 << 10;

/// Whether `file` is a zip, by its first bytes or else by its name.
pub(crate) async fn is_zip(io: &Io, file: &HostPath) -> bool {
    let head = io.aside(io.read(vec![(file.clone(), 0..4)])).await.remove(0);
    head.is_ok_and(|(head, _)| head == b"PK\x03\x04"[..] || has_suffix(file.name(), ".zip"))
}

/// The files of a zip.
pub(crate) struct Archive {
    pub(super) file: HostPath,
    pub(super) entries: BTreeMap<ProjectPath, Entry>,
}

/// The part of a zip that has been read. It notes where the parser wanted more.
struct Tail {
    start: u64,
    bytes: Bytes,
    wanted: Cell<Option<u64>>,
}

impl ReaderAt for Tail {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<usize> {
        let Some(offset) = offset.checked_sub(self.start) else {
            self.wanted.set(Some(offset));
            return Err(std::io::ErrorKind::WouldBlock.into());
        };
        self.bytes[..].read_at(buffer, offset)
    }
}

impl Archive {
    /// Reads the directory. It refuses a zip that would not unpack to the same files everywhere.
    pub async fn open(io: &Io, file: HostPath, limits: &Limits) -> Result<Self, Problem> {
        let read = async |range| {
            let reply = io.read(vec![(file.clone(), range)]).await.remove(0);
            reply.map_err(|failure| failure.problem("read the file", &file))
        };
        let size = read(0..0).await?.1;
        let mut start = size.saturating_sub(FIRST_READ);
        loop {
            limits
                .allow(Limit::DocumentBytes, size - start, "bytes in a zip's directory")
                .map_err(|problem| problem.in_file(&file))?;
            let tail = Tail { start, bytes: read(start..size).await?.0, wanted: Cell::new(None) };
            let entries = entries(&tail, size, limits);
            match tail.wanted.get() {
                Some(wanted) => start = wanted.min(start.saturating_sub(size - start)),
                None => {
                    return Ok(Self { entries: entries.map_err(|problem| problem.in_file(&file))?, file });
                }
            }
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &ProjectPath> {
        self.entries.keys()
    }
}

fn entries(tail: &Tail, size: u64, limits: &Limits) -> Result<BTreeMap<ProjectPath, Entry>, Problem> {
    let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
    let archive = ZipLocator::new()
        .max_search_space(FIRST_READ / 2)
        .locate_in_reader(tail, &mut buffer, size)
        .map_err(|_| damaged("it has no directory at its end, so it may be cut short"))?;
    let (mut entries, mut records) = (BTreeMap::new(), archive.entries(&mut buffer));
    let (mut stored_bytes, mut total_bytes) = (0u64, 0u64);
    while let Some(record) = records.next_entry().map_err(damaged)? {
        if record.is_dir() {
            continue;
        }
        let (path, entry) = read_record(&record)?;
        stored_bytes = stored_bytes.saturating_add(entry.compressed_size);
        total_bytes = total_bytes.saturating_add(entry.size);
        limits.allow(Limit::Files, entries.len() as u64, "files")?;
        limits.allow(Limit::FileBytes, entry.size, "bytes in one file")?;
        limits.allow(Limit::TotalBytes, total_bytes, "bytes in all")?;
        if stored_bytes > size {
            return Err(damaged("its files take more bytes than it has"));
        }
        if entries.insert(path.clone(), entry).is_some() {
            return Err(damaged(format!("it holds `{path}` twice")));
        }
    }
    let clash = entries.keys().flat_map(ProjectPath::folders).find(|folder| entries.contains_key(folder));
    match clash {
        Some(path) => Err(damaged(format!("`{path}` is both a file and a folder"))),
        None => Ok(entries),
    }
}

fn read_record(record: &ZipFileHeaderRecord<'_>) -> Result<(ProjectPath, Entry), Problem> {
    let raw_name = record.file_path().as_bytes();
    let name = String::from_utf8_lossy(raw_name);
    let unsupported = |what: &str| {
        let hint = "Verify the zip that the export wrote, or unpack this one and verify the folder.";
        Err(Problem::error(Code::Unsupported, format!("`{name}` {what}"), hint))
    };
    let path = match ProjectPath::new(&name) {
        _ if name.as_bytes() != raw_name => return unsupported("has a name that is not UTF-8"),
        _ if name.contains('\\') => {
            return unsupported("has a backslash, which only some programs unpack as a folder");
        }
        // A program that was told to zip `.` may start each name so.
        Ok(path) if path.as_str() == name.trim_start_matches("./") && !path.is_root() => path,
        _ => return Err(damaged(format!("`{name}` is not a plain path from its top"))),
    };
    let is_deflated = match record.compression_method() {
        _ if record.flags().is_encrypted() => return unsupported("is encrypted"),
        _ if record.mode().is_symlink() => return unsupported("is a link"),
        CompressionMethod::STORE => false,
        CompressionMethod::DEFLATE => true,
        _ => return unsupported("is neither stored nor deflated"),
    };
    let entry = Entry {
        name: name.as_ref().into(),
        local_header_offset: record.local_header_offset(),
        is_deflated,
        compressed_size: record.compressed_size_hint(),
        size: record.uncompressed_size_hint(),
        crc_32: record.crc32(),
    };
    Ok((path, entry))
}
