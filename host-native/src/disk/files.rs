//! One request, as calls to the file system.

use std::fs;
use std::io::{self, ErrorKind};
use std::time::{Duration, UNIX_EPOCH};

use scenekeep_core::job::{Answer, Entry, EntryKind, Metadata, Request};

use super::failure::retry;
use super::meter::Meter;
use super::platform::{self, native};
use super::stream;
use crate::system::{to_host, to_time};

fn kind_of(kind: fs::FileType) -> EntryKind {
    match kind {
        _ if kind.is_symlink() => EntryKind::Link,
        _ if kind.is_dir() => EntryKind::Folder,
        _ if kind.is_file() => EntryKind::File,
        _ => EntryKind::Other,
    }
}

pub(super) fn perform(request: &Request, meter: &Meter<'_>) -> io::Result<Answer> {
    match request {
        Request::List(path) => {
            let entry = |entry: io::Result<fs::DirEntry>| {
                entry.and_then(|entry| {
                    Ok(Entry::new(entry.file_name().to_string_lossy(), kind_of(entry.file_type()?)))
                })
            };
            let listing = fs::read_dir(native(path)?).map_err(|error| {
                if native(path).is_ok_and(|path| path.is_file()) {
                    ErrorKind::IsADirectory.into()
                } else {
                    error
                }
            });
            return listing?.map(entry).collect::<Result<_, _>>().map(Answer::Entries);
        }
        Request::Inspect(path) => {
            let path = native(path)?;
            let found = fs::symlink_metadata(&path)?;
            let (kind, size) = (kind_of(found.file_type()), if found.is_file() { found.len() } else { 0 });
            let mut metadata = Metadata::new(kind, size);
            (metadata.read_only, metadata.volume, metadata.stamp) = platform::attributes(&path, &found);
            metadata.modified = found.modified().map(to_time).unwrap_or_default();
            return Ok(Answer::Metadata(metadata));
        }
        Request::Locate(path) => {
            return to_host(&fs::canonicalize(native(path)?)?)
                .map(Answer::Path)
                .ok_or_else(|| ErrorKind::InvalidFilename.into());
        }
        Request::Read { path, range } => return stream::read(path, range),
        Request::Digest(path) => return stream::digest(path, meter).map(Answer::Summary),
        Request::Write { path, parts, like } => {
            return stream::write(path, parts, like.as_ref(), meter).map(Answer::Summary);
        }
        Request::Append { path, pieces } => stream::append(path, pieces)?,
        Request::Link { from, to } => fs::hard_link(native(from)?, native(to)?)?,
        Request::Rename { from, to, replace: true } => retry(|| fs::rename(native(from)?, native(to)?))?,
        Request::Rename { from, to, replace: false } => {
            retry(|| platform::rename_new(&native(from)?, &native(to)?))?
        }
        Request::SetModified { path, time } => {
            let file = fs::File::options().write(true).open(native(path)?)?;
            file.set_modified(UNIX_EPOCH + Duration::from_millis(time.0))?;
        }
        #[cfg(unix)]
        Request::InspectAccess(path) => {
            return super::permissions::inspect(&native(path)?).map(Answer::Access);
        }
        #[cfg(unix)]
        Request::SetAccess { path, rule } => super::permissions::set(&native(path)?, rule)?,
        Request::Remove(path) => retry(|| fs::remove_file(native(path)?))?,
        Request::MakeFolder(path) => fs::create_dir(native(path)?)?,
        Request::RemoveFolder(path) => retry(|| fs::remove_dir(native(path)?))?,
        Request::SyncFile(path) => platform::sync_file(&native(path)?)?,
        Request::SyncFolder(path) => platform::sync_folder(&native(path)?)?,
        Request::SyncVolume(path) => platform::sync_volume(&native(path)?)?,
        _ => return Err(ErrorKind::Unsupported.into()),
    }
    Ok(Answer::Done)
}

/// A rename that does not replace, where the system has no such call. Something could arrive between the two steps.
pub(super) fn rename_if_vacant(from: &std::path::Path, to: &std::path::Path) -> io::Result<()> {
    match fs::symlink_metadata(to) {
        Ok(_) => Err(ErrorKind::AlreadyExists.into()),
        Err(_) => fs::rename(from, to),
    }
}
