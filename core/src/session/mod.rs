//! An editing session: the open workspace, autosave, and changes made by other programs.
//!
//! [`EditSession`] decides when and what to save, when to merge, and what is left to rescue. It has no thread, clock or
//! watcher: the native `Workspace` adds those, and [`live`](crate::live) adds JSON.

mod autosave;
mod open;
mod rescue;
mod saving;
mod state;
#[cfg(test)]
pub(crate) mod testing;

pub use autosave::{Autosave, SaveStatus};
pub use open::{Mended, OpenTarget, open_mending};
pub use rescue::{UnsavedFile, unsaved_files};
pub use saving::SaveRequest;
pub use state::EditSession;
pub(crate) use state::Reviewer;
