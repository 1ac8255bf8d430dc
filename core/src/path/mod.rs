//! Paths that mean the same on every host.
//!
//! A [`ProjectPath`] is relative to a project's root and can't leave it. A [`HostPath`] is absolute, and
//! only a host knows what it stands for.

mod host;
mod portable;
mod project;
mod unicode;

pub use host::HostPath;
pub use portable::{fold, unportable};
pub(crate) use portable::{has_suffix, is_absolute, normalized};
pub(crate) use project::by_depth;
pub use project::{PathError, ProjectPath};
