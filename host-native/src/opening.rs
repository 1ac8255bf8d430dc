//! Opening a project that may have been through a crash.

use std::path::Path;

use scenekeep_core::save::{self, Direction, Recovered, Repaired, SaveError};
use scenekeep_core::{Code, Options, ProjectPath};

use crate::{Disk, Workspace, host_path, moment};

/// What was mended on opening, for the editor to tell its user.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Mended {
    /// What became of an interrupted save.
    pub recovered: Recovered,
    /// The documents that were restored from their backups, and those that could not be.
    pub repaired: Repaired,
}

impl Workspace {
    /// Opens a document after settling any interrupted save in `direction`, and repairs the damaged documents of its
    /// closure. The workspace's graph is that of the repaired files.
    pub fn open_mending(
        mut disk: Disk,
        document: impl AsRef<Path>,
        options: Options,
        direction: Direction,
    ) -> Result<(Self, Mended), SaveError> {
        let mut mended = Mended::default();
        let open = |disk: &Disk| Self::open_on(disk.clone(), &document, options.clone());
        let mut workspace = match open(&disk) {
            Err(error) if error.is_interrupted() => {
                let folder = host_path(&document)?.join("..");
                mended.recovered = disk.run(save::recover(folder, Some(direction), options.clone()))?;
                open(&disk)?
            }
            other => other?,
        };
        // A restored document may name others that are damaged too.
        loop {
            let problems =
                workspace.graph().problems().into_iter().filter(|problem| problem.code == Code::Malformed);
            let mut damaged: Vec<ProjectPath> =
                problems.filter_map(|problem| problem.path.parse().ok()).collect();
            damaged.retain(|path| workspace.document(path).is_none());
            damaged.dedup();
            let root = workspace.graph().root().folder().clone();
            let Repaired { restored, problems, .. } =
                disk.run(save::repair(root.clone(), Some(damaged), options.clone().root(root), moment()))?;
            mended.repaired.problems = problems;
            if restored.is_empty() {
                return Ok((workspace, mended));
            }
            mended.repaired.restored.extend(restored);
            workspace = open(&disk)?;
        }
    }
}

impl Disk {
    /// Restores each unreadable document at or below `folder` that has a good backup, and sets the damaged file aside.
    pub fn repair(&mut self, folder: impl AsRef<Path>, options: Options) -> Result<Repaired, SaveError> {
        self.run(save::repair(host_path(folder)?, None, options, moment()))
    }
}
