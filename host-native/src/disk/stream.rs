//! Reading, hashing and writing content. A file is hashed as it streams, through one small buffer per thread.

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, ErrorKind, IoSlice, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use scenekeep_core::hash::Hasher;
use scenekeep_core::job::{Answer, Part, Summary};
use scenekeep_core::{Bytes, HostPath};

use super::failure::retry;
use super::meter::Meter;
use super::platform::{self, native};

/// Small enough to stay in a core's cache between the read, the hash and the write.
const BUFFER: usize = 256 << 10;

/// An ordinary file at the start of `range`, and its whole size.
pub(crate) fn open(path: &HostPath, range: &Range<u64>) -> io::Result<(File, u64)> {
    let path = native(path)?;
    let mut file = retry(|| platform::open_to_read(&path))?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(ErrorKind::IsADirectory.into());
    }
    if range.start > 0 {
        file.seek(SeekFrom::Start(range.start.min(metadata.len())))?;
    }
    Ok((file, metadata.len()))
}

pub(super) fn read(path: &HostPath, range: &Range<u64>) -> io::Result<Answer> {
    let (file, size) = open(path, range)?;
    let length = range.end.min(size).saturating_sub(range.start);
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(usize::try_from(length).unwrap_or(usize::MAX))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(Answer::Bytes { bytes: bytes.into(), size })
}

/// Passes `parts` to `sink` in pieces, and sums them up.
fn stream_parts(
    parts: &[Part],
    meter: &Meter<'_>,
    mut sink: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<Summary> {
    thread_local!(static PIECE: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER]));
    let (mut hasher, mut size) = (Hasher::default(), 0);
    let mut pass = |piece: &[u8]| {
        meter.count(piece.len())?;
        hasher.update(piece);
        size += piece.len() as u64;
        sink(piece)
    };
    for part in parts {
        match part {
            Part::Bytes(bytes) => bytes.chunks(BUFFER).try_for_each(&mut pass)?,
            Part::File { path, range } => {
                let (file, whole) = open(path, range)?;
                let mut rest = file.take(range.end.min(whole).saturating_sub(range.start));
                PIECE.with_borrow_mut(|piece| {
                    loop {
                        match rest.read(piece) {
                            Ok(0) => return Ok(()),
                            Ok(length) => pass(&piece[..length])?,
                            Err(error) if error.kind() == ErrorKind::Interrupted => {}
                            Err(error) => return Err(error),
                        }
                    }
                })?;
            }
        }
    }
    Ok(Summary { size, digest: hasher.finish() })
}

pub(super) fn digest(path: &HostPath, meter: &Meter<'_>) -> io::Result<Summary> {
    stream_parts(&[Part::file(path.clone())], meter, |_| Ok(()))
}

pub(super) fn write(
    path: &HostPath,
    parts: &[Part],
    like: Option<&HostPath>,
    meter: &Meter<'_>,
) -> io::Result<Summary> {
    let mut file = match like {
        Some(like) => platform::create_like(&native(path)?, &native(like)?)?,
        None => File::create_new(native(path)?)?,
    };
    let summary = stream_parts(parts, meter, |piece| file.write_all(piece))?;
    platform::start_writeback(&file, 0..summary.size);
    Ok(summary)
}

pub(super) fn append(path: &HostPath, pieces: &[Bytes]) -> io::Result<()> {
    let mut file = retry(|| File::options().append(true).open(native(path)?))?;
    let start = file.metadata()?.len();
    let mut slices: Vec<_> =
        pieces.iter().filter(|piece| !piece.is_empty()).map(|piece| IoSlice::new(piece)).collect();
    let (mut rest, mut end) = (&mut slices[..], start);
    while !rest.is_empty() {
        match file.write_vectored(rest) {
            Ok(0) => return Err(ErrorKind::WriteZero.into()),
            Ok(length) => {
                IoSlice::advance_slices(&mut rest, length);
                end += length as u64;
            }
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    platform::start_writeback(&file, start..end);
    Ok(())
}
