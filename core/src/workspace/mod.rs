//! Editing: a document's closure, the changes staged on it, and Save All.
//!
//! A [`Workspace`] is pure state. An edit or a save is a job that works on a [`Snapshot`] and changes nothing by
//! itself; the workspace takes its result in afterwards. So a refused edit leaves everything as it was.

mod edit;
mod envelope;
mod saving;
mod snapshot;
mod state;
mod transaction;

pub use envelope::schema;
pub use saving::Receipt;
pub use snapshot::{Revision, Snapshot};
pub use state::{Prepared, Revised, Workspace};
pub use transaction::{Change, Edit, Transaction};
