//! What Linux, macOS and the BSDs do their own way.

use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{Access, OFlags};
use rustix::io::Errno;
use scenekeep_core::HostPath;
use scenekeep_core::job::{Abilities, Request};

pub(super) use super::permissions::create_like;

pub(super) const ABILITIES: Abilities = {
    let mut all = Abilities::NONE;
    (all.links, all.rename_folders, all.sync_folders) = (true, true, true);
    all.access = true;
    all.sync_volume = cfg!(target_os = "linux");
    all
};

pub(super) fn native(path: &HostPath) -> io::Result<PathBuf> {
    Ok(path.as_str().into())
}

/// Opening a pipe would otherwise wait for a writer.
pub(super) fn open_to_read(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(OFlags::NONBLOCK.bits().cast_signed()).open(path)
}

/// Adds bytes from `offset` to `bytes`, within its spare capacity. Threads may share the file.
pub(crate) fn read_at(file: &File, offset: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    Ok(rustix::io::pread(file, rustix::buffer::spare_capacity(bytes), offset)?)
}

/// Whether it is read-only, its volume, and its stamp.
pub(super) fn attributes(path: &Path, found: &Metadata) -> (bool, u64, u64) {
    let is_own = found.uid() == rustix::process::geteuid().as_raw() && !found.is_dir();
    let may_write =
        if is_own { found.mode() & 0o200 != 0 } else { rustix::fs::access(path, Access::WRITE_OK).is_ok() };
    let mut stamp = DefaultHasher::new();
    (found.ino(), found.mtime(), found.mtime_nsec(), found.ctime(), found.ctime_nsec()).hash(&mut stamp);
    // Only a folder's device tells a mount: an overlay gives its files the devices of its layers.
    (
        found.permissions().readonly() || !may_write,
        if found.is_dir() { found.dev() } else { 0 },
        stamp.finish(),
    )
}

pub(super) fn is_still_at(file: &File, path: &Path) -> bool {
    file.metadata().is_ok_and(|open| {
        fs::metadata(path).is_ok_and(|named| (open.dev(), open.ino()) == (named.dev(), named.ino()))
    })
}

/// Lets the disk start on a large file while others are still being read, instead of at the sync.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
pub(super) fn start_writeback(file: &File, written: std::ops::Range<u64>) {
    #[cfg(target_os = "linux")]
    if written.end - written.start >= 128 << 10 {
        // On Linux this starts writing dirty pages and, since they are still dirty, leaves them cached.
        _ = rustix::fs::fadvise(file, written.start, None, rustix::fs::Advice::DontNeed);
    }
}

pub(super) fn rename_new(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    match rustix::fs::renameat_with(
        rustix::fs::CWD,
        from,
        rustix::fs::CWD,
        to,
        rustix::fs::RenameFlags::NOREPLACE,
    ) {
        // Some network file systems lack the flag.
        Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
        other => return Ok(other?),
    }
    super::files::rename_if_vacant(from, to)
}

/// On macOS this reaches only the drive's cache, and [`end_round`] flushes that once.
pub(super) fn sync_file(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::fsync(File::open(path)?)?)
}

pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    match rustix::fs::fsync(File::open(path)?) {
        // Some network and user-space file systems have no such thing, and commit each name as it changes.
        Err(Errno::INVAL | Errno::NOTSUP) => Ok(()),
        other => Ok(other?),
    }
}

#[cfg(target_os = "linux")]
pub(super) fn sync_volume(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::syncfs(File::open(path)?)?)
}

#[cfg(not(target_os = "linux"))]
pub(super) fn sync_volume(_: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Runs after each batch of syncs.
#[cfg(target_vendor = "apple")]
pub(super) fn end_round(requests: &[Request]) -> io::Result<()> {
    let Some(Request::SyncFile(path) | Request::SyncFolder(path)) = requests.last() else { return Ok(()) };
    match rustix::fs::fcntl_fullfsync(File::open(native(path)?)?) {
        // A network share has no drive to flush.
        Err(Errno::INVAL | Errno::NOTSUP | Errno::NOTTY) => Ok(()),
        other => Ok(other?),
    }
}

/// Runs after each batch of syncs.
#[cfg(not(target_vendor = "apple"))]
pub(super) fn end_round(_: &[Request]) -> io::Result<()> {
    Ok(())
}
