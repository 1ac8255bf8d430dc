//! Describing and comparing files, which changes nothing.

use std::path::Path;

use scenekeep_core::diff::{DiffInput, FileDiff, diff_files};
use scenekeep_core::info::{Info, info};
use scenekeep_core::{Options, Result};

use crate::{Disk, host_path};

impl Disk {
    /// Describes a model, a world, a prefab, an image, a package or a folder.
    pub fn info(&mut self, file: impl AsRef<Path>, options: Options) -> Result<Info> {
        self.run(info(host_path(file)?, options))
    }

    /// Says what changed from `old` to `new`, by entity, node and field.
    pub fn diff(
        &mut self,
        old: impl AsRef<Path>,
        new: impl AsRef<Path>,
        options: Options,
    ) -> Result<FileDiff> {
        let (old, new) = (host_path(old)?, host_path(new)?);
        self.run(diff_files(DiffInput::File(old), DiffInput::File(new.clone()), new, options))
    }
}
