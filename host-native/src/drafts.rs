//! A workspace's drafts: forks in which a window edits one resource.

use std::convert::Infallible;
use std::ops::Deref;

use scenekeep_core::graph::Address;
use scenekeep_core::job::Step;
use scenekeep_core::workspace::{Draft, DraftId, Prepared, Revised, Scope, Transaction};
use scenekeep_core::{Problem, Result};

use crate::editing::Workspace;
use crate::entropy;

/// An open draft, to edit. It dereferences to the [`Draft`], and so to the draft's snapshot.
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
    workspace: &'a mut Workspace,
    id: DraftId,
}

scenekeep_core::debug_by_name!(DraftMut<'a>);

const STAYS_OPEN: &str = "a draft can't be closed while it is borrowed";

impl DraftMut<'_> {
    fn apply(&mut self, prepare: impl FnOnce(&Draft) -> Step<Result<Prepared>>) -> Result<Revised> {
        let id = self.id;
        self.workspace.update(|state, disk| {
            let draft = state.draft_mut(id)?;
            let prepared = disk.run(prepare(draft))?;
            draft.accept(prepared)
        })
    }

    /// Stages a transaction in the draft alone.
    pub fn edit(&mut self, transaction: Transaction) -> Result<Revised> {
        self.apply(|draft| draft.edit(transaction))
    }

    /// Undoes the draft's last edit.
    pub fn undo(&mut self) -> Result<Revised> {
        self.apply(Draft::undo)
    }

    /// Redoes what the draft last undid.
    pub fn redo(&mut self) -> Result<Revised> {
        self.apply(Draft::redo)
    }

    /// Chooses where its changes go when it is applied, or saved by Save All.
    pub fn set_scope(&mut self, scope: Scope) {
        let id = self.id;
        let set = self.workspace.update(|state, _| state.draft_mut(id).map(|draft| draft.set_scope(scope)));
        set.expect(STAYS_OPEN);
    }
}

impl Deref for DraftMut<'_> {
    type Target = Draft;

    fn deref(&self) -> &Draft {
        self.workspace.draft(self.id).expect(STAYS_OPEN)
    }
}

impl Workspace {
    /// Opens a fork of the workspace in which a window edits one resource.
    pub fn open_draft(&mut self, resource: impl Into<Address>) -> Result<DraftId, Problem> {
        self.update(|state, _| state.open_draft(resource))
    }

    /// The open drafts, oldest first.
    pub fn drafts(&self) -> impl Iterator<Item = (DraftId, &Draft)> {
        self.state.drafts()
    }

    /// An open draft.
    pub fn draft(&self, id: DraftId) -> Result<&Draft, Problem> {
        self.state.draft(id)
    }

    /// An open draft, to edit.
    pub fn draft_mut(&mut self, id: DraftId) -> Result<DraftMut<'_>, Problem> {
        self.draft(id)?;
        Ok(DraftMut { workspace: self, id })
    }

    /// Merges a draft into the workspace, in its scope, as one entry of the history. The draft stays open.
    pub fn apply_draft(&mut self, id: DraftId) -> Result<Revised> {
        self.apply(|state| state.apply_draft(id, entropy()))
    }

    /// Closes a draft, and with it whatever it has not applied.
    pub fn close_draft(&mut self, id: DraftId) -> Option<Draft> {
        let Ok(closed) = self.update(|state, _| Ok::<_, Infallible>(state.close_draft(id)));
        closed
    }
}
