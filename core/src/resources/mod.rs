//! What a running game has loaded: mounts, counts, load states and events.
//!
//! A [`Library`] is a state machine. It hands out [`Task`]s, which a host runs in any order and on any thread, and
//! takes each result singly, so a small load never waits for a large one. Native programs use `Resources` in the
//! `scenekeep` crate, which adds threads, typed handles and a file watcher.

mod built_in;
mod contents;
mod event;
mod folder;
mod library;
mod loader;
mod model;
mod mounts;
mod name;
mod packed;
mod read;
mod resource;
mod task;

pub use event::{Event, EventKind, LibraryChanges};
pub use folder::FolderScan;
pub use library::{Counts, Library, LoadOptions, Status};
pub use loader::{AnyValue, Loader, LoaderInput};
pub use model::{Model, ModelImage};
pub use mounts::Mount;
pub use name::{Key, MountId, Name};
pub use task::{Finished, Task, Ticket};

pub use crate::import::{ColorSpace, Level, Texture};
