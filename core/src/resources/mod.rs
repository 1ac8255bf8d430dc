//! What a running game has loaded: mounts, counts, load states and events.
//!
//! A [`Library`] is a state machine. It hands out [`Task`]s, which a host runs in any order and on any thread, and
//! takes each result singly, so a small load never waits for a large one. Native programs use `Resources` in the
//! `scenekeep` crate, which adds threads, typed handles and a file watcher.

mod built_in;
mod contents;
mod counting;
mod event;
mod folder;
mod library;
mod loader;
mod model;
mod mounting;
mod mounts;
mod name;
mod packed;
mod resource;
mod scanning;
mod status;
mod steps;
mod task;

pub use event::{Changes, Event, EventKind};
pub use folder::Survey;
pub use library::{Library, LoadOptions};
pub use loader::{AnyValue, Input, Loader};
pub use model::{Model, ModelImage};
pub use mounts::{Mount, MountId};
pub use name::{Key, Name};
pub use status::{Counts, Status};
pub use task::{Finished, Task, Ticket};

pub use crate::import::{ColorSpace, Level, Texture};
