//! Paths that mean the same on every host.
//!
//! A [`ProjectPath`] is relative to a project's root and can't leave it. A [`HostPath`] is absolute, and
//! only a host knows what it stands for.

mod host;
mod junk;
mod notice;
mod portable;
mod project;

pub use host::HostPath;
pub(crate) use junk::{is_junk, is_ldtk_backup};
pub(crate) use notice::is_notice;
pub use portable::fold;
pub(crate) use portable::{has_suffix, is_absolute, normalized, unportable};
pub(crate) use project::by_depth;
pub use project::{PathError, ProjectPath};
