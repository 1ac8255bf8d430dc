//! The pure core of Scenekeep, the project layer of a 3D editor.
//!
//! It keeps a project's documents and media as a graph, edits and saves them so that no crash loses work, and
//! exports them. It does no I/O: work that needs files is a [`job`] that a host carries out. Native programs
//! use the `scenekeep` crate, which adds the disk.
//!
//! Each module uses only those listed before it.

#![forbid(unsafe_code)]

pub mod path;

pub mod problem;

pub mod hash;

pub mod time;

pub mod limits;

mod parallel;

pub mod json;

pub mod job;

pub mod reference;

pub mod document;

mod model;

pub mod graph;

pub mod save;

pub mod workspace;

pub mod project;

pub mod export;

pub mod scene;

pub mod import;

pub mod package;

pub mod resources;

pub mod live;

pub use bytes::Bytes;
pub use graph::{Graph, Options, Purpose};
pub use hash::{Digest, Entropy};
pub use limits::{Limit, Limits};
pub use path::{HostPath, ProjectPath};
pub use problem::{Code, Error, Problem, Result, Severity};
pub use reference::ResourceId;
pub use time::{Moment, Time};
