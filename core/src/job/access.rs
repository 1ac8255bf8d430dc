//! Permissions, as far as the core needs to know them. Modes, owners and ACLs stay with the host.

use crate::path::HostPath;

/// Who may read a file or enter a folder, apart from what the folders above it allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Whether everybody may.
    pub public: bool,
    /// Equal for two files, or two folders, that admit the same people.
    pub class: u64,
    /// Whether it is a file that its owner may run.
    pub executable: bool,
}

impl Access {
    /// What holds on a host with no permissions. Start here and set the fields that the host can tell.
    pub const OPEN: Self = Self { public: true, class: 0, executable: false };
}

/// The permissions to give a file or folder.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AccessRule {
    /// Those of this file or folder. A file that follows a folder is not executable, and whatever follows a folder stays
    /// writable by its owner.
    Like(HostPath),
    /// Those that a file would have inherited, had it been made in this folder.
    NewIn(HostPath),
    /// Its own, less the access of anybody whom one of these files or folders keeps out. A folder can still be listed.
    Within(Vec<HostPath>),
    /// Its own, and whoever may read the file may run it.
    Executable,
}
