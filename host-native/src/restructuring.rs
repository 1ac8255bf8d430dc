//! Moves and merges, which need no open workspace.

use std::path::Path;

use scenekeep_core::merge::{MergedFile, Versions};
use scenekeep_core::project::{self, MovePlan, Moved};
use scenekeep_core::save::SaveError;
use scenekeep_core::{Options, Result};

use crate::{Disk, entropy, host_path, moment};

impl Disk {
    /// Moves a file or a folder, and updates everything in the project that names it, in one save.
    pub fn move_path(
        &mut self,
        from: impl AsRef<Path>,
        to: impl AsRef<Path>,
        options: Options,
    ) -> Result<Moved, SaveError> {
        self.run(project::move_path(host_path(from)?, host_path(to)?, options, moment()))
    }

    /// What [`Self::move_path`] would do. It writes nothing.
    pub fn plan_move(
        &mut self,
        from: impl AsRef<Path>,
        to: impl AsRef<Path>,
        options: Options,
    ) -> Result<MovePlan, SaveError> {
        self.run(project::plan_move(host_path(from)?, host_path(to)?, options))
    }

    /// Moves any number of files and folders into `folder`, which need not exist, in one save.
    pub fn move_into(
        &mut self,
        from: &[impl AsRef<Path>],
        folder: impl AsRef<Path>,
        options: Options,
    ) -> Result<Moved, SaveError> {
        let from = from.iter().map(host_path).collect::<Result<_, _>>()?;
        self.run(project::move_into(from, host_path(folder)?, options, moment()))
    }

    /// What [`Self::move_into`] would do. It writes nothing.
    pub fn plan_move_into(
        &mut self,
        from: &[impl AsRef<Path>],
        folder: impl AsRef<Path>,
        options: Options,
    ) -> Result<MovePlan, SaveError> {
        let from = from.iter().map(host_path).collect::<Result<_, _>>()?;
        self.run(project::plan_move_into(from, host_path(folder)?, options))
    }

    /// Merges three versions of a document, and replaces ours with the result. `place` is where the document belongs
    /// in its project.
    pub fn merge_files(
        &mut self,
        files: Versions<&Path>,
        place: Option<&Path>,
        options: Options,
    ) -> Result<MergedFile> {
        let files = Versions {
            base: host_path(files.base)?,
            ours: host_path(files.ours)?,
            theirs: host_path(files.theirs)?,
        };
        self.run(project::merge_files(files, place.map(host_path).transpose()?, options, entropy()))
    }
}
