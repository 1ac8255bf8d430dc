//! Opening a project that may have been through a crash.

use std::path::Path;

use scenekeep_core::save::{self, Direction, Recovered, Repaired, SaveError};
use scenekeep_core::{Code, HostPath, Options, Problem, ProjectPath};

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
    /// Opens a document, and repairs the damaged documents of its closure. An interrupted save is settled in
    /// `direction`. With none it is `save-interrupted`, so that the editor can ask its user.
    ///
    /// ```
    /// use scenekeep::save::Direction;
    /// use scenekeep::{Options, Workspace};
    ///
    /// # let scratch = tempfile::tempdir()?;
    /// # let project = scratch.path().join("courtyard");
    /// # scenekeep::Disk::new().export(concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard"), &project, Options::default())?;
    /// # let ask_user = |_| Direction::Finish;
    /// # std::fs::copy(project.join("materials/stone.material"), project.join("materials/stone.material.bak"))?;
    /// std::fs::write(project.join("materials/stone.material"), "{")?;
    /// let open = |direction| Workspace::open_mending(project.join("levels/main.world"), direction, Options::default());
    /// let (workspace, mended) = match open(None) {
    ///     Err(error) if error.is_interrupted() => open(Some(ask_user(error)))?,
    ///     other => other?,
    /// };
    /// assert_eq!(mended.repaired.restored.len(), 1);
    /// assert!(workspace.graph().problems().is_empty());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_mending(
        document: impl AsRef<Path>,
        direction: Option<Direction>,
        options: Options,
    ) -> Result<(Self, Mended), SaveError> {
        let folder = host_path(&document)?.join("..");
        mend(folder, &options, direction, || Self::open(&document, options.clone()))
    }

    /// [Opens the project](Self::open_project) in `folder`, and mends it in the same way, its descriptor too.
    pub fn open_project_mending(
        folder: impl AsRef<Path>,
        direction: Option<Direction>,
        options: Options,
    ) -> Result<(Self, Mended), SaveError> {
        let open = || Self::open_project(&folder, options.clone());
        mend(host_path(&folder)?, &options, direction, open)
    }
}

fn mend(
    folder: HostPath,
    options: &Options,
    direction: Option<Direction>,
    open: impl Fn() -> Result<Workspace, SaveError>,
) -> Result<(Workspace, Mended), SaveError> {
    let (mut disk, mut opened, mut mended) = (Disk::new(), open(), Mended::default());
    if direction.is_some() && opened.as_ref().is_err_and(SaveError::is_interrupted) {
        mended.recovered = disk.run(save::recover(folder.clone(), direction, options.clone()))?;
        opened = open();
    }
    // A restored document may name others that are damaged too.
    loop {
        let repair = match &opened {
            Ok(workspace) => {
                let mut damaged = malformed(&workspace.graph().problems());
                damaged.retain(|path| workspace.document(path).is_none());
                let root = workspace.graph().root().folder().clone();
                save::repair(root.clone(), Some(damaged), options.clone().root(root), moment())
            }
            // A project does not open without its descriptor.
            Err(failure) if failure.has(Code::Malformed) => {
                save::repair(folder.clone(), Some(malformed(failure.problems())), options.clone(), moment())
            }
            Err(failure) => return Err(failure.clone()),
        };
        let Repaired { restored, problems, .. } = disk.run(repair)?;
        mended.repaired.problems = problems;
        if restored.is_empty() {
            return Ok((opened?, mended));
        }
        mended.repaired.restored.extend(restored);
        opened = open();
    }
}

fn malformed(problems: &[Problem]) -> Vec<ProjectPath> {
    let malformed = problems.iter().filter(|problem| problem.code == Code::Malformed);
    let mut paths: Vec<_> = malformed.filter_map(|problem| problem.path.parse().ok()).collect();
    paths.dedup();
    paths
}

impl Disk {
    /// Restores each unreadable document at or below `folder` that has a good backup, and sets the damaged file aside.
    pub fn repair(&mut self, folder: impl AsRef<Path>, options: Options) -> Result<Repaired, SaveError> {
        self.run(save::repair(host_path(folder)?, None, options, moment()))
    }
}
