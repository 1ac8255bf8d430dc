use std::ops::Deref;
use std::path::Path;

use scenekeep_core::save::SaveError;
use scenekeep_core::workspace::{self, Receipt, Revised, Transaction};
use scenekeep_core::{Options, Result};

use crate::{Disk, entropy, host_path};

/// A document's closure on the disk, and the edits staged on it. It dereferences to the core's
/// [`Workspace`](workspace::Workspace), and through that to the current [`Snapshot`](workspace::Snapshot).
///
/// ```
/// use scenekeep::json::{Json, Operation, Pointer};
/// use scenekeep::workspace::{Change, Transaction};
/// use scenekeep::{Options, Workspace};
///
/// # let scratch = tempfile::tempdir()?;
/// # let project = scratch.path().join("courtyard");
/// # scenekeep::Disk::new().export(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard"), &project, Options::default())?;
/// let mut workspace = Workspace::open(project.join("levels/main.world"), Options::default())?;
/// let polish = Operation::Replace { path: Pointer::parse("/values/roughness")?, value: Json::new(&0.2)? };
/// workspace.edit(Transaction::new("Polish").with(Change::patch("materials/stone.material".parse()?, vec![polish])))?;
/// assert_eq!(workspace.dirty(), ["materials/stone.material".parse()?]);
/// workspace.save_all()?;
/// assert!(workspace.dirty().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Workspace {
    state: workspace::Workspace,
    disk: Disk,
}

impl Workspace {
    /// Opens a document and all that it needs. Missing or damaged parts are problems of its graph, not a refusal.
    ///
    /// It fails with `save-interrupted` if the project must be [recovered](Disk::recover) first.
    pub fn open(document: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        Self::open_on(Disk::new(), document, options)
    }

    /// Opens a document on a disk with settings of the caller's own.
    pub fn open_on(mut disk: Disk, document: impl AsRef<Path>, options: Options) -> Result<Self, SaveError> {
        Ok(Self { state: disk.run(workspace::Workspace::open(host_path(document)?, options))?, disk })
    }

    /// Stages a transaction. If it is refused, nothing changes.
    pub fn edit(&mut self, transaction: Transaction) -> Result<Revised> {
        self.state.accept(self.disk.run(self.state.edit(transaction))?)
    }

    /// Saves every staged change as one commit. When it returns `Ok`, they are durable.
    pub fn save_all(&mut self) -> Result<Receipt, SaveError> {
        let receipt = self.disk.run(self.state.save_all(entropy()))?;
        self.state.saved(&receipt);
        Ok(receipt)
    }
}

impl Deref for Workspace {
    type Target = workspace::Workspace;

    fn deref(&self) -> &workspace::Workspace {
        &self.state
    }
}
