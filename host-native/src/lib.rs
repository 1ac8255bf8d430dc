//! Scenekeep on a real disk: the project layer of a 3D editor.
//!
//! [`Disk`] checks, exports and recovers projects, and [`Workspace`] edits and saves them. Every rule lives in
//! [`scenekeep_core`], whose modules are re-exported here. This crate only carries out its requests.
//!
//! ```
//! use scenekeep::{Disk, Options};
//!
//! # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
//! # let scratch = tempfile::tempdir()?;
//! # let out = scratch.path().join("out");
//! let exported = Disk::new().export(project, &out, Options::default())?;
//! assert!(exported.manifest.files.iter().any(|file| file.path.as_str() == "levels/main.world"));
//! assert!(Disk::new().verify(&out, Options::default()).is_ok());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_debug_implementations)]

mod autosaving;
mod disk;
mod drafts;
mod editing;
mod keeper;
mod opening;
mod operations;
mod packages;
mod play;
mod projects;
pub mod resources;
mod restructuring;
mod server;
mod system;
mod watcher;

pub use disk::Disk;
pub use drafts::DraftMut;
pub use editing::Workspace;
pub use keeper::CrashGuard;
pub use opening::Mended;
pub use packages::PackageFile;
pub use play::Playing;
pub use scenekeep_core::*;
pub use server::{Connection, Server};
pub use system::{data_folder, entropy, host_path, moment};
pub use watcher::Watcher;
