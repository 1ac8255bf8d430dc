//! The core's whole-project jobs, run on the disk.

use std::path::Path;

use scenekeep_core::check::CheckReport;
use scenekeep_core::export::{self, Exported};
use scenekeep_core::history::{self, Repaired};
use scenekeep_core::save::{self, Direction, Recovered, SaveError};
use scenekeep_core::scene::{self, ConvertInput, ConvertSettings, Converted, Output};
use scenekeep_core::{Error, Options, Result};

use crate::{Disk, entropy, host_path, moment};

impl Disk {
    /// Reports every problem that an export of `source` would meet. A source is a plan, a document, a model or a
    /// project's folder. Given a folder, it checks every document in it.
    pub fn check(&mut self, source: impl AsRef<Path>, options: Options) -> CheckReport {
        host_path(source).map_or_else(
            |problem| Error::from(problem).into(),
            |source| self.run(scenekeep_core::check::check(source, options)),
        )
    }

    /// The manifest that an export of `source` would have. It writes nothing.
    pub fn collect(&mut self, source: impl AsRef<Path>, options: Options) -> Result<Exported> {
        self.run(export::collect(host_path(source)?, options))
    }

    /// Exports `source` as a new folder, or as a zip if the name ends in `.zip`. If it fails there is no destination, and nothing is left beside it.
    pub fn export(
        &mut self,
        source: impl AsRef<Path>,
        destination: impl AsRef<Path>,
        options: Options,
    ) -> Result<Exported> {
        self.run(export::export(host_path(source)?, host_path(destination)?, options, entropy()))
    }

    /// Checks every hash of the export in `folder`, and that it holds all that its roots need.
    pub fn verify(&mut self, folder: impl AsRef<Path>, options: Options) -> CheckReport {
        host_path(folder).map_or_else(
            |problem| Error::from(problem).into(),
            |folder| self.run(scenekeep_core::check::verify(folder, options)),
        )
    }

    /// Converts a world, a prefab or a model to a new file, with any sidecars beside it. If it fails, nothing is written.
    ///
    /// To replace files, or to convert bytes, run [`scene::convert`].
    pub fn convert(
        &mut self,
        input: impl AsRef<Path>,
        output: impl AsRef<Path>,
        settings: impl Into<ConvertSettings>,
        options: Options,
    ) -> Result<Converted> {
        let (input, output) = (ConvertInput::File(host_path(input)?), Output::New(host_path(output)?));
        self.run(scene::convert(input, output, settings, options, moment()))
    }

    /// Recovers the interrupted save of the project that holds `folder`. With no direction, it only reports one.
    pub fn recover(
        &mut self,
        folder: impl AsRef<Path>,
        direction: Option<Direction>,
        options: Options,
    ) -> Result<Recovered, SaveError> {
        self.run(save::recover(host_path(folder)?, direction, options))
    }

    /// Restores each unreadable document at or below `folder` from its newest good version, sets the damaged file
    /// aside, and checks the folder.
    pub fn repair(&mut self, folder: impl AsRef<Path>, options: Options) -> Result<Repaired, SaveError> {
        self.run(history::repair(host_path(folder)?, None, options, moment()))
    }
}
