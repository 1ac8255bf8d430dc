use std::ops::Range;

use bytes::Bytes;

use super::AccessRule;
use crate::hash::Digest;
use crate::path::HostPath;
use crate::time::Time;

/// One thing for a host to do. Each says which [`Answer`](super::Answer) it gets; the rest get `Done`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Request {
    /// Says what the host can do: `Abilities`.
    Abilities,
    /// Lists a folder, in any order: `Entries`.
    List(HostPath),
    /// Describes what is at a path, without following a link there: `Metadata`.
    Inspect(HostPath),
    /// Follows every link in a path that exists: `Path`.
    Locate(HostPath),
    /// Reads a range of a file, cut short at its end: `Bytes`.
    Read {
        /// The file.
        path: HostPath,
        /// The bytes wanted.
        range: Range<u64>,
    },
    /// Hashes a file without handing over its bytes: `Summary`.
    Digest(HostPath),
    /// Makes a file that does not exist yet, and hashes what goes into it: `Summary`.
    Write {
        /// The new file.
        path: HostPath,
        /// Its content, in order.
        parts: Vec<Part>,
        /// A file whose permissions and extended attributes the new one has from the start.
        like: Option<HostPath>,
    },
    /// Adds to the end of a file that exists. A batch holds at most one of these for a file.
    Append {
        /// The file.
        path: HostPath,
        /// What to add, in order.
        pieces: Vec<Bytes>,
    },
    /// Gives a file a second name, which must not exist yet.
    Link {
        /// The file.
        from: HostPath,
        /// Its new name.
        to: HostPath,
    },
    /// Moves a file or folder in one atomic step.
    Rename {
        /// Where it is.
        from: HostPath,
        /// Where it goes.
        to: HostPath,
        /// Whether a file at `to` is replaced. Otherwise anything there is the failure `Exists`.
        replace: bool,
    },
    /// Sets the time at which a file was last changed. A host that can't may fail.
    SetModified {
        /// The file.
        path: HostPath,
        /// Its new time.
        time: Time,
    },
    /// Says who may read a file or enter a folder: `Access`. Only a host with the ability `access` is asked.
    InspectAccess(HostPath),
    /// Changes the permissions of a file or folder, but not through a link. Only a host with the ability `access` is asked.
    SetAccess {
        /// The file or folder.
        path: HostPath,
        /// Its new permissions.
        rule: AccessRule,
    },
    /// Removes a file or a link.
    Remove(HostPath),
    /// Makes a folder in one that exists.
    MakeFolder(HostPath),
    /// Removes an empty folder.
    RemoveFolder(HostPath),
    /// Makes a file's content durable, but not its name.
    SyncFile(HostPath),
    /// Makes a folder's names durable, but not its files' content.
    SyncFolder(HostPath),
    /// Makes everything on the disk that holds this folder durable.
    SyncVolume(HostPath),
    /// Takes a lock that lasts until `Unlock`, the end of the job or the end of the process. After a short
    /// wait, a lock held by somebody else is the failure `Busy`.
    Lock {
        /// The lock's file. An exclusive lock makes it, and a shared one fails with `NotFound` without it.
        path: HostPath,
        /// Whether nobody else may hold it.
        exclusive: bool,
    },
    /// Releases a lock.
    Unlock(HostPath),
    /// Returns an entry of the cache, whole, or fails with `NotFound`: `Bytes`. Only a host with the ability `cache` is asked
    /// this and the next two. No failure of theirs fails a job, and the first becomes a note.
    CacheGet {
        /// What it was stored under.
        key: Digest,
        /// The size past which it is not wanted.
        limit: u64,
    },
    /// Offers the cache an entry, in place of any that has the key.
    CachePut {
        /// What to store it under.
        key: Digest,
        /// Its content, in order.
        pieces: Vec<Bytes>,
    },
    /// Finishes what the cache has been asked, and fails if something went wrong that no reply has told.
    CacheFlush,
}

/// What a write is made of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// Bytes in memory.
    Bytes(Bytes),
    /// A range of a file, cut short at its end. The host streams it, so media never passes through the core.
    File {
        /// The file.
        path: HostPath,
        /// The bytes to copy.
        range: Range<u64>,
    },
}

impl Part {
    /// The whole of a file.
    pub fn file(path: HostPath) -> Self {
        Self::File { path, range: 0..u64::MAX }
    }
}

impl Request {
    /// Writes a new file with the host's usual permissions.
    pub fn write(path: HostPath, part: Part) -> Self {
        Self::Write { path, parts: vec![part], like: None }
    }

    /// Moves a file or folder to a path that must be free.
    pub(crate) fn rename(from: HostPath, to: HostPath) -> Self {
        Self::Rename { from, to, replace: false }
    }

    /// Moves a file in place of any that is at `to`.
    pub(crate) fn replace(from: HostPath, to: HostPath) -> Self {
        Self::Rename { from, to, replace: true }
    }

    /// The path that the request looks at, if that is all it does.
    pub(super) fn reads(&self) -> Option<&HostPath> {
        match self {
            Self::List(path)
            | Self::Inspect(path)
            | Self::InspectAccess(path)
            | Self::Locate(path)
            | Self::Digest(path)
            | Self::Read { path, .. } => Some(path),
            _ => None,
        }
    }

    /// Whether carrying it out could leave anything behind but a lock file or an entry of the cache.
    pub fn changes(&self) -> bool {
        let is_for_cache = matches!(self, Self::CacheGet { .. } | Self::CachePut { .. } | Self::CacheFlush);
        self.reads().is_none()
            && !is_for_cache
            && !matches!(self, Self::Abilities | Self::Lock { .. } | Self::Unlock(_))
    }
}
