use std::ops::Deref;

use scenekeep_core::graph::Address;
use scenekeep_core::job::Step;
use scenekeep_core::workspace::{self, DraftId, Prepared, Revised, Scope, Transaction};
use scenekeep_core::{Problem, Result};

use crate::keeper::Keeper;
use crate::{Disk, Workspace, entropy};

/// An open draft, to edit. It dereferences to the core's [`Draft`](workspace::Draft), and so to the draft's snapshot.
///
/// ```
/// use scenekeep::json::{Json, Operation, Pointer};
/// use scenekeep::workspace::{Change, Transaction};
/// use scenekeep::{Options, ProjectPath, Workspace};
///
/// # let project = concat!(env!("CARGO_MANIFEST_DIR"), "/../testdata/courtyard");
/// let mut workspace = Workspace::open(format!("{project}/levels/main.world"), Options::default())?;
/// let stone = ProjectPath::new("materials/stone.material")?;
/// let window = workspace.open_draft(stone.clone())?;
/// let polish = Operation::Replace { path: Pointer::parse("/values/roughness")?, value: Json::new(&0.2)? };
/// workspace.draft_mut(window)?.edit(Transaction::new("Polish").with(Change::patch(stone.clone(), vec![polish])))?;
/// assert!(!workspace.is_dirty(&stone));
/// workspace.apply_draft(window)?;
/// assert!(workspace.is_dirty(&stone));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DraftMut<'a> {
    draft: &'a mut workspace::Draft,
    disk: &'a mut Disk,
    id: DraftId,
    keeper: &'a Keeper,
}

crate::debug_by_name!(DraftMut<'a>);

impl DraftMut<'_> {
    fn take(&mut self, job: Step<Result<Prepared>>) -> Result<Revised> {
        let revised = self.draft.accept(self.disk.run(job)?)?;
        self.keeper.publish_draft(self.id, self.draft);
        Ok(revised)
    }

    /// Stages a transaction in the draft alone.
    pub fn edit(&mut self, transaction: Transaction) -> Result<Revised> {
        self.take(self.draft.edit(transaction))
    }

    /// Undoes the draft's last edit.
    pub fn undo(&mut self) -> Result<Revised> {
        self.take(self.draft.undo())
    }

    /// Redoes what the draft last undid.
    pub fn redo(&mut self) -> Result<Revised> {
        self.take(self.draft.redo())
    }

    /// Chooses where its changes go when it is applied or gathered by Save All.
    pub fn set_scope(&mut self, scope: Scope) {
        self.draft.set_scope(scope);
    }
}

impl Deref for DraftMut<'_> {
    type Target = workspace::Draft;

    fn deref(&self) -> &workspace::Draft {
        self.draft
    }
}

impl Workspace {
    /// Opens a fork of the workspace in which a window edits one resource.
    pub fn open_draft(&mut self, resource: impl Into<Address>) -> Result<DraftId, Problem> {
        self.state.open_draft(resource)
    }

    /// An open draft, to edit.
    pub fn draft_mut(&mut self, id: DraftId) -> Result<DraftMut<'_>, Problem> {
        Ok(DraftMut { draft: self.state.draft_mut(id)?, disk: &mut self.disk, id, keeper: &self.keeper })
    }

    /// Merges a draft into the workspace, in its scope, as one entry of the history. The draft stays open.
    pub fn apply_draft(&mut self, id: DraftId) -> Result<Revised> {
        self.take(|state| state.apply_draft(id, entropy()))
    }

    /// Closes a draft, and with it whatever it has not applied.
    pub fn close_draft(&mut self, id: DraftId) -> Option<workspace::Draft> {
        let closed = self.state.close_draft(id);
        self.exchange();
        closed
    }
}
