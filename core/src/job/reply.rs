use std::fmt;

use bytes::Bytes;

use super::Access;
use crate::hash::Digest;
use crate::path::HostPath;
use crate::problem::{Code, Problem};
use crate::time::Time;

/// What came of one request. A failure is a reply too.
pub type Reply = Result<Answer, Failure>;

/// The result of a request that worked.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Answer {
    /// There is nothing to report.
    Done,
    /// What the host can do.
    Abilities(Abilities),
    /// A folder's entries.
    Entries(Vec<Entry>),
    /// What is at a path.
    Metadata(Metadata),
    /// Who may read a file or enter a folder.
    Access(Access),
    /// A path with no links in it.
    Path(HostPath),
    /// Part of a file.
    Bytes {
        /// The range that was asked for.
        bytes: Bytes,
        /// The size of the whole file.
        size: u64,
    },
    /// What was hashed or written.
    Summary(Summary),
}

/// What a host can do beyond the requests that every host serves. The core picks its steps by these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Abilities {
    /// `Link` may work. If it fails, the core copies.
    pub links: bool,
    /// `Rename` moves folders too.
    pub rename_folders: bool,
    /// `SyncFolder` is served.
    pub sync_folders: bool,
    /// `SyncVolume` is served.
    pub sync_volume: bool,
    /// `InspectAccess` and `SetAccess` are served.
    pub access: bool,
    /// `CacheGet`, `CachePut` and `CacheFlush` are served.
    pub cache: bool,
}

impl Abilities {
    /// None of them. Start here and set those that the host has, so that it has none that a later release adds.
    pub const NONE: Self = Self {
        links: false,
        rename_folders: false,
        sync_folders: false,
        sync_volume: false,
        access: false,
        cache: false,
    };
}

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Entry {
    /// The name as the host spells it.
    pub name: String,
    /// What it is.
    pub kind: EntryKind,
}

impl Entry {
    /// A name, and what it is.
    pub fn new(name: impl Into<String>, kind: EntryKind) -> Self {
        Self { name: name.into(), kind }
    }
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EntryKind {
    /// An ordinary file.
    File,
    /// A folder.
    Folder,
    /// A symbolic link or a junction.
    Link,
    /// A pipe, a socket or a device.
    Other,
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// What it is.
    pub kind: EntryKind,
    /// A file's size.
    pub size: u64,
    /// Whether the user may not, or has asked not to, change it.
    pub read_only: bool,
    /// Differs between two file systems, across which nothing can be renamed.
    pub volume: u64,
    /// Changes whenever the host can tell that the file did. Saves never rely on it.
    pub stamp: u64,
    /// When a file was last changed, or 0 if that is not known. Only the age of a backup is told by it.
    pub modified: Time,
}

impl Metadata {
    /// Something writable, of which no more is known. Set the other fields that the host can tell.
    pub fn new(kind: EntryKind, size: u64) -> Self {
        Self { kind, size, read_only: false, volume: 0, stamp: 0, modified: Time(0) }
    }
}

/// The size and SHA-256 of a file's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The size in bytes.
    pub size: u64,
    /// The SHA-256.
    pub digest: Digest,
}

impl Summary {
    /// Measures and hashes `bytes`.
    pub fn of(bytes: &[u8]) -> Self {
        Self { size: bytes.len() as u64, digest: Digest::of(bytes) }
    }
}

/// Why a request did not work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Failure {
    /// What the core decides by.
    pub kind: FailureKind,
    /// The host's own words, for the user.
    pub message: String,
}

/// The failures that the core tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FailureKind {
    /// The path, or a folder on the way to it, is not there.
    #[error("it does not exist")]
    NotFound,
    /// Something is in the way, or a folder to remove is not empty.
    #[error("it already exists")]
    Exists,
    /// A file was wanted and a folder found, or the other way round.
    #[error("it is not the kind of entry that was expected")]
    WrongKind,
    /// The disk or the user's quota is full.
    #[error("the disk is full")]
    NoSpace,
    /// The user may not do it.
    #[error("permission is denied")]
    Denied,
    /// Another program holds the lock or the file.
    #[error("another program is using it")]
    Busy,
    /// The host does not serve this request.
    #[error("this host can't do that")]
    Unsupported,
    /// Anything else.
    #[error("there was an input or output error")]
    Other,
}

impl From<FailureKind> for Failure {
    fn from(kind: FailureKind) -> Self {
        Self { kind, message: kind.to_string() }
    }
}

impl Failure {
    /// A failure in the host's own words. To have the usual ones, convert the kind.
    pub fn new(kind: FailureKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// The problem to report when this stopped an attempt to `action` (say, "read the file") at `path`.
    pub fn problem(&self, action: &str, path: impl fmt::Display) -> Problem {
        let (code, hint) = match self.kind {
            FailureKind::NotFound => (Code::MissingFile, "Check the path, or restore the file."),
            FailureKind::Busy => (Code::Locked, "Wait for the other program, or close it, and try again."),
            FailureKind::NoSpace => (Code::Io, "Free some space and try again."),
            FailureKind::Denied => (Code::Io, "Check the permissions of the file and its folder."),
            FailureKind::Exists | FailureKind::WrongKind => (Code::Io, "Move away what is in the way."),
            FailureKind::Unsupported => (Code::Unsupported, "Use another disk or host."),
            FailureKind::Other => (Code::Io, "Check the disk and try again."),
        };
        Problem::error(code, format!("can't {action}: {self}"), hint).in_file(path)
    }
}
