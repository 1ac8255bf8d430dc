//! The pure core of Scenekeep, the project layer of a 3D editor.
//!
//! It keeps a project's documents and media as a graph, edits and saves them so that no crash loses work, and
//! exports them. It does no I/O: work that needs files is a [`job`] that a host carries out. Native programs
//! use the `scenekeep` crate, which adds the disk.
//!
//! ```
//! use scenekeep_core::job::MemoryHost;
//! use scenekeep_core::{HostPath, Options, export};
//!
//! let mut host = MemoryHost::from_iter([("/game/gate.gltf", r#"{"asset": {"version": "2.0"}}"#)]);
//! let exported = export::collect(HostPath::new("/game/gate.gltf"), Options::default()).run(&mut host)?;
//! assert_eq!(exported.manifest.files[0].path.as_str(), "gate.gltf");
//! # Ok::<(), scenekeep_core::Error>(())
//! ```
//!
//! Each module uses only those listed before it.

#![forbid(unsafe_code)]
#![warn(missing_debug_implementations)]

/// Gives types a `Debug` that prints their name alone, since what they hold is large or is code.
#[doc(hidden)]
#[macro_export]
macro_rules! debug_by_name {
    ($($name:ident $(<$parameter:tt>)?),+) => {$(
        impl$(<$parameter>)? std::fmt::Debug for $name$(<$parameter>)? {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )+};
}

pub mod path;

pub mod problem;

pub mod hash;

pub mod time;

pub mod limits;

mod parallel;

mod text;

pub mod json;

pub mod job;

pub mod task;

pub mod reference;

mod mention;

mod maps;

pub mod document;

mod gltf;

mod model;

mod texture;

pub mod cook;

mod godot;

pub mod graph;

pub mod merge;

pub mod diff;

pub mod save;

pub mod output;

pub mod workspace;

pub mod project;

pub mod export;

pub mod scene;

pub mod import;

pub mod package;

mod zip;

pub mod check;

pub mod annotation;

pub mod info;

pub mod play;

pub mod history;

pub mod resources;

pub mod session;

pub mod api;

pub mod live;

pub use bytes::Bytes;
pub use graph::{Graph, Options, Purpose};
pub use hash::{Digest, Entropy};
pub use limits::{Limit, Limits};
pub use path::{HostPath, ProjectPath};
pub use problem::{Code, Error, Problem, Result, Severity};
pub use reference::ResourceId;
pub use time::{Moment, Time};
