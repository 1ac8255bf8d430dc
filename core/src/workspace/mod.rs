//! Editing: a document's closure, the changes staged on it, their history, and saving.
//!
//! A [`Workspace`] is pure state. An edit, an undo or a save is a job that works on a [`Snapshot`] and changes nothing
//! by itself; the workspace takes its result in afterwards. So a refused edit leaves everything as it was, what undo
//! would produce can be seen without doing it, and a save can run on another thread while editing goes on.

mod applying;
mod autosave;
mod command;
mod draft;
mod edit;
mod envelope;
mod history;
mod merge;
mod outside;
mod overlay;
mod overriding;
mod prepared;
mod relocation;
mod report;
mod resources;
mod save_as;
mod save_plan;
mod saving;
mod snapshot;
mod state;
mod transaction;
mod transition;

pub use autosave::{Autosave, SaveStatus};
pub use command::{Action, Command};
pub use draft::{Draft, DraftId, Scope};
pub use envelope::schema;
pub use history::History;
pub use merge::{Conflict, MergedFile, Side, Versions, merge_documents, merge_files};
pub use prepared::{Delta, Prepared, Revised, RevisedFile};
pub use relocation::{Alias, Relocation};
pub use report::{DocumentReport, Report};
pub use save_as::common_folder;
pub use saving::{Receipt, SaveScope, Saving};
pub use snapshot::{Revision, Snapshot};
pub use state::Workspace;
pub use transaction::{Change, Edit, Transaction};
