//! Moves, removals, restores and merges, which need no open workspace.

use std::path::Path;

use scenekeep_core::check;
use scenekeep_core::history::{self, FileVersion, RestoredFiles};
use scenekeep_core::merge::{MergedFile, Versions};
use scenekeep_core::project::{self, MovePlan, Moved, RemovalPlan, Removed};
use scenekeep_core::save::SaveError;
use scenekeep_core::{Options, Result};

use crate::system::host_paths;
use crate::{Disk, entropy, host_path, moment};

impl Disk {
    /// Moves a file or a folder, and updates everything in the project that names it, in one save.
    ///
    /// A backup that an earlier file left at the destination is put aside with a warning: as `NAME.bak.bak` if
    /// the moved file has its own, and otherwise in `.scenekeep/deleted`. The folders that a move empties are
    /// removed after the save, so a crash can leave them behind.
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
        self.run(project::move_into(host_paths(from)?, host_path(folder)?, options, moment()))
    }

    /// What [`Self::move_into`] would do. It writes nothing.
    pub fn plan_move_into(
        &mut self,
        from: &[impl AsRef<Path>],
        folder: impl AsRef<Path>,
        options: Options,
    ) -> Result<MovePlan, SaveError> {
        self.run(project::plan_move_into(host_paths(from)?, host_path(folder)?, options))
    }

    /// Removes files and folders that nothing else uses, in one save. [`Self::restore`] brings them back.
    pub fn remove(&mut self, paths: &[impl AsRef<Path>], options: Options) -> Result<Removed, SaveError> {
        self.run(project::remove(host_paths(paths)?, options, moment()))
    }

    /// What [`Self::remove`] would do. It writes nothing.
    pub fn plan_removal(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: Options,
    ) -> Result<RemovalPlan, SaveError> {
        self.run(project::plan_removal(host_paths(paths)?, options))
    }

    /// The removal of the files that [`Self::deps`] lists as unused. It writes nothing until the plan's `commit` is run.
    pub fn plan_unused_removal(
        &mut self,
        source: impl AsRef<Path>,
        options: Options,
    ) -> Result<RemovalPlan, SaveError> {
        self.run(check::plan_unused_removal(host_path(source)?, options))
    }

    /// Brings back deleted files or earlier versions, in one save. `version` is the id of one of a file's [versions](Self::versions).
    pub fn restore(
        &mut self,
        paths: &[impl AsRef<Path>],
        version: Option<&str>,
        options: Options,
    ) -> Result<RestoredFiles, SaveError> {
        self.run(history::restore_files(host_paths(paths)?, version.map(Into::into), options, moment()))
    }

    /// The stored versions of files, newest first. For a folder, they are the files that were deleted from it.
    pub fn versions(
        &mut self,
        paths: &[impl AsRef<Path>],
        options: Options,
    ) -> Result<Vec<FileVersion>, SaveError> {
        self.run(history::list_versions(host_paths(paths)?, options))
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
