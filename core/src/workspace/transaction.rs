//! What an edit is made of.

use bytes::Bytes;

use super::revision::Revision;
use crate::hash::Digest;
use crate::json::Operation;
use crate::path::{HostPath, ProjectPath};

/// Changes to one or more files that are staged together or not at all.
///
/// ```
/// use scenekeep_core::json::{Json, Operation, Pointer};
/// use scenekeep_core::workspace::{Change, Transaction};
///
/// let hide = Operation::Add { path: Pointer::parse("/visible")?, value: Json::new(&false)? };
/// let transaction = Transaction::new("Hide the gate")
///     .with(Change::patch_entity("levels/main.world".parse()?, "gate", vec![hide]))
///     .with(Change::bytes("scripts/gate.lua".parse()?, "return {}").creating());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Transaction {
    /// What the user did, in a few words.
    pub label: String,
    /// The workspace's revision that the changes were made against. Without it, any will do.
    pub expected_revision: Option<Revision>,
    /// Transactions that follow each other with the same gesture are undone as one.
    pub gesture: Option<u64>,
    /// At most one for each file.
    pub changes: Vec<Change>,
}

/// A change to one file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The file.
    pub path: ProjectPath,
    /// The file's revision that the change was made against. [`Revision::NONE`] makes the file. Without it, any will do.
    pub revision: Option<Revision>,
    /// The content on disk that the change was based on.
    pub sha256: Option<Digest>,
    /// What happens to the file.
    pub edit: Edit,
}

/// What happens to a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Edit {
    /// It gets this content, which is saved as given. It may be a document or any other file.
    Bytes(Bytes),
    /// It is patched, and only the bytes of the values named change.
    #[non_exhaustive]
    Patch {
        /// The id of the entity at which the patch's paths start.
        entity: Option<String>,
        /// The patch.
        operations: Vec<Operation>,
    },
    /// It gets the content that a file on the host has now. That file may lie outside the project.
    CopyOf(HostPath),
    /// It is deleted.
    Delete,
}

impl Transaction {
    /// A transaction with no changes yet.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), ..Self::default() }
    }

    /// Adds a change.
    #[must_use]
    pub fn with(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }

    /// Makes it part of a gesture, such as one drag. Give each gesture a number of its own.
    #[must_use]
    pub fn joining(mut self, gesture: u64) -> Self {
        self.gesture = Some(gesture);
        self
    }

    /// Refuses the transaction unless the workspace is at `revision`.
    #[must_use]
    pub fn expecting(mut self, revision: Revision) -> Self {
        self.expected_revision = Some(revision);
        self
    }
}

impl Change {
    /// A change that is made against any revision.
    pub fn new(path: ProjectPath, edit: Edit) -> Self {
        Self { path, revision: None, sha256: None, edit }
    }

    /// Gives a file new content.
    pub fn bytes(path: ProjectPath, bytes: impl Into<Bytes>) -> Self {
        Self::new(path, Edit::Bytes(bytes.into()))
    }

    /// Patches a document.
    pub fn patch(path: ProjectPath, operations: Vec<Operation>) -> Self {
        Self::new(path, Edit::Patch { entity: None, operations })
    }

    /// Patches one entity of a world or prefab.
    pub fn patch_entity(path: ProjectPath, entity: impl Into<String>, operations: Vec<Operation>) -> Self {
        Self::new(path, Edit::Patch { entity: Some(entity.into()), operations })
    }

    /// Makes a file as a copy of one on the host, such as a texture that the user dropped in.
    pub fn copy_in(path: ProjectPath, source: HostPath) -> Self {
        Self::new(path, Edit::CopyOf(source)).creating()
    }

    /// Deletes a file.
    pub fn delete(path: ProjectPath) -> Self {
        Self::new(path, Edit::Delete)
    }

    /// Makes the file, which must not exist unless the change is [based on](Self::based_on) what is there.
    #[must_use]
    pub fn creating(self) -> Self {
        self.expecting(Revision::NONE)
    }

    /// Refuses the change unless the file is at `revision`.
    #[must_use]
    pub fn expecting(mut self, revision: Revision) -> Self {
        self.revision = Some(revision);
        self
    }

    /// Refuses the change unless the file on disk had this content when it was read.
    #[must_use]
    pub fn based_on(mut self, sha256: Digest) -> Self {
        self.sha256 = Some(sha256);
        self
    }
}
