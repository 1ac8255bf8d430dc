//! Editing: a document's closure, the changes staged on it, their history, and saving.
//!
//! A [`WorkspaceState`] is pure state. An edit, an undo or a save is a job that works on a [`Snapshot`] and changes nothing
//! by itself; the workspace takes its result in afterwards. So a refused edit leaves everything as it was, what undo
//! would produce can be seen without doing it, and a save can run on another thread while editing goes on.
//!
//! The files are in three layers. First come the data types, up to `snapshot` and `prepared`. Then each operation is a
//! function from a snapshot to a [`Prepared`]: `edit`, `undo`, `relocation`, `outside_changes` and so on, which all end
//! in `revise`. Last, `branch`, `draft` and `state` hold what changes, and start those functions as jobs.

mod alias;
mod apply_drafts;
mod backups;
mod branch;
mod command;
mod deletions;
mod draft;
mod edit;
mod entity_renames;
mod envelope;
mod history;
mod new_names;
mod open;
mod outside_changes;
mod overlay;
mod overrides;
mod prepared;
mod project_scan;
mod relocation;
mod report;
mod revise;
mod revision;
mod rule_changes;
mod save_as;
mod save_plan;
mod saving;
mod scope;
mod snapshot;
mod state;
mod transaction;
mod transition;
mod undo;

pub use alias::Alias;
pub(crate) use backups::carry_backup;
pub use command::{Action, Command};
pub(crate) use deletions::{certain_uses, possible_uses};
pub use draft::Draft;
pub use envelope::schema;
pub use history::History;
pub(crate) use overlay::Overlay;
pub use prepared::Prepared;
pub(crate) use project_scan::{ProjectScan, adopt_plans};
pub use relocation::Relocation;
pub use report::{DocumentReport, Report};
pub use revision::{Delta, Revised, RevisedFile, Revision};
pub use save_as::common_folder;
pub use save_plan::SaveScope;
pub use saving::{Receipt, Saving};
pub use scope::{DraftId, Scope};
pub use snapshot::Snapshot;
pub use state::WorkspaceState;
pub use transaction::{Change, Edit, Transaction};
