//! Going back to earlier versions of a project's documents: on request with [`Checkpoints`] and [`restore_files`], and after damage with
//! [`repair`].
//!
//! [`save`](crate::save) stores the versions. Restoring one brings its names up to date with the moves that it has
//! missed, is one commit, and ends with a check of the project.

mod checkpoints;
mod difference;
mod file_versions;
mod repair;
mod restore;
mod restore_files;

pub use checkpoints::Checkpoints;
pub use difference::Difference;
pub use file_versions::{FileVersion, VersionKind, list_versions};
pub use repair::{Repaired, Restored, repair};
pub use restore::Restoration;
pub use restore_files::{RestoredFiles, restore_files};
