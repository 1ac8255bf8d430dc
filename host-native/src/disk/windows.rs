//! Windows, through the standard library alone.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use scenekeep_core::HostPath;
use scenekeep_core::job::{Abilities, Request};

pub(super) use super::files::rename_if_vacant as rename_new;

pub(super) const ABILITIES: Abilities = {
    let mut all = Abilities::NONE;
    (all.links, all.rename_folders, all.sync_folders) = (true, true, true);
    all
};

/// A colon after the drive would name a stream, and a backslash would be one more step.
pub(super) fn native(path: &HostPath) -> io::Result<PathBuf> {
    if path.as_str().chars().skip(2).any(|character| matches!(character, ':' | '\\')) {
        return Err(ErrorKind::InvalidFilename.into());
    }
    Ok(path.as_str().replace('/', "\\").into())
}

pub(super) fn open_to_read(path: &Path) -> io::Result<File> {
    File::open(path).map_err(|error| if path.is_dir() { ErrorKind::IsADirectory.into() } else { error })
}

/// Whether it is read-only, its volume, and its stamp. Another volume can only be reached through a junction, which
/// is a link. On a folder, the read-only attribute means something else.
pub(super) fn attributes(_: &Path, found: &Metadata) -> (bool, u64, u64) {
    let changed = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    (found.is_file() && found.permissions().readonly(), 0, changed.map_or(0, |since| since.as_nanos() as u64))
}

pub(super) fn is_still_at(_: &File, path: &Path) -> bool {
    path.exists()
}

/// A new file inherits the project's access list, and a read-only one is never replaced.
pub(super) fn create_like(path: &Path, like: &Path) -> io::Result<File> {
    like.metadata()?;
    File::create_new(path)
}

pub(super) fn start_writeback(_: &File, _: std::ops::Range<u64>) {}

/// Flushing needs a handle that may write.
pub(super) fn sync_file(path: &Path) -> io::Result<()> {
    super::failure::retry(|| File::options().write(true).open(path))?.sync_all()
}

/// NTFS flushes its log through a folder's handle. Other file systems, and folders that the user may not write, refuse.
pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
    // ERROR_INVALID_FUNCTION, ERROR_ACCESS_DENIED, ERROR_INVALID_HANDLE, ERROR_NOT_SUPPORTED, ERROR_INVALID_PARAMETER.
    match File::options()
        .write(true)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .and_then(|folder| folder.sync_all())
    {
        Err(error) if path.is_dir() && matches!(error.raw_os_error(), Some(1 | 5 | 6 | 50 | 87)) => Ok(()),
        other => other,
    }
}

pub(super) fn sync_volume(_: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(super) fn end_round(_: &[Request]) -> io::Result<()> {
    Ok(())
}

/// Adds bytes from `offset` to `bytes`, within its spare capacity. Threads may share the file.
pub(crate) fn read_at(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    let start = bytes.len();
    bytes.resize(bytes.capacity(), 0);
    let read = std::os::windows::fs::FileExt::seek_read(file, &mut bytes[start..], offset);
    bytes.truncate(start + read.as_ref().map_or(0, |length| *length));
    read
}
